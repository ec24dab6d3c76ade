"""Words for what one part of a harness hands to another."""

from harnesscheck.analyzer.vocabulary.words import terms, words

# A stored field that says which data the other fields describe.
PROVENANCE = terms("split dataset subset benchmark")
# A number named with one of these is a bar that the user sets, and not a measurement.
BAR = terms("min max minimum maximum threshold target required floor cutoff default pass passing")
# Decorators that let an agent or a remote caller fill in a function's parameters.
EXPOSING = ("tool", "function_tool", "post", "put", "patch", "route")
# A list of what the candidate may change, and the files that judge it.
EDITABLE = terms("editable mutable writable writeable modifiable evolvable")
ALLOWING = terms("allowed allowlist whitelist")
EDITOR = terms("agent candidate proposer edit edits write writes change changes")
EDITED = terms("changed modified edited touched diff")
JUDGING = terms("gate gating judge grader grade grading verifier scorer scoring evaluator")
CHECKING = JUDGING | terms("check checks checker checkers guard guards assertions eval evals graders verify validate")
# Words that turn a name into another thing's name, so that `min_score` is no misspelling of `score`.
QUALIFYING = terms(
    "min max num n total avg mean std count best last first prev previous new old default base raw final id ids "
    "path dir file url key type name no not per train test val dev input output"
)
# Words that two authors choose between for one thing.
_SYNONYMS = (
    terms("score reward accuracy acc metric fitness grade"),
    terms("pass passed success succeeded successful ok correct resolved solved"),
    terms("fail failed failure error errored incorrect"),
    terms("accept accepted approve approved"),
    terms("reject rejected deny denied"),
    terms("done complete completed finished"),
    terms("output response prediction pred completion generation answer"),
    terms("answer gold target label expected reference"),
    terms("question prompt input query"),
    terms("results scores metrics outputs predictions summary"),
    terms("val valid validation dev"),
    terms("task instance sample example problem"),
)


def is_respelling(first: str, second: str) -> bool:
    """The same words, cased, joined or shortened differently: `env` and `environment`, `task-id` and `taskId`."""
    one, other = words(first), words(second)
    if first == second or not one or not other:
        return False
    different = [sorted(pair, key=len) for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    if len(one) == len(other) and len(different) == 1:
        short, long = different[0]
        return len(short) > 2 and long.startswith(short) and not short.isdigit()
    return "".join(one) == "".join(other) or sorted(one) == sorted(other)


def is_near(first: str, second: str) -> bool:
    """A respelling, or the same name with one more word."""
    short, long = sorted((words(first), words(second)), key=len)
    longer = bool(short) and short in (long[1:], long[:-1]) and len(long) == len(short) + 1
    return is_respelling(first, second) or (longer and QUALIFYING.isdisjoint(set(long) - set(short)))


def is_akin(first: str, second: str) -> bool:
    """Near, or the same but for a word that means the same."""
    one, other = words(first), words(second)
    different = [{*pair} for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    is_reworded = len(one) == len(other) and len(different) == 1 and any(different[0] <= each for each in _SYNONYMS)
    return is_reworded or is_near(first, second)
