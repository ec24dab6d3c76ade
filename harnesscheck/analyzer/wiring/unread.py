"""The settings that change nothing, in each form that a setting takes."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import (
    copied_from,
    default_of,
    draws,
    is_configuration,
    is_flag,
    is_setting,
)
from harnesscheck.analyzer.flow.settings import Flag, flags, typer_option, variable_uses
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import (
    ENDPOINT,
    PREPARES,
    is_consequential,
    is_incidental,
    is_telling,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.analyzer.wiring.arguments import omitting
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.exposure import answers_to_interface, is_read_whole, namespace_readers, possible_reads
from harnesscheck.analyzer.wiring.inertness import MAKES_FOLDER, idle_uses, is_unused

Form = Literal["flag", "environment variable", "parameter", "field", "key"]
_STORING = ("store", "store_true", "store_false", "append", "count", "BooleanOptionalAction")


class Unread(NamedTuple):
    form: Form
    name: str
    id: str
    declaration: Value
    ends: list[Value]  # where it goes and stops


def unread_settings(program: Program) -> Iterator[Unread]:
    parameters = (_constructor_options, _discarded_options, _swallowed_arguments)
    for find in (_flags, _variables, *parameters, _lookups, _fields, _default_keys):
        for setting in find(program):
            if _was_meant_to_act(setting) and not is_disowned(program, setting.declaration, *setting.ends):
                yield setting


def calls_without(program: Program, setting: Unread) -> Iterator[Value]:
    """The calls near a setting that could take it, and use their default or a literal."""
    name, module = setting.name.lstrip("-").replace("-", "_").lower(), setting.declaration.scope.module
    for scope in module.scopes:
        for link, parameter in omitting(program, scope, name):
            if idle_uses(program, parameter) is None:
                yield link.call
        fixed = (call.keywords[name] for call in scope.find("call") if name in call.labels and not is_logging(call))
        yield from (each for each in fixed if each.op == "const")


def _was_meant_to_act(setting: Unread) -> bool:
    """A label is meant only to be shown, and a warning tells the user how things stand."""
    shown = [end for end in setting.ends if is_logging(end)]
    if any(end.name.startswith("warn") for end in shown):
        return False
    if any(end.name in MAKES_FOLDER for end in setting.ends):
        return not any(mentions(end.scope.name, PREPARES) for end in setting.ends)
    return not is_incidental(setting.name) and (not shown or is_consequential(setting.name))


def _flags(program: Program) -> Iterator[Unread]:
    for flag in flags(program):
        if flag.parameter:
            handled = "callback" in (typer_option(program, flag.parameter) or flag.declaration).labels
            by_context = flag.parameter.scope.find("attr", "params")
            ends = None if handled or by_context else idle_uses(program, flag.parameter)
        else:
            ends = _namespace_ends(program, flag) if _is_stored(flag) else None
        if ends is not None:
            yield Unread("flag", flag.spellings[0], flag.id, flag.declaration, ends)


def _is_stored(flag: Flag) -> bool:
    """Whether an argparse flag can act only by being read."""
    call = flag.declaration
    action = call.keywords.get("action")
    if not (call.receiver and flag.spellings[0].startswith("-")) or (action and action.name not in _STORING):
        return False
    names_the_default = action and flag.default and flag.default.const is (action.name == "store_true")
    is_contract = "required" in call.labels  # a launcher gives it to every script of this kind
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
            if ends is not None and not any(map(is_logging, ends)):
                yield Unread("environment variable", use.name, f"env:{use.name}", use.value, ends)


def _constructor_options(program: Program) -> Iterator[Unread]:
    """A class with no other method only carries values, for readers that may be elsewhere."""
    for cls in program.scopes_with("def", "__init__"):
        initialiser = program.links.method(cls, "__init__") if cls.kind == "class" else None
        for parameter in initialiser.parameters if initialiser and len(cls.find("def")) > 1 else ():
            if _is_tunable(parameter) and (parameter.users or is_consequential(parameter.name)):
                yield from _option(program, parameter)


def _is_tunable(declaration: Value) -> bool:
    """A number, or something whose name says that it bears on results. A `model` that may be None is only a label."""
    default, name = default_of(declaration), declaration.name
    if default is None or (default.op == "const" and default.const in (None, "")):
        return is_consequential(last_word(name)) and last_word(name) not in ("model", "mode")
    return type(default.const) in (int, float) or is_consequential(name)


def _swallowed_arguments(program: Program) -> Iterator[Unread]:
    """A caller hands over a setting, and the function takes it, by name or in `**kwargs`, and never looks at it."""
    links = program.links
    for parameter in program.find("param", *filter(is_consequential, program.names("param")), "kwargs"):
        function, takes_any = parameter.scope, parameter.const[0] == "**"
        is_called = function.name in program.names("call") or function.name == "__init__"
        if not (is_called and (parameter.default or takes_any) and is_unused(parameter)):
            continue
        if answers_to_interface(program, function):
            continue
        for link in (each for each in links.incoming(function) if each.direct):
            for name, argument in links.arguments(link).items():
                lands_here = name == parameter.name or (takes_any and not function.find("param", name))
                if lands_here and is_consequential(name) and _is_users_choice(program, argument):
                    yield Unread("parameter", name, name, parameter, [link.call])


def _is_users_choice(program: Program, argument: Value) -> bool:
    if is_flag(program, argument) or any(is_setting(program, each) for each in draws(argument)):
        return True
    passed = (one for each in copied_from(argument) if each.op == "param" for one in program.links.passed(each))
    return any(is_flag(program, one) or any(is_setting(program, each) for each in draws(one)) for one in passed)


def _discarded_options(program: Program) -> Iterator[Unread]:
    """Options that a function takes the trouble to use, for a folder or a dictionary that nothing then looks at."""
    for scope in program.scopes_with("label", *filter(is_telling, program.names("label"))):
        for bind in (each for each in scope.find("bind") if each.args[0].op == "dict" and not each.users):
            yield from _bundled(program, bind)
    for scope in program.scopes_with("call", *MAKES_FOLDER) + program.scopes_with("setitem"):
        dropped = [each.args[1] for each in scope.find("update") if not each.users and each.args[1].op == "setitem"]
        for sink in (*scope.find("call", *MAKES_FOLDER), *dropped):
            for operand in sink.args[-1:] if sink.op == "setitem" else sink.args[:2]:
                for parameter in (each for each in copied_from(operand) if each.op == "param" and each.default):
                    yield from _option(program, parameter)


def _bundled(program: Program, bind: Value) -> Iterator[Unread]:
    """The options that a function gathers in a dictionary, which it then passes to nothing."""
    for name, entry in bind.args[0].keywords.items():
        is_only_use = entry.op == "param" and len(entry.users) == 1 and name not in bind.scope.captured
        if is_only_use and is_telling(name) and idle_uses(program, bind) is not None:
            yield Unread("parameter", entry.name, entry.name, entry, [bind.args[0]])


def _option(program: Program, parameter: Value) -> Iterator[Unread]:
    if (ends := idle_uses(program, parameter)) is not None:
        yield Unread("parameter", parameter.name, parameter.name, parameter, ends)


def _lookups(program: Program) -> Iterator[Unread]:
    """A key that is taken from the configuration, put under a name and forgotten."""
    keys = [key for key, scopes in program.code.index("const").items() if len(scopes) == 1 and key.isidentifier()]
    for key in sorted(filter(is_consequential, keys)):
        reads = [user for text in program.find("const", key) for user in text.users]
        if len(reads) == 1 and (read := reads[0]).lookup and read.name != "pop" and read.users:
            ends = idle_uses(program, read) if mentions(name_of(read.lookup[0]), CONFIG) else None
            if ends is not None and not any(map(is_logging, ends)) and _is_users_choice(program, read):
                yield Unread("key", key, key, read, ends)


def _fields(program: Program) -> Iterator[Unread]:
    for cls in (scope for scope in program.scopes if scope.kind == "class" and is_configuration(scope)):
        fields = [each for each in cls.find("bind") if each.const and "ClassVar" not in each.const]
        unread = [each for each in fields if not (each.users or any(possible_reads(program, cls, each.name)))]
        # Where most fields go unread, the class describes data for someone else.
        if len(unread) * 2 <= len(fields) and _is_record(program, cls):
            for field in (each for each in unread if _is_switch(each) or _is_tunable(each)):
                is_named = field.name == "model_config" or field.name in program.names("const")
                if not (is_named or is_read_whole(program, cls)):
                    yield Unread("field", field.name, field.name, field, [])


def _is_switch(field: Value) -> bool:
    default = default_of(field)
    return default is not None and default.op == "const" and isinstance(default.const, bool)


def _is_record(program: Program, cls: Scope) -> bool:
    """One that is made inside a function is made to fit someone else's code."""
    is_shared = cls.parent is not None and cls.parent.kind != "function"
    return is_shared and (cls.decorated("dataclass") or bool(program.links.bases(cls)))


def _default_keys(program: Program) -> Iterator[Unread]:
    """The keys of a table of defaults that nothing looks up, where nearly all of the others are looked up by name."""
    names = [name for name in program.names("bind") if name.isupper() and mentions(name, CONFIG | {"defaults"})]
    for bind in program.find("bind", *names) if names else ():
        table = bind.args[0].keywords if bind.args[0].op == "dict" and bind.scope.kind == "module" else {}
        looked_up = sum(any(user.lookup for text in program.find("const", key) for user in text.users) for key in table)
        for key in table if looked_up * 4 >= len(table) * 3 else ():
            if key != "**" and key not in program.names("const") and key not in program.names("attr"):
                yield Unread("key", key, key, table[key], [])
