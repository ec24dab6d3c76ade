"""Words for settings, by what they change."""

from functools import cache

from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words

# Which items are measured.
POPULATION = terms("dataset datasets split splits subset")
# A setting that changes what is measured, or how.
CONSEQUENTIAL = POPULATION | terms(
    "benchmark domain model llm judge seed limit temperature effort fewshot shot shots demos threshold tolerance "
    "revision tokens steps turns trials samples epochs fraction ratio timeout prompt template rubric metric weights "
    "top budget iterations mode language lang difficulty rounds episodes attempts repeats rollouts penalty "
    "grader scorer evaluator tokenizer"
)
# Each step has its own time limit and its own prompt, so a shared name does not make them one setting.
_TELLING = CONSEQUENTIAL - terms("mode template tokenizer weights timeout prompt tokens")
# Beside the items and the seed, what a result is quoted with: the model, and how many items it was tried on.
_MODEL_OR_LIMIT = terms(
    "model model_name model_id judge_model dataset_name limit max_samples num_samples n_samples max_tasks num_tasks "
    "n_tasks max_examples num_examples"
)
# A function whose `limit` is the length of a page.
PAGES = terms("search list query recent history tail")
# Calls whose first argument is a seed.
SEEDERS = terms("seed Random RandomState default_rng manual_seed set_seed seed_everything")
# One that changes how much runs at once.
PACE = terms("workers concurrency concurrent parallel threads jobs batch")
# One that changes only how a run looks, where it keeps things or how fast it goes.
INCIDENTAL = PACE | terms(
    "verbose verbosity quiet silent debug log logs logger logging progress display show print color colour console "
    "indent title label description desc message callback hook json render "
    "cache tqdm pbar headless interactive preview trace tracer span metadata tags wandb tensorboard rank"
)
# The last word of a setting that says which service answers.
ENDPOINT = terms("url endpoint base")
# A class or function that only takes the place of a real one.
STAND_IN = terms("mock fake stub dummy scripted null")
# What code says of a setting that it accepts and knowingly ignores.
DISOWNED = terms(
    "deprecated deprecation ignored unused unsupported legacy compat compatibility compatible parity future "
    "obsolete noop placeholder suppress noqa informational"
)
DISOWNING_PHRASES = (
    "no op",
    "no effect",
    "not used",
    "not supported",
    "not yet",
    "not implemented",
    "no longer",
    "reserved for",
)
# What help says of an option that only some modes have.
RESTRICTED = terms("only with when requires mode")
# The last word of a class, or the first or last of a function, that runs or scores an evaluation.
EVALUATES = terms("evaluate evaluation evaluator grade grader score scorer judge runner benchmark rollout")
# A function whose job may be no more than making folders.
PREPARES = terms("make ensure setup set init initialize initialise create prepare mkdir dir dirs")


@cache
def is_incidental(name: str) -> bool:
    return name.startswith("_") or mentions(name, INCIDENTAL)


@cache
def is_consequential(name: str) -> bool:
    return mentions(name, CONSEQUENTIAL) and not is_incidental(name)


@cache
def is_telling(name: str) -> bool:
    """Whether two things of this name are likely to be one setting: `judge_model`, but not `model_path` or `mode`."""
    return is_consequential(name) and (last_word(name) in _TELLING or name in ("top_p", "top_k"))


@cache
def defines_run(name: str) -> bool:
    """Whether it is the dataset, split, model, seed or limit."""
    return name in _MODEL_OR_LIMIT or (is_telling(name) and last_word(name) in POPULATION | {"seed"})


@cache
def shapes_results(name: str) -> bool:
    """Whether the name alone promises an effect on results."""
    return defines_run(name) or is_telling(name) or name in ("max_tokens", "max_new_tokens")


# A switch with one of these words asks for something other than the default.
CHANGING = CONSEQUENTIAL | terms("no not skip disable enable use dry force strict without shuffle resume")
# Every name that shapes results has one.
SETTING_WORDS = CONSEQUENTIAL | {word for name in _MODEL_OR_LIMIT for word in words(name)} | {"tokens"}


def selects_items(name: str) -> bool:
    return last_word(name) in POPULATION | {"seed", "language", "lang", "revision"}
