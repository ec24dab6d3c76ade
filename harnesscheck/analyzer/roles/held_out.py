"""Held-out examples and their scores, and whether they reach the proposer or the selection."""

import posixpath
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer.effects import is_logging, starts_process
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.files import accesses
from harnesscheck.analyzer.flow.steps import Calls, Keys, Step, insertion
from harnesscheck.analyzer.flow.timing import loops_around
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.roles.solvers import leads_to_model, runs_model
from harnesscheck.analyzer.roles.splits import names_examples, qualifiers, split_named, split_of, splits_by_scope
from harnesscheck.analyzer.spelling import name_of, names_given
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.analyzer.vocabulary import splits as vocabulary
from harnesscheck.analyzer.vocabulary.words import mentions, words

_EFFORT = 250
_NEAR = 40
_CARRIES = ("format", "join", "sum", "mean", "average", "replace", "dedent", "render", "substitute", "zip")


class HeldOut(Struct, frozen=True, eq=False):
    value: Value
    kind: Literal["examples", "evaluation", "score"]  # a "score" is known only by its name
    split: str
    calls: Calls = ()  # the way by which the examples got to an evaluation in a helper
    handed_by: Value | None = None  # the first call on that way


@once
def held_out(program: Program) -> list[HeldOut]:
    """Declared or inferred. "Test" also means a unit test, so it counts only in a file that speaks of other splits."""
    found = list(_declared(program))
    for scope, splits in splits_by_scope(program).items():
        if splits & {"test", "holdout"} and (_has_other_splits(program, scope.module) or _speaks_of_data(scope)):
            withheld = {each for each in scope.parameters if _is_never_given(program, each)}
            inferred = filter(None, map(_inferred, scope.values))
            found += [each for each in inferred if not withheld or withheld.isdisjoint(each.value.ancestors())]
    found += [examples for each in found if each.kind == "score" for examples in _scored_on(each.value)]
    found += [
        call
        for each in found
        if each.kind == "examples" and each.split == "test"
        for call in _evaluations(program, each)
    ]
    return list({each.value: each for each in reversed(found)}.values())[::-1]


def _scored_on(score: Value) -> Iterator[HeldOut]:
    """`rows` are the test examples in `test_score = evaluate(best, rows)`."""
    call = score.bare
    for given in call.positional if call.op == "call" and mentions(call.name, vocabulary.EVALUATES) else ():
        if given.op in ("bind", "param") and not split_named(given.name) and mentions(given.name, vocabulary.ONLY_DATA):
            yield HeldOut(given, "examples", "test")


def _speaks_of_data(scope: Scope) -> bool:
    """Whether it has `dev` beside `test`, or a name such as `test_set` that unit tests do not have."""
    if any(scope.find(op, "val", "dev", "validation") and scope.find(op, "test") for op in ("bind", "const", "param")):
        return True
    if any(each.const == "test" for call in scope.find("call") for each in call.labelled("split")):
        return True
    names = (each.name for op in ("bind", "param", "attr") for each in scope.find(op))
    return any(names_examples(name) and mentions(name, vocabulary.ONLY_DATA) for name in names)


def _evaluations(program: Program, examples: HeldOut) -> Iterator[HeldOut]:
    """The calls that score something on the examples, whatever these are called by then."""

    def leaves(step: Step) -> bool:
        # Beside a training split, standing in for another split is a fault of its own.
        is_renamed = split_of(step.value) not in ("", "test") and "train" in splits_by_scope(program).get(
            step.value.scope, ()
        )
        is_searchers = mentions(step.value.scope.qualified_name, vocabulary.SELECTING | vocabulary.PROPOSER)
        return is_renamed or step.value.op == "return" or (step.value.op == "setattr" and not is_searchers)

    for step in downstream(program, examples.value, derived=False, stop=leaves, effort=_NEAR):
        if step.keys or step.taken or leaves(step):
            continue
        for call in step.value.users:
            if call.op == "call" and step.value in call.args[1:] and _scores(program, call):
                others = {split_of(each) for each in call.args[1:] if each is not step.value}
                first = next((each.calls[0].call for each in step.trail() if each.calls), None)
                yield from () if others - {"", "test"} else [HeldOut(call, "evaluation", "test", step.calls, first)]


def _scores(program: Program, call: Value) -> bool:
    said = set(words(call.name))
    if said & {"write", "save", "load", "get", "record"} or is_proposer(call) or is_logging(call):
        return False
    is_key = any(user.op == "lambda" for user in call.users) and bool(program.links.outgoing(call))
    return is_key or any(
        mentions(name, vocabulary.EVALUATES | vocabulary.SPLIT_SCORE) for name in (call.name, *names_given(call))
    )


def _is_never_given(program: Program, parameter: Value) -> bool:
    if not (parameter.default and split_named(parameter.name)):
        return False
    calls = map(program.links.arguments, program.links.incoming(parameter.scope))
    return not any(parameter.name in given or "**" in given for given in calls)


@once_each
def _has_other_splits(program: Program, module: Module) -> bool:
    """Whether it has training or validation examples or scores, or evaluates in a way named for the search."""
    for name in (
        name for op in ("bind", "param", "attr", "const", "label", "call") for name in module.index.get(op, ())
    ):
        said, split = set(words(name)), split_named(name)
        if " " in name or "valid" in said or name in ("val", "validation", "dev"):  # these mostly mean other things
            continue
        rest = qualifiers(name)
        if split not in ("", "test") and (
            vocabulary.EXAMPLES | vocabulary.SPLIT_SCORE | vocabulary.EVALUATES
        ).issuperset(rest):
            return True
        if "search" in said and said & vocabulary.EVALUATES:
            return True
    return False


