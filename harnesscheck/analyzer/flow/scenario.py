"""One scope under some assumptions: what its values are then, and which of its branches are taken.

Nothing else is assumed to go wrong, so a handler runs only if it is assumed to.
"""

from collections.abc import Callable

from harnesscheck.analyzer.flow import constants
from harnesscheck.analyzer.flow.constants import FALSY, RAISES, TRUTHY, UNKNOWN, Known, Record, Symbol, join, truth
from harnesscheck.analyzer.flow.steps import ANY, insertion
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.link.names import is_property
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import place
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary.verdicts import MAKES_A_RESULT
from harnesscheck.analyzer.vocabulary.words import mentions

_DEEPEST = 120
_LONGEST_DISPLAY = 40


class Scenario:
    def __init__(
        self, program: Program, scope: Scope, enter: "Callable[[Scenario, Link], Known] | None" = None
    ) -> None:
        self.program, self.scope = program, scope
        self.touched: set[Value] = set()  # what the assumptions have been seen to settle
        self.assumed: dict[Value, Known] = {}
        self._enter = enter  # follows a call that is given something touched
        self._places: dict[tuple[object, ...], Known] = {}
        self._taken: dict[Condition, bool] = {}
        self._reached: dict[Condition, bool | None] = {}
        self._known: dict[Value, Known] = {}
        self._depth = 0

    def assume(self, value: Value, known: Known) -> list[Value]:
        """Returns the values that this settles: the value, and other reads of the same attribute or key."""
        value = value.bare
        self.assumed[value] = known
        if not value.lookup:
            return [value]
        where = place(value)
        self._places[where] = known
        others = (*self.scope.find("attr", value.name), *self.scope.find("item"), *self.scope.find("call", "get"))
        return [value, *(each for each in others if each.index > value.index and place(each) == where)]

    def assume_truth(self, test: Value, holds: bool) -> list[Value]:
        """Assumes the test's result, and what follows from it about its operands."""
        test = test.bare
        if test.op == "not":
            return self.assume_truth(test.args[0], not holds)
        if test.op == ("and" if holds else "or"):
            return [each for operand in test.args for each in self.assume_truth(operand, holds)]
        if test.op != "compare":
            return self.assume(test, TRUTHY if holds else FALSY)
        left, right = test.args[0].bare, test.args[1].bare
        settled = self.assume(test, holds)
        if right.op == "const" and test.name in (("==", "is") if holds else ("!=", "is not")):
            settled += self.assume(left, right.const)
        return settled

    def take(self, innermost: Condition | None) -> None:
        """Assumes that control is under this condition and those around it."""
        for condition in innermost.chain() if innermost else ():
            self._taken[condition] = True
            if condition.twin and condition.kind in ("if", "unless", "for", "while", "empty", "except"):
                self._taken.setdefault(condition.twin, False)
            if condition.test and condition.kind in ("if", "unless") and condition.test.bare not in self.assumed:
                self.assumed.setdefault(condition.test.bare, TRUTHY if condition.kind == "if" else FALSY)

    def reached(self, condition: Condition | None) -> bool | None:
        """Whether control gets under the condition. None where that depends on something else."""
        undecided = []
        while condition is not None and condition not in self._reached:
            undecided.append(condition)
            condition = condition.parent
        result = True if condition is None else self._reached[condition]
        for each in reversed(undecided):
            holds = False if result is False else self.holds(each)
            result = self._reached[each] = holds if result is True or holds is False else None
        return result

    def holds(self, condition: Condition) -> bool | None:
        if condition in self._taken:
            return self._taken[condition]
        kind, test = condition.kind, condition.test
        if kind in ("try", "succeeded"):
            return self._taken.get(condition.twin or condition, True)
        if kind == "except" or test is None:
            return False if kind == "except" else None
        is_true = truth(self.value(test))
        if is_true is None or kind == "finished":
            return None
        return not is_true if kind in ("unless", "empty") else is_true

    def value(self, value: Value) -> Known:
        if value.op == "const":
            return value.const
        if value in self._known:
            return self._known[value]
        if self._depth > _DEEPEST:
            return UNKNOWN
        self._known[value] = UNKNOWN  # what a cycle finds
        self._depth += 1
        assumed = self.assumed.get(value, UNKNOWN)
        if assumed is UNKNOWN and self._places and value.lookup:
            assumed = self._places.get(place(value), UNKNOWN)
            if assumed is None and value.default:
                assumed = self.value(value.default)
        known = self._known[value] = self._compute(value) if assumed is UNKNOWN else assumed
        self._depth -= 1
        return known

    def _compute(self, value: Value) -> Known:
        args = value.args
        match value.op:
            case "bind" | "return" | "test" | "exit" | "setattr" | "setitem" | "yield":
                return self.value(args[-1])
            case "choice":
                is_true = truth(self.value(args[0]))
                return join([self.value(arm) for arm in (args[1:] if is_true is None else [args[2 - is_true]])])
            case "merge":
                return self._merged(value)
            case "update":
                return self._updated(value)
            case "and" | "or":
                return self._shortcut(value)
            case "not":
                is_true = truth(self.value(args[0]))
                return UNKNOWN if is_true is None else not is_true
            case "compare":
                return self._compared(value)
            case "binary":
                return constants.calculate(value.name, *map(self.value, args))
            case "list" | "tuple" | "set":
                return self._sequence(value)
            case "dict":
                return self._record(list(zip(value.labels, args, strict=True)), True)
            case "comp":
                return self._comprehension(value)
            case "template":
                return TRUTHY if any(piece.op == "const" for piece in args) else UNKNOWN
            case "item":
                return constants.look_up(self.value(args[0]), self.value(args[1]), RAISES)
            case "part":
                return constants.look_up(self.value(args[0]), value.const, UNKNOWN)
            case "element":
                items = self.value(args[0])
                return RAISES if items is None else join(list(items)) if isinstance(items, tuple) else UNKNOWN
            case "slice":
                return whole if constants.is_empty(whole := self.value(args[0])) else UNKNOWN
            case "attr":
                return self._attribute(value)
            case "name" | "import":
                return self._constant(value)
            case "call":
                return self._called(value)
        return UNKNOWN

    def _merged(self, merge: Value) -> Known:
        arms = [arm for when, arm in merge.arms if self.reached(when) is not False]
        if not any(arm.index > merge.index for arm in arms[1:]):
            return join([self.value(arm) for arm in arms])
        # A loop's variable keeps its first value if one pass, begun with that value, leaves it so.
        first = self.value(arms[0])
        if first is UNKNOWN:
            return UNKNOWN
        before = dict(self._known), dict(self._reached)
        self._known[merge] = first
        if join([first, *map(self.value, arms[1:])]) is first:
            return first
        self._known, self._reached = before
        return UNKNOWN

    def _updated(self, update: Value) -> Known:
        before, change = self.value(update.args[0]), update.args[1]
        inserted = insertion(change)
        if inserted is None:
            return UNKNOWN
        _, keys, item = inserted
        if not keys:
            added = self.value(item)
            return before if constants.is_empty(added) else TRUTHY if truth(added) or truth(before) else UNKNOWN
        if keys[0] == ANY or change.op == "call":
            return TRUTHY if len(keys) == 1 else UNKNOWN
        old = before if isinstance(before, Record) else Record(closed=False)
        return Record((*old.entries, (keys[0], self.value(item) if len(keys) == 1 else UNKNOWN)), old.closed)

    def _shortcut(self, value: Value) -> Known:
        """An operand that the assumptions settle gives the result if the rest allow it: the others are other checks."""
        decisive, undecided = value.op == "or", False
        for operand in value.args:
            known = self.value(operand)
            if known is RAISES:
                return RAISES
            if truth(known) is decisive:
                return (TRUTHY if decisive else FALSY) if undecided else known
            undecided |= truth(known) is None
        if not undecided:
            return known
        settled = [
            operand for operand in value.args if operand in self.touched and truth(self.value(operand)) is not None
        ]
        leans = any(
            operand.bare.op in ("or", "and", "call") and operand.bare not in self.assumed for operand in settled
        )
        return (FALSY if decisive else TRUTHY) if leans else UNKNOWN

    def _compared(self, value: Value) -> Known:
        left, right = map(self.value, value.args)
        if value.name in ("<=", "<", ">", ">=") and UNKNOWN in (left, right) and None not in (left, right):
            # Tolerances and thresholds lie strictly between zero and infinity.
            known, is_left = (left, True) if right is UNKNOWN else (right, False)
            if value.args[not is_left] in self.touched and constants.is_number(known) and known in (0, float("inf")):
                return constants.compare(value.name, *((known, 0.5) if is_left else (0.5, known)))
        return constants.compare(value.name, left, right)

    def _operands(self, operands: list[Value]) -> list[Known]:
        """Where only some parts are touched, the rest are hidden, so that nothing is put down to the wrong cause."""
        partly = any(each in self.touched for each in operands)
        return [UNKNOWN if partly and each not in self.touched else self.value(each) for each in operands]

    def _sequence(self, value: Value) -> Known:
        if len(value.args) > _LONGEST_DISPLAY or any(item.op == "star" for item in value.args):
            return TRUTHY if any(item.op != "star" for item in value.args) else UNKNOWN
        return tuple(self._operands(list(value.args)))

    def _record(self, entries: list[tuple[str, Value]], closed: bool) -> Known:
        named = [(key, item) for key, item in entries[:_LONGEST_DISPLAY] if key not in ("", "**")]
        items = self._operands([item for _, item in named])
        return Record(tuple(zip([key for key, _ in named], items, strict=True)), closed and len(named) == len(entries))

    def _comprehension(self, value: Value) -> Known:
        if any(truth(self.value(operand)) is False for operand in value.args[1:]):
            return Record() if value.name == "dict" else ()
        element = value.args[0]
        is_settled = element in self.touched and value.name != "dict" and self.value(element) is not UNKNOWN
        return (self.value(element),) if is_settled else UNKNOWN

    def _attribute(self, value: Value) -> Known:
        owner = self.value(value.args[0])
        if owner is UNKNOWN:
            return (
                self._constant(value)
                if value.name.isupper()
                else {"inf": float("inf"), "nan": float("nan")}.get(value.name, UNKNOWN)
            )
        known = constants.look_up(owner, value.name, UNKNOWN)
        if known is UNKNOWN and isinstance(owner, Record) and self._enter:
            methods = (self.program.links.method(cls, value.name) for cls in self.program.links.classes(value.args[0]))
            for method in (each for each in methods if each and is_property(each)):
                return self._enter(self, Link(value, method, True, (), True))
        return known

    def _constant(self, value: Value) -> Known:
        """A module's constant, or an enum's member."""
        if not value.name.isupper():
            return UNKNOWN
        for _ in range(4):
            definitions = self.program.links.exported(value) if value.op in ("name", "import", "attr") else []
            if len(definitions) != 1:
                break
            value = definitions[0].bare
        if value.op == "attr" and value.name.isupper():
            return Symbol(value.name)
        is_literal = (
            value.op in ("tuple", "list", "set") and value.args and all(item.op == "const" for item in value.args)
        )
        return (
            value.const if value.op == "const" else tuple(item.const for item in value.args) if is_literal else UNKNOWN
        )

    def _called(self, call: Value) -> Known:
        given = any(operand in self.touched for operand in call.args)
        link = self.program.links.callee(call) if given or call.name.lstrip("_")[:1].isupper() else None
        if _is_named_for_a_result(call):
            return Symbol(call.name)
        if link and (link.callee.kind == "class" or link.callee.name == "__init__"):
            return self._constructed(link)
        if link:
            return self._enter(self, link) if self._enter and given else UNKNOWN
        if lookup := call.lookup:
            key = self.value(call.args[1 if call.const else 2])
            owner = self.value(lookup[0])
            absent = self.value(call.default) if call.default else None
            return absent if owner is None and not call.const else constants.look_up(owner, key, absent)
        if call.labels and (call.name == "dict" or call.name[:1].isupper()):
            return self._record(list(call.keywords.items()), call.name == "dict" and not call.positional)
        if call.name == "isinstance" and len(call.args) == 3:
            return _is_instance(self.value(call.args[1]), call.args[2])
        default = (call.default or call.keywords.get("default")) if call.name in ("max", "min", "next") else None
        if default and constants.is_empty(self.value(call.args[1])):
            return self.value(default)
        receiver = self.value(call.args[0]) if call.const else UNKNOWN
        return constants.call(call.name, receiver, [self.value(each) for each in call.positional], call.const)

    def _constructed(self, link: Link) -> Known:
        links = self.program.links
        given = links.arguments(link)
        defaults = {
            each.name: each.bare for each in links.signature(link) if each.op == "bind" and each.bare.op == "const"
        }
        record = self._record(list(({} if "**" in given else defaults | given).items()), False)
        return record if record.entries else TRUTHY


def _is_named_for_a_result(call: Value) -> bool:
    """`Result.ok()` or `PassResult()`, which says what it is as an enum's member does."""
    if call.name[:1].isupper():
        return "Result" in call.name and mentions(call.name, MAKES_A_RESULT)
    owner = call.receiver
    return call.name.rstrip("_") in MAKES_A_RESULT and owner is not None and owner.name[:1].isupper()


def _is_instance(known: Known, classes: Value) -> Known:
    if known is not None and not isinstance(known, str | int | float):
        return UNKNOWN
    names = {each.name for each in classes.ancestors()}
    return known is not None and not names.isdisjoint(cls.__name__ for cls in type(known).__mro__)
