"""Whether a collection can be empty, and why."""

from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import Struct

from harnesscheck.analyzer.flow.steps import Step, insertion
from harnesscheck.analyzer.flow.upstream import kept, upstream
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary.words import mentions, terms
from harnesscheck.types.findings import Evidence

# In the order of how telling they are: an error empties it, failed items are left out, items that did not run are
# filtered out, a report has no such elements, or it has items.
Why = Literal["failure", "dropped", "unrun", "listing", "never"]
_NOT_RUN = terms("skipped skip error errored timeout")
_SAME_LENGTH = ("enumerate", "zip", "items", "keys", "len")
_EFFORT = 120


class Emptiness(Struct, frozen=True):
    why: Why
    place: Evidence


def population(value: Value) -> Value:
    """The collection that a loop, a comprehension without a filter, or a length is over."""
    while True:
        bare = value.bare
        if bare.op == "comp" and "if" not in bare.labels:
            value = bare.args[1]
        elif bare.op == "call" and bare.name in _SAME_LENGTH and (bare.const or bare.positional):
            value = bare.args[not bare.const]
        elif bare.op == "call" and bare.name in ("list", "sorted", "set", "tuple", "values") and (same := kept(bare)):
            value = same
        else:
            return value


def sources(collection: Value) -> list[Value]:
    """It, and the collections in its scope that it has one item for each of."""
    found = [collection]
    for each in found:
        changes = each.scope.find("update", each.name) if each.op in ("merge", "update") else [each.bare]
        found += [source for change in (each.bare, *changes) for source in _fed_by(change) if source not in found]
    return list(dict.fromkeys([*found, *(each.bare for each in found)]))


def is_never_empty(items: Value) -> bool:
    """Whether its own scope always puts something in it."""
    additions = (each for each in items.ancestors() if each.op == "update" and each.name == items.name)
    is_filled = any(all(condition.kind == "unless" for condition in each.conditions) for each in additions)
    is_just_filled = items.op == "update" and items.args[1].name == "append"
    return is_filled or is_just_filled or any(_is_a_full_display(each.bare) for each in sources(items))


def _is_a_full_display(value: Value) -> bool:
    return value.op in ("list", "tuple", "set", "dict") and bool(value.args)


@once_each
def why_empty(program: Program, collection: Value) -> Emptiness | None:
    """The most telling way for it to be empty, where nothing on the way from there looks at its size.

    It is "never" empty if there is no such way, and it is written out or its size is tested on the way here.
    """
    found: list[Emptiness] = []
    starts = [Step(collection)]
    for start in starts:
        for step in upstream(
            program,
            start.value,
            calls=start.calls,
            derived=False,
            effort=_EFFORT,
            stop=lambda step: _is_refused_empty(step.value, collection),
        ):
            if step.keys:
                continue
            if _is_refused_empty(step.value, collection) or _is_a_full_display(step.value):
                found.append(Emptiness("never", step.value.at("it has items here")))
                continue
            if _adds_a_fixed_item(step.value):
                found.append(Emptiness("never", step.value.at("an item is added here")))
            found += _causes(step)
            if len(starts) < 8:
                starts += [
                    step.to(each) for each in _fed_by(step.value) if all(each is not other.value for other in starts)
                ]
    return min(found, key=lambda each: get_args(Why).index(each.why), default=None)


def _adds_a_fixed_item(value: Value) -> bool:
    """An `append` outside any loop, as a validator makes for each of its own checks."""
    is_looped = any(each.kind in ("for", "while") for each in value.conditions)
    return value.op == "update" and value.args[1].name == "append" and not is_looped


def _fed_by(value: Value) -> Iterator[Value]:
    """What it has one item for each of."""
    if value.op in ("comp", "call") and (source := population(value)) is not value:
        yield source
    elif value.op == "update" and value.args[1].name == "append":
        loop = next((each for each in value.conditions if each.kind not in ("try", "succeeded")), None)
        if loop and loop.kind == "for" and loop.test:
            yield population(loop.test)


def _causes(step: Step) -> Iterator[Emptiness]:
    value = step.value
    if value.op == "comp" and any(map(_leaves_out_the_unrun, value.labelled("if"))):
        yield Emptiness("unrun", value.at(f"only items with `{spell(value.labelled('if')[0])}` are kept"))
    elif value.op == "call" and value.name in ("findall", "iter") and _is_an_element_search(value):
        yield Emptiness("listing", value.at("this can find nothing"))
    elif value.op in ("list", "dict", "tuple") and not value.args:
        user = step.previous.value if step.previous else value
        if any(condition.kind == "except" for condition in value.conditions):
            yield Emptiness("failure", value.at("an error leaves it empty"))
        elif user.op in ("bind", "setattr"):
            yield from _skipped_additions(step.trail())


def _leaves_out_the_unrun(test: Value) -> bool:
    """`status != "skipped"`, or `not run.error`."""
    return (test.name in ("!=", "is") or test.op == "not") and mentions(spell(test), _NOT_RUN)


def _is_an_element_search(call: Value) -> bool:
    """`report.findall(".//testcase")`, as opposed to a search of a text."""
    return call.receiver is not None and [each.op for each in call.positional] == ["const"]


def _skipped_additions(trail: list[Step]) -> Iterator[Emptiness]:
    for change in _additions(trail):
        if failure := next(filter(_is_success, _within_loop(change)), None):
            handler = next(iter(_carrying_on(failure)), failure.twin or failure)
            yield Emptiness("dropped", handler.at("an item that fails is left out"))


def _additions(trail: list[Step]) -> list[Value]:
    holder = trail[-2].value
    if holder.op == "bind":
        changes = [update.args[1] for update in holder.scope.find("update", holder.name)]
    else:
        reads = holder.scope.module.find("attr", holder.name)
        changes = [user for read in reads if read.args[0].is_self for user in read.users if insertion(user)]
    return changes if len(changes) == 1 else []  # several can cover all cases between them


def _within_loop(change: Value) -> Iterator[Condition]:
    conditions = list(change.conditions)
    loop = next((at for at, each in enumerate(conditions) if each.kind == "for"), 0)
    return (each for each in conditions[:loop] if not (each.twin and each.twin.ending in ("raise", "exit", "return")))


def _carrying_on(attempt: Condition) -> list[Condition]:
    """The handlers of a `try` that go on to the next item."""
    handlers = (each for each in attempt.scope.conditions if each.kind == "except")
    return [each for each in handlers if each.twin in (attempt, attempt.twin) and each.ending in ("", "continue")]


def _is_success(condition: Condition) -> bool:
    if condition.kind in ("try", "succeeded"):
        return bool(_carrying_on(condition))
    test = condition.test
    return test is not None and any(each.name in EXIT_STATUS_FIELDS for each in (test, *test.args))


def _size_tests(value: Value) -> Iterator[Value]:
    """The tests in its own scope of whether the collection has anything in it."""
    for user in value.users:
        if user.op in ("not", "and") or (
            user.op in ("test", "choice") and user.name != "for" and user.args[0] is value
        ):
            yield user
        elif user.op == "call" and user.name in ("len", "bool"):
            yield from (each for each in user.users if each.op in ("compare", "not", "test", "and"))


def _is_refused_empty(value: Value, start: Value) -> bool:
    is_another = value.scope is not start.scope or (
        value.op in ("param", "bind") and value not in start.alternatives() and value.name != start.name
    )
    return is_another and value.op != "const" and any(_size_tests(value))
