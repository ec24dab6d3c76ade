"""The value graph: what a lowered file is to every later step.

A scope is a list of values in the order that they are computed. A value points at its operands, and a use of a
variable points at the definition that reaches it, so there are no variables left to track.
"""

import marshal
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, count, repeat
from operator import itemgetter
from typing import Any, Literal

import msgspec

from harnesscheck.analyzer.lazy import lazy
from harnesscheck.types.findings import Evidence

# Each op, with its `name` and its `args`.
Op = Literal[
    "const",  # the text, if it is a short string; the value is in `const`
    "param",  # its name; its default and its `Annotated` call, labelled "default" and "option"
    "name",  # a global, builtin or enclosing variable. All of a scope's uses share one value.
    "import",  # the name taken by `from`, or ""; `const` is the module
    "def",  # its name; decorators, labelled "@"
    "class",  # its name; bases, labelled "base", and decorators
    "bind",  # the variable; (value,). `const` is the annotation. Labelled "outer" if global or nonlocal.
    "update",  # the variable; (before, the call or store that changed it in place)
    "choice",  # the variable, or "" in an expression; (test, then, otherwise)
    "merge",  # the variable; its definitions where loops and handlers join: see `arms`
    "attr",  # the attribute; (owner,)
    "item",  # the key, if it is a string; (owner, key)
    "slice",  # (owner, lower, upper, step)
    "setattr",  # the attribute; (owner, value)
    "setitem",  # the key, if it is a string; (owner, key, value)
    "call",  # the function or method; (the callee or the method's receiver, *arguments), keywords labelled
    "element",  # (iterable,): a loop's item
    "part",  # (sequence,): one unpacked item; `const` is its position
    "list",
    "tuple",
    "set",
    "dict",  # values, labelled with their key or "**"; a computed key makes a "pair"
    "pair",  # (key, value)
    "star",  # (iterable,)
    "comp",  # "list", "set", "dict" or "generator"; (element, then operands labelled "for" and "if")
    "template",  # the pieces of an f-string
    "lambda",  # (body, *inputs)
    "binary",  # the operator; (left, right). `x += 1` is a bind of one.
    "unary",
    "compare",  # the operator; (left, right). A chain is an "and" of them.
    "not",
    "and",
    "or",
    "caught",  # a handler's exception
    "test",  # "if", "while", "for" or "with"; (what the statement consumes,). `assert` and `match` are ifs.
    "return",  # "implicit" at the end of the body; (value,)
    "yield",
    "raise",  # the exception's name
    "exit",  # (status,): `sys.exit` and its like
    "continue",
    "break",
    "unknown",
]
Branch = Literal[
    "if",  # the test is true: in a statement, a conditional expression, a filter, or after `and`
    "unless",  # it is false: in `else`, after an `if` that leaves, or after `or`
    "for",  # in a loop or comprehension over the test
    "while",
    "empty",  # the twin loop ran zero times; only the arms of a merge are under it
    "finished",  # the twin loop's `else`
    "try",  # in the protected block
    "succeeded",  # after the twin "try" raised nothing
    "except",  # in a handler of the twin "try"; the test is the exception type, if any
    "lambda",
]
Signature = Literal["positional", "either", "keyword", "*", "**"]

METHOD = ("method",)  # the `const` of a method call; no literal equals it
MUTATORS = frozenset({"append", "extend", "add", "update", "insert", "setdefault", "appendleft", "remove", "discard"})


class Condition(msgspec.Struct, eq=False):
    kind: Branch
    test: "Value | None"
    parent: "Condition | None"
    line: int  # of the test or the `except`; a "try" spans its block
    end_line: int
    twin: "Condition | None"  # the other arm, or the loop or "try" that this one belongs to
    ending: str  # how the block leaves: "return", "raise", "exit", "continue", "break", or "" if it runs on
    scope: "Scope"

    def __repr__(self) -> str:
        return f"<{self.kind} at {self.scope.path}:{self.line}>"

    def chain(self) -> Iterator["Condition"]:
        """This condition and those around it, innermost first."""
        condition: Condition | None = self
        while condition is not None:
            yield condition
            condition = condition.parent

    @property
    def body(self) -> list["Value"]:
        """Every value under this condition, at any depth."""
        return self.scope.bodies.get(self, [])

    def at(self, note: str) -> Evidence:
        return Evidence(self.scope.path, self.line, min(self.end_line, self.line + _WIDEST_STEP), note)


_WIDEST_STEP = 14  # lines of evidence; a wider span points at nothing


