"""What a verdict covers, in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..kernel.meaning import Witness
from ..kernel.terms import ONE, Statement, Term, dimensions, subterms
from ..kernel.variables import free_variables, functions
from ..notation.conventional import hides_a_size
from ..notation.plain import Printer, show

if TYPE_CHECKING:
    pass

SIGN_WORDS = {"real": "", "positive": "positive ", "nonnegative": "non-negative "}


def listed(terms: Sequence[Term], most: int = 20) -> str:
    more = [f"and {len(terms) - most} more"] if len(terms) > most else []
    return ", ".join([*(show(term) for term in terms[:most]), *more])


def scope(statement: Statement, witness: Witness | None = None, sizes: Sequence[Term] = ()) -> str:
    """What a verdict covers. A hypothesis that ties down a size is part of that.

    `sizes` are variables that count as sizes, though no matrix of the statement has them.
    """
    sizes = [*sizes, *dimensions(*statement.formulas)]
    if witness is not None:
        return ", ".join(f"{show(size)} = {show(witness[size])}" for size in sizes) or "example"
    covered = []
    if sizes:
        limits = [formula for formula in statement.given if _mentions_size(formula, sizes)]
        covered.append(f"dimensions with {listed(limits)}" if limits else "all dimensions")
    variables = free_variables(*statement.formulas)
    fixed = [
        f"{show(term)} of size {show(term.rows)}×{show(term.columns)}"
        for term in variables
        if term.shape == (ONE, ONE)
        or any(size.operator == "number" and size.data > 1 for size in term.shape or ())
    ]
    if any(not text.endswith(" 1×1") for text in fixed):
        covered = [text.replace("all dimensions", f"any {listed(sizes)}") for text in covered]
    covered += fixed
    applied, printer = functions(*statement.formulas).values(), Printer(*statement.formulas)
    for sign, word in SIGN_WORDS.items():
        if names := [printer.name(term) for term in applied if term.data[2] == sign]:
            covered.append(f"any smooth {word}{', '.join(names)}")
    if not covered and variables:
        covered.append(f"all {listed(variables, 8)}")
    return "; ".join(covered) or "constants"


def merged_scope(scopes: list[str]) -> str:
    """The scopes of several parts, less each list of names that a longer one includes."""
    pieces = list(dict.fromkeys(piece for each in scopes for piece in each.split("; ")))
    kinds = (*(f"any smooth {word}" for word in reversed(SIGN_WORDS.values())), "all ")
    names = {}
    for piece in pieces:
        if kind := next((each for each in kinds if piece.startswith(each)), None):
            names[piece] = {(kind, name) for name in piece.removeprefix(kind).split(", ")}
    included = [piece for piece in names if any(names[piece] < other for other in names.values())]
    return "; ".join(piece for piece in pieces if piece not in included)


def _mentions_size(formula: Term, sizes: Sequence[Term]) -> bool:
    """As a number, or through a matrix that has nothing but its size, as in tr(I) < 2."""
    measured = hides_a_size(formula) and bool(dimensions(formula))
    return measured or any(
        term.operator not in ("matrix_variable", "identity", "zero")
        and any(argument in sizes for argument in term.arguments)
        for term in subterms(formula)
    )
