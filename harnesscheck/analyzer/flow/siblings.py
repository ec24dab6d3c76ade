"""Siblings: the calls and branches that are otherwise alike. Overrides are in `Links.overrides`."""

from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Condition, Value


def sibling_calls(program: Program, link: Link) -> list[Link]:
    """The other calls that name the same function."""
    return [other for other in program.links.incoming(link.callee) if other.direct and other.call is not link.call]


def sibling_arms(arm: Condition) -> list[Condition]:
    """Every arm of the `if`/`elif`/`else` chain, or run of early returns, that an "if" belongs to, in order."""
    while arm.parent and arm.parent.kind == "unless" and arm.parent.twin:
        arm = arm.parent.twin
    arms = [arm]
    while (rest := arms[-1].twin) and rest.kind == "unless":
        inner = (
            each for each in arm.scope.conditions if each.parent is rest and each.kind == "if" and is_statement(each)
        )
        following = next(inner, None)
        if following is None:
            return [*arms, rest] if rest.body else arms
        arms.append(following)
    return arms


def is_statement(condition: Condition) -> bool:
    """Whether it is an arm of a statement, and not of an expression or a comprehension."""
    return condition.test is not None and any(
        user.op == "test" and user.line == condition.line for user in condition.test.users
    )


def exclusive(first: Value, second: Value) -> bool:
    """Whether two values of one scope lie in opposite arms, so that no run computes both."""
    around = set(first.conditions)
    return any(each.kind in ("if", "unless") and each.twin in around for each in second.conditions)
