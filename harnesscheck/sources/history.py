"""The commit that a change started from."""

from harnesscheck.sources.directory import DirectorySnapshot
from harnesscheck.sources.git import GitSnapshot
from harnesscheck.sources.snapshot import MemorySnapshot, Snapshot
from harnesscheck.types.errors import HarnesscheckError


def before_change(snapshot: Snapshot, since: str) -> Snapshot:
    """Where the snapshot's history left that of `since`, so that later work there is not laid at its door."""
    repository = snapshot.repository if isinstance(snapshot, DirectorySnapshot | GitSnapshot) else None
    if repository is None:
        raise HarnesscheckError(f"{snapshot.subject.name} is not a git repository, so --since has nothing to compare")
    try:
        commit = repository.commit(since)
    except HarnesscheckError as error:
        raise HarnesscheckError(str(error).replace("--rev", "--since")) from error
    try:
        base = repository.run("merge-base", commit, snapshot.subject.revision or "HEAD").strip()
    except HarnesscheckError:
        base = commit  # a shallow clone has both ends and not the fork; the report names the commit that was used
    if repository.prefix and not repository.run("ls-tree", base, "--", repository.prefix):
        return MemorySnapshot({})  # the change added the whole folder
    return GitSnapshot(repository, base, snapshot.subject.name)
