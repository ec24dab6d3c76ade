"""Small harnesses with a fault (the `-` lines) and with its repair (the `+` lines)."""

import pytest

from harnesscheck.rules.code.unseeded_split import unseeded_split

REPAIRS = {
    "torch random_split": """
import torch
from torch.utils.data import random_split
def make(ds):
-    train, val = random_split(ds, [0.8, 0.2])
+    train, val = random_split(ds, [0.8, 0.2], generator=torch.Generator().manual_seed(0))
    return train, val
""",
    "shard on listing": """
import os
def shard(task_dir, rank, world_size):
-    tasks = os.listdir(task_dir)
+    tasks = sorted(os.listdir(task_dir))
    return tasks[rank::world_size]
""",
    "optional seed never passed": """
import random
def split(rows, seed=None):
    rng = random.Random(seed)
    rng.shuffle(rows)
    train, test = rows[:80], rows[80:]
    return train, test
def main(rows, args):
-    return split(rows)
+    return split(rows, args.seed)
""",
}


@pytest.mark.parametrize("name", REPAIRS)
def test_fires_until_repaired(name, before_and_after):
    assert before_and_after(unseeded_split, REPAIRS[name]) == (1, 0)
