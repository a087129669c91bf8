"""Random exact values, leaning towards the places where claims fail."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat

from ...kernel.evaluation import identity

_ENTRIES = ((0, 1), (0, 0, 0, 1), (-1, 0, 0, 1), (-1, 0, 1, 2), (-3, -2, -1, 0, 1, 2, 3))
_EXPONENTS = (1, 2, 3, 4, 6, 9, 12, 20, 30, 50, 100, 300, 500, 1000, 5000)


def scalar(random: Random, constants: Sequence[Any], wildness: float) -> Any:
    """Small and simple at `wildness` 0; also huge, tiny or near a constant as it nears 1."""
    sign, roll = random.choice((1, 1, -1)), random.random()
    if roll >= wildness:
        return sign * fmpq(
            random.choice((0, 1, 1, 2, 2, 3, 4, 5, 7)), random.choice((1, 1, 1, 2, 3, 4))
        )
    kind = random.randrange(5 if constants else 3)
    if kind == 0:
        return sign * fmpq(random.randrange(1, 100), random.choice((1, 10, 10, 100, 100)))
    if kind <= 2:
        exponent = random.choice(_EXPONENTS[: random.choice((4, 8, len(_EXPONENTS)))])
        return (
            sign * random.choice((1, 1, 2, 5)) * fmpq(10) ** (exponent if kind == 1 else -exponent)
        )
    base = sign * random.choice(constants) ** random.choice((1, 1, 1, -1, 2))
    nudge = random.choice((0, 0, 1, fmpq(1, 10), fmpq(1, 1000), fmpq(1, 10**9), base / 2, 9 * base))
    return base + random.choice((1, -1)) * nudge


def _plain(random: Random, rows: int, columns: int) -> Any:
    pool = random.choice(_ENTRIES)
    return fmpq_mat(rows, columns, [random.choice(pool) for _ in range(rows * columns)])


def _masked(random: Random, size: int, offsets: Collection[int]) -> Any:
    """Non-zero only on these diagonals."""
    pool = random.choice(((1,), (1, 1, 0), (1, 2, -1, 0), (1, 2, 3, 4, 9)))
    cells = range(size)
    return fmpq_mat([[random.choice(pool) * (j - i in offsets) for j in cells] for i in cells])


def _orthogonal(random: Random, size: int) -> Any:
    order, signs = random.sample(range(size), size), random.choice(((1,), (1, -1)))
    shuffle = fmpq_mat([[random.choice(signs) * (j == i) for j in range(size)] for i in order])
    if random.random() < 0.5:
        return shuffle
    square = _plain(random, size, size)
    skew = square - square.transpose()
    return shuffle * (identity(size) - skew) * (identity(size) + skew).inv()


def _semidefinite(random: Random, size: int, definite: bool) -> Any:
    factor = _plain(random, size if definite else random.randint(1, size), size)
    gram = factor.transpose() * factor
    return gram + identity(size) if definite and gram.det() == 0 else gram


def _projector(random: Random, size: int) -> Any:
    tall = _plain(random, size, random.randint(1, size))
    wide = random.choice((tall.transpose(), _plain(random, tall.ncols(), size)))
    return tall * (wide * tall).inv() * wide if (wide * tall).det() else _masked(random, size, [0])


def matrix(random: Random, rows: int, columns: int, properties: Collection[str]) -> Any:
    """A matrix that is likely to have these properties, and is often degenerate otherwise."""
    if "orthogonal" in properties:
        return _orthogonal(random, rows)
    scale = random.choice((1, 1, 1, 1, 1, 1, fmpq(1, 2), fmpq(1, 10), 3))
    if "positive_definite" in properties or "positive_semidefinite" in properties:
        if random.random() < 0.1 and "positive_definite" not in properties:
            return _projector(random, rows)
        return scale * _semidefinite(random, rows, "positive_definite" in properties)
    for _ in range(5):
        value = scale * _unconstrained(random, rows, columns)
        if "symmetric" in properties and value != value.transpose():
            value += value.transpose()
        if not set(properties) - {"symmetric"} or value.rank() == min(rows, columns):
            break
    return value


def factor(random: Random, rows: int, columns: int) -> Any:
    """Of full rank, and with small entries: a long product of these does not vanish."""
    size, value = min(rows, columns), fmpq_mat(rows, columns)
    for row, column in enumerate(random.sample(range(size), size)):
        value[row, column] = random.choice((1, 1, 1, -1, 2))
    shear = _masked(random, max(rows, columns), [random.choice((1, -1))])
    return value + (shear * value if rows >= columns else value * shear)


def _unconstrained(random: Random, rows: int, columns: int) -> Any:
    kind = random.randrange(16)
    if kind == 0:
        inner = random.randint(1, max(1, min(rows, columns) - 1))
        return _plain(random, rows, inner) * _plain(random, inner, columns)
    if kind == 1:
        return (
            fmpq_mat(_orthogonal(random, max(rows, columns)).tolist()[:rows])
            * fmpq_mat(identity(max(rows, columns)).tolist()[:columns]).transpose()
        )
    if rows != columns or kind > 7:
        return _plain(random, rows, columns)
    if kind <= 4:
        return _masked(random, rows, ([0], [1], range(1, rows))[kind - 2])
    if kind == 5:
        return _projector(random, rows)
    if kind == 6:
        return identity(rows) - 2 * _projector(random, rows)
    return _semidefinite(random, rows, False)
