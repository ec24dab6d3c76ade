"""The everyday spellings of a result that is wrongly reused."""

import pytest

from harnesscheck.rules.code.stale_result import stale_result

FIRES = {
    "getter": """
class J:
    def __init__(self): self._seen = {}
    def grade(self, question, reply):
        v = self._seen.get(question)
        if v is None:
            v = self._seen[question] = ask(self.m, f"{question} {reply}")
        return v
""",
    "keyerror": """
C = {}
def f(model, prompt):
    try:
        return C[prompt]
    except KeyError:
        C[prompt] = ask(model, prompt)
        return C[prompt]
""",
    "json table": """
def f(model, rows, prompt):
    p = Path("scores.json")
    t = json.loads(p.read_text()) if p.exists() else {}
    if model not in t:
        t[model] = evaluate(model, rows, prompt)
    p.write_text(json.dumps(t))
""",
    "rows omitted": """
C = {}
def fitness(prompt, rows):
    if prompt not in C:
        C[prompt] = evaluate("m", rows, prompt)
    return C[prompt]
""",
    "patch": """
def f(iid, patch):
    p = Path("logs") / iid / "report.json"
    if p.exists(): return json.loads(p.read_text())
    r = run_tests(iid, patch)
    p.write_text(json.dumps(r))
""",
    "setdefault file of helper": """
def save(p, x): p.write_text(json.dumps(x))
def f(args):
    p = Path(f"out/{args.dataset}.json")
    if not p.is_file():
        save(p, evaluate(args.model, read(args.dataset)))
""",
    "junit": """
def score(repo):
    subprocess.run(["pytest", "--junitxml=report.xml"], cwd=repo)
    return (repo / "report.xml").read_text()
""",
    "literal output": """
def score():
    subprocess.run(["bench"])
    return json.load(open("results.json"))
""",
    "temp": """
class LLM:
    def complete(self, prompt, temperature=0.0):
        key = hashlib.md5((self.model + prompt).encode()).hexdigest()
        p = self.dir / f"{key}.json"
        if p.exists():
            return json.loads(p.read_text())
        out = ask(self.model, prompt, temperature)
        p.write_text(json.dumps(out))
        return out
""",
    "self model disk": """
class LLM:
    def complete(self, prompt):
        p = self.dir / hashlib.md5(prompt.encode()).hexdigest()
        if p.exists():
            return p.read_text()
        out = ask(self.model, prompt)
        p.write_text(out)
        return out
""",
    "by task id": """
_V = {}
def judge(m, task, answer):
    if task["id"] in _V:
        return _V[task["id"]]
    _V[task["id"]] = ask(m, task["question"] + answer)
    return _V[task["id"]]
""",
    "by task id only answer": """
class J:
    def judge(self, task_id, answer):
        if task_id not in self.cache:
            self.cache[task_id] = ask(self.m, answer)
        return self.cache[task_id]
""",
    "by name": """
class F:
    def fitness(self, cand):
        if cand.name not in self.scores:
            self.scores[cand.name] = evaluate(self.m, self.rows, cand.prompt)
        return self.scores[cand.name]
""",
    "local": """
def f(models, rows):
    seen = {}
    for model in models:
        for r in rows:
            if r["id"] not in seen:
                seen[r["id"]] = solve(model, r)
""",
    "comp resume": """
def load(p): return {json.loads(l)["id"] for l in open(p)}
def f(model, rows):
    out = Path("results.jsonl")
    done = load(out)
    todo = [r for r in rows if r["id"] not in done]
    for r in todo:
        append(out, solve(model, r))
""",
    "skip subprocess": """
def f(model, tasks):
    for t in tasks:
        out = Path("runs") / f"{t}.json"
        if out.exists():
            continue
        subprocess.run(["bench", "--model", model, "--out", str(out)], check=True)
""",
    "marker": """
def f(model, tasks):
    for t in tasks:
        d = Path("runs") / t
        if (d / "result.json").exists():
            continue
        run_task(t, model, d)
""",
    "shared dir across models": """
def f(models, rows, out_dir):
    for model in models:
        p = out_dir / "scores.json"
        if not p.exists():
            p.write_text(json.dumps(evaluate(model, rows)))
""",
    "shared dir through caller": """
def one(model, rows, out_dir):
    p = out_dir / "scores.json"
    if not p.exists():
        p.write_text(json.dumps(evaluate(model, rows)))
def f(models, rows, out_dir):
    for model in models:
        one(model, rows, out_dir)
""",
    "baseline": """
def baseline(cfg):
    if os.path.exists("baseline.json"):
        return json.load(open("baseline.json"))
    s = evaluate(cfg["model"], read(cfg["dataset"]))
    json.dump(s, open("baseline.json", "w"))
    return s
""",
    "pickle": """
def f(name, split):
    p = f"cache/{name}.pkl"
    if os.path.exists(p):
        with open(p, "rb") as h:
            return pickle.load(h)
    d = load_dataset(name, split=split)
    with open(p, "wb") as h:
        pickle.dump(d, h)
    return d
""",
    "last message": """
class C:
    def chat(self, messages):
        key = messages[-1]["content"]
        if key not in self.cache:
            self.cache[key] = self.llm.chat(messages)
        return self.cache[key]
""",
    "kwargs": """
class C:
    def chat(self, prompt, **kwargs):
        if prompt not in self.cache:
            self.cache[prompt] = self.llm.chat(prompt, **kwargs)
        return self.cache[prompt]
""",
    "mutated": """
class C:
    def set_prompt(self, p):
        self.prompt = p
    def run(self, q):
        if q not in self.cache:
            self.cache[q] = ask(self.m, self.prompt + q)
        return self.cache[q]
""",
    "prefix": """
C = {}
def f(text):
    if text[:40] not in C:
        C[text[:40]] = ask("m", text)
    return C[text[:40]]
""",
    "image": """
def f(name, revision):
    image = f"bench/{name}"
    if not has_image(image):
        subprocess.run(["podman", "build", "-t", image, "--build-arg", revision])
""",
    "memoised file": """
@functools.cache
def rules(p): return p.read_text()
def f(p, drafts):
    for d in drafts:
        p.write_text(d)
        print(rules(p))
""",
    "one file for all rounds": """
def scores(cmds, box):
    out = box / "reply.txt"
    for cmd in cmds:
        subprocess.check_call(cmd, cwd=box)
        if out.exists():
            yield out.read_text()
""",
}
QUIET = {
    "computed anyway": """
def f(model, rows, limit=5):
    score = evaluate(model, rows[:limit])
    path = Path(f"scores/{model}.json")
    if not path.exists():
        path.write_text(json.dumps(score))
""",
    "new folder in every run": """
def f(cfg):
    path = Path(f"runs/{time.time()}-{cfg.dataset}.json")
    if not path.exists():
        path.write_text(evaluate(cfg.model, cfg.dataset))
""",
    "local fine": """
def f(models, rows):
    for model in models:
        seen = {}
        for r in rows:
            if r["id"] not in seen:
                seen[r["id"]] = solve(model, r)
""",
    "id stands for the question": """
C = {}
def f(task_id, question):
    if task_id not in C:
        C[task_id] = ask("m", question)
    return C[task_id]
""",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, findings):
    assert len(findings(stale_result, FIRES[name])) == 1


@pytest.mark.parametrize("name", QUIET)
def test_quiet(name, findings):
    assert not findings(stale_result, QUIET[name])
