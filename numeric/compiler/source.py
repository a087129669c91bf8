"""Straight-line NumPy code for lowered terms.

The source holds only names made here. Constants and functions reach it through its namespace.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...symbolic.kernel.terms import NAMING, Term
from ..arrays import Array
from ..linear_algebra import pseudoinverse
from . import ranges
from .calls import Call, Lowering
from .exponentials import may_overflow_midway, rescaled, with_rescue, without_complements


class Graph(NamedTuple):
    """The moving part of a program, by the numbers of its values, for another back end."""

    calls: list[Call]
    inputs: Sequence[int]
    constants: dict[int, Any]
    scales: list[int]  # The two lists that `prepare` gives.
    handed: list[int]
    rows: list[int]
    is_scalar: bool


class Program(NamedTuple):
    """`prepare(*fixed)` gives the fixed results, and what `sweep` needs for each chunk.

    `sweep(prepared, moving, rows)` writes the moving results into the first of the `row_count`
    rows, and uses the others as scratch.
    """

    prepare: Callable[..., tuple[list[Array], list[Array]]]
    sweep: Callable[[list[Array], Sequence[Array], Sequence[Array]], None]
    row_count: int
    graph: Graph


def generate(
    inputs: Sequence[Term], outputs: Sequence[Term], cutoff: float | None = None
) -> Callable[..., list[Array]]:
    """A function from the inputs' values, as float64 arrays, to the outputs' values.

    `cutoff` is that of the pseudo-inverse.
    """
    outputs = without_complements(outputs)
    plain = generate_program(inputs, outputs, [], [], cutoff).prepare
    delicate = may_overflow_midway(outputs)

    @cache
    def careful() -> Program:
        return generate_program(inputs, rescaled(outputs), [], [], cutoff)

    return lambda *values: with_rescue(
        lambda: plain(*values), (lambda: careful().prepare(*values)) if delicate else None
    )[0]


def generate_program(
    fixed: Sequence[Term],
    results: Sequence[Term],
    moving: Sequence[Term],
    rows: Sequence[Term],
    cutoff: float | None = None,
) -> Program:
    """Code for `results`, which depend on `fixed` alone, and for `rows`, which may move."""
    lowering = Lowering(fixed, moving, partial(_own_operation, cutoff))
    returned, written = ([lowering.value(term) for term in terms] for terms in (results, rows))
    calls = _needed(lowering.calls, [*returned, *written])
    outer = [call for call in calls if call.target not in lowering.moves]
    inner = [call for call in calls if call.target in lowering.moves]
    used = [*(operand for call in inner for operand in call.operands), *written]
    handed = [
        v for v in dict.fromkeys(used) if v not in lowering.moves and v not in lowering.constants
    ]
    sweep, row_count = _sweep(inner, written)
    inputs = range(len(fixed), len(fixed) + len(moving))
    sources = [
        [
            f"def prepare({_names(range(len(fixed)))}):",
            *_straight(outer, [*returned, *handed]),
            f"return [{_names(returned)}], [{_names(handed)}]",
        ],
        [
            "def sweep(prepared, moving, rows):",
            f"[{_names(handed)}] = prepared",
            f"[{_names(inputs)}] = moving",
            f"[{', '.join(f'r{row}' for row in range(row_count))}] = rows",
            *sweep,
        ],
    ]
    namespace: dict[str, Any] = {f"v{index}": value for index, value in lowering.constants.items()}
    namespace |= {f"f{call.target}": call.function for call in calls} | {"copy": np.copyto}
    exec("\n".join("\n    ".join(lines) for lines in sources), namespace)
    is_scalar = lowering.on_arrays.isdisjoint(call.target for call in inner)
    graph = Graph(inner, inputs, lowering.constants, returned, handed, written, is_scalar)
    return Program(namespace["prepare"], namespace["sweep"], row_count, graph)


def _own_operation(cutoff: float | None, term: Term) -> Callable[..., Array] | None:
    def compiled(inputs: Sequence[Term], body: Term) -> Callable[..., Array]:
        prepare = generate_program(inputs, [body], [], [], cutoff).prepare
        return lambda *values: prepare(*values)[0][0]

    if term.operator in NAMING:
        return ranges.operation(term, compiled)
    return partial(pseudoinverse, cutoff=cutoff) if term.operator == "pseudoinverse" else None


def _names(values: Sequence[int]) -> str:
    return ", ".join(f"v{value}" for value in values)


def _needed(calls: list[Call], results: Sequence[int]) -> list[Call]:
    wanted, kept = set(results), []
    for call in reversed(calls):
        if call.target in wanted:
            wanted.update(call.operands)
            kept.append(call)
    return kept[::-1]


def _expiries(calls: list[Call], kept: Sequence[int]) -> list[list[int]]:
    """For each call, the values made by these calls that it is the last to use."""
    made = {call.target for call in calls} - set(kept)
    last = {value: index for index, call in enumerate(calls) for value in call.operands}
    expiries: list[list[int]] = [[] for _ in calls]
    for value, index in last.items():
        if value in made:
            expiries[index].append(value)
    return expiries


def _straight(calls: list[Call], kept: Sequence[int]) -> list[str]:
    """Each temporary is freed after its last use, so memory follows the graph's width."""
    lines = []
    for call, expired in zip(calls, _expiries(calls, kept), strict=True):
        lines.append(f"v{call.target} = f{call.target}({_names(call.operands)})")
        if expired:
            lines.append(f"del {_names(expired)}")
    return lines


def _writes_floats(function: Callable[..., Array], operands: int) -> bool:
    return isinstance(function, np.ufunc) and "d" * operands + "->d" in function.types


def _sweep(calls: list[Call], written: Sequence[int]) -> tuple[list[str], int]:
    """Results go straight into their rows. The scratch row freed last is the next one used."""
    homes = {value: row for row, value in reversed(list(enumerate(written)))}
    in_place = {f: _writes_floats(f, n) for f, n in {(c.function, len(c.operands)) for c in calls}}
    lines, row_count = [], len(written)
    placed: dict[int, int] = {}
    spare: list[int] = []
    for call, expired in zip(calls, _expiries(calls, written), strict=True):
        spare += [placed[value] for value in expired if value in placed]
        arguments = _names(call.operands)
        if in_place[call.function]:
            if call.target not in homes and not spare:
                spare, row_count = [row_count], row_count + 1
            placed[call.target] = homes[call.target] if call.target in homes else spare.pop()
            arguments += f", out=r{placed[call.target]}"
        lines.append(f"v{call.target} = f{call.target}({arguments})")
        lines += [f"del v{value}" for value in expired if value not in placed]
    for row, value in enumerate(written):
        if placed.get(value) != row:
            lines.append(f"copy(r{row}, v{value})")
    return lines, row_count
