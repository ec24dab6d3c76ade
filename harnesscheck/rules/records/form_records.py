"""The form of each record: its declaration, relations, fields and vocabularies."""

import re
from collections.abc import Iterator, Mapping, Sequence

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.rules.records.wording import fault, listed
from harnesscheck.sources.records import syntax
from harnesscheck.types.findings import Finding
from harnesscheck.types.records import ANALYSTS, DERIVED, Line, Place

ROUTE_FIELDS = (
    *("Immediate return", "Later read-back", "Delegated visibility", "Selection predicate"),
    *("Invalidation or expiry", "Activation or effect", "Evidence limits"),
)
STATUSES = ("absent", "inapplicable", "uninspected", "claimed", "afforded", "wired", "observed", "causally supported")
STRENGTHS = ("invariant", "protocol", "policy", "best effort", "deployment guarantee", "no claimed guarantee")
LEDGER = {
    "Route function": (
        *("content transformation", "check/evidence production", "disposition/acceptance", "retention"),
        *("lifecycle integration", "operational admission/selection/consumption", "behavior/policy adaptation"),
        "lineage/freshness/recovery",
    ),
    "Architectural status": (
        *("implemented", "observed, implementation uninspected", "doctrine only"),
        *("no route found within boundary", "not determinable"),
    ),
}


def declarations(audit: Audit) -> Iterator[Finding]:
    records, linked = audit.records, audit.records.dialect == "linked"
    for line in records.lines:
        if line.level == 4 and not line.record and syntax.LIKE_AN_ID.match(line.text) and line.member not in DERIVED:
            message = f"`{line.text}` declares nothing: an id is like `RT-RTE-name`, with up to three lower-case words"
            yield fault(audit, line, message)
    for record in (record for member in records.members.values() for record in member.records):
        heading, first = record.lines[0], records.records[record.id]
        if first is not record:
            yield fault(audit, heading, f"`{record.id}` is declared twice", audit.at(first.place, "first here"))
        if not linked:
            continue
        if record.member != syntax.home_of(record.id) and record.member in ANALYSTS.values():
            yield fault(audit, heading, f"`{record.id}` has the prefix of `{syntax.home_of(record.id)}`")
        if heading.section.lower() != "shared records":
            yield fault(audit, heading, f"`{record.id}` is declared outside `## Shared records`")
        if heading.text != record.id:
            yield fault(audit, heading, "The heading must hold the id alone, with the label on a `Label:` line")
        elif not (record.lines[1:] and syntax.answer_to("Label", record.lines[1].text)):
            yield fault(audit, heading, f"`{record.id}` does not begin with a `Label:` line")
        else:
            yield from _spelt(audit, record.lines[1], "Label:")


def annotations(audit: Audit) -> Iterator[Finding]:
    for line in audit.records.lines:
        if line.level == 4 and line.record and line.text.startswith("On "):
            links = [link for link in audit.records.members[line.member].links if link.line == line.line]
            if len(links) != 1:
                yield fault(audit, line, "An annotation's heading must hold exactly one link to a record")
            elif syntax.home_of(line.record) == line.member:
                yield fault(audit, line, f"The member annotates its own record: put this in `{line.record}`")


def containment(audit: Audit) -> Iterator[Finding]:
    records = audit.records.records
    for record in records.values():
        lines = [line for line in record.lines if syntax.answer_to("Part of", line.text) is not None]
        if lines and audit.records.dialect == "linked":
            yield from _spelt(audit, lines[0], "Part of: [")
            if len(lines) > 1 or len(syntax.RECORD_ID.findall(lines[0].text)) != 1:
                yield fault(audit, lines[-1], f"`{record.id}` must be part of exactly one record")
    for cycle in _cycles({name: record.parents for name, record in records.items()}):
        yield fault(audit, records[cycle[0]].place, f"`Part of` goes round in a circle: {listed(cycle)}")


def supersessions(audit: Audit) -> Iterator[Finding]:
    successors: dict[str, list[str]] = {}
    places: dict[str, Place] = {}
    for line, text in _paragraphs(audit.records.lines):
        if line.member == "reconciliation.md" and text.startswith("Amendment:"):
            old, joint, new = text.partition(". ")[0].partition(" is superseded by ")
            names = syntax.RECORD_ID.findall(old)
            if joint and len(names) == 1 and syntax.RECORD_ID.search(new):
                successors[names[0]], places[names[0]] = syntax.RECORD_ID.findall(new)[:1], line
            elif audit.records.dialect == "linked":
                yield fault(audit, line, "An amendment must read `Amendment: A is superseded by B`")
    for cycle in _cycles(successors):
        yield fault(audit, places[cycle[0]], f"The supersession of {listed(cycle)} never reaches a current record")


