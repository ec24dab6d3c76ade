"""Values that reach their consumer in another form than it expects: another word, order or type of key."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.origins import origins, written_from
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.handoffs import Mismatch
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.handoffs import LABELS, is_akin
from harnesscheck.analyzer.vocabulary.words import last_word

_EFFORT = 80
_LABEL_EFFORT = 30  # a label with more sources than this is rarely all literals
_CASES = {"lower": str.lower, "casefold": str.lower, "upper": str.upper}


def label_mismatches(program: Program) -> Iterator[Mismatch]:
    """A status is compared with a word that it never is, and it can be a word that means the same."""
    for compare in program.find("compare", "==", "!=", "in", "not in"):
        subject, other = compare.args
        wanted = [other] if compare.name in ("==", "!=") else other.args if other.op in ("tuple", "list", "set") else []
        if not wanted or not all(each.op == "const" and each.name for each in wanted):
            continue
        is_label = last_word(name_of(subject)) in LABELS or (subject.bare.op == "call" and not subject.bare.lookup)
        given = _words_given(program, subject) if is_label else {}
        if given and not any(each.name in given for each in wanted):
            tested = {each.name for user in compare.scope.find("compare") for each in user.ancestors()}
            twins = (word for word in given if word not in tested and is_akin(word, wanted[0].name))
            if twin := next(twins, None):
                offer = given[twin].at(f"gives `{twin}`, and nothing gives `{wanted[0].name}`")
                yield Mismatch(compare, wanted[0].name, twin, offer, f"`{spell(subject)}`")


def _words_given(program: Program, subject: Value) -> dict[str, Value]:
    """Every string that it can be. Empty unless all are known."""
    given: dict[str, Value] = {}
    for origin in origins(program, subject, derived=False, effort=_LABEL_EFFORT):
        stored = [each for _, each in written_from(program, origin, derived=False)] if origin.kind == "stored" else []
        for each in stored or [origin]:
            if each.kind not in ("literal", "fallback"):
                return {}
            if each.step.value.name and not each.step.keys:
                given[_cased(_cased(each.step.value.name, each.step), origin.step)] = each.step.value
    return given


def _cased(word: str, step: Step) -> str:
    changes = (each.value.name for each in step.trail() if each.value.op == "call" and each.value.name in _CASES)
    return _CASES.get(next(changes, ""), str)(word)


def order_mismatches(program: Program) -> Iterator[Mismatch]:
    """`a, b = f()`, where `f` always ends with `return b, a`."""
    for part in (each for each in program.find("part") if each.const is not None and each.args[0].op == "call"):
        call = part.args[0]
        names = {each.const: bind.name for each in call.users if each.op == "part" for bind in each.users[:1]}
        if not (link := program.links.callee(call)):
            continue
        results = [end.args[0].bare for end in link.callee.returns]
        orders = {tuple(map(name_of, each.args)) if each.op == "tuple" else () for each in results}
        order, taken = orders.pop() if len(orders) == 1 else (), names.get(part.const)
        if len(order) == len(names) and taken and taken in order and None not in names:
            at = order.index(taken)
            if at > part.const and names.get(at) == order[part.const]:
                offer = results[0].at(f"returns `{order[part.const]}` before `{taken}`")
                yield Mismatch(call, taken, order[part.const], offer, f"place {part.const + 1} of `{spell(call)}`")


def key_type_mismatches(program: Program) -> Iterator[Mismatch]:
    """The keys of a JSON object are strings, so a number finds nothing."""
    for read in (each for each in program.find("call", "get") if each.lookup and _is_integer(each.args[1])):
        walk = upstream(program, read.args[0], derived=False, stop=lambda step: _parses(program, step), effort=_EFFORT)
        ends = [end for end in walk.finish() if end.value.op != "dict" or end.value.args]
        if walk.complete and ends and all(_parses(program, end) for end in ends):
            key, offer = spell(read.args[1]), ends[0].value.at("JSON gives every key back as a string")
            yield Mismatch(read, key, f"str({key})", offer, f"`{spell(read.args[0])}`")


def _parses(program: Program, step: Step) -> bool:
    return step.value.op == "call" and program.links.library_name(step.value) in ("json.load", "json.loads")


def _is_integer(value: Value) -> bool:
    made = value.bare
    if made.op == "part" and made.const == 0 and made.args[0].op == "element":
        return made.args[0].args[0].bare.name == "enumerate"
    if made.op == "element":
        return made.args[0].bare.name == "range"
    return (made.op, made.name) == ("call", "int") or (made.op == "param" and made.annotation == "int")
