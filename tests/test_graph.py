"""Who writes and reads each stored file, as the graph shows it."""

import json
import textwrap

import pytest

import harnesscheck


@pytest.fixture
def mapped(tree):
    def build(files):
        files = files if isinstance(files, dict) else {"run.py": files}
        return harnesscheck.graph(tree({path: textwrap.dedent(text) for path, text in files.items()}))

    return build


def actors(report, relation, target):
    return {edge.source for edge in report.graph.edges if (edge.relation, edge.target) == (relation, target)}


def stored(report):
    """Each file's writers and readers, by their functions' names."""

    def names(relation, file):
        return " ".join(sorted(each.rpartition("::")[2] for each in actors(report, relation, file)))

    files = (node.id for node in report.graph.nodes if node.kind == "file")
    return {file: (names("writes", file), names("reads", file)) for file in files}


LOOP = {
    "setup.py": """
        import json, os
        STATE = "state"
        def create():
            with open(os.path.join(STATE, "suite.json"), "w") as file:
                json.dump({"tasks": [], "threshold": 0.8, "last": {}}, file)
            with open(os.path.join(STATE, "notes.md"), "w") as file:
                file.write("# Notes")
            with open(os.path.join(STATE, "scores.tsv"), "w") as file:
                file.write("step\\tscore\\n")
        def baseline(score):
            with open(os.path.join(STATE, "scores.tsv"), "a") as file:
                file.write(f"0\\t{score:.4f}\\n")
        """,
    "note.py": """
        def note(step, score):
            row = f"{step}\\t{score}\\n"
            with open("state/scores.tsv", "a") as file:
                file.write(row)
        """,
    "gate.py": """
        import csv, json
        def load():
            with open("state/suite.json") as file:
                return json.load(file)
        def save(suite):
            with open("state/suite.json", "w") as file:
                json.dump(suite, file)
        def best():
            rows = csv.DictReader(open("state/scores.tsv"), delimiter="\\t")
            return max(float(row["score"]) for row in rows)
        def admit(runner):
            suite = load()
            results = runner.run(suite["tasks"])
            suite["last"] = results
            save(suite)
            return sum(results.values()) >= suite.get("threshold")
        def promote(task):
            suite = load()
            suite["tasks"] = [task]
            save(suite)
        """,
}


@pytest.mark.parametrize(
    ("node", "writers", "readers"),
    [
        ("state/suite.json#tasks", {"setup.py::create", "gate.py::promote"}, {"gate.py::admit"}),
        ("state/suite.json#threshold", {"setup.py::create"}, {"gate.py::admit"}),
        ("state/suite.json#last", {"setup.py::create", "gate.py::admit"}, set()),
        ("state/scores.tsv#score", {"setup.py::create", "setup.py::baseline", "note.py::note"}, {"gate.py::best"}),
        ("state/notes.md", {"setup.py::create"}, set()),
    ],
)
def test_each_field_has_its_own_writers_and_readers(node, writers, readers, mapped):
    report = mapped(LOOP)

    assert (actors(report, "writes", node), actors(report, "reads", node)) == (writers, readers)


