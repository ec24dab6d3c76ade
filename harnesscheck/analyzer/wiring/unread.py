"""The settings that change nothing, in each form that a setting takes."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import (
    Draw,
    copied_from,
    default_of,
    is_configuration,
    is_setting,
)
from harnesscheck.analyzer.flow.settings import Flag, flags, typer_option, variable_uses
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.absences import names_along
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import (
    CHANGING,
    ENDPOINT,
    PREPARES,
    SETTING_WORDS,
    STAND_IN,
    is_consequential,
    is_incidental,
    is_telling,
    shapes_results,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.analyzer.wiring.arguments import evaluates
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.exposure import (
    answers_to_interface,
    has_foreign_base,
    is_read_whole,
    namespace_readers,
    possible_reads,
)
from harnesscheck.analyzer.wiring.inertness import MAKES_FOLDER, idle_uses
from harnesscheck.analyzer.wiring.offered import is_advertised

Form = Literal["flag", "environment variable", "parameter", "field", "key"]
_LISTS = ("list", "tuple", "set")
_STORING = ("store", "store_true", "store_false", "append", "count", "BooleanOptionalAction")

_IS_FIXED = re.compile(r"ClassVar|Final|^Literal\[[^,]*\]$")


class Unread(NamedTuple):
    form: Form
    name: str
    id: str
    declaration: Value
    ends: list[Value]  # where it goes and stops


def unread_settings(program: Program) -> Iterator[Unread]:
    parameters = _constructor_options, _function_options, _discarded_options
    for find in (_flags, _variables, *parameters, _fields, _default_keys, _loaded_keys):
        for setting in find(program):
            places, name = (setting.declaration, *setting.ends), setting.name.lstrip("-").replace("-", "_")
            if _was_meant_to_act(setting) and not is_disowned(program, name, *places):
                yield setting


def literals_for(setting: Unread) -> list[Value]:
    """Where its own class or function passes a literal under the setting's name."""
    scope, name = setting.declaration.scope, setting.name.lstrip("-").replace("-", "_")
    near = (each for each in scope.module.scopes if (each.owner or each) is (scope.owner or scope))
    calls = (call for each in near for call in each.find("call") if name in call.labels and not is_logging(call))
    return [literal for call in calls if (literal := call.keywords[name]).op == "const"]


def _was_meant_to_act(setting: Unread) -> bool:
    """A label is meant only to be shown, a mock only to fit, and a warning tells the user how things stand."""
    shown = [end for end in setting.ends if is_logging(end)]
    if any(end.name.startswith("warn") for end in shown):
        return False
    if any(end.name in MAKES_FOLDER for end in setting.ends):
        return not any(mentions(end.scope.name, PREPARES) for end in setting.ends)
    if any(mentions(each.scope.qualified_name, STAND_IN) for each in (setting.declaration, *setting.ends)):
        return False
    return not is_incidental(setting.name) and (not shown or is_consequential(setting.name))


def _flags(program: Program) -> Iterator[Unread]:
    for flag in flags(program):
        ends = flag_ends(program, flag)
        if ends is not None and _promises_an_effect(program, flag, ends):
            yield Unread("flag", flag.spellings[0], flag.id, flag.declaration, ends)


def flag_ends(program: Program, flag: Flag) -> list[Value] | None:
    """Where the flag goes and stops; None if it has an effect."""
    if not flag.parameter:
        return _namespace_ends(program, flag) if _is_stored(flag) else None
    handled = "callback" in (typer_option(program, flag.parameter) or flag.declaration).labels
    command = flag.parameter.scope
    # A wrapper that borrows the command's signature gets the flags first.
    is_wrapped = any("**" in link.call.labels for link in program.links.incoming(command))
    is_shared = is_wrapped or command.find("attr", "params")
    is_withdrawn = not command.conditions and any(end.args[0].const for end in command.find("exit"))
    return None if handled or is_shared or is_withdrawn else idle_uses(program, flag.parameter)


def _promises_an_effect(program: Program, flag: Flag, ends: list[Value]) -> bool:
    """A leftover that nothing explains, reports or passes misleads nobody, and nor does a choice of one."""
    options = ((flag.parameter and typer_option(program, flag.parameter)) or flag.declaration).keywords
    choices = len(options["choices"].args) if "choices" in options and options["choices"].op in _LISTS else 0
    # An unread `--interactive` usually names what happens anyway. `--no-filter` promises a change.
    is_a_mode = options.get("action", flag.declaration).name == "store_true" and not ends
    if choices == 1 or "hidden" in options or (is_a_mode and not mentions(flag.dest, CHANGING)):
        return False
    is_only_stored = any(end.op == "setattr" for end in ends)
    is_acted_on = any(end.op == "call" for end in ends)  # it is logged, or made into a folder
    is_explained = choices or is_acted_on or ("help" in options and not is_only_stored)
    script = PurePosixPath(flag.declaration.scope.path).stem
    return (
        bool(is_explained or flag.parameter)
        or shapes_results(flag.dest)
        or is_advertised(program, flag.spellings[0], beside=script)
    )


