"""Which omissions lose items that failed, as against items that were never meant to count."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.steps import Calls, Step
from harnesscheck.analyzer.flow.texts import texts
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import (
    MALFORMED,
    Absence,
    absences_under,
    caught_by,
    is_failure_arm,
    names_along,
)
from harnesscheck.analyzer.roles.judges import asking_calls
from harnesscheck.analyzer.roles.means import Admission
from harnesscheck.analyzer.roles.omissions import Omission, omissions
from harnesscheck.analyzer.roles.scores import is_score
from harnesscheck.analyzer.roles.summands import is_grading
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary.scores import (
    AGENT,
    ATTEMPT,
    EXTRACTING,
    OUTCOME,
    REFERENCE,
    RESULT,
    RUNNING,
    SCORE,
    is_attempt_name,
    is_score_name,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.types.findings import Evidence

_EFFORT = 150
_NEARBY = 20


class Loss(Struct, frozen=True, eq=False):
    omission: Omission
    which: str  # completes "items ..."
    is_failure: bool  # false where the source leaves open whether they failed or the score does not apply to them
    cause: Evidence | None = None  # where a failure becomes the value that is filtered out


def is_plainly_of_a_run(program: Program, loss: Loss) -> bool:
    """A handler far from the mean may be general plumbing, unless it guards a model, an agent or a grader."""
    arm = loss.omission.arm
    if not arm or not arm.twin or not loss.omission.is_handler:
        return True
    calls = (each for each in arm.twin.body if each.op == "call")
    return any(each in asking_calls(program) or is_grading(each) or mentions(each.name, AGENT) for each in calls)


def losses(program: Program, admissions: list[Admission]) -> Iterator[Loss]:
    for each in admissions:
        if which := _dropped_by_library(program, each.value):
            yield Loss(Omission(each, None, each.value, False), which, True)
    for omission in omissions(admissions):
        if omission.arm and omission.is_handler:
            if _catches_a_run(omission.arm, omission.admission.value.index):
                yield Loss(omission, "that raise an exception", True)
        else:
            found = (loss for each in omission.absences if (loss := _loss(program, omission, each)))
            yield from sorted(found, key=lambda each: not each.is_failure)[:1]


def _dropped_by_library(program: Program, call: Value) -> str:
    if call.op not in ("call", "binary") or (call.op == "call" and program.links.outgoing(call)):
        return ""
    if call.name == "wait" and "timeout" in call.labels and not any(each.kind == "while" for each in call.conditions):
        return "that are unfinished at the timeout"
    if call.name == "dropna":
        columns = [each.name for subset in call.labelled("subset") for each in subset.ancestors() if each.name]
        is_result = any(
            is_attempt_name(each) or (bool(columns) and (each in OUTCOME or is_score_name(each)))
            for each in columns or [name_of(call.args[0])]
        )
        return "with a missing value" if is_result or (len(call.args) == 1 and not call.args[0].lookup) else ""
    is_inner = call.name in ("merge", "intersection", "&") and all(
        each.const == "inner" for each in call.labelled("how")
    )
    sides = [name_of(_behind_keys(each)) for each in call.args] if is_inner else []
    attempts = next((each for each in sides if mentions(each, ATTEMPT)), "")
    return f"missing from `{attempts}`" if attempts and any(mentions(each, REFERENCE) for each in sides) else ""


def _behind_keys(side: Value) -> Value:
    while side.op == "call" and side.name in ("set", "keys"):
        side = side.args[-1]
    return side


def ignored_nans(program: Program, mean: Value, population: list[Admission]) -> Iterator[Loss]:
    """`nanmean` is a filter too, and so is the mean of a table's column."""
    column = mean.receiver if mean.receiver and mean.receiver.op == "item" and not mean.positional else None
    for each in population if mean.name == "nanmean" else [Admission(mean, column)] if column else ():
        cause = _failure_behind(program, Absence("none", each.member), each.calls) if each.member else None
        if cause or (each.member and not column and name_of(each.member) in OUTCOME):
            yield Loss(Omission(each, None, mean, False), "whose result is NaN", True, cause)


def _catches_a_run(handler: Condition, before: int) -> bool:
    """Whether it guards running or scoring an item, or reading its answer, and not just reading a record."""
    attempt = handler.twin.body if handler.twin else []
    calls = [each for each in attempt if each.op == "call" and each.index < before and not each.lookup]
    if any(call.name == "loads" and mentions(name_of(call.args[-1]), REFERENCE) for call in calls):
        return False  # it is there for a malformed reference
    if any(is_attempt_name(name_of(given)) for call in calls for given in call.positional):
        return True
    types = caught_by(handler)
    return not (types and types <= MALFORMED) and any(mentions(call.name, RUNNING) for call in calls)


