"""The scripts that are started without the dataset, split or seed that their launcher was given."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.entries import started_script
from harnesscheck.analyzer.flow.settings import Flag, flags
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import selects_items
from harnesscheck.analyzer.wiring.arguments import mentions_any, turns_on
from harnesscheck.analyzer.wiring.disowned import is_disowned


class DroppedFlag(NamedTuple):
    launch: Value
    own: Flag  # the launcher's
    theirs: Flag  # the script's


@once
def dropped_flags(program: Program) -> list[DroppedFlag]:
    # With subcommands, a flag may be another command's.
    selecting = [
        each
        for each in flags(program)
        if selects_items(each.dest) and not each.declaration.scope.module.find("call", "add_parser")
    ]
    return list(_dropped(program, selecting)) if len(selecting) > 1 else []


def _dropped(program: Program, selecting: list[Flag]) -> Iterator[DroppedFlag]:
    for launch in _launches(program):
        for own in (each for each in selecting if each.declaration.scope is launch.scope):
            script = started_script(program, launch) if _is_left_off(program, launch, own) else None
            for theirs in (each for each in selecting if script and each.declaration.scope.module is script.module):
                # A computed default may come from the environment, which the script inherits.
                is_fixed = theirs.default is None or theirs.default.op == "const"
                if is_fixed and theirs.spellings == own.spellings and theirs is not own:
                    yield DroppedFlag(launch, own, theirs)


def _is_left_off(program: Program, launch: Value, flag: Flag) -> bool:
    """Whether the line is written out, and the setting gets there in no other way."""
    typed, names = _typed(launch), {flag.dest}
    if not (typed and flag.spellings[0].startswith("--") and typed.isdisjoint(flag.spellings)):
        return False
    is_handled = mentions_any(launch.args, names, depth=8) or turns_on(launch, names)
    return not (is_handled or is_disowned(program, flag.dest, launch))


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
