"""The statement at a line, in terms that moving and reformatting do not change."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.sources.python import parse
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

_Clause = ast.stmt | ast.ExceptHandler
_WORD = re.compile(r"\w+|[^\w\s'\"(),\\]")


class Statement(Struct, frozen=True):
    """Of a compound statement, only the header. Outside Python, the lines of the evidence."""

    scope: str
    words: tuple[str, ...]
    line: int
    end_line: int


def statement_at(program: Program, step: Evidence) -> Statement:
    scope: tuple[str, ...] = ()
    for scope, clause in _enclosing(_tree(program, step.path), step.line):
        header = [child for child in ast.iter_child_nodes(clause) if not isinstance(child, _Clause | ast.match_case)]
        ends = [getattr(node, "end_lineno", 0) for child in header for node in ast.walk(child)]
        last = max([clause.lineno, *ends]) if any(_clauses(clause)) else clause.end_lineno or clause.lineno
        if step.line <= last:
            words = [word for child in header for node in ast.walk(child) for word in _words(node)]
            return Statement(".".join(scope), (type(clause).__name__, *words), clause.lineno, last)
    return Statement(".".join(scope), tuple(_WORD.findall(step.excerpt)), step.line, step.end_line)


def _enclosing(node: ast.AST, line: int) -> Iterator[tuple[tuple[str, ...], _Clause]]:
    """The statements around a line, outermost first, each with the names of the definitions that it is in."""
    scope: tuple[str, ...] = ()
    while clause := next((each for each in _clauses(node) if each.lineno <= line <= (each.end_lineno or 0)), None):
        if isinstance(clause, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            scope = (*scope, clause.name)
        yield scope, clause
        node = clause


def _clauses(node: ast.AST) -> Iterator[_Clause]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.match_case):
            yield from child.body
        elif isinstance(child, _Clause):
            yield child


def _words(node: ast.AST) -> list[str]:
    """Its kind and its names or value. These are alike in every version of Python, which `ast.dump` is not."""
    own = [getattr(node, field) for field in ("id", "attr", "arg", "name") if getattr(node, field, None)]
    value = [ascii(node.value)] if isinstance(node, ast.Constant) else []
    return [type(node).__name__, *map(str, own), *value]


@once_each
def _tree(program: Program, path: str) -> ast.Module:
    try:
        return parse(program.snapshot.text(path) if path.endswith(".py") else "")
    except (UnreadableError, RecursionError, MemoryError):
        return parse("")
