"""For each predicate, the change to the source that makes a supported claim false."""

import posixpath
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from harnesscheck.analyzer.claims.actions import step_named
from harnesscheck.analyzer.claims.flowing import sources
from harnesscheck.analyzer.claims.guarding import gives_verdict, rejecting_results
from harnesscheck.analyzer.claims.names import definitions
from harnesscheck.analyzer.claims.reach import reach_of
from harnesscheck.analyzer.claims.symbols import code_in, find_symbol, is_symbol, symbol, tidy
from harnesscheck.analyzer.flow.constants import TRUTHY
from harnesscheck.analyzer.mutations.edits import Edit, Fix, Rename, Swallow, drop, insert
from harnesscheck.analyzer.mutations.mutants import CannotMutateError
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.rules.claims.code.acts import witnesses
from harnesscheck.rules.claims.code.forwards import forwarding_calls, parameter_name
from harnesscheck.types.declared import Claim


class Break(Struct):
    says: str  # completes "It is still supported when ..."
    edits: list[Edit] = []
    removed: list[str] = []  # files


def break_of(program: Program, claim: Claim) -> Break:
    make = (_DENIALS if claim.negated else _CLAIMS).get(claim.predicate)
    if make is None:
        raise CannotMutateError(f"there is no way to break `{'not ' * claim.negated}{claim.predicate}`")
    return make(program, claim.arguments, claim.predicate)


def _undefine(program: Program, name: str, _: str) -> Break:
    found = definitions(program, name)
    edits = [_remove(each.value, name) for each in found if each.value]
    edits += [Rename(each.at.path, each.at.line, each.at.end_line, each.name) for each in found if each.name]
    files = [each.at.path for each in found if not (each.name or each.value)]
    removed = [
        path for path in program.snapshot.paths for file in files if f"{path}/".startswith(f"{file.rstrip('/')}/")
    ]
    return Break(f"`{name}` is renamed or removed", edits, removed)


def _stop_acting(program: Program, claim: Any, verb: str) -> Break:
    sites = witnesses(program, claim, verb)
    return Break(f"the code that {verb} `{claim.what}` is removed", [_remove(site, claim.what) for site in sites])


def _remove(site: Value, what: str) -> Edit:
    """An entry that puts a field or a variable somewhere takes another key. Anything else goes."""
    key = what.partition("#")[2] or what.removeprefix("env:")
    site = site.args[1] if site.op == "update" else site
    if site.op in ("call", "attr", "item", "compare", "param") and not any(
        user.op == "dict" and key in user.labels for user in site.users
    ):
        return drop(site)
    holder = site if site.op in ("dict", "setitem", "setattr") else next(iter(site.users), site)
    return Rename(holder.scope.path, holder.line, holder.end_line, key)


def _skip(program: Program, claim: Any, predicate: str) -> Break:
    step = claim.guard if predicate == "guards" else claim.first
    sites = step_named(program, step).sites
    inside = [site for site in sites if not claim.within or site in reach_of(program, symbol(program, claim.within))]
    return Break(f"`{step}` is skipped", [_remove(site, step.rpartition(" ")[2]) for site in inside])


def _open_up(program: Program, name: str, _: str) -> Break:
    guard = symbol(program, name)
    rejecting = rejecting_results(program, guard)
    if not gives_verdict(program, guard):
        passing = "None"
    elif rejecting == [TRUTHY]:
        passing = "[]"
    elif rejecting and type(rejecting[0]) in (bool, int):
        passing = repr(type(rejecting[0])(not rejecting[0]))
    elif rejecting and isinstance(rejecting[0], tuple) and rejecting[0][:1] == (False,):
        passing = repr((True, *[""] * (len(rejecting[0]) - 1)))
    else:
        raise CannotMutateError(f"what `{name}` returns for a pass could not be written out")
    return Break(
        f"any error makes it return `{passing}`", [Swallow(guard.path, guard.line, guard.line, guard, passing)]
    )


def _fix_argument(program: Program, claim: Any, _: str) -> Break:
    call, name = forwarding_calls(program, claim)[0], parameter_name(claim)
    given = program.links.arguments(program.links.outgoing(call)[0]).get(name)
    position = call.positional.index(given) if given and given in call.positional else None
    return Break(
        f"one call is given a literal `{name}`", [Fix(call.scope.path, call.line, call.end_line, name, position)]
    )


