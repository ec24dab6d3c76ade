"""Which values are scores, and which tests and rankings read them."""

from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.constants import FALSY, TRUTHY, Record, truth
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.steps import Calls, Step, key_of
from harnesscheck.analyzer.flow.what_if import Effect, what_if_test
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of, names_given
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_named_guard, polarity, verdict_returned, verdict_under
from harnesscheck.analyzer.vocabulary.scores import PRESENTATION, SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.types.findings import Evidence

ORDERINGS = ("<", "<=", ">", ">=")
_ARITHMETIC = ("sum", "mean", "fmean", "average", "median", "max", "min", "abs", "any", "all")
_NEARBY = 150  # steps


def carried(program: Program, value: Value, calls: Calls = (), effort: int = _NEARBY) -> Iterator[Step]:
    """Where a number or a truth value goes while it is still one: copied, stored, summed or scaled."""

    def is_lost(step: Step) -> bool:
        derived_here = step.previous is not None and not step.exact and _is_derivation(step.value)
        return (derived_here and not _is_arithmetic(program, step)) or _is_wording(step.value)

    for step in downstream(program, value, calls=calls, stop=is_lost, effort=effort):
        if not is_lost(step):
            yield step


def _is_wording(value: Value) -> bool:
    """A choice between sentences."""
    return value.op == "choice" and all(
        isinstance(each.const, str) and " " in each.const for each in value.alternatives()
    )


def _is_derivation(value: Value) -> bool:
    return value.op in ("template", "compare", "call", "lambda")


def _is_arithmetic(program: Program, step: Step) -> bool:
    value = step.value
    if value.op != "call" or is_logging(value):
        return False
    keeps = value.name in (*_ARITHMETIC, "float", "int", "bool", "round", "append") or value.name[:1].isupper()
    return keeps or bool(step.keys) or bool(program.links.outgoing(value))


def name_at(step: Step) -> str:
    """The name that a walk's value goes by at this step: a variable, a key, a keyword or a function's result."""
    value = step.value
    if step.keys:
        return step.keys[0] if value.op in ("dict", "call") and len(step.keys) == 1 else _holder(step)
    if value.op == "return":
        return value.scope.name
    return value.name if value.op in ("bind", "setattr", "setitem", "param") else ""


def _holder(step: Step) -> str:
    """A list of scores is named like one."""
    return step.value.name if step.value.op == "update" and step.keys == ("*",) else ""


def score_reached(program: Program, value: Value, calls: Calls = ()) -> tuple[str, Step] | None:
    """The nearest score that the value becomes or is summed into, with that score's name."""
    for step in carried(program, value, calls):
        if is_score_name(name := name_at(step)):
            return name, step
        for call in step.value.users:
            is_score_class = call.op == "call" and call.name[:1].isupper() and is_score_name(call.name)
            if is_score_class and step.value is call.argument(0, "value"):
                return call.name, step.to(call)
    return None


def score_settled(effect: Effect) -> tuple[str, float] | None:
    """The score that a what-if fixes at this value, and the number that it is then."""
    value, result = effect.value, effect.result
    name = value.scope.name if value.op == "return" else value.name
    if value.op not in ("bind", "setattr", "setitem", "return", "dict", "call"):
        return None
    if isinstance(result, Record):
        entries = [(name if key == "value" else key, item) for key, item in result.entries]
    else:
        entries = [(name, result)] if value.op != "call" else []
    is_scorer = value.op == "return" and words(name)[:1] in (("judge",), ("grade",), ("score",), ("evaluate",))
    scores = ((key, item) for key, item in entries if is_score_name(key) or (is_scorer and key == name))
    return next(((key, item) for key, item in scores if type(item) in (int, float)), None)


