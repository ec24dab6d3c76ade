"""Collects one scope's values and conditions as rows, and tracks which definition of each variable is current."""

from collections.abc import Iterable
from typing import Any

from harnesscheck.analyzer.values import Branch, Op

ALWAYS = -1  # the condition of code that is under none
_SEARCHABLE = 80  # longer strings are not indexed


class Pending:
    """A join of definitions. It becomes a row only if something reads it, so unread assignments have no users."""

    __slots__ = ("const", "index", "line", "name", "op", "parts", "when")

    def __init__(self, op: Op, name: str, parts: "list[Definition]", const: Any, line: int, when: int) -> None:
        self.op, self.name, self.parts, self.const, self.line, self.when = op, name, parts, const, line, when
        self.index = -1


Definition = int | Pending
Variables = dict[str, Definition]
State = tuple[int, Variables]  # a point of the program: its condition, and the definitions that reach it


class Builder:
    def __init__(self) -> None:
        self.rows: list[Any] = []  # (op, name, args, labels, const, line, end_line, condition)
        self.conditions: list[list[Any]] = []  # [kind, test, parent, line, end_line, twin, ending]
        self.variables: Variables = {}
        self.free: dict[str, int] = {}
        self.when = ALWAYS

    def add(
        self, op: Op, name: str, args: tuple[int, ...], node: Any, const: Any = None, labels: tuple[str, ...] = ()
    ) -> int:
        rows = self.rows
        rows.append((op, name, args, labels, const, node.lineno, node.end_lineno, self.when))
        return len(rows) - 1

    def constant(self, value: Any, node: Any) -> int:
        return self.add("const", value if type(value) is str and len(value) <= _SEARCHABLE else "", (), node, value)

    def enter(self, kind: Branch, test: int, node: Any, twin: int = ALWAYS) -> int:
        """Opens a condition inside the current one. `test` is -1 where there is none."""
        self.conditions.append([kind, test, self.when, node.lineno, node.end_lineno, twin, ""])
        self.when = len(self.conditions) - 1
        if twin != ALWAYS and kind in ("unless", "empty"):
            self.conditions[twin][5] = self.when
        return self.when

    def read(self, name: str, node: Any) -> int:
        definition = self.variables.get(name)
        if definition is not None:
            return definition if type(definition) is int else self.force(definition)
        if name not in self.free:
            self.free[name] = len(self.rows)
            self.rows.append(("name", name, (), (), None, node.lineno, node.lineno, ALWAYS))
        return self.free[name]

    def force(self, definition: Definition) -> int:
        if isinstance(definition, int):
            return definition
        if definition.index < 0:
            definition.index = len(self.rows)
            self.rows.append(None)  # reserved first, since a loop's join contains itself
            self.fill(definition)
        return definition.index

    def fill(self, join: Pending) -> None:
        args = tuple([self.force(part) for part in join.parts])
        self.rows[join.index] = (join.op, join.name, args, (), join.const, join.line, join.line, join.when)

    def choose(self, test: int, then: Variables, otherwise: Variables, line: int) -> Variables:
        """The definitions after an `if` that both arms leave."""
        for name, first in then.items():
            second = otherwise.setdefault(name, first)
            if second != first:
                otherwise[name] = Pending("choice", name, [test, first, second], None, line, self.when)
        return otherwise

    def merge(self, states: list[State], line: int, names: Iterable[str] | None = None) -> Variables:
        """The definitions where several paths meet."""
        merged: Variables = {}
        for _, variables in states:
            merged.update(variables)
        for name in merged if names is None else names:
            arms = [(when, variables[name]) for when, variables in states if name in variables]
            if any(definition != arms[0][1] for _, definition in arms):
                conditions = tuple([when for when, _ in arms])
                merged[name] = Pending("merge", name, [part for _, part in arms], conditions, line, self.when)
        return merged
