"""Refutations of layer rules, and of rules over several steps. The verdicts are model-labelled."""

import numpy as np
import pytest
import sympy
from sympy import Identity, Lambda, Matrix, Rational

import covarify as cv
from covarify.symbolic.learning.rules.counterexample_search import refute_covariance
from covarify.symbolic.learning.rules.map_classes import named_pair
from covarify.symbolic.learning.rules.symbolic_steps import symbolic_outcomes

u, rate, damping = sympy.Symbol("u", real=True), *sympy.symbols("rate damping", positive=True)


def descent(at):
    return -rate * at.gradient


def signs(at):
    return -at.gradient.applyfunc(Lambda(u, sympy.sign(u)))


def clipped(at):
    return -at.gradient.applyfunc(Lambda(u, sympy.Min(u, 5000)))


def corner(at):
    return -at.gradient[0, 0] * at.gradient


def right_whitened(at):
    return -at.gradient * cv.inv(at.inputs * at.inputs.T)


def least_squares(at):
    return -at.output_gradients * cv.pinv(at.inputs)


def relative(at):
    return -at.gradient * at.weight.T * at.weight


def rooted(at):
    gram = at.gradient * at.gradient.T + damping * Identity(at.weight.rows)
    return -cv.power(gram, Rational(-1, 2)) * at.gradient


def is_member(kind, matrix):
    one = sympy.eye(matrix.rows)
    return {
        "identity": matrix == one,
        "permutation": matrix.T * matrix == one and set(matrix) <= {0, 1},
        "orthogonal": matrix.T * matrix == one,
        "scaling": matrix.is_diagonal() and min(matrix.diagonal()) > 0,
        "linear": matrix.det() != 0,
    }[kind]


def step_in_numpy(rule, at, constants):
    m, n, count = sympy.symbols("m n N", integer=True, positive=True)
    symbols = [*map(sympy.MatrixSymbol, vars(at), (m, n, m, m), (n, count, count, n))]
    step = rule(type(at)(*symbols)).xreplace(constants)
    return cv.lambdify(symbols, step)(*(np.array(each, float) for each in vars(at).values()))


@pytest.mark.parametrize(
    ("rule", "left", "right"),
    [
        (descent, "scaling", "identity"),
        (descent, "permutation", "linear"),
        (signs, "identity", "orthogonal"),
        (clipped, "orthogonal", "identity"),
        (corner, "identity", "permutation"),
        (right_whitened, "scaling", "linear"),
        (least_squares, "identity", "scaling"),
        (relative, "linear", "identity"),
        (rooted, "scaling", "orthogonal"),
    ],
)
def test_a_layers_example_is_in_the_classes_and_shows_the_failure(rule, left, right):
    verdict = cv.covariance(rule, (left, right))
    assert verdict.status == cv.replay(verdict.certificate).status == "refuted"
    example, point = verdict.example, verdict.counterexample
    assert is_member(left, example.left)
    assert is_member(right, example.right)
    [f], [g] = example.in_f, example.in_g
    assert example.left * f.weight * f.inputs == g.weight * g.inputs
    assert all(at.gradient == at.output_gradients * at.inputs.T for at in (f, g))
    constants = {each: point[each] for each in (rate, damping) if each in point}
    step_f, step_g = (step_in_numpy(rule, at, constants) for at in (f, g))
    p, q = np.array(example.left, float), np.array(example.right, float)
    assert np.abs(p @ step_f @ q.T - step_g).max() > 1e-3


@pytest.mark.parametrize(
    ("rule", "left", "right"),
    [
        (signs, "permutation", "permutation"),
        (right_whitened, "orthogonal", "linear"),
        (relative, "orthogonal", "linear"),
        (rooted, "orthogonal", "orthogonal"),
    ],
)
def test_the_search_finds_nothing_against_a_covariant_rule(rule, left, right):
    outcomes = symbolic_outcomes([rule], 2, None, layer=True)
    assert refute_covariance(outcomes, named_pair((left, right)), "everywhere", 10) is None


def test_the_example_meets_hypotheses_on_sizes_constants_and_quantities():
    def given(at):
        return [at.weight.rows > 4, cv.equal(rate, 7 * damping), cv.equal(cv.norm(at.inputs), 3)]

    verdict = cv.covariance(descent, ("identity", "scaling"), given=given)
    [at], point = verdict.example.in_g, verdict.counterexample
    assert (at.weight.rows, point[rate] / point[damping], at.inputs.norm()) == (5, 7, 3)


