"""Everywhere that the program does what an id names: calls a function, reads a field, starts a process."""

import builtins
import posixpath
import re
from fnmatch import fnmatchcase

from msgspec import Struct

from harnesscheck.analyzer.claims.reach import callers, loose_callers
from harnesscheck.analyzer.claims.symbols import GoneError, is_symbol, symbol, tidy
from harnesscheck.analyzer.effects import is_logging, model_calls, processes
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import accesses_of, fields
from harnesscheck.analyzer.flow.files import Access, accesses, touches
from harnesscheck.analyzer.flow.settings import flag_reads, flags, variable_uses
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.texts import HOLE, same_file
from harnesscheck.analyzer.libraries import KEEPS_ARGUMENT, KEEPS_RECEIVER
from harnesscheck.analyzer.mapping.stored import file_uses
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.words import terms
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.suggestions import did_you_mean

MODES = ("reads", "writes")
CALLED = ("process:", "model:", "library:")
_BUILDS_A_PATH = terms("join joinpath format with_name with_suffix get getenv append extend add glob rglob")
_ONLY_LOOKS = terms(
    "exists isfile is_file is_dir isdir dirname basename relative_to relpath stat getmtime getsize makedirs mkdir "
    "add_argument option iterdir listdir scandir walk chmod is_absolute is_relative_to is_symlink isabs"
)
_REMOVES = terms("remove unlink rmtree rmdir")
# These libraries, and the methods of these types, open no file.
_PURE = re.compile(r"(re|random|math|itertools|collections|fnmatch|textwrap|hashlib|string|os\.path|posixpath)\.")
_BUILT_IN = {*vars(builtins), *dir(str), *dir(list), *dir(dict), *dir(set)} - {"open", "exec", "eval", "replace"}


class Action(Struct):
    sites: list[Value] = []
    # Where the source may do it and the analysis cannot tell, each with the reason.
    unclear: dict[Value, str] = {}
    # Where it could happen at run time though the source does not ask for it. That matters only to a denial.
    left_open: dict[Value, str] = {}
    # A helper that is handed the file's name acts on the file too, but its other callers do not.
    helpers: dict[Scope, Value] = {}
    # Filling in a field writes it only together with one of the calls that store the result.
    stored_by: dict[Value, list[Value]] = {}
    function: Scope | None = None  # when the action is to call one


def step_named(program: Program, text: str) -> Action:
    """An id, which `reads ` or `writes ` may narrow."""
    verb, _, rest = text.strip().partition(" ")
    if verb in MODES:
        return acting_on(program, rest, (verb,))
    if verb == "calls" or (is_symbol(verb) and not verb.startswith("flag:")) or verb.startswith(CALLED):
        return calling(program, rest if verb == "calls" else text)
    return acting_on(program, text, MODES)


def calling(program: Program, text: str) -> Action:
    kind, _, name = text.strip().partition(":")
    if kind == "process":
        return _starting(program, name.split())
    if kind == "model":
        asker = symbol(program, name) if name not in ("", HOLE) else None
        return Action([call for call in model_calls(program) if asker in (None, call.scope)])
    if kind == "library":
        last = name.rpartition(".")[2]
        renamed = (user.name for each in program.find("import", last) for user in each.users)
        calls = program.find("call", last, *renamed)
        return Action([call for call in calls if program.links.library_name(call) == name])
    function = symbol(program, text)
    loose = dict.fromkeys(loose_callers(program, function), f"this may run `{function.qualified_name}`")
    return Action(callers(program, function), loose, function=function)


