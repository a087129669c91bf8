"""Proofs from the law of each subterm, for one step and by induction for all."""

import json

import pytest
import sympy
from sympy import DiagMatrix, DiagonalOf, HadamardProduct, Identity, Rational, Trace, ZeroMatrix

import covarify as cv
from covarify.symbolic.kernel.terms import ONE, greater, make
from covarify.symbolic.learning.rules import all_steps, charts
from covarify.symbolic.learning.rules.covariance_proofs import claims_of_all_steps
from covarify.symbolic.learning.rules.map_classes import named, named_pair
from covarify.symbolic.learning.rules.recurrence import COUNTER, Recurrence
from covarify.symbolic.prover.transport.plan import Motion

alpha, beta, damping = sympy.symbols("alpha beta damping", positive=True)
u = sympy.Dummy("u", real=True)
PERMUTATIONS, ROTATIONS, SCALINGS, LINEAR = (
    (name, name) for name in ("permutation", "orthogonal", "scaling", "linear")
)


def each(matrix, body):
    return matrix.applyfunc(sympy.Lambda(u, body))


def zero(at):
    return ZeroMatrix(*at.theta.shape)


def by_parts(rule, under, given=None):
    """With no search to fall back on."""
    is_layer = isinstance(under, tuple)
    maps = named_pair(under) if is_layer else named(under)
    step = all_steps.read([rule], given, is_layer)
    [claim] = claims_of_all_steps(step, maps, "everywhere")
    return claim.by_parts(30)


def grams(at):
    return at.output_gradients * at.output_gradients.T, at.inputs * at.inputs.T


def factored(invert):
    return lambda at: -invert(grams(at)[0]) * at.gradient * invert(grams(at)[1])


def diagonal(matrix):
    return DiagMatrix(DiagonalOf(matrix))


def polar(at):
    return at.gradient * cv.pinv(cv.power(at.gradient.T * at.gradient, Rational(1, 2)))


def rows_normalised(at):
    return (
        DiagMatrix(each(DiagonalOf(at.gradient * at.gradient.T), u ** Rational(-1, 2)))
        * at.gradient
    )


def by_row_sums(at):
    squares = HadamardProduct(at.gradient, at.gradient)
    sums = squares * sympy.OneMatrix(at.gradient.cols, 1)
    return DiagMatrix(each(sums, 1 / (u + damping))) * at.gradient


def by_a_broadcast(at):
    lengths = each(DiagonalOf(at.gradient * at.gradient.T), 1 / (u + damping))
    return HadamardProduct(at.gradient, lengths * sympy.OneMatrix(1, at.gradient.cols))


def by_all_squares(at):
    squares = each(at.gradient, u**2 + damping)
    return at.gradient / Trace(sympy.OneMatrix(*at.gradient.T.shape) * squares)


def centred(at):
    columns = at.gradient.cols
    return at.gradient - at.gradient * sympy.OneMatrix(columns, columns) / columns


def trusted(at):
    size = cv.norm(at.gradient)
    return sympy.Piecewise((cv.norm(at.weight) / size, size > 0), (1, True)) * at.gradient


def mirror(at):
    return HadamardProduct(at.weight, at.weight, at.gradient)


def guarded_reciprocal(at):
    return each(at.gradient, sympy.Piecewise((1 / u, sympy.Ne(u, 0)), (0, True)))


def signs_by_one_norm(at):
    return cv.norm(at.gradient, 1) * each(at.gradient, sympy.sign(u))


def _sums_of_grams(at, state):
    left, right = (beta * old + new for old, new in zip(state, grams(at), strict=True))
    return -cv.inv(left) * at.gradient * cv.inv(right), (left, right)


running_kfac = cv.Rule(_sums_of_grams, lambda at: tuple(ZeroMatrix(*x.shape) for x in grams(at)))


def _newton_with_momentum(at, velocity):
    velocity = beta * velocity - cv.inv(at.hessian) * at.gradient
    return velocity, velocity


def _no_root(at, squares):
    squares = beta * squares + HadamardProduct(at.gradient, at.gradient)
    return -HadamardProduct(at.gradient, each(squares, 1 / u)), squares


