"""How far formulas are from holding, at many points at once. Floats only steer the search."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy
from flint import arb, arb_mat, fmpq_mat

from ....kernel.evaluation import compute
from ....kernel.terms import HALF, ONE, ZERO, Term
from ...base.steps import RELATIONS
from ...base.values import nearest_fraction

Array = Any
_CANCELLED = 1e-12  # A sum this much smaller than its parts is taken for 0.
_UNDERFLOW = 100  # Below its negative an exponential is out of reach, rather than 0.
_APART = 1e-8
_MOST_EXPONENT, _SQUARINGS, _ORDER = 30, 6, 13
_MOST_BY_FORMULA = 4  # Entries of a matrix.
FAILURE = 0.05  # What it costs to fail at all, however narrowly.


def _sum(*parts: Array) -> Array:
    whole = reduce(numpy.add, parts)
    return whole * (abs(whole) > _CANCELLED * reduce(numpy.add, map(abs, parts[1:])))


def _finite(values: Array) -> Array:
    return numpy.where(numpy.isfinite(values), values, 0)


def _unless(holds: Array) -> Array:
    return numpy.where(holds, 0.0, 1.0)


def _semidefinite(matrix: Array) -> Array:
    matrix = _finite(matrix)
    lopsided = abs(matrix - matrix.swapaxes(-1, -2)).sum(axis=(-1, -2))
    spectrum = numpy.linalg.eigvalsh(matrix)
    miss = (lopsided + numpy.maximum(-spectrum[..., 0], 0)) / (abs(spectrum).max(axis=-1) + 1e-300)
    return numpy.where(miss < _CANCELLED, 0, FAILURE + numpy.minimum(miss, 1))


def _definite(matrix: Array) -> Array:
    return _semidefinite(matrix) + _singular(matrix)


def _deficient(matrix: Array, rank: int) -> Array:
    """Whether its rank is below this."""
    spectrum = numpy.linalg.svd(_finite(matrix), compute_uv=False)
    return _unless((spectrum > _CANCELLED * spectrum[..., :1]).sum(axis=-1) >= rank)


def _singular(matrix: Array) -> Array:
    return _deficient(matrix, matrix.shape[-1])


def _determinant(matrix: Array) -> Array:
    return numpy.where(_singular(matrix) > 0, 0, numpy.linalg.det(_finite(matrix)))


def _lopsided(matrix: Array) -> Array:
    gap = _sum(matrix, -matrix.swapaxes(-1, -2))
    return _unless((gap == 0).all(axis=(-1, -2)))


def _pseudoinverse(matrix: Array) -> Array:
    """Up to 2×2 by a formula, which is many times quicker than the singular values."""
    matrix = _finite(matrix)
    if matrix.shape[-2] * matrix.shape[-1] > _MOST_BY_FORMULA:
        return numpy.linalg.pinv(matrix, _CANCELLED)
    square = (matrix**2).sum(axis=(-1, -2), keepdims=True)
    of_rank_one = _finite(matrix.swapaxes(-1, -2) / square)
    if matrix.shape[-2:] != (2, 2):
        return of_rank_one
    determinant = (
        matrix[..., :1, :1] * matrix[..., 1:, 1:] - matrix[..., :1, 1:] * matrix[..., 1:, :1]
    )
    adjugate = matrix[..., ::-1, ::-1].swapaxes(-1, -2) * [[1, -1], [-1, 1]]
    return numpy.where(abs(determinant) > _CANCELLED * square, adjugate / determinant, of_rank_one)


def _exponential(matrix: Array) -> Array:
    """A Taylor polynomial of a small part, squared back up."""
    is_in_reach = abs(matrix).sum(axis=-1).max(axis=-1) <= _MOST_EXPONENT
    small = numpy.where(is_in_reach[..., None, None], matrix, math.nan) / 2**_SQUARINGS
    result = one = numpy.eye(matrix.shape[-1])
    for order in range(_ORDER, 0, -1):
        result = one + small @ result / order
    return numpy.linalg.matrix_power(result, 2**_SQUARINGS)


_OPERATORS: dict[str, Callable[..., Array]] = {
    "add": _sum,
    "multiply": lambda *parts: reduce(numpy.multiply, parts),
    "power": numpy.power,
    "pi": lambda: numpy.float64(math.pi),
    "if": lambda miss, then, otherwise: numpy.where(miss == 0, then, otherwise),
    "and": lambda *parts: reduce(numpy.add, parts, numpy.float64(0)),
    "or": lambda *parts: reduce(numpy.minimum, parts) if parts else numpy.float64(1),
    "not": lambda miss: _unless(miss > 0),
    "integer": lambda x: _unless(x == numpy.floor(x)),
    "exp": lambda x: numpy.exp(numpy.where(x < -_UNDERFLOW, math.nan, x)),
    **{name: getattr(numpy, name) for name in ("log", "sin", "cos", "tanh", "floor")},
    **{"atan": numpy.arctan, "asin": numpy.arcsin},
    "pseudoinverse": _pseudoinverse,
    "expm": _exponential,
    "spectral_norm": lambda matrix: numpy.linalg.norm(_finite(matrix), 2, axis=(-2, -1)),
    "positive_semidefinite": _semidefinite,
    # Those of small matrices are written out, and never come here.
    "positive_definite": _definite,
    "symmetric": _lopsided,
    "determinant": _determinant,
    "inverse": _pseudoinverse,
    "invertible": _singular,
    "full_column_rank": _singular,
    "full_row_rank": lambda matrix: _deficient(matrix, matrix.shape[-2]),
}
_OWN = ("number", "variable", "matrix", "entry", *RELATIONS)


def work(terms: Sequence[Term]) -> float:
    """The units of work for one evaluation at some hundreds of points."""
    return len(terms) / 3 + sum(map(_extra_work, terms))


def _extra_work(term: Term) -> int:
    if term.operator not in (*_OPERATORS, *_OWN):
        return 1_000
    if term.operator == "entry" or not (term.arguments and term.arguments[0].shape):
        return 0
    is_small = len(term.arguments[0].arguments) <= _MOST_BY_FORMULA
    return 10 if term.operator == "pseudoinverse" and is_small else 100


def may_be_unwieldy(term: Term) -> bool:
    is_root_or_reciprocal = term.operator == "power" and term.arguments[1] in (HALF, -ONE)
    return is_root_or_reciprocal or term.operator in ("exp", "log", "sin", "cos", "tanh")


def seem_unwieldy(values: Array) -> Array:
    """Irrational, with a large denominator, or too small or large to tell."""
    scaled = numpy.clip(_finite(values), -1e6, 1e6) * 55_440  # A multiple of each number up to 12.
    is_extreme = (values != 0) & ((abs(values) < 1e-6) | (abs(values) > 1e6))
    return is_extreme | (abs(scaled - scaled.round()) > 1e-6)


def evaluate(terms: Sequence[Term], values: dict[Term, Array], overflow: float) -> None:
    """Add each term's values, in order. Those of a formula are 0 where it holds, else positive.

    `overflow` is the value of a relation whose sides are out of reach.
    """
    with numpy.errstate(all="ignore"):
        for term in terms:
            operator, parts = term.operator, [values[each] for each in term.arguments]
            if operator in _OPERATORS:
                values[term] = _OPERATORS[operator](*parts)
            elif operator == "number":
                values[term] = numpy.float64(float(arb(term.data)))
            elif operator in RELATIONS:
                values[term] = _miss(term, values, overflow)
            elif operator == "matrix":
                cells = numpy.stack(numpy.broadcast_arrays(*parts), axis=-1)
                values[term] = cells.reshape(*cells.shape[:-1], *term.data)
            elif operator == "entry":
                values[term] = parts[0][..., term.data[0], term.data[1]]
            elif operator != "variable":
                values[term] = _one_by_one(term, parts)


def _miss(relation: Term, values: dict[Term, Array], overflow: float) -> Array:
    left, right = sides = [values[side] for side in relation.arguments]
    gap = _sum(left, -right)
    if relation.operator == "unequal":
        return numpy.where(numpy.isfinite(gap), abs(gap) <= _APART * abs(left), overflow)
    if ZERO in relation.arguments:
        sums = [side for side in relation.arguments if side.operator == "add"]
        sides = [values[part] for side in sums for part in side.arguments] or sides
    holds = {"equal": numpy.equal, "greater": numpy.greater, "greater_equal": numpy.greater_equal}
    miss = abs(gap) / reduce(numpy.add, map(abs, sides))
    # A tie is no near miss: most claims have many, far from any counterexample.
    miss = numpy.where(miss > 0, FAILURE + miss, numpy.where(gap == 0, 1, overflow))
    return numpy.where(holds[relation.operator](gap, 0), 0, miss)


def _one_by_one(term: Term, parts: list[Array]) -> Array:
    """By the kernel's own value, for an operator that has none here."""
    axes = [2 * bool(each.shape) for each in term.arguments]
    leading = [part.shape[: part.ndim - count] for part, count in zip(parts, axes, strict=True)]
    points = numpy.broadcast_shapes(*leading)
    parts = [
        numpy.broadcast_to(_finite(part), points + part.shape[len(own) :])
        for part, own in zip(parts, leading, strict=True)
    ]
    shape = tuple(int(size.data) for size in term.shape or ())
    results = numpy.full(points + shape, 1.0 if term.sort == "f" else math.nan)
    for point in numpy.ndindex(*points):
        value = compute(term, [_exact(part[point]) for part in parts])
        if isinstance(value, fmpq_mat | arb_mat):
            results[point] = [[float(arb(cell)) for cell in row] for row in value.tolist()]
        elif value is not None:
            results[point] = not value if term.sort == "f" else float(arb(value))
    return results


def _exact(value: Array) -> Any:
    if value.ndim:
        return fmpq_mat([[_exact(cell) for cell in row] for row in value])
    return nearest_fraction(float(value), 10**6)
