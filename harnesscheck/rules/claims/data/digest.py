"""digest"""

import hashlib
import json
import re
from typing import Any

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import UndecidedError
from harnesscheck.analyzer.results.stored import matching
from harnesscheck.rules.claims.data.selection import Selection, predicate, select
from harnesscheck.rules.claims.rulings import refuted, supported
from harnesscheck.sources.streams import file_digest, text_digest
from harnesscheck.types.claims import Ruling
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence


class Digest(Selection, forbid_unknown_fields=True, kw_only=True):
    """The SHA-256 of the file's bytes or, with a `query` or `table`, of the result as sorted, compact JSON.

    `sha256` is needed only if the sentence does not state the digest.
    """

    sha256: str | None = None


@predicate
def digest(program: Program, claim: Digest, says: Evidence | None) -> Ruling:
    stated = re.findall(r"\b[0-9a-f]{64}\b", (claim.sha256 or (says.excerpt if says else "")).lower())
    if len(stated) != 1:
        raise UndecidedError("the claim must state one SHA-256 digest of 64 digits, in its sentence or as `sha256`")
    paths = matching(program, claim.file)
    is_projection = claim.query or claim.table is not None
    digests = list(map(_sha256, _canonical(select(program, claim)[0]))) if is_projection else [_whole(program, paths)]
    where = Evidence(paths[0], 1, 1, f"has the digest {digests[0]}")
    if stated[0] in digests:
        return supported(f"the digest of {claim.file} is as stated", where)
    if not is_projection and stated[0] == text_digest(program.snapshot, paths[0]):
        return refuted(f"{claim.file} differs from the frozen file only in line ends or a byte-order mark", where)
    return refuted(f"the digest of {claim.file} is {digests[0]}, not {stated[0]}", where)


def _canonical(value: Any) -> list[bytes]:
    """Writers differ on whether they escape text outside ASCII."""
    try:
        texts = [json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=each) for each in (False, True)]
    except TypeError as error:
        raise UndecidedError("the projection has keys that are not all text, so it has no form as JSON") from error
    return [text.encode(errors="surrogatepass") for text in texts]


def _whole(program: Program, paths: list[str]) -> str:
    if len(paths) > 1:
        raise UndecidedError(f"the pattern matches {len(paths)} files: name one, or give a `query`")
    try:
        return file_digest(program.snapshot, paths[0])
    except UnreadableError as error:
        raise UndecidedError(f"{paths[0]} cannot be read: {error}") from error


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
