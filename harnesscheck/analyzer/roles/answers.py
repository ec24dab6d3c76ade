"""Gold answers that get into the input of the model whose reply they grade."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.steps import ANY, Keys, Step
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.held_out import follow
from harnesscheck.analyzer.roles.solvers import leads_to_model, runs_model
from harnesscheck.analyzer.roles.workspaces import left_for_agent
from harnesscheck.analyzer.spelling import name_of, place
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import splits as vocabulary
from harnesscheck.analyzer.vocabulary.sampling import OPTIONS
from harnesscheck.analyzer.vocabulary.words import mentions

_SERIALISES = ("dumps", "dump", "safe_dump", "str", "repr", "model_dump_json", "to_json", "items")
_TIDIES = ("strip", "lower", "upper", "str", "int", "float", "normalize", "normalise")
_CALLERS = 2  # how far above the grader the model may be asked


class Grading(Struct, frozen=True, eq=False):
    gold: Value
    record: Value  # the example that has the answer
    graded: Value  # the comparison, or a call that leads to it
    keys: Keys  # where the answer lies in `record`, which can also be all the examples, or the answer itself


class Giveaway(Struct, frozen=True, eq=False):
    shown: Value  # the answer, or the whole record, on its way into the input
    asked: Value
    grading: Grading
    way: list[Value]  # the copies and texts that carry it


@once
def gradings(program: Program) -> list[Grading]:
    """Each field named as an answer that is compared or given to a grader, there and as its callers see it."""
    found = []
    for gold in field_reads(program, vocabulary.GOLD):
        record = gold.args[gold.name == "getattr"].bare
        key = name_of(gold)
        layer = [Grading(gold, record, each, (key,)) for each in _graders(gold) if key in vocabulary.GOLD]
        if rows := _looped_over(record):
            layer += [replace(each, record=rows, keys=(ANY, key)) for each in layer]
        for _ in range(_CALLERS + 1):
            found += layer
            layer = [
                replace(each, record=given.bare, graded=link.call)
                for each in layer
                if each.record.op == "param"
                for link in program.links.incoming(each.record.scope)
                if (given := program.links.arguments(link).get(each.record.name))
            ]
    given_apart = program.find("param", *vocabulary.SURELY_GOLD)
    return found + [Grading(gold, gold, each, ()) for gold in given_apart for each in _graders(gold)]


def field_reads(program: Program, names: frozenset[str]) -> list[Value]:
    keyed = [user for key in program.find("const", *names) for user in key.users if user.lookup]
    return [*program.find("attr", *names), *keyed]


def _looped_over(record: Value) -> Value | None:
    """The collection that a loop takes the record from."""
    loop = record.args[0] if record.op == "part" else record
    rows = loop.args[0].bare if loop.op == "element" else None
    if rows and record.op == "part":
        rows = rows.argument(record.const) if rows.name == "zip" and record.const is not None else None
    return rows and rows.bare


def _graders(gold: Value) -> Iterator[Value]:
    for user in gold.users:
        if user.op == "bind" or (user.op == "call" and user.name in _TIDIES):
            yield from _graders(user)
        elif (user.op == "compare" and user.name in ("==", "!=", "in")) or (
            user.op == "call" and mentions(user.name, vocabulary.GRADES)
        ):
            yield from () if any(each.op == "const" for each in user.args) and user.op == "compare" else (user,)


def giveaways(program: Program) -> Iterator[Giveaway]:
    for grading in gradings(program):
        for step in follow(program, grading.record, grading.keys) if _follows_a_run(program, grading) else ():
            asked = _reader(program, grading, step)
            if asked and (shown := _shown(grading, step)) and not _is_intended(program, grading, step, asked):
                trail = (each.value for each in step.trail()[1:] if each.value.line not in (shown.line, asked.line))
                way = {each.line: each for each in trail if each.op in ("bind", "return") and each.scope is shown.scope}
                yield Giveaway(shown, asked, grading, list(way.values())[:2])
                break


def _follows_a_run(program: Program, grading: Grading) -> bool:
    """Whether a model runs before the grading. Asked first, because following a record is slow."""
    graded = grading.graded
    if grading.record.is_self:
        return False
    if any(each.index < graded.index and runs_model(program, each) for each in graded.scope.find("call")):
        return True
    calls = (each for each in graded.ancestors() if each.op == "call" and each is not graded and not each.lookup)
    return any(grading.record in each.ancestors() and leads_to_model(program, each) for each in calls)


def _reader(program: Program, grading: Grading, step: Step) -> Value | None:
    """The run that gets what the step carries, and whose outcome is then graded."""
    for call in (user for user in step.value.users if user.op == "call" and step.value in user.args[1:]):
        site = step.calls[0].call if step.calls else call
        if site.scope is not grading.graded.scope or site is grading.graded:
            continue
        if runs_model(program, call) and not program.links.outgoing(call) and site in grading.graded.ancestors():
            return call if _is_same_example(grading, step) else None
        if (run := left_for_agent(program, call, site)) and run.index < grading.graded.index:
            return run
    return None


def _is_same_example(grading: Grading, step: Step) -> bool:
    """Another example's answer is a demonstration, or feedback from an earlier round."""
    trail, example = [each.value for each in step.trail()], grading.record
    if ANY in grading.keys:
        taken = next((each for each in trail if each.op == "element"), None)
        if not taken or any(each.op in ("slice", "comp", "update") for each in trail):
            return False
        example = taken
    carried = (each for each in trail if each.op == "merge" and each.scope is example.scope)
    return not any(each.line <= example.line for each in carried)


