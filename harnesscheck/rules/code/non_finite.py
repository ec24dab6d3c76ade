from collections.abc import Iterator

from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.flow.steps import ANY, Keys, Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.judges import asking_calls, is_scoring
from harnesscheck.analyzer.roles.scores import (
    ORDERINGS,
    is_gate,
    is_presentation,
    is_score,
    rejection_when,
    score_reached,
)
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_check, polarity
from harnesscheck.analyzer.vocabulary.verdicts import DISTANCE
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Evidence, Finding, limit

_FINITENESS = ("isfinite", "isnan", "isna", "notna", "nan_to_num")
_MATCHES = ("search", "match", "fullmatch", "findall", "finditer")
_OUTSIDE = {"model": "a model's reply", "stored": "a file", "process": "a process's output"}
_GATING = terms("gate gates gating admit promote regression")
_CLAMPING = terms("clamp clamped clip")
_RECEIVED = terms("reply response completion stdout")  # what a caller outside the repository hands over
_EFFORT = 80


@rule("non-finite")
def non_finite(program: Program) -> Iterator[Finding]:
    """NaN from outside passes a one-sided test, or is clamped to the top score."""
    yield from merge_copies([*_clamps(program), *_one_sided_tests(program), *_selections(program)])


def _clamps(program: Program) -> Iterator[Finding]:
    """`min(top, nan)` is `top` and `max(nan, floor)` is NaN: each keeps its first argument."""
    for clamp in program.find("call", "min"):
        if len(clamp.positional) != 2 or clamp.const or is_presentation(clamp.scope):
            continue
        number = clamp.args[2]
        if number.bare.op == "call" and number.bare.name == "max" and len(number.bare.positional) == 2:
            number = number.bare.args[1]
        if (
            _serves_a_judge(program, clamp.scope)
            and (parsed := _unchecked(program, number))
            and (score := score_reached(program, clamp))
        ):
            yield limit(
                f"The clamp in `{clamp.scope.name}` turns a NaN into the top score",
                clamp.at(f"gives `{spell(clamp.args[1])}` for NaN"),
                parsed,
                score[1].value.at(f"becomes `{score[0]}`"),
                withhold="that a top score was earned.",
                holds="finite numbers are clamped as intended.",
            )


def _serves_a_judge(program: Program, function: Scope) -> bool:
    """It grades, or is a clamp that a grader calls. Other ratings, such as a confidence, decide no result."""
    callers = program.links.incoming(function) if mentions(function.name, _CLAMPING) else []
    return any(map(is_scoring, [function, *(link.call.scope for link in callers)]))


def _one_sided_tests(program: Program) -> Iterator[Finding]:
    for scope in program.scopes_with("compare", *ORDERINGS):
        for test in (
            scope.find("compare", *ORDERINGS) if is_check(scope) or is_scoring(scope) or polarity(scope.name) else ()
        ):
            numbers = (each for side in test.args for each in _measures(side))
            found = ((each, _unchecked(program, each, gated=mentions(scope.name, _GATING))) for each in numbers)
            number, parsed = next((each for each in found if each[1]), (None, None))
            rejection = rejection_when(program, test, True) if parsed else None
            if not number or not parsed or not rejection or rejection_when(program, test, False):
                continue
            is_threshold = rejection.op == "return" and not any(
                side.const in (0, 1) for side in test.args if side.op == "const"
            )
            if is_gate(test) or is_threshold or rejection.op in ("raise", "exit"):
                yield limit(
                    f"A NaN in `{spell(number)}` gets past `{scope.name}`, which rejects only what compares as worse",
                    test.at("is false for NaN"),
                    rejection.at("so this is skipped"),
                    parsed,
                    withhold=f"that whatever `{scope.name}` lets through has a real score.",
                    holds="finite scores are judged as intended.",
                )


