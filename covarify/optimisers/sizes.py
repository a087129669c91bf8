"""The sizes of the traced parameters, and numbers for them that meet some comparisons."""

import contextlib
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import z3

from ..symbolic.kernel.logic import negate
from ..symbolic.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    Term,
    all_of,
    any_of,
    conjuncts,
    fold,
    variable,
    whole_number,
)
from ..symbolic.kernel.variables import free_variables
from .errors import Unreadable

ROWS, COLUMNS = variable("rows′"), variable("columns′")
_MOST_WORK = 2_000_000
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"and": z3.And, "or": z3.Or, "not": z3.Not, "if": z3.If, "add": z3.Sum},
    **{"greater": operator.gt, "greater_equal": operator.ge, "equal": operator.eq},
    **{"unequal": operator.ne, "multiply": z3.Product},
    "floor": lambda x: z3.ToReal(z3.ToInt(x)),
    "max": lambda *all: reduce(lambda x, y: z3.If(x >= y, x, y), all),
    "min": lambda *all: reduce(lambda x, y: z3.If(x >= y, y, x), all),
}


def shape_of_parameters(layer: bool) -> tuple[Term, Term]:
    return ROWS, COLUMNS if layer else ONE


def settled(formula: Term) -> Term:
    """`TRUE` or `FALSE`, if it is about sizes alone and is that for all of them."""
    variables = set(free_variables(formula))
    if variables and variables <= {ROWS, COLUMNS}:
        with contextlib.suppress(Unreadable):
            return TRUE if not example(negate(formula)) else formula if example(formula) else FALSE
    return formula


def simplest(cases: Sequence[Term]) -> Term:
    """That one of these conjunctions holds, without the comparisons that it does not need."""
    whole, kept = any_of(cases), list[Term]()
    for case in cases:
        if example(case, negate(any_of(kept))) is None:
            continue
        parts = conjuncts(case)
        for part in parts[::-1]:
            fewer = [each for each in parts if each is not part]
            parts = fewer if example(*fewer, negate(whole)) is None else parts
        kept.append(all_of(parts))
    return any_of(kept)


def example(*formulas: Term) -> tuple[int, int] | None:
    """Rows and columns that meet the formulas, or None if there are none."""
    context = z3.Context()  # Of its own, so that the answer does not depend on earlier ones.
    sizes = z3.Int("rows", context), z3.Int("columns", context)

    def visit(term: Term, parts: Sequence[Any]) -> Any:
        if term.operator == "number":
            return z3.RealVal(str(term.data), context)
        if term.operator in ("and", "or") and not parts:
            return z3.BoolVal(term.operator == "and", context)
        if term.operator == "power" and (count := whole_number(term.arguments[1])):
            return z3.Product([parts[0] if count > 0 else 1 / parts[0]] * abs(count))
        if term.operator not in _OPERATIONS:
            raise Unreadable("it branches on a function of the sizes that is not arithmetic")
        return _OPERATIONS[term.operator](*parts)

    known = {ROWS: z3.ToReal(sizes[0]), COLUMNS: z3.ToReal(sizes[1])}
    solver = z3.Solver(ctx=context)
    solver.set("rlimit", _MOST_WORK)
    solver.add(sizes[0] >= 1, sizes[1] >= 1, fold(all_of(formulas), visit, known))
    result = solver.check()
    if result == z3.unknown:
        raise Unreadable("it compares sizes in a way that is too hard to follow")
    if result == z3.unsat:
        return None
    return solver.model()[sizes[0]].as_long(), solver.model()[sizes[1]].as_long()
