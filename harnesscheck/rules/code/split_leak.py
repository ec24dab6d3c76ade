"""The `split-leak` rule."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.flow.destinations import Destination, destinations
from harnesscheck.analyzer.flow.fields import accesses_of
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.timing import runs_before, shared_loop
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.answers import answer_picks, forgotten_exclusions, giveaways
from harnesscheck.analyzer.roles.held_out import HeldOut, follow, held_out, is_declared, shown_to_proposer
from harnesscheck.analyzer.roles.misnomers import doubled_returns, misnamed_scores, selection_defaults, shared_providers
from harnesscheck.analyzer.roles.named_tasks import named_tasks
from harnesscheck.analyzer.roles.overlaps import overlapping_cuts
from harnesscheck.analyzer.roles.prompts import answered_inputs, answered_prompts
from harnesscheck.analyzer.roles.selection import selects
from harnesscheck.analyzer.roles.splits import StandIn, splits_by_scope, stand_ins
from harnesscheck.analyzer.roles.workspaces import admits_held_out, answers_in, delivered, deliveries, mounts
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Evidence, Finding, limit

_UNSEEN = "that the held-out score measures performance on unseen examples"
_SOLVED = "that the score measures solving the task"


@rule("split-leak")
def split_leak(program: Program) -> Iterator[Finding]:
    """Held-out data, its scores or gold answers reach the proposer, the selection or the agent's input."""
    forms = (_mixed_splits, _misnamed, _steering_the_search, _through_files, _delivered_for_any_split, _given_away)
    yield from merge_copies(finding for form in forms for finding in form(program))


def _mixed_splits(program: Program) -> Iterator[Finding]:
    for scope, splits in splits_by_scope(program).items():
        if "train" not in splits and len(splits) < 2:
            continue
        if len(splits) > 1 and (leaks := [each for each in stand_ins(program, scope) if _leaks(each, splits)]):
            places = {each.slot.at: each.slot.at.at(f"`{each.slot.name}` takes another split") for each in leaks[:3]}
            slot, source, split = leaks[0].slot, leaks[0].source, leaks[0].split
            how = (
                f"falls back to `{spell(source)}` when it has no examples"
                if leaks[0].is_fallback
                else f"is given `{spell(source)}`"
            )
            yield limit(
                f"`{slot.name}` {how}, so the {split} split also serves as the {slot.split} split",
                *places.values(),
                withhold=_UNSEEN,
                holds="the splits are distinct when each has examples" if leaks[0].is_fallback else "",
            )
        for train, other in list(overlapping_cuts(program, scope))[:1]:
            yield limit(
                f"`{other.name}` and `{train.name}` are taken from the same pool and can share examples",
                other.at.at(f"does not leave out the {train.split} examples"),
                train.at.at(f"the {train.split} examples"),
                withhold=_UNSEEN,
            )


def _misnamed(program: Program) -> Iterator[Finding]:
    for name, default in selection_defaults(program):
        yield limit(f"`{name}` makes the search use the test split", default.at("the default"), withhold=_UNSEEN)
    for end, test in shared_providers(program):
        message = f"`{end.scope.name}` returns the same examples as `{test.name}`"
        yield limit(message, end.at("returns the test split"), test.at("so does this"), withhold=_UNSEEN)
    for scope, splits in splits_by_scope(program).items():
        for end, usual in list(doubled_returns(scope))[:1] if len(splits) > 1 else ():
            message = f"`{scope.name}` can return the training examples as a held-out split too"
            yield limit(message, end.at("the same examples twice"), usual.at("the usual splits"), withhold=_UNSEEN)
        for name, call, examples in misnamed_scores(scope, splits):
            yield limit(
                f"`{name}` is measured on `{spell(examples)}`", call.at("scores another split"), withhold=_UNSEEN
            )


def _leaks(stand_in: StandIn, splits: set[str]) -> bool:
    """Where nothing is trained, it does not matter what the one split is called."""
    if "train" not in splits:
        return False
    if stand_in.split == "test":
        return stand_in.slot.split != "holdout"
    return stand_in.is_fallback and (stand_in.split == "train" or stand_in.slot.split == "test")


def _steering_the_search(program: Program) -> Iterator[Finding]:
    reported: set[Value] = set()
    for source in held_out(program):
        what = f"The {source.split} {'split' if source.kind == 'examples' else 'score'} `{spell(source.value)}`"
        evaluation = source.value if source.kind == "evaluation" else None
        for step in follow(program, source.value, calls=source.calls):
            if (shown := shown_to_proposer(program, step)) and _in_time(program, source, shown):
                sink, outcome, note = shown, "goes to the proposer", "the proposer's input"
            elif source.kind != "examples" and (choice := selects(step, evaluation)):
                sink, outcome, note = choice, "decides which candidate the search ends with", "selects on it"
            else:
                continue
            if sink not in reported:
                reported.add(sink)
                handed = [source.handed_by.at("hands over the test split")] if source.handed_by else []
                yield limit(f"{what} {outcome}", sink.at(note), *handed, *_way(step), withhold=_UNSEEN)
            break


