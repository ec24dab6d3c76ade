"""Suggestions for a name that matches nothing."""

from collections.abc import Collection
from difflib import get_close_matches


def did_you_mean(name: str, known: Collection[str]) -> str:
    """A sentence to append to an error, with its leading space, or nothing."""
    endings = sorted(
        (each for each in known if each.lower().endswith(name.lower())), key=lambda each: (len(each), each)
    )
    close = endings[:3] or get_close_matches(name, sorted(known), cutoff=0.7)
    return f" Did you mean {' or '.join(f'`{each}`' for each in close)}?" if close else ""
