"""Reads the class names out of an annotation."""

import re
from functools import lru_cache
from typing import Literal

Form = Literal["instance", "items", "class"]

_TRANSPARENT = {"Optional", "Union", "ClassVar", "Final", "Awaitable", "Required", "NotRequired"}
_SEQUENCES = {"list", "set", "frozenset", "tuple", "sequence", "iterable", "iterator", "asynciterator", "deque"}
_MAPPINGS = {"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict"}
_SAY_NOTHING = {"", "...", "None", "Any", "object", "Callable", "Literal"}
_TOKEN = re.compile(r"[\w.]+|[\[\],]")


@lru_cache(maxsize=20_000)
def named_classes(annotation: str) -> tuple[tuple[Form, str], ...]:
    """`Runner | None` names an instance, `list[Runner]` a collection of them, and `type[Runner]` the class."""
    found: list[tuple[Form, str]] = []
    forms: list[Form | Literal["key"] | None] = ["instance"]
    last = ""
    for token in _TOKEN.findall(annotation):
        if token == "[":
            forms.append(_inside(last, forms[-1]))
        elif token == "]":
            forms = forms[:-1] or forms
        elif token == ",":
            forms[-1] = "items" if forms[-1] == "key" else forms[-1]
        else:
            last, form = token.rpartition(".")[2], forms[-1]
            if form and form != "key" and last not in _SAY_NOTHING and last not in _TRANSPARENT:
                found.append((form, token))
    return tuple(found)


def _inside(generic: str, form: Form | Literal["key"] | None) -> Form | Literal["key"] | None:
    if generic in _TRANSPARENT:
        return form
    if form != "instance":
        return None
    lowered = generic.lower()
    return (
        "class" if lowered == "type" else "items" if lowered in _SEQUENCES else "key" if lowered in _MAPPINGS else None
    )
