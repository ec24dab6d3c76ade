from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from harnesscheck.analyzer.effects import model_calls
from harnesscheck.analyzer.flow.steps import ANY, key_of
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import absences_under, lookups
from harnesscheck.analyzer.roles.divisors import unmatched_divisor
from harnesscheck.analyzer.roles.losses import Loss, ignored_nans, is_plainly_of_a_run, losses
from harnesscheck.analyzer.roles.means import Admission, Mean, admissions, means, members, owns_up
from harnesscheck.analyzer.roles.scores import comparison_of, is_gate, is_presentation, ranking_of
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary.scores import ITEM
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, blocker, limit


@rule("dropped-denominator")
def dropped_denominator(program: Program) -> Iterator[Finding]:
    """Failed or missing items leave the population of a mean."""
    by_cause: dict[object, list[Finding]] = {}
    for mean in means(program):
        for cause, finding in () if is_presentation(mean.value.scope) else _of_mean(program, mean):
            by_cause.setdefault(cause, []).append(finding)
    findings = list(_unanswered_requests(program))
    for group in by_cause.values():
        worst = min(group, key=lambda each: each.level)
        findings += [replace(each, message=worst.message) for each in (worst, *group)]
    yield from merge_copies(findings)


def _of_mean(program: Program, mean: Mean) -> Iterator[tuple[object, Finding]]:
    """The nearest loss that matters: one that a comparison reads, or one of failures that nothing counts."""
    levels = admissions(program, mean)
    found = (loss for level in levels for loss in losses(program, level))
    for loss in chain(found, ignored_nans(program, mean.value, levels[0])):
        omission, admission = loss.omission, loss.omission.admission
        if omission.is_of_a_batch and (admission not in levels[0] or omission.skips(mean.value)):
            continue
        path, test = admission.value.scope.path, comparison_of(program, mean.value)
        is_told = omission.is_counted or omission.is_listed_beside(mean.value) or owns_up(mean, admission)
        is_gated = test is not None and is_gate(test)
        near = levels[:3] if path == mean.value.scope.path else levels[:2] if is_plainly_of_a_run(program, loss) else []
        if loss.is_failure:
            is_near = admission.value is mean.value or any(admission in level for level in near)
            matters = is_gated or (is_near and not is_told)
        else:
            is_compared = is_gated or (test is not None and loss.which.startswith("missing") and not is_told)
            matters = is_compared and admission in levels[0]
        if matters and not omission.rejoins(mean.divisor) and not omission.raises_later:
            cause = path, spell(omission.test) if omission.test else admission.loop
            yield cause, _report(mean, loss, test, is_silent=not is_told and not omission.is_announced)
            return
    if mean.is_division and not mean.calls:
        yield from ((mean.value, each) for each in _mismatch(program, mean, levels[0]))
    listing = next((each.listing for level in levels for each in level if each.listing), None)
    if listing and _is_for_each_candidate(levels[0]) and (ranking := ranking_of(program, mean.value)):
        yield listing, _report_listing(mean, levels[0][0], listing, ranking)


def _mismatch(program: Program, mean: Mean, population: list[Admission]) -> Iterator[Finding]:
    """The total and the divisor are taken over different items."""
    if found := unmatched_divisor(program, mean, population):
        what, cause = found
        yield limit(
            f"The divisor of {mean.name} {what}",
            mean.value.at("divides"),
            cause,
            withhold=f"that {mean.name} is a share of the items that were requested.",
        )


def _report(mean: Mean, loss: Loss, test: Value | None, is_silent: bool) -> Finding:
    evidence = [loss.omission.at(f"leaves out items {loss.which}"), mean.value.at("divides by the items that are left")]
    evidence += filter(None, [loss.cause, test.at("compares the mean") if test else None])
    is_resolved = loss.cause or loss.omission.is_handler
    blocks = test and is_gate(test) and is_resolved and is_silent and not any(map(_is_option, mean.value.conditions))
    return (blocker if blocks else limit)(
        f"Items {loss.which} are left out of {mean.name}, which covers only the rest",
        *evidence,
        withhold=f"that {mean.name} covers every item, or is comparable between runs that lost different items.",
        holds="it is right for a run in which every item gave a result.",
    )


def _is_option(arm: Condition) -> bool:
    """An arm that a run may not take, for another reason than having nothing to average."""
    return arm.kind in ("if", "unless") and not absences_under(arm.twin or arm)


def _is_for_each_candidate(population: list[Admission]) -> bool:
    """Whether the items are grouped under a key, and the key is not a task or a dataset."""
    owners = (each.value.receiver for each in population if each.value.receiver)
    keys = [each.args[1] for owner in owners for each in lookups(owner) if key_of(each) == ANY]
    return bool(keys) and not any(mentions(name_of(key), ITEM) for key in keys)


def _report_listing(mean: Mean, admission: Admission, listing: Value, reader: Value) -> Finding:
    return limit(
        f"Candidates are compared by {mean.name} over the results that each happens to have",
        mean.value.at("divides by the results that exist"),
        admission.value.at("collects them for each candidate"),
        listing.at("a run that left no file is not seen"),
        reader.at("compares the means"),
        withhold="the ranking, unless every candidate has a result for every item.",
    )


def _unanswered_requests(program: Program) -> Iterator[Finding]:
    """A model's replies are matched to requests by position, and a failed request leaves no entry."""
    guarded = (call for call in model_calls(program) if {"try", "for"} <= {each.kind for each in call.conditions})
    for function in dict.fromkeys(call.scope for call in guarded):
        for end in function.returns if _is_read_by_position(program, function) else ():
            replies = [each for each in members(program, end.args[0]) if each.value.name in ("append", "extend")]
            for loss in losses(program, [each for each in replies if each.value.scope is function]):
                if loss.omission.is_handler and not loss.omission.is_counted and not loss.omission.may_raise:
                    yield limit(
                        "A failed model request leaves no entry, so later replies are paired with the wrong items",
                        loss.omission.at("goes on to the next request"),
                        end.at("is shorter than the requests"),
                        withhold="any score from a run in which a request failed.",
                    )


def _is_read_by_position(program: Program, function: Scope) -> bool:
    """A caller zips its result, or it is one back end's way to answer a list of requests."""
    results = (link.call for link in program.links.incoming(function))
    uses = (use for call in results for user in call.users for use in (user, *user.users))
    loops = (each.test for each in function.conditions if each.kind == "for" and each.test)
    takes_list = any(each.op == "param" and not each.is_self for loop in loops for each in loop.ancestors())
    return takes_list and (any(use.name == "zip" for use in uses) or bool(program.links.overridden(function)))