def _verdict_when(program: Program, test: Value, holds: bool) -> tuple[bool, Value] | None:
    """The first pass or failure that this result of the test leads to. Any score above zero is a pass."""
    for effect in what_if_test(program, test, holds):
        value, result = effect.value, effect.result
        result = result is TRUTHY if result is TRUTHY or result is FALSY else result
        if settled := score_settled(effect):
            return settled[1] > 0, value
        if value.op == "raise" or (value.op == "exit" and truth(result)):
            return False, value
        passes = verdict_under(value.name, result) if value.op in ("bind", "setattr", "setitem", "update") else None
        passes = verdict_returned(value.scope, result) if value.op == "return" else passes
        if passes is not None:
            return passes, value
    return None


def rejection_when(program: Program, test: Value, holds: bool) -> Value | None:
    verdict = _verdict_when(program, test, holds)
    return verdict[1] if verdict and not verdict[0] else None


def credit_when(program: Program, test: Value, holds: bool) -> Evidence | None:
    """Where that result of the test becomes a pass, or adds to a score."""
    if verdict := _verdict_when(program, test, holds):
        return verdict[1].at("counts as a pass") if verdict[0] else None
    tallies = (each for arm in test.scope.conditions if arm.test is test and arm.kind == "if" for each in arm.body)
    increments = [each for each in tallies if each.op == "binary" and each.name == "+"]
    for step in (step for start in (test, *increments) for step in carried(program, start, effort=40)) if holds else ():
        name = name_at(step)
        if is_score_name(name) or (mentions(name, SUCCESS | {"accepts", "approves"}) and polarity(name) is not False):
            return step.value.at(f"counts towards `{name}`")
    return None


def is_score(value: Value) -> bool:
    """By its own name, or that of what it was copied or converted from."""
    while not is_score_name(name_of(value)):
        if value.op == "call" and value.name in ("float", "round") and value.positional:
            value = value.args[1]
        elif value.op in ("bind", "element"):
            value = value.args[0]
        else:
            return False
    return True


def is_presentation(scope: Scope) -> bool:
    """Whether the code draws, demonstrates or imitates scores, and so produces none."""
    return mentions(f"{scope.path} {scope.qualified_name}", PRESENTATION)


@once_each
def comparison_of(program: Program, score: Value) -> Value | None:
    """The nearest test that holds the score against a threshold or another score, and decides something by it."""
    for step in downstream(program, score, derived=False, effort=_NEARBY):
        for test in step.value.users if not step.keys else ():
            if test.op == "compare" and test.name in ORDERINGS and _is_contest(test) and _decides(test):
                return test
    return None


def ranking_of(program: Program, score: Value, calls: Calls = ()) -> Value | None:
    """The nearest `max` or sort that orders candidates by the score."""
    for step in downstream(program, score, calls=calls, derived=False, effort=_NEARBY):
        for call in step.value.users if step.keys else ():
            if call.op == "call" and call.name in ("max", "sorted", "sort") and (key := call.keywords.get("key")):
                picked = {key_of(each) for each in key.ancestors() if each.lookup}
                if step.keys[-1] in picked or "get" in picked:
                    return call
    return None


def is_gate(test: Value) -> bool:
    """Whether a comparison gives a verdict: by the name of its result, or of the function that makes it."""
    whole = next((user for user in test.users if user.op in ("and", "or")), test)
    names = [*names_given(whole), test.scope.name]
    return is_named_guard(test.scope) or any(polarity(name) is not None for name in names)


def _is_contest(test: Value) -> bool:
    """Against a literal, a score is more often being put in a band or checked for its range."""
    literals = [side.const for side in test.args if side.op == "const"]
    beside = (each for user in test.users if user.op in ("and", "or") for each in user.args if each is not test)
    is_range = any(each.name in ORDERINGS and not {*each.args}.isdisjoint(test.args) for each in beside)
    return not literals or (literals[0] != 0 and is_gate(test) and not is_range)


def _decides(test: Value) -> bool:
    """A test that only picks a colour or a word does not."""
    return not all(user.op == "choice" and isinstance(user.args[1].bare.const, str) for user in test.users)
