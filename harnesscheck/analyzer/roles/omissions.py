"""The ways in which an item that failed, or has no result, gets past a collection without entering it."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.effects import is_announcement, is_only_shown
from harnesscheck.analyzer.flow.steps import insertion
from harnesscheck.analyzer.roles.absences import Absence, absences, absences_under
from harnesscheck.analyzer.roles.means import Admission
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.types.findings import Evidence

_STOPS = ("raise", "exit", "return", "break")


class Omission(Struct, frozen=True, eq=False):
    """Items are left out when `test` gives `holds`, or when the handler runs."""

    admission: Admission
    arm: Condition | None  # where control goes instead; a filter has none
    test: Value | None
    holds: bool

    @property
    def absences(self) -> list[Absence]:
        if self.arm:
            return absences_under(self.arm)
        return absences(self.test, self.holds) if self.test else []

    @property
    def is_handler(self) -> bool:
        return self.arm is not None and self.arm.kind == "except"

    @property
    def is_of_a_batch(self) -> bool:
        """Whether it skips a pass of an outer loop, and not one item."""
        return self.arm is not None and self.admission.loop not in (None, *self.arm.chain())

    @property
    def is_counted(self) -> bool:
        """Whether the arm keeps a tally, or a list, of what it leaves out."""
        return any(
            insertion(each) or (each.op == "binary" and each.name == "+" and each.args[1].const == 1)
            for each in self._body
        )

    @property
    def may_raise(self) -> bool:
        return any(each.op == "raise" for each in self._body)

    @property
    def raises_later(self) -> bool:
        """Whether the arm keeps the error for a `raise` after the loop."""
        ends = self.admission.value.scope.find("raise")
        raised = {each.name for end in ends for each in end.args[:1] if each.op == "merge"}
        return any(each.op == "bind" and each.name in raised for each in self._body)

    def is_listed_beside(self, mean: Value) -> bool:
        """Whether a summary that only prints the mean also prints a row for each item that it leaves out."""
        is_row = not self.is_handler and self.is_announced and self.admission.value.scope is mean.scope
        return is_row and is_only_shown(mean)

    def skips(self, value: Value) -> bool:
        """Whether the value, too, is not computed then."""
        arm, flags = self.arm, {each for each in self._body if each.op == "bind"}
        return arm is not None and any(
            each.twin is arm
            or (self.is_handler and arm.twin in (each, each.twin))
            or (each.test and not flags.isdisjoint(each.test.ancestors()))
            for each in value.conditions
        )

    def rejoins(self, population: Value) -> bool:
        """Whether what the arm sets aside is put back in the population."""
        return any(each.op == "update" and each.args[1] in self._body for each in population.ancestors())

    @property
    def is_announced(self) -> bool:
        return any(map(is_announcement, self._body))

    @property
    def _body(self) -> list[Value]:
        return self.arm.body if self.arm else []

    def at(self, note: str) -> Evidence:
        return (self.arm or self.test or self.admission.value).at(note)


def omissions(admissions: list[Admission]) -> Iterator[Omission]:
    """For the admissions to one collection: each filter, arm and handler that passes by them all."""
    seen = set()
    for admission in admissions:
        value = admission.value
        if value.op == "comp":
            yield from (Omission(admission, None, test, False) for test in value.labelled("if"))
        elif value.op == "item":
            yield Omission(admission, None, value.args[1], False)
        elif value.op == "call" and value.name == "filter":
            keeps = value.args[1].bare
            if keeps.op == "lambda":
                yield Omission(admission, None, keeps.args[0], False)
            elif keeps.op == "const":
                yield Omission(admission, None, value.args[-1], False)
        elif not admission.loop and value.scope.kind == "function":  # a function that is called for each item
            arms = (each.twin for each in value.conditions if each.kind in ("if", "unless"))
            for arm in (each for each in arms if each and each.ending == "return"):
                if not any(each.value in arm.body for each in admissions):
                    yield Omission(admission, arm, arm.test, arm.kind == "if")
        elif loop := admission.loop:
            others = [each.value for each in admissions if each is not admission and each.value.scope is value.scope]
            for arm in _ways_past(value, loop):
                if arm not in seen and not any(_also_runs(other, arm, loop) for other in others):
                    seen.add(arm)
                    yield Omission(admission, arm, None if arm.kind == "except" else arm.test, arm.kind == "if")


def _ways_past(value: Value, loop: Condition) -> Iterator[Condition]:
    """The arms and handlers that go on to the next item without computing the value."""
    around = list(value.conditions)
    outermost = next(each for each in reversed(around) if each.kind == "for")
    if any(each.op == "break" and each.when in around[: around.index(loop) + 1] for each in loop.body):
        return  # a search or a retry
    around = around[: around.index(outermost)]
    attempts = [each.twin if each.kind == "succeeded" else each for each in around if each.kind in ("try", "succeeded")]
    arms = [each.twin for each in around if each.kind in ("if", "unless")]
    arms += [each for each in value.scope.conditions if each.kind == "except" and each.twin in attempts]
    arms += [
        each.when
        for each in outermost.body
        if each.op == "continue" and each.index < value.index and _continues(each, around, outermost)
    ]
    for arm in arms:
        if arm and arm.ending not in _STOPS and arm.kind in ("if", "unless", "except"):
            yield arm


def _continues(jump: Value, around: list[Condition], outermost: Condition) -> bool:
    """Whether a `continue` belongs to one of these loops, and not to another arm than theirs."""
    loop = next(each for each in jump.conditions if each.kind in ("for", "while"))
    elsewhere = any(each.twin in around for each in jump.conditions if each.kind in ("if", "unless"))
    return (loop is outermost or loop in around) and not elsewhere


def _also_runs(other: Value, arm: Condition, loop: Condition) -> bool:
    return arm in other.conditions or (
        other.when in list(arm.chain()) and loop in other.conditions and other.line < arm.line
    )