def acting_on(program: Program, text: str, modes: tuple[str, ...]) -> Action:
    text = tidy(text)
    if text.startswith("env:"):
        return _on_variable(program, text.removeprefix("env:"), modes)
    if text.startswith("flag:"):
        known = {f"{flag.id.rpartition(':')[0]}:{name}": flag.id for flag in flags(program) for name in flag.spellings}
        if text not in known:
            raise GoneError(f"the source has no `{text}`.{did_you_mean(text, known)}")
        return Action([read for flag, read in flag_reads(program) if flag.id == known[text] and "reads" in modes])
    file, _, key = text.partition("#")
    _require_file(program, file)
    whole = _on_file(program, file, modes)
    return _on_field(program, file, key, modes, whole) if key else whole


def accesses_to(program: Program, file: str, modes: tuple[str, ...] = MODES) -> list[Access]:
    named = [each for each in accesses(program) if each.file and is_file(file, each.file)]
    named = named or [use.access for use in file_uses(program) if use.file == file]  # a node such as `<--frontier>`
    return [each for each in named if each.mode in modes]


def is_file(named: str, file: str) -> bool:
    """Whether what the user named, which may be a folder or a pattern, takes in a file that the code names."""
    if named.endswith("/"):
        return f"/{named}" in f"/{file}"
    return named == file or same_file(named, file) or (HOLE in named and fnmatchcase(file, named))


def _starting(program: Program, words: list[str]) -> Action:
    action = Action()
    for process in processes(program):
        first, *rest = command_line(program, process)
        remaining = iter([posixpath.basename(first), *rest])
        if words in ([], [HOLE]) or (posixpath.basename(first) == words[0] and all(w in remaining for w in words)):
            action.sites.append(process)
        elif first == HOLE or (posixpath.basename(first) == words[0] and HOLE in rest):
            action.unclear[process] = "the command is put together at run time"
        else:
            action.left_open[process] = "this process may start others"
    return action


def _on_variable(program: Program, name: str, modes: tuple[str, ...]) -> Action:
    uses = variable_uses(program)
    if all(use.name != name for use in uses) and name not in program.names("const"):
        hint = did_you_mean(f"env:{name}", {f"env:{use.name}" for use in uses})
        raise GoneError(f"no code uses `env:{name}`.{hint}")
    named = {use.value for use in uses}
    whole = (*program.find("attr", "environ"), *program.find("name", "environ"), *program.find("call", "getenv"))
    unnamed = [each for each in whole if each not in named and not (each.users and named.issuperset(each.users))]
    action = Action([use.value for use in uses if use.name == name and MODES[use.writes] in modes])
    passed = (user for text in program.find("const", name) for user in text.users if user not in named)
    action.unclear = {user: f"`{name}` is handed on here" for user in passed if user.op == "call" and unnamed}
    action.left_open = dict.fromkeys(unnamed, "the variable is chosen at run time") | _processes(program)
    return action


def _on_file(program: Program, file: str, modes: tuple[str, ...]) -> Action:
    matching = accesses_to(program, file, modes)
    found = [access for access in matching if not _may_be_a_namesake(program, file, access)]
    action = Action(list(dict.fromkeys(access.site for access in found)), left_open=_processes(program))
    action.unclear = {
        each.site: "its folder is not known, and other files have that name" for each in matching if each not in found
    }
    action.helpers = {link.callee: access.call for access in found for link in access.calls}
    doubts = action.left_open if _spellings(program, file) or matching else action.unclear
    name = posixpath.basename(file)
    for access in (each for each in accesses(program) if each.mode in modes and each not in matching):
        might = fnmatchcase(name, posixpath.basename(access.file)) if name else access.file.startswith(HOLE)
        if might or not access.file:
            elsewhere = HOLE not in access.file and access.file and "/" in file
            if not elsewhere:
                doubts[access.site] = "the file's name is not known here"
    known = {each for access in accesses(program) if access.file for each in (access.call, access.site)}
    for call in _given_the_name(program, file):
        if call.name in _REMOVES:
            action.left_open |= {call: "this removes it"} if "writes" in modes else {}
        elif call not in known and all(mode in modes for mode, _ in touches(program, call)):
            action.unclear[call] = f"`{call.name}` is given the file's name"
    return action


