"""Where a fallback of each kind could open a guard, so that most functions are never unpacked."""

from collections.abc import Callable

from harnesscheck.analyzer.fallbacks import STATUSES, Kind
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Op, Scope
from harnesscheck.analyzer.verdicts import (
    CHECK_WORDS,
    CONCLUDING_WORDS,
    VERDICT_WORDS,
    is_check,
    is_conclusive,
    is_guard,
    is_predicate,
    near_verdicts,
    polarity,
    word_verdict,
)
from harnesscheck.analyzer.vocabulary.scores import SCORE_WORDS, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    CHECKER,
    DISTANCE,
    FAILING,
    PASSING,
    RULING,
    VOUCHING,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words

_NAMING: tuple[Op, ...] = ("bind", "param", "attr", "call")
_LONGEST_WORD = 40
_KEYS = DISTANCE | RULING
_KEY_WORDS = _KEYS | VERDICT_WORDS | SCORE_WORDS | {words(name)[0] for name in EXIT_STATUS_FIELDS}
_ALLOWING = terms("allow allowed allowlist whitelist permitted")


def scopes_for(program: Program, kind: Kind) -> list[Scope]:
    """Where a fallback of this kind could matter, mostly from the index."""

    def near(scopes: list[Scope]) -> list[Scope]:
        return [scope for scope in scopes if scope in near_verdicts(program) or is_predicate(scope)]

    def guards(scopes: list[Scope]) -> list[Scope]:
        return [scope for scope in scopes if is_guard(program, scope)]

    def naming(op: Op, sieve: frozenset[str], is_telling: Callable[[str], object]) -> list[Scope]:
        names = [name for name in program.names_with(op, sieve) if len(name) < _LONGEST_WORD and is_telling(name)]
        return program.scopes_with(op, *names) if names else []

    match kind:
        case "error":
            return near(program.scopes_with("condition", "except"))
        case "gathered error":
            return guards(program.scopes_with("name", "Exception", "BaseException"))
        case "failed process":
            return near(program.scopes_with("attr", *STATUSES))
        case "no match":
            return near(program.scopes_with("call", "group", "groups"))
        case "unrecognised":
            return near(naming("const", PASSING | FAILING, lambda word: word_verdict(word) is not None))
        case "unknown kind":
            return guards(program.scopes_with("compare", "=="))
        case "unmeasured":
            return guards(program.scopes_with("compare", "in", "not in", "is", "is not", "=="))
        case "unavailable":
            return [
                each
                for each in program.scopes_named(CHECK_WORDS | VOUCHING)
                if is_check(each) or mentions(each.name, VOUCHING)
            ]
        case "no key":
            return naming("const", _KEY_WORDS, _is_a_telling_key)
    named = (scope for op in _NAMING for scope in naming(op, CHECKER, is_checker))
    concluding = naming("bind", CONCLUDING_WORDS, is_conclusive)
    allowing = program.scopes_named(_ALLOWING)
    tested = set(program.scopes_with("compare", "is", "is not"))
    return [each for each in dict.fromkeys([*named, *concluding, *allowing]) if each in tested]


def _is_a_telling_key(key: str) -> bool:
    return polarity(key) is not None or is_score_name(key) or key in EXIT_STATUS_FIELDS or last_word(key) in _KEYS


def is_checker(name: str) -> bool:
    return mentions(name, CHECKER)