def _is_stored(flag: Flag) -> bool:
    """Whether an argparse flag can act only by being read."""
    call = flag.declaration
    action = call.keywords.get("action")
    if not (call.receiver and flag.spellings[0].startswith("-")) or (action and action.name not in _STORING):
        return False
    names_the_default = action and flag.default and flag.default.const is (action.name == "store_true")
    # A launcher gives it to every script of this kind.
    is_contract = "required" in call.labels and not shapes_results(flag.dest)
    return not (names_the_default or is_contract) and call.receiver.bare.name != "add_mutually_exclusive_group"


def _namespace_ends(program: Program, flag: Flag) -> list[Value] | None:
    ends: list[Value] = []
    modules = namespace_readers(program, flag.declaration.scope)
    for module in modules or ():
        texts = (*module.find("const", flag.dest), *module.find("const", flag.spellings[0]))
        if any(user.name != "add_argument" for text in texts for user in text.users):
            return None
        if any(user.op in ("slice", "star", "binary") for each in module.find("attr", "argv") for user in each.users):
            return None  # the command line is handed on as it stands
        for read in module.find("attr", flag.dest):
            if (idle := idle_uses(program, read)) is None:
                return None
            ends += idle
    return None if modules is None else ends


def _variables(program: Program) -> Iterator[Unread]:
    """A subscript raises when the variable is missing. Libraries read keys and folders from there for themselves."""
    for use in variable_uses(program):
        is_kept = use.value.op == "call" and use.value.name in ("get", "getenv") and use.value.users
        if is_kept and not use.writes and (is_consequential(use.name) or last_word(use.name) in ENDPOINT):
            ends = idle_uses(program, use.value)
            if ends is None:
                continue
            is_only_read = sum(each.name == use.name for each in variable_uses(program)) == 1
            is_offered = (is_only_read and shapes_results(use.name.lower())) or (
                # A constant may be left over, and a log may report what something else applies.
                not any(map(is_logging, ends))
                and (use.value.scope.kind != "module" or is_advertised(program, use.name))
            )
            is_read_by_shell = any(is_advertised(program, start + use.name) for start in ("$", "${"))
            if is_offered and not is_read_by_shell:
                yield Unread("environment variable", use.name, f"env:{use.name}", use.value, ends)


def _constructor_options(program: Program) -> Iterator[Unread]:
    """A class with no other method only carries values, for readers that may be elsewhere."""
    for cls in program.scopes_with("def", "__init__"):
        initialiser = program.links.method(cls, "__init__") if cls.kind == "class" else None
        for parameter in initialiser.parameters if initialiser and len(cls.find("def")) > 1 else ():
            if _is_tunable(parameter) and (parameter.users or is_consequential(parameter.name)):
                yield from (each for each in _option(program, parameter) if _is_relied_on(program, each))


def _is_relied_on(program: Program, option: Unread) -> bool:
    """Whether a caller sets it, a literal stands in its place, or it is a number that shapes results."""
    if last_word(option.name) == "model":  # an object that wraps one model keeps its name as a label
        return False
    return _shapes_results(option.declaration) or bool(literals_for(option) or program.links.passed(option.declaration))


def _shapes_results(declaration: Value) -> bool:
    default = default_of(declaration)
    return default is not None and type(default.const) in (int, float) and is_telling(declaration.name)


def _is_tunable(declaration: Value) -> bool:
    """A number, or something whose name says that it bears on results. A `model` that may be None is only a label."""
    default, name = default_of(declaration), declaration.name
    if default is None or (default.op == "const" and default.const in (None, "")):
        return is_consequential(last_word(name)) and last_word(name) not in ("model", "mode")
    return type(default.const) in (int, float) or is_consequential(name)


def _function_options(program: Program) -> Iterator[Unread]:
    """Options of a public function that a caller gives, or of an evaluation. A helper's parameters are left over."""
    names = set(filter(shapes_results, program.names("param")))
    for scope in program.scopes_with("param", *names) if names else ():
        for parameter in () if scope.owner or scope.name.startswith("_") else scope.find("param", *names):
            if all(is_logging(each) or each.op == "template" for each in parameter.users):
                is_offered = evaluates(scope) or (parameter.default and program.links.passed(parameter))
                if is_offered and not answers_to_interface(program, scope):
                    yield from _option(program, parameter)


