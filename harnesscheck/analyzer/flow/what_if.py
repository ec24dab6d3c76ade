"""What if: assume a value or a branch, and follow what that settles, into callees and out to callers."""

import heapq
from collections.abc import Iterable, Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.constants import RAISES, UNKNOWN, Known, Record, join, truth
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.link.names import is_property
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import MUTATORS, Condition, Scope, Value

_HIGHEST = 5  # callers of callers
_DEEPEST = 3  # callees of callees
_MOST_CALLERS = 10
_EFFORT = 40  # scopes in one question
_LEAVES = ("return", "raise", "exit", "continue", "break")
_CONSEQUENT = (*_LEAVES, "bind", "setattr", "setitem", "update", "yield")


class Effect(Struct, frozen=True, eq=False):
    """A value that the assumption settles, or a `raise`, `exit` or jump that it leads to."""

    value: Value
    result: Known
    cause: "Effect | None"
    scenario: Scenario  # of the value's scope; ask it whether something else is reached

    def trail(self) -> list["Effect"]:
        return [*(self.cause.trail() if self.cause else ()), self]

    @property
    def stops(self) -> bool:
        return self.result is RAISES or self.value.op in ("raise", "exit")


def what_if(program: Program, value: Value, known: Known) -> list[Effect]:
    """When the value is this constant. Effects come in the order of execution within each scope."""
    trial = Scenario(program, value.scope)
    trial.assume(value, known)
    if value.lookup and trial.reached(value.when) is False:  # an earlier read of the same place keeps control away
        return []
    inquiry = _Inquiry(program)
    scenario = inquiry.scenario(value.scope)
    settled = scenario.assume(value, known)
    scenario.take(value.when)
    return inquiry.follow(scenario, settled)


def what_if_test(program: Program, test: Value, holds: bool) -> list[Effect]:
    """When a test, or any other value, is true or false."""
    inquiry = _Inquiry(program)
    scenario = inquiry.scenario(test.scope)
    settled = scenario.assume_truth(test, holds)
    scenario.take(test.when)
    return inquiry.follow(scenario, [each for each in settled if each.op != "const"])


def what_if_taken(program: Program, condition: Condition) -> list[Effect]:
    """When control takes this branch: a handler, an arm of an `if`, or the "empty" twin of a loop."""
    inquiry = _Inquiry(program)
    scenario = inquiry.scenario(condition.scope)
    scenario.take(condition)
    return inquiry.follow(scenario, list(_consequences(scenario, condition)))


def _consequences(scenario: Scenario, taken: Condition) -> Iterator[Value]:
    for value in taken.body:
        if value.op in _CONSEQUENT and scenario.reached(value.when):
            yield value
    if taken.kind == "except" and taken.twin and taken.twin.ending in ("return", "break"):  # every retry fails
        loop = next((each for each in taken.chain() if each.kind in ("for", "while")), None)
        after = (end for end in scenario.scope.returns if loop and end.when is loop.parent and end.line > taken.line)
        yield from (end for end in after if taken.ending in ("", "continue"))
    for merge in scenario.scope.find("merge"):
        if any(when and taken in when.chain() for when, _ in merge.arms):
            yield merge


