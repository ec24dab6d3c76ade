from collections.abc import Iterator

from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import names_along
from harnesscheck.analyzer.roles.judges import asking_calls, is_scoring, whole_reply
from harnesscheck.analyzer.roles.matches import Search, declares_containment, searches, tidied
from harnesscheck.analyzer.roles.means import admissions, averaged, means
from harnesscheck.analyzer.roles.omissions import omissions
from harnesscheck.analyzer.roles.scores import credit_when, is_presentation
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Op, Scope, Value
from harnesscheck.analyzer.verdicts import is_check
from harnesscheck.analyzer.vocabulary import labels
from harnesscheck.analyzer.vocabulary.scores import (
    ATTEMPT,
    ILLUSTRATION,
    REFERENCE,
    SUCCESS,
    is_attempt_name,
    is_score_name,
)
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Evidence, Finding, limit

_SHORT_WORD = 5  # letters; longer ones seldom turn up inside other words
_SHORT_REPLY = 16  # tokens; too few to reason in
_VARIABLES: tuple[Op, ...] = ("param", "bind")
_TEXT_METHODS = ("lower", "strip", "upper", "casefold")
_CODE = (".py", ".js", ".ts", ".go", ".rs", ".java", ".sh")


@rule("loose-match")
def loose_match(program: Program) -> Iterator[Finding]:
    """A verdict rests on a word occurring anywhere in free text."""
    findings = [*_verdict_words(program), *_choice_letters(program), *_exclusions(program)]
    attempts = {op: [name for name in program.names_with(op, ATTEMPT) if is_attempt_name(name)] for op in _VARIABLES}
    answering = {call.scope for call in asking_calls(program)}
    answering.update(scope for op in _VARIABLES if attempts[op] for scope in program.scopes_with(op, *attempts[op]))
    for scope in program.scopes_with("compare", "in"):
        for search in searches(program, scope) if scope in answering or _marks(scope) else ():
            for find in (_reference_in_answer, _code_as_text, _first_letter_present):
                findings += find(program, search)
    yield from merge_copies(findings)


def _marks(scope: Scope) -> bool:
    return is_scoring(scope) or is_check(scope) or is_score_name(scope.name) or mentions(scope.name, SUCCESS)


def _credit(program: Program, search: Search, is_found: bool = True) -> Evidence | None:
    holds = search.when_found == is_found
    if credit := credit_when(program, search.test, holds):
        return credit
    mean = averaged(program).get(search.test) if holds else None
    return mean.value.at(f"counts towards {mean.name}") if mean else None


def _verdict_words(program: Program) -> Iterator[Finding]:
    spellings = [name for name in program.names("const") if len(name) < 40 and _is_label(name)]
    scopes = program.scopes_with("const", *spellings) if spellings else []
    listing = {scope.module for scope in scopes if scope.kind == "module"}
    for scope in dict.fromkeys(
        [*scopes, *(each for each in program.scopes if each.module in listing and _marks(each))]
    ):
        found = [] if is_presentation(scope) else list(searches(program, scope))
        for search in found:
            word = next((each for each in search.words if each.lower() in labels.ALL | labels.RUNNER_WORDS), "")
            others = [each for each in found if each is not search and _same_text(each, search)] if word else []
            if word.lower() in labels.ALL and (reply := whole_reply(program, search.text)):
                judge = _affirmed if word.lower() in labels.OPPOSITE else _not_denied
                yield from judge(program, search, word, reply, others)
            elif word.lower() in labels.RUNNER_WORDS and not others:
                yield from _in_a_test_log(program, search, word)


def _is_label(literal: str) -> bool:
    parts = literal.replace("\\b", "").lower().strip("(?:)").split("|")
    return any(each in labels.ALL or each in labels.RUNNER_WORDS for each in parts)


def _in_a_test_log(program: Program, search: Search, word: str) -> Iterator[Finding]:
    is_alone = not any(each.op == "and" for each in search.test.users) and search.test.name != "endswith"
    is_printed = any(name_of(each) == "stdout" for each in tidied(search.text))
    if is_alone and is_printed and (credit := _credit(program, search)):
        message = f'"{word}" anywhere in `{_shown(search)}` is a pass, even if the process also reports failures'
        yield _report(message, search, credit)


