"""The two number systems of the cross-check: float64 arrays, and arrays of mpmath numbers.

Scalars have shape [batch] and matrices [batch, rows, columns]. NaN means undefined.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import mpmath
import numpy as np

from ...symbolic.kernel.terms import Term, whole_number
from .. import linear_algebra
from ..arrays import Array, to_float
from ..matrix_functions import quick_exponential
from ..operators import Unsupported
from ..special_functions import floats_of, row_of


class Floats:
    """Fast, and never believed when it finds a fault."""

    tolerance: Any = 1e-10  # A result this much smaller than its parts is taken for 0.

    def array(self, values: Any) -> Array:
        return np.asarray(values, dtype=np.float64)

    def constant(self, term: Term) -> Array:
        return self.array([np.pi if term.operator == "pi" else to_float(term.data)])

    def function(self, term: Term, values: list[Array]) -> Array:
        result = (quick_exponential if term.operator == "expm" else floats_of(term))(*values)
        return result[None] if term.shape and result.ndim == 2 else result

    def floor(self, values: Array) -> Array:
        return np.floor(values)

    def admit(self, values: Array) -> Array:
        """Called on each value that is computed."""
        if values.dtype == float and not np.count_nonzero(np.isinf(values)):
            return values
        return np.where(np.isfinite(values), values, np.nan)

    def rank(self, matrices: Array) -> Array:
        return linear_algebra.where_finite(
            lambda finite: np.linalg.matrix_rank(finite, rtol=self.tolerance), matrices
        )

    def pseudoinverse(self, matrices: Array) -> Array:
        return linear_algebra.pseudoinverse(matrices, self.tolerance)

    def inverse(self, matrices: Array) -> Array:
        return linear_algebra.inverse(matrices)

    def determinant(self, matrices: Array) -> Array:
        return linear_algebra.where_finite(np.linalg.det, matrices)

    def eigenvalues(self, matrices: Array) -> Array:
        return linear_algebra.where_finite(np.linalg.eigvalsh, matrices)


_CHEAP_WHEN_HUGE = ("log", "abs", "sign", "relu", "max", "min", "atan", "asinh", "acosh")
# These are within exp(-2|x|^degree) of a limit, or further: a tiny number that no subterm shows.
_SATURATION_DEGREES = {
    **dict.fromkeys(("tanh", "coth", "sigmoid", "softplus", "zeta"), 1),
    **dict.fromkeys(("erf", "erfc"), 2),
}
_MOST_ARGUMENT_BITS = 4096
_MOST_EXPONENT = 2**16
_MOST_BITS_FOR_SPECIAL_FUNCTIONS = 4096


@lru_cache(maxsize=8)
def _context(bits: int) -> Any:
    """Shared, since making one costs more than evaluating a small statement."""
    context = mpmath.MPContext()
    context.prec = bits
    return context


class Precise(Floats):
    """mpmath at a given precision. It notes whether that precision was clearly enough."""

    def __init__(self, bits: int) -> None:
        self.context, self.bits = _context(bits), bits
        self.tolerance = self.context.ldexp(1, -bits // 2)
        self.extent = 0.0  # The largest binary exponent met, of either sign.

    @property
    def bits_needed(self) -> float:
        """A precision at which the values met so far are far from drowning one another."""
        return 16 * self.extent

    def array(self, values: Any) -> Array:
        return np.frompyfunc(self.context.mpf, 1, 1)(np.asarray(values).astype(object))

    def constant(self, term: Term) -> Array:
        if term.operator == "pi":
            return self.array([+self.context.pi])
        self.extent = max(self.extent, term.data.height_bits())
        return self.array([self.context.fdiv(int(term.data.p), int(term.data.q))])

    def function(self, term: Term, values: list[Array]) -> Array:
        if (precise := (row := row_of(term)).precise) is None:
            raise Unsupported(f"{term.operator} has no form in mpmath")
        if term.operator == "unknown" and self.bits > _MOST_BITS_FOR_SPECIAL_FUNCTIONS:
            self.extent = math.inf
            return self.array([np.nan])
        if term.shape or any(argument.shape for argument in term.arguments):
            count = max(map(len, values))
            points = ([x[index % len(x)] for x in values] for index in range(count))
            results = [self._of_matrices(precise, precise is row.floats, term, x) for x in points]
            return np.stack(results)
        name = term.data[0] if term.operator == "unknown" else term.operator
        return np.frompyfunc(partial(self._call, name, precise), len(values), 1)(*values)

    def _of_matrices(
        self, precise: Callable[..., Any], takes_arrays: bool, term: Term, point: Sequence[Array]
    ) -> Array:
        context, shape = self.context, [whole_number(size) or 1 for size in term.shape or ()]
        undefined = np.full(shape, context.nan, dtype=object)
        if any(np.any(x != x) for x in point):
            return undefined
        if term.operator in ("expm", "softmax", "whole_power"):
            exponent = np.sum(abs(point[-1]))
            if exponent > _MOST_EXPONENT:
                self.extent = math.inf
                return undefined
            if term.operator == "expm":  # Its entries may be this far apart, and be taken for 0.
                self.extent = max(self.extent, 3 * float(exponent))
        try:
            if takes_arrays:
                return self.array(precise(*(x if np.ndim(x) else float(x) for x in point)))
            result = precise(
                context, *(context.matrix(x.tolist()) if np.ndim(x) else x for x in point)
            )
        except (ZeroDivisionError, ValueError, TypeError):  # See `_invert` for the last.
            return undefined
        except RuntimeError:  # The eigenvalues or the singular values did not converge.
            self.extent = math.inf
            return undefined
        return self.array(result.tolist() if term.shape else result)

    def _call(self, name: str, precise: Callable[..., Any], *point: Any) -> Any:
        context = self.context
        if any(context.isnan(value) for value in point):
            return context.nan
        costly = () if name in _CHEAP_WHEN_HUGE else point[1:] if name == "power" else point
        if any(context.mag(value) > _MOST_ARGUMENT_BITS for value in costly):
            self.extent = math.inf
            return context.nan
        if name in _SATURATION_DEGREES:
            self.extent = max(self.extent, float(3 * abs(point[0]) ** _SATURATION_DEGREES[name]))
        try:
            value = precise(context, *point)
        except (ZeroDivisionError, ValueError):
            return context.nan
        except (OverflowError, context.NoConvergence):
            self.extent = math.inf
            return context.nan
        return context.nan if context.im(value) else context.mpf(context.re(value))

    def floor(self, values: Array) -> Array:
        return np.frompyfunc(self.context.floor, 1, 1)(values)

    def admit(self, values: Array) -> Array:
        return np.frompyfunc(self._admit, 1, 1)(values)

    def _admit(self, value: Any) -> Any:
        value = self.context.convert(value)
        size = self.context.mag(value)  # A whole number, except for 0, infinities and NaN.
        if not isinstance(size, self.context.mpf):
            self.extent = max(self.extent, abs(size))
        elif value:
            return self.context.nan
        return value

    def _each(self, operation: Callable[[Array], Any], matrices: Array, *shape: int) -> Array:
        results = np.full((len(matrices), *shape), self.context.nan, dtype=object)
        for index, matrix in enumerate(matrices):
            if (matrix == matrix).all():
                results[index] = operation(matrix)
        return results

    def _factors(self, matrix: Array) -> tuple[list[Array], list[Array]]:
        """Independent columns and rows whose outer products sum to the matrix, by full pivoting."""
        columns, rows = [], []
        negligible = abs(matrix).max() * self.tolerance
        for _ in range(min(matrix.shape)):
            row, column = np.unravel_index(abs(matrix).argmax(), matrix.shape)
            if abs(matrix[row, column]) <= negligible:
                break
            columns.append(matrix[:, column] / matrix[row, column])
            rows.append(matrix[row])
            matrix = matrix - np.outer(columns[-1], rows[-1])
        return columns, rows

    def _invert(self, matrix: Array) -> Array:
        try:
            return self.array(self.context.inverse(matrix.tolist()).tolist())
        except (ZeroDivisionError, TypeError):  # mpmath raises the latter on a column of zeros.
            return np.full(matrix.shape, self.context.nan)

    def _pseudoinverse(self, matrix: Array) -> Array:
        columns, rows = map(np.array, self._factors(matrix))
        if not len(rows):
            return matrix.T
        core = self._invert(columns @ matrix @ rows.T)
        if (core != core).any():
            self.extent = math.inf
        return rows.T @ core @ columns

    def _determinant(self, matrix: Array) -> Any:
        regular = len(self._factors(matrix)[0]) == len(matrix)
        return self.context.det(matrix.tolist()) if regular else self.context.zero

    def rank(self, matrices: Array) -> Array:
        return self._each(lambda matrix: len(self._factors(matrix)[0]), matrices).astype(float)

    def pseudoinverse(self, matrices: Array) -> Array:
        return self._each(self._pseudoinverse, matrices, *matrices.shape[:0:-1])

    def inverse(self, matrices: Array) -> Array:
        return self._each(self._invert, matrices, *matrices.shape[1:])

    def determinant(self, matrices: Array) -> Array:
        return self._each(self._determinant, matrices)

    def eigenvalues(self, matrices: Array) -> Array:
        def of(matrix: Array) -> list[Any]:
            symmetric = self.context.matrix((matrix + matrix.T).tolist()) / 2
            return list(self.context.eigsy(symmetric, eigvals_only=True))

        return self._each(of, matrices, matrices.shape[1])
