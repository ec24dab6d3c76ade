"""The arms that control takes when the harness's own machinery fails, as against the candidate."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from harnesscheck.analyzer.effects import is_logging, processes
from harnesscheck.analyzer.flow.steps import insertion
from harnesscheck.analyzer.flow.texts import texts
from harnesscheck.analyzer.flow.what_if import Effect, what_if, what_if_taken
from harnesscheck.analyzer.libraries import LISTINGS
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import MALFORMED, absences_under, caught_by, lookups
from harnesscheck.analyzer.roles.judges import asking_calls, is_judging, is_scoring, judge_behind
from harnesscheck.analyzer.roles.summands import is_grading
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Op, Scope, Value
from harnesscheck.analyzer.vocabulary import scores as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions

_MATCHES = ("search", "match", "findall")
_PARSERS = (*_MATCHES, "loads", "literal_eval", "float", "int")
_FAILURE = re.compile(r"error|fail|invalid|unable|\bnot? |pars", re.IGNORECASE)
_NAMING: tuple[Op, ...] = ("name", "attr")


class Outage(Struct, frozen=True, eq=False):
    arm: Condition | Value  # or the stand-in itself, where no branch leads to it
    what: str  # completes "When ..."
    source: Value  # what failed
    of_judge: bool = False

    @property
    def body(self) -> list[Value]:
        """What is computed only then."""
        return self.arm.body if isinstance(self.arm, Condition) else [self.arm]

    @property
    def stand_in_texts(self) -> list[Value]:
        return [each for each in self.body if each.op == "template" or (each.op == "const" and type(each.const) is str)]

    def effects(self, program: Program) -> list[Effect]:
        if isinstance(self.arm, Condition):
            matches = (each.subject for each in absences_under(self.arm) if each.subject.bare.name in _MATCHES)
            taken = what_if_taken(program, self.arm)  # has nothing to go on in a conditional expression
            return taken or [effect for match in islice(matches, 1) for effect in what_if(program, match, None)]
        return what_if(program, self.arm, (self.arm.default or self.arm).const)

    @property
    def is_marked(self) -> bool:
        """Whether it leaves a flag, a status or a count by which code can tell that it happened."""
        body = [each for each in self.body if each.bare.op != "caught" or each.line != self.arm.line]
        return any(map(_marks, body)) or any(map(_gives_a_reason, body))

    @property
    def may_raise(self) -> bool:
        """On the last try, or under a setting: its author has decided when the failure is to stop the run."""
        return any(each.op == "raise" for each in self.body)

    def is_marked_later(self, score: Effect) -> bool:
        """Whether the score comes with a flag, or None is handed to a caller that records failures."""
        gives_none = any(each.op == "const" and each.const is None for each in self.body)
        callers = {each.value.scope for each in score.trail()} - {self.arm.scope} if gives_none else ()
        keys = [key for scope in callers for each in scope.values for key in each.labels]
        beside = (each for each in score.value.ancestors() if each.line >= score.value.line)
        keys += [key for each in beside for key, item in each.keywords.items() if item.const is True]
        return any(mentions(key, vocabulary.BROKE | {"failure", "failed"}) for key in keys)


def _gives_a_reason(result: Value) -> bool:
    """A tuple or a record that holds a number, and beside it the error or a sentence about it."""
    parts = result.args if result.op in ("tuple", "dict") or (result.op == "call" and result.name[:1].isupper()) else ()
    if not any(each.op == "const" and type(each.const) in (int, float) for each in parts):
        return False
    inside = (each for part in parts for each in part.ancestors())
    return any(each.op == "caught" or (each.op == "const" and _FAILURE.search(each.name)) for each in inside)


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
    errors = {
        op: [name for name in program.names_with(op, vocabulary.SERVICE) if _is_service_error(name)] for op in _NAMING
    }
    naming = {scope for op in _NAMING if errors[op] for scope in program.scopes_with(op, *errors[op])}
    naming.update(program.scopes_with("call", *sorted(vocabulary.GRADING)))
    for scope in program.scopes_with("condition", "except"):
        yield from _of_services(program, scope) if is_scoring(scope) or scope in naming else ()
    for scope in filter(_may_read_a_verdict, program.scopes_with("call", *_PARSERS)):
        yield from _of_parsing(program, scope)
    for scope in filter(is_scoring, program.scopes_with("call", "post")):
        yield from _of_responses(scope)
    for process in processes(program):
        yield from _of_process(process)
    yield from _admitted(program)
    named = [name for name in program.names("const") if "reward" in name or "verifier" in name]
    testing = set(program.scopes_with("call", "exists", "isfile", "is_file"))
    for scope in program.scopes_with("const", *named) if named else ():
        yield from _of_reward_files(program, scope) if scope in testing else ()
        yield from _of_defaults(scope)


def _admitted(program: Program) -> Iterator[Outage]:
    """An arm whose log says that the judge or the grader failed."""
    messages = [name for name in program.names("const") if " " in name and vocabulary.JUDGE_FAILED.search(name)]
    for message in program.find("const", *messages) if messages else ():
        arm = message.when
        is_kept = not all(map(is_logging, _carriers(message)))  # it goes with the score, and so marks it
        if arm and not is_kept and (arm.kind == "except" or any(each.kind != "empty" for each in absences_under(arm))):
            yield Outage(arm, "the grading itself fails", message)


def _carriers(message: Value) -> list[Value]:
    return [each for user in message.users for each in (_carriers(user) if user.op == "template" else [user])]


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
        if any(each.kind in ("none", "empty") and each.subject.bare is call for each in absences_under(arm)):
            yield Outage(arm, "the judge's reply is missing or cannot be parsed", call, True)


def _may_read_a_verdict(scope: Scope) -> bool:
    return is_scoring(scope) or mentions(scope.name, vocabulary.EXTRACTING | vocabulary.SCORE)


def _of_parsing(program: Program, scope: Scope) -> Iterator[Outage]:
    """A judge's reply has no match, does not parse, or lacks the field for its score."""
    for parser in scope.find("call", *_PARSERS):
        ways: list[Condition | Value] = [*_handlers_around(parser)]
        if parser.name in _MATCHES:
            ways = [arm for arm in scope.conditions if any(each.subject.bare is parser for each in absences_under(arm))]
        reads = (each for each in scope.find("call", "get") if parser in each.args[0].alternatives())
        ways += [each for each in reads if _defaults_a_score(each)]
        text = parser.argument(1 if parser.receiver and parser.receiver.name == "re" else 0)
        if ways and text and (call := judge_behind(program, text)):
            yield from (Outage(way, "the judge's reply is missing or cannot be parsed", call, True) for way in ways)


