"""What the analyzer knows of libraries, as data."""

import re

MAPS = ("map", "imap", "imap_unordered", "starmap")  # each gives a list of what the function returns
# Calls that run a function handed to them: its position, and whether the later arguments go to it.
CALLS_BACK = {
    **dict.fromkeys(("submit", "to_thread", "partial", "run_sync", "start_soon", "apply_async"), (0, True)),
    **dict.fromkeys(("run_in_executor", "Thread", "Process"), (1, True)),
    **dict.fromkeys((*MAPS, "filter", "apply", "Fire"), (0, False)),
}

# Calls whose result stands for their first argument, or for their receiver. Parsing and serialising count, so that
# a field can be followed into a file and out of it.
PARSERS = frozenset({"load", "loads", "safe_load", "full_load", "literal_eval", "DictReader", "model_validate"})
SERIALISERS = frozenset({"dumps", "safe_dump", "dump", "asdict", "DataFrame"})
KEEPS_ARGUMENT = PARSERS | SERIALISERS | {
    *("float", "int", "str", "bool", "round", "list", "tuple", "set", "frozenset", "dict", "sorted", "reversed"),
    *("iter", "vars", "copy", "deepcopy", "tqdm", "array", "asarray", "Path", "fspath", "abspath", "realpath"),
    *("expanduser", "normpath", "wait_for", "create_task", "as_completed", "SimpleNamespace", "Namespace"),
}  # fmt: skip
KEEPS_RECEIVER = frozenset({
    *("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "decode", "encode", "copy", "values", "tolist"),
    *("read", "readlines", "splitlines", "resolve", "absolute", "expanduser", "as_posix", "result", "json"),
    *("model_dump", "model_dump_json", "dict", "to_dict", "_asdict", "item", "to_list"),
})  # fmt: skip
PICKS_ELEMENT = frozenset({"max", "min", "next", "choice"})

# Files: the call's name -> what it does. The path is the receiver where `PATH_METHODS` says so, else an argument.
PATH_METHODS = {"read_text": "reads", "read_bytes": "reads", "write_text": "writes", "write_bytes": "writes"}
TABLE_READERS = frozenset({"read_csv", "read_json", "read_parquet", "read_pickle", "read_excel", "load_from_disk"})
TABLE_WRITERS = frozenset({"to_csv", "to_json", "to_parquet", "to_pickle", "to_excel", "save_to_disk"})
OPENERS = frozenset(
    {
        "open",
        "io.open",
        "gzip.open",
        "codecs.open",
        "bz2.open",
        "aiofiles.open",
        "jsonlines.open",
        "tarfile.open",
        "lzma.open",
        "fsspec.open",
    }
)
LOADERS = frozenset({"numpy.load", "torch.load", "omegaconf.OmegaConf.load", "toml.load", "joblib.load"})
SAVERS = {  # with the position of the path
    **dict.fromkeys(("numpy.save", "numpy.savez", "numpy.savetxt", "matplotlib.pyplot.savefig"), 0),
    **dict.fromkeys(("logging.FileHandler", "logging.handlers.RotatingFileHandler"), 0),
    **dict.fromkeys(("torch.save", "omegaconf.OmegaConf.save"), 1),
}
COPIERS = frozenset({f"shutil.{name}" for name in ("copy", "copy2", "copyfile", "copytree", "move")})
FILE_MODE = re.compile(r"[rwax][bt+]{0,2}")
# Only the graph asks for these. A database is written if its module has one of the statements.
CREATORS = frozenset({"filelock.FileLock", "reportlab.platypus.SimpleDocTemplate", "reportlab.pdfgen.canvas.Canvas"})
DATABASES = frozenset({"sqlite3.connect", "aiosqlite.connect", "duckdb.connect"})
CHANGES_DATABASE = re.compile(r"\s*(INSERT|REPLACE INTO|UPDATE \S+\s+SET|DELETE FROM|CREATE TABLE)\b", re.IGNORECASE)
TEMPORARY_FILES = frozenset({"tempfile.mkstemp", "tempfile.NamedTemporaryFile"})
TEMPORARIES = TEMPORARY_FILES | {"tempfile.mkdtemp", "tempfile.TemporaryDirectory"}
LISTINGS = frozenset({"glob", "rglob", "iglob", "listdir", "iterdir", "scandir"})
RENAMERS = frozenset({"os.replace", "os.rename"})
CONFIG_SUFFIXES = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".env")

# Processes, and whether a non-zero status raises without being asked to.
PROCESSES = {
    **dict.fromkeys(("subprocess.check_output", "subprocess.check_call"), True),
    **dict.fromkeys(("subprocess.run", "subprocess.call", "subprocess.Popen", "subprocess.getoutput"), False),
    **dict.fromkeys(("asyncio.create_subprocess_exec", "asyncio.create_subprocess_shell"), False),
    **dict.fromkeys(("os.system", "os.popen", "anyio.run_process", "anyio.open_process"), False),
}
EXIT_STATUS_FIELDS = frozenset({"returncode", "return_code", "exit_code", "exitcode", "exit_status", "rc"})

# Model clients, by the end of the dotted call. `ASKS_MODEL` needs a receiver that is named like a model.
MODEL_CALL = re.compile(
    r"((completions|messages|responses)\.(create|parse|stream)|(Chat)?Completion\.a?create|generate_content(_async)?"
    r"|litellm\.a?(text_)?completion|ollama\.(chat|generate)|claude_agent_sdk\.query|invoke_model|converse)$"
)
MODEL_CLIENT_METHODS = frozenset({
    *("create", "acreate", "parse", "stream", "generate_content", "generate_content_async", "completion"),
    *("acompletion", "text_completion", "query", "invoke_model", "converse"),
})  # fmt: skip
ASKS_MODEL = frozenset({
    *("generate", "agenerate", "generate_text", "chat", "achat", "complete", "acomplete", "invoke", "ainvoke", "ask"),
})  # fmt: skip

LOG_METHODS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "log", "success"})
PRINTERS = frozenset({"print", "pprint", "echo", "secho", "rprint", "print_exc", "print_exception"})
