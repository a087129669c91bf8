"""What `prove` makes of statements as people really write them."""

import numpy
import pytest
import sympy
from sympy import Eq, Function, Identity, MatrixSymbol, Rational, Symbol, exp, log, sqrt

import covarify as cv

x, y = sympy.symbols("x y", real=True)
p = Symbol("p", positive=True)
n = Symbol("n", integer=True, positive=True)
A = MatrixSymbol("A", n, n)
v = MatrixSymbol("v", n, 1)


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (Eq(x / x, 1), "already `true`.*cv.equal"),
        (Eq(sqrt(x) ** 2, x), "already `true`"),
        (Eq(exp(log(x)), x), "already `true`"),
        (Eq(A * A.I, Identity(n)), "already `true`.*cv.inv"),
        (Eq(0.1 * p + 0.2 * p, 0.3 * p), "already `false`.*floats"),
        (Eq(A - A, 0), "ZeroMatrix"),
        (Eq(v, v.T), "shapes"),
        (x == y, "Python value False.*Eq"),
        (numpy.float64(1) > 0, "Python value True"),
        (x + y, "not a claim"),
        (Symbol("x", positive=True) > x, r"both named x.*positive.*real"),
        (Eq(sympy.zoo * x, y), "zoo"),
        (Eq(x + sympy.I, y, evaluate=False), "not a real number"),
        (Eq(sympy.Integral(x, x), y), "Integral.*doit"),
        (Eq(sympy.Product(x, (n, 1, sympy.oo)), y), "Product needs two finite ends"),
        (Eq(x + sympy.O(x**2), y), "cv.agree"),
        (sympy.Q.positive(x), "x > 0"),
        (Symbol("q", prime=True) > 3, "prime"),
        (Eq(Symbol("z", imaginary=True) ** 2, y), "everything is real"),
        (Eq(MatrixSymbol("B", n - 1, n - 1).T, MatrixSymbol("B", n - 1, n - 1)), "a size must"),
        (Eq(Function("f")(x), Function("f")(x, y)), "number of arguments"),
    ],
    ids=str,
)
def test_a_lost_or_unreadable_goal_names_its_cause(goal, message):
    with pytest.raises(cv.StatementError, match=message):
        cv.prove(goal)


def test_hypotheses_are_checked_like_goals():
    with pytest.raises(cv.StatementError, match=r"hypothesis 1 is the Python value True.*Ne"):
        cv.prove(x**2 > 0, given=[x != 0])
    with pytest.raises(cv.StatementError, match="hypothesis 2 is already `false`"):
        cv.prove(x**2 > 0, given=[x > 0, p < 0])
    assert cv.prove(x * p > 0, given=[p > 0, x > 0])
    assert cv.prove(x**2 > 0, given=x > 0)


def test_a_plain_symbol_is_real_and_keys_its_witness():
    z = Symbol("z")
    assert cv.prove(z**2 >= 0)
    assert dict(cv.prove(z**2 > 0).counterexample) == {z: 0}


def test_a_float_is_its_shortest_decimal():
    assert cv.prove(cv.equal(0.1 * x, x / 10))
    assert cv.prove(cv.equal(sympy.sympify(numpy.float32(0.1)) * x, x / 10))
    near_miss = cv.prove(cv.equal((0.1 + 0.2) * x, Rational(3, 10) * x))
    assert near_miss.status == "refuted"
    assert "Rational(3, 10)" in repr(near_miss)
    assert "Rational(1, 3)" in repr(cv.prove(cv.equal(p * (1 / 3), p / 3)))


def test_equal_checks_shapes_and_reads_zero():
    assert cv.prove(cv.equal(A * cv.pinv(A) * A - A, 0))
    with pytest.raises(cv.StatementError, match="transpose"):
        cv.equal(v, v.T)
    with pytest.raises(cv.StatementError, match=r"cv\.scalar"):
        cv.equal(v.T * v, 1)
    with pytest.raises(cv.StatementError, match="square"):
        cv.inv(v)


def test_a_step_in_a_hypothesis_does_not_rule_out_its_jump():
    assert cv.prove(x > 0, given=[sympy.Heaviside(x) > 0], timeout=60).status == "undecided"
    assert cv.prove(x > 0, given=[sympy.Heaviside(x, 1) > 0]).counterexample[x] == 0


def test_the_real_part_of_a_root_is_refused():
    with pytest.raises(cv.StatementError, match="everything is real"):
        cv.prove(x >= 0, given=[Eq(sympy.re(sqrt(x), evaluate=False), 0)])


def test_unknown_functions_of_one_name_stay_apart():
    first, second = (type("F", (Function,), {}) for _ in range(2))
    assert cv.prove(cv.equal(first(x), second(x))).status == "undecided"


def test_predicates_print():
    assert str(cv.symmetric(A)) == "symmetric(A)"
