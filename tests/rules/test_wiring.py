"""Settings, calls and imports in their other forms, each beside its nearest correct form."""

import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

RULES = [built_in()[name] for name in ("unforwarded-setting", "dead-setting", "broken-call")]
EVALUATE = """
def evaluate(agent, model="small", dataset="v1", verbose=False):
    return agent.run(model, dataset, verbose)
"""
PARSER = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--model")
parser.add_argument("--dataset")
args = parser.parse_args()
"""

# A template whose files start at `#: path`, what makes it faulty, and each thing that makes it correct.
UNFORWARDED = {
    "flags": (
        EVALUATE + PARSER + "evaluate(new, args.model, args.dataset)\nevaluate(old, args.modelHOLE)",
        "",
        ", args.dataset",
        ", dataset='fixed'",
        ", *rest",
    ),
    "held in variables": (
        EVALUATE + PARSER + "m = args.model\nd = args.dataset or 'v1'\nevaluate(a, m, d)\nevaluate(b, mHOLE)",
        "",
        ", d",
    ),
    "beside a shared dictionary": (
        EVALUATE + PARSER + "both = dict(model=args.model)\nevaluate(a, dataset=args.dataset, **both)\nHOLE",
        "evaluate(b, **both)",
        "both['dataset'] = args.dataset\nevaluate(b, **both)",
        "complete(both)\nevaluate(b, **both)",
    ),
    "a typed configuration, in two files": (
        EVALUATE
        + """
from pydantic import BaseModel
class RunConfig(BaseModel):
    model: str
    dataset: str = "v1"
def gate(config: RunConfig):
    return evaluate(new, model=config.model, dataset=config.dataset)
#: baseline.py
from run import RunConfig, evaluate
def baseline(settings: RunConfig):
    return evaluate(old, model=settings.modelHOLE)
""",
        "",
        ", dataset=settings.dataset",
    ),
    "attributes of self": (
        EVALUATE
        + """
class Search:
    def __init__(self, model, dataset):
        self.model, self.dataset = model, dataset
    def candidate(self, agent):
        return evaluate(agent, model=self.model, dataset=self.dataset)
    def baseline(self, agent):
        return evaluate(agent, model=self.modelHOLE)
""",
        "",
        ", dataset=self.dataset",
    ),
    "the environment": (
        EVALUATE
        + "import os\nDATA = os.getenv('DATA')\ndef a():\n evaluate(x, dataset=DATA)\ndef b():\n evaluate(yHOLE)",
        "",
        ", dataset=DATA",
    ),
    "a click option": (
        EVALUATE
        + """
import click
@click.command()
@click.option("--dataset")
def main(dataset):
    print(evaluate(new, dataset=dataset) - evaluate(oldHOLE))
""",
        "",
        ", dataset=dataset",
    ),
    "a field of a dataclass": (
        PARSER
        + """
from dataclasses import dataclass
@dataclass
class Job:
    model: str
    dataset: str = "v1"
submit(Job(args.model, args.dataset), Job(args.modelHOLE))
""",
        "",
        ", args.dataset",
    ),
    "not for presentation": (
        EVALUATE
        + """
def compare(cfg):
    evaluate(a, model=cfg["model"], HOLE=cfg["HOLE"])
    evaluate(b, model=cfg["model"])
""",
        "dataset",
        "verbose",
    ),
    "the callee may look it up": (
        """
def evaluate(model, dataset=None):
    return run(model, dataset or HOLE)
def compare(cfg):
    return evaluate(cfg["model"], cfg["dataset"]), evaluate(cfg["model"])
""",
        "'v1'",
        "load_config()['dataset']",
    ),
    "recursion": (
        """
def judge(answer, model, rubric=None, votes=1):
    if isinstance(answer, list):
        return [judge(each, model, votes=votesHOLE) for each in answer]
    return ask(model, answer, rubric)
def grade(answer, model, rubric):
    return judge(answer, model, rubric)
""",
        "",
        ", rubric=rubric",
    ),
    "a long twin": (
        """
import typer
def run_evaluation(a, b, c, d, e, tests_from=None):
    return go(a, b, c, d, e, tests_from)
def run(tests_from: str = typer.Option(None)):
    run_evaluation(1, 2, 3, 4, 5, tests_from)
def regrade():
    run_evaluation(1, 2, 3, 4, 5HOLE)
