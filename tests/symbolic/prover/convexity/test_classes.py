"""Convex, smooth and Lipschitz functions: lemmas, single steps, rates and near misses."""

from pathlib import Path

import pytest
from sympy import MatrixSymbol, symbols

import covarify as cv
from covarify.symbolic.prover.base.effort import Effort
from covarify.symbolic.prover.undecided import what_was_tried
from covarify.symbolic.statements.statement import read_statement
from tests.symbolic.prover.claim_files import claim_of, lines_of, vocabulary

n, m, T = symbols("n m T", integer=True, positive=True)
t, run = symbols("t", integer=True), symbols("run")
L, mu, eta, G = symbols("L mu eta G", positive=True)
y, best = MatrixSymbol("y", n, 1), MatrixSymbol("best", n, 1)
f, x, X, Y = cv.function("f"), *(cv.function(name, n) for name in "xXY")
VARIABLES = [
    *(n, m, T, t, run, L, mu, eta, G, y, best, f, x, X, Y, cv.function("F", n)),
    *symbols("p R sigma", positive=True),
    *symbols("a b u low", real=True),
    *(MatrixSymbol(name, n, 1) for name in "gvwz"),
    *(MatrixSymbol("A", m, n), MatrixSymbol("o", m, 1), cv.function("h"), cv.function("e")),
]
STEPS = (t, 0, T - 1)


def noise_along(direction):
    noise = Y(t, run) - f.grad(X(t, run))
    return cv.forall(STEPS, cv.equal(cv.mean(cv.dot(noise, direction), run), 0))


NAMES = {
    **vocabulary(VARIABLES),
    "CONVEX": cv.convex(f(y), y),
    "STRONG": cv.strongly_convex(f(y), y, mu),
    "SMOOTH": cv.lipschitz_gradient(f(y), y, L),
    "BEST": cv.forall(y, f(best) <= f(y)),
    "SGD": cv.forall([STEPS, run], cv.equal(X(t + 1, run), X(t, run) - eta * Y(t, run))),
    "UNBIASED": noise_along(X(t, run) - best),
    "UNCORRELATED": noise_along(f.grad(X(t, run))),
    "BOUNDED": cv.forall(STEPS, cv.mean(cv.norm(Y(t, run)) ** 2, run) <= G**2),
    "descent": lambda step: cv.forall(STEPS, cv.equal(x(t + 1), x(t) - step * f.grad(x(t)))),
    "distance": lambda time: cv.mean(cv.norm(X(time, run) - best) ** 2, run),
}


def verdict_of(text):
    return cv.prove(*claim_of(f" | {text}", NAMES)[1:], timeout=60)


@pytest.mark.long
@pytest.mark.parametrize("line", lines_of(Path(__file__).parent / "claims_about_classes.txt"))
def test_the_verdict_is_the_label(line):
    label, goal, given = claim_of(line, NAMES)
    if label == "contradictory":
        with pytest.raises(cv.ContradictoryHypotheses):
            cv.prove(goal, given, timeout=60)
    else:
        assert cv.replay(cv.prove(goal, given, timeout=60).certificate).status == label


@pytest.mark.parametrize(
    ("label", "claim"),
    [
        ("proved", "eta*dot(f.grad(w),w-z)>=eta*(f(w)-low+mu/2*norm(w-z)**2) | equal(low,f(z))"),
        ("proved", "2*mu*a<=norm(f.grad(w))**2 | equal(a,f(w)-f(z))"),
        ("proved", "dot(f.grad(w),w-z)>=f(w)-f(z)+mu*a/2 | equal(a,norm(w-z)**2)"),
        ("refuted", "dot(f.grad(w),w-z)>=f(w)-low+mu*norm(w-z)**2 | equal(low,f(z))"),
    ],
)
def test_a_value_may_have_a_name(label, claim):
    assert cv.replay(verdict_of(f"{claim} | STRONG").certificate).status == label


def test_a_proof_shows_its_points_and_multipliers():
    goal = "f(w-eta*f.grad(w))<=f(w)-eta/2*norm(f.grad(w))**2 | SMOOTH | eta<=1/L"
    idea = verdict_of(goal).explain().split("The idea:")[1].split("\n\n")[0]
    assert "1 × (f(w) + ⟨∇f(w), " in idea
    assert "eta·(1 - eta·L)/2 × (‖∇f(w)‖² ≥ 0)" in idea


def test_a_proof_of_a_rate_shows_its_potential():
    goal = "f(x(T))-f(best)<=norm(x(0)-best)**2/(2*eta*T) | CONVEX | SMOOTH | descent(eta)"
    lines = verdict_of(f"{goal} | eta<=1/L").explain().splitlines()
    (potential,) = (line for line in lines if "The potential" in line)
    assert "‖x(i) - best‖²" in potential


def test_an_undecided_verdict_says_what_was_tried():
    _, goal, given = claim_of(" | f(x(T))<=f(x(0)) | SMOOTH | BEST | descent(1/L)", NAMES)
    text = " ".join(what_was_tried(read_statement(goal, given).statement, Effort.LINEAR, []))
    assert "a potential for a rate" in text and "induction on T" in text and "unranged" in text
