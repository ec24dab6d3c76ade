"""Whether the order of a sequence comes from a set or from the file system."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.steps import Calls, Step
from harnesscheck.analyzer.flow.timing import loops_around
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.sampling import LISTINGS, SET_METHODS, TEXT_METHODS, TEXTS
from harnesscheck.analyzer.vocabulary.words import last_word, words

_MOST_SEQUENCES = 60
_EFFORT = 500


def arbitrary_order(program: Program, sequence: Value) -> Value | None:
    """The directory listing, or set of strings, whose order the sequence has."""
    starts: list[tuple[Value, Calls]] = [(sequence, ())]
    for start, calls in starts:
        for step in upstream(program, start, calls=calls, derived=False, stop=_sets_the_order, effort=_EFFORT):
            value = step.value
            if _is_sorted(step) or step.keys:
                continue
            if is_listing(program, value) or (_is_set(value) and _holds_text(value)):
                return value
            following = ((each, step.calls) for each in _looped_over(value))
            starts += [each for each in following if each not in starts and len(starts) < _MOST_SEQUENCES]
    return None


def is_listing(program: Program, call: Value) -> bool:
    return call.op == "call" and call.name in LISTINGS and not program.links.outgoing(call)


def _sets_the_order(step: Step) -> bool:
    return not step.keys and (_is_sorted(step) or _is_set(step.value) or step.value.op == "yield")


def _is_sorted(step: Step) -> bool:
    value = step.value
    in_place = any(user.op == "call" and user.name in ("sort", "sort_values") for user in value.users)
    return in_place or (value.op == "call" and value.name == "sorted")


def _is_set(value: Value) -> bool:
    if value.op == "binary" and value.name in ("-", "&", "|"):
        return _is_set(value.args[0].bare)
    return value.op == "set" or (value.op in ("comp", "call") and value.name in ("set", "frozenset", *SET_METHODS))


def _holds_text(collection: Value) -> bool:
    """Going by how its items are made or named. Only strings are hashed anew in each process."""
    item = collection
    while item.bare.op == "comp" or _is_set(item.bare):
        item = item.bare.args[-1 if item.bare.op == "call" else 0]
    return any(map(_is_named_as_text, collection.users)) or is_text(item)


def is_text(value: Value) -> bool:
    """Whether it is a string, or holds strings."""
    made = value.bare.args[0].bare if value.bare.op == "element" else value.bare
    if made.op in ("list", "tuple"):
        return any(map(is_text, made.args))
    is_literal = made.op == "template" or (made.op == "const" and isinstance(made.const, str))
    is_made = is_literal or (made.op == "call" and made.name in TEXT_METHODS)
    return is_made or _is_named_as_text(value) or _is_named_as_text(made)


def _is_named_as_text(value: Value) -> bool:
    return last_word(value.name) in TEXTS or "str" in words(value.annotation)


def _looped_over(value: Value) -> Iterator[Value]:
    """What the loops that build the sequence run over."""
    if value.op == "comp" and value.name != "set":
        yield from value.labelled("for")
    elif value.op == "yield" or (value.op == "update" and value.args[1].name in ("append", "extend")):
        yield from (loop.test for loop in loops_around(value) if loop.kind == "for" and loop.test)