def _discarded_options(program: Program) -> Iterator[Unread]:
    """Options that a function takes the trouble to use, for a folder or a dictionary that nothing then looks at."""
    for scope in program.scopes_with("call", *MAKES_FOLDER) + program.scopes_with("setitem"):
        dropped = [each.args[1] for each in scope.find("update") if not each.users and each.args[1].op == "setitem"]
        for sink in (*scope.find("call", *MAKES_FOLDER), *dropped):
            for operand in sink.args[-1:] if sink.op == "setitem" else sink.args[:2]:
                for parameter in (each for each in copied_from(operand) if each.op == "param" and each.default):
                    yield from _option(program, parameter)


def _option(program: Program, parameter: Value) -> Iterator[Unread]:
    if (ends := idle_uses(program, parameter)) is not None:
        yield Unread("parameter", parameter.name, parameter.name, parameter, ends)


def _fields(program: Program) -> Iterator[Unread]:
    for cls in (scope for scope in program.scopes if scope.kind == "class" and is_configuration(scope)):
        fields = [each for each in cls.find("bind") if each.const and not _IS_FIXED.search(each.const)]
        unread = [each for each in fields if not (each.users or any(possible_reads(program, cls, each.name)))]
        # Where most fields go unread, the class describes data for someone else.
        if len(unread) * 2 <= len(fields) and _is_record(program, cls):
            for field in (each for each in unread if _is_switch(each) or _is_tunable(each)):
                is_named = field.name == "model_config" or field.name in program.names("const")
                if not (is_named or is_read_whole(program, cls)) and _is_offered(program, field):
                    yield Unread("field", field.name, field.name, field, [])


def _is_offered(program: Program, field: Value) -> bool:
    """Whether a caller sets it, its class is filled from a file, it shapes results, or a page names it."""
    calls = (call for scope in program.scopes_with("label", field.name) for call in scope.values)
    given = [each for call in calls for each in call.labelled(field.name)]
    is_set = field.name in program.names("setattr") or not all(_is_a_spare_copy(program, each) for each in given)
    is_loaded = has_foreign_base(program.links, field.scope)
    return is_set or is_loaded or _shapes_results(field) or is_advertised(program, field.name)


def _is_a_spare_copy(program: Program, value: Value) -> bool:
    """It is taken from a configuration's field that other code reads as well, so the setting has its effect there."""
    is_field = value.op == "attr" and any(mentions(name, CONFIG) for name in names_along(value)[1:])
    return is_field and len(program.scopes_with("attr", value.name)) > 1


def _is_switch(field: Value) -> bool:
    """`supports_tools` states a fact, and switches nothing."""
    default, is_fact = default_of(field), field.name.startswith(("supports_", "has_", "is_"))
    return not is_fact and default is not None and default.op == "const" and isinstance(default.const, bool)


def _is_record(program: Program, cls: Scope) -> bool:
    """One that is made inside a function is made to fit someone else's code."""
    is_shared = cls.parent is not None and cls.parent.kind != "function"
    return is_shared and (cls.decorated("dataclass") or bool(program.links.bases(cls)))


def _loaded_keys(program: Program) -> Iterator[Unread]:
    """A key that is taken from the configuration in one place, into a variable that changes nothing."""
    for key in filter(shapes_results, program.names_with("const", SETTING_WORDS)):
        if len(program.scopes_with("const", key)) == 1 and key not in program.names("attr"):
            reads = [user for text in program.find("const", key) for user in text.users if not is_logging(user)]
            if len(reads) == 1 and (lookup := reads[0].lookup) and any(each.op == "bind" for each in reads[0].users):
                ends = idle_uses(program, reads[0])
                if ends is not None and is_setting(program, Draw(*lookup, reads[0])):
                    yield Unread("key", key, key, reads[0], ends)


def _default_keys(program: Program) -> Iterator[Unread]:
    """The keys of a table of defaults that nothing looks up, where most of the others are looked up by name."""
    names = [name for name in program.names_with("bind", CONFIG | {"defaults"}) if name.isupper()]
    for bind in program.find("bind", *names) if names else ():
        table = bind.args[0].keywords if bind.args[0].op == "dict" and bind.scope.kind == "module" else {}
        looked_up = sum(any(user.lookup for text in program.find("const", key) for user in text.users) for key in table)
        for key in table if looked_up * 3 >= len(table) * 2 else ():
            is_promising = shapes_results(key) or (is_consequential(key) and looked_up * 4 >= len(table) * 3)
            if is_promising and key not in program.names("const") and key not in program.names("attr"):
                yield Unread("key", key, key, table[key], [])