class Value(msgspec.Struct, eq=False):
    op: Op
    name: str
    args: tuple["Value", ...]
    labels: tuple[str, ...]  # one for each of `args`, or none at all
    const: Any
    line: int
    end_line: int
    when: Condition | None
    scope: "Scope"
    index: int  # its place in the scope's order

    def __repr__(self) -> str:
        return f"<{self.op} {self.name or self.const!r} at {self.scope.path}:{self.line}>"

    def at(self, note: str) -> Evidence:
        return Evidence(self.scope.path, self.line, min(self.end_line, self.line + _WIDEST_STEP), note)

    @property
    def users(self) -> list["Value"]:
        """The values of this scope that have it as an operand. `Links.readers` adds other scopes."""
        return self.scope.users[self.index]

    @property
    def conditions(self) -> Iterator[Condition]:
        return self.when.chain() if self.when else iter(())

    @property
    def bare(self) -> "Value":
        """What it is, behind any variables that merely name it."""
        value = self
        while value.op == "bind":
            value = value.args[0]
        return value

    def alternatives(self) -> list["Value"]:
        """Everything that it can be, behind variables, branches and changes in place."""
        found, seen, pending = [], set(), [self]
        while pending:
            value = pending.pop()
            if value not in seen:
                seen.add(value)
                if value.op in ("bind", "update"):
                    pending.append(value.args[0])
                elif value.op in ("choice", "merge"):
                    pending += reversed(value.args[value.op == "choice" :])
                else:
                    found.append(value)
        return found

    def ancestors(self) -> Iterator["Value"]:
        """It and everything in this scope that it is computed from."""
        seen, pending = {self}, [self]
        while pending:
            value = pending.pop()
            yield value
            for operand in value.args:
                if operand not in seen:
                    seen.add(operand)
                    pending.append(operand)

    @property
    def arms(self) -> list[tuple[Condition | None, "Value"]]:
        """A merge's definitions, each with the condition under which it arrives."""
        conditions = self.scope.conditions
        return [(conditions[when] if when >= 0 else None, arm) for when, arm in zip(self.const, self.args, strict=True)]

    @property
    def receiver(self) -> "Value | None":
        """The `x` of a call `x.f()`."""
        return self.args[0] if self.op == "call" and self.const else None

    @property
    def positional(self) -> tuple["Value", ...]:
        return self.args[1 : self.labels.count("")] if self.labels else self.args[1:]

    @property
    def keywords(self) -> dict[str, "Value"]:
        """A call's keyword arguments or a dictionary's entries. The last `**` is under that key."""
        return {label: operand for label, operand in zip(self.labels, self.args, strict=False) if label}

    def argument(self, position: int | None, *keywords: str) -> "Value | None":
        positional = self.positional
        if position is not None and position < len(positional):
            return positional[position]
        return next((self.args[self.labels.index(each)] for each in keywords if each in self.labels), None)

    def labelled(self, label: str) -> list["Value"]:
        return [operand for each, operand in zip(self.labels, self.args, strict=False) if each == label]

    @property
    def default(self) -> "Value | None":
        """A parameter's default, or the fallback of `.get(key, x)`, `getattr(o, name, x)` and their like."""
        if self.op == "param":
            return self.args[0] if self.labels[:1] == ("default",) else None
        position = _DEFAULT_AT.get(self.name) if self.op == "call" else None
        return None if position is None else self.argument(position, "default")

    @property
    def lookup(self) -> "tuple[Value, str] | None":
        """(owner, key) of `o.key`, `o["key"]`, `o.get("key")` or `getattr(o, "key")`. A computed key is ""."""
        if self.op in ("attr", "item"):
            return self.args[0], self.name
        if self.op != "call":
            return None
        if self.const and self.name in ("get", "pop", "setdefault") and len(self.args) > 1:
            return self.args[0], self.args[1].name if self.args[1].op == "const" else ""
        if not self.const and self.name == "getattr" and len(self.args) > 2:
            return self.args[1], self.args[2].name if self.args[2].op == "const" else ""
        return None

    @property
    def is_awaited(self) -> bool:
        """Here, or through a variable that names it."""
        return self.index in self.scope.awaited or any(user.op == "bind" and user.is_awaited for user in self.users)

    @property
    def is_self(self) -> bool:
        """Whether it is a method's `self` or `cls`, here or as an inner function sees it."""
        return self.name in ("self", "cls") and self.op in ("param", "name")

    @property
    def annotation(self) -> str:
        if self.op == "param":
            return str(self.const[1])
        return self.const or "" if self.op in ("bind", "setattr") else ""

    @property
    def defined(self) -> "Scope":
        """The function or class that a "def" or "class" makes."""
        scope: Scope = self.scope.module.scopes[self.const]
        return scope


_DEFAULT_AT = {"get": 1, "pop": 1, "setdefault": 1, "getenv": 1, "next": 1, "getattr": 2}


