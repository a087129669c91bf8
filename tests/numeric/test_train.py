"""`core.run` against loops written directly in NumPy."""

import tracemalloc

import numpy as np
import pytest
import sympy
from sympy import DiagMatrix, HadamardProduct, Identity, ZeroMatrix
from sympy.matrices.expressions import DiagonalOf

import covarify as cv

pytestmark = pytest.mark.usefixtures("backend")
x, a, b, rate = sympy.symbols("x a b rate")
MODEL = cv.Model(a * sympy.exp(b * x), [x], [a, b])
T = np.linspace(-1, 1, 7)
X, Y, START = T[:, None], 2 * np.exp(T / 2) + np.cos(5 * T) / 10, np.array([1.7, 0.6])


def descent(at):
    return -rate * at.gradient


def marquardt(at):
    G = at.jacobian.T * at.curvature * at.jacobian
    return -rate * cv.inv(G + DiagMatrix(DiagonalOf(G)) / 2) * at.gradient


def empirical_fisher(at):
    F = at.jacobian.T * DiagMatrix(at.residual) ** 2 * at.jacobian
    return -rate * cv.inv(F + Identity(F.rows)) * at.gradient


def momentum(at, velocity):
    velocity = velocity / 2 - rate * at.gradient
    return velocity, velocity


def adam(at, state):
    m, v, t = state
    m = 0.9 * m + 0.1 * at.gradient
    v = 0.99 * v + 0.01 * HadamardProduct(at.gradient, at.gradient)
    scale = v.applyfunc(lambda e: 1 / (sympy.sqrt(e / (1 - 0.99**t)) + 1e-8))
    return -rate / (1 - 0.9**t) * HadamardProduct(m, scale), (m, v, t + 1)


def zeros(at):
    return ZeroMatrix(*at.theta.shape)


def loop(name, slopes=lambda f: (f - Y, np.ones(7))):
    path, m, v = [START], 0, 0
    for t in range(1, 6):
        p, q = path[-1]
        e = np.exp(q * T)
        J, (r, c) = np.stack([e, p * T * e], 1), slopes(p * e)
        g, G = J.T @ r, J.T @ np.diag(c) @ J
        H = G + np.array([[0, r @ (T * e)], [r @ (T * e), r @ (p * T * T * e)]])
        m, v = (m / 2 + g, 0) if name == "momentum" else (0.9 * m + g / 10, 0.99 * v + g * g / 100)
        directions = {
            "descent": g,
            "sign": np.sign(g),
            "newton": np.linalg.solve(H, g),
            "gauss_newton": np.linalg.pinv(J) @ r,
            "natural": np.linalg.solve(J.T @ J, g),
            "marquardt": np.linalg.solve(G + np.diag(np.diag(G)) / 2, g),
            "empirical_fisher": np.linalg.solve(J.T @ np.diag(r * r) @ J + np.eye(2), g),
            "momentum": m,
            "adam": m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.99**t)) + 1e-8),
        }
        path.append(path[-1] - 0.03 * directions[name])
    return np.array(path)


RULES = {
    "descent": descent,
    "sign": lambda at: -rate * at.gradient.applyfunc(sympy.sign),
    "newton": lambda at: -rate * cv.inv(at.hessian) * at.gradient,
    "gauss_newton": lambda at: -rate * cv.pinv(at.jacobian) * at.residual,
    "natural": cv.naturalize(descent),
    "marquardt": marquardt,
    "empirical_fisher": empirical_fisher,
    "momentum": cv.Rule(momentum, zeros),
    "adam": cv.Rule(adam, lambda at: (zeros(at), zeros(at), 1)),
}


@pytest.mark.parametrize("name", RULES)
def test_rules_match_numpy_with_either_loss(name):
    assert np.allclose(
        MODEL.compile().run(RULES[name], START, X, Y, 5, {rate: 0.03}), loop(name), 1e-10, 0
    )
    path = MODEL.compile().run(
        RULES[name], START, X, Y, 5, {"rate": 0.03}, lambda f, y: f - y * sympy.log(f)
    )
    assert np.allclose(path, loop(name, lambda f: (1 - Y / f, Y / f**2)), 1e-10, 0)


