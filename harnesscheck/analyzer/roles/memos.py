"""Results that are remembered for the life of the process, with no key for what changes them."""

from collections.abc import Iterator
from itertools import product

from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.steps import Calls
from harnesscheck.analyzer.flow.timing import loops_around
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.key_parts import changes_result
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary

_EFFORT = 150


def outdated_memos(program: Program) -> Iterator[tuple[Value, Value, Value]]:
    """A memoised function's read of a file, its call in a loop, and the write to that file in the same loop."""
    for function in _memoised(program):
        reads = [
            (call, path) for call in function.find("call") for mode, path in touches(program, call) if mode == "reads"
        ]
        if not reads:
            continue
        for link in program.links.incoming(function):
            for loop in loops_around(link.call)[:1]:
                writes = [
                    (call, path) for call in loop.body for mode, path in touches(program, call) if mode == "writes"
                ]
                is_keyed_anew = any(
                    each.when and loop in each.conditions and each.op in ("element", "call")
                    for given in link.call.args[1:]
                    for each in given.ancestors()
                    if each.name not in ("str", "Path")
                )
                for (read, one), (write, two) in product(reads, () if is_keyed_anew else writes):
                    if _origins(program, one, (link,)) & _origins(program, two, ()):
                        yield read, link.call, write


def _origins(program: Program, path: Value, calls: Calls) -> set[Value]:
    return {step.value for step in upstream(program, path, calls=calls, derived=False, effort=_EFFORT)}


def first_call_memos(program: Program) -> Iterator[tuple[Value, Value, Value]]:
    """A store that only the first call makes, the setting that it depends on, and a call with another setting."""
    for setting in program.find("param", *vocabulary.CHANGES_RESULT):
        for store in (*setting.scope.find("setattr"), *setting.scope.find("bind")):
            if _fills_once(store) and setting in store.ancestors() and (call := _differing_call(program, setting)):
                yield store, setting, call


def _fills_once(store: Value) -> bool:
    """`if self.x is None: self.x = ...`, or the same for a global."""
    arm = store.when
    if not arm or not arm.test or not (store.args[0].is_self if store.op == "setattr" else "outer" in store.labels):
        return False
    test = arm.test
    if test.op == "compare" and (test.args[1].op != "const" or test.args[1].const is not None):
        return False
    on_empty = {"is": "if", "is not": "unless"}.get(test.name) if test.op == "compare" else test.op == "not" and "if"
    return arm.kind == on_empty and test.args[0].name == store.name


def _differing_call(program: Program, setting: Value) -> Value | None:
    """A call that gives it a loop's item, or another literal than an earlier call of the same function does."""
    literals: dict[object, object] = {}
    for link in program.links.incoming(setting.scope):
        call, given = link.call, program.links.arguments(link).get(setting.name)
        is_new_object = call.receiver and call.receiver.bare.op == "call" and loops_around(call.receiver.bare)
        if given and given.bare.op == "element" and not is_new_object:
            return call
        if (
            given
            and given.op == "const"
            and literals.setdefault((call.scope, spell(call.args[0])), given.const) != given.const
        ):
            return call
    return None


def reassigned_memos(program: Program) -> Iterator[tuple[Value, Value]]:
    """A memoised method's read of a setting of its object, and a later change of that setting."""
    for method in _memoised(program):
        for read in method.find("attr"):
            if method.owner and read.args[0].is_self and changes_result(read.name):
                stores = program.links.attribute_writes(method.owner, read.name)
                later = (each for each in stores if not each.scope.name.endswith("init__") and each.scope is not method)
                yield from [(read, each) for each in later if not _fills_once(each)][:1]


def _memoised(program: Program) -> list[Scope]:
    """None of them, if the code clears such caches."""
    functions = (each for each in program.scopes if each.decorators and each.decorated(*vocabulary.MEMOISES))
    return [] if program.scopes_with("call", "cache_clear") else list(functions)
