"""Words for what one part of a harness hands to another."""

from harnesscheck.analyzer.vocabulary.words import terms

# A stored field that says which data the other fields describe.
PROVENANCE = terms("split dataset subset benchmark")
# A number named with one of these is a bar that the user sets, and not a measurement.
BAR = terms("min max minimum maximum threshold target required floor cutoff default pass passing")
# Decorators that let an agent or a remote caller fill in a function's parameters.
EXPOSING = ("tool", "function_tool", "post", "put", "patch", "route")
# A list of what the candidate may change, and the files that judge it.
EDITABLE = terms("editable mutable writable writeable modifiable evolvable")
ALLOWING = terms("allowed allowlist whitelist")
EDITOR = terms("agent candidate proposer edit edits write writes change changes")
JUDGING = terms("gate gating judge grader grade grading verifier scorer scoring evaluator")
# Words that turn a name into another thing's name, so that `min_score` is no misspelling of `score`.
QUALIFYING = terms(
    "min max num n total avg mean std count best last first prev previous new old default base raw final id ids "
    "path dir file url key type name no not per train test val dev input output"
)
