"""The identity, zero, transposes and traces. Their laws are those of `normal_form`."""

from collections.abc import Callable

from flint import arb_mat, fmpq, fmpq_mat

from ..derivatives import linear
from ..entries import diagonal_grid
from ..evaluation import Value, identity, is_exact, of_size, sign
from ..operators import REFUSED, Operator
from ..terms import ONE, ZERO, Shape, Term, everywhere, make, same_square, sized


def eye(size: Term) -> Term:
    return make("identity", size)


def trace(a: Term) -> Term:
    return make("trace", a)


def flipped(a: Term) -> Shape:
    return a.columns, a.rows


def matrix_property(
    name: str,
    shape: Callable[..., Shape],
    holds: Callable[..., object],
    of_balls: Callable[..., bool | None],
) -> None:
    """A formula about one matrix. `holds` decides it for exact entries, and `of_balls` may."""

    def value(a: Value) -> bool | None:
        return bool(holds(a)) if is_exact(a) else of_balls(a)

    Operator(name, ("m", "f"), shape, everywhere, REFUSED, REFUSED, value, REFUSED)


def unless_apart(left: Value, right: Value) -> bool | None:
    """False if two matrices of balls surely differ. That they are equal, balls cannot tell."""
    return False if any(map(sign, (left - right).entries())) else None


def _trace(a: Value) -> Value:
    return sum((a[index, index] for index in range(a.nrows())), fmpq(0))


Operator(
    "identity",
    signature=("s", "m"),
    shape=lambda size: sized(size, size),
    domain=everywhere,
    smooth=REFUSED,
    derivative=REFUSED,
    value=lambda size: of_size(identity, size),
    entries=lambda term: diagonal_grid(term, ONE),
)
Operator(
    "zero",
    signature=("ss", "m"),
    shape=sized,
    domain=everywhere,
    smooth=REFUSED,
    derivative=REFUSED,
    value=lambda *sizes: of_size(fmpq_mat, *sizes),
    entries=lambda term: diagonal_grid(term, ZERO),
)
Operator(
    "transpose",
    signature=("m", "m"),
    shape=flipped,
    domain=everywhere,
    smooth=everywhere,
    derivative=linear,
    value=lambda a: a.transpose(),
    entries=lambda term, grid: [list(column) for column in zip(*grid, strict=True)],
)
Operator("trace", ("m", "s"), same_square, everywhere, everywhere, linear, _trace, REFUSED)
matrix_property(
    "symmetric", same_square, lambda a: a == a.transpose(), lambda a: unless_apart(a, a.transpose())
)
matrix_property(
    "orthogonal",
    same_square,
    lambda a: a.transpose() * a == identity(a.ncols()),
    lambda a: unless_apart(a.transpose() * a, arb_mat(identity(a.ncols()))),
)
