"""The inequalities of Jensen and of Cauchy and Schwarz, for the sums that a statement has.

Each is a sum of terms that are plainly not negative: squares, or exp(x) − 1 − x.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import (
    ONE,
    Term,
    at_least,
    connected,
    greater,
    make,
    number,
    product,
    replace,
    total,
    whole_number,
)
from ...kernel.theories.elementary import exp, log
from ...kernel.theories.matrices import trace
from ..base.steps import Step, axiom, multiplied, parts, weakened
from ..base.values import cached_subterms, closed_subterms
from ..indices.networks import mentioned
from ..matrix.definiteness import Square, gram, trace_sign
from . import ranges, sums, weights
from .sums_of_matrices import semidefinite_sum
from .weights import Ends, factors_of

if TYPE_CHECKING:
    from ..context import Context

MOST_BASES, MOST_PAIRED = 6, 4


class Base(NamedTuple):
    """The term is the weight times the square of the base, which `is_outer` if it is xxᵀ."""

    weight: tuple[Term, ...]
    base: Term
    is_outer: bool = False


class Terms:
    """One range, opened at an arbitrary index."""

    def __init__(self, context: Context, ends: Ends) -> None:
        self.context, self.ends = context, ends
        self.inner, self.index = ranges.opened(context, *ends)
        self.inner.structured.depth += 1
        self.tidy = context.structured.links.tidy

    def moving(self, factors: Sequence[Term]) -> list[Term]:
        return [each for each in factors if mentioned(each, [self.index])]

    def sum(self, term: Term) -> Term:
        return make("series", abstract(term, self.index), *self.ends)

    def added_up(self, *signs: Step) -> Iterator[Step]:
        if step := sums.summed(self.context, self.index, self.ends, weakened(multiplied(signs))):
            yield step

    def positive_sum(self, term: Term) -> Term | None:
        """The sum of the term, or the number that it is known to be, if that is positive."""
        context, whole = self.context, self.tidy(self.sum(term))
        if not context.side_condition(greater(whole, 0), 1):
            return None
        value = context.system.rules.reduce(context.ring.of(whole))
        is_number = not value.denominator and not value.numerator.degrees
        return context.ring.term(value.numerator) if is_number else whole

    def mean(self, weight: Term, term: Term) -> Term | None:
        mass = self.positive_sum(weight)
        return mass and self.tidy(mass**-1 * self.sum(weight * term))


def facts(context: Context, ends: Ends, wholes: Sequence[Term], goal: Term) -> list[Step]:
    """`wholes` are the sums over the range in the goal and the hypotheses."""
    terms = Terms(context, ends)
    bodies = [instantiate(whole.arguments[0], terms.index) for whole in wholes]
    products = [factors_of(x) for body in bodies for x in _summands(body)]
    found = list(_of_squares(terms, products, goal))
    for factors in products:
        found += _of_exponential(terms, factors, goal)
    return [*found, *_of_logarithms(terms, goal)]


def _summands(body: Term) -> list[Term]:
    """As typed, apart from a weight that stands before a sum."""
    *others, last = factors_of(body)
    parts = connected("add")(last) if len(others) == 1 and not others[0].shape else ()
    return [x for part in parts for x in _summands(product([*others, part]))] if parts else [body]


def _base(terms: Terms, factors: list[Term]) -> Base | None:
    factors = terms.moving(factors)
    scalars = [each for each in factors if not each.shape]
    if scalars != factors:
        root = _half(terms, [each for each in factors if each.shape])
        return Base(tuple(scalars), root.T, True) if root else None
    for place in reversed(range(len(factors))):
        factor, others = factors[place], (*factors[:place], *factors[place + 1 :])
        operand, exponent = factor.arguments if factor.operator == "power" else (ONE, ONE)
        if (count := whole_number(exponent) or 0) > 0 and count % 2 == 0:
            return Base(others, operand if count == 2 else operand ** (count // 2))
        if factor.operator == "if" or (exponent.operator == "number" and exponent.data.q == 2):
            return Base(others, factor)
        if factor.operator == "trace" and (root := _half(terms, factors_of(factor.arguments[0]))):
            return Base(others, root)
    return None


def _half(terms: Terms, matrices: Sequence[Term]) -> Term | None:
    """R, if the product is RᵀR."""
    expand = terms.context.ring.algebra.expand
    for cut in range(1, len(matrices)):
        left, right = product(matrices[:cut]), product(matrices[cut:])
        if left.shape and right.shape == left.T.shape and not expand(left.T - right):
            return right
    return None


def _square(base: Term) -> Step:
    if not base.shape:
        return axiom("square", base)
    return trace_sign(Square(multiplied([]), axiom("identity_semidefinite", base.rows), base))


def _of_squares(terms: Terms, products: list[list[Term]], goal: Term) -> Iterator[Step]:
    """Each sum of squares has a sign, and so has its variance."""
    found = (_base(terms, factors) for factors in products)
    signed: dict[Base, Step] = {}
    for each in list(dict.fromkeys(filter(None, found)))[:MOST_BASES]:
        if not (sign := weights.sign_of(terms.inner, each.weight)):
            continue
        signed[each] = sign
        mean = terms.mean(product(each.weight), each.base)
        for base in (each.base, *([each.base - mean] if mean else [])):
            yield from terms.added_up(sign, _square(base))
            if each.is_outer:
                square = Square(sign, axiom("identity_semidefinite", base.columns), base.T)
                yield semidefinite_sum(terms.context, terms.index, terms.ends, gram([square]))
    if not goal.arguments[0].shape:
        for first, second in combinations(list(signed)[:MOST_PAIRED], 2):
            if first.weight == second.weight and first.base.shape == second.base.shape:
                yield from _cauchy_schwarz(terms, signed[first], first.base, second.base)


def _cauchy_schwarz(terms: Terms, sign: Step, x: Term, y: Term) -> Iterator[Step]:
    """By Lagrange's identity, if the sum of the products was met and is no square itself."""
    context, index = terms.context, terms.index
    if x.shape and x.columns is not ONE:
        return
    cross = terms.sum(sign.difference * (trace(x.T * y) if x.shape else x * y))
    squares = (terms.sum(sign.difference * _square(each).difference) for each in (x, y))
    own, *others = (set(context.ring.of(terms.tidy(each)).degrees) for each in (cross, *squares))
    if not own <= set(context.described) or own <= set.union(*others):
        return
    inner, other = ranges.opened(terms.inner, *terms.ends)
    u, v, weight = (replace(each, {index: other}) for each in (x, y, sign.difference))
    if second := weights.sign_of(inner, [] if weight is ONE else [weight]):
        minor = x * v.T - y * u.T if x.shape else x * v - y * u
        step = multiplied([sign, second, _square(minor)])
        if row := sums.summed(context, other, terms.ends, step):
            yield from terms.added_up(row)


