"""The theorems, measured in floating point, with no use of their symbolic derivations."""

import numpy as np
import pytest
import scipy.optimize
import sympy
from sympy import exp, symbols, tanh

import covarify as cv
from covarify.numeric.models.adaptation import trajectories
from covarify.numeric.models.chart_defects import Chart, defects, slope

a, b, x, t1, t2 = symbols("a b x t1 t2")
SIZES = np.geomspace(1e-4, 1e-2, 7)
INPUTS = np.linspace(-1, 2, 9)[:, None]


@pytest.mark.parametrize(("natural", "order"), [(True, 2), (False, 1)])
def test_theorem_1_a_naturalised_step_gains_an_order(natural, order):
    first = Chart(a * tanh(b * x), [a, b], [x], [np.exp(0.3), 0.3 + 0.8**3])
    second = Chart(exp(a) * tanh((a + b**3) * x), [a, b], [x], [0.3, 0.8])
    labels = np.sin(INPUTS[:, 0])
    found = defects(first, second, lambda c: c.direction(INPUTS, labels, natural), INPUTS, SIZES)
    print("slope", slope(SIZES, found))
    assert slope(SIZES, found) == pytest.approx(order, abs=0.02)


def second_order_defect(step, other_step, rate):
    """How the Taylor polynomials of g(θ) and g(exp(rate·θ)) differ, in units of g′ and g″.

    Both start from θ = 0, where the map has the derivatives rate and rate².
    """
    return np.array(
        [rate * step + (rate * step) ** 2 / 2 - other_step, (rate * step) ** 2 - other_step**2]
    )


def vanishing_steps(rates):
    def residual(steps):
        pairs = zip(steps[1:], rates, strict=True)
        return np.concatenate([second_order_defect(steps[0], *pair) for pair in pairs])

    starts = np.random.default_rng(0).uniform(-8, 8, (40, 1 + len(rates)))
    fits = [scipy.optimize.least_squares(residual, start, method="lm") for start in starts]
    return {round(float(fit.x[0]), 2) for fit in fits if fit.cost < 1e-20}


@pytest.mark.parametrize("rate", [1, 2])
def test_the_second_order_defect_is_that_of_a_real_model(rate):
    def taylor(model, point, step):
        terms = [model.diff(a, n).subs(a, point) * step**n / sympy.factorial(n) for n in (1, 2)]
        return float(sum(terms))

    moved = taylor(sympy.sin(exp(rate * a)), 0, 0.7) - taylor(sympy.sin(a), 1, -0.4)
    assert second_order_defect(0.7, -0.4, rate) @ [np.cos(1), -np.sin(1) / 2] == pytest.approx(
        moved
    )


def test_theorem_3_only_the_trivial_step_suits_both_maps():
    assert vanishing_steps([1]) == {0, -4}
    assert vanishing_steps([2]) == {0, -2}
    assert vanishing_steps([1, 2]) == {0}


def test_theorem_20_tasks_of_equal_loss_lie_on_circles():
    maml = cv.Adaptation((a - t1) ** 2 + (b - t2) ** 2, [t1, t2], [a, b])
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rays, accuracy, time = np.stack([np.cos(angles), np.sin(angles)], -1), 0.05, 0.7
    low, high = np.zeros((24, 1)), np.full((24, 1), 4.0)
    for _ in range(36):
        radii = (low + high) / 2
        errors = trajectories(maml, radii * rays, [time])[:, 0] - radii * rays
        inside = (errors**2).sum(-1, keepdims=True) < accuracy
        low, high = np.where(inside, radii, low), np.where(inside, high, radii)
    error = np.abs(radii - np.sqrt(accuracy * np.exp(4 * time))).max()
    print("radius error", error)
    assert error < 1e-8


def test_trajectories_in_steps_keep_the_batch_and_the_order_of_times():
    maml = cv.Adaptation((a - t1) ** 2, [t1], [a], step_size=b)
    path = trajectories(maml, [[4], [8]], [2, 0, 1], {b: 0.25})
    assert path.tolist() == [[[3], [0], [2]], [[6], [0], [4]]]
    with pytest.raises(ValueError, match="a value for b"):
        trajectories(maml, [[4]], [1])


def test_a_flow_that_blows_up_is_an_error():
    with pytest.raises(ValueError, match="cannot be followed"):
        trajectories(cv.Adaptation(-t1 * a**4, [t1], [a], [1]), [[1]], [1])
