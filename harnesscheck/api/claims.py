"""Finds and decides the claims that a command is given."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from harnesscheck.analyzer.program import Program
from harnesscheck.rules.registry import built_in
from harnesscheck.sources.snapshot import LARGEST_FILE, TOO_LARGE, MemorySnapshot, Snapshot
from harnesscheck.types.declared import CLAIMS_FILE, Declared
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.findings import blockers_first
from harnesscheck.types.report import Report
from harnesscheck.types.suggestions import did_you_mean

ClaimsFile = str | os.PathLike[str] | None
_MISNAMED = ("harnesscheck.yml", ".harnesscheck.yaml", ".harnesscheck.yml")


def given_claims(file: ClaimsFile) -> Declared:
    """What `--claims` names, and nothing of the target's own."""
    return _parsed(Path(file).name, _text(Path(file))) if file else Declared()


def own_claims(snapshot: Snapshot, file: ClaimsFile = None, records: Path | None = None, folder: str = "") -> Declared:
    """The file beside the records, or else at the root, with what `--claims` adds. `folder` is the records' place."""
    home = records and (records if records.is_dir() else records.parent)
    if home and (home / CLAIMS_FILE).exists():
        name, text = folder + CLAIMS_FILE, _text(home / CLAIMS_FILE)
    elif CLAIMS_FILE in snapshot:
        name, text = CLAIMS_FILE, _text_in(snapshot, CLAIMS_FILE)
    elif misnamed := [name for name in _MISNAMED if name in snapshot or (home and (home / name).exists())]:
        if not (file and Path(file).name in misnamed):
            raise HarnesscheckError(f"{misnamed[0]} would not be read: rename it to {CLAIMS_FILE}")
        return given_claims(file)
    else:
        return given_claims(file)
    return _parsed(name, text) | given_claims(file if file and _text(Path(file)) != text else None)


def with_claims(program: Program, report: Report, declared: Declared, ran: Collection[str]) -> Report:
    """Adds the claims and their findings, and sets aside what is acknowledged. `ran` are the rules that looked."""
    from harnesscheck.rules.claims.acknowledging import acknowledge, stale
    from harnesscheck.rules.claims.claim import claim_findings, decide, unknown_roles

    results = tuple(decide(program, claim) for claim in declared.claims)
    kept, accepted = acknowledge(program, report.findings, declared.acknowledged)
    unused = stale(program, report.findings, [each for each in declared.acknowledged if each.rule in ran])
    findings = (*claim_findings(declared.claims, results), *kept, *unused, *unknown_roles(program, declared))
    return replace(
        report, findings=blockers_first(findings), claims=results, suppressed=(*report.suppressed, *accepted)
    )


def claims_schema() -> str:
    """The JSON Schema of `harnesscheck.yaml`."""
    from harnesscheck.rules.claims.claim import FORMS
    from harnesscheck.sources.claims import json_schema

    return json_schema(FORMS)


def _parsed(name: str, text: str) -> Declared:
    from harnesscheck.rules.claims.claim import FORMS
    from harnesscheck.sources.claims import read_claims

    declared = read_claims(name, text, FORMS)
    for entry in declared.acknowledged:
        if entry.rule not in built_in():
            hint = did_you_mean(entry.rule, built_in())
            raise HarnesscheckError(f"{name}:{entry.at.line}: `{entry.rule}` is not a rule about the source.{hint}")
    return replace(declared, texts=(text,))


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise HarnesscheckError(f"could not read {file}: {error.strerror}") from error
    if len(data) > LARGEST_FILE:
        raise HarnesscheckError(f"{file} is {TOO_LARGE}")
    return _text_in(MemorySnapshot({file.name: data}), file.name)


def _text_in(snapshot: Snapshot, path: str) -> str:
    try:
        return snapshot.text(path)
    except UnreadableError as error:
        raise HarnesscheckError(f"could not read {path}: {error}") from error
