"""The conversations that pages show and that trace files store."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.library import own_files, pages, read
from harnesscheck.sources.data import json_item_lines, json_lines, parse_json
from harnesscheck.sources.streams import Lines, abridged, bounded, short_values
from harnesscheck.sources.transcripts import USERS, Episode, page_episodes, stored_turns

UNIQUE_ID = re.compile(r"(request|episode|transaction|confirmation|booking)_?id", re.IGNORECASE)
_KINDS = "transcript|trajectory|trajectorie|traj|trace|session|episode|conversation|dialog|dialogue|chat"
_TRACE = re.compile(rf"(^|/)({_KINDS})s?/|(?<![a-z])({_KINDS})s?(?![a-z])[^/]*$")
_LABELS = [f"{user}{mark}" for user in USERS for mark in (":", "**", "<", '"', "'")]
_MESSAGE = re.compile(rf'"(role|from|speaker)":\s*"({"|".join(USERS)})"', re.IGNORECASE)


@once
def episodes(program: Program) -> list[Episode]:
    """Those of trace files, and of pages on which a user's words or an id recur."""
    found = [episode for page in pages(program) if _recurs(page.text.lower()) for episode in page_episodes(page)]
    for path in own_files(program, ".json", ".jsonl"):
        if _TRACE.search(path.lower()):
            found += read(program, path, partial(_stored, path), partial(_large, path)) or ()
    return found


def _recurs(text: str) -> bool:
    if not any(word in text for word in ("transcript", "conversation", "dialog", "chat", "episode")):
        return False
    openings = Counter(said[:24].partition("\n")[0] for label in _LABELS for said in text.split(label)[1:])
    return any(count > 2 for count in openings.values()) or (
        openings.total() > 1 and len(re.findall(rf'(?:{UNIQUE_ID.pattern})(?:"|&quot;):', text)) > 1
    )


def _stored(path: str, text: str) -> list[Episode]:
    if not _MESSAGE.search(text):
        return []
    if path.lower().endswith(".jsonl"):
        return list(_episodes(path, json_lines(text)))
    value = parse_json(text)
    if isinstance(value, list) and not stored_turns(value, 1):
        return list(_episodes(path, zip(json_item_lines(text), value, strict=True)))
    return list(_episodes(path, [(1, value)]))


def _large(path: str, lines: Lines) -> list[Episode]:
    """Keeps only what users said, abridged, and the short values beside it."""

    def kept(row: Any, line: int) -> Any:
        message = stored_turns([row], line)
        said = (turn for turn in message or stored_turns(row, line) if turn.role == "user")
        turns = [{"role": "user", "content": abridged(turn.text)} for turn in said]
        if message or not turns:
            return next(iter(turns), None)
        return {**short_values(row if isinstance(row, dict) else {}), "messages": turns}

    rows = ((line, kept(row, line)) for line, row in json_lines(lines()))
    return list(_episodes(path, bounded(row for row in rows if row[1]))) if any(map(_MESSAGE.search, lines())) else []


def _episodes(path: str, rows: Iterable[tuple[int, Any]]) -> Iterator[Episode]:
    """A row is an episode, or one message of the episode that the whole file is."""
    whole = Episode(path, 1)
    for line, row in rows:
        if message := stored_turns([row], line):
            whole.turns += message
        elif turns := stored_turns(row, line):
            data = {key: x for key, x in row.items() if not isinstance(x, list)} if isinstance(row, dict) else {}
            yield Episode(path, line, "", turns, {"": data}, {"": line})
    if whole.turns:
        yield whole
