"""No verdict on a random statement may disagree with exact evaluation.

For a long run, set COVARIFY_SOUNDNESS_SEEDS to the number of statements of each kind.
"""

import json
import os
from collections import Counter
from functools import cache
from random import Random

import pytest
import sympy as sp

import covarify as cv
from covarify.symbolic.kernel import replay

from ...oracle import random_matrices, random_scalars, random_sequences, random_structures
from ...oracle.established import assert_true
from ...oracle.random_matrices import A, n
from ...oracle.random_scalars import f, u, x
from ...oracle.sympy_trees import Truth, truth

SEEDS = int(os.environ.get("COVARIFY_SOUNDNESS_SEEDS", "30"))
BATCH = 30
KINDS = {"scalar": random_scalars, "matrix": random_matrices}
FAILS = {Truth.FALSE, Truth.UNDEFINED}


@cache
def points(kind):
    random = Random(0)
    return [KINDS[kind].point(random) for _ in range(200)]


def meeting(formulas, candidates):
    return [at for at in candidates if all(truth(each, at) is Truth.TRUE for each in formulas)]


def check_witness(goal, given, witness):
    for key, value in witness.items():
        if isinstance(key, sp.Symbol):
            assert sp.check_assumptions(value, key) is not False
        elif isinstance(key, sp.MatrixSymbol):
            assert value.shape == tuple(witness.get(size, size) for size in key.shape)
    assert not FAILS & {truth(each, witness) for each in given}, witness
    assert truth(goal, witness) not in {Truth.TRUE, Truth.UNDEFINED}, witness


def check(goal, given, candidates):
    """Prove the statement, test the verdict at the candidate points, and return it."""
    allowed = meeting(given, candidates)
    try:
        verdict = cv.prove(goal, given=given, timeout=5)
    except cv.ContradictoryHypotheses:
        assert not allowed
        return None
    except cv.StatementError as error:  # SymPy's chain rule can give a derivative in f(x·y).
        assert "is ambiguous" in str(error)
        return None
    if verdict.status == "refuted":
        check_witness(goal, given, verdict.counterexample)
    elif verdict.status != "undecided":
        assert bool(verdict.conditions) == (verdict.status == "conditional")
        assert not [at for at in allowed if truth(goal, at) is Truth.FALSE]
        assert not [at for at in meeting(verdict.conditions, allowed) if truth(goal, at) in FAILS]
    if verdict.trust == "certificate":
        replayed = cv.replay(json.loads(json.dumps(verdict.certificate)))
        assert (replayed.status, replayed.statement) == (verdict.status, verdict.statement)
    return verdict


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("first", range(0, SEEDS, BATCH))
def test_verdicts_agree_with_exact_evaluation_and_most_are_decided(kind, first):
    statements = [KINDS[kind].statement(Random(seed)) for seed in range(first, first + BATCH)]
    verdicts = [check(*statement, points(kind)) for statement in statements]
    counts = Counter(verdict.status for verdict in verdicts if verdict is not None)
    assert counts["proved"] >= 3 and counts["refuted"] >= 3, counts
    assert counts["undecided"] <= BATCH // 5, counts


@pytest.mark.parametrize("first", range(0, SEEDS, BATCH))
def test_certificates_about_structures_and_gradients_are_true(first):
    counts = Counter()
    for seed in range(first, first + BATCH):
        goal, given = random_structures.statement(random := Random(seed))
        verdict = cv.prove(goal, given=given, timeout=5)
        if verdict.trust == "certificate":
            assert_true(replay.check(verdict.certificate), random, points=30)
            counts[verdict.status] += 1
    assert counts["proved"] >= 8 and counts["refuted"] >= 2, counts


@pytest.mark.parametrize("family", random_sequences.FAMILIES)
@pytest.mark.parametrize("first", range(0, SEEDS, BATCH))
def test_verdicts_on_ranges_and_means_agree_with_unrolling(family, first):
    counts = Counter()
    for seed in range(first, first + BATCH // 2):
        drawn = random_sequences.FAMILIES[family](random := Random(seed))
        verdict = cv.prove(drawn.goal, given=drawn.given, timeout=5)
        if verdict.trust == "certificate":
            established = replay.check(verdict.certificate)
        elif verdict.status == "proved":
            established = "proved", verdict.statement, (), None, None
        else:
            continue
        met = assert_true(established, random, points=60, draw=drawn.point)
        counts[verdict.status] += bool(met) or verdict.status == "refuted"
    # A later batch may happen to have no false statement.
    assert counts["proved"] >= 3 and (first or counts["refuted"] >= 2), counts
    assert counts.total() >= BATCH // 3, counts


@pytest.mark.parametrize("kind", KINDS)
def test_statements_are_a_mix_of_true_false_and_undefined(kind):
    outcomes = []
    for seed in range(30):
        goal, given = KINDS[kind].statement(Random(seed))
        outcomes.append({truth(goal, at) for at in meeting(given, points(kind)[:40])})
    assert sum(bool(seen) and not seen & FAILS for seen in outcomes) >= 8
    assert sum(bool(seen & FAILS) for seen in outcomes) >= 4


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (sp.log(x + 1) < 1, Truth.UNDEFINED),
        (sp.sqrt(x) < 1, Truth.UNDEFINED),
        (sp.exp(x) > 1 + x, Truth.TRUE),
        (sp.Eq(sp.sqrt(x**2), x), Truth.FALSE),
        (sp.Eq(sp.sin(x) ** 2 + sp.cos(x) ** 2, 1), Truth.TIE),
        (sp.Eq(sp.Derivative(f(2 * x), x), 24), Truth.TRUE),
        (cv.equal(cv.pinv(A), A.T / 5), Truth.TRUE),
        (cv.equal(cv.inv(A), A), Truth.UNDEFINED),
        (cv.positive_semidefinite(-A.T * A), Truth.FALSE),
    ],
)
def test_evaluator_on_known_values(formula, expected):
    at = {x: sp.S(-1), f: sp.Lambda(u, u**3), n: sp.S(2), A: sp.Matrix([[1, 2], [0, 0]])}
    assert truth(formula, at) is expected
