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
parser.add_argument("--dataset", help="What to run on")
args = parser.parse_args()
"""

# A template whose files start at `#: path`, what makes it faulty, and each thing that makes it correct.
UNFORWARDED = {
    "flags": (
        EVALUATE + PARSER + "evaluate(new, args.model, args.dataset)\nevaluate(old, args.modelHOLE)",
        "",
        ", args.dataset",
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
    "a copy of a long call": (
        """
import typer
def run_evaluation(a, b, c, d, e, f, g, h, i, j, tests_from=None):
    return go(a, b, c, d, e, f, g, h, i, j, tests_from)
def run(tests_from: str = typer.Option(None)):
    run_evaluation(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, tests_from)
def regrade():
    run_evaluation(1, 2, 3, 4, 5, 6, 7, 8, 9, 10HOLE)
""",
        "",
        ", stored('tests_from')",
    ),
    "a re-scoring, where the default is one way among several": (
        """
def evaluate(a, b, c, d, e, mode=HOLE):
    return go(a, b, c, d, e, mode)
def run(mode):
    evaluate(1, 2, 3, 4, 5, mode)
def rescore():
    for stored in runs():
        evaluate(stored, 2, 3, 4, 5)
""",
        "Mode.TEXT",
        "None",
    ),
    "not where the caller applies it": (
        EVALUATE
        + """
import yaml
def gate(cfg):
    evaluate(new, cfg["model"], cfg["dataset"])
def baseline(cfg):
    evaluate(old, cfg["model"])
    HOLE
cfg = yaml.safe_load(open("run.yaml"))
gate(cfg), baseline(cfg)
""",
        "",
        "keep_only(cfg['dataset'])",
    ),
    "though another arm has a use for it": (
        EVALUATE
        + """
import yaml
def gate(cfg):
    evaluate(new, cfg["model"], cfg["dataset"])
def baseline(cfg):
    if cfg["remote"]:
        submit(cfg["dataset"])
    else:
        evaluate(old, cfg["model"]HOLE)
cfg = yaml.safe_load(open("run.yaml"))
gate(cfg), baseline(cfg)
""",
        "",
        ", cfg['dataset']",
    ),
    "not the flag of another subcommand": (
        EVALUATE
        + PARSER
        + """
def gate(args):
    evaluate(new, args.model, args.dataset)
def baseline(args):
    evaluate(old, args.model)
gate(args), baseline(args)
HOLE
""",
        "",
        "parser.add_subparsers().add_parser('baseline')",
    ),
    "a lesser setting, and not for a helper": (
        (EVALUATE + PARSER + "evaluate(a, args.model, args.dataset)\nevaluate(b, args.model)")
        .replace("evaluate", "HOLE")
        .replace("dataset", "rounds"),
        "score",
        "describe",
    ),
    "a global configuration, whatever the callee is called": (
        """
import yaml
cfg = yaml.safe_load(open("run.yaml"))
def fetch(dataset="v1"):
    return read(dataset)
def before():
    return fetch(HOLE)
def after():
    return fetch(dataset=cfg["dataset"])
