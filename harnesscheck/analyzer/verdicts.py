"""Verdicts in their forms: booleans, lists of violations, exit statuses, words, enums, tuples and result objects."""

import posixpath
from functools import lru_cache

from harnesscheck.analyzer.flow.constants import TRUTHY, Known, Record, Symbol, is_empty, is_number, truth
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import verdicts as vocabulary
from harnesscheck.analyzer.vocabulary.scores import SCORE_WORDS, SCORING, is_score_name
from harnesscheck.analyzer.vocabulary.words import mentions, terms, words

_GOOD = vocabulary.CONCLUSIVE | vocabulary.FAVOURABLE
_BAD = vocabulary.DAMNING | vocabulary.UNFAVOURABLE
# A name that has a polarity has one of the first, and a check's name has one of the second.
VERDICT_WORDS = _GOOD | _BAD
CHECK_WORDS = vocabulary.GUARD | vocabulary.CHECK | {"run", "call"}
CONCLUDING_WORDS = vocabulary.CONCLUSIVE | vocabulary.DAMNING | {"verdict", "decision"}
_ROUNDS = {"first", "second", "third", "final", "forward", "backward", "single", "multi", "one", "two", "per"}
_NEGATING = {"no", "not", "non"}
_NOT_VERDICTS = terms("allow ignore skip include require max min num n on show raise use linear logistic")


@lru_cache(maxsize=100_000)
def polarity(name: str) -> bool | None:
    """True if the name's being true is a pass (`is_valid`), False if that is a failure (`violations`)."""
    parts = words(name)
    parts = parts[:-1] if len(parts) > 1 and parts[-1] in ("detected", "triggered") else parts
    if not parts or parts[0] in _NOT_VERDICTS or (parts[-1] == "pass" and not _ROUNDS.isdisjoint(parts)):
        return None
    word = (
        parts[1]
        if parts[0] in ("is", "has", "was") and len(parts) > 1 and parts[-1] not in VERDICT_WORDS
        else parts[-1]
    )
    word = parts[0] if parts[0] == "passes" else word
    if word not in _GOOD and word not in _BAD:
        return None
    return (word in _GOOD) == _NEGATING.isdisjoint(parts)


def word_verdict(known: Known) -> bool | None:
    """For "accept", `Status.FAILED` and their like."""
    text = known.name if isinstance(known, Symbol) else known if isinstance(known, str) else ""
    parts = set(words(text)) if len(text) < 24 and " " not in text.strip() else set()
    if isinstance(known, Symbol) and text in ("ok", "success"):
        return True
    return False if parts & vocabulary.FAILING else True if parts & vocabulary.PASSING else None


def verdict_under(name: str, known: Known) -> bool | None:
    """Whether this value, under this name, is a pass. None if it is no verdict."""
    if isinstance(known, str | Symbol) and known:
        return word_verdict(known) if mentions(name, vocabulary.RULING) or polarity(name) else None
    favourable = polarity(name)
    if favourable is None or truth(known) is None or known is None:
        return None
    if isinstance(known, bool):
        return known == favourable
    if is_number(known):
        return None
    if favourable:  # `matches = []` and `passed = []` are collections, not verdicts
        return None if isinstance(known, tuple | Record) else known is TRUTHY
    return is_empty(known)


def verdict_within(known: Known) -> tuple[str, bool] | None:
    """The field of a result object or dictionary that gives its verdict, and whether that is a pass."""
    entries = dict(known.entries).items() if isinstance(known, Record) else ()
    found = [(key, passes) for key, item in entries if (passes := verdict_under(key, item)) is not None]
    # An empty list of violations beside `passed=False` is still a failure.
    return min(found, key=lambda each: (each[1], polarity(each[0]) is False), default=None)


def verdict_returned(function: Scope, known: Known) -> bool | None:
    """Whether the function's returning this is a pass."""
    if within := verdict_within(known):
        return within[1]
    if isinstance(known, tuple) and known and isinstance(known[0], bool | str | Symbol):
        known = known[0]
    if polarity(function.name) is not None:
        return verdict_under(function.name, known) if known is not TRUTHY or not polarity(function.name) else None
    if type(known) is int and _returns_a_status(function):
        return known == 0
    if not is_check(function):
        return word_verdict(known) if word_verdict(known) is not None and gives_rulings(function) else None
    if isinstance(known, bool):
        return known if _true_is_a_pass(function) else None
    if known == () and _lists_problems(function):
        return True
    return word_verdict(known)


