"""Whole numbers, and rounding to them."""

from ..axioms import Law, axiom, require
from ..terms import Term, at_least, greater, make


@axiom("s")
def floor_bounds(x: Term) -> Law:
    """⌊x⌋ is an integer, and ⌊x⌋ ≤ x < ⌊x⌋ + 1."""
    floor = make("floor", x)
    return Law([], make("and", make("integer", floor), at_least(x, floor), greater(floor + 1, x)))


@axiom("s")
def integer_gap(n: Term) -> Law:
    """A positive integer is at least 1."""
    return Law([make("integer", n), greater(n, 0)], at_least(n, 1))


@axiom("s")
def integer_closed(value: Term) -> Law:
    """Sums and products of integers are integers."""
    require(value.operator in ("add", "multiply"))
    return Law([make("integer", part) for part in value.arguments], make("integer", value))
