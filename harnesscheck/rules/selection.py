"""Turns the rule names that a user typed into rules."""

from collections.abc import Collection, Iterable

from harnesscheck.rules.registry import Rule, built_in
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.spelling import did_you_mean


def select_rules(names: Collection[str]) -> list[Rule]:
    rules = built_in()
    require_known(names, rules)
    return [rule for rule in rules.values() if rule.id in names]


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" The rules are: {', '.join(sorted(known))}."
            raise HarnesscheckError(f"there is no rule `{name}`.{hint}")
