"""What a rule reports."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum


class Level(StrEnum):
    BLOCKER = "blocker"
    LIMIT = "limit"


@dataclass(frozen=True, slots=True)
class Evidence:
    """One step that a reader can follow. Lines are 1-based and inclusive."""

    path: str
    line: int
    end_line: int
    note: str = ""
    excerpt: str = ""  # the text of those lines, filled in when the report is assembled
    repeats: bool = False  # a further place with the finding's fault, which must be suppressed separately

    def again(self, note: str = "") -> "Evidence":
        """This step as a further place, with another note if one is given."""
        return replace(self, note=note or self.note, repeats=True)


@dataclass(frozen=True, slots=True)
class Finding:
    """One cause. The first step of the evidence is the place to fix."""

    level: Level
    message: str
    evidence: tuple[Evidence, ...]
    withhold: str = ""  # completes "Withhold: ..."
    holds: str = ""  # completes "Still holds: ..."
    rule: str = ""  # filled in by the registry
    records: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()  # the settings, files and commands that it is about, as graph ids or names


def blocker(message: str, *evidence: Evidence, withhold: str = "", holds: str = "") -> Finding:
    """A gate or score that goes wrong silently under default settings, with every step resolved."""
    return Finding(Level.BLOCKER, message, evidence, withhold, holds)


def limit(message: str, *evidence: Evidence, withhold: str = "", holds: str = "") -> Finding:
    """A fault that needs a non-default setting, that the code announces, or that has an unresolved step."""
    return Finding(Level.LIMIT, message, evidence, withhold, holds)


def blockers_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each finding once, and within a level in the order given."""
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: finding.level is not Level.BLOCKER))


def distinct(steps: Iterable[Evidence]) -> list[Evidence]:
    """The first step on each line."""
    first: dict[tuple[str, int], Evidence] = {}
    for step in steps:
        first.setdefault((step.path, step.line), step)
    return list(first.values())
