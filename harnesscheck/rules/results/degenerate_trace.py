"""degenerate-trace"""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.episodes import UNIQUE_ID, episodes
from harnesscheck.rules.registry import rule
from harnesscheck.sources.transcripts import Episode
from harnesscheck.types.findings import Evidence, Finding, limit


@rule("degenerate-trace")
def degenerate_trace(program: Program) -> Iterator[Finding]:
    """A transcript's user says one thing throughout, or distinct episodes share a unique id."""
    stuck: dict[str, list[Episode]] = {}
    holders: dict[tuple[str, str], dict[str, Evidence]] = {}
    for episode in episodes(program):
        said = [turn.text for turn in episode.said("user")]
        if len(said) > 2 and len(set(said)) == 1:
            stuck.setdefault(episode.path, []).append(episode)
        for part, data in episode.data.items():
            for key, value in data.items() if said and isinstance(data, dict) else ():
                if UNIQUE_ID.fullmatch(key) and isinstance(value, str) and re.search(r"\d{3}|[0-9a-f]{8}", value):
                    line = _line_of(program, episode.path, episode.data_lines[part], value)
                    where = Evidence(episode.path, line, line, episode.title)
                    holders.setdefault((key, value), {}).setdefault(said[0], where)
    for found in stuck.values():
        which = f"{len(found)} transcripts repeat" if found[1:] else "A transcript repeats"
        yield limit(
            f"{which} one user line in every turn",
            *map(_repetition, found[:5]),
            withhold="that these transcripts show what the user said, or how the harness follows a conversation.",
        )
    for (key, value), by_opening in holders.items():
        if len(by_opening) > 1:
            yield limit(
                f"{len(by_opening)} different episodes share the `{key}` {value}",
                *list(by_opening.values())[:5],
                withhold="that each episode had an effect of its own: the id may come from a fixed stub.",
            )


def _repetition(episode: Episode) -> Evidence:
    turns = episode.said("user")
    return Evidence(episode.path, turns[0].line, turns[0].line, f'{len(turns)} times "{turns[0].text[:80]}"')


def _line_of(program: Program, path: str, start: int, value: str) -> int:
    if path.lower().endswith(".jsonl"):
        return start
    lines = program.snapshot.text(path).split("\n")
    return next((number for number in range(start, len(lines) + 1) if value in lines[number - 1]), start)
