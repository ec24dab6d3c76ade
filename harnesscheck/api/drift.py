"""Finds the records that stopped holding between their revision and a later one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.comparison import Comparison
from harnesscheck.analyzer.records.rewrite import Rewrite
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.audits import audited_claims, basis, in_order, quote_results, review_source, with_unread
from harnesscheck.api.claims import ClaimsFile, own_claims
from harnesscheck.rules.records.record_drift import record_drift
from harnesscheck.sources.git import GitSnapshot
from harnesscheck.sources.records.folder import read_records
from harnesscheck.sources.records.history import History
from harnesscheck.sources.records.pin import PinNotFoundError, Source, is_at, open_pinned, open_source, tree_digest
from harnesscheck.sources.target import Target
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.findings import Finding, Level
from harnesscheck.types.records import MANIFEST, RecordResult, RecordStatus
from harnesscheck.types.report import Report

Location = str | os.PathLike[str]


@analysing()
def drift(
    records: Location,
    source: Target,
    to: str | None = None,
    rev: str | None = None,
    *,
    claims: ClaimsFile = None,
    cache: bool = True,
    with_graph: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Compares the records' pin, or `rev`, with `to`: by default the working tree, or HEAD of a bare repository."""
    with _compare(Path(records), source, to, rev) as (two, before, after):
        return _report(two, History(before, after), cache, Path(records), claims, with_graph, progress)


@analysing()
def updated_records(
    records: Location,
    source: Target,
    to: str | None = None,
    rev: str | None = None,
    *,
    repin: bool = False,
    claims: ClaimsFile = None,
    cache: bool = True,
    with_graph: bool = False,
    progress: Progress | None = None,
) -> tuple[Report, dict[Path, str]]:
    """The drift, and the new text of each file with anchors that merely moved. Nothing is written.

    Moved anchors no longer fit the pin, so it moves with them if every record holds, and always with `repin`.
    """
    location = Path(records)
    with _compare(location, source, to, rev) as (two, before, after):
        report = _report(two, History(before, after), cache, location, claims, with_graph, progress)
        rewrite = Rewrite(two, _citable_revision(two, after))
        if repin and not (rewrite.revision and two.records.pin.revision):
            raise HarnesscheckError("there is no pin to move" if rewrite.revision else _UNCOMMITTED)
        rewrite.move_anchors()
        if repin or (rewrite.members() and rewrite.revision and two.records.pin.revision and not report.findings):
            rewrite.move_pin()
        elif rewrite.members() and two.records.pin.revision:
            note = "The pin has not moved. Once the source is committed and the records are right, run `drift --repin`."
            report = report.noting(note)
        folder = location if location.is_dir() else location.parent
        texts = {folder / name: text for name, text in rewrite.members().items()}
        if texts and two.records.manifest:
            texts[folder / MANIFEST] = rewrite.manifest((folder / MANIFEST).read_bytes().decode(errors="replace"))
        return report, texts


_UNCOMMITTED = "the pin must be a commit, and files that the records cite have uncommitted changes. Commit them first."


@contextmanager
def _compare(
    location: Path, target: Target, to: str | None, rev: str | None
) -> Iterator[tuple[Comparison, Source | None, Source]]:
    found = read_records(location)
    if found.pin.kind == "capture":
        raise HarnesscheckError("the records describe a capture, which has no later revision. Use `verify`.")
    with ExitStack() as stack:
        before = None
        with suppress(PinNotFoundError):
            if rev or found.pin.revision:
                before = stack.enter_context(open_pinned(found.pin, target, rev, location))
        if before and before.repository and not os.path.isdir(target):  # a URL, which is cloned once
            after = Source(GitSnapshot(before.repository, to or "HEAD", before.subject.name), None, None)
        else:
            after = stack.enter_context(open_source(target, to, location))
        earlier = Audit(found, before, at_pin=before is None or is_at(before, found.pin))
        yield Comparison(earlier, Audit(found, after, at_pin=False)), before, after


def _report(
    two: Comparison,
    history: History,
    cache: bool,
    location: Path,
    claims: ClaimsFile,
    with_graph: bool,
    progress: Progress | None,
) -> Report:
    declared = own_claims(two.after.files.snapshot, claims, location, two.after.folder)
    program, review = review_source(two.after, declared, cache=cache, with_graph=with_graph, progress=progress)
    if two.before.has_source and (
        two.renames.changed or two.before.files.snapshot.paths != two.after.files.snapshot.paths
    ):
        review_source(two.before, declared, cache=cache, progress=progress)
    else:
        two.before.source_findings, two.before.wiring = two.after.source_findings, two.after.wiring
    results, findings, acknowledged = audited_claims(program, declared, two.after, record_drift(two, history))
    return Report(
        "drift",
        two.after.files.snapshot.subject,
        with_unread(review.coverage, two.after, two.placements, _notes(two)),
        in_order(findings),
        records=tuple(
            RecordResult(name, _status(name, two, findings), record.member, basis(name, two.known))
            for name, record in two.records.records.items()
        ),
        quotes=quote_results(two.placements),
        claims=results,
        graph=review.graph if with_graph else None,
        suppressed=acknowledged,
    )


def _status(name: str, two: Comparison, findings: Sequence[Finding]) -> RecordStatus:
    levels = {finding.level for finding in findings if name in finding.records}
    quotes = {placed.status for quote, placed in two.placements.items() if quote.record == name}
    footing = two.before.footings[name]
    renamed = two.renames.changed and any(
        word in two.renames.symbols for _, symbol in footing.symbols for word in symbol.split(".")
    )
    moved = "moved" in quotes or renamed or any(two.renames.path(path) != path for path in footing.paths)
    if Level.BLOCKER in levels or quotes & {"missing", "inert"}:
        return "broken"
    if levels and not (moved and two.records.dialect == "plain"):  # there the record is the file itself
        return "changed"
    if "unverified" in quotes or not (quotes or basis(name, two.known)):
        return "unverified"
    return "moved" if moved else "holds"


def _notes(two: Comparison) -> Iterator[str]:
    pin, start = two.records.pin, two.before.files.snapshot.subject.revision
    if not two.before.has_source:
        cause = "No commit has the pinned content" if pin.revision else "The records pin no revision"
        yield f"{cause}, so only quotations and names were checked, and not the code around them."
    elif not two.before.at_pin:
        yield f"--rev replaced the records' pin, {pin.revision}, with {start}."
    homes = {path: two.renames.path(path) for footing in two.before.footings.values() for path in footing.paths}
    yield from (f"`{path}` has moved to `{home}`." for path, home in sorted(homes.items()) if home and home != path)


def _citable_revision(two: Comparison, after: Source) -> str:
    if two.records.pin.kind == "directory":
        return tree_digest(after)
    if after.subject.revision or not after.repository:
        return after.subject.revision or ""
    head = GitSnapshot(after.repository, "HEAD", after.subject.name)
    cited = {*two.after.cited_files, *(placed.path for placed in two.placements.values() if placed.path in after)}
    committed = all(
        path in head and _same_text(head.read(path), after.read(path))
        for path in cited
        if path not in two.after.files.unread
    )
    return (head.subject.revision or "") if committed else ""


def _same_text(one: bytes, other: bytes) -> bool:
    return one.splitlines() == other.splitlines()
