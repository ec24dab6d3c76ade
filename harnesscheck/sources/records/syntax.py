"""The small notations inside a record's text: ids, labelled fields, attributions and GitHub addresses."""

import re
from urllib.parse import unquote

from harnesscheck.types.records import ANALYSTS, Citation, Ranges

_KIND = "CMP|OBJ|RTE|CLM|ABS|BAP"
_NAMED = rf"(?:RT|MEM|EPI|WF)-(?:{_KIND})-[a-z][a-z0-9]*(?:-[a-z][a-z0-9]*){{0,2}}"
RECORD_ID = re.compile(rf"(?<![\w-])(?:{_NAMED}|(?:(?:RT|MEM|EPI|WF)-)?(?:{_KIND})-\d+)(?![\w-])")
LIKE_AN_ID = re.compile(rf"(?:[A-Z]+-)?(?:{_KIND})-\S+|(?:RT|MEM|EPI|WF)-[A-Z]{{3}}-\S+", re.IGNORECASE)
SOURCE_ID = re.compile(r"(?<![\w-])SRC-\d+(?!\w)")
COMMIT = re.compile(r"\b[0-9a-f]{40}\b")

_RANGES = r"\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*"
RANGED_PATH = re.compile(rf"([\w./-]+\.[A-Za-z]\w*):({_RANGES})")
_LOCAL = re.compile(rf"`([^`]+?)(?::({_RANGES}))?`(?:\s*@\s*`([^`]+)`)?")
_URL = re.compile(r"https?://[^\s<>()`\"']+")
_GITHUB = re.compile(
    r"(https?://github\.com/[^/]+/[^/]+)/(?:blob|tree)/([0-9a-f]{7,40})/([^#?]+?)/?"
    r"(?:\?[^#]*)?(?:#L(\d{1,9})(?:C\d+)?(?:-L(\d{1,9})(?:C\d+)?)?|#.*)?",
    re.IGNORECASE,
)
_STATUS = re.compile(r"((?:[\w-]+ )*)conclusion status:\s*(.*)", re.IGNORECASE)


def kind_of(record_id: str) -> str:
    return next(part for part in record_id.split("-") if len(part) == 3 and part in _KIND)


def home_of(record_id: str) -> str:
    """The member that must declare it. The earliest runtime ids had no prefix."""
    return ANALYSTS.get(record_id.partition("-")[0], "runtime.md")


def answer_to(label: str, text: str) -> str | None:
    """What follows `label:`, if the text is that field, in any letter case."""
    name, colon, answer = text.partition(":")
    return answer.strip() if colon and name.strip().lower() == label.lower() else None


def conclusion_status(text: str) -> tuple[str, str] | None:
    """The layer and the value, if the line is a status field."""
    found = _STATUS.fullmatch(text.strip())
    return (found[1].strip().lower(), found[2].strip("` ")) if found else None


def attribution(text: str) -> Citation:
    """What follows `> ---`. The path is empty if it names no source."""
    local, url = _LOCAL.search(text), _URL.search(text)
    if local and (local[3] or not url):
        return Citation(local[1], parse_ranges(local[2] or ""), local[3] or "")
    address = url[0].rstrip(".,;") if url else ""
    return github_citation(address) or Citation(address, repository=address)


def github_citation(url: str) -> Citation | None:
    found = _GITHUB.fullmatch(url)
    if not found:
        return None
    ranges = ((int(found[4]), int(found[5] or found[4])),) if found[4] else ()
    return Citation(unquote(found[3]), ranges, found[2].lower(), found[1])


def parse_ranges(text: str) -> Ranges:
    ends = [part.split("-") for part in text.split(",") if part]
    return tuple((int(each[0]), int(each[-1])) for each in ends)


def same_repository(one: str, other: str) -> bool:
    def plain(address: str) -> str:
        return address.lower().partition("://")[2].removesuffix("/").removesuffix(".git")

    return plain(one) == plain(other)


def same_commit(one: str, other: str) -> bool:
    return min(len(one), len(other)) >= 7 and (one.startswith(other) or other.startswith(one))


def guarantee_strengths(text: str) -> list[str]:
    """What follows each `strength:` label, to the end of its sentence, less any strength that it denies."""
    labelled = re.findall(r"(?:^|[.;,] |guarantee )strength: ([^.]{1,200})", text.lower().replace("`", ""))
    return [re.split(r",? (?:not|rather than) ", stated.replace("-", " "))[0].strip() for stated in labelled]
