"""A project's own settings: `[tool.harnesscheck]` in its pyproject.toml."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

import msgspec

from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.findings import Level
from harnesscheck.types.suggestions import did_you_mean

FILE = "pyproject.toml"
WHERE = f"[tool.harnesscheck] in {FILE}"


class Settings(msgspec.Struct, frozen=True, rename="kebab"):
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # patterns, as in .gitignore
    records: tuple[str, ...] = ()
    fail_on: Level = Level.BLOCKER

    def excluder(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(self.exclude).match_file
        except (ValueError, re.error) as error:
            raise HarnesscheckError(f"`exclude` of {WHERE}: {error}") from error


def read_settings(snapshot: Snapshot) -> Settings:
    try:
        table = settings_table(snapshot)
    except UnreadableError as error:
        raise HarnesscheckError(f"{FILE}: {error}") from error
    keys = Settings.__struct_encode_fields__
    for key in table if isinstance(table, dict) else ():
        if key not in keys:
            hint = did_you_mean(key, keys) or f" The keys are: {', '.join(keys)}."
            raise HarnesscheckError(f"{WHERE} has an unknown key, `{key}`.{hint}")
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        shape = '`fail-on` is "blocker" or "limit", and the other keys are lists of strings'
        raise HarnesscheckError(f"{WHERE}: {str(error).replace('`$.', '`')}. {shape}.") from error


def settings_table(snapshot: Snapshot) -> Any:
    """The table as it was written, or an empty one."""
    for entry in snapshot.passed_over:
        if entry.path == FILE:
            raise UnreadableError(f"{entry.reason}, which is not followed")
    try:
        tools = tomllib.loads(snapshot.text(FILE)).get("tool") if FILE in snapshot else None
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"not valid TOML: {error}") from error
    return tools.get("harnesscheck", {}) if isinstance(tools, dict) else {}