def gives_rulings(function: Scope) -> bool:
    """Whether it returns words or members such as `Decision.ALLOW` and "failed", whatever it is called."""
    returned = [each for end in function.returns for each in end.args[0].alternatives()]
    members = [each for each in returned if each.op == "attr" and each.name.isupper()]
    if any(word_verdict(each.name) and mentions(each.args[0].name, _DECISIONS) for each in members):
        return True
    if words(function.name)[:1] in (("parse",), ("extract",)) and is_conclusive(function.name):
        return True
    single_words = (each.name for each in returned if each.op == "const" and len(words(each.name)) == 1)
    return set(map(word_verdict, single_words)) >= {True, False}


_DECISIONS = terms("decision verdict action permission")


def _returns_a_status(function: Scope) -> bool:
    constants = [each.const for end in function.returns for each in end.args[0].alternatives()]
    exits_with_it = any(end.args[0].bare.name == function.name for end in function.module.find("exit", ""))
    return (function.name in ("main", "exit_code") or exits_with_it) and all(type(each) is int for each in constants)


def _true_is_a_pass(function: Scope) -> bool:
    """`check_scope` and `scope_gate` pass on true; `check_for_leaks` and `needs_review` do not."""
    parts = words(function.name)
    is_named_for_it = (
        not parts or parts[0] in _VERBS or parts[-1] in ("gate", "guard", "check", "verdict", "call", "run")
    )
    asks_otherwise = parts[:1] in (("should",), ("needs",), ("has",), ("is",), ("requires",), ("can",), ("contains",))
    return is_named_for_it and not asks_otherwise and _ASKS_OTHERWISE.isdisjoint(parts)


_VERBS = vocabulary.FIRST_WORD_OF_A_CHECK | {"gate", "judge", "grade", "admit", "approve", "authorize", "evaluate"}
_ASKS_OTHERWISE = _BAD | {"for", "if", "enabled", "leak", "leakage", "contamination", "exists", "duplicate", "changed"}


def _lists_problems(function: Scope) -> bool:
    returned = (end.args[0] for end in function.returns)
    return any(
        value.op in ("bind", "update", "merge", "choice") and polarity(value.name) is False for value in returned
    )


def is_predicate(function: Scope) -> bool:
    """Whether it answers yes or no, alone or first in a tuple, and can give either answer."""
    if function.kind != "function" or not (function.return_annotation.lower() or "bool").startswith(
        ("bool", "tuple[bool")
    ):
        return False
    given = [
        end.args[0].args[0] if end.args[0].op == "tuple" and end.args[0].args else end.args[0]
        for end in function.returns
    ]
    answers = [each for value in given for each in value.alternatives()]
    literals = {each.const for each in answers if each.op == "const"}
    is_boolean = bool(function.return_annotation) or any(_is_boolean(each) for each in answers)
    can_vary = len(literals) > 1 or any(each.op != "const" for each in answers)
    return is_boolean and can_vary and all(each is None or isinstance(each, bool) for each in literals)


def _is_boolean(value: Value) -> bool:
    if value.op in ("and", "or"):
        return all(map(_is_boolean, value.args))
    return (
        isinstance(value.const, bool)
        if value.op == "const"
        else value.op in ("compare", "not") or value.name in ("all", "any", "bool")
    )


def is_named_guard(function: Scope) -> bool:
    if mentions(function.name, vocabulary.GUARD):
        return True
    in_guard_class = function.owner is not None and mentions(function.owner.name, vocabulary.GUARD)
    return in_guard_class and (function.name in ("__call__", "run") or mentions(function.name, vocabulary.CHECK))


def is_check(function: Scope) -> bool:
    return function.kind == "function" and (is_named_guard(function) or mentions(function.name, vocabulary.CHECK))


def is_scorer(function: Scope) -> bool:
    """Whether the number that it returns is a mark, of which more is better."""
    owner = function.owner.name if function.owner else ""
    if mentions(f"{owner} {function.name}", vocabulary.DISTANCE | vocabulary.HARM):
        return False
    if function.name in ("__call__", "run", "evaluate"):
        return mentions(owner, SCORING)
    return next(iter(words(function.name)), "") in ("reward", "score", "grade", "judge")


def is_plain_check(function: Scope) -> bool:
    """`check_scope` or `validate_patch`: its job is to object, where a scorer's is to measure."""
    first = next(iter(words(function.name)), "")
    return first in vocabulary.FIRST_WORD_OF_A_CHECK and not mentions(function.name, vocabulary.MACHINERY)


