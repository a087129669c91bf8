"""Whole numbers, and rounding to them."""

from flint import fmpq

from ..axioms import Law, axiom, require
from ..derivatives import by_slope
from ..evaluation import Value
from ..operators import REFUSED, Definition, Operator
from ..terms import ZERO, Term, at_least, everywhere, greater, make, shapeless


def _between_integers(x: Term) -> Term:
    return greater(x, make("floor", x))


def _floor(x: Value) -> Value:
    return fmpq(x.floor()) if isinstance(x, fmpq) else x.floor()


def _is_integer(x: Value) -> bool | None:
    return bool(x.q == 1) if isinstance(x, fmpq) else None if x.contains_integer() else False


_FLAT = by_slope(lambda x: ZERO)
Operator("floor", ("s", "s"), shapeless, everywhere, _between_integers, _FLAT, _floor, REFUSED)
Operator(
    "integer", ("s", "f"), shapeless, everywhere, _between_integers, REFUSED, _is_integer, REFUSED
)
Definition("ceiling", ("s", "s"), lambda x: -make("floor", -x))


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
