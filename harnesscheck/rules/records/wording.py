"""How the record rules put a finding."""

from collections.abc import Iterable
from dataclasses import replace

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.types.findings import Evidence, Finding, blocker, limit
from harnesscheck.types.records import Place


def fault(audit: Audit, place: Place, message: str, *more: Evidence, note: str = "") -> Finding:
    """A blocker at a line of the records."""
    return replace(blocker(message, audit.at(place, note), *more), records=(place.record,) if place.record else ())


def doubt(audit: Audit, place: Place, message: str, *more: Evidence, withhold: str, holds: str = "") -> Finding:
    found = limit(message, audit.at(place), *more, withhold=withhold, holds=holds)
    return replace(found, records=(place.record,) if place.record else ())


def listed(names: Iterable[str], most: int = 8) -> str:
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    return ", ".join(quoted[:most]) + f" and {len(quoted) - most} more" * (len(quoted) > most)
