import pytest

APP = """
    import argparse, json, os, shutil, subprocess
    from dataclasses import dataclass
    from openai import OpenAI

    SUITE = "state/suite.json"
    MODEL = os.getenv("AGENT_MODEL")
    NOTE = "def retired(): open('state/old.json')"  # leakage_gate

    @dataclass
    class Options:
        patience: int = 3

    def load(path):
        with open(path) as file:
            return json.load(file)

    def save(tasks):
        with open(SUITE, "w") as file:
            json.dump({"tasks": tasks, "threshold": 0.8}, file)

    def admit():
        return len(load(SUITE)["tasks"]) > 3

    def answers():
        return load("data/test.json")["answers"]

    def propose(hints):
        return OpenAI().chat.completions.create(model=MODEL, messages=[{"content": f"{hints}"}])

    def remember():
        save(answers())

    def revise():
        propose(load(SUITE)["tasks"])

    def commit():
        subprocess.run(["git", "commit", "-am", "edit"], check=True)
        shutil.rmtree("scratch")

    def show(path):
        print(open(path).read())

    def later(step):
        step()

    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--profile", choices=["plain", "skills"])
        args = parser.parse_args()
        if admit() and load("config.json").get("scope_mode") == args.profile:
            commit()
"""
CASES = {
    "supported": [
        "exists: app.py::admit",
        "exists: app.py::SUITE",
        "exists: app.py::Options.patience",
        "exists: scope_mode",
        "exists: skills",
        "exists: 'flag:app.py:--profile=skills'",
        "exists: 'state/suite.json#threshold'",
        "exists: 'env:AGENT_MODEL'",
        "not: {exists: '*Harbor*'}",
        "reads: {by: app.py::main, what: 'state/suite.json#tasks'}",
        "reads: {by: app.py::load, what: state/suite.json}",
        "reads: {by: app.py::propose, what: 'env:AGENT_MODEL'}",
        "reads: {by: app.py, what: 'flag:app.py:--profile'}",
        "writes: {by: app.py::remember, what: state/}",
        "writes: {by: app.py::save, what: 'state/suite.json#threshold'}",
        "calls: {by: app.py::main, what: app.py::load}",
        "calls: {by: app.py::main, what: 'process:git commit'}",
        "calls: {by: app.py::main, what: 'library:shutil.rmtree'}",
        "calls: {by: app.py::revise, what: 'model:*'}",
        "not: {reads: {by: app.py::admit, what: data/test.json}}",
        "not: {writes: {by: app.py::admit, what: state/suite.json}}",
        "not: {calls: {by: app.py::admit, what: app.py::commit}}",
        "guards: {guard: app.py::admit, effect: 'process:git commit'}",
        "precedes: {first: reads state/suite.json, then: app.py::commit}",
        "flows: {from: 'data/test.json#answers', to: 'state/suite.json#tasks'}",
        "flows: {from: data/test.json, to: 'model:*'}",
        "flows: {from: app.py::answers, to: app.py::save.tasks}",
        "not: {flows: {from: config.json, to: app.py::propose}}",
    ],
    "refuted": [
        "exists: app.py::retired",
        "exists: leakage_gate",
        "exists: state/old.json",
        "exists: 'flag:app.py:--profile=fast'",
        "reads: {by: app.py::admit, what: 'state/suite.json#threshold'}",
        "reads: {by: app.py::admit, what: data/test.json}",
        "reads: {by: app.py::commit, what: data/test.json}",
        "writes: {by: app.py::admit, what: state/suite.json}",
        "writes: {by: app.py::answers, what: 'state/suite.json#tasks'}",
        "calls: {by: app.py::main, what: 'process:git push'}",
        "calls: {by: app.py::admit, what: app.py::commit}",
        "not: {reads: {by: app.py::remember, what: data/test.json}}",
        "not: {flows: {from: data/test.json, to: 'model:*'}}",
        "flows: {from: data/test.json, to: 'state/suite.json#threshold'}",
        # What has gone is no more a pass for being denied.
        "not: {calls: {by: app.py::gone, what: app.py::commit}}",
        "not: {reads: {by: app.py::admit, what: data/tset.json}}",
        "not: {reads: {by: app.py::admit, what: 'state/suite.json#taks'}}",
    ],
    "undetermined": [
        "not: {reads: {by: app.py::commit, what: data/test.json}}",
        "not: {reads: {by: app.py::show, what: data/test.json}}",
        "not: {calls: {by: app.py::later, what: app.py::commit}}",
    ],
}


@pytest.mark.parametrize(("claim", "status"), [(claim, status) for status, claims in CASES.items() for claim in claims])
def test_predicate(decide, claim, status):
    result = decide(claim, APP)
    assert result.status == status, result.reason


@pytest.mark.parametrize(
    "body",
    [
        "STEPS[name]()",
        "globals()[name]()",
        "name.archive()",
        "sqlite3.connect('state/runs.db')",
    ],
)
def test_what_is_not_resolved_leaves_a_claim_and_its_denial_undetermined(decide, body):
    source = f"""
        import sqlite3

        class Store:
            def archive(self):
                open("state/runs.db", "w")

        def keep():
            open("state/runs.db", "w")

        STEPS = dict(keep=keep)

        def run(name):
            {body}
    """
    claim = "writes: {by: app.py::run, what: state/runs.db}"
    assert decide(claim, source).status == decide(f"not: {{{claim}}}", source).status == "undetermined"


