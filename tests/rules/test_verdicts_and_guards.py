"""Other forms of ignored verdicts and bypassed guards. In each, `<<faulty|correct>>` marks the difference."""

import pytest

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
            <<pass|FAILED.append(name)>>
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
    "ignored-verdict: a script that always exits 0": {
        "gate.py": """
        import sys
        def main():
            return 1 if regressions() else 0
        if __name__ == "__main__":
            <<main()|sys.exit(main())>>
        """,
        "make_docs.py": """
        def main():
            return 0 if render() else 1
        if __name__ == "__main__":
            main()
        """,
    },
    "ignored-verdict: a check that is called for its effect": """
        def check_budget(run):
            spent = run.cost > 10
            if spent:
                <<pass|run.finish()>>
            return not spent
        def step(run):
            check_budget(run)
        """,
    "ignored-verdict: a check that is told to raise": """
        def validate(params, strict=False):
            if "name" in params:
                return True
            <<pass|if strict: raise ValueError(params)>>
            return False
        def step(params):
            validate(params, True)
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
    "guard-bypass: a link whose target is bounded": """
        def collect(root, name):
            path = (root / name).resolve()
            if <<not name|path.parent != root>>:
                raise ValueError(name)
            if path.is_symlink() or not path.is_file():
                raise ValueError(name)
        """,
    "guard-bypass: a link test that only asks whether the name is taken": """
        def create(path):
            path = path.resolve()
            if <<|path.exists() or >>path.is_symlink():
                raise ValueError(path)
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
    "ignored-verdict: a check that a committing script never calls": """
        def check_scope(paths):
            return all(p.startswith("agent/") for p in paths) and bool(paths)
        def main():
            paths = propose()
            <<|if not check_scope(paths):
                return
            >>commit(paths)
        if __name__ == "__main__":
            main()
        """,
    "ignored-verdict: a raising guard with no caller": """
        def leak_guard(diff):
            if "answers" in diff:
                raise ValueError("leak")
        def main():
            diff = propose()
            <<pass|leak_guard(diff)>>
            keep(diff)
        main()
        """,
    "ignored-verdict: a library's guard has callers elsewhere": """
        def passes_gate(score, best):
            return score > best
        def main():
            print(measure())
        <<main()|>>
        """,
    "ignored-verdict: the output file of a failed command": """
        import subprocess, json
        def evaluate(out):
            subprocess.run(["python", "bench.py", "--out", out]<<|, check=True>>)
            return json.load(open(out))["score"]
        """,
    "guard-bypass: one method changes state without the permission check": """
        class Store:
            def allowed(self, scope):
                return scope in self.scopes
            def add(self, scope, x):
                if not self.allowed(scope):
                    raise PermissionError
                self.items[scope] = x
                self.save()
            def edit(self, scope, x):
                if not self.allowed(scope):
                    raise PermissionError
                self.items[scope] += x
                self.save()
            def rollback(self, scope):
                <<pass|if not self.allowed(scope):
                    raise PermissionError>>
                self.items[scope] = None
                self.save()
            def save(self):
                open("s.json", "w").write(str(self.items))
        """,
    "guard-bypass: one tool skips the allowlist": """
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
    "guard-bypass: a check of form protects no effect": """
        def check_path(path):
            if not path.suffix:
                raise <<PermissionError|ValueError>>(path)
        def write_file(path, text):
            check_path(path)
            path.write_text(text)
        def edit_file(path, old, new):
            path.write_text(path.read_text().replace(old, new))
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
    "non-finite: a file that holds one number": """
        import math
        def grade(folder):
            raw = float((folder / "reward.txt").read_text())<<|
            assert math.isfinite(raw)>>
            return max(0.0, min(1.0, raw))
        """,
    "non-finite: a record's field counts only at a gate": """
        import json
        def <<regression_gate|verify_record>>(path, floor):
            accuracy = float(json.load(open(path))["accuracy"])
            if accuracy < floor:
                raise SystemExit(1)
        """,
    "ignored-verdict: a spare helper is no guard": """
        def <<regression_gate|judge_one>>(score, best):
            return score > best
        if __name__ == "__main__":
            print(measure())
        """,
}


@pytest.mark.parametrize("faulty", [True, False], ids=["faulty", "correct"])
@pytest.mark.parametrize("name", FORMS)
def test_form(name, faulty, findings_in_form):
    findings = findings_in_form(FORMS[name], faulty, [built_in()[name.partition(":")[0]]])

    assert len(findings) == faulty, findings