def reads_both_ways(function: Scope) -> bool:
    """True from `check_regression` is a pass to one author and a regression to another."""
    return is_plain_check(function) and polarity(function.name) is False


@once_each
def is_guard(program: Program, function: Scope) -> bool:
    """Whether the function decides that something passes: it is named so, and it can end in more than one way."""
    parts = words(function.name)
    if function.name == "main" or function.kind == "module":
        return _is_a_gate_script(function)
    if (
        function.kind != "function"
        or mentions(function.name, vocabulary.MACHINERY)
        or not parts
        or (parts[0] in _PRESENTS and polarity(function.name) is None)
        or parts[-1] in _SETS_UP
    ):
        return False
    conclusive = polarity(function.name) is not None and mentions(
        function.name, vocabulary.CONCLUSIVE | vocabulary.DAMNING
    )
    if not (conclusive or is_named_guard(function)):
        return False
    ends = [*function.returns, *function.find("raise"), *function.find("exit")]
    return len(ends) > 1 or any(end.op == "return" and end.args[0].bare.op in _COMPUTED_VERDICTS for end in ends)


def _is_a_gate_script(main: Scope) -> bool:
    statuses = (end.args[0].const for end in (*main.find("exit"), *main.returns))
    return mentions(posixpath.basename(main.path), vocabulary.GUARD | vocabulary.GATE_COMMAND) and any(
        type(each) is int and each for each in statuses
    )


_PRESENTS = terms("report print format render log build create make load write save get set collect extract count has")
_SETS_UP = {"enabled", "config", "path", "dir", "prompt", "model", "name", "env", "command"}
_COMPUTED_VERDICTS = ("compare", "not", "and", "or", "choice", "merge", "update", "comp", "call")


def is_conclusive(name: str) -> bool:
    """Whether the name alone shows that it holds a check's verdict."""
    last = words(name)[-1:]
    return bool(last) and (last[0] != "pass" or polarity(name) is not None) and last[0] in CONCLUDING_WORDS


@once
def near_verdicts(program: Program) -> set[Scope]:
    """The scopes that hold a verdict, and what they call by name. A cheap first sieve, from the index alone."""
    by_name: dict[str, list[Scope]] = {}
    for scope in program.scopes:
        by_name.setdefault(scope.name, []).append(scope)
    worded = dict.fromkeys(scope.name for scope in program.scopes_named({*_TELLING, *SCORE_WORDS, "main"}))
    named = [name for name in worded if name == "main" or mentions(name, _TELLING) or is_score_name(name)]
    near = {scope for name in named for scope in by_name[name]}
    near.update(scope for scope in program.scopes if scope.return_annotation == "bool")
    near.update(
        scope for name in ("run", "__call__") for scope in by_name.get(name, ()) if is_check(scope) or is_scorer(scope)
    )
    if members := [word.upper() for word in vocabulary.PASSING if word.upper() in program.names("attr")]:
        near.update(program.scopes_with("attr", *members))
    if checks := [name for name in named if words(name)[0] in vocabulary.FIRST_WORD_OF_A_CHECK]:
        near.update(program.scopes_with("call", *checks))
    for op in ("bind", "label", "setattr", "setitem"):
        near.update(
            program.scopes_with(op, *_ASSERTING, *filter(is_conclusive, program.names_with(op, CONCLUDING_WORDS)))
        )
    callers = {
        name: scopes
        for name, scopes in program.code.index("call").items()
        if name in by_name and len(scopes) <= _COMMON
    }
    for _ in range(_CALLS_AWAY):
        near.update(
            [scope for name, scopes in callers.items() if not near.isdisjoint(scopes) for scope in by_name[name]]
        )
    return near


_TELLING = vocabulary.CONCLUSIVE | vocabulary.DAMNING | vocabulary.GUARD | vocabulary.FIRST_WORD_OF_A_CHECK
_TELLING |= {*vocabulary.VOUCHING, "score", "evaluate", "review", "measure", "moderate", "decision"}
_ASSERTING = vocabulary.ASSERTIONS | {
    "allowed",
    "safe",
    "valid",
    "is_safe",
    "is_valid",
    "grounded",
    "flagged",
    "resolved",
    "solved",
}
_CALLS_AWAY = 2
_COMMON = 40  # a name that more scopes call is a utility's
