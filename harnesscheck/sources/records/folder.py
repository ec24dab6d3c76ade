"""Reads a record set: a flat folder of members, or one Markdown file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from harnesscheck.sources.records import syntax
from harnesscheck.sources.records.member import read_member, scalars
from harnesscheck.types.declared import CLAIMS_FILE
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.records import (
    MANIFEST,
    MEMBERS,
    VERIFICATION_MARK,
    Dialect,
    Line,
    Link,
    Member,
    Pin,
    Quote,
    Record,
    RecordSet,
)

LARGEST_MEMBER = 4 * 2**20
_SUFFIXES = (".md", ".markdown")
_BARE_PATH = re.compile(r"[\w./-]+\.[a-z]\w*(:[\d,-]+)?")
_HASH = re.compile(r"(sha256:)?[0-9a-f]{40,64}", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://[^\s`)]+")


def read_records(location: Path) -> RecordSet:
    members, unread = _read_members(location)
    claims = (location if location.is_dir() else location.parent) / CLAIMS_FILE
    if claims.is_symlink() or (claims.exists() and not claims.is_file()):
        raise HarnesscheckError(
            f"{claims} is a link or not a regular file, so it is not read: put the file itself there"
        )
    manifest, manifest_error = _read_manifest(location / MANIFEST)
    declared = [record for member in members.values() for record in member.records]
    dialect = _dialect(declared, members)
    lines = [line for member in members.values() for line in member.lines]
    register = tuple(
        line
        for line in lines
        if line.member == ("boundary.md" if "boundary.md" in members else "overview.md")
        and line.cells
        and syntax.SOURCE_ID.fullmatch(line.cells[0].strip("`"))
    )
    register = tuple(row for row in register if row.section.lower() == "source register") or register
    found = RecordSet(
        dialect=dialect,
        pin=_pin(members, register),
        members=members,
        records=_first_of_each(declared),
        quotes=tuple(quote for member in members.values() for quote in member.quotes),
        mentions=tuple(mention for member in members.values() for mention in member.mentions),
        links=tuple(link for member in members.values() for link in member.links),
        register=register,
        manifest=manifest,
        manifest_error=manifest_error,
    )
    if _HASH.fullmatch(pinned := found.pin.revision) and pinned != pinned.lower():
        raise HarnesscheckError(f"the records pin {pinned}: write the hash in lower case")
    if dialect == "plain":
        found = _with_files_as_records(found)
    if not (found.records or found.quotes or found.register):
        causes = "".join(f" {name}: {reason}." for name, reason in unread.items())
        raise HarnesscheckError(
            f"{location} has no records, attributed quotations or GitHub links at a commit to check.{causes}"
        )
    wanted = {name: reason for name, reason in _wanted(found) if name not in members}
    if location.is_dir():  # a verification of ours is there, though it is no input
        wanted = {name: reason for name, reason in wanted.items() if not (location / name).is_file()}
    return replace(found, unread=dict(sorted((wanted | unread).items())))


def is_our_verification(data: bytes) -> bool:
    return b"\n" + VERIFICATION_MARK.encode() in data


def link_destination(link: Link) -> tuple[str, str] | None:
    """The file and the fragment of a relative link."""
    if re.match(r"[A-Za-z][\w+.-]*:|//", link.target):
        return None
    file, _, fragment = unquote(link.target).partition("#")
    return file.removeprefix("./") or link.member, fragment


def _read_members(location: Path) -> tuple[dict[str, Member], dict[str, str]]:
    try:
        files = sorted(location.iterdir()) if location.is_dir() else [location]
        if not location.exists():
            raise HarnesscheckError(f"{location} does not exist")
    except OSError as error:
        raise HarnesscheckError(f"could not list {location}: {error.strerror}") from error
    members, unread = {}, {}
    for file in files:
        if file == location or file.suffix.lower() in _SUFFIXES:
            try:
                data = _read(file.resolve() if file == location else file)
                if not is_our_verification(data):
                    members[file.name] = read_member(file.name, data)
            except UnreadableError as error:
                unread[file.name] = str(error)
    return members, unread


def _read(file: Path) -> bytes:
    try:
        if file.is_symlink() or not file.is_file():
            raise UnreadableError("a symbolic link" if file.is_symlink() else "not a regular file")
        if file.stat().st_size > LARGEST_MEMBER:
            raise UnreadableError(f"larger than the limit of {LARGEST_MEMBER // 2**20} MiB")
        return file.read_bytes()
    except OSError as error:
        raise UnreadableError(error.strerror or "cannot be read") from error


def _read_manifest(file: Path) -> tuple[dict[str, str], str]:
    if not (file.exists() or file.is_symlink()):
        return {}, ""
    try:
        values = scalars(_read(file).decode("utf-8-sig", "replace"))
    except UnreadableError as error:
        return {}, str(error)
    entries = {key.removeprefix("members."): value for key, value in values.items() if key.startswith("members.")}
    return {key.removesuffix(".sha256"): value.lower() for key, value in entries.items()}, ""


def _first_of_each(records: Iterable[Record]) -> dict[str, Record]:
    first: dict[str, Record] = {}
    for record in records:
        first.setdefault(record.id, record)
    return first


def _dialect(records: list[Record], members: Mapping[str, Member]) -> Dialect:
    if not records:
        return "linked" if "boundary.md" in members and "run-id" in members["boundary.md"].front else "plain"
    labelled = sum(record.lines[0].text.strip("`") != record.id for record in records)
    return "bare" if 2 * labelled > len(records) else "linked"


def _pin(members: Mapping[str, Member], register: tuple[Line, ...]) -> Pin:
    fronts = [members[name].front for name in sorted(members, key=lambda name: name != "boundary.md")]
    for front in fronts:
        if front.get("source.revision"):
            return Pin(*(front.get(f"source.{key}", "") for key in ("kind", "identity", "revision", "sha256")))
    stated = [front["reviewed-boundary"] for front in fronts if front.get("reviewed-boundary")]
    addresses = [row.cells[2] for row in register if len(row.cells) > 3 and stated and stated[0] in row.cells[3]]
    addresses += [front.get("source-identity", "") for front in fronts]
    for line in (line for member in members.values() for line in member.lines):
        if syntax.answer_to("Repository", line.text):
            addresses.append(line.raw)
        elif syntax.answer_to("Reviewed commit", line.text) or syntax.answer_to("Reviewed revision", line.text):
            stated += syntax.COMMIT.findall(line.raw) or re.findall(r"\b[0-9a-f]{7,40}\b", line.text)
    citations = [quote.cited for member in members.values() for quote in member.quotes]
    citations += [link.cited for member in members.values() for link in member.links if link.cited]
    versions = Counter(cited.version for cited in citations if cited.version)
    revision = next(iter(stated or [version for version, _ in versions.most_common(1)]), "")
    linked = [each.repository for each in citations if syntax.same_commit(each.version, revision)]
    identity = next((found[0] for text in (*linked, *addresses) if (found := _ADDRESS.search(text))), "")
    if re.fullmatch(r"[0-9a-f]{7,40}", revision):
        return Pin("git", identity, revision)
    return Pin("directory" if revision.startswith("sha256:") else "capture", identity, revision) if revision else Pin()


def _with_files_as_records(found: RecordSet) -> RecordSet:
    """Plain Markdown declares nothing, so each file that it cites stands for a record, and each link for a quote."""
    linked = [Quote(link.member, link.line, "", None, link.cited) for link in found.links if link.cited]
    quoted = []
    for quote in found.quotes:  # an attribution that names no file is to a person or a paper
        bare = found.members[quote.member].raw[quote.line - 1].partition("---")[2].strip()
        cited = syntax.attribution(f"`{bare}`") if _BARE_PATH.fullmatch(bare) else quote.cited
        quoted += [replace(quote, cited=cited)] if cited.path else []
    quotes = sorted(
        (replace(quote, record=quote.cited.path) for quote in dict.fromkeys((*quoted, *linked))),
        key=lambda quote: (quote.member, quote.line),
    )
    records = _first_of_each(Record(quote.record, "", quote.member, quote.line, quote.line) for quote in quotes)
    return replace(found, records=records, quotes=tuple(quotes), links=())


def _wanted(found: RecordSet) -> Iterator[tuple[str, str]]:
    """The members that the set says it has."""
    if found.dialect == "plain":
        return
    cited = "cited, but not supplied"
    for link in found.links:
        if (destination := link_destination(link)) and destination[0] in MEMBERS:
            yield destination[0], cited
    for line in found.lines:
        if found.dialect == "bare":
            yield from ((syntax.home_of(name), cited) for name in syntax.RECORD_ID.findall(line.text))
        if not found.boundary and syntax.SOURCE_ID.search(line.text):
            yield "boundary.md", "holds the source register, but was not supplied"
    yield from ((name, "listed in the manifest, but not supplied") for name in found.manifest)
