"""What a file or a function of one revision is called in another."""

from collections import Counter
from functools import cache, cached_property
from pathlib import PurePosixPath

from harnesscheck.analyzer.records.files import Files
from harnesscheck.analyzer.records.outline import Unit
from harnesscheck.types.errors import UnreadableError

_ALIKE = 0.5  # the share of lines that makes an added file the successor of a removed one, as in git
_ALIKE_BY_NAME = 0.2  # enough when it has kept its name


class Renames:
    def __init__(self, before: Files, after: Files) -> None:
        self.before, self.after = before, after
        self.added = [path for path in after.snapshot.paths if path not in before.snapshot]
        self.path = cache(self._path)
        self._lines, self._blob = cache(_lines), cache(_blob)

    def is_unchanged(self, path: str) -> bool:
        return path in self.before.snapshot and self._blob(self.before, path) == self._blob(self.after, path)

    @cached_property
    def changed(self) -> list[str]:
        """The files of the later revision that are new or different."""
        return [path for path in self.after.snapshot.paths if not self.is_unchanged(path)]

    def _path(self, path: str) -> str | None:
        """Where a file or folder is now."""
        if path.rstrip("/") in [found.rstrip("/") for found in self.after.resolve(path)]:
            return path
        if path not in self.before.snapshot:
            return self._folder(path)
        old = PurePosixPath(path)
        candidates = sorted(self.added, key=lambda new: -_shared_ending(path, new))
        same = [
            new
            for new in candidates
            if self._blob(self.after, new) == self._blob(self.before, path) and self.before.text(path) != ""
        ]
        if same:
            return same[0]
        for pool, least in (
            ([new for new in candidates if PurePosixPath(new).name == old.name], _ALIKE_BY_NAME),
            ([new for new in candidates if new.endswith(old.suffix)], _ALIKE),
        ):
            best = max(pool, key=lambda new: self._likeness(path, new), default=None)
            if best and self._likeness(path, best) >= least:
                return best
        # Rewritten, but carried along with its folders.
        return next((new for new in candidates[:1] if new.endswith(f"/{path}") and "/" in path), None)

    def unit(self, path: str, old: Unit) -> tuple[str, Unit] | None:
        """The same definition: under its name, under a new one, or moved whole into another file."""
        name = ".".join(self.symbols.get(part, part) for part in old.name.split("."))
        home = self.path(path) or ""
        for new in _units(self.after, home):
            if new.name == name and (name or self.renaming(old, new) is not None):
                return home, new
        last = name.rpartition(".")[2]
        homes = [
            path for path in self.changed if last and path.endswith(".py") and last in (self.after.text(path) or "")
        ]
        moved = [
            (path, new)
            for path in homes
            for new in _units(self.after, path)
            if new.name == name and name not in [unit.name for unit in _units(self.before, path)]
        ]
        return moved[0] if len(moved) == 1 else None

    def renaming(self, old: Unit, new: Unit) -> dict[str, str] | None:
        """The names that differ, if nothing else does."""
        if old.shape != new.shape:
            return None
        pairs = set(zip(old.names, new.names, strict=True))
        changed = {was: now for was, now in pairs if was != now}
        # A local can share its name with an attribute or a keyword, which keeps it.
        one_to_one = len(changed) == len(set(changed.values())) == sum(was != now for was, now in pairs)
        harmless = all(
            (was in old.locals and now in new.locals and now not in old.locals and was not in new.locals)
            or self.symbols.get(was) == now
            for was, now in changed.items()
        )
        return changed if one_to_one and harmless else None

    @cached_property
    def symbols(self) -> dict[str, str]:
        """Each definition that has given way to one of another name and the same shape."""
        found: dict[str, str] = {}
        for path in self.before.snapshot.paths:
            if path.endswith(".py") and not self.is_unchanged(path):
                old, new = (
                    {unit.name.rpartition(".")[2]: unit for unit in units}
                    for units in (_units(self.before, path), _units(self.after, self.path(path) or ""))
                )
                for name in sorted(old.keys() - new.keys()):
                    twins = [other for other in new.keys() - old.keys() if new[other].shape == old[name].shape]
                    found |= {name: twins[0]} if name and len(twins) == 1 and twins[0] else {}
        return found

    def _folder(self, folder: str) -> str | None:
        prefix = folder.rstrip("/") + "/"
        inside = [path.removeprefix(prefix) for path in self.before.snapshot.paths if path.startswith(prefix)]
        homes = Counter(
            new.removesuffix(rest) for rest in inside for new in self.added if new.endswith(f"/{rest}")
        ).most_common(1)
        if not homes or homes[0][1] < _ALIKE * len(inside):
            return None
        return homes[0][0] if folder.endswith("/") else homes[0][0].rstrip("/")

    def _likeness(self, old: str, new: str) -> float:
        was, now = self._lines(self.before, old), self._lines(self.after, new)
        return len(was & now) / max(len(was), len(now), 1)


def _units(files: Files, path: str) -> tuple[Unit, ...]:
    outline = files.outline(path)
    return outline.units if outline else ()


def _lines(files: Files, path: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, (files.text(path) or "").split("\n"))))


def _blob(files: Files, path: str) -> str | None:
    try:
        return files.snapshot.blob_id(path) if path in files.snapshot else None
    except UnreadableError:
        return None


def _shared_ending(one: str, other: str) -> int:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(one.count("/"), other.count("/")) + 1)
