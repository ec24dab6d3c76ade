"""What each rule means, from its page: for `explain`, docs/rules.md, SARIF and the HTML report."""

from collections.abc import Iterable

from harnesscheck.reports.markup import table
from harnesscheck.rules.pages import Page, page_files, read_page
from harnesscheck.sources.markdown import Markdown

_FAMILIES = {"code": "Code", "results": "Docs and stored results", "records": "Records", "claims": "Claims"}
_INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from the page beside each rule, in harnesscheck/rules/. Edit those. -->

`harnesscheck explain RULE` prints the same text. An example that **fires** has the fault, and `# <--` marks its
evidence. A **quiet** one is the nearest correct code. A **decoy** has the fault, with the fix only in a comment or an
unused string. The test suite runs them.
"""


def pages_of(rules: Iterable[str]) -> dict[str, Page]:
    """A rule of one's own has no page."""
    files = page_files()
    return {rule: read_page(files[rule]) for rule in dict.fromkeys(rules) if rule in files}


def gist(page: Page) -> str:
    return page.description.partition("\n")[0].partition(". ")[0].removesuffix(".") + "."


def families() -> dict[str, list[Page]]:
    found: dict[str, list[Page]] = {title: [] for title in _FAMILIES.values()}
    for file in page_files().values():
        found.setdefault(_FAMILIES.get(file.parent.name, file.parent.name.title()), []).append(read_page(file))
    return {title: pages for title, pages in found.items() if pages}


def manual() -> str:
    """Every page in one Markdown document."""
    grouped = families()
    parts = [_INTRODUCTION.rstrip()]
    for title, pages in grouped.items():
        parts.append(table((title, "Fires when"), ((f"[`{page.rule}`](#{page.rule})", gist(page)) for page in pages)))
    parts += [_demoted(page) for pages in grouped.values() for page in pages]
    return "\n\n".join(parts) + "\n"


def _demoted(page: Page) -> str:
    """The page one level down, with each example's file named above its fence, where GitHub shows it."""
    lines = page.text.rstrip().split("\n")
    for block in Markdown(page.text).blocks:
        if block.kind == "heading":
            lines[block.line - 1] = f"## {page.rule}" if block.level == 1 else f"#{lines[block.line - 1]}"
        elif block.fenced and " " in block.info:
            path = block.info.split()[-1]
            lines[block.line - 1] = f"`{path}`\n\n{lines[block.line - 1].removesuffix(path).rstrip()}"
    return "\n".join(lines)
