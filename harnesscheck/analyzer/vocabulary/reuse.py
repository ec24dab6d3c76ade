"""Words for caches, and for what a cached result depends on."""

from harnesscheck.analyzer.vocabulary.words import terms

CACHE = terms("cache cached caches memo memoized")
DONE = terms("done completed finished existing processed evaluated")
LOADS = terms("load get read fetch lookup")
SAVES = terms("save put write store set dump to")
EXISTS = terms("exists isfile is_file")
REMOVES = terms("unlink remove rmtree")

# Inputs that change a result, by the last word of their name or by the whole of it.
CHANGES_RESULT = terms(
    "seed split ratio fraction model temperature prompt template fewshot shots shot dataset subset rubric candidate "
    "rank epochs model_name model_id model_args model_path dataset_name top_p top_k max_tokens max_new_tokens "
    "max_steps max_turns n_samples num_samples world_size test_size val_size train_size reasoning_effort"
)
# Fields that tell one record from every other.
IDENTIFIES = terms("id ids uid uuid idx index name key path url file filename hash sha digest slug")
DIGESTS = terms("md5 sha1 sha256 blake2b hash")
UNIQUE = terms("uuid1 uuid4 now utcnow time time_ns strftime mkdtemp mkstemp TemporaryDirectory NamedTemporaryFile")
AGE = terms("getmtime getctime st_mtime st_ctime st_mtime_ns")
RESULT = terms("result results score scores reward rewards metrics report eval grade predictions")
NEWEST = terms("latest newest last recent")
