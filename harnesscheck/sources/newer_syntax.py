"""Rewrites syntax newer than Python 3.11 into older syntax of the same meaning, line for line."""

import ast
import re
import warnings
from itertools import pairwise

import libcst as cst

_EMPTY = cst.Module(body=[])
_code = _EMPTY.code_for_node
_Interpolated = cst.FormattedString | cst.TemplatedString

_STATEMENT = re.compile(r"(?!(elif|else|except|finally)\b)[\w@]")
_DEFINITION = re.compile(r"(\s*[@#].*\n)*\s*(async def|def|class) ")

JOIN = "__join__"  # the lowering reads a call of this as an f-string


def backdate(text: str) -> str | None:
    """None if it is not Python. LibCST is twenty times slower than `ast`, so it gets only the refused statements."""
    lines = text.split("\n")
    rewritten = _block(lines) or _whole(lines)
    return None if rewritten is None else "\n".join(rewritten)


def _block(lines: list[str]) -> list[str] | None:
    """Cuts by indentation. A cut inside a string or brackets leaves a piece that does not parse, and gives None."""
    starts, margin, is_decorated, in_docstring = [0], _margin(lines), True, False
    for number, line in enumerate(lines):
        is_start = not in_docstring and line.startswith(margin) and _STATEMENT.match(line, len(margin))
        in_docstring ^= line.count('"""') % 2 == 1
        if is_start:
            starts += [] if is_decorated else [number]
            is_decorated = line[len(margin)] == "@"
    done: list[str] = []
    for begin, end in pairwise([*starts, len(lines)]):
        piece = lines[begin:end]
        rewritten = piece if _is_accepted(piece) else _definition(piece) or _whole(piece)
        if rewritten is None:
            rest = _whole(lines[begin:])
            return None if rest is None else done + rest
        done += rewritten
    return done


def _definition(lines: list[str]) -> list[str] | None:
    """A function or class: its header and its body apart."""
    end = next((number + 1 for number, line in enumerate(lines) if line.endswith(":")), 0)
    if not 0 < end < len(lines) or not _DEFINITION.match("\n".join(lines[:end])):
        return None
    stub = [*lines[:end], f"{_margin(lines[end:])}pass"]
    header = stub if _is_accepted(stub) else _whole(stub)
    body = header and _block(lines[end:])
    return [*header[:-1], *body] if header and body else None


def _margin(lines: list[str]) -> str:
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    return first[: len(first) - len(first.lstrip(" \t"))]


def _standing_alone(lines: list[str]) -> str:
    return ("if 1:\n" if _margin(lines) else "\n") + "\n".join(lines) + "\n"


def _is_accepted(lines: list[str]) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(_standing_alone(lines))
    except SyntaxError:
        return False
    return True


def _whole(lines: list[str]) -> list[str] | None:
    try:
        return cst.parse_module(_standing_alone(lines)).visit(_Backdate()).code.split("\n")[1:-1]
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError):
        return None


def _breaks(node: cst.CSTNode) -> int:
    return _code(node).count("\n")


def _expression(code: str, lines: int) -> cst.BaseExpression:
    """Parenthesised, and padded to span `lines` line breaks."""
    return cst.parse_expression("(" + code + "\n" * (lines - code.count("\n")) + ")")


def _pieces(string: cst.BaseExpression) -> list[str]:
    if isinstance(string, cst.ConcatenatedString):
        return _pieces(string.left) + _pieces(string.right)
    if isinstance(string, cst.SimpleString):
        return [repr(string.evaluated_value)]
    assert isinstance(string, _Interpolated)
    pieces = []
    for part in string.parts:
        if isinstance(part, cst.FormattedStringExpression | cst.TemplatedStringExpression):
            pieces.append(f"({_code(part.expression.visit(_Backdate()))})")  # type: ignore[arg-type]
        elif isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
            literal = f"{'r' * ('r' in string.prefix)}{string.end}{part.value} {string.end}"
            pieces.append(repr(ast.literal_eval(literal)[:-1].replace("{{", "{").replace("}}", "}")))
    return pieces


class _Backdate(cst.CSTTransformer):
    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, _Interpolated | cst.ConcatenatedString)

    def on_leave(self, original_node: cst.CSTNode, updated_node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        node = updated_node
        if isinstance(node, _Interpolated | cst.ConcatenatedString):
            return _expression(f"{JOIN}({', '.join(_pieces(node))})", _breaks(node))
        if isinstance(node, cst.FunctionDef | cst.ClassDef) and node.type_parameters:
            padding = cst.SimpleWhitespace(" \\\n" * _breaks(node.type_parameters))
            return node.with_changes(type_parameters=None, whitespace_after_name=padding)
        if isinstance(node, cst.TypeAlias):
            value = _expression(_code(node.value), _breaks(node))
            return cst.Assign([cst.AssignTarget(node.name)], value, semicolon=node.semicolon)
        if isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler) and isinstance(node.type, cst.Tuple):
            return node.with_changes(type=_expression(_code(node.type), 0))
        return node
