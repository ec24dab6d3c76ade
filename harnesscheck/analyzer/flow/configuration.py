"""The objects that hold settings: a parsed command line, a loaded file, a dataclass, or `self`."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.flow.origins import SETTINGS, origins
from harnesscheck.analyzer.flow.settings import command_flags, flag_names, flags
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.link.names import enclosing_class
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import last_word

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
    # A flag with no source is one that this parser does not declare.
    held = (each for each in found if each.kind in SETTINGS and each.key and (each.source or each.kind != "flag"))
    return frozenset(each.id if each.source else each.key for each in held)


def also_holds(program: Program, holder: Value, draw: Draw) -> bool:
    """Whether another holder has the setting that was drawn."""
    links = program.links
    if holder.is_self or draw.holder.is_self:
        mine, theirs = enclosing_class(holder.scope), enclosing_class(draw.holder.scope)
        return bool(holder.is_self and draw.holder.is_self and mine and theirs in links.lineage(mine))
    if classes := links.classes(draw.holder):
        return any(each in classes for cls in links.classes(holder) for each in links.lineage(cls))
    return bool(settings_at(program, (draw.holder, draw.key)) & settings_at(program, (holder, draw.key)))


def is_setting(program: Program, draw: Draw) -> bool:
    """Whether the user chooses it: a flag, a key of a configuration, or an option of the object's constructor."""
    if draw.holder.is_self or program.links.classes(draw.holder):
        return declaration_of(program, draw.holder, draw.key) is not None
    return bool(settings_at(program, (draw.holder, draw.key)))


def is_option(program: Program, value: Value) -> bool:
    """Whether it is a copy of a setting, or of a parameter of its own function."""
    is_given = any(each.op == "param" for each in copied_from(value))
    return is_given or any(is_setting(program, draw) for draw in draws(value))


def is_flag(program: Program, value: Value) -> bool:
    """Whether it is the parameter of a command, or one of the parsed arguments."""
    if any(flag.parameter is each for each in copied_from(value) for flag in command_flags(program, each.scope)):
        return True
    return any(each.startswith("flag:") for draw in draws(value) for each in settings_at(program, draw[:2]))


def declaration_of(program: Program, holder: Value, key: str) -> Value | None:
    """The flag, the field of a configuration class or the constructor's parameter that a holder has under the key."""
    links = program.links
    for cls in links.classes(holder):
        for store in (store for each in links.lineage(cls) for store in links.assignments(each, key)):
            if store.scope.name == "__init__":
                return next((each for each in copied_from(store.args[1]) if each.op == "param"), None)
        member = links.member(cls, key)
        return member if member and member.op == "bind" and member.const and is_configuration(cls) else None
    ids = settings_at(program, (holder, key)) if key in flag_names(program) else ()
    return next((flag.declaration for flag in flags(program) if flag.id in ids), None) if ids else None


def is_configuration(cls: Scope) -> bool:
    return last_word(cls.name) in CONFIG | {"arguments", "configuration", "parameters"}


def default_of(declaration: Value) -> Value | None:
    """The default of a parameter, a field or a flag."""
    given = declaration.args[0] if declaration.op == "bind" else declaration.default or declaration
    if given.op == "call" and given.name in ("Field", "field", "Option", "Argument", "add_argument", "option"):
        return given.argument(None if given.name in ("add_argument", "option") else 0, "default")
    return None if given.op in ("unknown", "param") else given
