"""Models whose parameters are one column, against the same models written out in Symbols."""

import pickle

import numpy as np
import pytest
import sympy
from sympy import Matrix, MatrixSymbol, Rational, exp, symbols, tanh

import covarify as cv

m, n, d = symbols("m n d", integer=True, positive=True)
x, y, s = symbols("x y s", real=True)
theta, step, u = MatrixSymbol("theta", n, 1), MatrixSymbol("v", n, 1), MatrixSymbol("u", m, 1)
g = cv.Model(cv.function("g")(x, u), inputs=[x], parameters=u)
psi = cv.Reparameterization({u: cv.function("psi", m)(theta)}, parameters=theta, target=u)

PAIR, LISTED = MatrixSymbol("w", 2, 1), Matrix(symbols("w1:3"))
POINT, DIRECTION = Matrix([Rational(1, 2), Rational(-2, 3)]), Matrix([2, -1])
OUTPUTS = {
    "one": lambda w: w[0, 0] * tanh(w[1, 0] * x) + exp(w[0, 0] * w[1, 0]),
    "two": lambda w: Matrix([w[0, 0] ** 3 * x, tanh(w[0, 0] - x * w[1, 0])]),
}
MEMBERS = {
    "jacobian": lambda f: f.jacobian,
    "metric": lambda f: f.metric(cv.Measure.points([1, 2], [3, -1])),
    "joint metric": lambda f: f.metric(cv.Measure(x - 2 * y, over={x: [1, 2]}, joint={x: y})),
    **{f"taylor {order}": lambda f, order=order: f.taylor(order, DIRECTION) for order in range(4)},
}


@pytest.mark.parametrize(
    ("outputs", "member"),
    [
        *(pytest.param(a, MEMBERS[b], id=f"{a}, {b}") for a in OUTPUTS for b in MEMBERS),
        ("one", lambda f: f.gradient),
        ("one", lambda f: f.hessian),
    ],
)
def test_a_column_gives_what_its_entries_do(outputs, member):
    whole = member(cv.Model(OUTPUTS[outputs](PAIR), inputs=[x], parameters=PAIR))
    listed = member(cv.Model(OUTPUTS[outputs](LISTED), inputs=[x], parameters=LISTED))
    expected = listed.subs({x: Rational(3, 4), **dict(zip(LISTED, POINT, strict=True))})
    found = cv.lambdify([x, PAIR], whole)(0.75, np.array(POINT, dtype=float))
    assert np.squeeze(found) == pytest.approx(np.squeeze(np.array(expected, dtype=float)))


@pytest.mark.parametrize(("factor", "status"), [(1, "proved"), (2, "refuted")])
def test_the_kernel_takes_the_chain_rule(factor, status):
    pulled = psi.jacobian.T * g.gradient.subs(dict(psi.mapping))
    verdict = cv.prove(cv.equal(g.reparameterize(psi).gradient, factor * pulled))
    assert (verdict.status, verdict.trust) == (status, "certificate")


@pytest.mark.parametrize(("joint", "status"), [(None, "proved"), ({x: y}, "refuted")])
def test_a_metric_over_any_measure_is_symmetric_only_on_the_diagonal(joint, status):
    assert cv.prove(cv.symmetric(g.metric(cv.Measure.signed(x, joint)))).status == status


def test_a_step_that_uses_the_parameters_is_not_differentiated():
    f = cv.Model(cv.dot(theta, theta) ** 2, inputs=[], parameters=[theta])
    assert cv.prove(cv.equal(f.taylor(3, theta), 15 * f.expression))


def test_an_input_may_be_a_column():
    data, first, second = (MatrixSymbol(name, n, 1) for name in ("x", "a", "b"))
    G = cv.Model(theta.T * data, [data], theta).metric(cv.Measure.points([first, second]))
    assert cv.prove(cv.equal(2 * G, first * first.T + second * second.T))


def test_a_submersion_is_a_verdict():
    A = MatrixSymbol("A", m, n)
    linear = cv.Reparameterization({u: A * theta}, parameters=theta, target=u)
    assert linear.is_submersion().status == "refuted"
    assert linear.is_submersion(given=[cv.invertible(A * A.T)])


def test_they_pickle_and_show():
    assert pickle.loads(pickle.dumps(g)) == g
    assert pickle.loads(pickle.dumps(psi)).jacobian == psi.jacobian
    assert "psi(theta)" in psi._repr_mimebundle_()["text/plain"]
    assert "g(x, u)" in g._repr_mimebundle_()["text/plain"]


def taller():
    tall = MatrixSymbol("u", n + 1, 1)
    model = cv.Model(cv.dot(tall, tall), [], tall)
    model.reparameterize(cv.Reparameterization({tall: cv.function("p", n + 1)(theta)}, theta, tall))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cv.Model(x, [x], MatrixSymbol("W", m, n)), "one column MatrixSymbol, not a m×n"),
        (lambda: cv.Model(x, [x], [theta, s]), "not 2 symbols"),
        (lambda: cv.Model(theta.T, [], theta), "a column of outputs, not a 1×n"),
        (lambda: cv.Model(theta, [theta], theta), "both an input and a parameter"),
        (lambda: cv.Model(theta, [], theta).gradient, "with n outputs has no gradient"),
        (lambda: cv.Model(MatrixSymbol("theta", d, 1), [], theta), "both named theta"),
        (lambda: g.taylor(1, step), "must be a m×1 matrix, not a n×1"),
        (g.compile, "needs a Symbol for each parameter"),
        (lambda: g.fisher({x: sympy.Reals}), "needs a Symbol for each parameter"),
        (lambda: g.metric(cv.Measure(1, {x: sympy.Interval(0, 1)})), "cv.Measure.signed"),
        (lambda: g.metric(cv.Measure.points([step])), "x is a scalar, but v is a n×1"),
        (lambda: cv.Measure.signed(x, joint={x: step}), "x is a scalar, but its copy v"),
        (lambda: cv.Reparameterization({u: theta}, theta, u), "must be a m×1 matrix"),
        (lambda: cv.Reparameterization({s: x}, theta, [s]), "both be a MatrixSymbol"),
        (taller, "no submersion"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_a_gradient_may_stand_in_an_equivalence():
    f = cv.Model(cv.dot(theta - step, theta - step), inputs=[], parameters=theta)
    assert cv.prove(sympy.Equivalent(cv.equal(f.gradient, 0), cv.equal(theta, step)))
