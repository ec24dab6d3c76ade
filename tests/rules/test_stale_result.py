import pytest

import harnesscheck
from harnesscheck.rules.code.stale_result import stale_result

IMPORTS = "import hashlib, json, os, subprocess, time, uuid\nfrom pathlib import Path\n"
SPLIT = """
def split(folder, names, seed):
    path = folder / "split.json"
    if path.exists():
        saved = json.loads(path.read_text())
        if %s:
            raise ValueError("changed")
        return saved
    made = cut(names, seed)
    path.write_text(json.dumps(made))
    return made
"""
HELPERS = """
class Task:
    def build(self):
        key = %s
        found = load_from_cache(key)
        if found is not None:
            return found
        prompts = render(self.name, self.config.num_fewshot)
        save_to_cache(key, prompts)
"""
JUDGE = """
class Judge:
    def cache_key(self, prompt, model):
        return %s
    def ask(self, prompt, model):
        key = self.cache_key(prompt, model)
        if hit := self.cache.get(key):
            return hit
        self.cache[key] = self.client.complete(prompt, model)
"""
IMAGE = """
def store(doc):
    path = f"cache/{hashlib.md5(doc[%r].encode()).hexdigest()}.png"
    if not os.path.exists(path):
        doc["image"].save(path)
"""
OUTPUT = """
def score(name):
    out = Path("runs") / name
    %s
    done = subprocess.run(["bench", "--out", str(out)])
    %s
    return json.loads((out / "results.json").read_text())
"""
NEWEST = """
def latest_job():
    return sorted(Path("jobs").glob("*"))[-1]
def scores():
    subprocess.run(["bench"])
    return read(latest_job())
"""

RESUME = """
def run(tasks, models):
    for model in models:
        out = Path(%s)
        done = {json.loads(line)["id"] for line in open(out)}
        with open(out, "a") as file:
            for task in tasks:
                if task.id not in done:
                    file.write(json.dumps({"id": task.id, "reply": solve(task, model)}))
"""

FIRES = {
    "attempted read": "def f(name, seed):\n path = Path(f'cache/{name}')\n try:\n  return path.read_text()\n"
    " except FileNotFoundError:\n  path.write_text(cut(name, seed))",
    "resume": RESUME % '"results.jsonl"',
    "partly compared": SPLIT % 'saved["names"] != names',
    "helpers": HELPERS % 'f"prompts-{self.name}"',
    "key function": JUDGE % "hash(prompt)",
    "other field": IMAGE % "question",
    "fixed output": OUTPUT % ("", "print(done.returncode)"),
    "newest by name": NEWEST,
    "guarded read": "def f(name, seed):\n path = Path(f'cache/{name}')\n if path.exists():\n  try:\n"
    "   return path.read_text()\n  except OSError:\n   pass\n path.write_text(cut(name, seed))",
}
QUIET = {
    "resume": RESUME % 'f"results-{model}.jsonl"',
    "compared": SPLIT % 'saved["names"] != names or saved["seed"] != seed',
    "helpers": HELPERS % 'f"prompts-{self.name}-{self.config.num_fewshot}"',
    "whole config": HELPERS % "digest(self.name, self.config)",
    "key function": JUDGE % "hash((prompt, model))",
    "identifying field": IMAGE % "image_id",
    "status checked": OUTPUT % ("", "if done.returncode: raise RuntimeError"),
    "cleared": OUTPUT % ('(out / "results.json").unlink(missing_ok=True)', ""),
    "own folder": OUTPUT % ("out = out / uuid.uuid4().hex", ""),
    "caller's file": "def f(out, model):\n if out.exists():\n  return out.read_text()\n out.write_text(ask(model))",
    "one model an object": "class A:\n def f(self, text):\n  if text not in self.cache:\n"
    "   self.cache[text] = ask(text, self.model)",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, tree):
    report = harnesscheck.review(tree({"harness.py": IMPORTS + FIRES[name]}), rules=[stale_result])
    assert len(report.findings) == 1, report.coverage.skipped


@pytest.mark.parametrize("name", QUIET)
def test_quiet(name, tree):
    report = harnesscheck.review(tree({"harness.py": IMPORTS + QUIET[name]}), rules=[stale_result])
    assert not report.findings and not report.coverage.skipped