def _may_be_a_namesake(program: Program, file: str, access: Access) -> bool:
    """`*/README.md` is taken for `runs/README.md` only where the source shows no other file of that name."""
    name = posixpath.basename(file)
    if access.file != f"{HOLE}/{name}" or file in (name, access.file):
        return False
    return name in program.snapshot or not all(is_file(file, each.file) for each in accesses_of(program, access.file))


def _on_field(program: Program, file: str, key: str, modes: tuple[str, ...], whole: Action) -> Action:
    every = [use for access in accesses_to(program, file) for use in fields(program, access).uses]
    if all(use.field != key for use in every) and not _holds_word(program, file, key):
        hint = did_you_mean(f"{file}#{key}", {f"{file}#{use.field}" for use in every})
        raise GoneError(f"no code uses a field `{key}` of `{file}`.{hint}")
    uses = [use for use in every if use.field == key and use.access.mode in modes]
    action = Action(list(dict.fromkeys(use.put or use.value for use in uses)), whole.unclear, whole.left_open)
    for use in uses:
        if use.put:
            action.stored_by.setdefault(use.put, []).append(use.access.site)
            action.unclear[use.put] = "it fills in the field, and other code stores it"
    for access in accesses_to(program, file, modes):
        if access.mode == "writes" and any(use.access is access for use in uses):
            action.left_open[access.site] = "the whole file is written here"
        if not fields(program, access).closed:
            action.left_open[access.site] = "the file's fields are not all known here"
            lookups = (user for text in program.find("const", key) for user in text.users if user.lookup)
            if access.mode == "reads" and not uses:
                action.unclear |= dict.fromkeys(lookups, f"this `{key}` may be the file's")
    return action


def _require_file(program: Program, file: str) -> None:
    stored = any(is_file(file, path) for path in program.snapshot.paths)
    if not (stored or accesses_to(program, file) or _spellings(program, file)):
        known = {*program.snapshot.paths, *(access.file for access in accesses(program))}
        raise GoneError(f"the source neither has nor uses `{file}`.{did_you_mean(file, known)}")


def _holds_word(program: Program, file: str, word: str) -> bool:
    """Only to tell a field that no code uses from a misspelt one."""
    try:
        return word in program.snapshot.text(file)
    except UnreadableError:
        return False


def _processes(program: Program) -> dict[Value, str]:
    foreign = (process for process in processes(program) if not started_script(program, process))
    return dict.fromkeys(foreign, "what this process does is not in the source")


@once_each
def _spellings(program: Program, file: str) -> list[Value]:
    """The strings that name the file, or the folder."""
    named = file.rstrip("/")
    texts = [text for text in program.names("const") if text and f"/{named}".endswith(f"/{tidy(text).strip('/')}")]
    return [each for each in program.find("const", *texts) if each.users] if texts else []


@once_each
def _given_the_name(program: Program, file: str) -> list[Value]:
    """The calls outside first-party code that the file's name reaches."""

    def leaves(step: Step) -> bool:
        call = step.value
        keeps = call.name in _BUILDS_A_PATH or call.name in KEEPS_ARGUMENT or call.name in KEEPS_RECEIVER
        return call.op == "call" and not keeps and not program.links.outgoing(call)

    steps = (step for text in _spellings(program, file) for step in downstream(program, text, stop=leaves))
    calls = dict.fromkeys(step.value for step in steps if leaves(step))
    return [
        call
        for call in calls
        if not (_opens_nothing(program, call) or is_logging(call) or any(user.op == "raise" for user in call.users))
    ]


def _opens_nothing(program: Program, call: Value) -> bool:
    library = program.links.library_name(call)
    is_imported = "." in library and "(" not in library  # `os.remove` is not `list.remove`
    return call.name in _ONLY_LOOKS or bool(_PURE.match(library)) or (call.name in _BUILT_IN and not is_imported)
