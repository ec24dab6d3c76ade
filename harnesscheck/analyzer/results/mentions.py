"""What the checks of docs against source share: which text is current, and which paths exist or will."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import Struct

from harnesscheck.analyzer.flow.files import accesses
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.results.library import describes_present
from harnesscheck.analyzer.results.manual import owns_its_folder
from harnesscheck.sources.ignored import ignore_rules
from harnesscheck.sources.markdown import Block
from harnesscheck.sources.pages import MARKDOWN, Page
from harnesscheck.sources.usage import links, rough_blocks
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_PLACEHOLDER = re.compile(
    r"[<>{}$*\[\]~…]|\.\.\.|path/to|(?<![a-z])(my|your|foo|bar|xx+|some|new|custom|name|script|other)(?![a-z])"
    r"|(?<![\w-])example(?![a-z])",
    re.IGNORECASE,
)
_NOT_CURRENT = re.compile(
    r"(?i)\b(before|old|previous(ly)?|deprecated|removed|no longer|future|planned|wrong|bad)\b|❌"
)
_SHOWN = (*MARKDOWN, ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".ipynb", ".rst")
_DESTINATION = re.compile(r"\](?:\(<?|: )(?![a-z]+:|#|/)([^\s)>#?]+)")


class Drift(Struct, frozen=True):
    kind: str  # plural: "paths", "flags"
    cause: str  # the same wherever the docs repeat it
    at: Evidence
    text: str  # completes "The page ..."
    source: Evidence | None = None
    subject: str = ""


def confirmed(check: Callable[[Iterable[Block]], Iterator[Drift]], page: Page) -> Iterator[Drift]:
    """Most pages have no drift, and a rough cut at their fences shows that much sooner than parsing them."""
    if any(check(rough_blocks(page.text))):
        yield from check(current_blocks(page))


def current_blocks(page: Page) -> Iterator[Block]:
    """Without roadmaps and changelogs, or code that is introduced as old or wrong."""
    lead = ""
    for block in page.markdown.blocks:
        comments = re.findall(r"#.*", block.text) if block.kind == "code" else []
        outdated = block.kind == "code" and _NOT_CURRENT.search(" ".join((lead[:40], *(x[:24] for x in comments))))
        if not outdated and all(map(describes_present, block.headings[1:])):
            yield block
        lead = block.text


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def exists(program: Program, path: str) -> bool:
    """As a file or a folder, or perhaps behind a link or in a submodule."""
    unknown = (entry.path.rstrip("/") for entry in program.snapshot.passed_over)
    return path in program.snapshot or path in _folders(program) or any(f"{path}/".startswith(f"{x}/") for x in unknown)


def is_created(program: Program, path: str) -> bool:
    """Whether the harness writes it, or git is told to expect it."""
    name = posixpath.basename(path)
    if _is_ignored(program, path):
        return True
    if not _is_spelt_in_code(program, name):
        return False
    if name.endswith(_SHOWN):  # code has little reason to name a page or an image but to write it
        return name.lower() not in ("readme.md", "index.md")
    return any(fnmatchcase(name, each.rpartition("/")[2]) or f"/{path}/" in f"/{each}" for each in _written(program))


def _is_spelt_in_code(program: Program, name: str) -> bool:
    """Whole, or as the fixed end of a template such as `f"run_{n}.json"`."""
    cuts = [found.start() for found in re.finditer("[_-]", name)]
    starts = [name[: cut + 1] for cut in cuts if f".{name.rpartition('.')[2]}" in _path_parts(program)]
    return not _path_parts(program).isdisjoint((name, *starts, *(name[cut:] for cut in cuts)))


@once
def _path_parts(program: Program) -> set[str]:
    return set("/".join(program.names("const")).split("/"))


def link_drift(program: Program, page: Page) -> Iterator[Drift]:
    destinations = _DESTINATION.findall(page.text) if owns_its_folder(program, page) else ()
    suspects = {found for found in destinations if _missing_target(program, page, found)}
    for block in current_blocks(page) if suspects else ():
        for line, link in links(page.markdown, block) if "]" in block.text else ():
            written = unquote(re.split("[#?]", link)[0])
            if written in map(unquote, suspects) and (target := _missing_target(program, page, written)):
                yield Drift("paths", target, page.at(line), f"links to `{written}`, which does not exist", None, target)


def _missing_target(program: Program, page: Page, link: str) -> str:
    link = re.sub(r":\d[\d-]*$", "", unquote(link))
    target = posixpath.normpath(posixpath.join(posixpath.dirname(page.path), link))
    stem, extension = posixpath.splitext(target)
    if exists(program, target) or exists(program, posixpath.normpath(link)) or target.startswith("..") or target == ".":
        return ""
    # A site's generator makes addresses of its own, and a word with no slash or extension is a stand-in.
    in_site = re.search(r"(^|/)(docs?|site|website|content)/", page.path) or not page.path.endswith(".md")
    is_address = extension == ".html" or re.match(r"[\w.-]+\.(com|org|net|edu|dev|ai|io)(/|$)|.*@", link)
    if is_address or is_placeholder(link) or (not extension and (in_site or ("/" not in link and not link.isupper()))):
        return ""
    sources = (*MARKDOWN, ".ipynb", ".rst") if in_site and extension in MARKDOWN else ()
    return "" if any(stem + each in program.snapshot for each in sources) or is_created(program, target) else target


@once
def _folders(program: Program) -> set[str]:
    paths = (*program.snapshot.paths, *(entry.path for entry in program.snapshot.passed_over))
    found = {path.rpartition("/")[0] for path in paths}
    return {"/".join(parts[:depth]) for each in found for parts in [each.split("/")] for depth in range(len(parts) + 1)}


@once
def _written(program: Program) -> list[str]:
    files = {access.file for access in accesses(program) if access.mode == "writes"}
    return sorted(file for file in files if posixpath.splitext(posixpath.basename(file))[0].strip("*._- "))


def _is_ignored(program: Program, path: str) -> bool:
    parts = path.split("/")
    for depth in range(len(parts)):
        rules = _ignore_rules(program, "/".join([*parts[:depth], ".gitignore"]))
        if rules and any(rules.match_file("/".join(parts[depth:]) + end) for end in ("", "/")):
            return True
    return False


@once_each
def _ignore_rules(program: Program, path: str) -> "GitIgnoreSpec | None":
    try:
        return ignore_rules(program.snapshot.read(path))
    except UnreadableError:
        return None
