"""Where a page's examples of Python or of configuration use names that the source does not have."""

import marshal
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from harnesscheck.analyzer.codebase import Codebase
from harnesscheck.analyzer.link.calls import Link, Links
from harnesscheck.analyzer.link.imports import Importer
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.mentions import Drift, confirmed, current_blocks, is_placeholder
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.analyzer.wiring.signatures import refuses
from harnesscheck.sources.data import parse_yaml, yaml_line
from harnesscheck.sources.markdown import Block
from harnesscheck.sources.pages import MARKDOWN, Page
from harnesscheck.sources.usage import language, python_source
from harnesscheck.types.errors import UnreadableError

_IMPORTED = re.compile(r"(?:from|import) (\w+)")
_CONFIG_FILE = re.compile(r"[\w-]+\.ya?ml\b")
_OPEN_MODELS = {"extra", "alias", "validation_alias", "alias_generator", "mode", "pre"}


class _WithExamples(Codebase):
    """The harness's code and the examples that import it. The examples stay out of every index."""

    def __init__(self, code: Codebase) -> None:
        vars(self).update(vars(code))
        self.examples: dict[str, Module] = {}

    def module(self, path: str) -> Module | None:
        return self.examples.get(path) or super().module(path)


def example_drift(program: Program, page: Page) -> Iterator[Drift]:
    if "```" in page.text and not _packages(program).isdisjoint(_IMPORTED.findall(page.text)):
        yield from confirmed(partial(_python_drift, program, page), page)


def _python_drift(program: Program, page: Page, blocks: Iterable[Block]) -> Iterator[Drift]:
    from harnesscheck.analyzer.lower.scopes import lower

    examples = [each for each in blocks if each.fenced and language(each) in ("python", "py")]
    lowered = marshal.loads(lower(python_source(examples).encode()))
    if isinstance(lowered, str):
        return
    code, links = _linker(program)
    module = code.examples[page.path] = Module(page.path, lowered)
    for scope in module.scopes:
        for value in scope.find("import"):
            yield from _import_drift(links, page, value)
        for call in scope.find("call"):
            if call.labels and (link := links.callee(call)) and link.callee.module is not module:
                yield from _keyword_drift(links, page, link)


@once
def _packages(program: Program) -> set[str]:
    return {path.split("/")[-2] for path in program.code.python_paths if path.endswith("/__init__.py")}


@once
def _linker(program: Program) -> tuple[_WithExamples, Links]:
    code = _WithExamples(program.code)
    return code, Links(code, Importer(code, program.snapshot), from_callers=False)


def _import_drift(links: Links, page: Page, value: Value) -> Iterator[Drift]:
    dotted = value.labels[0]
    location = None if dotted.startswith(".") else links.importer.locate(dotted, page.path)
    name = f"{dotted}.{value.name}".rstrip(".")
    if location is None or value.name == "*" or is_placeholder(name) or re.match(r"My|Your|Custom", value.name):
        return
    # A tutorial has its reader write the module first, and so names its file or defines the name.
    if re.search(rf"\b(class|def) {value.name}\b", page.text) and value.name:
        return
    module = links.module_at(location)
    if not links.importer.exists(location):
        parent = links.module_at(location.rpartition("/")[0])
        if "/".join(dotted.split(".")[-2:]) not in page.text and not (
            parent and parent.module.index.get("attr", {}).keys() & {"modules", "__path__"}
        ):
            yield Drift("imports", dotted, page.at(value.line), f"imports `{dotted}`, which does not exist")
    elif module and value.name and not _may_define(links, module, value.name):
        text = f"imports `{value.name}` from `{dotted}`, which does not define it"
        yield Drift("imports", name, page.at(value.line), text, module.at("the module"), value.name)


def _may_define(links: Links, module: Scope, name: str) -> bool:
    index = module.module.index
    dynamic = "__getattr__" in module.exports or index.get("call", {}).keys() & {"globals", "setattr"}
    starred = "*" in index.get("import", ()) or "modules" in index.get("attr", ())
    # An empty module whose names the source has nowhere is filled in when plug-ins are installed.
    filled_later = not module.exports and name not in links.code.index("class") and name not in links.code.index("def")
    is_submodule = links.importer.exists(f"{module.path.removesuffix('/__init__.py')}/{name}")
    return bool(
        filled_later
        or is_submodule
        or dynamic
        or starred
        or name in index.get("const", ())
        or links.definitions(name, module)
    )


def _keyword_drift(links: Links, page: Page, link: Link) -> Iterator[Drift]:
    for keyword in link.call.keywords:
        if keyword != "**" and (refuses(links, link.call, keyword) or _is_dropped(links, link, keyword)):
            text = f"passes `{keyword}` to `{link.call.name}`, which has no such parameter"
            lines = enumerate(page.text.split("\n")[link.call.line - 1 : link.call.end_line], link.call.line)
            at = page.at(next((n for n, line in lines if re.search(rf"\b{keyword} *=", line)), link.call.line))
            yield Drift("keywords", f"{link.callee.id} {keyword}", at, text, link.callee.at("its signature"), keyword)


def _is_dropped(links: Links, link: Link, keyword: str) -> bool:
    """A pydantic model takes a keyword that it has no field for, and by default forgets it."""
    family = links.lineage(link.callee) if link.callee.kind == "class" else []
    foreign = {base for each in family for base in links.bases(each) if not isinstance(base, Scope)}
    if foreign != {"pydantic.BaseModel"} or any(each.name == keyword for each in links.signature(link)):
        return False
    is_open = any(each.decorators or "__new__" in each.exports for each in family)
    return not is_open and all(_OPEN_MODELS.isdisjoint(each.module.index.get("label", ())) for each in family)


def config_drift(program: Program, page: Page) -> Iterator[Drift]:
    """A key in an example of a file that the code names, where the other keys are known and this one is nowhere."""
    if "```y" not in page.text or not any(map(_config_files(program).__contains__, _CONFIG_FILE.findall(page.text))):
        return
    lead = ""
    for block in current_blocks(page):
        named = set(_CONFIG_FILE.findall(f"{lead} {block.info} {block.text[:80]}")) & _config_files(program)
        lead = block.text if block.kind != "code" else ""
        if block.fenced and language(block) in ("yaml", "yml") and len(named) == 1:
            with suppress(UnreadableError):  # an example with gaps
                value = parse_yaml(block.text)
                keys = [key for key in value if isinstance(key, str)] if isinstance(value, dict) else []
                unknown = [key for key in keys if not _is_named(program, key)]
                for key in unknown if 3 * len(unknown) <= len(keys) else ():
                    if not is_placeholder(key) and not _occurs(program, key):
                        at = page.at(block.line + yaml_line(block.text, [key]))
                        text = f"sets `{key}` in {min(named)}, and nothing in the source has that key"
                        yield Drift("config keys", key, at, text, None, key)


@once
def _config_files(program: Program) -> set[str]:
    return {name.rpartition("/")[2] for name in program.names("const") if name.endswith((".yaml", ".yml"))}


def _is_named(program: Program, key: str) -> bool:
    name = key.replace("-", "_")
    return key in program.names("const") or any(name in program.names(op) for op in ("attr", "bind", "param"))


def _occurs(program: Program, key: str) -> bool:
    for path in program.snapshot.paths:
        with suppress(UnreadableError):
            if not path.endswith(MARKDOWN) and key.encode() in program.snapshot.read(path):
                return True
    return False
