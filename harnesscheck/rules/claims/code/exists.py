"""exists: the source defines it, or its code produces it."""

from harnesscheck.analyzer.claims.names import definitions, hint
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.rulings import refuted, supported, unless_unread
from harnesscheck.types.claims import Ruling


def exists(program: Program, name: str) -> Ruling:
    if found := definitions(program, name):
        return supported(f"the source has `{name}`", *(each.at for each in found[:3]))
    suggestion = hint(program, name)
    ruling = refuted(f"the source has no `{name}`" + f".{suggestion}" * bool(suggestion))
    home = name.split(":")[1] if name.startswith("flag:") else ""
    is_of_one_file = "::" in name or name.endswith(".py") or program.symbol(home) is not None
    return ruling if is_of_one_file else unless_unread(program, ruling)
