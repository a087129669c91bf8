"""Core terms in floats, at many points at once. They only steer the search.

A value's last two axes are rows and columns, and a scalar is 1×1. What has no value is NaN.
"""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy
from flint import arb

from ...kernel.terms import SCOPES, Term, fold

Array = Any
TOLERANCE = 1e-9
_UNKNOWN = numpy.full((1, 1), math.nan)


def scalar(value: Any) -> Array:
    return numpy.asarray(value, dtype=float)[..., None, None]


def are_close(left: Array, right: Array, tolerance: float = TOLERANCE) -> Array:
    """For each point. An entry may be off by a part of the largest, since sums cancel."""
    size = numpy.maximum(abs(left), abs(right)).max(axis=(-1, -2), keepdims=True)
    return (abs(left - right) <= tolerance * size + 1e-14).all(axis=(-1, -2), keepdims=True)


def _where_finite(function: Callable[..., Array]) -> Callable[..., Array]:
    def guarded(matrix: Array, *rest: Array) -> Array:
        is_finite = numpy.isfinite(matrix).all(axis=(-1, -2), keepdims=True)
        return numpy.where(is_finite, function(numpy.where(is_finite, matrix, 0), *rest), math.nan)

    return guarded


def _root(matrix: Array, degree: Array) -> Array:
    spectrum, basis = numpy.linalg.eigh(matrix)
    spectrum = numpy.where(abs(spectrum) < 1e-13 * abs(spectrum[..., -1:]), 0, spectrum)
    return basis * spectrum[..., None, :] ** (1 / degree) @ basis.swapaxes(-1, -2)


def _least_eigenvalue(matrix: Array) -> Array:
    """As a part of the largest. It is −1 for a matrix that is not symmetric."""
    spectrum = numpy.linalg.eigvalsh(matrix)
    least = scalar(spectrum[..., 0] / (abs(spectrum).max(axis=-1) + 1e-300))
    return numpy.where(are_close(matrix, matrix.swapaxes(-1, -2)), least, -1)


_OPERATORS: dict[str, Callable[..., Array]] = {
    "add": lambda *parts: reduce(numpy.add, parts),
    "transpose": lambda matrix: matrix.swapaxes(-1, -2),
    "trace": lambda matrix: scalar(numpy.trace(matrix, axis1=-2, axis2=-1)),
    "identity": lambda size: numpy.eye(int(size.flat[0])),
    "zero": lambda rows, columns: numpy.zeros((int(rows.flat[0]), int(columns.flat[0]))),
    "pi": lambda: scalar(math.pi),
    "if": lambda test, then, otherwise: numpy.where(test == 1, then, otherwise),
    "and": lambda *parts: reduce(numpy.minimum, parts, scalar(1)),
    "or": lambda *parts: reduce(numpy.maximum, parts, scalar(0)),
    "not": lambda part: 1 - part,
    "greater": lambda left, right: 1.0 * (left > right),
    "greater_equal": lambda left, right: 1.0 * (left >= right),
    "integer": lambda value: 1.0 * (value == numpy.floor(value)),
    **{name: getattr(numpy, name) for name in ("exp", "log", "sin", "cos", "tanh", "floor")},
    **{"atan": numpy.arctan, "asin": numpy.arcsin, "erf": numpy.vectorize(math.erf)},
    **dict.fromkeys(("inverse", "pseudoinverse"), _where_finite(numpy.linalg.pinv)),
    "determinant": _where_finite(lambda matrix: scalar(numpy.linalg.det(matrix))),
    "spectral_norm": _where_finite(lambda x: scalar(numpy.linalg.norm(x, 2, axis=(-2, -1)))),
    "matrix_root": _where_finite(_root),
    "positive_semidefinite": _where_finite(lambda x: _least_eigenvalue(x) > -TOLERANCE),
    "positive_definite": _where_finite(lambda x: _least_eigenvalue(x) > TOLERANCE),
}


