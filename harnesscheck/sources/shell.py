"""Commands whose failure a shell line throws away."""

import re

_MASKED_RUN = re.compile(
    r"(?<![\w.-])(pytest|unittest|tox|make|python3?|npm|cargo|go test|mvn|ruff|mypy|git apply|\w+\.sh)\b[^|;\n]*"
    r"(\|\|?|;)\s*(?P<last>tee|tail|head|cat|true|echo)\b[^|;&\n]*$"
)


def masking_stage(line: str) -> str:
    """`tee` in `pytest | tee log`: the stage whose status stands in for that of a test or a build."""
    masked = _MASKED_RUN.search(line.strip())
    return masked["last"] if masked and not re.search(r"pipefail|PIPESTATUS|set -\w*e|\$\?", line) else ""
