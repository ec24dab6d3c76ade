"""The parser that a command line reaches: its flags, and whether those are all that it accepts."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from harnesscheck.analyzer.flow.settings import Flag, command_flags, flags
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.types.findings import Evidence

_DEEPEST = 3  # calls between an entry point and its parser
_LENIENT = ("allow_extra_args", "ignore_unknown_options", "token_normalize_func", "fromfile_prefix_chars")
_NOTE = "the command's parser"
_MAKERS = ("ArgumentParser", "add_subparsers", "add_parser", "add_argument_group", "add_mutually_exclusive_group")
_FRAMEWORKS = {"click", "typer", "fire", "Typer", "app", "cli"}
_PARSER_NAME = re.compile(r"parser|^(ap|p|sub|subs|group)$", re.IGNORECASE)


class Parser(Struct, frozen=True, dict=True):
    declared: Scope
    at: Evidence
    flags: tuple[Flag, ...]
    closed: bool  # every flag is known
    spellings: frozenset[str] = frozenset()  # of options that decorators add
    abbreviates: bool = False
    subcommands: tuple[str, ...] = ()  # where one is required and all are known

    def flag(self, name: str) -> list[Flag]:
        return [each for each in self.flags if name in each.spellings or name == each.dest]

    @cached_property
    def _known(self) -> set[str]:
        return {"--help", "-h", "--version", *self.spellings, *(x for flag in self.flags for x in flag.spellings)}

    def accepts(self, word: str) -> bool:
        known = self._known
        if not self.closed or word in known or word.replace("--no-", "--") in known:
            return True
        if not word.startswith("--"):  # `-n4` and `-vv`
            return word[:2] in known
        return self.abbreviates and any(each.startswith(word) for each in known)


def parser_of(program: Program, entry: Scope, words: Sequence[str]) -> Parser | None:
    """`words` are those after the program's name."""
    named = [word for word in words if not word.startswith("-")]
    if named and not _dispatched(program, entry).isdisjoint((named[0], "")):
        return None
    return _argparse(program, entry, named) or _decorated(program, entry, named)


def is_handled_otherwise(program: Program, word: str) -> bool:
    """Whether the code spells out a flag that no parser declares, as it does when it reads `sys.argv` itself."""
    return word in program.names("const") and word not in _declared(program)


@once
def _declared(program: Program) -> set[str]:
    """Without those of a module that makes no parser: its helpers may be handed any."""
    own = (
        flag
        for flag in flags(program)
        if flag.parameter or flag.declaration.scope.module.find("call", "ArgumentParser")
    )
    return {spelling for flag in own for spelling in flag.spellings}


@once_each
def _reached(program: Program, entry: Scope) -> list[Scope]:
    """The entry point and what it calls, stopping at the first depth that parses arguments."""
    found = [entry]
    level = [entry]
    for _ in range(_DEEPEST):
        if any(scope.find("call", "parse_args", "parse_known_args", "Fire") for scope in level):
            break
        callees = (callee for scope in level for call in scope.find("call") for callee in program.links.callees(call))
        level = [scope for scope in dict.fromkeys(callees) if scope not in found]
        found += level
    return found


@once_each
def _dispatched(program: Program, entry: Scope) -> set[str]:
    """The words that the entry point picks out of `argv` itself. An empty one stands for those that cannot be known."""
    found: set[str] = set()
    for scope in (each for each in _reached(program, entry) if each.find("attr", "argv") or each.find("param", "argv")):
        for test in scope.find("compare", "==", "!=", "in", "not in"):
            for word, other in (test.args, test.args[::-1]):
                if any(map(_is_raw_argument, word.alternatives())):
                    options = other.bare.args if other.bare.op in ("set", "tuple", "list") else (other.bare,)
                    found |= {each.name if each.op == "const" else "" for each in options}
    return found


def _is_raw_argument(value: Value) -> bool:
    sources = {each.name for each in value.ancestors()} if value.op in ("item", "slice") else set()
    return "argv" in sources and "parse_args" not in sources


