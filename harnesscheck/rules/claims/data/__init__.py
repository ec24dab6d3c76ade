"""Claims over data: each predicate's name, the form of its arguments and the function that decides it."""

from collections.abc import Callable
from typing import Any

import msgspec

from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.data.digest import Digest, digest
from harnesscheck.rules.claims.data.equals import Equals, equals
from harnesscheck.rules.claims.data.holds import Holds, holds
from harnesscheck.rules.claims.data.same_set import SameSet, same_set
from harnesscheck.rules.claims.data.within_scope import WithinScope, within_scope
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence

PREDICATES: dict[str, tuple[type[msgspec.Struct], Callable[[Program, Any, Evidence | None], Ruling]]] = {
    "equals": (Equals, equals),
    "same_set": (SameSet, same_set),
    "holds": (Holds, holds),
    "digest": (Digest, digest),
    "within_scope": (WithinScope, within_scope),
}
