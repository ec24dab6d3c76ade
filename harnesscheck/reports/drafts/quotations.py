"""Quotes a line of the source so that the quotation occurs exactly once."""

from harnesscheck.analyzer.quotes.locate import locate
from harnesscheck.analyzer.records.files import Files
from harnesscheck.reports.text import printable
from harnesscheck.types.records import Citation

# Lines before and after, in the order tried.
_EXTENTS = sorted(((above, below) for above in range(4) for below in range(5)), key=lambda each: (sum(each), each))


def quotation(files: Files, path: str, line: int) -> str:
    """Empty if the lines cannot be quoted. A range of lines is the last resort, since it goes stale as code moves."""
    text = files.text(path)
    if text is None or "`" in path or printable(path) != path or not _is_utf8(files, path):
        return ""
    lines = text.split("\n")
    tries = [(lines[max(0, line - 1 - above) : line + below], ()) for above, below in _EXTENTS]
    for quoted, ranges in [*tries, (lines[line - 1 : line], ((line, line),))]:
        if _is_quotable(quoted) and locate("\n".join(quoted), Citation(path, ranges), files).status == "found":
            # The indent makes it a code block, so the source's text stays text.
            body = "".join(f">     {each}".rstrip() + "\n" for each in _dedented(quoted))
            return f"{body}> --- `{path}{f':{line}' * bool(ranges)}`"
    return ""


def _is_quotable(lines: list[str]) -> bool:
    """A line that starts with dashes would be taken for the attribution."""
    bare = [each.strip().expandtabs() for each in lines]
    return bool(bare and bare[0] and bare[-1]) and all(printable(each) == each and each[:3] != "---" for each in bare)


def _dedented(lines: list[str]) -> list[str]:
    margin = min(len(each) - len(each.lstrip()) for each in lines if each.strip())
    return [each[margin:] for each in lines]


def _is_utf8(files: Files, path: str) -> bool:
    data = files.snapshot.read(path)
    return data.decode(errors="ignore").encode() == data
