"""Says what a value is, in the harness's own names."""

from harnesscheck.analyzer.values import Value

_LONGEST = 60
_VARIABLES = ("bind", "update", "merge", "param", "name")
_BRACKETS = {"list": "[]", "tuple": "()", "set": "{}", "dict": "{}"}


def spell(value: Value, depth: int = 3) -> str:
    """Close to the source text, shortened. Equal spellings in one scope almost always mean the same thing."""
    text = _spell(value, depth)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."


def _spell(value: Value, depth: int) -> str:
    op, args = value.op, value.args
    if op in _VARIABLES or (op in ("choice", "unknown") and value.name):
        return value.name
    if op == "const":
        return (
            f'"{value.const}"' if isinstance(value.const, str) and value.const.isprintable() else _literal(value.const)
        )
    if depth < -20 or (depth < 0 and op != "attr"):
        return "..."
    parts = [_spell(operand, depth - 1) for operand in args[:5]]
    match op:
        case "attr" | "setattr":
            return f"{parts[0]}.{value.name}"
        case "item" | "setitem":
            return f"{parts[0]}[{parts[1]}]"
        case "call":
            labels = value.labels or ("",) * len(args)
            given = [f"{label}={part}" if label else part for label, part in zip(labels, parts, strict=False)][1:]
            return f"{parts[0]}{f'.{value.name}' if value.const else ''}({', '.join(given)})"
        case "binary" | "compare":
            return f" {value.name} ".join(parts)
        case "and" | "or":
            return f" {op} ".join(parts)
        case "not" | "unary":
            return f"{value.name or 'not '}{parts[0]}"
        case "choice":
            return f"{parts[1]} if {parts[0]} else {parts[2]}"
        case "list" | "tuple" | "set" | "dict":
            inside = "..." if op == "dict" and args else ", ".join(parts)
            return _BRACKETS[op][0] + inside + _BRACKETS[op][1]
        case "comp":
            return f"[{parts[0]} for ... in {parts[1]}]"
        case "return" | "yield" | "element" | "part" | "test":
            return parts[0]
    return "..."


def _literal(constant: object) -> str:
    return "..." if isinstance(constant, int) and constant.bit_length() > 200 else repr(constant)


def name_of(value: Value) -> str:
    """The last name in a variable, an attribute, a key or a call: `score` for `row["score"]`."""
    if value.op == "call" and (lookup := value.lookup):
        return lookup[1]
    return "" if value.op in ("const", "binary", "compare", "unary", "comp", "test", "return") else value.name


def names_given(value: Value) -> list[str]:
    """The names that the value is put under in its own scope: variables, attributes, keys and keywords."""
    names = []
    for user in value.users:
        if user.op in ("bind", "setattr", "setitem") and user.args[-1] is value:
            names.append(user.name)
        elif user.op in ("call", "dict"):
            names += [label for label, operand in user.keywords.items() if operand is value and label != "**"]
        elif user.op == "choice" and not user.name and user.args[0] is not value:
            names += names_given(user)
    return names


def place(value: Value) -> tuple[object, ...]:
    """Equal for two reads of one variable, or of one chain of attributes and keys from it."""
    keys: list[object] = []
    while (lookup := (value := value.bare).lookup) and (lookup[1] or value.op == "item"):
        keys.append(lookup[1] or (value.args[1].const if value.args[1].op == "const" else value.args[1].bare))
        value = lookup[0]
    return (value, *reversed(keys))
