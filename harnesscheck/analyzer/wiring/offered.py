"""Whether a user is invited to set something, and so could be misled by it."""

import re
from contextlib import suppress

from harnesscheck.analyzer.program import Program, once
from harnesscheck.sources.layout import standing
from harnesscheck.types.errors import UnreadableError

_FOR_USERS = re.compile(r"(\.(md|mdx|rst|sh|bash|ya?ml|toml|example|sample|template)|(^|/)Makefile)$")


def is_advertised(program: Program, spelling: str) -> bool:
    """Whether a page, a shell script or a configuration file names it."""
    plain = spelling.encode()
    whole = re.compile(rb"(?<![\w-])%s(?![\w-])" % re.escape(plain))
    return any(plain in text and whole.search(text) for text in _texts(program))


@once
def _texts(program: Program) -> list[bytes]:
    found = []
    for path in (each for each in program.snapshot.paths if _FOR_USERS.search(each) and standing(each) == "own"):
        with suppress(UnreadableError):
            found.append(program.snapshot.read(path))
    return found
