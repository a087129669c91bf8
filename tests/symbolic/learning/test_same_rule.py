import json

import pytest
import sympy
from sympy import HadamardProduct, Identity, Piecewise, ZeroMatrix, sqrt

import covarify as cv
from covarify.symbolic.learning.rules.same_rule import _by_an_invariant

alpha, beta, beta1, beta2, epsilon = sympy.symbols("alpha beta beta1 beta2 epsilon", positive=True)
u = sympy.Dummy("u", real=True)


def each(matrix, body):
    return matrix.applyfunc(sympy.Lambda(u, body))


def rule(matrices, *scalars):
    """`update(g, *state)` gives the step and then the next state. Matrices start at 0."""

    def build(update):
        def moved(at, state):
            step, *state = update(at.gradient, *state)
            return step, state

        return cv.Rule(moved, lambda at: [ZeroMatrix(*at.theta.shape)] * matrices + [*scalars])

    return build


def same(a, b, *given, **options):
    return cv.same_rule(a, b, steps="all", given=given, **options)


@rule(1)
def summed(g, total):
    return -alpha * (beta * total + g), beta * total + g


@rule(2, 0)
def adam_of_the_paper(g, m, v, t):
    m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * each(g, u**2)
    rates = each(v, 1 / (sqrt(u) / sqrt(1 - beta2 ** (t + 1)) + epsilon))
    return -alpha / (1 - beta1 ** (t + 1)) * HadamardProduct(m, rates), m, v, t + 1


def test_one_state_is_a_multiple_of_the_other():
    verdict = same(summed, cv.rules.momentum)
    assert (verdict.status, verdict.scope) == ("proved", "all steps; all dimensions")
    assert "s1_b(t) = -alpha·s1_a(t)" in verdict.explain()
    replayed = cv.replay(json.loads(json.dumps(verdict.certificate)))
    assert (replayed.status, replayed.statement) == ("proved", verdict.statement)


def test_a_running_weight_has_a_closed_form():
    assert same(adam_of_the_paper, cv.rules.adam, beta1 < 1, beta2 < 1)


def test_that_the_steps_are_defined_is_not_assumed():
    verdict = same(adam_of_the_paper, cv.rules.adam, beta2 < 1)
    assert verdict.status == "undecided"
    assert "the steps need 1 - beta1^" in repr(verdict)


def test_a_state_is_a_sum_of_multiples_of_two_others():
    @rule(1)
    def nesterov(g, m):
        return -alpha * (g + beta * (beta * m + g)), beta * m + g

    @rule(2)
    def by_differences(g, step, before):
        step = beta * step - alpha * (g + beta * (g - before))
        return step, step, g

    assert same(by_differences, nesterov)


def test_a_variance_in_two_forms():
    @rule(2)
    def by_moments(g, m, v):
        m, v = beta * m + (1 - beta) * g, beta * v + (1 - beta) * each(g, u**2)
        return HadamardProduct(g, each(v - each(m, u**2), 1 / (sqrt(u) + epsilon))), m, v

    @rule(2)
    def by_deviations(g, m, v):
        v = beta * v + beta * (1 - beta) * each(g - m, u**2)
        return HadamardProduct(g, each(v, 1 / (sqrt(u) + epsilon))), beta * m + (1 - beta) * g, v

    assert same(by_moments, by_deviations, beta < 1)


def test_the_invariant_serves_a_number_of_steps_too():
    given = [beta1 < 1, beta2 < 1]
    verdict = _by_an_invariant([adam_of_the_paper, cv.rules.adam], 3, given, False, 10)
    assert (verdict.status, verdict.scope) == ("proved", "all dimensions")
    assert "∇L_3" in str(verdict.statement) and "∇L_4" not in str(verdict.statement)
    assert cv.replay(verdict.certificate).statement == verdict.statement


def test_a_first_step_of_its_own():
    @rule(1, 0)
    def started(g, total, t):
        total = Piecewise((0, sympy.Eq(t, 0)), (beta, True)) * total + g
        return -alpha * total, total, t + 1

    assert same(started, summed)


def test_a_layer_with_norms_and_products():
    def orthogonalised(expanded):
        @rule(1)
        def update(g, m):
            m = beta * m + g
            x = m / (cv.norm(m) + epsilon)
            for _ in range(2):
                gram = x * x.T
                x = 3 * x - gram * x if expanded else (3 * Identity(x.rows) - gram) * x
            return x, m

        return update

    assert same(orthogonalised(True), orthogonalised(False), layer=True)


def test_the_norm_of_a_multiple():
    def normalised(weight):
        @rule(1)
        def update(g, m):
            m = beta * m + weight * g
            return each(m / (cv.norm(m) + weight * epsilon), sympy.tanh(u)), m

        return update

    assert same(normalised(1), normalised(1 - beta), beta < 1)


def doubling_after(count):
    return rule(0, 0)(lambda g, t: (-alpha * Piecewise((1, t < count), (2, True)) * g, t + 1))


@pytest.mark.parametrize("count", [0, 1, 5, 20])
def test_a_refutation_names_the_first_step_that_differs(count):
    verdict = same(doubling_after(count), cv.rules.gradient_descent)
    assert (verdict.status, verdict.trust) == ("refuted", "certificate")
    assert f"first differ at step {count + 1}\n" in repr(verdict) + "\n"


def test_a_difference_beyond_the_steps_that_were_tried_is_never_proved_away():
    assert same(doubling_after(1000), cv.rules.gradient_descent).status == "undecided"


def test_a_difference_that_no_random_run_meets_is_never_proved_away():
    @rule(1)
    def skipping(g, total):
        total = beta * total + each(g, Piecewise((0, sympy.Eq(u, 12345)), (u, True)))
        return -alpha * total, total

    assert not same(skipping, summed)


def test_hypotheses_that_contradict_each_other_are_refused():
    with pytest.raises(cv.ContradictoryHypotheses):
        same(summed, cv.rules.momentum, beta < 1, beta > 2)


def test_a_rule_may_not_remember_outside_its_state():
    calls = []

    def counting(at):
        calls.append(at)
        return -at.gradient / len(calls)

    with pytest.raises(cv.StatementError, match="remembers"):
        same(counting, lambda at: -at.gradient)
