"""Finds the sentence that a claim is bound to."""

import re

from harnesscheck.analyzer.claims.symbols import GoneError, UnknownError, tidy
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.sources.markdown import Markdown, unix_lines
from harnesscheck.sources.pages import HTML, MARKDOWN, Page, Passage
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence
from harnesscheck.types.suggestions import did_you_mean

_AS_TYPED = str.maketrans("‘’“”", "''\"\"")


def find_sentence(program: Program, file: str, text: str) -> Evidence:
    """In what a reader sees, so not in a comment. Markup, letter case and line breaks do not matter."""
    path = tidy(file)
    if path not in program.snapshot:
        raise GoneError(f"the source has no `{path}`.{did_you_mean(path, program.snapshot.paths)}")
    for wanted in dict.fromkeys((text, Markdown("").plain(text))):
        words = r"\s+".join(map(re.escape, wanted.translate(_AS_TYPED).split()))
        # "4 checks" is not in "24 checks", nor "0.7" in "0.78".
        pattern = re.compile(rf"(?:(?<!\w)(?<!\d[.,])|(?=\W)){words}(?:(?!\w|[.,]\d)|(?<=\W))", re.IGNORECASE)
        for passage in _passages(program, path) if words else ():
            if found := pattern.search(passage.text.translate(_AS_TYPED)):
                first, last = passage.line_at(found.start()), passage.line_at(found.end())
                return Evidence(path, first, last, excerpt=passage.text[found.start() : found.end()])
    raise GoneError(f'`{path}` does not say "{" ".join(text.split())}"')


@once_each
def _passages(program: Program, path: str) -> list[Passage]:
    try:
        text = program.snapshot.text(path)
    except UnreadableError as error:
        raise UnknownError(f"`{path}` could not be read: {error}") from error
    is_page = path.lower().endswith((*MARKDOWN, *HTML))
    return Page(path, text).passages() if is_page else [Passage("prose", 1, unix_lines(text))]
