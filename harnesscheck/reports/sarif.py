"""The report as SARIF 2.1.0, shaped for GitHub code scanning."""

import hashlib
import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from harnesscheck.reports import summary
from harnesscheck.reports.as_json import dumps
from harnesscheck.reports.catalogue import gist, pages_of
from harnesscheck.reports.text import printable
from harnesscheck.rules.pages import Page
from harnesscheck.types.findings import Evidence, Finding, Level
from harnesscheck.types.report import Report
from harnesscheck.types.version import VERSION

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Level.BLOCKER: "error", Level.LIMIT: "warning"}
_LONGEST_DESCRIPTION = 1024
Json = dict[str, Any]


def render(report: Report) -> str:
    rules = sorted({finding.rule for finding in report.findings})
    pages = pages_of(rules)
    seen: Counter[str] = Counter()
    results = []
    for finding in report.findings:
        digest = _digest(finding)
        seen[digest] += 1
        identity = {"primaryLocationLineHash": f"{digest}:{seen[digest]}"}
        details = {"ruleIndex": rules.index(finding.rule), "partialFingerprints": identity}
        results.append(_result(finding, report.subject.folder) | details)
    driver = {"name": "harnesscheck", "version": VERSION, "rules": [_rule(rule, pages.get(rule)) for rule in rules]}
    run: Json = {"tool": {"driver": driver}, "invocations": [_invocation(report)], "results": results}
    run["columnKind"] = "unicodeCodePoints"  # required of any tool that reads text
    if report.subject.url and report.subject.revision:
        address = quote(report.subject.url, safe=":/", errors="replace")
        run["versionControlProvenance"] = [{"repositoryUri": address, "revisionId": report.subject.revision}]
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: str, page: Page | None) -> Json:
    description = page.description if page else f"{rule} is a rule that the project supplies."
    advice = f"{description}\n\n{page.fix}" if page else description
    return {
        "id": rule,
        "shortDescription": {"text": gist(page) if page else rule},
        "fullDescription": {"text": description[:_LONGEST_DESCRIPTION]},
        "help": {"text": advice, "markdown": advice},
    }


def _result(finding: Finding, folder: str) -> Json:
    remarks = (f"{label}: {text}" for label, text in summary.remarks(finding))
    result: Json = {"ruleId": finding.rule, "level": _LEVELS[finding.level]}
    result["message"] = _message(finding.message, *remarks)
    steps = [_location(step, folder) for step in finding.evidence]
    # Code scanning refuses the whole log if one result has no location.
    result["locations"] = steps[:1] or [_location(Evidence(".", 0, 0), folder)]
    if steps:
        result["codeFlows"] = [{"threadFlows": [{"locations": [{"location": step} for step in steps]}]}]
    return result


def _invocation(report: Report) -> Json:
    """What went unread is here, so that a log without results does not pass for a clean one.

    Code scanning drops every result of a run that is not successful, and in SARIF an error makes it so. That is
    right only when a rule crashed, whose alerts would otherwise close.
    """
    crashed = [each for each in report.coverage.skipped if each.path.startswith("rule:")]
    notices = [
        {
            "level": "error" if each in crashed else "warning",
            "message": _message(f"{each.path} was not read: {each.reason}"),
            "locations": [] if each in crashed else [_location(Evidence(each.path, 0, 0), report.subject.folder)],
        }
        for each in report.coverage.skipped
    ]
    if warning := summary.warning(report):
        notices.append({"level": "warning", "message": _message(warning)})
    sentences = (*summary.examined(report), *summary.not_examined(report))
    notices += [{"level": "note", "message": _message(sentence)} for sentence in sentences]
    return {
        "executionSuccessful": not crashed,
        "exitCode": report.exit_status(),
        "toolExecutionNotifications": notices,
    }


def _location(step: Evidence, folder: str) -> Json:
    physical: Json = {"artifactLocation": {"uri": quote(folder + step.path, errors="surrogateescape")}}
    physical["region"] = {"startLine": max(step.line, 1), "endLine": max(step.line, step.end_line, 1)}
    return {"physicalLocation": physical} | ({"message": _message(step.note)} if step.note else {})


def _message(*lines: str) -> Json:
    # In SARIF's plain text, [words](address) is a link and {0} is a placeholder.
    text = "\n".join(map(printable, lines))
    return {"text": re.sub(r"(\\*+)([\[\]])", r"\1\1\\\2", text).replace("{", "{{").replace("}", "}}")}


def _digest(finding: Finding) -> str:
    """The same while the words at the place to fix are, wherever they move in their file."""
    words = [finding.rule]
    for step in finding.evidence[:1]:
        words += [step.path, *re.findall(r"\w+", step.excerpt)]
    return hashlib.sha256(printable(" ".join(words)).encode()).hexdigest()[:16]
