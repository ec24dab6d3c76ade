"""The first-party imports, and uses of a first-party module, that resolve to nothing."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.link.names import Package
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.words import mentions, terms
from harnesscheck.sources.ignored import is_ignored

_GENERATED = terms("version pb generated local secrets credentials")  # made by a build, or kept out of version control


class Missing(NamedTuple):
    use: Value
    location: str  # of the module
    name: str  # "" where the module itself is missing
    module: Scope | None


def missing_names(program: Program) -> Iterator[Missing]:
    for use in program.find("import"):
        if (location := program.links.importer.locate(use.labels[0], use.scope.path)) is not None:
            for missing in _missing_from(program, use, location):
                if _is_settled(program, use, location) and not _has_rival(program, use, missing):
                    yield missing


def _missing_from(program: Program, use: Value, location: str) -> Iterator[Missing]:
    importer = program.links.importer
    if not importer.exists(location):
        if _is_absent(program, location):
            yield Missing(use, location, "", None)
    elif not use.name or importer.exists(posixpath.join(location, use.name)):
        yield from _missing_members(program, use)
    elif use.name != "*" and (module := _lacking(program, location, use.name)):
        yield Missing(use, location, use.name, module)


def _is_settled(program: Program, use: Value, location: str) -> bool:
    """Whether the import means that place however the code is started, and not a library of the same name."""
    dotted = use.labels[0]
    root = location.removesuffix(dotted.replace(".", "/")).rstrip("/")
    is_project = posixpath.basename(root) == "src" or posixpath.join(root, "pyproject.toml") in program.snapshot
    is_project = is_project and (root == "src" or use.scope.path.startswith(f"{root}/"))
    around = (root[:end] for end, character in enumerate(f"{root}/") if character == "/")
    in_package = any(f"{folder}/__init__.py" in program.snapshot for folder in around)
    beside = root == posixpath.dirname(use.scope.path) and not in_package
    # `openai.py` that imports openai is a wrapper, and its neighbours mean the library too.
    namesake = program.links.module_at(posixpath.join(root, top := dotted.partition(".")[0]))
    wraps = (
        namesake
        and not namesake.path.endswith("__init__.py")
        and any(each.const.partition(".")[0] == top for each in _imports(namesake))
    )
    return dotted.startswith(".") or ((not root or is_project or beside) and not wraps)


def _imports(top: Scope) -> list[Value]:
    return [each for name in top.module.index.get("import", ()) for each in top.module.find("import", name)]


def _missing_members(program: Program, imported: Value) -> Iterator[Missing]:
    """`module.name`, where the module has no such name."""
    links, module = program.links, imported.scope.module
    for bind in imported.users:
        for holder in (bind, *module.find("name", bind.name)):
            match links.denotes(holder):
                case [Package(location)]:
                    for use in holder.users:
                        is_member = use.op == "attr" or use.receiver is holder
                        lacking = _lacking(program, location, use.name) if is_member else None
                        if lacking and use.name not in program.names("setattr"):
                            yield Missing(use, location, use.name, lacking)


def _lacking(program: Program, location: str, name: str) -> Scope | None:
    """The module, if it is certain not to have the name."""
    module = program.links.module_at(location)
    if module is None or name.startswith("__") or program.links.definitions(name, module):
        return None
    is_fixed = _is_closed(program, module) and not _is_placeholder(program, module)
    return module if is_fixed and _is_absent(program, posixpath.join(location, name)) else None


def _is_placeholder(program: Program, module: Scope) -> bool:
    """Whether the code names it as a file, and so may write another in its place."""
    texts = program.names("const")
    is_empty = not module.exports and not module.path.endswith("__init__.py")
    return module.path in texts or (is_empty and any(text.endswith(posixpath.basename(module.path)) for text in texts))


def _is_closed(program: Program, module: Scope, seen: tuple[Scope, ...] = ()) -> bool:
    """Whether its source shows every name that it has."""
    index = module.module.index
    if "__getattr__" in module.exports or {"globals", "locals", "exec"} & index.get("call", {}).keys():
        return False
    if module.unreachable or "modules" in index.get("attr", ()) or "__path__" in module.exports:
        return False
    for star in module.find("import", "*") if module not in seen else ():
        location = program.links.importer.locate(star.const, module.path)
        source = None if location is None else program.links.module_at(location)
        if not (source and _is_closed(program, source, (*seen, module))):
            return False
    return True


def _is_absent(program: Program, location: str) -> bool:
    """Whether nothing that is compiled, generated or not checked out may stand there."""
    name = posixpath.basename(location)
    if location in _stems(program) or (name.islower() and mentions(name, _GENERATED)):
        return False
    if f"{name}.py" in program.names("const") or is_ignored(program.snapshot, f"{location}.py"):
        return False
    return not any(f"{location}/".startswith(f"{each.path.rstrip('/')}/") for each in program.snapshot.passed_over)


@once
def _stems(program: Program) -> set[str]:
    """Every folder, and every file without its suffixes."""
    stems = set()
    for path in program.snapshot.paths:
        folder, _, name = path.rpartition("/")
        stems.add(path[: len(path) - len(name)] + name.partition(".")[0])
        while folder and folder not in stems:
            stems.add(folder)
            folder = folder.rpartition("/")[0]
    return stems


def _has_rival(program: Program, use: Value, missing: Missing) -> bool:
    """Whether another module of the same dotted name, which a different `sys.path` would find, satisfies it."""
    dotted = use.labels[0]
    if missing.use is not use and use.name:  # `from package import module`
        dotted += f".{use.name}"
    rivals = [] if dotted.startswith(".") else _ending_in(program, dotted.replace(".", "/"))
    return any(not (missing.name and _lacking(program, rival, missing.name)) for rival in rivals)


@once_each
def _ending_in(program: Program, suffix: str) -> list[str]:
    return sorted(
        stem for stem in _stems(program) if f"/{stem}".endswith(f"/{suffix}") and program.links.importer.exists(stem)
    )
