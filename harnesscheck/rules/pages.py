"""A rule's page: the Markdown file beside it, whose examples are its tests, its `explain` and its docs.

After the title and the description come `## How to fix` and the examples. An example is a `## Fires: ...`,
`## Quiet: ...` or `## Decoy: ...` heading, and a fence for each file, opened with its language and path.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt


@dataclass(frozen=True)
class Example:
    kind: str  # "fires", "quiet" or "decoy"
    title: str
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    rule: str
    text: str
    description: str
    fix: str
    examples: tuple[Example, ...]


def page_files() -> dict[str, Path]:
    return {file.stem.replace("_", "-"): file for file in sorted(Path(__file__).parent.glob("*/*.md"))}


def read_page(file: Path) -> Page:
    text = file.read_text("utf-8")
    prose: dict[str, list[str]] = {"": [], "How to fix": []}
    examples: list[Example] = []
    heading = ""
    tokens = MarkdownIt().parse(text)
    for before, token in pairwise(tokens):
        if before.type == "heading_open" and before.tag == "h2":
            heading = token.content
            kind, _, title = heading.partition(": ")
            if title:
                examples.append(Example(kind.lower(), title))
        elif before.type == "paragraph_open" and heading in prose:
            prose[heading].append(token.content.replace("\n", " "))
        elif token.type == "fence" and heading not in prose:
            examples[-1].files[token.info.split()[-1]] = token.content
    description, fix = ("\n\n".join(paragraphs) for paragraphs in prose.values())
    return Page(file.stem.replace("_", "-"), text, description, fix, tuple(examples))
