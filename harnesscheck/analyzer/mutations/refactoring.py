"""Changes how code is written, and not what it does."""

from dataclasses import dataclass, field

import libcst as cst

from harnesscheck.analyzer.mutations.edits import Edit, OfBody
from harnesscheck.analyzer.values import Scope

_SEES_NAMES = ("locals", "vars", "eval", "exec")


@dataclass(frozen=True)
class Refactor(OfBody):
    """Renames local variables, swaps the arms of each `if` and `else`, names each literal path, and shifts lines."""

    def body(self, statements: list[cst.BaseStatement]) -> list[cst.BaseStatement]:
        rewriter = _Rewriter(_renamable(self.scope), f"_PATH_{self.scope.number}_")
        rewritten: list[cst.BaseStatement] = []
        for statement in statements:
            changed = statement.visit(rewriter)
            assert isinstance(changed, cst.BaseStatement)
            rewritten += [*rewriter.named, changed]
            rewriter.named.clear()
        comment = cst.EmptyLine(comment=cst.Comment("# Tidied."))
        return [each.with_changes(leading_lines=[cst.EmptyLine(), comment]) for each in rewritten]


def refactor(scope: Scope) -> Edit:
    return Refactor(scope.path, scope.line, scope.line, scope)


def _renamable(scope: Scope) -> set[str]:
    if scope.kind != "function" or scope.find("call", *_SEES_NAMES) or scope.find("def") or scope.find("class"):
        return set()
    binds = scope.find("bind")
    fixed = {each.name for each in binds if each.labels or each.bare.op == "import"}
    fixed |= {each.name for each in (*scope.parameters, *scope.find("name"))}
    fixed |= {each.name for each in scope.find("unknown")}  # a lambda's parameters
    return {each.name for each in binds} - fixed


@dataclass(eq=False)
class _Rewriter(cst.CSTTransformer):
    local: set[str]
    prefix: str
    named: list[cst.BaseStatement] = field(default_factory=list)
    count: int = 0

    def visit_FunctionDef(self, node: cst.FunctionDef) -> bool:
        return False

    def visit_ClassDef(self, node: cst.ClassDef) -> bool:
        return False

    def visit_Import(self, node: cst.Import) -> bool:
        return False

    def visit_ImportFrom(self, node: cst.ImportFrom) -> bool:
        return False

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        return (
            updated_node.with_changes(value=f"the_{updated_node.value}")
            if updated_node.value in self.local
            else updated_node
        )

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        return updated_node.with_changes(attr=original_node.attr)

    def leave_MatchKeywordElement(
        self, original_node: cst.MatchKeywordElement, updated_node: cst.MatchKeywordElement
    ) -> cst.MatchKeywordElement:
        return updated_node.with_changes(key=original_node.key)

    def leave_Arg(self, original_node: cst.Arg, updated_node: cst.Arg) -> cst.Arg:
        return updated_node.with_changes(keyword=original_node.keyword, value=self._name_path(updated_node.value))

    def leave_BinaryOperation(
        self, original_node: cst.BinaryOperation, updated_node: cst.BinaryOperation
    ) -> cst.BinaryOperation:
        return updated_node.with_changes(right=self._name_path(updated_node.right))

    def leave_If(self, original_node: cst.If, updated_node: cst.If) -> cst.If:
        if not isinstance(updated_node.orelse, cst.Else):
            return updated_node
        test = updated_node.test
        bracketed = test if test.lpar else test.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
        return updated_node.with_changes(
            test=cst.UnaryOperation(cst.Not(), bracketed),
            whitespace_before_test=cst.SimpleWhitespace(" "),
            body=updated_node.orelse.body,
            orelse=updated_node.orelse.with_changes(body=updated_node.body),
        )

    def _name_path(self, node: cst.BaseExpression) -> cst.BaseExpression:
        text = node.evaluated_value if isinstance(node, cst.SimpleString) else None
        if not isinstance(text, str) or " " in text or not ("." in text or "/" in text):
            return node
        self.count += 1
        self.named.append(cst.parse_statement(f"{self.prefix}{self.count} = {text!r}"))
        return cst.Name(f"{self.prefix}{self.count}")
