"""Means and classes of function by their textbook meaning, not by the kernel's definitions.

The kernel gives only the names of a measure's atoms, since a witness is stored under them.
"""

from functools import lru_cache

from ...symbolic.kernel.scopes import fresh
from ...symbolic.kernel.terms import (
    CLASSES,
    HALF,
    MEANS,
    MEASURES,
    ONE,
    TRUE,
    Statement,
    Term,
    all_of,
    at_least,
    equal,
    fold,
    greater,
    make,
    rebuild,
    replace,
)
from ...symbolic.kernel.theories.measures import Atoms
from ..scopes import tabulated


@lru_cache(maxsize=4)  # Each round asks again.
def spelled_out(statement: Statement, *, to_draw: bool = False) -> Statement:
    """With sums for means, and "for all" for classes. Weights `to_draw` add up to 1 by design."""

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator in MEANS:
            return _weighted_sum(*parts)
        if term.operator in MEASURES:
            return _measure(term.operator == "distribution", to_draw, *parts)
        return _class(term.operator, *parts) if term.operator in CLASSES else rebuild(term, parts)

    memo: dict[Term, Term] = {}
    goal, *given = (fold(formula, visit, memo) for formula in statement.formulas)
    return Statement(goal, tuple(given))


def square(x: Term) -> Term:
    """Of a number, or of a matrix's Euclidean norm."""
    return make("dot", x, x) if x.shape else x * x


def _weighted_sum(body: Term, *variables: Term) -> Term:
    atoms, index = Atoms(variables), fresh()
    pairs = (part for each in variables for part in (each, atoms.value(each, index)))
    summand = atoms.weight(index) * make("substitute", body, *pairs)
    return make("sum", summand, index, ONE, atoms.count)


def _measure(is_distribution: bool, to_draw: bool, inside: Term, *variables: Term) -> Term:
    atoms, index = Atoms(variables), fresh()
    weight, limits = atoms.weight(index), (index, ONE, atoms.count)
    whole = [make("integer", atoms.count), at_least(atoms.count, int(is_distribution))]
    at_each = [replace(inside, {each: atoms.value(each, index) for each in variables})]
    if is_distribution and to_draw:
        mass = make("apply", index, data=(f"#{weight.data[0]}", (0,), "positive"))
        at_each.append(equal(weight, mass / make("sum", mass, *limits)))
    elif is_distribution:
        at_each.append(greater(weight, 0))
        whole.append(equal(make("sum", weight, *limits), 1))
    return all_of([*whole, make("for_range", all_of(at_each), *limits)])


def _class(name: str, body: Term, y: Term, region: Term, *constants: Term) -> Term:
    """About a point and a step from it, so that a small step gives two points that are close."""
    start, step = (
        make(y.operator, *y.arguments, data=f"{label}#") for label in (y.data, f"step in {y.data}")
    )
    a, b = start, start + step
    if name == "lipschitz_gradient":
        # A gradient may be wrong or missing just at a kink of its formula, so these avoid kinks.
        a, b = a + _off_the_grid(y, 1), b + _off_the_grid(y, 2)
        body = make("gradient" if y.shape else "derivative", body, y)
    first, second, middle = (make("substitute", body, y, x) for x in (a, b, HALF * (a + b)))
    premises, signs = [replace(region, {y: x}) for x in (a, b)], []
    if name in ("convex", "strongly_convex"):
        # A function with a formula is convex if it is so at each midpoint.
        sag = [constant * square(step) / 8 for constant in constants]
        claim = at_least(HALF * (first + second), sum(sag, middle))
    else:
        claim = at_least(square(constants[0]) * square(b - a), square(second - first))
        signs.append(at_least(constants[0], 0))
    if name == "lipschitz_gradient":
        premises.append(make("defined", square(second - first)))
    claim = claim if (premise := all_of(premises)) is TRUE else make("implies", premise, claim)
    return all_of([*signs, make("forall", make("forall", claim, step, TRUE), start, TRUE)])


def _off_the_grid(like: Term, side: int) -> Term:
    def entry(row: Term, column: Term) -> Term:
        return make("sin", side + 3 * row + 101 * column) / 2**20

    return tabulated(entry, *like.shape) if like.shape else entry(ONE, ONE)
