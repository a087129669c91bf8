"""Arrays of any rank with symbolic sizes, as in NumPy. One may vary along two axes at most."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

from ..symbolic.kernel.terms import ONE, ZERO, Term, make, size_text
from . import operations, scalars
from .errors import Unreadable


@dataclass(frozen=True)
class Array:
    """`term` is a scalar, a column or a matrix, for no, one or two `axes`, in rising order.

    Along its other axes the array is constant. None of `axes` has the size `ONE`.
    """

    term: Term
    shape: tuple[Term, ...] = ()
    axes: tuple[int, ...] = ()

    @staticmethod
    def unknown(name: str, shape: Sequence[Term]) -> "Array":
        """A variable for an array of this shape."""
        axes = _long_axes(shape)
        sizes = _matrix_shape(shape, axes) if axes else ()
        term = make("matrix_variable" if axes else "variable", *sizes, data=name)
        return Array(term, tuple(shape), axes)

    @property
    def whole(self) -> Term:
        """The term with every entry, shaped like that of `unknown`."""
        axes = _long_axes(self.shape)
        term = self._along(axes)
        if axes and not term.shape:
            return operations.filled(term, *_matrix_shape(self.shape, axes))
        return term

    def _along(self, axes: tuple[int, ...]) -> Term:
        """The term for more axes than its own. A scalar stays one."""
        if not self.axes or axes == self.axes:
            return self.term
        rows, columns = _matrix_shape(self.shape, axes)
        if self.axes[0] == axes[0]:
            return operations.matrix_product(self.term, make("ones", ONE, columns))
        return operations.matrix_product(make("ones", rows, ONE), operations.transpose(self.term))

    def placed(self, shape: Sequence[Term], places: Sequence[int]) -> "Array":
        """The array broadcast to `shape`, where its axis k goes to `places[k]`."""
        if any(size not in (ONE, shape[to]) for size, to in zip(self.shape, places, strict=True)):
            raise Unreadable(f"the shapes {_show(self.shape)} and {_show(shape)} do not fit")
        return self._moved(shape, [places[axis] for axis in self.axes])

    def _moved(self, shape: Sequence[Term], axes: Sequence[int]) -> "Array":
        term = self.term if list(axes) == sorted(axes) else operations.transpose(self.term)
        return Array(term, tuple(shape), tuple(sorted(axes)))

    def broadcast(self, shape: Sequence[Term]) -> "Array":
        if len(shape) < len(self.shape):
            raise Unreadable(f"the shapes {_show(self.shape)} and {_show(shape)} do not fit")
        return self.placed(shape, range(len(shape) - len(self.shape), len(shape)))

    def transposed(self, order: Sequence[int]) -> "Array":
        shape = [self.shape[axis] for axis in order]
        return self._moved(shape, [list(order).index(axis) for axis in self.axes])

    def reshaped(self, shape: Sequence[Term]) -> "Array":
        """Only axes of size 1 may come or go."""
        if not self.axes:
            return Array(self.term, tuple(shape))
        before, after = _long_axes(self.shape), _long_axes(shape)
        if [self.shape[axis] for axis in before] != [shape[axis] for axis in after]:
            raise Unreadable(f"it reshapes an array from {_show(self.shape)} to {_show(shape)}")
        return self._moved(shape, [after[before.index(axis)] for axis in self.axes])

    def summed(self, over: Iterable[int], keep: bool = False) -> "Array":
        """With `keep`, the axes stay, with a size of 1."""
        over = {axis % len(self.shape) for axis in over}
        term, left = self.term, [axis for axis in self.axes if axis not in over]
        if self.axes and not left:
            term = operations.total(term)
        elif len(left) < len(self.axes):
            term = term if left[0] == self.axes[0] else operations.transpose(term)
            term = operations.matrix_product(term, make("ones", term.columns, ONE))
        term = operations.multiply(self.count(sorted(over - set(self.axes))), term)
        shape = tuple(ONE if axis in over else size for axis, size in enumerate(self.shape))
        result = Array(term, shape, tuple(left))
        kept = [size for axis, size in enumerate(shape) if keep or axis not in over]
        return result.reshaped(kept)

    def count(self, over: Iterable[int]) -> Term:
        """How many entries a sum over these axes has."""
        return reduce(scalars.multiply, (self.shape[axis] for axis in over), ONE)


def entrywise(operation: Callable[..., Term], *arrays: Array) -> Array:
    """One of `operations`, with NumPy's broadcasting."""
    rank = max(len(each.shape) for each in arrays)
    padded = [(ONE,) * (rank - len(each.shape)) + each.shape for each in arrays]
    shape = [next((x for x in sizes if x is not ONE), ONE) for sizes in zip(*padded, strict=True)]
    spread = [each.broadcast(shape) for each in arrays]
    axes = tuple(sorted({axis for each in spread for axis in each.axes}))
    term = operation(*(each._along(axes) for each in spread))
    if term.operator == "zero":
        term = ZERO
    return Array(term, tuple(shape), axes if term.shape else ())


def contracted(left: Array, right: Array, axis: int, other: int) -> Array:
    """The sum of products along one axis of each, as in `numpy.tensordot`."""
    size = left.shape[axis]
    if size is not right.shape[other]:
        raise Unreadable(f"the shapes {_show(left.shape)} and {_show(right.shape)} do not fit")
    start = len(left.shape) - 1
    shape = [*left.shape[:axis], *left.shape[axis + 1 :], *right.shape[:other]]
    shape += [*right.shape[other + 1 :], size]
    last = len(shape) - 1
    sides = [
        each.placed(shape, [last if k == gone else shift + k - (k > gone) for k in range(rank)])
        for each, gone, shift in ((left, axis, 0), (right, other, start))
        for rank in [len(each.shape)]
    ]
    if any(last not in each.axes for each in sides):
        constant, varying = sides if last not in sides[0].axes else sides[::-1]
        return entrywise(operations.multiply, _without_last(constant), varying.summed([last]))
    rows = [each.term if each.axes[1:] else operations.transpose(each.term) for each in sides]
    axes = (*sides[0].axes[:-1], *sides[1].axes[:-1])
    if not axes:
        return entrywise(operations.multiply, *sides).summed([last])
    if not sides[0].axes[1:]:
        rows.reverse()
    term = operations.matrix_product(rows[0], operations.transpose(rows[1]))
    return Array(term, tuple(shape[:-1]), axes)


def _without_last(array: Array) -> Array:
    return Array(array.term, array.shape[:-1], array.axes)


def _long_axes(shape: Sequence[Term]) -> tuple[int, ...]:
    return tuple(axis for axis, size in enumerate(shape) if size is not ONE)


def _matrix_shape(shape: Sequence[Term], axes: Sequence[int]) -> tuple[Term, Term]:
    if axes[2:]:
        raise Unreadable(f"an array of shape {_show(shape)} is neither a column nor a matrix")
    return shape[axes[0]], shape[axes[1]] if axes[1:] else ONE


def _show(shape: Sequence[Term]) -> str:
    return f"({', '.join(map(size_text, shape))})"
