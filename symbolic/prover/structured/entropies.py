"""Jensen's inequality for exp and log, and that of Gibbs: each adds up exp(x) ≥ 1 + x."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.scopes import instantiate
from ...kernel.terms import ONE, Term, at_least, number, product, total, whole_number
from ...kernel.theories.elementary import exp, log
from ..atoms.exp_log import above_tangent
from ..base.steps import Step, difference
from ..base.values import cached_subterms, closed_subterms
from . import weights
from .opened_range import Terms
from .weights import factors_of

if TYPE_CHECKING:
    from ..context import Context


def of_products(terms: Terms, products: Sequence[list[Term]], goal: Term) -> Iterator[Step]:
    """`products` are the factors of the terms of the sums that the statement has."""
    for factors in products:
        yield from _of_exponential(terms, factors, goal)
    if any(each.operator == "exp" for each in closed_subterms(goal)):
        for logarithm, weight in filter(None, (_logarithm(terms, each) for each in products)):
            yield from _of_logarithms(terms, weight, {logarithm: fmpq(1)})


def _logarithm(terms: Terms, factors: Sequence[Term]) -> tuple[Term, tuple[Term, ...]] | None:
    """The only logarithm among the factors that move, and the others."""
    factors = terms.moving(factors)
    logarithms = [each for each in factors if each.operator == "log"]
    weight = tuple(each for each in factors if each.operator != "log")
    fits = len(logarithms) == 1 and not any(each.shape for each in weight)
    return (logarithms[0], weight) if fits else None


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
    inner.add(inner.structured.links.tidied(above_tangent(exponent)))
    inner.settle()
    if step := inner.side_condition(terms.tidy(at_least(gap, 0)), 1):
        yield terms.added_up(sign, step)


def _below_the_logarithm(terms: Terms, sign: Step, exponent: Term, power: Term) -> Iterator[Step]:
    """The mean of x is at most the logarithm of the mean of exp(x), which is `power`."""
    mass, whole = map(terms.positive_sum, (sign.difference, sign.difference * power))
    if mass and whole:
        shifted = exponent - log(whole) + log(mass)
        yield from _by_tangent(terms, sign, shifted, power * mass / whole - 1 - shifted)


def gibbs(context: Context, goal: Term) -> Iterator[Step]:
    """For the goal's logarithms that have one weight, taken together, over any range."""
    form = context.structured.links.words.form
    counts: dict[Term, fmpq] = {}
    for value, factors in form.monomials(form.flat(difference(goal))):
        wholes = [each for each in factors if each.operator == "series"]
        if len(wholes) == 1:
            counts[wholes[0]] = -value
    with_logarithms = (x for x in counts if any(y.operator == "log" for y in cached_subterms(x)))
    for ends in dict.fromkeys(whole.arguments[1:] for whole in with_logarithms):
        if ("termwise", ends) in context.used:
            continue
        terms = Terms(context, ends)
        own = [
            (factors_of(instantiate(whole.arguments[0], terms.index)), count)
            for whole, count in counts.items()
            if weights.runs_over(context, whole, ends)
        ]
        groups: dict[tuple[Term, ...], dict[Term, fmpq]] = {}
        for factors, count in own:
            if found := _logarithm(terms, factors):
                groups.setdefault(_in_order(context, found[1]), {})[found[0]] = count
        for weight, logarithms in groups.items():
            yield from _of_logarithms(terms, weight, logarithms)
            others = {
                product(rest): count
                for factors, count in own
                if set(weight) < set(factors) and not _logarithm(terms, factors)
                if (rest := list((Counter(factors) - Counter(weight)).elements()))
            }
            if others:
                yield from _of_logarithms(terms, weight, logarithms | others)


def _in_order(context: Context, factors: Sequence[Term]) -> tuple[Term, ...]:
    return tuple(sorted(factors, key=context.structured.links.words.form.key))


def _of_logarithms(
    terms: Terms, weight: Sequence[Term], counts: dict[Term, fmpq]
) -> Iterator[Step]:
    """Two bounds on the weighted sum of this combination, in which most terms are logarithms."""
    unit = reduce(fmpq.gcd, (c for x, c in counts.items() if x.operator == "log"), fmpq(0))
    exponent = total(number(count / unit) * each for each, count in counts.items())
    power = product(
        _raised(x.arguments[0], c / unit) if x.operator == "log" else exp(number(c / unit) * x)
        for x, c in counts.items()
    )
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
