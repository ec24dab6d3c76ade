"""A setting that is accepted and changes nothing."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.wiring.overrides import overrides
from harnesscheck.analyzer.wiring.shipped_keys import UnreadKey, unread_keys
from harnesscheck.analyzer.wiring.unread import Unread, literals_for, unread_settings
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Evidence, Finding, limit

_MOST_PLACES = 8


@rule("dead-setting")
def dead_setting(program: Program) -> Iterator[Finding]:
    """A flag, config key, environment variable or parameter is accepted and changes nothing."""
    # Where the call that should have had it is known, `unforwarded-setting` says so.
    known = {each.declaration for each in overrides(program)}
    by_owner: dict[object, list[Unread]] = {}
    for setting in unread_settings(program):
        places = {setting.declaration, *setting.ends}
        if known.isdisjoint(places):
            known |= places
            by_owner.setdefault((setting.declaration.scope, setting.form), []).append(setting)
    copies: dict[object, list[list[Unread]]] = {}
    for settings in by_owner.values():
        copies.setdefault((settings[0].form, settings[0].name), []).append(settings)
    for first, *others in copies.values():
        yield _finding(first, [each for settings in others for each in settings])
    by_key: dict[object, list[UnreadKey]] = {}
    for key in unread_keys(program):
        by_key.setdefault(key.beside[0].scope, []).append(key)
    yield from map(_shipped, by_key.values())


def _shipped(keys: list[UnreadKey]) -> Finding:
    """`keys` are those that one loader leaves unread, in any of its files."""
    first = {each.key.path[-1]: each for each in reversed(keys)}
    names = sorted(first, key=lambda name: (first[name].path, first[name].key.line))
    listed = _listed([f"`{name}`" for name in names])
    shown = [first[name] for name in names[:_MOST_PLACES]]
    finding = limit(
        f"`{shown[0].path}` sets {listed}, which no code reads",
        *(Evidence(each.path, each.key.line, each.key.line, f"sets `{each.key.path[-1]}`") for each in shown),
        *(read.at(f"reads `{name_of(read)}`, from the same section") for read in shown[0].beside[-3:]),
        withhold=f"that a run was made with the {listed} that the file gives",
    )
    return replace(finding, subjects=(*names, *dict.fromkeys(each.path for each in shown)))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_PLACES]) + (" and more" if len(names) > _MOST_PLACES else "")


def _finding(settings: list[Unread], elsewhere: list[Unread]) -> Finding:
    first = settings[0]
    names = list(dict.fromkeys(f"`{each.name}`" for each in settings))
    listed = _listed(names)
    scope = first.declaration.scope
    owner = scope.qualified_name.removesuffix(".__init__") if first.form in ("parameter", "field") else ""
    subject = f"The {first.form}{'s' * (len(names) > 1)} {listed}" + (f" of `{owner}`" if owner else "")
    fate = _fate(first.ends[-1]) if first.ends else "nothing uses it"
    finding = limit(
        f"{subject} can be set, and change nothing" if len(names) > 1 else f"{subject} can be set, but {fate}",
        *(step for each in settings[:_MOST_PLACES] for step in _steps(each)),
        *(each.at(f"a literal is passed in place of `{first.name}`") for each in literals_for(first)[:3]),
        *(each.declaration.at(f"`{each.name}` changes nothing here either") for each in elsewhere[:3]),
        withhold=f"that a run was made with the {listed} that was asked for",
    )
    return replace(finding, subjects=tuple(dict.fromkeys(name for each in settings for name in (each.name, each.id))))


def _steps(setting: Unread) -> list[Evidence]:
    ends = dict.fromkeys(end.at(_fate(end)) for end in setting.ends[:3])
    return [setting.declaration.at(f"accepts `{setting.name}`"), *ends]


def _fate(end: Value) -> str:
    if is_logging(end):
        return "it is only logged"
    if end.op == "call":
        return "it only makes a folder"
    if end.op == "param":
        return f"`{end.scope.qualified_name}` never uses it"
    return "it is only stored" if end.op == "setattr" else "it goes into a dictionary that nothing uses"
