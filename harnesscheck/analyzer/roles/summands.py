"""What is added up to make a total, and whether those are marks given to items."""

from harnesscheck.analyzer.flow.steps import ANY, Calls, Keys
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.judges import asking_calls
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.scores import GRADING, SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.words import last_word, words

_EFFORT = 50
_MOST_SUMS = 8  # one inside another


def summands(program: Program, total: Value, is_collection: bool, calls: Calls = ()) -> list[Value]:
    """Each form that an item's number takes on its way into the total, nearest first."""
    found: dict[Value, None] = {}
    pending: list[tuple[Value, Keys, Calls]] = [(total, (ANY,) if is_collection else (), calls)]
    for start, keys, entered in pending:
        for step in upstream(program, start, keys=keys, calls=entered, derived=False, effort=_EFFORT):
            value = step.value
            if value in found or (step.keys and value.op != "compare" and value not in asking_calls(program)):
                continue
            found[value] = None
            if len(pending) < _MOST_SUMS and value.op == "call" and value.name == "sum" and value.positional:
                pending.append((value.args[1], (ANY,), step.calls))
            elif len(pending) < _MOST_SUMS and value.op == "binary" and value.name in ("+", "*"):
                pending += [(each, (), step.calls) for each in value.args if each.op != "const"]
    return list(found)


def is_mark(program: Program, summand: Value) -> bool:
    """Whether it says how well an item was done: a test of equality, a grader's result, a model's rating."""
    if summand.op == "binary" and summand.name == "+" and summand.when and summand.when.kind == "if":
        summand = (summand.when.test or summand).bare
    if summand.op == "choice" and {each.const for each in summand.args[1:] if each.op == "const"} == {0, 1}:
        summand = summand.args[0].bare
    if summand.op == "compare":
        return summand.name == "==" and all(each.op != "const" for each in summand.args)
    name = name_of(summand)
    return is_grading(summand) or is_score_name(name) or last_word(name) in SUCCESS or summand in asking_calls(program)


def is_grading(call: Value) -> bool:
    """As `grade_answer(...)`, `compute_score(...)` or `is_correct(...)`."""
    parts = words(call.name) if call.op == "call" and not call.lookup else ()
    is_computed = parts[:1] in (("compute",), ("calculate",), ("is",)) and (
        is_score_name(call.name) or parts[-1] in SUCCESS
    )
    return is_computed or not GRADING.isdisjoint(parts[:1])