@pytest.mark.parametrize("name", ["newton", "adam", "marquardt"])
def test_starts_targets_and_constants_broadcast(name):
    starts, targets, rates = [START, START + 0.1], [Y, Y + 0.1], [[0.01], [0.02], [0.03]]
    paths = MODEL.compile().run(RULES[name], starts, X, targets, 4, {rate: rates})
    assert paths.shape == (3, 2, 5, 2)
    assert np.allclose(
        paths[1, 1], MODEL.compile().run(RULES[name], starts[1], X, targets[1], 4, {rate: 0.02})
    )


def test_several_outputs_are_summed():
    core = cv.Model(sympy.Matrix([a * b * x, a**2 + x]), [x], [a, b]).compile()
    # The loss is (ab)²/2 + (a² + 1)²/2, at a = 1 and b = 2.
    expected = [1, 2] - np.linalg.solve([[12, 4], [4, 1]], [8, 2])
    assert np.allclose(
        core.run(RULES["newton"], [1, 2], [[1]], [[0, 0]], 1, {rate: 1})[1], expected
    )


def test_a_singular_metric_gives_the_shortest_step():
    core, inputs = cv.Model(a * b * x, [x], [a, b]).compile(), np.linspace(0, 1, 5001)
    starts = np.random.default_rng(0).uniform(1, 2, (20, 2))
    paths = core.run(RULES["natural"], starts, inputs[:, None], 0 * inputs, 1, {rate: 1})
    share = starts.prod(1, keepdims=True) / (starts**2).sum(1, keepdims=True)
    assert np.allclose(paths[:, 1], starts - share * starts[:, ::-1])


def test_a_matrix_constant_and_the_number_of_outputs():
    def rule(at):
        return -sympy.MatrixSymbol("M", *at.hessian.shape) * at.gradient / at.jacobian.rows

    assert np.allclose(
        MODEL.compile().run(rule, START, X, Y, 5, {"M": 0.21 * np.eye(2)}), loop("descent")
    )


@pytest.mark.parametrize("rule", [marquardt, empirical_fisher])
def test_diagonal_matrices_are_not_formed(rule):
    inputs = np.linspace(0, 1, 3000)
    tracemalloc.start()
    MODEL.compile().run(rule, START, inputs[:, None], inputs, 1, {rate: 0.1})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2 * 8 / 4


def test_a_diverging_run_warns_and_keeps_its_steps():
    with pytest.warns(RuntimeWarning, match="diverged"):
        alone = MODEL.compile().run(descent, START, X, Y, 50, {rate: 100})
    assert 1 < len(alone) < 51
    assert np.isfinite(alone).all()
    with pytest.warns(RuntimeWarning, match=f"1 of 2 batch entries: step {len(alone)} "):
        both = MODEL.compile().run(descent, START, X, Y, 50, {rate: [100, 0.03]})
    assert np.isnan(both[0, len(alone) :]).all()
    assert np.allclose(both[1, :6], loop("descent"))


def test_a_run_ends_outside_the_models_domain():
    core = cv.Model(sympy.log(a) + x, [x], [a]).compile()
    with pytest.warns(RuntimeWarning, match="step 2"):
        path = core.run(descent, [1], [[0]], None, 9, {rate: 2}, lambda f, y: f)
    assert path.tolist() == [[1], [-1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"constants": None}, "no value is given for rate"),
        ({"constants": {"rat": 1}}, "rat is not a constant.*have rate"),
        ({"constants": {"rate": 1, rate: 2}}, "twice"),
        ({"constants": {rate: "fast"}}, "rate must be real"),
        ({"rule": lambda at: at.residual}, "n×1 matrix.*N×1"),
        ({"rule": cv.Rule(lambda at, s: (at.theta, at.theta), lambda at: 0)}, "shapes of init"),
        ({"steps": -1}, "whole number"),
        ({"steps": 10**12}, "fewer steps"),
        ({"y": Y[:3]}, "y must have shape"),
        ({"y": None}, "uses its target"),
        ({"loss": "mse"}, "must be a function"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    given = {"rule": descent, "theta": START, "x": X, "y": Y, "steps": 1, "constants": {rate: 1}}
    with pytest.raises((ValueError, TypeError, cv.StatementError), match=message):
        MODEL.compile().run(**given | change)
