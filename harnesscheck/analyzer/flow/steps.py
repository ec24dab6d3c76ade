"""A walk along the flow of data, one step at a time, nearest first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import msgspec

from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import MUTATORS, Value

ANY = "*"  # any element, or a computed key
EFFORT = 600  # steps in one walk
_DEEPEST_KEYS = 5
_DEEPEST_CALLS = 6

Keys = tuple[str, ...]
Calls = tuple[Link, ...]


class Step(msgspec.Struct, eq=False):
    """What is being followed lies in `value`, under `keys`: `cfg` with keys ("dataset",) for `cfg["dataset"]`."""

    value: Value
    keys: Keys = ()
    calls: Calls = ()  # the calls that were entered to get here, innermost last, so that a return goes back to its own
    exact: bool = True  # unchanged so far, apart from conversion, copying and parsing
    taken: Keys = ()  # downstream only: the keys that have picked a part out of it
    previous: "Step | None" = None

    def to(self, value: Value, keys: Keys | None = None, calls: Calls | None = None) -> "Step":
        keys = self.keys if keys is None else keys
        return Step(value, keys, self.calls if calls is None else calls, self.exact, self.taken, self)

    def derive(self, value: Value) -> "Step":
        return Step(value, (), self.calls, False, (), self)

    def trail(self) -> list["Step"]:
        """The steps from the start to this one."""
        steps: list[Step] = []
        step: Step | None = self
        while step is not None:
            steps.append(step)
            step = step.previous
        return steps[::-1]


class Walk:
    """Iterate it once. `ends` and `complete` are settled when the iteration has finished."""

    def __init__(
        self,
        program: Program,
        start: Step,
        onward: Callable[[Step], Iterable[Step]],
        derived: bool,
        stop: Callable[[Step], object] | None,
        effort: int,
    ) -> None:
        self._start, self._onward, self._derived, self._stop, self._effort = start, onward, derived, stop, effort
        self._program = program
        self.ends: list[Step] = []  # the steps that led nowhere further
        self.complete = True  # false when it ran out of effort, so that finding nothing shows nothing

    def __iter__(self) -> Iterator[Step]:
        pending = deque([self._start])
        seen: set[object] = set()
        onward, stop, derived, effort = self._onward, self._stop, self._derived, self._effort
        for _ in range(effort):
            if not pending:
                return
            step = pending.popleft()
            yield step
            is_end = True
            for following in () if stop and stop(step) else onward(step):
                if not (derived or following.exact):
                    continue
                is_end = False
                if len(seen) >= effort:  # more is pending than will be reached
                    break
                keys, calls, taken = following.keys, following.calls, following.taken
                if len(keys) > _DEEPEST_KEYS or len(taken) > _DEEPEST_KEYS or len(calls) > _DEEPEST_CALLS:
                    self.complete = False
                elif (key := (following.value, keys, calls[-1:], following.exact, taken)) not in seen:
                    seen.add(key)
                    pending.append(following)
            if is_end:
                self.ends.append(step)
        if pending:
            self.complete = False
            if effort >= EFFORT:  # a smaller effort is a caller's choice of how far to look
                self._program.cut_short.add(self._start.value.scope.id)

    def finish(self) -> list[Step]:
        deque(self, maxlen=0)
        return self.ends


def matches(wanted: str, key: str) -> bool:
    return wanted in (key, ANY) or key == ANY


def key_of(value: Value) -> str:
    """The key that a lookup, a store, a loop or an unpacking uses."""
    if value.op == "part":
        return ANY if value.const is None else str(value.const)
    if value.op in ("item", "setitem") and type(value.args[1].const) is int and value.args[1].op == "const":
        return str(value.args[1].const) if value.args[1].const >= 0 else ANY
    lookup = value.lookup
    return (lookup[1] if lookup else value.name if value.op in ("setattr", "setitem") else "") or ANY


def insertion(change: Value) -> tuple[Value, Keys, Value] | None:
    """For `a.b["c"].append(x)`: the root `a`, the keys under which `x` now lies, and `x`. `self.b` is a root."""
    if change.op in ("setattr", "setitem"):
        keys = [key_of(change)]
    elif change.receiver and change.name in MUTATORS and len(change.args) > 1 and change.name not in _REMOVERS:
        keys = [label for label in change.labels[-1:] if label != "**"]
        keys = keys if change.name in ("extend", "update") else [key_of(change)]
    else:
        return None
    root = change.args[0]
    while (lookup := root.lookup) and not lookup[0].is_self:
        keys.append(key_of(root))
        root = lookup[0]
    return root, tuple(reversed(keys)), change.args[-1]


_REMOVERS = ("remove", "discard")
