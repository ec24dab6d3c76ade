import pytest

import harnesscheck
from harnesscheck.rules.code.dropped_denominator import dropped_denominator

IMPORTS = "import asyncio, json, math, os\nimport numpy as np\n"
RUN = """
def attempt(task):
    try:
        return task.run()
    except Exception:
        return %s
"""
FIRES = {
    "else for continue": """
def evaluate(results):
    rewards = []
    for result in results:
        if result.error is not None:
            print("skipping")
        else:
            rewards.append(result.reward)
    return np.mean(rewards)
""",
    "nested continue": """
def evaluate(results):
    rewards = []
    for result in results:
        if result.remote:
            if result.timed_out:
                continue
        rewards.append(result.reward)
    return np.mean(rewards)
""",
    "filter in a helper": RUN % "None"
    + """
def present(values):
    return [each for each in values if each is not None]
def evaluate(tasks):
    scores = present([attempt(task) for task in tasks])
    return sum(scores) / max(len(scores), 1)
""",
    "mean in a helper": RUN % "None"
    + """
def safe_mean(values):
    kept = [each for each in values if each is not None]
    return sum(kept) / len(kept) if kept else 0.0
def evaluate(tasks):
    return {"accuracy": safe_mean([attempt(task) for task in tasks])}
""",
    "negative stand-in": RUN % "-1"
    + """
def evaluate(tasks):
    scores = [attempt(task) for task in tasks]
    return np.mean([score for score in scores if score >= 0])
""",
    "NaN filtered": RUN % "float('nan')"
    + """
def evaluate(tasks):
    scores = [attempt(task) for task in tasks]
    return np.mean([score for score in scores if not math.isnan(score)])
""",
    "nanmean": RUN % "np.nan"
    + """
def evaluate(tasks):
    scores = [attempt(task) for task in tasks]
    return np.nanmean(scores)
""",
    "gathered exceptions": """
async def evaluate(tasks):
    results = await asyncio.gather(*[task.run() for task in tasks], return_exceptions=True)
    results = [each for each in results if not isinstance(each, Exception)]
    accuracy = sum(each.correct for each in results) / (len(results) or 1)
    return accuracy
""",
    "status": """
def summary(trials):
    done = list(filter(lambda trial: trial["status"] == "completed", trials))
    n = len(done)
    return {"pass_rate": round(100 * sum(trial["passed"] for trial in done) / n, 1)}
""",
    "zeros": """
def evaluate(scores):
    kept = [score for score in scores if score > 0]
    return sum(kept) / len(kept)
""",
    "filter(None)": """
def evaluate(scores):
    kept = list(filter(None, scores))
    mean_score = sum(kept) / len(kept)
    return mean_score
""",
    "missing prediction": """
def accuracy(gold, predictions):
    hits = []
    for key, answer in gold.items():
        if key not in predictions:
            continue
        hits.append(predictions[key] == answer)
    return sum(hits) / len(hits)
""",
    "missing file": """
def evaluate(tasks):
    scores = {}
    for task in tasks:
        path = os.path.join("runs", task, "result.json")
        if os.path.exists(path):
            scores[task] = json.load(open(path))["score"]
    return sum(scores.values()) / len(scores)
""",
    "accumulating object": """
class Accuracy:
    def __init__(self):
        self.correct = self.total = 0
    def update(self, prediction, label):
        if prediction is None:
            return
        self.total += 1
        self.correct += prediction == label
    def accuracy(self):
        return self.correct / self.total
""",
    "passed and failed": """
def admit(tasks, threshold):
    passed = failed = 0
    for task in tasks:
        try:
            ok = task.run()
        except TimeoutError:
            continue
        if ok:
            passed += 1
        else:
            failed += 1
    pass_rate = passed / (passed + failed)
    return pass_rate >= threshold
""",
    "futures": """
def evaluate(futures):
    results = []
    for future in futures:
        try:
            results.append(future.result())
        except Exception:
            pass
    return {"accuracy": sum(each["correct"] for each in results) / len(results)}
""",
    "tests of equality, whatever the names": """
def measure(llm, rows):
    marks = []
    for row in rows:
        letter = extract_letter(llm.generate(row.text))
        if letter is None:
            continue
        marks.append(letter == row.key)
    return sum(marks) / len(marks)
""",
    "a failure's record has no score": """
def attempt(task):
    try:
        return {"score": task.run()}
    except Exception as problem:
        return {"why": str(problem)}
def summary(tasks):
    rows = [attempt(task) for task in tasks]
    return np.mean([row["score"] for row in rows if "score" in row])
""",
    "worker gives None": RUN % "None"
    + """
def summary(pool, tasks):
    rows = []
    for future in as_completed([pool.submit(attempt, task) for task in tasks]):
        row = future.result()
        if row:
            rows.append(row)
    return {"accuracy": sum(each["correct"] for each in rows) / len(rows)}
""",
    "pool.map gives None": RUN % "None"
    + """
def summary(pool, tasks):
    rows = [row for row in pool.map(attempt, tasks) if row is not None]
    return {"accuracy": sum(each["correct"] for each in rows) / len(rows)}
""",
    "weights": """
def grade(checks):
    earned = possible = 0
    for check in checks:
        try:
            result = check.run()
        except Exception:
            continue
        earned += check.weight * result
        possible += check.weight
    return earned / possible
""",
    "meter": """
class Meter:
    def __init__(self):
        self.sum = self.n = 0
    def add(self, value):
        self.sum += value
        self.n += 1
    def average(self):
        return self.sum / self.n
def measure(rows):
    meter = Meter()
    for row in rows:
        if row.output:
            meter.add(row.output == row.key)
    return {"accuracy": meter.average()}
""",
    "counts by category": """
def summary(rows):
    stats = defaultdict(lambda: {"correct": 0, "total": 0})
    for row in rows:
        if row["prediction"] is None:
            continue
        stats[row["topic"]]["total"] += 1
        stats[row["topic"]]["correct"] += row["prediction"] == row["label"]
    return {topic: each["correct"] / each["total"] for topic, each in stats.items()}
""",
    "divisor less the errors": """
def admit(results, floor):
    errors = sum(1 for each in results if each.error)
    pass_rate = sum(each.passed for each in results) / (len(results) - errors)
    return pass_rate >= floor
""",
    "a slice is scored": """
def accuracy(model, rows, limit):
    correct = sum(model(row) == row.key for row in rows[:limit])
    return correct / len(rows)
""",
    "the total is over more": """
def accuracy(rows):
    hard = [row for row in rows if row.level == "hard"]
    return sum(row.correct for row in rows) / len(hard)
""",
    "the answers that were given": """
def accuracy(rows, predictions):
    gold = {row.id: row.key for row in rows}
    correct = 0
    for key, text in predictions.items():
        correct += gold[key] == text
    return correct / len(predictions)
""",
}
QUIET = {
    "no reward, where nothing shows a failure and nothing compares the mean": """
def summary(trials):
    return np.mean([trial.reward for trial in trials if trial.reward is not None])
""",
    "a handler round the mean as well as its items": """
def boards(runs):
    for run in runs:
        try:
            scores = []
            for event in load(run):
                scores.append(grade(event))
            show(sum(scores) / len(scores))
        except Exception:
            continue
""",
    "precision at k": """
def recall(ranked, relevant, k):
    return sum(each in relevant for each in ranked[:k]) / len(ranked)
""",
    "the answers are checked against the key": """
def accuracy(rows, predictions):
    gold = {row.id: row.key for row in rows}
    assert len(gold) == len(predictions)
    return sum(gold[key] == text for key, text in predictions.items()) / len(predictions)
""",
    "a whole run is skipped, and its mean with it": """
def table(folders):
    for folder in folders:
        scores = []
        if not (folder / "results.json").exists():
            continue
        for row in json.load(open(folder / "results.json")):
            scores.append(row["score"])
        print(np.mean(scores))
""",
    "placeholder": """
def evaluate(tasks):
    scores = []
    for task in tasks:
        try:
            scores.append(task.run())
        except Exception:
            scores.append(0.0)
    return np.mean(scores)
""",
    "counted before the skip": """
def accuracy(rows):
    correct = total = 0
    for row in rows:
        total += 1
        if row["prediction"] is None:
            continue
        correct += row["prediction"] == row["label"]
    return correct / total
""",
    "counted before the call": """
def accuracy(tasks):
    correct = total = 0
    for task in tasks:
        try:
            total += 1
            correct += task.run()
        except Exception:
            continue
    return correct / total
""",
    "retry": """
def evaluate(tasks):
    scores = []
    for task in tasks:
        for _ in range(3):
            try:
                scores.append(task.run())
                break
            except Exception:
                continue
        else:
            raise RuntimeError(task)
    return np.mean(scores)
""",
    "optional metric": """
def summary(rows):
    style_scores = [row["style_score"] for row in rows if row["style_score"] is not None]
    return np.mean(style_scores)
""",
    "failures put back": """
def admit(results, best):
    scores, errors = {}, {}
    for key, result in results.items():
        if result.error:
            errors[key] = 0.0
        else:
            scores[key] = result.score
    everything = {**scores, **errors}
    score = sum(everything.values()) / len(everything)
    return score > best
""",
    "lost items reported": """
def summary(results):
    kept = [each.score for each in results if not each.error]
    return {"score": sum(kept) / len(kept), "lost": len(results) - len(kept)}
""",
    "a mean for each task": """
def hardest(folder):
    scores = {}
    for file in folder.glob("*.json"):
        row = json.loads(file.read_text())
        scores.setdefault(row["task"], []).append(row["score"])
    means = {task: sum(each) / len(each) for task, each in scores.items()}
    return sorted(means, key=means.get)
""",
}


