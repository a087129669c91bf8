"""Terms at a batch of points, in either number system.

A formula's value is 1, 0, or NaN where it is undefined. A result that cancels to within the
tolerance becomes exactly 0, so that ranks, boundaries and equations survive rounding.
"""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from operator import ge, gt, le, lt

import numpy as np

from ...symbolic.kernel.terms import VARIABLES, Term, fold, whole_number
from ..arrays import Array
from ..linear_algebra import assemble
from ..operators import Unsupported
from .number_systems import Floats

MOST_SIZE = 64
ORDERS = {"greater": gt, "greater_equal": ge, "less": lt, "less_equal": le}
RANKS = ("full_row_rank", "full_column_rank", "invertible")
DEFINITE = ("positive_definite", "positive_semidefinite")
_MOVES = ("entry", "transpose", "matrix")  # These make no new number.
_POWERS = ("power", "power_of", "whole_power")
# Each entry of these is only as accurate as the largest.
_ROUNDED_ENTRIES = ("power_of", "whole_power", "matrix_root", "expm")
# These have zeros or poles away from 0, where a rounded argument would miss them.
_ROUNDED_ZEROS = ("sin", "cos", "tan", "cot", "log")
_ROUNDED_POLES = ("tan", "cot", "sec", "csc")
_EDGE_AT_INTEGERS = ("floor", "ceiling", "asin", "acos", "acosh", "atanh", "unknown")


def children_through(definitions: Mapping[Term, Term], term: Term) -> Sequence[Term]:
    if term in definitions:
        return (definitions[term],)
    return () if term.operator == "matrix_variable" else term.arguments


def high_and_low(order: Term) -> tuple[Term, Term]:
    """The sides of an inequality, with the larger first."""
    left, right = order.arguments
    return (left, right) if order.operator.startswith("greater") else (right, left)


def _largest(matrices: Array) -> Array:
    return abs(matrices).max(axis=(-2, -1), keepdims=True)


def _wholly(matrices: Array) -> Array:
    """A matrix with an undefined entry is undefined, even to what reads only another entry."""
    return np.where((matrices != matrices).any(axis=(1, 2), keepdims=True), np.nan, matrices)


def _truth(holds: Array, *operands: Array) -> Array:
    for operand in operands:
        missing = operand != operand
        holds = np.where(missing.any(axis=(1, 2)) if missing.ndim == 3 else missing, np.nan, holds)
    return holds


def _gap_and_scale(left: Array, right: Array) -> tuple[Array, Array]:
    gap, scale = abs(left - right), abs(left) + abs(right)
    return (gap.max(axis=(1, 2)), scale.max(axis=(1, 2))) if gap.ndim == 3 else (gap, scale)


def _all(truths: Sequence[Array]) -> Array:
    true = np.ones(1)
    # fmin passes over NaN and minimum keeps it: one false part outweighs an undefined one.
    return np.where(reduce(np.fmin, truths, true) == 0, 0.0, reduce(np.minimum, truths, true))


