"""The products of a tile's rows with each other, in blocks whose sums stay in registers."""

import math
from typing import Any

import numpy as np

from ..arrays import Array
from .code import FLOAT, WHOLE, Value, builtin
from .tiles import Tile

Pairs = tuple[tuple[int, int], ...]


class Products:
    """The lower triangle for `count` rows. That of rows i and j is at `places[i, j]` of `size`."""

    def __init__(self, tile: Tile, count: int) -> None:
        self._tile, self._width = tile, tile.processor.register
        # A block needs side² registers for its sums, and side + 1 for its factors.
        side = math.isqrt(tile.processor.registers - 1)
        self._corners: dict[Pairs, list[tuple[int, int]]] = {}
        for top in range(0, count, side):
            height = min(side, count - top)
            square = tuple((i, j) for j in range(side) for i in range(height))
            triangle = tuple((i, j) for i, j in square if j <= i)
            for left in range(0, top + 1, side):
                self._corners.setdefault(square if left < top else triangle, []).append((top, left))
        self.places: Array = np.empty((count, count), np.int32)
        self.size = 0
        for pairs, corners in self._corners.items():
            rows, columns = np.moveaxis(np.array(corners)[:, None] + np.array(pairs), -1, 0)
            starts = self.size + self._room(pairs) * np.arange(len(corners))
            places = starts[:, None] + np.arange(len(pairs))
            self.places[rows, columns] = self.places[columns, rows] = places
            self.size += self._room(pairs) * len(corners)

    def _room(self, pairs: Pairs) -> int:
        return -(-len(pairs) // self._width) * self._width

    def add(self, total: Value, rows: Value, weights: Value | None, length: Value) -> None:
        """Write the code. The rows must be 0 from `length` to the end of its register."""
        code, stride = total.code, self._tile.stride
        for pairs, corners in self._corners.items():
            table = code.table([stride * row for corner in corners for row in corner])
            with code.loop(0, len(corners)) as block:
                left, right = (rows + (table + (2 * block + k)).load(kind=WHOLE) for k in (0, 1))
                sums = self._block(pairs, left, right, weights, length)
                for index, vector in enumerate(self._across(sums)):
                    place = total + (block * self._room(pairs) + index * self._width)
                    place.store(place.load(self._width) + vector)
            total = total + self._room(pairs) * len(corners)

    def _block(
        self, pairs: Pairs, left: Value, right: Value, weights: Value | None, length: Value
    ) -> list[Value]:
        code, width, stride = left.code, self._width, self._tile.stride
        sums = [code.constant(0, FLOAT, width)] * len(pairs)
        with code.loop(0, length, width, sums) as point:
            lefts: Any = {i: (left + point + i * stride).load(width) for i, j in pairs if j == 0}
            if weights is not None:
                weight = (weights + point).load(width)
                lefts = {i: factor * weight for i, factor in lefts.items()}
            rights: dict[int, Value] = {}
            for index, (i, j) in enumerate(pairs):
                if j not in rights:
                    rights[j] = (right + point + j * stride).load(width)
                sums[index] = builtin("fmuladd", lefts[i], rights[j], sums[index])
        return sums

    def _across(self, vectors: list[Value]) -> list[Value]:
        """Vectors whose lanes are, in order, the sums of the lanes of each of these."""
        evens, odds = (range(first, 2 * self._width, 2) for first in (0, 1))
        zero = vectors[0].code.constant(0, FLOAT, self._width)
        for _ in range(self._width.bit_length() - 1):
            pairs = zip(vectors[::2], [*vectors[1::2], zero], strict=False)
            vectors = [x.shuffle(y, evens) + x.shuffle(y, odds) for x, y in pairs]
        return vectors
