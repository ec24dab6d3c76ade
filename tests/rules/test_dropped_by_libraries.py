"""Forms of `dropped-denominator` in which a library does the dropping or the dividing."""

import pytest

import harnesscheck
from harnesscheck.rules.code.dropped_denominator import dropped_denominator

IMPORTS = "import asyncio\nimport numpy as np\nimport pandas as pd\n"
FIRES = {
    "data frame": """
def summary(frame):
    frame = frame[frame["status"] != "error"]
    return {"accuracy": frame["correct"].mean()}
""",
    "dropna": """
def summary(frame):
    frame = frame.dropna(subset=["prediction"])
    return (frame["prediction"] == frame["label"]).mean()
""",
    "dropna, then groups": """
def summary(frame):
    return frame.dropna(subset=["score"]).groupby("model")["score"].mean()
""",
    "a column's mean skips None": """
def attempt(task):
    try:
        return {"score": task.run()}
    except Exception:
        return {"score": None}
def summary(tasks):
    return pd.DataFrame([attempt(task) for task in tasks])["score"].mean()
""",
    "inner join": """
def summary(gold, predictions):
    both = gold.merge(predictions, on="id")
    return {"accuracy": both["correct"].mean()}
""",
    "shared keys": """
def accuracy(gold, predictions):
    ids = set(gold) & set(predictions)
    return sum(gold[key] == predictions[key] for key in ids) / len(ids)
""",
    "deadline": """
async def evaluate(jobs):
    done, _ = await asyncio.wait(jobs, timeout=60)
    return sum(job.result() for job in done) / len(done)
""",
    "a library's metric": """
def summary(rows):
    rows = [row for row in rows if row["prediction"] is not None]
    return accuracy_score([row["label"] for row in rows], [row["prediction"] for row in rows])
""",
    "nanmean of rewards from elsewhere": """
def summary(trials):
    return np.nanmean([trial.get("reward", np.nan) for trial in trials])
""",
}
QUIET = {
    "left join": """
def summary(gold, predictions):
    both = gold.merge(predictions, on="id", how="left")
    return {"accuracy": both["correct"].mean()}
""",
    "dropna on the labels": """
def summary(frame):
    frame = frame.dropna(subset=["label"])
    return (frame["prediction"] == frame["label"]).mean()
""",
    "polling": """
def evaluate(pending):
    scores = []
    while pending:
        done, pending = wait(pending, timeout=5)
        for job in done:
            scores.append(job.result())
    return np.mean(scores)
""",
}


@pytest.mark.parametrize("form", FIRES | QUIET)
def test_form(form, tree):
    report = harnesscheck.review(tree({"run.py": IMPORTS + (FIRES | QUIET)[form]}), rules=[dropped_denominator])
    assert not report.coverage.skipped
    assert len(report.findings) == (form in FIRES)
