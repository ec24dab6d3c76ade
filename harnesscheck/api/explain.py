"""Says what a rule means."""

from harnesscheck.rules.pages import Page, page_files, read_page
from harnesscheck.rules.selection import require_known


def explain(rule: str) -> Page:
    """The rule's page: its description, its fix and its examples."""
    files = page_files()
    require_known([rule], files)
    return read_page(files[rule])
