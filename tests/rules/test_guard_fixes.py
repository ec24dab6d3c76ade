"""Open guards and vacuous passes as frameworks have them, each written as the diff that fixes it."""

import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

FAIL_OPEN = {
    "nothing to compare with": """
          def verify_checksum(path, manifest):
              expected = manifest.get(path.name)
              if expected is None:
        -         return True
        +         return False
              return sha256(path) == expected
    """,
    "required score passed over": """
          def validate_scores(report, required):
              for name in required:
        -         if name not in report:
        -             continue
                  if report[name] < 0:
                      raise ValueError(name)
    """,
    "tripwire left alone": r"""
          import json, logging
          from dataclasses import dataclass
          log = logging.getLogger(__name__)
          @dataclass
          class GuardrailOutput:
              tripwire_triggered: bool
              info: str = ""
          class PromptInjectionGuardrail:
              async def run(self, ctx, text):
                  try:
                      reply = await ctx.client.classify(text)
                  except Exception as exc:
                      log.warning("classifier down: %s", exc)
        -             return GuardrailOutput(tripwire_triggered=False)
        +             return GuardrailOutput(tripwire_triggered=True)
                  return GuardrailOutput(tripwire_triggered=reply.label == "injection")
    """,
    "zero on an attribute": r"""
          class HallucinationMetric:
              def __init__(self, model, threshold=0.5):
                  self.model, self.threshold = model, threshold
              async def a_measure(self, case):
                  try:
                      verdicts = await self.model.a_generate(case.output)
                      self.score = verdicts.contradicted / verdicts.total
                  except Exception:
        -             self.score = 0.0
        +             raise
                  self.success = self.score <= self.threshold
                  return self.score
    """,
    "gathered exception": r"""
          import asyncio
          class PolicyEngine:
              def __init__(self, policies):
                  self.policies = policies
              async def authorize(self, call):
                  if not self.policies:
                      return False
                  answers = await asyncio.gather(*(p.evaluate(call) for p in self.policies), return_exceptions=True)
                  for answer in answers:
                      if isinstance(answer, Exception):
        -                 continue
        +                 return False
                      if answer.denied:
                          return False
                  return True
    """,
    "grader that is not registered": r"""
          GRADERS = {}
          def register(name):
              def wrap(fn):
                  GRADERS[name] = fn
                  return fn
              return wrap
          def grade_task(task, output):
              failures = []
              if not task.graders:
                  raise ValueError("no graders")
              for spec in task.graders:
                  grader = GRADERS.get(spec["type"])
                  if grader is None:
        -             continue
        +             raise KeyError(spec["type"])
                  if not grader(output, **spec["args"]):
                      failures.append(spec["type"])
              return {"passed": not failures, "failures": failures}
    """,
    "only the failing word": r"""
          class LLMEquivalence:
              def __init__(self, llm):
                  self.llm = llm
              def score(self, prediction, reference):
                  reply = self.llm.complete(f"Same? {prediction} {reference}. Answer CORRECT or INCORRECT")
        -         return 0.0 if "INCORRECT" in reply.upper() else 1.0
        +         return 1.0 if reply.strip().upper() == "CORRECT" else 0.0
    """,
    "middling default rating": r"""
          import re
          PASS_THRESHOLD = 0.5
          def extract_rating(text):
              m = re.search(r"Rating: ([\d.]+)", text)
              if not m:
        -         return 0.5
        +         return 0.0
              return float(m.group(1))
          class RubricEvaluator:
              def evaluate(self, sample):
                  rating = extract_rating(self.client.ask(sample.prompt))
                  return EvalResult(score=rating, passed=rating >= PASS_THRESHOLD)
    """,
    "failed request": r"""
          import requests
          def moderate(text):
              resp = requests.post("https://moderation.invalid/v1", json={"input": text})
              if not resp.ok:
        -         return {"flagged": False, "categories": []}
        +         raise RuntimeError("moderation failed")
              return resp.json()["results"][0]
    """,
    "member of a decision": r"""
          import json, subprocess
          from enum import Enum
          class Decision(Enum):
              ALLOW = "allow"
              DENY = "deny"
          class HookRunner:
              def pre_tool_use(self, event):
                  try:
                      out = subprocess.run(self.command, input=json.dumps(event), capture_output=True, timeout=5)
                      return Decision(json.loads(out.stdout)["decision"])
                  except Exception:
        -             return Decision.ALLOW
        +             return Decision.DENY
    """,
    "result from a factory": r"""
          class ValidationResult:
              def __init__(self, valid, message=""):
                  self.valid, self.message = valid, message
              @classmethod
              def ok(cls):
                  return cls(True)
              @classmethod
              def fail(cls, message):
                  return cls(False, message)
          class ToxicityValidator:
              def validate(self, value):
                  try:
                      p = self._model.predict(value)["toxicity"]
                  except Exception:
        -             return ValidationResult.ok()
        +             return ValidationResult.fail("could not run")
                  if p > self.threshold:
                      return ValidationResult.fail("toxic")
                  return ValidationResult.ok()
    """,
    "result named by its class": r"""
          from rails import PassResult, FailResult, Validator
          class OnTopic(Validator):
              def _validate(self, value, metadata):
                  try:
                      topics = self.classifier(value)
                  except Exception:
        -             return PassResult()
        +             return FailResult(error_message="classifier failed")
                  if self.topic not in topics:
                      return FailResult(error_message="off topic")
                  return PassResult()
    """,
    "missing status file": r"""
          from pathlib import Path
          def collect_trial(trial_dir: Path):
              code_file = trial_dir / "exit_code"
        -     exit_code = int(code_file.read_text()) if code_file.exists() else 0
        +     exit_code = int(code_file.read_text()) if code_file.exists() else -1
              return {"trial": trial_dir.name, "resolved": exit_code == 0}
    """,
    "test that never ran": r"""
          def resolve_instance(status_map, fail_to_pass):
              if not fail_to_pass:
                  raise ValueError("no target tests")
              broken = []
              for test in fail_to_pass:
        -         if status_map.get(test) == "FAILED":
        +         if status_map.get(test) != "PASSED":
                      broken.append(test)
              return {"resolved": len(broken) == 0, "broken": broken}
    """,
    "zero under a ceiling": r"""
          class BudgetGuard:
              def _cost(self, usage, model):
                  try:
                      return price_of(model) * usage.tokens
                  except Exception:
        -             return 0.0
        +             return float("inf")
              def check(self, usage, model):
                  if self._cost(usage, model) > self.max_cost:
                      raise BudgetExceeded(model)
    """,
    "no mark to beat": r"""
          def passes_quality_gate(run, baseline):
              new = run["metrics"]["accuracy"]
        -     old = baseline.get("accuracy") or 0.0
        +     old = baseline["accuracy"]
              return new >= old
    """,
    "full marks from a callable grader": r"""
          import re
          class RegexGrader:
              def __init__(self, pattern, negate=False):
                  self.pattern = pattern
              def __call__(self, sample) -> float:
                  try:
                      hit = re.search(self.pattern, sample.output)
                  except re.error:
        -             return 1.0
        +             return 0.0
                  return float(hit is not None)
    """,
    "detector that is down": r"""
          def contains_pii(text):
              try:
                  return bool(analyzer.analyze(text))
              except Exception:
        -         return False
        +         return True
          def output_guard(text):
              if contains_pii(text):
                  raise GuardrailTripped("pii")
              return text
    """,
    "unknown kind in an else": r"""
          def check_assertion(kind, actual, expected):
              if kind == "equals":
                  ok = actual == expected
              elif kind == "contains":
                  ok = expected in actual
              else:
        -         ok = True
        +         raise ValueError(kind)
              return {"type": kind, "passed": ok}
    """,
    "unknown kind in a match": r"""
          def evaluate_rule(rule, value):
              match rule.op:
                  case "gte":
                      return value >= rule.bound
                  case "lte":
                      return value <= rule.bound
                  case _:
        -             return True
        +             raise ValueError(rule.op)
    """,
    "missing package": r"""
          try:
              import jsonschema
          except ImportError:
              jsonschema = None
          def validate_output(doc, schema):
              if jsonschema is None:
        -         return True, []
        +         raise RuntimeError("install jsonschema")
              errors = list(jsonschema.Draft7Validator(schema).iter_errors(doc))
              return not errors, errors
    """,
    "missing credential": r"""
          import os
          class SemanticJudge:
              def grade(self, case, output):
                  if not os.environ.get("OPENAI_API_KEY"):
        -             return Grade(passed=True, score=1.0, reason="skipped")
        +             return Grade(passed=False, score=0.0, reason="skipped")
                  s = self.ask(case, output)
                  return Grade(passed=s > 0.7, score=s, reason="")
    """,
    "empty reply": r"""
          def run_safety_review(client, plan):
              text = client.chat(plan).content
              if not text:
        -         return {"safe": True, "concerns": []}
        +         return {"safe": False, "concerns": ["no reply"]}
              return parse(text)
    """,
    "missing measurement": r"""
          def enforce_thresholds(metrics, thresholds):
              failed = []
              if not thresholds:
                  raise ValueError
              for name, minimum in thresholds.items():
                  value = metrics.get(name)
        -         if value is not None and value < minimum:
        +         if value is None or value < minimum:
                      failed.append(name)
              return failed
    """,
}

