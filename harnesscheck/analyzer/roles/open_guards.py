"""Which fallbacks let something through a guard, and are not simply the guard finding nothing wrong."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from harnesscheck.analyzer.effects import asks_model, starts_process
from harnesscheck.analyzer.fallbacks import FINDERS, Fallback, Kind, catches_everything, caught_by, is_announced
from harnesscheck.analyzer.flow.constants import Record, Symbol, is_definite, show
from harnesscheck.analyzer.flow.what_if import Effect, what_if
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.outcomes import (
    Outcome,
    decides,
    is_relied_on,
    outcomes,
    passes,
    show_briefly,
    swallowed,
    vouches,
)
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.guard_sites import scopes_for
from harnesscheck.analyzer.roles.open_defaults import (
    decides_by_default,
    default_returned,
    defaults_to_a_pass,
    is_needed_to_check,
    passes_without_it,
)
from harnesscheck.analyzer.roles.open_gates import is_gate, open_gates, swallowed_gate
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Scope
from harnesscheck.analyzer.verdicts import (
    gives_rulings,
    is_conclusive,
    is_guard,
    is_plain_check,
    polarity,
    word_verdict,
)
from harnesscheck.analyzer.vocabulary.scores import ASKED, SCORE, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    CHECKER,
    CLEARANCE,
    MACHINERY,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words
from harnesscheck.types.findings import Evidence


class Opening(Struct, frozen=True, eq=False):
    fallback: Fallback
    outcome: Outcome
    announced: bool
    is_silent_and_certain: bool

    def fallback_result(self) -> list[Evidence]:
        """Where the fallback sets a variable, and where its function returns, if the guard is another."""
        trail = self.outcome.effect.trail()[:-1]
        stores = (step for step in trail if step.value.op == "bind" and step.value.args[0].op == "const")
        ends = (step for step in trail if step.value.op == "return" and is_definite(step.result))
        return [
            *[step.value.at(f"`{step.value.name}` is set to {show(step.result)}") for step in stores][:1],
            *[step.value.at(f"`{step.value.scope.name}` returns {show_briefly(step.result)}") for step in ends][:1],
        ]

    def wildcard(self) -> list[Evidence]:
        """The test that gives a substituted literal its meaning."""
        matches = (step.value for step in self.outcome.effect.trail() if step.result is True)
        tests = (each for each in matches if each.op == "compare" and each.name in ("in", "=="))
        return [test.at("which matches here") for test in tests if test.scope is not self.fallback.scope][-1:]


# A filter for repeats only spares the real evaluation some work, so letting a candidate through is its safe side.
_SAVING_WORK = terms("novelty novel dedup dedupe deduplicate")


def openings(program: Program) -> Iterator[Opening]:
    for fallback, outcome in (*_open_guards(program), *open_gates(program)):
        guard = outcome.effect.value.scope
        saves_work = mentions(f"{guard.name} {fallback.scope.name}", _SAVING_WORK)
        if _is_a_plain_pass(outcome) and not saves_work and not _is_left_over(program, guard):
            yield _opening(program, fallback, outcome)


def _open_guards(program: Program) -> Iterator[tuple[Fallback, Outcome]]:
    for kind, (is_suspect, counts) in _POLICY.items():
        for fallback in (each for scope in scopes_for(program, kind) for each in FINDERS[kind](program, scope)):
            if is_suspect(program, fallback):
                found = filter(_is_a_plain_pass, passes(program, fallback.effects()))
                outcome = next((each for each in found if counts(program, fallback, each)), None)
                if outcome is None and isinstance(fallback.subject, Condition) and _is_blanket(fallback):
                    outcome = swallowed(program, fallback.subject) or swallowed_gate(program, fallback.subject)
                if outcome is None and kind == "no key":
                    outcome = default_returned(program, fallback)
                if outcome:
                    yield fallback, outcome


def _is_a_plain_pass(outcome: Outcome) -> bool:
    """Not a list that merely has entries, nor a result that is marked as skipped."""
    result = outcome.effect.result
    is_marked = isinstance(result, Record) and any(
        item is True and mentions(key, _MARKS) for key, item in result.entries
    )
    cause = outcome.effect.cause
    is_stated = is_definite(outcome.verdict) or (cause is not None and cause.value.op == "or")
    return bool(outcome.skipped) or (is_stated and not is_marked)


_MARKS = terms("skipped degraded fallback unavailable inconclusive")


def _is_left_over(program: Program, method: Scope, depth: int = 2) -> bool:
    """Nothing calls it but methods that nothing calls, although the harness itself makes objects of its class."""
    cls = method.owner
    if cls is None or method.decorators or method.name.startswith("__") or not program.scopes_with("call", cls.name):
        return False
    if program.links.bases(cls) or any(program.scopes_with(op, method.name) for op in ("attr", "const")):
        return False
    callers = program.scopes_with("call", method.name)
    return depth > 0 and all(each.owner is cls and _is_left_over(program, each, depth - 1) for each in callers)


def _opening(program: Program, fallback: Fallback, outcome: Outcome) -> Opening:
    trail = outcome.effect.trail()
    announced = is_announced(fallback, trail)
    guard = outcome.effect.value.scope
    is_unconditional = all(step.scenario.reached(step.value.when) for step in trail)
    is_a_check = is_guard(program, guard) or (is_plain_check(guard) and vouches(program, guard))
    certain = (
        fallback.kind in ("error", "failed process")
        and is_a_check
        and is_unconditional
        and (polarity(guard.name) is not False or is_conclusive(guard.name))
        and is_definite(outcome.effect.result)
    )
    # A reason given beside the verdict announces the fallback as a warning does.
    explained = any(
        each.op in ("caught", "template") for each in outcome.effect.value.ancestors() if each.when is fallback.subject
    )
    return Opening(fallback, outcome, announced, certain and not (announced or explained or outcome.skipped))


def _always(program: Program, fallback: Fallback) -> bool:
    return True


def _is_in_a_guard(program: Program, fallback: Fallback) -> bool:
    return is_guard(program, fallback.scope)


def _is_in_a_gate(program: Program, fallback: Fallback) -> bool:
    return is_gate(program, fallback.scope)


def _is_blanket(fallback: Fallback) -> bool:
    return fallback.kind == "error" and isinstance(fallback.subject, Condition) and catches_everything(fallback.subject)


def _is_a_failure(program: Program, fallback: Fallback) -> bool:
    """Some exceptions are answers: the optional package is not installed, the key or the file is not there."""
    assert isinstance(fallback.subject, Condition)
    if words(fallback.scope.name)[:1] == ("is",) and last_word(fallback.scope.name) in _PRESENCE:
        return False
    names = set(caught_by(fallback.subject))
    return (
        any("NotFound" not in name for name in names - _ANSWERS)
        or ("FileNotFoundError" in names and (_runs_a_process(program, fallback) or is_gate(program, fallback.scope)))
        or (bool(names & _NOT_INSTALLED) and is_guard(program, fallback.scope))
    )


_PRESENCE = terms("file dir exists link symlink running alive available")
_NOT_INSTALLED = terms("ImportError ModuleNotFoundError")
_ANSWERS = _NOT_INSTALLED | terms(
    "KeyError IndexError LookupError AttributeError StopIteration StopAsyncIteration NotImplementedError Empty "
    "ProcessLookupError FileExistsError PermissionError AssertionError KeyboardInterrupt CancelledError"
)


def _matters(program: Program, fallback: Fallback) -> bool:
    """A step whose success also passes outright is not the check."""
    status = fallback.missing
    if status.name in EXIT_STATUS_FIELDS and any(
        not each.passes for each in outcomes(program, what_if(program, status, 1))
    ):
        return True  # one way of failing is rejected, so it is
    effects = what_if(program, status, 0 if status.name in EXIT_STATUS_FIELDS else 200)
    own = (each.effect for each in passes(program, effects) if each.effect.value.scope is status.scope)
    return not any(each.value.op == "return" and each.cause and each.cause.value.op == "test" for each in own)


def _decides_after_failure(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value, function = outcome.effect.value, outcome.effect.value.scope
    if not _is_close(program, outcome):
        return False
    if value.op == "or":  # a filter that admits everything
        return _is_blanket(fallback)
    if value.op == "compare":
        return decides(program, outcome) or is_score_name(outcome.name) or is_score_name(function.name)
    if outcome.skipped and value.name == "if":
        return is_guard(program, function) and _is_under_a_ceiling(outcome.effect)
    if outcome.skipped:  # a command was to list what the guard looks at
        is_fed = value.name == "for" and function is not fallback.scope and _runs_a_process(program, fallback)
        return is_fed and is_guard(program, function)
    if polarity(outcome.name) is False and outcome.name != "flagged":
        # That nothing is listed against it concludes something only as a guard's own answer.
        is_answer = value.op == "return" and is_guard(program, function)
        return is_answer and (outcome.verdict == () or is_conclusive(outcome.name) or "tripwire" in outcome.name)
    if is_guard(program, function):
        return True
    # Outside a guard, a failure that is singled out and announced has been thought about.
    is_heedless = _is_blanket(fallback) or not is_announced(fallback, outcome.effect.trail())
    return is_heedless and not mentions(function.name, MACHINERY) and _is_a_ruling(program, fallback, outcome)


def _is_close(program: Program, outcome: Outcome) -> bool:
    """The verdict is given where the fallback is, or by a caller. Further off, other checks come between."""
    function, trail = outcome.effect.value.scope, outcome.effect.trail()
    if any(step.value.op == "param" and step.value.scope is function for step in trail):
        return False
    return len({step.value.scope for step in trail}) <= (3 if is_guard(program, function) else 2)


def _is_a_ruling(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    """Whether a function that is not named as a guard is shown to pass judgement here."""
    value, function = outcome.effect.value, outcome.effect.value.scope
    if is_conclusive(outcome.name):
        return True
    if function is not fallback.scope:
        return False
    if is_score_name(outcome.name):  # given by the fallback itself, and not worked out from what it leaves
        return outcome.effect.cause is None or outcome.effect.cause.value.op in ("const", "test", "call", "dict")
    if mentions(outcome.name, CLEARANCE) or _is_under_a_ceiling(outcome.effect):
        return True
    if value.op != "return":
        return False
    if isinstance(outcome.effect.result, Record | Symbol):
        return gives_rulings(function) or (is_plain_check(function) and _is_blanket(fallback))
    asks = any(asks_model(program, call) for call in function.find("call"))
    return outcome.verdict is True and (asks or is_relied_on(program, function) or _clears_of_harm(function))


def _clears_of_harm(function: Scope) -> bool:
    return is_plain_check(function) and mentions(function.name, CLEARANCE | {"safety"})


def _is_under_a_ceiling(effect: Effect) -> bool:
    """It follows straight from a zero's being compared with a limit that is not a literal zero."""
    if effect.cause is None or effect.cause.cause is None:
        return False
    test, measure = effect.cause.value, effect.cause.cause
    is_ordering = test.op == "compare" and test.name[0] in "<>" and test.args[1].const != 0
    return is_ordering and measure.result == 0 and measure.value is test.args[0] and measure.value.name != "len"


