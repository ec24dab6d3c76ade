"""A static verifier for AI agent and evaluation harnesses."""

from importlib import import_module
from typing import TYPE_CHECKING

from harnesscheck.types.errors import HarnesscheckError as HarnesscheckError
from harnesscheck.types.findings import Evidence as Evidence
from harnesscheck.types.findings import Finding as Finding
from harnesscheck.types.findings import Level as Level
from harnesscheck.types.findings import blocker as blocker
from harnesscheck.types.findings import limit as limit
from harnesscheck.types.graph import Graph as Graph
from harnesscheck.types.report import Report as Report
from harnesscheck.types.version import VERSION

__version__ = VERSION

# These load on first use, so that importing the package costs little. List each name in both places.
if TYPE_CHECKING:
    from harnesscheck.analyzer.program import Program as Program
    from harnesscheck.api.calibrate import calibrate as calibrate
    from harnesscheck.api.check import check as check
    from harnesscheck.api.draft import draft as draft
    from harnesscheck.api.drift import drift as drift
    from harnesscheck.api.explain import explain as explain
    from harnesscheck.api.graph import graph as graph
    from harnesscheck.api.review import review as review
    from harnesscheck.api.verify import verify as verify
    from harnesscheck.reports.formats import render as render
    from harnesscheck.rules.registry import rule as rule

_HOMES = {
    "Program": "analyzer.program",
    "calibrate": "api.calibrate",
    "check": "api.check",
    "draft": "api.draft",
    "explain": "api.explain",
    "graph": "api.graph",
    "drift": "api.drift",
    "render": "reports.formats",
    "review": "api.review",
    "rule": "rules.registry",
    "verify": "api.verify",
}

if not TYPE_CHECKING:  # a type checker that saw this would accept any name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *_HOMES})