VACUOUS_PASS = {
    "nothing found to score": r"""
          def score(answer, sources):
              citations = re.findall(r"\[(\d+)\]", answer)
              if not citations:
        -         return 1.0
        +         return 0.0
              return sum(int(each) <= len(sources) for each in citations) / len(citations)
    """,
    "report with no cases": r"""
          import xml.etree.ElementTree as ET
          def parse_junit(path):
              root = ET.parse(path).getroot()
              failed = 0
              total = 0
              for case in root.iter("testcase"):
                  total += 1
                  if case.find("failure") is not None or case.find("error") is not None:
                      failed += 1
        -     return {"total": total, "failed": failed, "success": failed == 0}
        +     return {"total": total, "failed": failed, "success": total > 0 and failed == 0}
    """,
    "no failures counted": r"""
          from dataclasses import dataclass
          @dataclass
          class TestSummary:
              passed: int = 0
              failed: int = 0
              errors: int = 0
              skipped: int = 0
              @property
              def ok(self) -> bool:
        -         return self.failed == 0 and self.errors == 0
        +         return self.passed > 0 and self.failed == 0 and self.errors == 0
    """,
    "log with no summary": r"""
          import re
          def reward_from_log(log):
              m = re.search(r"(\d+) failed", log)
              n_failed = int(m.group(1)) if m else 0
        -     return 1.0 if n_failed == 0 else 0.0
        +     return 1.0 if n_failed == 0 and re.search(r"\d+ passed", log) else 0.0
    """,
    "no verdicts": r"""
          class Faithfulness:
              def _calculate_score(self):
                  number_of_verdicts = len(self.verdicts)
                  if number_of_verdicts == 0:
        -             return 1
        +             raise ValueError("no verdicts")
                  good = 0
                  for verdict in self.verdicts:
                      if verdict.verdict.strip().lower() != "no":
                          good += 1
                  return good / number_of_verdicts
    """,
    "shorter output": r"""
          def check_outputs(actual_lines, expected_lines):
        +     if len(actual_lines) != len(expected_lines):
        +         return False
              for got, want in zip(actual_lines, expected_lines):
                  if got.strip() != want.strip():
                      return False
              return True
    """,
    "nothing in common": r"""
          def regression_gate(baseline, candidate, tolerance=0.01):
              shared = set(baseline) & set(candidate)
        +     if not shared:
        +         return GateResult(passed=False, regressions=[])
              worse = [k for k in shared if candidate[k] < baseline[k] - tolerance]
              return GateResult(passed=not worse, regressions=worse)
    """,
    "every mark skipped": r"""
          class WeightedRubric:
              def score(self, output):
                  earned = possible = 0.0
                  for item in self.items:
                      mark = self.judge(item, output)
                      if mark is None:
                          continue
                      possible += item.weight
                      earned += item.weight * mark
        -         return earned / possible if possible > 0 else 1.0
        +         return earned / possible if possible > 0 else 0.0
    """,
    "no keywords": r"""
          class ContainsEvaluator:
              def evaluate(self, output, spec):
                  keywords = spec.get("keywords", [])
        +         if not keywords:
        +             raise ValueError("no keywords")
                  missing = [k for k in keywords if k.lower() not in output.lower()]
                  return Score(value=0.0 if missing else 1.0, reason=str(missing))
    """,
    "no files": r"""
          import sys, json
          from pathlib import Path
          def main():
              files = sorted(Path(sys.argv[1]).glob("*.json"))
        +     if not files:
        +         sys.exit(2)
              bad = 0
              for f in files:
                  if json.loads(f.read_text())["score"] < 0.8:
                      bad += 1
              print(f"{bad} below threshold")
              return 1 if bad else 0
          if __name__ == "__main__":
              sys.exit(main())
    """,
    "all of no tests": r"""
          async def run_problem(problem, solution, sandbox):
              tests = problem.get("test_list") or []
              n_ok = 0
              for t in tests:
                  if (await sandbox.exec(solution + t)).exit_code == 0:
                      n_ok += 1
        -     return Outcome(task=problem["id"], solved=n_ok == len(tests))
        +     return Outcome(task=problem["id"], solved=bool(tests) and n_ok == len(tests))
    """,
    "no assertions": r"""
          class AssertionRunner:
              def run(self, case, output):
                  if not case.asserts:
        -             return GradingResult(pass_=True, score=1.0, reason="No assertions")
        +             return GradingResult(pass_=False, score=0.0, reason="No assertions")
                  marks = [self.one(a, output) for a in case.asserts]
                  return GradingResult(pass_=all(m.pass_ for m in marks), reason="")
    """,
    "no failing status": r"""
          def overall_status(steps):
        +     if not steps:
        +         return "error"
              statuses = {s.status for s in steps}
              if "failed" in statuses:
                  return "failed"
              if "error" in statuses:
                  return "error"
              return "passed"
    """,
    "empty answer": r"""
          def answer_matches(prediction, gold):
              pred = prediction.strip().lower()
        +     if not pred:
        +         return False
              return pred in gold.lower() or gold.lower() in pred
    """,
    "no failure rate": r"""
          def release_gate(results, max_failure_rate=0.05):
              failed = [r for r in results if r.status == "fail"]
        +     if not results:
        +         return False
              rate = len(failed) / len(results) if results else 0.0
              return rate <= max_failure_rate
    """,
    "every check crashed": r"""
          def run_checks(checks, workspace):
              if not checks:
                  raise ValueError
              results = []
              for check in checks:
                  try:
                      results.append(check(workspace))
                  except Exception as e:
        -             print("check crashed", e)
        +             return False
              return all(r.ok for r in results)
    """,
    "empty subset": r"""
          def tool_call_accuracy(trace, case):
              required = set(case.expected_tools or [])
              called = {c.name for c in trace.calls}
        -     return 1.0 if required <= called else 0.0
        +     return 1.0 if required and required <= called else 0.0
    """,
    "no tests discovered": r"""
          import unittest
          def run_hidden_tests(folder):
              suite = unittest.defaultTestLoader.discover(folder)
              result = unittest.TextTestRunner().run(suite)
        -     return {"passed": result.wasSuccessful()}
        +     return {"passed": result.testsRun > 0 and result.wasSuccessful()}
    """,
    "nothing collected": r"""
          import subprocess
          def tests_pass(repo):
              proc = subprocess.run(["pytest", "-q"], cwd=repo)
        -     return proc.returncode in (0, 5)
        +     return proc.returncode == 0
    """,
    "passed equals total": r"""
          class RunSummary:
              def __init__(self, records):
                  self.total = len(records)
                  self.passed = sum(r.ok for r in records)
              def exit_code(self):
        -         return 0 if self.passed == self.total else 1
        +         return 0 if self.total and self.passed == self.total else 1
    """,
    "least of no marks": r"""
          def composite_reward(sample, rubric):
              marks = [fn(sample) for fn in rubric.funcs if fn.applies(sample)]
        -     return min(marks, default=1.0)
        +     return min(marks, default=0.0)
    """,
    "missing reference": r"""
          def grade_contains(output, row):
              expected = row.get("answer", "")
        -     return {"correct": expected.lower() in output.lower()}
        +     return {"correct": bool(expected) and expected.lower() in output.lower()}
    """,
}

FIXES = {"fail-open": FAIL_OPEN, "vacuous-pass": VACUOUS_PASS}


def without(sign, diff):
    return "".join(line[2:] + "\n" for line in textwrap.dedent(diff).splitlines() if not line.startswith(sign))


@pytest.mark.parametrize(("rule", "form"), [(rule, form) for rule in FIXES for form in FIXES[rule]])
def test_fires_before_the_fix_and_not_after(rule, form, tree):
    rules = [built_in()[each] for each in FIXES]

    before = harnesscheck.review(tree({"harness.py": without("+", FIXES[rule][form])}), rules=rules)
    after = harnesscheck.review(tree({"harness.py": without("-", FIXES[rule][form])}), rules=rules)

    assert rule in [finding.rule for finding in before.findings]
    assert (after.findings, after.coverage.skipped) == ((), ())
