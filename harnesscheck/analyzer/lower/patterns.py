"""Spells `match` and `assert` as the `if` statements that they mean."""

import ast
from collections.abc import Iterator
from typing import TypeVar

SUBJECT = "<match>"
_Node = TypeVar("_Node", bound=ast.AST)


def match_as_if(node: ast.Match) -> list[ast.stmt]:
    named = isinstance(node.subject, ast.Name)
    subject = node.subject if named else ast.Name(SUBJECT, ast.Load())
    rest: list[ast.stmt] = []
    for case in reversed(node.cases):
        test = _test(case.pattern, subject)
        captures = [
            ast.NamedExpr(ast.Name(name, ast.Store()), value) for name, value in _captures(case.pattern, subject)
        ]
        if case.guard:
            test = ast.BoolOp(ast.And(), [test, ast.Tuple([*captures, ast.Constant(True)], ast.Load()), case.guard])
            captures = []
        body = [*(_placed(ast.Expr(capture), case.pattern) for capture in captures), *case.body]
        rest = [ast.copy_location(ast.If(_placed(test, case.pattern), body, rest), case.pattern)]
    if named:
        return rest
    return [_placed(ast.Assign([ast.Name(SUBJECT, ast.Store())], node.subject), node.subject), *rest]


def assert_as_if(node: ast.Assert) -> ast.If:
    error = ast.Call(ast.Name("AssertionError", ast.Load()), [node.msg] if node.msg else [], [])
    return _placed(ast.If(ast.UnaryOp(ast.Not(), node.test), [ast.Raise(error, None)], []), node)


def _placed(new: _Node, old: ast.AST) -> _Node:
    return ast.fix_missing_locations(ast.copy_location(new, old))


def _test(pattern: ast.pattern, subject: ast.expr) -> ast.expr:
    match pattern:
        case ast.MatchValue(value=value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(value=constant):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(constant)])
        case ast.MatchOr(patterns=patterns):
            return ast.BoolOp(ast.Or(), [_test(each, subject) for each in patterns])
        case ast.MatchAs(pattern=inner):
            return _test(inner, subject) if inner else ast.Constant(True)
        case ast.MatchClass(cls=cls):
            return ast.Call(ast.Name("isinstance", ast.Load()), [subject, cls], [])
    return ast.Call(ast.Name("<pattern>", ast.Load()), [subject], [])


def _captures(pattern: ast.pattern, subject: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    for inner in ast.walk(pattern):
        name = getattr(inner, "name", None) or getattr(inner, "rest", None)
        if name:
            yield name, subject if inner is pattern else ast.Call(ast.Name("<pattern>", ast.Load()), [subject], [])