def _choice_letters(program: Program) -> Iterator[Finding]:
    """The first of the options' letters in a reply is taken for its choice, though it may only begin a word."""
    patterns = [
        name for name in program.names("const") if name.strip("()").startswith(("[A-", "[ABC")) and len(name) < 15
    ]
    modules = {scope.module for scope in program.scopes_with("const", *patterns)} if patterns else set()
    for scope in (each for each in program.scopes_with("call", "search") if each.module in modules):
        for search in searches(program, scope):
            is_letters = search.words and search.words[0].startswith("[") and not search.is_of_whole_word
            is_read = any(
                use.op == "item" or use.name == "group"
                for each in (search.test, *search.test.users)
                for use in each.users
            )
            if is_letters and is_read and not _is_last_resort(search) and _is_answer(program, search.text):
                message = (
                    f'The first option letter anywhere in `{_shown(search)}` is the choice, so "Answer: C" gives A'
                )
                yield _report(message, search, search.needle.at("is not anchored"))


def _first_letter_present(program: Program, search: Search) -> Iterator[Finding]:
    """A loop over the options' letters returns the first that the reply contains, as part of any word."""
    is_letters = len(search.words) > 2 and all(len(each) == 1 and each.isupper() for each in search.words)
    arm = next((each for each in search.test.scope.conditions if each.test is search.test and each.kind == "if"), None)
    is_first = is_letters and arm and arm.ending in ("return", "break") and not _is_last_resort(search)
    if arm and is_first and _is_answer(program, search.text):
        message = f'The first option letter that `{_shown(search)}` contains is the choice, so "Answer: C" gives A'
        yield _report(message, search, arm.body[-1].at("takes it for the choice"))


def _is_last_resort(search: Search) -> bool:
    return any(each.kind == "unless" and each.line < search.test.line for each in search.test.conditions)


def _is_answer(program: Program, text: Value) -> bool:
    return any(is_attempt_name(name_of(each)) for each in tidied(text)) or whole_reply(program, text) is not None


def _same_text(one: Search, other: Search) -> bool:
    return place(list(tidied(one.text))[-1]) == place(list(tidied(other.text))[-1])


def _affirmed(program: Program, search: Search, word: str, reply: Value, others: list[Search]) -> Iterator[Finding]:
    opposite = labels.OPPOSITE[word.lower()]
    is_inside = word.lower() in opposite and not (search.is_of_whole_word and " " not in opposite)
    if any(each.lower() not in labels.OPPOSITE for each in search.words if each.lower() in labels.ALL):
        return  # it looks for either verdict
    if search.test.name == "endswith" and not is_inside:
        return
    denials = (each.test for each in others if any(other.lower() not in labels.OPPOSITE for other in each.words))
    if any(each.index < search.test.index or set(each.users) & set(search.test.users) for each in denials):
        return
    budget = reply.argument(None, "max_tokens", "max_new_tokens") if reply.op == "call" else None
    if not is_inside and budget and type(budget.bare.const) is int and budget.bare.const <= _SHORT_REPLY:
        return
    if credit := _credit(program, search) or _answered_by(search, word):
        fault = f'a reply of "{opposite}" passes' if is_inside else "a reply that rejects the answer can pass"
        yield _report(f'"{word}" anywhere in `{_shown(search)}` is a pass, so {fault}', search, credit, reply)


def _answered_by(search: Search, word: str) -> Evidence | None:
    """`is_equivalent` returns the search for "equivalent"."""
    scope = search.test.scope
    end = next((each for each in scope.returns if each.args[0].bare is search.test), None)
    is_named = search.when_found and mentions(scope.name, frozenset({word.lower()}))
    return end.at(f"is the answer of `{scope.name}`") if end and is_named else None


def _not_denied(program: Program, search: Search, word: str, reply: Value, others: list[Search]) -> Iterator[Finding]:
    if not others and (credit := _credit(program, search, is_found=False)):
        message = f'Any `{_shown(search)}` without "{word}" is a pass, so a refusal or an off-format reply passes'
        yield _report(message, search, credit, reply)


