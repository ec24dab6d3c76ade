"""Follows a quotation from the revision where it was found into another."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from harnesscheck.analyzer.quotes.inert import STRING, setting
from harnesscheck.analyzer.quotes.locate import Match, Placement, align, lines_of, locate, occurrences
from harnesscheck.analyzer.records.renames import Renames
from harnesscheck.sources.layout import standing
from harnesscheck.types.records import Citation, Quote


def follow(quote: Quote, was: Placement, renames: Renames) -> Placement:
    if renames.is_unchanged(was.path):
        return was
    path = renames.path(was.path)
    if not was.matches:  # a link to a whole file or folder
        gone = Placement("missing", was.path, reason=f"cites `{was.path}`, which is gone")
        return Placement("found" if path == was.path else "moved", path) if path else gone
    old = renames.before.text(was.path) or ""
    text = old[slice(*was.matches[0])] if quote.text is None else quote.text
    now = _search(text, was, path or was.path, renames)
    if now.status == "missing":
        now = _renamed(text, was, renames) or _carried_off(text, was, renames) or now
    if now.status == "missing" and quote.text is None and path:
        kept = set(map(str.strip, text.split("\n"))) & set(map(str.strip, (renames.after.text(path) or "").split("\n")))
        if any(map(re.compile(r"\w").search, kept)):  # a link is to lines, which may be edited
            return Placement("found" if path == was.path else "moved", path)
    if now.status != "moved":
        return now
    stated = locate(quote.text, quote.cited, renames.after)
    in_place = stated.status == "found" and (stated.line, stated.end_line) == (now.line, now.end_line)
    return stated if in_place else now


def _search(text: str, was: Placement, path: str, renames: Renames) -> Placement:
    """Any single live sighting is `moved` here."""
    now = locate(text, Citation(path), renames.after, loosely=True)
    old, new = renames.before.text(was.path) or "", renames.after.text(path) or ""
    matches = _descendants(was, occurrences(text, old), list(now.matches), old, new)
    if not matches:
        lost = Placement("missing", path, reason=f"is gone from its place in `{path}`, though other copies remain")
        return lost if now.matches else now
    placed = Placement("moved", path, *lines_of(new, matches[0]), matches=tuple(matches))
    before = setting(was.matches[0], was.path, renames.before)
    settings = [setting(match, path, renames.after) for match in matches]
    if before in ("", STRING) and not {"", before} & set(settings):
        return replace(placed, status="inert", reason=f"survives only in {settings[0]}")
    return replace(placed, status="ambiguous", reason=now.reason) if len(matches) > 1 else placed


def _descendants(was: Placement, twins: list[Match], matches: list[Match], old: str, new: str) -> list[Match]:
    """Where the text repeats, the copies that come from the quoted one, by aligning the lines."""
    if was.status == "ambiguous" or max(len(twins), len(matches)) < 2:
        return matches
    blocks = align(old, new).get_matching_blocks()
    moves = {a + n + 1: b + n + 1 for a, b, size in blocks for n in range(size)}
    others = {moves.get(lines_of(old, twin)[0]) for twin in twins if twin not in was.matches}
    own = [match for match in matches if lines_of(new, match)[0] == moves.get(was.line)]
    return own or [match for match in matches if lines_of(new, match)[0] not in others]


def _renamed(text: str, was: Placement, renames: Renames) -> Placement | None:
    """The same code, with the names that were changed throughout."""
    unit = renames.before.unit_at(was.path, was.line)
    found = renames.unit(was.path, unit) if unit else None
    if not (unit and found):
        return None
    names = renames.renaming(unit, found[1]) or renames.symbols
    for pattern in (r"\w+", r"(?<![\w.\"'])\w+\b(?![\"']|=\S)"):  # a key or keyword may keep a local's old name
        now = _search(re.sub(pattern, lambda word: names.get(word[0], word[0]), text), was, found[0], renames)
        if now.status != "missing":
            return now
    return None


def _carried_off(text: str, was: Placement, renames: Renames) -> Placement | None:
    """The one file of the same kind that has gained the text. A test that repeats it does not keep it alive."""
    homes = [
        path
        for path in renames.changed
        if PurePosixPath(path).suffix == PurePosixPath(was.path).suffix and standing(path) == standing(was.path)
        if occurrences(text, renames.after.text(path) or "") and not occurrences(text, renames.before.text(path) or "")
    ]
    now = _search(text, was, homes[0], renames) if len(homes) == 1 else None
    return now if now and now.status == "moved" else None
