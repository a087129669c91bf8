"""The program behind the multipliers, on systems whose answers are known."""

import numpy
from flint import fmpq

from covarify.symbolic.prover.base.effort import Budget
from covarify.symbolic.prover.solvers.matrix_inequalities import System, is_feasible, sparse_point


def system(blocks, equations=()):
    """Each unknown is non-negative."""
    count = len(blocks[0]) - 1
    signs = numpy.eye(count + 1)[:, :count]
    return System(equations, signs, [numpy.array(x, float) for x in blocks], numpy.ones(count))


def test_a_point_that_a_tight_bound_pins_down_is_exact():
    # [[3, -(2 + 3u)], [·, 8u]] is semidefinite only where (3u − 2)² ≤ 0.
    tight = system([[[[0, -3], [-3, 8]], [[3, -2], [-2, 0]]]])
    assert sparse_point(tight, Budget(10**6))[0] == fmpq(2, 3)


def test_an_unknown_that_is_not_needed_is_zero():
    loose = system([[[[1]], [[4]], [[-1]]]])
    first, second, _ = sparse_point(loose, Budget(10**6))
    assert first == 0 and 4 * second >= 1


def test_equations_hold_exactly():
    tied = system([[[[1]], [[1]], [[-1]]]], [{0: fmpq(7), 1: fmpq(-3)}])
    first, second, _ = sparse_point(tied, Budget(10**6))
    assert 7 * first == 3 * second and first + second >= 1


def test_a_bound_just_past_the_tight_one_has_no_point():
    beyond = system([[[[0, -3], [-3, 8]], [[2.99, -2], [-2, 0]]]])
    assert not is_feasible(beyond, Budget(10**6))
    assert sparse_point(beyond, Budget(10**6)) is None
