"""The first step at which a goal seems to fail, so that an exact search need go no further."""

import numpy

from ...kernel.terms import Term, equal
from ...kernel.variables import free_variables
from .arrays import are_close, scalar
from .process import Process
from .runs import constants, core, may_hold, normal, simulated

_DRAWS, _STEPS = 120, 32
_PLAIN = (0.5, 0.25, 0.75, 0.9, 0.99, 0.999, 0.1, 0.01, 1, 2, 3, 10, -1, -0.5)


def seem_to_differ(left: Term, right: Term) -> bool:
    """Somewhere, for any values of their variables."""
    if left is right or left.shape != right.shape:
        return left is not right
    matrices = tuple(each for each in free_variables(left, right) if each.shape)
    return bool(first_difference(Process(matrices, (), (), (), (), equal(left, right)), 1, 8))


@numpy.errstate(all="ignore")
def first_difference(process: Process, steps: int = _STEPS, draws: int = _DRAWS) -> int | None:
    """From 1, for a goal that is one equation. A run ends where it is undefined or ruled out."""
    drawn = constants(process, [numpy.array(_PLAIN)], draws)
    if drawn is None:
        return None
    random = numpy.random.default_rng(3)
    points = drawn.draws, 1, steps
    scales = scalar(random.choice([1e-3, 0.1, 1, 1, 1, 10, 1e3], (drawn.draws, 1, 1)))
    inputs = {x: scales * normal(random, x, drawn.values, points, True) for x in process.moving}
    arrays = simulated(process, drawn.values | inputs, scalar(0), steps)
    left, right = map(arrays, core(process.goal.arguments))
    is_defined = numpy.isfinite(left + right).all(axis=(-1, -2), keepdims=True)
    is_alive = is_defined & may_hold(core(process.given), arrays)
    is_alive, agrees = (
        numpy.broadcast_to(each, (*points, 1, 1))
        for each in (is_alive, are_close(left, right, 1e-4))
    )
    differs = numpy.logical_and.accumulate(is_alive, axis=2) & ~agrees
    found = numpy.flatnonzero(differs.any(axis=(0, 1, 3, 4)))
    return int(found[0]) + 1 if len(found) else None
