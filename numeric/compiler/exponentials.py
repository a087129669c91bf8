"""Terms rewritten so that no exponential overflows on its way to a moderate result.

Each term is held as mantissa·exp(shift). A product adds the shifts, a sum keeps the largest, and a
logarithm takes it out. So sigmoid, softplus, softmax and log-sum-exp stay finite however they are
typed, and so do their derivatives. It is slower, and is used once the plain form has overflowed.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ...symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    equal,
    fold,
    greater,
    make,
    number,
    product,
    rebuild,
    subterms,
    total,
    written_as_defined,
)
from ...symbolic.kernel.theories.elementary import exp, log
from .ranges import LOWEST, largest

Result = TypeVar("Result")
_EXPONENTIALS = ("exp", "cosh", "sinh", "sigmoid", "determinant")  # The last, in its size.
_LOWEST = number(LOWEST)


class _Scaled(NamedTuple):
    mantissa: Term
    shift: Term = ZERO

    @property
    def value(self) -> Term:
        if self.shift is ZERO:
            return self.mantissa
        return _unless_zero(self.mantissa, self.mantissa * exp(self.shift), ZERO)


def may_overflow_midway(roots: Sequence[Term]) -> bool:
    """Whether an exponential is divided by, or stands under a root or a function.

    A product over a range is like that too: its later factors may make up for the earlier ones.
    """
    grows: set[Term] = set()
    for term in subterms(*roots):
        if term.operator == "product":
            return True
        inherits = term.sort == "s" and not grows.isdisjoint(term.arguments)
        exponent = term.arguments[1] if term.operator == "power" and not term.shape else ONE
        if term.operator in ("add", "multiply", "power", "if") and exponent.operator == "number":
            if inherits and exponent.data < 1:
                return True
        elif inherits:
            return True
        if inherits or term.operator in _EXPONENTIALS or exponent.operator != "number":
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


def _tidy(term: Term, arguments: list[Term]) -> Term:
    term = rebuild(term, arguments)
    if term.operator == "sinh":
        return make("tanh", *arguments) * written_as_defined(make("cosh", *arguments))
    return written_as_defined(term) if term.operator in ("cosh", "sigmoid") else term


def without_complements(roots: Sequence[Term]) -> list[Term]:
    """1 − sigmoid(z) and 1 ± tanh(z) as sigmoids, where a logarithm or a power takes them.

    As differences they are lost to rounding long before they are 0.
    """
    takers = [term for term in subterms(*roots) if term.operator in ("log", "power")]
    delicate = {term.arguments[0] for term in takers}
    delicate |= {
        part for term in delicate if term.operator == "multiply" for part in term.arguments
    }

    def visit(term: Term, arguments: list[Term]) -> Term:
        if term in delicate and term.operator == "add" and len(arguments) == 2 and not term.shape:
            return _complement(*arguments) or rebuild(term, arguments)
        return rebuild(term, arguments)

    memo: dict[Term, Term] = {}
    return [fold(root, visit, memo) for root in roots] if delicate else list(roots)


def _factors(term: Term) -> list[Term]:
    """Through two levels, which is as far as a minus sign puts them."""
    factors = [term]
    for _ in range(2):
        factors = [x for f in factors for x in (f.arguments if f.operator == "multiply" else [f])]
    return factors


def _complement(*summands: Term) -> Term | None:
    """c − c·a/(a + b) as c·b/(a + b), and c ± c·tanh(z) as 2c/(1 + exp(∓2z))."""
    constant, fraction = sorted(summands, key=lambda term: term.operator != "number")
    factors = _factors(fraction)
    if constant.operator == "number" and factors[-1].operator == "tanh":
        for side in (1, -1):
            if product(factors[:-1]) is number(side * constant.data):
                return 2 * constant / (1 + exp(-2 * side * factors[-1].arguments[0]))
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


def _against(mantissa: Term, shift: Term, top: Term) -> Term:
    """The mantissa at the shift `top`. The `if` keeps an infinite input from giving ∞ − ∞."""
    return mantissa * exp(make("if", equal(shift, top), ZERO, shift - top))


def _scale(term: Term, parts: list[_Scaled]) -> _Scaled:
    operator = term.operator
    if operator == "exp":
        return _Scaled(ONE, parts[0].value)
    if operator == "determinant":  # `calls` finds both parts without forming it.
        whole = rebuild(term, [parts[0].value])
        return _Scaled(make("sign", whole), log(make("abs", whole)))
    if operator == "product":
        (factor, shift), limits = parts[0], [part.value for part in parts[1:]]
        size = _unless_zero(factor, log(make("abs", factor)) + shift, ZERO)
        return _Scaled(make("product", make("sign", factor), *limits), make("sum", size, *limits))
    if operator == "power" and not term.shape and term.arguments[1].operator != "number":
        (base, shift), exponent = parts[0], parts[1].value
        positive = greater(base, 0)
        mantissa = make("if", positive, ONE, base**exponent)
        return _Scaled(mantissa, exponent * (make("if", positive, log(base), ZERO) + shift))
    if not term.shape and any(part.shift is not ZERO for part in parts):
        first = parts[0]
        if operator == "multiply":
            shifts = [part.shift for part in parts if part.shift is not ZERO]
            return _Scaled(product(part.mantissa for part in parts), total(shifts))
        if operator == "power":
            return _Scaled(first.mantissa ** term.arguments[1], term.arguments[1] * first.shift)
        if operator == "if":
            return _Scaled(
                *(make("if", first.value, *pair) for pair in zip(*parts[1:], strict=True))
            )
        if operator == "abs":
            return _Scaled(make("abs", first.mantissa), first.shift)
        if operator == "log":
            return _Scaled(log(first.mantissa) + first.shift)
        if operator == "sum":
            limits = [part.value for part in parts[1:]]
            shift = _unless_zero(first.mantissa, first.shift, _LOWEST)
            top = largest(shift, *limits)
            return _Scaled(make("sum", _against(first.mantissa, shift, top), *limits), top)
        if operator == "add":
            # A summand that is 0 must not set the scale.
            shifts = [_unless_zero(part.mantissa, part.shift, _LOWEST) for part in parts]
            top = make("max", *shifts)
            pairs = zip(parts, shifts, strict=True)
            return _Scaled(total(_against(x.mantissa, shift, top) for x, shift in pairs), top)
    return _Scaled(rebuild(term, [part.value for part in parts]))
