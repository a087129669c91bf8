"""Forged proofs about products, means, recurrences, "for all" and classes of function.

Each row is a true statement at one value of a parameter, and a false one at another.
"""

import pytest
import sympy as sp
from sympy import Rational, exp, log

import covarify as cv
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.statements.from_sympy import Reader

from .test_crosscheck import check

n, T = sp.symbols("n T", integer=True, positive=True)
i, t = sp.symbols("i t", integer=True)
k = sp.Symbol("k", integer=True, nonnegative=True)
a, b, s, u, z = sp.symbols("a b s u z", real=True)
L, mu, eta, sigma, r = sp.symbols("L mu eta sigma r", positive=True)
y, v, best, noise = (sp.MatrixSymbol(name, n, 1) for name in ("y", "v", "best", "noise"))
A = sp.MatrixSymbol("A", n, n)
f, e, p, x, g = *map(cv.function, "fep"), cv.function("x", n, 1), cv.function("g", n, 1)
h, equal, mean, forall, norm = sp.Function("h"), cv.equal, cv.mean, cv.forall, cv.norm
CONVEX, SMOOTH = cv.convex(f(y), y), cv.lipschitz_gradient(f(y), y, L)
LEAST, STEPS = forall(y, f(best) <= f(y)), (t, 0, T - 1)
DESCENT = forall(STEPS, equal(x(t + 1), x(t) - f.grad(x(t)) / L))
GAP, DISTANCE = f(x(T)) - f(best), norm(x(0) - best) ** 2
ACTIONS, SLOPE = (i, 1, T), cv.diff(log(p(i, u)), u)
UNBIASED = forall(y, equal(mean(g(y, z), z), f.grad(y)))
VARIANCE = forall(y, mean(norm(g(y, z) - f.grad(y)) ** 2, z) <= sigma**2)
SGD = [
    forall(z, equal(x(0, z), v)),
    forall([STEPS, z], equal(x(t + 1, z), x(t, z) - eta * g(t, z))),
    forall(STEPS, equal(mean(cv.dot(g(t, z) - f.grad(x(t, z)), x(t, z) - best), z), 0)),
    forall(STEPS, mean(norm(g(t, z)) ** 2, z) <= sigma**2),
]

