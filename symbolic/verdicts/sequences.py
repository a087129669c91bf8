"""Which variables of a statement are integers, and so which of its functions are sequences."""

from ..kernel.terms import (
    FUNCTIONS,
    Statement,
    Term,
    conjuncts,
    dimensions,
    fold,
    named_by,
    subterms,
)
from ..kernel.variables import free_variables
from ..notation.binders import binds
from ..notation.spellings import RANGES
from .applications import inputs, order_of


def integer_variables(statement: Statement) -> set[Term]:
    stated = (part for formula in statement.given for part in conjuncts(formula))
    whole = {part.arguments[0] for part in stated if part.operator == "integer"}
    return whole.union(dimensions(*statement.formulas))


def sequences(statement: Statement) -> set[str]:
    """The functions that are only taken at integers, and never differentiated.

    A smooth function can take any values there, so what holds for those holds for every sequence.
    """
    terms = subterms(*statement.formulas)
    uses = [term for term in terms if term.operator in FUNCTIONS]
    if not uses:
        return set()
    binders = [term for term in terms if binds(term)]
    indices = {term.arguments[1] for term in binders if term.operator in RANGES}
    integers = integer_variables(statement) | (indices - set(free_variables(*statement.formulas)))
    integers -= {
        each
        for term in binders
        if term.operator not in RANGES
        for each in named_by(term.operator, term.arguments)
    }

    def is_whole(term: Term, below: list[bool]) -> bool:
        if term.operator in ("add", "multiply"):
            return all(below)
        return bool(term.data.q == 1) if term.operator == "number" else term in integers

    wholes: dict[Term, bool] = {}
    moving, others = set(), set()
    for term in uses:
        first, *rest = inputs(term)
        if rest or order_of(term) or not fold(first, is_whole, wholes):
            others.add(term.data[0])
        elif first.operator != "number":
            moving.add(term.data[0])
    return moving - others