""",
        "",
        ", stored('tests_from')",
    ),
    "a literal beside an unread attribute": (
        """
class Match:
    def __init__(self, max_tokens=500):
        self.max_tokens = max_tokens
    def sample(self, prompt):
        return complete(prompt, max_tokens=HOLE)
""",
        "100",
        "self.max_tokens",
    ),
    "overwritten": ("def shuffle(rows, seed=0):\n    seed = HOLE\n    return mix(rows, seed)", "42", "seed or 42"),
    "a remote twin": (
        """
def evaluate(a, b, c, d, e, f, g, h, local=False, strict=True):
    if not local:
        return service.call(a=a, b=b, c=c, d=d, e=e, f=f, g=g, h=hHOLE)
    return check(a, b, c, d, e, f, g, h, strict)
""",
        "",
        ", strict=strict",
    ),
}
DEAD = {
    "a flag that is only logged": (PARSER + "run(args.model)\nHOLE(args.dataset)", "print", "load", "warnings.warn"),
    "a flag that reaches a helper": (
        "from work import go" + PARSER + "go(args)\n#: work.py\ndef go(options):\n    return run(options.model, HOLE)",
        "'v1'",
        "options.dataset",
        "getattr(options, 'dataset', None)",
        "getattr(options, name)",
        "options.__dict__",
        "options",
    ),
    "flags kept on an object": (
        PARSER
        + """
class App:
    def __init__(self, args):
        self.args = args
    def go(self):
        return run(self.args.model, HOLE)
App(args).go()
""",
        "0",
        "self.args.dataset",
    ),
    "a click option": (
        "import click\n@click.command()\n@click.option('--seed')\ndef main(seed):\n    HOLE",
        "run()",
        "run(seed)",
        "run(**locals())",
        "del seed",
        "run(lambda: seed)",
        "run(click.get_current_context().params)",
    ),
    "a dictionary that is thrown away": (
        """
def options(cap=None):
    result = {}
    caps = {}
    if cap is not None:
        caps["cpu"] = cap
    return HOLE
""",
        "result",
        "caps",
        "{**result, **caps}",
    ),
    "an environment variable": (
        "import os\ndef client():\n    url = os.getenv('JUDGE_URL')\n    return connect(HOLE)",
        "",
        "url",
    ),
    "a key that is looked up and forgotten": (
        "def sample(config):\n    heat = config.get('temperature')\n    return complete(HOLE)",
        "",
        "heat",
    ),
    "a table of defaults": (
        """
DEFAULTS = {"a": 1, "b": 2, "c": 3, "test_fraction": 0.2}
def go(cfg):
    return run(cfg["a"], cfg["b"], cfg.get("c"), HOLE)
""",
        "0.2",
        "cfg['test_fraction']",
    ),
    "a pydantic field": (
        """
from pydantic import BaseModel, Field
class JudgeConfig(BaseModel):
    name: str
    votes: int = Field(default=3)
def judge(config: JudgeConfig):
    return ask(config.name, HOLE)
""",
        "3",
        "config.votes",
        "config.model_dump()",
    ),
    "an attribute that a library base may read": (
        """
import library
class Agent(HOLE):
    def __init__(self, retries=3):
        self.retries = retries
    def go(self):
        return run()