def _reference_in_answer(program: Program, search: Search) -> Iterator[Finding]:
    if search.words or not search.when_found or search.test.op != "compare" or _means_containment(search):
        return
    shown = f"`{spell(search.needle)}` anywhere in `{_shown(search)}` earns credit"
    if _is_reference(search.needle) and _is_text(program, search.text) and _is_answer(program, search.text):
        message = f'{shown}, so "1" is found in "210"'
    elif _is_reference(search.text) and _is_text(program, search.text) and _is_answer(program, search.needle):
        message = f"{shown}, so any fragment of the reference is right"
    else:
        return
    if (credit := _credit(program, search)) and not declares_containment(program, search):
        yield _report(message, search, credit)


def _is_reference(value: Value) -> bool:
    forms = list(tidied(value))
    is_named = any(mentions(name, REFERENCE) for each in forms for name in names_along(each))
    return is_named or any(name_of(each) in ("answer", "correct_answer", "solution") and each.lookup for each in forms)


def _is_text(program: Program, value: Value) -> bool:
    """As against a list, in which membership is exact."""
    forms = list(tidied(value))
    return not name_of(value).endswith("s") and (
        any(each.name in (*_TEXT_METHODS, "str") or each.annotation == "str" for each in forms)
        or any(use.receiver is value and use.name in _TEXT_METHODS for use in value.users)
        or (len(forms) > 2 and any(each.op == "call" and mentions(each.name, labels.TIDYING) for each in forms))
        or any(each in asking_calls(program) for each in forms)
    )


def _means_containment(search: Search) -> bool:
    """The scorer says so, counts how many references it finds, or has thought about short ones."""
    scope, arms = search.test.scope, list(search.test.conditions)
    is_share = any(search.test in each.args[0].ancestors() or search.test in each.args for each in scope.find("comp"))
    lengths = (each for arm in arms if arm.test for each in arm.test.ancestors() if each.name == "len")
    is_measured = any(each.op == "call" and search.needle in each.ancestors() for each in lengths)
    return (
        is_share
        or is_measured
        or mentions(f"{scope.qualified_name} {scope.path.rpartition('/')[2]}", labels.CONTAINMENT | ILLUSTRATION)
    )


def _code_as_text(program: Program, search: Search) -> Iterator[Finding]:
    if not search.when_found or not any("(" in word for word in search.words):
        return
    files = (each for each in origins(program, search.text, derived=False, effort=60) if each.kind == "stored")
    file = next((each for each in files if each.source.endswith(_CODE)), None)
    if file and (credit := credit_when(program, search.test, True)):
        message = f"`{search.test.scope.name}` looks for code in the text of {file.source}, so a comment satisfies it"
        yield _report(message, search, credit, file.step.value)


def _exclusions(program: Program) -> Iterator[Finding]:
    """A short word in an item's output takes the item out of a mean."""
    for mean in means(program):
        for omission in (each for level in admissions(program, mean) for each in omissions(level) if each.test):
            decided_by = set(omission.test.ancestors()) if omission.test and omission.holds else set()
            for search in searches(program, omission.admission.value.scope) if decided_by else ():
                short = [word for word in search.words if word.isalpha() and len(word) <= _SHORT_WORD]
                is_output = short and any(mentions(name_of(each), labels.OUTPUT) for each in tidied(search.text))
                is_text = any(each.name in ("lower", "upper", "str") for each in tidied(search.text))
                if search.test in decided_by and is_output and is_text:
                    message = f'"{short[0]}" anywhere in `{_shown(search)}` takes an item out of {mean.name}'
                    yield _report(message, search, mean.value.at("the item no longer counts"))


def _shown(search: Search) -> str:
    return spell(next((each for each in tidied(search.text) if each.op != "call" or each.lookup), search.text))


def _report(message: str, search: Search, outcome: Evidence, source: Value | None = None) -> Finding:
    evidence = [search.test.at("looks anywhere in the text"), outcome]
    evidence += [source.at("where the text comes from")] if source and source is not search.text else []
    return limit(message, *evidence, withhold="that each verdict is the one that the text gives.")
