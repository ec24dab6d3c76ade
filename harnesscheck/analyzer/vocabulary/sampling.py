"""Words for samples, and what is known of the libraries that draw them."""

from harnesscheck.analyzer.vocabulary.words import terms

DRAWS = terms("shuffle sample choice choices permutation")
NUMBERS = terms("random rand randint randrange")
GENERATORS = terms("Random RandomState default_rng")
GLOBAL_GENERATORS = ("random", "numpy.random", "torch")
SEEDS_EVERYTHING = terms("set_seed seed_everything set_random_seed")
SEED_KEYWORDS = ("seed", "random_state", "generator")
# Library calls that cut or sample a table, with the global generator that they use when given no seed.
TABLE_DRAWS = {"train_test_split": "numpy.random", "sample": "numpy.random", "shuffle": "numpy.random"}
FOLDS = terms("KFold StratifiedKFold ShuffleSplit StratifiedShuffleSplit GroupShuffleSplit")
SHARDS = terms("world_size num_shards n_shards shard_count")
LISTINGS = terms("listdir scandir iterdir glob iglob rglob")
SET_METHODS = terms("union intersection difference symmetric_difference")
TEXT_METHODS = terms("lower upper split findall strip join splitlines listdir str")

GENERATOR = terms("rng rnd random rand prng")
POPULATION = terms("dataset data ds df examples samples tasks problems questions instances docs rows episodes testset")
OPTIONS = terms("answers choices options")
GOLD = terms("correct gold answer")
POSITION = terms("index idx position pos")
SIZE_LIMIT = terms("limit subset samples examples tasks problems questions instances")
TEXTS = terms(
    "word words letter letters name names task tasks file files category categories question questions text prompt "
    "repo repos domain domains subject subjects topic topics language languages path paths"
)
EVALUATES = terms("eval evaluate evaluation benchmark")
MEASURED = terms("eval evals evaluate evaluation bench benchmark benchmarks load dataset subset")
# What is drawn afresh on purpose, or only looked at.
NOT_MEASURED = terms(
    "batch minibatch batches train training preview show display print demo debug plot visualize view viewer "
    "mutate propose reflect evolve bootstrap resample balance mock fake dummy ui app"
)
# What a stochastic search draws for its next move, as against the data that it is measured on.
SEARCH_STEP = terms("parent parents mutation mutator offspring inspiration inspirations elite elites")
