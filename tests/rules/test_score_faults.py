"""Further forms of `error-as-score`, `loose-match`, `non-finite` and `wrong-value`."""

import pytest

import harnesscheck
from harnesscheck.rules.selection import select_rules

RULES = select_rules(["error-as-score", "loose-match", "non-finite", "wrong-value"])
PRELUDE = """import argparse, json, re, requests, subprocess, sys
from datasets import load_dataset
def ask(client, prompt):
    return client.chat.completions.create(messages=[prompt]).choices[0].message.content
"""
# name -> (rule, faulty code, the text to replace, and what repairs it)
FORMS = {
    "wrapped judge, verdict then score": ("error-as-score", """
def judge_answer(client, answer):
    try:
        return ask(client, answer) == "yes"
    except Exception:
        return False
def process(client, answer):
    return {"accuracy": 1.0 if judge_answer(client, answer) else 0.0}
""", "return False", "raise"),
    "retries run out": ("error-as-score", """
def judge_answer(client, answer):
    for _ in range(3):
        try:
            return float(ask(client, answer))
        except Exception:
            continue
    return 0.0
""", "return 0.0", "raise RuntimeError"),
    "score starts at zero": ("error-as-score", """
def grade(client, answer):
    score = 0.0
    try:
        score = float(ask(client, answer))
    except Exception as error:
        print(error)
    return score
""", "print(error)", "raise"),
    "the caller turns None into zero": ("error-as-score", """
def call_judge(client, answer):
    try:
        return float(ask(client, answer))
    except Exception:
        return None
def process(client, answer):
    rating = call_judge(client, answer)
    return {"score": 0.0 if rating is None else rating}
""", "else rating}", 'else rating, "judge_failed": rating is None}'),
    "reward server": ("error-as-score", """
def compute_reward(url, answer):
    try:
        return requests.post(url, json=answer).json()["value"]
    except Exception:
        return 0
""", "return 0", "return None"),
    "result object": ("error-as-score", """
async def score(grader, answer):
    try:
        reply = await grader.generate(answer)
    except TimeoutError:
        return Score(value=0.0)
    return Score(value=float(reply))
""", "value=0.0", "value=0.0, status='timeout'"),
    "default for a missing verifier": ("error-as-score", """
def read(trial):
    reward = trial.get("verifier_result", {}).get("reward", 0)
    return reward
""", '.get("verifier_result", {})', '["verifier_result"]'),
    "parser in a helper": ("loose-match", """
def parse(text):
    if "yes" in text.lower():
        return True
    return False
def run(client, answer):
    is_correct = parse(ask(client, answer))
    return is_correct
""", '"yes" in text.lower()', 'text.lower().startswith("yes")'),
    "regular expression": ("loose-match", """
def run(client, answer):
    return {"score": 1 if re.search(r"\\bPASS\\b", ask(client, answer)) else 0}
""", "re.search", "re.fullmatch"),
    "one of several words": ("loose-match", """
def run(client, answer):
    reply = ask(client, answer).lower()
    passed = any(word in reply for word in ("correct", "yes"))
    return passed
""", "word in reply", "word == reply"),
    "positive label first": ("loose-match", """
def run(client, answer):
    reply = ask(client, answer)
    if "CORRECT" in reply:
        verdict = "correct"
    elif "INCORRECT" in reply:
        verdict = "incorrect"
    else:
        verdict = "unknown"
    return verdict
""", '"CORRECT" in reply', '"CORRECT" == reply'),
    "early return on the negative": ("loose-match", """
def verify(client, answer):
    if "FAIL" in ask(client, answer):
        return False
    return True
""", '"FAIL" in', '"PASS" !='),
    "short word excludes an item": ("loose-match", """
def accuracy(rows):
    scores = []
    for row in rows:
        if "limit" in row["output"].lower():
            continue
        scores.append(row["score"])
    return sum(scores) / len(scores)
""", '"limit" in row["output"].lower()', 'row["throttled"]'),
    "clamp in a helper": ("non-finite", """
def clamp(number):
    return min(1.0, max(number, 0.0))
def grade(client, answer):
    score = clamp(float(json.loads(ask(client, answer))["score"]))
    return score
""", "max(number, 0.0)", "max(0.0, number)"),
    "range check that NaN passes": ("non-finite", """
def validate_score(path):
    score = float(subprocess.check_output(path))
    if score < 0 or score > 1:
        raise ValueError(score)
    return score
""", "score < 0 or score > 1", "not 0 <= score <= 1"),
    "violations": ("non-finite", """
def gate(path, floor):
    failures = []
    accuracy = float(json.loads(subprocess.check_output(path))["accuracy"])
    if accuracy < floor:
        failures.append("too low")
    return failures
""", "accuracy < floor", "not accuracy >= floor"),
    "a number that a file holds, and one that is typed": ("non-finite", """
def gate(path, best):
    score = float(open(path).read())
    if score < best:
        sys.exit(1)
""", "open(path).read()", "sys.argv[1]"),
    "a grader's clamp, and an adviser's": ("non-finite", """
def grade(client, answer):
    score = max(0.0, min(1.0, float(ask(client, answer))))
    return score
""", "def grade", "def advise"),
    "filtered and dropped": ("wrong-value", """
def evaluate(results):
    valid_results = [each for each in results if each.split == "test"]
    return summarise(results)
""", "summarise(results)", "summarise(valid_results)"),
    "loader cuts the set": ("wrong-value", """
def load(path):
    examples = json.load(open(path))
    return examples[:50]
def accuracy(model, path):
    examples = load(path)
    return sum(model(each) for each in examples) / len(examples)
""", "examples[:50]", "examples"),
    "benchmark's loader cuts the set": ("wrong-value", """
class Benchmark:
    def load_questions(self):
        questions = list(load_dataset("exam", split="test"))
        questions = questions[:10]
        return questions
""", "questions = questions[:10]", "if self.debug: questions = questions[:10]"),
    "a stand-in that is averaged": ("error-as-score", """
def stars(client, text):
    try:
        return int(ask(client, text))
    except Exception:
        return 3
def clarity(client, texts):
    return sum(stars(client, text) for text in texts) / len(texts)
""", "return 3", "raise"),
    "an empty reply is graded": ("error-as-score", """
def answer(client, question):
    try:
        return ask(client, question)
    except Exception:
        return ""
def run(client, row):
    return {"correct": answer(client, row.question).strip() == row.key}
""", 'return ""', "raise"),
    "an outage is never counted as right": ("error-as-score", """
def accuracy(client, rows):
    correct = 0
    for row in rows:
        try:
            reply = ask(client, row.question)
        except Exception:
            continue
        if reply == row.key:
            correct += 1
    return correct / len(rows)
""", "continue", "raise"),
    "parser in another function": ("error-as-score", """
def parse_rating(text):
    found = re.search(r"Rating: (.)", text)
    return int(found[1]) if found else 0
def judge_answer(client, answer):
    return {"score": parse_rating(ask(client, answer))}
""", "else 0", "else None"),
    "the judge's reply has no score": ("error-as-score", """
def judge_answer(client, answer):
    return json.loads(ask(client, answer)).get("score", 0)
""", '.get("score", 0)', '["score"]'),
    "error status": ("error-as-score", """
def compute_reward(url, answer):
    reply = requests.post(url, json=answer)
    if reply.status_code != 200:
        return 0.0
    return reply.json()["value"]
""", "return 0.0", "raise RuntimeError"),
    "a service's exception": ("error-as-score", """
def run(box, task):
    try:
        reward = box.play(task)
    except SandboxError:
        reward = 0.0
    return reward
""", "reward = 0.0", "raise"),
    "the verifier crashes": ("error-as-score", """
def run(verifier, task, answer):
    try:
        score = verifier.verify(task, answer)
    except Exception:
        score = 0.0
    return score
""", "score = 0.0", "raise"),
    "find": ("loose-match", """
def run(client, answer):
    passed = ask(client, answer).find("yes") != -1
    return passed
""", "!= -1", "== 0"),
    "suffix of the opposite": ("loose-match", """
def critic_accepts(client, answer):
    return ask(client, answer).strip().endswith("VALID")
""", ".strip().endswith(", ".strip().startswith("),
    "compiled pattern": ("loose-match", """
AFFIRMS = re.compile("yes|correct")
def grade(client, answer):
    return 1 if AFFIRMS.search(ask(client, answer)) else 0
""", "AFFIRMS.search", "AFFIRMS.fullmatch"),
    "test log": ("loose-match", """
def solved(folder):
    run = subprocess.run(["pytest"], cwd=folder, capture_output=True, text=True)
    return "passed" in run.stdout
""", '"passed" in run.stdout', "run.returncode == 0"),
    "first option letter": ("loose-match", """
def choice(response):
    found = re.search(r"[A-D]", response)
    return found.group() if found else None
""", 'r"[A-D]"', 'r"Answer: ([A-D])"'),
    "the row's answer in a reply": ("loose-match", """
def run(client, rows):
    correct = 0
    for row in rows:
        if row["answer"] in ask(client, row["question"]):
            correct += 1
    return correct / len(rows)
""", '"] in ask', '"] == ask'),
    "a fragment of the reference": ("loose-match", """
def is_correct(prediction, gold):
    return prediction.strip() in gold.lower()
""", " in ", " == "),
    "tolerance": ("non-finite", """
def grade(client, row):
    if abs(float(ask(client, row.question)) - row.key) > 1e-3:
        return 0.0
    return 1.0
""", "float(", "int("),
    "loss": ("non-finite", """
def checkpoint_ok(path, ceiling):
    loss = float(subprocess.check_output(path))
    if loss > ceiling:
        return False
    return True
""", "loss > ceiling", "not loss <= ceiling"),
    "the code's own NaN": ("non-finite", """
def measure(rows):
    return sum(rows) / len(rows) if rows else float("nan")
def gate(rows, floor):
    score = measure(rows)
    if score < floor:
        sys.exit(1)
""", 'float("nan")', "0.0"),
    "argmax": ("non-finite", """
def best(paths):
    scores = [float(subprocess.check_output(path)) for path in paths]
    return paths[np.argmax(scores)]
""", "np.argmax", "np.nanargmax"),
    "extracted and dropped": ("wrong-value", """
def grade(response, key):
    answer = response.split("####")[-1].strip()
    return response == key
""", "response == key", "answer == key"),
    "select": ("wrong-value", """
def accuracy(model):
    rows = load_dataset("exam")["test"].select(range(100))
    return sum(model(row) == row["key"] for row in rows) / len(rows)
""", ".select(range(100))", ""),
}  # fmt: skip


def rules_fired(tree, code):
    report = harnesscheck.review(tree({"run.py": PRELUDE + code}), rules=RULES)
    assert not report.coverage.skipped
    return [finding.rule for finding in report.findings]


@pytest.mark.parametrize("form", FORMS)
def test_fires_until_repaired(form, tree):
    rule, code, fault, repair = FORMS[form]
    assert rules_fired(tree, code) == [rule]
    assert rules_fired(tree, code.replace(fault, repair)) == []