def test_a_file_that_does_not_parse_hides_what_it_defines(decide):
    files = {"app.py": "def run(): ...", "broken.py": "def ("}
    assert decide("not: {exists: leak}", files).status == "undetermined"
    assert decide("exists: broken.py::leak", files).status == "undetermined"


@pytest.mark.parametrize(
    ("call", "status"), [("store.archive()", "undetermined"), ("keep()", "undetermined"), ("store.count()", "refuted")]
)
def test_a_file_that_does_not_parse_matters_only_to_calls_that_it_could_answer(decide, call, status):
    app = f"""
        import argparse
        from broken import archive as keep
        def save(): open("runs.db", "w")
        def count(): ...
        def run(store): {call}
    """
    files = {"app.py": app, "broken.py": "def archive(:"}
    assert decide("writes: {by: app.py::run, what: runs.db}", files).status == status
    assert decide("exists: 'flag:app.py:--split'", files).status == "refuted"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("getattr(self, name)()", "undetermined"),
        ("getattr(other, name)()", "undetermined"),
        ("importlib.import_module(name).archive()", "undetermined"),
        ("getattr(importlib.import_module(other), name)()", "undetermined"),
        ("eval(name)", "undetermined"),
        ("exec(name, {})", "refuted"),
        ("getattr(math, name)()", "refuted"),
        ("getattr(Clock(), name)()", "refuted"),
        ("importlib.import_module(name).greet()", "refuted"),
    ],
)
def test_a_call_named_at_run_time_is_narrowed_by_what_it_looks_in(decide, body, status):
    source = f"""
        import importlib, math

        class Clock:
            def now(self): ...

        class Store:
            def archive(self):
                open("runs.db", "w")

            def run(self, name, other):
                {body}
    """
    for claim in (
        "writes: {by: app.py::Store.run, what: runs.db}",
        "calls: {by: app.py::Store.run, what: app.py::Store.archive}",
    ):
        assert decide(claim, source).status == status
        assert decide(f"not: {{{claim}}}", source).status == "undetermined"


@pytest.mark.parametrize(
    ("body", "denial"), [("os.remove(LOG)", "undetermined"), ("re.sub('a', 'b', LOG)", "supported")]
)
def test_handling_a_files_name_is_not_writing_it(decide, body, denial):
    source = f"import os, re\nLOG = 'run.log'\ndef save(): open(LOG, 'w')\ndef tidy(): {body}"
    claim = "writes: {by: app.py::tidy, what: run.log}"
    assert decide(claim, source).status == "refuted"
    assert decide(f"not: {{{claim}}}", source).status == denial


@pytest.mark.parametrize(("other", "status"), [("notes.md", "supported"), ("README.md", "undetermined")])
def test_a_file_in_an_unknown_folder_is_not_taken_for_one_of_several_namesakes(decide, other, status):
    app = "def scaffold(folder): open(f'{folder}/README.md', 'w')"
    assert decide("writes: {by: app.py::scaffold, what: runs/README.md}", {"app.py": app, other: ""}).status == status


def test_a_moved_function_is_found_through_its_import(decide):
    files = {"app.py": "from steps import admit\ndef main(): admit()", "steps.py": "def admit(): ..."}
    assert decide("calls: {by: app.py::main, what: app.py::admit}", files).status == "supported"


def test_code_under_tests_is_analysed_when_a_claim_names_it(decide):
    files = {"app.py": "def admit(): ...", "tests/test_app.py": "from app import admit\ndef test_it(): admit()"}
    assert decide("calls: {by: tests/test_app.py, what: app.py::admit}", files).status == "supported"


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("Runner(dataset=config['dataset'])", "supported"),
        ("Runner(config.get('dataset', 'v2'))", "supported"),
        ("Runner(**{'dataset': config['dataset']})", "supported"),
        ("Runner()  # dataset=config['dataset']", "refuted"),
        ("Runner(dataset='v2')", "refuted"),
        ("Runner(dataset=config['model'])", "refuted"),
        ("Runner(*config)", "undetermined"),
    ],
)
def test_forwards(decide, call, status):
    source = f"""
        import json

        class Runner:
            def __init__(self, dataset="v2"): ...

        def main():
            config = json.load(open("config.json"))
            Runner(dataset=config["dataset"])
            {call}
    """
    assert decide("forwards: {setting: dataset, to: app.py::Runner}", source).status == status


@pytest.mark.parametrize(
    ("readme", "status"),
    [
        ("It has **4 checks**,\nall `gated`.", "supported"),
        ("It has 24 checks, all gated.", "refuted"),
        ("<!-- 4 checks, all gated -->", "refuted"),
    ],
)
def test_the_sentence_must_be_there_for_a_reader(decide, readme, status):
    claim = "says: {in: README.md, text: '4 checks, all gated'}, exists: app.py"
    assert decide(claim, {"app.py": "", "README.md": readme}).status == status


def test_a_misspelt_symbol_gets_a_suggestion(decide):
    assert "Did you mean `app.py::admit`?" in decide("calls: {by: app.py::admti, what: app.py::load}", APP).reason
