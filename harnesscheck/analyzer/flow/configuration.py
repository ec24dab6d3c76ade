"""The objects that hold settings: a parsed command line, a loaded file, a dataclass, or `self`."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.flow.origins import SETTINGS, origins
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.link.names import enclosing_class
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Value

_EFFORT = 120


class Draw(NamedTuple):
    """A read of one key from a holder, such as `cfg.get("dataset")` or `args.split`."""

    holder: Value
    key: str
    read: Value


def copied_from(value: Value) -> Iterator[Value]:
    """What the value is a copy of in its own function, behind variables, conversions and fallbacks."""
    seen, pending = set(), [value]
    while pending:
        for each in pending.pop().alternatives():
            if each in seen:
                continue
            seen.add(each)
            if each.op == "or":
                pending += reversed(each.args)
            elif each.op == "call" and (same := kept(each)):
                pending.append(same)
            else:
                yield each


def draws(value: Value) -> list[Draw]:
    return [Draw(*lookup, each) for each in copied_from(value) if (lookup := each.lookup) and lookup[1]]


@once_each
def settings_at(program: Program, place: tuple[Value, str]) -> frozenset[str]:
    """The ids of the settings that lie under a key of a holder: `flag:run.py:--split`, `run.yaml#split`."""
    holder, key = place
    found = origins(program, holder, keys=(key,), derived=False, effort=_EFFORT)
    return frozenset(each.id or each.key for each in found if each.kind in SETTINGS and (each.id or each.key))


def also_holds(program: Program, holder: Value, draw: Draw) -> bool:
    """Whether another holder has the setting that was drawn."""
    links = program.links
    if holder.is_self or draw.holder.is_self:
        mine, theirs = enclosing_class(holder.scope), enclosing_class(draw.holder.scope)
        return bool(holder.is_self and draw.holder.is_self and mine and theirs in links.lineage(mine))
    if classes := links.classes(draw.holder):
        return any(each in classes for cls in links.classes(holder) for each in links.lineage(cls))
    return bool(settings_at(program, (draw.holder, draw.key)) & settings_at(program, (holder, draw.key)))
