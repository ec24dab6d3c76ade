"""A snapshot's Python, lowered, with an index that finds values without unpacking every function."""

import marshal
from collections import defaultdict
from collections.abc import Callable, Iterable

from harnesscheck.analyzer.lower import cache as lowering_cache
from harnesscheck.analyzer.values import Module, Scope
from harnesscheck.analyzer.workers import analysing, in_parallel, worker_count
from harnesscheck.sources.layout import standing
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import UnreadableError

Progress = Callable[[str, int, int], None]
_FILES_PER_WORKER = 20  # fewer are lowered sooner than a worker starts


class Codebase:
    def __init__(
        self, snapshot: Snapshot, unread: dict[str, str], include: Iterable[str], cache: bool, progress: Progress | None
    ) -> None:
        self._snapshot, self._unread, self._cache = snapshot, unread, cache
        self.python_paths = [path for path in snapshot.paths if path.endswith(".py")]
        cited = set(include)
        self._loaded: dict[str, Module | None] = {}
        self._index: dict[str, dict[str, list[Scope]]] = {}
        self.admitted: set[str] = set()  # the paths that rules report on, read or not
        self.modules: list[Module] = []
        self.admit([path for path in self.python_paths if path in cited or standing(path) == "own"], progress)

    def admit(self, paths: list[str], progress: Progress | None = None) -> list[Module]:
        """Adds files to those that rules report on, before any question is asked. Returns the ones that parse."""
        self.admitted.update(paths)
        self._unread.update(self._load(paths, progress))
        added = [module for path in paths if (module := self._loaded[path])]
        self.modules = sorted([*self.modules, *added], key=lambda module: module.path)
        return added

    def module(self, path: str) -> Module | None:
        """Any Python file that parses. Tests and vendored code are lowered only when something asks for them."""
        if path not in self._loaded:
            self._load([path], None)
        return self._loaded[path]

    def index(self, op: str) -> dict[str, list[Scope]]:
        if op not in self._index:
            merged: dict[str, list[Scope]] = defaultdict(list)
            for module in self.modules:
                scope_numbered = module.scopes.__getitem__
                for name, numbers in module.index.get(op, {}).items():
                    merged[name] += map(scope_numbered, numbers)
            self._index[op] = dict(merged)
        return self._index[op]

    def _load(self, paths: list[str], progress: Progress | None) -> dict[str, str]:
        """Returns the reason for each file that could not be lowered."""
        blobs, problems = {}, {}
        for path in paths:
            self._loaded[path] = None
            try:
                if path in self._snapshot.absent:
                    self._snapshot.read(path)  # says why, though the cache may know the blob from another clone
                blobs[path] = self._snapshot.blob_id(path)
            except UnreadableError as error:
                problems[path] = str(error)
        with analysing():
            lowered = lowering_cache.load(set(blobs.values())) if self._cache else {}
            missing = {blob: path for path, blob in blobs.items() if blob not in lowered}
            workers = min(worker_count(), len(missing) // _FILES_PER_WORKER)
            results = in_parallel(self._lower, list(missing.values()), workers, lambda _: "the parser crashed")
            failed, fresh = {}, {}
            for done, (blob, result) in enumerate(zip(missing, results, strict=True), 1):
                if isinstance(result, str):
                    failed[blob] = result
                else:
                    fresh[blob] = lowered[blob] = result
                if progress:
                    progress("Reading", done, len(missing))
            if fresh and self._cache:
                lowering_cache.store(fresh)
            for path, blob in blobs.items():
                content = failed.get(blob) or marshal.loads(lowered[blob])
                if isinstance(content, str):
                    problems[path] = content
                else:
                    self._loaded[path] = Module(path, content)
        return problems

    def _lower(self, path: str) -> bytes | str:
        """A reason in place of bytes is one that may not hold next time, so it is not cached."""
        from harnesscheck.analyzer.lower.scopes import lower

        try:
            return lower(self._snapshot.read(path))
        except UnreadableError as error:
            return str(error)
        except Exception as error:  # one file must not cost the rest
            return f"harnesscheck failed on it: {error!r}"
