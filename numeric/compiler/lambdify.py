"""SymPy expressions as batched NumPy functions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from ...symbolic.kernel.terms import (
    ZERO,
    Term,
    dimensions,
    make,
    number,
    product,
    total,
    whole_number,
)
from ...symbolic.kernel.variables import functions
from ...symbolic.notation.plain import show
from ...symbolic.statements.errors import StatementError
from ...symbolic.statements.from_sympy import Reader, step_function
from ..arrays import Array, common_batch, warn_of_nan
from ..binders import work_out
from .source import generate

_INPUTS = ("variable", "matrix_variable", "apply")
_SEQUENCES = (list, tuple, sympy.Tuple)
_GRIDS = (sympy.MatrixBase, sympy.NDimArray)
MOST_SUMMANDS = 10_000


def _is_written_out(node: Any) -> bool:
    """SymPy can then simplify each term, such as a `legendre` or a `Product` up to the index."""
    if not isinstance(node, sympy.Sum):
        return isinstance(node, sympy.Product)
    return _is_short(node) and (node.has(sympy.Product) or not node.has(sympy.MatrixSymbol))


def _is_short(node: Any) -> bool:
    count = node.limits[-1][-1] - node.limits[-1][-2] + 1
    return count.is_Integer and 0 <= count <= MOST_SUMMANDS and not node.function.is_Matrix


class NumericReader(Reader):
    """Writes out products and short sums, and gives a step SymPy's value at its jump."""

    def _children(self, node: Any) -> Sequence[Any]:
        if not _is_written_out(node):
            return super()._children(node)
        *inner, (index, low, high) = node.limits
        if not _is_short(node):
            raise StatementError(
                f"a Product needs a fixed number of scalar terms, from 0 to {MOST_SUMMANDS:,}, "
                f"but {index} runs from {low} to {high}. Use cv.product, or try .doit() on it"
            )
        body = node.func(node.function, *inner) if inner else node.function
        return [body.subs(index, low + step) for step in range(high - low + 1)]

    def _convert(self, node: Any, parts: list[Term]) -> Term:
        if _is_written_out(node):
            return total(parts) if isinstance(node, sympy.Sum) else product(parts)
        return super()._convert(node, parts)

    def _function(self, node: Any, parts: list[Term]) -> Term:
        if isinstance(node, sympy.Heaviside):
            return step_function(*parts)
        if isinstance(node, sympy.DiracDelta):
            return make("if", make("equal", parts[0], ZERO), make("undefined"), ZERO)
        return super()._function(node, parts)


@dataclass(frozen=True)
class _Argument:
    """One array: a symbol, a matrix symbol, or several symbols along its last axes."""

    name: str
    terms: tuple[Term, ...]
    shape: tuple[int | Term, ...]

    def split(self, array: Array) -> list[Array]:
        if not self.shape or self.terms[0].sort == "m":
            return [array]
        core = array.shape[array.ndim - len(self.shape) :]
        return [array[(..., *position)] for position in np.ndindex(*core)]


def lambdify(args: Any, expression: Any) -> Callable[..., Any]:
    """Like `sympy.lambdify`, but batch axes come first and constants broadcast.

    Each of `args` is a symbol, a `MatrixSymbol` (an array `[..., rows, columns]`), or a list or
    `Matrix` of symbols (`[..., length]`, or the matrix's shape). The batch axes of all arguments
    broadcast together, and lead every result. A list or tuple of expressions gives a list or tuple
    of arrays, and an `Array` gives one array. All is real float64: an entry with no real value is
    NaN, which warns, and leaves the others alone.
    A pseudo-inverse drops singular values under max(rows, columns)·ε times the largest.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> cv.lambdify([x], sympy.Matrix([[x**2, 1]]))([1, 2, 3]).tolist()
    [[[1.0, 1.0]], [[4.0, 1.0]], [[9.0, 1.0]]]
    >>> A = sympy.MatrixSymbol("A", sympy.Symbol("m"), sympy.Symbol("n"))
    >>> float(cv.lambdify([A], sympy.Trace(A * cv.pinv(A)))([[2, 0, 0], [0, 0, 0]]))
    1.0
    """
    return Lambdified(args, expression)


def quietly_lambdified(args: Any, expression: Any) -> Callable[..., Any]:
    """For a caller that looks for NaN itself, or draws it as a gap."""
    return Lambdified(args, expression, warns=False)


