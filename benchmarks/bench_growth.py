"""How the cost of a claim grows with its number of matrices."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sympy as sp

import covarify as cv

SIZES = (10, 100)
TIMEOUT = 10
Matrices = Sequence[sp.MatrixSymbol]


class Family(NamedTuple):
    """A claim about any number of square matrices, each of which has `property`, if given."""

    status: str
    sides: Callable[[Matrices], tuple[Any, Any]]
    property: Callable[[Any], Any] | None = None


def _product(factors: Sequence[Any]) -> Any:
    return sp.MatMul(*factors)


def _inverse(matrices: Matrices, order: int) -> tuple[Any, Any]:
    return cv.inv(_product(matrices)), _product([cv.inv(x) for x in matrices[::order]])


def _transpose(matrices: Matrices, order: int) -> tuple[Any, Any]:
    return sp.Transpose(_product(matrices)), _product([x.T for x in matrices[::order]])


def _trace(first: Matrices, second: Matrices) -> tuple[Any, Any]:
    return sp.Trace(_product(first)), sp.Trace(_product(second))


def _determinant(matrices: Matrices, join: Callable[..., Any]) -> tuple[Any, Any]:
    return sp.Determinant(_product(matrices)), join(*map(sp.Determinant, matrices))


def _residual(matrices: Matrices) -> tuple[Any, Any]:
    return _determinant([sp.Identity(x.rows) + x for x in matrices], sp.Mul)


def _similar(matrices: Matrices) -> tuple[Any, Any]:
    return _trace([cv.inv(_product(matrices[1:])), *matrices], matrices[:1])


def _gram(matrices: Matrices) -> tuple[Any, Any]:
    whole = _product(matrices)
    return sp.MatMul(sp.Transpose(whole), whole), sp.Identity(whole.cols)


def _sum(matrices: Matrices, order: int) -> tuple[Any, Any]:
    first, *others = matrices
    terms = (_product([first, x][::order]) for x in others)
    return sp.MatMul(first, sp.MatAdd(*others)), sp.MatAdd(*terms)


FAMILIES = {
    "inverse of a product": Family("proved", lambda xs: _inverse(xs, -1), cv.invertible),
    "inverse, with no hypotheses": Family("conditional", lambda xs: _inverse(xs, -1)),
    "inverse, not reversed": Family("refuted", lambda xs: _inverse(xs, 1), cv.invertible),
    "product, reversed": Family("refuted", lambda xs: (_product(xs), _product(xs[::-1]))),
    "transpose of a product": Family("proved", lambda xs: _transpose(xs, -1)),
    "transpose, not reversed": Family("refuted", lambda xs: _transpose(xs, 1)),
    "trace, rotated": Family("proved", lambda xs: _trace(xs, [*xs[3:], *xs[:3]])),
    "trace, in another basis": Family("proved", _similar, cv.invertible),
    "trace, reversed": Family("refuted", lambda xs: _trace(xs, xs[::-1])),
    "determinant of a product": Family("proved", lambda xs: _determinant(xs, sp.Mul)),
    "determinant of a product of sums": Family("proved", _residual),
    "determinant, as a sum": Family("refuted", lambda xs: _determinant(xs, sp.Add)),
    "product of orthogonal matrices": Family("proved", _gram, cv.orthogonal),
    "factor of a sum": Family("proved", lambda xs: _sum(xs, 1)),
    "factor of a sum, on the wrong side": Family("refuted", lambda xs: _sum(xs, -1)),
}


def claim(family: Family, count: int) -> tuple[Any, list[Any]]:
    """The goal and its hypotheses."""
    size = sp.Symbol("n", integer=True, positive=True)
    matrices = [sp.MatrixSymbol(f"A{index}", size, size) for index in range(count)]
    given = [family.property(x) for x in matrices] if family.property else []
    return cv.equal(*family.sides(matrices)), given


def _seconds(family: Family, count: int) -> float:
    """NaN unless the verdict is right."""
    goal, given = claim(family, count)
    start = time.perf_counter()
    verdict = cv.prove(goal, given=given, timeout=TIMEOUT)
    return time.perf_counter() - start if verdict.status == family.status else math.nan


def run(only: str) -> bool:
    _seconds(FAMILIES["inverse of a product"], 2)  # Starts the worker.
    print("| claim | verdict |", *(f"{count} matrices |" for count in SIZES), "ratio |")
    print("|---|---" + "|--:" * (len(SIZES) + 1) + "|")
    met = True
    for name, family in FAMILIES.items():
        if only in name:
            times = [_seconds(family, count) for count in SIZES]
            cells = ["missed |" if math.isnan(x) else f"{1000 * x:.0f} ms |" for x in times]
            print(f"| {name} | {family.status} |", *cells, f"{times[-1] / times[0]:.0f} |")
            met &= not any(map(math.isnan, times))
    return met
