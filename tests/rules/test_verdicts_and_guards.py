"""Other forms of ignored verdicts and bypassed guards. In each, `<<faulty|correct>>` marks the difference."""

import re
import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

FORMS = {
    "ignored-verdict: violations in an unused variable": """
        def check_scope(paths):
            violations = [path for path in paths if path.startswith("tests/")]
            return violations
        def step(paths):
            outside = check_scope(paths)
            <<pass|assert not outside>>
            commit(paths)
        """,
    "ignored-verdict: a check that records its failure": """
        FAILED = []
        def check(name, value):
            <<print(name)|FAILED.append(name)>>
            return value > 0
        def main(value):
            check("positive", value)
        """,
    "ignored-verdict: a tuple is always true": """
        def validate(patch):
            if not patch:
                return False, "empty"
            return True, ""
        def step(patch):
            ok<<|, _>> = validate(patch)
            if not ok:
                raise ValueError
        """,
    "ignored-verdict: a result object is always true": """
        from dataclasses import dataclass
        @dataclass
        class Verdict:
            passed: bool
        def verify(answer):
            return Verdict(passed=answer == 4)
        def reward(answer):
            return 1.0 if verify(answer)<<|.passed>> else 0.0
        """,
    "ignored-verdict: a method that is not called": """
        class Run:
            def is_correct(self):
                return self.answer == 4
        def reward(run: Run):
            return 1.0 if run.is_correct<<|()>> else 0.0
        """,
    "ignored-verdict: an assertion of a tuple": """
        def accept(score):
            assert <<(score > 0, "no score")|score > 0, "no score">>
        """,
    "ignored-verdict: a bare alternative": """
        def accept(word):
            if word == "pass" or <<|word == >>"ok":
                return 1
        """,
    "ignored-verdict: the baseline is the candidate": """
        def admit(results):
            score = results["candidate"]
            baseline = results["<<candidate|baseline>>"]
            return score >= baseline
        """,
    "ignored-verdict: a value that may have changed since": """
        def improved(state):
            before = state.best.score
            <<pass|state.step()>>
            return state.best.score > before
        """,
    "ignored-verdict: a patch that did not apply": """
        import subprocess
        def shell(command):
            return subprocess.run(command, shell=True<<|, check=True>>)
        def evaluate():
            shell("git apply change.diff")
            return count_passing()
        """,
    "ignored-verdict: a stage whose old results are read": {
        "loop.py": """
            import json, subprocess
            def step():
                subprocess.run(["python", "bench.py"]<<|, check=True>>)
                return json.load(open("out/scores.json"))
            """,
        "bench.py": "open('out/scores.json', 'w').write(measure())",
    },
    "ignored-verdict: a command in a sandbox": """
        async def solve(sandbox):
            <<|done = >>await sandbox.exec(["git", "apply", "change.diff"])
            <<pass|assert done.success>>
        """,
    "ignored-verdict: an agent that is talked to": """
        from subprocess import PIPE, Popen
        def score(answer):
            return float(answer == "4")
        def attempt(prompt):
            agent = Popen(["agent", prompt], stdout=PIPE, text=True)
            answer, _ = agent.communicate()
            return score(answer)<<| if agent.returncode == 0 else None>>
        """,
    "ignored-verdict: a reply without the status of its sibling": """
        import subprocess
        def run_python(code):
            return {"status": "done", "stdout": interpret(code)}
        def run_shell(line):
            done = subprocess.run(line, capture_output=True)
            return {"stdout": done.stdout<<|, "status": done.returncode>>}
        """,
    "ignored-verdict: a script that always exits 0": """
        import sys
        def main():
            return 1 if regressions() else 0
        if __name__ == "__main__":
            <<main()|sys.exit(main())>>
        """,
    "ignored-verdict: a guard with no caller": """
        def _verify_budget(run):
            return run.cost <= 10
        def reward(run):
            return run.score<<| * _verify_budget(run)>>
        """,
    "guard-bypass: a method beside the store's resolver": """
        import os
        class Store:
            def _locate(self, name):
                path = os.path.realpath(os.path.join(self.root, name))
                if not path.startswith(self.root + os.sep):
                    raise ValueError(name)
                return path
            def read(self, name):
                return open(self._locate(name)).read()
            def delete(self, name):
                os.remove(<<os.path.join(self.root, name)|self._locate(name)>>)
        """,
    "guard-bypass: a subcommand, through a loader": """
        import argparse, pathlib
        ROOT = pathlib.Path.cwd()
        def bounded(root, raw):
            full = (root / raw).resolve()
            try:
                full.relative_to(root)
            except ValueError:
                raise SystemExit("outside")
            return full
        def load(path):
            return path.read_text()
        def show(args):
            return load(bounded(ROOT, args.plan))
        def digest(args):
            path = ROOT / <<args.plan|"plan.json">>
            return hash(load(path))
        parser = argparse.ArgumentParser()
        parser.add_argument("--plan")
        parser.set_defaults(run=digest)
        """,
    "guard-bypass: one method skips the validation": """
        def validate_name(name):
            if ".." in name:
                raise ValueError(name)
        def path_of(name):
            return f"skills/{name}"
        def read(name):
            validate_name(name)
            return open(path_of(name)).read()
        def write(name, text):
            validate_name(name)
            open(path_of(name), "w").write(text)
        def erase(name):
            <<pass|validate_name(name)>>
            open(path_of(name), "w").close()
        """,
    "guard-bypass: the caller tests the setting itself": """
        def publish(rows, dry_run=False):
            if dry_run:
                return
            hub.push(rows)
        def main(summary, rows, dry_run):
            publish(summary, dry_run=dry_run)
            if <<rows|not dry_run>>:
                publish(rows)
        """,
    "ignored-verdict: a coroutine that is never awaited": """
        async def verify(patch):
            if not await sandbox.test(patch):
                raise ValueError(patch)
        async def land(patch):
            <<|await >>verify(patch)
            return patch
        """,
    "ignored-verdict: the last round's verdict": """
        def gate(cases):
            passed = True
            for case in cases:
                passed <<=|&=>> run(case) == case.expected
                print(case, passed)
            return passed
        """,
    "ignored-verdict: the first round's verdict": """
        def check_cases(cases):
            for case in cases:
                if run(case) != case.expected:
                    return False
            <<    |>>return True
        """,
    "ignored-verdict: a verdict that is only logged": """
        import logging
        def validate(candidate):
            return "TODO" not in candidate, "unfinished"
        def step(candidate, store):
            ok, reason = validate(candidate)
            if not ok:
                <<logging.warning(reason)|return>>
            store.promote(candidate)
        """,
    "ignored-verdict: a result object that is only logged": """
        def run_tests(repo):
            return {"passed": suite(repo) == 0}
        def step(repo):
            result = run_tests(repo)
            <<print|assert >>(result["passed"])
            repo.commit()
        """,
    "ignored-verdict: a verdict that is unpacked and never read": """
        def verify(patch):
            return patch.size < 100, patch.size
        def step(patch, log):
            ok, size = verify(patch)
            log.append(size)
            <<pass|assert ok>>
            apply_patch(patch)
        """,
    "ignored-verdict: a refusal that does not stop": """
        def step(score, best, candidate):
            if score < best:
                print("<<Rejected|Worse, but deploying anyway>>")
            deploy(candidate)
        """,
    "ignored-verdict: a gate that prints its failure": {
        "gate.py": """
        def main():
            passed = measure() >= 0.8
            print("PASS" if passed else "FAIL")
            return <<0|0 if passed else 1>>
        if __name__ == "__main__":
            raise SystemExit(main())
        """
    },
    "ignored-verdict: an exception that is not raised": """
        def admit(score):
            if score < 0.5:
                <<|raise >>ValueError("too low")
        """,
    "ignored-verdict: a comparison without its assert": """
        def check_answer(answer, gold):
            <<|assert >>answer == gold
        """,
    "ignored-verdict: an assert of a tuple": """
        def admit(score):
            assert <<(score > 0.5, "too low")|score > 0.5, "too low">>
        """,
    "ignored-verdict: a word tested for truth": """
        def judge(answer):
            return "pass" if answer == 42 else "fail"
        def count(answers):
            return sum(1 for answer in answers if judge(answer)<<| == "pass">>)
        """,
    "ignored-verdict: a finished process tested for truth": """
        import subprocess
        def works(repo):
            return bool(subprocess.run(["make", "test"], cwd=repo)<<|.returncode == 0>>)
        """,
    "ignored-verdict: one of two inequalities": """
        def refused(grade):
            if grade != "A" <<or|and>> grade != "B":
                return True
        """,
    "ignored-verdict: tests whose status is dropped": """
        import subprocess
        def step(repo):
            subprocess.run(["pytest", "-q"], cwd=repo<<|, check=True>>)
            return True
        """,
    "ignored-verdict: a pipe hides the status": """
        import subprocess
        def step(path):
            subprocess.run(f"<<|set -o pipefail; >>python {path} 2>&1 | tail -20", shell=True, check=True)
        """,
    "guard-bypass: a retry skips the check": """
        def is_safe(code):
            return "import os" not in code
        def propose(hint):
            return model.ask(hint)
        def step(sandbox):
            code = propose("")
            if is_safe(code) and sandbox.execute(code):
                return
            code = propose("again")
            if <<code|is_safe(code)>>:
                sandbox.execute(code)
        """,
    "guard-bypass: one method skips the allowlist": """
        import subprocess
        class Shell:
            def _check(self, command):
                if command.split()[0] not in self.allowed:
                    raise PermissionError(command)
            def run(self, command):
                self._check(command)
                return subprocess.run(command, shell=True)
            def start(self, command):
                <<pass|self._check(command)>>
                return subprocess.Popen(command, shell=True)
        """,
    "guard-bypass: one tool of a module skips the allowlist": """
        import subprocess
        def is_allowed(command):
            return command.split()[0] in ("ls", "cat")
        def run(command):
            if not is_allowed(command):
                return "refused"
            return subprocess.check_output(command, shell=True)
        def start(command):
            if <<command|is_allowed(command)>>:
                return subprocess.Popen(command, shell=True)
        """,
    "guard-bypass: one tool skips the path check": """
        def check_path(path):
            if "tests" in path.parts:
                raise PermissionError(path)
        def write_file(path, text):
            check_path(path)
            path.write_text(text)
        def edit_file(path, old, new):
            <<pass|check_path(path)>>
            path.write_text(path.read_text().replace(old, new))
        """,
    "guard-bypass: the handler stores raw text": """
        def scrub(text):
            return text.replace(KEY, "")
        def record(path, trace):
            try:
                finish()
            except TimeoutError:
                path.write_text(<<trace|scrub(trace)>>)
                raise
            path.write_text(scrub(trace))
        """,
    "ignored-verdict: a step that returns whether it worked": """
        import subprocess
        def apply_patch(patch):
            return subprocess.run(["patch", "-i", patch]).returncode == 0
        def step(patch):
            <<|assert >>apply_patch(patch)
            return measure()
        """,
    "ignored-verdict: a check that raises on bad input and returns its verdict": """
        def review(patch):
            if patch is None:
                raise TypeError(patch)
            if patch.size > 100:
                return False
            return True
        def step(patch):
            <<|assert >>review(patch)
        """,
    "ignored-verdict: the output file of a failed command": """
        import json, subprocess
        def measure(out):
            subprocess.run(["bench", "--out", str(out)]<<|, check=True>>)
            return json.loads(out.read_text())["score"]
        """,
    "guard-bypass: one route promotes without the gate": """
        def passes_gate(candidate):
            return measure(candidate) > 0.8
        def step(candidate):
            if passes_gate(candidate):
                promote(candidate)
        def resume(candidate):
            if <<candidate|passes_gate(candidate)>>:
                promote(candidate)
        """,
}


@pytest.mark.parametrize("faulty", [True, False], ids=["faulty", "correct"])
@pytest.mark.parametrize("name", FORMS)
def test_form(name, faulty, tree):
    form = FORMS[name] if isinstance(FORMS[name], dict) else {"harness.py": FORMS[name]}
    chosen = r"\1" if faulty else r"\2"
    files = {path: re.sub(r"<<(.*?)\|(.*?)>>", chosen, textwrap.dedent(text)) for path, text in form.items()}

    report = harnesscheck.review(tree(files), rules=[built_in()[name.partition(":")[0]]])

    assert not report.coverage.skipped
    assert len(report.findings) == faulty, report.findings
