"""Fallbacks and empty lists that are no fault, each beside the nearest form that is one."""

import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

RULES = [built_in()["fail-open"], built_in()["vacuous-pass"]]

# A template, what makes it a fault, and what leaves it looking like one.
LOOK_ALIKES = {
    "a predicate that only picks a colour": (
        """
        import sys

        def is_valid_parent(node):
            try:
                return load(node)["usable"] is True
            except Exception:
                return True

        if not is_valid_parent(sys.argv[1]):
            HOLE
        """,
        "sys.exit(1)",
        "print('grey')",
    ),
    "one error, singled out and announced": (
        """
        def step(text):
            try:
                passed = language_of(text) == "en"
            except HOLE:
                print("no letters to go by")
                passed = True
            return passed
        """,
        "Exception",
        "NoLettersError",
    ),
    "a list of comparisons": (
        """
        def attempt(task):
            try:
                return run(task)
            except Exception:
                return "unverified"

        def step(task):
            passes = HOLE
            return passes
        """,
        'attempt(task) != "fail"',
        '[attempt(task) == "pass"]',
    ),
    "a list that is only shown": (
        """
        def read_entries(path):
            try:
                return load(path)
            except Exception:
                return []

        def HOLE(path):
            failures = [entry for entry in read_entries(path) if entry.failed]
            return failures
        """,
        "find_violations",
        "summarise",
    ),
    "a part of a score that is one by convention": (
        """
        def score_answer(reply, gold):
            try:
                tokens = tokenise(reply)
            except Exception:
                HOLE
            precision = len(gold & set(tokens)) / len(tokens) if tokens else 1.0
            return precision * len(gold & set(tokens)) / len(gold)
        """,
        "return 1.0",
        "tokens = []",
    ),
    "marked as skipped": (
        """
        def verify(patch):
            try:
                return {"passed": run(patch) == 0}
            except Exception:
                return {"passed": True, "skipped": HOLE}
        """,
        "False",
        "True",
    ),
    "a file that is not there": (
        """
        def verify_notes(path):
            try:
                return "secret" not in path.read_text()
            except HOLE:
                return True
        """,
        "OSError",
        "FileNotFoundError",
    ),
    "a method that nothing calls": (
        """
        class Judge:
            def check_idea(self, idea):
                try:
                    return self.llm.ask(idea) == "new"
                except Exception:
                    return True

        judge = Judge()
        print(judge.HOLE("idea"))
        """,
        "check_idea",
        "describe",
    ),
    "a task that declares no checks": (
        """
        def grade(task):
            results = HOLE
            passed = all(result.passed for result in results)
            return passed
        """,
        "[each for each in task.results if not each.skipped]",
        "[check(each) for each in task.constraints]",
    ),
    "results that a validator always fills": (
        """
        def validate(text):
            results = []
            HOLE
            return results

        def gate(text):
            results = validate(text)
            return all(result.passed for result in results)
        """,
        "for rule in load(): results.append(rule(text))",
        "results.append(check_size(text))",
    ),
    "cases that are counted first": (
        """
        def gate(cases, requested):
            HOLE
            return all(case.passed for case in cases)
        """,
        "pass",
        "require(len(cases) == len(requested))",
    ),
    "a report with no assertions": (
        """
        def read_case(case):
            passed = all(each.get("success") == "true" for each in HOLE)
            return passed
        """,
        'case.findall("assertion")',
        "case.assertions",
    ),
    "a gate that its user fills": (
        """
        import sys

        class Gate:
            def __init__(self):
                self.checks = HOLE

            def add(self, check):
                self.checks.append(check)

            def finish(self):
                passed = all(check.passed for check in self.checks)
                sys.exit(0 if passed else 1)
        """,
        "[]",
        "[smoke_test()]",
    ),
}


def findings(tree, source):
    report = harnesscheck.review(tree({"harness.py": textwrap.dedent(source)}), rules=RULES)
    assert not report.coverage.skipped
    return report.findings


@pytest.mark.parametrize("form", LOOK_ALIKES)
def test_fires_on_the_fault_and_not_on_its_look_alike(form, tree):
    template, faulty, harmless = LOOK_ALIKES[form]

    assert len(findings(tree, template.replace("HOLE", faulty))) == 1
    assert not findings(tree, template.replace("HOLE", harmless))


def test_fallbacks_that_end_at_one_verdict_are_one_finding(tree):
    source = """
        def fetch_ruling(llm, idea):
            try:
                return llm.ask(idea)
            except Exception:
                return None

        def judge(llm, idea):
            reply = fetch_ruling(llm, idea)
            if reply is None:
                return True
            return reply == "new"
    """
    assert len(findings(tree, source)) == 1


@pytest.mark.parametrize(
    ("caught", "when"), [("Exception", "`llm.ask` raises"), ("json.JSONDecodeError", "`JSONDecodeError` is raised")]
)
def test_a_call_is_named_only_if_its_failure_is_what_is_caught(caught, when, tree):
    source = f"""
        def judge(llm, path):
            try:
                return json.loads(llm.ask(path.read_text()))["passed"]
            except {caught}:
                return True
    """
    [finding] = findings(tree, source)
    assert f"passes when {when}:" in finding.message
