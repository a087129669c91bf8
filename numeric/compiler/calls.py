"""Terms as a list of NumPy calls, each made once, and marked if it moves with the input."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ...symbolic.kernel.terms import NAMING, VARIABLES, Term, fold, number, whole_number
from .. import linear_algebra, structure
from ..arrays import Array, to_float
from ..operators import Unsupported
from ..special_functions import floats_of
from .ranges import operands_of

_MINUS_ONE = number(-1)
_HIGHEST_POWER = 16  # To multiply out. Each factor may add a unit in the last place.
_WRITTEN_OUT: dict[str, Callable[..., Array]] = {
    "add": lambda *matrices: reduce(np.add, matrices),
    **{"if": np.where, "equal": np.equal, "unequal": np.not_equal, "not": np.logical_not},
    **{"greater": np.greater, "greater_equal": np.greater_equal},
    "and": lambda *values: reduce(np.logical_and, values, np.True_),
    "or": lambda *values: reduce(np.logical_or, values, np.False_),
}


class Call(NamedTuple):
    """Values are numbered, and `target` is the one that this call makes."""

    target: int
    function: Callable[..., Array]
    operands: tuple[int, ...]


class Lowering:
    """The values 0, 1, ... are the fixed inputs, then the moving ones.

    `own` gives the function for a binder, and may give one in place of an operator's row.
    """

    def __init__(
        self,
        fixed: Sequence[Term],
        moving: Sequence[Term],
        own: Callable[[Term], Callable[..., Array] | None],
    ) -> None:
        self._own = own
        self._values = {term: index for index, term in enumerate([*fixed, *moving])}
        self._count = len(self._values)
        self._made: dict[Hashable, int] = {}
        self.moves = set(range(len(fixed), self._count))
        self.on_arrays: set[int] = set()  # Values whose calls see a matrix or a range.
        self.constants: dict[int, Any] = {}
        self.calls: list[Call] = []

    def value(self, root: Term) -> int:
        return fold(root, self._lower, self._values, _children)

    def _new(self, key: Hashable) -> int:
        self._made[key], self._count = self._count, self._count + 1
        return self._made[key]

    def _constant(self, value: Any) -> int:
        if repr(value) not in self._made:
            self.constants[self._new(repr(value))] = np.float64(value)
        return self._made[repr(value)]

    def _call(self, function: Callable[..., Array], *operands: int) -> int:
        if function in (np.add, np.multiply):
            operands = tuple(sorted(operands))
        if (function, operands) not in self._made:
            self.calls.append(Call(self._new((function, operands)), function, operands))
            if not self.moves.isdisjoint(operands):
                self.moves.add(self.calls[-1].target)
        return self._made[function, operands]

    def _chain(self, function: Callable[..., Array], operands: Sequence[int]) -> int:
        """Those that stay fixed come first, so that they are combined outside the loop."""
        ordered = sorted(operands, key=self.moves.__contains__)
        return reduce(partial(self._call, function), ordered)

    def _lower(self, term: Term, operands: list[int]) -> int:
        operator = term.operator
        if operator in VARIABLES:
            raise Unsupported(f"the symbol {term.data!r} is free: add it to the arguments")
        if operator == "number":
            return self._constant(to_float(term.data))
        if operator == "pi":
            return self._constant(np.pi)
        if operator == "add" and not term.shape:
            return self._sum(term, operands)
        if operator == "multiply" and not term.shape:
            return self._chain(np.multiply, operands)
        if operator == "power" and not term.shape and term.arguments[1].operator == "number":
            return self._power(operands[0], operands[1], term.arguments[1].data)
        value = self._call(self._own(term) or _operation(term), *operands)
        if operator in NAMING or any(part.shape for part in (term, *_children(term))):
            self.on_arrays.add(value)
        return value

    def _sum(self, term: Term, operands: list[int]) -> int:
        added, taken = [], []
        for argument, operand in zip(term.arguments, operands, strict=True):
            factors = argument.arguments if argument.operator == "multiply" else ()
            if len(factors) == 2 and factors[0] is _MINUS_ONE and operand in self.moves:
                taken.append(self._values[factors[1]])
            else:
                added.append(operand)
        start = self._chain(np.add, added or [self._constant(0.0)])
        return reduce(partial(self._call, np.subtract), taken, start)

    def _power(self, base: int, exponent: int, value: Any) -> int:
        """Small powers by multiplying, which is many times quicker than `np.power`."""
        size = abs(value)
        if not 0 < size <= _HIGHEST_POWER or (2 * size).q != 1:
            return self._call(np.power, base, exponent)
        factors = [] if size.q == 1 else [self._call(np.sqrt, base)]
        if factors and size > 1 and size.floor() % 2 == 0:  # √−0 is −0, and no factor undoes that.
            factors = [self._call(np.abs, *factors)]
        for bit in reversed(f"{int(size.floor()):b}"):
            factors += [base] if bit == "1" else []
            base = self._call(np.square, base)
        result = reduce(partial(self._call, np.multiply), factors)
        return result if value > 0 else self._call(np.divide, self._constant(1.0), result)


def _children(term: Term) -> Sequence[Term]:
    if term.operator in NAMING:
        return operands_of(term)
    if matrix := _under_a_determinant(term):
        return [matrix]
    if term.operator == "multiply" and term.shape:
        return [_as_diagonal(factor)[0] for factor in term.arguments]
    return () if term.operator == "matrix_variable" else term.arguments


def _under_a_determinant(term: Term) -> Term | None:
    """The matrix A, if the term is sign(det A) or log|det A|."""
    if term.operator == "log" and term.arguments[0].operator == "abs":
        term = term.arguments[0]
    elif term.operator != "sign":
        return None
    (inner,) = term.arguments
    return inner.arguments[0] if inner.operator == "determinant" else None


def _as_diagonal(factor: Term) -> tuple[Term, int | None]:
    """The column v and the count k, if the factor is diag(v)ᵏ. Else the factor and None."""
    inner, count = factor, 1
    while inner.shape and inner.operator in ("transpose", "power", "power_of"):
        exponent = 1 if inner.operator == "transpose" else whole_number(inner.arguments[1])
        if exponent is None or exponent < 1:
            break
        inner, count = inner.arguments[0], count * exponent
    return (inner.arguments[0], count) if inner.operator == "diagonal_matrix" else (factor, None)


def _operation(term: Term) -> Callable[..., Array]:
    operator = term.operator
    if operator == "multiply":
        return partial(_multiply, [(x.sort, _as_diagonal(x)[1]) for x in term.arguments])
    if _under_a_determinant(term):
        part = 0 if operator == "sign" else 1
        return partial(linear_algebra.where_finite, lambda x: np.linalg.slogdet(x)[part])
    if operator == "matrix":
        return partial(linear_algebra.assemble, term.data)
    if operator == "entry":
        return lambda matrices: matrices[(..., *term.data)]
    if operator == "power" and term.sort == "m":
        return lambda matrices, count: np.linalg.matrix_power(matrices, int(count))
    if operator in ("equal", "unequal") and term.arguments[0].sort == "m":
        gather = np.all if operator == "equal" else np.any
        return lambda left, right: gather(_WRITTEN_OUT[operator](left, right), axis=(-2, -1))
    return _WRITTEN_OUT.get(operator) or floats_of(term)


def _multiply(kinds: list[tuple[str, int | None]], *factors: Array) -> Array:
    """A diagonal factor comes as a column, and scales its neighbour without being formed."""
    scalars, result, column = [], None, None
    for (sort, count), factor in zip(kinds, factors, strict=True):
        if sort == "s":
            scalars.append(factor)
        elif count and result is None:
            column = factor**count if column is None else column * factor**count
        elif count:
            result = result * (factor**count).mT
        elif result is None:
            result = factor if column is None else column * factor
        else:
            result = result @ factor
    result = structure.diagonal_matrix(column) if result is None else result
    return reduce(np.multiply, scalars)[..., None, None] * result if scalars else result