def _selections(program: Program) -> Iterator[Finding]:
    """`argmax` gives the place of the first NaN, if there is one."""
    for call in program.find("call", "argmax"):
        scores = call.argument(0) or call.args[0]
        if is_score(scores) and (parsed := _unchecked(program, scores, (ANY,))):
            yield limit(
                f"A NaN among `{spell(scores)}` is picked as the best",
                call.at("prefers NaN to any number"),
                parsed,
                withhold="that the one chosen has the top score.",
                holds="the choice among finite scores.",
            )


def _measures(side: Value) -> Iterator[Value]:
    """The score or the error that one side of a test is, or the two numbers whose distance it is."""
    inner = side.bare
    if inner.op == "call" and inner.name == "abs" and inner.positional and inner.args[1].bare.op == "binary":
        yield from inner.args[1].bare.args
    elif inner.op == "binary" and inner.name in ("-", "+", "/"):
        yield from (each for operand in inner.args for each in _measures(operand))
    elif is_score(side) or last_word(name_of(side)) in DISTANCE:
        yield side


def _drops_nan(value: Value, on_the_way: list[Value]) -> bool:
    """`min` and `max` keep a NaN only as their first argument."""
    is_clamp = value.op == "call" and value.name in ("min", "max") and len(value.positional) > 1
    return is_clamp and value.positional[0] not in on_the_way


def _unchecked(program: Program, number: Value, keys: Keys = (), *, gated: bool = False) -> Evidence | None:
    """Where the number is read from outside or set to NaN, if nothing on the way from there turns NaN away."""
    for step in upstream(program, number, keys=keys, derived=False, effort=_EFFORT):
        if parsed := _parsed_at(program, step, gated):
            on_the_way = [each.value for each in step.trail()]
            if any(_drops_nan(each, on_the_way) for each in on_the_way):
                return None
            return None if any(_tests_finiteness(each.scope) or _is_in_range(each) for each in on_the_way) else parsed
    return None


def _parsed_at(program: Program, step: Step, gated: bool) -> Evidence | None:
    value = step.value
    if value.op in ("const", "attr") and value.name.lower() == "nan" and not step.keys:
        return value.at("NaN stands in for a number")
    if value.op == "call" and value.name == "float" and value.positional and not step.keys:
        source = _outside(program, value.args[1], gated)
        return value.at(f'accepts "nan" from {source}') if source else None
    return None


def _tests_finiteness(scope: Scope) -> bool:
    return bool(scope.find("call", *_FINITENESS)) or any(len(set(each.args)) == 1 for each in scope.find("compare"))


def _is_in_range(value: Value) -> bool:
    """Whether a chain such as `0 <= x <= 1` tests it."""
    tests = [user for user in value.users if user.op == "compare" and user.name in ORDERINGS]
    return any(whole.op == "and" and set(whole.args) <= set(tests) for test in tests for whole in test.users)


def _outside(program: Program, text: Value, gated: bool) -> str:
    if any(each.op == "compare" for each in text.bare.args):
        return ""  # a share of comparisons is a number whatever was compared
    match = next((each for each in text.ancestors() if each.op == "call" and each.name in _MATCHES), None)
    if match:
        pattern = (
            match.args[1] if match.receiver and match.receiver.name == "re" and match.positional else match.args[0]
        )
        is_fixed = all(
            each.kind in ("literal", "fallback") or each.step.value.name == "compile"
            for each in origins(program, pattern, derived=False, effort=_EFFORT)
        )
        return "" if is_fixed else "whatever the pattern is set to capture"
    for origin in origins(program, text, effort=_EFFORT):
        asks = any(each.value in asking_calls(program) for each in origin.step.trail())
        # A record's field is NaN only if its writer put one there, which is worth saying only at a gate.
        is_recorded = origin.kind == "stored" and bool(origin.key) and not gated
        if (origin.kind in _OUTSIDE and not is_recorded) or asks:
            return _OUTSIDE["model" if asks else origin.kind]
        if origin.kind == "parameter" and last_word(origin.step.value.name) in _RECEIVED:
            return f"`{origin.step.value.name}`"
    return ""
