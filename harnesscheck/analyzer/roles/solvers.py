"""The calls that run the model or the agent under test."""

from harnesscheck.analyzer.effects import asks_model, starts_process
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary import splits as vocabulary
from harnesscheck.analyzer.vocabulary.words import mentions, words


def runs_model(program: Program, call: Value) -> bool:
    """A model client's call, an agent's command, or a call such as `agent.run(...)` or `query_llm(...)`."""
    if call.op != "call":
        return False
    if starts_process(program, call):
        command = (each for operand in call.positional[:1] for each in operand.ancestors())
        return any(mentions(each.name, vocabulary.AGENT) for each in command)
    owner, said = name_of(call.receiver) if call.receiver else "", words(call.name)
    is_named_so = bool(said) and said[0] in vocabulary.SOLVES and mentions(f"{owner} {call.name}", vocabulary.SOLVER)
    return is_named_so or (not owner and call.name in vocabulary.SOLVER) or asks_model(program, call)


def leads_to_model(program: Program, call: Value, depth: int = 3) -> bool:
    """Whether it runs a model, itself or through the functions that it calls."""
    known: dict[object, bool] = program.answers.setdefault(leads_to_model, {})
    if runs_model(program, call):
        return True
    callees = program.links.callees(call) if depth and call.op == "call" else []
    for callee in callees:
        if (callee, depth) not in known:
            known[callee, depth] = any(leads_to_model(program, each, depth - 1) for each in callee.find("call"))
    return any(known[callee, depth] for callee in callees)
