"""Statements whose hypotheses include a differential equation. The labels are model-labelled."""

import pytest
from sympy import Equivalent, Matrix, MatrixSymbol, Rational, exp, symbols

import covarify as cv

n, d, h = symbols("n d h", integer=True, positive=True)
k, s = symbols("k s", nonnegative=True)
r, c, least, epsilon = symbols("r c least epsilon", real=True)
mu = symbols("mu", positive=True)
y, t, start = (MatrixSymbol(name, n, 1) for name in ("y", "t", "start"))
A, R, Y = MatrixSymbol("A", n, n), MatrixSymbol("R", n, n), MatrixSymbol("Y", n, d)
f, p, q = (cv.function(name) for name in "fpq")
u, v = cv.function("u", n), cv.function("v", n)
U, V = cv.function("U", n, h), cv.function("V", h, d)


def follows(path, field, time=k):
    return cv.forall(time, cv.equal(cv.diff(path, time), field))


def size(x):
    return cv.norm(x) ** 2


def imbalance(time):
    return U(time).T * U(time) - V(time) * V(time).T


DESCENT = [follows(u(k), -f.grad(u(k)))]
PL = cv.forall(y, size(f.grad(y)) >= 2 * mu * (f(y) - least))
TO_THE_TASK = [follows(u(k), -2 * (u(k) - t)), cv.equal(u(0), 0)]
LINEAR = [follows(u(k), -A * (u(k) - t)), cv.equal(u(0), start)]
ERROR = U(k) * V(k) - Y
NETWORK = [follows(U(k), -ERROR * V(k).T), follows(V(k), -U(k).T * ERROR)]
CIRCLE = [follows(p(r), q(r), r), follows(q(r), -p(r), r)]
BALL = [follows(cv.diff(u(k), k), -mu * cv.diff(u(k), k) - f.grad(u(k)))]
GROWTH = [cv.forall(k, cv.diff(p(k), k) <= c * p(k))]
ENERGY = f(u(k)) + size(cv.diff(u(k), k)) / 2

TRUE = {
    "scalar solution": (cv.equal(p(r), p(0) * exp(c * r)), [follows(p(r), c * p(r), r)]),
    "solution": (cv.equal(u(k), (1 - exp(-2 * k)) * t), TO_THE_TASK),
    "solution for all": (cv.forall(s, size(u(s) - t) <= size(t)), TO_THE_TASK),
    "level set": (
        Equivalent(cv.equal(size(u(k) - t), epsilon), cv.equal(size(t), epsilon * exp(4 * k))),
        TO_THE_TASK,
    ),
    "matrix solution": (cv.equal(u(k), t + cv.expm(-k * A) * (start - t)), LINEAR),
    "drift": (cv.equal(u(k), u(0) + k * t), [follows(u(k), t)]),
    "forced": (cv.equal(p(k), k * exp(-k)), [follows(p(k), exp(-k) - p(k)), cv.equal(p(0), 0)]),
    "equivariance": (
        cv.equal(v(k), R * u(k)),
        [
            *LINEAR,
            follows(v(k), -A * (v(k) - R * t)),
            cv.equal(v(0), R * start),
            cv.equal(A * R, R * A),
        ],
    ),
    "loss falls": (f(u(k)) <= f(u(0)), DESCENT),
    "loss never rises": (f(u(k)) <= f(u(s)), [*DESCENT, s <= k]),
    "literal times": (f(u(2)) <= f(u(1)), DESCENT),
    "preconditioned": (
        f(u(k)) <= f(u(0)),
        [follows(u(k), -A * f.grad(u(k))), cv.positive_semidefinite(A)],
    ),
    "PL": (f(u(k)) - least <= exp(-2 * mu * k) * (f(u(0)) - least), [*DESCENT, PL]),
    "convex potential": (
        k * (f(u(k)) - f(t)) + size(u(k) - t) / 2 <= size(u(0) - t) / 2,
        [*DESCENT, cv.convex(f(y), y)],
    ),
    "balancedness": (cv.equal(imbalance(k), imbalance(0)), NETWORK),
    "conserved": (cv.equal(p(r) ** 2 + q(r) ** 2, p(0) ** 2 + q(0) ** 2), CIRCLE),
    "system as a column": (
        cv.equal(p(k) ** 2 - q(k) ** 2, p(0) ** 2 - q(0) ** 2),
        [follows(Matrix([p(k), q(k)]), (1 - p(k) * q(k)) * Matrix([q(k), p(k)]))],
    ),
    "heavy ball": (ENERGY.subs(k, 0) >= ENERGY, BALL),
    "Grönwall": (p(k) <= p(0) * exp(c * k), GROWTH),
    "stays negative": (p(k) < 0, [*GROWTH, p(0) < 0]),
}
FALSE = {
    "wrong rate": (cv.equal(u(k), (1 - exp(-k)) * t), TO_THE_TASK),
    "no start": (cv.equal(u(k), (1 - exp(-2 * k)) * t), TO_THE_TASK[:1]),
    "before the start": (cv.equal(p(r), p(0) * exp(r)), [follows(p(k), p(k))]),
    "backwards": (f(u(r)) <= f(u(0)), [follows(u(r), -f.grad(u(r)), r)]),
    "in any order": (f(u(k)) <= f(u(s)), DESCENT),
    "strictly": (f(u(k)) < f(u(0)), DESCENT),
    "too fast": (p(k) <= p(0) * exp((c - Rational(1, 2)) * k), GROWTH),
    "not conserved": (cv.equal(p(r) ** 2 - q(r) ** 2, p(0) ** 2 - q(0) ** 2), CIRCLE),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_is_certified(name):
    verdict = cv.prove(*TRUE[name])
    assert (verdict.status, verdict.trust) == ("proved", "certificate")
    assert cv.replay(verdict.certificate).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_statement_is_not_proved(name):
    verdict = cv.prove(*FALSE[name], timeout=2)
    assert verdict.status in ("refuted", "undecided")
    assert "kernel rejected" not in verdict.explain()


def test_the_proof_starts_with_the_quantity_and_its_rate():
    assert "Along the flow, E′ ≥ c·E for c = c and E = " in cv.prove(*TRUE["Grönwall"]).explain()


def applies_its_lemma(verdict):
    assert cv.replay(verdict.certificate).status == "proved"
    return any(rule == "lemma" for rule, _, _ in verdict.certificate["steps"])


@pytest.mark.parametrize("time", [k, s], ids=["at its own time", "at another"])
def test_a_lemma_gives_the_solution(time):
    goal = cv.equal(size(u(time) - t), exp(-4 * time) * size(t))
    assert applies_its_lemma(cv.prove(goal, TO_THE_TASK, using=[cv.prove(*TRUE["solution"])]))


def test_a_lemma_gives_the_field():
    def field(point):
        return -cv.inv(A) * (A * point - t)

    lemma = cv.prove(cv.equal(field(y), cv.inv(A) * t - y), [cv.invertible(A)])
    given = [cv.invertible(A), follows(u(k), field(u(k))), cv.equal(u(0), 0)]
    assert applies_its_lemma(cv.prove(cv.equal(A * u(k), (1 - exp(-k)) * t), given, using=[lemma]))


def test_a_lemma_about_another_start_proves_nothing():
    goal, (equation, _) = TRUE["solution"]
    lemma, given = cv.prove(*TRUE["solution"]), [equation, cv.equal(u(0), start)]
    verdict = cv.prove(goal, given, using=[lemma], timeout=2)
    assert verdict.status in ("refuted", "undecided")
    assert "kernel rejected" not in verdict.explain()