def route_fields(audit: Audit) -> Iterator[Finding]:
    for record in audit.records.records.values():
        for label in ROUTE_FIELDS if record.kind == "RTE" else ():
            lines = [line for line in record.lines if syntax.answer_to(label, line.text) is not None]
            lines = [line for line in lines if line.raw.startswith(f"- {label}:")] or lines[:1]
            answer = syntax.answer_to(label, lines[0].text) if lines else ""
            if not answer:
                yield fault(audit, lines[0] if lines else record.place, f"`{record.id}` does not answer `{label}`")
            elif len(lines) > 1:
                yield fault(audit, lines[1], f"`{record.id}` answers `{label}` twice")
            elif re.match(r"(?i)(inapplicable|uninspected)\b", answer) and not re.match(r"[a-z]+ — \S", answer):
                yield fault(audit, lines[0], "Write `inapplicable — reason` or `uninspected — reason`")
            else:
                yield from _spelt(audit, lines[0], f"- {label}:")


def statuses(audit: Audit) -> Iterator[Finding]:
    for line in audit.records.lines:
        status = syntax.conclusion_status(line.text)
        # With other markup, a line that goes on past its first word is a sentence and not a field.
        is_field = status and (line.raw.removeprefix("- ")[:1].isalpha() or " " not in status[1].strip("."))
        if status and is_field and status[1] not in STATUSES and line.member not in DERIVED:
            yield fault(audit, line, f"`{status[1]}` is not a conclusion status. They are {listed(STATUSES)}")
    for record in audit.records.records.values():
        layers = [layer for _, layer, _ in record.statuses]
        if record.kind == "RTE" and not layers:
            yield fault(audit, record.place, f"`{record.id}` has no `conclusion status:` line")
        for index, (line, layer, _) in enumerate(record.statuses):
            if record.kind == "RTE" and layer in layers[:index]:
                yield fault(audit, line, f"`{record.id}` gives its `{layer}` conclusion status twice")


def strengths(audit: Audit) -> Iterator[Finding]:
    for line, text in _paragraphs(audit.records.lines):
        for stated in syntax.guarantee_strengths(text) if line.member not in DERIVED else ():
            declines = re.match(r"(no|none|not|inapplicable|uninspected|see)\b", stated)
            if not declines and not any(strength in stated for strength in STRENGTHS):
                yield fault(audit, line, f"`{stated}` is not a guarantee strength. They are {listed(STRENGTHS)}")


def ledger(audit: Audit) -> Iterator[Finding]:
    for line, label, value in ledger_entries(audit):
        if value not in LEDGER[label] and not (label == "Route function" and value.startswith("other — ")):
            yield fault(audit, line, f"`{value}` is not a value of `{label}`. They are {listed(LEDGER[label])}")


def ledger_entries(audit: Audit) -> Iterator[tuple[Line, str, str]]:
    """Each function and status in the ledger, whether it is written as tables or as blocks."""
    header: tuple[str, ...] = ()
    for line in audit.records.lines:
        if line.section == "Authority-route ledger":
            header = line.cells if line.header else header
            row = dict(zip(header, line.cells, strict=False)) if not line.header else {}
            for label in LEDGER:
                value = row.get(label) if line.cells else syntax.answer_to(label, line.text)
                if value is not None:
                    yield line, label, value.strip("`. ")


def line_numbers(audit: Audit) -> Iterator[Finding]:
    exempt = ("boundary.md", "memory-profile.md")
    spans = [span for span in audit.records.mentions if syntax.RANGED_PATH.fullmatch(span.text)]
    links = [link for link in audit.records.links if link.cited and link.cited.ranges]
    for place in (*spans, *links):
        if place.member not in exempt:
            yield fault(audit, place, "Only a quotation's attribution may give line numbers: name the path alone")


def _spelt(audit: Audit, line: Line, start: str) -> Iterator[Finding]:
    if not line.raw.startswith(start):
        yield fault(audit, line, f"The line must start exactly `{start}`, with no other bullet, indent, case or markup")


def _paragraphs(lines: Sequence[Line]) -> list[tuple[Line, str]]:
    found: list[tuple[Line, str]] = []
    for line in lines:
        first, text = (line, "") if line.opens else found.pop()
        found.append((first, f"{text} {line.text}".strip()))
    return found


def _cycles(following: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for name in following:
        trail: list[str] = []
        while name not in seen and following.get(name):
            seen.add(name)
            trail.append(name)
            name = following[name][0]
        if name in trail:
            yield trail[trail.index(name) :]