def _shown(grading: Grading, step: Step) -> Value | None:
    """Where the answer is picked out, or the record that has it is turned into text."""
    key, trail = name_of(grading.gold), [each.value for each in step.trail()]
    if any("exclude" in each.labels or mentions(each.name, OPTIONS) for each in trail):
        return None
    if picked := next((each for each in trail[1:] if each.lookup and name_of(each) == key), None):
        return picked
    if not grading.keys:
        return next((each for each in trail if each.op == "template" or each.name in ("format", "+")), None)
    if any(_may_remove(scope, key) for scope in {each.scope for each in trail}):
        return None
    whole = (each.value for each in step.trail() if each.previous and each.previous.keys[-1:] == (key,))
    writes = (user for user in step.value.users if user.name in ("dump", "safe_dump"))
    return next((each for each in (*whole, *writes) if each.op == "template" or each.name in _SERIALISES), None)


def _may_remove(scope: Scope, key: str) -> bool:
    """Whether the function drops or blanks that field, or filters a record's fields."""
    if (
        scope.find("unknown", "del")
        or scope.find("call", "pop")
        or scope.find("setitem", key)
        or scope.find("setattr", key)
    ):
        return True
    is_blanked = any(each.op == "const" for made in scope.values if made.labels for each in made.labelled(key))
    return is_blanked or bool(scope.find("call", "items") and scope.find("compare", "!=", "in", "not in"))


def _is_intended(program: Program, grading: Grading, step: Step, asked: Value) -> bool:
    """A judge or a teacher is meant to see the answer, and so is a prompt that has it only under a switch."""
    trail = [each.value for each in step.trail()]
    names = [name_of(asked.args[0]), asked.name, asked.scope.id, *(link.call.scope.id for link in step.calls)]
    names += [each.name for each in trail if each.op == "bind"]
    if mentions(" ".join(names), vocabulary.JUDGE | vocabulary.TAUGHT | vocabulary.PROPOSER):
        return True
    texts = (each for each in trail if each.op == "template")
    quotes_reply = any(leads_to_model(program, part.bare) for text in texts for part in text.args)
    return (quotes_reply and grading.graded.op != "compare") or is_switched(trail)


def is_switched(trail: list[Value]) -> bool:
    tests = (arm.test for each in trail for arm in each.conditions if arm.kind in ("if", "unless") and arm.test)
    return any((test.args[0] if test.op == "not" else test).op in ("param", "attr") for test in tests)


def answer_picks(program: Program) -> Iterator[tuple[Value, Grading]]:
    """A choice among a model's replies by the gold answer, after which the chosen one is graded against it."""
    for grading in gradings(program):
        scope = grading.graded.scope
        if not scope.find("lambda") or mentions(scope.name, vocabulary.TAUGHT | vocabulary.CHOSEN):
            continue
        for ranking in (each for each in grading.graded.ancestors() if each.op == "call" and "key" in each.labels):
            is_by_gold = place(grading.gold) in map(place, ranking.keywords["key"].ancestors())
            if is_by_gold and any(leads_to_model(program, each) for each in ranking.ancestors()):
                yield ranking, grading


def forgotten_exclusions(program: Program) -> Iterator[tuple[Value, Value]]:
    """A sampler's parameter for the example under test that it never reads, and its base class's use of it."""
    names = [
        name
        for name in program.names("param")
        if "_" in name and mentions(name, vocabulary.UNDER_TEST) and mentions(name, vocabulary.ONE_EXAMPLE)
    ]
    for parameter in program.find("param", *names) if names else ():
        method = parameter.scope
        returns_examples = any(end.args[0].op != "const" for end in method.returns)
        if parameter.users or parameter.name in method.captured or not returns_examples:
            continue
        if mentions(method.qualified_name, vocabulary.DRAWS_EXAMPLES):
            inherited = (
                each for base in program.links.overridden(method) for each in base.find("param", parameter.name)
            )
            if use := next((use for each in inherited if (use := _excludes(program, each))), None):
                yield parameter, use


def _excludes(program: Program, example: Value) -> Value | None:
    steps = downstream(program, example, derived=False, effort=30)
    return next(
        (user for step in steps for user in step.value.users if user.op == "compare" and user.name in ("!=", "==")),
        None,
    )
