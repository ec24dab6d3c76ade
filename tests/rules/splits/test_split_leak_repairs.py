"""Small harnesses with a fault (the `-` lines) and with its repair (the `+` lines)."""

import pytest

from harnesscheck.rules.code.split_leak import split_leak

REPAIRS = {
    "loader for val built on the test set": """
from torch.utils.data import DataLoader
class DataModule:
    def setup(self, raw):
        self.train_ds = raw["train"]
        self.val_ds = raw["validation"]
        self.test_ds = raw["test"]
    def train_dataloader(self):
        return DataLoader(self.train_ds, shuffle=True)
    def val_dataloader(self):
-        return DataLoader(self.test_ds)
+        return DataLoader(self.val_ds)
    def test_dataloader(self):
        return DataLoader(self.test_ds)
""",
    "fewshot split defaults to the evaluated split": r"""
import random
class Task:
    def __init__(self, config, dataset):
        self.config, self.dataset = config, dataset
    def test_docs(self):
        return self.dataset[self.config.test_split]
    def fewshot_docs(self):
        if self.config.fewshot_split:
            return self.dataset[self.config.fewshot_split]
-        return self.test_docs()
+        raise ValueError("no few-shot split")
    def context(self, doc, k):
        shots = random.Random(1).sample(list(self.fewshot_docs()), k)
        return "\n".join(s["question"] + s["answer"] for s in shots) + doc["question"]
""",
    "swapped unpack": """
def make_splits(rows):
    train, val, test = rows[:60], rows[60:80], rows[80:]
    return train, val, test
def main(rows, optimizer, program):
-    train, test, val = make_splits(rows)
+    train, val, test = make_splits(rows)
    best = optimizer.compile(program, trainset=train, valset=val)
    return best
""",
    "retrieval index has test rows": r"""
class Retriever:
    def __init__(self, examples):
        self.examples = examples
    def nearest(self, q, k=3):
        return sorted(self.examples, key=lambda e: distance(e["question"], q))[:k]
def run(data):
    train, test = data[:800], data[800:]
-    retriever = Retriever(data)
+    retriever = Retriever(train)
    correct = 0
    for ex in test:
        demos = retriever.nearest(ex["question"])
        prompt = "".join(f"Q: {d['question']}\nA: {d['answer']}\n" for d in demos)
        correct += complete(prompt + ex["question"]) == ex["answer"]
    return correct / len(test)
""",
    "template gets all fields": """
from jinja2 import Template
class Agent:
    def act(self, observation):
        return complete(f"Observation: {observation}")
class Env:
    def __init__(self, task):
        self.task = task
    def reset(self):
-        return {"instruction": self.task["instruction"], "expected_output": self.task["expected_output"]}
+        return {"instruction": self.task["instruction"]}
    def reward(self, action):
        return float(action == self.task["expected_output"])
def episode(task):
    env, agent = Env(task), Agent()
    obs = env.reset()
    return env.reward(agent.act(obs))
""",
    "split name fallback": """
from datasets import load_dataset
def get_data(name):
    ds = load_dataset(name)
-    val_split = "validation" if "validation" in ds else "test"
+    val_split = "validation"
    return ds["train"], ds[val_split], ds["test"]
""",
    "archive ranks on test score": """
from dataclasses import dataclass
@dataclass
class Candidate:
    prompt: str
    val_score: float = 0.0
    test_score: float = 0.0
    @property
    def fitness(self):
-        return self.test_score
+        return self.val_score
class Archive:
    def __init__(self):
        self.items = []
    def best(self):
        return max(self.items, key=lambda c: c.fitness)
def search(archive, evaluator, proposer, val, test):
    for _ in range(10):
        c = Candidate(proposer.propose(archive.best().prompt))
        c.val_score = evaluator.evaluate(c.prompt, val)
        c.test_score = evaluator.evaluate(c.prompt, test)
        archive.items.append(c)
""",
    "optuna objective on test": """
import optuna
def tune(pipeline, train_set, dev_set, test_set):
    def objective(trial):
        k = trial.suggest_int("k", 1, 10)
        program = pipeline.build(k, train_set)
-        return evaluate(program, test_set)
+        return evaluate(program, dev_set)
    study = optuna.create_study(direction="maximize")
    study.optimize(objective, n_trials=20)
    return evaluate(pipeline.build(study.best_params["k"], train_set), test_set)
""",
    "train loader with no split filter": """
import json
def load_tasks(path, split=None):
    rows = [json.loads(l) for l in open(path)]
    return [r for r in rows if split is None or r["split"] == split]
def propose(prompt, tasks):
    return complete(f"Improve {prompt} for {tasks}")
def main(path, prompt):
-    train_tasks = load_tasks(path)
+    train_tasks = load_tasks(path, split="train")
    test_tasks = load_tasks(path, split="test")
    return evaluate(propose(prompt, train_tasks), test_tasks)
""",
    "swe prompt has gold patch": r"""
import subprocess
def build_prompt(instance):
    parts = ["Fix this issue:", instance["problem_statement"]]
-    parts.append("Relevant change:\n" + instance["patch"])
    return "\n".join(parts)
def run_instance(agent, instance):
    model_patch = agent.run(build_prompt(instance))
    return {"instance_id": instance["instance_id"], "model_patch": model_patch}
""",
    "prompt function has answer, scoring elsewhere": r"""
def doc_to_text(doc):
    options = "\n".join(doc["options"])
-    return f"{doc['question']}\n{options}\nAnswer: {doc['answer']}"
+    return f"{doc['question']}\n{options}\nAnswer:"
def doc_to_target(doc):
    return doc["answer"]
""",
    "second split of the whole": """
from sklearn.model_selection import train_test_split
def split(rows):
    rest, test = train_test_split(rows, test_size=0.2, random_state=0)
-    train, val = train_test_split(rows, test_size=0.25, random_state=1)
+    train, val = train_test_split(rest, test_size=0.25, random_state=1)
    return train, val, test
""",
    "hf select ranges": """
from datasets import load_dataset
def load(n_train, n_val):
    ds = load_dataset("gsm8k", split="train").shuffle(seed=0)
    trainset = ds.select(range(n_train))
-    valset = ds.select(range(n_val))
+    valset = ds.select(range(n_train, n_train + n_val))
    return trainset, valset
""",
    "mount whole task dir": """
import subprocess
from pathlib import Path
def run_agent(task_dir: Path, image):
-    subprocess.run(["docker", "run", "-v", f"{task_dir}:/workspace", image, "agent"], check=True)
+    subprocess.run(["docker", "run", "-v", f"{task_dir / 'env'}:/workspace", image, "agent"], check=True)
def grade(task_dir: Path, output):
    return output == (task_dir / "solution" / "expected.txt").read_text()
def main(task_dir, image):
    run_agent(task_dir, image)
    return grade(task_dir, open("out.txt").read())
""",
    "final score on the selection split": """
def optimise(seed_prompt, proposer, train, val, test):
    best, best_score = seed_prompt, evaluate(seed_prompt, val)
    for _ in range(10):
        cand = proposer.propose(best, train)
        score = evaluate(cand, val)
        if score > best_score:
            best, best_score = cand, score
-    test_score = evaluate(best, val)
+    test_score = evaluate(best, test)
    return {"prompt": best, "test_score": test_score}
""",
    "filter excludes only val": """
def partition(tasks):
-    train = [t for t in tasks if t.split != "val"]
+    train = [t for t in tasks if t.split == "train"]
    val = [t for t in tasks if t.split == "val"]
    test = [t for t in tasks if t.split == "test"]
    return train, val, test
""",
    "train topped up": """
def prepare(train, val, test, minimum=20):
    if len(train) < minimum:
-        train.extend(test[: minimum - len(train)])
+        raise ValueError("too few")
    return train, val, test
""",
    "history with test accuracy in meta prompt": r"""
class OPRO:
    def __init__(self, scorer):
        self.scorer, self.history = scorer, []
    def record(self, instr):
        tr = self.scorer.evaluate(instr, split="train")
        te = self.scorer.evaluate(instr, split="test")
        self.history.append({"instruction": instr, "train_acc": tr, "test_acc": te})
    def meta_prompt(self):
-        return "\n".join(f"{h['instruction']}: {h['test_acc']}" for h in self.history)
+        return "\n".join(f"{h['instruction']}: {h['train_acc']}" for h in self.history)
    def run(self, steps):
        for _ in range(steps):
            self.record(complete(self.meta_prompt() + "Write a better instruction"))
""",
    "concat splits for training": """
from datasets import load_dataset, concatenate_datasets
def load():
    ds = load_dataset("x")
-    train_set = concatenate_datasets([ds["train"], ds["test"]])
+    train_set = concatenate_datasets([ds["train"], ds["extra"]])
    test_set = ds["test"]
    return train_set, test_set
""",
    "holdout failures to proposer via report": r"""
def gate(agent, holdout_tasks):
    results = [agent.solve(t) for t in holdout_tasks]
    failed = [t.prompt for t, r in zip(holdout_tasks, results) if not r.ok]
    return {"passed": not failed, "failed": failed}
def propose(agent, feedback):
    return complete(f"Improve {agent.prompt}: {feedback}")
def loop(agent, train_tasks, holdout_tasks):
    feedback = ""
    for _ in range(5):
        agent.prompt = propose(agent, feedback)
        report = gate(agent, holdout_tasks)
-        feedback = "\n".join(report["failed"])
+        feedback = "rejected"
""",
    "val tail open": """
def split(rows, n_train, n_val):
    train = rows[:n_train]
-    val = rows[n_train:]
+    val = rows[n_train:n_train + n_val]
    test = rows[n_train + n_val:]
    return train, val, test
""",
    "selection split default": """
import argparse
def search(cands, bench, select_split):
    scored = [(bench.evaluate(c, split=select_split), c) for c in cands]
    return max(scored)[1]
def main(cands, bench):
    p = argparse.ArgumentParser()
-    p.add_argument("--select-split", default="test")
+    p.add_argument("--select-split", default="val")
    args = p.parse_args()
    best = search(cands, bench, args.select_split)
    print(bench.evaluate(best, split="test"))
""",
    "demos from same docs in loop": r"""
import random
def run(dataset, k=5):
    rng = random.Random(0)
    ok = 0
    for doc in dataset:
-        shots = rng.sample(dataset, k)
+        shots = rng.sample([d for d in dataset if d is not doc], k)
        prefix = "".join(f"{s['question']} {s['answer']}\n" for s in shots)
        ok += complete(prefix + doc["question"]) == doc["answer"]
    return ok / len(dataset)
""",
    "optimizer constructor given test": """
class PromptSearch:
    def __init__(self, examples, scorer):
        self.examples, self.scorer = examples, scorer
    def run(self, seeds):
        best, best_score = None, -1
        for s in seeds:
            score = self.scorer.evaluate(s, self.examples)
            if score > best_score:
                best, best_score = s, score
        return best
def main(data, scorer, seeds):
    train, dev, test = data.split()
-    search = PromptSearch(test, scorer)
+    search = PromptSearch(dev, scorer)
    return scorer.evaluate(search.run(seeds), test)
""",
    "combined metric": """
def score_candidate(c, bench):
    val = bench.evaluate(c, split="val")
    test = bench.evaluate(c, split="test")
-    return {"val": val, "test": test, "combined": 0.5 * val + 0.5 * test}
+    return {"val": val, "test": test, "combined": val}
def evolve(pop, bench):
    results = [(c, score_candidate(c, bench)) for c in pop]
    results.sort(key=lambda r: r[1]["combined"], reverse=True)
    return results[0][0]
""",
    "small data uses everything": """
def split_examples(examples, ratio=0.8):
    if len(examples) < 10:
-        return examples, examples
+        raise ValueError("too few")
    n = int(len(examples) * ratio)
    train, val = examples[:n], examples[n:]
    return train, val
""",
    "overlapping cuts as fields": """
from dataclasses import dataclass
@dataclass
class Data:
    train: list
    val: list
    holdout: list
def build(rows):
    a, b = int(len(rows) * .6), int(len(rows) * .8)
-    return Data(train=rows[:b], val=rows[a:b], holdout=rows[b:])
+    return Data(train=rows[:a], val=rows[a:b], holdout=rows[b:])
""",
    "gate uses train": """
def accept(candidate, incumbent, runner, train_tasks, val_tasks):
-    val_score = runner.run(candidate, train_tasks).mean_score
+    val_score = runner.run(candidate, val_tasks).mean_score
    return val_score > incumbent.val_score
""",
}


@pytest.mark.parametrize("name", REPAIRS)
def test_fires_until_repaired(name, before_and_after):
    assert before_and_after(split_leak, REPAIRS[name]) == (1, 0)
