"""Methods, scores and settings that are named for one split and made from another."""

from collections.abc import Iterator
from itertools import permutations

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.splits import (
    CUTS,
    is_owned_up_to,
    names_examples,
    qualifiers,
    split_named,
    split_of,
    splits_by_scope,
)
from harnesscheck.analyzer.spelling import names_given, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.splits import DEMONSTRATIONS, EVALUATES, RUNS, SELECTING, SPLIT_SCORE
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words


def shared_providers(program: Program) -> Iterator[tuple[Value, Scope]]:
    """A return of the test examples by the provider of another split, and the provider of the test split beside it."""
    for scope, splits in splits_by_scope(program).items():
        if "test" not in splits or not scope.parent or _provides(scope) in ("", "test", "holdout"):
            continue
        siblings = {_provides(each): each for each in scope.module.scopes if each.parent is scope.parent}
        if "train" not in siblings or not (test := siblings.get("test")):
            continue
        if mentions(scope.name, DEMONSTRATIONS) and any(
            each.find("compare", "!=", "is not") for each in scope.module.scopes if each.parent is scope.parent
        ):
            continue  # the example under test may be filtered out of its demonstrations
        theirs = {spell(each) for end in test.returns for each in _test_examples(end)}
        for end in scope.returns:
            is_shared = any(each.name == test.name or spell(each) in theirs for each in _test_examples(end))
            if is_shared and not is_owned_up_to(end):
                yield end, test


def _provides(function: Scope) -> str:
    """The split that a function such as `val_loader` or `get_train_set` is named for."""
    name = "_".join(word for word in words(function.name) if word not in ("get", "load"))
    return split_named(name) if function.kind == "function" and names_examples(name) else ""


def _test_examples(end: Value) -> list[Value]:
    """Those that are returned whole."""
    made = list(end.ancestors())
    is_cut = any(each.op in CUTS or each.name in ("select", "filter", "train_test_split") for each in made)
    return [] if is_cut else [each for each in made if split_of(each) == "test"]


def misnamed_scores(scope: Scope, splits: set[str]) -> Iterator[tuple[str, Value, Value]]:
    """The name of a held-out score, the evaluation that makes it, and the search's examples that this is given."""
    for call in scope.find("call") if len(splits) > 1 else ():
        given = {split_of(each): each for each in call.args[1:] if split_of(each)}
        if len(given) != 1 or not mentions(call.name, EVALUATES | RUNS) or split_named(call.name):
            continue
        [(used, examples)] = given.items()
        names = [name for each in (call, *(user for user in call.users if user.lookup)) for name in names_given(each)]
        for name in (name for name in names if not SPLIT_SCORE.isdisjoint(qualifiers(name)[-1:])):
            claimed = split_named(name)
            has_own = any(split_of(each) == claimed for each in scope.values)
            if claimed not in ("", used) and (
                used == "train" or (used, claimed, has_own) == ("validation", "test", True)
            ):
                yield name, call, examples


def selection_defaults(program: Program) -> Iterator[tuple[str, Value]]:
    """A setting that names the split to select on, and its default of "test"."""
    for scope in (each for each, splits in splits_by_scope(program).items() if "test" in splits):
        for default in scope.find("const", "test"):
            names = [user.name for user in default.users if user.op in ("param", "bind")]
            names += [
                user.args[1].name
                for user in default.users
                if user.name == "add_argument" and default in user.labelled("default")
            ]
            yield from ((name, default) for name in names if last_word(name) == "split" and mentions(name, SELECTING))


def doubled_returns(scope: Scope) -> Iterator[tuple[Value, Value]]:
    """A return of the same examples in the places where another return has the training and a held-out split."""
    ends = [(end, end.args[0].args) for end in scope.returns if end.args[0].op == "tuple"]
    for (end, parts), (usual, named) in permutations(ends, 2):
        given = dict(zip(map(split_of, named), parts, strict=False))
        train = given.pop("train", None)
        is_doubled = any(split and each is train for split, each in given.items())
        if train and train.op in ("bind", "param") and is_doubled and not is_owned_up_to(end):
            yield end, usual
