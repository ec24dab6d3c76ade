"""Finds a quotation in the source."""

import keyword
import re
from bisect import bisect_right
from difflib import SequenceMatcher
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from harnesscheck.analyzer.quotes.inert import why_inert
from harnesscheck.analyzer.records.files import PROSE, Files
from harnesscheck.types.records import Citation, QuoteStatus, Ranges

Match = tuple[int, int]  # offsets in a file's text
_TOKEN = re.compile(r"\w+|[^\w\s\\]")
_ITEM_END = re.compile(r"\s*[,)\]}]")
_COMMENT_MARK = re.compile(r"^[ \t]*(?:#+|//+)", re.MULTILINE)


class Placement(Struct, frozen=True):
    status: QuoteStatus
    path: str
    line: int = 0  # 0 when it is nowhere, or is the whole file
    end_line: int = 0
    reason: str = ""  # completes "The quotation ..."
    matches: tuple[Match, ...] = ()

    @property
    def is_live(self) -> bool:
        return self.status in ("found", "moved", "ambiguous")

    @property
    def where(self) -> str:
        return self.path + f":{self.line}" * bool(self.line) + f"-{self.end_line}" * (self.end_line > self.line)


def locate(quote: str | None, cited: Citation, files: Files, *, loosely: bool = False) -> Placement:
    """Where the text is in the cited file. `loosely` allows for a formatter. No text stands for the lines cited."""
    path = cited.path
    if quote is None and not cited.ranges and path in [found.rstrip("/") for found in files.resolve(path)]:
        return Placement("found", path)
    if files.is_out_of_reach(path):
        return Placement("unverified", path, reason="is behind a link or in a submodule")
    if path not in files.snapshot:
        return Placement("missing", path, reason=f"cites `{path}`, which is not a file in the source")
    text = files.text(path)
    if text is None:
        return Placement("unverified", path, reason=f"could not be checked: {files.unread[path]}")
    regions = _regions(text, cited.ranges)
    if quote is None:
        if not regions:
            return Placement("missing", path, reason=f"cites lines that `{path}` does not have")
        return Placement("found", path, *cited.ranges[0], matches=(regions[0],))
    matches = occurrences(quote, text)
    stated = [match for match in matches if any(low <= match[0] and match[1] <= high for low, high in regions)]
    if len(stated) == 1:
        return _judged("found", "", quote, stated, path, files)
    if matches:
        return _judged("moved", "is not at the lines stated", quote, stated or matches, path, files)
    if loosely and not path.endswith(PROSE) and (matches := reformatted(quote, text)):
        return _judged("moved", "has been reformatted", quote, matches, path, files)
    # Commenting out several lines puts a mark between them.
    uncommented = "" if path.endswith(PROSE) else _COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), text)
    if matches := occurrences(quote, uncommented):
        placed = _judged("moved", "has lost its comment marks", quote, matches, path, files)
        if placed.status == "inert":
            return placed
    return Placement("missing", path, reason=f"does not occur in `{path}`")


def elsewhere(quote: str, files: Files) -> Placement | None:
    """The one file that has the text, if there is just one."""
    longest = max(quote.split(), key=len, default="")
    homes = [path for path, text in files.small_texts.items() if longest in text and occurrences(quote, text)]
    placed = locate(quote, Citation(homes[0]), files) if len(homes) == 1 else None
    if placed is None or placed.status != "found":
        return None
    return replace(placed, status="moved", reason=f"is in `{placed.path}`")


def occurrences(quote: str, text: str) -> list[Match]:
    """Any run of white space equals any other, and nothing else is forgiven. Overlaps count."""
    words = quote.split()
    if not words or max(words, key=len) not in text:
        return []
    pattern = r"\s+".join(map(re.escape, words))
    return [found.span(1) for found in re.finditer(f"(?=({pattern}))", text)]


def reformatted(quote: str, text: str) -> list[Match]:
    wanted, present = _essence(quote.rstrip().rstrip(",")), _essence(text)
    words, source = [word for word, _ in wanted], [word for word, _ in present]
    starts = [at for at, word in enumerate(source) if words[:1] == [word] and source[at : at + len(words)] == words]
    found = [(present[at][1][0], present[at + len(words) - 1][1][1]) for at in starts]
    return [match for match in found if not quote.rstrip().endswith(",") or _ITEM_END.match(text, match[1])]


def lines_of(text: str, match: Match) -> tuple[int, int]:
    return text.count("\n", 0, match[0]) + 1, text.count("\n", 0, match[1] - 1) + 1


def align(old: str, new: str) -> "SequenceMatcher[str]":
    """The lines of two versions of a file, whatever their indentation."""
    was, now = ([line.strip() for line in text.split("\n")] for text in (old, new))
    return SequenceMatcher(None, was, now)


def citable_lines(text: str, match: Match) -> tuple[int, int]:
    """As an attribution numbers them: there a form feed starts a line."""
    starts = _line_starts(text)
    return bisect_right(starts, match[0]), bisect_right(starts, match[1] - 1)


def _judged(status: QuoteStatus, reason: str, quote: str, matches: list[Match], path: str, files: Files) -> Placement:
    text = files.text(path) or ""
    if all(why_inert(quote, match, path, files) for match in matches):
        status, reason = "inert", f"survives only in {why_inert(quote, matches[0], path, files)}"
    elif len(matches) > 1:
        status, reason = "ambiguous", f"occurs {len(matches)} times in `{path}`"
    return Placement(status, path, *lines_of(text, matches[0]), reason, tuple(matches))


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(map(len, text.splitlines(keepends=True)))]


def _regions(text: str, ranges: Ranges) -> list[Match]:
    """The stated lines as offsets, with touching ranges merged. None if any is out of bounds."""
    if not ranges:
        return [(0, len(text))]
    starts = _line_starts(text)
    if not all(1 <= first <= last < len(starts) for first, last in ranges):
        return []
    regions: list[Match] = []
    for first, last in sorted(ranges):
        low, high = starts[first - 1], starts[last]
        if regions and low <= regions[-1][1]:
            low, high = regions[-1][0], max(high, regions.pop()[1])
        regions.append((low, high))
    return regions


def _essence(code: str) -> list[tuple[str, Match]]:
    """The tokens that no formatter changes: it may swap quote marks, and add brackets and trailing commas."""
    tokens = list(_TOKEN.finditer(code))
    words = ["", *(token[0] for token in tokens), ""]
    kept, calls = [], []  # of each open bracket, whether it makes a call
    for before, token, after in zip(words, tokens, words[2:], strict=False):
        match token[0]:
            case "(":
                calls.append(before in (")", "]") or (before.isidentifier() and not keyword.iskeyword(before)))
                matters = calls[-1]
            case ")":
                matters = calls.pop() if calls else True
            case word:
                matters = word != ";" and not (word == "," and after in (")", "]", "}"))
        if matters:
            kept.append((token[0].replace("'", '"'), token.span()))
    return kept
