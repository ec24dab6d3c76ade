"""Times bandit and every harnesscheck command in turn on copies of the given folders. Needs Linux for the memory."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

PYTHON = [sys.executable, "-P"]
BARE_PARSE = """
import ast, contextlib, pathlib
for file in pathlib.Path("tree").rglob("*.py"):
    with contextlib.suppress(SyntaxError, ValueError):
        ast.parse(file.read_bytes())
"""
# The name, the command line's arguments, and the API's call.
COMMANDS = [
    ("review, no cache", "review tree --no-cache", "review('tree', cache=False)"),
    ("review, one file edited", "review tree", "review('tree')"),
    ("review as HTML", "review tree --format html", "render(h.review('tree', with_graph=True), 'html')"),
    ("check", "check tree", "check('tree')"),
    ("check --since", "check tree --since HEAD", "check('tree', since='HEAD')"),
    ("graph", "graph tree --format json", "graph('tree')"),
    ("draft", "draft tree --rev HEAD -o out", "draft('tree', 'out', rev='HEAD')"),
    ("verify", "verify records --source tree", "verify('records', 'tree')"),
    ("drift", "drift records --source tree", "drift('records', 'tree')"),
    ("calibrate", "calibrate records --source tree", "calibrate('records', 'tree')"),
    ("explain", "explain fail-open", "explain('fail-open')"),
]


def resident(pid):
    """KiB in the process and its descendants, with shared pages counted once."""
    total = 0
    with suppress(OSError, IndexError):
        total = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(resident, children.read_text().split()))
    return total


class Bench:
    def __init__(self, source, folder):
        self.folder, tree = folder, folder / "tree"
        shutil.copytree(source, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        git = ["git", "-C", tree, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
        for arguments in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", "Snapshot"]):
            subprocess.run([*git, *arguments], check=True, capture_output=True)
        files = sorted(tree.rglob("*.py"), key=lambda file: (file.stat().st_size, file))
        self.lines, self.edited = sum(file.read_bytes().count(b"\n") for file in files), files[len(files) * 9 // 10]

    def run(self, command, *, watch=False):
        """Wall seconds or, with `watch`, peak MiB. Watching takes time, so the two are never one run."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        with self.edited.open("a") as file:
            file.write("\n# edited\n")
        environment = os.environ | {"HARNESSCHECK_CACHE": str(self.folder / "cache")}
        began, peak = time.perf_counter(), 0
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors
            )
            while watch and process.poll() is None:
                peak = max(peak, resident(process.pid))
                time.sleep(0.02)
            status, seconds = process.wait(), time.perf_counter() - began
            errors.seek(0)
            if b"Traceback" in (said := errors.read()) or status not in (0, 1, 3):
                sys.exit(f"{command} failed:\n{said.decode()}")
        return peak / 1024 if watch else seconds


def measure(bench, only, repeats):
    cli = [*PYTHON, "-m", "harnesscheck"]
    bench.run([*cli, "draft", "tree", "--rev", "HEAD", "-o", "records"])  # also fills the cache
    rows = {
        "bandit": [[*PYTHON, "-m", "bandit", "-q", "-r", "tree", "-f", "json"]],
        "ast.parse": [[*PYTHON, "-W", "ignore", "-c", BARE_PARSE]],
    }
    for name, arguments, call in COMMANDS:
        if any(text in name for text in only):
            rows[name] = [[*cli, *arguments.split()], [*PYTHON, "-c", f"import harnesscheck as h; h.{call}"]]
    # Each round runs everything once, so that a busy spell falls on all alike.
    rounds = [{name: [bench.run(each) for each in commands] for name, commands in rows.items()} for _ in range(repeats)]
    seconds = {name: [*map(statistics.median, zip(*(each[name] for each in rounds), strict=True))] for name in rows}
    print("| Command | Seconds | API seconds | bandit / this | this / parse | Peak MiB |\n|---|--:|--:|--:|--:|--:|")
    for name, (own, *api) in seconds.items():
        ratios = f"{seconds['bandit'][0] / own:.1f} | {own / seconds['ast.parse'][0]:.1f}"
        through_api = f"{api[0]:.2f}" if api else ""
        print(
            f"| {name} | {own:.2f} | {through_api} | {ratios} | {bench.run(rows[name][0], watch=True):.0f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="keep commands whose name contains one of these")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    for source in args.folders:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(source, Path(folder))
            print(f"\n{source.name}: {bench.lines:,} lines of Python, {os.cpu_count()} cores\n")
            measure(bench, args.only, args.repeats)


if __name__ == "__main__":
    main()
