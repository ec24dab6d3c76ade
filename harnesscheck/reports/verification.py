"""The verification document, in the grammar of a Commonplace analysis set."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from textwrap import indent

from harnesscheck.reports import summary
from harnesscheck.reports.markup import code, escape, fence, prose, table
from harnesscheck.reports.text import counted, printable, sentence, source_lines
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.findings import Evidence, Finding
from harnesscheck.types.records import MANIFEST, VERIFICATION_MARK, RecordEvidence, Verification
from harnesscheck.types.report import Report

_TYPE = "agentic-system-analyses/types/agentic-system-verification.md"
_DIGEST = re.compile(r"^- (source|records|verifier): `(.*)`$", re.MULTILINE)
_ACTIVE = re.compile(r"^\s*(---|```|~~~|#|\[.*\]:)|<[A-Za-z/!?]|\]\(|://|www\.|(?<![\w.])@\w|&\w+;")
_CAUSES = {"source": "the source", "records": "the records", "verifier": "the verifier"}


def render(report: Report) -> str:
    about = report.verification
    if about is None:
        raise HarnesscheckError("only the report of `verify` can be written as a verification")
    description = f"Static verification of the records of {about.system[:100]} against its source, by harnesscheck."
    front = {"description": description, "run-id": about.run_id, "reviewed-boundary": about.revision}
    writer = _Writer(report, about)
    blocks = [
        "\n".join(["---", f"type: {_TYPE}", *(f"{key}: {json.dumps(value)}" for key, value in front.items()), "---"]),
        f"# {escape(about.system)} report verification",
        "## Verification",
        *writer.account(),
        "## Blockers",
        *([writer.entry(finding, f"{writer.addressee(finding)}: ") for finding in report.blockers] or ["none"]),
        "## Limits",
        *([writer.entry(finding, "") for finding in report.limits] or ["none"]),
    ]
    return "\n\n".join(blocks) + "\n"


def why_stale(committed: str, fresh: str) -> str:
    """Empty if the committed document is the one that would be written now."""
    committed = committed.replace("\r\n", "\n")
    if committed == fresh:
        return ""
    old, new = (dict(_DIGEST.findall(text.partition(VERIFICATION_MARK)[2])[:3]) for text in (committed, fresh))
    if not old:
        return "it was not written by harnesscheck"
    changed = [cause for name, cause in _CAUSES.items() if old.get(name) != new.get(name)]
    return f"{' and '.join(changed)} changed" if changed else "it was edited, or written with other options"


class _Writer:
    def __init__(self, report: Report, about: Verification) -> None:
        self.report, self.about = report, about
        self.homes = {record.id: record.member for record in report.records}

    def account(self) -> Iterator[str]:
        report = self.report
        if warning := summary.warning(report):
            yield f"**{escape(warning)}**"
        read = (
            f"The source was read at {code(self.about.revision)}."
            if self.about.revision == report.subject.revision
            else ""
        )
        yield " ".join(filter(None, [f"{summary.verdict(report)}.", read, *map(escape, summary.examined(report))]))
        yield "These questions were put to the records, and the source was reviewed for faults in the code they cite:"
        yield "\n".join(f"- {prose(question)}" for question in self.about.checked)
        for member in self.about.members:
            yield from self._member(member)
        if report.claims:
            yield "### Claims"
            rows = (
                [self._cite(each.record), code(each.claim), each.status, prose(each.reason)] for each in report.claims
            )
            yield table(["Record", "Claim", "Status", "Why"], rows)
        if report.suppressed:
            yield "### Acknowledged findings"
            yield "\n".join(
                f"- {prose(each.finding.message)} Reason: {escape(each.reason)}" for each in report.suppressed
            )
        yield "### What was not established"
        unread = [f"{code(each.path)} went unread: {prose(each.reason)}." for each in report.coverage.skipped]
        prose_limit = (
            "Whether a quotation supports the sentence beside it was not judged: only a declared claim is decided."
        )
        gaps = [*unread, *map(prose, summary.not_examined(report)), prose_limit, summary.CAVEAT]
        yield "\n".join(f"- {gap}" for gap in gaps)
        yield VERIFICATION_MARK
        yield "\n".join(f"- {name}: {code(value)}" for name, value in self.about.digests)

    def addressee(self, finding: Finding) -> str:
        """The member whose text must change."""
        files = [PurePosixPath(step.path).name for step in finding.evidence if isinstance(step, RecordEvidence)]
        member = next(iter([*files, *filter(None, map(self.homes.get, finding.records))]), "runtime.md")
        return "boundary" if member == MANIFEST else escape(PurePosixPath(member).stem)

    def entry(self, finding: Finding, prefix: str) -> str:
        records = ", ".join(map(self._cite, finding.records))
        opening = f"{_plainly(sentence(finding.message))} ({code(finding.rule)})" + f" Records: {records}." * bool(
            records
        )
        blocks = [block for step in finding.evidence for block in self._step(step)]
        if closing := " ".join(f"{label}: {_plainly(text)}" for label, text in summary.consequences(finding)):
            blocks.append(closing)
        return f"- {prefix}{opening}" + "".join(f"\n\n{indent(block, '  ')}" for block in blocks)

    def _member(self, member: str) -> Iterator[str]:
        records = [record for record in self.report.records if record.member == member]
        quotes = Counter(quote.status for quote in self.report.quotes if quote.member == member)
        tally = ", ".join(f"{count} {status}" for status, count in quotes.most_common())
        yield f"### {escape(member)}"
        yield (
            f"{counted(len(records), 'record')}; {counted(quotes.total(), 'quotation')}"
            + f": {tally}" * bool(tally)
            + "."
        )
        limits = Counter(name for finding in self.report.limits for name in finding.records)
        rows = [
            [
                self._cite(record.id),
                record.status + f", with {counted(limits[record.id], 'limit')}" * (record.id in limits),
                record.basis or "nothing",
            ]
            for record in records
        ]
        if rows:
            yield table(["Record", "Status", "Checked against the source"], rows)

    def _cite(self, name: str) -> str:
        linkable = self.about.dialect == "linked" and re.fullmatch(r"[\w.-]+", self.homes.get(name, ""))
        return f"[{name}]({self.homes[name]}#{name.lower()})" if linkable else code(name) * bool(name)

    def _step(self, step: Evidence) -> Iterator[str]:
        lines = f" lines {step.line} to {step.end_line}" if step.end_line > step.line else f" line {step.line}"
        where = code(step.path) + lines * (step.line > 0)
        yield f"At {where}" + f", {_plainly(step.note)}" * bool(step.note) + (":" if step.excerpt.strip() else ".")
        if self._can_quote(step):
            quoted = [f"> {line}".rstrip() for line in step.excerpt.strip("\n").split("\n")]
            yield "\n".join([*quoted, f"> --- `{step.path}:{step.line}-{step.end_line}`"])
        elif shown := source_lines(step):
            yield fence("\n".join(text for _, text in shown), "text")

    def _can_quote(self, step: Evidence) -> bool:
        """A quotation is read as Markdown and checked byte for byte, so anything doubtful goes in a fence."""
        lines = step.excerpt.expandtabs().split("\n")
        return (
            not isinstance(step, RecordEvidence)
            and (step.path, step.line, step.end_line) in self.about.quotable
            and bool(re.fullmatch(r"[\w./ -]+", step.path))
            and 0 < len(step.excerpt.strip()) < 1500
            and all(printable(line) == line and not _ACTIVE.search(line) for line in lines)
        )


def _plainly(text: str) -> str:
    """Upstream takes any `SRC-n` for a citation, and any `file.py:12` for a misplaced range."""
    spaced = re.sub(r"`([\w./-]+\.\w+):(\d[\d,-]*)`", r"`\1` line \2", text)
    return re.sub(r"\bSRC-(?=\d)", "SRC ", prose(spaced))
