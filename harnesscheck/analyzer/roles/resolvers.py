"""Functions that keep a path inside a root, and the joins to that root that do without them."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.flow.settings import flags
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.words import last_word

_CONTAINS = ("is_relative_to", "relative_to", "commonpath", "startswith")
_RESOLVES = ("resolve", "realpath", "abspath", "normpath")
_LINK_TESTS = ("is_symlink", "islink")
_DELETES = ("unlink", "rmtree", "remove")


class Resolver(Struct, frozen=True, eq=False):
    function: Scope
    root: Value
    test: Value
    parameter: Value


def resolvers(program: Program) -> Iterator[Resolver]:
    """Each joins a parameter to a root, and refuses the result if it lies outside."""
    for function in (each for each in program.scopes_with("call", *_RESOLVES) if each.kind == "function"):
        for join, root, part in _joins(function):
            parameter = next((each for each in part.ancestors() if each.op == "param" and not each.is_self), None)
            if parameter and (test := _containment_test(join)) and _is_returned(join):
                yield Resolver(function, root, test, parameter)
                break


class Bypass(Struct, frozen=True, eq=False):
    join: Value
    root: Value
    part: Value
    effect: Value


def bypasses(program: Program, resolver: Resolver) -> Iterator[Bypass]:
    """Where the resolver's own file joins outside input to the same root, and uses the path."""
    for scope in (each for each in resolver.function.module.scopes if each is not resolver.function):
        resolved = {spell(each) for call in scope.find("call", resolver.function.name) for each in call.args[1:]}
        for join, root, part in _joins(scope):
            is_alike = _is_same_root(program, resolver, root) and _is_supplied(program, part, resolver)
            if is_alike and spell(part) not in resolved and (effect := _file_effect(program, join)):
                yield Bypass(join, root, part, effect)


def link_tests_after_resolving(program: Program) -> dict[Value, Value]:
    """Each resolved path that is then refused if it is a link, with that test, where nothing else bounds the path."""
    found: dict[Value, Value] = {}
    for test in program.find("call", *_LINK_TESTS):
        paths = test.args[-1].alternatives()
        resolved = (each.op == "call" and each.name in ("resolve", "realpath") for each in paths)
        is_a_root = last_word(name_of(test.args[-1])) in ("root", "home")  # the operator's own choice of place
        if (
            all(resolved)
            and not is_a_root
            and not program.links.outgoing(paths[0])
            and _raises_when(test)
            and not _is_watched(paths[0])
        ):
            found.setdefault(paths[0], test)
    return found


def _raises_when(test: Value) -> bool:
    """Beside `exists()`, the test only asks whether the name is taken."""
    whole = next((user for user in test.users if user.op == "or"), test)
    refuses = any(each.test is whole and (each.kind, each.ending) == ("if", "raise") for each in test.scope.conditions)
    return refuses and all(each.name != "exists" for each in whole.args)


def _is_watched(resolved: Value) -> bool:
    """Its function tests where the path has led, or has looked for a link before following it."""
    scope, sources = resolved.scope, set(resolved.ancestors())
    if any(each.args[-1] in sources - {resolved} for each in scope.find("call", *_LINK_TESTS)):
        return True
    tests = (*scope.find("call", *_CONTAINS), *scope.find("compare"))
    return any(_is_path_of(side, resolved) for each in tests for side in each.args)


def _is_path_of(value: Value, path: Value) -> bool:
    """The path itself, its text, or a part such as its parent."""
    value = value.bare
    inner = value.args if value.op in ("attr", "list", "tuple") or value.name in ("str", "commonpath") else ()
    return value is path or any(_is_path_of(each, path) for each in inner)


def _joins(scope: Scope) -> Iterator[tuple[Value, Value, Value]]:
    """Each `root / part` or `os.path.join(root, part)`, with its two operands."""
    for join in (*scope.find("binary", "/"), *scope.find("call", "join", "joinpath")):
        operands = join.positional if join.name == "join" else join.args
        if len(operands) == 2:
            root = operands[0].bare
            while root.op == "call" and (same := kept(root)):
                root = same.bare
            yield join, root, operands[1]


def _containment_test(join: Value) -> Value | None:
    scope = join.scope
    tests = [*scope.find("call", *_CONTAINS), *scope.find("attr", "parents")]
    deciding = (each for each in tests if each.name != "relative_to" or not each.users or each.when)
    return next((each for each in deciding if join in each.ancestors()), None)


def _is_returned(join: Value) -> bool:
    return any(join in end.ancestors() and end.args[0].bare.op != "compare" for end in join.scope.returns)


def _is_same_root(program: Program, resolver: Resolver, root: Value) -> bool:
    """The resolver's own global or attribute, or what a caller in this file hands it."""
    roots = [resolver.root]
    if resolver.root.op == "param":
        roots = [each.bare for each in program.links.passed(resolver.root) if each.scope.module is root.scope.module]
    return any(_identity(each) == _identity(root) for each in roots)


def _identity(root: Value) -> tuple[object, ...]:
    start, *keys = place(root)
    assert isinstance(start, Value)
    if start.is_self:
        return (start.scope.owner, *keys)
    return (start.name if start.op == "name" else start, *keys)


def _is_supplied(program: Program, part: Value, resolver: Resolver) -> bool:
    """Typed on the command line, or a public function's parameter."""
    lookup, module = part.bare.lookup, part.scope.module
    if lookup and lookup[0].op == "param" and not lookup[0].is_self:  # a subcommand is handed its arguments
        return any(flag.dest == lookup[1] and flag.declaration.scope.module is module for flag in flags(program))
    found = origins(program, part, derived=False, effort=60)
    if any(each.step.value.scope is resolver.function for each in found):
        return False
    is_public = part.bare.op == "param" and not part.scope.name.startswith("_")
    return any(each.kind == "flag" for each in found) or (is_public and any(each.kind != "literal" for each in found))


def _file_effect(program: Program, join: Value) -> Value | None:
    """The first call that reads, writes or deletes the path, unless it is bounded on the way."""
    if _containment_test(join):
        return None
    for step in downstream(program, join, derived=False, effort=60):
        for call in (user for user in step.value.users if user.op == "call" and not step.keys):
            if call.name in _CONTAINS[:3] and call.scope is not join.scope:
                return None
            if call.name in _DELETES or any(path is step.value for _, path in touches(program, call)):
                return call
    return None
