"""False claims about sequences, measures and classes of function, and their counterexamples."""

import json
from pathlib import Path

import pytest
import sympy
from flint import fmpq
from sympy import Function, Identity, MatrixSymbol, symbols

import covarify as cv
from covarify.symbolic.kernel.inference import RULES
from covarify.symbolic.kernel.logic import negate
from covarify.symbolic.kernel.meaning import meaning, satisfaction
from covarify.symbolic.kernel.normal_form import Algebra
from covarify.symbolic.kernel.terms import TRUE, number, variable
from covarify.symbolic.prover.base.effort import Budget, Effort
from covarify.symbolic.prover.base.polynomials import Ring
from covarify.symbolic.prover.base.steps import ordered
from covarify.symbolic.prover.confirm.closed import establish_quantified
from covarify.symbolic.prover.confirm.one_variable import is_positive
from covarify.symbolic.prover.refute.quantified import QuantifiedRefuter
from covarify.symbolic.statements.statement import read_statement
from tests.symbolic.prover.claim_files import claim_of, lines_of, vocabulary

n, T = symbols("n T", integer=True, positive=True)
t, k = sympy.Symbol("t", integer=True), sympy.Symbol("k", integer=True, nonnegative=True)
f, x = cv.function("f"), cv.function("x", n, 1)
VARIABLES = [
    *(n, T, t, k, MatrixSymbol("A", n, n)),
    *symbols("b c z", real=True),
    *symbols("p q s eta mu L", positive=True),
    *(MatrixSymbol(name, n, 1) for name in "uvwyg"),
]
NAMES = {
    **vocabulary(VARIABLES),
    **{"I": Identity(n)},
    **{"f": f, "x": x, "F": cv.function("F", n, 1), "a": cv.function("a"), "h": cv.function("h")},
    "rate": Function("rate", positive=True),
    "descent": lambda step: cv.forall(
        (t, 0, T - 1), cv.equal(x(t + 1), x(t) - step * f.grad(x(t)))
    ),
}
LINES = lines_of(Path(__file__).parent / "counterexample_claims.txt")


def claim(text):
    return claim_of(f" | {text}", NAMES)[1:]


@pytest.mark.long
@pytest.mark.parametrize("line", LINES)
def test_the_verdict_is_the_label(line):
    label, text = line.split(" | ", 1)
    if label == "contradictory":
        with pytest.raises(cv.ContradictoryHypotheses):
            cv.prove(*claim(text), timeout=60)
        return
    verdict = cv.prove(*claim(text), timeout=60)
    assert verdict.status == label
    assert cv.replay(json.loads(json.dumps(verdict.certificate))).status == label


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("forall(c,c**2>=c)", "fails at c = 1/2"),
        ("forall((t,1,3),forall(c,(c-t)**2+(t-2)**2>0))", "fails at t = 2, at c = 2"),
        ("And(z**2>=0,convex(-c**2,c))", "fails between c = "),
        ("lipschitz(2*y,y,1)", "fails between y = "),
    ],
)
def test_a_refuted_for_all_says_where_it_fails(text, place):
    verdict = cv.prove(*claim(text), timeout=60)
    assert verdict.status == "refuted"
    assert place in " ".join(str(verdict).split())


def test_a_hint_is_completed_with_a_function_of_the_class():
    goal, given = claim("h(z)<=h(0) | strongly_convex(h(c),c,mu)")
    verdict = cv.prove(goal, given, hint={NAMES["z"]: 7, NAMES["mu"]: 5}, timeout=60)
    found, c = verdict.counterexample, NAMES["c"]
    assert (found[NAMES["z"]], found[NAMES["mu"]]) == (7, 5)
    assert found[NAMES["h"]](c).diff(c, 2) >= 5


def test_a_proof_about_a_class_comes_with_an_instance():
    verdict = cv.prove(*claim("f(v)<=f(x(T)) | forall(y,f(v)<=f(y)) | descent(eta)"), timeout=60)
    assert verdict.status == "proved"
    assert "contradictory" not in str(verdict)


def replayed(last):
    theorems = {}
    for step in ordered(last):
        premises = [theorems[each] for each in step.premises]
        theorems[step] = RULES[step.rule](Algebra(), step.terms, premises)
    return theorems[last]


def refuter_for(text):
    statement = read_statement(*claim(text)).statement
    return statement, QuantifiedRefuter(statement, Budget(4_000))


@pytest.mark.parametrize(
    "text",
    [
        "f(u)>=f(v) | convex(f(y),y) | lipschitz_gradient(f(y),y,L) | forall(y,f(v)<=f(y))",
        "norm(x(T))>=0 | strongly_convex(f(y),y,mu) | descent(eta)",
        "norm(F(u))>=0 | lipschitz(F(y),y,L) | forall([y,w],dot(F(y)-F(w),y-w)>=0)",
        "mean(h(z),z)>0 | forall(z,h(z)>0) | equal(mean(z,z),c)",
        "a(T)>0 | forall(k,equal(a(k+1),q*a(k))) | a(0)>0",
    ],
)
def test_the_kernel_agrees_that_each_instance_meets_the_hypotheses(text):
    statement, refuter = refuter_for(text)
    assert refuter.refute(Effort.ALGEBRA) is None
    assert refuter.samples()
    for point in refuter.instances():
        formula = satisfaction(statement, (), point.witness)
        last = establish_quantified(formula, (), Budget(200_000))
        assert replayed(last) == (formula, frozenset())


@pytest.mark.parametrize(
    "text",
    [
        "z>0 | strongly_convex(f(y),y,mu) | lipschitz_gradient(f(y),y,L) | mu>L",
        "z>0 | strongly_convex(h(c),c,mu) | lipschitz(h(c),c,L)",
        "z>0 | convex(h(c),c) | forall(c,h(c)<=1) | h(0)<h(1)",
        "z>0 | forall(c,h(c)*(c-10**9)**2>0)",
        "z>0 | forall(c,equal(h(c),Abs(c)))",
    ],
)
def test_no_instance_is_found_of_what_holds_only_at_the_values_tried(text):
    assert refuter_for(text)[1].instance(TRUE, Effort.ALGEBRA) is None


@pytest.mark.parametrize("lift", [fmpq(1), fmpq(1, 10**6), fmpq(0), fmpq(-1, 10**6)])
def test_a_polynomial_that_barely_clears_zero_is_a_sum_of_squares(lift):
    ring, y = Ring(Budget(100_000)), variable("y")
    polynomial = ring.of((y**3 - 2 * y + 5) ** 2 * (y**2 + y + 1) + number(lift))
    step = is_positive(ring, polynomial)
    assert bool(step) == (lift > 0)
    assert not step or ring.of(replayed(step).formula) == polynomial


def test_a_sample_gives_values_to_gradients_of_any_size():
    statement, refuter = refuter_for("dot(f.grad(u)-f.grad(v),u-v)>=0 | strongly_convex(f(y),y,mu)")
    assert refuter.refute(Effort.ALGEBRA) is None
    goal = meaning(statement.goal).value
    assert not refuter.samples().refute(goal)
    assert refuter.samples().refute(negate(goal))
