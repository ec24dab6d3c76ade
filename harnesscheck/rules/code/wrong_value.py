from collections.abc import Iterator

from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.judges import is_scoring
from harnesscheck.analyzer.roles.means import admissions, means
from harnesscheck.analyzer.roles.scores import is_presentation
from harnesscheck.analyzer.roles.twins import Twin, twins
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_check
from harnesscheck.analyzer.vocabulary import scores as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_CUTS = ("islice", "head", "select", "take")
_WITHHOLD = "that the score measures what the code around it says."


@rule("wrong-value")
def wrong_value(program: Program) -> Iterator[Finding]:
    """On the way to a score, a value is dropped for its near-twin, or the evaluation set is cut short."""
    names = [
        name
        for name in program.names_with("bind", vocabulary.SCORE_WORDS | vocabulary.ATTEMPT | {"prompt"})
        if _matters(name)
    ]
    scopes = {*filter(_judges, program.scopes), *(program.scopes_with("bind", *names) if names else ())}
    found = (twin for scope in program.scopes if scope in scopes for twin in twins(scope))
    dropped = (_report(twin) for twin in found if _judges(twin.dropped.scope) or _matters(twin.dropped.name))
    yield from merge_copies([*dropped, *_one_value_on_both_sides(program), *_truncations(program)])


def _judges(scope: Scope) -> bool:
    return is_scoring(scope) or is_check(scope)


def _matters(name: str) -> bool:
    return vocabulary.is_score_name(name) or vocabulary.is_attempt_name(name) or last_word(name) == "prompt"


def _report(twin: Twin) -> Finding:
    name, used = twin.dropped.name, spell(twin.used)
    message, note = {
        "misfiled": (f"`{name}` is computed and dropped, and `{used}` is reported under its name", f"gives `{used}`"),
        "unrefined": (f"`{name}` is prepared and dropped, and `{used}` is used as it was", f"uses `{used}`"),
        "overwritten": (f"`{name}` is set and then always replaced, as an `if` stands for an `elif`", "replaces it"),
    }[twin.kind]
    return limit(message, twin.dropped.at("nothing reads this"), twin.user.at(note), withhold=_WITHHOLD)


def _one_value_on_both_sides(program: Program) -> Iterator[Finding]:
    """The two things that are to be compared are given the same value."""
    for first, second in vocabulary.SIDES:
        both = set(program.scopes_with("label", second))
        for scope in (each for each in program.scopes_with("label", first) if each in both):
            for holder in (*scope.find("dict"), *scope.find("call")):
                one, other = holder.keywords.get(first), holder.keywords.get(second)
                if (
                    one
                    and other
                    and one.lookup
                    and place(one) == place(other)
                    and (test := _contrast(program, one, other))
                ):
                    yield limit(
                        f"`{first}` and `{second}` are both `{spell(one)}`, so comparing them shows nothing",
                        holder.at("gives one value to both"),
                        test.at("compares them"),
                        withhold="that this comparison could have come out otherwise.",
                    )


def _contrast(program: Program, one: Value, other: Value) -> Value | None:
    """A test that reads both."""
    reached = [[step.value for step in downstream(program, each, effort=150) if not step.keys] for each in (one, other)]
    return next((each for each in reached[0] if each.op in ("compare", "and") and each in reached[1]), None)


def _truncations(program: Program) -> Iterator[Finding]:
    scopes = dict.fromkeys([*program.scopes_with("slice"), *program.scopes_with("call", *_CUTS)])
    for scope in filter(_evaluates, scopes):
        for cut in (*scope.find("slice"), *scope.find("call", *_CUTS)):
            whole, size = _cut(cut)
            if _cuts_a_dataset(cut, whole, size) and (
                scored := _scored_over(program, cut) or _returned_as_test_set(cut)
            ):
                yield limit(
                    f"Only the first {size.const} of `{spell(whole)}` are evaluated, whatever the settings",
                    cut.at("a constant cuts the set"),
                    scored.at("covers only those"),
                    withhold=f"that the score is for all of `{spell(whole)}`.",
                )


def _cut(cut: Value) -> tuple[Value, Value]:
    """What is cut and to what size, in `rows[:n]`, `islice(rows, n)`, `rows.head(n)` or `rows.select(range(n))`."""
    if cut.op == "slice":
        return cut.args[0], cut.args[2] if cut.args[1].op == "const" and not cut.args[1].const else cut
    size = cut.args[-1]
    return (cut.argument(0) or cut) if cut.name == "islice" else cut.args[0], size.args[
        -1
    ] if size.name == "range" else size


def _evaluates(scope: Scope) -> bool:
    return not is_presentation(scope) and not mentions(f"{scope.path} {scope.name}", vocabulary.TRIAL_RUN)


def _cuts_a_dataset(cut: Value, whole: Value, size: Value) -> bool:
    if size.op != "const" or type(size.const) is not int or size.const < 2:
        return False
    is_optional = any(each.kind in ("if", "except") for each in cut.conditions)
    name, source = name_of(whole), whole.bare
    source = source.args[0].bare if source.op == "item" and name in ("test", "validation") else source
    is_loaded = (
        source.op == "call"
        and words(source.name)[:1] in (("load",), ("read",))
        and source.name not in ("read", "read_text")
    )
    is_dataset = is_loaded or last_word(name) in vocabulary.DATASET
    return is_dataset and not is_optional and not mentions(name, vocabulary.TRIAL_RUN)


def _returned_as_test_set(cut: Value) -> Value | None:
    """A loader's result, which a framework may score out of sight."""
    loads = (each for each in cut.ancestors() if each.op == "call" and each.name == "load_dataset")
    is_test_set = any(each.op == "const" and each.name == "test" for load in loads for each in load.ancestors())
    return next((end for end in cut.scope.returns if is_test_set and cut in end.args[0].alternatives()), None)


def _scored_over(program: Program, cut: Value) -> Value | None:
    """A mean over what is left."""
    left = {step.value for step in downstream(program, cut, derived=False, effort=80) if not step.taken}
    for mean in means(program):
        if any(each in left for each in (mean.divisor, *mean.divisor.bare.args)) or any(
            each.source in left for level in admissions(program, mean) for each in level
        ):
            return mean.value
    return None
