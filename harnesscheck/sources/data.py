"""JSON, JSON Lines and YAML as plain values, and the line that a value is on. Faults raise UnreadableError."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from harnesscheck.types.errors import UnreadableError

if TYPE_CHECKING:
    import yaml

Keys = Sequence[str | int]  # the way to a value: keys of mappings and positions in lists
MOST_ALIASED_VALUES = 1_000_000
DEEPEST_YAML = 100
_CHARACTERS_A_VALUE = 64  # a long text counts as several values
_JSON_GAP = re.compile(r"[\s,:]*")
_LINE_END = re.compile(r"\r\n?|\n")
_YAML_SLIPS = {
    r"^ *\t": "indent with spaces, not tabs",
    r"^[ \xa0]*\xa0|[:-]\xa0": "replace the no-break spaces with plain ones",
    r"^```": "remove the Markdown fence",
}


def parse_json(text: str, first_line: int = 1) -> Any:
    """Accepts `NaN` and `-Infinity`, which Python's own writer produces."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 20].partition("\n")[0].strip()
        problem = f"{error.msg.removesuffix(' at')} at {f'`{found}`' if found else 'the end'}"
        raise UnreadableError(f"not valid JSON: {problem} (line {first_line + error.lineno - 1})") from error
    except (RecursionError, ValueError) as error:
        raise UnreadableError("JSON that is nested too deeply, or has a number that is too long") from error


def json_lines(text: str | Iterable[str]) -> Iterator[tuple[int, Any]]:
    """Each row with its line, parsed as it is asked for."""
    for number, line in enumerate(io.StringIO(text, newline=None) if isinstance(text, str) else text, 1):
        if line.strip() in ("[", "{"):
            raise UnreadableError(f"not valid JSON Lines: the value on line {number} runs over several lines")
        if line.strip():
            yield number, parse_json(line.rstrip(), number)


def json_line(text: str, keys: Keys) -> int:
    """The line of a value in valid JSON, or of the nearest container of it that exists."""
    at = _past_gap(text, 0)
    for step in keys:
        inner = next((start for key, start in _json_children(text, at) if key == step), None)
        if inner is None:
            break
        at = inner
    return len(_LINE_END.findall(text, 0, at)) + 1


def json_item_lines(text: str) -> Iterator[int]:
    """The line of each item of the list that valid JSON is."""
    line, counted = 1, 0
    for _, start in _json_children(text, _past_gap(text, 0)):
        line, counted = line + len(_LINE_END.findall(text, counted, start)), start
        yield line


def parse_yaml(text: str, *, strict: bool = False) -> Any:
    """One document. Dates stay text and tags are ignored.

    `strict` is for what people write to us: it refuses a key that is given twice, and keeps `0.80`, `010`, `1:30` and
    `no` as text, which YAML 1.1 would turn into 0.8, 8, 90 and false.
    """
    import yaml

    node = yaml_node(text, strict=strict)
    try:
        return None if node is None else _loader(as_typed=strict)("").construct_document(node)
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise _not_yaml(error, text) from error


def yaml_node(text: str, *, strict: bool = False) -> "yaml.Node | None":
    """The document's tree, whose nodes have `start_mark` and keep scalars as they were typed."""
    import yaml

    try:
        _check_size(text)
        node: yaml.Node | None = yaml.compose(text, _loader())
    except yaml.YAMLError as error:
        raise _not_yaml(error, text) from error
    if strict and node:
        _check_keys(node)
    return node


def yaml_line(text: str, keys: Keys) -> int:
    """The line of a value's key or item, or of the nearest container of it that exists."""
    node, line = yaml_node(text), 0
    for step in keys:
        if node is None or isinstance(node.value, str):
            break
        entries = [each if isinstance(each, tuple) else (each, each) for each in node.value]
        names = [key.value if key is not value else str(index) for index, (key, value) in enumerate(entries)]
        if str(step) not in names:
            break
        key, node = entries[names.index(str(step))]
        line = key.start_mark.line
    return line + 1


