import textwrap

import pytest

import harnesscheck


@pytest.fixture
def decide(tree):
    """The result of one claim, written in YAML, on some files. A lone string is `app.py`."""

    def run(claim, files):
        files = {"app.py": files} if isinstance(files, str) else files
        written = {path: textwrap.dedent(text) for path, text in files.items()}
        root = tree({**written, "harnesscheck.yaml": f"claims:\n  - {{{claim}}}\n"})
        (result,) = harnesscheck.review(root, rules=[], claims=root / "harnesscheck.yaml").claims
        return result

    return run
