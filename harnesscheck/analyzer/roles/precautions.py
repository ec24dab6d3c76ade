"""Precautions that some calls of a helper take, and a sibling call does not."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.origins import SETTINGS, origins
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.guarding import OUTWARD, REFUSING, RESTRAINING
from harnesscheck.analyzer.vocabulary.words import mentions, words


class Unrestrained(Struct, frozen=True, eq=False):
    parameter: Value
    effect: Value
    setting: Value  # what the sibling call gives the parameter
    calls: list[Value]


def unrestrained_calls(program: Program) -> Iterator[Unrestrained]:
    """A setting such as `--dry-run` holds back one call of a helper, and not another in the same function."""
    names = program.names_with("label", RESTRAINING | OUTWARD)
    for parameter in program.find("param", *names) if names else ():
        effect = _effect_held_back(parameter)
        links = program.links.incoming(parameter.scope) if effect else []
        given = {link.call: program.links.arguments(link).get(parameter.name) for link in links}
        omitting = {
            call: setting
            for call in given
            for sibling, setting in given.items()
            if setting and not given[call] and _should_agree(program, call, sibling, setting)
        }
        if effect and omitting:
            yield Unrestrained(parameter, effect, next(iter(omitting.values())), list(omitting))


def _effect_held_back(parameter: Value) -> Value | None:
    """An effect that runs under the parameter's default, and not under its opposite."""
    default = parameter.default
    if not default or default.op != "const" or not isinstance(default.const, bool):
        return None
    for condition in parameter.scope.conditions:
        test = condition.test
        negated = test is not None and test.op == "not"
        if test and condition.kind in ("if", "unless") and (test.args[0] if negated else test) is parameter:
            calls = (each for each in condition.body if each.op == "call" and mentions(each.name, OUTWARD))
            if ((condition.kind == "if") != negated) == default.const and (effect := next(calls, None)):
                return effect
    return None


def _should_agree(program: Program, call: Value, sibling: Value, setting: Value) -> bool:
    if call.scope is not sibling.scope or "**" in call.labels or exclusive(call, sibling):
        return False
    tested = (name_of(each) for when in call.conditions if when.test for each in when.test.ancestors())
    is_chosen = any(each.kind in (*SETTINGS, "parameter") for each in origins(program, setting, effort=60))
    return is_chosen and name_of(setting.args[0] if setting.op == "not" else setting) not in tested


class Unvalidated(Struct, frozen=True, eq=False):
    guard: Scope
    helper: Scope
    name: str
    checks: list[Value]
    calls: list[Value]


def unvalidated_arguments(program: Program) -> Iterator[Unvalidated]:
    """Most of a file's or a class's functions validate an argument before they hand it to a helper. These do not."""
    named = (
        each for each in program.scopes_named(REFUSING) if each.kind == "function" and words(each.name)[0] in REFUSING
    )
    for guard in (each for each in named if each.find("raise")):
        for (helper, name), checks in _guarded_helpers(program, guard).items():
            if len(checks) < 2 or helper.find("call", guard.name) or helper.find("raise"):
                continue
            family = {each.parent for each in checks}
            peers = (link.call for link in program.links.incoming(helper) if link.call.scope.parent in family)
            careless = [call for call in peers if _hands_on_unchecked(call, name, guard)]
            if 0 < len({each.scope for each in careless}) < len(checks):
                yield Unvalidated(guard, helper, name, list(checks.values()), careless)


def _guarded_helpers(program: Program, guard: Scope) -> dict[tuple[Scope, str], dict[Scope, Value]]:
    """By helper and parameter name: each function that checks the parameter and then hands it on."""
    guarded: dict[tuple[Scope, str], dict[Scope, Value]] = {}
    for check in (link.call for link in program.links.incoming(guard) if len(link.positional) == 1):
        argument = check.args[1]
        for use in argument.users if argument.op == "param" else ():
            if use.op == "call" and use.index > check.index and (link := program.links.callee(use)):
                guarded.setdefault((link.callee, argument.name), {})[check.scope] = check
    return guarded


def _hands_on_unchecked(call: Value, name: str, guard: Scope) -> bool:
    """A private function's callers may have checked, and any earlier use may be a check."""
    function = call.scope
    given = [each for each in call.args[1:] if each.op == "param" and each.name == name]
    earlier = [use for each in given for use in each.users if use.index < call.index]
    return bool(given) and not earlier and not function.name.startswith("_") and not function.find("call", guard.name)
