"""Command-line flags and environment variables: where they are declared, and which value is which."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.steps import ANY, Step, insertion
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Scope, Value

PARSES = ("parse_args", "parse_known_args", "parse_intermixed_args")
_ENVIRONMENT = ("os.environ", "os.environ.copy", "os.getenv")


class Flag(Struct, frozen=True, eq=False):
    spellings: tuple[str, ...]  # ("--split", "-s"), longest first; a positional argument has its name
    dest: str  # the attribute or parameter that receives it
    declaration: Value  # the `add_argument` or `option` call, or the parameter
    default: Value | None
    parameter: Value | None = None  # for click, typer and fire

    @property
    def id(self) -> str:
        return f"flag:{self.declaration.scope.path}:{self.spellings[0]}"


@once
def flags(program: Program) -> list[Flag]:
    declared = [flag for call in program.find("call", "add_argument") if (flag := _argparse_flag(call))]
    commands = [scope for scope in program.scopes if scope.decorators] + _run_as_commands(program)
    return declared + [flag for command in dict.fromkeys(commands) for flag in command_flags(program, command)]


@once
def flag_names(program: Program) -> set[str]:
    """The names that flags' values are stored under."""
    return {flag.dest for flag in flags(program)}


def flags_read(program: Program, step: Step) -> list[Flag]:
    """The flags that an upstream step has arrived at."""
    value = step.value
    if value.op == "param" and value.scope.kind == "function":
        found = [flag for flag in command_flags(program, value.scope) if flag.parameter is value]
        if found or not step.keys or not value.annotation.endswith("Namespace") or program.links.incoming(value.scope):
            return found
    elif value.op != "call" or value.name not in PARSES:
        return []
    dest = next((key for key in step.keys if not key.isdigit()), "")
    candidates = _by_dest(program).get(dest, [])
    here = [flag for flag in candidates if flag.declaration.scope.module is value.scope.module]
    if here or not value.receiver:
        return here
    builders = {
        scope.module for each in value.ancestors() if each.op == "call" for scope in program.links.callees(each)
    }
    return [flag for flag in candidates if flag.declaration.scope.module in builders]


@once
def flag_reads(program: Program) -> list[tuple[Flag, Value]]:
    """Each place that takes a flag's value: `args.split`, or a command's parameter."""
    reads = [(flag, flag.parameter) for flag in flags(program) if flag.parameter]
    namespaces = [*program.find("call", *PARSES)]
    for scope in program.scopes_with("param", "args"):
        namespaces += [each for each in scope.find("param", "args") if each.annotation.endswith("Namespace")]
    for namespace in namespaces:
        for step in downstream(program, namespace, derived=False, stop=has_dest, effort=2000):
            if has_dest(step):
                reads += [(flag, step.value) for flag in flags_read(program, Step(namespace, step.taken))]
    return list(dict.fromkeys(reads))


def has_dest(step: Step) -> bool:
    """Whether a walk down from parsed arguments has picked one of them out."""
    return any(not key.isdigit() for key in step.taken)


def is_parsed_arguments(value: Value) -> bool:
    return value.op == "call" and value.name in PARSES


def variable_read(program: Program, step: Step) -> str:
    """The environment variable that an upstream step has arrived at, `*` if its name is computed, or ""."""
    value = step.value
    if value.name not in ("environ", "getenv") or value.op == "const":
        return ""
    name = program.links.library_name(value)
    if name == "os.getenv" and value.op == "call":
        return _constant_text(program, value.argument(0, "key"))
    return step.keys[0] if name == "os.environ" and step.keys else ""


class VariableUse(Struct, frozen=True, eq=False):
    name: str
    value: Value
    writes: bool


@once
def variable_uses(program: Program) -> list[VariableUse]:
    """Reads of the environment, and writes to it or to a copy that a child process gets."""
    uses = [
        VariableUse(_constant_text(program, call.argument(0, "key")), call, False)
        for call in program.find("call", "getenv")
    ]
    scopes = dict.fromkeys([*program.scopes_with("attr", "environ"), *program.scopes_with("name", "environ")])
    for scope in scopes:
        uses += _environment_uses(program, scope)
    return [use for use in uses if use.name != ANY]


def _environment_uses(program: Program, scope: Scope) -> Iterator[VariableUse]:
    for value in scope.values:
        if value.op == "dict" and any(_is_environment(program, each) for each in value.labelled("**")):
            yield from (VariableUse(key, each, True) for key, each in value.keywords.items() if key != "**")
        elif (
            value.op in ("item", "setitem", "call") and len(value.args) > 1 and _is_environment(program, value.args[0])
        ):
            if value.op != "call" or value.lookup:
                yield VariableUse(_constant_text(program, value.args[1]), value, insertion(value) is not None)
        elif value.op == "compare" and value.name in ("in", "not in") and _is_environment(program, value.args[1]):
            yield VariableUse(_constant_text(program, value.args[0]), value, False)


