"""Origin: does a value come from a setting, a stored field, a model's reply, a process or a literal?"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer.effects import asks_model, starts_process
from harnesscheck.analyzer.flow.fields import field_of, is_config
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.settings import flags_read, is_parsed_arguments, variable_read
from harnesscheck.analyzer.flow.steps import EFFORT, Calls, Keys, Step
from harnesscheck.analyzer.flow.texts import paths
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import mentions

Kind = Literal["flag", "env", "config", "stored", "model", "process", "literal", "fallback", "parameter", "unknown"]
SETTINGS = ("flag", "env", "config")


class Origin(Struct, frozen=True, eq=False):
    """A "parameter" has no caller in the repository. "unknown" is a library's result, or a walk that was cut short."""

    kind: Kind
    source: str  # the flag's or variable's node id, or the file; "" where there is no name
    key: str  # the flag's destination, the variable, or the field
    step: Step  # where it was found; `step.exact` tells a copy from something computed, `step.trail()` the way there

    @property
    def id(self) -> str:
        return f"{self.source}#{self.key}" if self.kind in ("config", "stored") and self.key else self.source


def origins(
    program: Program, value: Value, *, keys: Keys = (), calls: Calls = (), derived: bool = True, effort: int = EFFORT
) -> list[Origin]:
    """Nearest first. `derived=False` follows copies only."""
    found: list[Origin] = []
    named: set[Step] = set()

    def arrived(step: Step) -> bool:
        return step in named and step.value.name != "getenv"  # go on to its default

    walk = upstream(program, value, keys=keys, calls=calls, derived=derived, stop=arrived, effort=effort)
    for step in walk:
        if step.value.op in ("call", "param", "attr", "import"):
            for origin in _sources(program, step):
                named.add(step)
                found.append(origin)
    found += [_dead_end(end) for end in walk.ends if end not in named]
    return found if walk.complete else [*found, Origin("unknown", "", "", Step(value))]


def _sources(program: Program, step: Step) -> Iterator[Origin]:
    value = step.value
    if flags := flags_read(program, step):
        yield from (Origin("flag", flag.id, flag.dest, step) for flag in flags)
    elif is_parsed_arguments(value):
        yield Origin("flag", "", field_of(step.keys), step)
    elif variable := variable_read(program, step):
        yield Origin("env", f"env:{variable}", variable, step)
    elif asks_model(program, value):
        yield Origin("model", "", field_of(step.keys), step)
    elif starts_process(program, value):
        yield Origin("process", "", field_of(step.keys), step)
    else:
        for path in (path for mode, path in touches(program, value) if mode == "reads"):
            for file in paths(program, path, step.calls) or [""]:
                settings = is_config(program, file) if file else _named_as_config(step)
                yield Origin("config" if settings else "stored", file, field_of(step.keys), step)


def _named_as_config(step: Step) -> bool:
    holders = (each.value for each in step.trail() if each.keys and each.value.op in ("bind", "param", "attr", "name"))
    return any(mentions(holder.name, CONFIG) for holder in holders)


def _dead_end(step: Step) -> Origin:
    value = step.value
    if value.op in ("const", "list", "tuple", "set", "dict") and not step.keys:
        user = step.previous.value if step.previous else value
        in_handler = any(condition.kind == "except" for condition in value.conditions)
        is_fallback = in_handler or user.op == "or" or (user.op == "call" and user.default is value)
        return Origin("fallback" if is_fallback else "literal", "", "", step)
    if value.op in ("const", "list", "tuple", "set", "dict"):
        return Origin("literal", "", field_of(step.keys), step)
    if step.keys and _named_as_config(step):
        return Origin("config", "", step.keys[-1], step)
    return Origin("parameter" if value.op == "param" else "unknown", "", value.name, step)
