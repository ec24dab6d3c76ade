"""Words for the things that every harness has."""

from harnesscheck.analyzer.vocabulary.words import terms

CONFIG = terms("config configs cfg conf settings options opts args params hparams flags")
MODEL = terms("llm lm model judge grader client agent critic provider completion")
LOGGER = terms("log logger logging console warnings")
