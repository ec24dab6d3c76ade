"""Whether a repository keeps a path out of version control, so that its absence shows nothing."""

import posixpath

from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import UnreadableError


def is_ignored(snapshot: Snapshot, path: str) -> bool:
    from pathspec import GitIgnoreSpec

    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        try:
            rules = GitIgnoreSpec.from_lines(snapshot.text(posixpath.join(folder, ".gitignore")).splitlines())
        except (UnreadableError, ValueError):
            continue
        if rules.match_file(path.removeprefix(folder).lstrip("/")):
            return True
    return False
