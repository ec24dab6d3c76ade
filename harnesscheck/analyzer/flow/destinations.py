"""Destination: does a value reach a decision, a score, a stored field, a prompt, or nothing?"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer.effects import asks_model, is_logging, starts_process
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import field_of
from harnesscheck.analyzer.flow.files import Access, accesses, written
from harnesscheck.analyzer.flow.steps import EFFORT, Calls, Keys, Step
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.scores import is_score_name

Kind = Literal["decision", "score", "stored", "prompt", "process", "log", "returned", "unknown"]
_WRITES = ("dump", "safe_dump", "write", "writelines", "writerow", "writerows", "write_text", "print")


class Destination(Struct, frozen=True, eq=False):
    """It is "returned" from a function that nothing here calls, and "unknown" in a call that is not resolved."""

    kind: Kind
    step: Step
    name: str = ""  # the score's name, or the file
    key: str = ""  # the stored field


def destinations(
    program: Program, value: Value, *, keys: Keys = (), calls: Calls = (), derived: bool = True, effort: int = EFFORT
) -> list[Destination]:
    """Nearest first; empty when it reaches nothing."""
    found: list[Destination] = []
    walk = downstream(program, value, keys=keys, calls=calls, derived=derived, stop=_is_only_shown, effort=effort)
    for step in walk:
        found += _arrivals(program, step)
    found += [Destination("returned", end) for end in walk.ends if end.value.op in ("return", "yield")]
    return found if walk.complete else [*found, Destination("unknown", Step(value))]


def _is_only_shown(step: Step) -> bool:
    return step.previous is not None and is_logging(step.value)


def _arrivals(program: Program, step: Step) -> Iterator[Destination]:
    value = step.value
    if (value.op == "test" and value.name in ("if", "while")) or value.op == "exit":
        yield Destination("decision", step)
    name = (
        value.scope.name if value.op == "return" else value.name if value.op in ("bind", "setattr", "setitem") else ""
    )
    if is_score_name(name := step.keys[0] if step.keys and value.op in ("dict", "call") else name):
        yield Destination("score", step, name)
    for call in value.users:
        if call.op != "call" or value is call.args[0]:
            continue
        if call.name in _WRITES and (stores := _stores(program).get((call, value))):
            files = (
                each.file for each in stores if not (step.calls and each.calls) or step.calls[-1] == each.calls[-1]
            )
            yield from (
                Destination("stored", step.to(call), file, field_of(step.keys)) for file in dict.fromkeys(files)
            )
        elif is_logging(call):
            yield Destination("log", step.to(call))
        elif asks_model(program, call):
            yield Destination("prompt", step.to(call))
        elif starts_process(program, call):
            yield Destination("process", step.to(call))
        elif not program.links.outgoing(call) and (call.const or call.args[0].op != "name"):
            yield Destination("unknown", step.to(call))


@once
def _stores(program: Program) -> dict[tuple[Value, Value], list[Access]]:
    stores: dict[tuple[Value, Value], list[Access]] = {}
    for access in accesses(program):
        for write in written(program, access.call) if access.mode == "writes" else ():
            stores.setdefault(write, []).append(access)
    return stores
