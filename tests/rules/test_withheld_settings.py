"""A setting that the caller has and does not hand on, in each form, beside its nearest correct forms."""

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

RULES = [built_in()[name] for name in ("unforwarded-setting", "dead-setting", "broken-call")]
PARSER = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--model")
parser.add_argument("--seed")
args = parser.parse_args()
"""
SOLVE = "def solve(model, seed=0):\n    return sample(model, seed)\n"
GRADE = "def grade(row, gold, strict=False):\n    return same(row, gold, strict)\n"
CLIENT = """
class Client:
    def __init__(self, model, temperature=0.0):
        self.model, self.temperature = model, temperature
"""
WORKER = "\n#: worker.py" + PARSER + "sample(args.model, args.seed)"

# A template whose files start at `#: path`, what makes it faulty, and each thing that makes it correct.
FORMS = {
    "a retry": (
        GRADE + "def safely(row, strict):\n try:\n  return grade(row, a, strict)\n"
        " except OSError:\n  return grade(row, aHOLE)",
        "",
        ", strict",
    ),
    "a recursion": (
        "def ask(text, judge_model='small', left=2):\n"
        "    return chat(judge_model, text) or ask(text, left=left - 1HOLE)",
        "",
        ", judge_model=judge_model",
    ),
    "a base class": (
        "class A:\n def __init__(self, seed=0):\n  self.order = shuffled(seed)\n"
        "class B(A):\n def __init__(self, seed=0):\n  super().__init__(HOLE)",
        "",
        "seed",
    ),
    "a pool": (
        SOLVE + "def both(model, seed):\n    return solve(model, seed), pool.submit(solve, modelHOLE)",
        "",
        ", seed",
    ),
    "a mapped partial": (
        GRADE + "from functools import partial\ndef both(rows, gold, strict):\n grade(rows[0], gold, strict)\n HOLE",
        "pool.map(partial(grade, gold=gold), rows)",
        "pool.map(partial(grade, gold=gold, strict=strict), rows)",
        "return partial(grade, gold=gold)",
    ),
    "an option that is only recorded": (
        GRADE + "def report(row, strict=False):\n    return {'ok': grade(row, aHOLE), 'strict': strict}",
        "",
        ", strict",
    ),
    "a flag that only names a file": (
        SOLVE + PARSER + "open(f'{args.seed}.json', 'w').write(solve(args.modelHOLE))",
        "",
        ", args.seed",
    ),
    "a flag for a function further down": (
        SOLVE
        + "def suite(model):\n    return solve(modelHOLE)"
        + PARSER
        + "save({'seed': args.seed}, suite(args.model))",
        "",
        ", args.seed",
    ),
    "a copy of a configuration": (
        """
from dataclasses import dataclass
@dataclass
class RunConfig:
    model: str
    split: str = "dev"
    max_steps: int = 30
def run(config: RunConfig):
    return launch(config.model, config.split, config.max_steps)
def again(base: RunConfig):
    return run(RunConfig(model=base.model, split=base.splitHOLE))
""",
        "",
        ", max_steps=base.max_steps",
        ", max_steps=base.max_steps * 2",
    ),
    "a key of the shipped file": (
        """
import yaml
def solve(model, split, seed=0):
    return sample(model, split, seed)
raw = yaml.safe_load(open("run.yaml"))
solve(raw["model"], raw["split"]HOLE)
#: run.yaml
model: small
split: dev
seed: 3
""",
        "",
        ", raw['seed']",
    ),
    "the other arm of a factory": (
        SOLVE + SOLVE.replace("solve", "plan") + PARSER + "def pick():\n if ready():\n"
        "  return solve(args.model, seed=args.seed)\n return plan(args.modelHOLE)",
        "",
        ", seed=args.seed",
    ),
    "another provider": (
        """
def ask(model, messages, temperature, provider):
    if provider == "a":
        return a.completions.create(model=model, messages=messages, temperature=temperature)
    return b.messages.create(model=model, messages=messagesHOLE)
""",
        "",
        ", temperature=temperature",
        ", **sampling(temperature)",
    ),
    "not for a model that refuses it": (
        """
def ask(model, messages, temperature, remote):
    if HOLE:
        return api.create(model=model, messages=messages)
    return api.create(model=model, messages=messages, temperature=temperature)
""",
        "remote",
        "model.startswith('reasoner')",
        "temperature is None",
    ),
    "a request in another method": (
        CLIENT
        + """
    def one(self, text):
        return post({"model": self.model, "prompt": text, "temperature": self.temperature})
    def many(self, texts):
        return post({"model": self.model, "prompt": textsHOLE})
