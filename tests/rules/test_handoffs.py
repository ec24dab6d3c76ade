"""Other forms of broken handoffs and supplied scores. In each, `<<faulty|correct>>` marks the difference."""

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
    "broken-handoff: another program's file of the same name": {
        "search/loop.py": """
            import json, pathlib
            HERE = pathlib.Path(__file__).parent
            def queued():
                return json.loads((HERE / "queue.json").read_text()).get("candidates", [])
            """,
        "starter/loop.py": """
            import json, pathlib
            def queue(folder, name):
                (<<pathlib.Path("search")|folder>> / "queue.json").write_text(json.dumps({"candidate": name}))
            """,
    },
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
    "broken-handoff: rows appended to a path that is an attribute": """
        import json
        class Run:
            def __init__(self, log):
                self.log = log
            def note(self, task, reward):
                with open(self.log, "a") as file:
                    file.write(json.dumps({"task": task, "reward": reward}) + "\\n")
            def total(self):
                with open(self.log) as file:
                    return sum(json.loads(line).get("<<score|reward>>", 0) for line in file)
        """,
    "broken-handoff: two commands that the user joins by a path": """
        import json
        def generate(model, tasks, out):
            rows = [{"id": task.id, "response": model(task)} for task in tasks]
            json.dump(rows, open(out, "w"))
        def grade(path, gold):
            return [row.get("<<prediction|response>>", "") == gold[row["id"]] for row in json.load(open(path))]
        """,
    "broken-handoff: a dataclass that is stored": """
        import json
        from dataclasses import asdict, dataclass
        @dataclass
        class Trial:
            name: str
            passed: bool
        def save(folder, name, ok):
            (folder / "trial.json").write_text(json.dumps(asdict(Trial(name, ok))))
        def won(folder):
            return json.loads((folder / "trial.json").read_text()).get("<<success|passed>>", False)
        """,
    "broken-handoff: rows gathered in a list": """
        def run(tasks):
            rows = []
            for task in tasks:
                rows.append({"task": task, "solved": attempt(task)})
            return sum(1 for row in rows if row.get("<<passed|solved>>")) / len(rows)
        """,
    "broken-handoff: rows gathered concurrently": """
        import asyncio
        async def trial(task):
            return {"task": task, "reward": await attempt(task)}
        async def run(tasks):
            rows = await asyncio.gather(*(trial(task) for task in tasks))
            return sum(row.get("<<score|reward>>", 0) for row in rows)
        """,
    "broken-handoff: a column of a table": """
        import csv
        def save(rows):
            with open("out/scores.csv", "w") as file:
                table = csv.DictWriter(file, fieldnames=["task", "accuracy"])
                table.writeheader()
                for task, value in rows:
                    table.writerow({"task": task, "accuracy": value})
        def best():
            return max(float(row.get("<<acc|accuracy>>", 0)) for row in csv.DictReader(open("out/scores.csv")))
        """,
    "broken-handoff: a column of a data frame": """
        import pandas as pd
        def save(rows, out):
            pd.DataFrame([{"task": task, "reward": value} for task, value in rows]).to_csv(out / "scores.csv")
        def mean(out):
            return pd.read_csv(out / "scores.csv")["<<score|reward>>"].mean()
        """,
    "broken-handoff: an option with a default of its own": """
        def settings():
            return {"alpha": 0.05}
        def accept(p):
            return p < settings()["alpha"]
        def lower(p):
            return p < settings()<<["alpha_low"]|.get("alpha_low", 0.4)>>
        """,
    "broken-handoff: a pattern that matches nothing written": """
        import json
        def save(folder, task, row):
            (folder / "rows" / f"{task}.json").write_text(json.dumps(row))
        def load(folder):
            return [json.loads(path.read_text()) for path in folder.glob("rows/*.<<jsonl|json>>")]
        """,
    "broken-handoff: a numbered file": """
        import json
        def save(folder, n, row):
            (folder / f"result_{n}.json").write_text(json.dumps(row))
        def load(folder):
            return [json.loads(path.read_text()) for path in folder.glob("<<results|result>>_*.json")]
        """,
    "broken-handoff: a folder's name": """
        import json
        def save(row):
            json.dump(row, open("runs/outputs/best.json", "w"))
        def load():
            return json.load(open("runs/<<output|outputs>>/best.json"))
        """,
    "broken-handoff: a conversion is no misnamed input": """
        def save(root, text):
            (root / "prompt.md").write_text(text)
        def load(root):
            <<return|save(root,>> (root / "prompt.txt").read_text()<<|)>>
        """,
    "broken-handoff: the variable of a started script": {
        "launch.py": """
            import subprocess
            def launch(model):
                subprocess.run(["python", "worker.py"], env={"<<AGENT|EVAL>>_MODEL": model}, check=True)
            """,
        "worker.py": """
            import os
            print(os.environ.get("EVAL_MODEL", "small"))
            """,
    },
    "broken-handoff: a status in another case": """
        from dataclasses import dataclass
        @dataclass
        class Trial:
            status: str
        def trial(task):
            if attempt(task):
                return Trial("PASS")
            return Trial("FAIL")
        def failures(tasks):
            return [task for task in tasks if trial(task).status<<|.lower()>> == "fail"]
        """,
    "broken-handoff: a stored status": """
        import json
        def save(ok):
            json.dump({"status": "completed" if ok else "crashed"}, open("out/run.json", "w"))
        def finished():
            return json.load(open("out/run.json"))["status"] == "<<done|completed>>"
        """,
    "broken-handoff: a pair in the other order": """
        def tally(rows):
            passed = sum(rows)
            total = len(rows)
            return passed, total
        def rate(rows):
            <<total, passed|passed, total>> = tally(rows)
            return passed / total
        """,
    "broken-handoff: a number as the key of a JSON object": """
        import json
        def pending(path, count):
            done = json.load(open(path))
            return [n for n in range(count) if not done.get(<<n|str(n)>>)]
        """,
    "broken-handoff: a fixed split for stored answers": """
        import json
        def save(path, split, answers):
            json.dump({"split": split, "model": "small", "answers": answers}, open(path, "w"))
        def gold(split):
            return fetch(split)
        def regrade(path):
            run = json.load(open(path))
            return run["model"], run["answers"] == gold(<<"test"|run["split"]>>)
        """,
    "unverified-score: the gate is a main function": """
        import json, sys
        def note():
            score = float(sys.argv[1])
            json.dump({"best": <<score|measure()>>}, open("state/best.json", "w"))
        def main():
            if measure() < json.load(open("state/best.json"))["best"]:
                return 1
            return 0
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