class Arrays:
    """The values of terms, from those of their variables. A formula is 1 where it holds.

    Each function is a wave between 0.1 and 0.9, whose `phase` may differ from point to point.
    """

    def __init__(self, values: Mapping[Term, Array], phase: Array = 0.0) -> None:
        self.values, self.phase = dict(values), phase

    def __call__(self, term: Term) -> Array:
        with numpy.errstate(all="ignore"):
            return self._under(term, ())

    def _under(self, root: Term, indices: tuple[Array, ...]) -> Array:
        """`indices` has the bound variables, the innermost first. Each runs along one axis."""

        def children(term: Term) -> Sequence[Term]:
            is_whole = term.operator in SCOPES or (root.loose and not term.loose)
            return () if is_whole else term.arguments

        def visit(term: Term, parts: list[Array]) -> Array:
            if root.loose and not term.loose:
                return self._under(term, ())
            if term.operator == "bound":
                return indices[term.data]
            if term.operator in SCOPES:
                return self._binder(term, indices)
            return self._apply(term, parts)

        return fold(root, visit, {} if root.loose else self.values, children)

    def _binder(self, term: Term, indices: tuple[Array, ...]) -> Array:
        body, *limits = term.arguments
        if term.operator == "always" or any(each.loose for each in limits):
            return _UNKNOWN
        ends = [float(self._under(each, ()).flat[0]) for each in limits]
        if not all(abs(end) <= 200 for end in ends):
            return _UNKNOWN
        first, second = map(int, ends)
        if term.operator == "table":
            rows, columns = numpy.arange(first)[:, None], numpy.arange(second)[None, :]
            cells = _UNKNOWN if term.loose else self._under(body, (columns, rows))
            return cells + numpy.zeros((first, second))
        parts = [self._under(body, (scalar(i), *indices)) for i in range(first, second + 1)]
        if term.operator == "series":
            return reduce(numpy.add, parts, scalar(0))
        return reduce(numpy.multiply, parts, scalar(1))

    def _apply(self, term: Term, parts: list[Array]) -> Array:
        operator = term.operator
        if operator == "number":
            return scalar(float(arb(term.data)))
        if operator == "element":
            return _element(*parts)
        if operator == "multiply":
            pairs = list(zip(term.arguments, parts, strict=True))
            matrices = [part for each, part in pairs if each.shape]
            whole = reduce(numpy.matmul, matrices) if matrices else scalar(1)
            return reduce(numpy.multiply, [part for each, part in pairs if not each.shape], whole)
        if operator == "power" and term.shape:
            return numpy.linalg.matrix_power(parts[0], int(term.arguments[1].data.p))
        if operator == "power":
            return numpy.power(1.0 * parts[0], parts[1])
        if operator in ("equal", "unequal"):
            is_equal = (are_close if term.arguments[0].shape else _are_equal)(*parts)
            return 1.0 * (is_equal == (operator == "equal"))
        if operator == "apply":
            offset = zlib.crc32(repr(term.data).encode()) % 100
            return 0.5 + 0.4 * numpy.sin(self.phase + offset + 1.3 * reduce(numpy.add, parts))
        if operator in _OPERATORS:
            return _OPERATORS[operator](*parts)
        shape = [int(self._under(size, ()).flat[0]) for size in term.shape or ()]
        return numpy.full(shape or (1, 1), math.nan)


def _are_equal(left: Array, right: Array) -> Array:
    return abs(left - right) <= TOLERANCE * numpy.maximum(abs(left), abs(right))


def _element(matrix: Array, row: Array, column: Array) -> Array:
    if row.ndim > 2 or column.ndim > 2 or not numpy.isfinite(row + column).all():
        return _UNKNOWN
    row = row.astype(int).clip(0, matrix.shape[-2] - 1)
    return matrix[..., row, column.astype(int).clip(0, matrix.shape[-1] - 1)]
