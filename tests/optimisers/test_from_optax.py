"""Each reading here has also passed the check against the real code, or it would have raised."""

import math
import pickle
import random

import numpy as np
import pytest
import sympy

import covarify as cv

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("optax")]

a, b, eps = sympy.symbols("a b eps", positive=True)


@pytest.fixture
def jnp(optax):
    import jax.numpy

    return jax.numpy


@pytest.fixture
def stateless(optax):
    def read(step, layer=False, **keywords):
        def factory(**values):
            return optax.stateless(lambda g, p: step(g, p, **values))

        return cv.Rule.from_optax(factory, layer=layer, **keywords)

    return read


def lines(rule):
    return [line.strip() for line in str(rule).splitlines()[2:]]


def test_adam_with_a_schedule(optax):
    rule = cv.Rule.from_optax(optax.adam, learning_rate=cv.function("lr"), b1=b, eps=eps)
    assert lines(rule)[2:] == [
        "mu_next = (1 - b)·g + b·mu",
        "nu_next = [ξ² for ξ in g]/1000 + 999·nu/1000",
        "step = -lr(t)·(mu_next ⊙ [1/(√(ξ/(1 - (999/1000)^(t + 1))) + eps) for ξ in nu_next])"
        "/(1 - b^(t + 1))",
    ]


@pytest.mark.parametrize("name", ["adagrad", "amsgrad", "lamb", "novograd", "rprop", "sm3"])
def test_an_optimiser_is_read_for_all_sizes_at_once(optax, name):
    (outcome,) = cv.Rule.from_optax(getattr(optax, name), learning_rate=a).outcomes
    assert outcome.states


def test_muon_is_read_for_tall_and_for_wide_weights(optax):
    rule = cv.Rule.from_optax(optax.contrib.muon, layer=True, learning_rate=a, beta=b)
    assert [line for line in lines(rule) if line.startswith("if")] == ["if m > n:", "if n ≥ m:"]


def test_adafactor_keeps_its_threshold(optax):
    rule = cv.Rule.from_optax(optax.adafactor, layer=True, learning_rate=a)
    assert "if m > n and n ≥ 128:" in lines(rule)


def test_a_chain_has_the_decimals_that_were_typed(optax):
    def chain(rate):
        return optax.chain(optax.ema(0.9, debias=False), optax.scale(-rate))

    def update(at, mean):
        mean = (9 * mean + at.gradient) / 10
        return -a * mean, mean

    typed = cv.Rule(update, lambda at: sympy.ZeroMatrix(*at.theta.shape))
    assert cv.same_rule(cv.Rule.from_optax(chain, rate=a), typed, steps=2).status == "proved"


def test_an_integer_may_stand_for_a_float(optax):
    rule = cv.Rule.from_optax(optax.adam, learning_rate=a, b1=0)
    assert [state.data for state in rule.outcomes[0].states] == ["nu′"]


def test_a_late_change_of_rate_is_kept(optax):
    def late(rate):
        return optax.sgd(optax.piecewise_constant_schedule(rate, {100_000: 0.1}))

    assert "100000 - t" in str(cv.Rule.from_optax(late, rate=a))


def test_a_counter_that_stops_is_kept(optax, jnp):
    def update(g, count, p):
        return count * g, jnp.minimum(count + 1, 100_000)

    rule = cv.Rule.from_optax(lambda: optax.GradientTransformation(lambda p: 0, update))
    assert "state_next = min(state + 1, 100000)" in lines(rule)


@pytest.mark.parametrize(
    ("test", "shown"),
    [
        (lambda m, n: m == 77, "if m = 77:"),
        (lambda m, n: m * n > 4096, "if n·m > 4096:"),
        (lambda m, n: m % 2, "if m - 2·floor(m/2) ≠ 0:"),
        (lambda m, n: m / n > 2, "if m/n > 2:"),
    ],
)
def test_a_comparison_of_sizes_is_read_both_ways(stateless, test, shown):
    found = lines(stateless(lambda g, p: g if test(*g.shape) else p, layer=True))
    assert (found[0], found[1::2]) == (shown, ["step = G", "step = W"])


def test_single_precision_does_not_change_a_constant(stateless, jnp):
    rule = stateless(lambda g, p: g.astype(jnp.float32) * (1 - 0.999) + np.float32(0.1) * p)
    assert lines(rule) == ["step = g/1000 + θ/10"]


def test_matrix_algebra(stateless, jnp):
    def step(g, p):
        return jnp.linalg.solve(g @ g.T + jnp.eye(g.shape[0]), g) * jnp.vdot(g, p)

    assert lines(stateless(step, layer=True)) == ["step = ⟨G, W⟩·(G·Gᵀ + I)⁻¹·G"]


