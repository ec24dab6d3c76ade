"""Gives ruff's default warnings the shape of `review --format json`, so that score.py can score ruff too."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb")
    parser.add_argument("repository")
    parser.add_argument("--rev", required=True)
    args, _ = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", args.repository, "archive", args.rev, "*.py"])
        subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
        ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--exit-zero"]
        warnings = json.loads(subprocess.check_output([*ruff, "--output-format", "json", folder]))
        lines = sum(file.read_bytes().count(b"\n") for file in Path(folder).rglob("*.py") if file.is_file())
    limits = [
        {
            "rule": warning["code"] or "syntax",
            "evidence": [
                {
                    "path": os.path.relpath(warning["filename"], folder),
                    "line": warning["location"]["row"],
                    "end_line": warning["end_location"]["row"],
                }
            ],
        }
        for warning in warnings
    ]
    json.dump({"blockers": [], "limits": limits, "coverage": {"python_lines": lines}}, sys.stdout)


if __name__ == "__main__":
    main()
