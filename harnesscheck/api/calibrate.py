"""Shows whether each claim can fail, and whether a decoy satisfies it."""

import os
from dataclasses import replace
from pathlib import Path

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.coverage import coverage_of
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.audits import in_order
from harnesscheck.api.claims import ClaimsFile, given_claims, own_claims
from harnesscheck.reports.text import counted
from harnesscheck.rules.claims.calibration import calibrate_claim
from harnesscheck.rules.claims.claim import decide
from harnesscheck.sources.records.folder import read_records
from harnesscheck.sources.records.pin import open_pinned
from harnesscheck.sources.target import Target
from harnesscheck.types.claims import Calibration, ClaimResult
from harnesscheck.types.declared import CLAIMS_FILE
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.records import Pin
from harnesscheck.types.report import Report


@analysing()
def calibrate(
    records: str | os.PathLike[str],
    source: Target,
    rev: str | None = None,
    *,
    claims: ClaimsFile = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Report:
    """`records` is a record set, whose claims are tried at its pin, or a claims file. The source is never written."""
    location = Path(records)
    is_claims_file = location.suffix in (".yaml", ".yml")
    pin = Pin() if is_claims_file else read_records(location).pin
    with open_pinned(pin, source, rev, location) as snapshot:
        assert snapshot
        if is_claims_file:
            declared = given_claims(location) | given_claims(claims)
        else:
            declared = own_claims(snapshot, claims, location, snapshot.records_folder)
        if not declared.claims:
            raise HarnesscheckError(f"{records} has no claims to calibrate: write them in {CLAIMS_FILE}")
        program = Program(snapshot, cache=cache, include=declared.cited, roles=declared.roles)
        results, calibrations, findings = [], [], []
        for done, claim in enumerate(declared.claims):
            if progress:
                progress("Calibrating", done, len(declared.claims))
            result = decide(program, claim)
            calibration, found = calibrate_claim(program, claim, result)
            results.append(_with_trials(result, calibration))
            calibrations.append(calibration)
            findings += found
        coverage = coverage_of(program)
    passed = sum(each.discriminates for each in calibrations)
    note = f"{passed:,} of {counted(len(calibrations), 'claim')} told the break and the decoy from the refactoring."
    return Report(
        "calibrate",
        snapshot.subject,
        replace(coverage, notes=(note, *coverage.notes)),
        in_order(findings),
        claims=tuple(results),
        calibrations=tuple(calibrations),
    )


def _with_trials(result: ClaimResult, trials: Calibration) -> ClaimResult:
    outcome = f"broken: {trials.broken}; with a decoy: {trials.decoy}; refactored: {trials.refactored}"
    return replace(result, reason=outcome) if trials.broken else result
