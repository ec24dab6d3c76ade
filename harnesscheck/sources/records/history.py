"""Finds the commit that is responsible for a change."""

from collections.abc import Callable
from contextlib import suppress

from harnesscheck.sources.git import Repository
from harnesscheck.sources.records.pin import Source
from harnesscheck.sources.snapshot import MemorySnapshot, Snapshot
from harnesscheck.types.errors import HarnesscheckError

_MOST_COMMITS = 100  # of one file; past that, no commit is named


class History:
    def __init__(self, before: Source | None, after: Source) -> None:
        self.repository = after.repository
        self.start, self.end = before and before.subject.revision, after.subject.revision

    def responsible(self, path: str, as_it_was: Callable[[Snapshot], bool]) -> str:
        """A sentence that names the first commit where the file fails the test, or nothing if that is unknown."""
        if not (self.repository and self.start):
            return ""
        end = self.end or "HEAD"
        with suppress(HarnesscheckError):  # a shallow history
            forward = _commits(self.repository, f"{self.start}..{end}", path)
            for commit, subject in forward[:_MOST_COMMITS]:
                if not as_it_was(_file_at(self.repository, commit, path)):
                    return f"Changed by {commit[:8]}, “{subject}”."
            for commit, subject in _commits(self.repository, f"{end}..{self.start}", path)[:_MOST_COMMITS]:
                if as_it_was(_file_at(self.repository, commit, path)):
                    return f"This revision lacks {commit[:8]}, “{subject}”."
            return "The change is not committed." if not self.end and len(forward) <= _MOST_COMMITS else ""
        return ""


def _commits(repository: Repository, span: str, path: str) -> list[tuple[str, str]]:
    options = "--reverse", "--topo-order", "--encoding=UTF-8", "--format=%H %s"
    lines = repository.run("rev-list", *options, span, "--", f":(top,literal){repository.prefix}{path}").split("\n")
    return [
        (line[: line.index(" ")], line.partition(" ")[2][:80])
        for line in lines
        if line and not line.startswith("commit ")
    ]


def _file_at(repository: Repository, commit: str, path: str) -> Snapshot:
    process = repository.start("cat-file", "blob", f"{commit}:{repository.prefix}{path}")
    data, _ = process.communicate()
    return MemorySnapshot({} if process.returncode else {path: data})
