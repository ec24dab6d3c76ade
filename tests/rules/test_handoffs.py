"""Other forms of broken handoffs and supplied scores. In each, `<<faulty|correct>>` marks the difference."""

import pytest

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
        import json
        def save(rows):
            json.dump({"acc": sum(rows) / len(rows)}, open("out/run.json", "w"))
        def main():
            result = json.load(open("out/run.json"))
            return result.get("accuracy") or <<0.0|result.get("acc")>>
        """,
    "broken-handoff: a producer with keys that are not known": """
        import json
        def save(rows, extra):
            json.dump({"acc": sum(rows), <<"n": 1|**extra>>}, open("out/run.json", "w"))
        def main():
            return json.load(open("out/run.json"))["accuracy"]
        """,
    "broken-handoff: an option with a default of its own": """
        import json
        def save():
            json.dump({"alpha": 0.05}, open("out/run.json", "w"))
        def accept(p):
            return p < json.load(open("out/run.json"))["alpha"]
        def lower(p):
            return p < json.load(open("out/run.json"))<<["alpha_low"]|.get("alpha_low", 0.4)>>
        """,
    "broken-handoff: a record that may come from elsewhere": """
        import json
        def save(text):
            json.dump({"proposed_digest": hash(text)}, open("out/proposal.json", "w"))
        def same(record, text):
            return record["digest"] == hash(text)
        def audit(text, server):
            record = json.load(open("out/proposal.json"))<<| if server is None else server.fetch()>>
            return same(record, text)
        """,
    "broken-handoff: a writer whose folder a helper finds": """
        from pathlib import Path
        def top(folder):
            return next(each for each in folder.parents if each.name == "out")
        def run(name, text):
            (<<|top>>(Path("out") / name) / "ledger.txt").write_text(text)
        def check_ledger():
            return "done" in Path("out/ledger.txt").read_text()
        """,
    "broken-handoff: a flag that is another program's": {
        "loop.py": "import subprocess\nsubprocess.run(['<<python|deploy>>', 'bench.py', '--<<app_|>>name', 'a'])",
        "bench.py": "import argparse\nargparse.ArgumentParser().add_argument('--app-name')",
    },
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
    "broken-handoff: the variable of a started script": {
        "launch.py": """
            import subprocess
            def launch(model):
                subprocess.run(["python", "worker.py"], env={"<<RUN_|>>EVAL_MODEL": model}, check=True)
            """,
        "worker.py": """
            import os
            print(os.environ.get("EVAL_MODEL", "small"))
            """,
    },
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
    "broken-handoff: a file's name": """
        import json
        def save(rows):
            json.dump(rows, open("out/results.json", "w"))
        def gate():
            return json.load(open("out/<<result|results>>.json"))
        """,
    "broken-handoff: a folder's name": """
        import json
        def save(rows):
            json.dump(rows, open("outputs/run.json", "w"))
        def best():
            return json.load(open("<<output|outputs>>/run.json"))
        """,
    "broken-handoff: a file's suffix": """
        import json
        def save(row):
            open("logs/history.jsonl", "a").write(json.dumps(row))
        def best():
            return open("logs/history.<<json|jsonl>>").read()
        """,
    "broken-handoff: a returned dictionary": """
        def measure(rows):
            return {"acc": sum(rows) / len(rows), "n": len(rows)}
        def main(rows):
            return measure(rows).get("<<accuracy|acc>>", 0.0)
        """,
    "broken-handoff: a returned dictionary with a synonym": """
        def run_task(t):
            return {"task": t, "reward": solve(t)}
        def main(ts):
            total = 0
            for t in ts:
                r = run_task(t)
                total += r.get("<<score|reward>>", 0)
            return {"score": total}
        """,
    "broken-handoff: a conversion is no misnamed input": """
        def save(text):
            open("out/notes.txt", "w").write(text)
        def load():
            <<return |save(>>open("out/note.txt").read()<<|)>>
        """,
    "broken-handoff: a returned dictionary with keys that are not known": """
        def measure(rows, extra):
            return {"acc": sum(rows), <<"n": 1|**extra>>}
        def main(rows, extra):
            return measure(rows, extra)["accuracy"]
        """,
    "unverified-score: the changed files may include the gate": {
        "gate.py": """
            ALLOWED_FILES = {"agent.py"<<, "gate.py"|>>}
            def file_guard(changed):
                return [path for path in changed if path not in ALLOWED_FILES]
            """,
    },
}


@pytest.mark.parametrize("faulty", [True, False], ids=["faulty", "correct"])
@pytest.mark.parametrize("name", FORMS)
def test_form(name, faulty, findings_in_form):
    findings = findings_in_form(FORMS[name], faulty, [built_in()[name.partition(":")[0]]])

    assert len(findings) == faulty, findings