""",
        "",
        ", 'temperature': self.temperature",
    ),
    "a command line": (
        PARSER + "import subprocess\nprint(args.seed)\n"
        "subprocess.run(['python', 'worker.py', '--model', args.modelHOLE])" + WORKER,
        "",
        ", '--seed', args.seed",
    ),
    "an environment": (
        "import os, subprocess\ndef start(model):\n env = os.environ.copy()\n env['MODEL'] = model\n"
        " subprocess.run(['agent']HOLE)",
        "",
        ", env=env",
    ),
    "a fixed seed": (
        PARSER + "import random\nprint(args.seed)\nrun(args.model, random.Random(HOLE))",
        "7",
        "args.seed",
    ),
    "a literal beside an option that is only reported": (
        CLIENT
        + """
    def ask(self):
        return chat(self.model, temperature=HOLE)
    def describe(self):
        return {"temperature": self.temperature}
""",
        "0.7",
        "self.temperature",
    ),
    "the default in place of the option": (
        "JUDGE = 'small'\ndef ask(text, judge_model=JUDGE):\n    print(judge_model)\n    return chat(HOLE, text)",
        "JUDGE",
        "judge_model",
    ),
    "an option that is overwritten": (
        "def ask(text, seed):\n    seed = HOLE\n    return chat(text, seed)",
        "7",
        "seed or 7",
    ),
    "an inner function": (
        SOLVE + "def suite(model, seed=0):\n print(seed)\n def one():\n  return solve(modelHOLE)\n return each(one)",
        "",
        ", seed",
    ),
    "an alternative constructor": (
        "class A:\n def __init__(self, seed=0):\n  self.order = shuffled(seed)\n"
        " @classmethod\n def make(cls, seed=0):\n  return cls(HOLE)",
        "",
        "seed",
    ),
    "an object of unknown class": (
        "def gain(judge, tasks, trials=3):\n new = judge.run(b, tasks, trials=trials)\n"
        " return new - judge.run(a, tasksHOLE)",
        "",
        ", trials=trials",
    ),
    "a key whose name says nothing": (
        "def make(world, size, agent, foggy=False):\n return play(world, size, agent, foggy)\n"
        "def both(cfg):\n make(cfg['world'], cfg['size'], a, foggy=cfg['foggy'])\n"
        " make(cfg['world'], cfg['size'], bHOLE)",
        "",
        ", foggy=cfg['foggy']",
    ),
    "a literal where its sibling has the setting": (
        PARSER + "run(a, model=args.model, seed=args.seed)\nrun(b, model=args.model, seed=HOLE)",
        "7",
        "args.seed",
    ),
    "a configuration, and not its fallback": (
        """
from dataclasses import dataclass
@dataclass
class MatchConfig:
    tolerance: float = 0.0
def match(rows, config=None):
    return close(rows, (config or MatchConfig()).tolerance)
def both(config):
    return match(new, config), match(oldHOLE)
both(MatchConfig(tolerance=options.tolerance))
""",
        "",
        ", config",
    ),
}


def findings(tree, source, name):
    parts = f"run.py\n{source}\n".split("\n#: ")
    report = harnesscheck.review(tree(dict(part.partition("\n")[::2] for part in parts), name), rules=RULES)
    assert not report.coverage.skipped
    return report.findings


@pytest.mark.parametrize("form", FORMS)
def test_the_faulty_line_is_shown_and_its_twins_are_quiet(tree, form):
    template, faulty, *correct = FORMS[form]
    line = template[: template.index("HOLE")].count("\n") + 1

    (finding,) = findings(tree, template.replace("HOLE", faulty), "faulty")

    assert finding.rule == "unforwarded-setting"
    assert finding.evidence[0].line in (line, line + 1)
    for number, filling in enumerate(correct):
        assert not findings(tree, template.replace("HOLE", filling), f"twin{number}"), filling


@pytest.mark.parametrize(
    ("declared", "spelt"), [("typer.Argument('dev')", "`split`"), ("typer.Option('dev', '--part')", "`--part`")]
)
def test_a_typer_default_may_be_declared_under_a_name(tree, declared, spelt):
    source = f"import typer\nSPLIT = {declared}\ndef main(split: str = SPLIT):\n    run()\ntyper.run(main)"

    (finding,) = findings(tree, source, "harness")

    assert spelt in finding.message
