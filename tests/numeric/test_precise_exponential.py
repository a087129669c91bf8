import mpmath
import numpy as np
import pytest

from covarify.numeric.matrix_functions import precise_exponential, quick_exponential

RANDOM = np.random.default_rng(0).normal(size=(4, 4))
MATRICES = {
    "zero": np.zeros((2, 2)),
    "general": RANDOM,
    "tiny": RANDOM * 1e-30,
    "growing": RANDOM @ RANDOM.T * 8,
    "decaying": -RANDOM @ RANDOM.T - 150 * np.eye(4),
    "triangular": np.triu(RANDOM) * 20,
    "too large for fixed point": RANDOM * 300,
}


@pytest.mark.parametrize("name", MATRICES)
def test_each_entry_is_that_of_mpmath_at_a_higher_precision(name):
    own, wide = mpmath.MPContext(), mpmath.MPContext()
    own.prec, wide.prec = 200, 1000
    found = precise_exponential(own, own.matrix(MATRICES[name].tolist()))
    expected = wide.expm(wide.matrix(MATRICES[name].tolist()))
    for place in np.ndindex(MATRICES[name].shape):
        assert abs(expected[place] - found[place]) <= wide.ldexp(abs(expected[place]), -190)


def test_the_quick_one_scales_each_matrix_of_a_batch_by_itself():
    batch = [MATRICES[name] for name in ("general", "tiny", "growing", "decaying", "triangular")]
    *found, undefined = quick_exponential(np.array([*batch, RANDOM * np.nan]))
    assert np.isnan(undefined).all()
    for matrix, result in zip(batch, found, strict=True):
        expected = np.array(mpmath.expm(mpmath.matrix(matrix.tolist())).tolist(), dtype=float)
        assert abs(result - expected).max() <= 1e-12 * abs(expected).max()
