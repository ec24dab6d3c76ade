"""local-path"""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.library import RESULTS, pages
from harnesscheck.rules.registry import rule
from harnesscheck.sources.pages import Page
from harnesscheck.types.findings import Finding, limit

_HOME = re.compile(r"(?:(?<![\w.~})-])/(?:Users|home)/|\b[A-Z]:\\+Users\\+)([\w.-]+)[/\\][^\s`'\")<>]+")
_NOBODY = re.compile(
    r"(my|your|some|the|test|example|ec2|app)?[_-]?(user|name|username|login)?\d*|you|me|x+|\.+|foo|alice|bob|jane|john"
    r"|agent|ubuntu|runner|node|jovyan|sandbox|coder|vscode|claude|admin|dev|data|work\w*|shared|linuxbrew|\w*[_-]?user",
    re.IGNORECASE,
)
_CITES = re.compile(r"\b(report|results?|evidence|traces?|logs?|artifacts?|outputs?|runs?|sources?)\b", re.IGNORECASE)
_NOT_EVIDENCE = re.compile(r"access root|source\.path|\be\.g\.|for example|such as", re.IGNORECASE)


@rule("local-path")
def local_path(program: Program) -> Iterator[Finding]:
    """A report's evidence is a path in someone's home directory."""
    for page in pages(program):
        if ("/home/" in page.text or "Users" in page.text) and (cited := dict(_home_paths(page))):
            first = next(iter(cited.values()))
            yield limit(
                f"The page cites `{first}`, which exists only on its author's machine",
                *(page.at(line) for line in list(cited)[:5]),
                withhold="that a reader can check what rests on it.",
            )


def _is_personal(path: re.Match[str]) -> bool:
    """Containers keep working folders directly under `/home`, and a person's project lies deeper."""
    return not _NOBODY.fullmatch(path[1]) and (not path[0].startswith("/home/") or path[0].count("/") > 3)


def _home_paths(page: Page) -> Iterator[tuple[int, str]]:
    """Those that a link leads to, or that a report names outside its examples of code."""
    lines = [(n, line) for n, line in enumerate(page.text.split("\n"), 1) if "/home/" in line or "Users" in line]
    found = [(n, path) for n, line in lines for path in _HOME.finditer(line) if _is_personal(path)]
    passages = [each for each in page.passages() if each.kind != "code"] if found else []
    prose = {line: each for each in passages for line in range(each.line, each.line_at(len(each.text)) + 1)}
    for number, path in found:
        if (passage := prose.get(number)) and not _NOT_EVIDENCE.search(passage.text):
            is_link = re.search(r"(\]\(<?|href=.)(file://)?$", path.string[: path.start()])
            is_report = RESULTS.search(" ".join((page.path, *passage.headings, passage.text.partition(path[0])[0])))
            if is_link or (is_report and _CITES.search(" ".join((passage.text, *passage.headings[-1:])))):
                yield number, path[0].rstrip(".,;:")
