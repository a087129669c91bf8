"""Sums and products over a range, "for all", and induction."""

from collections.abc import Sequence
from functools import partial

from ..axioms import Law, axiom, require
from ..derivatives import differentiate, gradient, jacobian, smoothness
from ..errors import Rejected
from ..logic import negate
from ..meaning import meaning
from ..operators import Definition
from ..scopes import always, each, fresh, guard, instantiate, over_range, series
from ..terms import (
    NAMING,
    ONE,
    OVER_A_RANGE,
    Term,
    all_of,
    at_least,
    conjuncts,
    dimensions,
    equal,
    fold,
    greater,
    make,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    whole_number,
    written_as_defined,
    zero_like,
)

MOST_WRITTEN_OUT = 1_024
_RELATIONS = ("equal", "greater", "greater_equal")


def renamed(root: Term, old: Term, new: Term) -> Term:
    """With a new variable for a bound one. Inner binders with names may use the old one."""
    if old in dimensions(root):
        raise Rejected(f"{old.data} is the size of a matrix, so it cannot be bound")

    def children(term: Term) -> Sequence[Term]:
        if term.sort != "f":
            return ()
        return [written_as_defined(term)] if term.operator in NAMING else term.arguments

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.sort == "f":
            return parts[0] if term.operator in NAMING else rebuild(term, parts)
        if term.is_core or old not in subterms(term):
            return replace(term, {old: new})
        return make("substitute", term, old, new)

    return fold(root, visit, children=children)


def _for_all(body: Term, variable: Term, condition: Term) -> Term:
    return always(partial(renamed, body, variable), variable, partial(renamed, condition, variable))


def _over(operator: str, body: Term, index: Term, low: Term, high: Term) -> Term:
    return over_range(operator, partial(renamed, body, index), low, high)


Definition("sum", ("[sm]sss", "1"), partial(_over, "series"))
Definition("product", ("ssss", "s"), partial(_over, "range_product"))
Definition("for_range", ("fsss", "f"), partial(_over, "each"))
Definition("forall", ("f[sm]f", "f"), _for_all)


@axiom("f[sm]")
def instance(formula: Term, value: Term) -> Law:
    """What holds for all values in a range holds for each."""
    require(formula.operator == "always" or (formula.operator == "each" and not value.shape))
    return Law([formula, guard(formula, value)], instantiate(formula.arguments[0], value))


@axiom("f")
def sum_of_relation(formula: Term) -> Law:
    """An equation or an inequality may be summed over a range; a strict one, if that has a term."""
    require(formula.operator == "each" and formula.arguments[0].operator in _RELATIONS)
    relation, low, high = formula.arguments
    sides = (make("series", side, low, high) for side in relation.arguments)
    has_term = [make("integer", low), at_least(high, low)] if relation.operator == "greater" else []
    return Law([formula, *has_term], make(relation.operator, *sides))


@axiom("ss")
def term_of_sum(whole: Term, index: Term) -> Law:
    """A sum of non-negative terms is at least each of them."""
    require(whole.operator == "series")
    body, *ends = whole.arguments
    premises = [make("each", at_least(body, 0), *ends), guard(whole, index)]
    return Law(premises, at_least(whole, instantiate(body, index)))


@axiom("ss")
def count_of_range(low: Term, high: Term) -> Law:
    """For integers with b ≥ a − 1, the range from a to b has b − a + 1 members."""
    premises = [make("integer", low), make("integer", high), at_least(high + 1, low)]
    return Law(premises, equal(make("series", ONE, low, high), high - low + 1))


def _joined(binder: Term, parts: Sequence[Term]) -> Law:
    """That a sum, a product or a "for all" is made of these parts."""
    if binder.sort == "f":
        return Law(parts, binder)
    whole = total(parts, zero_like(binder)) if binder.operator == "series" else product(parts)
    return Law([], equal(binder, whole))


def _given(premises: Sequence[Term], law: Law) -> Law:
    return Law([*premises, *law.premises], law.conclusion)


def _opened(binder: Term) -> tuple[Term, ...]:
    require(binder.operator in OVER_A_RANGE)
    return binder.arguments


