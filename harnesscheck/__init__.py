"""A static verifier for AI agent and evaluation harnesses."""

from harnesscheck.api.review import review
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.findings import Evidence, Finding, Level
from harnesscheck.types.report import Report

__all__ = ["Evidence", "Finding", "HarnesscheckError", "Level", "Report", "review"]
