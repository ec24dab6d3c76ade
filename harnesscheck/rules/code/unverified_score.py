from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from posixpath import basename

from harnesscheck.analyzer.flow.destinations import destinations
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import FieldUse, field_uses
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.supplied import Supplied, editable_paths, supplied_scores
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_guard, is_named_guard, polarity
from harnesscheck.analyzer.vocabulary.handoffs import JUDGING
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_ORDERS = ("<", "<=", ">", ">=")


@rule("unverified-score")
def unverified_score(program: Program) -> Iterator[Finding]:
    """A gate trusts a score, or a judge, that the one being judged can supply."""
    yield from {each.subjects[0]: each for each in _trusted_scores(program)}.values()
    yield from _editable_judges(program)


def _trusted_scores(program: Program) -> Iterator[Finding]:
    for supplied in supplied_scores(program):
        walks = (downstream(program, read, derived=False) for read in supplied.reads)
        copies = [step.value for walk in walks for step in walk if not step.keys]
        if any(map(_is_checked, copies)):
            continue
        reached = (each for read in supplied.reads for each in destinations(program, read))
        for file in dict.fromkeys(each.name for each in reached if each.kind == "stored" and each.name):
            for write in (use for use in field_uses(program, file, "writes") if use.value in copies):
                reads = (use for use in field_uses(program, file, "reads") if use.field == write.field)
                if trusted := next(((read, gate) for read in reads for gate in _gates_fed_by(program, read)), None):
                    yield _report(supplied, write, *trusted)


def _is_checked(score: Value) -> bool:
    """Compared with a number that the harness computed, directly or by their difference."""
    for user in score.users:
        computed = any(each is not score and each.bare.op != "const" for each in user.args)
        if user.op == "compare" and user.name in ("==", "!=") and computed:
            return True
        if user.op == "call" and user.name == "isclose":
            return True
        if user.op == "binary" and user.name == "-" and any(each.name == "abs" for each in user.users):
            return True
    return False


def _gates_fed_by(program: Program, read: FieldUse) -> Iterator[Value]:
    for step in downstream(program, read.value, calls=read.calls, stop=_is_compared):
        if _is_compared(step) and _decides(program, step.value):
            yield step.value


def _is_compared(step: Step) -> bool:
    return step.value.op == "compare"


def _decides(program: Program, comparison: Value) -> bool:
    if comparison.name not in _ORDERS or any(each.op == "const" and not each.const for each in comparison.args):
        return False
    named = any(each.op == "bind" and polarity(each.name) is not None for each in comparison.users)
    scope = comparison.scope
    sets_status = scope.find("exit") or (scope.name == "main" and any(end.name != "implicit" for end in scope.returns))
    return named or is_guard(program, scope) or bool(sets_status)


def _report(supplied: Supplied, write: FieldUse, read: FieldUse, gate: Value) -> Finding:
    finding = limit(
        f"`{write.field}` in {write.access.file} is whatever is given as {supplied.source}, and a gate trusts it",
        (write.put or write.value).at(f"stores it as `{write.field}`, without recomputing it"),
        supplied.declaration.at("the caller supplies the number"),
        read.value.at("reads it back"),
        gate.at(f"decides on it: `{spell(gate)}`"),
        withhold=f"that the `{write.field}` which the gate compares with was measured.",
        holds="the gate is right for as long as every caller reports the true number.",
    )
    return replace(finding, subjects=(write.id, supplied.subject))


def _editable_judges(program: Program) -> Iterator[Finding]:
    for constant, entry in editable_paths(program):
        pattern = entry.name.removeprefix("./")
        covered = (
            module
            for module in program.modules
            if fnmatchcase(module.path, pattern) or module.path.startswith(f"{pattern.rstrip('/')}/")
        )
        judges = (scope for each in covered if mentions(basename(each.path), JUDGING) for scope in each.scopes)
        if judge := next((each for each in judges if _judges_from_outside(program, each, constant)), None):
            finding = limit(
                f"`{constant.name}` lets the candidate change {judge.path}, which judges it",
                entry.at(f"allows changes to `{entry.name}`"),
                judge.at(f"`{judge.name}` decides whether the candidate passes"),
                withhold="that a candidate which passes was judged by the original code.",
            )
            yield replace(finding, subjects=(judge.path,))


def _judges_from_outside(program: Program, function: Scope, allowlist: Value) -> bool:
    """The code that applies the allowlist relies on it. An agent's own self-check is the agent's to change."""
    if function.kind != "function" or not is_named_guard(function):
        return False
    harness = {allowlist.scope.path, *(each.scope.path for each in program.links.readers(allowlist))}
    return function.path in harness or any(link.call.scope.path in harness for link in program.links.incoming(function))