def _defaults_a_score(call: Value) -> bool:
    return call.default is not None and call.default.op == "const" and vocabulary.is_score_name(name_of(call))


def _of_responses(scope: Scope) -> Iterator[Outage]:
    for arm in scope.conditions:
        for failed in (each.subject for each in absences_under(arm) if each.kind == "error"):
            if request := next((each for each in failed.ancestors() if each.receiver and each.name == "post"), None):
                yield Outage(arm, f"`{name_of(request.args[0])}.post` gets an error status", request)


def _is_service_error(name: str) -> bool:
    return name[:1].isupper() and last_word(name) in vocabulary.BROKE and mentions(name, vocabulary.SERVICE)


def _after_retries(handler: Condition) -> Value | None:
    """The constant that is returned once a loop has tried in vain to return something better."""
    loop = next((each for each in handler.chain() if each.kind in ("for", "while")), None)
    if not loop or not handler.twin or not any(each.op == "return" for each in handler.twin.body):
        return None
    after = (end for end in handler.scope.returns if end.line > handler.line and end.when is loop.parent)
    return next(
        (end.args[0] for end in after if end.args[0].op == "const" and handler.ending in ("", "continue")), None
    )


def _of_services(program: Program, scope: Scope) -> Iterator[Outage]:
    for handler in scope.conditions:
        attempt = handler.twin.body if handler.kind == "except" and handler.twin else []
        types = caught_by(handler) if attempt else set()
        for value in attempt if is_scoring(scope) else filter(is_grading, attempt):
            if value.op == "import" and not types.isdisjoint({"ImportError", "ModuleNotFoundError"}):
                if program.links.importer.locate(value.labels[0], scope.path) is None:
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
    """A request over HTTP, a command in a sandbox, or a method of a verifier."""
    owner = name_of(call.args[0])
    is_request = call.name == "post" or (call.name == "get" and owner in ("requests", "httpx"))
    is_run = last_word(owner) in vocabulary.SANDBOX and call.name.startswith(("exec", "run"))
    return is_request or is_run or (last_word(owner) in vocabulary.VERIFIER and not call.lookup)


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
        if _defaults_a_score(call):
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
