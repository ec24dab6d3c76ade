"""Lowers a file: its statements, functions and classes."""

import ast
import marshal
import sys
from bisect import insort
from collections.abc import Callable
from typing import Any

from harnesscheck.analyzer.lower.control import Control, last_name
from harnesscheck.analyzer.lower.expressions import root_variable
from harnesscheck.analyzer.lower.patterns import assert_as_if, match_as_if
from harnesscheck.analyzer.values import MUTATORS, Signature
from harnesscheck.sources.python import decode, parse
from harnesscheck.types.errors import UnreadableError

_EXITS = {"sys.exit", "exit", "quit", "os._exit", "SystemExit", "typer.Exit", "click.exceptions.Exit", "ctx.exit"}
_EXIT_NAMES = {name.rpartition(".")[2] for name in _EXITS}
_CONTAINERS = {"list", "dict", "set"}


def lower(data: bytes) -> bytes:
    """The compact form that `values.Module` reads, or in its place the reason why the file is unreadable."""
    try:
        text = decode(data)
        file = _File()
        body = Lowering(file, "", "module", -1)
        tree = parse(text)
        body.block(tree.body)
        lines = text.count("\n") + (text[-1:] not in ("", "\n"))
        body.finish(1, max(lines, 1))
        return marshal.dumps((lines, file.scopes, file.index))
    except UnreadableError as error:
        return marshal.dumps(str(error))
    except (RecursionError, MemoryError):
        return marshal.dumps("nested too deeply to analyse")


class _File:
    def __init__(self) -> None:
        self.scopes: list[Any] = []
        self.index: dict[str, dict[str, list[int]]] = {}  # op -> name -> the scopes that have such a value

    def note(self, op: str, name: str, scope: int) -> None:
        insort(self.index.setdefault(op, {}).setdefault(name, []), scope)


