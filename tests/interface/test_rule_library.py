"""Each rule of the library takes the steps of its textbook form, written here in NumPy."""

import re

import numpy as np
import pytest
import sympy
from numpy.linalg import solve
from scipy.linalg import fractional_matrix_power

import covarify as cv
from covarify.symbolic.learning.rules.rule import LayerAt, SharingQuantity, as_rule

ALPHA, BETA, BETA1, BETA2, EPSILON, DAMPING, DELTA = 0.1, 0.7, 0.8, 0.95, 0.01, 0.3, 0.02
CONSTANTS = {"alpha": ALPHA, "beta": BETA, "beta1": BETA1, "beta2": BETA2}
CONSTANTS |= {"epsilon": EPSILON, "damping": DAMPING, "delta": DELTA}
X, Y = np.array([-1.0, 0.5, 1.0, 2.0]), np.array([0.3, 1.0, 2.5, 3.0])
FOR_A_LAYER = ["kfac", "shampoo", "muon"]


def textbook(name, steps):
    path = [np.array([1.5, 0.2])]
    velocity = m = v = 0
    for t in range(1, steps + 1):
        a, b = path[-1]
        e = np.exp(b * X)
        J, r = np.column_stack([e, a * X * e]), a * e - Y
        g, G = J.T @ r, J.T @ J
        H = G + np.array([[0, r @ (X * e)], [r @ (X * e), r @ (a * X**2 * e)]])
        velocity = BETA * velocity - ALPHA * g
        m, v = BETA1 * m + (1 - BETA1) * g, BETA2 * v + (1 - BETA2) * g**2
        step = {
            "gradient_descent": -ALPHA * g,
            "td0": ALPHA * J.T @ (Y - a * e),
            "momentum": velocity,
            "sign_descent": -ALPHA * np.sign(g),
            "adam": -ALPHA * m / (1 - BETA1**t) / (np.sqrt(v / (1 - BETA2**t)) + EPSILON),
            "newton": -ALPHA * solve(H, g),
            "gauss_newton": -ALPHA * solve(G, g),
            "levenberg": -ALPHA * solve(G + DAMPING * np.eye(2), g),
            "marquardt": -ALPHA * solve(G + DAMPING * np.diag(np.diag(G)), g),
            "natural_gradient": -ALPHA * np.linalg.lstsq(J, r, rcond=None)[0],
            "empirical_fisher": -ALPHA
            * solve(sum(np.outer(row, row) for row in J * r[:, None]), g),
            "trpo": -np.sqrt(2 * DELTA / (g @ solve(G, g))) * solve(G, g),
        }[name]
        path.append(path[-1] + step)
    return np.array(path)


@pytest.mark.parametrize("name", cv.rules.__all__)
def test_the_rule_takes_its_textbook_steps(name):
    x, a, b = sympy.symbols("x a b", real=True)
    core = cv.Model(a * sympy.exp(b * x), [x], [a, b]).compile()
    expected = textbook(name, 3)
    rule = getattr(cv.rules, name)
    documented = {
        word: CONSTANTS[word] for word in re.findall(r"\w+", rule.__doc__) if word in CONSTANTS
    }
    path = core.run(rule, expected[0], X[:, None], Y, 3, constants=documented)
    np.testing.assert_allclose(path, expected, rtol=1e-8)


def second_layer_step(name, before, inputs, errors):
    """Each by another route than the library's: a Kronecker product, a Schur form, or the SVD."""
    gradient = errors @ inputs.T
    if name == "kfac":
        fisher = np.kron(errors @ errors.T, inputs @ inputs.T) / inputs.shape[1]
        return -ALPHA * solve(fisher, gradient.ravel()).reshape(gradient.shape)
    if name == "shampoo":
        left, right = (
            fractional_matrix_power(EPSILON * np.eye(len(a)) + a @ a.T + b @ b.T, -1 / 4)
            for a, b in [(before, gradient), (before.T, gradient.T)]
        )
        return -ALPHA * left @ gradient @ right
    u, values, v = np.linalg.svd(BETA * before + gradient, full_matrices=False)
    values /= np.linalg.norm(values) + EPSILON
    for _ in range(5):
        values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
    return -ALPHA * u * values @ v


@pytest.mark.parametrize("name", FOR_A_LAYER)
def test_a_layers_rule_takes_its_textbook_step(name):
    shapes = {"W": (2, 3), "A": (3, 4), "D": (2, 4), "G": (2, 3), "B": (2, 3)}
    W, A, D, G, B = (SharingQuantity(letter, *shape) for letter, shape in shapes.items())
    rule, first = as_rule(getattr(cv.rules, name)), LayerAt(W, A, D, B)
    step, _ = rule.update(LayerAt(W, A, D, G), rule.update(first, rule.init(first))[1])
    constants = {each: CONSTANTS[each.name] for each in step.free_symbols if each.name in CONSTANTS}
    random = np.random.default_rng(0)
    inputs, errors, before = (random.normal(size=shapes[letter]) for letter in "ADB")
    compiled = cv.lambdify([A, D, G, B, *constants], step)
    found = compiled(inputs, errors, errors @ inputs.T, before, *constants.values())
    np.testing.assert_allclose(found, second_layer_step(name, before, inputs, errors), rtol=1e-8)


def test_a_model_does_not_run_a_layers_rule():
    x, a = sympy.symbols("x a", real=True)
    with pytest.raises(cv.StatementError, match="cannot run a layer's rule"):
        cv.Model(a * x, [x], [a]).compile().run(cv.rules.kfac, [1.0], X[:, None], Y, 1)


@pytest.mark.parametrize("name", [*cv.rules.__all__, *FOR_A_LAYER])
def test_the_rule_has_an_example_of_its_own(name):
    assert f"cv.rules.{name}," in getattr(cv.rules, name).__doc__


def test_every_listed_rule_takes_one_class_of_map():
    assert set(FOR_A_LAYER).isdisjoint(cv.rules.__all__)


def test_a_counterexample_names_each_factor_at_each_step():
    point = cv.covariance(cv.rules.momentum, under="linear", steps=2).counterexample
    names = {f"{name}_{step}" for name in ("∇ψ", "J", "r") for step in (1, 2)}
    assert set(map(str, point)) == names | {"alpha", "beta"}
