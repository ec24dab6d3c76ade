"""Random draws: which generator each uses, whether that is seeded, and what the draw decides."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.timing import approaches, loops_around, runs_before
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.ordering import is_text
from harnesscheck.analyzer.roles.splits import names_examples, split_named
from harnesscheck.analyzer.spelling import name_of, names_given, place, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary import sampling as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions


class Draw(Struct, frozen=True, eq=False):
    call: Value
    population: Value
    generator: str  # "random" or "numpy.random" for a global one, "unseeded" or "seeded" for one of its own


@once
def draws(program: Program) -> list[Draw]:
    calls = program.find("call", *vocabulary.DRAWS, *vocabulary.TABLE_DRAWS, *vocabulary.FOLDS, "random_split")
    return [draw for call in calls if (draw := _draw(program, call))]


def _draw(program: Program, call: Value) -> Draw | None:
    first, owner = call.argument(0), call.receiver
    library = program.links.library_name(call).rpartition(".")[0]
    if first and call.name == "random_split" and library.startswith("torch"):
        return Draw(call, first, "seeded" if call.argument(2, "generator") else "torch")
    if first and library in vocabulary.GLOBAL_GENERATORS:
        return Draw(call, first, library)
    if first and owner and (owner.bare.name in vocabulary.GENERATORS or mentions(name_of(owner), vocabulary.GENERATOR)):
        return Draw(call, first, "unseeded" if _is_never_seeded(program, owner) else "seeded")
    if call.name in vocabulary.FOLDS:
        is_shuffled = "Shuffle" in call.name or any(each.const is True for each in call.labelled("shuffle"))
        return (
            Draw(call, call, "numpy.random") if is_shuffled and not call.argument(None, "random_state", "**") else None
        )
    table = first if library.startswith("sklearn") else owner
    if not table or call.name not in vocabulary.TABLE_DRAWS or program.links.outgoing(call):
        return None
    is_frame_sample = call.name == "sample" and not {"n", "frac"}.isdisjoint(call.labels)
    is_dataset_shuffle = call.name == "shuffle" and not first and any(user.name == "select" for user in call.users)
    unshuffled = "shuffle" in call.labels and call.keywords["shuffle"].const is not True
    if unshuffled or not (is_frame_sample or is_dataset_shuffle or call.name == "train_test_split"):
        return None
    seeded = call.argument(None, *vocabulary.SEED_KEYWORDS, "**")
    return Draw(call, table, "seeded" if seeded else vocabulary.TABLE_DRAWS[call.name])


def _is_never_seeded(program: Program, generator: Value) -> bool:
    made = [end.value for end in upstream(program, generator, derived=False, effort=40).finish()]
    if not made or any(each.name not in vocabulary.GENERATORS or _has_seed(program, each) for each in made):
        return False
    scopes = (generator.scope, *(each.scope for each in made))
    return not any(scope.module.find("call", "seed") for scope in scopes)


def _has_seed(program: Program, generator: Value) -> bool:
    """It has none if it is made from an optional parameter that its callers all leave out."""
    seed = generator.args[-1]
    if len(generator.args) == 1 or seed.op != "param" or not seed.default or spell(seed.default) != "None":
        return len(generator.args) > 1
    calls = [program.links.arguments(link) for link in program.links.incoming(seed.scope)]
    return not calls or any(seed.name in given or "**" in given for given in calls)


@once
def _seedings(program: Program) -> list[tuple[Value, str]]:
    """Each call that seeds a global generator, and which. "" is all of them."""
    found = [
        (call, program.links.library_name(call).rpartition(".")[0])
        for call in program.find("call", "seed", "manual_seed")
    ]
    helpers = [(call, "") for call in program.find("call", *vocabulary.SEEDS_EVERYTHING)]
    return [(call, which) for call, which in found if which in vocabulary.GLOBAL_GENERATORS and call.args[1:]] + helpers


def unseeded(program: Program, draw: Draw) -> tuple[bool, Value | None]:
    """Whether nothing seeds the draw, and the seeding that comes too late if there is one."""
    if draw.generator not in vocabulary.GLOBAL_GENERATORS:
        return draw.generator == "unseeded", None
    callers = approaches(program, draw.call)
    modules = {scope.module for scope in callers}
    seedings = [call for call, which in _seedings(program) if which in ("", draw.generator)]
    related = [
        call
        for call in seedings
        if call.scope.module in modules or not callers.keys().isdisjoint(approaches(program, call))
    ]
    if related:
        late = [
            call
            for call in related
            if runs_before(program, draw.call, call) and not runs_before(program, call, draw.call)
        ]
        return (True, late[0]) if len(late) == len(related) else (False, None)
    # A function that nothing here calls may be run by a framework which has seeded the generator.
    is_open = any(scope.kind == "function" and not program.links.incoming(scope) for scope in callers)
    return not (is_open and seedings), None


def is_meant_to_repeat(program: Program, draw: Draw) -> bool:
    if draw.generator in vocabulary.GLOBAL_GENERATORS:
        seedings = (call for call, which in _seedings(program) if which in ("", draw.generator))
        return any(call.scope.module is draw.call.scope.module for call in seedings)
    return draw.generator == "seeded"


def decided_by(draw: Draw) -> tuple[str, Value] | None:
    """The split, evaluation sample or answer's place that the draw settles, in words, and where."""
    call, scope = draw.call, draw.call.scope
    cuts = cuts_after(draw)
    for cut in cuts:
        for part in (cut, *(user for user in cut.users if user.op in ("part", "comp"))):
            if name := next((name for name in names_given(part) if split_named(name) not in ("", "train")), ""):
                return f"which examples are in `{name}`", part
    if call.name in ("train_test_split", "random_split", *vocabulary.FOLDS):
        return "which examples are held out", call
    if call.name in ("shuffle", "sample") and last_word(name_of(draw.population)) in vocabulary.OPTIONS:
        gold = (each for each in scope.find("bind") if each.index > call.index and mentions(each.name, vocabulary.GOLD))
        return next(
            (("which option is the right one", each) for each in gold if draw.population in each.ancestors()), None
        )
    if len(cuts) > 1 and mentions(scope.name, frozenset({"split", "splits"})):
        return "the split", cuts[0]
    if cuts and not loops_around(call) and (run := _evaluation_of(cuts[0])):
        return f"which examples `{run.name}` is given", run
    names = " ".join([scope.id, name_of(draw.population), *(name for cut in cuts for name in names_given(cut))])
    is_examples = last_word(name_of(draw.population)) in vocabulary.POPULATION and mentions(names, vocabulary.MEASURED)
    if cuts and is_examples and not loops_around(call) and not mentions(names, vocabulary.NOT_MEASURED):
        return f"which of `{spell(draw.population)}` are used", cuts[0]
    return None


