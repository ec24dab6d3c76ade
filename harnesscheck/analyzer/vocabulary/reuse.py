"""Words for caches, and for what a cached result depends on."""

from harnesscheck.analyzer.vocabulary.words import terms

CACHE = terms("cache cached caches memo memoized")
DONE = terms(
    "done completed complete finished existing processed evaluated seen previous already answered "
    "solved skip cached results"
)
EVALUATES = terms("evaluate eval score grade judge fitness solve embed predict")
ASKS_FOR_REUSE = terms("resume skip continue reuse")
FORCES = terms("force overwrite refresh")
LOADS = terms("load get read fetch lookup")
SAVES = terms("save put write store set dump to")
EXISTS = terms("exists isfile is_file isdir is_dir")
MAKES = terms("run build evaluate eval generate solve score grade judge predict infer benchmark")
REMOVES = terms("unlink remove rmtree")
MEMOISES = terms("lru_cache cache")

# Inputs that change a result, by the last word of their name or by the whole of it.
CHANGES_RESULT = terms(
    "seed split ratio fraction model temperature prompt template fewshot shots shot dataset subset rubric candidate "
    "rank epochs model_name model_id model_args model_path dataset_name top_p top_k max_tokens max_new_tokens "
    "max_steps max_turns n_samples num_samples world_size test_size val_size train_size reasoning_effort "
    "agent patch commit revision checkpoint instructions criteria version system instruction demos tools"
)
SENT = terms("prompt text messages message content query question")
# What an id in the key most likely stands for.
OF_THE_ITEM = terms("question task problem item example doc row sample instance gold expected reference truth spec")
# Inputs that say how or where the work is done, and not what comes of it.
PLUMBING = terms(
    "client session api key token url base endpoint headers timeout retries retry attempts delay wait verbose quiet "
    "debug log logger progress callback hook cache cached dir directory folder root path file output out force refresh "
    "overwrite resume workers concurrency parallel jobs threads procs batch device semaphore lock pool executor ctx "
    "context self cls db conn store id name idx index llm lm judge grader tokenizer env sandbox "
    "state ttl age port interval indent dpi seconds"
)
# Fields that tell one record from every other.
IDENTIFIES = terms("id ids uid uuid idx index name key path url file filename hash sha digest slug")
KEY = terms("key hash fingerprint digest signature id identifier path file filename")
DIGESTS = terms("md5 sha1 sha256 blake2b hash")
UNIQUE = terms("uuid1 uuid4 now utcnow time time_ns strftime mkdtemp mkstemp TemporaryDirectory NamedTemporaryFile")
AGE = terms("getmtime getctime st_mtime st_ctime st_mtime_ns")
RESULT = terms("result results score scores reward rewards metrics report eval grade predictions")
NEWEST = terms("latest newest last recent")
