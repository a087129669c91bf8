"""A tile holds a few hundred points and the model's results at them, in rows that stay in cache."""

from typing import Any, NamedTuple

from ..arrays import row_stride
from ..compiler.source import Graph
from .code import FLOAT, POINTER, WHOLE, Code, Lacking, Value, alike
from .elementary import FUNCTIONS
from .machine import Native, Processor

LONGEST, MOST_BYTES = 256, 2**21


class Tile(NamedTuple):
    """The rows are the inputs, the weights, and for each output its columns and its residual."""

    processor: Processor
    inputs: int
    outputs: int
    columns: int

    @property
    def height(self) -> int:
        return self.inputs + 1 + self.outputs * (self.columns + 1)

    @property
    def length(self) -> int:
        lanes = self.processor.lanes
        return max(min(LONGEST, MOST_BYTES // (8 * self.height)) // lanes, 1) * lanes

    @property
    def stride(self) -> int:
        return row_stride(self.length)

    @property
    def weights(self) -> int:
        return self.inputs * self.stride

    def row(self, output: int, column: int) -> int:
        return (self.inputs + 1 + output * (self.columns + 1) + column) * self.stride

    @property
    def results(self) -> list[int]:
        return [self.row(*divmod(k, self.columns)) for k in range(self.outputs * self.columns)]


def compile_model(graph: Graph, tile: Tile) -> Native:
    """`model(prepared, tile, count)` fills the results' rows, in whole vectors.

    `prepared` has the values that `graph.handed` names, and then the scales.
    """
    if not graph.is_scalar:
        raise Lacking("a matrix or a range that moves with the input")
    code = Code(tile.processor, [(POINTER, 1), (POINTER, 1), (WHOLE, 1)], FUNCTIONS)
    prepared, start, count = code.arguments
    lanes = tile.processor.lanes
    fixed = {value: index for index, value in enumerate([*graph.handed, *graph.scales])}
    inputs = {value: index * tile.stride for index, value in enumerate(graph.inputs)}
    homes: dict[int, list[tuple[int, int | None]]] = {}
    for index, (value, row) in enumerate(zip(graph.rows, tile.results, strict=True)):
        homes.setdefault(value, []).append((row, graph.scales[index] if graph.scales else None))
    made: dict[int, Value] = {}

    def read(value: int) -> Any:
        # Loading at each use is cheaper than keeping a register, or a place on the stack.
        if value in made:
            return made[value]
        if value in graph.constants:
            return code.constant(graph.constants[value], FLOAT, lanes)
        if value in inputs:
            return (here + inputs[value]).load(lanes)
        return (prepared + fixed[value]).load().spread(lanes)

    def put(value: int) -> None:
        for row, scale in homes.pop(value, []):
            (result,) = alike([read(value)], FLOAT)
            if scale is not None and graph.constants.get(scale) != 1:
                result = result * read(scale)
            (here + row).store(result)

    with code.loop(0, count, lanes) as point:
        here = start + point
        for call in graph.calls:
            made[call.target] = call.function(*map(read, call.operands))
            put(call.target)
        for value in list(homes):
            put(value)
    return code.compile()
