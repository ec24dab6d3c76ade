"""Finds suppression comments: in Python, in shell, YAML and make files, and in Markdown."""

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from harnesscheck.sources.markdown import Markdown, unix_lines
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import UnreadableError

_COMMENTED = re.compile(r"\.(py|sh|bash|ya?ml|mk|md)$|(^|/)(GNUm|M|m)akefile$")
_SIGN = re.compile(rb"harnesscheck\s*:\s*ignore")
_DIRECTIVE = re.compile(r"(?:#|<!--)\s*harnesscheck\s*:\s*ignore\b\s*(?:\[([^\]]*)\])?(.*?)(?:-->|\s#\s|$)")


class Suppression(Struct, frozen=True):
    path: str
    line: int
    target: int  # its own line, or the next line of code if it stands alone
    rules: tuple[str, ...]
    reason: str
    text: str  # the whole line


def may_have_comments(path: str) -> bool:
    return bool(_COMMENTED.search(path))


def suppressions_in(snapshot: Snapshot, path: str) -> list[Suppression]:
    """A file that cannot be read has none, so nothing in it is silenced."""
    try:
        if not _SIGN.search(snapshot.read(path)):
            return []
        text = unix_lines(snapshot.text(path))
    except UnreadableError:
        return []
    lines = text.split("\n")
    comments = dict(_comments(path, text))
    code = [n for n, line in enumerate(lines, 1) if line.strip() not in ("", comments.get(n, "").strip())]
    found = []
    for number, comment in comments.items():
        if directive := _DIRECTIVE.search(comment):
            rules = tuple((directive[1] or "").replace(",", " ").split())
            target = next((line for line in code if line >= number), number)
            found.append(Suppression(path, number, target, rules, directive[2].strip(" \t:-"), lines[number - 1]))
    return found


def _comments(path: str, text: str) -> Iterator[tuple[int, str]]:
    if path.endswith(".py"):
        with suppress(tokenize.TokenError, SyntaxError):  # the analysis lists such a file as unread
            for token in tokenize.generate_tokens(io.StringIO(text).readline):
                if token.type == tokenize.COMMENT:
                    yield token.start[0], token.string
    elif path.endswith(".md"):
        yield from (
            (block.line, block.text.partition("\n")[0]) for block in Markdown(text).blocks if block.kind == "html"
        )
    else:
        for number, line in enumerate(text.split("\n"), 1):
            if comment := re.search(r"(?:^|\s)#.*", line):
                yield number, comment[0]
