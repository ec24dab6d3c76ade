"""Words for checks and for what they conclude."""

from harnesscheck.analyzer.vocabulary.words import terms

# A function or class that decides whether something passes.
GUARD = terms(
    "gate gates gating guard guards guardrail judge grade grader verdict verify verifier verification admit approve "
    "approval authorize authorise enforce audit violations violation leak leakage contamination integrity tamper "
    "readiness preflight"
)
# One whose very job is the harness's pass or fail.
GATE = terms("gate gates gating judge grade regression regressions")
# One that may: most of these look after inputs or machinery, and not the harness's conclusions.
CHECK = terms(
    "check checks checker validate validator validation ensure evaluate eval score scorer assess review probe"
)

# Names whose truth is a pass. The first kind says so wherever it stands.
CONCLUSIVE = terms("passed passes pass approved accepted accept admitted correct verified compliant promote confirmed")
FAVOURABLE = terms(
    "ok valid safe allowed clean ready healthy success successful succeeded match matches matched resolved satisfied "
    "solved"
)
# Names whose truth, or whose having members, is a failure.
DAMNING = terms(
    "violations violation failures regressions regressed regression leaks leaked leak rejected blocked cheated "
    "cheating tampered contaminated hacked hacking tripwire jailbreak toxic harmful malicious hallucinated"
)
UNFAVOURABLE = terms(
    "errors issues problems findings failed fails failure mismatches offenders unsafe invalid incorrect "
    "flagged denied broken forbidden dangerous suspicious"
)
# Names that hold a word or a member of an enum.
RULING = terms("verdict decision outcome status judgement judgment grade result action")

PASSING = terms(
    "pass passed passing accept accepted approve approved allow allowed correct keep promote confirmed resolved "
    "safe clean"
)
FAILING = terms(
    "fail failed failure reject rejected deny denied block blocked incorrect error errored invalid unsafe abort "
    "unknown inconclusive unresolved not no skipped skip"
)

# How a result object is made: `Result.ok()`, `PermissionResultAllow()`, `FailResult(...)`.
MAKES_A_RESULT = terms(
    "pass passed passing allow allowed approve accept ok success fail failed failure deny block reject"
)

# A script whose exit status is a gate.
GATE_COMMAND = terms("gate gates gating guard verify regression regressions leak leakage threshold thresholds")
# Something that does the checking, so that without it nothing is checked.
CHECKER = terms("judge grader verifier validator checker guard guardrail verdict judgement judgment")
# What a check has to fetch before it can judge.
NEEDED = terms("reply response completion client llm baseline expected")
# A measure of which less is better, so that zero passes any tolerance.
DISTANCE = terms("dist distance error err delta diff difference deviation drift gap loss divergence regression drop")
# What a check holds under a ceiling, so that zero passes it.
HARM = terms("risk toxicity hallucination bias cost spend severity")
# The mark that a candidate has to reach, so that zero admits any.
FLOOR = terms("baseline threshold floor incumbent")
# Switches by which a user asks for no check.
OPT_OUT = terms("no skip disable disabled without bypass")
FIRST_WORD_OF_A_CHECK = terms("check validate verify guard enforce audit")
# A check of these is a probe of the machine, and not a verdict on anyone's work.
MACHINERY = terms(
    "gpu cuda docker container image install installed installation connection connectivity port dependency "
    "dependencies version update updates server ssl tls disk memory network"
)
# Collections of what is to be checked. With none of them, a pass says nothing.
CHECKLIST = terms(
    "checks criteria assertions asserts expectations tests cases testcases probes validators verifiers evaluators "
    "graders judges scorers verdicts rubric rubrics"
)
# Verdicts that say that something was seen to be so, where an empty list of errors says only that nothing was seen.
ASSERTIONS = terms("passed pass ready verified correct resolved solved approved accepted healthy")
# A yes-or-no function with one of these in its name vouches for something when it says yes.
VOUCHING = terms(
    "safe allowed allows permits permitted authorized clean valid acceptable eligible within satisfies meets holds "
    "passes passed ok correct equivalent equiv grounded faithful confirm approve accept admit improves improved"
)
# Those that clear something of doing harm or of being wrong, where `valid` and `ok` can be about anything.
CLEARANCE = terms("safe clean permitted authorized grounded faithful equivalent equiv flagged")
# What a guard holds things to.
REQUIREMENTS = terms(
    "thresholds floors minimums limits required requirements expected criteria constraints protected checks gates"
)
# A yes-or-no function with one of these asks what to do or what is there, and not whether something is good.
ASKS_OTHERWISE = terms("should needs need requires has contains exists enabled")
# Collections of what a run or a judge has produced. With none of them, nothing was seen to pass.
OBSERVED = terms(
    "results outcomes statuses scores marks grades judgements judgments evaluations rewards trials claims "
    "scored graded judged"
)
# Exceptions by which a guard says no.
REFUSALS = ("PermissionError", "Forbidden", "Unauthorized", "AuthorizationError", "AccessDenied")
# What a gate runs.
SUITE = terms("tasks tests cases testcases suite")
# Counts in a test report: of what went wrong.
FAILURE_COUNTS = terms("failed failures fails fail")
# Parts of a score that are taken to be 1 when there is nothing to count.
ONE_BY_CONVENTION = terms("precision recall")
