"""Means and rates of scores: where they are computed, and how an item comes to count in the divisor."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.steps import ANY, Calls, Step, insertion
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.libraries import LISTINGS
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.roles.absences import NULL_TESTS
from harnesscheck.analyzer.roles.scores import score_reached
from harnesscheck.analyzer.roles.summands import is_mark, summands
from harnesscheck.analyzer.spelling import name_of, names_given
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary.scores import (
    BROKE,
    COUNT,
    GRADING,
    LOST,
    NOT_QUALITY,
    PARTIAL,
    SUCCESS,
    TALLIES,
    is_score_name,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

AVERAGES = ("mean", "fmean", "average", "nanmean")
_METRICS = ("accuracy_score", "f1_score", "precision_score", "recall_score", "balanced_accuracy_score")
_AVERAGING = frozenset({"mean", "avg", "average"})
_WRAPPERS = ("round", "float", "sum", "array", "asarray", "len", "values", "items", "list")
_SHARED = ("intersection", "&")
_DROPPERS = ("dropna", "merge", "wait", *_SHARED)
_LOSSES = BROKE | {"failures", "failed", "judged"}
_SIZES = COUNT - {"total", "rate"}
_EFFORT = 120
_MOST_SOURCES = 8  # collections that a population is drawn from, one from another


class Mean(Struct, frozen=True, eq=False):
    value: Value  # the division or the call; for a helper such as `average(values)`, the call of the helper
    name: str  # as a message says it: "`pass_rate`" or "the mean of `rewards`"
    total: Value  # what is summed
    divisor: Value  # a count, or for a library's mean the collection
    calls: Calls = ()  # into the helper

    @property
    def is_division(self) -> bool:
        return self.total is not self.divisor


class Admission(Struct, frozen=True, eq=False):
    """A place where items enter a population: a comprehension, a filter, a mask, an insertion or a `count += 1`."""

    value: Value
    member: Value | None
    calls: Calls = ()

    @property
    def loop(self) -> Condition | None:
        is_statement = self.value.op not in ("comp", "item") and self.value.name not in ("filter", *_DROPPERS)
        return next((each for each in self.value.conditions if each.kind == "for" and is_statement), None)

    @property
    def source(self) -> Value | None:
        """The collection that the items are drawn from."""
        if self.value.op == "comp":
            return _behind_views(self.value.args[1])
        source = self.loop.test if self.loop else self.member if self.value.name == "filter" else None
        return source and _behind_views(source)

    @property
    def listing(self) -> Value | None:
        """The listing of a directory that the items are drawn from."""
        source = _behind_views(self.source.bare) if self.source else None
        return source if source and source.op == "call" and source.name in LISTINGS else None


def _behind_views(source: Value) -> Value:
    while source.op == "call" and source.name in ("items", "enumerate", "zip", "tqdm", "sorted", "range", "len"):
        source = source.argument(0) or source.args[0]
    return source


@once
def means(program: Program) -> list[Mean]:
    """Every mean or rate that is a score. Averages of cost, time and size are not."""
    counts = {*program.scopes_with("call", "len", "sum"), *program.scopes_with("binary", "+")}
    dividing = (scope for scope in program.scopes_with("binary", "/") if scope in counts or scope.owner)
    divisions = (each for scope in dividing for each in scope.find("binary", "/") if _may_be_mean(*each.args))
    found = [mean for each in divisions for mean in _named(program, each, *each.args)]
    for call in program.find("call", *AVERAGES):
        if (items := call.argument(0) or call.receiver) and not program.links.outgoing(call):
            found += _named(program, call, items, items)
    for call in program.find("call", *_METRICS):
        if (items := call.argument(1, "y_pred")) and not program.links.outgoing(call):
            found.append(Mean(call, f"`{call.name}`", items, items))
    return found


@once
def averaged(program: Program) -> dict[Value, Mean]:
    """Each value that is added into a score's mean, with that mean."""
    return {
        value: mean
        for mean in means(program)
        for value in summands(program, mean.total, not mean.is_division, mean.calls)
    }


def _may_be_mean(total: Value, divisor: Value) -> bool:
    return total.op != "const" and divisor.bare.op not in ("const", "template") and not divisor.name.isupper()


def _named(program: Program, value: Value, total: Value, divisor: Value) -> Iterator[Mean]:
    if name := _score_name(program, value, total, divisor):
        yield Mean(value, name, total, divisor)
    elif len(value.scope.values) < 50 and mentions(value.scope.name, _AVERAGING):
        for link in program.links.incoming(value.scope):
            if link.positional and (name := _score_name(program, link.call, link.positional[0], link.positional[0])):
                yield Mean(link.call, name, total, divisor, (link,))


