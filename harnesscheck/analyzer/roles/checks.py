"""Functions whose only way to fail is by what they return."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.steps import insertion
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.analyzer.verdicts import VERDICT_WORDS, is_guard, is_plain_check, polarity
from harnesscheck.analyzer.vocabulary.guarding import ADOPTING, APPLYING, CHECKS, PERMITTING, PROBING, REVIEWS, VALIDITY
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

_MOST_HELPERS = 12


@once
def returning_checks(program: Program) -> dict[Scope, Value]:
    """Each with a return that can say that it failed."""
    worded = program.scopes_named(CHECKS | REVIEWS | VERDICT_WORDS | {"run"})
    named = (each for each in worded if each.kind == "function" and not each.decorated("property"))
    checks = (each for each in named if _is_named_check(each))
    failing = ((each, next(filter(_can_fail, each.returns), None)) for each in checks)
    return {each: end for each, end in failing if end and not _fails_otherwise(program, each)}


def _is_named_check(function: Scope) -> bool:
    parts = words(function.name)
    if not parts or (mentions(function.name, PROBING) and parts[0] in CHECKS):
        return False
    if parts[0] == "run" and parts[-1] in ("tests", "checks", "validation", "verification", "gates", "suite"):
        return True
    return parts[0] in CHECKS | REVIEWS or parts[-1] in CHECKS or polarity(function.name) is not None


def _can_fail(end: Value) -> bool:
    result = end.args[0]
    result = result.args[0] if result.op == "tuple" and result.args else result
    if result.op in ("update", "merge", "choice", "bind") and polarity(result.name) is not None:
        return True
    result = result.bare
    if result.op == "choice" and {each.const for each in result.args[1:] if each.op == "const"} == {0, 1}:
        return True  # an exit status
    if any(polarity(label) and each.const is not True for label, each in result.keywords.items()):
        return True
    return (
        result.const is False
        if result.op == "const"
        else result.op in ("compare", "not") or result.name in ("all", "returncode")
    )


def _fails_otherwise(program: Program, function: Scope) -> bool:
    """By raising, or by recording the failure where its caller will find it."""
    says_no = any(end.args[0].const is False for end in function.returns)
    if (
        (function.find("raise") and not says_no)
        or function.find("exit")
        or any(each.labels for each in function.find("bind"))
    ):
        return True
    changes = (insertion(each) for op in ("setattr", "setitem", "call") for each in function.find(op))
    roots = (each for change in changes if change for each in change[0].alternatives())
    return any(each.op in ("param", "name", "attr") for each in roots) or any(
        mode == "writes" for call in function.find("call") for mode, _ in touches(program, call)
    )


def has_only_its_result(program: Program, check: Scope, call: Value) -> bool:
    """The call can have no other purpose: nothing catches for it, and the check neither raises, reports nor acts."""
    if any(each.kind == "try" for each in call.conditions):
        return False
    functions = [check]
    for function in functions:
        calls = function.find("call")
        acts = any(not each.users or each.name == "print" for each in calls)
        if acts or function.find("exit") or function.find("setattr") or len(functions) > _MOST_HELPERS:
            return False
        if any(each.name != "TypeError" for each in function.find("raise")):  # that one is for misuse, and no verdict
            return False
        functions += {callee for each in calls for callee in program.links.callees(each)}.difference(functions)
    return True


def idle_guards(program: Program) -> Iterator[tuple[Scope, Value | None]]:
    """A script's guard that nothing names, with what adopts a change without it. A library's has callers elsewhere."""
    functions = (each for each in program.scopes if each.kind == "function" and each.parent is each.module.top)
    for guard in (each for each in functions if is_plain_check(each) or mentions(each.name, PERMITTING)):
        is_seam = guard.decorators or guard.name.startswith("_")  # for a framework, or for tests
        if is_seam or _is_mentioned(program, guard) or not _is_script(guard.module):
            continue
        answers = any(end.args[0].op != "const" or end.args[0].const is False for end in guard.returns)
        refuses = answers or guard.find("raise") or guard.find("exit")
        adoption = _adoption(guard.module)
        is_gate = mentions(guard.name, PERMITTING) and is_guard(program, guard)
        if refuses and (
            is_gate or (adoption and is_plain_check(guard) and adoption.name not in ("copytree", "copyfile"))
        ):
            yield guard, adoption


def _is_script(module: Module) -> bool:
    """It starts itself, and does not look its functions up by name."""
    starts = module.top.find("const", "__main__") or module.top.find("call", "main")
    return bool(starts) and not module.find("call", "globals")


def _adoption(module: Module) -> Value | None:
    names = (name for name in module.index.get("call", {}) if ADOPTING.intersection(words(name)[:1]))
    calls = [call for name in names for call in module.find("call", name)]
    return next(iter(calls or module.find("const", "commit")), None)


def _is_mentioned(program: Program, function: Scope) -> bool:
    """Whether any of the harness's code names it, resolved or not."""
    if any(function.name in program.names(op) for op in ("call", "attr", "name", "import", "const")):
        return True
    return any(bind.users for bind in function.definition.users) if function.definition else True


def returning_steps(program: Program) -> dict[Scope, Value]:
    """Functions that apply a change and say by returning whether that worked, each with such a return."""
    named = (
        each for each in program.scopes_named(APPLYING) if each.kind == "function" and words(each.name)[0] in APPLYING
    )
    return {each: end for each in named for end in each.returns if _reports_a_status(end)}


def _reports_a_status(end: Value) -> bool:
    result = end.args[0].bare
    return any(each.name in EXIT_STATUS_FIELDS for each in (result, *result.args)) or (
        result.const is False
        and result.op == "const"
        and any(
            when.kind == "except" or (when.test and any(each.name in EXIT_STATUS_FIELDS for each in when.test.args))
            for when in end.conditions
        )
    )


def returned_dictionaries(function: Scope) -> list[Value]:
    return [each for end in function.returns for each in end.args[0].alternatives() if each.op == "dict"]


class SideVerdict(Struct, frozen=True, eq=False):
    result: Value
    score: str
    key: str
    check: Value


def side_verdicts(program: Program) -> Iterator[SideVerdict]:
    """A check's verdict that is returned beside a score, has no part in it, and is acted on by no caller."""
    labels = [name for name in program.names_with("label", VALIDITY) if last_word(name) in VALIDITY]
    for function in program.scopes_with("label", *labels) if labels else ():
        for result in returned_dictionaries(function):
            entries = result.keywords
            scores = [key for key, each in entries.items() if is_score_name(key) and each.op != "const"]
            scored = [*(entries[key] for key in scores), *(each.test for each in result.conditions if each.test)]
            used = {each for value in scored for each in value.ancestors()}
            for key in (key for key in entries if key in labels and scores):
                unused = (each for each in entries[key].ancestors() if each.op == "call" and each not in used)
                checks = [each for each in unused if returning_checks(program).keys() & program.links.callees(each)]
                if checks and not _is_acted_on(program, result, key):
                    yield SideVerdict(result, scores[0], key, checks[0])


def _is_acted_on(program: Program, result: Value, key: str) -> bool:
    walk = downstream(program, result, keys=(key,), effort=200)
    return any(not step.keys and (step.value.op, step.value.name) in (("test", "if"), ("binary", "*")) for step in walk)


def failing_status(function: Scope) -> Value | None:
    """A non-zero exit status that a script's main function returns."""
    results = [each for end in function.returns for each in end.args[0].alternatives() if each.op == "const"]
    return next((each for each in results if type(each.const) is int and each.const), None)
