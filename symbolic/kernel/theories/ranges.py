"""Sums over a range, and "for all"."""

from ..axioms import Law, axiom, require
from ..derivatives import differentiate, gradient, jacobian, smoothness
from ..errors import Rejected
from ..meaning import meaning
from ..operators import Definition
from ..scopes import abstract, each, fresh, guard, instantiate, series
from ..terms import (
    ONE,
    Term,
    all_of,
    at_least,
    conjuncts,
    dimensions,
    equal,
    fold,
    make,
    number,
    rebuild,
    replace,
    subterms,
    total,
    whole_number,
    zero_like,
)

MOST_WRITTEN_OUT = 1_024
_RELATIONS = ("equal", "greater", "greater_equal")


def renamed(root: Term, old: Term, new: Term) -> Term:
    """With a new variable for a bound one. Inner binders with names may use the old one."""
    if old in dimensions(root):
        raise Rejected(f"{old.data} is the size of a matrix, so it cannot be bound")

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.sort == "f":
            return rebuild(term, parts)
        if term.is_core or old not in subterms(term):
            return replace(term, {old: new})
        return make("substitute", term, old, new)

    return fold(root, visit, children=lambda term: term.arguments if term.sort == "f" else ())


def _for_all(body: Term, variable: Term, condition: Term) -> Term:
    new = fresh(variable)
    return make("always", *(abstract(renamed(x, variable, new), new) for x in (body, condition)))


Definition("sum", ("[sm]sss", "1"), lambda x, i, *ends: series(lambda k: renamed(x, i, k), *ends))
Definition("for_range", ("fsss", "f"), lambda x, i, *ends: each(lambda k: renamed(x, i, k), *ends))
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


@axiom("[smf]")
def range_written_out(binder: Term) -> Law:
    """Between literal limits, a sum is its terms, and its instances give a "for all"."""
    require(binder.operator in ("series", "each"))
    low, high = map(whole_number, binder.arguments[1:])
    if low is None or high is None or high - low > MOST_WRITTEN_OUT:
        raise Rejected("only a short range with literal limits can be written out")
    parts = [instantiate(binder.arguments[0], number(index)) for index in range(low, high + 1)]
    if binder.sort == "f":
        return Law(parts, binder)
    return Law([], equal(binder, total(parts, zero_like(binder))))


@axiom("f[sm]")
def slope_of_identity(formula: Term, point: Term) -> Law:
    """Two smooth sides that are equal on an open set have equal derivatives there."""
    require(formula.operator == "always" and formula.arguments[0].operator == "equal")
    variable = fresh(point)
    sides, edges = instantiate(formula.arguments[0], variable), conjuncts(guard(formula, variable))
    require(all(edge.operator in ("greater", "unequal") for edge in edges))
    parts = [side for relation in (sides, *edges) for side in relation.arguments]
    needs = [need for x in parts for need in (meaning(x).defined, smoothness(x, variable))]
    take = differentiate if not point.shape else jacobian if parts[0].shape else gradient
    require(take is not jacobian or parts[0].columns is point.columns is ONE)
    slopes = equal(*(take(side, variable) for side in sides.arguments))
    premises = [formula, replace(all_of([*edges, *needs]), {variable: point})]
    return Law(premises, replace(slopes, {variable: point}))
