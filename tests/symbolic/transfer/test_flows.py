import numpy as np
import pytest
import scipy.integrate
import sympy
from sympy import Matrix, Rational, diag, exp, log, sqrt, symbols

import covarify as cv
from covarify.symbolic.transfer.flows import check

m, n, t, s = symbols("m n t s", real=True)
v, p, q = symbols("v p q", positive=True)
k = sympy.Symbol("k", nonnegative=True)
POINT = {t: Rational(-3, 2), s: Rational(1, 3), p: 2, q: Rational(1, 2)}
GAUSSIAN = log(v) / 2 + ((m - t) ** 2 + 1) / (2 * v), [m, v], [0, 1], diag(1 / v, 1 / (2 * v**2))

# A loss, its model, start and metric, and its infimum at POINT.
PROBLEMS = {
    "quartic": ((m - t) ** 4 / 4, [m], [s], None, 0),
    "sextic and quadratic": ((m - t) ** 6 + (n - s) ** 2 + 3, [m, n], [0, 0], None, 3),
    "no minimiser": (exp(-p * m) + 1, [m], [s], None, 1),
    "stuck on a maximum": ((m**2 - p) ** 2 / 4, [m], [0], None, 0),
    "logistic": ((v - p) ** 2 / 2, [v], [q], diag(1 / v), 0),
    "poisson": (exp(m) - p * m, [m], [0], diag(exp(m)), 2 - 2 * np.log(2)),
    "plain poisson": (exp(m) - p * m, [m], [0], None, 2 - 2 * np.log(2)),
    "entropy": (v * log(v / p) - v, [v], [q], diag(1 / v), -2),
    "reciprocal": (p / v, [v], [q], None, 0),
    "gaussian": (*GAUSSIAN, 0.5),
    "radial": ((m**2 + n**2) ** 2, [m, n], [p, 1], None, 0),
    "one feature": (exp(-m - 2 * n), [m, n], [0, 0], None, 0),
    "no modes": (m**2 + n**2, [m, n], [1, 1], Matrix([[1, 1], [0, 1]]), 0),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_flow_and_gap_match_scipy(name):
    loss, model, start, metric, least = PROBLEMS[name]
    maml = cv.Adaptation(loss, [t], model, start, metric=metric)
    field = sympy.lambdify([sympy.Dummy(), model], list(maml.field.subs(POINT)))
    first = [float(entry) for entry in maml.start.subs(POINT)]
    end = scipy.integrate.solve_ivp(field, (0, 0.5), first, rtol=1e-11, atol=1e-12).y[:, -1]
    point = {**POINT, k: Rational(1, 2)}
    assert [float(entry) for entry in maml.flow(k).subs(point)] == pytest.approx(end)
    reached = float(loss.subs(POINT).subs(zip(model, end, strict=True)))
    assert float(maml.gap(k).subs(point)) == pytest.approx(reached - least)


def test_the_formula_for_steps_matches_taking_them():
    loss, model, start, metric = GAUSSIAN
    maml = cv.Adaptation(loss, [t], model, start, Rational(1, 3), metric)
    assert maml.flow(k).subs({k: 3, **POINT}) == maml.flow(3).subs(POINT)
    assert maml.gap(0).subs(POINT) == Rational(9, 8)


def test_a_few_steps_of_any_loss():
    maml = cv.Adaptation(m**4 / 4, [], [m], [1], Rational(1, 2))
    assert maml.flow(2)[0] == Rational(7, 16)
    with pytest.raises(cv.NoClosedForm, match="small k"):
        maml.flow(100)


@pytest.mark.parametrize(
    ("field", "start", "guess"),
    [
        (-(m**3), t, sqrt(t**2 / (1 + 2 * t**2 * check.TIME))),  # The wrong root if t < 0.
        (-m, 1, exp(-2 * check.TIME)),
        (m**2, 1, 1 / (1 - check.TIME)),  # It blows up.
        (2 * sqrt(m), 0, check.TIME**2),  # Staying at 0 is a solution too.
    ],
)
def test_a_bad_guess_is_refused(monkeypatch, field, start, guess):
    monkeypatch.setattr(check.Search, "guesses", lambda *_: [Matrix([guess])])
    with pytest.raises(check.Unsolved):
        check.continuous(check.Search(5), Matrix([field]), [m], Matrix([start]))


def test_a_local_minimum_is_no_infimum():
    with pytest.raises(cv.NoClosedForm, match="for the gap"):
        cv.Adaptation(m**3 / 3 - m, [], [m], [1]).gap(k)
