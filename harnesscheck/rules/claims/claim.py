"""claim: a declared claim is not supported."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from harnesscheck.analyzer.claims.actions import acting_on
from harnesscheck.analyzer.claims.names import definitions, hint
from harnesscheck.analyzer.claims.sentences import find_sentence
from harnesscheck.analyzer.claims.symbols import GoneError, UnknownError
from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims import code, data
from harnesscheck.rules.claims.rulings import NotInSource, refuted, undetermined
from harnesscheck.types.claims import ClaimResult, ClaimStatus, Ruling
from harnesscheck.types.declared import Claim, Declared
from harnesscheck.types.findings import Evidence, Finding, blocker, limit
from harnesscheck.types.suggestions import did_you_mean

FORMS = {name: form for name, (form, _) in (*code.PREDICATES.items(), *data.PREDICATES.items())}


def decide(program: Program, claim: Claim, records: Collection[str] | None = None) -> ClaimResult:
    """`records` are the ids that a claim may be bound to, when there is a record set."""
    says, gone = None, []
    try:
        says = find_sentence(program, *claim.says) if claim.says else None
    except GoneError as error:
        gone.append(str(error))
    except UnknownError as error:
        return undecided(claim, str(error))
    if claim.record and records is not None and claim.record not in records:
        gone.append(f"no record is declared as `{claim.record}`.{did_you_mean(claim.record, records)}")
    ruling = refuted(gone[0]) if gone else _ruling(program, claim, says)
    evidence = with_excerpts(program, ruling.evidence)
    return ClaimResult(claim.text, ruling.status, ruling.reason.removesuffix("."), evidence, claim.record, says)


def undecided(claim: Claim, reason: str) -> ClaimResult:
    return ClaimResult(claim.text, ClaimStatus.UNDETERMINED, reason, (), claim.record)


def claim_findings(claims: Iterable[Claim], results: Iterable[ClaimResult]) -> Iterator[Finding]:
    """A refuted claim is a blocker, and an undetermined one a limit."""
    for claim, result in zip(claims, results, strict=True):
        steps = [*result.evidence, replace(claim.at, note="the claim")]
        steps += [replace(result.says, note="the sentence")] if result.says else []
        bound = f'"{" ".join(claim.says[1].split())}"' if claim.says else f"`{claim.record}`" if claim.record else ""
        subject = f"The claim for {bound}" if bound else f"The `{'not ' * claim.negated}{claim.predicate}` claim"
        if result.status is ClaimStatus.REFUTED:
            found = blocker(f"{subject} is refuted: {result.reason}", *steps)
        elif result.status is ClaimStatus.UNDETERMINED:
            found = limit(f"{subject} is undetermined: {result.reason}", *steps, withhold=f"`{claim.text}`.")
        else:
            continue
        yield replace(found, rule="claim", records=(claim.record,) if claim.record else ())


def unknown_roles(program: Program, declared: Declared) -> Iterator[Finding]:
    """A role that names nothing makes no rule look any harder."""
    for name, at in declared.named_in_roles:
        try:
            if "::" in name and not definitions(program, name):
                raise GoneError(f"the source has no `{name}`.{hint(program, name)}")
            if "::" not in name:
                acting_on(program, name, ())
        except (GoneError, UnknownError) as error:
            found = limit(
                f"A declared role has no effect: {error}".removesuffix("."), at, withhold="that it was checked."
            )
            yield replace(found, rule="claim")


def _ruling(program: Program, claim: Claim, says: Evidence | None) -> Ruling:
    try:
        if claim.predicate in code.PREDICATES:
            ruling = code.PREDICATES[claim.predicate][1](program, claim.arguments)
        else:
            ruling = data.PREDICATES[claim.predicate][1](program, claim.arguments, says)
    except GoneError as error:
        return refuted(str(error))
    except UnknownError as error:
        return undetermined(str(error))
    return _denied(ruling) if claim.negated else ruling


def _denied(ruling: Ruling) -> Ruling:
    if isinstance(ruling, NotInSource) and ruling.left_open:
        return undetermined(f"{ruling.reason}, but {ruling.left_open[0].note}", *ruling.left_open)
    opposite = {ClaimStatus.SUPPORTED: ClaimStatus.REFUTED, ClaimStatus.REFUTED: ClaimStatus.SUPPORTED}
    return Ruling(opposite.get(ruling.status, ruling.status), ruling.reason, ruling.evidence)
