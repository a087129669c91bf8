"""Bounds on what a user may ask for."""

import math
from numbers import Real

MOST_ORDER = 50  # Of a derivative.
BY_RECURRENCE = (
    "For matrices, give a sequence by its recurrence, as in "
    "forall((t, 0, T - 1), equal(P(t + 1), A(t)*P(t)))"
)


def seconds(timeout: float) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not 0 < timeout < math.inf:
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return min(float(timeout), 1e6)
