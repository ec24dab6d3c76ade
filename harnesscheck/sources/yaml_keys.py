"""The keys that a YAML file shows its reader, those that are commented out included."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.sources.data import yaml_node

_KEY = re.compile(r"^[ \t]*(?:#[ \t]*)?([A-Za-z_][\w-]*):(?:[ \t]|\r?$)", re.MULTILINE)
_COMMENTED = re.compile(r"([ \t]*)#[ \t]?([ \t]*)([a-z_][\w-]*):(?:[ \t]|$)")


class Key(Struct, frozen=True):
    path: tuple[str, ...]
    line: int


def key_names(text: str) -> set[str]:
    """At any depth, without parsing: a cheap sign of whether a file matters."""
    return set(_KEY.findall(text))


def keys_shown(text: str) -> list[Key]:
    """A commented key belongs to the last mapping above it that is indented less."""
    import yaml

    def walk(node: yaml.Node | None, above: tuple[str, ...]) -> Iterator[tuple[Key, int]]:
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            yield Key((*above, str(key.value)), key.start_mark.line + 1), key.start_mark.column
            yield from walk(value, (*above, str(key.value)))

    live = list(walk(yaml_node(text), ()))
    shown = [key for key, _ in live]
    for number, line in enumerate(text.splitlines(), 1):
        if found := _COMMENTED.match(line):
            indent = len(found[1] + found[2])
            outer = (key.path for key, column in reversed(live) if key.line < number and column < indent)
            shown.append(Key((*next(outer, ()), found[3]), number))
    return shown
