import pytest

import harnesscheck
from harnesscheck.rules.results.doc_drift import doc_drift

CLI = """
from typing import Annotated
import typer

app = typer.Typer()
Place = Annotated[str, typer.Option("--sandbox")]

@app.command()
def score(run_name: str = "a", dry: bool = False, place: Place = "local"): ...

@app.command("fit")
def train(steps: int = 10): ...
"""
CLICK = """
import click

def shared(function):
    return click.option("--seed")(function)

@click.command()
@shared
@click.option("--split", default="dev")
def main(split, seed): ...
"""
PARSER = "import argparse, sys\nparser = argparse.ArgumentParser()\nparser.add_argument('--split')\n"
FILES = {
    "pyproject.toml": '[tool.poetry.scripts]\nloop = "loop.cli:app"\n',
    ".gitignore": "out/\n",
    "loop/__init__.py": "def run(task, **options): ...\n",
    "loop/cli.py": CLI,
    "loop/single.py": CLICK,
    "strict.py": PARSER + "parser.parse_args()\n",
    "lenient.py": PARSER + "parser.parse_known_args()\n",
    "extended.py": PARSER + "import plugins\nplugins.add_to(parser)\nparser.parse_args()\n",
}


def drift(tree, page):
    report = harnesscheck.review(tree({**FILES, "README.md": page}), rules=[doc_drift])
    assert not report.coverage.skipped
    return [(finding.evidence[0].line, finding.message) for finding in report.findings]


@pytest.mark.parametrize(
    ("page", "line", "named"),
    [
        ("1. Run `loop score --name=x`.", 1, "`--name`"),
        ("```\n$ KEY=1 uv run loop score \\\n  --steps 3\n```", 3, "`--steps`"),
        ("\ufeffText\r\n\r\n```sh\r\npython -m loop.single --limit 3\r\n```\r\n", 4, "`--limit`"),
        ("```sh\npython loop/gone.py\n```", 2, "`loop/gone.py`"),
        ("```python\nfrom loop import start\n```", 2, "`start`"),
        ('=== "Fit"\n\n    ```sh\n    loop fit\n    ```\n\n    - `--steps`\n    - `--dry`\n', 8, "`--dry`"),
        ("```sh\nloop fit\n```\n\n| Flag | Default |\n|---|---|\n| `--steps` | 20 |\n", 7, "which is `10`"),
    ],
)
def test_drift_is_found_on_its_line(page, line, named, tree):
    [(found, message)] = drift(tree, page)
    assert (found, named in message) == (line, True), message


def test_what_the_source_accepts_is_quiet(tree):
    page = """
```sh
loop score --run-name x --no-dry --sandbox docker && docker run --rm image
python -m loop.single --seed 1 --split test
python strict.py --spl dev
python lenient.py --anything
python extended.py --anything
python -m pytest --lf
```

See [the report](out/report.md), [the code](loop/) and `[an example](gone.md)`.

```python
from loop import run
run("a", anything=1)
```
"""
    assert drift(tree, page) == []
