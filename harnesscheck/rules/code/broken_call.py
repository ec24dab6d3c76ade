"""A route that cannot run, because an import or a call does not match what it names."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, place
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.wiring.missing_names import Missing, missing_names
from harnesscheck.analyzer.wiring.offered import is_abandoned
from harnesscheck.analyzer.wiring.signatures import Misfit, misfits
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_MOST_PLACES = 5
_BROAD = ("Exception", "BaseException")


@rule("broken-call")
def broken_call(program: Program) -> Iterator[Finding]:
    """A first-party import resolves to nothing, or a call does not fit its signature."""
    calls: dict[object, list[Misfit]] = {}
    for misfit in misfits(program):
        if not (_is_expected(misfit.link.call, "TypeError") or is_abandoned(program, misfit.link.call.scope)):
            calls.setdefault((misfit.link.callee.name, misfit.problem), []).append(misfit)
    yield from map(_misfit_finding, calls.values())

    imports: dict[str, list[Missing]] = {}
    for missing in missing_names(program):
        errors = (
            ("ImportError", "ModuleNotFoundError", *_BROAD, "") if missing.use.op == "import" else ("AttributeError",)
        )
        if not (_is_expected(missing.use, *errors) or is_abandoned(program, missing.use.scope)):
            imports.setdefault(missing.location, []).append(missing)
    by_importer: dict[str, list[Missing]] = {}  # a file that was moved loses all of its relative imports at once
    for same in imports.values():
        by_importer.setdefault(same[0].use.scope.path, []).extend(same)
    yield from map(_missing_finding, by_importer.values())


def _is_expected(value: Value, *errors: str) -> bool:
    """Whether the code probes for the failure, or runs only for a type checker. A bare `except` is ""."""
    for condition in value.conditions:
        handlers = (each for each in value.scope.conditions if each.kind == "except" and each.twin is condition)
        for handler in handlers if condition.kind == "try" else ():
            if (
                {name_of(each) for each in handler.test.ancestors()}.intersection(errors)
                if handler.test
                else "" in errors
            ):
                return True
        tested = {name_of(each) for each in condition.test.ancestors()} if condition.test else set()
        if tested & {"TYPE_CHECKING", "hasattr", "signature"} and condition.kind in ("if", "unless"):
            return True
        if value.receiver and condition.test and _narrows(condition.test, value.receiver):
            return True
    return False


def _narrows(test: Value, receiver: Value) -> bool:
    checks = (each for each in test.ancestors() if each.op == "call" and each.name == "isinstance")
    return any(place(checked) == place(receiver) for each in checks for checked in each.positional[:1])


def _misfit_finding(same: list[Misfit]) -> Finding:
    link, problem = same[0]
    name = link.callee.qualified_name.removesuffix(".__init__")
    finding = limit(
        f"The call of `{name}` {problem}, so it raises TypeError whenever it is reached",
        link.call.at(problem),
        link.callee.at("the signature"),
        *(each.link.call.at("the same fault").again() for each in same[1:_MOST_PLACES]),
        withhold=f"that the route through {_route(link.call)} can run",
    )
    return replace(finding, subjects=(link.call.scope.id,))


def _missing_finding(same: list[Missing]) -> Finding:
    use, location, _, module = same[0]
    names = list(dict.fromkeys(f"`{each.name}`" for each in same if each.location == location))[:_MOST_PLACES]
    problem = f"`{module.path}` does not define {', '.join(names)}" if module else f"There is no module `{location}`"
    places = {(each.use.scope.path, each.use.line): each for each in same}
    finding = limit(
        f"{problem}, so {_route(use)} fails {'on importing' if use.op == 'import' else 'on using'} it",
        *(each.use.at(f"needs `{each.name or each.location}`") for each in list(places.values())[:_MOST_PLACES]),
        withhold=f"that {_route(use)} can run",
    )
    return replace(finding, subjects=(use.scope.id,))


def _route(value: Value) -> str:
    return f"`{value.scope.qualified_name or value.scope.path}`"