class _Inquiry:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.effects: list[Effect] = []
        self._causes: dict[Value, Effect] = {}
        self._entered: list[Scope] = []
        self._scopes = 0

    def scenario(self, scope: Scope) -> Scenario:
        self._scopes += 1
        return Scenario(self.program, scope, self._enter)

    def follow(self, scenario: Scenario, settled: list[Value]) -> list[Effect]:
        pending: list[tuple[Scenario, list[Value], Effect | None, int]] = [(scenario, settled, None, 0)]
        seen = set()
        for scenario, settled, cause, height in pending:
            for effect in self._propagate(scenario, settled, cause) if self._scopes <= 2 * _EFFORT else ():
                for uses, known in self._leaving(effect) if height < _HIGHEST and self._scopes < _EFFORT else ():
                    for use in (use for use in uses[:_MOST_CALLERS] if use not in seen):
                        outer = self.scenario(use.scope)
                        # What fails for one call fails for those that follow it.
                        later = [each for each in uses if each.scope is use.scope and each.index >= use.index]
                        start = [value for each in later for value in outer.assume(each, known)]
                        outer.take(use.when)
                        seen.add(use)
                        pending.append((outer, start, effect, height + 1))
        return self.effects

    def _leaving(self, effect: Effect) -> Iterator[tuple[list[Value], Known]]:
        """Where other scopes get the effect's result: from a call, or from an attribute that is set once."""
        links, value, function = self.program.links, effect.value, effect.value.scope
        if value.op == "return" and function.owner and is_property(function):
            yield links.attribute_reads(function.owner, function.name), effect.result
        elif value.op == "return":
            yield [link.call for link in links.incoming(function) if link.call.users], effect.result
        elif value.op == "setattr" and function.name == "__init__" and function.owner and value.args[0].is_self:
            if links.attribute_writes(function.owner, value.name) == [value] and truth(effect.result):
                yield links.attribute_reads(function.owner, value.name), effect.result
        elif isinstance(effect.result, Record) and any(user.name == "append" for user in value.users):
            for cls in links.classes(value):
                numbers = ((name, item) for name, item in effect.result.entries if type(item) is float)
                yield from ((links.attribute_reads(cls, name), item) for name, item in numbers)

    def _propagate(self, scenario: Scenario, settled: Iterable[Value], cause: Effect | None) -> list[Effect]:
        """Returns the effects in this scope. Those in callees are only recorded."""
        values, own = scenario.scope.values, []
        causes = dict.fromkeys([value.index for value in settled], cause)
        queue = sorted(causes)
        while queue:
            value = values[index := heapq.heappop(queue)]
            if value in scenario.touched or (reached := scenario.reached(value.when)) is False:
                continue
            if (because := causes[index]) is not None:
                self._causes[value] = because
            result = scenario.value(value)
            if value.op not in ("raise", "exit", "continue", "break", "update") and not _says_something(result):
                continue
            effect = Effect(value, result, self._causes.get(value), scenario)
            self.effects.append(effect)
            scenario.touched.add(value)
            own.append(effect)
            if result is RAISES or (reached and value.op in ("return", "raise", "exit")):
                break
            for following in (*_dependants(value, result), *self._controlled(scenario, value, result)):
                if following not in scenario.touched:
                    causes[following.index] = causes.get(following.index) or effect
                    heapq.heappush(queue, following.index)
        return own

    def _controlled(self, scenario: Scenario, test: Value, result: Known) -> Iterator[Value]:
        if test.op == "test" and test.name != "with" and truth(result) is not None:
            for condition in arms_of(test):
                if condition.kind not in ("for", "while") and scenario.holds(condition):
                    yield from _consequences(scenario, condition)

    def _enter(self, outer: Scenario, link: Link) -> Known:
        callee = link.callee
        if len(self._entered) >= _DEEPEST or callee in self._entered or self._scopes >= _EFFORT or callee.find("yield"):
            return UNKNOWN
        given = self.program.links.arguments(link) if link.call.op == "call" else {}
        if link.bound and callee.parameters:
            given = {callee.parameters[0].name: link.call.args[0], **given}
        inner, settled = self.scenario(callee), []
        for parameter in callee.parameters:
            argument = given.get(parameter.name)
            if argument in outer.touched and argument:
                settled += inner.assume(parameter, outer.value(argument))
            elif (literal := argument or (None if "**" in given else parameter.default)) and literal.op == "const":
                inner.assume(parameter, literal.const)
        self._entered.append(callee)
        effects = self._propagate(inner, settled, self._causes.get(link.call))
        self._entered.pop()
        if any(effect.stops and inner.reached(effect.value.when) for effect in effects):
            return RAISES
        returned = [effect for effect in effects if effect.value.op == "return"]
        last = returned[-1] if returned else None
        if last is None or not (inner.reached(last.value.when) or last.value is callee.returns[-1]):
            return UNKNOWN
        self._causes[link.call] = last
        return join([effect.result for effect in returned])


def _dependants(value: Value, result: Known) -> Iterator[Value]:
    for user in value.users if result is not UNKNOWN else ():
        # That an object exists is not owed to whatever settled one of its fields.
        if not (isinstance(result, Record) and result.entries and user.op in ("test", "not", "compare")):
            yield user
        if user.op == "call" and user.name in MUTATORS:
            yield from user.users


def arms_of(test: Value) -> list[Condition]:
    """The conditions that a "test" value opens."""
    return [each for each in test.scope.conditions if each.test is test.args[0] and each.line == test.line]


def _says_something(known: Known) -> bool:
    if isinstance(known, Record) and known.entries:
        return any(_says_something(item) for _, item in known.entries)
    return known is not UNKNOWN
