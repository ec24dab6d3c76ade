"""Reads `harnesscheck.yaml`. Its Structs are also the source of the published JSON Schema."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NoReturn

import msgspec

from harnesscheck.sources.data import Keys, parse_yaml, yaml_line, yaml_node
from harnesscheck.sources.markdown import unix_lines
from harnesscheck.types.claims import Roles
from harnesscheck.types.declared import FORMAT_VERSION, Acknowledgement, Claim, Declared
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.findings import Evidence
from harnesscheck.types.suggestions import did_you_mean

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Forms = Mapping[str, Any]  # the type of each predicate's arguments
_PYTHON_FILE = re.compile(r"(?:flag:|model:)?(?:\./)?(.+?\.py)(?::.*)?")


class Form(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Says(Form):
    """The sentence that the claim stands for. If it leaves the file, the claim is a blocker."""

    file: Text = msgspec.field(name="in")
    text: Text


class DeclaredRoles(Form):
    """Only what the analysis cannot infer. Each entry is an id, or a folder that ends in `/`."""

    held_out: list[Text] = []
    agent_visible: list[Text] = []


class Acknowledged(Form):
    """Accepts the findings of `rule` that begin `at` a symbol or file."""

    rule: Text
    at: Text
    reason: Text


def file_form(forms: Forms) -> type[Form]:
    predicates = [(name, form | msgspec.UnsetType, msgspec.UNSET) for name, form in forms.items()]
    positive = _form("Predicate", "Exactly one predicate.", predicates)
    binding = [("record", Text | None, None), ("says", Says | None, None)]
    negation = ("not", positive | msgspec.UnsetType, msgspec.UNSET)
    claim = _form("Claim", "One predicate, bound to a record or a sentence.", [*binding, *predicates, negation])
    fields = [
        ("version", Literal[1, "1"], FORMAT_VERSION),
        ("roles", DeclaredRoles | None, None),
        ("claims", list[claim] | None, None),  # type: ignore[valid-type]
        ("acknowledged", list[Acknowledged] | None, None),
    ]
    return _form("ClaimsFile", "Claims, roles and acknowledgements for harnesscheck.", fields)


def json_schema(forms: Forms) -> str:
    schema = msgspec.json.schema(file_form(forms))
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


def read_claims(name: str, text: str, forms: Forms) -> Declared:
    # YAML 1.1 ends a line at these too, which no editor does.
    return _Reader(name, re.sub("[\x85\u2028\u2029]", " ", unix_lines(text)), forms).read()


def _form(name: str, doc: str, fields: list[Any]) -> type[Form]:
    return msgspec.defstruct(name, fields, bases=(Form,), namespace={"__doc__": doc}, kw_only=True)  # type: ignore[return-value]


class _Reader:
    def __init__(self, name: str, text: str, forms: Forms) -> None:
        self.name, self.text, self.lines, self.forms = name, text, text.split("\n"), forms
        try:
            self.raw = parse_yaml(text, strict=True)
        except UnreadableError as error:
            raise HarnesscheckError(f"{name}: {error}") from error

    def read(self) -> Declared:
        raw, form = {} if self.raw is None else self.raw, file_form(self.forms)
        version = raw.get("version") if isinstance(raw, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            self.fail(["version"], f"format version {version} needs a later harnesscheck")
        try:
            file: Any = msgspec.convert(raw, form)
        except msgspec.ValidationError as error:
            self.explain(str(error), form)
        roles = file.roles or DeclaredRoles()
        return Declared(
            tuple(self.claim(index, file.claims[index], at) for index, at in enumerate(self.places("claims"))),
            Roles(tuple(roles.held_out), tuple(roles.agent_visible)),
            tuple(
                Acknowledgement(each.rule, each.at, each.reason, at)
                for each, at in zip(file.acknowledged or (), self.places("acknowledged"), strict=True)
            ),
            frozenset(found[1] for text in _strings(raw) if (found := _PYTHON_FILE.fullmatch(text))),
            tuple(each for role in roles.__struct_fields__ for each in self.entries(role, getattr(roles, role))),
        )

    def claim(self, index: int, entry: Any, at: Evidence) -> Claim:
        keys: list[str | int] = ["claims", index]
        written, holder = self.raw["claims"][index], entry
        name = self.only_predicate(written, keys)
        if negated := name == "not":
            written, holder = written["not"], getattr(entry, "not")
            name = self.only_predicate(written, [*keys, "not"])
        text = f"{'not ' * negated}{name} {_in_one_line(written[name])}"
        says = (entry.says.file, entry.says.text) if entry.says else None
        return Claim(name, getattr(holder, name), negated, text, at, entry.record or "", says)

    def only_predicate(self, written: dict[str, Any], keys: Keys) -> str:
        names = [name for name in written if name not in ("record", "says")]
        if not names:
            self.fail(keys, f"the claim has no predicate. They are: {', '.join(self.forms)}, not")
        if names[1:]:
            self.fail([*keys, names[1]], f"a claim has one predicate: start another with `- {names[1]}:`")
        return names[0]

    def explain(self, message: str, form: type[Form]) -> NoReturn:
        problem, _, path = message.partition(" - at `$")
        keys = [int(index) if index else key for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", path)]
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
            known = _keys_at(msgspec.inspect.type_info(form), keys)
            kind = "predicate or key" if "exists" in known else "key"
            hint = did_you_mean(unknown[1].lower(), known) or f" Here they are: {', '.join(known)}."
            self.fail([*keys, unknown[1]], f"there is no {kind} `{unknown[1]}`.{hint}")
        subject = next((f"`{key}`" for key in reversed(keys) if isinstance(key, str)), "the file")
        if missing := re.fullmatch(r"Object missing required field (.*)", problem):
            self.fail(keys, f"{subject} needs {missing[1]}")
        self.fail(keys, f"{subject} is empty" if "matching regex" in problem else f"in {subject}: {problem}")

    def places(self, section: str) -> Iterator[Evidence]:
        """The lines of each entry of a top-level list."""
        root = yaml_node(self.text) if self.raw and self.raw.get(section) else None
        lists = [entries for key, entries in root.value if key.value == section] if root else []
        if root and not lists:
            self.fail([], f"write `{section}` at the top level, and not through a merge key")
        for entry in lists[0].value if lists else ():
            first, last = (
                entry.start_mark.line,
                max(each.start_mark.line for each in (entry, *(key for key, _ in entry.value))),
            )
            yield Evidence(self.name, first + 1, last + 1, excerpt="\n".join(self.lines[first : last + 1]))

    def entries(self, role: str, names: list[str]) -> list[tuple[str, Evidence]]:
        line = yaml_line(self.text, ["roles", role])
        return [(name, Evidence(self.name, line, line, "the role", self.lines[line - 1])) for name in names]

    def fail(self, keys: Keys, message: str) -> NoReturn:
        raise HarnesscheckError(f"{self.name}:{yaml_line(self.text, keys)}: {message}")


def _keys_at(info: Any, keys: Keys) -> list[str]:
    """The keys that the mapping at that place may have."""
    if isinstance(info, msgspec.inspect.UnionType):
        return [name for option in info.types for name in _keys_at(option, keys)]
    if isinstance(info, msgspec.inspect.ListType):
        return _keys_at(info.item_type, keys[1:]) if keys else []
    fields = {each.encode_name: each.type for each in getattr(info, "fields", ())}
    return _keys_at(fields.get(keys[0]), keys[1:]) if keys else list(fields)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _in_one_line(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_in_one_line(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(_in_one_line, value))}]" if isinstance(value, list) else " ".join(str(value).split())
