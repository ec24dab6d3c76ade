"""The calls that ask a model or a judge, and the texts that are their replies."""

from itertools import dropwhile

from harnesscheck.analyzer.effects import model_calls
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.libraries import ASKS_MODEL
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.absences import names_along
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import scores as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

_WRAPPERS = 2  # functions around a client's call
_EFFORT = 80
_CONTENT = ("lower", "upper", "strip", "casefold", "content", "text", "completion")


@once
def asking_calls(program: Program) -> dict[Value, None]:
    """Calls of a model, of a thin wrapper round one, or of something named as a judge. An agent's run is not one."""
    found = dict.fromkeys(model_calls(program))
    layer = list(found)
    for _ in range(_WRAPPERS):
        wrappers = (each for each in dict.fromkeys(call.scope for call in layer) if not _is_agent(each))
        layer = [link.call for each in wrappers for link in program.links.incoming(each) if link.call not in found]
        found |= dict.fromkeys(layer)
    named = [name for name in program.names_with("call", vocabulary.ASKED | {"completion"}) if _is_asking_name(name)]
    by_name = program.find("call", *named) if named else ()
    # A `judge` that resolves to code with no model in it compares answers itself.
    return found | dict.fromkeys(each for each in by_name if each.name != "judge" or not _is_own_code(program, each))


def _is_own_code(program: Program, call: Value) -> bool:
    callees = program.links.callees(call)
    return bool(callees) and not any(
        mentions(each.qualified_name, vocabulary.ASKED - vocabulary.JUDGE) for each in callees
    )


def _is_agent(function: Scope) -> bool:
    return function.kind != "function" or mentions(function.qualified_name, vocabulary.AGENT)


def _is_asking_name(name: str) -> bool:
    """`judge`, `call_judge` and `query_llm`, but not `parse_judge_reply` or `load_model`."""
    parts = words(name)
    if not parts or name[0].isupper():
        return False
    asks = parts[0] in vocabulary.ASKING and parts[-1] in vocabulary.ASKED
    return asks or parts in vocabulary.CALLED_MODELS


def is_scoring(scope: Scope) -> bool:
    """Whether the function, or its class, is named for judging or scoring."""
    return mentions(scope.qualified_name, vocabulary.SCORING)


def is_judging(call: Value) -> bool:
    """Whether a call that asks a model does so for a verdict."""
    asked = f"{call.name} {name_of(call.receiver) if call.receiver else ''} {call.scope.qualified_name}"
    return mentions(asked, vocabulary.JUDGE) or (is_scoring(call.scope) and call.name not in ASKS_MODEL)


def whole_reply(program: Program, text: Value) -> Value | None:
    """The call whose reply the text is, or else the text if it is named as a judge's. None for a part cut from one."""
    asking = asking_calls(program)
    for step in upstream(program, text, derived=False, stop=_is_parsed, effort=_EFFORT):
        if not step.keys and (step.value.op == "slice" or step.value.name in ("split", "group", "partition")):
            return None
        if step.value in asking and not program.links.outgoing(step.value):
            return step.value
    names = list(dropwhile(lambda name: name in _CONTENT, names_along(text)))[:1]
    is_named = any(
        mentions(f"{each} {text.scope.name}", vocabulary.JUDGE)
        and last_word(each) in vocabulary.REPLY | vocabulary.JUDGE
        for each in names
    )
    return text if is_named else None


def judge_behind(program: Program, text: Value) -> Value | None:
    """The call of a judge that the text was taken from."""
    asking = asking_calls(program)
    calls = (step.value for step in upstream(program, text, effort=_EFFORT // 2) if step.value in asking)
    return next((call for call in calls if is_judging(call)), None)


def _is_parsed(step: Step) -> bool:
    return step.value.op == "call" and step.value.name in ("loads", "splitlines")
