"""`cv.agree`: two expressions have the same Taylor expansion, up to an order."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import sympy

from ..kernel.errors import Rejected
from ..kernel.meaning import meaning
from ..kernel.terms import TRUE, ZERO, Term, all_of, equal, make
from ..kernel.variables import free_variables
from ..notation.plain import show
from ..statements import vocabulary
from ..statements.errors import StatementError
from ..statements.from_sympy import Reader
from ..statements.limits import MOST_ORDER
from ..statements.statement import as_list, assemble, read_formula
from ..verdicts.verdict import Status, Verdict, finding_of, issue
from .prove import prove_statement


def agree(a: Any, b: Any, in_: Any, order: int, given: Any = (), timeout: float = 10) -> Verdict:
    """Decide whether a − b = O(α^(order + 1)) as the symbol α, given as `in_`, tends to 0.

    That is, both are smooth at α = 0, and their derivatives there agree up to `order`. They are
    scalars, or explicit matrices of one shape. The kernel takes the derivatives itself.

    >>> import covarify as cv, sympy
    >>> alpha, x = sympy.symbols("alpha x")
    >>> print(cv.agree(sympy.exp(alpha * x), 1 + alpha * x, in_=alpha, order=1).status)
    proved
    >>> print(cv.agree(sympy.exp(alpha * x), 1 + alpha * x, in_=alpha, order=2).status)
    refuted
    """
    if not isinstance(in_, sympy.Symbol) or in_.is_integer:
        raise StatementError("in_ must be a Symbol that can tend to 0, such as the step size")
    if isinstance(order, bool) or not isinstance(order, Integral) or not 0 <= order <= MOST_ORDER:
        raise StatementError(f"order must be a whole number from 0 to {MOST_ORDER}")
    reader = Reader()
    small = reader.read(in_)
    pairs = _entries(reader, a, b)
    hypotheses = []
    for position, source in enumerate(as_list(given), start=1):
        hypotheses.append(read_formula(reader, source, f"hypothesis {position}"))
        if small in free_variables(hypotheses[-1]):
            raise StatementError(
                f"hypothesis {position} mentions {show(small)}, but the two sides are compared at "
                f"{show(small)} = 0. Leave it out, or state it at 0"
            )
    equations = [
        equal(_at_zero(left, small, count), _at_zero(right, small, count))
        for count in range(int(order) + 1)
        for left, right in pairs
    ]
    delicate = [side for pair in pairs for side in pair if _may_be_singular(side, small)]
    if order == 0:
        # Equal values alone do not give O(α), as √α shows: the slopes must exist too.
        equations += [equal(*[_at_zero(side, small, 1)] * 2) for side in delicate]
    verdict = prove_statement(assemble(reader, all_of(equations), hypotheses), timeout)
    if verdict.status is not Status.UNDECIDED or not delicate:
        return verdict
    note = (
        f"both sides must be defined and smooth at {show(small)} = 0 itself, so multiply out any "
        "denominator that vanishes there"
    )
    finding = finding_of(verdict)
    return issue(replace(finding, notes=(*finding.notes, note)))


def _entries(reader: Reader, a: Any, b: Any) -> list[tuple[Term, Term]]:
    try:
        sides = vocabulary.equal(a, b).args
    except StatementError as error:
        raise StatementError(str(error).replace("cv.equal", "cv.agree")) from None
    columns = []
    for side in map(reader.read, sides):
        if side.sort == "f":
            raise StatementError("cv.agree compares two expressions, not claims")
        if side.shape and side.operator not in ("matrix", "zero"):
            raise StatementError(
                "cv.agree takes scalars and explicit matrices. Give the matrix a fixed size, and "
                "call .as_explicit() on it"
            )
        scalar = [] if side.shape else [side]
        columns.append(side.arguments if side.operator == "matrix" else scalar)
    count = max(map(len, columns)) or 1
    left, right = (column or [ZERO] * count for column in columns)
    return list(zip(left, right, strict=True))


def _at_zero(term: Term, small: Term, order: int) -> Term:
    for _ in range(order):
        term = make("derivative", term, small)
    return make("substitute", term, small, ZERO)


def _may_be_singular(side: Term, small: Term) -> bool:
    try:
        return meaning(make("derivative", side, small)).defined is not TRUE
    except Rejected:
        return True
