"""Writes a starting record set, with claims, from the graph."""

import os
from contextlib import suppress
from pathlib import Path

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.records.files import Files
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.claims import ClaimsFile, given_claims
from harnesscheck.api.review import review_program
from harnesscheck.reports.drafts.claims import claims_file
from harnesscheck.reports.drafts.members import Writer
from harnesscheck.reports.drafts.records import Drafter
from harnesscheck.rules.registry import built_in
from harnesscheck.sources.directory import DirectorySnapshot
from harnesscheck.sources.git import GitSnapshot
from harnesscheck.sources.records.pin import tree_digest
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.declared import CLAIMS_FILE
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.records import Pin, RecordResult
from harnesscheck.types.report import Report

_UNDATED = "1970-01-01"  # the format wants a date, and the same source must give the same draft


@analysing()
def draft(
    path: Target,
    folder: str | os.PathLike[str],
    rev: str | None = None,
    *,
    claims: ClaimsFile = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Writes four members and `harnesscheck.yaml` into a folder that is new or empty. The report lists them."""
    home = Path(folder)
    _require_empty(home)
    with open_target(path, rev) as opened:
        snapshot, declared = _committed(opened), given_claims(claims)
        program = Program(snapshot, cache=cache, progress=progress, include=declared.cited, roles=declared.roles)
        review = review_program(program, [built_in()["broken-call"]], with_graph=True)
        drafter = Drafter(program, review.promises)
        if not drafter.sketches:
            raise HarnesscheckError(f"{path} has no Python entry point, guard or stored file to draft a record of")
        subject, date = snapshot.subject, _UNDATED
        pin = Pin(
            "git" if subject.revision else "directory",
            subject.url or subject.name,
            subject.revision or tree_digest(snapshot),
        )
        if isinstance(snapshot, GitSnapshot):
            date = snapshot.repository.run("rev-list", "-1", "--format=%cs", pin.revision).split()[-1]
        faults = {each.evidence[0].path: each.message for each in review.findings}
        name = subject.url.rpartition("/")[2] if subject.url else subject.name
        writer = Writer(name, pin, date, Files(snapshot), drafter.sketches, drafter.left_out, review.coverage, faults)
        text, results = claims_file(program, drafter.sketches)
        _create(home, writer.members() | {CLAIMS_FILE: text})
    records = tuple(RecordResult(each.id, "unverified", each.member) for each in drafter.sketches)
    return Report("draft", subject, review.coverage, records=records, claims=tuple(results))


def _committed(snapshot: Snapshot) -> Snapshot:
    """HEAD, if the working tree's Python is as committed: anyone can check a commit again."""
    if isinstance(snapshot, DirectorySnapshot) and snapshot.repository:
        with suppress(HarnesscheckError, UnreadableError):  # no commit yet
            head = GitSnapshot(snapshot.repository, "HEAD", snapshot.subject.name)
            paths = {path for path in (*snapshot.paths, *head.paths) if path.endswith(".py")}
            if paths and all(head.read(path).splitlines() == snapshot.read(path).splitlines() for path in paths):
                return head
    return snapshot


def _require_empty(folder: Path) -> None:
    try:
        if os.path.lexists(folder) and any(folder.iterdir()):
            raise HarnesscheckError(f"{folder} is not empty, and a draft overwrites nothing. Name a new folder.")
    except OSError as error:
        raise HarnesscheckError(f"could not write to {folder}: {error.strerror}") from error


def _create(folder: Path, texts: dict[str, str]) -> None:
    """All of the files or none, and never one that has appeared in the meantime."""
    created = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            with (folder / name).open("xb") as stream:
                created.append(folder / name)
                stream.write(text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        for file in created:
            file.unlink(missing_ok=True)
        raise HarnesscheckError(f"could not write to {folder}: {error.strerror}") from error
