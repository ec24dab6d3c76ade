"""The arms that control takes when the harness's own machinery fails, as against the candidate."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.flow.steps import insertion
from harnesscheck.analyzer.flow.texts import texts
from harnesscheck.analyzer.flow.what_if import Effect, what_if, what_if_taken
from harnesscheck.analyzer.libraries import LISTINGS
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import MALFORMED, absences_under, caught_by, lookups
from harnesscheck.analyzer.roles.judges import asking_calls, is_judging, is_scoring
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary import scores as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions


@dataclass(frozen=True, eq=False)
class Outage:
    arm: Condition | Value  # or the stand-in itself, where no branch leads to it
    what: str  # completes "When ..."
    source: Value  # what failed
    of_judge: bool = False

    @property
    def body(self) -> list[Value]:
        """What is computed only then."""
        return self.arm.body if isinstance(self.arm, Condition) else [self.arm]

    def effects(self, program: Program) -> list[Effect]:
        if isinstance(self.arm, Condition):
            return what_if_taken(program, self.arm)
        return what_if(program, self.arm, (self.arm.default or self.arm).const)

    @property
    def is_marked(self) -> bool:
        """Whether it leaves a flag, a status or a count by which code can tell that it happened."""
        return any(_marks(each) for each in self.body if each.bare.op != "caught" or each.line != self.arm.line)

    def is_marked_later(self, score: Effect) -> bool:
        """Whether it hands None to a caller that records failures."""
        gives_none = any(each.op == "const" and each.const is None for each in self.body)
        callers = {each.value.scope for each in score.trail()} - {self.arm.scope}
        keys = (key for scope in callers for each in scope.values for key in each.labels)
        return gives_none and any(mentions(key, vocabulary.BROKE | {"failure", "failed"}) for key in keys)


def _marks(value: Value) -> bool:
    names = [*value.keywords, value.name if value.op in ("bind", "setattr", "setitem") else ""]
    if insertion(value) or (value.op == "binary" and value.name == "+"):
        names.append(name_of(value.args[0]))
    is_label = value.op == "const" and " " not in value.name and mentions(value.name, vocabulary.BROKE)
    return is_label or any(mentions(name, vocabulary.MARKER) for name in names if name != "exc_info")


def outages(program: Program) -> Iterator[Outage]:
    """An arm may come more than once, with its most telling description first."""
    for call in asking_calls(program):
        yield from _of_model(call)
    for scope in program.scopes_with("condition", "except"):
        yield from _of_services(scope) if is_scoring(scope) else ()
    for process in processes(program):
        yield from _of_process(process)
    named = [name for name in program.names("const") if "reward" in name or "verifier" in name]
    testing = set(program.scopes_with("call", "exists", "isfile", "is_file"))
    for scope in program.scopes_with("const", *named) if named else ():
        yield from _of_reward_files(program, scope) if scope in testing else ()
        yield from _of_defaults(scope)


def _handlers_around(value: Value) -> list[Condition]:
    attempt = next((each for each in value.conditions if each.kind == "try"), None)
    return [each for each in value.scope.conditions if each.kind == "except" and each.twin is attempt]


def _of_model(call: Value) -> Iterator[Outage]:
    of_judge = is_judging(call)
    what = f"the call of the {'judge' if of_judge else 'model'} fails"
    for handler in _handlers_around(call):
        types = caught_by(handler)
        if of_judge or not (types and types <= MALFORMED):
            yield (outage := Outage(handler, what, call, of_judge))
            if not outage.is_marked and (last_resort := _after_retries(handler)):
                yield Outage(last_resort, what, call, of_judge)
    for arm in call.scope.conditions if of_judge else ():
        lacking = (each for each in absences_under(arm) if each.kind in ("none", "empty") and arm.line > call.line)
        if any(_is_read_from(each.subject, call) for each in lacking):
            yield Outage(arm, "the judge's reply is missing or cannot be parsed", call, True)


def _after_retries(handler: Condition) -> Value | None:
    """The constant that is returned once a loop has tried in vain to return something better."""
    loop = next((each for each in handler.chain() if each.kind in ("for", "while")), None)
    if not loop or not handler.twin or not any(each.op == "return" for each in handler.twin.body):
        return None
    after = (end for end in handler.scope.returns if end.line > handler.line and end.when is loop.parent)
    return next(
        (end.args[0] for end in after if end.args[0].op == "const" and handler.ending in ("", "continue")), None
    )


def _is_read_from(value: Value, reply: Value) -> bool:
    """The reply itself or a match in it. A field of a parsed reply may be a verdict of no."""
    inner = value.bare
    is_match = inner.op == "call" and inner.name in ("search", "match", "fullmatch", "findall")
    return inner is reply or (is_match and reply in inner.ancestors())


def _of_services(scope: Scope) -> Iterator[Outage]:
    for handler in scope.conditions:
        attempt = handler.twin.body if handler.kind == "except" and handler.twin else []
        types = caught_by(handler) if attempt else set()
        for value in attempt:
            if value.op == "import" and not types.isdisjoint({"ImportError", "ModuleNotFoundError"}):
                yield Outage(handler, f"`{value.const}` is not installed", value)
            elif value.lookup and _is_verdict_key(value.lookup[1]) and not value.lookup[0].is_self:
                yield Outage(handler, f"`{value.lookup[1]}` is missing", value)
            elif value.receiver and _is_service(value) and not (types and types <= MALFORMED):
                yield Outage(handler, f"`{name_of(value.receiver)}.{value.name}` fails", value)
        service = next((each for each in sorted(types) if mentions(each, vocabulary.SERVICE)), None)
        if service and handler.test:
            yield Outage(handler, f"`{service}` is raised", handler.test)


def _is_verdict_key(key: str) -> bool:
    """`verifier` or `judge_result`, but not `judge_model`."""
    return mentions(key, vocabulary.VERIFIER) and last_word(key) in vocabulary.VERIFIER | vocabulary.RESULT


def _is_service(call: Value) -> bool:
    """A request over HTTP, or a method of a verifier."""
    owner = name_of(call.args[0])
    is_request = call.name == "post" or (call.name == "get" and owner in ("requests", "httpx"))
    return is_request or (last_word(owner) in vocabulary.VERIFIER and not call.lookup)


def _of_process(process: Value) -> Iterator[Outage]:
    """A process that runs the tasks, and leaves no results at all."""
    for arm in process.scope.conditions:
        for absence in absences_under(arm) if arm.line > process.line else ():
            found = absence.subject.bare
            listed = found.args[1] if found.op == "comp" else found
            if absence.kind == "empty" and any(
                each.op == "call" and each.name in LISTINGS for each in (listed, *listed.args)
            ):
                yield Outage(arm, "the run leaves no output", process)


def _of_defaults(scope: Scope) -> Iterator[Outage]:
    """As in `trial.get("verifier", {}).get("reward", 0)`."""
    for call in scope.find("call", "get"):
        if call.default and call.default.op == "const" and vocabulary.is_score_name(name_of(call)):
            is_guarded = any(each.kind in ("if", "try") for each in call.conditions)
            owners = (each for each in lookups(call.args[0].bare) if each.default)
            owner = next((each for each in owners if _is_verdict_key(name_of(each))), None)
            if owner and not is_guarded:
                yield Outage(call, f"`{name_of(owner)}` is missing", owner)


def _of_reward_files(program: Program, scope: Scope) -> Iterator[Outage]:
    for arm in scope.conditions:
        for path in (each.subject for each in absences_under(arm) if each.kind == "file"):
            files = (text.rpartition("/")[2] for text in texts(program, path))
            if file := next((each for each in files if mentions(each, vocabulary.VERIFIER | {"reward"})), ""):
                yield Outage(arm, f"the verifier leaves no `{file}`", path)
