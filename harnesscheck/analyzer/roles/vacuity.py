"""Collections that are tested item by item, so that having no items is a pass."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.flow.constants import TRUTHY
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of, what_if
from harnesscheck.analyzer.outcomes import Outcome, counts_a_failure, decides, outcomes, passes, rejection_in
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import Emptiness, is_never_empty, population, sources, why_empty
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import is_check, is_guard, is_scorer, polarity, word_verdict
from harnesscheck.analyzer.vocabulary.scores import SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CHECKLIST,
    EXPECTED,
    FAILURE_COUNTS,
    OBSERVED,
    RULING,
    VOUCHING,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words
from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, eq=False)
class Vacuity:
    scope: Scope
    when: str  # completes "when ..."
    says: str
    steps: list[Evidence]


def passes_on_no_items(program: Program) -> Iterator[Vacuity]:
    for scope in _concluding(program):
        for use, collection in _examinations(program, scope):
            if vacuity := _pass_without(program, collection, use):
                yield vacuity
                break


def is_evidence(items: Value) -> bool:
    """Whether it is named as the checks to make or as their results."""
    names = (name_of(each) for each in sources(items))
    return any(last_word(name) in CHECKLIST | OBSERVED and not name.isupper() for name in names)


def _concluding(program: Program) -> list[Scope]:
    """The scopes that give a verdict or a score, by their own name or by one that they use."""
    found = set(program.scopes_with("call", "all", "issubset"))
    found.update(program.scopes_with("attr", "PASS", "PASSED"))
    for op in ("bind", "label", "setattr", "setitem"):
        if names := [name for name in program.names(op) if _is_an_assertion(name)]:
            found.update(program.scopes_with(op, *names))
    return [scope for scope in program.scopes if scope in found or _is_named_for_a_verdict(scope)]


def _is_an_assertion(name: str) -> bool:
    return (last_word(name) in ASSERTIONS or last_word(name) == "success") and not name.isupper()


def _is_named_for_a_verdict(scope: Scope) -> bool:
    name = scope.name
    if name == "main" or scope.return_annotation == "bool":
        return True
    return (
        is_check(scope)
        or is_scorer(scope)
        or is_score_name(name)
        or bool(polarity(name))
        or mentions(name, VOUCHING | RULING)
    )


def _examinations(program: Program, scope: Scope) -> list[tuple[Value, Value]]:
    """Each place that tests or counts a collection's items, with the collection, in the order of the source."""
    found = []
    for call in scope.find("call", "all", "any", "sum", "min", "max", "issubset"):
        if call.name == "issubset":
            found.append((call, call.args[0]))
        elif call.name == "any" and not _reads_verdicts(call):
            continue
        elif not call.const and len(call.positional) == 1 and (call.name not in ("min", "max") or call.labels):
            found.append((call, call.positional[0]))
    found += [(comp, comp.args[1]) for comp in scope.find("comp") if "if" in comp.labels]
    for test in scope.find("compare", "==", "not in"):
        if test.name == "not in" and test.args[0].const is False:
            found.append((test, test.args[1]))
        elif test.name == "==" and all(side.op != "const" for side in test.args):
            found += [(test, side) for side in test.args if side.bare.name == "len"]
    for test in scope.find("test", "for"):
        items = population(test.args[0])
        if is_evidence(items) or rejection_in(program, _loop(test)) or _reads_verdicts(test):
            found.append((test, test.args[0]))
    found += [(test, test.args[0]) for test in scope.find("compare", "<=") if test.args[0].bare.name == "set"]
    found += [(test, test.args[1]) for test in scope.find("compare", "in") if _seeks_a_failure(test)]
    found += [(each, each.args[0]) for each in scope.find("choice") if is_evidence(each.args[0])]
    return sorted(found, key=lambda each: each[0].index)


def _seeks_a_failure(test: Value) -> bool:
    """`"failed" in statuses`."""
    return word_verdict(test.args[0].const) is False and is_evidence(test.args[1])


def _loop(test: Value) -> Condition:
    return next(arm for arm in arms_of(test) if arm.kind == "for")


