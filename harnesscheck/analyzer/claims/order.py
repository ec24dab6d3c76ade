"""Whether every way to a point passes something first, within a function and through its callers."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from harnesscheck.analyzer.claims.actions import Action
from harnesscheck.analyzer.claims.reach import Reach, callers, dispatches, loose_callers, runs
from harnesscheck.analyzer.entries import entry_points
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Condition, Scope, Value

Mark = tuple[Condition | None, int]  # control has passed it once it is under that condition, beyond that index
IsCovered = Callable[[Value], bool]


def passed(
    marks: Iterable[Mark], point: Value, *, attempts: bool = False, optional: Callable[[Value], bool] | None = None
) -> bool:
    """`attempts` counts a mark whose error a handler swallows. An `optional` test may skip the mark."""
    marked = {when for when, index in marks if index < point.index}
    around = list(point.conditions)
    leading = {each for when in marked if when for each in when.chain()}

    def must(block: Condition | None) -> bool:
        inner = (each for each in point.scope.conditions if each.parent is block and each in leading)
        return block in marked or any(settles(each) for each in inner if each not in around)

    def settles(arm: Condition) -> bool:
        if arm.kind in ("if", "unless"):
            other = _other_arm(arm)
            skippable = bool(optional and arm.test and optional(arm.test))
            return other not in around and must(arm) and (skippable or bool(other and (other.ending or must(other))))
        if arm.kind in ("try", "succeeded"):
            attempt = arm if arm.kind == "try" else arm.twin
            handlers = [each for each in point.scope.conditions if each.kind == "except" and each.twin is attempt]
            stopped = all(each not in around and (each.ending or must(each)) for each in handlers)
            return must(arm) and (stopped or (attempts and arm.kind == "try"))
        return arm.kind == "while" and bool(arm.test and arm.test.op == "const") and must(arm)

    completed = [each.twin for each in around if each.kind == "succeeded"]
    return any(map(must, [*around, *completed, None]))


def _other_arm(arm: Condition) -> Condition | None:
    return arm.twin or next((each for each in arm.scope.conditions if each.twin is arm), None)


class Survey(Struct):
    """Each way is a list of calls, outermost first, that ends in the step itself."""

    covered: list[Value] = []
    open_ways: list[list[Value]] = []
    unclear_ways: list[list[Value]] = []


def survey(program: Program, step: Action, within: Reach | None, is_covered: IsCovered) -> Survey:
    """Climbs from each place that takes the step until the way is covered, or reaches a start without being so."""
    found = Survey()
    starts = set(within.roots[:1] if within else entry_points(program))
    if within and within.roots[0].kind == "class":
        starts.update(method for method in within.roots if not method.name.startswith("_"))
    pending = [([site], True) for site in step.sites] + [([site], False) for site in step.unclear]
    seen = set()
    for way, certain in pending:
        point, scope = way[0], way[0].scope
        if within and scope not in within.via:
            found.unclear_ways += [way] if within.might_run(scope) and not is_covered(point) else []
        elif is_covered(point):
            found.covered += [point] if certain else []
        elif (scope, certain) not in seen:
            seen.add((scope, certain))
            calls = (*callers(program, scope), *dispatches(program, scope))
            above = [call for call in calls if call.scope is not scope and _is_in(call, within)]
            loose = [call for call in loose_callers(program, scope) if _is_in(call, within)]
            if scope in starts or not (above or loose):
                (found.open_ways if certain else found.unclear_ways).append(way)
            else:
                pending += [([call, *way], certain) for call in above] + [([call, *way], False) for call in loose]
    return found


def _is_in(value: Value, within: Reach | None) -> bool:
    return within is None or value.scope in within.via


class Preceded:
    """Whether a step has always been taken by the time that control gets to a point."""

    def __init__(self, program: Program, first: Action) -> None:
        self.program, self.sites = program, first.sites
        self._marks: dict[Scope, list[Mark]] = {}
        self.leading = leading_to(program, [site.scope for site in first.sites])

    def __call__(self, point: Value) -> bool:
        return passed(self.marks(point.scope), point, attempts=True)

    def marks(self, scope: Scope) -> list[Mark]:
        if scope not in self._marks:
            self._marks[scope] = marks = [(site.when, site.index) for site in self.sites if site.scope is scope]
            for call, callees in calls_into(self.program, scope, self.leading).items():
                if all(callee.returns and all(map(self, callee.returns)) for callee in callees):
                    marks.append((call.when, call.index))
        return self._marks[scope]


def leading_to(program: Program, scopes: Iterable[Scope]) -> set[Scope]:
    """Those scopes, and all that run one of them."""
    pending = list(dict.fromkeys(scopes))
    found = set(pending)
    for scope in pending:
        fresh = [each for each in dict.fromkeys(call.scope for call in callers(program, scope)) if each not in found]
        found.update(fresh)
        pending += fresh
    return found


def calls_into(program: Program, scope: Scope, wanted: set[Scope]) -> dict[Value, list[Scope]]:
    """The scope's calls that may run a wanted scope, each with everything that it may run."""
    callees: dict[Value, list[Scope]] = {}
    for call, callee in runs(program, scope) if scope in wanted else ():
        callees.setdefault(call, []).extend([] if callee.decorated("abstractmethod") else [callee])
    return {call: each for call, each in callees.items() if wanted.intersection(each)}
