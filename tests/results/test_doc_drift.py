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
    "loop/api.py": "def fit(steps): ...\n",
    "loop/cli.py": CLI,
    "loop/single.py": CLICK,
    "strict.py": PARSER + "parser.parse_args()\n",
    "lenient.py": PARSER + "parser.parse_known_args()\n",
    "front.py": PARSER + "if sys.argv[1] == 'fit':\n    sys.exit(__import__('fit').main())\nparser.parse_args()\n",
    "save.py": "def save(n):\n    open(f'loop/run_{n}.json', 'w')\n    open('chart.png', 'wb')\n",
    "nested.py": PARSER + "import wiring\nall = parser.add_subparsers()\nwiring.fill(all)\nparser.parse_args()\n",
    "wiring.py": "import leaf\ndef fill(verbs):\n    leaf.fill(verbs)\n",
    "leaf.py": "def fill(verbs):\n    verbs.add_parser('fit').add_argument('--steps')\n",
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
        ("```sh\npython front.py score --anything\n```", 2, "`--anything`"),
        ("```sh\npython nested.py fit --epochs 1\n```", 2, "`--epochs`"),
        ("```sh\npython loop/gone.py\n```", 2, "`loop/gone.py`"),
        ("```sh\npython loop/short_example.py\n```", 2, "`loop/short_example.py`"),
        ("```python\nfrom loop.api import fit\nn = 1\nfit(\n    1,\n    n=n,\n)\n```", 6, "`n`"),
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
python front.py fit --anything
python nested.py fit --steps 1
python -m pytest --lf
```

```sh
cd ../upstream && python loop/theirs.py
```

Name the interpreter, as in `python loop/tool.py`. It draws [a chart](chart.png) of [a run](loop/run_1.json).

See [the report](out/report.md), [the code](loop/) and `[an example](gone.md)`.

```python
from loop import run
run("a", anything=1)
```
"""
    assert drift(tree, page) == []


STALE = "```sh\npython strict.py --gone\n```\n"
DANGLING = "See [the steps](steps.md).\n"


@pytest.mark.parametrize(
    ("pages", "count"),
    [
        ({"docs/usage.md": STALE}, 1),
        ({"docs/stage-2.md": STALE}, 0),
        ({"docs/stage-2.md": STALE, "README.md": "[Next](docs/stage-2.md)"}, 1),
        ({"docs/stage-2.md": STALE, "mkdocs.yml": ""}, 1),
        ({"docs/research-log/01.md": STALE, "mkdocs.yml": ""}, 0),
        ({"docs/2026-03-01-trial/README.md": STALE}, 0),
        ({"docs/usage.md": "> **Superseded** by the README.\n\n" + STALE}, 0),
        ({".agent/README.md": STALE}, 0),
        ({"loop/README.md": DANGLING}, 1),
        ({"loop/catalog/copied/SKILL.md": DANGLING}, 0),
        ({"LICENSE": "Ours", "loop/LICENSE": "Ours", "loop/README.md": STALE}, 1),
        ({"LICENSE": "Ours", "loop/LICENSE": "Theirs", "loop/README.md": STALE}, 0),
        ({"loop/README.md": "```\ngit clone URL\ncd judge\n```\n\n```\npython loop/gone.py\n```\n"}, 0),
        ({"loop/README.md": "```\ngit clone URL\ncd loop\n```\n\n```\npython loop/gone.py\n```\n"}, 1),
        ({"plugin/skills/loop/SKILL.md": STALE}, 1),
        ({"README.md": "[Run](loop/gone.py):\n\n```sh\npython loop/gone.py\n```\n"}, 1),
    ],
)
def test_only_pages_that_are_kept_up_count(pages, count, tree):
    assert len(harnesscheck.review(tree({**FILES, **pages}), rules=[doc_drift]).findings) == count


def test_the_evidence_shows_the_parser(tree):
    [finding] = harnesscheck.review(tree({**FILES, "README.md": STALE}), rules=[doc_drift]).findings
    assert "ArgumentParser()" in finding.evidence[1].excerpt
