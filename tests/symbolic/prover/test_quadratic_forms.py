"""Signs of quadratic forms and order among exponentials, with false claims that lie close by."""

import pytest
from sympy import Identity, MatrixSymbol, Not, symbols

import covarify as cv

n, c = symbols("n", integer=True, positive=True), symbols("c", positive=True)
P, Q, ONE = MatrixSymbol("P", n, n), MatrixSymbol("Q", n, n), Identity(n)
u, v = MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1)
definite, semidefinite = cv.positive_definite, cv.positive_semidefinite
APART, COMMUTE = Not(cv.equal(u, v)), cv.equal(P * Q, Q * P)


def form(matrix):
    return cv.dot(u - v, matrix * (u - v))


# A goal, hypotheses that give it, and weaker ones that do not.
CLAIMS = {
    "tangent": (semidefinite(cv.expm(P) - ONE - P), [cv.symmetric(P)], []),
    "tangent of a sum": (
        semidefinite(cv.expm(P - c * Q) - ONE - P + c * Q),
        [cv.symmetric(P), cv.symmetric(Q)],
        [cv.symmetric(P)],
    ),
    "growth": (semidefinite(cv.expm(c * P) - ONE), [semidefinite(P)], [cv.symmetric(P)]),
    "decay": (definite(ONE - cv.expm(-c * P)), [definite(P)], [semidefinite(P)]),
    "invertible": (cv.invertible(cv.expm(P) - ONE), [definite(P)], [semidefinite(P)]),
    "weighted": (form(P * cv.expm(-P)) > 0, [definite(P), APART], [definite(P)]),
    "product": (
        form(P * Q) > 0,
        [definite(P), definite(Q), COMMUTE, APART],
        [definite(P), semidefinite(Q), COMMUTE, APART],
    ),
    "contraction": (
        form(P * P) < form(P),
        [definite(P), definite(ONE - P), APART],
        [definite(P), semidefinite(ONE - P), APART],
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_proved(name):
    goal, given, _ = CLAIMS[name]
    verdict = cv.prove(goal, given)
    assert (verdict.status, verdict.trust) == ("proved", "certificate")


@pytest.mark.parametrize("name", CLAIMS)
def test_refuted_with_less(name):
    goal, _, weaker = CLAIMS[name]
    assert cv.prove(goal, weaker).status == "refuted"
