"""Words for the splits of a dataset, and for those who must not see them."""

from harnesscheck.analyzer.vocabulary.scores import SCORE
from harnesscheck.analyzer.vocabulary.words import terms

DEMONSTRATIONS = terms("fewshot demos demonstrations exemplars shots")
# A "holdout" may be what candidates are selected on, so it is not taken for the test split.
SPLITS = {
    **dict.fromkeys(terms("train training trainset") | DEMONSTRATIONS, "train"),
    **dict.fromkeys(terms("val valid validation valset dev devset"), "validation"),
    **dict.fromkeys(terms("holdout heldout held"), "holdout"),
    **dict.fromkeys(terms("test testset"), "test"),
}
EVERY_SPLIT = terms("all full")
EXAMPLES = terms(
    "set data dataset ds df examples samples tasks problems questions instances items rows records docs ids idx "
    "indices split pool loader dataloader x y out pairs episodes scenarios subset"
)
ONLY_DATA = terms("set testset split dataset examples questions problems tasks rows heldout holdout")
JOINS = terms("concat concatenate concatenate_datasets interleave_datasets chain ConcatDataset")
SELECTING = terms("select selection search gate tune tuning optimize optimization")
PLACES = terms("path file split dir json jsonl csv parquet")
SPLIT_SCORE = SCORE | terms("objective loss f rate em perf performance")
EVALUATES = terms("evaluate eval score benchmark measure assess")
RUNS = terms("run")

PROPOSER = terms(
    "propose proposer proposal reflect reflector reflection mutate mutator mutation evolve evolver optimize optimise "
    "optimizer optimiser improve improver refine refiner teleprompter tune tuner fit rewrite revise calibrate"
)
LEARNS = DEMONSTRATIONS | terms("retriever memory knn vectorstore")
OBJECTIVE = terms("fitness objective")
PROPOSING_CLASS = terms("proposer reflector mutator improver refiner")
PROMPT = terms("prompt messages instruction instructions")
CHOSEN = terms("best winner champion selected select parent parents elite elites incumbent survivors promote keep")
KEEPS = terms("save promote commit accept keep admit gate improves better")
ROUND = terms("epoch step iter iteration round")
SHOWN = terms("plot print show display render report summary summarize summarise table leaderboard chart analyze")
WORKSPACE = terms("workspace sandbox worktree workdir")
PROMPT_FILE = terms("prompt prompts skill agents")
CANDIDATE = PROMPT_FILE | terms("agent candidate candidates skills")

GOLD = terms(
    "answer answers gold ground_truth groundtruth gold_answer correct_answer expected_answer reference_answer "
    "expected_output expected final_answer solution canonical_solution label target reference "
    "gold_label gold_patch gt gt_answer true_answer golden_answer answer_key reference_solution expected_result ideal"
)
SURELY_GOLD = GOLD - terms("answer answers final_answer solution label target reference")
SHOWN_GOLD = SURELY_GOLD | terms("answer solution patch test_patch")
REPLY = terms("response reply prediction pred output completion result results attempt trajectory candidate")
ATTEMPTS = terms("agent solver solve predict prediction pred infer inference attempt rollout episode")
TASK_FOLDER = terms("task problem dataset benchmark")
GOLD_FILE = terms("solution solutions answer answers gold golden expected groundtruth truth oracle hidden")
INPUT = terms("input prompt query question instruction problem")
AGENT = terms("agent solver")
SOLVER = AGENT | terms("solve policy model llm lm")
SOLVES = terms("run arun solve answer predict act query call respond ask generate invoke execute step chat complete")
# Code that shows the answer on purpose.
TAUGHT = terms("oracle hint hints teacher rationalize train training sft distill")
GRADES = terms("score grade check judge verify evaluate match correct compare equal equiv grader scorer metric em f")
JUDGE = terms("judge judgment grader grading grade critic verifier scorer evaluator extract extractor")
UNDER_TEST = terms("eval test exclude excluded current query target")
ONE_EXAMPLE = terms("doc example sample item instance question task row problem")
DRAWS_EXAMPLES = terms("sample sampler fewshot shot shots demos exemplars examples")
