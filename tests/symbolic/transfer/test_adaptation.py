import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import sympy
from sympy import Matrix, Rational, exp, symbols

import covarify as cv
from covarify.symbolic.transfer.flows import listed

m, t, s, k, a, alpha = symbols("m t s k a alpha")
m1, m2, m3 = symbols("m1:4")
p, q = symbols("p q", positive=True)

# A Hessian and a metric.
PROBLEMS = {
    "isotropic": ([[2, 0], [0, 2]], None),
    "coupled": ([[2, 1], [1, 2]], None),
    "irrational rates": ([[2, 1], [1, 1]], None),
    "singular": ([[1, 1], [1, 1]], None),
    "repeated rate": ([[2, 1, 1], [1, 2, 1], [1, 1, 2]], None),
    "irreducible cubic": ([[2, 1, 0], [1, 3, 1], [0, 1, 5]], None),
    "metric": ([[2, 0], [0, 1]], [[2, 1], [1, 3]]),
    "asymmetric metric": ([[2, 0], [0, 1]], [[1, 1], [0, 1]]),
}


@pytest.mark.parametrize("step_size", [None, Rational(1, 2)])
@pytest.mark.parametrize("name", PROBLEMS)
def test_flow_and_gap_match_linear_algebra(name, step_size):
    hessian, metric = PROBLEMS[name]
    size = len(hessian)
    model, task = Matrix(symbols(f"m:{size}")), Matrix(symbols(f"t:{size}"))
    start, target = np.array([1, -2, 4][:size]), np.array([3, 5, -1][:size])
    loss = (model - task).dot(Matrix(hessian) * (model - task)) / 2 + 7
    maml = cv.Adaptation(loss, task, model, start, step_size, metric and Matrix(metric))

    rates = np.linalg.solve(metric or np.eye(size), hessian)
    stepped = np.linalg.matrix_power(np.eye(size) - rates / 2, 3)
    error = (stepped if step_size else scipy.linalg.expm(-3 * rates)) @ (start - target)
    point = {k: 3, **dict(zip(task, target, strict=True))}
    assert [float(v) for v in maml.flow(k).subs(point)] == pytest.approx(target + error)
    assert float(maml.gap(k).subs(point)) == pytest.approx(error @ hessian @ error / 2)


def test_symbolic_curvatures_may_be_equal():
    maml = cv.Adaptation(p * (m1 - t) ** 2 + q * (m2 - s) ** 2, task=[t, s], model=[m1, m2])
    assert maml.flow(k) == Matrix([t * (1 - exp(-2 * p * k)), s * (1 - exp(-2 * q * k))])
    assert maml.gap(k) == p * t**2 * exp(-4 * p * k) + q * s**2 * exp(-4 * q * k)


@pytest.mark.parametrize("weight", [p, sympy.sqrt(2), exp(a), 1 + a**2])
def test_a_coupling_that_is_no_rational_number(weight):
    loss = (m1 - t) ** 2 + weight * (m1 - m2) ** 2
    maml, point = cv.Adaptation(loss, [t], [m1, m2]), {p: 3, a: Rational(1, 2), t: 2, k: 1}
    hessian = np.array(sympy.hessian(loss, [m1, m2]).subs(point), dtype=float)
    error = scipy.linalg.expm(-hessian) @ [-2, -2]
    assert [float(v) for v in maml.flow(k).subs(point)] == pytest.approx(2 + error)
    assert float(maml.gap(k).subs(point)) == pytest.approx(error @ hessian @ error / 2)


def test_the_gap_is_measured_from_the_infimum():
    proximal = cv.Adaptation((m - t) ** 2 / 2 + p * (m - s) ** 2 / 2, [t], [m], start=[s])
    expected = (t - s) ** 2 * exp(-2 * (1 + p) * k) / (2 * (1 + p))
    assert sympy.cancel((proximal.gap(k) - expected).expand()) == 0


def test_a_step_that_lands_on_the_minimum():
    maml = cv.Adaptation((m - t) ** 2, [t], [m], step_size=0.5)
    assert [maml.flow(steps)[0] for steps in range(3)] == [0, t, t]
    assert [maml.gap(steps) for steps in range(3)] == [t**2, 0, 0]


def test_the_gap_has_no_value_where_its_formula_would_be_wrong():
    concave = cv.Adaptation(a * (m - t) ** 2, [t], [m]).gap(0)
    assert (concave.subs(a, 2), concave.subs(a, -2)) == (2 * t**2, sympy.nan)
    flat = cv.Adaptation((a * m - t) ** 2, [t], [m]).gap(0)
    assert (flat.subs(a, -2), flat.subs(a, 0)) == (t**2, sympy.nan)


