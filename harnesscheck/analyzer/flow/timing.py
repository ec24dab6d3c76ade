"""What runs before what, across functions."""

from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Condition, Scope, Value

_MOST_SCOPES = 40


@once_each
def approaches(program: Program, value: Value) -> dict[Scope, list[Value]]:
    """The value and the calls that lead to it, by the scope that they are in, nearest first."""
    found = {value.scope: [value]}
    scopes = [value.scope]
    for scope in scopes:
        for link in program.links.incoming(scope) if scope.kind == "function" else ():
            caller = link.call.scope
            if caller not in found and len(scopes) < _MOST_SCOPES:
                scopes.append(caller)
            found.setdefault(caller, []).append(link.call)
    return found


def loops_around(value: Value) -> list[Condition]:
    return [each for each in value.conditions if each.kind in ("for", "while")]


def shared_loop(program: Program, first: Value, second: Value) -> Condition | None:
    """The loop that runs both, so that `second` can see what `first` did in an earlier round."""
    seconds = approaches(program, second)
    meetings = [(calls, seconds[scope]) for scope, calls in approaches(program, first).items() if scope in seconds]
    for ones, others in meetings:
        around = [loop for other in others for loop in loops_around(other)]
        if around:  # a loop further out would only repeat the whole of this one
            shared = (loop for one in ones for loop in loops_around(one)[::-1] if loop in around)
            return next(shared, None)
    return None


def runs_before(program: Program, first: Value, second: Value) -> bool:
    """Whether the nearest function that leads to both reaches `first` earlier."""
    seconds = approaches(program, second)
    for scope, ones in approaches(program, first).items():
        if scope in seconds:
            return any(
                one.index < other.index and not exclusive(one, other) for one in ones for other in seconds[scope]
            )
    return False