def test_a_declared_sign_settles_a_branch(stateless):
    assert lines(stateless(lambda g, p, c: g + c * p if c > 0 else g, c=a)) == ["step = g + a·θ"]


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (lambda g, p, c: g if g.sum() > 0 else p, "Write the choice with `where`"),
        (lambda g, p, c: g if c > 1 else p, "branches on whether a > 1"),
        (lambda g, p, c: g * math.sqrt(c), "needs the value"),
        (lambda g, p, c: g * {77: 2}.get(g.shape[0], 1), "looks a size up"),
        (lambda g, p, c: b * g, "other than as a keyword"),
        (lambda g, p, c: g.sort(0), "operation sort"),
        (lambda g, p, c: g.astype("bfloat16"), "bfloat16"),
        (lambda g, p, c: g * 0.9**0.3, "rounded before"),
        (lambda g, p, c: g * (random.random() < 2), "random"),
        (lambda g, p, c: g * (np.random.default_rng().random() < 2), "random"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(stateless, step, reason):
    with pytest.raises(cv.StatementError, match=reason) as caught:
        stateless(step, c=a)
    assert f"{__file__}, line {step.__code__.co_firstlineno}:" in str(caught.value)


def test_noise_is_refused(optax):
    with pytest.raises(cv.StatementError, match="random"):
        cv.Rule.from_optax(optax.noisy_sgd, learning_rate=a, key=0)


def test_a_python_variable_that_changes_is_refused(stateless):
    calls = []

    def step(g, p):
        calls.append(None)
        return g if len(calls) < 1000 else p

    with pytest.raises(cv.StatementError, match="changes the Python variable calls"):
        stateless(step)


def test_the_check_finds_what_tracing_cannot_see(stateless):
    with pytest.raises(cv.StatementError, match="misread"):
        stateless(lambda g, p, c: c * g if isinstance(c, float) else g, c=a)


def test_the_real_code_is_run_at_chosen_values(optax):
    rule = cv.Rule.from_optax(optax.sgd, learning_rate=cv.function("lr"), momentum=b / 2)
    steps = rule.run({"lr": lambda t: t + 0.1, "b": 1.0}, [[[0]], [[0]]], [[[1]], [[2]]])
    assert np.allclose(np.ravel(steps), [-0.1, -1.1 * 2.5], rtol=1e-12, atol=0)
    assert str(pickle.loads(pickle.dumps(rule))) == str(rule)


def test_bad_calls(optax):
    with pytest.raises(TypeError, match="not the transformation"):
        cv.Rule.from_optax(optax.sgd(0.1))
    with pytest.raises(TypeError, match="Did you mean learning_rate"):
        cv.Rule.from_optax(optax.sgd, learningrate=a)
    with pytest.raises(TypeError, match="learning_rate"):
        cv.Rule.from_optax(optax.sgd)
    with pytest.raises(cv.StatementError, match="must return a GradientTransformation"):
        cv.Rule.from_optax(lambda: 3)


def test_the_other_library_is_named(optax, torch):
    with pytest.raises(TypeError, match=r"Use cv\.Rule\.from_torch"):
        cv.Rule.from_optax(type("Own", (torch.optim.SGD,), {}), lr=a)
    with pytest.raises(TypeError, match=r"Use cv\.Rule\.from_optax"):
        cv.Rule.from_torch(optax.sgd, learning_rate=a)


def test_jax_is_left_as_it_was(stateless, jnp):
    import jax

    before = jax.core.Tracer.__bool__, jnp.squeeze, jnp.ones(1).dtype
    with pytest.raises(cv.StatementError):
        stateless(lambda g, p: 1 / 0)
    assert (jax.core.Tracer.__bool__, jnp.squeeze, jnp.ones(1).dtype) == before
    assert jax.export.symbolic_shape("k")[0] != 2


def test_a_schedule_that_rebinds_a_number_to_its_own_value_is_read(optax):
    def warmed(peak):
        return optax.sgd(optax.warmup_cosine_decay_schedule(0.0, peak, 10, 100))

    assert "cos" in str(cv.Rule.from_optax(warmed, peak=a)).partition("step =")[2]


def test_a_constant_that_decays_in_a_closure_is_refused(optax):
    def decaying(rate):
        def step(g, p):
            nonlocal rate
            rate = rate / 2
            return -rate * g

        return optax.stateless(step)

    with pytest.raises(cv.StatementError, match="changes the Python variable rate"):
        cv.Rule.from_optax(decaying, rate=a)


def test_a_count_in_a_class_is_refused(stateless):
    class Calls:
        count = 0

    def step(g, p):
        Calls.count += 1
        return g if Calls.count < 100 else p

    with pytest.raises(cv.StatementError, match="changes the Python variable count"):
        stateless(step)


def test_a_state_that_is_only_tested_for_infinity_is_refused(optax, jnp):
    def update(g, inverse, p):
        return jnp.where(jnp.isfinite(inverse), g, p), 1 / g

    with pytest.raises(cv.StatementError, match="NaN or infinity"):
        cv.Rule.from_optax(lambda: optax.GradientTransformation(jnp.zeros_like, update))
