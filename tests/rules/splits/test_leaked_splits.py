"""The everyday spellings of held-out examples or scores that steer the search."""

import pytest

from harnesscheck.rules.code.split_leak import split_leak

FIRES = {
    "pool of both": """
def f(m, train, test):
    demos = random.Random(0).sample(train + test, 4)
    return evaluate(m, test, str(demos))
""",
    "failures loop": r"""
def loop(m, p, train, test):
    for _ in range(3):
        bad = [r["question"] for r in test if not solve(m, r, p)]
        p = ask(m, p + " fails on " + "\n".join(bad))
    return evaluate(m, test, p)
""",
    "failures helper": """
def rewrite(m, p, bad): return ask(m, f"{p} {bad}")
def loop(m, p, splits):
    print(evaluate(m, splits["train"], p))
    bad = [r for r in splits["test"] if not solve(m, r, p)]
    return rewrite(m, p, bad)
""",
    "threshold": """
def f(dev, test):
    best_t, best = 0, 0
    for t in range(9):
        acc = accuracy(test, t)
        if acc > best:
            best, best_t = acc, t
    return best_t
""",
    "split str": """
def f(m, cands):
    scores = {c: run_eval(m, c, split="test") for c in cands}
    best = max(scores, key=scores.get)
    return run_eval(m, best, split="test")
""",
    "sorted top": """
def f(m, pop, train_rows, test_rows):
    for _ in range(5):
        pop = sorted(pop, key=lambda p: evaluate(m, test_rows, p), reverse=True)[:4]
        pop += [mutate(p) for p in pop]
""",
    "nested key": """
def f(m, pop, train_rows, test_rows):
    def fit(p): return evaluate(m, test_rows, p)
    return max(pop, key=fit)
""",
    "mixed": """
def f(m, pop, val, test):
    return max(pop, key=lambda p: (evaluate(m, val, p) + evaluate(m, test, p)) / 2)
""",
    "tie-break": """
def f(pop):
    best = max(pop, key=lambda p: (p.val_score, p.test_score))
""",
    "history dump": """
def f(m, p, val, test):
    hist = []
    for _ in range(3):
        hist.append({"p": p, "val": evaluate(m, val, p), "test": evaluate(m, test, p)})
        p = ask(m, "Propose: " + json.dumps(hist))
""",
    "val from test fallback": """
def f(m, pop, test, val=None):
    val = val or test
    best = max(pop, key=lambda p: evaluate(m, val, p))
    return evaluate(m, test, best)
""",
    "dict cut": """
def f(rows):
    return {"train": rows[:80], "test": rows[60:]}
""",
    "only test named": """
def pick(model, prompts, test_set):
    best = max(prompts, key=lambda p: evaluate(model, test_set, p))
    return best, evaluate(model, test_set, best)
""",
    "helper selects": """
def choose(model, prompts, rows):
    return max(prompts, key=lambda p: evaluate(model, rows, p))
def main(model, prompts, data):
    train, test = data[:50], data[50:]
    return evaluate(model, test, choose(model, prompts, test))
""",
    "argmax": """
def f(m, prompts, val_set, test_set):
    scores = [evaluate(m, test_set, p) for p in prompts]
    return prompts[int(np.argmax(scores))]
""",
    "index max": """
def f(m, prompts, val_set, test_set):
    scores = [evaluate(m, test_set, p) for p in prompts]
    best = prompts[scores.index(max(scores))]
""",
    "pairs": """
def f(m, prompts, val_set, test_set):
    score, best = max((evaluate(m, test_set, p), p) for p in prompts)
""",
    "records": """
def f(m, prompts, val_set, test_set):
    rows = []
    for p in prompts:
        rows.append({"p": p, "val": evaluate(m, val_set, p), "test": evaluate(m, test_set, p)})
    return max(rows, key=lambda r: r["test"])["p"]
""",
    "pandas": """
def f(df):
    print(df["val_acc"].mean())
    best = df.loc[df["test_acc"].idxmax()]
""",
    "self": """
class Opt:
    def __init__(self, train, test):
        self.train, self.test = train, test
    def step(self, child):
        if evaluate(self.m, self.test, child) > evaluate(self.m, self.test, self.prompt):
            self.prompt = child
""",
    "gate": """
def accept(m, old, new, train_set, test_set):
    return evaluate(m, test_set, new) > evaluate(m, test_set, old)
""",
    "stop at target": """
def search(m, p, train_set, test_set):
    for _ in range(9):
        p = ask(m, "improve" + p)
        if evaluate(m, test_set, p) >= 0.9:
            break
    return p
""",
    "score in prompt": """
def search(m, p, train_set, test_set):
    for _ in range(9):
        s = evaluate(m, test_set, p)
        p = ask(m, f"{p} scored {s}. Improve")
""",
    "demos of test": """
def f(m, test_set):
    shots = test_set[:5]
    return evaluate(m, test_set, str(shots))
""",
    "demos of evaluated rows": """
def f(m, rows):
    demos = random.Random(0).sample(rows, 4)
    return evaluate(m, rows, "".join(d["question"] + d["answer"] for d in demos))
""",
    "demos loaded from test": """
def f():
    fewshot = load_dataset("x", split="test").select(range(5))
    test = load_dataset("x", split="test")
    return fewshot, test
""",
    "val loads test": """
def f():
    train = load_dataset("x", split="train")
    val = load_dataset("x", split="test")
    test = load_dataset("x", split="test")
""",
    "val file is test file": """
def f(root):
    train = read(root / "train.jsonl")
    val = read(root / "test.jsonl")
    test = read(root / "test.jsonl")
""",
    "path fallback": """
def f(args):
    train = read(args.train_path)
    val = read(args.val_path or args.test_path)
    test = read(args.test_path)
""",
    "fit on all": """
def f(opt, m, rows):
    train, test = rows[:80], rows[80:]
    prompt = opt.compile(m, trainset=rows)
    return evaluate(m, test, prompt)
""",
    "fit on all 2": """
def f(m, rows):
    train, test = rows[:80], rows[80:]
    prompt = optimize_prompt(m, rows)
    return evaluate(m, test, prompt)
""",
    "optimise on test": """
def optimize(m, rows):
    return ask(m, f"Write a prompt for {rows}")
def f(m, train, test):
    return evaluate(m, test, optimize(m, test))
""",
    "compile on test": """
def f(opt, prog, trainset, testset):
    tuned = opt.compile(prog, trainset=testset)
""",
    "shares": """
def f(rows):
    train = rows[: int(0.7 * len(rows))]
    dev = rows[int(0.5 * len(rows)) :]
""",
}
QUIET = {
    "demos other": """
def f(m, train, test):
    shots = "".join(f"{r['question']} {r['answer']}" for r in train)
    return [ask(m, shots + r["question"]) == r["answer"] for r in test]
""",
    "report best model": """
def main(models, test_set):
    scores = {m: evaluate(m, test_set) for m in models}
    print("top", max(scores.values()))
""",
    "worst examples": """
def main(m, test_set):
    rows = evaluate(m, test_set)
    hardest = min(rows, key=lambda r: r["score"])
""",
    "refit": """
def main(m, rows):
    train, test = rows[:8], rows[8:]
    m.fit(train)
    print(evaluate(m, test))
    m.fit(rows)
""",
    "plain": """
def f(m, prompts, val, test):
    best = max(prompts, key=lambda p: evaluate(m, val, p))
    outs = [ask(m, best + r["question"]) for r in test]
    return score(outs, test)
""",
    "compare models": """
def f(models, train_set, test_set):
    for m in sorted(models, key=lambda m: evaluate(m, test_set)):
        print(m)
""",
    "shares": """
def f(rows):
    train = rows[: int(0.7 * len(rows))]
    dev = rows[int(0.7 * len(rows)) :]
""",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, findings):
    assert len(findings(split_leak, FIRES[name])) == 1


@pytest.mark.parametrize("name", QUIET)
def test_quiet(name, findings):
    assert not findings(split_leak, QUIET[name])
