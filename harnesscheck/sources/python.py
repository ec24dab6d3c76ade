"""Parses Python of version 3.7 or later into the running interpreter's syntax tree."""

import ast
import warnings
from contextlib import suppress
from importlib.util import decode_source

from harnesscheck.types.errors import UnreadableError

LARGEST_SOURCE = 8 * 2**20


def decode(data: bytes) -> str:
    """Source as Python itself reads it: by its coding line or byte-order mark, with universal line ends."""
    if len(data) > LARGEST_SOURCE:
        raise UnreadableError(f"larger than the limit of {LARGEST_SOURCE // 2**20} MiB for Python source")
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise UnreadableError(f"not text in its declared encoding: {error}") from error


def parse(text: str) -> ast.Module:
    if "\0" in text:
        raise UnreadableError("contains a NUL byte")
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError as error:
            from harnesscheck.sources.isolation import apart
            from harnesscheck.sources.newer_syntax import backdate

            if (older := apart(backdate, text)) is not None:
                with suppress(SyntaxError):
                    return ast.parse(older)
            raise UnreadableError(f"not Python 3: {error.msg} (line {error.lineno})") from error
        except (ValueError, OverflowError) as error:
            raise UnreadableError(f"not Python 3: {error}") from error
