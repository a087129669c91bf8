"""What a closed form is sought for, and the error when there is none."""

from dataclasses import dataclass
from typing import Any


class NoClosedForm(ValueError):
    """No formula was found for a flow. The message says why.

    >>> import covarify as cv, sympy
    >>> m, t, k = sympy.symbols("m t k")
    >>> try:
    ...     cv.Adaptation(sympy.cos(m * t) + m**4, task=[t], model=[m], step_size=1).flow(k)
    ... except cv.NoClosedForm as error:
    ...     print(str(error).split(":")[0])
    no closed form was found for the flow
    """


@dataclass(frozen=True)
class Problem:
    """The arguments of an adaptation, once read. `ingredients` has every symbol of them."""

    loss: Any
    model: Any
    start: Any
    step_size: Any
    metric: Any
    field: Any
    ingredients: Any
