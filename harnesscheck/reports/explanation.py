"""The rules' pages, for a terminal."""

from collections.abc import Iterator

from harnesscheck.reports.catalogue import families, gist
from harnesscheck.reports.styled import PYTHON, Line, join, wrapped
from harnesscheck.rules.pages import Page
from harnesscheck.sources.markdown import Markdown


def list_rules(colour: bool) -> str:
    lines: list[Line] = []
    for title, pages in families().items():
        lines.append([(title, "bold underline")])
        for page in pages:
            lines += wrapped([(f"  {page.rule:<22}", "bold")], gist(page))
        lines.append([])
    return join([*lines, [("`harnesscheck explain RULE` shows how to fix one, with examples.", "dim")]], colour)


def explain(page: Page, colour: bool) -> str:
    return join(list(_blocks(page))[:-1], colour)


def _blocks(page: Page) -> Iterator[Line]:
    for block in Markdown(page.text).blocks:
        if block.kind == "heading":
            yield [(block.text, "bold underline" if block.level == 1 else "bold")]
        elif block.kind == "code":
            language, _, path = block.info.partition(" ")
            if path:
                yield [("  --> ", "bold blue"), (path, "")]
            for line in block.text.expandtabs(4).splitlines():
                yield [("   | ", "bold blue"), (line, PYTHON if language == "python" else "")]
        else:
            yield from wrapped([("- " * block.opens_item, "")], block.text.replace("\n", " "))
        yield []
