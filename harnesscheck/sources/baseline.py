"""The baseline file: the findings that a project has decided to live with for now."""

import json

import msgspec

from harnesscheck.sources.data import parse_json
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.findings import Level

FILE = "harnesscheck-baseline.json"
VERSION = 1


class Fingerprint(msgspec.Struct, frozen=True, order=True):
    """What identifies a finding, with no line number in it."""

    path: str
    scope: str  # the function or class around the place to fix
    rule: str
    level: Level
    code: str  # a digest of the statement there, whatever its layout
    message: str


class _Baseline(msgspec.Struct):
    harnesscheck_baseline: int
    findings: list[Fingerprint]


def parse_baseline(data: bytes, name: str) -> list[Fingerprint]:
    try:
        document = parse_json(data.decode("utf-8-sig"))
        version = document.get("harnesscheck_baseline", VERSION) if isinstance(document, dict) else VERSION
        if version != VERSION:
            raise HarnesscheckError(f"{name} is a baseline of version {version}: upgrade harnesscheck to read it")
        return msgspec.convert(document, _Baseline).findings
    except (UnreadableError, UnicodeDecodeError, msgspec.ValidationError) as error:
        raise HarnesscheckError(f"{name} is not a baseline: {error}. Repair it, or move it away.") from error


def baseline_text(fingerprints: list[Fingerprint]) -> str:
    return json.dumps(msgspec.to_builtins(_Baseline(VERSION, sorted(fingerprints))), indent=2) + "\n"
