import re
import textwrap

import pytest

import harnesscheck


@pytest.fixture
def findings_in_form(tree):
    """Reviews one reading of a form: a source, or several by path, with each change written `<<faulty|correct>>`.

    Where the code has a bar of its own, write `<<faulty||correct>>`.
    """

    def review(form, faulty, rules=None):
        def choose(change):
            fault, repair = change[1].split("||" if "||" in change[1] else "|", 1)
            return fault if faulty else repair

        sources = form if isinstance(form, dict) else {"harness.py": form}
        files = {path: re.sub(r"(?s)<<(.*?)>>", choose, textwrap.dedent(text)) for path, text in sources.items()}
        report = harnesscheck.review(tree(files), rules=rules)
        assert not report.coverage.skipped
        return report.findings

    return review