def _spell(node: ast.expr) -> str:
    """An annotation without quotes or `Annotated` extras. Several times quicker than `ast.unparse`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=owner, attr=name):
            return f"{_spell(owner)}.{name}"
        case ast.BinOp(left=left, right=right):
            return f"{_spell(left)} | {_spell(right)}"
        case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[first, *_])):
            return _spell(first)
        case ast.Subscript(value=owner, slice=inner):
            return f"{_spell(owner)}[{_spell(inner)}]"
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return ", ".join([_spell(item) for item in items])
        case ast.Constant(value=constant):
            return str(constant)
    return "..."


class Lowering(Control):
    def __init__(self, file: _File, name: str, kind: str, parent: int) -> None:
        super().__init__()
        self.file, self.name, self.kind, self.parent = file, name, kind, parent
        self.number = len(file.scopes)
        self.captured: set[str] = set()  # names that inner scopes read and do not define
        file.scopes.append(None)

    def finish(
        self, line: int, end_line: int, decorators: tuple[str, ...] = (), returns: str = "", is_async: bool = False
    ) -> None:
        exports = {} if self.kind == "function" else {name: self.force(now) for name, now in self.variables.items()}
        columns = list(zip(*self.rows, strict=True)) or [()] * 8
        keys = set(zip(columns[0], columns[1], strict=True))
        keys.update(("label", label) for labels in set(columns[3]) for label in labels if len(label) < 80)
        keys.update(("condition", condition[0]) for condition in self.conditions)
        for op, name in sorted(keys):  # in one order whatever the hash seed
            self.file.note(op, name, self.number)
        body = marshal.dumps((columns, self.conditions, exports, sorted(self.captured), self.unreachable, self.awaited))
        header = self.name, self.kind, self.parent, line, end_line, decorators, returns, is_async
        self.file.scopes[self.number] = (*header, body)

    def statement(self, node: ast.stmt) -> None:
        if lower_it := _LOWER.get(type(node)):
            lower_it(self, node)

    def _expression(self, node: ast.Expr) -> None:
        call = node.value.value if isinstance(node.value, ast.Await) else node.value
        if isinstance(call, ast.Constant) or self._exit(call, node):
            return
        row = self.value(node.value)
        if isinstance(call, ast.Call) and self.rows[row][1] not in MUTATORS:
            for argument in call.args:  # a bare call may fill the list that it is handed
                if isinstance(argument, ast.Name) and self._started_empty(argument.id):
                    self.changed(argument.id, row, node)

    def _started_empty(self, name: str) -> bool:
        definition = self.variables.get(name)
        while definition is not None:
            if not isinstance(definition, int):
                definition = definition.parts[definition.op == "choice"]
                continue
            op, called, args, *_ = self.rows[definition]
            if op not in ("bind", "update", "merge", "choice"):
                return (op in _CONTAINERS and not args) or (op == "call" and called in _CONTAINERS and len(args) == 1)
            definition = args[op == "choice"]
        return False

    def _exit(self, call: ast.expr | None, node: ast.stmt) -> bool:
        if not isinstance(call, ast.Call):
            return False
        if last_name(call.func) not in _EXIT_NAMES or _spell(call.func) not in _EXITS:
            return False
        status = [*call.args, *(keyword.value for keyword in call.keywords)]
        self.add("exit", "", (self.value(status[0]) if status else self.constant(0, node),), node)
        self.ending = "exit"
        return True

    def _assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value, node)

    def _annotated(self, node: ast.AnnAssign) -> None:
        if node.value or self.kind == "class":
            value = self.value(node.value) if node.value else self.add("unknown", "", (), node)
            self.assign(node.target, value, node, _spell(node.annotation))

    def _augmented(self, node: ast.AugAssign) -> None:
        self.assign(node.target, self.binary(node.op, self.value(node.target), self.value(node.value), node), node)

    def _return(self, node: ast.Return) -> None:
        self.add("return", "", (self.value(node.value) if node.value else self.constant(None, node),), node)
        self.ending = "return"

    def _raise(self, node: ast.Raise) -> None:
        if not self._exit(node.exc, node):
            raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
            args = tuple([self.value(part) for part in (node.exc, node.cause) if part])
            self.add("raise", last_name(raised) if raised else "", args, node)
            self.ending = "raise"

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.changed(root_variable(target), self.add("unknown", "del", (self.value(target),), node), node)

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self.bind(alias.asname or module, self.add("import", "", (), alias, module, (alias.name,)), alias)

    def _import_from(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            imported = self.add("import", alias.name, (), alias, module, (module,))
            if alias.name != "*":
                self.bind(alias.asname or alias.name, imported, alias)
            if alias.asname not in (None, alias.name):
                self.file.note("renamed", alias.name, self.number)

    def _outer(self, node: ast.Global | ast.Nonlocal) -> None:
        self.outer_names.update(node.names)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        inner = Lowering(self.file, node.name, "function", self.number)
        inner._parameters(node.args)
        inner.block(node.body)
        if not inner.ending:
            last = ast.Pass(lineno=node.end_lineno or node.lineno, end_lineno=node.end_lineno)
            inner.add("return", "implicit", (inner.constant(None, last),), last)
        self._define(inner, node, "def", (), _spell(node.returns) if node.returns else "")

    def _class(self, node: ast.ClassDef) -> None:
        bases = tuple([self.value(base) for base in node.bases])
        for keyword in node.keywords:
            self.value(keyword.value)
        inner = Lowering(self.file, node.name, "class", self.number)
        inner.block(node.body)
        self._define(inner, node, "class", bases, "")

    def _define(self, inner: "Lowering", node: Any, op: Any, bases: tuple[int, ...], returns: str) -> None:
        decorators = node.decorator_list
        names = tuple([_spell(each.func if isinstance(each, ast.Call) else each) for each in decorators])
        inner.finish(node.lineno, node.end_lineno, names, returns, isinstance(node, ast.AsyncFunctionDef))
        self.captured.update(inner.free, inner.outer_names, inner.captured.difference(inner.variables))
        args = (*bases, *[self.value(each) for each in decorators])
        header = ast.Pass(lineno=node.lineno, end_lineno=node.lineno)
        labels = ("base",) * len(bases) + ("@",) * len(decorators)
        self.bind(node.name, self.add(op, node.name, args, header, inner.number, labels), header)

    def _parameters(self, spec: ast.arguments) -> None:
        ordered = [*spec.posonlyargs, *spec.args]
        defaults = [*[None] * (len(ordered) - len(spec.defaults)), *spec.defaults]
        kinds: list[Signature] = ["positional" if each in spec.posonlyargs else "either" for each in ordered]
        declared: list[tuple[ast.arg | None, ast.expr | None, Signature]] = [
            *zip(ordered, defaults, kinds, strict=True),
            (spec.vararg, None, "*"),
            *((each, default, "keyword") for each, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)),
            (spec.kwarg, None, "**"),
        ]
        rows = {}
        for argument, default, kind in declared:
            if argument:
                given = {"default": default, "option": _annotated_call(argument.annotation)}
                extras = {label: self.value(extra) for label, extra in given.items() if extra}
                about = (kind, _spell(argument.annotation) if argument.annotation else "")
                rows[argument.arg] = self.add("param", argument.arg, (*extras.values(),), argument, about, (*extras,))
        self.variables.update(rows)


def _annotated_call(annotation: ast.expr | None) -> ast.expr | None:
    """The `Option(...)` of `Annotated[int, Option(...)]`."""
    match annotation:
        case ast.Subscript(slice=ast.Tuple(elts=[_, ast.Call() as call, *_])):
            return call
    return None


_LOWER: dict[type, Callable[[Lowering, Any], None]] = {
    ast.Expr: Lowering._expression,
    ast.Assign: Lowering._assign,
    ast.AnnAssign: Lowering._annotated,
    ast.AugAssign: Lowering._augmented,
    ast.Return: Lowering._return,
    ast.Raise: Lowering._raise,
    ast.Delete: Lowering._delete,
    ast.Import: Lowering._import,
    ast.ImportFrom: Lowering._import_from,
    ast.ClassDef: Lowering._class,
    ast.If: Lowering.if_,
    ast.Assert: lambda self, node: self.if_(assert_as_if(node)),
    ast.Match: lambda self, node: self.block(match_as_if(node)),
    **dict.fromkeys((ast.Global, ast.Nonlocal), Lowering._outer),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), Lowering._function),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), Lowering.loop),
    **dict.fromkeys((ast.Try, ast.TryStar), Lowering.try_),
    **dict.fromkeys((ast.With, ast.AsyncWith), Lowering.with_),
    **dict.fromkeys((ast.Continue, ast.Break), Lowering.jump),
}
if sys.version_info >= (3, 12):
    _LOWER[ast.TypeAlias] = lambda self, node: self.assign(node.name, self.value(node.value), node)
