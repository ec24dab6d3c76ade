"""Words for commands, for the two sides of a comparison, and for what holds an effect back."""

import re

from harnesscheck.analyzer.vocabulary.words import terms

# A function that is called for its answer. `evaluate` and `ensure` are called for their effects too.
CHECKS = terms("check validate verify gate guard audit")
REVIEWS = terms("review judge lint scan approve vet grade")
PROBING = terms("if whether is has for exists available")
# Commands that put in place what is then judged, and those whose failure is expected or harmless.
APPLYING = terms("apply patch")
PREPARING = APPLYING | terms("setup init install build compile prepare checkout")
TIDYING = terms("cleanup clean teardown kill stop remove rm close shutdown")
# What an agent or a model is started with, and a function that looks through its output for a crash.
PROMPT = terms("prompt instruction instructions question")
CRASH = terms("error errors failure crash crashed")
SANDBOX = terms("sandbox container env environment")
STATUS = terms("status returncode code rc success ok")
TESTING = terms("pytest unittest tox ctest")
REPORTING = terms("junitxml junit report json cov coverage log tee")  # the outcome is read from a file
TEMPORARY = terms("tmp tmpdir temp temporary tempfile mkdtemp mkstemp uuid")
VALIDITY = terms("valid validity feasible feasibility legal")

# Two names that differ only in such a pair are the two sides of one comparison.
CONTRASTS = (
    (terms("before old previous prev baseline base parent"), terms("after new current candidate child")),
    (terms("expected gold reference ref target truth"), terms("actual pred predicted prediction output response")),
)

# A parameter that holds an effect back, and the effects that cannot be taken back.
RESTRAINING = terms("dry local offline readonly sandbox sandboxed safe private no not skip disable")
OUTWARD = terms("upload push publish post send delete rmtree unlink remove commit deploy submit")
# A function that refuses bad input.
REFUSING = terms("validate check ensure require assert verify sanitize sanitise safe guard enforce authorize")
# One that lets only some values through.
SCREENING = REFUSING | terms("allowed permitted approved approve review reviewed vet screen valid gate audit scan lint")
# One that decides what may be done, and the lists that it consults.
PERMITTING = terms("allowed allowlist whitelist permitted permission authorize protected forbidden gate guard approved")
# Calls that put a change in place.
ADOPTING = terms("promote deploy publish adopt accept commit merge install apply copyfile copytree")
# What a message says when the run is meant to go on.
GOING_ON = re.compile(r"anyway|continu|proceed|ignor|fall(ing)? ?back|advisory|non-?(fatal|blocking)|\bmay\b", re.I)
