"""Stored gradings: what a file's place says about its run, and what the file says about its assertions."""

import re
from typing import Any

from msgspec import Struct

from harnesscheck.types.errors import UnreadableError

ARM = re.compile(
    r"(?:(?P<family>.+?)[_-])??(?P<arm>with(?:out)?[_-]skills?|(?:no|old|new)[_-]skills?|baseline)", re.IGNORECASE
)
_GRADING = re.compile(r"(?:(.+)[_.-])?grading\.json", re.IGNORECASE)
_RUN = re.compile(r"(?:run|trial)[_-]?(\d+)", re.IGNORECASE)
_VERDICTS = {"true": True, "pass": True, "passed": True, "1": True, "false": False, "fail": False, "failed": False}
_VERDICTS |= {"0": False, "yes": True, "no": False}


class Place(Struct, frozen=True, order=True):
    folder: str  # the experiment's, ending in `/` unless it is the root
    arm: str
    eval: str
    run: str


class Assertion(Struct, frozen=True):
    text: str
    passed: bool | None  # None when it was not exercised
    role: str  # "discriminating" or "regression", where declared
    keys: tuple[str, int]


def place_of(path: str) -> Place | None:
    """Reads `EVAL/ARM/[RUN/]grading.json`, `ARM/EVAL/[RUN/]grading.json` and `ARM/EVAL-grading.json`."""
    *folders, name = path.split("/")
    named = _GRADING.fullmatch(name)
    if not named:
        return None
    parts = [*folders, *filter(None, [named[1]])]
    run = next((found for part in parts[-2:] if (found := _RUN.fullmatch(part))), None)
    if run:
        parts.remove(run[0])
    for arm, other in ((-1, -2), (-2, -1)):
        if len(parts) >= 2 and ARM.fullmatch(parts[arm]):
            folder = "".join(f"{part}/" for part in parts[:-2])
            return Place(folder, arm_name(parts[arm]), eval_name(parts[other]), run[1].lstrip("0") if run else "1")
    return None


def arm_name(text: str) -> str:
    return re.sub(r"-(?=(with(out)?|no|old|new)[_-]skill|skill|baseline)", "_", text.lower())


def eval_name(value: object) -> str:
    """`eval-7`, `eval_07` and 7 are one eval."""
    return re.sub(r"^(?:eval[_-]?)?0*(\d+)$", r"eval-\1", str(value).lower())


def assertions_of(value: Any) -> list[Assertion]:
    names = {key.lower(): key for key in value} if isinstance(value, dict) else {}
    key = next((names[name] for name in ("expectations", "assertions", "assertion_results") if name in names), None)
    if key is None or not isinstance(value[key], list):
        raise UnreadableError("a grading with no list of `expectations` or `assertions`")
    found = []
    for index, entry in enumerate(value[key]):
        fields = {name.lower(): each for name, each in entry.items()} if isinstance(entry, dict) else {}
        verdict = next((fields[name] for name in ("passed", "pass", "result", "status") if name in fields), "absent")
        word = str(verdict).strip().lower()
        if word not in (*_VERDICTS, "none", "null", "", "skipped", "n/a", "not_exercised"):
            raise UnreadableError(f"`passed` is {word} in entry {index + 1} of `{key}`; it must be true, false or null")
        text = next((fields[name] for name in ("text", "expectation", "assertion", "name", "id") if name in fields), "")
        role = str(fields.get("role", "")).lower()
        found.append(Assertion(str(text).strip() or f"#{index + 1}", _VERDICTS.get(word), role, (key, index)))
    return found
