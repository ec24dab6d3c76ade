"""Gates that pass when the very thing that they are to judge by is not there: a file, an entry or a configuration."""

from collections.abc import Iterator
from functools import partial

from harnesscheck.analyzer.fallbacks import FINDERS, MATCHES, Fallback
from harnesscheck.analyzer.flow.constants import UNKNOWN, is_definite
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, what_if, what_if_test
from harnesscheck.analyzer.outcomes import Outcome, only_reports, passes, passes_on_true
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.roles.guard_sites import is_checker
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import (
    VERDICT_WORDS,
    is_conclusive,
    is_guard,
    is_plain_check,
    is_predicate,
    polarity,
    reads_both_ways,
)
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.verdicts import FIRST_WORD_OF_A_CHECK, GATE, GUARD, MACHINERY, REFUSALS, VOUCHING
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words


@once_each
def is_gate(program: Program, function: Scope) -> bool:
    """Plainly one: it is called a gate, or it checks something and its no is acted on."""
    name = function.name
    if reads_both_ways(function) and is_predicate(function):
        return passes_on_true(program, function)
    is_named = (
        name == "main"
        or not GATE.isdisjoint((*words(name)[:1], last_word(name)))
        or (polarity(name) and is_conclusive(name))
    )
    if (is_named or function.kind == "module") and is_guard(program, function):
        return True
    checks = is_plain_check(function) or mentions(function.name, GUARD | VOUCHING)
    answers = checks and (polarity(name) or is_predicate(function))
    return bool(answers) and not mentions(name, MACHINERY) and passes_on_true(program, function)


def _gates(program: Program) -> list[Scope]:
    """With the functions that say no by refusing."""
    vocabulary = GATE | GUARD | VOUCHING | VERDICT_WORDS | FIRST_WORD_OF_A_CHECK | {"main"}
    named = [*program.scopes_named(vocabulary), *(module.top for module in program.modules)]
    refusing = program.scopes_with("raise", *REFUSALS)
    return [*dict.fromkeys([*(scope for scope in named if is_gate(program, scope)), *refusing])]


def open_gates(program: Program) -> Iterator[tuple[Fallback, Outcome]]:
    for gate in _gates(program):
        for fallback in (*_missing_files(program, gate), *_missing_entries(program, gate)):
            own = (each for each in passes(program, fallback.effects()) if each.effect.value.scope is gate)
            if outcome := next((each for each in own if _is_let_through(program, fallback, each)), None):
                yield fallback, outcome


def _is_let_through(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    is_a_refusal = outcome.skipped is not None and outcome.skipped.name in REFUSALS
    if not (is_a_refusal or is_gate(program, fallback.scope)):
        return False
    if outcome.skipped:  # "found and bad"
        if fallback.kind == "no file":
            return outcome.skipped.op in ("return", "exit") and _ends_in_a_pass(outcome.skipped.scope)
        return any(step.value.op == "and" for step in outcome.effect.trail())
    return outcome.effect.value.op in ("return", "exit") and is_definite(outcome.verdict) and outcome.verdict != ()


def _ends_in_a_pass(gate: Scope) -> bool:
    """Its one rejection is all that stands before `return True`."""
    return [end.args[0].const for end in gate.returns] == [False, True]


def swallowed_gate(program: Program, handler: Condition) -> Outcome | None:
    """A handler carries on past a gate that says no by raising."""
    if handler.twin is None or handler.ending or not all(map(only_reports, handler.body)):
        return None
    for call in (each for each in handler.twin.body if each.op == "call" and not each.users):
        if mentions(call.name, _ENFORCING) and any(each.find("raise") for each in program.links.callees(call)):
            effect = Effect(call, UNKNOWN, None, Scenario(program, call.scope))
            return Outcome(True, effect, f"a rejection by `{call.name}` is dropped", call.scope.name, call)
    return None


_ENFORCING = terms("gate guard enforce")


def _missing_files(program: Program, gate: Scope) -> Iterator[Fallback]:
    """A file that the gate would go on to read."""
    read = {spell(each) for call in gate.find("call", *_READS) for each in call.ancestors()}
    for fallback in FINDERS["no file"](program, gate):
        if spell(fallback.missing.args[-1]) in read:
            yield fallback


_READS = terms("open read_text read_bytes load read_csv read_json load_json")


def _missing_entries(program: Program, gate: Scope) -> Iterator[Fallback]:
    """`row and row.failed`, `name in rows and ...`, `cfg is None or ok` and `if baseline is None: return True`."""
    tests = {each.args[0]: each for each in (*gate.find("and"), *gate.find("or"), *gate.find("test", "if"))}
    for test, site in tests.items():
        if test.op == "compare" and test.name in ("in", "not in") and _is_then_read(test):
            when = f"`{spell(test.args[0])}` is missing from `{spell(test.args[1])}`"
            effects = partial(what_if_test, program, test, test.name == "not in")
            yield Fallback("none", when, test.at("it can be missing"), test, effects)
        elif (subject := _tested_for_presence(test)) and _is_judged_by(subject):
            name = f"`{spell(subject)}`"
            effects = partial(what_if, program, subject, None)
            yield Fallback("none", f"{name} is missing", site.at(f"{name} can be None"), subject, effects)


def _is_then_read(test: Value) -> bool:
    key, table = map(spell, test.args)
    joined = (each for user in test.users if user.op in ("and", "or") for each in user.ancestors())
    return any(each.op == "item" and [*map(spell, each.args)] == [table, key] for each in joined)


def _tested_for_presence(test: Value) -> Value | None:
    if test.op == "not" or (test.op == "compare" and test.name in ("is", "is not") and spell(test.args[1]) == "None"):
        return test.args[0]
    return test if test.op == "bind" else None


def _is_judged_by(subject: Value) -> bool:
    found, name = subject.bare, name_of(subject)
    if last_word(name) in CONFIG - {"flags"} | {"policy"}:
        return not is_checker(name) or found.op == "call"
    if found.op == "call" and found.name in MATCHES:  # a mark that is read from text, and held to a floor
        joined = (
            each for test in subject.scope.find("and") if subject in test.args[0].ancestors() for each in test.args
        )
        return any(each.op == "compare" and each.name == "<" for each in joined)
    if sum(user.op == "compare" and user.name in ("is", "is not") for user in subject.users) > 1:
        return False  # its absence has a test of its own
    if any(user.name == "isinstance" for user in subject.users):
        return False  # an optional field, whose shape is checked if it is there
    is_looked_up = found.op == "call" and found.name in ("get", "next")
    return is_looked_up and (any(user.lookup for user in subject.users) or last_word(name) == "baseline")
