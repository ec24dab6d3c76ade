"""Collections that are tested item by item, so that having no items is a pass."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.constants import is_definite
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of, what_if
from harnesscheck.analyzer.outcomes import Outcome, counts_a_failure, decides, outcomes, passes, rejection_in
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import is_never_empty, population, sources, why_empty
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import (
    CHECK_WORDS,
    VERDICT_WORDS,
    is_check,
    is_guard,
    is_scorer,
    polarity,
    word_verdict,
)
from harnesscheck.analyzer.vocabulary.scores import SCORE_WORDS, SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CHECKLIST,
    FAILURE_COUNTS,
    GATE_COMMAND,
    GUARD,
    OBSERVED,
    ONE_BY_CONVENTION,
    RULING,
    SUITE,
    VOUCHING,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words
from harnesscheck.types.findings import Evidence

_SCOPE_WORDS = CHECK_WORDS | VERDICT_WORDS | SCORE_WORDS | VOUCHING | RULING | {"main", "evaluate", "judge"}


class Vacuity(Struct, frozen=True, eq=False):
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
        if names := [name for name in program.names_with(op, ASSERTIONS | {"success"}) if _is_an_assertion(name)]:
            found.update(program.scopes_with(op, *names))
    found.update(filter(_is_named_for_a_verdict, program.scopes_named(_SCOPE_WORDS)))
    return [scope for scope in program.scopes if scope in found or scope.return_annotation == "bool"]


def _is_an_assertion(name: str) -> bool:
    return (last_word(name) in ASSERTIONS or last_word(name) == "success") and not name.isupper()


def _is_named_for_a_verdict(scope: Scope) -> bool:
    name = scope.name
    return (
        name == "main"
        or is_check(scope)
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
        elif test.name == "==" and all(side.op != "const" for side in test.args) and not _tests_uniqueness(test):
            found += [(test, side) for side in test.args if side.bare.name == "len"]
    for test in scope.find("test", "for"):
        items = population(test.args[0])
        if is_evidence(items) or rejection_in(program, _loop(test)) or _reads_verdicts(test):
            found.append((test, test.args[0]))
    found += [(test, test.args[0]) for test in scope.find("compare", "<=") if test.args[0].bare.name == "set"]
    found += [(test, test.args[1]) for test in scope.find("compare", "in") if _seeks_a_failure(test)]
    found += [(each, each.args[0]) for each in scope.find("choice") if is_evidence(each.args[0])]
    return sorted(found, key=lambda each: each[0].index)


def _tests_uniqueness(test: Value) -> bool:
    """`len(ids) == len(set(ids))`."""
    return any(each.op == "call" and each.name == "set" for side in test.args for each in side.args)


def _seeks_a_failure(test: Value) -> bool:
    """`"failed" in statuses`."""
    return word_verdict(test.args[0].const) is False and is_evidence(test.args[1])


def _loop(test: Value) -> Condition:
    return next(arm for arm in arms_of(test) if arm.kind == "for")


def _pass_without(program: Program, collection: Value, use: Value) -> Vacuity | None:
    items = population(collection)
    if is_never_empty(items) or any(each.name == "zip" for each in collection.bare.args[1:2]):
        return None
    if not _is_worth_following(program, collection, items):
        return None
    about_results = is_evidence(collection) or _reads_verdicts(use)
    found = conclusions(program, what_if(program, items, ()))
    outcome = next((each for each in found if _asserts(program, each, about_results) and _rests_on(each, use)), None)
    if outcome is None:
        return None
    cause = _shown_empty(program, items, use, outcome)
    if cause is None and not _is_an_open_gate(program, collection, use, outcome):
        return None
    steps = [use.at("nothing is examined here"), *outcome.evidence(), *([cause] if cause else [])]
    return Vacuity(items.scope, f"`{spell(items)}` is empty", outcome.says, steps)


def _is_worth_following(program: Program, collection: Value, items: Value) -> bool:
    """What-if is the costly question, and for most collections no answer to it would give a finding."""
    if is_run_or_suite(collection.bare.args[1] if collection.bare.op == "comp" else collection):
        return True
    if items.op == "attr" and items.args[0].is_self and _left_to_the_user(program, items):
        return True
    cause = why_empty(program, items)
    return cause is not None and cause.why in ("dropped", "unrun", "listing")


def _shown_empty(program: Program, items: Value, use: Value, outcome: Outcome) -> Evidence | None:
    """Any collection might be empty. This is where the code shows that a run can leave this one so."""
    if items.op == "attr" and items.args[0].is_self and (start := _left_to_the_user(program, items)):
        return start.at("it starts empty, and no check is required")
    cause = why_empty(program, items)
    match cause.why if cause else None:
        case "dropped":
            is_shown = use.name == "all" or _is_an_assertion(outcome.name) or is_guard(program, use.scope)
        case "unrun" | "listing":
            is_shown = use.name == "all" and _reads_verdicts(use)
        case _:
            is_shown = False
    return cause.place if cause and is_shown else None


def _is_an_open_gate(program: Program, collection: Value, use: Value, outcome: Outcome) -> bool:
    """The verdict is only that each result or task passed, and nothing requires that there is one."""
    items = population(collection)
    looped = collection.bare.args[1] if collection.bare.op == "comp" else collection
    asks_for_passes = _reads_verdicts(use) or use.name == "all" or is_guard(program, use.scope)
    if not (is_run_or_suite(looped) and asks_for_passes and is_final_verdict(program, outcome)):
        return False
    return not _is_counted_before(looped, use) and may_be_empty(program, items)


def _is_counted_before(items: Value, use: Value) -> bool:
    """`require(len(cases) == len(requested))`."""
    lengths = (each for each in use.scope.find("call", "len") if spell(each.args[-1]) == spell(items))
    return any(user.op == "compare" and user.line < use.line for each in lengths for user in each.users)


def is_run_or_suite(items: Value) -> bool:
    """Whether it is named as a run's results, or as the tasks or checks to run."""
    if any(each.lookup and not mentions(name_of(each), OBSERVED | SUITE) for each in sources(items)):
        return False  # a task may declare no `constraints`
    names = (name_of(each) for each in sources(items))
    return any(name == "checks" or (last_word(name) in OBSERVED | SUITE and not name.isupper()) for name in names)


