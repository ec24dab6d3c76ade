"""The rules that a user asks for, by name or by file."""

import runpy
from collections.abc import Collection, Iterable
from pathlib import Path

from harnesscheck.rules.registry import Rule, built_in
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.suggestions import did_you_mean


def select_rules(names: Collection[str], extra: Iterable[Rule] = ()) -> list[Rule]:
    """With no names, every rule."""
    rules = built_in() | {rule.id: rule for rule in extra}
    require_known(names, rules)
    return [rule for rule in rules.values() if rule.id in names or not names]


def load_rules(files: Iterable[Path]) -> list[Rule]:
    """Executes files that the user named. Nothing in a target, its settings included, can name one."""
    rules: list[Rule] = []
    for file in files:
        from harnesscheck.rules.pages import page_files

        try:
            defined = [each for each in runpy.run_path(str(file)).values() if isinstance(each, Rule)]
        except (Exception, SystemExit) as error:
            raise HarnesscheckError(f"{file} could not be loaded: {type(error).__name__}: {error}") from error
        if not defined:
            raise HarnesscheckError(f"{file} defines no rule: decorate a function with @harnesscheck.rule(NAME)")
        for rule in defined:
            if rule.id in {*page_files(), *(each.id for each in rules)}:
                raise HarnesscheckError(f"{file} defines `{rule.id}`, which is already a rule: choose another name")
            rules.append(rule)
    return rules


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" The rules are: {', '.join(sorted(known))}."
            raise HarnesscheckError(f"there is no rule `{name}`.{hint}")
