"""What the cross-check found, the precision that it needs to object, and its words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath

from ...symbolic.kernel.terms import VARIABLES, Term
from ...symbolic.notation.escape import printable
from ...symbolic.notation.plain import show
from ..arrays import Array
from .interpreter import Evaluation
from .number_systems import Precise

_DECIDING_BITS = 2048

Locate = Callable[[Precise], Evaluation | None]


@dataclass(frozen=True)
class CrossCheck:
    """What the numbers say about one verdict."""

    samples: int  # Points that met the hypotheses, and at which the goal could be judged.
    max_error: float = 0.0  # The largest relative gap in an equation of the goal that held.
    disagreement: str | None = None  # A point at which the verdict fails.
    reason: str | None = None  # Why there is no valid sample.


def settle(formulas: Sequence[Term], locate: Locate, most_bits: int) -> Evaluation | None:
    """The formulas at one point, at a precision that is ample for them, if one is in reach."""
    bits = _DECIDING_BITS
    while bits <= most_bits:
        numbers = Precise(bits)
        evaluation = locate(numbers)
        if evaluation is None:
            return None
        evaluation.all(formulas)
        if numbers.bits_needed <= bits:
            return evaluation
        bits = max(2 * bits, int(min(numbers.bits_needed, most_bits)) + 1)
    return None


def name_of(term: Term) -> str:
    """A variable that was made here has a mark after its name. One with no name is not shown."""
    if term.operator in VARIABLES and ("#" in term.data or term.data.startswith("N[")):
        return printable(term.data.partition("#")[0])
    return re.sub(r"‹([^‹›#]+)#[0-9a-f]*›", r"\1", show(term, 80))


def objection(goal: Term, evaluation: Evaluation, place: str) -> str:
    outcome = "false" if evaluation(goal)[0] == 0 else "undefined"
    return at(place, f"the goal is {outcome}{sides_of(goal, evaluation)}")


def at(place: str, outcome: str) -> str:
    return f"at {place}: {outcome}" if place else outcome


def sides_of(goal: Term, evaluation: Evaluation) -> str:
    if len(goal.arguments) != 2 or goal.arguments[0].sort == "f":
        return ""
    left, right = map(evaluation, goal.arguments)
    return f" (left {text_of(left)}, right {text_of(right)}, difference {text_of(left - right)})"


def text_of(values: Array) -> str:
    def digits(value: Any) -> str:
        return str(mpmath.nstr(value, 12)).removesuffix(".0")

    if values.ndim == 1:
        return digits(values[0])
    return "[" + ", ".join(f"[{', '.join(map(digits, row))}]" for row in values[0]) + "]"
