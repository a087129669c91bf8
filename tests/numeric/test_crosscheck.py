import pytest
import sympy as sp
from sympy import Eq, Ne, Rational, Trace, exp, log, sqrt

import covarify as cv
from covarify.numeric.crosscheck.check import cross_check
from covarify.runner.results import Entry
from covarify.runner.run_claim import result_of
from covarify.symbolic.kernel.meaning import slot
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.verdicts.verdict import Finding, Status

a, b, c, x, y, k = sp.symbols("a b c x y k", real=True)
epsilon = sp.Symbol("epsilon", positive=True)
m, n, count = sp.symbols("m n count", integer=True, positive=True)
A, B, G, R = (sp.MatrixSymbol(name, n, n) for name in "ABGR")
P, H = sp.MatrixSymbol("P", m, n), sp.MatrixSymbol("H", m, m)
t, v, w = (sp.MatrixSymbol(name, n, 1) for name in "tvw")
f, g, h = map(sp.Function, "fgh")
pinv, equal = cv.pinv, cv.equal


def dot(left, right):
    return cv.scalar(left.T * right)


def check(goal, given=(), status=Status.PROVED, **fields):
    return cross_check(Finding(read_statement(goal, given).statement, status, "", **fields))


def point(values):
    reader = Reader()
    return {reader.read(key): reader.read(sp.sympify(value)) for key, value in values.items()}


def second_order_covariance(model, rate, step):
    """Equal Taylor polynomials in the charts θ and exp(rate·θ), at two inputs not collinear."""
    pulled = [model(u, exp(rate * k)) for u in (x, y)]
    first, second = (
        [sp.Subs(model(u, c).diff(c, order), c, exp(rate * k)) for u in (x, y)] for order in (1, 2)
    )
    return [
        *(
            equal(a * each.diff(k) + a**2 * each.diff(k, 2) / 2, step * one + step**2 * two / 2)
            for each, one, two in zip(pulled, first, second, strict=True)
        ),
        Ne(first[0] * second[1], first[1] * second[0]),
    ]


TRIVIAL = Eq(a, 0) & Eq(b, 0) & Eq(c, 0)
SYSTEM = [Eq(b, (a + a**2 / 2) * exp(k)), Eq(b**2, a**2 * exp(2 * k))]
SECOND_SYSTEM = [Eq(c, (2 * a + 2 * a**2) * exp(2 * k)), Eq(c**2, 4 * a**2 * exp(4 * k))]
FLOW = equal(w, (1 - exp(-2 * k)) * t)
PULLED_BACK = equal(P * pinv(P.T * H * P) * P.T, pinv(H))
CAUCHY = dot(v, w) ** 2 <= dot(v, pinv(G) * v) * dot(w, G * w)


def leaf(rate):
    return sp.Equivalent(Eq(dot(w - t, w - t), epsilon), Eq(dot(t, t), epsilon * exp(rate * k)))


