"""The report as JSON. Keys are only ever added; `schema` rises if one changes its meaning."""

import json
from dataclasses import asdict

from harnesscheck.types.report import Report

SCHEMA = 1


def render(report: Report) -> str:
    rest = asdict(report)
    findings = rest.pop("findings")
    for counts in ("set_aside", "other_languages"):
        rest["coverage"][counts] = dict(rest["coverage"][counts])
    if report.graph is None:
        del rest["graph"]
    document = {
        "schema": SCHEMA,
        "command": rest.pop("command"),
        "subject": rest.pop("subject"),
        "blockers": [{"rule": each["rule"], **each} for each in findings if each["level"] == "blocker"],
        "limits": [{"rule": each["rule"], **each} for each in findings if each["level"] == "limit"],
    }
    return dumps(document | rest)


def dumps(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"
