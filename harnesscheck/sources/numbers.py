"""Numbers as people print them, each with the rounding that its last digit allows."""

import re
from collections.abc import Callable, Sequence
from itertools import product

_DIGITS = r"(?:[1-9]\d{0,2}(?:[,'\u00a0\u202f\u2009]\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,18})?|\.\d{1,18}"
_NUMBER = (
    rf"(?P<sign>[-+−–]?)[$€£]?(?P<digits>{_DIGITS})(?:[eE](?P<power>[-+]?\d\d?))?"
    r"(?P<unit>\s?(?:%|pp\b|pts?\b)|[kKMB]\b|(?:ms|s|x)\b|×)?"
)
_ALONE = re.compile(rf"{_NUMBER}\s?[*†‡↑↓]*")
_IN_PROSE = re.compile(rf"(?<![\w.])(?<![^\W\d]-){_NUMBER}(?!\w|\.\d)")
_COUNT = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})"
RATIO = rf"(?<![\w./,-])(?P<k>{_COUNT})(?: ?/ ?| of | out of )(?P<n>{_COUNT})(?![\w/]|[.,]\d)"
_RATIO_CELL = re.compile(rf"(?:[\d.]+ ?% ?\()?{RATIO}\)?(?: ?\([\d.]+ ?%\))?")
_SCALES = {"%": -2, "pp": -2, "pt": -2, "pts": -2, "k": 3, "K": 3, "M": 6, "B": 9}


class Printed(float):
    """Stands for any value within `slack` of it. A percentage is held as a fraction."""

    slack: float
    text: str

    def __new__(cls, value: float, slack: float = 0.0, text: str = "") -> "Printed":
        self = super().__new__(cls, value)
        self.slack, self.text = slack, text or f"{value:,.10g}"
        return self

    @property
    def percent(self) -> bool:
        return self.text.endswith(("%", "pp", "pt", "pts"))


Printed.__name__ = "float"  # JMESPath knows a value's type by its class's name


def number(text: str, *, rounded: bool = False) -> Printed | None:
    """The number that the whole text is. A bare integer is an exact count unless `rounded`; `007` is a name."""
    found = _ALONE.fullmatch(text.strip())
    return _printed(found, rounded) if found and not re.match(r"0\d", found["digits"]) else None


def as_number(value: object) -> float | None:
    """A finite number, whether it is stored as one or as text."""
    if isinstance(value, str):
        return number(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300 else None


def numbers_in(text: str) -> list[Printed]:
    """The numbers of a sentence, without those inside names such as `v3` and `gpt-4`."""
    return [_printed(found, rounded=True) for found in _IN_PROSE.finditer(text)]


def ratio(text: str) -> tuple[int, int] | None:
    """The k and n of `k/n`, `k/n (p%)` or `p% (k/n)`."""
    found = _RATIO_CELL.fullmatch(text.strip())
    return counts(found) if found else None


def counts(found: re.Match[str]) -> tuple[int, int]:
    return int(found["k"].replace(",", "")), int(found["n"].replace(",", ""))


def slack(value: float) -> float:
    return value.slack if isinstance(value, Printed) else 0.0


def agree(first: float, second: float) -> bool:
    """Whether one true value could have been printed as both."""
    return abs(first - second) <= slack(first) + slack(second) + 1e-12 * max(1.0, abs(first))


def total(values: Sequence[float]) -> Printed:
    return Printed(sum(values), sum(map(slack, values)))


def mean(values: Sequence[float]) -> Printed:
    return combine(lambda whole, count: whole / count, total(values), len(values))


def combine(operation: Callable[[float, float], float], first: float, second: float) -> Printed:
    """Applies a monotonic operation, carrying the rounding through. Raises ZeroDivisionError."""
    value = operation(first, second)
    ends = product(*((each - slack(each), each + slack(each)) for each in (first, second)))
    return Printed(value, max(abs(operation(*pair) - value) for pair in ends))


def _printed(found: re.Match[str], rounded: bool) -> Printed:
    digits, unit = re.sub(r"[^\d.]", "", found["digits"]), (found["unit"] or "").strip()
    power = int(found["power"] or 0) + _SCALES.get(unit, 0)
    value = float(f"{digits}e{power}") * (1 if found["sign"] in ("", "+") else -1)
    exact = not (rounded or unit or "." in digits)
    step = 0 if exact else 10.0 ** (power - len(digits.partition(".")[2]))
    return Printed(value, step / 2, found.string[found.start() : max(map(found.end, ("digits", "power", "unit")))])
