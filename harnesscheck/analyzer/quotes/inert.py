"""Whether quoted code still runs, or only its text is left: in a comment, an unused string or a dead branch."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from textwrap import dedent

from harnesscheck.analyzer.records.files import PROSE, Files
from harnesscheck.analyzer.records.outline import is_bare_string

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Module)
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_COMMENT_MARKS = ("#", "//", "/*", "*", "--", "<!--", ";")
_OTHER_CODE = re.compile(r"[\w\])](\(|\s*[-+|:]?=\s*\S).*[;{})\]]$|^(if|for|while) ?\(", re.DOTALL)
STRING, DOCSTRING = "a string", "a docstring"


def why_inert(quote: str, match: tuple[int, int], path: str, files: Files) -> str:
    """Completes "survives only in ...". A quoted comment, docstring or prompt is not code, so it is never inert."""
    found = setting(match, path, files) if _is_code(quote, python=path.endswith(".py")) else ""
    return "" if found in (STRING, DOCSTRING) else found


def setting(match: tuple[int, int], path: str, files: Files) -> str:
    """What the text lies in, unless that is live code or a document."""
    text, outline = files.text(path) or "", files.outline(path)
    if not path.endswith(PROSE) and in_comment(match, path, text):
        return "a comment"
    if outline is None:
        return ""
    for node, scope, block in _statements_around(outline.tree, _position(text, match[0])):
        if not _reachable(node, block):
            return "code that control cannot reach"
        value = getattr(node, "value", None)
        if not (isinstance(value, ast.Constant | ast.JoinedStr) and _inside(value, text, match)):
            continue
        if is_bare_string(node) and scope.body[0] is node:  # type: ignore[attr-defined]
            docstring = ast.get_docstring(scope) or ""  # type: ignore[arg-type]
            return "an unused string" if _is_code(docstring, python=True) else DOCSTRING
        if isinstance(node, ast.Expr) or _is_unused(node, scope, files):
            return "an unused string"
    return STRING if _in_string(match, path, files) else ""


def in_comment(match: tuple[int, int], path: str, text: str) -> bool:
    line = text[text.rfind("\n", 0, match[0]) + 1 : match[0]]
    in_block = text.rfind("/*", 0, match[0]) > text.rfind("*/", 0, match[0])
    may_be = "#" in line if path.endswith(".py") else in_block or any(mark in line for mark in _COMMENT_MARKS)
    return may_be and any(start <= match[0] < end for start, end in _comments(path, text))


def _in_string(match: tuple[int, int], path: str, files: Files) -> bool:
    text, outline = files.text(path) or "", files.outline(path)
    line = _position(text, match[0])[0]
    unit = outline.at(line) if outline else None
    strings = (node for node in ast.walk(unit.node) if isinstance(node, ast.Constant | ast.JoinedStr)) if unit else ()
    return any(node.lineno <= line <= (node.end_lineno or 0) and _inside(node, text, match) for node in strings)


@lru_cache(maxsize=32)
def _comments(path: str, text: str) -> list[tuple[int, int]]:
    from pygments.lexers import get_lexer_for_filename
    from pygments.token import Comment, is_token_subtype
    from pygments.util import ClassNotFound

    try:
        tokens = get_lexer_for_filename(path).get_tokens_unprocessed(text)
    except ClassNotFound:
        return []
    live = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
    return [(at, at + len(word)) for at, kind, word in tokens if is_token_subtype(kind, Comment) and kind not in live]


def _is_code(quote: str, *, python: bool) -> bool:
    """Whether it reads as a statement or a call, when the brackets and blocks that it opens are closed."""
    quote = quote.strip()
    if quote.startswith(_COMMENT_MARKS) or quote.startswith(('"""', "'''")):
        return False
    if not python:
        return bool(_OTHER_CODE.search(quote[:2000]))
    first = quote.partition("\n")[0].strip()
    for text, ending in product((dedent(quote), first.removeprefix("el")), ("", " pass", ")", "]", "}", "})", "): 0")):
        try:
            with warnings.catch_warnings(action="ignore"):
                body = ast.parse(text + ending).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        # Prose can parse too: `Note: important`, `result is None`, `Retry (once)`.
        return any(
            bool(re.search(r"\w\(|[<>=!]=", text))
            if isinstance(node, ast.Expr)
            else getattr(node, "value", 1) is not None
            for node in body
        )
    return False


def _position(text: str, offset: int) -> tuple[int, int]:
    """A line and a column in bytes, as `ast` counts them."""
    column = text[text.rfind("\n", 0, offset) + 1 : offset].encode(errors="replace")
    return text.count("\n", 0, offset) + 1, len(column)


def _extent(node: ast.stmt | ast.expr) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def _inside(node: ast.Constant | ast.JoinedStr, text: str, match: tuple[int, int]) -> bool:
    """Within the quote marks, and not in a replacement field, which runs."""
    start, end = _position(text, match[0]), _position(text, match[1])
    fields = [each for each in ast.walk(node) if isinstance(each, ast.FormattedValue)]
    in_field = fields and text.rfind("{", 0, match[0]) > text.rfind("}", 0, match[0])
    return _extent(node)[0] < start and end < _extent(node)[1] and not in_field


def _statements_around(
    tree: ast.Module, start: tuple[int, int]
) -> Iterator[tuple[ast.stmt, ast.AST, tuple[ast.AST, list[ast.stmt]]]]:
    """From the outside in, each statement where the text starts, with its scope and its block."""
    pending: list[tuple[ast.AST, ast.AST]] = [(tree, tree)]
    for parent, scope in pending:
        pending += [(arm, scope) for arm in (*getattr(parent, "handlers", ()), *getattr(parent, "cases", ()))]
        for field in ("body", "orelse", "finalbody"):
            block = getattr(parent, field, [])
            for node in block:
                if _extent(node)[0] <= start < _extent(node)[1]:
                    yield node, scope, (parent, block)
                    pending.append((node, node if isinstance(node, _SCOPES) else scope))


def _reachable(node: ast.stmt, block: tuple[ast.AST, list[ast.stmt]]) -> bool:
    parent, statements = block
    if isinstance(parent, ast.If | ast.While) and _truth(parent.test) is (statements is parent.orelse):
        return False
    return not any(map(_leaves, statements[: statements.index(node)]))


def _leaves(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        arms = {True: [node.body], False: [node.orelse], None: [node.body, node.orelse]}[_truth(node.test)]
        return all(any(isinstance(each, _EXITS) for each in arm) for arm in arms)
    return isinstance(node, _EXITS)


def _truth(test: ast.expr) -> bool | None:
    match test:
        case ast.Constant(value=value):
            return bool(value)
        case ast.UnaryOp(op=ast.Not(), operand=ast.Constant(value=value)):
            return not value
        case ast.BoolOp(op=operator, values=values):
            decisive = isinstance(operator, ast.Or)
            return decisive if decisive in map(_truth, values) else None
    return None


def _is_unused(node: ast.stmt, scope: ast.AST, files: Files) -> bool:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            uses = (each for each in ast.walk(scope) if isinstance(each, ast.Name) and each.id == name)
            if isinstance(scope, ast.ClassDef) or any(isinstance(each.ctx, ast.Load) for each in uses):
                return False
            if name == "_" or not isinstance(scope, ast.Module):
                return True
            word = re.compile(rf"\b{name}\b")
            return sum(bool(word.search(text)) for text in files.small_texts.values() if name in text) <= 1
    return False
