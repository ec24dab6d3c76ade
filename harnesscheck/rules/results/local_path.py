"""local-path"""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.library import RESULTS, describes_present, pages
from harnesscheck.analyzer.results.manual import is_hidden, manual
from harnesscheck.rules.registry import rule
from harnesscheck.sources.pages import Page
from harnesscheck.types.findings import Evidence, Finding, limit

_HOME = re.compile(r"(?:(?<![\w.~})-])/(?:Users|home)/|\b[A-Z]:\\+Users\\+)([\w.-]+)[/\\][^\s`'\")<>]+")
_NOBODY = re.compile(
    r"(my|your|some|the|test|example|ec2|app)?[_-]?(user|name|username|login)?\d*|you|me|x+|\.+|foo|alice|bob|jane|john"
    r"|agent|ubuntu|runner|node|jovyan|sandbox|coder|vscode|claude|admin|dev|data|work\w*|shared|linuxbrew|\w*[_-]?user",
    re.IGNORECASE,
)
# What comes just before the path: "Report file: ", "the traces are in ".
_CITES = re.compile(
    r"\b(report|results?|evidence|traces?|logs?|artifacts?)( (file|folder|directory|path)s?)?"
    r"(:|( (is|are|was|were))?( (saved|stored|kept))? (in|at|under))\s*$",
    re.IGNORECASE,
)
_NOT_EVIDENCE = re.compile(r"access root|source\.path|\be\.g\.|for example|such as", re.IGNORECASE)


@rule("local-path")
def local_path(program: Program) -> Iterator[Finding]:
    """A report's evidence is a path in someone's home directory."""
    by_account: dict[str, dict[Evidence, str]] = {}
    for page in pages(program):
        if ("/home/" in page.text or "Users" in page.text) and not is_hidden(page.path):
            for line, path in _home_paths(program, page):
                by_account.setdefault(path[1], {}).setdefault(page.at(line), path[0].rstrip(".,;:"))
    for cited in by_account.values():
        yield limit(
            f"The page cites `{next(iter(cited.values()))}`, which exists only on its author's machine",
            *list(cited)[:5],
            withhold="that a reader can check what rests on it.",
        )


def _is_personal(path: re.Match[str]) -> bool:
    """Containers keep working folders directly under `/home`, and a person's project lies deeper."""
    return not _NOBODY.fullmatch(path[1]) and (not path[0].startswith("/home/") or path[0].count("/") > 3)


def _home_paths(program: Program, page: Page) -> Iterator[tuple[int, re.Match[str]]]:
    """Those that a link of the manual leads to, or that a report gives as the place of its evidence."""
    lines = [(n, line) for n, line in enumerate(page.text.split("\n"), 1) if "/home/" in line or "Users" in line]
    found = [(n, path) for n, line in lines for path in _HOME.finditer(line) if _is_personal(path)]
    passages = [each for each in page.passages() if each.kind != "code"] if found else []
    prose = {line: each for each in passages for line in range(each.line, each.line_at(len(each.text)) + 1)}
    for number, path in found:
        if (passage := prose.get(number)) and not _NOT_EVIDENCE.search(passage.text):
            is_link = re.search(r"(\]\(<?|href=.)(file://)?$", path.string[: path.start()])
            before = passage.text.partition(path[0])[0]
            is_report = RESULTS.search(" ".join((page.path, *passage.headings, before)))
            is_cited = is_report and _CITES.search(before) and describes_present(page.path)
            if page in manual(program) if is_link else is_cited:
                yield number, path
