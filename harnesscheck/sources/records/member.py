"""Reads one Markdown file into lines, records, quotations, code spans and links."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from harnesscheck.sources.data import yaml_node
from harnesscheck.sources.markdown import Block, Markdown, Span, unix_lines
from harnesscheck.sources.records import syntax
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.records import Line, Link, Member, Mention, Quote, Record

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s|$)")
_DASHED_ATTRIBUTION = re.compile(r"\s*>\s*[—–]-?\s*(`[^`]+\.\w[^`]*`|https?://github\.com/)")
_CONTEXT = 600  # characters of its sentence that are kept on each side of a code span
# `SRC-1`, then only other code spans, punctuation and joining words.
_AFTER_SOURCE = re.compile(r"(SRC-\d+)(?:`[^`]*`|[\s,:;(`]|\band\b|\bin\b|\bat\b|\bimplementation\b)*+$")


def read_member(name: str, data: bytes) -> Member:
    try:
        raw = unix_lines(data.decode("utf-8-sig")).split("\n")
    except UnicodeDecodeError as error:
        raise UnreadableError(f"not UTF-8 (byte {error.start}); save it as UTF-8") from error
    # Quoted source is not Markdown: it can hold headings, ids and fences of its own.
    document = Markdown("\n".join("" if _is_quoted(line) else line for line in raw).replace("\xa0", " "))
    reader = _Reader(name, raw, document)
    for block in document.blocks:
        reader.read(block)
    try:
        front, front_error = scalars(document.front_matter, first_line=2), ""
    except UnreadableError as error:
        front, front_error = {}, str(error)
    return Member(
        name=name,
        data=data,
        raw=tuple(raw),
        front=front,
        front_error=front_error,
        fragments=frozenset(document.anchors()),
        lines=tuple(reader.lines),
        records=tuple(reader.records()),
        quotes=tuple(reader.quotes()),
        mentions=tuple(reader.mentions),
        links=tuple(reader.links),
    )


def scalars(text: str, first_line: int = 1) -> dict[str, str]:
    """A YAML mapping's values as they were typed, by dotted key: a bare hash is not a number."""
    root = yaml_node("\n" * (first_line - 1) + text, strict=True)
    if root is not None and root.id != "mapping":  # type: ignore[attr-defined]
        raise UnreadableError("not a YAML mapping")
    found: dict[str, str] = {}
    pending = [("", root)] if root else []
    for prefix, node in pending:
        for key, value in node.value:
            if value.id == "mapping":
                pending.append((f"{prefix}{key.value}.", value))
            elif value.id == "scalar":
                found[f"{prefix}{key.value}"] = "" if value.tag.endswith(":null") else value.value
    return found


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


class _Reader:
    def __init__(self, name: str, raw: list[str], document: Markdown) -> None:
        self.name, self.raw, self.document = name, raw, document
        self.lines: list[Line] = []
        self.mentions: list[Mention] = []
        self.links: list[Link] = []
        self.fenced: set[int] = set()
        self.record = self.section = ""

    def read(self, block: Block) -> None:
        if block.kind == "code" and block.fenced:
            self.fenced.update(range(block.line, block.end_line + 1))
            return
        pieces = [self.document.spans(text) for text in block.cells or [block.text.rstrip()]]
        texts = ["".join(map(_written, spans)) for spans in pieces]
        if block.kind == "heading":
            self.section = texts[0] if block.level == 2 else self.section
            named = syntax.RECORD_ID.match(texts[0].replace("`", "").removeprefix("On "))
            self.record = named[0] if named and block.level == 4 else ""
        cells = tuple(texts) if block.cells else ()
        for number, text in enumerate(" | ".join(texts).split("\n"), block.line):
            place, opens = (self.name, number, self.record), number == block.line
            raw = self.raw[min(number, len(self.raw)) - 1]
            self.lines.append(Line(*place, text, raw, self.section, block.level, opens, cells, block.header))
        for spans, text in zip(pieces, texts, strict=True):
            self._read_spans(block.line, spans, text.replace("\n", " "))

    def _read_spans(self, line: int, spans: list[Span], text: str) -> None:
        start = 0
        for span in spans:
            end = start + len(_written(span))
            if span.kind == "code" and span.link is None:
                before = _SENTENCE_END.split(text[max(start - _CONTEXT, 0) : start])[-1]
                after = _SENTENCE_END.split(text[end : end + _CONTEXT])[0]
                source = _AFTER_SOURCE.search(before)
                place = self.name, line + span.offset, self.record
                self.mentions.append(Mention(*place, span.text, before, after, source[1] if source else ""))
            start = end
        for target, group in groupby(spans, lambda span: span.link if span.kind != "image" else None):
            inside = list(group)
            if target is not None:
                place, label = (self.name, line + inside[0].offset, self.record), "".join(s.text for s in inside)
                self.links.append(Link(*place, label, target, syntax.github_citation(target)))
                continue
            for span in inside:  # GitHub makes a link of a bare address
                for word in span.text.split() if span.kind == "text" else ():
                    if cited := syntax.github_citation(url := word.strip("().,;:")):
                        self.links.append(Link(self.name, line + span.offset, self.record, "", url, cited))

    def records(self) -> Iterator[Record]:
        for index, heading in enumerate(self.lines):
            if heading.level and heading.record and not heading.text.startswith("On "):
                body = list(takewhile(lambda line: not line.level, self.lines[index + 1 :]))
                following = index + len(body) + 1
                end = self.lines[following].line - 1 if following < len(self.lines) else len(self.raw)
                statuses = [(line, *status) for line in body if (status := syntax.conclusion_status(line.text))]
                wholes = [syntax.answer_to("Part of", line.text) or "" for line in body]
                parents = [found[0] for text in wholes if (found := syntax.RECORD_ID.search(text))]
                identity = heading.record, syntax.kind_of(heading.record), self.name, heading.line, end
                yield Record(*identity, (heading, *body), tuple(statuses), tuple(parents))

    def quotes(self) -> Iterator[Quote]:
        headings = {line.line: line.record for line in self.lines if line.level}
        record = ""
        run: list[str] = []
        for number, line in enumerate(self.raw, 1):
            record = headings.get(number, record)
            text = line.lstrip()[1:]
            if number in self.fenced or not _is_quoted(line):
                run = []
            elif not (text.lstrip().startswith("---") or self._closes_with_dash(number)):
                run.append(text.removeprefix(" "))
            else:
                yield Quote(self.name, number, record, "\n".join(run), syntax.attribution(text))
                run = []

    def _closes_with_dash(self, number: int) -> bool:
        """Editors turn `---` into a dash, and the quotation must not go unchecked for that."""
        is_last = not any(map(_is_quoted, self.raw[number : number + 1]))
        return is_last and bool(_DASHED_ATTRIBUTION.match(self.raw[number - 1]))


def _written(span: Span) -> str:
    return f"`{span.text}`" if span.kind == "code" else span.text
