"""Keys that a loader looks up and the shipped YAML files spell differently."""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.steps import ANY, Keys, Step
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.handoffs import Mismatch, stands_for
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.sources.layout import standing
from harnesscheck.sources.yaml_keys import Key, key_names, keys_shown
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

_YAML = re.compile(r"\.ya?ml(\.(template|example|sample))?$")
_EFFORT = 3000  # one walk follows every setting in the file
_MOST_FILES = 200  # more than this are a data set's, and the shallowest show the format


def setting_mismatches(program: Program) -> Iterator[Mismatch]:
    for load in program.find("call", "safe_load", "full_load", "load"):
        if program.links.library_name(load).startswith(("yaml.", "ruamel.yaml.")) and settings_files(program):
            walk = downstream(program, load, derived=False, stop=lambda step: ANY in step.taken, effort=_EFFORT)
            reads = {
                step.taken: step.value
                for step in reversed([*walk])
                if step.value.op in ("item", "call") and _was_picked(step)
            }
            yield from _misspelt(program, {keys: read for keys, read in reads.items() if ANY not in keys})


def _was_picked(step: Step) -> bool:
    return step.previous is not None and step.taken != step.previous.taken


def _misspelt(program: Program, reads: dict[Keys, Value]) -> Iterator[Mismatch]:
    asked = {keys[-1] for keys in reads}
    # A file is this loader's if it has two of the keys that the loader asks for.
    files = {path: names for path, names in settings_files(program).items() if len(names & asked) > 1}
    for keys, read in reads.items():
        wanted = keys[-1]
        twins = {name for names in files.values() for name in names - asked if stands_for(program, name, wanted)}
        shown = [(path, key) for path in files for key in _keys_of(program, path, reads)] if twins else []
        if all(key.path != keys for _, key in shown):
            for path, key in [each for each in shown if each[1].path[:-1] == keys[:-1] and each[1].path[-1] in twins][
                :1
            ]:
                offer = Evidence(path, key.line, key.line, f"spells it `{key.path[-1]}`")
                yield Mismatch(read, wanted, key.path[-1], offer, path)


def _keys_of(program: Program, path: str, reads: dict[Keys, Value]) -> list[Key]:
    try:
        shown = keys_shown(program.snapshot.text(path))
    except UnreadableError:
        return []  # a template, usually
    return shown if sum(key.path in reads for key in shown) > 1 else []


@once
def settings_files(program: Program) -> dict[str, set[str]]:
    paths = (path for path in program.snapshot.paths if _YAML.search(path) and not path.startswith("."))
    named = [path for path in paths if standing(path) == "own" and ("/" not in path or mentions(path, CONFIG))]
    found = {}
    for path in sorted(named, key=lambda path: path.count("/"))[:_MOST_FILES]:
        try:
            found[path] = key_names(program.snapshot.text(path))
        except UnreadableError as error:
            program.unread[path] = str(error)
    return found
