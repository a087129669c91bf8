"""Covariance and sameness of rules. The expected verdicts are model-labelled."""

import numpy as np
import pytest
import sympy
from sympy import Abs, HadamardProduct, Identity, Lambda, Symbol, sign
from sympy.matrices.expressions import DiagMatrix, DiagonalOf

import covarify as cv

u, rate, damping = Symbol("u", real=True), *sympy.symbols("rate damping", positive=True)


def descent(at):
    return -rate * at.gradient


def newton(at):
    return -cv.inv(at.hessian) * at.gradient


def gauss_newton(at):
    return -cv.inv(at.jacobian.T * at.jacobian) * at.gradient


def least_squares(at):
    return -cv.pinv(at.jacobian) * at.residual


def decay(at):
    return -rate * (at.gradient + damping * at.theta)


def signs(at):
    return -rate * at.gradient.applyfunc(Lambda(u, sign(u)))


def multiplicative(at):
    return HadamardProduct(at.theta.applyfunc(Lambda(u, Abs(u))), signs(at))


def marquardt(at):
    gram = at.jacobian.T * at.jacobian
    return -cv.inv(gram + damping * DiagMatrix(DiagonalOf(gram))) * at.gradient


def per_parameter(at):
    return least_squares(at) / sympy.Trace(Identity(at.theta.rows))


@pytest.mark.parametrize(
    ("rule", "under", "on", "status"),
    [
        (descent, "orthogonal", "everywhere", "proved"),
        (descent, "scaling", "batch", "refuted"),
        (decay, "translation", "everywhere", "refuted"),
        (decay, "permutation", "everywhere", "proved"),
        (newton, "affine", "everywhere", "proved"),
        (newton, "diffeomorphism", "batch", "refuted"),
        (gauss_newton, "diffeomorphism", "everywhere", "proved"),
        (gauss_newton, "submersion", "everywhere", "conditional"),
        (least_squares, "submersion", "batch", "proved"),
        (least_squares, "linear", "everywhere", "refuted"),
        (signs, "permutation", "everywhere", "proved"),
        (signs, "orthogonal", "everywhere", "refuted"),
        (signs, "scaling", "everywhere", "refuted"),
        (multiplicative, "scaling", "everywhere", "proved"),
        (marquardt, "scaling", "everywhere", "proved"),
        (marquardt, "orthogonal", "batch", "refuted"),
        (per_parameter, "diffeomorphism", "batch", "proved"),
        (per_parameter, "submersion", "batch", "refuted"),
    ],
)
def test_verdicts(rule, under, on, status):
    verdict = cv.covariance(rule, under, on=on, timeout=60)
    assert verdict.status == cv.replay(verdict.certificate).status == status
    assert (verdict.example is not None) == (status == "refuted")
    assert status == "refuted" or verdict.scope == "all dimensions"


@pytest.mark.parametrize(("rule", "under"), [(newton, "diffeomorphism"), (least_squares, "linear")])
def test_the_example_runs_and_shows_the_failure(rule, under):
    example = cv.covariance(rule, under).example
    psi, start = example.map, np.array(example.theta, dtype=float)
    formulas = [psi.mapping[symbol] for symbol in psi.target]
    image, jacobian = cv.lambdify([list(psi.parameters)], [formulas, psi.jacobian])(start)
    data = example.inputs, np.array(example.targets, dtype=float)
    step_g = np.diff(example.model.compile().run(rule, np.array(image), *data, 1), axis=0)[0]
    step_f = np.diff(example.model.reparameterize(psi).compile().run(rule, start, *data, 1), axis=0)
    assert np.abs(jacobian @ step_f[0] - step_g).max() > 1e-3


def test_a_hypothesis_can_make_a_rule_covariant():
    def full_rank(at):
        return [cv.full_column_rank(at.jacobian)]

    assert cv.covariance(least_squares, "linear", given=full_rank, timeout=60)


def test_one_map():
    a, b, s, t = sympy.symbols("a b s t", real=True)
    swap = cv.Reparameterization({a: t, b: s}, parameters=[s, t], target=[a, b])
    bend = cv.Reparameterization({a: s, b: t + s**2}, parameters=[s, t], target=[a, b])
    assert cv.covariance(signs, swap)
    assert cv.covariance(gauss_newton, bend)
    assert cv.covariance(newton, bend).example.map is bend


@pytest.mark.parametrize("under", ["permutation", "scaling"])
@pytest.mark.parametrize("rule", [signs, multiplicative, marquardt])
def test_a_proof_about_an_entrywise_rule_holds_in_numpy(rule, under):
    random, n = np.random.default_rng(0), 3
    P = np.diag([2, 3, 5]) if under == "scaling" else np.eye(n, dtype=int)[[1, 2, 0]]
    x, w, v = (sympy.symbols(f"{name}:{n}", real=True) for name in "xwv")
    g = cv.Model(sympy.tanh(sympy.Matrix(x).dot(w)), inputs=x, parameters=w)
    mapping = dict(zip(w, sympy.Matrix(P) * sympy.Matrix(v), strict=True))
    f = g.reparameterize(cv.Reparameterization(mapping, parameters=v, target=w))
    start, data = random.normal(size=n) / 5, (random.normal(size=(6, n)), random.normal(size=6))
    constants = {damping if rule is marquardt else rate: 0.1}
    end_f = f.compile().run(rule, start, *data, 1, constants=constants)[1]
    end_g = g.compile().run(rule, P @ start, *data, 1, constants=constants)[1]
    assert bool(cv.covariance(rule, under, timeout=60)) == np.allclose(P @ end_f, end_g)


