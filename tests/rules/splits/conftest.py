import re

import pytest

import harnesscheck

HARNESS = """
import functools, glob, hashlib, json, os, pickle, random, shutil, subprocess
import numpy as np
from pathlib import Path
from datasets import load_dataset
def ask(model, text):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": text}])
    return reply.choices[0].message.content
def complete(prompt, model="small"):
    return ask(model, prompt)
def solve(model,row,prompt=""):
    return ask(model,prompt+row["question"])==row["answer"]
def evaluate(model,rows,prompt=""):
    return sum(solve(model,r,prompt) for r in rows)/len(rows)
"""


@pytest.fixture
def findings(tree):
    """What one rule finds in a small harness with the given source added to it."""

    def review(rule, source):
        report = harnesscheck.review(tree({"harness.py": HARNESS + source}), rules=[rule])
        assert not report.coverage.skipped
        return report.findings

    return review


@pytest.fixture
def before_and_after(findings):
    """The number of findings with a source's `-` lines, and with its `+` lines instead."""

    def count(rule, patch):
        versions = (re.sub(rf"(?m)^(?:\{dropped}.*\n|[-+])", "", patch) for dropped in "+-")
        return tuple(len(findings(rule, source)) for source in versions)

    return count
