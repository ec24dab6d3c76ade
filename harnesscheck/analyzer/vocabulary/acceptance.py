"""Words for deciding whether a candidate is accepted."""

from harnesscheck.analyzer.vocabulary.words import terms

GAIN = terms("improvement gain lift uplift regressed regressions regression pvalue")
RANK = terms("rank ranking")
RIVAL = terms(
    "best baseline base incumbent champion parent prev previous old before candidate challenger evolved gate gating "
    "frontier accept promote better"
)
RULES = terms(
    "accept accepted acceptance admit admitted promote promoted promotion keep kept deploy adopt reject rejected "
    "discard discarded revert reverted rollback better improved improves improvement beats dominates dominated "
    "significant best winner champion incumbent gate verdict decide decision"
)
ARITHMETIC = terms("float round abs sum mean max min")
DIFFERENCE = terms("delta diff change drop")
MEASURE = terms("mean means avg objective objectives")  # a score only where something is being decided
PATIENCE = terms("without since patience")  # a count of rounds
OTHER_WORK = terms("format describe stats closest nearest similar fuzzy")  # functions that rank, but no candidates
