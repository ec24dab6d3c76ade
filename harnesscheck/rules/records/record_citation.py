"""record-citation: a cited record, source or heading is not declared."""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.rules.records.wording import fault
from harnesscheck.sources.records import syntax
from harnesscheck.sources.records.folder import link_destination
from harnesscheck.types.findings import Finding
from harnesscheck.types.records import DERIVED, MANIFEST, MEMBERS, Link, RecordSet
from harnesscheck.types.suggestions import did_you_mean

_SOURCE_RANGE = re.compile(r"SRC-\d+(?:[-–]\d|`? ?(?:[-–—]|through) ?`?SRC-\d)")


def record_citation(audit: Audit) -> Iterator[Finding]:
    records = audit.records
    for link in records.links:
        if problem := _link_problem(link, records):
            yield fault(audit, link, problem)
    registered = {row.cells[0].strip("`") for row in records.register}
    for line in records.lines:
        for source in dict.fromkeys(syntax.SOURCE_ID.findall(line.text)) if records.boundary else ():
            if source not in registered:
                yield fault(audit, line, f"`{source}` is not in the source register")
        if records.dialect == "linked" and _SOURCE_RANGE.search(line.text):
            yield fault(audit, line, "Sources cannot be cited as a range: name each one")
        if records.dialect == "bare" and line.member not in DERIVED:
            for name in dict.fromkeys(syntax.RECORD_ID.findall(line.text)):
                if name not in records.records and syntax.home_of(name) in records.members:
                    yield fault(audit, line, _undeclared(name, records))


def _link_problem(link: Link, records: RecordSet) -> str:
    destination = link_destination(link)
    if destination is None:
        return ""
    file, fragment = destination
    member, linked = records.members.get(file), records.dialect == "linked"
    if linked and (syntax.LIKE_AN_ID.fullmatch(link.label) or syntax.LIKE_AN_ID.fullmatch(fragment)):
        if link.label.lower() != fragment:
            return f"The link's label `{link.label}` and its fragment `#{fragment}` must name the same record"
        record = records.records.get(link.label)
        if record and record.member != file:
            return f"`{link.label}` is declared in `{record.member}`, not in `{file}`"
        if member and not record:
            return _undeclared(link.label, records)
    if member:
        # Where a heading also holds the label, links still give the id alone.
        dead = fragment and fragment not in {*member.fragments, *(each.id.lower() for each in member.records)}
        return f"`{file}` has no heading `#{fragment}`.{did_you_mean(fragment, member.fragments)}" if dead else ""
    known = file in MEMBERS or file in records.unread or file == MANIFEST
    return f"The link to `{file}` leads to no member of the set" if linked and not known else ""


def _undeclared(name: str, records: RecordSet) -> str:
    return f"`{name}` is cited but not declared.{did_you_mean(name, records.records)}"
