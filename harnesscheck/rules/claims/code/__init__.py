"""Claims over code: each predicate's name, the form of its arguments and the function that decides it."""

from collections.abc import Callable
from typing import Any

from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.code.acts import Acts, calls, reads, writes
from harnesscheck.rules.claims.code.exists import exists
from harnesscheck.rules.claims.code.fails_closed import fails_closed
from harnesscheck.rules.claims.code.flows import Flows, flows
from harnesscheck.rules.claims.code.forwards import Forwards, forwards
from harnesscheck.rules.claims.code.ordered import Guards, Precedes, guards, precedes
from harnesscheck.sources.claims import Text
from harnesscheck.types.claims import Ruling

PREDICATES: dict[str, tuple[Any, Callable[[Program, Any], Ruling]]] = {
    "exists": (Text, exists),
    "reads": (Acts, reads),
    "writes": (Acts, writes),
    "calls": (Acts, calls),
    "precedes": (Precedes, precedes),
    "guards": (Guards, guards),
    "fails_closed": (Text, fails_closed),
    "forwards": (Forwards, forwards),
    "flows": (Flows, flows),
}
