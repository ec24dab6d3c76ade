import pytest

import harnesscheck
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.code.split_leak import split_leak
from harnesscheck.sources.snapshot import MemorySnapshot
from harnesscheck.types.claims import Roles

SAMPLERS = """
class Sampler:
    def sample(self, n, eval_doc=None):
        return [doc for doc in self.docs if doc != eval_doc][:n]
class FirstSampler(Sampler):
    def sample(self, n, eval_doc=None):
        return %s
"""
EXPORT = """
import shutil
def export(split, trace):
    if %s:
        shutil.copy(trace, "workspace/traces")
"""
REFLECT = """
def reflect(llm, history):
    return llm.complete("Improve on: " + ", ".join(str(row[%r]) for row in history))
def search(llm, train_set, test_set):
    history, candidate = [], ""
    for _ in range(5):
        history.append({"seen": evaluate(candidate, train_set), "unseen": evaluate(candidate, test_set)})
        candidate = reflect(llm, history)
"""
MANIFEST = """
import json, shutil
from dataclasses import dataclass
from pathlib import Path
@dataclass
class Candidate:
    folder: Path
    workspace: Path
    final: float = 0.0
def save(candidate: Candidate):
    (candidate.folder / "card.json").write_text(json.dumps({"final": candidate.final}))
def brief(parent: Candidate, child: Candidate):
    for name in ["notes.md", %r]:
        shutil.copy2(parent.folder / name, child.workspace / name)
def attempt(bench, parent: Candidate, child: Candidate):
    brief(parent, child)
    bench.evaluate_search(child)
    child.final = bench.evaluate_test(child)
def search(bench, parent, children):
    for child in children:
        attempt(bench, parent, child)
        save(child)
"""

FOLDER = """
import shutil
def prepare(task_dir, workspace):
    shutil.copytree(%s, workspace)
def grade(task_dir, reply):
    return reply == (task_dir / "answer.txt").read_text()
"""

PAIRS = """
def search(runner, candidates):
    marks = [(each, runner.run(each, split="train"), runner.run(each, split="test")) for each in candidates]
    best = max(marks, key=lambda mark: mark[%d])
"""

