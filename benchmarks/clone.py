"""Clones the repositories of the fault list, for score.py. Nothing in them is run."""

import argparse
import json
import subprocess
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", type=Path, help="the folder to clone into")
    parser.add_argument("--host", default="https://github.com")
    parser.add_argument("--only", default="", help="keep repositories whose name contains this")
    args = parser.parse_args()

    lines = Path(__file__).with_name("faults.jsonl").read_text("utf-8").splitlines()
    for repo in sorted({json.loads(line)["repo"] for line in lines}):
        folder = args.repos / repo.replace("/", "+")
        if args.only in repo and not folder.exists():
            # A mirror has the commits of pull requests too, which some faults are pinned to.
            subprocess.run(["git", "clone", "--mirror", f"{args.host}/{repo}", folder], check=True)


if __name__ == "__main__":
    main()
