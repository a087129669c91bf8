"""Functions whose arguments are numbers once a statement is written out."""

from collections.abc import Mapping, Sequence

from ...symbolic.kernel.terms import (
    ONE,
    TRUE,
    Term,
    conjuncts,
    fold,
    greater,
    make,
    rebuild,
    subterms,
    variable,
)
from ..binders import entries_of, entry_name, places
from ..derivatives import with_bodies
from .interpreter import ORDERS

Key = tuple[str, tuple[Term | None, ...]]


class Keys:
    """A function with a number in one slot, wherever it occurs, is one function for each number."""

    def __init__(self, formulas: Sequence[Term]) -> None:
        self._moving: set[tuple[str, int]] = set()
        for term in (each for each in subterms(*formulas) if each.operator == "apply"):
            name, orders, _ = term.data
            for index, argument in enumerate(term.arguments):
                if orders[index] or argument.operator != "number":
                    self._moving.add((name, index))

    def __call__(self, term: Term) -> Key:
        """Its name, and the number in each slot, or None where it moves."""
        name, arguments = term.data[0], enumerate(term.arguments)
        return name, tuple(None if (name, index) in self._moving else x for index, x in arguments)


def label(name: str, numbers: Sequence[Term | None]) -> str:
    return f"{name}({', '.join(str(each.data) if each else '·' for each in numbers)})"


def tidied(formulas: Sequence[Term]) -> list[Term]:
    """Without 1×1 wrappers, and without premises that only compare numbers, such as 2 ≥ 0."""

    def truth(formula: Term) -> bool | None:
        sides = [side.data for side in formula.arguments if side.operator == "number"]
        if formula.operator in ORDERS and len(sides) == 2:
            return bool(ORDERS[formula.operator](*sides))
        return bool(sides[0].q == 1) if formula.operator == "integer" and sides else None

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "trace" and parts[0].operator == "matrix" and parts[0].rows is ONE:
            return parts[0].arguments[0]
        if term.operator == "implies" and None not in (
            truths := {*map(truth, conjuncts(parts[0]))}
        ):
            return TRUE if False in truths else parts[1]
        return rebuild(term, parts)

    memo: dict[Term, Term] = {}
    return [fold(formula, visit, memo) for formula in formulas]


def as_variables(formulas: Sequence[Term], mappings: Sequence[Term]) -> list[Term]:
    """With a variable for each term of a sequence, which a plan can compute from earlier ones.

    `mappings` has one application of each function with a matrix for its value, at literal sizes.
    The signs of the variables come after the formulas.
    """
    keys, signs = Keys(formulas), []
    wholes = {entry_name(x, *at): (x, at) for x in mappings for at in places(x.rows, x.columns)}

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "matrix" and parts[0].operator == "entry":
            matrix = parts[0].arguments[0]
            if matrix.shape == term.shape and entries_of(matrix) == parts:
                return matrix
        if term.operator != "apply" or None in keys(term)[1]:
            return rebuild(term, parts)
        whole, at = wholes.get(term.data[0], (term, None))
        name = label(whole.data[0], parts) + "#"
        if whole.shape and whole.shape != (ONE, ONE):
            return make("entry", make("matrix_variable", *whole.shape, data=name), data=at)
        if term.data[2] != "real":
            signs.append(greater(variable(name), 0))
        return variable(name)

    memo: dict[Term, Term] = {}
    return [*[fold(formula, visit, memo) for formula in formulas], *signs]


def put_in(formulas: Sequence[Term], keys: Keys, bodies: Mapping[Key, Term]) -> list[Term]:
    if not bodies:
        return list(formulas)
    return list(with_bodies(make("and", *formulas), lambda x: bodies.get(keys(x))).arguments)
