"""Whether control can get to a point only after a guard has let it through."""

from collections.abc import Iterator

from harnesscheck.analyzer.claims.order import Mark, calls_into, leading_to, passed
from harnesscheck.analyzer.claims.reach import callers, reach_of, runs, wrappers_of
from harnesscheck.analyzer.effects import is_logging, raises_on_failure, starts_process
from harnesscheck.analyzer.flow.constants import FALSY, TRUTHY, Known, truth
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.outcomes import rejections
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, place
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import polarity, verdict_returned

_RAISES = ("relative_to", "raise_for_status", "check_returncode", "model_validate")
_BOOLEANS = ("compare", "not")
_DEEPEST = 3


def rejecting_results(program: Program, guard: Scope) -> list[Known]:
    """What the guard returns to reject, as far as its name, its type and its literals tell."""
    literal = [Scenario(program, guard).value(end) for end in rejections(program, guard.returns)]
    results = [each for end in guard.returns for each in end.args[0].alternatives()]
    boolean = guard.return_annotation == "bool" or any(_is_boolean(each) for each in results)
    if boolean and (passes := verdict_returned(guard, True)) is not None:
        return [not passes]
    if verdict_returned(guard, ()) is True and polarity(guard.name) is not True:
        return [TRUTHY]
    return literal


def can_stop(program: Program, guard: Scope, depth: int = _DEEPEST) -> bool:
    """Whether it can raise or exit of its own accord."""
    calls = guard.find("call")
    stops = [*guard.find("raise"), *guard.find("exit"), *(call for call in calls if call.name in _RAISES)]
    stops += [call for call in calls if starts_process(program, call) and raises_on_failure(program, call)]
    stops += [call for call, callee in runs(program, guard) if depth and can_stop(program, callee, depth - 1)]
    return not all(map(_is_swallowed, stops))


def may_stop(program: Program, guard: Scope) -> Value | None:
    """A library call that is made only for its effect, which may be to raise."""
    bare = (call for call in guard.find("call") if not call.users and not program.links.outgoing(call))
    return next((call for call in bare if not is_logging(call)), None)


def gives_verdict(program: Program, guard: Scope) -> bool:
    results = [each for end in guard.returns for each in end.args[0].alternatives()]
    varies = len({repr(each.const) if each.op == "const" else each for each in results}) > 1
    is_boolean = any(map(_is_boolean, results)) and (varies or results[0].op != "const")
    return is_boolean or (bool(rejecting_results(program, guard)) and (varies or results[0].op != "const"))


def can_vary(guard: Scope) -> bool:
    results = [each for end in guard.returns for each in end.args[0].alternatives()]
    is_filled = any(end.args[0].bare.op in ("update", "merge", "choice") for end in guard.returns) and guard.find(
        "update"
    )
    fixed = all(each.op == "const" or (each.op in ("list", "tuple", "dict") and not each.args) for each in results)
    return bool(is_filled) or not fixed or len({(each.op, repr(each.const)) for each in results}) > 1


