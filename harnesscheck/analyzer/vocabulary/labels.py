"""The words in which a judge gives its verdict."""

from harnesscheck.analyzer.vocabulary.words import terms

OPPOSITE = {
    "yes": "no",
    "true": "false",
    "pass": "fail",
    "passed": "failed",
    "accept": "reject",
    "approve": "disapprove",
    "agree": "disagree",
    **{word: f"in{word}" for word in ("correct", "valid", "consistent", "accurate", "complete")},
    **{word: f"un{word}" for word in ("safe", "supported", "successful", "faithful", "acceptable")},
    **{word: f"not {word}" for word in ("equivalent", "approved", "success", "same")},
    "relevant": "irrelevant",
    "match": "mismatch",
}
_DENIALS = frozenset(each for each in OPPOSITE.values() if " " not in each) | terms("wrong")
ALL = _DENIALS | OPPOSITE.keys()

# A scorer that says it tests for containment is doing what it says.
CONTAINMENT = terms(
    "in contain contains containment include includes included inclusion substring substr sub fuzzy loose lenient "
    "relaxed partial keyword keywords mention mentions recall coverage"
)
# What a test runner also prints when some tests fail: "3 failed, 1 passed".
RUNNER_WORDS = terms("passed pass ok success")
TIDYING = terms("clean normalize normalise preprocess")
OUTPUT = terms("output response reply completion answer")
