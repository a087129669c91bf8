"""Traced terms in NumPy, once they have numbers for their constants."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..numeric.arrays import Array
from ..numeric.binders import work_out
from ..numeric.compiler.source import generate
from ..symbolic.kernel.terms import Term, number, replace
from ..symbolic.learning.rules.recurrence import COUNTER, Recurrence
from .sizes import COLUMNS, ROWS
from .traced_rule import changed, gradient, parameters


def _compiled(inputs: Sequence[Term], terms: Sequence[Term]) -> Callable[..., list[Array]]:
    return generate(inputs, [work_out(term, keep_ranges=True) for term in terms])


def of_the_step(term: Term) -> Callable[[Any], float]:
    if term.operator == "number":
        return lambda count: int(term.data.p) / int(term.data.q)
    compiled = _compiled([COUNTER], [term])
    return lambda count: float(compiled(np.float64(count))[0])


def value_of(term: Term) -> float:
    """Of a scalar that has no variables."""
    return of_the_step(term)(0)


def steps_of(outcome: Recurrence, layer: bool, points: Array, gradients: Array) -> Array:
    """The steps of a recurrence that has numbers for its constants."""
    sizes = {ROWS: number(points.shape[1]), COLUMNS: number(points.shape[2])}
    outcome = changed(outcome, lambda term: replace(term, sizes))
    inputs = [replace(each(layer).term, sizes) for each in (parameters, gradient)]
    update = _compiled([COUNTER, *inputs, *outcome.states], [outcome.step, *outcome.following])
    steps = np.empty_like(points)
    with np.errstate(all="ignore"):
        states = _compiled(inputs, outcome.first)(points[0], gradients[0]) if outcome.first else []
        for count, point in enumerate(zip(points, gradients, strict=True)):
            steps[count], *states = update(np.float64(count), *point, *states)
    return steps