def _evaluation_of(cut: Value) -> Value | None:
    """The evaluation that is given the part, as its examples or its demonstrations."""
    if mentions(" ".join([cut.scope.id, *names_given(cut)]), vocabulary.NOT_MEASURED):
        return None
    calls = (each for each in cut.scope.find("call") if mentions(each.name, vocabulary.EVALUATES))
    return next((each for each in calls if each is not cut and cut in each.ancestors()), None)


def cuts_after(draw: Draw) -> list[Value]:
    """The parts that are taken from the population."""
    call = draw.call
    if call.name in ("sample", "train_test_split") or (call.name in ("choice", "choices") and len(call.args) > 2):
        is_whole = "frac" in call.labels and call.keywords["frac"].const == 1
        return [] if is_whole else [call]
    if call.name == "choice":
        return []
    shuffled = (place(draw.population), place(call))
    later = (each for each in call.scope.values[call.index :] if each.op == "slice" or each.name == "select")
    once_only = (each for each in later if loops_around(each) == loops_around(call))  # chunks cover the whole
    return [each for each in once_only if each.args and place(each.args[0]) in shuffled]


def unseeded_numbers(program: Program) -> Iterator[tuple[Draw, str]]:
    """Single numbers from a global generator that place the right answer or assign a split, and which of the two."""
    for call in program.find("call", *vocabulary.NUMBERS):
        gold = any(
            mentions(name, vocabulary.GOLD) and mentions(name, vocabulary.POSITION) for name in names_given(call)
        )
        if gold or _assigns_split(program, call):
            draw = Draw(call, call, program.links.library_name(call).rpartition(".")[0])
            if draw.generator in vocabulary.GLOBAL_GENERATORS and unseeded(program, draw)[0]:
                yield draw, "which option is the right one" if gold else "the split of each example"


