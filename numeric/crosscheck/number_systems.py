"""The two number systems of the cross-check: float64 arrays, and arrays of mpmath numbers.

Scalars have shape [batch] and matrices [batch, rows, columns]. NaN means undefined.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np

from ...symbolic.kernel.terms import Term
from .. import operators
from ..operators import Array


class Floats:
    """Fast, and never believed when it finds a fault."""

    tolerance: Any = 1e-10  # A result this much smaller than its parts is taken for 0.

    def array(self, values: Any) -> Array:
        return np.asarray(values, dtype=np.float64)

    def constant(self, term: Term) -> Array:
        return self.array([np.pi if term.operator == "pi" else operators.to_float(term.data)])

    def function(self, term: Term, values: list[Array]) -> Array:
        return operators.function_of(term)(*values)

    def floor(self, values: Array) -> Array:
        return np.floor(values)

    def admit(self, values: Array) -> Array:
        """Called on each value that is computed."""
        return np.where(np.isfinite(values), values, np.nan)

    def rank(self, matrices: Array) -> Array:
        return operators.where_finite(
            lambda finite: np.linalg.matrix_rank(finite, rtol=self.tolerance), matrices
        )

    def pseudoinverse(self, matrices: Array) -> Array:
        return operators.pseudoinverse(matrices, self.tolerance)

    def inverse(self, matrices: Array) -> Array:
        return operators.inverse(matrices)

    def determinant(self, matrices: Array) -> Array:
        return operators.where_finite(np.linalg.det, matrices)

    def eigenvalues(self, matrices: Array) -> Array:
        return operators.where_finite(np.linalg.eigvalsh, matrices)


_OWN_FORMS: dict[str, Any] = {
    "abs": lambda context, x: abs(x),
    "ceiling": lambda context, x: context.ceil(x),
    "softplus": lambda context, x: context.log1p(context.exp(x)),
    "relu": lambda context, x: max(x, context.zero),
    "max": lambda context, *values: max(values),
    "min": lambda context, *values: min(values),
    "trigamma": lambda context, x: context.psi(1, x),
    "erfcinv": lambda context, x: context.erfinv(1 - x),
    "Ei": lambda context, x: context.ei(x),
    "LambertW": lambda context, x: context.lambertw(x),
    "Mod": lambda context, x, y: x % y,
    "lowergamma": lambda context, a, x: context.gammainc(a, 0, x),
    "uppergamma": lambda context, a, x: context.gammainc(a, x),
    "betainc_regularized": lambda context, *point: context.betainc(*point, regularized=True),
    "laguerre": lambda context, n, x: context.laguerre(n, 0, x),
    "KroneckerDelta": lambda context, x, y: context.mpf(x == y),
}
_MPMATH_NAMES = {
    **{"RisingFactorial": "rf", "FallingFactorial": "ff", "Si": "si", "Ci": "ci"},
    **{"elliptic_k": "ellipk", "elliptic_e": "ellipe"},
    **{"chebyshevt": "chebyt", "chebyshevu": "chebyu"},
}
_CHEAP_WHEN_HUGE = ("log", "abs", "sign", "relu", "max", "min", "atan", "asinh", "acosh")
# These are within exp(-2|x|^degree) of a limit, or further: a tiny number that no subterm shows.
_SATURATION_DEGREES = {
    **dict.fromkeys(("tanh", "coth", "sigmoid", "softplus", "zeta"), 1),
    **dict.fromkeys(("erf", "erfc"), 2),
}
_MOST_ARGUMENT_BITS = 4096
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
        operators.function_of(term)
        if term.operator == "unknown" and self.bits > _MOST_BITS_FOR_SPECIAL_FUNCTIONS:
            self.extent = math.inf
            return self.array([np.nan])
        name = term.data[0] if term.operator == "unknown" else term.operator
        return np.frompyfunc(lambda *point: self._call(name, *point), len(values), 1)(*values)

    def _call(self, name: str, *point: Any) -> Any:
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
            own, name = _OWN_FORMS.get(name), _MPMATH_NAMES.get(name, name)
            value = own(context, *point) if own else getattr(context, name)(*point)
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
