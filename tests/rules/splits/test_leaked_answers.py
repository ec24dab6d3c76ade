"""The everyday spellings of a gold answer that reaches the model."""

import pytest

from harnesscheck.rules.code.split_leak import split_leak

FIRES = {
    "class solver": """
from dataclasses import dataclass, asdict
@dataclass
class Task:
    question: str
    answer: str
class Runner:
    def __init__(self, llm): self.llm = llm
    def prompt(self, task): return "Solve " + json.dumps(asdict(task))
    async def one(self, task):
        out = await self.llm.generate(self.prompt(task))
        return out.strip().lower() == task.answer.strip().lower()
""",
    "unpacked gold": """
def f(m, rows):
    hits = 0
    for row in rows:
        q, gold = row["question"], row["gold"]
        hits += gold in ask(m, f"{q} Hint: starts with {gold}")
""",
    "gold params": """
def f(m, question, expected):
    out = ask(m, f"{question} (format like {expected})")
    return out == expected
""",
    "context": """
def f(agent, task):
    out = agent.run(task["question"], context={"expected": task["expected"]})
    return out == task["expected"]
""",
    "grader feedback": """
def grade(out, row):
    return out == row["answer"], f"expected {row['answer']}"
def f(m, row):
    out = ask(m, row["question"])
    ok, why = grade(out, row)
    if not ok:
        out = ask(m, row["question"] + why)
        ok, why = grade(out, row)
    return ok
""",
    "format": """
def f(m, row):
    out = ask(m, "Q: {} ref: {}".format(row["question"], row["answer"]))
    return out == row["answer"]
""",
    "retry": """
def f(m, rows):
    for row in rows:
        text = row["question"]
        for _ in range(3):
            out = ask(m, text)
            if out == row["answer"]:
                break
            text += f"Wrong, expected {row['answer']}"
""",
    "task file": """
def f(task, workspace):
    (workspace / "task.json").write_text(json.dumps(task))
    subprocess.run(["agent"], cwd=workspace)
    return (workspace / "out").read_text() == task["answer"]
""",
    "env": """
def f(task, agent_cmd):
    out = subprocess.run(agent_cmd, env={**os.environ, "TASK": json.dumps(task)}).stdout
    return out == task["expected"]
""",
    "separate stages": """
def generate(m, rows):
    return [ask(m, f"{r['question']} {r['answer']}") for r in rows]
def score(outs, rows):
    return sum(o == r["answer"] for o, r in zip(outs, rows))
def main(m, rows):
    return score(generate(m, rows), rows)
""",
    "all fields": r"""
def f(m, row):
    text = "\n".join(f"{k}: {v}" for k, v in row.items())
    return ask(m, text) == row["answer"]
""",
    "sample": """
def to_sample(r):
    return Sample(input=f"{r['question']} {r['answer']}", target=r["answer"])
""",
    "solution copied": """
def f(task_dir, workspace, agent):
    shutil.copy(task_dir / "solution.py", workspace)
    agent.run(workspace)
""",
    "answer picks the reply": """
def f(m, row):
    tries = [ask(m, row["q"]) for _ in range(3)]
    one = max(tries, key=lambda t: t == row["gold"])
    return one == row["gold"]
""",
}
QUIET = {
    "judge then compare": """
def f(m, row):
    out = ask(m, row["question"])
    v = ask(m, f"Is {out} the same as {row['answer']}?")
    return check(v, row["answer"])
""",
    "all fields but": r"""
def f(m, row):
    text = "\n".join(f"{k}: {v}" for k, v in row.items() if k != "answer")
    return ask(m, text) == row["answer"]
""",
    "deleted": """
def f(m, row):
    shown = dict(row)
    del shown["answer"]
    return ask(m, json.dumps(shown)) == row["answer"]
""",
    "blanked": """
def f(m, row):
    return ask(m, json.dumps({**row, "answer": None})) == row["answer"]
""",
    "solution copied after": """
def f(task_dir, workspace, agent):
    agent.run(workspace)
    shutil.copy(task_dir / "expected.txt", workspace)
""",
    "feedback for later examples": """
def f(m, rows):
    log = ""
    for row in rows:
        print(ask(m, log + row["q"]) == row["gold"])
        log += row["gold"]
""",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name, findings):
    assert len(findings(split_leak, FIRES[name])) == 1


@pytest.mark.parametrize("name", QUIET)
def test_quiet(name, findings):
    assert not findings(split_leak, QUIET[name])
