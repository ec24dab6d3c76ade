"""The source's files as text, each read once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from harnesscheck.analyzer.records.outline import Outline, Unit
from harnesscheck.sources import python
from harnesscheck.sources.markdown import unix_lines
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".html")
_LARGEST_KEPT = 2**19  # a larger file is data: it is read when it is cited, and not kept for searches


class Files:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.unread: dict[str, str] = {}
        self._texts: dict[str, str | None] = {}
        self._outlines: dict[str, Outline | None] = {}

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Every text file, for a search."""
        for path in self.snapshot.paths:
            text = self._texts[path] if path in self._texts else self._read(path)
            if len(text or "") <= _LARGEST_KEPT:
                self._texts[path] = text
            if text:
                yield path, text

    @cached_property
    def small_texts(self) -> dict[str, str]:
        return {path: text for path, text in self.texts() if len(text) <= _LARGEST_KEPT}

    def outline(self, path: str) -> Outline | None:
        """None for anything but Python that parses."""
        if path not in self._outlines:
            text = self.text(path) if path.endswith(".py") else None
            try:
                self._outlines[path] = None if text is None else Outline(python.parse(text))
            except (UnreadableError, RecursionError, MemoryError):
                self._outlines[path] = None
        return self._outlines[path]

    def unit_at(self, path: str, line: int) -> Unit | None:
        outline = self.outline(path)
        return outline.at(line) if outline else None

    def resolve(self, name: str) -> list[str]:
        """The files and folders that a path names, exactly or else as a suffix. Folders end in `/`."""
        name = name.removeprefix("./").strip("/")
        candidates = self._by_last_name.get(name.rpartition("/")[2], [])
        exact = [path for path in candidates if path.rstrip("/") == name]
        return exact or [path for path in candidates if path.rstrip("/").endswith(f"/{name}")]

    def is_out_of_reach(self, path: str) -> bool:
        """Behind a link or in a submodule, so that it may well exist."""
        return any(f"{path}/".startswith(f"{each.path}/") for each in self.snapshot.passed_over)

    def evidence(self, path: str, line: int, end_line: int, note: str) -> Evidence:
        lines = (self.text(path) or "").split("\n")
        return Evidence(path, line, end_line, note, "\n".join(lines[line - 1 : end_line]))

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        paths = {*self.snapshot.paths, *(each.path for each in self.snapshot.passed_over)}
        folders = {path[: index + 1] for path in paths for index, char in enumerate(path) if char == "/"}
        index = defaultdict(list)
        for path in sorted(paths | folders):
            index[path.rstrip("/").rpartition("/")[2]].append(path)
        return index

    def _read(self, path: str) -> str | None:
        if path not in self.snapshot:
            return None
        try:
            text = self.snapshot.text(path)
        except UnreadableError as error:
            self.unread[path] = str(error)
            return None
        return unix_lines(text)