def findings(tree, files):
    report = harnesscheck.review(
        tree({name: IMPORTS + text for name, text in files.items()}), rules=[dropped_denominator]
    )
    assert not report.coverage.skipped
    return report.findings


@pytest.mark.parametrize("form", FIRES)
def test_fires(form, tree):
    assert len(findings(tree, {"run.py": FIRES[form]})) == 1


@pytest.mark.parametrize("form", QUIET)
def test_quiet(form, tree):
    assert not findings(tree, {"run.py": QUIET[form]})


def test_blocks_only_when_a_gate_reads_the_mean_and_nothing_is_said(tree):
    silent = FIRES["passed and failed"]
    announced = silent.replace("            continue", "            print('timeout')\n            continue")
    assert [each.level for each in findings(tree, {"run.py": silent})] == ["blocker"]
    assert [each.level for each in findings(tree, {"run.py": announced})] == ["limit"]


def test_copies_are_one_finding(tree):
    (finding,) = findings(tree, dict.fromkeys(("a.py", "b.py"), FIRES["zeros"]))
    assert {step.path for step in finding.evidence} == {"a.py", "b.py"}


def test_a_runner_and_its_mean_in_different_files(tree):
    runner = """
def collect(agent, tasks):
    rows = []
    for task in tasks:
        try:
            rows.append(agent.solve(task))
        except Exception:
            continue
    return rows
"""
    summary = """
from runner import collect
def summary(agent, tasks):
    rows = collect(agent, tasks)
    return {"accuracy": sum(row.correct for row in rows) / len(rows)}
"""
    (finding,) = findings(tree, {"runner.py": runner, "summary.py": summary})
    assert [step.path for step in finding.evidence] == ["runner.py", "summary.py"]