@axiom("[smf]")
def range_written_out(binder: Term) -> Law:
    """Between literal limits, a sum, a product or a "for all" is made of its terms."""
    body, *ends = _opened(binder)
    low, high = map(whole_number, ends)
    if low is None or high is None or high - low > MOST_WRITTEN_OUT:
        raise Rejected("only a short range with literal limits can be written out")
    return _joined(binder, [instantiate(body, number(index)) for index in range(low, high + 1)])


@axiom("[smf]")
def empty_range(binder: Term) -> Law:
    """If b < a, the sum from a to b is 0, the product is 1, and a "for all" holds."""
    _, low, high = _opened(binder)
    return _given([greater(low, high)], _joined(binder, []))


@axiom("[smf]")
def last_term(binder: Term) -> Law:
    """For an integer b ≥ a, the range from a to b is that from a to b − 1, and b."""
    body, low, high = _opened(binder)
    parts = [rebuild(binder, [body, low, high - 1]), instantiate(body, high)]
    return _given([make("integer", high), at_least(high, low)], _joined(binder, parts))


@axiom("[smf]s")
def range_split(binder: Term, middle: Term) -> Law:
    """For an integer c with a − 1 ≤ c ≤ b, the range from a to b is a to c, and c + 1 to b."""
    body, low, high = _opened(binder)
    parts = [rebuild(binder, [body, *ends]) for ends in ((low, middle), (middle + 1, high))]
    inside = [make("integer", middle), at_least(middle + 1, low), at_least(high, middle)]
    return _given(inside, _joined(binder, parts))


@axiom("[smf]ss")
def change_of_index(binder: Term, offset: Term, sign: Term) -> Law:
    """For an integer c, the index i of a range may be written as c + j, or as c − j."""
    body, low, high = _opened(binder)
    require(whole_number(sign) in (1, -1))
    ends = (low - offset, high - offset) if sign is ONE else (offset - high, offset - low)
    moved = over_range(binder.operator, lambda j: instantiate(body, offset + sign * j), *ends)
    return _given([make("integer", offset)], _joined(binder, [moved]))


@axiom("f")
def induction(formula: Term) -> Law:
    """What holds at the start of a range, and passes from each index to the next, holds on it."""
    require(formula.operator == "each")
    body, low, high = formula.arguments
    at = partial(instantiate, body)
    start = make("or", greater(low, high), at(low))
    step = each(lambda t: make("or", negate(at(t)), at(t + 1)), low, high - 1)
    return Law([make("integer", low), start, step], formula)


@axiom("s")
def product_by_logarithms(whole: Term) -> Law:
    """A product of positive numbers is the exponential of the sum of their logarithms."""
    require(whole.operator == "range_product")
    body, *ends = whole.arguments
    logarithms = series(lambda i: make("log", instantiate(body, i)), *ends)
    return Law([make("each", greater(body, 0), *ends)], equal(whole, make("exp", logarithms)))


def _equal_slopes(formula: Term, point: Term, relation: str) -> Law:
    """The two sides of a relation that holds on an open set have the same slope at the point."""
    require(formula.operator == "always" and formula.arguments[0].operator == relation)
    variable = fresh(point)
    sides, edges = instantiate(formula.arguments[0], variable), conjuncts(guard(formula, variable))
    require(all(edge.operator in ("greater", "unequal") for edge in edges))
    parts = [side for each in (sides, *edges) for side in each.arguments]
    needs = [need for x in parts for need in (meaning(x).defined, smoothness(x, variable))]
    take = differentiate if not point.shape else jacobian if parts[0].shape else gradient
    require(take is not jacobian or parts[0].columns is point.columns is ONE)
    slopes = equal(*(take(side, variable) for side in sides.arguments))
    premises = [formula, replace(all_of([*edges, *needs]), {variable: point})]
    return Law(premises, replace(slopes, {variable: point}))


@axiom("f[sm]")
def slope_of_identity(formula: Term, point: Term) -> Law:
    """Two smooth sides that are equal on an open set have equal derivatives there."""
    return _equal_slopes(formula, point, "equal")


@axiom("f[sm]")
def slope_at_minimum(formula: Term, point: Term) -> Law:
    """If f ≥ g on an open set, they have equal derivatives where they are smooth and touch."""
    law = _equal_slopes(formula, point, "greater_equal")
    return _given([equal(*instantiate(formula.arguments[0], point).arguments)], law)