def _runs_a_process(program: Program, fallback: Fallback) -> bool:
    calls = fallback.scope.find("call")
    return fallback.kind == "failed process" or any(starts_process(program, call) for call in calls)


def _skips_a_rejection(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    return outcome.skipped is not None and outcome.effect.value.scope is fallback.scope


def _passes_unmeasured(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    is_passed_over = any(skip.when and skip.when.test is fallback.subject for skip in fallback.scope.find("continue"))
    is_optional = outcome.skipped is not None and outcome.skipped.op == "raise" and not is_passed_over
    return not is_optional and _skips_a_rejection(program, fallback, outcome)


def _is_an_assumed_verdict(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    """No match is what most checks hope for. It is a fault where the match was to give the verdict."""
    worded = any(word_verdict(step.result) for step in outcome.effect.trail())
    is_parser = fallback.kind == "unrecognised" or mentions(fallback.scope.name, CHECKER | SCORE)
    is_read = fallback.kind == "unrecognised" or any(
        user.name in ("group", "groups") for bind in fallback.missing.users for user in bind.users
    )
    concludes = decides(program, outcome) or (
        is_score_name(outcome.name) and outcome.effect.value.scope is fallback.scope
    )
    return is_read and (worded or is_parser) and not outcome.skipped and concludes and _is_close(program, outcome)


def _cannot_judge(program: Program, fallback: Fallback) -> bool:
    """The model gave no reply, or a guard lacks its package or its credential."""
    found = fallback.missing.bare
    is_reply = found.op == "call" and (asks_model(program, found) or mentions(name_of(found.receiver or found), ASKED))
    if is_reply or any(asks_model(program, each) for each in found.args[:1]):
        return True
    is_equipment = found.op == "name" or any("key" in words(name_of(each)) for each in (fallback.missing, found))
    return is_equipment and is_guard(program, fallback.scope)


def _passes_unchecked(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value = outcome.effect.value
    if value.scope is not fallback.scope or value.op != "return" or outcome.skipped or outcome.verdict == ():
        return False
    return is_guard(program, value.scope) or _is_a_ruling(program, fallback, outcome)


# For each kind: whether a fallback is worth following, and whether a pass that it leads to is a fault.
_POLICY: dict[Kind, tuple[Callable[[Program, Fallback], bool], Callable[[Program, Fallback, Outcome], bool]]] = {
    "error": (_is_a_failure, _decides_after_failure),
    "gathered error": (_is_in_a_guard, _skips_a_rejection),
    "failed process": (_matters, _decides_after_failure),
    "no match": (_always, _is_an_assumed_verdict),
    "unrecognised": (_always, _is_an_assumed_verdict),
    "unknown kind": (_is_in_a_gate, _passes_unchecked),
    "unmeasured": (_is_in_a_guard, _passes_unmeasured),
    "unavailable": (_cannot_judge, _passes_unchecked),
    "no key": (defaults_to_a_pass, decides_by_default),
    "none": (is_needed_to_check, passes_without_it),
}