class Guarded:
    """`assume_stops` takes it that the guard raises to reject. `opt_outs` are values that may switch it off."""

    def __init__(self, program: Program, guard: Scope, opt_outs: list[Value], *, assume_stops: bool = False) -> None:
        self.program, self.guard, self.opt_outs = program, guard, set(opt_outs)
        self.stops = (assume_stops or can_stop(program, guard)) and not gives_verdict(program, guard)
        self.calls = set(callers(program, guard))
        self.leading = leading_to(program, [call.scope for call in self.calls])
        self._checks: dict[Scope, list[tuple[Value, Scope, bool]]] = {}

    def __call__(self, point: Value) -> bool:
        marks: list[Mark] = []
        for call, check, stops in self.checks(point.scope):
            if stops and _concerns(call, check, point):
                marks.append((call.when, call.index))
            elif not stops and can_vary(check):
                marks += self._passing_arms(call, check, point)
        return passed(marks, point, optional=self._is_opt_out) or self._is_given_its_result(point)

    def _is_given_its_result(self, point: Value) -> bool:
        """Whether an operand can only be what the guard handed back, however long ago, as with a list of paths."""
        operands = point.args[not point.const :] if self.stops and point.op == "call" else ()
        for operand in operands:
            walk = upstream(self.program, operand, derived=False, stop=lambda step: step.value in self.calls)
            ends = {end.value for end in walk.finish() if end.value.op != "list" or end.value.args}
            if ends and ends <= self.calls and walk.complete:
                return True
        return False

    def checks(self, scope: Scope) -> list[tuple[Value, Scope, bool]]:
        """Its calls of the guard, or of helpers that stand for it, and whether each rejects by not returning."""
        if scope not in self._checks:
            found = self._checks[scope] = []
            found += [(call, self.guard, self.stops) for call in scope.find("call") if call in self.calls]
            for call, helpers in calls_into(self.program, scope, self.leading).items():
                ends = [end for helper in helpers for end in helper.returns]
                unguarded = [end for end in ends if not self(end)]
                if call not in self.calls and ends and all(map(self._relays, unguarded)):
                    found.append((call, helpers[0], not unguarded))
        return self._checks[scope]

    def _relays(self, end: Value) -> bool:
        """Whether a helper's return hands on the guard's verdict, or is a rejection of its own."""
        calls = [call for call, _, stops in self.checks(end.scope) if not stops]
        results = end.args[0].alternatives()
        if calls and all(not set(calls).isdisjoint(each.ancestors()) for each in results):
            return True
        refuses = all(each.op == "const" and not each.const for each in results) and end.name != "implicit"
        return refuses or any(rejections(self.program, [end]))

    def _is_opt_out(self, test: Value) -> bool:
        return not self.opt_outs.isdisjoint(test.ancestors())

    def _passing_arms(self, call: Value, check: Scope, point: Value) -> Iterator[Mark]:
        around = set(point.conditions)
        for arm in point.scope.conditions:
            if arm.kind not in ("if", "unless") or not arm.test or call not in arm.test.ancestors():
                continue
            for test, holds in self._settled_by(arm.test, arm.kind == "if", call):
                if call not in test.ancestors() or not self._always_asks(call, test, holds):
                    continue
                on_rejection = self._on_rejection(call, check, test)
                alone = arm in around or _other_ends(arm)
                if on_rejection == {not holds} or (on_rejection == {None} and alone):
                    yield arm, test.index

    def _always_asks(self, call: Value, test: Value, holds: bool) -> bool:
        """Whether nothing but the guard's result can give the test that truth."""
        literals = [each for each in test.alternatives() if each.op == "const"]
        if any(bool(each.const) is holds and not self._is_opted_out(each) for each in literals):
            return False
        made = [(call.when, call.index - 1)]
        return bool(literals) or test.bare is call or passed(made, test, attempts=True, optional=self._is_opt_out)

    def _is_opted_out(self, value: Value) -> bool:
        return any(each.test and self._is_opt_out(each.test) for each in value.conditions)

    def _on_rejection(self, call: Value, check: Scope, test: Value) -> set[bool | None]:
        """The test's truth for each way of rejecting. None where the direction is not known."""
        truths: set[bool | None] = set()
        for result in rejecting_results(self.program, check):
            scenario = Scenario(self.program, call.scope)
            scenario.assume(call, result)
            truths.add(truth(scenario.value(test)))
        if truths - {None}:
            return truths - {None}
        for value in test.ancestors():
            if (favourable := polarity(name_of(value))) is not None and call in value.ancestors():
                scenario = Scenario(self.program, call.scope)
                scenario.assume(value, FALSY if favourable else TRUTHY)
                return {truth(scenario.value(test))}
        return {None}

    def _settled_by(self, test: Value, holds: bool, call: Value) -> Iterator[tuple[Value, bool]]:
        """The operands whose truth is known once the test's is, leaving opt-outs aside."""
        bare = test.bare
        if bare.op == "not":
            yield from self._settled_by(bare.args[0], not holds, call)
        elif bare.op in ("and", "or"):
            operands = [each for each in bare.args if call in each.ancestors() or not self._is_opt_out(each)]
            for operand in operands if len(operands) == 1 or bare.op == ("and" if holds else "or") else ():
                yield from self._settled_by(operand, holds, call)
        else:
            yield test, holds


def _other_ends(arm: Condition) -> bool:
    return any(each.ending for each in arm.scope.conditions if each.twin is arm or arm.twin is each)


def _is_boolean(value: Value) -> bool:
    is_call = value.op == "call" and value.name in ("all", "any", "bool", "startswith", "is_relative_to")
    return is_call or value.op in _BOOLEANS or (value.op == "const" and isinstance(value.const, bool))


def _is_swallowed(value: Value) -> bool:
    attempts = [each for each in value.conditions if each.kind == "try"]
    handlers = [each for each in value.scope.conditions if each.kind == "except" and each.twin in attempts]
    return value.op != "exit" and bool(handlers) and not any(each.ending in ("raise", "exit") for each in handlers)


def _concerns(call: Value, check: Scope, point: Value) -> bool:
    """A guard that hands back what it has checked, as a resolver does, protects only what it was given."""
    returned = (value for end in check.returns for value in end.ancestors())
    if point.op != "call" or not any(value.op == "param" and not value.is_self for value in returned):
        return True
    checked = _inputs(call, None)
    unchecked = _inputs(point, call)
    shares = any(one[: len(other)] == other[: len(one)] for one in checked for other in unchecked)
    return shares or not unchecked or call in point.ancestors()


def _inputs(call: Value, stop: Value | None) -> set[tuple[object, ...]]:
    """The parameters, fields and results of argument-less calls that a call's operands are made from."""
    found, pending, seen = set(), list(call.args[not call.const :]), {stop}
    for value in pending:
        if value in seen:
            continue
        seen.add(value)
        root = place(value)[0]
        assert isinstance(root, Value)
        if root.op in ("param", "element") or (root.op == "call" and not root.positional and value.bare is not root):
            found.add(place(value))
        else:
            pending += value.args
    return found


def decorated_with(program: Program, function: Scope, guard: Scope) -> bool:
    """Whether one of its decorators is the guard, or has code that runs it."""
    wrappers = wrappers_of(program, function)
    return any(guard in reach_of(program, each).via for each in wrappers)