def _score_name(program: Program, value: Value, total: Value, divisor: Value) -> str:
    given, summed = list(_names_of_result(value)), list(_names_of_total(total))
    if any(mentions(name, NOT_QUALITY) for name in (*given, *summed)):
        return ""
    returned = [value.scope.name] if "" in given else []
    if name := next(filter(is_score_name, (*given, *returned)), ""):
        return f"`{name}`"
    if name := next(filter(is_score_name, summed), ""):
        return f"the mean of `{name}`"
    if (field := _field_summed(total)) and not mentions(field, SUCCESS):
        return ""  # some other measure of the items that succeeded
    if name := next((each for each in summed if last_word(each) in SUCCESS), ""):
        return f"the mean of `{name}`"
    if value.op == "binary" and summed and mentions(summed[0], SUCCESS):
        return f"the share of `{summed[0]}`"
    reached = score_reached(program, value) if value.op == "call" and not value.scope.name.endswith("mean") else None
    if reached and reached[1].value.scope is value.scope:
        return f"`{reached[0]}`"
    is_helper = mentions(value.scope.name, _AVERAGING) and any(not each.is_self for each in value.scope.parameters)
    is_mean = (total is divisor or _is_count(divisor)) and not is_helper and not mentions(value.scope.name, NOT_QUALITY)
    is_verdict = "" in given and not GRADING.isdisjoint(words(value.scope.name))
    if is_mean and (is_verdict or any(is_mark(program, each) for each in summands(program, total, total is divisor))):
        return next((f"`{each}`" for each in given if each), f"the mean in `{value.scope.name or value.scope.path}`")
    return ""


def _is_count(divisor: Value) -> bool:
    is_counter = divisor.bare.op == "merge" or mentions(name_of(divisor), COUNT)
    return is_counter or any(each.name in ("len", "sum", "+") for each in (divisor.bare, *divisor.bare.args))


def _field_summed(total: Value) -> str:
    items = (total.argument(0) or total).bare if total.name == "sum" else total.bare
    return name_of(items.args[0]) if items.op == "comp" and items.args[0].lookup else ""


def _names_of_result(value: Value) -> Iterator[str]:
    """A return gives ""."""
    yield from names_given(value)
    for user in value.users:
        if user.op == "return":
            yield ""
        elif (user.op in ("binary", "choice") and user.name in ("*", "")) or user.name in ("round", "float", "item"):
            yield from _names_of_result(user) if user.op != "bind" else ()


def _names_of_total(total: Value) -> Iterator[str]:
    for _ in range(8):
        if total.op == "call" and total.name in _WRAPPERS:
            total = total.argument(0) or total.args[0]
            continue
        if name := name_of(total):
            yield name
        if total.op == "binary":
            total = total.args[total.args[0].op == "const"]
        elif total.op in ("bind", "comp", "element", "part"):
            total = total.args[0]
        else:
            return


@once_each
def admissions(program: Program, mean: Mean) -> list[list[Admission]]:
    """How items come to count in the divisor: first for the population, then for each collection that it is from."""
    found = [
        _counted(program, mean.divisor, mean.calls) if mean.is_division else members(program, mean.total, mean.calls)
    ]
    seen: set[Value] = set()
    for level in found:
        for each in level:
            if (source := each.source) and source not in seen and len(seen) < _MOST_SOURCES:
                seen.add(source)
                found.append(members(program, source, each.calls))
    return found


def _counted(program: Program, count: Value, calls: Calls, is_whole: bool = True) -> list[Admission]:
    found = []
    for end in upstream(program, count, calls=calls, derived=False, effort=_EFFORT):
        value = end.value
        if end.keys:
            continue
        if value.op == "binary" and value.name == "+" and _is_increment(value):
            found += _where_called(program, Admission(value, None, end.calls))
        elif value.op == "binary" and value.name == "+" and is_whole:  # passed + failed
            found += [each for part in value.args for each in _counted(program, part, end.calls, is_whole=False)]
        elif value.op == "call" and value.positional and value.name == "len":
            # Among `hits + misses`, an intersection is how the hits are found.
            found += [
                each
                for each in members(program, value.args[1], end.calls)
                if is_whole or each.value.name not in _SHARED
            ]
        elif value.op == "call" and value.positional and value.name == "sum" and value.args[1].op == "comp":
            found.append(Admission(value.args[1], None, end.calls))
    return found