def _json_children(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    decode = json.JSONDecoder().raw_decode
    position, index = _past_gap(text, start + 1), 0
    while text[start] in "[{" and text[position] not in "]}":
        key, position = decode(text, position) if text[start] == "{" else (index, position)
        position = _past_gap(text, position)
        yield key, position
        position, index = _past_gap(text, decode(text, position)[1]), index + 1


def _past_gap(text: str, position: int) -> int:
    gap = _JSON_GAP.match(text, position)
    return gap.end() if gap else position


@cache
def _loader(*, as_typed: bool = False) -> Any:
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})

    def untagged(self: Any, node: yaml.Node) -> Any:
        return getattr(self, f"construct_{node.id}")(node)  # type: ignore[attr-defined]

    for tag in (None, *(f"tag:yaml.org,2002:{name}" for name in ("timestamp", "binary", "set", "omap", "pairs"))):
        loader.add_constructor(tag, untagged)

    def number_or_text(self: Any, node: yaml.Node) -> Any:
        text = self.construct_scalar(node)
        return int(text) if re.fullmatch(r"0|-?[1-9][0-9_]{0,20}", text) else text

    for name in ("int", "float", "bool") if as_typed else ():
        loader.add_constructor(f"tag:yaml.org,2002:{name}", number_or_text)
    return loader


def _check_size(text: str) -> None:
    """Reads the events, which takes no recursion, to refuse a document before it is built."""
    import yaml

    shapes: dict[str | None, tuple[int, int]] = {}  # of each anchor: its values and its depth
    opened: list[list[Any]] = [[None, 0, 0]]  # of each open collection: its anchor, values and depth so far
    aliased = 0
    for event in yaml.parse(text, _loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, 1, 1])
            size = depth = 0
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, depth = opened.pop()
            shapes[anchor] = size, depth
        elif isinstance(event, yaml.ScalarEvent):
            size, depth = shapes[event.anchor] = 1 + len(event.value) // _CHARACTERS_A_VALUE, 0
        elif isinstance(event, yaml.AliasEvent):
            if any(each[0] == event.anchor for each in opened):
                raise UnreadableError(f"the YAML alias *{event.anchor} is inside its own anchor")
            size, depth = shapes.get(event.anchor, (1, 0))
            aliased += size
        else:
            continue
        opened[-1][1:] = opened[-1][1] + size, max(opened[-1][2], depth + 1)
        if aliased > MOST_ALIASED_VALUES:
            raise UnreadableError(f"YAML aliases expand past the limit of {MOST_ALIASED_VALUES:,} values")
        if len(opened) - 1 + depth > DEEPEST_YAML:
            raise UnreadableError(f"YAML is nested deeper than the limit of {DEEPEST_YAML}")


def _check_keys(node: "yaml.Node") -> None:
    seen = set()
    for entry in () if isinstance(node.value, str) else node.value:
        key, value = entry if isinstance(entry, tuple) else (None, entry)
        if key and isinstance(key.value, str):
            if key.value in seen:
                raise UnreadableError(f"the key `{key.value}` is given twice (line {key.start_mark.line + 1})")
            seen.add(key.value)
        _check_keys(value)


def _not_yaml(error: Exception, text: str) -> UnreadableError:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
    if problem.startswith("but "):  # PyYAML puts the first half of the sentence elsewhere
        problem = f"{getattr(error, 'context', '')}, {problem}"
    if mark:
        nearby = "\n".join(_LINE_END.split(text)[max(mark.line - 1, 0) : mark.line + 1])
        hints = (hint for sign, hint in _YAML_SLIPS.items() if re.search(sign, nearby, re.MULTILINE))
        problem = "; ".join([f"{problem} (line {mark.line + 1})", *hints])
    return UnreadableError(f"not valid YAML: {problem}")
