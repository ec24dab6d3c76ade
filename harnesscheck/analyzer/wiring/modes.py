"""The branches of a command that ignore a setting which its other branches honour."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.flow.settings import Flag, flags
from harnesscheck.analyzer.flow.siblings import exclusive, is_statement, sibling_arms
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary.settings import POPULATION, RESTRICTED, is_incidental
from harnesscheck.analyzer.vocabulary.words import last_word, mentions

_WHOLESALE = 8  # a call that passes on so many parameters by name means to pass them all


class IgnoringMode(NamedTuple):
    name: str
    id: str
    declaration: Value
    arm: Condition
    call: Value  # the work that is done without the setting
    read: Value  # where another branch takes it


def ignoring_modes(program: Program) -> Iterator[IgnoringMode]:
    for flag in flags(program):
        if last_word(flag.dest) in POPULATION and _is_for_every_mode(flag):
            yield from _modes_without(program, flag)
    counts = Counter(scope for scopes in program.code.index("param").values() for scope in scopes)
    for scope in (each for each, count in counts.items() if count > _WHOLESALE):
        yield from _delegations(program, scope)


def _is_for_every_mode(flag: Flag) -> bool:
    call = flag.declaration
    of_a_part = call.receiver and call.receiver.bare.name.startswith("add_")  # a subcommand's, or a group's
    explanation = call.keywords.get("help")
    return not (of_a_part or (explanation and mentions(str(explanation.const), RESTRICTED)))


def _modes_without(program: Program, flag: Flag) -> Iterator[IgnoringMode]:
    reads = flag.parameter.users if flag.parameter else flag.declaration.scope.module.find("attr", flag.dest)
    chains = (
        sibling_arms(each)
        for read in reads[:1]
        for each in read.conditions
        if each.kind in ("if", "unless") and is_statement(each) and (each.kind == "if")
    )
    for arms in chains:
        honouring = {arm: read for read in reversed(reads) for arm in arms if arm in read.conditions}
        if not all(any(arm in honouring for arm in read.conditions) for read in reads):
            continue
        ignoring = [
            arm for arm in arms if arm not in honouring and _work(program, arm) and _selects_mode(program, arm, flag)
        ]
        for arm in ignoring:
            if call := _same_work(program, arm, list(honouring), flag, len(honouring) > len(ignoring)):
                yield IgnoringMode(
                    flag.spellings[0], flag.id, flag.declaration, arm, call, min(reads, key=lambda read: read.line)
                )
        return


def _work(program: Program, arm: Condition) -> list[Value]:
    return [each for each in arm.body if each.op == "call" and program.links.outgoing(each)]


def _selects_mode(program: Program, arm: Condition, flag: Flag) -> bool:
    """Whether another flag of the same command chooses the arm, without standing in for this one."""
    others = {each.dest for each in flags(program) if each.declaration.scope is flag.declaration.scope}
    tested = {each.name for each in (arm.test, *arm.test.args)} if arm.test else set()
    return bool(tested & others) and not any(
        mentions(name, POPULATION | {"file", "path", "ids", "input", "all"}) for name in tested
    )


def _same_work(program: Program, arm: Condition, honouring: list[Condition], flag: Flag, is_odd: bool) -> Value | None:
    """A call of a function that they call too or, if it is the odd one out, one that is handed the same object."""
    links = program.links
    calls = _work(program, arm)
    namespaces = {read.args[0] for read in flag.declaration.scope.module.find("attr", flag.dest)}
    if any(operand in namespaces for call in calls for operand in call.args):
        return None
    theirs = [each for other in honouring for each in _work(program, other) if each.users]
    sources = {operand for each in theirs for operand in each.positional[:1] if operand.op == "bind"}
    callees = {callee for each in theirs for callee in links.callees(each)}
    for call in (each for each in calls if each.users):
        is_handed = not sources.isdisjoint(call.positional[:1])
        if is_handed and (is_odd or not callees.isdisjoint(links.callees(call))):
            return call
    return None


def _delegations(program: Program, function: Scope) -> Iterator[IgnoringMode]:
    """One branch does the work itself, and the other hands a service every option but one."""
    for call in function.find("call"):
        passed = [each for label, each in call.keywords.items() if each.op == "param" and each.name == label]
        if len(passed) < _WHOLESALE or "**" in call.labels or program.links.outgoing(call):
            continue
        local = [
            each
            for each in function.parameters
            if each.users and all(exclusive(call, user) for user in each.users if user is not call)
        ]
        left = [each for each in local if call not in each.users and each.default and not is_incidental(each.name)]
        arm = next((each for each in call.conditions if each.kind in ("if", "unless")), None)
        chooses_backend = arm and arm.test and arm.test.op == "compare"
        if arm and not chooses_backend and len(left) == 1 and len(local) * 2 > len(passed):
            yield IgnoringMode(left[0].name, left[0].name, left[0], arm, call, left[0].users[0])
