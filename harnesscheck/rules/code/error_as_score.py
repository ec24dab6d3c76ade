from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.what_if import Effect
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.judges import asking_calls, is_scoring
from harnesscheck.analyzer.roles.losses import losses
from harnesscheck.analyzer.roles.means import admissions, averaged
from harnesscheck.analyzer.roles.outages import Outage, outages
from harnesscheck.analyzer.roles.scores import comparison_of, credit_when, is_gate, is_presentation, score_settled
from harnesscheck.analyzer.roles.summands import is_grading, is_mark
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, blocker, limit

_STAND_INS = ("bind", "setattr", "setitem", "update", "return")
_EFFORT = 120


@rule("error-as-score")
def error_as_score(program: Program) -> Iterator[Finding]:
    """An infrastructure failure becomes an ordinary score."""
    unmarked: dict[object, Outage] = {}
    for outage in outages(program):
        if not outage.is_marked and not outage.may_raise and not is_presentation(outage.arm.scope):
            unmarked.setdefault(outage.arm, outage)
    yield from merge_copies(finding for outage in unmarked.values() for finding in _scored(program, outage))


def _scored(program: Program, outage: Outage) -> Iterator[Finding]:
    effects = outage.effects(program)
    for effect in effects:
        if effect.stops and effect.scenario.reached(effect.value.when):
            return
        if settled := score_settled(effect) or _averaged(program, effect):
            name, number = settled
            # A negative number or NaN is a mark of its own, and full marks are `fail-open`.
            if number >= 0 and number != 1 and not outage.is_marked_later(effect):
                yield _report(program, outage, effect, name, number)
            return
    yield from _graded_as_an_answer(program, outage)
    yield from _never_credited(program, outage)


def _averaged(program: Program, effect: Effect) -> tuple[str, float] | None:
    """A number that goes into a score's mean is a score, whatever it is called."""
    value, number = effect.value, effect.result
    if value.op == "update" and (added := value.args[1].args[-1]).op == "const":
        if type(added.const) in (int, float) and is_score_name(value.name):
            return value.name, added.const
        value, number = added, added.const
    is_stand_in = isinstance(number, int | float) and value.op not in ("binary", "merge", "param")
    mean = averaged(program).get(value) if is_stand_in else None
    return (name_of(effect.value) or value.scope.name, number) if mean else None


def _graded_as_an_answer(program: Program, outage: Outage) -> Iterator[Finding]:
    """A text stands in for the reply of the model under test."""
    for text in outage.stand_in_texts if outage.source in asking_calls(program) and not outage.of_judge else ():
        steps = (step for step in downstream(program, text, derived=False, effort=_EFFORT) if not step.keys)
        if grading := next((use for step in steps for use in step.value.users if _grades(program, use)), None):
            yield limit(
                f"When {outage.what}, a stand-in text is graded as its answer, and no flag tells that from a wrong one",
                outage.arm.at(f"decides what happens when {outage.what}"),
                text.at("stands in for the reply"),
                grading.at("grades it"),
                withhold="that a wrong answer was the model's.",
                holds="scores from runs in which nothing failed.",
            )


def _never_credited(program: Program, outage: Outage) -> Iterator[Finding]:
    """A handler skips the item's addition to the total, and the divisor counts the item all the same."""
    handler = outage.arm
    if not isinstance(handler, Condition) or handler.kind != "except" or handler.ending not in ("", "continue"):
        return
    callees = program.links.callees(outage.source) if outage.source.op == "call" else []
    if any(each.kind == "except" for callee in callees for each in callee.conditions):
        return  # the failure is dealt with further in
    skipped = (arm for arm in handler.scope.conditions if handler.twin in (arm, arm.twin) and arm.kind != "except")
    for addition in (each for arm in skipped for each in arm.body if each.op == "binary" and each.name == "+"):
        mean = averaged(program).get(addition)
        if mean and mean.is_division and not any(losses(program, admissions(program, mean)[0])):
            yield limit(
                f"When {outage.what}, the item counts as wrong in {mean.name}, and nothing records the failure",
                handler.at("goes on to the next item"),
                addition.at("is skipped"),
                mean.value.at("still counts the item"),
                withhold=f"that a low {mean.name} says anything about the candidate.",
                holds="scores from runs in which nothing failed.",
            )
            return


def _grades(program: Program, use: Value) -> bool:
    if use.op == "compare":
        return is_mark(program, use) and (
            is_scoring(use.scope) or use in averaged(program) or bool(credit_when(program, use, True))
        )
    return is_grading(use) and use not in asking_calls(program)


def _report(program: Program, outage: Outage, effect: Effect, name: str, number: float) -> Finding:
    fallback = next((each for each in outage.body if each.op in _STAND_INS and each.bare.op != "caught"), effect.value)
    test = comparison_of(program, effect.value)
    evidence = [outage.arm.at(f"decides what happens when {outage.what}")]
    evidence += [fallback.at("carries on with a stand-in")] if effect.value is not fallback else []
    evidence += [effect.value.at(f"`{name}` is {number}")]
    evidence += [outage.source.at("what fails")]
    evidence += [test.at("compares it like any other score")] if test else []
    is_resolved = outage.of_judge and outage.source.scope is outage.arm.scope
    blocks = test and is_gate(test) and is_resolved and not any(map(is_announcement, outage.arm.scope.values))
    return (blocker if blocks else limit)(
        f"When {outage.what}, `{name}` becomes {number}, and no flag tells that from a real score",
        *evidence,
        withhold=f"that a `{name}` of {number} says anything about the candidate.",
        holds="scores from runs in which nothing failed.",
    )