TRUE = {
    "full rank": (PULLED_BACK, [cv.full_row_rank(P), cv.invertible(H)]),
    "a multiple root": (TRIVIAL, SYSTEM + SECOND_SYSTEM),
    "equal Taylor polynomials": (
        Eq(a, 0),
        second_order_covariance(g, 1, b) + second_order_covariance(h, 2, epsilon - 1),
    ),
    "a shifted multiple root": (Eq(x, Rational(1, 2)), [Eq(sp.expand((2 * x - 1) ** 4), 0)]),
    "iff": (leaf(4), [FLOW]),
    "a sphere": (dot(v, w) <= sqrt(dot(v, v)), [Eq(dot(w, w), 1)]),
    "a range": (CAUCHY, [cv.positive_semidefinite(G), equal(G * pinv(G) * v, v)]),
    "an isometry": (
        equal(dot(R * v, A * R * v), dot(v, A * v)),
        [cv.positive_definite(A), equal(R.T * A * R, A)],
    ),
    "orthogonal": (equal(R * R.T, sp.Identity(n)), [cv.orthogonal(R)]),
    "a chain": (equal(G, G.T), [equal(B * B.T, G), equal(B, A * R)]),
    "a narrow window": (x * y > 10**6, [x > 1000, x < Rational(1000001, 1000), y > x]),
    "integers": (Eq(sp.sin(sp.pi * x), 0), [Eq(x, count + 1)]),
    "large sizes": (Trace(A * A.T + sp.Identity(n)) >= 6, [n >= 6]),
    "cancellation": (Eq(sp.cosh(9 * x) ** 2 - sp.sinh(9 * x) ** 2, 1), []),
    "underflow": (sp.Gt(log(1 + exp(-exp(x))), 0, evaluate=False), []),
    "saturation": (sp.tanh(x) ** 2 + sp.erf(y) < 2, [x > 2, Eq(x, 9 * y)]),
    "a limit": (sp.erf(x) < 1 + y**2, []),
    "equal points": (Eq(f(x), f(y)), [Eq(x**3 + x, y**3 + y)]),
    "a derivative's domain": (x > 0, [Ne(sp.Derivative(log(x), x), 0)]),
    "an equation in a function": (f(x).diff(x) > 0, [Eq(f(x).diff(x), 1 + f(x) ** 2)]),
    "or": (Eq(x * y, 0), [Eq(x, 0) | Eq(y, 0)]),
}
FALSE = {
    "rank deficient": (PULLED_BACK, [cv.full_row_rank(P)]),
    "singular and semidefinite": (CAUCHY, [cv.positive_semidefinite(G)]),
    "one map": (Eq(a, 0), SYSTEM),
    "one map, in functions": (Eq(a, 0), second_order_covariance(g, 1, b)),
    "iff": (leaf(3), [FLOW]),
    "implies": (sp.Implies(Eq(x**2 + y**2, 7), Ne(x, y + 1)), []),
    "a small error": (Eq(exp(x) * exp(y), exp(x + y) * (1 + Rational(1, 10**6))), []),
    "an error below rounding": (Eq((x + 1) ** 2, x**2 + 2 * x + 1 + Rational(1, 10**30)), []),
    "size two": (equal(A * B, B * A), [cv.symmetric(A), cv.symmetric(B)]),
    "an isometry": (equal(R.T * R, sp.Identity(n)), [cv.invertible(A), equal(R.T * A * R, A)]),
    "a boundary": (x**2 > 9, [x >= 3]),
    "undefined": (Eq(log(x**2), 2 * log(x)), []),
    "a function": (Eq(sp.Derivative(f(x**2), x), x * sp.Subs(f(y).diff(y), y, x**2)), []),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_is_sampled_and_passes(name):
    result = check(*TRUE[name])
    assert (result.disagreement, result.reason) == (None, None)
    assert result.samples >= 20 and result.max_error < 1e-9


@pytest.mark.parametrize("name", FALSE)
def test_a_false_proof_meets_an_objection(name):
    assert check(*FALSE[name]).disagreement.startswith("at ")


def test_the_objection_is_readable_and_repeats():
    first, second = (check(x**2 > 9, [x >= 3]) for _ in range(2))
    assert first == second
    assert first.disagreement == "at x = 3: the goal is false (left 9, right 9, difference 0)"


def test_conditions_are_hypotheses():
    claim, conditions = Eq(log(x) * sp.Abs(y), log(x) * y), (Reader().read(y >= 0),)
    assert check(claim, status=Status.CONDITIONAL).disagreement
    result = check(claim, status=Status.CONDITIONAL, conditions=conditions)
    assert result.samples > 100 and not result.disagreement


def test_no_sample_gives_a_reason():
    assert "no point" in check(x > 5, [exp(x) < x]).reason
    assert "undecided" in check(x > 5, status=Status.UNDECIDED).reason
    assert "airyai" in check(sp.airyai(x) < 1).reason


def test_the_instance_is_the_last_resort():
    given, instance = [log(log(x)) > 7], point({x: sp.Integer(10) ** 500})
    assert check(x > 1, given, instance=instance).samples == 1
    assert check(x < 1, given, instance=instance).disagreement


@pytest.mark.parametrize(
    ("goal", "values"),
    [
        (log(log(x)) < 7, {x: sp.Integer(10) ** 500}),
        (exp(x) >= 1 + x + Rational(1, 10**30), {x: 0}),
        (x**2 > 2, {x: sqrt(2)}),
        (equal(A * pinv(A), sp.Identity(n)), {n: 2, A: sp.Matrix([[1, 3], [2, 6]]) / 7}),
    ],
)
def test_a_counterexample_is_confirmed(goal, values):
    result = check(goal, status=Status.REFUTED, witness=point(values))
    assert (result.samples, result.disagreement) == (1, None)


def test_a_function_as_counterexample():
    goal = Eq(f(x).diff(x, 2), 0)
    for power, objects in ((2, False), (1, True)):
        witness = {**point({x: 1}), "f": slot(0) ** power}
        assert bool(check(goal, status=Status.REFUTED, witness=witness).disagreement) == objects


@pytest.mark.parametrize(
    ("goal", "given", "message"),
    [
        (Eq(x**2, 2), [], "the goal holds"),
        (x < 0, [x > 2], "x > 2 does not hold"),
        (1 / (x**2 - 2) > 0, [], "undefined"),
    ],
)
def test_a_false_counterexample_meets_an_objection(goal, given, message):
    assert message in check(goal, given, Status.REFUTED, witness=point({x: sqrt(2)})).disagreement


def test_a_variable_solved_for_by_dividing_by_zero_is_no_disagreement():
    a, b, u, v = sp.symbols("theta1 theta2 v1 v2", real=True)
    slope = b * u + a * v
    kernel = sp.And(cv.equal(b * slope, 0), cv.equal(a * slope, 0))
    verdict = cv.prove(sp.Equivalent(kernel, cv.equal(slope, 0)))
    result = result_of(Entry("kernel", "", "proved"), verdict)
    assert result.passed, result.problems
    assert result.cross_check.samples >= 50
