"""Branches, the check and the traced rule, with NumPy in place of a library."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import sympy

import covarify as cv
from covarify.optimisers import arrays, operations
from covarify.optimisers.arrays import Array
from covarify.optimisers.branches import for_each_outcome
from covarify.optimisers.check import check
from covarify.optimisers.keywords import Keywords
from covarify.optimisers.sizes import ROWS
from covarify.optimisers.traced_rule import TracedRule, gradient, recurrence
from covarify.symbolic.kernel.terms import ONE, ZERO, greater, number
from covarify.symbolic.learning.rules.recurrence import COUNTER

alpha, beta = sympy.symbols("alpha beta", positive=True)
KEYWORDS = Keywords({"rate": alpha, "decay": beta})
RATE, DECAY = (each.term for each in KEYWORDS.values.values())
g = gradient(False)


def times(factor, array=g):
    return arrays.entrywise(operations.multiply, Array(factor), array)


def descent(factor):
    return recurrence(times(factor), [])


def momentum():
    total = Array.unknown("total′", g.shape)
    later = arrays.entrywise(operations.add, times(DECAY, total), g)
    outcome = recurrence(times(-RATE, later), [(total, Array(ZERO, g.shape), later)])
    return TracedRule([outcome], KEYWORDS.originals, False, "momentum")


def test_the_check_passes_a_right_reading():
    trials = []

    def run(trial):
        trials.append((trial.keywords["rate"], trial.gradients.shape[1]))
        return trial.keywords["rate"] * trial.gradients

    check([descent(RATE)], KEYWORDS, False, run)
    assert [len(set(column)) for column in zip(*trials, strict=True)] == [3, 3]


@pytest.mark.parametrize(
    ("factor", "real"),
    [
        (RATE, lambda trial: np.float32(trial.keywords["rate"]) * (1 + 1e-6) * trial.gradients),
        (number(5), lambda trial: trial.gradients.shape[1] * trial.gradients),
        (RATE, lambda trial: np.nan * trial.gradients),
        (operations.function("min", COUNTER, number(300)), lambda trial: counted(trial)),
    ],
)
def test_the_check_finds_a_wrong_reading(factor, real):
    with pytest.raises(cv.StatementError, match="misread"):
        check([descent(factor)], KEYWORDS, False, real)


def counted(trial):
    return np.arange(len(trial.gradients))[:, None, None] * trial.gradients


def test_each_outcome_is_checked_at_its_own_sizes():
    outcomes = for_each_outcome(lambda path: descent(RATE * int(large(path))), KEYWORDS.originals)
    with pytest.raises(cv.StatementError, match="misread"):
        check(outcomes, KEYWORDS, False, lambda trial: 0 * trial.gradients)


def large(path):
    return path.decide(greater(ROWS, 5000)) and path.decide(greater(ROWS, 10))


def test_a_comparison_that_follows_from_earlier_ones_is_no_outcome():
    outcomes = for_each_outcome(lambda path: descent(number(int(large(path)))), {})
    assert [each.sizes for each in outcomes][:1] == [greater(ROWS, 5000)]
    assert len(outcomes) == 2


def test_a_range_check_is_no_hypothesis():
    def trace(path):
        if not (path.decide(greater(DECAY, 0)) and path.decide(greater(ONE, DECAY))):
            raise ValueError("out of range")
        return descent(DECAY)

    assert for_each_outcome(trace, KEYWORDS.originals) == [descent(DECAY)]


def test_a_branch_on_a_constant_is_refused():
    def trace(path):
        return descent(RATE if path.decide(greater(DECAY, 1)) else DECAY)

    with pytest.raises(cv.StatementError, match="branches on whether beta > 1"):
        for_each_outcome(trace, KEYWORDS.originals)


def test_a_traced_rule_prints_its_equations():
    assert str(momentum()).splitlines()[2:] == [
        "  total starts at 0",
        "  total_next = beta·total + g",
        "  step = -alpha·total_next",
    ]


def test_a_traced_rule_is_pickled_naturalised_and_run():
    rule = pickle.loads(pickle.dumps(momentum()))
    assert cv.same_rule(rule, cv.rules.momentum, steps=2).status == "proved"
    x, w, v = sympy.symbols("x w v")
    core = cv.Model(w * x + v, inputs=[x], parameters=[w, v]).compile()
    problem = [0, 0], [[1], [2]], [4, 5], 3, {"alpha": 0.1, "beta": 0.5}
    for change in (lambda each: each, cv.naturalize):
        expected = core.run(change(cv.rules.momentum), *problem)
        assert np.allclose(core.run(change(rule), *problem), expected)


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "optax", None)
    with pytest.raises(ImportError, match="pip install optax"):
        cv.Rule.from_optax(print)


def test_no_public_name_loads_a_library():
    code = (
        "import sys, covarify as cv; [getattr(cv, name) for name in cv.__all__ if name != 'plot']; "
        "assert not {'jax', 'optax', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
