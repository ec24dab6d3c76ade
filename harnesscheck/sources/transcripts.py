"""Conversations, from chat messages in data files or from speakers' labels on a page."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from harnesscheck.sources.pages import Page, Passage, embedded_json

USERS = ("user", "customer", "human", "caller")
_ASSISTANTS = ("assistant", "agent", "harness", "bot", "ai", "model", "gpt")
_ROLES = dict.fromkeys(USERS, "user") | dict.fromkeys(_ASSISTANTS, "assistant")
_SPEAKER = "|".join((*_ROLES, "tool[ _]calls?", "calls?"))
_SAID = re.compile(rf"^[ \t]*({_SPEAKER})[ \t]*:", re.IGNORECASE | re.MULTILINE)
_LABELLED = re.compile(rf"\A({_SPEAKER})(?:\s*:|\s\s*)", re.IGNORECASE)
_PART = re.compile(r"\b(transcript|conversation|dialogue|messages|state|audit|metadata|result|output)$", re.IGNORECASE)


class Turn(Struct, frozen=True):
    role: str  # "user", "assistant", "call" (whose text is the tool's name), or what the file calls it
    text: str
    line: int


class Episode(Struct):
    path: str
    line: int
    title: str = ""
    turns: list[Turn] = []
    data: dict[str, Any] = {}  # what is stored beside the turns
    data_lines: dict[str, int] = {}

    def said(self, role: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.role == role]


def stored_turns(value: Any, line: int) -> list[Turn]:
    """The turns of a list of messages or tool calls, or of the object that holds one."""
    if isinstance(value, dict):
        lists = (stored_turns(each, line) for each in value.values() if isinstance(each, list))
        return max(lists, key=len, default=[])
    entries = value if isinstance(value, list) else []
    return [turn for entry in entries if isinstance(entry, dict) for turn in _message(entry, line)]


def page_episodes(page: Page) -> list[Episode]:
    """One for each section with turns. Subsections that every episode has, such as "Final state", are its data."""
    passages = page.passages()
    repeated = Counter(each.text for each in passages if each.kind == "heading")
    among_siblings = Counter(each.headings for each in passages if each.kind == "heading")
    episodes, part, level = [Episode(page.path, 1)], "", 0
    for passage in passages:
        episode = episodes[-1]
        if passage.kind == "heading":
            is_part = repeated[passage.text] > 1 or _PART.search(passage.text)
            part = passage.text if is_part and among_siblings[passage.headings] == 1 and passage.level > level else ""
            if not part:
                episodes.append(Episode(page.path, passage.line, passage.text))
                level = passage.level
        elif (value := embedded_json(passage)) is None:
            episode.turns += _spoken(passage)
        elif any(turn.role == "user" for turn in stored_turns(value, passage.line)):
            episode.turns += stored_turns(value, passage.line)
        else:
            name = part if part and part not in episode.data else f"json {len(episode.data) + 1}"
            episode.data[name], episode.data_lines[name] = value, passage.line
    return [episode for episode in episodes if episode.said("user") and len(episode.turns) > len(episode.said("user"))]


def _message(entry: dict[str, Any], line: int) -> Iterator[Turn]:
    if isinstance(entry.get("message"), dict):
        entry = entry["message"]
    role = next((entry[key].lower() for key in ("role", "from", "speaker") if isinstance(entry.get(key), str)), "")
    content = next((entry[key] for key in ("content", "text", "value", "message") if entry.get(key)), "")
    parts = [each for each in content if isinstance(each, dict)] if isinstance(content, list) else [{"text": content}]
    text = "\n".join(each["text"] for each in parts if isinstance(each.get("text"), str))
    if role and text:
        yield Turn(_ROLES.get(role, role), text, line)
    listed = entry.get("tool_calls")
    calls = [each for each in (entry, *parts) if each.get("type") in ("tool_use", "tool_call", "function_call")]
    if not role and not calls and entry.keys() & {"tool", "tool_name", "arguments"}:
        calls = [entry]
    for call in (*calls, *(listed if isinstance(listed, list) else ()), entry.get("function_call")):
        if name := _tool_name(call):
            yield Turn("call", name, line)


def _tool_name(call: Any) -> str:
    while isinstance(call, dict):
        call = next((call[key] for key in ("function", "name", "tool", "tool_name") if key in call), None)
    return call if isinstance(call, str) else ""


def _spoken(passage: Passage) -> Iterator[Turn]:
    classes = re.split(r"[\s_-]+", passage.classes.lower())
    labels = list((_LABELLED if "labelled" in classes else _SAID).finditer(passage.text))
    ends = [*(label.start() for label in labels[1:]), len(passage.text)]
    pieces = [(label[1].lower(), label.end(), end) for label, end in zip(labels, ends, strict=False)]
    if not pieces:
        pieces = [(name, 0, len(passage.text)) for name in classes if name in (*_ROLES, "call", "calls")][:1]
    for speaker, start, end in pieces:
        text, line = " ".join(passage.text[start:end].split()), passage.line_at(start)
        if speaker not in _ROLES:
            yield from (Turn("call", name, line) for name in re.findall(r"\w[\w.-]*", re.sub(r"\([^()]*\)", "", text)))
        elif text:
            yield Turn(_ROLES[speaker], text, line)