def _towards_an_average(at, average):
    average = (1 - beta) * average + beta * at.theta
    return alpha * (average - at.theta) - cv.inv(at.hessian) * at.gradient, average


def _by_distance(at, start):
    return -HadamardProduct(each(at.theta - start, sympy.sqrt(abs(u))), at.gradient), start


def _shrinking(at, length):
    direction = cv.inv(at.jacobian.T * at.jacobian) * at.gradient
    length = length + Trace(at.gradient.T * direction)
    return -direction / sympy.sqrt(length), length


@pytest.mark.parametrize(
    ("rule", "under"),
    [
        (factored(cv.inv), LINEAR),
        (factored(cv.pinv), ROTATIONS),
        (factored(lambda gram: cv.inv(diagonal(gram))), ("scaling", "permutation")),
        (lambda at: cv.inv(grams(at)[0] + Identity(at.weight.rows)) * at.gradient, ROTATIONS),
        (lambda at: Trace(at.weight * at.gradient.T) * at.weight, LINEAR),
        (polar, ROTATIONS),
        (trusted, ROTATIONS),
        (rows_normalised, ("permutation", "orthogonal")),
        (centred, ("orthogonal", "permutation")),
        (by_row_sums, ("permutation", "orthogonal")),
        (by_a_broadcast, ("permutation", "orthogonal")),
        (by_all_squares, ROTATIONS),
        (mirror, SCALINGS),
        (guarded_reciprocal, ("identity", "scaling")),
        (guarded_reciprocal, PERMUTATIONS),
        (signs_by_one_norm, "permutation"),
        (lambda at: each(at.gradient, u / damping), "orthogonal"),
        (running_kfac, LINEAR),
        (cv.rules.adam, "permutation"),
        (cv.rules.adam, "translation"),
        (cv.Rule(_newton_with_momentum, zero), "affine"),
        (cv.Rule(_no_root, zero), "scaling"),
        (cv.Rule(_towards_an_average, lambda at: at.theta), "affine"),
        (cv.Rule(_by_distance, lambda at: at.theta), "translation"),
        (cv.Rule(_shrinking, lambda at: damping), "diffeomorphism"),
    ],
)
def test_a_covariant_rule_is_proved_and_replays(rule, under):
    verdict = by_parts(rule, under)
    assert verdict.scope.startswith("all steps; all dimensions")
    replayed = cv.replay(json.loads(json.dumps(verdict.certificate)))
    assert (replayed.status, replayed.statement) == ("proved", verdict.statement)


@pytest.mark.parametrize(
    ("rule", "under"),
    [
        (factored(cv.pinv), ("identity", "linear")),
        (polar, ("scaling", "identity")),
        (centred, ("identity", "orthogonal")),
        (by_row_sums, ("orthogonal", "identity")),
        (mirror, ("orthogonal", "identity")),
        (lambda at: at.gradient[0, 0] * at.gradient, "permutation"),
        (cv.rules.adam, "scaling"),
        (cv.Rule(_newton_with_momentum, zero), "diffeomorphism"),
        (cv.Rule(_no_root, lambda at: sympy.OneMatrix(*at.theta.shape)), "scaling"),
    ],
)
def test_a_rule_that_is_not_covariant_is_refuted(rule, under):
    assert by_parts(rule, under) is None
    assert cv.covariance(rule, under, steps="all").status == "refuted"


def test_a_hypothesis_gives_a_pseudoinverse_its_law():
    def full_ranks(at):
        return [cv.full_row_rank(at.inputs), cv.full_row_rank(at.output_gradients)]

    assert by_parts(factored(cv.pinv), LINEAR, full_ranks)


def test_a_plan_adds_nothing_to_the_hypotheses(monkeypatch):
    monkeypatch.setattr(charts, "_motion", lambda matrix, *_: Motion(matrix, "permutation"))
    assert by_parts(cv.rules.sign_descent, "permutation")
    assert by_parts(cv.rules.sign_descent, "orthogonal") is None