def _consumers(program: Program, number: Value) -> list[Value]:
    """What uses the number, or arithmetic on it, here or in a caller."""
    found = list(number.users)
    for each in found:
        onward = [link.call for link in program.links.incoming(each.scope)] if each.op == "return" else [each]
        if each.op in ("bind", "binary", "return") or each.name == "abs":
            found += [user for value in onward for user in value.users if user not in found]
    return found


def _assigns_split(program: Program, number: Value) -> bool:
    """Whether the number, or its remainder, is compared to choose between things named for two splits."""
    tests = [user for user in _consumers(program, number) if user.op == "compare"]
    arms = (arm for test in tests for arm in test.scope.conditions if arm.test and arm.test.bare is test)
    names = {each.name for arm in arms for value in arm.body for each in (value, *value.args)}
    splits = {split_named(name) for name in names if names_examples(name)}
    filtered = (user for each in _consumers(program, number) for user in each.users if user.op == "comp")
    is_filter = any(names_examples(name) for each in filtered for name in names_given(each))
    return is_filter or ("train" in splits and len(splits) > 1)


def salted_hashes(program: Program) -> Iterator[tuple[Value, str]]:
    """Calls of the builtin `hash`, which differs between processes for a string, that give a seed or a split."""
    for call in program.find("call", "hash"):
        if call.receiver or len(call.args) != 2 or program.links.outgoing(call):
            continue
        seeds = is_text(call.args[1]) and any(
            user.op == "call" and user.name in (*vocabulary.GENERATORS, "seed") for user in _consumers(program, call)
        )
        if seeds or _assigns_split(program, call):
            yield call, "the seed" if seeds else "the split of each example"


def zero_seed_tests(program: Program) -> Iterator[tuple[Value, Condition | None, Value]]:
    """A seed, the test of its truth if that is a branch, and the generator that only a non-zero seed reaches."""
    names = (*vocabulary.GENERATORS, "seed", "manual_seed", *vocabulary.SEEDS_EVERYTHING, *vocabulary.TABLE_DRAWS)
    for call in program.find("call", *names):
        given = call.argument(None if call.name in vocabulary.TABLE_DRAWS else 0, *vocabulary.SEED_KEYWORDS)
        if given is None:
            continue
        if given.bare.op == "or" and _is_seed(seed := given.bare.args[0]) and _varies(given.bare.args[-1]):
            yield seed, None, call
        for arm in call.conditions if _is_seed(given) else ():
            test = arm.test.args[0] if arm.test and arm.test.op == "not" else arm.test
            if test and arm.kind == ("if" if test is arm.test else "unless") and place(test) == place(given):
                yield given, arm, call


def _is_seed(value: Value) -> bool:
    return last_word(name_of(value)) == "seed" and "str" not in value.annotation


def _varies(fallback: Value) -> bool:
    if fallback.op == "const":
        return fallback.const is None
    return any(
        each.op == "call" and each.name in ("time", "time_ns", "randint", "randrange") for each in fallback.ancestors()
    )