def _in_time(program: Program, source: HeldOut, sink: Value) -> bool:
    """A score that is taken after the search has ended cannot steer it."""
    first = source.value
    return source.kind != "evaluation" or bool(shared_loop(program, first, sink)) or runs_before(program, first, sink)


def _way(step: Step) -> list[Evidence]:
    """The start, and the last stores and reads on the way from it."""
    start, *rest = (each.value for each in step.trail())
    carriers = (each for each in rest if each.op in ("bind", "setattr", "setitem", "attr", "binary"))
    stops = {each.line: each for each in carriers if each.line != start.line}
    return [start.at("held out"), *(each.at("carries it") for each in list(stops.values())[-4:])]


def _through_files(program: Program) -> Iterator[Finding]:
    reported: set[str] = set()
    for source in (each for each in held_out(program) if each.kind == "evaluation"):
        for stored in destinations(program, source.value, derived=False):
            if stored.kind != "stored" or not stored.name or stored.name in reported:
                continue
            for sink, evidence in _exposures(program, stored):
                if loop := shared_loop(program, source.value, sink):
                    reported.add(stored.name)
                    finding = limit(
                        f"Test scores are stored in `{stored.name}` during the search, "
                        "and the proposer is given that file",
                        *_way(stored.step),
                        *evidence,
                        loop.at("both happen in this loop"),
                        withhold=_UNSEEN,
                        holds="the source does not show whether the proposer makes use of them",
                    )
                    yield replace(finding, subjects=(stored.name,))
                    break


def _exposures(program: Program, stored: Destination) -> Iterator[tuple[Value, list[Evidence]]]:
    """Where the proposer gets a stored file: copied to its workspace, read into its prompt, or left in its reach."""
    for delivery, name in delivered(program, stored.name):
        yield (
            delivery.call,
            [name.at("names the file"), delivery.call.at(f"copies it under `{spell(delivery.workspace)}`")],
        )
    for access in accesses_of(program, stored.name):
        for step in follow(program, access.call, stored.step.keys) if access.mode == "reads" else ():
            if shown := shown_to_proposer(program, step):
                yield shown, [access.site.at("reads the file"), shown.at("the proposer's input")]
    if is_declared(stored.name, program.roles.agent_visible):
        yield stored.step.value, [stored.step.value.at("writes it where the agent is declared to read")]


def _delivered_for_any_split(program: Program) -> Iterator[Finding]:
    admitted = {
        found[0]: (found[1], each)
        for each in reversed(deliveries(program))
        if (found := admits_held_out(program, each))
    }
    for gate, (split, delivery) in admitted.items():
        yield limit(
            f"Results are copied into the agent's workspace when the split is `{split}`, which takes in held-out tasks",
            gate.at("lets more than the training split through"),
            delivery.call.at(f"copies under `{spell(delivery.workspace)}`"),
            withhold=_UNSEEN,
        )


def _given_away(program: Program) -> Iterator[Finding]:
    for task in named_tasks(program):
        yield limit(f"The candidate names the held-out task `{task.id}`", task.named, task.listed, withhold=_UNSEEN)
    graded = {each.shown: each for each in giveaways(program)}
    for each in graded.values():
        yield limit(
            f"The gold answer `{spell(each.grading.gold)}` is in the input of the model whose reply it grades",
            each.shown.at("puts the answer in the input"),
            *(step.at("carries it") for step in each.way),
            each.asked.at("asks the model"),
            each.grading.graded.at("grades the reply against the same answer"),
            withhold=_SOLVED,
        )
    for gold, use in answered_prompts(program):
        if not any(shown.scope is gold.scope for shown in graded):
            message = f"The gold answer `{spell(gold)}` is put in the prompt for its own question"
            yield limit(message, gold.at("puts the answer in the input"), use, withhold=_SOLVED)
    for text, gold in answered_inputs(program):
        message = f"The example's input spells out its target `{spell(gold)}`"
        yield limit(message, text.at("the input"), gold.at("the target"), withhold=_SOLVED)
    for ranking, grading in answer_picks(program):
        yield limit(
            f"The gold answer `{spell(grading.gold)}` picks the reply that is then graded against it",
            ranking.at("ranks the replies by the answer"),
            grading.graded.at("grades the chosen one"),
            withhold="that the score is that of a single attempt",
        )
    for delivery in (*deliveries(program), *mounts(program)):
        if answers := answers_in(program, delivery):
            yield limit(
                f"The agent's workspace gets `{spell(delivery.source)}`, and with it the answers, `{spell(answers)}`",
                delivery.call.at("leaves nothing out"),
                answers.at("the answers"),
                withhold=_SOLVED,
            )
    for parameter, exclusion in forgotten_exclusions(program):
        yield limit(
            f"`{parameter.scope.qualified_name}` ignores `{parameter.name}`, so an example can be among its own "
            "demonstrations, answer included",
            parameter.at("never read"),
            exclusion.at("the base class leaves that example out"),
            withhold="few-shot scores whose demonstrations come from the evaluated split",
        )
