"""The edits that make a fact false. Each is told of a node inside its lines, and gives what stands there instead."""

from dataclasses import dataclass

import libcst as cst
from libcst.metadata import CodeRange

from harnesscheck.analyzer.values import Scope, Value

_NODES = {"call": cst.Call, "attr": cst.Attribute, "item": cst.Subscript, "compare": cst.Comparison}


@dataclass(frozen=True)
class Edit:
    path: str
    line: int
    end_line: int

    def change(self, node: cst.CSTNode, at: CodeRange) -> cst.CSTNode:
        raise NotImplementedError

    def spans(self, at: CodeRange) -> bool:
        return self.line <= at.start.line and at.end.line <= self.end_line


@dataclass(frozen=True)
class Drop(Edit):
    """An expression becomes `None`, so the call or the lookup no longer happens."""

    value: Value

    def change(self, node: cst.CSTNode, at: CodeRange) -> cst.CSTNode:
        if not (isinstance(node, _NODES[self.value.op]) and self.spans(at)):
            return node
        named = node.func if isinstance(node, cst.Call) else node
        named = named.attr if isinstance(named, cst.Attribute) else named
        if (
            self.value.op in ("call", "attr")
            and (named.value if isinstance(named, cst.Name) else "") != self.value.name
        ):
            return node
        return cst.Name("None", lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


@dataclass(frozen=True)
class Rename(Edit):
    """A name or a key becomes another."""

    old: str

    def change(self, node: cst.CSTNode, at: CodeRange) -> cst.CSTNode:
        if isinstance(node, cst.Name) and node.value == self.old and self.spans(at):
            return node.with_changes(value="_retired")
        if isinstance(node, cst.SimpleString) and node.evaluated_value == self.old and self.spans(at):
            return node.with_changes(value=f"{node.quote}{'--' * self.old.startswith('-')}retired{node.quote}")
        return node


@dataclass(frozen=True)
class Fix(Edit):
    """A call is given a literal for one parameter, and nothing through `**`."""

    parameter: str
    position: int | None

    def change(self, node: cst.CSTNode, at: CodeRange) -> cst.CSTNode:
        if not (isinstance(node, cst.Call) and (at.start.line, at.end.line) == (self.line, self.end_line)):
            return node
        arguments = list(node.args)
        for position, each in enumerate(node.args):
            if each.star == "**":
                arguments[position] = each.with_changes(value=cst.Dict([]))
            elif each.keyword.value == self.parameter if each.keyword else position == self.position:
                arguments[position] = each.with_changes(value=cst.Integer("0"))
        return node.with_changes(args=arguments)


@dataclass(frozen=True)
class OfBody(Edit):
    """Replaces the statements of a function, a class or a module."""

    scope: Scope

    def body(self, statements: list[cst.BaseStatement]) -> list[cst.BaseStatement]:
        raise NotImplementedError

    def change(self, node: cst.CSTNode, at: CodeRange) -> cst.CSTNode:
        if isinstance(node, cst.Module) and self.scope.parent is None:
            return node.with_changes(body=self.body(list(node.body)))
        if not (
            isinstance(node, cst.FunctionDef | cst.ClassDef) and at.start.line == self.scope.line and self.scope.parent
        ):
            return node
        block = node.body
        if isinstance(block, cst.IndentedBlock):
            return node.with_changes(body=block.with_changes(body=self.body(list(block.body))))
        assert isinstance(block, cst.SimpleStatementSuite)
        return node.with_changes(body=cst.IndentedBlock(self.body([cst.SimpleStatementLine(block.body)])))


@dataclass(frozen=True)
class Insert(OfBody):
    """Code goes at the start of a function, or at the end of anything else."""

    code: str

    def body(self, statements: list[cst.BaseStatement]) -> list[cst.BaseStatement]:
        added = list(cst.parse_module(self.code).body)
        return [*added, *statements] if self.scope.kind == "function" else [*statements, *added]


@dataclass(frozen=True)
class Swallow(OfBody):
    """Any error in the function becomes this result."""

    result: str

    def body(self, statements: list[cst.BaseStatement]) -> list[cst.BaseStatement]:
        handler = cst.IndentedBlock([cst.parse_statement(f"return {self.result}")])
        return [cst.Try(cst.IndentedBlock(statements), [cst.ExceptHandler(handler, cst.Name("Exception"))])]


def drop(value: Value) -> Edit:
    """What cannot become `None`, such as a store or a parameter, takes another name."""
    where = value.scope.path, value.line, value.end_line
    return Drop(*where, value) if value.op in _NODES else Rename(*where, value.name)


def insert(scope: Scope, code: str) -> Edit:
    return Insert(scope.path, scope.line, scope.line, scope, code)


def as_unused_string(code: str) -> str:
    """The code as a comment and as a string that nothing reads."""
    comments = "".join(f"# {line}\n" for line in code.splitlines())
    escaped = code.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'_unused = """\n{escaped}\n"""\n{comments}pass\n'
