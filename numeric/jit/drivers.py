"""Machine code that takes batches of points through a model, a tile at a time.

It depends on the sizes alone, so models share it. It trusts its pointers: `Driver.run` checks them.
"""

import ctypes
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ..arrays import Array, aligned_rows
from .code import FLOAT, POINTER, WHOLE, Code, Value
from .machine import Native
from .products import Products
from .tiles import Tile

Job = Literal["table", "metric", "weights", "residual"]
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6, *[ctypes.c_int64] * 3)


class Driver:
    """The job "table" copies the results out. The others add up their products.

    "weights" and "residual" name what they read beside the points. A residual is one more row.
    """

    def __init__(self, tile: Tile, job: Job) -> None:
        self._tile = tile
        residuals = [tile.row(output, tile.columns) for output in range(tile.outputs)]
        self._extras = {"weights": [tile.weights], "residual": residuals}.get(job, [])
        count = 0 if job == "table" else tile.columns + (job == "residual")
        self.products, self._job = Products(tile, count), job
        self._native = self._write().compile()
        self._function = _SIGNATURE(self._native.address)

    def _write(self) -> Code:
        tile = self._tile
        code = Code(tile.processor, [(POINTER, 1)] * 6 + [(WHOLE, 1)] * 3)
        model, prepared, x, extra, rows, result, entries, count, fixed = code.arguments
        inputs = [index * tile.stride for index in range(tile.inputs)]
        with code.loop(0, entries) as entry, code.loop(0, count, tile.length) as start:
            first, length = entry * count + start, np.minimum(count - start, tile.length)
            end = (length + (tile.processor.lanes - 1)) & -tile.processor.lanes
            _transpose(x, first, length, rows, inputs, inwards=True)
            # The last point fills the last vector, since another could overflow where none does.
            with code.loop(length, end) as point:
                for row in inputs:
                    (rows + point + row).store((rows + length + (row - 1)).load())
            code.write(f"call {{}} {model.name}({prepared + entry * fixed}, {rows}, {length})")
            if self._job == "table":
                _transpose(result, first, length, rows, tile.results, inwards=False)
            else:
                _transpose(extra, first, length, rows, self._extras, inwards=True)
                self._add_up(result + entry * self.products.size, rows, length, end)
        return code

    def _add_up(self, total: Value, rows: Value, length: Any, end: Value) -> None:
        tile, code = self._tile, rows.code
        with (
            code.loop(length, end) as point,
            code.loop(tile.weights, tile.height * tile.stride, tile.stride) as row,
        ):
            (rows + point + row).store(code.constant(0, FLOAT))
        weights = rows + tile.weights if self._job == "weights" else None
        step = tile.row(1, 0) - tile.row(0, 0)
        with code.loop(tile.row(0, 0), tile.row(tile.outputs, 0), step) as row:
            self.products.add(total, rows + row, weights, length)

    def run(self, model: Native, prepared: Array, x: Array, extra: Array, result: Array) -> None:
        """`x` is (entries, points, inputs). `result` is filled for a table, and else added to."""
        tile, (entries, count, _) = self._tile, x.shape
        is_table = self._job == "table"
        shapes = [
            (entries, prepared.shape[1]),
            (entries, count, tile.inputs),
            (entries, count, len(self._extras)),
            (entries, count, tile.outputs * tile.columns)
            if is_table
            else (entries, self.products.size),
        ]
        for array, shape in zip((prepared, x, extra, result), shapes, strict=True):
            is_packed = array.flags.c_contiguous and array.flags.aligned
            if array.shape != shape or array.dtype != np.float64 or not is_packed:
                raise ValueError(f"the loop needs packed float64 of shape {shape}")
        rows = aligned_rows(tile.height, tile.length)
        pointers = [array.ctypes.data for array in (prepared, x, extra, rows, result)]

        def call(_: Any) -> None:
            self._function(model.address, *pointers, entries, count, prepared.shape[1])

        # NumPy reads the processor's flags after a ufunc, so `np.errstate` holds for the loop too.
        np.frompyfunc(call, 1, 1)(None)


driver = lru_cache(maxsize=64)(Driver)


def _transpose(
    array: Value, first: Value, length: Any, rows: Value, places: Sequence[int], inwards: bool
) -> None:
    """Copy between an array's points, from `first` on, and the rows at `places`."""
    code, start = array.code, array + first * len(places)

    def copy(low: Any, high: Any, width: int) -> None:
        with code.loop(low, high, width) as point:
            outer, inner = start + point * len(places), rows + point
            for column, place in enumerate(places):
                source, target = (outer + column, inner + place)[:: 1 if inwards else -1]
                target.store(source.load(width))

    lanes = code.processor.lanes
    if len(places) == 1:
        copy(0, length & -lanes, lanes)
        copy(length & -lanes, length, 1)
    elif places:
        copy(0, length, 1)
