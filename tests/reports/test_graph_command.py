import json

import pytest

SETUP = """\
import json

def save():
    with open("state/suite.json", "w") as file:
        json.dump({"tasks": [], "owner": "me"}, file)

if __name__ == "__main__":
    save()
"""
GATE = """\
import json
import os

def load():
    with open("state/suite.json") as file:
        return json.load(file)["tasks"]

def model():
    return os.environ["MODEL"]
"""


@pytest.fixture
def root(tree):
    return tree({"setup.py": SETUP, "gate.py": GATE})


def test_json_says_who_writes_and_reads_a_field(root, run):
    graph = json.loads(run("graph", root, "--format", "json").stdout)

    assert {"id": "env:MODEL", "kind": "env"} in [{"id": n["id"], "kind": n["kind"]} for n in graph["nodes"]]
    read = {"source": "gate.py::load", "target": "state/suite.json#tasks", "relation": "reads"}
    assert read | {"path": "gate.py", "line": 6} in graph["edges"]


def test_around_a_node(root, run):
    def ids(*arguments):
        return {node["id"] for node in json.loads(run("graph", root, *arguments, "--format", "json").stdout)["nodes"]}

    near = {"state/suite.json", "state/suite.json#tasks", "setup.py::save", "gate.py::load"}
    assert ids("state/suite.json#tasks") == near
    assert ids("state/suite.json") == near | {"state/suite.json#owner"}
    assert "setup.py" in ids("state/suite.json#tasks", "--depth", "2")


@pytest.mark.parametrize(("typed", "meant"), [("state/suite.jsn", "state/suite.json"), ("load", "gate.py::load")])
def test_a_misspelt_node_gets_a_suggestion(typed, meant, root, run):
    result = run("graph", root, typed)

    assert result.exit_code == 2 and f"Did you mean `{meant}`" in result.stderr


@pytest.mark.parametrize("form", ["terminal", "json", "dot", "mermaid", "markdown", "html"])
def test_every_format_draws_it_and_owns_up_to_an_unread_file(form, root, run):
    (root / "old.py").write_text("print 'hi'")

    result = run("graph", root, "--format", form)

    assert result.exit_code == 3
    assert "state/suite.json" in result.stdout and "gate.py::load" in result.stdout
    assert "No blocker" not in result.output
