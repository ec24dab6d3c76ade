"""Generated programs, which Python itself runs to say what the analysis should have found."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from harnesscheck.analyzer.flow.constants import UNKNOWN, is_definite, truth
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.sources.python import parse
from harnesscheck.sources.snapshot import MemorySnapshot

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

names = st.sampled_from("abc")
numbers = st.recursive(
    names | st.sampled_from("012"),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "and", "or", "==", "<"]), inner)
        | st.builds("({} if {} else {})".format, inner, inner, inner)
        | st.builds("(not {})".format, inner)
    ),
    max_leaves=4,
)


def indent(lines):
    return [f"    {line}" for line in lines]


def blocks(inner):
    compound = st.one_of(
        st.builds(lambda test, a, b: [f"if {test}:", *indent(a), "else:", *indent(b)], numbers, inner, inner),
        st.builds(lambda test, a: [f"if {test}:", *indent(a)], numbers, inner),
        st.builds(lambda a: ["for _ in items:", *indent(a)], inner),
        st.builds(
            lambda a, test, jump, b: ["for _ in items:", *indent([*a, f"if {test}: {jump}", *b])],
            *(inner, numbers, st.sampled_from(["break", "continue"]), inner),
        ),
        st.builds(lambda a, b: ["try:", *indent(a), "except KeyError:", *indent(b)], inner, inner),
    )
    return st.lists(compound | inner, min_size=1, max_size=3).map(lambda parts: [line for p in parts for line in p])


def programs(right_sides):
    assignments = st.builds(lambda name, value: [f"{name} = {value}"], names, right_sides)
    return st.recursive(assignments, blocks, max_leaves=8).map(
        lambda body: "\n".join(["def f(a, b, c, items):", *indent([*body, "return a"]), ""])
    )


def analysed(source):
    program = Program(MemorySnapshot({"m.py": source}), cache=False)
    return program, program.symbol("m.py::f")


def run(source, *arguments):
    namespace = {}
    exec(source, namespace)
    return namespace["f"](*arguments)


@seeded
@given(programs(numbers), st.tuples(*[st.integers(0, 2)] * 3), st.sampled_from([(), (0,), (0, 0)]))
def test_what_a_scenario_knows_is_what_python_computes(source, inputs, items):
    program, function = analysed(source)
    scenario = Scenario(program, function)
    for parameter, known in zip(function.parameters, (*inputs, items), strict=True):
        scenario.assume(parameter, known)
    known, actual = scenario.value(function.returns[-1]), run(source, *inputs, items)

    assert known is UNKNOWN or (known == actual if is_definite(known) else truth(known) == bool(actual))
    assert is_definite(known) or "for _" in source


copies = names | st.builds(
    str.format, st.sampled_from(["{{'k': {}, 'j': 0}}['k']", "({}, 0)[0]", "same({})", "[x for x in [{}]][0]"]), names
)


@seeded
@given(programs(copies), st.tuples(*[st.sampled_from([0, 1])] * 3), st.sampled_from([(), (0,), (0, 0)]))
def test_both_walks_find_the_input_that_python_returns(source, truths, items):
    class Marked(int):
        pass

    source += "def same(x):\n    return x\n"
    inputs = [Marked(each) for each in truths]
    returned = run(source, *inputs, items)
    program, function = analysed(source)
    origin, end = function.parameters[[id(each) for each in inputs].index(id(returned))], function.returns[-1]

    assert any(step.value is origin for step in upstream(program, end, derived=False))
    assert any(step.value is end for step in downstream(program, origin, derived=False))


gaps = st.sampled_from(["", " ", "\n", "\n\n    ", "  # note\n"])
newer = st.one_of(
    st.builds("type Alias[{}T] = list[{}T{}]".format, gaps, gaps, gaps),
    st.builds("def generic[{}T,{} *Ts]({}x: T): pass".format, gaps, gaps, gaps),
    st.builds("class Generic[T{}]({}): pass".format, gaps, gaps),
    st.builds('text = (f"a{{{}row["k"]{}}}\\n"{} "b")'.format, gaps, gaps, gaps),
    st.builds('text = t"""{}{{value}}{}"""'.format, gaps, gaps),
)


@settings(seeded, max_examples=40)
@given(st.lists(newer, min_size=1, max_size=4))
def test_rewriting_newer_syntax_keeps_line_numbers(statements):
    source = "".join(f"{statement}\nmarker = 0\n" for statement in statements)
    markers = [node.lineno for node in ast.walk(parse(source)) if getattr(node, "id", "") == "marker"]
    assert sorted(markers) == [number for number, line in enumerate(source.split("\n"), 1) if line == "marker = 0"]