@once_each
def _built(program: Program, entry: Scope) -> tuple[list[Flag], list[Value], bool]:
    """The flags and the `add_parser` calls of the entry point's argparse parser, and whether they are all."""
    parses = [call for scope in _reached(program, entry) for call in scope.find("call", "parse_args")]
    scopes = list(dict.fromkeys(scope for call in parses for scope in call.scope.module.scopes))
    closed = not any(_rewrites_arguments(scope) for scope in (*_reached(program, entry), *scopes))
    handovers: set[Value] = set()
    for scope in scopes:  # grows as helpers in other modules are found
        handovers.update(_handovers(program, scope.module))
        makers = {each for call in scope.find("call", "parse_args") for each in call.args[0].ancestors()}
        for call in scope.find("call"):
            given = call in handovers or any(x.op != "const" and _PARSER_NAME.search(x.name) for x in call.args[1:])
            if (given and call.name not in ("print", "set_defaults")) or call in makers:
                callees = [x for each in program.links.callees(call) for x in (each, *program.links.overrides(each))]
                scopes += [x for each in callees if each not in scopes for x in each.module.scopes if x not in scopes]
                closed &= bool(callees) or program.links.library_name(call).startswith("argparse.")
            if call.name == "add_argument":
                closed &= all(each.op == "const" for each in call.positional)
                closed &= not any(each.name == "REMAINDER" for each in call.args)
            closed &= call.name != "parse_known_args" and call.keywords.keys().isdisjoint(_LENIENT)
    inside = set(scopes)
    own = [flag for flag in flags(program) if flag.declaration.scope in inside and not flag.parameter]
    return own, [call for scope in scopes for call in scope.find("call", "add_parser")], closed


@once_each
def _handovers(program: Program, module: Module) -> set[Value]:
    """The calls that are given a parser made in this module, under whatever name."""
    held = [made for scope in module.scopes for made in scope.find("call", *_MAKERS)]
    found: set[Value] = set()
    for value in held:  # grows
        for user in value.users:
            if user.op in ("bind", "update") and user.args[0] is value:
                held.append(user)
            elif user.op == "call" and value in user.args[1:] and user not in found:
                found.add(user)
                for link in program.links.outgoing(user):
                    given = program.links.arguments(link)
                    held += [each for each in link.callee.parameters if given.get(each.name) is value]
    return found


def _rewrites_arguments(scope: Scope) -> bool:
    """It may then hand them to some other parser."""
    if "argv" not in (*scope.module.index.get("attr", ()), *scope.module.index.get("setattr", ())):
        return False
    edits = (user for each in scope.find("attr", "argv") for user in each.users)
    return bool(scope.find("setattr", "argv")) or any(x.op == "setitem" or x.name in ("pop", "remove") for x in edits)


def _argparse(program: Program, entry: Scope, words: list[str]) -> Parser | None:
    own, added, closed = _built(program, entry)
    if not own:
        return None
    first = own[0].declaration
    names = {call: _names(call) for call in added}
    chosen = [call for call in added if set(names[call]) & set(words)]
    if chosen:
        rivals = {call for call in added if names[call] and call not in chosen}
        own = [flag for flag in own if _subparser(flag) not in rivals]
    all_named = closed and all(names.values())
    positional = any(not flag.spellings[0].startswith("-") and _subparser(flag) is None for flag in own)
    listed = tuple(name for each in names.values() for name in each) if all_named and not positional else ()
    where = chosen[-1] if chosen else next(iter(first.scope.find("call", "ArgumentParser")), first)
    return Parser(where.scope, where.at(_NOTE), tuple(own), closed, abbreviates=True, subcommands=listed)


def _names(add_parser: Value) -> list[str]:
    first, aliases = add_parser.argument(0, "name"), add_parser.keywords.get("aliases")
    given = [first, *(aliases.bare.args if aliases else ())] if first else []
    return [each.name for each in given] if all(each.op == "const" for each in given) else []


def _subparser(flag: Flag) -> Value | None:
    """The `add_parser` call whose result declares the flag, where that is plain to see."""
    value = flag.declaration
    while value.op == "call" and value.receiver and value.name != "add_parser":
        made = value.receiver.alternatives()
        if len(made) != 1:
            return None
        value = made[0]
    return value if value.name == "add_parser" and value.op == "call" else None


