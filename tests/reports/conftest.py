import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from harnesscheck.cli import main
from harnesscheck.types.claims import ClaimResult, ClaimStatus
from harnesscheck.types.findings import Evidence, Finding, Level
from harnesscheck.types.graph import Edge, Graph, Node
from harnesscheck.types.records import QuoteResult, RecordResult
from harnesscheck.types.report import Coverage, Report, Skipped, Subject
from harnesscheck.types.results import Arm, ArmComparison, AssertionResult, Promise, Tally
from harnesscheck.types.suppressed import Suppressed

GATE = """\
import subprocess
import sys


def regression_gate():
    try:
        return subprocess.run(["pytest", "-q"]).returncode == 0
    except Exception:
        return True


if __name__ == "__main__":
    if not regression_gate():
        sys.exit(1)
"""


@pytest.fixture
def gate():
    """A script with one fault: a blocker, `fail-open`."""
    return GATE


@pytest.fixture
def run():
    return lambda *arguments, **options: CliRunner().invoke(main, list(map(str, arguments)), **options)


@pytest.fixture
def spawn():
    """Runs the command line in a process of its own."""

    def start(*arguments, env=(), **options):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | dict(env)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run([sys.executable, "-m", "harnesscheck", *map(str, arguments)], env=environment, **options)

    return start


@pytest.fixture(scope="session")
def program():
    """Finds a program that pip does not install. CI requires it; elsewhere its tests are skipped."""

    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if not found:
            (pytest.fail if os.environ.get("HARNESSCHECK_REQUIRE_TOOLS") else pytest.skip)(f"{names[0]} is not on PATH")
        return found

    return find


@pytest.fixture
def full_report():
    """A report with every part. `text` is added to everything that could have come from the target."""

    def build(text=""):
        gate, suite = f"gate{text}.py", f"state/suite{text}.json"
        admit, load, save = f"{gate}::admit", f"{gate}::load", "setup.py::save"
        fallback = Evidence(gate, 12, 13, f"an error becomes `True`{text}", f"except OSError:\n    return True{text}")
        decision = Evidence(gate, 30, 30, "the change is admitted", "if admit(change):")
        omission = Evidence("setup.py", 8, 8, "does not pass `dataset`", "runner = Runner(model)")
        blocker = Finding(Level.BLOCKER, f"The gate passes on an error{text}", (fallback, decision), rule="fail-open")
        limit = Finding(
            Level.LIMIT,
            "The baseline can run another dataset",
            (omission,),
            withhold=f"that the scores compare{text}",
            holds=f"the defaults agree{text}",
            rule="unforwarded-setting",
            records=(f"RT-gate{text}",),
        )
        nodes = (
            Node("setup.py", "entry", "setup.py", 1, 20),
            Node(save, "function", "setup.py", 5, 10),
            Node(admit, "function", gate, 10, 15, guard=True),
            Node(load, "function", gate, 3, 6),
            Node(suite, "file"),
            Node(f"{suite}#tasks", "field"),
            Node(f"env:MODEL{text}", "env"),
        )
        edges = (
            Edge("setup.py", save, "calls", "setup.py", 20),
            Edge(save, f"{suite}#tasks", "writes", "setup.py", 9),
            Edge(save, f"env:MODEL{text}", "reads", "setup.py", 6),
            Edge(suite, f"{suite}#tasks", "contains", "setup.py", 9),
            Edge(load, f"{suite}#tasks", "reads", gate, 5),
            Edge(admit, load, "calls", gate, 11),
        )
        arms = (Arm(f"with_skill{text}", 2, 4, 7, 8, 1200, 4), Arm("baseline", 2, 4, 3, 8))
        assertion = AssertionResult(f"eval-1{text}", f"cites a source{text}", "separates", (Tally(2, 2), Tally(0, 2)))
        return Report(
            "review",
            Subject(f"harness{text}", "a1" * 20, "https://example.com/team/harness", "evals/"),
            Coverage(
                2, 60, (Skipped(f"old{text}.py", f"not Python 3{text}"),), (("tests", 4),), (), (f"A note{text}.",)
            ),
            (blocker, limit),
            records=(RecordResult(f"RT-gate{text}", "broken"),),
            quotes=(QuoteResult(f"runtime{text}.md", 7, gate, "missing"),),
            claims=(ClaimResult(f"guards admit{text}", ClaimStatus.REFUTED, f"a way round{text}", (fallback,)),),
            graph=Graph(nodes, edges),
            comparisons=(ArmComparison(f"iteration-2{text}", arms, (assertion,), f"It gains 50 points{text}."),),
            promises=(Promise(f"Every change is gated{text}", Evidence(f"README{text}.md", 3, 3), "guarantee"),),
            suppressed=(Suppressed(limit, "comment", f"on purpose{text}"),),
        )

    return build


@pytest.fixture
def hostile():
    return (
        " <script>alert(1)</script></pre><img src=x onerror=alert(2)> ``` | \\| [bold red]x[/] [a](http://example.com)"
        ' **b** "q" %0A {0} @team \x1b[31m\x9b\u202e\r\n::error::boom\n# heading ##[error]boom\udcff'
    )
