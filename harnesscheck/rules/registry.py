"""What a rule is, and where the built-in ones are found."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from harnesscheck.analyzer.program import Program
from harnesscheck.types.findings import Finding

Check = Callable[[Program], Iterable[Finding]]
_CODE = "harnesscheck.rules.code"
_FAMILIES = (_CODE, "harnesscheck.rules.results")


@dataclass(frozen=True)
class Rule:
    id: str
    summary: str
    check: Check

    @property
    def is_about_code(self) -> bool:
        return self.check.__module__.startswith(_CODE)

    def run(self, program: Program) -> list[Finding]:
        return [replace(finding, rule=self.id) for finding in self.check(program)]


def rule(rule_id: str) -> Callable[[Check], Rule]:
    """Makes a rule of a function. The first line of its docstring is the summary."""
    return lambda check: Rule(rule_id, (check.__doc__ or "").strip().partition("\n")[0], check)


def built_in() -> dict[str, Rule]:
    """Every rule that `review` runs."""
    modules = [
        importlib.import_module(f"{family}.{module.name}")
        for family in _FAMILIES
        for module in pkgutil.iter_modules(importlib.import_module(family).__path__)
    ]
    return {each.id: each for module in modules for each in vars(module).values() if isinstance(each, Rule)}
