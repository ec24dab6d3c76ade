"""Words for settings, by what they change."""

from harnesscheck.analyzer.vocabulary.words import terms

# Which items are measured.
POPULATION = terms("dataset datasets split splits subset benchmark domain")
# A setting that changes what is measured, or how.
CONSEQUENTIAL = POPULATION | terms(
    "model llm judge seed limit temperature effort fewshot shot shots demos threshold tolerance revision tokens steps "
    "turns trials samples epochs fraction ratio timeout prompt template rubric metric weights top budget iterations"
)
# One that changes only how a run looks, where it keeps things or how fast it goes.
INCIDENTAL = terms(
    "verbose verbosity quiet silent debug log logs logger logging progress display show print color colour console "
    "indent title label description desc message callback hook workers concurrency concurrent parallel threads jobs "
    "cache tqdm pbar trace tracer span id metadata tags wandb"
)
# A function or class that runs or scores an evaluation.
EVALUATES = terms("evaluate evaluation evaluator eval grade grader score scorer judge runner benchmark rollout")