class Scope:
    """A function, a class body or a module's top level. Its values are unpacked when first asked for."""

    def __init__(self, module: "Module", number: int, row: tuple[Any, ...]) -> None:
        self.module = module
        self.path = module.path
        self.number = number
        self.name: str = row[0]
        self.kind: Literal["module", "class", "function"] = row[1]
        self.parent: Scope | None = module.scopes[row[2]] if row[2] >= 0 else None
        self.line: int = row[3]
        self.end_line: int = row[4]
        self.decorators: tuple[str, ...] = row[5]  # dotted, without arguments
        self.return_annotation: str = row[6]
        self.is_async: bool = row[7]
        self._packed: bytes = row[8]

    def __repr__(self) -> str:
        return f"<{self.id}>"

    @lazy
    def qualified_name(self) -> str:
        outer = self.parent.qualified_name if self.parent else ""
        return f"{outer}.{self.name}" if outer else self.name

    @property
    def id(self) -> str:
        """`gate.py::Gate.admit`, or the path alone for a module."""
        return f"{self.path}::{self.qualified_name}" if self.parent else self.path

    def at(self, note: str) -> Evidence:
        return Evidence(self.path, self.line, self.line, note)

    @property
    def owner(self) -> "Scope | None":
        """The class of a method."""
        return self.parent if self.parent and self.parent.kind == "class" else None

    def decorated(self, *names: str) -> bool:
        return bool(self.decorators) and any(each.rpartition(".")[2] in names for each in self.decorators)

    # Set by `_unpack`, which the first read of any of them triggers.
    values: list[Value]
    conditions: list[Condition]
    exports: dict[str, Value]  # a module's or class's names, as they stand at its end
    captured: frozenset[str]  # names that inner functions read
    unreachable: list[tuple[int, int]]  # line ranges that control cannot reach; they have no values
    awaited: list[int]  # the operands of `await`, by index

    def __getattr__(self, name: str) -> Any:
        if name not in ("values", "conditions", "exports", "captured", "unreachable", "awaited"):
            raise AttributeError(name)
        self._unpack()
        return self.__dict__[name]

    def _unpack(self) -> None:
        # The rows are stored as columns, so that building half a million values takes no Python loop.
        (*fields, whens), packed, exports, captured, self.unreachable, self.awaited = marshal.loads(self._packed)
        conditions: list[Any] = [Condition(c[0], None, None, c[3], c[4], None, c[6], self) for c in packed]
        conditions.append(None)  # what -1 finds
        values: list[Any] = list(map(Value, *fields, map(conditions.__getitem__, whens), repeat(self), count()))
        for value in compress(values, fields[2]):
            args = value.args
            value.args = (values[args[0]],) if len(args) == 1 else itemgetter(*args)(values)
        for condition, row in zip(conditions, packed, strict=False):
            condition.test = values[row[1]] if row[1] >= 0 else None
            condition.parent, condition.twin = conditions[row[2]], conditions[row[5]]
        self.values, self.conditions = values, conditions[:-1]
        self.exports = {name: values[index] for name, index in exports.items()} if exports else exports
        self.captured = frozenset(captured)

    @lazy
    def users(self) -> list[list[Value]]:
        users: list[list[Value]] = [[] for _ in self.values]
        for value in self.values:
            for operand in value.args:
                users[operand.index].append(value)
        return users

    @lazy
    def bodies(self) -> dict[Condition, list[Value]]:
        bodies: dict[Condition, list[Value]] = {}
        for value in self.values:
            condition = value.when
            while condition is not None:
                bodies.setdefault(condition, []).append(value)
                condition = condition.parent
        return bodies

    @lazy
    def _by_op(self) -> dict[Op, list[Value]]:
        groups: dict[Op, list[Value]] = defaultdict(list)
        for value in self.values:
            groups[value.op].append(value)
        return groups

    def find(self, op: Op, *names: str) -> list[Value]:
        """Its values of that op with one of those names, or with any name if none is given."""
        values = self._by_op[op]
        if len(names) == 1 and len(values) > 32:
            return self._by_name.get((op, names[0]), [])
        return [value for value in values if value.name in names] if names else values

    @lazy
    def _by_name(self) -> dict[tuple[Op, str], list[Value]]:
        groups: dict[tuple[Op, str], list[Value]] = defaultdict(list)
        for value in self.values:
            groups[value.op, value.name].append(value)
        return groups

    @property
    def parameters(self) -> list[Value]:
        return self.find("param")

    @property
    def returns(self) -> list[Value]:
        return self.find("return")

    @lazy
    def definition(self) -> Value | None:
        """The "def" or "class" value that makes it, whose operands are its decorators and bases."""
        made = self.parent.find("class" if self.kind == "class" else "def", self.name) if self.parent else []
        return next((value for value in made if value.const == self.number), None)


class Module:
    def __init__(self, path: str, lowered: tuple[int, list[Any], dict[str, dict[str, list[int]]]]) -> None:
        self.path = path
        self.lines, rows, self.index = lowered
        self.scopes: list[Scope] = []
        for number, row in enumerate(rows):
            self.scopes.append(Scope(self, number, row))
        self.top = self.scopes[0]

    def scope_at(self, line: int) -> Scope:
        """The innermost scope around a line."""
        return next((scope for scope in reversed(self.scopes) if scope.line <= line <= scope.end_line), self.top)

    def find(self, op: Op, name: str) -> list[Value]:
        return [value for at in self.index.get(op, {}).get(name, ()) for value in self.scopes[at].find(op, name)]
