"""Commands that fail without raising, and whether anything looks at how they ended."""

from collections.abc import Iterator

from harnesscheck.analyzer.effects import processes, raises_on_failure
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import accesses_of
from harnesscheck.analyzer.flow.files import Access, accesses
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.texts import texts
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.checks import returned_dictionaries
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.guarding import CRASH, PROMPT, SANDBOX, STATUS, TEMPORARY
from harnesscheck.analyzer.vocabulary.scores import SCORING
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.sources.shell import masking_stage

_WAITS = ("run", "call", "system", "run_process")  # the others leave it running
_OUTPUT = ("stdout", "stderr", "output", "communicate")
_KEEPS_TEXT = ("strip", "decode", "lower", "str", "communicate", "wait_for")
_SHELLS = ("bash", "sh", "-c", "-lc", "python", "python3")
_DEEPEST_WRAPPER = 2


@once
def quiet_commands(program: Program) -> dict[Value, Value]:
    """Calls that run a command and do not raise if it fails, each with the library call that does the running."""
    direct = [each for each in processes(program) if _is_awaited(each) and not raises_on_failure(program, each)]
    remote = [each for each in program.find("call", "exec_run", "exec") if _is_in_a_sandbox(program, each)]
    found = layer = {each: each for each in (*direct, *remote)}
    for _ in range(_DEEPEST_WRAPPER):
        wrappers = {call.scope: process for call, process in layer.items() if _is_handed_back(call)}
        callers = ((link.call, process) for each, process in wrappers.items() for link in program.links.incoming(each))
        layer = {call: process for call, process in callers if "check" not in call.labels}
        found = found | layer
    return found


def _is_awaited(process: Value) -> bool:
    return process.name in _WAITS or any(use.name == "communicate" for use in _uses(process))


def _is_in_a_sandbox(program: Program, call: Value) -> bool:
    named = call.receiver is not None and (call.name == "exec_run" or mentions(name_of(call.receiver), SANDBOX))
    return named and "check" not in call.labels and not program.links.outgoing(call)


def _is_handed_back(command: Value) -> bool:
    """Its function returns it, or what it printed, and does not look at the status itself."""
    returned = (
        each for end in command.scope.returns for each in end.args[0].ancestors() if end.args[0].bare.op != "update"
    )
    uses = (use.op == "return" or (use.op == "attr" and use.name in _OUTPUT) for use in _uses(command))
    return all(uses) and command in returned


def _uses(value: Value) -> Iterator[Value]:
    for user in value.users:
        yield from _uses(user) if user.op in ("bind", "choice") else [user]


def is_discarded(program: Program, call: Value) -> bool:
    """Nothing uses its result, or the variable that takes it."""
    return all(user.op == "bind" and not user.users and not program.links.readers(user) for user in call.users)


def _only_output_read(command: Value) -> list[Value]:
    """The reads of what it printed, if those are all that is read of it."""
    uses = [use for use in _uses(command) if use.name not in ("kill", "terminate")]
    return uses if all(use.op in ("attr", "call") and use.name in _OUTPUT for use in uses) else []


def command_words(program: Program, command: Value) -> set[str]:
    """From its text where that is known, or else from the names of what it is given."""
    typed = [word for word in command_line(program, command) if "/" not in word and word not in _SHELLS]
    if not any(map(words, typed)):
        typed = [name_of(each) for argument in command.positional for each in argument.ancestors()]
    return {word for text in typed for word in words(text)}


def masked_commands(program: Program) -> Iterator[tuple[Value, str, Value]]:
    """A shell line whose status is relied on, and is that of its last stage: the call, that stage, and the reliance."""
    raising = [each for each in processes(program) if raises_on_failure(program, each)]
    for command in [*quiet_commands(program), *raising]:
        use = next((each for each in _uses(command) if each.name in EXIT_STATUS_FIELDS or each.op == "compare"), None)
        use = command if command in raising else use
        if use and (first := command.argument(0, "args", "cmd", "command")):
            typed = first.bare.args[-1] if first.bare.op in ("list", "tuple") and first.bare.args else first
            if last := masking_stage(texts(program, typed)[0]):
                yield command, last, use


def result_read_after(program: Program, command: Value) -> tuple[Access, Access] | None:
    """A later read, in the same function, of a file that the started script writes; and that write."""
    later = [each for each in accesses(program) if each.site.scope is command.scope and each.site.index > command.index]
    script = started_script(program, quiet_commands(program)[command]) if later else None
    for read in (each for each in later if script and each.mode == "reads" and not exclusive(each.site, command)):
        for write in accesses_of(program, read.file):
            if script and write.mode == "writes" and write.site.scope.module is script.module:
                return read, write
    return None


def named_output_read_after(program: Program, command: Value) -> Access | None:
    """A later read, in the same function, of a path that the command is given and that nothing else there touches."""
    given = {each.bare for argument in command.positional for each in argument.ancestors() if each.op != "name"}
    here = [each for each in accesses(program) if each.site.scope is command.scope]
    for read in (each for each in here if each.mode == "reads" and each.site.index > command.index):
        paths = given.intersection(each.bare for each in (*read.site.args, *read.site.args[0].bare.args[1:]))
        for path in (each for each in paths if not exclusive(read.site, command)):
            is_fresh = any(mentions(name_of(each), TEMPORARY) for each in path.ancestors())
            uses = (
                use for use in _uses(path) if use.op == "call" and use.name not in ("str", "Path", "open", "read_text")
            )
            if (
                not is_fresh
                and all(use in (command, read.site) for use in uses)
                and not any(each.mode == "writes" for each in here)
            ):
                return read
    return None


def graded_output(program: Program, command: Value) -> Value | None:
    """The scoring function's parameter that gets what a prompted command printed, with no look for a crash."""
    given = (each for argument in command.args[1:] for each in argument.ancestors())
    if not any(mentions(name_of(each), PROMPT) for each in given):
        return None

    def is_parsed(step: Step) -> bool:  # a crash's text does not parse, so it does not get past this
        value = step.value
        is_library = value.op == "call" and not step.keys and not program.links.outgoing(value)
        return value.op == "compare" or (is_library and value.name not in _KEEPS_TEXT)

    walks = (downstream(program, each, stop=is_parsed, effort=150) for each in _only_output_read(command))
    reached = [step.value for walk in walks for step in walk if not step.keys and step.value.op == "param"]
    if any(mentions(each.scope.name, CRASH) for each in reached):
        return None
    return next((each for each in reached if mentions(each.scope.name, SCORING)), None)


def sibling_with_status(command: Value) -> Value | None:
    """A neighbouring function's reply that has every key of this command's reply, and a status as well."""
    output, function = set(_only_output_read(command)), command.scope
    replies = [each for each in returned_dictionaries(function) if output.intersection(each.ancestors())]
    if not replies or _has_status(replies[0]):
        return None
    siblings = (each for each in function.module.scopes if each.parent is function.parent and each is not function)
    others = (reply for each in siblings for reply in returned_dictionaries(each))
    return next((each for each in others if set(replies[0].labels) < set(each.labels) and _has_status(each)), None)


def _has_status(reply: Value) -> bool:
    return any(mentions(key, STATUS) for key in reply.labels)
