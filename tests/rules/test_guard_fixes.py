"""Open guards and vacuous passes as frameworks have them, each written as the diff that fixes it."""

import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

FAIL_OPEN = {
    "required score passed over": """
          def enforce_scores(report, required):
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
    "missing package": r"""
          try:
              import jsonschema
          except ImportError:
              jsonschema = None
          def verify_output(doc, schema):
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
    "shorter output": r"""
          def check_outputs(actual_lines, expected_lines):
        +     if len(actual_lines) != len(expected_lines):
        +         return False
              for got, want in zip(actual_lines, expected_lines):
                  if got.strip() != want.strip():
                      return False
              return True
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
    "empty answer": r"""
          def answer_matches(prediction, gold):
              pred = prediction.strip().lower()
        +     if not pred:
        +         return False
              return pred in gold.lower() or gold.lower() in pred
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
    "all of the result files": """
          import sys, glob, json
          def gate():
              results = [json.load(open(p)) for p in glob.glob("results/*.json")]
        -     return all(r["passed"] for r in results)
        +     return bool(results) and all(r["passed"] for r in results)
          sys.exit(0 if gate() else 1)
    """,
    "all of the test statuses": """
          def is_resolved(test_results: dict) -> bool:
        -     return all(status == "PASSED" for status in test_results.values())
        +     return bool(test_results) and all(status == "PASSED" for status in test_results.values())
    """,
    "no failures among no tasks": """
          import json, sys
          def regression_gate(run):
              failures = []
              tasks = json.load(open("suite.json")).get("tasks", [])
        +     if not tasks:
        +         raise ValueError("empty")
              for task in tasks:
                  if not run(task):
                      failures.append(task)
              return not failures
          sys.exit(0 if regression_gate(print) else 1)
    """,
    "full marks for no checks": """
          def score(checks):
              total = len(checks)
              if total == 0:
        -         return 1.0
        +         return 0.0
              return sum(c.passed for c in checks) / total
    """,
    "a status in neither list": """
          def is_resolved(statuses, required):
              success, failure = [], []
              for name in required:
                  if statuses[name] == "PASSED":
                      success.append(name)
        -         elif statuses[name] in ("FAILED", "ERROR"):
        +         else:
                      failure.append(name)
              return len(failure) == 0
    """,
    "an early pass": """
          def gate(results):
              if not results:
        -         return True
        +         return False
              return all(r.passed for r in results)
    """,
    "the exit status of a gate script": """
          import json, sys
          def main():
              tasks = json.load(open("suite.json"))
        +     if not tasks:
        +         return 2
              failed = 0
              for t in tasks:
                  if not run(t):
                      failed += 1
              return 1 if failed else 0
          sys.exit(main())
    """,
    "a passed field": """
          def evaluate(task, output):
              results = [run(t, output) for t in task["tests"]]
        -     return {"passed": all(results)}
        +     return {"passed": bool(results) and all(results)}
    """,
    "all of the given checks": """
          def grade(output, checks):
        -     return all(check(output) for check in checks)
        +     return bool(checks) and all(check(output) for check in checks)
    """,
    "a total of zero": """
          def compute_score(passed, total):
              if total == 0:
        -         return 1.0
        +         return 0.0
              return passed / total
    """,
    "no passes and no failures": """
          def pass_rate(statuses):
              good, failed = [], []
              for name, status in statuses.items():
                  if status == Status.PASSED:
                      good.append(name)
                  elif status == Status.FAILED:
                      failed.append(name)
              total = len(good) + len(failed)
              if total == 0:
        -         return 1
        +         return 0
              return len(good) / total
    """,
    "a minimum in a review": """
          def review_update(old, new):
        -     if old and new:
        +     if old:
                  if len(new) < 0.3 * len(old):
                      return Verdict(approved=False)
              return Verdict(approved=True)
    """,
}

FIXES = {"fail-open": FAIL_OPEN, "vacuous-pass": VACUOUS_PASS}


def without(sign, diff):
    return "".join(line[2:] + "\n" for line in textwrap.dedent(diff).splitlines() if not line.startswith(sign))


@pytest.mark.parametrize(("rule", "form"), [(rule, form) for rule in FIXES for form in FIXES[rule]])
def test_fires_before_the_fix_and_not_after(rule, form, tree):
    rules = [built_in()[each] for each in FIXES]

    before = harnesscheck.review(tree({"gate.py": without("+", FIXES[rule][form])}), rules=rules)
    after = harnesscheck.review(tree({"gate.py": without("-", FIXES[rule][form])}), rules=rules)

    assert rule in [finding.rule for finding in before.findings]
    assert (after.findings, after.coverage.skipped) == ((), ())
