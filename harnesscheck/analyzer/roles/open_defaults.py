"""Which defaults for a missing key, and which Nones, let something through a guard."""

from harnesscheck.analyzer.fallbacks import Fallback, default_of
from harnesscheck.analyzer.flow.constants import Known, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.outcomes import Outcome, decides, is_distance
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.guard_sites import is_checker
from harnesscheck.analyzer.roles.open_gates import is_gate
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.verdicts import (
    is_check,
    is_conclusive,
    is_plain_check,
    polarity,
    verdict_under,
)
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    DISTANCE,
    OPT_OUT,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words


def defaults_to_a_pass(program: Program, fallback: Fallback) -> bool:
    lookup = fallback.missing
    assert lookup.lookup
    (owner, key), known = lookup.lookup, _default(program, lookup)
    if mentions(name_of(owner), CONFIG):
        return False
    if known == 0 and not isinstance(known, bool):
        return mentions(key, DISTANCE) or (key in EXIT_STATUS_FIELDS and is_gate(program, lookup.scope))
    is_a_pass = verdict_under(key, known) if known or known is False else False
    if _is_parsed(owner):
        return bool(is_a_pass or (is_score_name(key) and known in (1, 100)))
    return known is True and bool(is_a_pass) and _is_a_gates_verdict(program, lookup)


def _is_a_gates_verdict(program: Program, lookup: Value) -> bool:
    """The key is a verdict by its name, or a gate or a check reads it."""
    function = lookup.scope
    return (
        is_gate(program, function)
        or is_plain_check(function)
        or (is_conclusive(name_of(lookup)) and is_check(function))
    )


def _default(program: Program, lookup: Value) -> Known:
    default = default_of(lookup)
    return Scenario(program, lookup.scope).value(default) if default else None


def default_returned(program: Program, fallback: Fallback) -> Outcome | None:
    """`return reply.get("approved", True)` gives a verdict, whatever the function is called."""
    lookup = fallback.missing
    key = name_of(lookup)
    if polarity(key) is None and not is_score_name(key):
        return None
    for effect in fallback.effects():
        if effect.value.op == "test" and is_conclusive(key) and _spares_an_exit(effect):
            return Outcome(True, effect, "it does not exit with a failure", key, effect.value)
        if effect.value.op == "return" and effect.value.scope is fallback.scope and is_check(fallback.scope):
            return Outcome(True, effect, f"`{key}` is taken to be {show(_default(program, lookup))}", key)
    return None


def _spares_an_exit(test: Effect) -> bool:
    untaken = (arm for arm in arms_of(test.value) if test.scenario.holds(arm) is False)
    return any(each.op == "exit" and each.when is arm and each.args[0].const for arm in untaken for each in arm.body)


def _is_parsed(owner: Value) -> bool:
    """A reply or a report that was decoded here, so that nothing ensures its keys."""
    return any(
        each.op == "call" and (each.name in ("load", "loads") or mentions(each.name, _DECODING))
        for each in owner.alternatives()
    )


_DECODING = terms("json parse")


def decides_by_default(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    if outcome.effect.value.op == "compare":
        return is_distance(outcome.effect) and "tolerance" in (
            *words(outcome.name),
            *words(name_of(outcome.effect.value.args[1])),
        )
    key = name_of(fallback.missing)
    return decides(program, outcome) and not mentions(key, DISTANCE) and (is_conclusive(key) or not outcome.skipped)


def is_needed_to_check(program: Program, fallback: Fallback) -> bool:
    subject = fallback.missing
    return _names_a_checker(subject) or _is_a_configuration(subject) or _is_replaced_by_text(subject)


def _names_a_checker(subject: Value) -> bool:
    return is_checker(name_of(subject)) or (subject.bare.op == "call" and is_checker(subject.bare.name))


def _is_a_configuration(subject: Value) -> bool:
    return last_word(name_of(subject)) in CONFIG


def _is_replaced_by_text(subject: Value) -> bool:
    """A rejected input becomes a literal, which may mean something to whoever gets it."""
    if subject.bare.op != "call" or subject.bare.lookup:
        return False
    ends = (end for end in subject.scope.returns if end.args[0].op == "const" and end.args[0].name and end.when)
    return any(end.when and end.when.test and subject in end.when.test.args for end in ends)


def passes_without_it(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    subject = fallback.missing
    if _is_replaced_by_text(subject):
        return (
            outcome.effect.value.op == "return"
            and polarity(outcome.name) is True
            and outcome.effect.result is True
            and _is_a_wildcard(outcome.effect)
        )
    # Leaving the checker out is an opt-out, unless there is a flag for that beside it.
    is_skipped_here = any(each.op == "const" for each in subject.alternatives())
    beside = (operand for step in outcome.effect.trail() if step.value.op == "or" for operand in step.value.args)
    has_opt_out = any(mentions(name_of(operand), OPT_OUT) for operand in beside)
    is_unasked = has_opt_out or (_is_a_configuration(subject) and _is_its_own_alternative(subject, outcome))
    return is_unasked and not is_skipped_here and not outcome.skipped and decides(program, outcome)


def _is_its_own_alternative(subject: Value, outcome: Outcome) -> bool:
    """`passed = cfg is None or ok`."""
    verdict = outcome.effect.value
    return verdict.op == "bind" and verdict.args[0].op == "or" and subject in verdict.args[0].args[0].args


def _is_a_wildcard(effect: Effect) -> bool:
    return any(
        step.value.op == "compare" and step.value.name in ("in", "==") and step.result is True
        for step in effect.trail()
    )
