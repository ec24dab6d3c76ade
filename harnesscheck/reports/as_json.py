"""The report as JSON. Keys are only ever added; `schema` rises if one changes its meaning."""

import json
from typing import Any

import msgspec

from harnesscheck.types.report import Report

SCHEMA = 1


def render(report: Report) -> str:
    return dumps(_document(report))


def render_graph(report: Report) -> str:
    document = _document(report)
    about = {key: document[key] for key in ("schema", "subject", "coverage")}
    return dumps(about | document["graph"])


def dumps(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def _document(report: Report) -> dict[str, Any]:
    rest: dict[str, Any] = msgspec.to_builtins(report)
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
    return document | rest
