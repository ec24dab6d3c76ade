"""JMESPath over data as people save it: names in any case, numbers kept as text, and printed rounding."""

import operator
import re
from collections.abc import Callable
from typing import Any

import jmespath
from jmespath.functions import Functions
from jmespath.visitor import Options, TreeInterpreter

from harnesscheck.sources.numbers import agree, as_number, combine, mean, total

_ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


class UndecidedError(Exception):
    """The data cannot answer the question. The message names the cause."""


class Queries(TreeInterpreter):
    """Runs the queries of one claim, and remembers the names that they asked for in vain."""

    def __init__(self) -> None:
        super().__init__(Options(custom_functions=_Functions()))
        self._found: set[str] = set()
        self._missing: dict[str, list[str]] = {}
        self._too_short = ""
        self.unordered = ""  # a comparison since the last query began that had no numbers to compare
        self.compared = ""  # the values of its last comparison

    def run(self, expression: str, value: Any) -> Any:
        self.unordered = self.compared = self._too_short = ""
        try:
            return self.visit(jmespath.compile(expression).parsed, value)
        except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
            self.check_names()
            problem = self._too_short or " ".join(str(error).split())[:200].rstrip(" ^")
            raise UndecidedError(f"`{expression}` cannot be evaluated: {problem}") from error

    def check_names(self) -> None:
        """A misspelt name selects nothing, and what holds of nothing would look supported."""
        for name, present in self._missing.items():
            if name not in self._found:
                raise UndecidedError(f"the data has no field `{name}`; it has {', '.join(present[:12]) or 'none'}")

    def visit_field(self, node: Any, value: Any) -> Any:
        name = node["value"]
        key = find_key(value, name)
        if key is None:
            if isinstance(value, dict):
                self._missing.setdefault(name, [str(each) for each in value])
            return None
        self._found.add(name)
        return value[key]

    def visit_index(self, node: Any, value: Any) -> Any:
        if isinstance(value, list) and not -len(value) <= node["value"] < len(value):
            self._too_short = f"it asks for item [{node['value']}] of a list of {len(value)}"
        return super().visit_index(node, value)

    def visit_comparator(self, node: Any, value: Any) -> Any:
        left, right = (self.visit(child, value) for child in node["children"])
        relation = node["value"]
        self.compared = f" ({shown(left)} against {shown(right)})"
        first, second = as_number(left), as_number(right)
        both_text = isinstance(left, str) and isinstance(right, str)
        if first is not None and second is not None and not (both_text and relation in ("eq", "ne")):
            same = agree(first, second)
            less, more = first < second and not same, first > second and not same
            return {"eq": same, "ne": not same, "lt": less, "gt": more, "lte": not more, "gte": not less}[relation]
        if relation not in ("eq", "ne") and not both_text:
            self.unordered = f"it compares {shown(left)} with {shown(right)}, which are not both numbers"
            return None
        return self.COMPARATOR_FUNC[relation](left, right)


class _Functions(Functions):
    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        if function_name in _ARITHMETIC and len(resolved_args) == 2:
            return combine(_ARITHMETIC[function_name], *_numbers(function_name, resolved_args))
        whole: dict[str, Callable[[list[float]], float]] = {"sum": total, "avg": mean}
        if function_name in whole and len(resolved_args) == 1 and isinstance(resolved_args[0], list):
            return whole[function_name](_numbers(function_name, resolved_args[0]))
        return super().call_function(function_name, resolved_args)


def find_key(value: Any, name: str) -> Any:
    """The key that a name means: itself, or else the only one that differs just in case, spaces and punctuation."""
    if not isinstance(value, dict):
        return None
    alike = [name] if name in value else [key for key in value if folded(str(key)) == folded(name)]
    return alike[0] if len(alike) == 1 else None


def folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower()) or name


def shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value[:8]))}{', ...' * (len(value) > 8)}]"
    if isinstance(value, float):
        return str(getattr(value, "text", f"{value:.10g}"))
    return str(value).lower() if isinstance(value, bool) else "null" if value is None else str(value)[:80]


def _numbers(function: str, values: list[Any]) -> list[float]:
    for value in values:
        if as_number(value) is None:
            raise ValueError(f"{function}() was given {shown(value)}, which is not a number")
    return [each for each in map(as_number, values) if each is not None]
