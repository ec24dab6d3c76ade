"""Which code spans are paths or symbols, and whether the source has them."""

import builtins
import re
from collections.abc import Iterable

from harnesscheck.analyzer.quotes.inert import in_comment
from harnesscheck.analyzer.records.files import Files
from harnesscheck.types.records import Mention

_PATH = re.compile(r"(?:\./)?[\w.@+-]+(?:/[\w.@+\[\]-]+)*/?")
_CODE = "py|pyi|ipynb|sh|js|jsx|mjs|ts|tsx|go|rs|java|kt|rb|c|h|cc|cpp|cs|swift|php|lua|sql"
_DATA = "md|mdx|rst|txt|json|jsonl|ya?ml|toml|ini|cfg|csv|tsv|html|xml|lock|log|pkl|db|sqlite3?|npy|pt|env|j2|gz"
_CODE_FILE = re.compile(rf"\w\.({_CODE})$")
_FILE = re.compile(rf"\w\.({_CODE}|{_DATA})$")
_SYMBOL = re.compile(r"([A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*)(\(.*\)|\s*=.*)?")
_CONSTRUCTED = re.compile(r"[a-z0-9]_[a-z]|^_+[a-z]|[a-z0-9][A-Z]|[A-Z0-9]_[A-Z]")  # a name, and not a plain word
_FLAG = re.compile(r"--([a-z][\w-]+)(?:[= ].*)?")
# The words beside a name can say that it is not in the source.
_DISOWNED_BEFORE = re.compile(
    r"\b(no|not|never|without|lacks?|missing|absent|undefined|non-?existent|removed|former(ly)?|instead of|rather than"
    r"|external(ly)?|upstream|third-party|e\.g\.|such as|example|hypothetical|comment(ed|s)?)\b"
    r"(\W+(`[^`]*`|\w+)){0,4}\W*$",
    re.IGNORECASE,
)
_DISOWNED_AFTER = re.compile(
    r"(\W+(`[^`]*`|\w+)){0,6}?\W+(absent|missing|undefined|external|comment(ed|s)?"
    r"|(not|never|no longer) (exist|present|defined|shipped|tracked|supplied|found|implemented|in the))",
    re.IGNORECASE,
)


def is_path(text: str) -> bool:
    """A concrete relative path: no glob, placeholder, address or model name."""
    if not _PATH.fullmatch(text) or ".." in text:
        return False
    return text.endswith("/") or bool(_FILE.search(text))


def is_code_file(text: str) -> bool:
    return bool(_CODE_FILE.search(text))


def symbol_in(text: str) -> str:
    """The dotted name in `Runner.run()` or `limit=5`, or nothing."""
    found = None if is_path(text) else _SYMBOL.fullmatch(text)
    return found[1].replace("::", ".") if found else ""


def words_to_find(text: str) -> list[str]:
    """The names that the source must have if the span names something of its own."""
    if flag := _FLAG.fullmatch(text):
        return [flag[1]]
    parts = symbol_in(text.rpartition("::")[2] if is_path(text.partition("::")[0]) else text).split(".")
    called = parts[-1] if text.endswith(")") else ""
    return [
        part for part in parts if part and (_CONSTRUCTED.search(part) or part == called) and part not in vars(builtins)
    ]


def is_disowned(mention: Mention) -> bool:
    return bool(_DISOWNED_BEFORE.search(mention.before[-200:]) or _DISOWNED_AFTER.match(mention.after[:200]))


def absent_words(words: Iterable[str], files: Files, likely: Iterable[str]) -> set[str]:
    """Those that no file has, outside comments. The likely files are read first, and usually settle it."""
    absent = set(words)
    cited = ((path, files.text(path) or "") for path in likely)
    for texts in (cited, files.texts()):
        for path, text in texts if absent else ():
            absent -= {word for word in absent if word in path or _uses(word, path, text)}
            if not absent:
                break
    return absent


def _uses(word: str, path: str, text: str) -> bool:
    for spelling in {word, word.replace("-", "_")}:  # a flag can be made from a parameter's name
        for found in re.finditer(rf"(?<![^\W_]){re.escape(spelling)}(?!\w)", text) if spelling in text else ():
            # Most comments fill their line, which spares lexing the file.
            opens_with_hash = text[text.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip().startswith("# ")
            if not (is_code_file(path) and (opens_with_hash or in_comment(found.span(), path, text))):
                return True
    return False