def _is_environment(program: Program, value: Value) -> bool:
    for each in value.alternatives():
        copied = each.labelled("**") or (
            [each.argument(0) or each] if each.op == "call" and each.name == "dict" else [each]
        )
        if any(one.name in ("environ", "copy") and program.links.library_name(one) in _ENVIRONMENT for one in copied):
            return True
    return False


def _constant_text(program: Program, value: Value | None) -> str:
    for _ in range(4):  # a name may stand for a constant that another module defines
        if value and (value := value.bare).op in ("name", "import", "attr"):
            value = next(iter(program.links.exported(value)), None)
    return value.name if value and value.op == "const" and value.name else ANY


@once
def _by_dest(program: Program) -> dict[str, list[Flag]]:
    by_dest: dict[str, list[Flag]] = {}
    for flag in flags(program):
        if flag.parameter is None:
            by_dest.setdefault(flag.dest, []).append(flag)
    return by_dest


def _spellings(call: Value) -> tuple[str, ...]:
    given = [part.strip() for each in call.positional if each.op == "const" for part in each.name.split("/") if part]
    return tuple(sorted(given, key=lambda text: (not text.startswith("--"), not text.startswith("-"))))


def _dest(spelling: str) -> str:
    return spelling.lstrip("-").replace("-", "_")


def _argparse_flag(call: Value) -> Flag | None:
    spellings, dest = _spellings(call), call.keywords.get("dest")
    if not spellings or " " in spellings[0] or "=" in spellings[0]:  # a browser's options have an `add_argument` too
        return None
    return Flag(spellings, dest.name if dest else _dest(spellings[0]), call, call.keywords.get("default"))


@once
def _run_as_commands(program: Program) -> list[Scope]:
    """The functions given to `typer.run`, `fire.Fire` or `app.command()(...)`."""
    links, found = program.links, []
    runners = [
        scope
        for scope in program.scopes_with("call", "run", "Fire")
        if {"typer", "fire", "Fire"} & scope.module.index.get("bind", {}).keys()
    ]
    calls = [
        call
        for scope in runners
        for call in scope.find("call")
        if links.library_name(call) in ("typer.run", "fire.Fire")
    ]
    calls += [user for call in program.find("call", "command") for user in call.users if user.op == "call"]
    for call in calls:
        targets = links.denotes(call.args[1]) if call.positional else ()
        found += [target for target in targets if isinstance(target, Scope) and target.kind == "function"]
    # However it is registered, a function whose parameters default to typer's options is a command.
    declaring = (
        user for call in program.find("call", "Option", "Argument") for user in call.users if user.op == "param"
    )
    return found + [each.scope for each in declaring if links.library_name(each.args[-1]).startswith("typer.")]


@once_each
def command_flags(program: Program, function: Scope) -> list[Flag]:
    """The flags of a click, typer or fire command."""
    if not function.decorated(
        "command", "callback", "group", "option", "argument"
    ) and function not in _run_as_commands(program):
        return []
    parameters = {parameter.name: parameter for parameter in function.parameters}
    decorators = function.definition.labelled("@") if function.definition else []
    declared = [call for call in decorators if call.op == "call" and call.name in ("option", "argument")]
    if declared or any(name.startswith("click.") for name in function.decorators):
        named = ((call, spellings) for call in declared if (spellings := _spellings(call)))
        return [_click_flag(call, spellings, parameters) for call, spellings in named]
    return [
        _typer_flag(program, each)
        for each in parameters.values()
        if each.const[0] not in "**" and not each.is_self and "Context" not in each.annotation
    ]


def _click_flag(call: Value, spellings: tuple[str, ...], parameters: dict[str, Value]) -> Flag:
    dest = _dest(spellings[0]).lower() if spellings[-1].startswith("-") else _dest(spellings[-1])
    typed = tuple(text for text in spellings if text.startswith("-")) or spellings
    return Flag(typed, dest, call, call.keywords.get("default"), parameters.get(dest))


def typer_option(program: Program, parameter: Value) -> Value | None:
    """The `Option` or `Argument` that declares it, written in place or under a module's name."""
    named = (each for given in parameter.args if given.op in ("name", "attr") for each in program.links.exported(given))
    aliases = (each.bare for each in program.links.definitions(parameter.annotation, parameter.scope))
    annotated = (each for alias in aliases if alias.op == "item" for each in alias.args[1].args[1:])
    calls = (each.bare for each in (*parameter.args, *named, *annotated))
    return next((each for each in calls if each.op == "call" and each.name in ("Option", "Argument")), None)


def _typer_flag(program: Program, parameter: Value) -> Flag:
    option = typer_option(program, parameter)
    is_default = option and not any(user.op == "tuple" for user in option.users) and not parameter.labelled("option")
    default = option.argument(0, "default") if option and is_default else parameter.default
    named = tuple(text for text in _spellings(option) if text.startswith("-")) if option else ()
    is_argument = option.name == "Argument" if option else parameter.default is None
    implied = parameter.name if is_argument else f"--{parameter.name.replace('_', '-')}"
    return Flag(named or (implied,), parameter.name, parameter, default, parameter)
