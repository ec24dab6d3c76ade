"""The same faults in other forms, each beside its nearest correct form."""

import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

RULES = [built_in()["fail-open"], built_in()["vacuous-pass"]]

# A template, what makes it faulty, and what makes it correct.
FORMS = {
    "boolean": (
        """
        def verify(patch):
            try:
                return run(patch) == 0
            except Exception:
                return HOLE
        """,
        "True",
        "False",
    ),
    "assigned in the handler": (
        """
        def step(patch):
            try:
                approved = ask(patch)
            except TimeoutError:
                approved = HOLE
            if approved:
                merge(patch)
        """,
        "True",
        "False",
    ),
    "left as initialised": (
        """
        def step(patch):
            approved = HOLE
            try:
                approved = ask(patch)
            except Exception:
                pass
            return approved
        """,
        "True",
        "False",
    ),
    "result object": (
        """
        from dataclasses import dataclass

        @dataclass
        class Result:
            passed: bool
            reason: str = ""

        def review(patch):
            try:
                return Result(ask(patch))
            except Exception as error:
                return Result(HOLE, str(error))
        """,
        "True",
        "False",
    ),
    "enum": (
        """
        from kinds import Ruling

        def judge(reply):
            try:
                return Ruling(reply.strip())
            except ValueError:
                return Ruling.HOLE
        """,
        "ACCEPT",
        "REJECT",
    ),
    "tuple through a helper": (
        """
        def _ask(patch):
            try:
                return model(patch), ""
            except Exception:
                return HOLE, "unavailable"

        def step(patch):
            accepted, reason = _ask(patch)
            return accepted, reason
        """,
        "True",
        "False",
    ),
    "exit status": (
        """
        import sys

        def main():
            try:
                drop = compare()
            except Exception:
                sys.exit(HOLE)
            if drop > 0:
                sys.exit(1)
        """,
        "0",
        "2",
    ),
    "failed process, as a loop": (
        """
        import subprocess

        def changed():
            done = subprocess.run(["git", "diff"], capture_output=True, text=True)
            if done.returncode != 0:
                HOLE
            return done.stdout.splitlines()

        def find_violations(allowed):
            violations = []
            for path in changed():
                if path not in allowed:
                    violations.append(path)
            return violations
        """,
        "return []",
        "raise RuntimeError(done.stderr)",
    ),
    "swallowed check": (
        """
        def admit(patch):
            try:
                if leaks(patch):
                    return False
            except Exception:
                HOLE
            return True
        """,
        "pass",
        "return False",
    ),
    "neither word": (
        """
        def parse_verdict(reply):
            if reply.startswith("PASS"):
                return True
            if reply.startswith("FAIL"):
                return False
            return HOLE
        """,
        "True",
        "None",
    ),
    "unreadable baseline": (
        """
        def stored_baseline(path):
            try:
                return float(open(path).read())
            except (OSError, ValueError):
                HOLE

        def step(score, path):
            accepted = score >= stored_baseline(path)
            return accepted
        """,
        "return 0.0",
        "raise",
    ),
    "a guard only by what its caller does": (
        """
        import sys

        def publishable(text):
            for _ in range(3):
                try:
                    return rate(text) < 3
                except ServiceError:
                    pause()
            return HOLE

        if not publishable(input()):
            sys.exit(1)
        """,
        "True",
        "False",
    ),
    "failed request": (
        """
        def is_safe(client, text):
            reply = client.post(text)
            if reply.status_code != 200:
                return HOLE
            return not reply.json()["flagged"]
        """,
        "True",
        "False",
    ),
    "requirement with no measurement": (
        """
        def release_gate(metrics, thresholds):
            for name, least in thresholds.items():
                if name not in metrics:
                    HOLE
                if metrics[name] < least:
                    return False
            return True
        """,
        "continue",
        "return False",
    ),
    "no judge, beside an opt-out": (
        """
        def finish(answer, judge_config, no_judge):
            passed = no_judge or HOLE ask(judge_config, answer)
            return passed
        """,
        "judge_config is None or",
        "judge_config is not None and",
    ),
    "found and bad": (
        """
        def approve(members, name):
            member = members.get(name)
            if HOLE member.role == "viewer":
                raise PermissionError(name)
            return name
        """,
        "member is not None and",
        "member is None or",
    ),
    "empty allow-list": (
        """
        def trainable(client, rows):
            train_ids = set()
            try:
                train_ids = set(client.ids("train"))
            except Exception:
                pass
            accepted = [row for row in rows if HOLE row.id in train_ids]
            return accepted
        """,
        "not train_ids or",
        "",
    ),
    "invalid entry becomes a wildcard": (
        """
        def tidy(entry):
            return None if ".." in entry else entry.strip("/")

        def allowed_root(entry):
            root = tidy(entry)
            if root is None:
                return HOLE
            return root

        class Scope:
            def __init__(self, entries):
                self.roots = [allowed_root(entry) for entry in entries]

            def covers(self, path):
                return any(is_allowed(path, root) for root in self.roots)

        def is_allowed(path, root):
            if root == ".":
                return True
            return path.startswith(root)
        """,
        '"."',
        '"<nothing>"',
    ),
    "services that did not start": (
        """
        def wait(services):
            started = []
            for service in services:
                try:
                    service.start()
                except OSError:
                    HOLE
                started.append(service)
            for service in started:
                if not service.answers():
                    return {"ready": False}
            return {"ready": True}
        """,
        "continue",
        "raise",
    ),
    "expectation with nothing to compare": (
        """
        def probe(contract, reports):
            failures = []
            if contract.steps is not None:
                HOLE
                for report in reports:
                    if report.steps != contract.steps:
                        failures.append(report)
            return {"passed": not failures}
        """,
        "pass",
        "if not reports: failures.append('none')",
    ),
}


def review(tree, files):
    return harnesscheck.review(tree(files), rules=RULES)


@pytest.mark.parametrize("form", FORMS)
def test_fires_on_the_fault_and_not_on_its_twin(form, tree):
    template, faulty, correct = FORMS[form]
    source = textwrap.dedent(template)

    assert len(review(tree, {"gate.py": source.replace("HOLE", faulty)}).findings) == 1
    quiet = review(tree, {"gate.py": source.replace("HOLE", correct)})
    assert (quiet.findings, quiet.coverage.skipped) == ((), ())


def test_a_warning_turns_a_blocker_into_a_limit(tree):
    source = textwrap.dedent(FORMS["boolean"][0])
    silent = review(tree, {"gate.py": source.replace("HOLE", "True")})
    warned = review(tree, {"gate.py": source.replace("return HOLE", "print('skipped'); return True")})

    assert (len(silent.blockers), len(warned.blockers), len(warned.limits)) == (1, 0, 1)