class Evaluation:
    """The values of terms at `points`. `definitions` gives the other variables as terms."""

    def __init__(
        self,
        numbers: Floats,
        points: Mapping[Term, Array],
        definitions: Mapping[Term, Term],
        *,
        cancel: bool = True,
    ) -> None:
        self.numbers, self.definitions, self.cancel = numbers, definitions, cancel
        self.values = {term: numbers.admit(value) for term, value in points.items()}

    def __call__(self, term: Term) -> Array:
        return fold(term, self._visit, self.values, partial(children_through, self.definitions))

    def all(self, formulas: Sequence[Term]) -> Array:
        return _all([self(formula) for formula in formulas])

    def follow(self, steps: Sequence[tuple[Term, Sequence[Term]]]) -> None:
        """Evaluate terms that are listed after their children, which is faster than a walk."""
        values = self.values
        for term, children in steps:
            if term not in values:
                values[term] = self._visit(term, [values[child] for child in children])

    def _visit(self, term: Term, values: list[Array]) -> Array:
        if term in self.definitions:
            return values[0]
        if term.operator in VARIABLES:
            raise Unsupported(f"no value is given for {term.data}")
        if term.sort == "f":
            return self._formula(term, values)
        value = self._value(term, values)
        # Only a solver's steps skip this, and what they find is evaluated again in full.
        unchecked = not self.cancel and term.operator in ("add", "multiply")
        return value if unchecked or term.operator in _MOVES else self.numbers.admit(value)

    def _snap(self, value: Array, scale: Array) -> Array:
        return np.where(abs(value) <= scale * self.numbers.tolerance, value * 0, value)

    def _sum(self, values: Sequence[Array]) -> Array:
        result = reduce(np.add, values)
        return self._snap(result, reduce(np.add, map(abs, values))) if self.cancel else result

    def _matmul(self, left: Array, right: Array) -> Array:
        return self._snap(left @ right, abs(left) @ abs(right)) if self.cancel else left @ right

    def _near_integer(self, value: Array) -> Array:
        nearest = self.numbers.floor(value + 0.5)
        return np.where(self._snap(value - nearest, abs(value)) == 0, nearest, value)

    def _identity(self, size: int) -> Array:
        return self.numbers.array(np.eye(size)[None])

    def _value(self, term: Term, values: list[Array]) -> Array:
        operator = term.operator
        if operator in ("number", "pi"):
            return self.numbers.constant(term)
        if operator == "undefined":
            return self.numbers.array([np.nan])
        if operator == "add":
            return self._sum(values)
        if operator == "multiply" and term.sort == "s":
            return reduce(np.multiply, values)
        if operator == "entry":
            return values[0][:, term.data[0], term.data[1]]
        if operator == "delta":
            return self.numbers.array(self._equal(*values))
        if operator == "if":
            condition, then, otherwise = values
            if term.arguments[2].operator == "undefined":
                return np.where(condition == 1, then, otherwise)
            return np.where(condition == 1, then, np.where(condition == 0, otherwise, np.nan))
        if term.shape or any(argument.shape for argument in term.arguments):
            return self._matrix_value(term, values)
        if operator in _EDGE_AT_INTEGERS and self.cancel:
            values = [self._near_integer(value) for value in values]
        if operator == "power" and term.arguments[1].operator != "number" and self.cancel:
            values = [values[0], self._near_integer(values[1])]
        result = self.numbers.function(term, values)
        if operator in _ROUNDED_POLES:
            result = np.where(abs(result * values[0]) * self.numbers.tolerance > 1, np.nan, result)
        if operator in _ROUNDED_ZEROS and self.cancel:
            return self._snap(result, np.ones(1) if operator == "log" else abs(values[0]))
        # NumPy has NaN**0 = 1**NaN = 1.
        return result + values[0] * 0 + values[1] * 0 if operator == "power" else result

    def _matrix_value(self, term: Term, values: list[Array]) -> Array:
        operator, first = term.operator, values[0]
        if operator in ("identity", "zero"):
            if not all(1 <= value[0] <= MOST_SIZE for value in values):
                raise Unsupported(f"a matrix's size is not between 1 and {MOST_SIZE}")
            sizes = [int(value[0]) for value in values]
            return self.numbers.array((np.zeros(sizes) if sizes[1:] else np.eye(sizes[0]))[None])
        if operator == "matrix":
            return _wholly(assemble(term.data, *values))
        if operator == "multiply":
            result = reduce(self._matmul, [value for value in values if value.ndim == 3])
            scalars = [value[:, None, None] for value in values if value.ndim == 1]
            return reduce(np.multiply, scalars, result)
        if operator in _POWERS and (count := whole_number(term.arguments[1])) is not None:
            first = self._inverse(first) if count < 0 else first
            result = self._identity(first.shape[-1]) + first * 0
            for bit in f"{abs(count):b}":
                result = self._matmul(result, result)
                result = self._matmul(result, first) if bit == "1" else result
            return result
        if operator == "transpose":
            return first.swapaxes(-2, -1)
        if operator == "trace":
            return self._sum([first[:, index, index] for index in range(first.shape[-1])])
        if operator == "pseudoinverse":
            result = self.numbers.pseudoinverse(first)
            return self._snap(result, _largest(result)) if self.cancel else result
        if operator == "determinant":
            return np.where(self._is_singular(first), 0.0, self.numbers.determinant(first))
        if operator == "inverse":
            return self._inverse(first)
        result = self.numbers.function(term, values)
        if operator == "dot" and self.cancel and first is not values[1]:  # Squares cannot cancel.
            return self._snap(result, self.numbers.function(term, [*map(abs, values)]))
        if operator in _ROUNDED_ENTRIES and self.cancel:
            return self._snap(result, _largest(result))
        return result

    def _is_singular(self, matrices: Array) -> Array:
        size = matrices.shape[-1]
        return self.numbers.rank(matrices) < size if self.cancel else np.zeros(1, bool)

    def _inverse(self, matrices: Array) -> Array:
        result = self.numbers.inverse(matrices)
        result = self._snap(result, _largest(result)) if self.cancel else result
        return np.where(self._is_singular(matrices)[:, None, None], np.nan, result)

    def _equal(self, left: Array, right: Array) -> Array:
        gap, scale = _gap_and_scale(left, right)
        return _truth(gap <= scale * self.numbers.tolerance, left, right)

    def error(self, equation: Term) -> Array:
        """The relative gap between the sides, where they agree."""
        gap, scale = _gap_and_scale(*map(self, equation.arguments))
        holds = gap <= scale * self.numbers.tolerance
        return np.where(holds, gap / np.where(scale > 0, scale, 1), 0).astype(float)

    def _formula(self, term: Term, values: list[Array]) -> Array:
        operator = term.operator
        if operator == "and":
            return _all(values)
        if operator == "or":
            return 1 - _all([1 - value for value in values])
        first = values[0]
        if operator == "not":
            return 1 - first
        if operator == "implies":
            return 1 - _all([first, 1 - values[1]])
        if operator == "iff":
            return 1 - abs(first - values[1])
        if operator in ("equal", "unequal"):
            holds = self._equal(*values)
            return holds if operator == "equal" else 1 - holds
        if operator in ORDERS:
            gap = self._snap(first - values[1], abs(first) + abs(values[1]))
            return _truth(ORDERS[operator](gap, 0), gap)
        if operator == "integer":
            return _truth(self._near_integer(first) == self.numbers.floor(first + 0.5), first)
        if operator in (*RANKS, "orthogonal", "symmetric", *DEFINITE):
            return _truth(self._predicate(operator, first), first)
        if operator == "smooth":
            return _truth(np.ones(1), first)
        if operator == "defined":
            return (first == first).astype(float)
        return _truth(self.numbers.function(term, values).astype(float), *values)

    def _predicate(self, name: str, matrices: Array) -> Array:
        rows, columns = matrices.shape[1:]
        if name in RANKS:
            return self.numbers.rank(matrices) == (rows if name == "full_row_rank" else columns)
        transposed = matrices.swapaxes(1, 2)
        if name == "orthogonal":
            return self._equal(transposed @ matrices, self._identity(rows)) == 1
        symmetric = self._equal(matrices, transposed) == 1
        if name == "symmetric":
            return symmetric
        eigenvalues = self.numbers.eigenvalues(matrices)
        least = self._snap(eigenvalues.min(axis=1), abs(eigenvalues).max(axis=1))
        return symmetric & (least > 0 if name == "positive_definite" else least >= 0)
