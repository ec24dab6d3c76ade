import pytest

import harnesscheck
from harnesscheck.rules.code.unseeded_split import unseeded_split

IMPORTS = "import os, random\nimport numpy as np\nfrom sklearn.model_selection import train_test_split\n"
OPTIONS = """
def ask(row):
    options = [row["right"], row["wrong"]]
    random.shuffle(options)
    gold = options.index(row["right"])
    return options, gold
def prepare():
    random.seed(1)
def run(row):
    %s
"""
LOADER = """
def load(folder):
    for name in %s:
        yield open(name).read()
def pick(folder, rng):
    return rng.sample(list(load(folder)), 5)
"""

FIRES = {
    "gold position": "def f(row):\n gold_index = random.randint(0, 3)\n return gold_index",
    "coin": "def f(row):\n return 'test' if random.random() < 0.2 else 'train'",
    "hashed split": "def f(task_id: str):\n return 'test' if hash(task_id) % 10 < 2 else 'train'",
    "hashed seed": "def f(row):\n return random.Random(hash(row['question']))",
    "sample": "def load_tasks(tasks, n):\n return random.sample(tasks, n)",
    "permutation": "def f(n):\n order = np.random.permutation(n)\n test_idx = order[:9]\n return test_idx",
    "own generator": "def f(rows):\n rng = random.Random()\n rng.shuffle(rows)\n val = rows[:9]\n return val",
    "other generator seeded": "def f(rows):\n np.random.seed(1)\n random.shuffle(rows)\n val = rows[:9]\n return val",
    "library": "def f(rows):\n return train_test_split(rows)",
    "frame": "def f(df):\n test_df = df.sample(frac=0.2)\n return test_df",
    "seeded late": OPTIONS % "ask(row); prepare()",
    "zero": "def f(args):\n if args.seed:\n  random.seed(args.seed)",
    "zero, early return": "def f(seed):\n if not seed:\n  return\n random.seed(seed)",
    "zero, or": "def f(seed):\n return random.Random(seed or None)",
    "generator": LOADER % "os.listdir(folder)",
    "loop": "def f(d, limit):\n tasks = []\n for p in d.iterdir():\n  tasks.append(p.name)\n return tasks[:limit]",
    "set split": "def f(task_names):\n ids = list(set(task_names))\n"
    " train, test = ids[:9], ids[9:]\n return train, test",
}
QUIET = {
    "jitter": "def f(wait):\n return wait * 2 if random.random() < 0.2 else wait",
    "hashed number": "def f(n: int):\n return random.Random(hash(n))",
    "seeded by the caller": "def f(rows):\n random.shuffle(rows)\n val = rows[:9]\n return val\nrandom.seed(0)\nf([])",
    "library": "def f(rows):\n return train_test_split(rows, random_state=0)",
    "whole": "def evaluate(tasks):\n random.shuffle(tasks)\n return [tasks[i : i + 4] for i in range(0, 99, 4)]",
    "batch": "def load_batch(tasks):\n return random.sample(tasks, 4)",
    "seeded first": OPTIONS % "prepare(); ask(row)",
    "zero": "def f(seed):\n if seed is not None:\n  random.seed(seed)",
    "generator": LOADER % "sorted(os.listdir(folder))",
    "sorted in place": "def f(d, rng):\n names = os.listdir(d)\n names.sort()\n return rng.choice(names)",
    "integers": "def f(n, rng):\n return rng.choice(list(set(range(n)) - {3}))",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, tree):
    report = harnesscheck.review(tree({"harness.py": IMPORTS + FIRES[name]}), rules=[unseeded_split])
    assert len(report.findings) == 1, report.coverage.skipped


@pytest.mark.parametrize("name", QUIET)
def test_quiet(name, tree):
    report = harnesscheck.review(tree({"harness.py": IMPORTS + QUIET[name]}), rules=[unseeded_split])
    assert not report.findings and not report.coverage.skipped