@pytest.mark.parametrize(
    ("loss", "step_size", "flow"),
    [(t * m, None, -k * t), (t * m, alpha, -alpha * k * t), (m - m**2, None, (1 - exp(2 * k)) / 2)],
)
def test_an_unbounded_loss_has_a_flow_but_no_gap(loss, step_size, flow):
    maml = cv.Adaptation(loss, [t], [m], step_size=step_size)
    assert maml.flow(k)[0] == flow
    with pytest.raises(ValueError, match="not bounded below"):
        maml.gap(k)


def test_the_field_of_any_loss_with_a_moving_metric():
    maml = cv.Adaptation(sympy.Abs(m - t), [t], [m], start=[1], metric=Matrix([[1 / m]]))
    assert maml.field == Matrix([-m * sympy.sign(m - t)])


@pytest.mark.parametrize(
    ("loss", "metric", "reason"),
    [
        (m1**2 + m2**2, Matrix([[1, 1], [-1, 1]]), "one at a time"),
        (-(m1**4) + m2**2, None, "not proved to hold for all time"),
    ],
)
def test_no_closed_form(loss, metric, reason):
    with pytest.raises(cv.NoClosedForm, match=reason):
        cv.Adaptation(loss, [t], [m1, m2], [1, 1], metric=metric).flow(k)


def test_a_tangled_loss_has_no_closed_form(monkeypatch):
    monkeypatch.setattr(listed, "CHECKED_SECONDS", 4)
    with pytest.raises(cv.NoClosedForm, match="numerically instead"):
        cv.Adaptation(m1**4 + sympy.cos(m1 * m2) + m2, [t], [m1, m2], [1, 1]).flow(k)


def test_the_search_for_a_closed_form_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(listed, "SECONDS", 0.2)
    with pytest.raises(cv.NoClosedForm, match="time limit"):
        cv.Adaptation((m1 + m2 + m3 + t) ** 500, [t], [m1, m2, m3]).flow(k)


@pytest.mark.parametrize(
    ("changes", "time", "message"),
    [
        ({"model": [m, m]}, k, "m is listed twice"),
        ({"task": [m]}, k, "in both"),
        ({"task": [1]}, k, "must list Symbols"),
        ({"model": [sympy.Symbol("m", real=True)]}, k, "both named m"),
        ({"loss": Matrix([m, t])}, k, "must be a scalar"),
        ({"start": [0, 0]}, k, "so 1, but it has 2"),
        ({"start": [m]}, k, "the model's own m"),
        ({"step_size": 0}, k, "must be positive"),
        ({"step_size": m}, k, "cannot depend on m"),
        ({"metric": sympy.eye(2)}, k, "1×1 Matrix"),
        ({"metric": Matrix([0])}, k, "singular"),
        ({"step_size": 1}, -1, "counts steps"),
        ({"step_size": 1}, 1.5, "counts steps"),
        ({}, sympy.oo, "real and finite"),
        ({}, m, "the model's own m"),
    ],
)
def test_bad_input(changes, time, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cv.Adaptation(**{"loss": (m - t) ** 2, "task": [t], "model": [m], **changes}).flow(time)


@pytest.mark.parametrize("target", [-2, 0, 3])
@pytest.mark.parametrize("side", ["positive", "nonnegative", "negative"])
def test_the_infimum_keeps_to_the_declared_signs(side, target):
    v, sign = sympy.Symbol("v", **{side: True}), -1 if side == "negative" else 1
    loss = (v - t) ** 2 + (m - v) ** 2 + (m - 1) ** 2
    gap = cv.Adaptation(loss, [t], [v, m], start=[sign, 0]).gap(k).subs({t: target, k: 0})
    function = sympy.lambdify([[v, m]], loss.subs(t, target))
    bounds = [(0, None) if sign > 0 else (None, 0), (None, None)]
    least = scipy.optimize.minimize(function, [sign, 0], bounds=bounds, tol=1e-14).fun
    assert float(gap) == pytest.approx(function([sign, 0]) - least)


def test_a_sign_can_bound_a_loss():
    assert cv.Adaptation((p + 1) ** 2, [], [p], start=[1]).gap(0) == 3
    assert cv.Adaptation(2 * p, [], [p], start=[1]).gap(0) == 2
    with pytest.raises(ValueError, match="not bounded below"):
        cv.Adaptation(-p, [], [p], start=[1]).gap(0)
