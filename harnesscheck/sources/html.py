"""HTML as a tree of elements that know their lines."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from msgspec import Struct

from harnesscheck.sources.tables import Row

INLINE = {"a", "b", "br", "code", "del", "em", "font", "i", "img", "kbd", "mark", "small", "span", "strong"}
INLINE |= {"sub", "sup", "abbr", "ins", "s", "samp", "time", "tt", "u"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
# The open elements that a start tag ends, since their end tags are optional.
_ENDS = {"td": ("td", "th"), "th": ("td", "th"), "tr": ("td", "th", "tr"), "li": ("li",), "option": ("option",)}
_ENDS |= dict.fromkeys(("tbody", "tfoot"), ("td", "th", "tr", "thead", "tbody"))
_ENDS |= dict.fromkeys(("dt", "dd"), ("dt", "dd"))
_DEEPEST = 200
_WIDEST_SPAN = 100


class Element(Struct):
    """Text is an element with no tag."""

    tag: str
    line: int
    attributes: dict[str, str] = {}
    children: list["Element"] = []
    data: str = ""

    def text(self, without: tuple[str, ...] = ()) -> str:
        if self.tag in without:
            return ""
        inner = self.data + "".join(child.text(without) for child in self.children)
        return f" {inner} " if self.tag in ("br", "small", "span", "div", "p") else inner

    def find(self, *tags: str) -> Iterator["Element"]:
        """The outermost elements with those tags."""
        for child in self.children:
            yield from [child] if child.tag in tags else child.find(*tags)


def parse_html(text: str) -> Element:
    builder = _Builder()
    builder.feed(re.sub(r"<!\[|&#(?=\d{20})", "<!", text))  # the two forms that the parser raises on
    builder.close()
    return builder.opened[0]


def table_rows(table: Element) -> Iterator[Row]:
    """A cell that spans rows is repeated in each. Stacked header rows become one."""
    above: dict[int, tuple[str, int]] = {}  # column -> text, and the last row that it covers
    header: list[Row] = []
    for index, row in enumerate(table.find("tr")):
        cells: list[str] = []
        elements = list(row.find("td", "th"))
        is_header = index == len(header) and all(cell.tag == "th" for cell in elements)
        for cell in (*elements, None):
            while above.get(len(cells), ("", -1))[1] >= index:
                cells.append(above[len(cells)][0])
            if cell:
                text = " ".join((cell.text(("small", "sup")).strip() or cell.text()).split())
                for column in range(_span(cell, "colspan")):
                    cells.append(text if not column or (is_header and len(elements) > 1) else "")
                    above[len(cells) - 1] = cells[-1], index + _span(cell, "rowspan") - 1
        if is_header:
            header.append(Row(row.line, tuple(cells)))
            continue
        if header and index == len(header):
            yield _stacked(header)
        yield Row(row.line, tuple(cells))


def _stacked(rows: list[Row]) -> Row:
    rows = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows[-1:]
    columns = zip(*(row.cells for row in rows), strict=False)
    return Row(rows[-1].line, tuple(" ".join(dict.fromkeys(filter(None, column))) for column in columns))


def _span(cell: Element, name: str) -> int:
    value = cell.attributes.get(name, "")[:4]
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1


class _Builder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.opened = [Element("document", 1)]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while tag not in INLINE and self.opened[-1].tag in ("p", *_ENDS.get(tag, ())):
            self.opened.pop()
        element = Element(tag, self.getpos()[0], {name: value or "" for name, value in attrs})
        self.opened[-1].children.append(element)
        if tag not in _VOID and len(self.opened) < _DEEPEST:
            self.opened.append(element)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self.opened) - 1, 0, -1):
            if self.opened[depth].tag == tag:
                del self.opened[depth:]
                return

    def handle_data(self, data: str) -> None:
        self.opened[-1].children.append(Element("", self.getpos()[0], data=data))
