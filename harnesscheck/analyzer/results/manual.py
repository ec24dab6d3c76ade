"""Which pages say how the harness is used today, and which of them speak for the files around them."""

import posixpath
import re
from contextlib import suppress

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.library import describes_present, pages
from harnesscheck.sources.pages import Page
from harnesscheck.types.errors import UnreadableError

_DOCS = re.compile(r"(^|/)(docs?|documentation|guides?|tutorials?)/", re.IGNORECASE)
_FRONT = re.compile(r"(^|/)(readme[^/]*|(skill|index)\.\w+)$", re.IGNORECASE)
_GUIDE = re.compile(r"(?i)usage|guide|quick.?start|started|install|tutorial|reference|faq|(?<![a-z])(cli|api)(?![a-z])")
_SITE = re.compile(r"mkdocs\.ya?ml|conf\.py|_quarto\.yml|(docusaurus|astro)\.config\.\w+|(docs|mint)\.json")
_PAGE_NAME = re.compile(r"\.(?:mdx?|qmd)\b")
# Written once, about one day's work, and not kept up.
_RECORD = re.compile(
    r"20\d\d-?[01]\d-?[0-3]\d|(^|[/_-])((dev|work)?logs?|journal|diary|research|reports?|reviews?|audits?|sprints?|runs)/"
    r"|(^|[/_-])(hand-?off|post-?mortem|retro(spective)?|prd|backlog|findings)[/_.-]",
    re.IGNORECASE,
)
_BANNER = re.compile(
    r"^\W*(status\W+)?(this \w+ is |note\W+)?(historical|superseded|archived|outdated|obsolete|deprecated)\b"
    r"|^\W*status\W+(draft|proposed|proposal|planned)\b|^[*> -]+date\W+20\d\d",
    re.IGNORECASE | re.MULTILINE,
)


@once
def manual(program: Program) -> list[Page]:
    """READMEs, pages beside code, and the docs that a reader is led to. Root first."""
    beside_code = {"", *(posixpath.dirname(path) for path in program.code.python_paths)}
    has_site = any(_SITE.fullmatch(path.rpartition("/")[2]) for path in program.snapshot.paths if path.count("/") < 4)
    found: list[Page] = []
    unlisted: dict[str, list[Page]] = {}
    borrowed = _borrowed(program)
    for page in (each for each in pages(program) if not each.path.startswith(borrowed) and _is_kept_up(each)):
        if posixpath.dirname(page.path) in beside_code or _FRONT.search(page.path):
            found.append(page)
        elif is_in_docs(page.path):
            name = posixpath.basename(page.path)
            (found if has_site or _GUIDE.search(name) else unlisted.setdefault(name, [])).append(page)
    for page in found:  # grows
        if unlisted and _PAGE_NAME.search(page.text):
            found += [each for name in list(unlisted) if name in page.text for each in unlisted.pop(name)]
    return sorted(found, key=lambda page: (page.path.count("/"), page.path))


def _borrowed(program: Program) -> tuple[str, ...]:
    """The folders that hold a copy of another project, going by a licence that is not the root's."""
    texts: dict[str, bytes] = {}
    for path in (each for each in program.snapshot.paths if each.rpartition("/")[2].startswith("LICEN")):
        with suppress(UnreadableError):
            texts[path] = program.snapshot.read(path).strip()
    own = {text for path, text in texts.items() if "/" not in path}
    return tuple(f"{posixpath.dirname(path)}/" for path, text in texts.items() if text not in own)


def is_in_docs(path: str) -> bool:
    return bool(_DOCS.search(path))


def is_hidden(path: str) -> bool:
    """Tools keep their own notes and logs in such folders."""
    return "/." in f"/{path}"


def _is_kept_up(page: Page) -> bool:
    is_past = _RECORD.search(page.path) or not describes_present(page.path) or _BANNER.search(page.text[:600])
    return not (page.is_html or is_hidden(page.path) or is_past)


def owns_its_folder(program: Program, page: Page) -> bool:
    """Whether a missing file shows anything. A page that was copied in, as data, comes without its neighbours."""
    docs = _DOCS.search(page.path)
    folder = page.path[: docs.start()] if docs else posixpath.dirname(page.path)
    return "/" not in folder or folder in _above_code(program)


@once
def _above_code(program: Program) -> set[str]:
    paths = (path.split("/") for path in program.code.python_paths)
    return {"/".join(parts[:depth]) for parts in paths for depth in range(len(parts))}
