"""Whether a score decides which candidate is kept."""

from harnesscheck.analyzer.flow.steps import ANY, Keys, Step, key_of
from harnesscheck.analyzer.flow.timing import loops_around
from harnesscheck.analyzer.roles.splits import split_named
from harnesscheck.analyzer.spelling import names_given
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary import splits as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions

_PICKS = ("max", "min", "argmax", "argmin", "idxmax", "idxmin")
_RANKINGS = (*_PICKS, "sorted", "sort", "nlargest", "argsort", "index")


def selects(step: Step, evaluation: Value | None) -> Value | None:
    """The ranking or comparison through which the step's score picks a candidate. `evaluation` made it, if known."""
    if mentions(step.value.scope.id, vocabulary.SHOWN):
        return None
    if _is_objective(step):
        return step.value
    for ranking in _rankings(step):
        if (evaluation and (ranking.name in _PICKS or _is_cut(ranking))) or _is_chosen(ranking):
            return ranking
    comparisons = (each for each in step.value.users if each.op == "compare" and each.name in (">", ">=", "<", "<="))
    return None if step.keys else next((each for each in comparisons if _keeps_candidate(each, evaluation)), None)


def _is_objective(step: Step) -> bool:
    """Whether the score becomes what is named as the search's fitness or objective."""
    value = step.value
    name = value.scope.name if value.op == "return" else value.name if value.op == "setattr" else ""
    return not step.keys and last_word(name) in vocabulary.OBJECTIVE and not split_named(name)


def _rankings(step: Step) -> list[Value]:
    found = []
    if step.value.op == "return" and not step.keys and (function := step.value.scope.definition):
        names = (user for user in function.users if user.op == "bind")
        found += [call for name in names for call in name.users if name in call.labelled("key")]
    for user in step.value.users:
        if user.op == "lambda" and user.args[0] is step.value and all(map(str.isdigit, step.keys)):
            found += [call for call in user.users if call.name in _RANKINGS]
        elif user.op == "call" and user.name in _RANKINGS and _ranks_by(user, step.keys):
            found.append(user)
    return found


def _ranks_by(call: Value, keys: Keys) -> bool:
    """Whether the call ranks a collection by what lies under these keys."""
    key = call.keywords.get("key")
    if key is None:  # for the position of the top score, or of (score, candidate) pairs
        return keys in ((), (ANY,)) if call.name.startswith(("arg", "idx", "index")) else keys == (ANY, "0")
    if key.op == "lambda":
        parts = key.args[0].args if key.args[0].op == "tuple" else key.args[:1]
        return any(each.lookup and keys == (ANY, *_path(each)) for each in parts)
    return key.name in ("get", "__getitem__") and keys == (ANY,)


def _path(read: Value) -> Keys:
    return (*_path(read.args[0]), key_of(read)) if read.lookup else ()


def _is_cut(ranking: Value) -> bool:
    ranking = ranking.args[0] if ranking.name == "sort" else ranking
    return any(user.op in ("item", "slice") for user in ranking.users)


def _is_chosen(ranking: Value) -> bool:
    ranked = [ranking.receiver or ranking, ranking, *(user for user in ranking.users if user.op == "bind")]
    results = [ranking, *(user for each in ranked for user in each.users if user.op in ("item", "slice", "part"))]
    results += [user for each in results for user in each.users if user.op == "item"]
    names = [name for each in results for name in names_given(each)]
    names += [ranking.scope.name for each in results for user in each.users if user.op == "return"]
    return any(mentions(name, vocabulary.CHOSEN) and not split_named(name) for name in names)


def _keeps_candidate(comparison: Value, evaluation: Value | None) -> bool:
    """Whether it decides what is kept or when the search ends, and not only a record of the top score."""
    arms = (arm for arm in comparison.scope.conditions if arm.kind in ("if", "unless") and arm.test)
    effects = [each for arm in arms if arm.test and _tests(arm.test.bare, comparison) for each in arm.body]
    loops = loops_around(comparison)[:1]
    if evaluation and loops and loops == loops_around(evaluation)[:1]:
        # The arm that goes on holds the rest of the loop, so only a `break` right under the test counts.
        tested = (each.when.test for each in effects if each.op == "break" and each.when)
        if any(test and comparison in test.ancestors() for test in tested):
            return True
    if any(each.op == "const" for each in comparison.args):
        return False
    stores = [each for each in effects if each.op in ("bind", "setattr") and not _is_record(each, comparison)]
    if any(mentions(each.name, vocabulary.CHOSEN) for each in stores):
        return True
    verdicts = [each for each in comparison.users if each.op == "return"]
    acts = [each.name for each in effects if each.op == "call"] + [each.scope.name for each in verdicts]
    return evaluation is not None and (
        any(each.args[-1] in evaluation.args[1:] for each in stores)
        or any(mentions(name, vocabulary.KEEPS) for name in acts)
    )


def _is_record(store: Value, comparison: Value) -> bool:
    return mentions(store.name, vocabulary.SPLIT_SCORE | vocabulary.ROUND) or store.args[-1] in comparison.args


def _tests(test: Value, comparison: Value) -> bool:
    return test is comparison or (
        test.op in ("and", "or", "not") and any(_tests(each.bare, comparison) for each in test.args)
    )
