"""Flows of a model of any size, against SciPy on the same problem in three dimensions."""

import numpy as np
import pytest
import scipy.integrate
import scipy.linalg
import sympy
from sympy import Identity, MatrixSymbol, Rational, symbols

import covarify as cv

n, d = symbols("n d", integer=True, positive=True)
k, j = symbols("k", real=True), symbols("j", integer=True, nonnegative=True)
m, t, start = (MatrixSymbol(name, n, 1) for name in ("m", "t", "start"))
A, X, y = MatrixSymbol("A", n, n), MatrixSymbol("X", d, n), MatrixSymbol("y", d, 1)

VALUES = {
    t: np.array([[1.0], [-2.0], [0.5]]),
    start: np.array([[0.5], [1.0], [3.0]]),
    A: np.array([[2.0, 1.0, 0.0], [0.0, 3.0, 1.0], [0.5, 0.0, 1.0]]),
    X: np.array([[1.0, 2.0, 0.0], [2.0, 4.0, 0.0]]),
    y: np.array([[1.0], [-1.0]]),
}
a, x, task, target = (VALUES[each] for each in (A, X, t, y))
# A loss and a metric, then the loss, the field and the infimum in NumPy.
PROBLEMS = {
    "isotropic": (
        cv.norm(m - t) ** 2,
        None,
        lambda v: np.sum((v - task) ** 2),
        lambda v: -2 * (v - task),
        0,
    ),
    "asymmetric form": (
        cv.dot(m - t, A * (m - t)),
        None,
        lambda v: np.sum((v - task) * (a @ (v - task))),
        lambda v: -(a + a.T) @ (v - task),
        0,
    ),
    "metric": (
        cv.norm(m - t) ** 2,
        A,
        lambda v: np.sum((v - task) ** 2),
        lambda v: -2 * np.linalg.solve(a, v - task),
        0,
    ),
    "least squares of low rank": (
        cv.norm(X * m - y) ** 2,
        None,
        lambda v: np.sum((x @ v - target) ** 2),
        lambda v: -2 * x.T @ (x @ v - target),
        9 / 5,
    ),
}
FUNCTIONS = {
    cv.expm: scipy.linalg.expm,
    cv.inv: np.linalg.inv,
    cv.pinv: np.linalg.pinv,
    cv.norm: np.linalg.norm,
    cv.dot: lambda u, v: np.sum(u * v),
    cv.power: lambda base, count: np.linalg.matrix_power(base, int(count)),
    sympy.Transpose: np.transpose,
    sympy.exp: np.exp,
    sympy.Pow: pow,
}


def value(term):
    if term in VALUES:
        return VALUES[term]
    if term.is_Number:
        return float(term)
    if isinstance(term, Identity):
        return np.eye(3)
    if isinstance(term, sympy.Piecewise):
        return value(term.args[0].expr)
    first, *rest = parts = [value(each) for each in term.args]
    if isinstance(term, sympy.Add):
        return sum(parts)
    if isinstance(term, sympy.Mul):
        for part in rest:
            first = np.dot(first, part)
        return first
    return FUNCTIONS[term.func](*parts)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("step_size", [None, Rational(1, 50)])
def test_flow_and_gap(name, step_size):
    loss, metric, numeric_loss, field, least = PROBLEMS[name]
    maml = cv.Adaptation(loss, t, m, start, step_size, metric)
    position, time = VALUES[start], 3 if step_size else Rational(1, 10)
    if step_size:
        for _ in range(time):
            position = position + float(step_size) * field(position)
    else:
        position = scipy.integrate.solve_ivp(
            lambda _, v: field(v), (0, 0.1), position[:, 0], vectorized=True, rtol=1e-10, atol=1e-12
        ).y[:, -1:]
    assert value(maml.flow(time)) == pytest.approx(position)
    assert value(maml.gap(time)) == pytest.approx(numeric_loss(position) - least)


def test_the_gap_says_where_the_loss_is_convex():
    gap = cv.Adaptation(cv.dot(m - t, A * (m - t)), t, m).gap(k)
    assert cv.prove(gap >= 0).status == "conditional"
    assert cv.prove(gap >= 0, given=[cv.positive_definite(A)])


def test_a_constant_loss_has_no_gap_to_close():
    maml = cv.Adaptation(cv.norm(t) ** 2, t, m, start)
    assert cv.prove(sympy.And(cv.equal(maml.flow(k), start), cv.equal(maml.gap(k), 0)))


@pytest.mark.parametrize(
    ("loss", "metric", "reason"),
    [
        (cv.norm(m - t) ** 4, None, "not quadratic"),
        (cv.norm(m - t) ** 2, Identity(n) + m * m.T, "depends on the model"),
        (cv.dot(t, m), None, "linear in the model"),
        (-(cv.norm(m - t) ** 2), None, "bounded below"),
    ],
)
def test_no_closed_form(loss, metric, reason):
    with pytest.raises(cv.NoClosedForm, match=reason):
        cv.Adaptation(loss, t, m, metric=metric).gap(k)


def test_steps_are_counted_by_an_integer():
    maml = cv.Adaptation(cv.norm(m - t) ** 2, t, m, step_size=Rational(1, 4))
    assert cv.prove(cv.equal(maml.flow(j + 1) - t, (maml.flow(j) - t) / 2))
    with pytest.raises(ValueError, match="integer=True"):
        maml.flow(k)


def test_display():
    shown = cv.Adaptation(cv.norm(m - t) ** 2, t, m, start, metric=A)._repr_mimebundle_()
    rows = [line.split(maxsplit=1) for line in shown["text/plain"].splitlines()[1:]]
    assert dict(rows) == {"loss": "‖m - t‖²", "task": "t", "start": "m = start", "metric": "A"}
