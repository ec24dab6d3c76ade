"""Writes the claims that pin a draft's records. Only those that the source supports are kept."""

from collections.abc import Iterable
from typing import Any

import yaml

from harnesscheck.analyzer.program import Program
from harnesscheck.reports.drafts.sketches import Sketch
from harnesscheck.rules.claims.claim import FORMS, decide
from harnesscheck.sources.claims import read_claims
from harnesscheck.types.claims import ClaimResult, ClaimStatus
from harnesscheck.types.declared import CLAIMS_FILE, FORMAT_VERSION

_MOST_TRIED = 20


def claims_file(program: Program, sketches: Iterable[Sketch]) -> tuple[str, list[ClaimResult]]:
    entries, results = [], []
    for sketch in sketches:
        for group in sketch.claims:
            for entry in (_entry(sketch.id, each) for each in group[:_MOST_TRIED]):
                result = decide(program, read_claims(CLAIMS_FILE, f"claims:\n{entry}", FORMS).claims[0])
                if result.status is ClaimStatus.SUPPORTED:
                    entries.append(entry)
                    results.append(result)
                    break
    return f"version: {FORMAT_VERSION}\nclaims:\n{''.join(entries)}", results


def _entry(record: str, claim: dict[str, Any]) -> str:
    flowing = yaml.safe_dump(claim, default_flow_style=True, sort_keys=False, width=10**6, allow_unicode=True)
    return f"  - record: {record}\n    {flowing.strip()[1:-1]}\n"
