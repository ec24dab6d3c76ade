"""Adds the drift of a project's record sets to its check."""

from collections.abc import Iterable
from dataclasses import replace

from harnesscheck.sources.directory import DirectorySnapshot
from harnesscheck.sources.settings import WHERE
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.findings import blockers_first
from harnesscheck.types.report import Coverage, Report, Skipped


def with_drift(report: Report, snapshot: Snapshot, record_sets: Iterable[str], *, cache: bool) -> Report:
    for name in record_sets:
        drifted = _drift(snapshot, name, cache)
        report = replace(
            report,
            findings=blockers_first((*report.findings, *drifted.findings)),
            records=(*report.records, *drifted.records),
            quotes=(*report.quotes, *drifted.quotes),
            claims=tuple(dict.fromkeys((*report.claims, *drifted.claims))),
            suppressed=tuple(dict.fromkeys((*report.suppressed, *drifted.suppressed))),
            coverage=replace(
                report.coverage,
                skipped=tuple(sorted({*report.coverage.skipped, *drifted.coverage.skipped})),
                notes=tuple(dict.fromkeys((*report.coverage.notes, *drifted.coverage.notes))),
            ),
        )
    return report


def _drift(snapshot: Snapshot, name: str, cache: bool) -> Report:
    from harnesscheck.api.drift import drift

    if not isinstance(snapshot, DirectorySnapshot):
        unread = Skipped(name, "record sets are read from a working tree: check this commit out")
        return Report("drift", snapshot.subject, Coverage(skipped=(unread,)))
    location = (snapshot.root / name).resolve()
    if not (location.is_relative_to(snapshot.root) and location.exists()):
        raise HarnesscheckError(f"`records` of {WHERE} names {name}, which is not in the project")
    try:
        return drift(location, snapshot.root, cache=cache)
    except HarnesscheckError as error:
        raise HarnesscheckError(f"the record set {name}: {error}") from error