""",
        "",
        "cfg['dataset']",
    ),
    "the caller's own parameter": (
        "def play(agent, seed=0):\n return agent.go(seed)\ndef compare(seed):\n return play(a, seed) - play(bHOLE)",
        "",
        ", seed",
    ),
    "a limit, and not the length of a page": (
        "def HOLE(path, limit=9):\n return read(path, limit)\ndef go(limit):\n return HOLE(a, limit), HOLE(b)",
        "load",
        "search",
    ),
    "a call of a library": (
        "def go(split):\n    return bench.load(a, split=split), bench.load(bHOLE",
        ")",
        ", split=split)",
        ")[split]",
        ", **rest)",
    ),
    "a literal for an unused parameter": (
        "def load(name, split):\n    return fetch(name, split=HOLE)",
        "'test'",
        "split",
    ),
    "a literal for an unused flag": (PARSER + "run(args.dataset)\nask(model=HOLE)", "'large'", "args.model"),
    "a literal for an unused option of the object": (
        "class A:\n def __init__(self, model='s'):\n  self.model = model\n def go(self):\n  ask(model=HOLE)",
        "'large'",
        "self.model",
    ),
    "not where the flag has one choice": (
        PARSER.replace('help="What to run on"', "choices=HOLE") + "run(args.model, args.dataset)\nload(dataset='a')",
        "['a', 'b']",
        "['a']",
    ),
    "not in a record": ("def go(model):\n    return HOLE(a, model=model), HOLE(b)", "complete", "Step"),
    "a literal seed": ("import random\ndef pick(seed):\n    return random.Random(HOLE).random()", "42", "seed"),
    "a literal split for one of two agents": (
        "def measure(agent, split):\n return agent.go(split)\n"
        "def compare(split):\n return measure(old, split) - measure(HOLE)",
        "new, 'test'",
        "new, split",
        "old, 'train'",
    ),
    "the default again, and not a second split": (
        "def go(split='test'):\n    return run(load_tasks(split=split), load_answers(split=HOLE))",
        "'test'",
        "'train'",
    ),
    "a command line": (
        PARSER
        + "import subprocess\nprepare(args.dataset)\n"
        + "subprocess.run(['python', 'worker.py', '--model', args.modelHOLE])"
        + f"\n#: worker.py{PARSER}sample(args.model, args.dataset)",
        "",
        ", '--dataset', args.dataset",
        ", *rest",
    ),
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
        "import click\n@click.command()\n@click.option('--seed', help='For sampling')\ndef main(seed):\n    HOLE",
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
    def __init__(self, seed=3):
        self.seed = seed
    def go(self):
        return run()
""",
        "object",
        "library.Base",
    ),
    "checked and never applied": (
        "class A:\n def __init__(self, trials=3):\n  if trials < 1:\n   raise ValueError\n  self.trials = trials\n"
        " def go(self):\n  return run(HOLE)",
        "",
        "self.trials",
    ),
    "a variable that another file asks for by name": (
        "import os\nJUDGE_URL = os.getenv('JUDGE_URL')\n#: README.md\nSet JUDGE_URL.\n#: use.py\nconnect(HOLE)",
        "",
        "getattr(config, 'JUDGE_URL', None)",
    ),
    "a variable that a script applies": (
        "import os\ndef main():\n limit = os.getenv('TIME_LIMIT')\n run()\n#: go.sh\nHOLE python run.py",
        "TIME_LIMIT=5",
        'timeout "${TIME_LIMIT}"',
    ),
    "a switch, and not a fact": (
        "from pydantic import BaseModel\nclass RunConfig(BaseModel):\n name: str\n HOLE: bool = True\n"
        "def go(config: RunConfig):\n run(config.name)",
        "enable_tools",
        "supports_tools",
    ),
    "a flag that is explained": (
        PARSER.replace('help="What to run on"', "HOLE").replace("dataset", "flavour") + "run(args.model)",
        "choices=['a', 'b']",
        "choices=['a'], help='Which one'",
        "default='a'",
    ),
    "a flag that a script passes": (
        PARSER.replace('dataset", help="What to run on', "flavour") + "run(args.model)\n#: go.sh\npython HOLE b",
        "run.py --flavour",
        "run.py --flavour-size",
        "other.py --flavour",
    ),
    "a flag that shapes results, with no help": (
        PARSER + "parser.add_argument('--HOLE')\nrun(args.model, args.dataset)",
        "temperature",
        "flavour",
    ),
    "a flag that only makes a folder": (
        PARSER + "parser.add_argument('--out')\nos.makedirs(args.out)\nrun(args.model, args.dataset, HOLE)",
        "'results'",
        "args.out",
    ),
    "a variable that is only logged": (
        "import os\nSEED = os.environ.get('EVAL_SEED', '0')\nprint(SEED)\nrun(HOLE)",
        "",
        "SEED",
        "os.environ['EVAL_SEED']",
    ),
    "a key that is only logged": (
        "import json\ncfg = json.load(open('config.json'))\ntrials = cfg['trials']\nprint('trials', trials)\nrun(HOLE)",
        "",
        "trials",
    ),
    "a key of a shipped file": (
        "import yaml\ncfg = yaml.safe_load(open('config.yaml'))\nrun(cfg['model'], HOLE)\n"
        "#: config.yaml\nmodel: small\ntemperature: 0.5",
        "0",
        "cfg['temperature']",
        "**cfg",
    ),
    "an option of a public function": (
        "def HOLE(prompt, temperature=0.0):\n    return ask(prompt)\nHOLE('a', temperature=0.7)",
        "generate",
        "_generate",
    ),
    "a field that a page names": (
        "from dataclasses import dataclass\n@dataclass\nclass RunConfig:\n name: str\n patience: int = 3\n"
        "def go(config: RunConfig):\n run(config.name)\n#: README.md\nSet HOLE.",
        "patience",
        "name",
    ),
    "an option that a caller sets": (
        "class A:\n def __init__(self, group=0):\n  self.group = group\n def go(self):\n  run()\nA(HOLE).go()",
        "group=2",
        "",
    ),
    "an option with a literal in its place": (
        "class A:\n def __init__(self, max_tokens=500):\n  self.max_tokens = max_tokens\n"
        " def go(self):\n  complete(max_tokens=HOLE)",
        "100",
        "self.max_tokens",
    ),
    "not of a mock": (
        "class HOLE:\n def __init__(self, seed=0):\n  self.seed = seed\n def go(self):\n  run()",
        "Client",
        "FakeClient",
    ),
    "not where the docstring owns up": (
        "class A:\n def __init__(self, seed=0):\n  'seed: HOLE'\n  self.seed = seed\n def go(self):\n  run()",
        "orders the tasks",
        "no longer has a part",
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
    "a public function that nothing calls": (SCORE + "def HOLE():\n    score(1)", "regrade", "_regrade"),
    "a function that something names": (SCORE + "def _regrade():\n    score(1)\nHOLE", "TABLE = [_regrade]", ""),
    "a function whose name is put together": (
        SCORE + "def _handle_run():\n    score(1)\nfind(f'HOLE{command}')()",
        "_handle_",
        "_show_",
    ),
    "a protocol": (
        "import typing\nclass A(HOLE):\n    def run(self): ...\ndef main(a: A):\n    a.run(1)",
        "object",
        "typing.Protocol",
    ),
    "an argument of any class": (
        "from typing import Any\nclass A:\n    def run(self): ...\ndef go(a: HOLE):\n    a.run(1)\ngo(A())",
        "A",
        "Any",
    ),
    "a base that wraps its subclasses": (
        "class A:\n def HOLE(cls):\n  wrap(cls)\nclass B(A):\n def run(self): ...\nB().run(1)",
        "other",
        "__init_subclass__",
    ),
    "narrowed": (
        "class A:\n    def run(self): ...\ndef main(a: A):\n    if HOLE:\n        a.run(1)",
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


@pytest.mark.parametrize(("given", "omitted"), [("gold", "`answer`, which shifts"), ("answer", "`gold`, so")])
def test_the_omitted_argument_is_told_by_the_names_of_the_others(tree, given, omitted):
    (finding,) = findings(tree, SCORE + "score(HOLE)", given)

    assert f"omits the required {omitted}" in finding.message


@pytest.mark.parametrize(
    ("declared", "spelt"), [("typer.Argument('dev')", "split"), ("typer.Option('dev', '--part')", "--part")]
)
def test_a_typer_default_may_be_declared_under_a_name(tree, declared, spelt):
    source = "import typer\nSPLIT = HOLE\ndef main(split: str = SPLIT):\n    run()\ntyper.run(main)"

    (finding,) = findings(tree, f"{source}\n#: README.md\nGive run.py {spelt}.", declared)

    assert f"`{spelt}`" in finding.message