def _cut_off(program: Program, claim: Any, _: str) -> Break:
    starts = [calls[0].call if calls else value for value, calls in sources(program, claim.source)]
    edits = [insert(each.scope, f"{each.name} = None") if each.op == "param" else drop(each) for each in starts]
    return Break(f"nothing takes the value of `{claim.source}`", edits)


def _define(program: Program, name: str, _: str) -> Break:
    path, _, qualified = tidy(name).rpartition("::")
    outer, _, last = qualified.replace("*", "X").rpartition(".")
    home = find_symbol(program, f"{path}::{outer}" if outer else path) if path else _any_module(program)
    if home and last.isidentifier() and (path or not outer):
        return Break(f"`{last}` is defined", [insert(home, f"def {last}(): ...")])
    if name.startswith("env:") and (home := _any_module(program)):
        return Break(f"`{name}` is read", [insert(home, _doing(program, home, "reads", name))])
    raise CannotMutateError(f"`{name}` is not something that can be added")


def _start_acting(program: Program, claim: Any, verb: str) -> Break:
    actor = symbol(program, claim.by)
    home = next((each for each in code_in(actor) if each.kind == "function"), actor)
    return Break(f"`{home.id}` {verb} `{claim.what}`", [insert(home, _doing(program, home, verb, claim.what))])


def _connect(program: Program, claim: Any, _: str) -> Break:
    if not (home := _any_module(program)):
        raise CannotMutateError("there is no Python to put a counterexample in")
    taken = _doing(program, home, "calls" if is_symbol(claim.source) else "reads", claim.source)
    is_called = is_symbol(claim.to) or claim.to.startswith(("model:", "process:", "library:"))
    given = _doing(program, home, "calls" if is_called else "writes", claim.to)
    return Break(f"`{claim.source}` is handed straight to `{claim.to}`", [insert(home, f"{taken}\n{given}")])


def _doing(program: Program, home: Scope, verb: str, what: str) -> str:
    """Code that takes a value into `_value`, or puts that variable somewhere."""
    kind, _, name = tidy(what).partition(":")
    if kind == "env":
        return (
            f"import os\n_value = os.environ[{name!r}]"
            if verb == "reads"
            else f"import os\nos.environ[{name!r}] = _value"
        )
    if kind == "process":
        return f"import subprocess\n_value = subprocess.run([{', '.join(map(repr, name.split()))}, _value])"
    if kind == "model" and name in ("", "*"):
        return "import litellm\n_value = litellm.completion(messages=_value)"
    if kind == "library":
        return f"import {name.rpartition('.')[0] or 'builtins'}\n_value = {name}(_value)"
    if verb == "calls" and kind != "model" and (target := find_symbol(program, what)):
        module = posixpath.relpath(target.path, posixpath.commonpath([f"/{home.path}", f"/{target.path}"])[1:] or ".")
        dotted = module.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        imported = f"from {dotted} import {target.qualified_name.partition('.')[0]}\n" * (target.path != home.path)
        if target.parent and (not imported or all(map(str.isidentifier, dotted.split(".")))):
            return f"{imported}_value = {target.qualified_name}(_value)"
    if verb == "calls" or kind == "flag":
        raise CannotMutateError(f"a use of `{what}` could not be written")
    file, _, key = tidy(what).partition("#")
    file = file.replace("*", "any") + "any.json" * file.endswith("/")
    if verb == "reads":
        return f"import json\n_value = json.load(open({file!r})){f'[{key!r}]' * bool(key)}"
    return f"import json\njson.dump({{{key or 'value'!r}: _value}}, open({file!r}, 'w'))"


def _any_module(program: Program) -> Scope | None:
    return min((module.top for module in program.modules), key=lambda top: top.path.count("/"), default=None)


Breaker = Callable[[Program, Any, str], Break]
_CLAIMS: dict[str, Breaker] = {
    **dict.fromkeys(("reads", "writes", "calls"), _stop_acting),
    **dict.fromkeys(("precedes", "guards"), _skip),
    "exists": _undefine,
    "fails_closed": _open_up,
    "forwards": _fix_argument,
    "flows": _cut_off,
}
_DENIALS: dict[str, Breaker] = {
    **dict.fromkeys(("reads", "writes", "calls"), _start_acting),
    "exists": _define,
    "flows": _connect,
}
