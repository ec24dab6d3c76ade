"""Whether a user is invited to set or to use something, and so could be misled by it."""

import re
from contextlib import suppress

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Scope
from harnesscheck.sources.layout import standing
from harnesscheck.types.errors import UnreadableError

_FOR_USERS = re.compile(r"(\.(md|mdx|rst|sh|bash|ya?ml|toml|example|sample|template)|(^|/)Makefile)$")


def is_advertised(program: Program, spelling: str, beside: str = "") -> bool:
    """Whether a page, a shell script or a configuration file names it, and `beside` too."""
    plain = spelling.encode()
    whole = re.compile(rb"(?<![\w-])%s(?![\w-])" % re.escape(plain))
    return any(plain in text and beside.encode() in text and whole.search(text) for text in _texts(program))


def is_abandoned(program: Program, function: Scope) -> bool:
    """Whether nothing names it, and it is private or its neighbours are used. A framework calls a decorated one."""
    name = function.name
    is_private = name.startswith("_") or (function.parent and function.parent.kind == "function")
    if function.kind != "function" or function.decorators or name.endswith("__"):
        return False
    if not is_private and not _is_passed_over(program, function):
        return False
    if any(name in program.names(op) for op in ("call", "name", "attr", "const", "import")):
        return False
    if any(name[: at + 1] in program.names("const") for at in range(1, len(name)) if name[at] == "_"):
        return False  # its name may be put together, as in f"handle_{command}"
    is_handed_on = function.parent and any(each.users for each in function.parent.find("bind", name))
    return not (is_handed_on or is_advertised(program, name))


def _is_passed_over(program: Program, function: Scope) -> bool:
    """Other modules import what they need of its module by name, and not this."""
    top = function.module.top
    others = (bind for name, bind in top.exports.items() if bind.bare.op == "def" and name in program.names("import"))
    imports = (each for bind in others for each in program.links.readers(bind) if each.op == "import")
    return function.parent is top and function.name != "main" and any(imports)


@once
def _texts(program: Program) -> list[bytes]:
    found = []
    for path in (each for each in program.snapshot.paths if _FOR_USERS.search(each) and standing(each) == "own"):
        with suppress(UnreadableError):
            found.append(program.snapshot.read(path))
    return found
