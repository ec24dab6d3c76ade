"""What is put where the agent can read it."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.texts import paths, same_file, texts
from harnesscheck.analyzer.flow.upstream import kept, upstream
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.held_out import is_declared
from harnesscheck.analyzer.roles.solvers import runs_model
from harnesscheck.analyzer.roles.splits import lets_through, split_named, split_tested
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary.reuse import REMOVES
from harnesscheck.analyzer.vocabulary.splits import AGENT, EVERY_SPLIT, GOLD_FILE, TASK_FOLDER, TAUGHT, WORKSPACE
from harnesscheck.analyzer.vocabulary.words import mentions

_EFFORT = 80
_COPIES = frozenset(name.rpartition(".")[2] for name in libraries.COPIERS)


class Delivery(Struct, frozen=True, eq=False):
    """A copy into the agent's workspace, from outside it."""

    call: Value
    source: Value
    workspace: Value  # what shows that the destination is the agent's


@once
def deliveries(program: Program) -> list[Delivery]:
    found = []
    for call in program.find("call", *_COPIES):
        source, target = call.argument(0, "src"), call.argument(1, "dst")
        if source and target and program.links.library_name(call) in libraries.COPIERS:
            run = _run_in(program, target, call)
            workspace = agent_visible(program, target) or (target if run else None)
            found += [Delivery(call, source, workspace)] if workspace else []
    return found


def mounts(program: Program) -> Iterator[Delivery]:
    """A task's own folder that the agent's command runs in, or has mounted."""
    for run in processes(program):
        if mentions(run.scope.name, AGENT) or runs_model(program, run):
            options = (each for each in run.ancestors() if each.op == "template" and len(each.args) > 1)
            mounted = [each.args[0] for each in options if each.args[1].name.startswith(":/")]
            folders = (kept(each) or each if each.op == "call" else each for each in (*mounted, *run.labelled("cwd")))
            yield from (Delivery(run, each, each) for each in folders if mentions(name_of(each), TASK_FOLDER))


def agent_visible(program: Program, path: Value) -> Value | None:
    """The part of a path that puts it in a declared folder, or in one named as a workspace."""
    declared = program.roles.agent_visible
    if declared and any(is_declared(text, declared) for text in texts(program, path)):
        return path
    parts = (step.value for step in upstream(program, path, effort=_EFFORT) if not step.keys)
    return next((part for part in parts if part.op != "call" and mentions(part.name, WORKSPACE)), None)


def _run_in(program: Program, path: Value, after: Value) -> Value | None:
    """A later run of the agent that is given the folder which the path lies in."""
    folders = {each for each in path.ancestors() if each.op in ("bind", "param") and not each.is_self}
    for run in after.scope.find("call"):
        if run.index > after.index and runs_model(program, run):
            for label, given in zip(run.labels or [""] * len(run.args), run.args, strict=True):
                named = (each for each in (given, *given.args[1:2]) if each in folders)
                if any(mentions(f"{label} {each.name}", WORKSPACE | {"cwd", "work"}) for each in named):
                    return run
    return None


def left_for_agent(program: Program, write: Value, site: Value) -> Value | None:
    """The run of the agent, after `site`, in whose workspace the call writes or copies a file."""
    handles = (
        write.args[-1].ancestors()
        if write.name == "dump"
        else write.args[0].ancestors()
        if write.name == "write"
        else [write]
    )
    for path in (path for each in handles for mode, path in touches(program, each) if mode == "writes"):
        if run := _run_in(program, path, write):
            return run if site is write else site
        if agent_visible(program, path):
            later = (each for each in site.scope.find("call") if each.index > site.index)
            return next((each for each in later if runs_model(program, each)), None)
    return None


def delivered(program: Program, file: str) -> Iterator[tuple[Delivery, Value]]:
    """Each delivery of the file, with the value that names it."""
    name = posixpath.basename(file)
    for delivery in deliveries(program):
        if any(same_file(file, each) for each in paths(program, delivery.source)):
            parts = (step.value for step in upstream(program, delivery.source, effort=_EFFORT))
            yield (
                delivery,
                next((part for part in parts if part.op == "const" and part.name.endswith(name)), delivery.call),
            )


def answers_in(program: Program, delivery: Delivery) -> Value | None:
    """What names the answers among the files that are delivered: the source itself, or a file in that folder."""
    call, folder = delivery.call, spell(delivery.source)
    source = delivery.source.bare
    if mentions(f"{name_of(delivery.source)} {_last_part(source).name}", GOLD_FILE) and not mentions(
        call.scope.id, TAUGHT
    ):
        sites = [call, *(link.call for link in program.links.incoming(call.scope))]
        is_optional = any(
            arm.kind == "if" and arm.test and arm.test.op in ("param", "attr", "compare") for arm in call.conditions
        )
        has_run = any(
            each.index < site.index and runs_model(program, each) for site in sites for each in site.scope.find("call")
        )
        if not is_optional and not has_run and any(left_for_agent(program, call, site) for site in sites):
            return source
    is_mount = call.name not in _COPIES
    if not (is_mount or call.name == "copytree") or "ignore" in call.labels or call.scope.find("call", *REMOVES):
        return None
    for scope in call.scope.module.scopes:
        for path in (*scope.find("binary", "/"), *scope.find("call", "join", "Path")):
            parent, name = path.args[-2:] if len(path.args) > 1 else (path, path)
            is_output = is_mount and name.name.startswith(("answer.", "solution."))  # the agent writes there too
            if name.op == "const" and mentions(name.name, GOLD_FILE) and spell(parent) == folder and not is_output:
                return path
    return None


def _last_part(path: Value) -> Value:
    return path.args[-1] if path.args and path.name in ("/", "join", "Path") else path


def admits_held_out(program: Program, delivery: Delivery) -> tuple[Condition, object] | None:
    """A test of the split around the delivery, and a split other than train that gets past all such tests."""
    gates = [(arm, split) for arm in delivery.call.conditions if arm.test and (split := split_tested(arm.test))]
    if not gates:
        return None
    arm, split = gates[0]
    assert arm.test
    spelt = [
        *arm.test.ancestors(),
        *(end.value for end in upstream(program, split, derived=False, effort=_EFFORT).finish()),
    ]
    options = [each.const for each in spelt if each.op == "const"]
    if not any(isinstance(each, str) and split_named(each) for each in options):
        return None
    for option in options:
        is_held_out = option is None or option in EVERY_SPLIT or split_named(str(option)) in ("test", "holdout")
        if is_held_out and all(
            gate.test and lets_through(gate.test, option) is (gate.kind == "if") for gate, _ in gates
        ):
            return arm, option
    return None
