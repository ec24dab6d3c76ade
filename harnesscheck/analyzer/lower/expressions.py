"""Lowers expressions and assignment targets. Each method returns the row of the value."""

import ast
import sys
from collections.abc import Callable
from typing import Any

from harnesscheck.analyzer.lower.builder import Builder
from harnesscheck.analyzer.values import METHOD, MUTATORS, Op

_SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.MatMult: "@",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Invert: "~",
}
_DISPLAYS: dict[type, Op] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}
_COMPREHENSIONS = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict", ast.GeneratorExp: "generator"}


def root_variable(node: ast.expr) -> str:
    """The variable that changing `a.b[c].setdefault(d, [])` in place changes: `a`."""
    while not isinstance(node, ast.Name):
        if isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "setdefault":
            node = node.func.value
        else:
            return ""
    return "" if node.id in ("self", "cls") else node.id


class Expressions(Builder):
    def __init__(self) -> None:
        super().__init__()
        self.outer_names: set[str] = set()  # declared global or nonlocal
        self.awaited: list[int] = []  # an `await` has no value of its own, so flow passes through it

    def value(self, node: ast.expr) -> int:
        if type(node) is ast.Name:
            return self.read(node.id, node)
        return _LOWER[type(node)](self, node)

    def bind(self, name: str, value: int, node: Any, annotation: str = "") -> int:
        labels = ("outer",) if name in self.outer_names else ()
        row = self.variables[name] = self.add("bind", name, (value,), node, annotation, labels)
        return row

    def assign(self, target: ast.expr, value: int, node: Any, annotation: str = "") -> None:
        if isinstance(target, ast.Name):
            self.bind(target.id, value, node, annotation)
        elif isinstance(target, ast.Attribute):
            change = self.add("setattr", target.attr, (self.value(target.value), value), node, annotation)
            self.changed(root_variable(target), change, node)
        elif isinstance(target, ast.Subscript):
            owner, key = self.value(target.value), self.value(target.slice)
            change = self.add("setitem", self._text(key), (owner, key, value), node)
            self.changed(root_variable(target), change, node)
        elif isinstance(target, ast.Tuple | ast.List):
            op, _, items, *_ = self.rows[value]
            starred = any(isinstance(element, ast.Starred) for element in target.elts)
            paired = op == "tuple" and len(items) == len(target.elts) and not starred
            for position, element in enumerate(target.elts):
                part = (
                    items[position] if paired else self.add("part", "", (value,), node, None if starred else position)
                )
                self.assign(element, part, node)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, value, node)

    def changed(self, name: str, change: int, node: Any) -> None:
        """A change in place gives the variable a new definition, so that later readers see what was put in."""
        if name in self.variables:
            before = self.read(name, node)
            op, _, args, *_ = self.rows[before]
            if op != "bind" or self.rows[args[0]][0] not in ("import", "class", "def"):
                self.variables[name] = self.add("update", name, (before, change), node)

    def binary(self, operator: ast.operator, left: int, right: int, node: Any) -> int:
        return self.add("binary", _SYMBOLS[type(operator)], (left, right), node)

    def _text(self, row: int) -> str:
        op, name, *_ = self.rows[row]
        return name if op == "const" else ""

    def _constant(self, node: ast.Constant) -> int:
        return self.constant(node.value, node)

    def _attribute(self, node: ast.Attribute) -> int:
        return self.add("attr", node.attr, (self.value(node.value),), node)

    def _subscript(self, node: ast.Subscript) -> int:
        owner, index = self.value(node.value), node.slice
        if isinstance(index, ast.Slice):
            return self.add("slice", "", (owner, *self._bounds(index)), node)
        key = self.value(index)
        return self.add("item", self._text(key), (owner, key), node)

    def _bounds(self, node: ast.Slice) -> tuple[int, ...]:
        return tuple(
            self.value(end) if end else self.constant(None, node) for end in (node.lower, node.upper, node.step)
        )

    def _slice(self, node: ast.Slice) -> int:
        return self.add("unknown", "", self._bounds(node), node)

    def _call(self, node: ast.Call) -> int:
        callee = node.func
        if isinstance(callee, ast.Attribute):
            name, is_method, head = callee.attr, True, callee.value
        else:
            name, is_method, head = callee.id if isinstance(callee, ast.Name) else "", False, callee
        value = self.value
        if name == "__join__":  # an f-string that sources/newer_syntax.py rewrote
            return self.add("template", "", tuple([value(piece) for piece in node.args]), node)
        args = [value(head), *[value(argument) for argument in node.args]]
        labels: tuple[str, ...] = ()
        if node.keywords:
            labels = ("",) * len(args) + tuple([keyword.arg or "**" for keyword in node.keywords])
            args += [value(keyword.value) for keyword in node.keywords]
        call = self.add("call", name, tuple(args), node, METHOD if is_method else None, labels)
        if is_method and name in MUTATORS:
            self.changed(root_variable(head), call, node)
        return call

    def _display(self, node: ast.List | ast.Tuple | ast.Set) -> int:
        return self.add(_DISPLAYS[type(node)], "", tuple([self.value(element) for element in node.elts]), node)

    def _dict(self, node: ast.Dict) -> int:
        labels, args = [], []
        for key, item in zip(node.keys, node.values, strict=True):
            if key is None or (isinstance(key, ast.Constant) and isinstance(key.value, str) and key.value):
                labels.append(str(key.value) if key else "**")
                args.append(self.value(item))
            else:
                labels.append("")
                args.append(self.add("pair", "", (self.value(key), self.value(item)), item))
        return self.add("dict", "", tuple(args), node, None, tuple(labels))

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> int:
        outer, when = self.variables, self.when
        self.variables = dict(outer)
        labels, args, targets = [""], [], set()
        for loop in node.generators:
            source = self.value(loop.iter)
            self.enter("for", source, loop.iter)
            self.assign(loop.target, self.add("element", "", (source,), loop.iter), loop.target)
            targets |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
            labels.append("for")
            args.append(source)
            for test in loop.ifs:
                labels.append("if")
                args.append(self.value(test))
                self.enter("if", args[-1], test)
        if isinstance(node, ast.DictComp):
            element = self.add("pair", "", (self.value(node.key), self.value(node.value)), node.value)
        else:
            element = self.value(node.elt)
        for name in targets:  # anything else that changed, by `:=` or in place, stays changed
            if name in outer:
                self.variables[name] = outer[name]
            else:
                self.variables.pop(name, None)
        self.when = when
        return self.add("comp", _COMPREHENSIONS[type(node)], (element, *args), node, None, tuple(labels))

    def _template(self, node: ast.JoinedStr) -> int:
        return self.add("template", "", tuple([self.value(piece) for piece in node.values]), node)

    def _formatted(self, node: ast.FormattedValue) -> int:
        if isinstance(node.format_spec, ast.JoinedStr) and len(node.format_spec.values) > 1:
            self.value(node.format_spec)  # `{x:.{digits}f}` reads `digits`
        return self.value(node.value)

    def _binary(self, node: ast.BinOp) -> int:
        return self.binary(node.op, self.value(node.left), self.value(node.right), node)

    def _unary(self, node: ast.UnaryOp) -> int:
        operand = node.operand
        if isinstance(node.op, ast.Not):
            return self.add("not", "", (self.value(operand),), node)
        if (
            isinstance(node.op, ast.USub)
            and isinstance(operand, ast.Constant)
            and isinstance(operand.value, int | float)
        ):
            return self.constant(-operand.value, node)
        return self.add("unary", _SYMBOLS[type(node.op)], (self.value(operand),), node)

    def _boolean(self, node: ast.BoolOp) -> int:
        is_and, when = isinstance(node.op, ast.And), self.when
        args = [self.value(node.values[0])]
        for operand in node.values[1:]:
            self.enter("if" if is_and else "unless", args[-1], operand)
            args.append(self.value(operand))
        self.when = when
        return self.add("and" if is_and else "or", "", tuple(args), node)

    def _compare(self, node: ast.Compare) -> int:
        left, links = self.value(node.left), []
        for operator, comparator in zip(node.ops, node.comparators, strict=True):
            right = self.value(comparator)
            links.append(self.add("compare", _SYMBOLS[type(operator)], (left, right), node))
            left = right
        return links[0] if len(links) == 1 else self.add("and", "", tuple(links), node)

    def _conditional(self, node: ast.IfExp) -> int:
        test, when = self.value(node.test), self.when
        taken = self.enter("if", test, node.test)
        then = self.value(node.body)
        self.when = when
        self.enter("unless", test, node.test, taken)
        otherwise = self.value(node.orelse)
        self.when = when
        return self.add("choice", "", (test, then, otherwise), node)

    def _lambda(self, node: ast.Lambda) -> int:
        outer, when = self.variables, self.when
        self.variables = dict(outer)
        spec = node.args
        for default in filter(None, (*spec.defaults, *spec.kw_defaults)):
            self.add("unknown", "", (self.value(default),), node)
        self.enter("lambda", -1, node)
        inputs = []
        for argument in filter(None, (*spec.posonlyargs, *spec.args, spec.vararg, *spec.kwonlyargs, spec.kwarg)):
            inputs.append(self.add("unknown", argument.arg, (), node))
            self.variables[argument.arg] = inputs[-1]
        body = self.value(node.body)
        self.variables, self.when = outer, when
        return self.add("lambda", "", (body, *inputs), node)

    def _named(self, node: ast.NamedExpr) -> int:
        return self.bind(node.target.id, self.value(node.value), node)

    def _starred(self, node: ast.Starred) -> int:
        return self.add("star", "", (self.value(node.value),), node)

    def _await(self, node: ast.Await) -> int:
        self.awaited.append(row := self.value(node.value))
        return row

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> int:
        given = self.value(node.value) if node.value else self.constant(None, node)
        if isinstance(node, ast.YieldFrom):
            given = self.add("element", "", (given,), node)
        return self.add("yield", "", (given,), node)


_LOWER: dict[type, Callable[[Expressions, Any], int]] = {
    ast.Constant: Expressions._constant,
    ast.Attribute: Expressions._attribute,
    ast.Subscript: Expressions._subscript,
    ast.Slice: Expressions._slice,
    ast.Call: Expressions._call,
    ast.Dict: Expressions._dict,
    ast.JoinedStr: Expressions._template,
    ast.FormattedValue: Expressions._formatted,
    ast.BinOp: Expressions._binary,
    ast.UnaryOp: Expressions._unary,
    ast.BoolOp: Expressions._boolean,
    ast.Compare: Expressions._compare,
    ast.IfExp: Expressions._conditional,
    ast.Lambda: Expressions._lambda,
    ast.NamedExpr: Expressions._named,
    ast.Starred: Expressions._starred,
    ast.Await: Expressions._await,
    ast.Yield: Expressions._yield,
    ast.YieldFrom: Expressions._yield,
    **dict.fromkeys(_DISPLAYS, Expressions._display),
    **dict.fromkeys(_COMPREHENSIONS, Expressions._comprehension),
}
if sys.version_info >= (3, 14):
    _LOWER |= {ast.TemplateStr: Expressions._template, ast.Interpolation: Expressions._formatted}
