"""Settings left out where there is no signature to read: a script's command line, or a call of a library."""

from collections.abc import Iterator
from itertools import takewhile

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.configuration import is_option
from harnesscheck.analyzer.flow.settings import Flag, flags, variable_uses
from harnesscheck.analyzer.flow.texts import HOLE
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.settings import is_consequential, is_incidental
from harnesscheck.analyzer.wiring.arguments import Gap, mentions_any, turns_on
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.inertness import idle_uses
from harnesscheck.analyzer.wiring.labels import only_labels
from harnesscheck.analyzer.wiring.omissions import omissions
from harnesscheck.analyzer.wiring.twins import twin_gaps


@once
def gaps(program: Program) -> list[Gap]:
    found = (*_in_command_lines(program), *_in_environments(program), *twin_gaps(program))
    linked = {(each.link.call, each.parameter.name) for each in omissions(program)}
    return [gap for gap in found if (gap.call, gap.name) not in linked and not _is_deliberate(program, gap)]


def _is_deliberate(program: Program, gap: Gap) -> bool:
    names = {gap.name, name_of(gap.source)} - {""}
    if mentions_any(gap.call.args, names, depth=8 if gap.name.startswith("-") else 2):
        return True  # it goes under another name
    is_apart = gap.taker.scope is gap.call.scope and turns_on(gap.taker, names)
    return is_apart or turns_on(gap.call, names) or is_disowned(program, gap.call, gap.source)


def _in_command_lines(program: Program) -> Iterator[Gap]:
    """A launcher writes out a command's flags, and leaves off one that it has a value for."""
    typed_by = {launch: _typed(launch) or set() for launch in _launches(program)}
    lines = {launch: typed for launch, typed in typed_by.items() if any(word.startswith("--") for word in typed)}
    commands = {launch: _command(program, launch) for launch in lines}
    for launch, typed in lines.items():
        if script := started_script(program, launch):
            declared = [each for each in flags(program) if each.declaration.scope.module is script.module]
            # A computed default may come from the environment, which the script inherits.
            offered = [each for each in declared if each.default is None or each.default.op == "const"]
        else:  # another line shows what the program takes
            alike = (each for each in lines if commands[each] and commands[each] == commands[launch])
            offered = [
                Flag((word,), word[2:].replace("-", "_"), each, None) for each in alike for word in sorted(lines[each])
            ]
        for flag in offered:
            is_left = flag.spellings[0].startswith("--") and typed.isdisjoint(flag.spellings)
            if is_left and not is_incidental(flag.dest) and (own := _held(program, launch.scope, flag)):
                yield Gap(flag.spellings[0], launch, script.path if script else commands[launch], own, flag.declaration)


def _command(program: Program, launch: Value) -> str:
    """The words before the first flag, if all of them are known."""
    words = list(takewhile(lambda word: not word.startswith("--"), command_line(program, launch)))
    return "" if any(HOLE in word for word in words) else " ".join(words)


def _launches(program: Program) -> list[Value]:
    """Processes, and the calls that hand a command line to a helper that starts one."""
    starters = {each.scope for each in processes(program) if each.scope.kind == "function"}
    helpers = (link.call for starter in starters for link in program.links.incoming(starter))
    found = dict.fromkeys([*processes(program), *sorted(helpers, key=lambda call: (call.scope.path, call.index))])
    return [each for each in found if each.positional]


def _typed(launch: Value) -> set[str] | None:
    """Every word that the function may put on the line; None if some of the line is made elsewhere."""
    pieces, seen, pending = set[str](), set[Value](), [launch.positional[0]]
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        if value.op in ("list", "tuple", "template"):
            if any(each.op == "star" for each in value.args):
                return None
            pieces.update(str(one.const) for each in value.args for one in each.ancestors() if one.op == "const")
        elif value.op == "call" and value.name in ("append", "extend"):
            pending += value.positional
        elif value.op == "const":
            pieces.add(str(value.const))
        elif value.op in ("bind", "update", "binary", "choice", "merge"):
            pending += value.args[value.op == "choice" :]
        else:
            return None
    typed = {word for piece in pieces for word in piece.replace("=", " ").split()}
    return None if "--" in typed else typed  # a flag with a computed name


def _held(program: Program, launcher: Scope, flag: Flag) -> Value | None:
    """The launcher's own setting of that name: one that it reads, or a flag of its own that nothing applies."""
    name, module = flag.dest, launcher.module
    reads = (each for each in launcher.values if name_of(each) == name and (each.lookup or each.op == "param"))
    own = [each for each in reads if is_option(program, each)] if is_consequential(name) else []
    namesakes = [each for each in flags(program) if each.dest == name and each.declaration.scope.module is module]
    for each in namesakes if module is not flag.declaration.scope.module else ():
        uses = [each.parameter] if each.parameter else module.find("attr", name)
        if all(only_labels(use) or idle_uses(program, use) is not None for use in uses):
            return each.declaration
    return next(iter(own), None)


def _in_environments(program: Program) -> Iterator[Gap]:
    """A function fills a copy of the environment, and starts the process without it."""
    for launch in (each for each in processes(program) if {"env", "**"}.isdisjoint(each.labels)):
        scope = launch.scope
        for last in (each for each in scope.find("update") if not each.users and each.name not in scope.captured):
            is_copy = all(each.op in ("call", "dict") for each in last.alternatives()) and last.index < launch.index
            writes = (use for use in variable_uses(program) if use.writes and use.value is last.args[1])
            if is_copy and scope.kind == "function":
                yield from (Gap(use.name, launch, launch.name, use.value, use.value) for use in writes)
