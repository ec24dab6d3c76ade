"""Which omissions lose items that failed, as against items that were never meant to count."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.flow.steps import Calls
from harnesscheck.analyzer.flow.texts import texts
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.libraries import KEEPS_ARGUMENT, KEEPS_RECEIVER
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import (
    MALFORMED,
    Absence,
    absences_under,
    caught_by,
    is_failure_arm,
    names_along,
)
from harnesscheck.analyzer.roles.means import Admission
from harnesscheck.analyzer.roles.omissions import Omission, omissions
from harnesscheck.analyzer.roles.scores import is_score
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary.scores import REFERENCE, RESULT, SCORE, is_attempt_name
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.types.findings import Evidence

_EFFORT = 150
_READS = (
    KEEPS_ARGUMENT
    | KEEPS_RECEIVER - {"result"}
    | {"open", "read_text", "isinstance", "len", "items", "append", "split"}
)


@dataclass(frozen=True, eq=False)
class Loss:
    omission: Omission
    which: str  # completes "items ..."
    is_failure: bool  # false where the source leaves open whether they failed or the score does not apply to them
    cause: Evidence | None = None  # where a failure becomes the value that is filtered out


def losses(program: Program, admissions: list[Admission]) -> Iterator[Loss]:
    for omission in omissions(admissions):
        if omission.arm and omission.is_handler:
            if _catches_a_run(omission.arm, omission.admission.value.index):
                yield Loss(omission, "that raise an exception", True)
        else:
            found = (loss for each in omission.absences if (loss := _loss(program, omission, each)))
            yield from sorted(found, key=lambda each: not each.is_failure)[:1]


def ignored_nans(program: Program, mean: Value, population: list[Admission]) -> Iterator[Loss]:
    """`nanmean` is a filter too."""
    for each in population if mean.name == "nanmean" else ():
        if each.member and (cause := _failure_behind(program, Absence("none", each.member), each.calls)):
            yield Loss(Omission(each, None, mean, False), "whose result is NaN", True, cause)


def _catches_a_run(handler: Condition, before: int) -> bool:
    """Whether it guards running or scoring an item, or reading its answer, and not just reading a record."""
    attempt = handler.twin.body if handler.twin else []
    calls = [each for each in attempt if each.op == "call" and each.index < before and not each.lookup]
    if any(is_attempt_name(name_of(given)) for call in calls for given in call.positional):
        return True
    types = caught_by(handler)
    return not (types and types <= MALFORMED) and any(call.name not in _READS for call in calls)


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
        case "key" if not absence.key:
            is_results = is_attempt_name(own) or last_word(own) in RESULT | SCORE
            is_mapping = any(user.op == "item" for user in subject.users)
            return Loss(omission, f"missing from {shown}", is_attempt_name(own)) if is_results and is_mapping else None
        case "zero" if is_score(subject):
            return Loss(omission, f"whose {shown} is zero", True) if is_member else None
        case "empty" if is_member and is_score(subject):
            return Loss(omission, f"whose {shown} is zero or None", True)
        case "none" | "empty" if is_attempt_name(own):
            return Loss(omission, f"with no {shown}", True)
        case "none" | "empty" | "negative":
            is_result = is_score(subject) or any(
                last_word(name) in RESULT or is_attempt_name(name)
                for name in names[: 1 if own and subject.lookup else 3]
            )
            if is_result or (is_member and absence.kind != "empty"):
                cause = _failure_behind(program, absence, omission.admission.calls)
                state = {"none": "missing", "empty": "empty", "negative": "negative"}[absence.kind]
                return Loss(omission, f"whose {shown} is {state}", cause is not None, cause)
    return None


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
        if value.when and _has_failed(value.when):
            return value.at(f"a failure leaves {spell(value)}")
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
