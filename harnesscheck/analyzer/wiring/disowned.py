"""Whether the source says that a setting is ignored on purpose."""

from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import DISOWNED, DISOWNING_PHRASES
from harnesscheck.analyzer.vocabulary.words import mentions, words


def is_disowned(program: Program, *places: Value) -> bool:
    """It may say so in a comment, the help, a message or the function's name."""
    excerpts = [step.excerpt for step in with_excerpts(program, tuple(each.at("") for each in places))]
    said = " ".join(words(" ".join([*excerpts, *(each.scope.name for each in places)])))
    return mentions(said, DISOWNED) or any(f" {phrase} " in f" {said} " for phrase in DISOWNING_PHRASES)
