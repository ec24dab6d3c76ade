"""Keeps `-o` from destroying what a command reads."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.records import MANIFEST, VERIFICATION_MARK

_OPENING = re.compile(
    r'\A(# harnesscheck \w+: |\{\s*"schema": \d+,\s*"(command|subject)"|digraph |flowchart )'
    r'|^<meta name="generator" content="harnesscheck">|"driver": \{\s*"name": "harnesscheck"',
    re.MULTILINE,
)
_PLAIN_REPORT = re.compile(r"Analysed [\d,]+ Python files?, ")  # which a page or a script may well quote
_QUOTING = (".py", ".md", ".mdx", ".rst", ".html", ".ipynb", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".sh")


def refuse_to_overwrite(output: Path | None, arguments: Mapping[str, Any]) -> None:
    """Among a command's inputs, only an earlier report of ours may be replaced."""
    if output is None:
        return
    file = _real(output)
    named = [arguments.get("claims"), arguments.get("baseline"), *arguments.get("rule_files", ())]
    if file in map(_real, filter(None, named)):
        raise HarnesscheckError(f"{output} is an input of this command. Write the report to another file.")
    if records := arguments.get("records"):
        beside = file.parent == _real(records) and (file.suffix.lower() in (".md", ".yaml") or file.name == MANIFEST)
        if (beside or file == _real(records)) and _would_be_lost(file):
            raise HarnesscheckError(f"{output} is one of the records. Write the report to another file.")
    if target := arguments.get("target") or arguments.get("source"):
        root = _real(target)
        if file.is_relative_to(root) and _would_be_lost(file):
            raise HarnesscheckError(f"{output} is a file of the target, and not a report. Write to another file.")
        is_inside = any(_real(folder) == root for folder in Path(os.path.abspath(output)).parents)
        if is_inside and not file.is_relative_to(root):
            raise HarnesscheckError(f"{output} leads out of the target through a link. Write to another file.")


def existing_text(file: Path | None) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file and file.is_file() else ""
    except OSError as error:
        raise HarnesscheckError(f"could not read {file}: {error.strerror}") from error


def _would_be_lost(file: Path) -> bool:
    text = existing_text(file)
    if _OPENING.search(text, 0, 600) or (text.startswith("---") and f"\n{VERIFICATION_MARK}" in text):
        return False
    if not text:  # as `mktemp` leaves it; but an empty `__init__.py` means something
        return file.suffix == ".py" and file.exists()
    return file.suffix.lower() in _QUOTING or not _PLAIN_REPORT.search(text)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