def _is_increment(addition: Value) -> bool:
    """`count += 1`, or `total += weight` in a loop."""
    counter, amount = addition.args
    is_running = counter.op == "merge" and any(
        each.op == "bind" and each.name == counter.name for each in addition.users
    )
    return is_running or (amount.op == "const" and amount.const == 1)


def _where_called(program: Program, admission: Admission) -> list[Admission]:
    """A method that admits whatever it is given leaves the choice to the loops that call it."""
    value = admission.value
    links = program.links.incoming(value.scope) if value.scope.owner and not value.when else []
    callers = [Admission(link.call, link.call.argument(0)) for link in links]
    return [each for each in callers if each.loop] or [admission]


def members(program: Program, collection: Value, calls: Calls = ()) -> list[Admission]:
    """Each place where an item is put in the collection."""
    collection = _table_of(collection)
    found = []
    for step in upstream(
        program, collection, keys=(ANY,), calls=calls, derived=False, stop=lambda step: not step.keys, effort=_EFFORT
    ):
        value = step.value
        if step.keys == (ANY,) and value.op == "comp":
            element = value.args[0]
            found.append(Admission(value, element.args[1] if element.op == "pair" else element, step.calls))
        elif step.keys == (ANY,) and value.op == "call" and value.name == "filter" and len(value.positional) == 2:
            found.append(Admission(value, value.args[2], step.calls))
        elif step.keys and value.op == "call" and value.name == "filter" and value.receiver and value.positional:
            found.append(Admission(value, value.receiver, step.calls))
        elif (step.keys and value.op in ("call", "binary") and value.name in _DROPPERS) or (
            step.keys and value.op == "item" and _is_mask(value.args[1].bare)
        ):
            found.append(Admission(value, None, step.calls))
        elif not step.keys and value.op == "yield":
            found.append(Admission(value, value.args[0], step.calls))
        if step.previous and _is_added(step, step.previous.value):
            found += _where_called(program, Admission(step.previous.value, value, step.calls))
    return found


def _table_of(column: Value) -> Value:
    """The rows behind a comparison of two columns, or behind a column of their groups."""
    inner = column.bare.args[0] if column.bare.op == "compare" else column
    groups = inner.bare.args[0].bare if inner.bare.lookup else inner.bare
    return groups.args[0] if groups.receiver and groups.name == "groupby" else inner


def _is_mask(key: Value) -> bool:
    """As in `frame[frame.status != "error"]`."""
    return key.op == "compare" or (key.op, key.name) == ("unary", "~") or (key.op == "call" and key.name in NULL_TESTS)


def _is_added(step: Step, change: Value) -> bool:
    """Whether the step is to a member, or to a batch of them, from the change that puts it in."""
    inserted = insertion(change)
    if not inserted or inserted[2] is not step.value or (change.op != "call" and change.name):
        return False
    return step.keys == ((ANY,) if change.name in ("extend", "update") else ())


def owns_up(mean: Mean, admission: Admission) -> bool:
    """Whether the mean is named for the part that it covers, or the code works out how many items are missing."""
    scope, counted = mean.value.scope, mean.divisor.bare
    sized = counted.args[-1] if counted.name == "len" else mean.divisor
    sizes = (sized, admission.value, *admission.value.users)
    counts = [mean.divisor, *(user for each in sizes for user in each.users if user.name == "len")]
    is_subtracted = any(user.op == "binary" and user.name == "-" for count in counts for user in count.users)
    is_partial = any(mentions(name or scope.name, PARTIAL) for name in _names_of_result(mean.value))
    is_sized = any(_says_n(key, item, counts) for each in scope.values for key, item in each.keywords.items())
    return is_subtracted or is_partial or is_sized or _tallies_losses(scope) or _tallies_losses(admission.value.scope)


def _says_n(key: str, item: Value, counts: list[Value]) -> bool:
    """The number of items that were averaged is published as `n` or a count. A "total" would pass for all of them."""
    return not _SIZES.isdisjoint(words(key)) and item.bare in (each.bare for each in counts)


def _tallies_losses(scope: Scope) -> bool:
    names = [*(each.name for each in scope.find("bind")), *(key for each in scope.values for key in each.labels)]
    named = (pair for each in scope.values for pair in each.keywords.items())
    if any(mentions(key, _LOSSES) and item.bare.name in ("sum", "len") for key, item in named):
        return True
    return any(name in TALLIES or (mentions(name, LOST) and mentions(name, COUNT)) for name in names)
