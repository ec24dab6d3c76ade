"""Prompts that are built with their own answer in them, wherever the reply is graded."""

from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.answers import field_reads, is_switched
from harnesscheck.analyzer.roles.held_out import follow
from harnesscheck.analyzer.roles.solvers import runs_model
from harnesscheck.analyzer.spelling import name_of, names_given, place
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import splits as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.types.findings import Evidence

_MEANT = vocabulary.JUDGE | vocabulary.TAUGHT | vocabulary.PROPOSER | vocabulary.DEMONSTRATIONS | vocabulary.GRADES


def answered_prompts(program: Program) -> Iterator[tuple[Value, Evidence]]:
    """An example's answer that is put beside its question, and what shows that the text is for the solver."""
    for gold in field_reads(program, vocabulary.SHOWN_GOLD):
        if _is_beside_question(gold) and (use := next(_uses(program, gold), None)):
            yield gold, use


def _is_beside_question(gold: Value) -> bool:
    """Whether the function reads the question of the same example, and no reply that a judge would need."""
    record, scope = gold.args[0], gold.scope
    if name_of(gold) not in vocabulary.SHOWN_GOLD or last_word(name_of(record)) not in vocabulary.ONE_EXAMPLE:
        return False
    fields = (name_of(each) for each in scope.values if each.lookup and place(each.args[0]) == place(record))
    if mentions(scope.id, _MEANT) or not any(mentions(name, vocabulary.INPUT) for name in fields):
        return False
    before = (each.name for each in scope.values[: gold.index] if each.op in ("param", "bind", "attr", "item"))
    return not any(last_word(name) in vocabulary.REPLY for name in before)


def _uses(program: Program, gold: Value) -> Iterator[Evidence]:
    for step in follow(program, gold):
        trail = [each.value for each in step.trail()]
        if not _is_own_prompt(trail):
            continue
        if step.value.op == "return" and step.value.scope is gold.scope and not step.exact:
            yield from (each.at("the same field is the target") for each in _targets_beside(gold))
        for call in step.value.users:
            if call.op == "call" and step.value in call.args[1:] and runs_model(program, call):
                callers = [each.scope.name for each in (call, *(link.call for link in step.calls))]
                said = " ".join([name_of(call.args[0]), call.name, *callers, *names_given(call)])
                is_text = not step.exact or step.keys[-1:] == (name_of(gold),)
                if (
                    is_text
                    and mentions(said, vocabulary.ATTEMPTS)
                    and (call.name == "act" or not program.links.outgoing(call))
                ):
                    yield call.at("asks the model")


def _is_own_prompt(trail: list[Value]) -> bool:
    """Text that is gathered over examples makes demonstrations, and text under a switch is asked for."""
    names = " ".join(f"{each.scope.id} {each.name if each.op == 'bind' else ''}" for each in trail)
    return not (any(each.op in ("comp", "merge") for each in trail) or mentions(names, _MEANT) or is_switched(trail))


def _targets_beside(gold: Value) -> Iterator[Value]:
    """For a function that is named as making the input, the returns of the answer by one named for the target."""
    if last_word(gold.scope.name) in ("text", *vocabulary.INPUT) and len(gold.scope.parameters) <= 2:
        for sibling in (each for each in gold.scope.module.scopes if _is_counterpart(each, gold.scope)):
            yield from (end for end in sibling.returns if name_of(end.args[0].bare) == name_of(gold))


def _is_counterpart(target: Scope, maker: Scope) -> bool:
    is_named_alike = target.name.rpartition("_")[0] == maker.name.rpartition("_")[0]
    return target.parent is maker.parent and is_named_alike and last_word(target.name) in vocabulary.GOLD


def answered_inputs(program: Program) -> Iterator[tuple[Value, Value]]:
    """An example that is built with its target spelt out in its input: the text, and the target."""
    for scope in program.scopes_with("label", *vocabulary.INPUT):
        for example in (*scope.find("call"), *scope.find("dict")) if scope.find("template") else ():
            fields = example.keywords
            golds = [each for name, each in fields.items() if name in vocabulary.GOLD and each.bare.lookup]
            texts = [each.bare for name, each in fields.items() if name in vocabulary.INPUT and golds]
            for text in (each for each in texts if each.op == "template"):
                shown = set(map(place, text.args))
                if not mentions(scope.id, vocabulary.JUDGE | vocabulary.TAUGHT):
                    yield from (
                        (text, gold) for gold in golds if place(gold) in shown and name_of(gold.bare) in vocabulary.GOLD
                    )
