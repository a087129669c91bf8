"""PyTorch's products of matrices, with their inverses and traces."""

from collections.abc import Callable
from typing import Any

from ...symbolic.kernel.terms import make
from .. import arrays
from ..arrays import Array
from ..errors import Unreadable
from .entrywise import ENTRYWISE
from .reductions import summed
from .tensors import Tensor, array_of, dtype_of, shape_of, tensor
from .views import in_order, unsqueeze

_add, _multiply = ENTRYWISE["add"], ENTRYWISE["mul"]


def _dot(input: Any, other: Any) -> Tensor:
    return summed(_multiply(input, other))


def _matmul(input: Any, other: Any) -> Tensor:
    if len(shape_of(input)) == len(shape_of(other)) == 1:
        return _dot(input, other)
    left, right = array_of(in_order(input)), array_of(in_order(other))
    if not {len(left.shape), len(right.shape)} <= {1, 2}:
        raise Unreadable("it multiplies batches of matrices")
    return tensor(arrays.contracted(left, right, len(left.shape) - 1, 0), dtype_of(input))


def _outer(input: Any, vec2: Any) -> Tensor:
    return _matmul(unsqueeze(input, 1), unsqueeze(vec2, 0))


def _adding(product: Callable[[Any, Any], Tensor]) -> Callable[..., Tensor]:
    def call(input: Any, mat1: Any, mat2: Any, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
        return _add(_multiply(beta, input), product(mat1, mat2), alpha=alpha)

    return call


def _square_matrix(input: Any) -> Array:
    array = array_of(in_order(input))
    if len(array.shape) != 2 or array.shape[0] is not array.shape[1]:
        raise Unreadable("a square matrix is needed")
    return array


def _inverse(input: Any) -> Tensor:
    array = _square_matrix(input)
    if not array.whole.shape:
        return ENTRYWISE["reciprocal"](input)
    return tensor(Array(make("inverse", array.whole), array.shape, (0, 1)), dtype_of(input))


def _trace(input: Any) -> Tensor:
    term = _square_matrix(input).whole
    return tensor(Array(make("trace", term) if term.shape else term), dtype_of(input))


PRODUCTS: dict[str, Callable[..., Any]] = {
    "dot": _dot,
    "matmul": _matmul,
    "outer": _outer,
    "trace": _trace,
    "inverse": _inverse,
    "addmm": _adding(_matmul),
    "addmv": _adding(_matmul),
    "addr": _adding(_outer),
    "linalg_solve": lambda A, B: _matmul(_inverse(A), B),
}