def _decorated(program: Program, entry: Scope, words: list[str]) -> Parser | None:
    """Commands of click, typer or fire. Those that share a name pool their flags."""
    commands, groups = _commands(program, _package(entry))
    local = [each for each in commands if each.module is entry.module]
    imported = {name for scope in _reached(program, entry) for name in scope.module.index.get("bind", ())}
    if len(local) == 1 and local[0] not in groups and not entry.module.find("call", "add_typer"):
        chosen = local
    elif imported & _FRAMEWORKS:
        chosen = [each for each, names in commands.items() if not names.isdisjoint(words[:3])]
    else:
        return None
    leaves = [each for each in chosen if each not in groups]
    if not leaves:
        return None
    functions = [*chosen, *(each for each in groups if each is entry or each.decorated("callback"))]
    added = {spelling for each in functions for spelling in _added_options(program, each)}
    closed = all(added) and not any(_is_lenient(each) for each in (*leaves, entry))
    closed &= "get_command_name" not in program.names("setattr")  # how typer is made to spell flags otherwise
    own = tuple(flag for each in functions for flag in command_flags(program, each))
    return Parser(
        leaves[0], leaves[0].at(_NOTE), own, closed, frozenset((*added, "--install-completion", "--show-completion"))
    )


def _package(scope: Scope) -> str:
    return scope.path.removeprefix("src/").partition("/")[0]


@once_each
def _commands(program: Program, package: str) -> tuple[dict[Scope, set[str]], list[Scope]]:
    """A package's commands with their names, and those of them that only hold others."""
    decorated = [each for each in program.scopes if each.decorators and each.decorated("command", "group", "callback")]
    found = [*decorated, *(flag.parameter.scope for flag in flags(program) if flag.parameter)]
    names = {each: _command_names(each) for each in dict.fromkeys(found) if _package(each) == package}
    for call in program.find("call", "command"):  # `app.command("name")(function)`
        given = (
            x for user in call.users if user.op == "call" for each in user.args[1:] for x in program.links.denotes(each)
        )
        for function in given:
            if isinstance(function, Scope) and function in names:
                names[function] |= {each.name for each in call.positional}
    return names, [each for each in names if each.decorated("group", "callback")]


def _command_names(function: Scope) -> set[str]:
    for call in function.definition.labelled("@") if function.definition else ():
        if call.op == "call" and call.name in ("command", "group") and (name := call.argument(0, "name")):
            return {name.name}
    implied = function.name.lower().replace("_", "-")
    return {function.name, implied, re.sub(r"-(command|cmd|group|grp)$", "", implied)}


def _is_lenient(function: Scope) -> bool:
    """Fire takes flags in several spellings, and the others can be told to let unknown ones through."""
    index = function.module.index
    settings = {*index.get("label", ()), *index.get("const", ())}
    return "Fire" in index.get("call", ()) or not settings.isdisjoint((*_LENIENT, "cls", "context_settings"))


@once_each
def _added_options(program: Program, function: Scope) -> set[str]:
    """The options that a command's decorators and aliases add. An empty one stands for those that cannot be known."""
    found: set[str] = set()
    for decorator in function.definition.labelled("@") if function.definition else ():
        if decorator.name in ("option", "argument"):
            found |= {"" for each in decorator.positional if each.op != "const"}
        elif decorator.name not in ("command", "group", "callback", "pass_context", "pass_obj"):
            targets = program.links.called(decorator) if decorator.op == "call" else program.links.denotes(decorator)
            helpers = [each for each in targets if isinstance(each, Scope)]
            found |= {option for each in helpers for option in _options_in(program, each)} if helpers else {""}
    for parameter in function.parameters:  # annotated with an alias of `Annotated[str, Option("--name")]`
        names = program.links.definitions(parameter.annotation, function) if parameter.annotation else []
        aliases = [
            x for each in names for x in (program.links.exported(each.bare) if each.bare.op == "import" else [each])
        ]
        given = (x.name for each in aliases for x in each.ancestors() if x.op == "const" and x.name.startswith("-"))
        found |= {part for each in given for part in each.split("/") if part}
    return found


@once_each
def _options_in(program: Program, decorator: Scope) -> set[str]:
    """Those that it declares itself, or through the decorators and helpers that it uses."""
    found: set[str] = set()
    reached = [decorator]
    for outer in reached:
        for scope in (each for each in outer.module.scopes if outer.line <= each.line <= outer.end_line):
            given = (each for call in scope.find("call", "option") for each in call.positional)
            found |= {part if each.op == "const" else "" for each in given for part in each.name.split("/")}
            used = (x for each in scope.find("name") if "option" in each.name for x in program.links.denotes(each))
            reached += [each for each in dict.fromkeys(used) if isinstance(each, Scope) and each not in reached]
    return found