def _loss(program: Program, omission: Omission, absence: Absence) -> Loss | None:
    subject, member = absence.subject, omission.admission.member
    names, shown = names_along(subject), f"`{spell(subject)}`" if len(spell(subject)) > 2 else "result"
    if any(mentions(name, REFERENCE) for name in names[:2]):
        return None
    own, is_member = name_of(subject), member is not None and place(member) == place(subject)
    match absence.kind:
        case "error":
            return Loss(omission, f"that failed (`{spell(subject)}`)", True)
        case "file":
            spellings = [own, *(text.rpartition("/")[2] for text in texts(program, subject))]
            is_result = any(mentions(each, RESULT | SCORE) for each in spellings)
            # Among a directory's entries, the test may be only how a run's folder is told from the rest.
            listing = omission.admission.listing
            is_item = not listing or any(
                listing in each.ancestors() for each in listing.scope.find("call", "isdir", "is_dir")
            )
            return Loss(omission, f"with no file {shown}", True) if is_result and is_item else None
        case "key" if not absence.key and _is_answer(program, subject):
            return Loss(omission, f"missing from {shown}", True)
        case "key" if not absence.key:
            is_results = is_attempt_name(own) or last_word(own) in RESULT | SCORE
            is_mapping = any(user.op == "item" for user in subject.users)
            return Loss(omission, f"missing from {shown}", is_attempt_name(own)) if is_results and is_mapping else None
        case "key" if absence.key in OUTCOME or is_score_name(absence.key) or is_attempt_name(absence.key):
            cause = _failure_without(program, subject, absence.key, omission.admission.calls)
            is_failure = cause is not None or _is_answer(program, subject)
            return Loss(omission, f"with no `{absence.key}`", is_failure, cause)
        case "zero" if is_score(subject):
            return Loss(omission, f"whose {shown} is zero", True) if is_member else None
        case "empty" if (
            is_member and is_score(subject) and (omission.admission.value.name == "filter" or own[-1:] != "s")
        ):
            return Loss(omission, f"whose {shown} is zero or None", True)
        case "none" | "empty" if (is_attempt_name(own) and _is_marked(absence)) or _is_answer(program, subject):
            return Loss(omission, f"with no {shown}", True)
        case "none" | "empty" | "negative":
            is_result = is_score(subject) or any(
                last_word(name) in RESULT or is_attempt_name(name)
                for name in names[: 1 if own and subject.lookup else 3]
            )
            is_whole = absence.kind == "none" or (member is not None and subject in member.ancestors())
            cause = (
                _failure_behind(program, absence, omission.admission.calls)
                if is_result or is_member or is_whole
                else None
            )
            # A test of the type, where nothing shows another type arriving, is only caution.
            is_cautious = any(each.op == "call" and each.name == "isinstance" for each in subject.users)
            if cause or (is_result and not is_cautious):
                state = {"none": "missing", "empty": "empty", "negative": "negative"}[absence.kind]
                return Loss(omission, f"whose {shown} is {state}", cause is not None, cause)
    return None


def _is_marked(absence: Absence) -> bool:
    """Whether the attempt that is missing is the very thing that gets marked, and not some optional extra."""
    subject = absence.subject
    if subject.op == "bind" and absence.kind == "empty":
        return True
    same = (each for each in subject.scope.values if each.op == subject.op and name_of(each) == name_of(subject))
    return any(
        user.name == "==" or (user.op == "comp" and user.args[0] is each) for each in same for user in each.users
    )


def _is_answer(program: Program, value: Value) -> bool:
    """A model's reply, or what was extracted from one."""
    call = value.bare
    if call.op == "part":  # kept in a pair with its reference
        ends = upstream(program, call, derived=False, stop=_is_own_call, effort=_NEARBY).finish()
        call = ends[0].value if len(ends) == 1 else call
    call = call.args[1].bare if call.op == "call" and call.name == "loads" and call.positional else call
    if call.op != "call" or call.lookup:
        return False
    given = (each for text in call.positional for each in (text, text.bare)) if mentions(call.name, EXTRACTING) else ()
    asking = asking_calls(program)
    return call in asking or any(each in asking or is_attempt_name(name_of(each)) for each in given)


def _is_own_call(step: Step) -> bool:
    return step.value.op == "call" and not step.keys


def _failure_behind(program: Program, absence: Absence, calls: Calls) -> Evidence | None:
    """Where the None, or the negative number, is what a failure leaves."""
    subject = absence.subject
    found = [
        step.value for step in upstream(program, subject, calls=calls, derived=False, effort=_EFFORT) if not step.keys
    ]
    if key := subject.lookup[1] if subject.lookup else "":  # a framework may carry it there, out of sight
        module = subject.scope.module
        stores = [each.args[-1] for each in (*module.find("setitem", key), *module.find("bind", key))]
        scopes = (module.scopes[at] for at in module.index.get("label", {}).get(key, ()))
        found += stores + [item for scope in scopes for each in scope.find("dict") for item in each.labelled(key)]
    for value in (each for each in found if _stands_in(each, absence)):
        if any(user.op == "comp" or (user.op == "list" and _is_repeated(user)) for user in value.users):
            return value.at("stays so unless the item gives a result")
        arms = (value.when, *(user.when for user in value.users))
        if any(arm and _has_failed(arm) for arm in arms):
            return value.at(f"a failure leaves {spell(value)}")
    return _failure_without(program, subject.args[0], key, calls) if key and absence.kind != "negative" else None


def _failure_without(program: Program, record: Value, key: str, calls: Calls) -> Evidence | None:
    """Where a failure leaves a record that lacks the key."""
    for step in upstream(program, record, calls=calls, derived=False, effort=_EFFORT):
        made = step.value
        if (
            made.op == "dict"
            and not step.keys
            and {key, "**"}.isdisjoint(made.labels)
            and made.when
            and _has_failed(made.when)
        ):
            return made.at(f"a failure leaves no `{key}`")
    return None


def _stands_in(value: Value, absence: Absence) -> bool:
    if absence.kind == "negative":
        return value.op == "const" and isinstance(value.const, int | float) and value.const < 0
    return (value.op == "const" and value.const is None) or (
        value.op in ("const", "attr") and value.name.lower() == "nan"
    )


def _is_repeated(display: Value) -> bool:
    return any(user.op == "binary" and user.name == "*" for user in display.users)


def _has_failed(arm: Condition) -> bool:
    lacking = (name for each in absences_under(arm) for name in names_along(each.subject)[:3])
    if arm.kind == "except":
        return _catches_a_run(arm, len(arm.scope.values))
    return is_failure_arm(arm) or any(last_word(name) in RESULT or is_attempt_name(name) for name in lacking)
