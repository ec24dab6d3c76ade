"""Rewrites syntax newer than Python 3.11 into older syntax of the same meaning, line for line."""

import ast
import warnings

import libcst as cst

_EMPTY = cst.Module(body=[])
_code = _EMPTY.code_for_node
_Interpolated = cst.FormattedString | cst.TemplatedString

JOIN = "__join__"  # the lowering reads a call of this as an f-string


def backdate(text: str) -> str | None:
    """None if it is not Python. Only the refused top-level definitions go to LibCST, which is twenty times slower."""
    lines = text.split("\n")
    starts = [number for number, line in enumerate(lines) if line.startswith(("def ", "async def ", "class "))]
    done: list[str] = []
    begin = 0
    for end in [*starts, len(lines)]:
        if end == begin or (end < len(lines) and _is_decorated(lines, end, begin)):
            continue
        chunk = _backdate_chunk("\n".join(lines[begin:end]))
        if chunk is None:  # the cut may have fallen inside a string
            rest = _backdate_chunk("\n".join(lines[begin:]))
            return None if rest is None else "\n".join([*done, rest])
        done.append(chunk)
        begin = end
    return "\n".join(done)


def _is_decorated(lines: list[str], number: int, begin: int) -> bool:
    above = (line for line in reversed(lines[begin:number]) if line[:1] not in ("", " ", "\t", "#", ")"))
    return next(above, "").startswith("@")


def _backdate_chunk(text: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError:
        try:
            return cst.parse_module(text + "\n").visit(_Backdate()).code.removesuffix("\n")
        except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError):
            return None
    return text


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