def _of_exponential(terms: Terms, factors: list[Term], goal: Term) -> Iterator[Step]:
    """The mean of exp(x) is at least the exponential of the mean, and the same by logarithms."""
    factors = terms.moving(factors)
    powers = [each for each in factors if each.operator == "exp"]
    weight = [each for each in factors if each.operator != "exp"]
    if (
        not powers
        or any(x.shape for x in weight)
        or not (sign := weights.sign_of(terms.inner, weight))
    ):
        return
    exponent = total(each.arguments[0] for each in powers)
    if any(each.operator == "log" for each in closed_subterms(goal)):
        yield from _below_the_logarithm(terms, sign, exponent, product(powers))
    if mean := terms.mean(product(weight), exponent):
        gap = product(powers) - exp(mean) * (1 + exponent - mean)
        yield from _by_tangent(terms, sign, exponent - mean, gap)


def _by_tangent(terms: Terms, sign: Step, exponent: Term, gap: Term) -> Iterator[Step]:
    """The gap is a positive multiple of exp(x) − 1 − x, at this x."""
    inner = terms.inner.copy()
    tangent = next(x for x in parts(axiom("exp_tangent", exponent)) if x.formula.operator != "or")
    inner.add(inner.structured.links.tidied(tangent))
    inner.settle()
    if step := inner.side_condition(terms.tidy(at_least(gap, 0)), 1):
        yield from terms.added_up(sign, step)


def _below_the_logarithm(terms: Terms, sign: Step, exponent: Term, power: Term) -> Iterator[Step]:
    """The mean of x is at most the logarithm of the mean of exp(x), which is `power`."""
    mass, whole = map(terms.positive_sum, (sign.difference, sign.difference * power))
    if mass and whole:
        shifted = exponent - log(whole) + log(mass)
        yield from _by_tangent(terms, sign, shifted, power * mass / whole - 1 - shifted)


def _of_logarithms(terms: Terms, goal: Term) -> Iterator[Step]:
    """The goal's logarithms that have one weight, taken together: Gibbs's inequality."""
    ring = terms.context.ring
    if goal.arguments[0].shape or not any(x.operator == "log" for x in cached_subterms(goal)):
        return
    groups: dict[tuple[Term, ...], dict[Term, fmpq]] = {}
    for monomial, value in ring.of(goal).terms.items():
        for whole in (ring.atoms[atom] for atom in monomial):
            if whole.operator != "series" or whole.arguments[1:] != terms.ends:
                continue
            factors = factors_of(instantiate(whole.arguments[0], terms.index))
            logarithms = [each for each in factors if each.operator == "log"]
            if len(logarithms) == 1:
                weight = tuple(each for each in factors if each.operator != "log")
                groups.setdefault(weight, {})[logarithms[0]] = -value
    for weight, counts in groups.items():
        unit = reduce(fmpq.gcd, counts.values(), fmpq(0))
        exponent = total(number(count / unit) * each for each, count in counts.items())
        power = product(_raised(x.arguments[0], count / unit) for x, count in counts.items())
        if sign := weights.sign_of(terms.inner, weight):
            yield from _by_tangent(terms, sign, exponent, power - 1 - exponent)
            yield from _below_the_logarithm(terms, sign, exponent, power)


def _raised(term: Term, count: fmpq) -> Term:
    """Factor by factor, so that the reciprocal of p/q is q/p as a user would write it."""
    powers = []
    for factor in factors_of(term):
        is_whole = factor.operator == "power" and whole_number(factor.arguments[1]) is not None
        base, exponent = factor.arguments if is_whole else (factor, ONE)
        powers.append(base ** number(count * exponent.data))
    return product(powers)
