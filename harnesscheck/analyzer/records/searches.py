"""Repeats the literal searches behind an evidenced absence."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.files import Files
from harnesscheck.types.findings import Evidence
from harnesscheck.types.records import Mention

_SEARCHED = re.compile(r"\b(search\w*|quer(y|ies)|rg|grep\w*)\b", re.IGNORECASE)
_NOTHING = re.compile(
    r"\b((no|zero) (match(es)?|hits?|results?|occurrences?)|(found|returned) (nothing|none))\s*($|[,;] (so|which)\b)",
    re.I,
)
_LITERAL = re.compile(r"[\w .:/=-]{3,}")


class Search(Struct, frozen=True):
    query: Mention
    terms: tuple[str, ...]
    scope: tuple[str, ...]  # files and folders; empty for the whole source
    found_nothing: bool  # so the record says, without qualification


def searches(audit: Audit) -> Iterator[Search]:
    for name, record in audit.records.records.items():
        spans = audit.footings[name].spans if record.kind == "ABS" else []
        for span in spans:
            terms = tuple(span.text.split("|"))
            if _SEARCHED.search(span.before) and all(map(_LITERAL.fullmatch, terms)) and not _scope([span], audit):
                sentence = [each for each in spans if _sentence(each) == _sentence(span)]
                scope = _scope(sentence, audit) or _scope([each for each in spans if not each.source], audit)
                yield Search(span, terms, scope, bool(_NOTHING.search(span.after)))


def hits(search: Search, files: Files) -> list[Evidence]:
    return [
        Evidence(path, number, number, "matches", line)
        for path, text in files.small_texts.items()
        if not search.scope
        or any(path == each or (each.endswith("/") and path.startswith(each)) for each in search.scope)
        if any(term in text for term in search.terms)
        for number, line in enumerate(text.split("\n"), 1)
        if any(term in line for term in search.terms)
    ]


def _scope(spans: list[Mention], audit: Audit) -> tuple[str, ...]:
    return tuple(path for span in spans for path in audit.files.resolve(span.text))


def _sentence(span: Mention) -> str:
    return f"{span.before}`{span.text}`{span.after}"
