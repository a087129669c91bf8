"""What a replay says: the whole statement, and whether its conditions can hold."""

import json

import pytest
import sympy
from sympy import Function, Gt, MatrixSymbol, Symbol

import covarify as cv

x, y, n = sympy.symbols("x y n", real=True)
# Both replay under the kernel that wrote format 1.
NEVER_DEFINED = """{"format":1,"status":"conditional","goal":5,"hypotheses":[],"assumptions":[],
"conditions":[6],"steps":[["assume",[6],[]],["reciprocal",[0],[0]],["restate",[7],[0,1]]],
"terms":[["number",[],"0"],["number",[],"-1"],["power",[0,1]],["multiply",[0,2]],["number",[],"1"],
["equal",[3,4]],["unequal",[0,0]],["and",[6,5]]]}"""
ONE_POINT = """
{"format":1,"status":"proved","goal":11,"hypotheses":[13],"assumptions":[],
"steps":[["combine",[14],[]],["assume",[13],[]],["combine",[15,16,10],[1]],
["combine",[17,10,10,10,10],[0,2]],["combine",[18],[]],["restate",[19],[3,4]]],
"terms":[["variable",[],"x"],["variable",[],"y"],["number",[],"-1"],["number",[],
"2"],["power",[0,3]],["multiply",[2,4]],["number",[],"1/2"],["power",[5,6]],
["substitute",[0,1,7]],["derivative",[8,0]],["number",[],"1"],["equal",[9,10]],
["number",[],"0"],["equal",[0,12]],["greater_equal",[12,12]],["equal",[5,12]],
["multiply",[2,0]],["greater_equal",[5,12]],["equal",[10,10]],["and",[17,18]]]}"""


def test_a_conditional_certificate_carries_a_point():
    certificate = cv.prove("x/x = 1", given=["x < 1"]).certificate
    replayed = cv.replay(certificate)
    assert replayed.point.startswith("x = ") and not replayed.notes
    certificate["terms"].append(["number", [], "0"])
    certificate["instance"]["point"][0][1] = len(certificate["terms"]) - 1
    with pytest.raises(cv.InvalidCertificate, match="point does not meet"):
        cv.replay(certificate)


def test_a_conditional_certificate_without_a_point_says_so():
    replayed = cv.replay(json.loads(NEVER_DEFINED))
    assert (replayed.status, replayed.conditions) == ("conditional", ("0 ≠ 0",))
    assert "no point that meets the conditions" in repr(replayed)


def test_what_format_1_did_not_ask_of_a_derivative_becomes_a_condition():
    replayed = cv.replay(json.loads(ONE_POINT))
    assert (replayed.status, replayed.conditions) == ("conditional", ("-x² > 0",))
    with pytest.raises(cv.InvalidCertificate, match="not the goal"):
        cv.replay({**json.loads(ONE_POINT), "format": 2})


@pytest.mark.parametrize("name", ["f", "sin", "Abs", "f′"])
def test_a_functions_sign_is_printed_and_its_name_is_no_built_in(name):
    verdict = cv.prove(Gt(Function(name, positive=True)(x), 0, evaluate=False))
    shown = name if name == "f" else f"‹{name}›"
    expected = f"{shown}(x) > 0, where {shown}: smooth positive function"
    assert str(cv.replay(verdict.certificate).statement) == expected
    assert verdict.scope == f"any smooth positive {shown}"


def test_shapes_are_printed():
    A, B = (MatrixSymbol(name, 1, 1) for name in "AB")
    verdict = cv.prove(cv.equal(A * B, B * A))
    assert str(cv.replay(verdict.certificate).statement) == "A·B = B·A, where A, B: 1×1 matrix"
    assert "A, B: 1×1 matrix" in repr(verdict)
    unit = cv.prove(cv.equal(sympy.Trace(sympy.Identity(n)), n))
    assert str(unit.statement) == "tr(I[n×n]) = n"


def test_no_hypothesis_and_no_digit_is_left_out():
    given = [Symbol(f"x{index}") > 7**200 + index for index in range(30)]
    printed = str(cv.replay(cv.prove(given[-1], given=given).certificate).statement)
    assert all(f"x{index} > {7**200 + index}" in printed for index in range(30))


def test_the_witness_for_a_function_is_the_function_and_not_its_derivative():
    f = Function("f")
    tangent = f(x) + f(x).diff(x) * (y - x)
    verdict = cv.prove(f(y) <= tangent, given=[f(x).diff(x, 2) <= 0])
    assert "f(u) = " in repr(verdict) and "′(u)" not in repr(verdict) + verdict._repr_markdown_()


def test_a_point_that_the_kernel_cannot_confirm_is_noted():
    verdict = cv.prove(cv.equal(sympy.gamma(x) + x, x + sympy.gamma(x)))
    assert verdict.status == "conditional" and "no point that meets" in repr(verdict)
    assert cv.prove("y/y = 1", given=["atan(x) = 1"], timeout=60).status == "conditional"