""",
        "object",
        "library.Base",
    ),
    "gathered and never passed": (
        "def ask(text, temperature=0.0):\n    sampling = {'temperature': temperature}\n    return chat(textHOLE)",
        "",
        ", **sampling",
    ),
    "checked and never applied": (
        "class A:\n def __init__(self, trials=3):\n  if trials < 1:\n   raise ValueError\n  self.trials = trials\n"
        " def go(self):\n  return run(HOLE)",
        "",
        "self.trials",
    ),
    "a key of the shipped file": (
        "import yaml\nraw = yaml.safe_load(open('run.yaml'))\nrun(raw['model'], raw['split']HOLE)\n"
        "#: run.yaml\nmodel: small\nsplit: dev\npatience: 3",
        "",
        ", raw['patience']",
        ", raw",
    ),
    "swallowed by kwargs": (
        PARSER + "def load(model, **kwargs):\n    return fetch(modelHOLE)\nload(args.model, dataset=args.dataset)",
        "",
        ", **kwargs",
    ),
}
SCORE = "def score(answer, gold, *, strict=False):\n    return answer == gold\n"
BROKEN = {
    "too few": (SCORE + "score(HOLE)", "1", "1, 2", "*pair", "1, **rest"),
    "too many": (SCORE + "score(1, 2, HOLE)", "True", "strict=True"),
    "twice": (SCORE + "score(1, 2, HOLE=3)", "gold", "strict"),
    "decorated": ("HOLE\n" + SCORE + "score(1)", "", "@inject"),
    "probed": (SCORE + "try:\n    score(1)\nexcept HOLE:\n    pass", "KeyError", "TypeError"),
    "an inherited method": (
        "class A:\n    def run(self, task): ...\nclass B(HOLE):\n    def go(self):\n        self.run()",
        "A",
        "library.Mixin, A",
    ),
    "an override may accept it": (
        "class A:\n def run(self): ...\n def go(self):\n  self.run(1)\nclass B(A):\n def HOLE(self, n): ...",
        "other",
        "run",
    ),
    "narrowed": (
        "class A:\n    def run(self): ...\ndef go(a: A):\n    if HOLE:\n        a.run(1)",
        "ready()",
        "isinstance(a, Other)",
    ),
    "a class from a table": (
        "class A:\n    def run(self): ...\nTABLE = {'a': A, **plugins()}\nHOLE().run(1)",
        "A",
        "TABLE[name]",
    ),
    "a member of a module": ("import judges\njudges.HOLE(1, 2)\n#: judges.py\n" + SCORE, "grade", "score"),
    "a module that makes its names": (
        "from judges import grade\n#: judges.py\n" + SCORE + "HOLE",
        "",
        "def __getattr__(name): ...",
        "from library import *",
        "globals().update(table)",
    ),
    "a placeholder": ("HOLE\nfrom agent import Agent\n#: agent.py\n# Empty.", "", "copy(template, root / 'agent.py')"),
    "a module that is not checked in": (
        "from pkg.keys import KEY\n#: pkg/__init__.py\n\n#: HOLE\nkeys.py",
        "notes.txt",
        ".gitignore",
        "pkg/keys.pyx",
    ),
    "a neighbour that is named after a library": (
        "\n#: pkg/__init__.py\n\n#: pkg/apis/openai.py\nx = 1\n#: pkg/apis/batch.py\nfrom HOLE import OpenAI",
        ".openai",
        "openai",
    ),
}
CASES = [
    pytest.param(rule, *form[:2], form[2:], id=f"{rule}: {title}")
    for rule, forms in (("unforwarded-setting", UNFORWARDED), ("dead-setting", DEAD), ("broken-call", BROKEN))
    for title, form in forms.items()
]


def findings(tree, template, filling, name="harness"):
    parts = f"run.py\n{textwrap.dedent(template)}\n".replace("HOLE", filling).split("\n#: ")
    report = harnesscheck.review(tree(dict(part.partition("\n")[::2] for part in parts), name), rules=RULES)
    assert not report.coverage.skipped
    return report.findings


@pytest.mark.parametrize(("rule", "template", "faulty", "correct"), CASES)
def test_the_fault_is_found_once_and_its_twins_are_quiet(tree, rule, template, faulty, correct):
    assert [finding.rule for finding in findings(tree, template, faulty)] == [rule]
    for number, filling in enumerate(correct):
        assert not findings(tree, template, filling, f"twin{number}"), filling


def test_omitting_calls_are_one_finding_that_names_the_setting(tree):
    source = """
        import yaml
        def evaluate(model, dataset="v1"):
            return run(model, dataset)
        cfg = yaml.safe_load(open("run.yaml"))
        evaluate(cfg["model"])
        evaluate(model=cfg["model"])
        evaluate(cfg["model"], cfg.get("dataset", "v1"))
        """
    (finding,) = findings(tree, source, "")

    assert [step.line for step in finding.evidence] == [6, 7, 8, 3]
    assert finding.subjects == ("dataset", "run.yaml#dataset")
    assert '"v1"' in finding.holds


def test_a_flag_of_another_parser_is_not_at_hand(tree):
    source = """
        import argparse
        def evaluate(model, dataset="v1"):
            return run(model, dataset)
        def handler(args):
            evaluate(args.model, args.dataset)
        parser = argparse.ArgumentParser()
        parser.add_argument("--model")
        evaluate(parser.parse_args().model)
        """
    assert not findings(tree, source, "")
