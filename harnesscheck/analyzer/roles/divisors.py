"""Rates whose total and divisor are taken over different items."""

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.means import Admission, Mean
from harnesscheck.analyzer.roles.scores import comparison_of, is_gate
from harnesscheck.analyzer.roles.summands import summands
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.scores import BROKE, REFERENCE, is_attempt_name
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.types.findings import Evidence


def unmatched_divisor(program: Program, mean: Mean, population: list[Admission]) -> tuple[str, Evidence] | None:
    """What is wrong with the divisor, to complete "The divisor ...", and where that shows."""
    counted = mean.divisor.bare
    if counted.op == "binary" and counted.name == "-" and mentions(name_of(lost := counted.args[1]), BROKE):
        test = comparison_of(program, mean.value)
        return (
            (f"leaves out `{spell(lost)}`, and a gate reads it", test.at("compares it"))
            if test and is_gate(test)
            else None
        )
    tally = _tally(program, mean) if counted.op == "call" and counted.name == "len" and counted.positional else None
    if not tally or not tally.source:
        return None
    whole, summed = counted.args[1], tally.source
    if summed.bare.op == "slice" and place(summed.bare.args[0]) == place(whole) and _is_prefix(summed.bare):
        return f"counts all of `{spell(whole)}`, but only a slice is scored", summed.bare.at("is what is scored")
    for kept in (each for each in population if each.source and each.value.labelled("if")):
        if kept.source and place(kept.source) == place(summed) and _is_unfiltered(tally):
            return f"counts only `{spell(whole)}`, but the total is over all of `{spell(summed)}`", kept.value.at(
                "filters"
            )
    if place(summed) == place(whole) and is_attempt_name(name_of(whole)) and (key := _answer_key(tally, whole)):
        message = f"counts `{spell(whole)}` and not `{spell(key)}`, so an item with no answer is left out"
        return message, tally.value.at("goes through the answers that were given")
    return None


def _tally(program: Program, mean: Mean) -> Admission | None:
    """The one comprehension or loop that adds the total up."""
    parts = [each for each in summands(program, mean.total, False) if each.scope is mean.value.scope]
    sums = [each.args[1].bare for each in parts if each.op == "call" and each.name == "sum" and each.positional]
    found = [each for each in sums if each.op == "comp"]
    found = found or [each for each in parts if each.op == "binary" and each.name == "+"]
    return Admission(found[0], None) if len(found) == 1 and len(found[0].labelled("for")) < 2 else None


def _is_prefix(cut: Value) -> bool:
    """A limit on the items, as against the top k of a ranking."""
    return (
        not mentions(spell(cut.args[2]), frozenset({"k", "top"}))
        and cut.args[1].op == "const"
        and not cut.args[1].const
    )


def _is_unfiltered(tally: Admission) -> bool:
    """Whether items outside the filter can add to it. A test of equality may imply the filter."""
    value = tally.value
    return value.op == "comp" and not value.labelled("if") and value.args[0].lookup is not None


def _answer_key(tally: Admission, answers: Value) -> Value | None:
    """The references that each answer is looked up in by its id, if nothing else looks at them as a whole."""
    inside = tally.loop.body if tally.loop else tally.value.ancestors()
    for read in inside:
        if read.op == "item" and mentions(name_of(key := read.args[0]), REFERENCE) and key.bare.name == "dict":
            return key if all(each.op == "item" or each.op == "compare" for each in key.users) else None
    return None
