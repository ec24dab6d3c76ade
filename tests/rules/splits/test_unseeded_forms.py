"""The everyday spellings of a sample that differs between runs."""

import pytest

from harnesscheck.rules.code.unseeded_split import unseeded_split

FIRES = {
    "pop": """
def f(rows):
    repos = {r["repo"] for r in rows}
    test_repos = [repos.pop() for _ in range(3)]
""",
    "hash id": """
def f(rows):
    train = [r for r in rows if hash(r["id"]) % 5]
    test = [r for r in rows if hash(r["id"]) % 5 == 0]
""",
    "subsample": """
def main(m, rows, n):
    rows = random.sample(rows, n)
    return evaluate(m, rows)
""",
    "shuffle limit": """
def main(m, items, n):
    random.shuffle(items)
    return evaluate(m, items[:n])
""",
    "perm": """
def f(rows):
    idx = np.random.permutation(len(rows))
    train, test = idx[:80], idx[80:]
""",
    "kfold": """
from sklearn.model_selection import KFold
def f(rows):
    return list(KFold(5, shuffle=True).split(rows))
""",
    "demos": """
def f(m, train, test):
    demos = random.sample(train, 5)
    return evaluate(m, test, str(demos))
""",
    "wrong generator": """
def f(rows, seed):
    np.random.seed(seed)
    random.shuffle(rows)
    train, test = rows[:8], rows[8:]
""",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, findings):
    assert len(findings(unseeded_split, FIRES[name])) == 1