def jacobi(at):
    return -cv.inv(sympy.DiagMatrix(sympy.DiagonalOf(at.jacobian.T * at.jacobian))) * at.gradient


def squared_weights(at):
    return -sympy.DiagMatrix(sympy.HadamardProduct(at.theta, at.theta)) * at.gradient


@pytest.mark.parametrize("under", ["permutation", "scaling"])
@pytest.mark.parametrize("rule", [jacobi, squared_weights, multiplicative])
def test_the_certificate_of_an_entrywise_rule_is_about_the_rule_itself(rule, under):
    verdict = cv.covariance(rule, under, timeout=60)
    replayed = cv.replay(verdict.certificate)
    assert (replayed.status, verdict.trust) == ("proved", "certificate")
    assert "diag(" in str(replayed) or "sign.(" in str(replayed)


def test_same_rule():
    def scaled(at):
        return -rate * at.gradient.applyfunc(Lambda(u, u / Abs(u)))

    momentum = cv.Rule(
        lambda at, old: (old / 2 + descent(at),) * 2, lambda at: sympy.ZeroMatrix(*at.theta.shape)
    )
    assert cv.same_rule(momentum, descent)
    assert cv.same_rule(momentum, descent, steps=2).status == "refuted"
    assert cv.same_rule(signs, scaled).status == "conditional"


def test_bad_input():
    with pytest.raises(ValueError, match="Did you mean 'orthogonal'"):
        cv.covariance(descent, "orthogonl")
    with pytest.raises(cv.StatementError, match="n×1"):
        cv.covariance(lambda at: at.residual, "linear")
    with pytest.raises(ValueError, match="everywhere"):
        cv.covariance(descent, "linear", on="all")
    with pytest.raises(ValueError, match="steps"):
        cv.covariance(descent, "linear", steps=0)


def test_a_diagonal_matrix_is_made_from_a_vector_only():
    with pytest.raises(cv.StatementError, match="needs a vector"):
        cv.covariance(
            lambda at: -DiagMatrix(at.hessian) * at.gradient,
            under="permutation",
            given=lambda at: [at.theta.rows > 3],
        )


@pytest.mark.parametrize("size", ["at's", "the user's"])
@pytest.mark.parametrize("name", ["H", "H_1", "θ", "∇L", "∇ψ", "J"])
def test_a_users_matrix_is_never_one_of_ours(name, size):
    def rule(at):
        n = at.theta.rows if size == "at's" else Symbol("n", integer=True, positive=True)
        if name in ("θ", "∇L"):
            return -sympy.MatrixSymbol(name, n, 1)
        return -cv.inv(sympy.MatrixSymbol(name, n, n)) * at.gradient

    steps = 2 if "_" in name else 1
    assert cv.covariance(rule, under="orthogonal", steps=steps).status in ("refuted", "undecided")
    assert cv.covariance(rule, under="translation", steps=steps)


@pytest.mark.parametrize("name", ["n", "N", "n_f", "r"])
def test_a_users_constant_is_never_one_of_ours(name):
    constant = Symbol(name, integer=True, positive=True)
    assert cv.covariance(lambda at: least_squares(at) / constant, under="submersion", on="batch")


@pytest.mark.parametrize(
    "formula",
    [
        sympy.Piecewise((2 * u, u < 5), (2 * u + 1, True)),
        sympy.Piecewise((2 * u, u < 5), (2 * u - 20, u < 9), (2 * u, True)),
        sympy.Piecewise((2 * u, u < 5)),
    ],
    ids=str,
)
def test_a_map_with_a_jump_or_a_hole_is_in_no_class(formula):
    w = Symbol("w", real=True)
    psi = cv.Reparameterization({w: formula}, parameters=[u], target=[w])
    assert cv.covariance(lambda at: -at.theta, under=psi).status != "proved"


def test_a_jump_across_a_declared_gap_is_no_scaling():
    v, w = Symbol("v", real=True, nonzero=True), Symbol("w", real=True)
    psi = cv.Reparameterization({w: 2 * v + sign(v)}, parameters=[v], target=[w])
    assert cv.covariance(lambda at: -at.theta, under=psi).status != "proved"


def test_the_scope_of_sameness_has_the_limits_on_its_sizes():
    assert cv.same_rule(descent, descent).scope == "all dimensions"
    limited = cv.same_rule(descent, descent, given=lambda at: [at.theta.rows < 2])
    assert (limited.status, limited.scope) == ("proved", "dimensions with n < 2")
    measured = cv.same_rule(descent, descent, given=lambda at: [tr_identity(at) < 2])
    assert measured.scope == "dimensions with tr(I[n×n]) < 2"
    scaled = cv.same_rule(
        lambda at: at.theta.rows * descent(at), descent, given=lambda at: [tr_identity(at) < 2]
    )
    assert scaled.scope == "dimensions with tr(I[n×n]) < 2"


def tr_identity(at):
    return sympy.Trace(Identity(at.theta.rows))


def test_a_users_symbol_that_is_a_size_anywhere_is_that_size_everywhere():
    n = Symbol("n", integer=True, positive=True)
    assert cv.same_rule(
        lambda at: (at.hessian + Identity(n)) * at.gradient / n,
        lambda at: (at.hessian + Identity(at.theta.rows)) * at.gradient / n,
    )


@pytest.mark.parametrize("size", [2, sympy.Symbol("n", integer=True, positive=True)])
def test_a_map_of_one_column_is_refused_with_the_fix(size):
    old, new = (sympy.MatrixSymbol(name, size, 1) for name in "uv")
    doubling = cv.Reparameterization({old: 2 * new}, parameters=new, target=old)
    with pytest.raises(ValueError, match="name a class of map"):
        cv.covariance(cv.rules.gradient_descent, under=doubling)
