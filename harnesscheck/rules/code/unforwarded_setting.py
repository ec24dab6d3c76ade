"""A setting that reaches one call and not its sibling."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from harnesscheck.analyzer.flow.configuration import default_of, draws, settings_at
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.wiring.launchers import DroppedFlag, dropped_flags
from harnesscheck.analyzer.wiring.library_calls import LeftOff, left_off
from harnesscheck.analyzer.wiring.modes import IgnoringMode, ignoring_modes
from harnesscheck.analyzer.wiring.omissions import Omission, omissions
from harnesscheck.analyzer.wiring.overrides import Override, overrides
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Evidence, Finding, limit

_MOST_PLACES = 5


@rule("unforwarded-setting")
def unforwarded_setting(program: Program) -> Iterator[Finding]:
    """A setting reaches one call and not its sibling, or a literal stands in its place."""
    by_parameter: dict[Value, list[Omission]] = {}
    for omission in omissions(program):
        by_parameter.setdefault(omission.parameter, []).append(omission)
    by_calls: dict[object, list[list[Omission]]] = {}
    for same in by_parameter.values():
        by_calls.setdefault(same[0].link, []).append(same)
    for first, *others in by_calls.values():
        yield _omitted(program, first, [same[0] for same in others])

    by_keyword: dict[object, list[LeftOff]] = {}
    for left in left_off(program):
        by_keyword.setdefault((left.call.scope.path, left.call.name, left.name), []).append(left)
    yield from map(_left_off, by_keyword.values())

    by_flag: dict[object, list[DroppedFlag]] = {}
    for dropped in dropped_flags(program):
        by_flag.setdefault(dropped.own, []).append(dropped)
    yield from map(_dropped, by_flag.values())

    by_literal: dict[object, list[Override]] = {}
    for override in overrides(program):
        by_literal.setdefault((override.name, override.literal.const), []).append(override)
    yield from map(_overridden, by_literal.values())

    by_setting: dict[Value, list[IgnoringMode]] = {}
    for mode in ignoring_modes(program):
        by_setting.setdefault(mode.declaration, []).append(mode)
    yield from map(_ignored, by_setting.values())


def _omitted(program: Program, same: list[Omission], alongside: list[Omission]) -> Finding:
    """`same` are the calls that omit one setting; `alongside`, the other settings that the first of them omits."""
    parameter, link, source, passing = same[0]
    name, default = parameter.name, default_of(parameter)
    callee = link.callee.qualified_name.removesuffix(".__init__")
    caller = link.call.scope.qualified_name or link.call.scope.path
    drawn = draws(source)[:1]
    key = drawn[0].key if drawn else name
    also = f" (and likewise {', '.join(f'`{each.parameter.name}`' for each in alongside)})" if alongside else ""
    finding = limit(
        f"`{caller}` calls `{callee}` without `{name}`, which other calls pass, so it uses the default{also}",
        *(each.link.call.at(f"does not pass `{name}`") for each in same[:_MOST_PLACES]),
        *(_passes(name, each.call, passing[each]) for each in list(passing)[:_MOST_PLACES]),
        parameter.at("the default that is used instead"),
        withhold=f"that `{caller}` honours `{key}`, or that its results are comparable with others when `{key}` is set",
        holds=f"all of them use {spell(default)} by default" if default and _agree(default, passing.values()) else "",
    )
    ids = sorted(each for draw in drawn for each in settings_at(program, draw[:2]))
    return replace(finding, subjects=tuple(dict.fromkeys([key, *ids, *(each.parameter.name for each in alongside)])))


def _passes(name: str, call: Value, argument: Value) -> Evidence:
    """A variable has the line of its assignment, so for one of those the call is shown."""
    shown = argument if call.line <= argument.line <= call.end_line else call
    return shown.at(f"passes `{name}`")


def _agree(default: Value, passing: Iterable[Value]) -> bool:
    """Whether every call that passes the setting falls back on the callee's own default."""
    fallbacks = [each.bare.default for each in passing]
    return bool(fallbacks) and all(
        each and each.op == default.op == "const" and each.const == default.const for each in fallbacks
    )


def _left_off(same: list[LeftOff]) -> Finding:
    name, call, sibling = same[0]
    caller = call.scope.qualified_name or call.scope.path
    calls = list(dict.fromkeys(each.call for each in same))
    finding = limit(
        f"`{caller}` calls `{call.name}` without `{name}`, which another call passes",
        *(each.at(f"does not pass `{name}`") for each in calls[:_MOST_PLACES]),
        _passes(name, sibling, sibling.keywords[name]),
        withhold=f"that `{caller}` honours `{name}`, or that its results are comparable with others when it is set",
    )
    return replace(finding, subjects=(name,))


def _dropped(same: list[DroppedFlag]) -> Finding:
    launch, own, theirs = same[0]
    name, script = own.spellings[0], theirs.declaration.scope.path
    finding = limit(
        f"`{launch.scope.path}` takes `{name}` and starts `{script}` without it, so that script uses its own default",
        *(each.launch.at(f"does not pass `{name}`") for each in same[:_MOST_PLACES]),
        own.declaration.at(f"the launcher's `{name}`"),
        theirs.declaration.at(f"the script's `{name}`"),
        withhold=f"that `{launch.scope.path}` honours `{name}`",
    )
    return replace(finding, subjects=(name, own.id))


def _overridden(same: list[Override]) -> Finding:
    name, literal, declaration = same[0]
    user = literal.scope.qualified_name or literal.scope.path
    finding = limit(
        f"`{user}` fixes `{name}` at {spell(literal)}, whatever the setting `{name}` is given",
        literal.at("a literal, where the setting is at hand"),
        declaration.at("the setting"),
        *(each.literal.at("the same literal").again() for each in same[1:_MOST_PLACES]),
        withhold=f"that a run used the `{name}` that was asked for",
    )
    return replace(finding, subjects=(name,))


def _ignored(same: list[IgnoringMode]) -> Finding:
    name, setting_id, declaration, arm, _, read = same[0]
    test = (
        f"`{spell(arm.test)}` is {'true' if arm.kind == 'if' else 'false'}" if arm.test else "another branch is taken"
    )
    finding = limit(
        f"`{name}` is ignored when {test}, though another branch honours it",
        *(each.call.at(f"runs without `{name}`") for each in same[:_MOST_PLACES]),
        read.at("this branch uses it"),
        declaration.at("the setting"),
        withhold=f"that results follow `{name}` when {test}",
    )
    return replace(finding, subjects=tuple(dict.fromkeys((name, setting_id))))