FILES = {
    "a shared helper's files belong to its callers": (
        """
        def dump(path, text):
            open(path, "w").write(text)
        def first():
            dump("out/a.txt", "")
        def second():
            dump("out/b.txt", "")
        """,
        {"out/a.txt": ("first", ""), "out/b.txt": ("second", "")},
    ),
    "a function with one caller keeps its file": (
        """
        def load(path):
            return open(path).read()
        def main():
            load("data/tasks.txt")
        """,
        {"data/tasks.txt": ("", "load")},
    ),
    "a folder's name that is only sometimes known": (
        """
        from pathlib import Path
        def save(prediction):
            (Path("logs") / prediction.get("model", "none") / "report.json").write_text("")
        def load():
            return [(each / "report.json").read_text() for each in Path("logs").iterdir()]
        """,
        {"logs/*/report.json": ("save", "load")},
    ),
    "one candidate among many": (
        """
        from pathlib import Path
        def save(run, number):
            Path(run, "candidates", f"c{number}", "score.json").write_text("")
        def baseline(run):
            return Path(run, "candidates", "c0", "score.json").read_text()
        """,
        {"*/candidates/c*/score.json": ("save", "baseline")},
    ),
    "files of one name in a few folders": (
        """
        def load():
            return [open(f"data/{split}/rows.jsonl").read() for split in ("train", "test")]
        """,
        {"data/train/rows.jsonl": ("", "load"), "data/test/rows.jsonl": ("", "load")},
    ),
    "a search below a folder": (
        """
        from pathlib import Path
        def save(name):
            Path(f"runs/{name}/val.json").write_text("")
        def load():
            return [each.read_text() for each in Path("runs").rglob("val.json")]
        """,
        {"runs/*/val.json": ("save", "load")},
    ),
    "names that are a dictionary's keys": (
        """
        def scaffold(root):
            files = {"tasks.json": "[]"}
            files["notes.md"] = ""
            for name, text in files.items():
                (root / name).write_text(text)
        """,
        {"*/tasks.json": ("scaffold", ""), "*/notes.md": ("scaffold", "")},
    ),
    "a name with an optional part": (
        """
        def save(model, shard):
            name = f"{model}-answers"
            if shard:
                name += f"-shard{shard}"
            open(f"out/{name}.jsonl", "w").write("")
        """,
        {"out/*-answers*.jsonl": ("save", "")},
    ),
    "an absolute path replaces its folder": (
        """
        from pathlib import Path
        def load():
            return (Path("skills") / (Path(__file__).parent / "guide.md")).read_text()
        """,
        {"guide.md": ("", "load")},
    ),
    "a counter": (
        """
        def save(states, start=0):
            number = start
            for state in states:
                number += 1
                open(f"out/step_{number}.json", "w").write(state)
        """,
        {"out/step_*.json": ("save", "")},
    ),
    "a loader that is picked from a table": (
        """
        def load_quiz(split="test"):
            return open(f"quiz/{split}.jsonl").read()
        def main(task):
            return {"quiz": load_quiz}[task]("train")
        """,
        {"quiz/train.jsonl": ("", "load_quiz")},
    ),
    "libraries that write": (
        """
        import logging, tarfile, numpy, torch
        def keep(model, scores):
            logging.FileHandler("out/run.log")
            tarfile.open("out/traces.tar", "w:gz")
            numpy.save("out/scores.npy", scores)
            torch.save(model, "out/model.pt")
        """,
        dict.fromkeys(("out/run.log", "out/traces.tar", "out/scores.npy", "out/model.pt"), ("keep", "")),
    ),
    "a name that is opened only if it is a file's": (
        """
        def load(name="owner/benchmark"):
            return open(name).read() if name.endswith(".jsonl") else fetch(name)
        """,
        {},
    ),
    "a flag with no default, kept in an attribute": (
        """
        import argparse, os, tempfile
        class Store:
            def __init__(self, path):
                self.path = path
            def load(self):
                return self.path.read_text()
            def save(self):
                handle, draft = tempfile.mkstemp(dir="state", prefix="draft-", suffix=".tmp")
                os.replace(draft, self.path)
        parser = argparse.ArgumentParser()
        parser.add_argument("--frontier")
        store = Store(parser.parse_args().frontier)
        store.save(), store.load()
        """,
        {"<--frontier>": ("Store.save", "Store.load"), "state/draft-*.tmp": ("Store.save", "")},
    ),
    "a flag's path and its sibling, opened by method": (
        """
        import argparse
        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument("--out")
            parser.add_argument("--log", default="run.log")
            args = parser.parse_args()
            args.out.open("x"), args.out.with_suffix(".lock").open("w"), args.log.open("a")
        """,
        dict.fromkeys(("<--out>", "<--out>.lock", "run.log"), ("main", "")),
    ),
    "an `open` that is not a file's": (
        """
        import serial, webbrowser
        def show(url):
            webbrowser.open(url), webbrowser.open("page.html"), serial.Serial().open()
        """,
        {},
    ),
    "variables, a setting and a parameter": (
        """
        import json, os
        def save():
            open(os.environ["STATE"], "w"), open(os.getenv("NOTES", "notes.txt"), "w")
        def load():
            return open(os.getenv("STATE")), open(json.load(open("run.json"))["tasks"])
        def load_tasks(path):
            return open(path)
        """,
        {
            "<$STATE>": ("save", "load"),
            "notes.txt": ("save", ""),
            "run.json": ("", "load"),
            "<run.json: tasks>": ("", "load"),
            "<load_tasks: path>": ("", "load_tasks"),
        },
    ),
    "a known folder and an unknown name": (
        """
        import shutil
        from pathlib import Path
        def stage(task, store):
            (store / task.digest).write_bytes((Path("assets") / task.source).read_bytes())
        def copy():
            shutil.copytree("seed", "work")
        def grade():
            return [each.read_text() for each in Path("work").rglob("*")]
        """,
        {
            "assets/*": ("", "stage"),
            "<stage: store>/*": ("stage", ""),
            "seed/*": ("", "copy"),
            "work/*": ("copy", "grade"),
        },
    ),
    "a temporary file": (
        """
        import tempfile
        def probe():
            with tempfile.NamedTemporaryFile(suffix=".py") as file:
                return open(file.name).read()
        """,
        {"<temporary in probe>.py": ("probe", "probe")},
    ),
    "databases": (
        """
        import sqlite3
        def note():
            sqlite3.connect("runs.db").execute("INSERT INTO runs VALUES (1)")
        def look():
            sqlite3.connect("tasks.db?mode=ro", uri=True), sqlite3.connect(":memory:")
        """,
        {"runs.db": ("note", "note"), "tasks.db": ("", "look")},
    ),
    "names in computed keys, in a tuple and of another path": (
        """
        from pathlib import Path
        def restore():
            kept = {}
            for name in ["a.md"]:
                kept[name] = ""
            for name, text in kept.items():
                Path("work", name).write_text(text)
        def append(row, path):
            open(path, "a").write(row)
        def main():
            job = ("", "ledger.jsonl")
            append(*job)
            (Path("work") / Path("seed/check.lean").name).write_text("")
        """,
        {"work/a.md": ("restore", ""), "ledger.jsonl": ("append", ""), "work/check.lean": ("main", "")},
    ),
    "a copy under the same name": (
        """
        def keep(checkout, out):
            (out / "report.json").write_text((checkout / ".plugin" / "report.json").read_text())
        """,
        {"*/report.json": ("keep", ""), "*/.plugin/report.json": ("", "keep")},
    ),
    "a copy further down, beside a brief spelling": (
        """
        def save(run):
            open(f"{run}/manifest.json", "w")
        def share(run, name):
            text = open(f"{run}/trials/{name}/manifest.json").read()
            open(f"{run}/seen/trials/{name}/manifest.json", "w").write(text)
        """,
        {"*/manifest.json": ("save", "share"), "*/seen/trials/*/manifest.json": ("share", "")},
    ),
    "one caller's folder does not stand for another's": (
        """
        import os
        def save(folder):
            open(f"{folder}/runs/log.txt", "w")
        save("demo"), save(os.environ["PROJECT"])
        """,
        {"*/runs/log.txt": ("save", "")},
    ),
    "a word that is only a default": (
        """
        import argparse
        def save(slug):
            parser = argparse.ArgumentParser()
            parser.add_argument("--suite", default="lite")
            open(f"runs/{parser.parse_args().suite}/{slug or 'candidate'}.py", "w")
        """,
        {"runs/*/*.py": ("save", "")},
    ),
    "a name made of several unknowns": (
        """
        from pathlib import Path
        def save(run, model):
            open(f"results/{run}_{model}.json", "w")
        def trend():
            return [each.read_text() for each in Path("results").glob("*.json")]
        """,
        {"results/*.json": ("save", "trend")},
    ),
    "paths outside the repository": (
        """
        from pathlib import Path
        def load():
            return open("/srv/keys.json"), (Path.home() / ".agent" / "log.txt").read_text()
        """,
        {"/srv/keys.json": ("", "load"), "~/.agent/log.txt": ("", "load")},
    ),
    "a script that reads itself": (
        """
        if __name__ == "__main__":
            print(open(__file__).read())
        """,
        {"./run.py": ("", "run.py")},
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_has_one_id(name, mapped):
    source, expected = FILES[name]

    assert stored(mapped(source)) == expected


def test_a_path_reaches_a_started_script_through_its_flag(mapped):
    report = mapped(
        {
            "tasks/sweep/launch.py": """
                import subprocess
                def launch(name):
                    subprocess.run(["python", "-m", "sweep.worker", "--output", f"runs/{name}/val.json"], check=True)
                    return open(f"runs/{name}/val.json").read()
                """,
            "tasks/sweep/worker.py": """
                import argparse
                def work():
                    parser = argparse.ArgumentParser()
                    parser.add_argument("--output")
                    open(parser.parse_args().output, "w").write("")
                """,
        }
    )

    assert stored(report) == {"runs/*/val.json": ("work", "launch")}
    assert actors(report, "starts", "tasks/sweep/worker.py") == {"tasks/sweep/launch.py::launch"}


def test_the_coverage_owns_up_to_paths_that_are_not_known(mapped):
    report = mapped("def copy():\n    open('out/copy.txt', 'w').write(open(input()).read())\n")

    assert stored(report) == {"out/copy.txt": ("copy", "")}
    assert report.coverage.notes == ("The graph lacks reads of files whose path is not known, at: run.py:2.",)


def test_the_json_lists_every_path_that_is_not_known(mapped):
    report = mapped("def load():\n" + "    open(input())\n" * 5)

    assert "under `unmapped`" in report.coverage.notes[0]
    assert json.loads(harnesscheck.render(report, "json"))["unmapped"] == [
        {"source": "run.py::load", "relation": "reads", "path": "run.py", "line": line} for line in range(2, 7)
    ]


def test_the_coverage_owns_up_to_files_with_no_name(mapped):
    report = mapped("def load(path):\n    return open(path), open('tasks.json')\n")

    assert report.coverage.notes == (
        "These files have no name in the code, so each may be one that another node stands for: `<load: path>`.",
    )


def test_one_flag_of_two_scripts_is_two_files(mapped):
    script = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--out')\nopen(p.parse_args().out, 'w')\n"

    assert set(stored(mapped({"a.py": script, "b.py": script}))) == {"<a.py --out>", "<b.py --out>"}


def test_a_claim_can_name_a_file_by_where_its_path_comes_from(tree):
    source = "import os\ndef save():\n    open(os.environ['STATE'], 'w')\ndef other():\n    pass\n"
    claims = "claims:\n" + "".join(f"  - writes: {{by: 'run.py::{by}', what: <$STATE>}}\n" for by in ("save", "other"))
    root = tree({"run.py": source, "claims.yaml": claims})

    assert [each.status for each in harnesscheck.review(root, claims=root / "claims.yaml").claims] == [
        "supported",
        "refuted",
    ]


SEARCH = """
    def validate_score(score, max_score):
        if score > max_score:
            raise ValueError(score)
    def print_summary(score, best_score):
        if score > best_score:
            print("improved")
    def oldest(runs):
        best = min(runs, key=lambda run: run.started)
        return best
    def winner(trials):
        best = max(trials, key=lambda trial: trial.score)
        return best
    def compare(new_score, old_score):
        improvement = new_score - old_score
        return {"significant": improvement > 0}
    def evolve(text, scores):
        significant = compare(*scores)["significant"]
        if significant:
            open("skill.md", "w").write(text)
    class Comparison:
        @property
        def candidate_better(self):
            if self.pass_rate_delta <= 0:
                return False
            return True
    """


def test_a_function_decides_when_scores_pick_keep_or_reject(mapped):
    nodes = mapped(SEARCH).graph.nodes

    assert {node.id: [each.test for each in node.decisions] for node in nodes if node.decisions} == {
        "run.py::winner": ["max(trials, key=...)"],
        "run.py::compare": ["improvement > 0"],
        "run.py::evolve": ["significant"],
        "run.py::Comparison.candidate_better": ["self.pass_rate_delta <= 0"],
    }


def test_the_map_opens_on_deciding_gates_however_many_checks_there_are(mapped):
    checks = "".join(f"def verify_{n}():\n    return open('task{n}.json').read() == ''\n" for n in range(40))
    page = harnesscheck.render(mapped({"checks.py": checks, "search.py": SEARCH}), "markdown")
    chart, _, table = page.partition("Where a candidate is accepted")

    assert "Comparison.candidate_better" in chart
    assert "self.pass_rate_delta <= 0" in table


def test_there_is_no_note_when_every_path_is_known(mapped):
    assert not mapped(LOOP).coverage.notes


def test_a_process_is_named_for_its_program_and_not_its_options(mapped):
    report = mapped(
        """
        import subprocess
        def line(effort):
            command = ["agent", "--print"]
            if effort:
                command.extend(["--effort", effort])
            return command
        def ask(effort):
            subprocess.run(line(effort), check=True)
        """
    )

    assert [node.id for node in report.graph.nodes if node.kind == "process"] == ["process:agent"]


def test_a_loaders_defaults_do_not_make_it_a_writer(mapped):
    report = mapped("""
        import json, os
        def load():
            if not os.path.exists("state/suite.json"):
                return {"tasks": [], "threshold": 0.8}
            return json.load(open("state/suite.json"))
        def grow(task):
            suite = load()
            suite["tasks"] = [task]
            json.dump(suite, open("state/suite.json", "w"))
        """)

    assert actors(report, "writes", "state/suite.json#tasks") == {"run.py::grow"}
    assert not actors(report, "writes", "state/suite.json#threshold")


@pytest.mark.parametrize(
    "packaging",
    [
        {"pyproject.toml": '[tool.poetry.scripts]\nbench = "bench.cli:start"\n'},
        {"setup.py": 'setup(entry_points={"console_scripts": ["bench = bench.cli:start"]})\n'},
    ],
    ids=["poetry", "setup.py"],
)
def test_an_installed_command_is_an_entry_point(mapped, packaging):
    report = mapped({**packaging, "bench/cli.py": "def start():\n    pass\n"})

    assert [node.id for node in report.graph.nodes if node.kind == "entry"] == ["bench/cli.py::start"]
