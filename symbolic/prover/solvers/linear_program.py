"""Exact weights that sum some polynomials to zero."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mat

from ..base.polynomials import Monomial, Polynomial
from .model_values import rational
from .smt import ask_z3, smt_number, smt_sum


def solve_by_support(
    columns: Sequence[Polynomial], free: Sequence[bool], strict: Sequence[bool]
) -> list[Any] | None:
    """Weights, non-negative unless `free`, that sum the columns to 0 and use a `strict` one."""
    import numpy
    from scipy.optimize import linprog

    monomials = dict.fromkeys(monomial for column in columns for monomial in column.terms)
    rows = {monomial: row for row, monomial in enumerate(monomials)}
    scales = [max(map(abs, column.terms.values()), default=fmpq(1)) for column in columns]
    matrix = numpy.zeros((len(rows) + 1, len(columns)))
    for place, (column, scale) in enumerate(zip(columns, scales, strict=True)):
        for monomial, value in column.terms.items():
            matrix[rows[monomial], place] = float(value / scale)
    matrix[-1] = strict
    result = linprog(
        [not loose for loose in free],
        A_eq=matrix,
        b_eq=[0] * len(rows) + [1],
        bounds=[(None if loose else 0, None) for loose in free],
        method="highs-ds",
    )
    if not result.success:
        return None
    support = [int(place) for place in numpy.flatnonzero(result.x)]
    exact = [
        [*(columns[place].terms.get(monomial, 0) for place in support), 0] for monomial in rows
    ]
    echelon, rank = fmpq_mat([*exact, [*(int(strict[place]) for place in support), 1]]).rref()
    weights = [fmpq(0)] * len(columns)
    for row in echelon.tolist()[:rank]:
        pivot = next(index for index, value in enumerate(row) if value)
        if pivot == len(support) or (row[-1] < 0 and not free[support[pivot]]):
            return None
        weights[support[pivot]] = row[-1]
    return weights


def solve_linear(
    columns: Sequence[Polynomial], free: Sequence[bool], strict: Sequence[bool]
) -> list[Any] | None:
    """Weights, non-negative unless `free`, that sum the columns to 0 and use a `strict` one."""
    rows: dict[Monomial, list[str]] = {}
    lines = []
    for index, column in enumerate(columns):
        lines.append(f"(declare-const w{index} Real)")
        if not free[index]:
            lines.append(f"(assert (>= w{index} 0.0))")
        for monomial, value in column.terms.items():
            rows.setdefault(monomial, []).append(f"(* {smt_number(value)} w{index})")
    lines += [f"(assert (= {smt_sum(row)} 0.0))" for row in rows.values()]
    lines.append(f"(assert (= {smt_sum(f'w{i}' for i, on in enumerate(strict) if on)} 1.0))")
    answer, model = ask_z3(lines, 300_000, None)
    if answer != "sat":
        return None
    return [rational(model[f"w{i}"]) if f"w{i}" in model else fmpq(0) for i in range(len(columns))]