class Written:
    """A layer's rule in terms, as a tracer gives it."""

    layer, remark = True, "as read"

    def __init__(self, outcomes):
        self.outcomes = outcomes

    def recurrences(self, reader, at):
        return self.outcomes(at.gradient)


def newton_schulz(count):
    def outcomes(gradient):
        total = make("matrix_variable", *gradient.shape, data="total′")
        x = later = total + gradient
        x = make("norm", x) ** -1 * x
        for _ in range(count):
            gram = x * x.T
            x = 3 * x + (-4 * gram + 2 * gram * gram) * x
        return [Recurrence(x, (total,), (make("zero", *gradient.shape),), (later,))]

    return Written(outcomes)


def test_the_proof_grows_in_step_with_the_rule():
    def length(count):
        certificate = by_parts(newton_schulz(count), ROTATIONS).certificate
        return len(certificate["lemmas"][0]["steps"])

    assert length(12) - length(7) == length(7) - length(2)


def _by_shape(tall, wide):
    def outcomes(gradient):
        rows, columns = gradient.shape
        return [
            Recurrence(tall(gradient), sizes=greater(rows, columns)),
            Recurrence(wide(gradient), sizes=make("greater_equal", columns, rows)),
        ]

    return Written(outcomes)


def test_each_outcome_of_the_sizes_counts_unless_a_hypothesis_rules_it_out():
    rule = _by_shape(lambda g: 2 * g, lambda g: make("hadamard", g, g))
    assert cv.covariance(rule, ROTATIONS, steps="all").status == "refuted"
    tall = cv.covariance(
        rule, ROTATIONS, steps="all", given=lambda at: [at.weight.rows > at.weight.cols]
    )
    assert (tall.status, tall.scope) == ("proved", "all steps; dimensions with m > n; as read")


def test_a_difference_at_a_late_step_is_found():
    def outcomes(gradient):
        late = make("if", greater(COUNTER, 3), ONE, 0 * ONE)
        return [Recurrence(gradient + late * make("hadamard", gradient, gradient))]

    assert cv.covariance(Written(outcomes), ROTATIONS, steps=4)
    verdict = cv.covariance(Written(outcomes), ROTATIONS, steps="all")
    assert verdict.status == "refuted"
    assert "step 5" in repr(verdict)


def test_a_mean_does_not_narrow_the_scope_to_some_dimensions():
    def clipped(at):
        return at.gradient / sympy.sqrt(1 + Trace(at.gradient.T * at.gradient) / at.gradient.rows)

    scope = cv.covariance(clipped, "orthogonal").scope
    assert scope == "all dimensions; wherever g's step is defined"


def test_a_step_that_no_run_reaches_is_noticed():
    def countdown(start):
        return cv.Rule(lambda at, left: (at.gradient / left, left - 1), lambda at: start)

    assert "at step 2" in repr(cv.covariance(countdown(sympy.S.One), "orthogonal", steps="all"))
    assert "no run" not in repr(cv.covariance(countdown(sympy.S.Half), "orthogonal", steps="all"))


@pytest.mark.parametrize("steps", [2, "all"])
def test_an_average_of_the_parameters_moves_with_them(steps):
    def pulled_back(weight):
        def update(at, average):
            average = (1 - beta) * average + weight * at.theta
            return alpha * (average - at.theta) - at.gradient, average

        return cv.Rule(update, lambda at: at.theta)

    assert cv.covariance(pulled_back(beta), "translation", steps=steps)
    assert cv.covariance(pulled_back(2 * beta), "translation", steps=steps).status == "refuted"


def test_a_rule_without_state_keeps_its_conditional_verdict():
    verdict = cv.covariance(cv.rules.gauss_newton, "submersion", steps="all")
    assert verdict.status == "conditional"


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "under"),
    [("amsgrad", "permutation"), ("novograd", "orthogonal"), ("lamb", "permutation")],
)
def test_real_optimisers(optax, name, under):
    rule = cv.Rule.from_optax(getattr(optax, name), learning_rate=alpha)
    verdict = cv.covariance(rule, under, steps="all")
    assert verdict.status == "proved"
    assert "not certified" in verdict.scope
