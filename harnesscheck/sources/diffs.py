"""A unified diff: the files that it touches and the lines that it adds."""

import codecs
import posixpath
from typing import TYPE_CHECKING

from msgspec import Struct

from harnesscheck.sources.markdown import unix_lines
from harnesscheck.types.errors import UnreadableError

if TYPE_CHECKING:
    from unidiff.patch import PatchedFile


class Change(Struct, frozen=True):
    paths: tuple[str, ...]  # two for a file that was renamed
    line: int  # in the diff
    added: tuple[tuple[int, str], ...]  # each added line, with its line in the diff
    binary: bool


def parse_diff(text: str) -> list[Change]:
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    text = unix_lines(text)
    try:
        return [_change(file, text) for file in PatchSet(text)]
    except (UnidiffParseError, ValueError) as error:
        raise UnreadableError(f"not a valid unified diff: {str(error).strip()}") from error


def _change(file: "PatchedFile", text: str) -> Change:
    lines = [line for hunk in file for line in hunk]
    names = (name for name in (file.source_file, file.target_file) if name and name != "/dev/null")
    first = text.count("\n", 0, max(text.find(file.source_file), 0)) + 1
    added = tuple((line.diff_line_no or first, line.value) for line in lines if line.is_added)
    start = (lines[0].diff_line_no or first) if lines else first
    return Change(tuple(dict.fromkeys(map(_path, names))), start, added, file.is_binary_file)


def _path(name: str) -> str:
    if name.startswith('"'):  # git's quoting of unusual bytes
        name = codecs.decode(name.strip('"').encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
    return posixpath.normpath(name[2:] if name.startswith(("a/", "b/")) else name)
