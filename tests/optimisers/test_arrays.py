"""The shared operations, against NumPy."""

import numpy as np
import pytest

from covarify.optimisers import arrays, operations
from covarify.optimisers.arrays import Array
from covarify.optimisers.errors import Unreadable
from covarify.optimisers.evaluation import steps_of
from covarify.optimisers.floats import literal
from covarify.optimisers.traced_rule import gradient, parameters, recurrence
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.terms import HALF, ONE, PI, TRUE, ZERO, make, number, variable
from covarify.symbolic.learning.rules.recurrence import COUNTER

G, W = gradient(True), parameters(True)


def each(operation):
    return lambda x, y: arrays.entrywise(operation, x, y)


def safe_root(x, y):
    root = operations.divide(y, operations.power(x, HALF))
    return operations.where(operations.compare(">", x, ZERO), root, y)


def by_total(x, y):
    is_positive = arrays.entrywise(lambda s: operations.compare(">", s, ZERO), x.summed((0, 1)))
    return arrays.entrywise(operations.where, is_positive, x, y)


def gram(x, y):
    x, y = x.broadcast(G.shape), y.broadcast(G.shape)
    return arrays.contracted(arrays.contracted(x, y, 1, 1), y, 0, 0)


def numpy_gram(x, y):
    x, y = np.broadcast_to(x, (3, 2)), np.broadcast_to(y, (3, 2))
    return (x @ y.T).T @ y


PAIRS = [
    (each(operations.add), np.add),
    (each(operations.subtract), np.subtract),
    (each(operations.multiply), np.multiply),
    (each(lambda x, y: operations.function("max", x, y)), np.maximum),
    (each(lambda x, y: operations.function("tanh", x)), lambda x, y: np.tanh(x) + 0 * y),
    (each(lambda x, y: operations.compare("<", x, y)), lambda x, y: 1.0 * (x < y)),
    (each(safe_root), lambda x, y: np.where(x > 0, y / np.sqrt(np.where(x > 0, x, 1)), y)),
    (by_total, lambda x, y: np.where(x.sum() > 0, x, y)),
    (gram, numpy_gram),
    (lambda x, y: x.summed([0], keep=True), lambda x, y: x.sum(0, keepdims=True)),
    (lambda x, y: x.summed([1], keep=True), lambda x, y: x.sum(1, keepdims=True)),
]


@pytest.mark.parametrize("seed", range(60))
def test_a_random_program_agrees_with_numpy(seed):
    random = np.random.default_rng(seed)
    point, slope = random.normal(size=(2, 1, 3, 2))
    values = [(W, point[0]), (G, slope[0]), (Array(number(2), G.shape), np.full((3, 2), 2.0))]
    for _ in range(6):
        ours, theirs = PAIRS[random.integers(len(PAIRS))]
        (x, a), (y, b) = values[-1], values[random.integers(len(values))]
        values.append((ours(y, x), theirs(b, a)) if seed % 2 else (ours(x, y), theirs(a, b)))
    for result, expected in values[3:]:
        (step,) = steps_of(recurrence(result.broadcast(G.shape), []), True, point, slope)
        assert np.allclose(step, expected)


def test_a_dropped_branch_need_not_be_defined():
    step = safe_root(G.term, W.term)
    assert step.operator == "tabulate"
    assert [x.operator for x in step.arguments[0].arguments] == ["greater", "multiply", "element"]


def test_what_may_be_undefined_is_not_dropped():
    reciprocal = operations.power(G.term, number(-1))
    assert operations.multiply(ZERO, G.term).operator == "zero"
    assert meaning(operations.multiply(ZERO, reciprocal)).defined is not TRUE


def test_the_root_of_a_sum_of_squares_is_a_norm():
    squares = operations.total(operations.multiply(G.term, G.term))
    assert operations.power(squares, HALF) is make("norm", G.term)


def test_entries_cannot_be_rearranged():
    with pytest.raises(Unreadable, match="reshapes"):
        G.reshaped(G.shape[::-1])


def test_a_counter_is_no_state_unless_it_stops():
    count = Array(variable("count′"))
    step = arrays.entrywise(operations.multiply, count, G)
    counting = recurrence(step, [(count, Array(ZERO), Array(count.term + 1))])
    assert (counting.states, counting.step) == ((), COUNTER * G.term)
    stopping = Array(make("min", count.term + 1, number(10**6)))
    assert recurrence(step, [(count, Array(ZERO), stopping)]).states == (count.term,)


@pytest.mark.parametrize(
    ("value", "above", "below"),
    [
        (1e-8, 1, 10**8),
        (1 - 0.9, 1, 10),
        (1 - 0.99999, 1, 10**5),
        (2 / (1 - 0.9999) - 1, 19999, 1),
        (0.1 * 3, 3, 10),
        (-1 / 0.999, -1000, 999),
        (np.float32(0.999), 999, 1000),
        (np.float32(1 / 3), 1, 3),
        (np.finfo(float).eps, 1, 2**52),
    ],
)
def test_a_float_is_the_fraction_that_was_meant(value, above, below):
    assert literal(value) is number(number(above).data / below)


def test_irrational_floats_are_named_or_refused():
    assert (literal(np.pi), literal(2**0.5), literal(1.0)) == (PI, number(2) ** HALF, ONE)
    for value in (0.9**0.3, 1 + 1e-13, np.float32(0.9**0.3), np.inf):
        with pytest.raises(Unreadable):
            literal(value)
