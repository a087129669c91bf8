"""Terms rewritten so that no exponential overflows on its way to a moderate result.

Each term is held as mantissa·exp(shift). A product adds the shifts, a sum keeps the largest, and a
logarithm takes it out. So sigmoid, softplus, softmax and log-sum-exp stay finite however they are
typed, and so do their derivatives. It is slower, and is used once the plain form has overflowed.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..symbolic.kernel.functions import DEFINITIONS, exp, log
from ..symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    equal,
    fold,
    make,
    number,
    product,
    rebuild,
    subterms,
    total,
)

Result = TypeVar("Result")
_EXPONENTIALS = ("exp", "cosh", "sinh", "sigmoid")
_LOWEST = number(-(10**300))


class _Scaled(NamedTuple):
    mantissa: Term
    shift: Term = ZERO

    @property
    def value(self) -> Term:
        if self.shift is ZERO:
            return self.mantissa
        return _unless_zero(self.mantissa, self.mantissa * exp(self.shift), ZERO)


def may_overflow_midway(roots: Sequence[Term]) -> bool:
    """Whether an exponential is divided by, or stands under a root or a logarithm."""
    grows: set[Term] = set()
    for term in subterms(*roots):
        inherits = not term.shape and not grows.isdisjoint(term.arguments)
        if inherits and term.operator in ("log", "power"):
            last = term.arguments[-1]
            if term.operator == "log" or last.operator != "number" or last.data < 1:
                return True
        passes = inherits and term.operator in ("add", "multiply", "power")
        if passes or term.operator in _EXPONENTIALS or _is_exponential_power(term):
            grows.add(term)
    return False


def with_rescue(plain: Callable[[], Result], careful: Callable[[], Result] | None) -> Result:
    """The plain result, unless a float overflowed or vanished on the way to it."""
    if careful is not None:
        try:
            with np.errstate(all="raise"):
                return plain()
        except FloatingPointError:
            plain = careful
    # Branches that a Piecewise does not take may overflow or be undefined.
    with np.errstate(all="ignore"):
        return plain()


def rescaled(roots: Sequence[Term]) -> list[Term]:
    """Terms with the same values."""
    tidied: dict[Term, Term] = {}
    memo: dict[Term, _Scaled] = {}
    return [fold(fold(root, _tidy, tidied), _scale, memo).value for root in roots]


def _is_exponential_power(term: Term) -> bool:
    if term.operator != "power" or term.arguments[1].operator == "number":
        return False
    return term.arguments[0].operator == "number" and bool(term.arguments[0].data > 0)


def _tidy(term: Term, arguments: list[Term]) -> Term:
    term = rebuild(term, arguments)
    if term.operator in ("cosh", "sigmoid"):
        return DEFINITIONS[term.operator](*arguments)
    if term.operator == "sinh":
        return make("tanh", *arguments) * DEFINITIONS["cosh"](*arguments)
    if _is_exponential_power(term):
        return exp(arguments[1] * log(arguments[0]))
    return term


def without_complements(roots: Sequence[Term]) -> list[Term]:
    """1 − sigmoid(z) as sigmoid(−z), since the first is lost to rounding long before it is 0."""

    def visit(term: Term, arguments: list[Term]) -> Term:
        is_sum = term.operator == "add" and not term.shape
        return (is_sum and _complement(arguments)) or rebuild(term, arguments)

    memo: dict[Term, Term] = {}
    return [fold(root, visit, memo) for root in roots]


def _factors(term: Term) -> list[Term]:
    """Through two levels, which is as far as a minus sign puts them."""
    factors = [term]
    for _ in range(2):
        factors = [x for f in factors for x in (f.arguments if f.operator == "multiply" else [f])]
    return factors


def _complement(summands: list[Term]) -> Term | None:
    """c − c·a/(a + b) as c·b/(a + b)."""
    if len(summands) != 2:
        return None
    constant, fraction = sorted(summands, key=lambda term: term.operator != "number")
    factors = _factors(fraction)
    below = next((x for x in factors if x.arguments[1:] == (-ONE,) and x.operator == "power"), None)
    if constant.operator != "number" or below is None or -constant not in factors:
        return None
    factors.remove(below)
    factors.remove(-constant)
    parts = list(below.arguments[0].arguments) if below.arguments[0].operator == "add" else []
    for part in parts:
        if Counter(_factors(part)) | Counter([ONE]) == Counter(factors) | Counter([ONE]):
            parts.remove(part)
            return constant * total(parts) * below
    return None


def _unless_zero(mantissa: Term, value: Term, otherwise: Term) -> Term:
    if mantissa.operator == "number":
        return otherwise if mantissa is ZERO else value
    return make("if", equal(mantissa, 0), otherwise, value)


def _scale(term: Term, parts: list[_Scaled]) -> _Scaled:
    operator = term.operator
    if operator == "exp":
        return _Scaled(ONE, parts[0].value)
    if not term.shape and any(part.shift is not ZERO for part in parts):
        first = parts[0]
        if operator == "multiply":
            shifts = [part.shift for part in parts if part.shift is not ZERO]
            return _Scaled(product(part.mantissa for part in parts), total(shifts))
        if operator == "power":
            exponent = parts[1].value
            shift = ZERO if first.shift is ZERO else exponent * first.shift
            return _Scaled(first.mantissa**exponent, shift)
        if operator == "abs":
            return _Scaled(make("abs", first.mantissa), first.shift)
        if operator == "log":
            return _Scaled(log(first.mantissa) + first.shift)
        if operator == "add":
            # A summand that is 0 must not set the scale.
            shifts = [_unless_zero(part.mantissa, part.shift, _LOWEST) for part in parts]
            top = make("max", *shifts)
            pairs = zip(parts, shifts, strict=True)
            return _Scaled(total(part.mantissa * exp(shift - top) for part, shift in pairs), top)
    return _Scaled(rebuild(term, [part.value for part in parts]))
