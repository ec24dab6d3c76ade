"""Words for scores, and for what is scored."""

import re
from functools import lru_cache

from harnesscheck.analyzer.vocabulary.words import terms, words

SCORE = terms(
    "score scores reward rewards accuracy accuracies acc accs fitness precision precisions recall recalls grade grades "
    "metric metrics rating ratings correctness em bleu rouge auc ndcg mrr winrate"
)
# What a rate or a count has to be of, to be a score.
SUCCESS = terms(
    "pass passes passed passing success successes win wins solve solved resolve resolved correct exact hit hits"
)
SCORE_WORDS = SCORE | SUCCESS | {"f"}  # every score's name has one
# Every item that ran has one of these, where a `score` or a `style_score` may not apply to it.
OUTCOME = terms("reward passed correct is_correct success resolved solved accuracy")
_RATE = terms("rate rates ratio pct percent percentage fraction frac at")
# What may follow a score's name without changing what it is.
_STATISTIC = terms("avg average mean sum total pct percent list value values val at k")
# Numbers that are called scores, or averaged like them, and say nothing of how well a task was done.
NOT_QUALITY = terms(
    "time times latency latencies duration durations seconds sec ms elapsed cost costs price token tokens length "
    "lengths len size chars bytes steps turns calls usage cache similarity relevance confidence priority z logprob "
    "logprobs loss entropy std stderr variance speed throughput diversity novelty distance"
)

# What is graded, against what, and with which result.
REFERENCE = terms("gold golds reference references ref refs target targets expected truth gt label labels")
ATTEMPT = terms(
    "pred preds prediction predictions predicted response responses resp reply output outputs completion completions "
    "generation generations generated retrieved extracted submission submitted"
)
_CONTENTS = terms("answer answers text files docs patch code ids list")
RESULT = terms("result results res outcome outcomes verdict verdicts judgement judgment report evaluation eval")
ITEM = terms("task tasks dataset datasets item example sample question problem instance category subject domain")
DATASET = terms("dataset data tasks examples samples questions problems cases instances testset benchmark")
# Two keys that are there to be compared.
SIDES = (
    *(("before", "after"), ("baseline", "candidate"), ("old", "new"), ("expected", "actual")),
    *(("prediction", "reference"), ("predictions", "references"), ("y_true", "y_pred"), ("pred", "gold")),
)
# What a value is called once it has been worked on.
REFINED = terms(
    "clean cleaned normalized normalised norm filtered stripped processed valid final full new updated formatted "
    "parsed extracted clipped clamped adjusted weighted truncated deduped unique"
)

# Code that says it gives no real score, or covers only a part on purpose.
PRESENTATION = terms(
    "plot plots plotting visualize visualise visualization viz dashboard progress render demo mock telemetry"
)
ILLUSTRATION = terms("demo example tutorial toy")
TRIAL_RUN = terms("smoke debug quick quickstart sanity preview shot shots fewshot train failed top tutorial")
PARTIAL = terms("valid scored completed finished successful answered attempted nonzero only if")

# Who grades, and how a model is asked: `call_judge`, `query_llm`.
JUDGE = terms("judge judges judged judging judgement judgment grader grading verifier critic autorater")
SCORING = JUDGE | terms("score scores scorer scoring grade evaluate evaluator evaluation eval reward verify metric")
GRADING = terms("grade judge score eval evaluate verify")  # a function that marks items
EXTRACTING = terms("extract parse search match fullmatch findall")
VERIFIER = terms("verifier verification grading grader judge")
REPLY = RESULT | terms("response resp reply output text completion content raw answer")
ASKING = terms("call ask query run invoke request")
ASKED = terms("judge grader llm lm gpt openai claude gemini")
CALLED_MODELS = frozenset(map(words, terms("judge llm_judge chat_completion lm llm judge_lm judge_llm task_lm")))
AGENT = terms("agent solve solver rollout episode step act main run")
RUNNING = (
    AGENT
    | GRADING
    | ASKING
    | terms(
        "evaluator evaluation scorer grader generate predict infer execute process simulate play compute result "
        "create chat complete completion post wait"
    )
)

# How a run says that it broke, and that it did not.
BROKE = terms("error errors errored err exception exc timeout timeouts timed crash crashed traceback")
UNFINISHED = BROKE | terms("failed failure cancelled canceled aborted invalid incomplete")  # as a status
FINISHED = terms("ok success successful succeeded completed complete finished done scored valid")
SERVICE = terms("connection connect api rate http request docker sandbox service authentication")  # in an exception
SANDBOX = terms("container containers sandbox")
JUDGE_FAILED = re.compile(
    r"\b(judge|judging|grader|grading)( \w+){0,2} (failed|error|timed out)|\b(error|failed) (\w+ ){0,2}(judg|grading)",
    re.I,
)
MARKER = BROKE | terms("status failed failure failures fallback infra invalid valid skipped unscored parsed ok success")
# One word of each makes a tally of what a mean lost: `n_missing`, `error_rate`.
LOST = BROKE | terms("missing skipped dropped excluded invalid unscored unparsed judged unjudged failures valid scored")
COUNT = terms("n num count counts total rate")
TALLIES = terms("scored unscored errored")


def is_attempt_name(name: str) -> bool:
    """`model_output` and `retrieved_files`, but not `expected_output` or `output_dir`."""
    parts = words(name)
    return not ATTEMPT.isdisjoint(parts) and REFERENCE.isdisjoint(parts) and parts[-1] in ATTEMPT | _CONTENTS


@lru_cache(maxsize=100_000)
def is_score_name(name: str) -> bool:
    """`val_score`, `accuracy_avg`, `pass_rate`, `pass_at_1` and `f1`, but not `score_path` or `similarity_score`."""
    parts = list(words(name))
    if not NOT_QUALITY.isdisjoint(parts):
        return False
    rated = not SUCCESS.isdisjoint(parts) and not _RATE.isdisjoint(parts)
    while parts and (parts[-1] in _STATISTIC or parts[-1].isdigit()):
        if parts[-2:] == ["f", "1"]:
            return True
        parts.pop()
    return bool(parts) and (parts[-1] in SCORE or (rated and (parts[-1] in _RATE or parts[-1] in SUCCESS)))
