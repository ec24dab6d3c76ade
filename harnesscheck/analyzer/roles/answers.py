"""Gold answers that get into the input of the model whose reply they grade."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import asks_model
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, place
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import splits as vocabulary
from harnesscheck.analyzer.vocabulary.words import mentions

_EFFORT = 150
_SOLVES = ("run", "arun", "solve", "answer", "predict", "act", "query", "call", "respond")


@dataclass(frozen=True, eq=False)
class Giveaway:
    shown: Value  # the answer, or the whole record, on its way into the input
    asked: Value
    graded: Value
    gold: Value


def giveaways(program: Program) -> Iterator[Giveaway]:
    scopes = [scope for op in ("attr", "const") for scope in program.scopes_with(op, *vocabulary.GOLD)]
    for scope in dict.fromkeys(scopes):
        calls = [call for call in scope.find("call") if _asks_solver(program, call)]
        for gold, graded in _gradings(scope) if calls else ():
            replies = set(graded.ancestors())
            asked = next((call for call in calls if call in replies), None)
            if asked and (shown := _shown(program, asked, gold)):
                yield Giveaway(shown, asked, graded, gold)
                break


def _asks_solver(program: Program, call: Value) -> bool:
    owner = name_of(call.receiver) if call.receiver else ""
    named_so = call.name in _SOLVES and mentions(owner, vocabulary.SOLVER)
    return (named_so or asks_model(program, call)) and not mentions(f"{owner} {call.scope.id}", vocabulary.JUDGE)


def _gradings(scope: Scope) -> Iterator[tuple[Value, Value]]:
    """A field named as an answer, with the comparison or the grader that it is given to."""
    for value in scope.values:
        if (value.op == "compare" and value.name in ("==", "!=", "in")) or (
            value.op == "call" and mentions(value.name, vocabulary.GRADES)
        ):
            for operand in map(_tidied_from, value.args):
                if (lookup := operand.lookup) and lookup[1] in vocabulary.GOLD:
                    yield operand, value


def _tidied_from(value: Value) -> Value:
    while (value := value.bare).op == "call" and value.name in ("strip", "lower", "upper", "str") and value.args:
        inner = value.receiver or value.argument(0)
        if inner is None:
            break
        value = inner
    return value


def _shown(program: Program, asked: Value, gold: Value) -> Value | None:
    """Where the answer, or the record that has it, is turned into text for the call."""
    record = gold.args[gold.name == "getattr"].bare
    if asked in set(gold.ancestors()):
        return None
    for argument in asked.args[1:]:
        for step in upstream(
            program, argument, stop=lambda step: step.value is record or step.value.op == "compare", effort=_EFFORT
        ):
            trail = [each.value for each in step.trail()]
            if place(step.value) == place(gold) or (step.value is record and step.keys[:1] == (name_of(gold),)):
                if not any(each.op in ("choice", "call") and each.name in ("", "len", "index") for each in trail):
                    return next(each for each in reversed(trail) if each.lookup)
            elif step.value is record and not step.keys and (text := _serialised(trail)):
                return text
    return None


def _serialised(trail: list[Value]) -> Value | None:
    user = next((each for each in reversed(trail[:-1]) if each.op not in ("bind", "param")), None)
    return (
        user if user and (user.op == "template" or user.name in ("dumps", "str", "repr", "model_dump_json")) else None
    )


def forgotten_exclusions(program: Program) -> Iterator[tuple[Value, Value]]:
    """A sampler's parameter for the example under test that it never reads, and its base class's use of it."""
    names = [
        name
        for name in program.names("param")
        if "_" in name and mentions(name, vocabulary.UNDER_TEST) and mentions(name, vocabulary.ONE_EXAMPLE)
    ]
    for parameter in program.find("param", *names) if names else ():
        method = parameter.scope
        returns_examples = any(end.args[0].op != "const" for end in method.returns)
        if parameter.users or parameter.name in method.captured or not returns_examples:
            continue
        if mentions(method.qualified_name, vocabulary.DRAWS_EXAMPLES):
            inherited = (
                each for base in program.links.overridden(method) for each in base.find("param", parameter.name)
            )
            if use := next((use for each in inherited if (use := _excludes(program, each))), None):
                yield parameter, use


def _excludes(program: Program, example: Value) -> Value | None:
    steps = downstream(program, example, derived=False, effort=30)
    return next(
        (user for step in steps for user in step.value.users if user.op == "compare" and user.name in ("!=", "==")),
        None,
    )
