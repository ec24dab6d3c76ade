"""A Python file as the functions, classes and statements that a quotation or a name can land on."""

import ast
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NAME_FIELDS = ("id", "name", "arg", "attr", "asname", "module")
_INERT_FIELDS = ("annotation", "returns", "type_comment", "kind", "ctx", "simple")


class Unit(Struct, frozen=True, dict=True):
    name: str  # `admit`, `Runner.run`, `LIMIT`; empty for a statement that defines nothing
    line: int
    end_line: int
    node: ast.stmt

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, _FUNCTIONS)

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    def lacks(self, member: str) -> bool:
        """Whether it is a class that cannot have this attribute."""
        is_plain = isinstance(self.node, ast.ClassDef) and not (self.node.bases or self.node.decorator_list)
        return is_plain and {member, "__getattr__", "setattr", "__dict__"}.isdisjoint(self.names)

    def call_taking(self, line: int) -> tuple[int, int] | None:
        """The lines of the outermost call that has a keyword argument starting on this later line."""
        for node in ast.walk(self.node):
            if isinstance(node, ast.Call) and node.lineno < line and line in [each.lineno for each in node.keywords]:
                return node.lineno, node.end_lineno or line
        return None

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """The code without its names, layout, comments, docstrings and annotations."""
        return tuple(text for text, is_name in _parts(self.node) if not is_name)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(text for text, is_name in _parts(self.node) if is_name)

    @cached_property
    def locals(self) -> frozenset[str]:
        nodes = list(ast.walk(self.node)) if self.is_function else []
        stored = (node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        return frozenset((*stored, *(node.arg for node in nodes if isinstance(node, ast.arg))))


class Outline:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.units = tuple(_units(tree.body, ""))  # a class comes before its members

    def at(self, line: int) -> Unit | None:
        """The method, function or top-level statement that holds the line."""
        return next((unit for unit in reversed(self.units) if unit.line <= line <= unit.end_line), None)

    def named(self, name: str) -> list[Unit]:
        return [unit for unit in self.units if unit.name and f".{unit.name}".endswith(f".{name}")]


def is_bare_string(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _units(body: list[ast.stmt], prefix: str) -> Iterator[Unit]:
    for node in body:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                pass
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                pass
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                name = "__main__"
            case _:
                name = ""
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        yield Unit(prefix + name if name else "", first, node.end_lineno or first, node)
        if isinstance(node, ast.ClassDef):
            yield from _units(node.body, f"{prefix}{name}.")


def _parts(root: ast.AST) -> Iterator[tuple[str, bool]]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.AnnAssign):
            node = ast.Assign([node.target], node.value)  # type: ignore[arg-type]
        yield type(node).__name__, False
        for field, value in ast.iter_fields(node):
            if field in _INERT_FIELDS:
                continue
            items = [item for item in value if not is_bare_string(item)] if isinstance(value, list) else [value]
            yield str(len(items)), False
            for item in items:
                if isinstance(item, ast.AST):
                    pending.append(item)
                elif field in _NAME_FIELDS and item:
                    yield item, True
                else:
                    yield hex(item) if type(item) is int else repr(item), False  # a long integer has no repr
