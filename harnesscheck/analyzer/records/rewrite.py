"""Rewrites the anchors that merely moved, and leaves every other byte of the records alone."""

import hashlib
import re
from urllib.parse import quote as percent_encode

from harnesscheck.analyzer.quotes.locate import Placement, citable_lines, locate, occurrences
from harnesscheck.analyzer.records.comparison import Comparison
from harnesscheck.analyzer.records.names import words_to_find
from harnesscheck.types.records import Citation, Link, Place, Quote, Ranges

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")


class Rewrite:
    """`revision` is what the later source can be cited as: a commit, a digest, or nothing for uncommitted work."""

    def __init__(self, two: Comparison, revision: str) -> None:
        self.two, self.revision = two, revision
        self.lines = {name: _LINE.findall(member.data.decode()) for name, member in two.records.members.items()}

    def move_anchors(self) -> None:
        two = self.two
        for quote, now in two.placements.items():
            if now.status == "moved" and (self.revision or not quote.cited.version):
                self._move_quote(quote, now)
        for link in two.records.links:
            if (
                link.cited
                and self.revision
                and two.before.is_ours(link.cited)
                and (home := self._home(link.cited.path))
            ):
                self._move_citation(link, link.cited, home, link.cited.ranges)
        symbols = {span.text for footing in two.before.footings.values() for span in footing.symbols.values()}
        for mention in two.records.mentions:
            home = None if two.after.files.resolve(mention.text) else self._home(mention.text)
            words = (mention.text in symbols or words_to_find(mention.text)) and not two.before.files.resolve(
                mention.text
            )
            names = two.renames.symbols if words and two.renames.changed else {}
            text = home or re.sub(r"\w+", lambda word, names=names: names.get(word[0], word[0]), mention.text)  # type: ignore[misc]
            self._replace(mention, f"`{mention.text}`", f"`{text}`")

    def move_pin(self) -> None:
        """In the front matter, the register, attributions and links. Prose about what was read stays as it is."""
        records = self.two.records
        old = records.pin.revision
        labelled = [line for line in records.lines if re.match(r"Reviewed (commit|revision):", line.text)]
        for place in (*records.register, *labelled):
            self._replace(place, old, self.revision)
        cited: list[Quote | Link] = [*records.quotes, *records.links]
        for each in cited:
            if (citation := each.cited) and citation.version and self.two.before.is_ours(citation):
                self._replace(each, *(f"/{version}/" for version in (citation.version, self.revision)))
                self._replace(each, *(f"`{version}`" for version in (citation.version, self.revision)))
        for name, member in records.members.items():
            for number, text in enumerate(member.raw[: member.lines[0].line if member.lines else 0], 1):
                if text.lstrip().startswith(("reviewed-boundary:", "revision:", "source:")):
                    self._replace(Place(name, number, ""), old, self.revision)

    def members(self) -> dict[str, str]:
        """The new text of each member that has changed."""
        texts = {name: "".join(lines) for name, lines in self.lines.items()}
        return {name: text for name, text in texts.items() if text.encode() != self.two.records.members[name].data}

    def manifest(self, text: str) -> str:
        """A hash that was right stays right. One that was already wrong is not covered up."""
        for name, new in self.members().items():
            versions = self.two.records.members[name].data, new.encode()
            for pair in (versions, [data.replace(b"\r\n", b"\n") for data in versions]):
                was, now = (hashlib.sha256(data).hexdigest() for data in pair)
                text = text.replace(was, now)
        return text

    def _home(self, name: str) -> str | None:
        found = self.two.before.files.resolve(name)
        home = self.two.renames.path(found[0]) if len(found) == 1 and ("/" in name or "." in name) else None
        return home if home and home != found[0] else None

    def _move_quote(self, quote: Quote, now: Placement) -> None:
        files = self.two.after.files
        source = files.text(now.path) or ""
        text = quote.text
        if text is not None and now.matches[0] not in occurrences(text, source):  # reformatted or renamed
            text = source[now.matches[0][0] : now.matches[0][1]]
            if any(line.lstrip().startswith("---") for line in text.split("\n")):
                return
            self._requote(quote, text)
        needs_lines = quote.cited.ranges or locate(text, Citation(now.path), files).status != "found"
        ranges = (citable_lines(source, now.matches[0]),) if needs_lines and now.matches else quote.cited.ranges
        self._move_citation(quote, quote.cited, now.path, ranges)

    def _requote(self, quote: Quote, text: str) -> None:
        lines = self.lines[quote.member]
        first = quote.line - 1 - len((quote.text or "").split("\n"))
        margin, ending = lines[first].partition(">")[0], lines[first][len(lines[first].rstrip("\r\n")) :]
        block = "".join(f"{margin}> {line}".rstrip() + ending for line in text.split("\n"))
        lines[first : quote.line - 1] = [block] + [""] * (quote.line - 2 - first)  # later lines keep their numbers

    def _move_citation(self, place: Place, cited: Citation, path: str, ranges: Ranges) -> None:
        lines = self.lines[place.member]
        line, version = lines[place.line - 1], self.revision
        if cited.repository:
            spelt = "|".join(map(re.escape, (percent_encode(cited.path), cited.path)))
            fragment = "".join(f"#L{first}" + f"-L{last}" * (last > first) for first, last in ranges[:1])
            stated = rf"(?:\?[^#\s)]*)?#L{cited.ranges[0][0]}(?:C\d+)?(?:-L\d+(?:C\d+)?)?" if cited.ranges else ""
            address = f"/{version}/{percent_encode(path)}{fragment}"
            line = re.sub(rf"/{cited.version}/(?:{spelt}){stated}(?![\w-]|[/.]\w|#L)", lambda _: address, line)
            line = line.replace(f"[{cited.path}]", f"[{path}]").replace(f"[`{cited.path}`]", f"[`{path}`]")
        else:
            span = f"`{path}" + ":" * bool(ranges) + ",".join(f"{first}-{last}" for first, last in ranges) + "`"
            line = re.sub(rf"`{re.escape(cited.path)}(:[\d,-]+)?`", lambda _: span, line, count=1)
            line = line.replace(f"`{cited.version}`", f"`{version}`") if cited.version else line
        lines[place.line - 1] = line

    def _replace(self, place: Place, old: str, new: str) -> None:
        lines = self.lines[place.member]
        lines[place.line - 1] = lines[place.line - 1].replace(old, new)
