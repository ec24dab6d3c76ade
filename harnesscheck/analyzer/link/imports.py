"""Which file or folder an import means, in layouts that were never installed as packages too."""

import posixpath
import sys
from collections import defaultdict

from harnesscheck.analyzer.codebase import Codebase
from harnesscheck.sources.snapshot import Snapshot

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_PACKAGE = "/__init__.py"


class Importer:
    """A location is a module's path without `.py`, or a package's folder."""

    def __init__(self, code: Codebase, snapshot: Snapshot) -> None:
        self._code, self._snapshot = code, snapshot
        self._folders: set[str] = set()
        for path in code.python_paths:
            while (path := posixpath.dirname(path)) and path not in self._folders:
                self._folders.add(path)
        self._roots: dict[str, list[str]] = defaultdict(list)  # top-level name -> the folders that hold one
        for location in sorted({*self._folders, *(path[:-3] for path in code.python_paths)}):
            folder, name = posixpath.split(location)
            self._roots[name].append(folder)
        self._files = {path[:-3]: path for path in code.python_paths}
        self._files |= {posixpath.dirname(path): path for path in code.python_paths if f"/{path}".endswith(_PACKAGE)}
        self._known: dict[tuple[str, str], str | None] = {}

    def file(self, location: str) -> str | None:
        return self._files.get(location)

    def exists(self, location: str) -> bool:
        return location in self._folders or self.file(location) is not None

    def locate(self, dotted: str, importer: str) -> str | None:
        """Where a first-party module would be, whether or not it is there. None for anyone else's."""
        if (dotted, importer) not in self._known:
            self._known[dotted, importer] = self._locate(dotted, importer)
        return self._known[dotted, importer]

    def _locate(self, dotted: str, importer: str) -> str | None:
        relative = dotted.lstrip(".")
        parts = relative.split(".") if relative else []
        if level := len(dotted) - len(relative):
            above = importer.split("/")
            return "/".join([*above[:-level], *parts]) if level <= len(above) else None
        if parts[0] in sys.stdlib_module_names:
            return None
        roots = [root for root in self._roots.get(parts[0], ()) if self._on_path(root, parts[0], importer)]
        if len(roots) > 1:
            roots.sort(key=lambda root: (-len(posixpath.commonpath([root, importer])), root.count("/")))
        for root in roots:
            if self.exists(location := posixpath.join(root, *parts)):
                return location
        if parts[0] == self._snapshot.subject.name and self._is_package(""):  # the target is itself a package
            return "/".join(parts[1:])
        # A folder without `__init__.py` yields to an installed library of the same name.
        regular = [root for root in roots if self._is_package(posixpath.join(root, parts[0]))]
        return posixpath.join(regular[0], *parts) if regular else None

    def _on_path(self, root: str, name: str, importer: str) -> bool:
        location = posixpath.join(root, name)
        if importer == f"{location}.py":  # `openai.py` that imports openai means the library
            return False
        module = self._code.module(importer)
        assert module
        index = module.index
        edits_path = (
            "path" in index.get("attr", ()) and "sys" in index.get("bind", ()) and _edits(index.get("call", {}))
        )
        parent = posixpath.dirname(root)
        if (root and self._is_package(root)) or (parent and self._is_package(parent)):  # with or without `__init__.py`
            is_script = "__main__" in index.get("const", ())
            return (is_script and root == posixpath.dirname(importer)) or (edits_path and self._near(root, importer))
        if not root or importer.startswith(f"{root}/") or edits_path:
            return True
        is_project = any(posixpath.join(root, file) in self._snapshot for file in _PROJECT_FILES)
        return posixpath.basename(root) == "src" or (is_project and self._is_package(location))

    def _near(self, root: str, importer: str) -> bool:
        return importer.startswith(posixpath.dirname(root))

    def _is_package(self, folder: str) -> bool:
        return f"{folder}{_PACKAGE}".lstrip("/") in self._snapshot


def _edits(calls: dict[str, list[int]]) -> bool:
    return "insert" in calls or "append" in calls