ROWS = {
    "a product": (lambda c: (equal(cv.product(1 + 1 / i, (i, 1, k)), k + c), []), 1, 2),
    "a product's slope": (
        lambda c: (equal(cv.diff(cv.product(a * u - i, (i, 0, 2)), u, at=0), c * a), []),
        *(2, 0),
    ),
    "a variance": (
        lambda c: (equal(mean((z - mean(z, z)) ** 2, z), mean(z**2, z) + c * mean(z, z) ** 2), []),
        *(-1, 1),
    ),
    "signed weights": (lambda take: (take(z**2, z) >= 0, []), mean, cv.integral),
    "a joint measure": (
        lambda c: (equal(mean(s * z, c[0]), mean(s, c[1]) * z), []),
        *((s, s), ((s, z), (s, z))),
    ),
    "atoms within assumptions": (lambda c: (mean(c, c) > 0, []), r, z),
    "a linear flow": (
        lambda c: (
            equal(norm(x(r) - best), norm(x(0) - best) * exp(-c * r)),
            [forall(u, equal(cv.diff(x(u), u), 2 * (best - x(u))))],
        ),
        *(2, 3),
    ),
    "a flow down a squared norm, from a given start": (
        lambda c: (
            equal(x(r), best + exp(-c * r) * (A * v - best)),
            [
                equal(x(0), A * v),
                forall(u, equal(cv.diff(x(u), u), -cv.grad(norm(y - best) ** 2, y, at=x(u)))),
            ],
        ),
        *(2, 3),
    ),
    "a gradient flow": (
        lambda c: (c * f(x(r)) <= c * f(x(0)), [forall(u, equal(cv.diff(x(u), u), -f.grad(x(u))))]),
        *(1, -1),
    ),
    "a coupled flow": (
        lambda c: (
            equal(e(r) ** 2 + c * p(r) ** 2, e(0) ** 2 + c * p(0) ** 2),
            [forall(u, equal(cv.diff(e(u), u), p(u))), forall(s, equal(-e(s), cv.diff(p(s), s)))],
        ),
        *(1, 2),
    ),
    "a recurrence": (
        lambda c: (
            equal(e(T), a**T * e(0) + cv.sum(a ** (T - 1 - i) * i, (i, 0, T - 1))),
            [a > 0, forall(STEPS, equal(e(t + 1), a * e(t) + t + c))],
        ),
        *(0, 1),
    ),
    "a rate": (
        lambda c: (L * DISTANCE / (4 * T + c) >= GAP, [CONVEX, SMOOTH, LEAST, DESCENT]),
        *(2, 3),
    ),
    "a rate without convexity": (
        lambda c: (GAP <= L * DISTANCE / (2 * T), [*c, SMOOTH, LEAST, DESCENT]),
        *([CONVEX], []),
    ),
    "a linear rate": (
        lambda c: (
            norm(x(T) - best) <= (1 - mu / L) ** (c * T) * norm(x(0) - best),
            [cv.strongly_convex(f(y), y, mu), SMOOTH, LEAST, DESCENT, mu < L],
        ),
        *(1, 2),
    ),
    "a bounded gradient": (
        lambda c: (
            f(v) - f(best) <= c * L * norm(v - best),
            [LEAST, forall(y, norm(f.grad(y)) <= L)],
        ),
        *(1, Rational(1, 2)),
    ),
    "a Lipschitz function of a number": (
        lambda c: (h(a) - h(b) <= c * abs(a - b), [cv.lipschitz(h(u), u, 3)]),
        *(3, 2),
    ),
    "a step of SGD": (
        lambda c: (
            mean(f(v - g(v, z) / L), z) <= f(v) - (norm(f.grad(v)) ** 2 - c * sigma**2) / (2 * L),
            [SMOOTH, UNBIASED, VARIANCE],
        ),
        *(1, -1),
    ),
    "a rate of SGD": (
        lambda c: (
            cv.sum(mean(f(x(t, z)), z) - f(best), STEPS) / T
            <= norm(v - best) ** 2 / (2 * eta * T) + c * eta * sigma**2 / 2,
            [CONVEX, LEAST, *SGD],
        ),
        *(1, 0),
    ),
    "a minimiser": (lambda c: (sp.Implies(LEAST, equal(f.grad(c), 0 * v)), []), best, v),
    "the minimiser of a mean": (
        lambda c: (
            equal(a, c * mean(z, z)),
            [forall(u, mean((z - a) ** 2, z) <= mean((z - u) ** 2, z))],
        ),
        *(1, 2),
    ),
    "a quadratic form": (
        lambda c: (sp.Trace(A) >= c, [forall(y, cv.dot(y, A * y) >= norm(y) ** 2)]),
        *(n, n + 1),
    ),
    "a function given everywhere": (
        lambda c: (equal(h(a).diff(a), c * h(a)), [forall(u, equal(h(u), exp(2 * u)))]),
        *(2, 1),
    ),
    "a definition that divides": (
        lambda c: (equal(h(a) * e(0), c * a), [forall(u, equal(h(u), u / e(0)))]),
        *(1, 2),
    ),
    "probabilities": (
        lambda c: (
            equal(cv.sum(c * p(i, u) * SLOPE, ACTIONS), 0),
            [forall([ACTIONS, u], p(i, u) > 0), forall(u, equal(cv.sum(p(i, u), ACTIONS), 1))],
        ),
        *(b, i),
    ),
    "bounded values": (
        lambda c: (
            mean(norm(g(z) - mean(g(z), z)) ** 2, z) <= c * L**2,
            [forall(z, norm(g(z)) <= L)],
        ),
        *(1, Rational(1, 10)),
    ),
    "an increasing function": (
        lambda c: (h(a) <= h(a + c), [forall([s, u], sp.Implies(s <= u, h(s) <= h(u)))]),
        *(1, -1),
    ),
    "convex, as a goal": (lambda c: (cv.convex(u**4 + c * u**2, u), []), 0, -1),
    "convex within assumptions": (lambda c: (cv.convex(c**3, c), []), r, u),
    "strongly convex, as a goal": (
        lambda c: (cv.strongly_convex(norm(y) ** 2 + norm(y), y, c), []),
        *(2, 3),
    ),
    "Lipschitz, as a goal": (
        lambda c: (cv.lipschitz(A * y, y, c * norm(A, 2)), []),
        1,
        Rational(9, 10),
    ),
    "a gradient with a kink": (
        lambda c: (cv.lipschitz_gradient(sp.Max(u, 0) ** 2 + abs(u) * u, u, c), []),
        *(4, 3),
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_true_statement_passes_and_the_false_one_meets_an_objection(name):
    statement, right, wrong = ROWS[name]
    result = check(*statement(right))
    assert (result.disagreement, result.reason) == (None, None)
    assert result.samples >= 5
    objection = check(*statement(wrong)).disagreement
    assert objection and "#" not in objection


def test_a_recurrence_with_no_range_is_only_sampled():
    given = [forall(k, equal(e(k + 1), e(k) / 2))]
    assert check(equal(e(T), e(0) / 2**T), given).samples > 50
    result = check(equal(e(T), e(0) / 3**T), given)
    assert not result.samples and not result.disagreement
    assert "could only be sampled" in result.reason and "the goal is false" in result.reason


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (a <= 0, [forall(k, e(k + 1) <= e(k) - a), forall(k, e(k) >= 0)]),
        (a > 1000, [forall(u, sp.Ne(exp(u), 1000 - a)), sp.Ne(a, 1000)]),
        (a >= 1, [forall(u, a >= exp(-((1000 * u - 777) ** 2)))]),
        (h(a) * h(b) > 0, [forall(u, abs(h(u)) >= 1)]),
        (equal(h(a).diff(a), 0), [forall(u, abs(h(u)) <= 1), h(a) >= 1]),
        (h(a) <= 2, [forall(u, h(u) <= e(u)), forall(u, abs(e(u)) <= 2)]),
        (h(a) <= 2, [forall(u, h(u) <= e(u + 1)), forall(u, abs(e(u)) <= 2)]),
        (a >= 0, [forall(u, abs(h(u)) <= a)]),
        (sp.Ne(e(1), 0), [forall(u, equal(h(u), u / e(1)))]),
        (h(a) * h(b) > 0, [forall(u, sp.Ne(h(u), 0))]),
        (equal(h(a), h(b)), [forall(u, equal(h(u) ** 2, 1))]),
        (equal(h(a), h(b)), [cv.convex(h(u), u), forall(u, h(u) <= 1)]),
        (h(a).diff(a) < 1, [forall(u, h(u) > 0), forall(u, h(u) >= h(a))]),
        (a > 0, [forall(u, h(u) > 0), forall(u, equal(h(u), a + u**2))]),
        (a > 0, [forall(u, equal(h(u), log(a + u**2)))]),
        (a >= 0, [forall(u, sp.Implies(sp.sqrt(a + u**2) > 1, a > -5))]),
    ],
)
def test_what_holds_only_because_of_all_instances_meets_no_objection(goal, given):
    assert not check(goal, given).disagreement


def test_the_objection_names_the_family():
    objection = check(f(v) >= 0, [CONVEX]).disagreement
    assert "f is a quadratic" in objection and "level of f = " in objection


def test_a_condition_may_be_about_the_atoms():
    goal = mean(log(z**2), z) <= 2 * mean(log(z), z)
    conditions = (meaning(Reader().read(goal)).defined,)
    result = check(goal, conditions=conditions)
    assert result.samples > 50 and not result.disagreement
    assert "undefined" in check(goal).disagreement
