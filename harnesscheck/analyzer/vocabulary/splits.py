"""Words for the splits of a dataset, and for those who must not see them."""

from harnesscheck.analyzer.vocabulary.scores import SCORE
from harnesscheck.analyzer.vocabulary.words import terms

DEMONSTRATIONS = terms("fewshot demos exemplars")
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
    "indices split pool loader dataloader x y out"
)
SPLIT_SCORE = SCORE | terms("objective loss f rate em")
EVALUATES = terms("evaluate eval score benchmark measure assess")
RUNS = terms("run")

PROPOSER = terms(
    "propose proposer proposal reflect reflector reflection mutate mutator mutation evolve evolver optimize optimise "
    "optimizer optimiser improve improver refine refiner teleprompter tune tuner fit"
)
PROPOSING_CLASS = terms("proposer reflector mutator improver refiner")
PROMPT = terms("prompt messages instruction instructions")
CHOSEN = terms("best winner champion selected select parent parents elite elites incumbent survivors promote keep")
SHOWN = terms("plot print show display render report summary summarize summarise table leaderboard chart analyze")
WORKSPACE = terms("workspace sandbox worktree")
PROMPT_FILE = terms("prompt prompts skill agents")
CANDIDATE = PROMPT_FILE | terms("agent candidate candidates skills")

GOLD = terms(
    "answer answers gold ground_truth groundtruth gold_answer correct_answer expected_answer reference_answer "
    "expected_output expected final_answer solution canonical_solution label target reference"
)
GOLD_FILE = terms("solution solutions answer answers gold golden expected groundtruth truth oracle")
SOLVER = terms("agent solver solve policy model llm lm")
GRADES = terms("score grade check judge verify evaluate match correct compare equal equiv grader scorer metric")
JUDGE = terms("judge grader grade critic verifier scorer evaluator extract extractor")
UNDER_TEST = terms("eval test exclude excluded current query target")
ONE_EXAMPLE = terms("doc example sample item instance question task row")
DRAWS_EXAMPLES = terms("sample sampler fewshot shot shots demos exemplars examples")
