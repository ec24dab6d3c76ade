from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.checks import (
    failing_status,
    has_only_its_result,
    idle_guards,
    returning_checks,
    returning_steps,
    side_verdicts,
)
from harnesscheck.analyzer.roles.lost_verdicts import lost_verdicts
from harnesscheck.analyzer.roles.statuses import (
    command_words,
    graded_output,
    is_discarded,
    masked_commands,
    named_output_read_after,
    quiet_commands,
    result_read_after,
    sibling_with_status,
)
from harnesscheck.analyzer.roles.tautologies import tautologies
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.guarding import CHECKS, PREPARING, REPORTING, TESTING, TIDYING
from harnesscheck.analyzer.vocabulary.scores import SCORING
from harnesscheck.analyzer.vocabulary.verdicts import GATE_COMMAND
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit


@rule("ignored-verdict")
def ignored_verdict(program: Program) -> Iterator[Finding]:
    """A check's result or a command's exit status never reaches the outcome."""
    copies: dict[str, list[Finding]] = {}
    for find in (
        _constant_tests,
        _dropped_verdicts,
        _lost_verdicts,
        _side_fields,
        _dropped_statuses,
        _masked_statuses,
        _lost_exit_codes,
        _idle_guards,
    ):
        for finding in find(program):
            copies.setdefault(finding.message, []).append(finding)
    for first, *others in copies.values():
        again = [each.evidence[0].again("the same here") for each in others[:3]]
        yield replace(first, evidence=(*first.evidence, *again))


def _constant_tests(program: Program) -> Iterator[Finding]:
    for each in tautologies(program):
        yield limit(
            f"A test in `{each.test.scope.name}` can only come out one way: {each.reason}",
            each.test.at("does not depend on what is checked"),
            *each.evidence,
            withhold="that this check can fail.",
        )


def _dropped_verdicts(program: Program) -> Iterator[Finding]:
    steps = returning_steps(program)
    for check, failing in (steps | returning_checks(program)).items():
        for call in (link.call for link in program.links.incoming(check)):
            is_dropped = is_discarded(program, call) and call.name in (check.name, "to_thread")
            if not is_dropped or _is_tidying(call) or len(program.links.callees(call)) > 1:
                continue
            if check in steps or has_only_its_result(program, check, call):
                yield limit(
                    f"`{call.scope.name}` runs `{check.name}` and goes on whatever it returns",
                    call.at("the result is dropped"),
                    failing.at("reports a failure only by returning it"),
                    withhold=f"that what follows has passed `{check.name}`.",
                )


def _lost_verdicts(program: Program) -> Iterator[Finding]:
    for each in {each.sequel or each.place: each for each in lost_verdicts(program)}.values():
        yield limit(
            f"`{each.place.scope.name or each.place.scope.path}` {each.how}",
            each.place.at(each.note),
            *([each.sequel.at("runs either way")] if each.sequel else []),
            withhold="that a failure here changes the outcome.",
        )


def _side_fields(program: Program) -> Iterator[Finding]:
    for each in side_verdicts(program):
        entries = each.result.keywords
        yield limit(
            f"`{each.score}` is the same whether or not `{each.check.name}` passes",
            entries[each.score].bare.at(f"`{each.score}` is computed without the verdict"),
            each.check.at("gives the verdict"),
            each.result.at(f"only reports it, as `{each.key}`"),
            withhold=f"that a high `{each.score}` belongs to a valid solution.",
        )


def _dropped_statuses(program: Program) -> Iterator[Finding]:
    for command in (each for each in quiet_commands(program) if not _is_tidying(each)):
        name, dropped = command.scope.name, command.at("its exit status is never read")
        if is_discarded(program, command):
            yield from _unchecked_step(program, command)
        elif graded := graded_output(program, command):
            yield limit(
                f"When the command in `{name}` crashes, `{graded.scope.name}` scores whatever it printed",
                dropped,
                graded.at("takes the output"),
                withhold="that every score comes from a run that finished.",
            )
        elif sibling := sibling_with_status(command):
            yield limit(
                f"The reply of `{name}` does not say whether its command succeeded",
                dropped,
                sibling.at(f"`{sibling.scope.name}` reports a status"),
                withhold="that its callers can tell a failed command from a successful one.",
            )


def _masked_statuses(program: Program) -> Iterator[Finding]:
    for command, last, use in masked_commands(program):
        yield limit(
            f"`{command.scope.name or command.scope.path}` takes the exit status of `{last}` for its command's",
            command.at(f"the shell reports how `{last}` ended"),
            *([use.at("takes that for the command's status")] if use is not command else []),
            withhold="that a failure of this command is noticed.",
        )


def _unchecked_step(program: Program, command: Value) -> Iterator[Finding]:
    name, said = command.scope.name or command.scope.path, command_words(program, command)
    dropped = command.at("its exit status is never read")
    prepares = said >= {"git", "apply"} or (mentions(name, SCORING) and said & PREPARING)
    if prepares and not said & (TIDYING | {"true"}):  # `|| true` says that failing is expected
        yield limit(
            f"`{name}` goes on when a command that prepares the run has failed",
            dropped,
            withhold="that a failure after this is the candidate's.",
        )
    elif said & TESTING and not said & (PREPARING | REPORTING | {"version", "help"}) and "stdout" not in command.labels:
        yield limit(f"`{name}` runs the tests and goes on however they end", dropped, withhold="that the tests passed.")
    elif stale := result_read_after(program, command):
        read, write = stale
        yield limit(
            f"When {write.site.scope.path} fails, `{name}` goes on with whatever {read.file} held before",
            dropped,
            write.site.at("writes the file, if it gets this far"),
            read.site.at("reads it"),
            withhold=f"that {read.file} is from this run.",
        )
    elif mentions(name, SCORING | GATE_COMMAND) and (output := named_output_read_after(program, command)):
        yield limit(
            f"When its command fails, `{name}` goes on with whatever the output file held before",
            dropped,
            output.site.at("reads the file that the command was given"),
            withhold="that the file is from this run.",
        )


def _lost_exit_codes(program: Program) -> Iterator[Finding]:
    for script in (each for each in program.scopes_with("const", "__main__") if _is_gate_script(each)):
        for call in (each for each in script.find("call") if not each.users and each.when):
            for main in program.links.callees(call):
                if main.name == "main" and (status := failing_status(main)):
                    yield limit(
                        f"{script.path} exits with status 0 when `{main.name}` returns {status.const}",
                        call.at("the status is not passed to `sys.exit`"),
                        status.at("a failure"),
                        withhold="that this script's exit status shows a failure.",
                    )


def _idle_guards(program: Program) -> Iterator[Finding]:
    for guard, adoption in idle_guards(program):
        yield limit(
            f"Nothing calls the guard `{guard.name}`",
            guard.at("has no caller"),
            *([adoption.at("runs without it")] if adoption else []),
            withhold=f"that {guard.path} applies `{guard.name}`.",
        )


def _is_gate_script(scope: Scope) -> bool:
    """One whose exit status is its verdict."""
    return scope.kind == "module" and mentions(basename(scope.path), GATE_COMMAND | CHECKS)


def _is_tidying(call: Value) -> bool:
    return mentions(call.scope.name, TIDYING) or any(each.kind == "except" for each in call.conditions)