def may_be_empty(program: Program, items: Value) -> bool:
    cause = why_empty(program, items)
    return not (cause and cause.why == "never") and all(each.name != "range" for each in sources(items))


def is_final_verdict(program: Program, outcome: Outcome) -> bool:
    """Whether it is what a gate or a grader answers: `gate`, `is_resolved`, or the exit status of a gate script."""
    end = outcome.skipped or outcome.effect.value
    says_passed = bool(polarity(end.scope.name)) and mentions(end.scope.name, SUCCESS)
    if _is_an_exit(outcome) and mentions(posixpath.basename(end.scope.path), GATE_COMMAND):
        return True
    if _is_an_assertion(outcome.name) and (is_scorer(end.scope) or words(end.scope.name)[:1] == ("evaluate",)):
        return True
    is_answer = end.op in ("return", "exit") or _is_an_assertion(outcome.name)
    return is_answer and (says_passed or is_guard(program, end.scope))


def _left_to_the_user(program: Program, checks: Value) -> Value | None:
    """A gate object collects checks from whoever uses it, and exits with their verdict."""
    gate = checks.scope.owner
    if gate is None or not mentions(gate.name, GUARD) or not checks.scope.find("exit"):
        return None
    stores = program.links.attribute_writes(gate, checks.name)
    is_empty = len(stores) == 1 and stores[0].args[-1].op == "list" and not stores[0].args[-1].args
    return stores[0] if is_empty else None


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
    is_far = len({step.value.scope for step in trail}) > 2
    return not (is_handed_on or is_declined or is_far) and any(use in (step.value, *step.value.args) for step in trail)


def _asserts(program: Program, outcome: Outcome, about_results: bool) -> bool:
    """Whether it says that something was seen to be so, which an empty list of errors does not."""
    effect = outcome.effect
    if _is_an_exit(outcome):
        return about_results
    if polarity(outcome.name) is False or effect.result == () or last_word(outcome.name) in ONE_BY_CONVENTION:
        return False
    if not is_definite(outcome.verdict):
        return False  # a list that has entries, and no verdict
    if decides(program, outcome) or is_score_name(outcome.name):
        return True
    return outcome.name == "ready" or (
        about_results
        and (_is_an_assertion(outcome.name) or is_check(effect.value.scope) or word_verdict(effect.result) is True)
    )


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
