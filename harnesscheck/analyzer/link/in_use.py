"""Files that are named as tests or as retired, and that the harness imports all the same."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from harnesscheck.analyzer.codebase import Codebase
from harnesscheck.analyzer.link.imports import Importer
from harnesscheck.analyzer.values import Module
from harnesscheck.sources.layout import may_be_in_use
from harnesscheck.sources.snapshot import Snapshot


def admit_imported(code: Codebase, snapshot: Snapshot) -> None:
    """Adds them to the code that rules report on, with any such file that they import in turn."""
    aside = set(filter(may_be_in_use, code.python_paths)) - code.admitted
    if not aside:
        return
    importer = Importer(code, snapshot)
    names = {path.parent.name if path.stem == "__init__" else path.stem for path in map(PurePosixPath, aside)}
    importing = [module for module in code.modules if names & _imported_words(module)]
    while used := aside & {path for module in importing for path in _imported_files(importer, module)}:
        aside -= used
        importing = code.admit(sorted(used))


def _imported_words(module: Module) -> set[str]:
    """Spares unpacking the modules that cannot import one. An import is labelled with its dotted module."""
    return {*module.index.get("import", ()), *".".join(module.index.get("label", ())).split(".")}


def _imported_files(importer: Importer, module: Module) -> Iterator[str]:
    for name in module.index.get("import", ()):
        for value in module.find("import", name):
            if (location := importer.locate(value.labels[0], module.path)) is not None:
                yield from filter(None, map(importer.file, (location, f"{location}/{name}".strip("/"))))
