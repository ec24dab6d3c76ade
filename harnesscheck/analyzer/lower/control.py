"""Lowers control flow: every statement gets its condition, and every join its arms."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from msgspec import Struct

from harnesscheck.analyzer.lower.builder import Pending, State
from harnesscheck.analyzer.lower.expressions import Expressions, root_variable
from harnesscheck.analyzer.values import MUTATORS


class Loop(Struct):
    continues: list[State] = []
    breaks: list[State] = []


class Control(Expressions, ABC):
    def __init__(self) -> None:
        super().__init__()
        self.ending = ""  # how control left, once it has: "return", "raise", "exit", "continue" or "break"
        self.loops: list[Loop] = []
        self.unreachable: list[tuple[int, int]] = []

    @abstractmethod
    def statement(self, node: ast.stmt) -> None: ...

    def block(self, body: Sequence[ast.stmt]) -> None:
        for position, node in enumerate(body):
            if self.ending:
                self._pass_over(body[position:])
                return
            self.statement(node)

    def _pass_over(self, body: Sequence[ast.stmt]) -> None:
        if body:
            self.unreachable.append((body[0].lineno, body[-1].end_lineno or body[-1].lineno))

    def _arm(self, body: Sequence[ast.stmt], survivors: list[State]) -> None:
        """Lowers a block under the condition just entered, and adds its last state if control gets there."""
        condition, self.ending = self.conditions[self.when], ""
        self.block(body)
        condition[6] = self.ending
        if not self.ending:
            survivors.append((self.when, self.variables))

    def _join(self, survivors: list[State], outer: int, node: ast.stmt) -> None:
        # What follows a lone survivor keeps its condition, so an early return reads the same as an `else`.
        if len(survivors) == 1:
            self.when, self.variables = survivors[0]
        else:
            self.when = outer
            self.variables = self.merge(survivors, node.lineno) if survivors else self.variables
        self.ending = "" if survivors else self.ending

    def if_(self, node: ast.If) -> None:
        if isinstance(node.test, ast.Constant):
            live, dead = (node.body, node.orelse) if node.test.value else (node.orelse, node.body)
            self._pass_over(dead)
            self.block(live)
            return
        test = self.value(node.test)
        self.add("test", "if", (test,), node.test)
        outer, before = self.when, self.variables
        survivors: list[State] = []
        self.variables = dict(before)
        taken = self.enter("if", test, node.test)
        self._arm(node.body, survivors)
        self.when, self.variables = outer, before
        self.enter("unless", test, node.test, taken)
        self._arm(node.orelse, survivors)
        if len(survivors) == 2:
            self.when = outer
            self.variables = self.choose(test, survivors[0][1], survivors[1][1], node.lineno)
        else:
            self._join(survivors, outer, node)

    def loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        outer, line = self.when, node.lineno
        source = -1 if isinstance(node, ast.While) else self.value(node.iter)
        before = self.variables
        carried = {
            name: Pending("merge", name, [before[name]], (outer,), line, outer)
            for name in dict.fromkeys(_changed_names(node.body))
            if name in before
        }
        self.variables = {**before, **carried}
        header = node.test if isinstance(node, ast.While) else node.iter
        if isinstance(node, ast.While):
            source = self.value(header)
            self.add("test", "while", (source,), header)
            inside = self.enter("while", source, header)
        else:
            self.add("test", "for", (source,), header)
            inside = self.enter("for", source, header)
            self.assign(node.target, self.add("element", "", (source,), header), node.target)
        self.loops.append(Loop())
        self._arm(node.body, self.loops[-1].continues)
        loop = self.loops.pop()
        self.when = outer
        again = self.merge(loop.continues, line, carried) if loop.continues else {}
        for name, join in carried.items():
            if name in again:
                join.parts.append(again[name])
                join.const = (outer, inside)
            if join.index >= 0:
                self.fill(join)
        survivors = loop.breaks
        if not (isinstance(node, ast.While) and isinstance(header, ast.Constant) and header.value):
            empty = self.enter("empty", source, header, inside)
            self.when = outer
            self.variables = self.merge([(empty, before), *loop.continues], line)
            self.enter("finished", source, header, inside)
            self._arm(node.orelse, survivors)
            if not node.orelse and len(survivors) == 1:
                survivors = [(outer, self.variables)]
        self.ending = self.ending or "return"  # stands only if nothing leaves the loop
        self._join(survivors, outer, node)
        if not node.orelse:
            self.when = outer

    def try_(self, node: ast.Try | ast.TryStar) -> None:
        outer, before = self.when, self.variables
        self.variables = dict(before)
        attempt = self.enter("try", -1, node.body[0])
        self.conditions[attempt][4] = node.body[-1].end_lineno
        completed: list[State] = []
        survivors: list[State] = []
        self._arm(node.body, completed)
        partway = self.variables
        if completed:
            self.when, self.variables = outer, dict(partway)
            self.enter("succeeded", -1, node, attempt)
            self._arm(node.orelse, survivors)
        for handler in node.handlers:
            self.when = outer
            self.variables = self.merge([(outer, before), (attempt, partway)], handler.lineno)
            caught = self.enter("except", self.value(handler.type) if handler.type else -1, handler, attempt)
            self.conditions[caught][4] = handler.lineno
            if handler.name:
                self.bind(handler.name, self.add("caught", "", (), handler.type), handler.type)
            self._arm(handler.body, survivors)
        self._join(survivors, outer, node)
        if not node.handlers:
            self.when = outer
        if node.finalbody:
            ending, when = self.ending, self.when
            self.ending, self.when = "", outer
            # It also runs when the body stops partway, and so can read what came before.
            if not survivors:
                self.variables = self.merge([(outer, before), (attempt, self.variables)], node.lineno)
            self.block(node.finalbody)
            self.ending, self.when = self.ending or ending, when

    def with_(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            context = item.context_expr
            if isinstance(context, ast.Call) and len(node.items) == 1 and last_name(context.func) == "suppress":
                caught = ast.copy_location(ast.Tuple(context.args, ast.Load()), context)
                handler = ast.copy_location(ast.ExceptHandler(caught, None, []), context)
                self.try_(ast.copy_location(ast.Try(node.body, [handler], [], []), node))
                return
            entered = self.value(context)
            self.add("test", "with", (entered,), context)
            if item.optional_vars:
                self.assign(item.optional_vars, entered, context)
        self.block(node.body)

    def jump(self, node: ast.Continue | ast.Break) -> None:
        is_break = isinstance(node, ast.Break)
        self.add("break" if is_break else "continue", "", (), node)
        if self.loops:
            (self.loops[-1].breaks if is_break else self.loops[-1].continues).append((self.when, dict(self.variables)))
        self.ending = "break" if is_break else "continue"


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _changed_names(body: Sequence[ast.AST]) -> Iterator[str]:
    """The variables that a loop's statements assign or change in place."""
    for node in body:
        if isinstance(node, ast.Expr):
            call = node.value.value if isinstance(node.value, ast.Await) else node.value
            if isinstance(call, ast.Call):
                if isinstance(call.func, ast.Attribute) and call.func.attr in MUTATORS:
                    yield root_variable(call.func.value)
                else:
                    yield from (argument.id for argument in call.args if isinstance(argument, ast.Name))
        elif isinstance(node, ast.Assign):
            yield from _changed_names(node.targets)
        elif isinstance(node, ast.AugAssign | ast.AnnAssign):
            yield root_variable(node.target)
        elif isinstance(node, ast.Tuple | ast.List):
            yield from _changed_names(node.elts)
        elif isinstance(node, ast.expr):
            yield root_variable(node)
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _changed_names(getattr(node, part, ()))
