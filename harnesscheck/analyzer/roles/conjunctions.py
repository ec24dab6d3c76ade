"""The places in one function that set the same verdict, and what each of them requires."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import VERDICT_WORDS, polarity
from harnesscheck.analyzer.vocabulary.words import words


class Weaker(Struct, frozen=True, eq=False):
    field: str
    weak: Value  # the comparison that sets the field alone
    strong: Value  # the conjunction that sets it elsewhere
    omitted: Value


def weaker_verdicts(program: Program) -> Iterator[Weaker]:
    """One result passes on a comparison with a bar; another needs that comparison and a further verdict."""
    names = sorted(
        name for name in program.names_with("label", VERDICT_WORDS | {"met"}) if polarity(name) or "met" in words(name)
    )
    for function in program.scopes_with("label", *names) if names else ():
        for field, given in _verdicts_set(function, names).items():
            comparisons = [each for each, _ in given if each.bare.op == "compare"]
            for weak, (value, holder) in ((weak, other) for weak in comparisons for other in given):
                for strong in _conjunctions(value, holder):
                    further = [each for each in strong.args if polarity(name_of(each)) and each.bare.op != "const"]
                    tested = {
                        name_of(each)
                        for when in weak.conditions
                        if when.test is not strong and when.test
                        for each in when.test.ancestors()
                    }
                    omitted = [each for each in further if name_of(each) not in tested]
                    if omitted and any(_has_same_bar(weak.bare, each.bare) for each in strong.args):
                        yield Weaker(field, weak, strong, omitted[0])


def _verdicts_set(function: Scope, names: list[str]) -> dict[str, list[tuple[Value, Value]]]:
    given: dict[str, list[tuple[Value, Value]]] = {}
    for holder in (each for each in (*function.find("call"), *function.find("dict")) if each.labels):
        for label, value in holder.keywords.items():
            if label in names:
                given.setdefault(label, []).append((value, holder))
    return given


def _conjunctions(value: Value, holder: Value) -> list[Value]:
    tests = [each.test for each in holder.conditions if each.kind == "if"] if value.const is True else [value]
    return [test.bare for test in tests if test and test.bare.op == "and"]


def _has_same_bar(one: Value, other: Value) -> bool:
    is_alike = other.op == "compare" and one.name == other.name and one.name in ("<", "<=", ">", ">=")
    return is_alike and one.args[1].op != "const" and spell(one.args[1]) == spell(other.args[1])