class Lambdified:
    """What `lambdify` returns. It pickles as its expressions, and is compiled again on loading."""

    def __init__(self, args: Any, expression: Any, warns: bool = True) -> None:
        self._source, self._expression, self._warns = _copied(args), _copied(expression), warns
        reader = NumericReader()
        listed = args if isinstance(args, (*_SEQUENCES, *_GRIDS)) else [args]
        self._arguments = [_argument(reader, each) for each in listed]
        self._inputs = inputs = [term for argument in self._arguments for term in argument.terms]
        seen: set[Term] = set()
        for term in inputs:
            if term in seen:
                raise ValueError(f"{show(term)} is among the arguments twice")
            seen.add(term)
        self._outputs = [_output(reader.read(_sympify(leaf))) for leaf in _leaves(expression)]
        shapes = dict.fromkeys(size for term in inputs for size in term.shape or ())
        self._implicit = [x for x in shapes if x not in seen and x.operator != "number"]
        self._explicit = [size for size in dimensions(*inputs, *self._outputs) if size in seen]
        self._compiled = generate([*inputs, *self._implicit], self._outputs)
        self.__name__ = "function"

    def __reduce__(self) -> tuple[Any, ...]:
        return Lambdified, (self._source, self._expression, self._warns)

    def __call__(self, *given: Any) -> Any:
        arguments = self._arguments
        if len(given) != len(arguments):
            names = ", ".join(argument.name for argument in arguments)
            raise TypeError(f"expected {len(arguments)} arguments ({names}), got {len(given)}")
        sizes: dict[Term, int] = {}
        values, batches, checked = [], {}, []
        for argument, value in zip(arguments, given, strict=True):
            array = _checked(argument, value, sizes)
            batches[argument.name] = array.shape[: array.ndim - len(argument.shape)]
            values += argument.split(array)
            checked.append((array, len(argument.shape)))
        for size in self._explicit:
            _check_size(size, values[self._inputs.index(size)], sizes)
            sizes[size] = int(values[self._inputs.index(size)])
        _check_compound_sizes(sizes)
        batch = common_batch(batches)
        results = self._compiled(*values, *(np.float64(sizes[size]) for size in self._implicit))
        arrays = [
            np.broadcast_to(result, batch + (result.shape[-2:] if term.shape else ())).copy()[()]
            for term, result in zip(self._outputs, results, strict=True)
        ]
        for array in arrays if self._warns else ():
            warn_of_nan(array, array.ndim - len(batch), checked)
        return _nested_like(self._expression, iter(arrays), batch)


def _output(term: Term) -> Term:
    # The derivative of an undefined function may be an argument while its value is not.
    return work_out(term, keep_ranges=True, keep_domains=not functions(term))


def _copied(nest: Any) -> Any:
    """The caller may change a list, or a Matrix, later."""
    if isinstance(nest, list | tuple):
        return (list if isinstance(nest, list) else tuple)(map(_copied, nest))
    return nest.as_immutable() if isinstance(nest, _GRIDS) else nest


def _sympify(leaf: Any) -> Any:
    if isinstance(leaf, str):
        raise TypeError(f"lambdify takes SymPy objects, not text such as {leaf!r}")
    return leaf if isinstance(leaf, sympy.MatrixBase) else sympy.sympify(leaf, strict=True)


def _leaves(nest: Any) -> list[Any]:
    if isinstance(nest, sympy.NDimArray):
        return [nest[position] for position in np.ndindex(*map(int, nest.shape))]
    if isinstance(nest, _SEQUENCES):
        return [leaf for part in nest for leaf in _leaves(part)]
    return [nest]


def _nested_like(nest: Any, values: Iterator[Array], batch: tuple[int, ...]) -> Any:
    if isinstance(nest, sympy.NDimArray):
        result = np.empty((*batch, *map(int, nest.shape)))
        for position in np.ndindex(*result.shape[len(batch) :]):
            result[(..., *position)] = next(values)
        return result[()]
    if not isinstance(nest, _SEQUENCES):
        return next(values)
    parts = [_nested_like(part, values, batch) for part in nest]
    return parts if isinstance(nest, list) else tuple(parts)


def _argument(reader: Reader, source: Any) -> _Argument:
    grouped = isinstance(source, (*_SEQUENCES, *_GRIDS))
    leaves = source.flat() if isinstance(source, sympy.MatrixBase) else _leaves(source)
    terms = tuple(work_out(reader.read(_sympify(leaf)), keep_ranges=True) for leaf in leaves)
    for term in terms:
        if term.operator not in _INPUTS or (grouped and term.shape):
            raise ValueError(
                f"{show(term)} cannot be an argument here: use a symbol, a MatrixSymbol, or a list "
                "of scalar symbols"
            )
    if not terms:
        raise ValueError("a list of symbols among the arguments is empty")
    if grouped:
        return _Argument(
            f"[{', '.join(map(show, terms))}]", terms, tuple(map(int, np.shape(source)))
        )
    shape = tuple(whole_number(size) or size for size in terms[0].shape or ())
    return _Argument(show(terms[0]), terms, shape)


def _checked(argument: _Argument, value: Any, sizes: dict[Term, int]) -> Array:
    """The value as an array of the argument's shape. Records the sizes that it fixes."""
    if np.iscomplexobj(value) or value is None:
        raise TypeError(f"{argument.name} must be real numbers")
    array = np.asarray(value, dtype=np.float64)
    core = array.shape[array.ndim - len(argument.shape) :]
    if array.ndim >= len(argument.shape) and all(
        length == (size if isinstance(size, int) else sizes.setdefault(size, length))
        for size, length in zip(argument.shape, core, strict=True)
    ):
        return array
    expected = ", ".join(
        str(size) if isinstance(size, int) else _named_size(size, sizes) for size in argument.shape
    )
    raise ValueError(f"{argument.name} must have shape (..., {expected}), not {array.shape}")


def _check_size(size: Term, value: Array, sizes: dict[Term, int]) -> None:
    if value.ndim or not float(value).is_integer() or value < 1:
        raise ValueError(f"{show(size)} is a size, so it must be one positive integer")
    if sizes.get(size, value) != value:
        raise ValueError(f"{show(size)} is {int(value)}, but the matrices make it {sizes[size]}")


def _check_compound_sizes(sizes: dict[Term, int]) -> None:
    for size, length in sizes.items():
        if size.arguments:
            known = {each: number(value) for each, value in sizes.items() if not each.arguments}
            if (expected := whole_number(work_out(size, known))) not in (None, length):
                raise ValueError(f"{show(size)} is {expected}, but a matrix makes it {length}")


def _named_size(size: Term, sizes: dict[Term, int]) -> str:
    return f"{show(size)}={sizes[size]}" if size in sizes else show(size)
