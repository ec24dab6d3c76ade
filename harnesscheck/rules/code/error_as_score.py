from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.what_if import Effect
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.outages import Outage, outages
from harnesscheck.analyzer.roles.scores import comparison_of, is_gate, is_presentation, score_settled
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, blocker, limit

_STAND_INS = ("bind", "setattr", "setitem", "update", "return")


@rule("error-as-score")
def error_as_score(program: Program) -> Iterator[Finding]:
    """An infrastructure failure becomes an ordinary score."""
    unmarked: dict[object, Outage] = {}
    for outage in outages(program):
        if not outage.is_marked and not is_presentation(outage.arm.scope):
            unmarked.setdefault(outage.arm, outage)
    yield from merge_copies(finding for outage in unmarked.values() for finding in _scored(program, outage))


def _scored(program: Program, outage: Outage) -> Iterator[Finding]:
    for effect in outage.effects(program):
        if effect.stops and effect.scenario.reached(effect.value.when):
            return
        if settled := score_settled(effect):
            name, number = settled
            # A negative number or NaN is a mark of its own, and full marks are `fail-open`.
            if number >= 0 and number != 1 and not outage.is_marked_later(effect):
                yield _report(program, outage, effect, name, number)
            return


def _report(program: Program, outage: Outage, effect: Effect, name: str, number: float) -> Finding:
    fallback = next((each for each in outage.body if each.op in _STAND_INS and each.bare.op != "caught"), effect.value)
    test = comparison_of(program, effect.value)
    evidence = [outage.arm.at(f"decides what happens when {outage.what}")]
    evidence += [fallback.at("carries on with a stand-in")] if effect.value is not fallback else []
    evidence += [effect.value.at(f"`{name}` is {number}")]
    evidence += [outage.source.at("what fails")]
    evidence += [test.at("compares it like any other score")] if test else []
    blocks = test and is_gate(test) and outage.of_judge and not any(map(is_announcement, outage.arm.scope.values))
    return (blocker if blocks else limit)(
        f"When {outage.what}, `{name}` becomes {number}, and no flag tells that from a real score",
        *evidence,
        withhold=f"that a `{name}` of {number} says anything about the candidate.",
        holds="scores from runs in which nothing failed.",
    )
