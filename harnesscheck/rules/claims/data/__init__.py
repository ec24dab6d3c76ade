"""Claims over data: each predicate's name, the form of its arguments and the function that decides it."""

from collections.abc import Callable
from typing import Any

import msgspec

from harnesscheck.analyzer.program import Program
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence

PREDICATES: dict[str, tuple[type[msgspec.Struct], Callable[[Program, Any, Evidence | None], Ruling]]] = {}