def _pass_without(program: Program, collection: Value, use: Value) -> Vacuity | None:
    items = population(collection)
    if is_never_empty(items) or any(each.name == "zip" for each in collection.bare.args[1:2]):
        return None
    about_results = is_evidence(collection) or _reads_verdicts(use)
    found = conclusions(program, what_if(program, items, ()))
    outcome = next((each for each in found if _asserts(program, each, about_results) and _rests_on(each, use)), None)
    if outcome is None:
        return None
    cause = why_empty(program, items)
    if is_one_part(items, outcome, cause):
        return None
    match cause.why if cause else None:
        case "never":
            is_a_fault = False
        case "failure" | "listing":
            # Finding nothing bad among no files is right. Asserting something of all of them is not.
            is_claimed = use.name == "all" or _is_an_assertion(outcome.name) or is_score_name(outcome.name)
            is_a_fault = about_results or is_claimed or is_guard(program, use.scope)
        case _ if _is_an_exit(outcome) and not is_guard(program, use.scope):
            is_a_fault = False  # a script with nothing to do has not failed
        case "missing":
            is_expected = mentions(spell(collection), EXPECTED) and _is_named_for_a_verdict(items.scope)
            is_a_fault = about_results or is_expected
        case "filter":
            is_a_fault = about_results
        case _:
            is_a_product = use.op == "test" and is_score_name(outcome.name)
            is_a_fault = about_results and not is_a_product and all(each.name != "range" for each in sources(items))
    steps = [use.at("nothing is examined here"), *outcome.evidence(), *([cause.place] if cause else [])]
    return Vacuity(items.scope, f"`{spell(items)}` is empty", outcome.says, steps) if is_a_fault else None


def is_one_part(items: Value, outcome: Outcome, cause: Emptiness | None) -> bool:
    """A task may have no checks of one kind, such as `env_assertions`. That part then takes nothing off."""
    names = [words(name_of(each)) for each in sources(items)]
    is_one_kind = any(len(name) > 1 and name[-1] in CHECKLIST and name[0] not in ("all", "test") for name in names)
    return is_one_kind and is_score_name(outcome.name) and (cause is None or cause.why == "missing")


def _is_an_exit(outcome: Outcome) -> bool:
    return (outcome.skipped or outcome.effect.value).op == "exit" or outcome.name == "main"


def conclusions(program: Program, effects: list[Effect]) -> Iterator[Outcome]:
    """The passes that follow. Where a loop's rejection is skipped, that is what the function goes on to return."""
    for outcome in passes(program, effects):
        test, scenario = outcome.effect.value, outcome.effect.scenario
        if outcome.skipped is None or outcome.skipped.op == "exit":
            yield outcome
        elif not test.scope.returns:
            continue
        elif outcome.skipped.op == "return":
            end = test.scope.returns[-1]
            if scenario.reached(end.when) is not False:
                ending = Effect(end, Scenario(program, end.scope).value(end), outcome.effect, scenario)
                yield from (each for each in outcomes(program, [ending]) if each.passes)


def _rests_on(outcome: Outcome, use: Value) -> bool:
    trail = outcome.effect.trail()
    is_handed_on = outcome.effect.value.scope is not use.scope and any(step.value.op == "param" for step in trail)
    is_declined = any(step.value.op == "return" and step.result is None for step in trail)
    return not (is_handed_on or is_declined) and any(use in (step.value, *step.value.args) for step in trail)


def _asserts(program: Program, outcome: Outcome, about_results: bool) -> bool:
    """Whether it says that something was seen to be so, which an empty list of errors does not."""
    effect = outcome.effect
    if _is_an_exit(outcome):
        return about_results
    if polarity(outcome.name) is False or effect.result == () or last_word(outcome.name) in _ONE_BY_CONVENTION:
        return False
    if effect.result is TRUTHY and not any(step.value.op in ("and", "or") for step in effect.trail()):
        return False  # a list that has entries, and no verdict
    if decides(program, outcome) or is_score_name(outcome.name):
        return True
    return outcome.name == "ready" or (
        about_results
        and (_is_an_assertion(outcome.name) or is_check(effect.value.scope) or word_verdict(effect.result) is True)
    )


_ONE_BY_CONVENTION = ("precision", "recall")


def _reads_verdicts(use: Value) -> bool:
    """Whether what it asks of each item is that the item passed: `run.passed`, or `status == "FAILED"`."""
    if use.op == "test" and any(map(counts_a_failure, _loop(use).body)):
        return True
    parts = [part for test in _asked_of_each(use) for part in (test, *test.args)]
    if any(part.op == "const" and (word_verdict(part.const) or part.name.lower() in FAILURE_COUNTS) for part in parts):
        return True
    return any(
        part.lookup and (mentions(name_of(part), SUCCESS | FAILURE_COUNTS) or is_score_name(name_of(part)))
        for part in parts
    )


def _asked_of_each(use: Value) -> list[Value]:
    if use.op == "test":
        return [each.args[0] for each in _loop(use).body if each.op == "test"]
    comp = use if use.op == "comp" else use.args[-1].bare
    return [comp.args[0], *comp.labelled("if")] if comp.op == "comp" else []
