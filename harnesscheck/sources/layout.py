"""What a path says about a file: the harness's own code, a test of it, someone else's, or out of use."""

import re
from typing import Literal

Standing = Literal["own", "tests", "vendored", "retired"]

_VENDORED = re.compile(
    r"(^|/)(_?vendor(ed)?|third[_-]?party|upstream([_-]\w+)?|site-packages|node_modules|\.?venv)/|_pb2(_grpc)?\.py$"
)
# A bare `archive/` is not here: a search keeps its live candidates in one.
_RETIRED = re.compile(r"(^|/)(_?(legacy|deprecated|archived|obsolete|attic)|[._]archive)/|^archive/\d{4}-\d\d")
_TEST_FOLDER = re.compile(r"(^|/)(tests?|(unit|integration|e2e)[_-]?tests?|__tests__|testdata|test_data|fixtures)/")
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|conftest)\.py$")
# Benchmarks keep their graders in `tests/` too.
_GRADER = re.compile(r"(^|/)(?!test_)(\w*_)?(grader?|verifier|verify|judge|scorer?|evaluator|reward)\.py$")
_FIXTURE = re.compile(r"(^|/)(fixtures|testdata|test_data)/")


def standing(path: str) -> Standing:
    if _VENDORED.search(path):
        return "vendored"
    if _RETIRED.search(path):
        return "retired"
    if _GRADER.search(path) and not _FIXTURE.search(path):
        return "own"
    return "tests" if _TEST_FOLDER.search(path) or _TEST_FILE.search(path) else "own"


def may_be_in_use(path: str) -> bool:
    """Set aside on a name that live code can have too: `legacy/gate.py`, `ab_test.py`, `test_runner.py`."""
    return standing(path) in ("retired", "tests") and not _TEST_FOLDER.search(path)
