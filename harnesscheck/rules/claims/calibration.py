"""Decides a supported claim afresh on three rewritings of the source: a break, a decoy and a refactoring."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.mutations.edits import Edit, Insert, as_unused_string, insert
from harnesscheck.analyzer.mutations.mutants import CannotMutateError, decoys, mutant, overlaid
from harnesscheck.analyzer.mutations.refactoring import refactor
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.breaking import Break, break_of
from harnesscheck.rules.claims.claim import decide
from harnesscheck.types.claims import Calibration, ClaimResult, ClaimStatus
from harnesscheck.types.declared import Claim
from harnesscheck.types.findings import Evidence, Finding, blocker, limit


def calibrate_claim(program: Program, claim: Claim, result: ClaimResult) -> tuple[Calibration, list[Finding]]:
    try:
        if result.status is not ClaimStatus.SUPPORTED:
            raise CannotMutateError(f"it is {result.status} as the source stands, since {result.reason}")
        broken = break_of(program, claim)
        trials = [decide(each, claim) for each in _mutants(program, claim, result, broken)]
    except CannotMutateError as error:
        calibration = Calibration(claim.text)
        findings = [limit(f"`{claim.text}` was not calibrated: {error}", withhold="that it can fail.")]
    else:
        after_break, with_decoy, refactored = (each.status for each in trials)
        passed = after_break is with_decoy is ClaimStatus.REFUTED and refactored is ClaimStatus.SUPPORTED
        calibration = Calibration(claim.text, after_break, with_decoy, refactored, passed)
        edited = tuple(Evidence(each.path, each.line, each.line, "rewritten") for each in broken.edits[:3])
        findings = list(_findings(claim, broken.says, with_excerpts(program, edited), *trials))
    at, records = replace(claim.at, note="the claim"), (claim.record,) if claim.record else ()
    return calibration, [
        replace(each, rule="claim", evidence=(at, *each.evidence), records=records) for each in findings
    ]


def _mutants(program: Program, claim: Claim, result: ClaimResult, broken: Break) -> Iterator[Program]:
    def rewritten(edits: list[Edit]) -> Program:
        changed = mutant(program, edits)
        return overlaid(changed, {}, broken.removed) if broken.removed else changed

    yield rewritten(broken.edits)
    yield rewritten([*broken.edits, *decoys(program, broken.edits)])
    places = [*((each.path, each.line) for each in broken.edits), *((each.path, each.line) for each in result.evidence)]
    modules = ((program.code.module(path), line) for path, line in places if path.endswith(".py"))
    harmless = [refactor(scope) for scope in dict.fromkeys(each.scope_at(line) for each, line in modules if each)]
    if claim.negated:  # what would refute a denial must not do so as mere text
        harmless += [
            insert(each.scope, as_unused_string(each.code)) for each in broken.edits if isinstance(each, Insert)
        ]
    yield mutant(program, [each for each in harmless if program.snapshot.read(each.path).strip()])


def _findings(
    claim: Claim,
    change: str,
    edited: tuple[Evidence, ...],
    broken: ClaimResult,
    decoy: ClaimResult,
    tidied: ClaimResult,
) -> Iterator[Finding]:
    name = f"`{claim.text}`"
    if broken.status is ClaimStatus.SUPPORTED:
        yield blocker(f"{name} is still supported when {change}", *edited)
    elif decoy.status is ClaimStatus.SUPPORTED:
        yield blocker(f"{name} is satisfied by the old text in an unused string when {change}", *edited)
    elif vague := next((each for each in (broken, decoy) if each.status is ClaimStatus.UNDETERMINED), None):
        message = f"{name} is only undetermined when {change}: {vague.reason}"
        yield limit(message, *edited, withhold="that the break fails CI.", holds="it fails with `--fail-on limit`.")
    if tidied.status is not ClaimStatus.SUPPORTED:
        yield blocker(f"{name} is {tidied.status} after a harmless refactoring: {tidied.reason}", *edited)
