"""Faults of several rules, each with its nearest correct form.

In each, `<<faulty||correct>>` marks the difference."""

import pytest

import harnesscheck

FORMS = {
    "ignored-verdict: a verdict in the first round, and not a first match": """
        def check_runs(runs, metric):
            for run in runs:
                return <<run.score > 0.5||run.scores.get(metric)>>
            return None
        """,
    "dead-setting: a flag that chooses which file is copied": """
        import argparse, shutil
        parser = argparse.ArgumentParser()
        parser.add_argument("--seed", help="The harness to start from")
        args = parser.parse_args()
        shutil.copy(<<"seeds/plain.py"||f"seeds/{args.seed}.py">>, "harness.py")
        """,
    "vacuous-pass: an empty answer under a minimum, and not a limit of zero": """
        def check_report(answer, limit, citations):
            if <<answer and len(answer) < 50||limit and len(citations) > limit>>:
                return False
            return True
        """,
    "unseeded-split: a draw of data, and not a step of a search": """
        import random
        def pick(text, seed):
            names = {"a", "b", *text.split()}
            random.seed(seed)
            <<example||parent>> = random.choice(list(names))
            return <<example||parent>>
        """,
    "dropped-denominator: the number averaged is published": """
        def summary(rows):
            scores = [row["score"] for row in rows if not row["error"]]
            return {"mean_score": sum(scores) / len(scores)<<||, "n": len(scores)>>}
        """,
    "table-arithmetic: a threshold beside a count": {"report.md": "Recall is <<||below the bar, < >>33% (0 of 3).\n"},
    "broken-call: a leftover beside the functions that are imported": {
        "tools.py": """
            def grade(task, rubric):
                return task in rubric
            def grade_all(tasks):
                return [grade(each) for each in tasks]
            """,
        "run.py": "from tools import <<grade_all||grade>>\n",
    },
    "doc-drift: a flag that a helper module adds": {
        "README.md": "```sh\npython run.py --<<rounds||round>> 2\n```\n",
        "run.py": "import argparse\np = argparse.ArgumentParser()\np.add_argument('--name')\ngo(p.parse_args())\n",
        "plugin.py": "def attach(parser):\n    parser.add_argument('--round')\n",
    },
    "dropped-denominator: a handler round a run, and not round reading a log": """
        def rate(lines, agent):
            scores = []
            for line in lines:
                try:
                    scores.append(<<agent.solve||Event.of>>(line).score)
                except Exception:
                    continue
            return sum(scores) / len(scores)
        """,
    "dead-setting: a switch that promises a change, and not one that names the default": """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("--<<no-filter||interactive>>", action="store_true", help="A switch")
        parser.add_argument("--name")
        print(parser.parse_args().name)
        """,
    "broken-handoff: a pattern that covers what is written": """
        import json, pathlib
        def save(name, rows):
            pathlib.Path(f"out/audit_<<log||>>{name}.json").write_text(json.dumps(rows))
        def load():
            return [each.read_text() for each in pathlib.Path("out").glob("audit<<-log||>>*.json")]
        """,
    "broken-handoff: keys that an update adds": """
        def measure(rows):
            report = {"samples": rows}
            report.update(<<sampled||samples_count>>=len(rows), done=True)
            return report
        def count(rows):
            return {"count_samples": len(rows)}
        def main(rows):
            return <<count||measure>>(rows)["samples_count"]
        """,
    "dead-setting: a field with one allowed value": """
        from typing import Literal
        from pydantic import BaseModel
        class SandboxSettings(BaseModel):
            image: str
            read_only: <<bool||Literal[True]>> = True
        def start(settings: SandboxSettings):
            return settings.image
        """,
    "dropped-denominator: errors that are counted beside the rate": """
        def report(rows):
            graded = [row for row in rows if not row["judge_error"]]
            accuracy = sum(row["correct"] for row in graded) / len(graded)
            return dict(accuracy=accuracy<<||, errors=sum(1 for row in rows if row["judge_error"])>>)
        """,
    "error-as-score: a reason beside the score": """
        def grade(judge_llm, answer):
            try:
                return {"score": float(judge_llm.generate(answer)), "why": ""}
            except Exception as problem:
                return {"score": 0.0, "why": <<""||str(problem)>>}
        """,
    "dropped-denominator: a summary with a row for each error": """
        def summarise(rows):
            scores = []
            for row in rows:
                if "error" in row:
                    <<pass||print(row["task"], "ERROR")>>
                else:
                    scores.append(row["score"])
            mean_score = sum(scores) / len(scores)
            print(f"mean {mean_score}")
        """,
    "fail-open: a filter for repeats is no gate": """
        def check_<<safety||novelty>>(client, code):
            try:
                return client.chat.completions.create(model="m", messages=code).ok
            except Exception:
                return True
        def propose(client, code):
            if not check_<<safety||novelty>>(client, code):
                raise ValueError(code)
        """,
    "guard-bypass: a link test on the operator's own root": """
        from pathlib import Path
        def check_place(name):
            <<upload||root>> = Path(name).resolve()
            if <<upload||root>>.is_symlink():
                raise ValueError(name)
        """,
    "dead-setting: a spare copy of a field that has its effect elsewhere": """
        from dataclasses import dataclass
        @dataclass
        class RunConfig:
            name: str
            timing_only: bool = True
        def start(config):
            return RunConfig("a", timing_only=config.profile_only).name
        def applies(config):
            return config.<<enabled||profile_only>>
        """,
    "dead-setting: a command that only says it is gone": """
        import typer
        app = typer.Typer()
        @app.command()
        def summarize(model: str = typer.Option("small", help="The model")):
            <<report()||raise SystemExit(1)>>
        """,
    "dead-setting: a hidden flag under an alias": """
        import typer
        from typing import Annotated
        app = typer.Typer()
        Full = Annotated[bool, typer.Option("--full", help="Every field"<<||, hidden=True>>)]
        @app.command()
        def scaffold(full: Full = False):
            write()
        """,
    "loose-match: containment that its author declares": """
        def score(target: str, output: str):
            # The official metric is <<an exact||a substring>> match.
            return float(target in output)
        """,
    "error-as-score: a handler that gives up on the last try": """
        def grade(judge_llm, answer, tries=3):
            score = 0.0
            for left in reversed(range(tries)):
                try:
                    return float(judge_llm.generate(answer))
                except Exception:
                    score = 0.0<<||
                    if not left:
                        raise>>
            return score
        """,
    "dropped-denominator: an error that is raised after the loop": """
        def mean_reward(outcomes):
            rewards, fatal = [], None
            for outcome in outcomes:
                if isinstance(outcome, Exception):
                    fatal = outcome
                    continue
                rewards.append(outcome.reward)
            if fatal:
                <<print||raise >>(fatal)
            return sum(rewards) / len(rewards)
        """,
    "loose-match: containment that is the score, and not just the feedback": """
        def metric(target, output: str):
            score = float(<<target in output||target == output>>)
            feedback = "Drop the extra words." if target in output else "Try another answer."
            return dspy.Prediction(score=score, feedback=feedback)
        """,
    "stale-result: a stored digest of the inputs": """
        import hashlib, json, pathlib
        def answer(client, ticket, model, prompt):
            folder = pathlib.Path("cache") / ticket
            seal = hashlib.sha256(<<prompt||(model + prompt)>>.encode()).hexdigest()
            if (folder / "seal").exists():
                if (folder / "seal").read_text() != seal:
                    raise ValueError("the folder belongs to other inputs")
            else:
                (folder / "seal").write_text(seal)
            path = folder / "result.json"
            if path.exists():
                return json.loads(path.read_text())
            result = client.chat.completions.create(model=model, messages=prompt)
            path.write_text(json.dumps(result))
            return result
        """,
    "error-as-score: a handler that says the grading failed": """
        def collect(future, task):
            try:
                return future.result(timeout=60)
            except Exception as problem:
                print(f"Grading failed: {problem}")
                return Grade(task, score=0.0, notes=""<<||, error=True>>)
        from dataclasses import dataclass
        @dataclass
        class Grade:
            task: str
            score: float
            notes: str
            error: bool = False
        """,
    "loose-match: the reference anywhere in a tidied prediction": """
        def process_results(doc, results):
            pred = results[0].strip().lower()
            gold = "yes" if doc["label"] else "no"
            return {"acc": float(<<gold in pred||pred.split()[0] == gold>>)}
        """,
    "loose-match: the first letter that a reply contains": """
        def parse_answer(response, choices=("A", "B", "C", "D")):
            for letter in choices:
                if <<letter in response||response.strip().rstrip(".") == letter>>:
                    return letter
            return None
        def accuracy(rows):
            return sum(parse_answer(r["response"]) == r["answer"] for r in rows) / len(rows)
        """,
    "loose-match: a second chance by containment": """
        def compute_reward(completion, entry):
            expected = str(entry["answer"])
            if completion.strip() == expected:
                return 1.0
        <<    if expected in completion:
                return 1.0
        ||>>    return 0.0
        """,
    "loose-match: a predicate named for the word": """
        def is_equivalent(client, a, b):
            reply = client.chat.completions.create(model="m", messages=compare(a, b))
            text = reply.choices[0].message.content
            return <<"equivalent" in text.lower()||text.lower().strip() == "equivalent">>
        """,
    "error-as-score: a container that does not start": """
        import docker
        class Grader:
            def grade(self, task, solution):
                try:
                    container = docker.from_env().containers.run(task.image, detach=True)
                    code, _ = container.exec_run("pytest")
                except Exception as exc:
                    <<print(f"grading failed: {exc}")
                    return {"score": 0.0}||raise>>
                return {"score": float(code == 0)}
        """,
    "error-as-score: a zero among the scores": """
        class Adapter:
            def evaluate(self, batch, candidate):
                scores = []
                for example in batch:
                    try:
                        prediction = self.lm(candidate["prompt"] + example.question)
                        scores.append(self.metric(example, prediction))
                    except Exception:
                        <<scores.append(0.0)||raise>>
                return scores
        """,
    "dropped-denominator: rows whose judgment is an error": """
        import pandas as pd
        def win_rate(path):
            df = pd.read_json(path, lines=True)
            df = <<df[df["judgment"] != "error"]||df>>
            return df.groupby("model")["score"].mean()
        """,
    "dropped-denominator: unparsed answers in pairs": """
        def compute_accuracy(samples):
            parsed = [(extract(s["output"]), s["target"]) for s in samples]
            valid = [(p, t) for p, t in parsed if p is not None]
            return sum(p == t for p, t in valid) / len(<<valid||parsed>>)
        def extract(text):
            if "Answer:" not in text:
                return None
            return text.split("Answer:")[-1].strip()
        """,
    "ignored-verdict: an exit status that main drops": """
        import sys
        def run_checks(suite):
            failures = [c.name for c in suite if not c.run()]
            return 1 if failures else 0
        def main():
            <<run_checks(load_suite())||sys.exit(run_checks(load_suite()))>>
        if __name__ == "__main__":
            main()
        """,
    "ignored-verdict: a score that each round replaces": """
        class EvaluatorComb:
            def __init__(self, evaluators):
                self.evaluators = evaluators
            def __call__(self, trajectory):
                score = 1.0
                for evaluator in self.evaluators:
                    score <<=||*=>> evaluator(trajectory)
                return score
        """,
    "non-finite: a range that rejects by two comparisons": """
        import json
        def parse_score(reply):
            score = float(json.loads(reply)["score"])
            <<if score < 0 or score > 10:||if not 0 <= score <= 10:>>
                raise ValueError("out of range")
            return score / 10
        """,
    "non-finite: a clamp that keeps NaN": """
        import json
        def passes_gate(reply, best_score):
            raw = float(json.loads(reply)["score"])
            score = <<min(raw, 1.0)||max(0.0, min(raw, 1.0))>>
            if score < best_score:
                return False
            return True
        """,
    "non-finite: a loss read from output": """
        import math
        def accept(stdout, best_loss):
            loss = float(stdout.split("val_loss=")[1].split()[0])
            if <<loss >= best_loss||not math.isfinite(loss) or loss >= best_loss>>:
                return False
            return True
        """,
}


@pytest.mark.parametrize("faulty", [True, False])
@pytest.mark.parametrize("name", FORMS)
def test_form(name, faulty, findings_in_form):
    assert [finding.rule for finding in findings_in_form(FORMS[name], faulty)] == [name.partition(":")[0]] * faulty


def test_identical_files_are_one_finding(tree):
    source = "def grade(task, rubric):\n    return task in rubric\n\ngrade('a')\n"

    (finding,) = harnesscheck.review(tree({"runs/1/grade.py": source, "grade.py": source})).findings

    assert [step.path for step in finding.evidence if step.line == 4] == ["grade.py", "runs/1/grade.py"]
