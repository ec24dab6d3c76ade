"""Other forms of four rules' faults. In each, `<<faulty|correct>>` marks what makes the difference."""

import re
import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

FORMS = {
    "unverified-score: a table, through a helper": """
        import csv, click
        def append(value):
            with open("state/log.tsv", "a") as table:
                table.write(f"run\\t{value:.3f}\\n")
        def reset():
            open("state/log.tsv", "w").write("name\\tscore\\n")
        @click.command()
        @click.option("--score", type=float)
        def note(score):
            append(<<score|measure()>>)
        def step(score):
            rows = csv.DictReader(open("state/log.tsv"), delimiter="\\t")
            passed = score >= max(float(row["score"]) for row in rows)
            return passed
        """,
    "unverified-score: a bar is a setting": """
        import json, sys
        <<score|min_score>> = float(sys.argv[1])
        json.dump({"floor": <<score|min_score>>}, open("state/floor.json", "w"))
        def gate(result):
            return result > json.load(open("state/floor.json"))["floor"]
        """,
    "broken-handoff: a returned dictionary": """
        def measure(rows):
            return {"acc": sum(rows) / len(rows), "n": len(rows)}
        def main(rows):
            result = measure(rows)
            return result.get("<<accuracy|acc>>", 0.0)
        """,
    "broken-handoff: both names are tried": """
        def measure(rows):
            return {"acc": sum(rows) / len(rows)}
        def main(rows):
            result = measure(rows)
            return result.get("accuracy") or <<0.0|result.get("acc")>>
        """,
    "broken-handoff: a producer with keys that are not known": """
        def measure(rows, extra):
            return {"acc": sum(rows), <<"n": 1|**extra>>}
        def main(rows, extra):
            return measure(rows, extra)["accuracy"]
        """,
    "broken-handoff: a variable": """
        import os, subprocess
        def launch(model):
            subprocess.run(["agent"], env={**os.environ, "<<AGENT_ENV|AGENT_ENVIRONMENT>>": model}, check=True)
        def agent():
            return os.getenv("AGENT_ENVIRONMENT", "local")
        """,
    "broken-handoff: a flag": {
        "loop.py": "import subprocess\nsubprocess.run(['python', 'bench.py', '--task<<_|->>ids', '1'], check=True)",
        "bench.py": "import argparse\nargparse.ArgumentParser().add_argument('--task-ids')",
    },
    "broken-handoff: a file's name": """
        def save(text):
            open("out/results.json", "w").write(text)
        def load():
            return open("out/<<result|results>>.json").read()
        """,
    "broken-handoff: a commented-out setting": {
        "run.py": """
            import yaml
            def main(path):
                model = yaml.safe_load(open(path))["model"]
                return model["name"], model.get("<<should_reuse|reuse>>")
            """,
        "config.yaml": "model:\n  name: small\n  # reuse: true\n",
    },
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
