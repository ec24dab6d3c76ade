"""Words for settings, by what they change."""

from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms

# Which items are measured.
POPULATION = terms("dataset datasets split splits subset")
# A setting that changes what is measured, or how.
CONSEQUENTIAL = POPULATION | terms(
    "benchmark domain model llm judge seed limit temperature effort fewshot shot shots demos threshold tolerance "
    "revision tokens steps turns trials samples epochs fraction ratio timeout prompt template rubric metric weights "
    "top budget iterations mode"
)
# One that changes only how a run looks, where it keeps things or how fast it goes.
INCIDENTAL = terms(
    "verbose verbosity quiet silent debug log logs logger logging progress display show print color colour console "
    "indent title label description desc message callback hook workers concurrency concurrent parallel threads jobs "
    "cache tqdm pbar trace tracer span metadata tags wandb tensorboard rank"
)
# The last word of a setting that says which service answers.
ENDPOINT = terms("url endpoint base")
# What code says of a setting that it accepts and knowingly ignores.
DISOWNED = terms(
    "deprecated deprecation ignored unused unsupported legacy compat compatibility compatible parity future "
    "obsolete noop placeholder suppress noqa informational"
)
DISOWNING_PHRASES = ("no op", "no effect", "not used", "not supported", "not yet", "not implemented")
# What help says of an option that only some modes have.
RESTRICTED = terms("only with when requires mode")
# The last word of a class, or the first or last of a function, that runs or scores an evaluation.
EVALUATES = terms("evaluate evaluation evaluator grade grader score scorer judge runner benchmark rollout")
# A function whose job may be no more than making folders.
PREPARES = terms("make ensure setup set init initialize initialise create prepare mkdir dir dirs")


def is_incidental(name: str) -> bool:
    return name.startswith("_") or mentions(name, INCIDENTAL)


def is_consequential(name: str) -> bool:
    return mentions(name, CONSEQUENTIAL) and not is_incidental(name)


def defines_experiment(name: str) -> bool:
    """Two runs that differ in it cannot be compared."""
    return mentions(name, POPULATION) or last_word(name) in ("seed", "model", "temperature", "effort", "fewshot")


def varies_by_call(name: str) -> bool:
    """Each step has its own time limit and its own prompt, so a shared name does not make them one setting."""
    return last_word(name) in ("timeout", "prompt", "tokens")
