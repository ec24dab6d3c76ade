"""Small harnesses with a fault (the `-` lines) and with its repair (the `+` lines)."""

import pytest

from harnesscheck.rules.code.stale_result import stale_result

REPAIRS = {
    "resume by sample id across models": r"""
import json, os, argparse
class Runner:
    def __init__(self, model, output_dir, benchmark):
        self.model = model
-        self.path = os.path.join(output_dir, f"{benchmark}.jsonl")
+        self.path = os.path.join(output_dir, f"{benchmark}_{model}.jsonl")
    def load_done(self):
        if not os.path.exists(self.path):
            return set()
        with open(self.path) as f:
            return {json.loads(l)["id"] for l in f}
    def run(self, samples):
        done = self.load_done()
        with open(self.path, "a") as f:
            for s in samples:
                if s["id"] in done:
                    continue
                f.write(json.dumps({"id": s["id"], "out": complete(s["q"], self.model)}) + "\n")
""",
    "candidate hash omits a field": """
import hashlib
from dataclasses import dataclass
@dataclass
class Candidate:
    instruction: str
    demos: list
    def fingerprint(self):
-        return hashlib.sha1(self.instruction.encode()).hexdigest()
+        return hashlib.sha1((self.instruction + str(self.demos)).encode()).hexdigest()
class Evaluator:
    def __init__(self, rows):
        self.rows, self._scores = rows, {}
    def evaluate(self, cand: Candidate):
        key = cand.fingerprint()
        if key in self._scores:
            return self._scores[key]
        score = sum(complete(f"{cand.instruction}{cand.demos}{r['q']}") == r["a"] for r in self.rows)
        self._scores[key] = score
        return score
""",
    "decorator cache ignores kwargs": """
import functools, hashlib, json
_STORE = {}
def cached(fn):
    @functools.wraps(fn)
    def wrapper(*args, **kwargs):
-        key = json.dumps([fn.__name__, args])
+        key = json.dumps([fn.__name__, args, kwargs])
        if key not in _STORE:
            _STORE[key] = fn(*args, **kwargs)
        return _STORE[key]
    return wrapper
@cached
def generate(prompt, model="a"):
    return complete(prompt, model=model)
""",
    "lazy attribute ignores args": """
from datasets import load_dataset
class Benchmark:
    def __init__(self, name):
        self.name = name
        self._data = None
    def load(self, split):
-        if self._data is None:
-            self._data = load_dataset(self.name, split=split)
+        self._data = load_dataset(self.name, split=split)
        return self._data
def main():
    b = Benchmark("x")
    return b.load("train"), b.load("test")
""",
    "glob old results": """
import json, shutil
from pathlib import Path
def run_all(agent, tasks, out=Path("results")):
+    shutil.rmtree(out, ignore_errors=True)
-    out.mkdir(exist_ok=True)
+    out.mkdir()
    for t in tasks:
        (out / f"{t.id}.json").write_text(json.dumps({"score": agent.run(t)}))
    scores = [json.loads(p.read_text())["score"] for p in out.glob("*.json")]
    return sum(scores) / len(scores)
""",
    "judge cache omits response": r"""
import hashlib
class Judge:
    def __init__(self):
        self.cache = {}
    def grade(self, sample, response):
-        key = hashlib.md5(sample["question"].encode()).hexdigest()
+        key = hashlib.md5((sample["question"] + response).encode()).hexdigest()
        if key in self.cache:
            return self.cache[key]
        prompt = "Q: {}\nA: {}".format(sample["question"], response)
        verdict = complete(prompt)
        self.cache[key] = verdict
        return verdict
""",
    "append mode then read": r"""
import json
def run(agent, tasks):
    path = "results.jsonl"
-    with open(path, "a") as f:
+    with open(path, "w") as f:
        for t in tasks:
            f.write(json.dumps({"score": agent.run(t)}) + "\n")
    rows = [json.loads(l) for l in open(path)]
    return sum(r["score"] for r in rows) / len(rows)
""",
    "path helper omits model": """
import json
from pathlib import Path
def result_path(cfg, task_id):
-    return Path("runs") / cfg.dataset / f"{task_id}.json"
+    return Path("runs") / cfg.dataset / cfg.model / f"{task_id}.json"
def run_one(cfg, task):
    path = result_path(cfg, task.id)
    if path.exists():
        return json.loads(path.read_text())
    out = complete(task.prompt, cfg.model)
    path.write_text(json.dumps(out))
    return out
""",
    "lru on method with mutable prompt": """
from functools import lru_cache
class Agent:
    def __init__(self, prompt):
        self.prompt = prompt
-    @lru_cache(maxsize=None)
    def answer(self, q):
        return complete(self.prompt + q)
    def update(self, prompt):
        self.prompt = prompt
""",
}


@pytest.mark.parametrize("name", REPAIRS)
def test_fires_until_repaired(name, before_and_after):
    assert before_and_after(stale_result, REPAIRS[name]) == (1, 0)
