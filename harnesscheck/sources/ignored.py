"""A target's .gitignore files."""

import posixpath
import re
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import UnreadableError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MOST_WILDCARDS = 4  # each multiplies the time that a pattern can take


def ignore_rules(data: bytes) -> "GitIgnoreSpec":
    """As in git, a malformed pattern matches nothing and the others stand."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    with warnings.catch_warnings(action="ignore"):
        for line in re.split(r"\r?\n", data.decode("utf-8-sig", "surrogateescape")):
            if line and len(re.findall(r"\*+", line)) <= _MOST_WILDCARDS:
                with suppress(ValueError, re.error):
                    patterns += GitIgnoreSpec.from_lines([line]).patterns
        return GitIgnoreSpec(patterns)


def is_ignored(snapshot: Snapshot, path: str) -> bool:
    """Whether the repository keeps a path out of version control, so that its absence shows nothing."""
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        with suppress(UnreadableError):
            rules = ignore_rules(snapshot.read(posixpath.join(folder, ".gitignore")))
            if rules.match_file(path.removeprefix(folder).lstrip("/")):
                return True
    return False
