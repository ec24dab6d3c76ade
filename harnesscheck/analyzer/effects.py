"""Recognises the calls that reach outside the program: logs, processes and models."""

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.roles import LOGGER, MODEL
from harnesscheck.analyzer.vocabulary.words import mentions, words

FORMATTING = ("bind", "template", "choice", "not", "part", "item", "attr")
_PROCESS_NAMES = frozenset(name.rpartition(".")[2] for name in libraries.PROCESSES)
_MODEL_NAMES = libraries.MODEL_CLIENT_METHODS | libraries.ASKS_MODEL


def is_logging(call: Value) -> bool:
    """Whether the call only tells the user something."""
    if call.op != "call":
        return False
    if call.name in libraries.PRINTERS:
        return "file" not in call.labels or name_of(call.keywords["file"]) in ("stderr", "stdout")
    if call.receiver:
        owner = name_of(call.receiver)
        if call.name in libraries.LOG_METHODS and mentions(owner, LOGGER):
            return True
        if call.name == "write" and (owner in ("stderr", "stdout") or owner == "tqdm"):
            return True
    return not call.users and not {"log", "warn", "print"}.isdisjoint(words(call.name))


def is_announcement(call: Value) -> bool:
    """Logging that a user sees by default."""
    return is_logging(call) and not {"debug", "trace"} & set(words(call.name))


def is_only_shown(value: Value) -> bool:
    """Nothing but a message depends on it."""
    return all(is_logging(user) or (user.op in FORMATTING and is_only_shown(user)) for user in value.users)


def starts_process(program: Program, call: Value) -> bool:
    return call.op == "call" and call.name in _PROCESS_NAMES and program.links.library_name(call) in libraries.PROCESSES


def raises_on_failure(program: Program, process: Value) -> bool:
    check = process.keywords.get("check")
    asked = check is not None and check.bare.const is not False
    return asked or libraries.PROCESSES[program.links.library_name(process)]


@once
def processes(program: Program) -> list[Value]:
    return [call for call in program.find("call", *_PROCESS_NAMES) if starts_process(program, call)]


def asks_model(program: Program, call: Value) -> bool:
    if call.op != "call" or call.name not in _MODEL_NAMES:
        return False
    if call.name in libraries.ASKS_MODEL:
        return bool(call.receiver and mentions(name_of(call.receiver), MODEL))
    # A client is often handed in from elsewhere, and then its own name is all that is known.
    written = f"{name_of(call.receiver)}.{call.name}" if call.receiver else ""
    return any(map(libraries.MODEL_CALL.search, (written, program.links.library_name(call))))


@once
def model_calls(program: Program) -> list[Value]:
    return [call for call in program.find("call", *_MODEL_NAMES) if asks_model(program, call)]
