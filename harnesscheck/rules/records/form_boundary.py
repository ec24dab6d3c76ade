"""The form of the set as a whole: its manifest, front matter, source register and coverage table."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.rules.records.wording import fault, listed
from harnesscheck.types.findings import Finding, Level
from harnesscheck.types.records import MANIFEST, Line, Member, Place

LAYERS = ("implementation", "doctrine/design", "reported operation", "observed run", "causal experiment")
_REQUIRED = ("type", "description", "run-id", "reviewed-boundary")
_BOUNDARY = {
    "result-disposition": ("complete", "blocked", "out-of-scope"),
    "boundary-kind": ("whole-system", "subsystem-only", "complete artifact, partial loop"),
    "evidence-tier": ("code-grounded", "doc-grounded"),
    "source.kind": ("git", "capture", "directory"),
}


def manifest(audit: Audit) -> Iterator[Finding]:
    records = audit.records
    if records.manifest_error:
        yield fault(audit, Place(MANIFEST, 1, ""), f"`{MANIFEST}` cannot be read: {records.manifest_error}")
    for name, member in records.members.items() if records.manifest else ():
        # Git can change line ends on the way to a checkout.
        digests = {hashlib.sha256(data).hexdigest() for data in (member.data, member.data.replace(b"\r\n", b"\n"))}
        if name not in records.manifest:
            yield fault(audit, Place(name, 1, ""), f"`{name}` is in the set but not in `{MANIFEST}`")
        elif records.manifest[name] not in digests:
            message = f"`{name}` is not the file that `{MANIFEST}` hashes"
            yield fault(
                audit, Place(name, 1, ""), message, note=f"its SHA-256 is {hashlib.sha256(member.data).hexdigest()}"
            )


def front_matter(audit: Audit) -> Iterator[Finding]:
    boundary = audit.records.boundary
    for name, member in audit.records.members.items():
        if member.front_error:
            yield fault(audit, Place(name, 1, ""), f"The front matter cannot be read: {member.front_error}")
            continue
        if audit.records.dialect == "linked" and (lacking := [key for key in _REQUIRED if not member.front.get(key)]):
            message = f"The front matter lacks {listed(lacking)}. It opens with `---` on line 1 and has lower-case keys"
            yield fault(audit, Place(name, 1, ""), message)
        for key in ("run-id", "reviewed-boundary") if boundary else ():
            value, wanted = member.front.get(key), boundary and boundary.front.get(key)
            if value and wanted and value != wanted:
                yield fault(audit, _key(member, key), f"`{key}` is `{value}`, and the boundary's is `{wanted}`")
    if not boundary:
        return
    for key, values in _BOUNDARY.items():
        if boundary.front.get(key, values[0]) not in values:
            yield fault(audit, _key(boundary, key), f"`{key}` is `{boundary.front[key]}`, not one of {listed(values)}")
    pin, reviewed = audit.records.pin, boundary.front.get("reviewed-boundary")
    if pin.kind != "capture" and reviewed and reviewed != pin.revision:
        message = f"`reviewed-boundary` is not the source's revision, `{pin.revision}`"
        yield fault(audit, _key(boundary, "reviewed-boundary"), message)


def register(audit: Audit) -> Iterator[Finding]:
    rows, pin, boundary = audit.records.register, audit.records.pin, audit.records.boundary
    for index, row in enumerate(rows):
        if row.cells[0] in [earlier.cells[0] for earlier in rows[:index]]:
            yield fault(audit, row, f"`{row.cells[0]}` is registered twice")
        if audit.records.dialect != "linked":
            continue
        if len(row.cells) != 8 or not all(row.cells):
            yield fault(audit, row, f"The register's row for `{row.cells[0]}` does not have its eight cells")
        elif unknown := [part for part in _parts(row.cells[4]) if not any(layer in part.lower() for layer in LAYERS)]:
            yield fault(audit, row, f"{listed(unknown)} is not an evidence layer. They are {listed(LAYERS)}")
    stated = [tuple(cell.strip("`") for cell in row.cells[1:4]) for row in rows]
    pinned = pin.kind, pin.identity, pin.revision
    if audit.records.dialect == "linked" and boundary and "source.kind" in boundary.front and pinned not in stated:
        message = "No row of the source register has the kind, identity and revision that the front matter pins"
        yield fault(audit, rows[0] if rows else _key(boundary, "source"), message)


def coverage_table(audit: Audit) -> Iterator[Finding]:
    boundary, source = audit.records.boundary, audit.files.snapshot
    if not (boundary and audit.has_tree and boundary.front.get("boundary-kind") == "whole-system"):
        return
    entries = {path.partition("/")[0] for path in (*source.paths, *(each.path for each in source.passed_over))}
    rows = [line for line in boundary.lines if line.cells and line.section != "Source register"]
    # The columns are free-form, so take the one that names most entries.
    columns = [{entry for row in rows for entry in _named(row, column, entries)} for column in range(3)]
    lacking = sorted(entries - max(columns, key=len) - {audit.folder.partition("/")[0]})
    if lacking:
        place = rows[0] if rows else _key(boundary, "boundary-kind")
        found = fault(
            audit, place, f"The coverage table of a whole-system boundary does not classify {listed(lacking)}"
        )
        yield found if audit.at_pin else replace(found, level=Level.LIMIT, withhold="that the boundary covers them.")


def _named(row: Line, column: int, entries: set[str]) -> Iterator[str]:
    cell = row.cells[column] if column < len(row.cells) else ""
    for name in (*cell.split("`"), *re.split(r"[\s,;`]+", cell)):
        pattern = name.removeprefix("./").lstrip("/").partition("/")[0]
        yield from (entry for entry in entries if entry == pattern or fnmatchcase(entry, pattern))


def _parts(cell: str) -> list[str]:
    """The layers that a cell lists, without its remarks on them."""
    parts = (part.strip("` .") for part in re.split("[;,]", re.sub(r"\([^()]*\)|:[^;]*|\. .*", "", cell)))
    return [part for part in parts if 0 < len(part.split()) <= 3 and not re.match(r"(no|not|none)\b", part)]


def _key(member: Member, key: str) -> Place:
    start = key.rpartition(".")[2] + ":"
    return Place(
        member.name, next((n for n, text in enumerate(member.raw, 1) if text.lstrip().startswith(start)), 1), ""
    )