FIRES = {
    "pairs": PAIRS % 2,
    "table": "def f(pool, train_set, test_set):\n marks = {c: evaluate(c, test_set) for c in pool}\n"
    " best = max(marks, key=marks.get)",
    "sorted in place": "def f(pool, train_set):\n pool.sort(key=lambda c: c['test_acc'])\n parents = pool[-3:]",
    "part of test": "def f(trainset, testset):\n return tune(trainset=trainset, valset=testset[:50])",
    "loaded alike": "def f():\n val = fetch(split='test')\n test = fetch(split='test')\n return val, test",
    "folder": FOLDER % "task_dir",
    "part of train": "def f(path):\n train = read(path)\n val = train[:20]\n return train, val",
    "or": "def f(rows, n):\n train = rows[:n]\n val = rows[n:] or train\n return train, val",
    "conditional": "def f(rows, n):\n train = rows[:n]\n dev = rows[n:] if n < len(rows) else train\n"
    " return train, dev",
    "length": "def f(rows):\n train, val = cut(rows)\n if len(val) == 0:\n  val = list(train)\n return train, val",
    "handler": "def f(p):\n train = load(p)\n try:\n  val = load(p + 'v')\n"
    " except OSError:\n  val = train\n return train, val",
    "attribute": "class A:\n def f(self, rows):\n  self.train_set = rows[:9]\n"
    "  self.val_set = rows[9:] or self.train_set",
    "missing key": "def f(data):\n train = data['train']\n val = data.get('val', data['test'])\n return train, val",
    "whole pool": "def f(rows):\n train = [r for r in rows if r.split == 'train']\n"
    " test = [r for r in rows if r.split == 'test']\n val = [r for r in rows if r.split == 'val'] or rows",
    "joined": "def f(train_set, test_set):\n train_data = train_set + test_set\n return train_data",
    "positional": "def tune(trainset, valset): ...\ndef f(train_set, test_set):\n tune(train_set, test_set)",
    "same start": "def f(rows, n, m):\n train = rows[:n]\n test = rows[:m]\n return train, test",
    "two samples": "def f(rng, rows):\n train = rng.sample(rows, 9)\n test = rng.sample(rows, 3)\n return train, test",
    "ranked": "def f(runs, train_set):\n best = max(runs, key=lambda run: run.test_score)\n return best",
    "examples to proposer": "def f(proposer, train_set, test_set):\n return proposer.propose(f'Solve {test_set}')",
    "history": REFLECT % "unseen",
    "manifest": MANIFEST % "card.json",
    "sampler": SAMPLERS % "self.docs[:n]",
    "export": EXPORT % "split in ('train', 'all')",
    "hint": "def render(task):\n return f'{task.question} ({task.answer})'\n"
    "def f(llm, task):\n return grade(llm.generate(render(task)), task.answer)",
}
QUIET = {
    "pairs": PAIRS % 1,
    "test cut in two": "def f(train, test):\n val = test[:50]\n test = test[50:]\n return train, val, test",
    "gate's score": "def f(proposer, scores, train_set):\n return proposer.propose(scores['holdout'])",
    "folder": FOLDER % "task_dir / 'inputs'",
    "carved": "def f(path):\n train = read(path)\n val = train[:20]\n train = train[20:]\n return train, val",
    "optional": "def f(trainset, valset=None):\n valset = valset or trainset\n return valset",
    "warned": "def f(rows):\n train, val = cut(rows)\n if not val:\n"
    "  print('no val')\n  val = train\n return train, val",
    "flagged": "def f(rows):\n train, val = cut(rows)\n if not val:\n"
    "  val = train\n  shared = True\n return val, shared",
    "sizes": "def f(train_size, val_size):\n val_size = val_size or train_size\n return val_size",
    "two-way cut": "def f(ds):\n parts = ds.train_test_split(seed=1)\n train, val = parts['train'], parts['test']",
    "disjoint": "def f(rows, n):\n train = rows[:n]\n val = rows[n:90]\n test = rows[90:]\n return train, val, test",
    "unit tests": "def f(patches):\n valid = [p for p in patches if p.is_valid]\n"
    " best = max(valid, key=lambda patch: patch.test_score)\n return best",
    "selected on validation": "def f(runs, train_set):\n best = max(runs, key=lambda r: r.val_score)\n"
    " return best.test_score",
    "history": REFLECT % "seen",
    "manifest": MANIFEST % "diff.txt",
    "sampler": SAMPLERS % "[doc for doc in self.docs if doc != eval_doc][:n]",
    "export": EXPORT % "split == 'train'",
    "judge": "def f(judge, task, reply):\n return check(judge.generate(f'{reply} {task.answer}'), task.answer)",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, tree):
    report = harnesscheck.review(tree({"harness.py": FIRES[name]}), rules=[split_leak])
    assert len(report.findings) == 1, report.coverage.skipped


@pytest.mark.parametrize("name", QUIET)
def test_quiet(name, tree):
    report = harnesscheck.review(tree({"harness.py": QUIET[name]}), rules=[split_leak])
    assert not report.findings and not report.coverage.skipped


@pytest.mark.parametrize(("task", "found"), [("billing-207", 1), ("billing-101", 0), ("billing-2070", 0)])
def test_prompt_names_a_task(task, found, tree):
    files = {
        "splits.json": '{"train": ["billing-101"], "test": ["billing-207"]}',
        "system_prompt.md": f"In {task}, refund first.",
        "run.py": "print(1)",
    }
    assert len(harnesscheck.review(tree(files), rules=[split_leak]).findings) == found


def test_declared_roles_stand_in_for_names():
    source = """
import json
def exam(candidate):
    return candidate.sit()
def search(candidates):
    for candidate in candidates:
        with open("desk/notes.json", "w") as file:
            json.dump({"mark": exam(candidate)}, file)
"""
    snapshot = MemorySnapshot({"loop.py": source})
    roles = Roles(held_out=("loop.py::exam",), agent_visible=("desk/",))

    assert not split_leak.run(Program(snapshot))
    assert [finding.subjects for finding in split_leak.run(Program(snapshot, roles=roles))] == [("desk/notes.json",)]