def waiting(steps, later):
    """Plain descent for some steps, and then another rule."""

    def update(at, count):
        is_late = sympy.Piecewise((1, count >= steps), (0, True))
        return (1 - is_late) * descent(at) + is_late * later(at), count + 1

    return cv.Rule(update, lambda at: sympy.S.Zero)


@pytest.mark.parametrize("under", ["orthogonal", ("orthogonal", "identity")])
@pytest.mark.parametrize("steps", [5, "all"])
def test_the_first_step_that_differs_is_named(under, steps):
    verdict = cv.covariance(waiting(3, signs), under, steps=steps)
    assert verdict.status == "refuted"
    assert "first differ at step 4" in str(verdict)
    assert "\n  left " in str(verdict)


def test_a_schedule_gets_a_formula():
    schedule = cv.function("schedule")
    rule = cv.Rule(lambda at, t: (-schedule(t) * at.gradient, t + 1), lambda at: sympy.S.Zero)
    verdict = cv.covariance(rule, "scaling", steps=2)
    assert verdict.counterexample[schedule](0) != 0


@pytest.mark.parametrize("under", ["scaling", ("identity", "scaling")])
def test_ten_newton_schulz_steps_are_not_multiplied_out(under):
    def orthogonalised(at):
        x = at.gradient / cv.norm(at.gradient)
        for _ in range(10):
            x = (3 * x - x * x.T * x) / 2
        return -x

    assert cv.covariance(orthogonalised, under).status == "refuted"


def test_shared_arithmetic_means_what_sympys_does():
    def iterated(x):
        for _ in range(2):
            x = 2 * x - (x @ x.T + Identity(x.rows)) * -x / 3 - rate * (x.T * x * x.T).T
        return x

    start, seen = Matrix([[1, 2, 0], [-1, 1, 3]]) / 4, []
    symbolic_outcomes([lambda at: seen.append(at.gradient) or at.gradient], 1, None, layer=True)
    [gradient], x = seen, sympy.MatrixSymbol("x", 2, 3)
    step = iterated(gradient).xreplace({gradient: x, gradient.rows: x.rows, gradient.cols: x.cols})
    expected = np.array(start, float)
    for _ in range(2):
        cubic = expected @ expected.T @ expected
        expected = 2 * expected + (cubic + expected) / 3 - cubic / 5
    found = cv.lambdify([x, rate], step)(np.array(start, float), 1 / 5)
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("name", ["W", "P", "∇L"])
def test_a_users_matrix_is_never_one_of_a_layers(name):
    def rule(at):
        return sympy.MatrixSymbol(name, *at.weight.shape)

    assert cv.covariance(rule, ("orthogonal", "identity")).status == "refuted"


@pytest.mark.parametrize(
    ("rule", "under", "message"),
    [
        (relative, "orthogonal", "at.weight is a layer's.*a pair of classes"),
        (cv.rules.newton, ("linear", "linear"), "a layer has no at.hessian.*one class"),
        (descent, ("orthogonl", "identity"), "Did you mean 'orthogonal'"),
        (descent, ("affine", "identity"), "'affine' is no class for a side of a layer"),
        (descent, ("linear",), "two classes"),
        (descent, "identity", "For a layer rule, give a pair"),
        (lambda at: at.inputs, ("linear", "linear"), "must be an m×n matrix"),
    ],
)
def test_bad_input(rule, under, message):
    with pytest.raises(ValueError, match=message):
        cv.covariance(rule, under)


@pytest.mark.long
def test_each_outcome_of_a_comparison_of_sizes_is_searched(optax):
    def tall_only():
        def update(gradient, state, parameters=None):
            rows, columns = gradient.shape
            return abs(gradient) if rows > columns else gradient, state

        return optax.GradientTransformation(lambda _: (), update)

    rule, under = cv.Rule.from_optax(tall_only, layer=True), ("orthogonal", "orthogonal")
    [at] = cv.covariance(rule, under).example.in_g
    assert at.weight.rows > at.weight.cols
    assert cv.covariance(rule, under, given=lambda at: [at.weight.rows < at.weight.cols])
    with pytest.raises(cv.StatementError, match="read with layer=True"):
        cv.covariance(rule, "orthogonal")
