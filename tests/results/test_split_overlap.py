import json

import harnesscheck
from harnesscheck.rules.results.split_overlap import split_overlap


def one_copy_in(size):
    return json.dumps({"train": ["task-0"], "test": [f"task-{n}" for n in range(size)]})


def test_a_slight_overlap_is_told_with_the_worst_and_a_negligible_one_not_at_all(tree):
    files = {f"{size}/split.json": one_copy_in(size) for size in (10, 20, 200, 2000)}
    findings = harnesscheck.review(tree(files), rules=[split_overlap]).findings
    assert [{step.path.partition("/")[0] for step in each.evidence} for each in findings] == [{"10", "200"}, {"20"}]
