"""A term as a sum of products, as it was typed: a square or a norm stays one factor."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...kernel.terms import Term, number, product, total, whole_number, zero_like
from ..base.values import cached_subterms

Factors = tuple[Term, ...]
MOST_SUMMANDS = 64
MOST_POWER = 4


def mentions(term: Term, index: Term) -> bool:
    return index in cached_subterms(term)


def summands(term: Term) -> list[Factors]:
    if term.operator == "add":
        return [factors for part in term.arguments for factors in summands(part)]
    if term.operator == "zero" or whole_number(term) == 0:
        return []
    if term.operator == "power" and -MOST_POWER <= (whole_number(term.arguments[1]) or 0) < 0:
        base, count = term.arguments[0], -int(term.arguments[1].data)
        parts = base.arguments if base.operator == "multiply" else (base,)
        return [tuple(map(reciprocal, parts)) * count]
    if term.operator != "multiply":
        return [(term,)]
    found: list[Factors] = [()]
    for part in term.arguments:
        found = [(*left, *right) for left in found for right in summands(part)]
        if len(found) > MOST_SUMMANDS:
            return [(term,)]
    return found


def joined(parts: Iterable[Sequence[Term]], like: Term) -> Term:
    return total(map(product, parts), zero_like(like))


def is_reciprocal(factor: Term) -> bool:
    exponent = factor.arguments[1] if factor.operator == "power" else factor
    return factor.operator == "power" and exponent.operator == "number" and exponent.data < 0


def reciprocal(factor: Term) -> Term:
    if factor.operator != "power" or factor.arguments[1].operator != "number":
        return factor**-1
    base, exponent = factor.arguments
    return base if exponent.data == -1 else base ** number(-exponent.data)


def times(weight: Factors, factors: Factors) -> Factors:
    """The product, in which a factor cancels its reciprocal."""
    result = list(factors)
    for each in weight:
        if (inverse := reciprocal(each)) in result:
            result.remove(inverse)
        else:
            result.insert(0, each)
    return tuple(result)


def denominator(parts: Sequence[Factors], index: Term) -> Factors:
    """What clears the denominators that move with the index."""
    weight: Factors = ()
    for factors in parts:
        left = times(weight, factors)
        weight += tuple(reciprocal(x) for x in left if is_reciprocal(x) and mentions(x, index))
    return weight