def _declared(program: Program) -> Iterator[HeldOut]:
    for node in program.roles.held_out:
        if "::" not in node:
            reads = (each for each in accesses(program) if each.mode == "reads" and is_declared(each.file, (node,)))
            yield from (HeldOut(each.site, "examples", "test") for each in reads)
        elif function := program.symbol(node):
            yield from (HeldOut(link.call, "evaluation", "test") for link in program.links.incoming(function))


def is_declared(file: str, nodes: tuple[str, ...]) -> bool:
    """Whether the file is one of the nodes, or lies in one. Its leading folders may be unknown."""
    return any(f"/{posixpath.normpath(node)}/" in f"/{file}/" for node in nodes)


def _inferred(value: Value) -> HeldOut | None:
    if value.op == "call" and _evaluates_test(value):
        return HeldOut(value, "evaluation", "test")
    if value.op not in ("bind", "attr", "item", "param", "name", "call"):
        return None
    name = name_of(value)
    if (split := split_named(name)) not in ("test", "holdout"):
        return None
    lookup = value.lookup
    kind = qualifiers(name) or (words(name_of(lookup[0])) if lookup else ())  # `test_score`, or `scores["test"]`
    if not vocabulary.SPLIT_SCORE.isdisjoint(kind[-1:]):
        # A holdout's score is commonly the gate's, and is meant to be fed back. Its examples are not.
        return HeldOut(value, "score", split) if split == "test" else None
    return (
        HeldOut(value, "examples", split)
        if names_examples(name) and (name != "test" or lookup or value.op in ("bind", "param"))
        else None
    )


def _evaluates_test(call: Value) -> bool:
    """Whether the call scores the test split, and is given no other."""
    said = set(qualifiers(call.name))
    if not said & (vocabulary.EVALUATES | vocabulary.RUNS) or said & {"write", "save", "load", "get", "record"}:
        return False
    splits = {split_named(call.name)} if said & vocabulary.EVALUATES else set()
    splits |= {
        split_named(each.name) if each.op == "const" and not qualifiers(each.name) else split_of(each)
        for each in call.args[1:]
    }
    return splits - {""} == {"test"}


def follow(program: Program, value: Value, keys: Keys = (), calls: Calls = ()) -> Iterator[Step]:
    """Where the value goes as itself, as a number made from it, or as text."""
    walk = downstream(program, value, keys=keys, calls=calls, stop=_is_lost, effort=_EFFORT)
    return (step for step in walk if not _is_lost(step))


def _is_lost(step: Step) -> bool:
    value, before = step.value, step.previous
    if before is None or step.exact or value.op == "test":
        return False
    if value.op == "call" and not step.calls[len(before.calls) :] and before.value in value.args:
        return not (
            step.keys
            or value.name in (*_CARRIES, "str", "float", "round", "dumps", "strip")
            or insertion(value)
            or value.lookup
        )
    return value.op in ("compare", "not", "unary") or (value.op in ("choice", "and") and before.value is value.args[0])


def is_proposer(call: Value) -> bool:
    named = (call.name, name_of(call.receiver) if call.receiver else "")
    return any(mentions(name, vocabulary.PROPOSER) for name in named) and not mentions(call.name, vocabulary.EVALUATES)


def _inside_proposer(step: Step) -> bool:
    names = [step.value.scope.qualified_name, *(link.callee.name for link in step.calls)]
    return not any(mentions(name, vocabulary.EVALUATES | vocabulary.JUDGE) for name in names) and any(
        mentions(name.rpartition(".")[2], vocabulary.PROPOSER) or mentions(name, vocabulary.PROPOSING_CLASS)
        for name in names
    )


def shown_to_proposer(program: Program, step: Step) -> Value | None:
    """The prompt or the call through which the proposer gets what the step carries."""
    value = step.value
    if value.op == "bind" and not step.keys and mentions(value.name, vocabulary.PROMPT) and _inside_proposer(step):
        return value
    for call in value.users:
        if call.op != "call" or value is call.args[0] or is_logging(call) or insertion(call):
            continue
        if (runs_model(program, call) or starts_process(program, call)) and _inside_proposer(step):
            return call
        if runs_model(program, call) and _is_score_in_a_round(step, call):
            return call
        if _is_evaluated(program, call) and _is_text(step) and leads_to_model(program, call):
            return call
        labels = [label for label, operand in call.keywords.items() if operand is value]
        # A library that is told which is the test split keeps it for the end.
        told = any(split_named(name) not in ("", "train") for name in (*labels, *step.keys[:1]))
        if is_proposer(call) and not told and not program.links.outgoing(call):
            return call
    return None


def _is_score_in_a_round(step: Step, asked: Value) -> bool:
    """A loop that tells a model the test score is a search, whatever it is called."""
    start, calls = _inferred(step.trail()[0].value), (asked, *(link.call for link in step.calls))
    is_report = any(mentions(each.scope.id, vocabulary.SHOWN | vocabulary.JUDGE) for each in calls)
    return bool(start and start.kind == "score") and not is_report and any(map(loops_around, calls)) and _is_text(step)


def _is_text(step: Step) -> bool:
    return any(
        each.value.op == "template" or each.value.name in ("dumps", "str", "join", "format") for each in step.trail()
    )


def _is_evaluated(program: Program, made: Value) -> bool:
    """Whether what the call makes is a candidate: it is later run on the examples of a split."""
    if made.scope not in splits_by_scope(program):
        return False
    calls = (each for each in made.scope.find("call") if each is not made and mentions(each.name, vocabulary.EVALUATES))
    return any(
        any(map(split_of, call.args[1:]))
        and any(made in each.alternatives() for each in call.args[1:])
        and leads_to_model(program, call)
        for call in calls
    )
