"""Roots and powers."""

from functools import reduce

from flint import arb, fmpq

from ..axioms import Law, axiom, counted_terms, require
from ..derivatives import Slopes, only_the_first
from ..entries import MOST_DETERMINANT, Grid, diagonal_grid, grid_product
from ..errors import Rejected, TooLarge
from ..evaluation import MOST_BITS, MOST_SIZE, Value, alike, identity, is_exact, sign, times
from ..operators import Operator
from ..terms import (
    ONE,
    TRUE,
    ZERO,
    Shape,
    Term,
    all_of,
    any_of,
    at_least,
    equal,
    greater,
    make,
    number,
    product,
    same_square,
    total,
    unequal,
    whole_number,
)
from .elementary import exp, log


def _shape(base: Term, exponent: Term) -> Shape:
    count = whole_number(exponent)
    if count is None or count < 0:
        raise Rejected("the power of a matrix must be a literal whole number")
    return same_square(base)


def _domain(base: Term, exponent: Term) -> Term:
    if exponent.operator != "number":
        real = any_of([at_least(base, 0), make("integer", exponent)])
        return all_of([real, any_of([unequal(base, 0), at_least(exponent, 0)])])
    if whole_number(exponent) is not None:
        return TRUE if exponent.data >= 0 else unequal(base, 0)
    return at_least(base, 0) if exponent.data > 0 else greater(base, 0)


def _derivative(term: Term, slopes: Slopes) -> Term:
    base, exponent = term.arguments
    if term.shape:
        count, slope = int(exponent.data.p), only_the_first(slopes)
        if count > MOST_SIZE:
            raise TooLarge("a derivative is too large")
        return total((base ** (count - 1 - k) * slope * base**k for k in range(count)), 0 * slope)
    if exponent is ZERO:
        return ZERO
    lowered = number(exponent.data - 1) if exponent.operator == "number" else exponent - 1
    partials = exponent * base**lowered, term * log(base)
    return total(part * slope for part, slope in zip(partials, slopes, strict=True) if slope)


def _value(base: Value, exponent: Value) -> Value:
    if hasattr(base, "nrows"):
        one, base = alike([identity(base.nrows()), base])
        fits = is_exact(exponent) and exponent <= MOST_SIZE
        return reduce(times, [base] * int(exponent.p), one) if fits else None
    side = sign(base)
    if isinstance(exponent, fmpq):
        whole = exponent.q == 1
        if (exponent < 0 and not side) or (not whole and side not in (0, 1)):
            return None
        if isinstance(base, fmpq) and max(abs(exponent.p), exponent.q) < MOST_BITS:
            degree, power = int(exponent.q), int(exponent.p)
            root = base if whole else fmpq(base.p.root(degree), base.q.root(degree))
            small = root.height_bits() * max(abs(power), degree) < MOST_BITS
            if small and root**degree == base:
                return root**power
        if whole and side is None:  # Arb's own power is not finite on a ball around 0.
            if exponent == 0:
                return fmpq(1)
            bound = (abs(base).upper() ** exponent.p).upper()
            return bound.union(-bound if exponent.p % 2 else arb(0))
        if whole:
            return arb(base) ** exponent.p
    if side == 0 and exponent > 0:
        return fmpq(0)
    return arb(base) ** arb(exponent) if side == 1 else None


def _entries(term: Term, grid: Grid) -> Grid | None:
    count, one = int(term.arguments[1].data.p), diagonal_grid(term, ONE)
    return reduce(grid_product, [grid] * count, one) if count <= MOST_DETERMINANT else None


def _smooth(base: Term, exponent: Term) -> Term:
    return greater(base, 0) if whole_number(exponent) is None else TRUE


Operator("power", ("[sm]s", "*"), _shape, _domain, _smooth, _derivative, _value, _entries)


def _root(x: Term, degree: Term) -> Term:
    require((whole_number(degree) or 0) > 1)
    return x ** number(1 / degree.data)


@axiom("ss")
def root(x: Term, q: Term) -> Law:
    """For x ≥ 0, the q-th root of x is non-negative, and its q-th power is x."""
    return Law([at_least(x, 0)], make("and", at_least(_root(x, q), 0), equal(_root(x, q) ** q, x)))


@axiom("sss")
def root_unique(x: Term, q: Term, c: Term) -> Law:
    """If c ≥ 0 and its q-th power is x, then c is the q-th root of x."""
    return Law([at_least(c, 0), equal(c**q, x)], equal(_root(x, q), c))


@axiom("ss")
def rational_power(x: Term, exponent: Term) -> Law:
    """For x ≥ 0, x^(p/q) is the p-th power of the q-th root of x."""
    require(exponent.operator == "number")
    p, q = number(exponent.data.p), number(exponent.data.q)
    return Law([at_least(x, 0)], equal(x**exponent, _root(x, q) ** p))


@axiom("ss")
def real_power(x: Term, y: Term) -> Law:
    """For x > 0, x^y = exp(y·log x)."""
    return Law([greater(x, 0)], equal(x**y, exp(y * log(x))))


@axiom("ss")
def power_of_zero(x: Term, y: Term) -> Law:
    """If x = 0 and y > 0, then x^y = 0."""
    return Law([equal(x, 0), greater(y, 0)], equal(x**y, 0))


@axiom("s(ss)+")
def power_sum(x: Term, *terms: Term) -> Law:
    """For whole numbers kᵢ, nᵢ ≥ 0, x^(Σ nᵢkᵢ) = Π (x^kᵢ)^nᵢ."""
    pairs = counted_terms(terms)
    require(all(n.data >= 0 for _, n in pairs))
    premises = [fact for k, _ in pairs for fact in (make("integer", k), at_least(k, 0))]
    powers = product((x**k) ** n for k, n in pairs)
    return Law(premises, equal(x ** total(n * k for k, n in pairs), powers))
