"""Python numbers that carry their formula, and the functions of `math` and `builtins` on them.

A `Number` only claims to be a float, so code in C cannot take a value from it unnoticed.
"""

import builtins
import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from ...symbolic.kernel.terms import HALF, ONE, Term, fold, number, whole_number
from ...symbolic.kernel.variables import free_variables
from ...symbolic.learning.rules.recurrence import COUNTER
from .. import operations, scalars
from ..errors import Unreadable
from ..floats import literal
from ..sizes import COLUMNS, ROWS
from .session import decide, guarded, refuse

AS_TEXT = "(traced)"
_SMOOTH = ("exp", "sin", "cos", "tan", "tanh", "sinh", "cosh", "atan", "asin", "acos", "erf")


class Traced:
    """A stand-in for a number or a tensor."""

    def as_number(self) -> "Number":
        raise NotImplementedError


class Number(Traced):
    """A float, or an int if that is its `kind`."""

    def __init__(self, term: Term, kind: type = float) -> None:
        self.term, self.kind = term, kind

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.kind

    def as_number(self) -> "Number":
        return self

    item = as_number  # NumPy's functions give its scalars, which have this.

    def value(self, use: str) -> Fraction:
        if self.term.operator != "number":
            refuse(f"a value that is only known when the code runs is used {use}")
        return Fraction(int(self.term.data.p), int(self.term.data.q))

    def __float__(self) -> float:
        return float(self.value("in a function that would lose its formula"))

    def __index__(self) -> int:
        if self.kind is not int:
            raise TypeError("a float cannot be used as an integer")
        return int(self.value("as an index, or as the length of a loop"))

    def __hash__(self) -> int:
        return hash(self.value("as a key"))

    def __round__(self, digits: int | None = None) -> "Number":
        rounded = round(self.value("in round"), digits)
        return Number(as_number(rounded).term, int if digits is None else float)

    def __bool__(self) -> bool:
        return decide(scalars.holds(self.term))

    def __neg__(self) -> "Number":
        return Number(scalars.multiply(scalars.MINUS_ONE, self.term), self.kind)

    def __pos__(self) -> "Number":
        return self

    def __abs__(self) -> "Number":
        return Number(scalars.function("abs", self.term), self.kind)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return operator.floordiv(self, other), operator.mod(self, other)

    def __deepcopy__(self, memo: Any = None) -> "Number":
        return self

    __copy__ = __deepcopy__

    def __format__(self, specification: str) -> str:
        if self.term.operator != "number":
            return AS_TEXT
        return format(self.kind(self.value("as text")), specification)

    def __repr__(self) -> str:
        return format(self)

    def __array__(self, *arguments: Any, **keywords: Any) -> Any:
        refuse("a traced number is put into a NumPy array")

    def __array_function__(self, function: Any, types: Any, inputs: Any, keywords: Any) -> Any:
        if function.__name__ != "clip" or len(inputs) != 3 or keywords:
            refuse(f"numpy.{function.__name__} has no reading")
        value, low, high = inputs
        value = value if low is None else BUILTINS["max"](value, low)
        return value if high is None else BUILTINS["min"](value, high)

    @classmethod
    def __torch_function__(cls, *arguments: Any, **keywords: Any) -> Any:
        """With this, a real tensor's method lets a `Number` through to the mode that reads it."""
        return NotImplemented

    def __array_ufunc__(self, function: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        name = function.__name__
        if method != "__call__" or keywords or name not in _NUMPY:
            refuse(f"numpy.{name} has no reading")
        return guarded(_NUMPY[name])(*(x if is_infinite(x) else as_number(x) for x in inputs))


def is_number(value: Any) -> bool:
    return type(value) is Number or isinstance(value, numbers.Real)


def is_infinite(value: Any) -> bool:
    return type(value) is not Number and isinstance(value, float) and math.isinf(value)


def require_finite(term: Term) -> None:
    """A tensor's division by 0 gives an infinity, where Python's raises."""
    if scalars.is_partial(term) and any(each.shape for each in free_variables(term)):
        raise Unreadable("it asks whether a result is finite. Guard the operation with `where`")


def as_number(value: Any) -> Number:
    if isinstance(value, Traced):
        return value.as_number()
    if isinstance(value, numbers.Rational):
        term = scalars.multiply(number(int(value.numerator)), _over(int(value.denominator)))
        return Number(term, int if isinstance(value, numbers.Integral) else float)
    if isinstance(value, numbers.Real):
        return Number(literal(value))
    raise Unreadable(f"it computes with a {type(value).__name__}")


def _over(count: int) -> Term:
    return scalars.power(number(count), scalars.MINUS_ONE)


def is_whole(root: Term) -> bool:
    """Whether the term is plainly an integer."""

    def visit(term: Term, below: list[bool]) -> bool:
        if term.operator in ("add", "multiply", "max", "min", "abs", "if"):
            return all(below[term.operator == "if" :])
        is_count = term in (COUNTER, ROWS, COLUMNS) or whole_number(term) is not None
        return is_count or term.operator in ("floor", "ceiling", "sign")

    return fold(root, visit)


def truncated(term: Term) -> Term:
    if is_whole(term):
        return term
    size = operations.function("floor", operations.function("abs", term))
    return operations.multiply(operations.function("sign", term), size)


def _logarithm(term: Term, base: Term | None = None) -> Term:
    natural = operations.function("log", term)
    return operations.divide(natural, _logarithm(base)) if base else natural


# What `math`, NumPy and PyTorch all call by these names. Each takes scalars or matrices.
REAL_FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{name: partial(operations.function, name) for name in _SMOOTH},
    "sqrt": lambda x: operations.power(x, HALF),
    "log": _logarithm,
    "log2": lambda x: _logarithm(x, scalars.TWO),
    "log10": lambda x: _logarithm(x, number(10)),
    "log1p": lambda x: _logarithm(operations.add(ONE, x)),
    "expm1": lambda x: operations.subtract(operations.function("exp", x), ONE),
    "hypot": lambda *sides: operations.power(
        reduce(operations.add, (operations.multiply(x, x) for x in sides)), HALF
    ),
    "floor": partial(operations.function, "floor"),
    "ceil": partial(operations.function, "ceiling"),
    "trunc": truncated,
    "pow": operations.power,
}


def _arithmetic(name: str, operation: Callable[[Term, Term], Term]) -> None:
    @guarded
    def method(*sides: Any) -> Any:
        if not all(map(is_number, sides)):
            return NotImplemented
        left, right = map(as_number, sides)
        term = operation(left.term, right.term)
        is_closed = name != "truediv" and (name != "pow" or is_whole(term))
        return Number(term, int if is_closed and left.kind is right.kind is int else float)

    setattr(Number, f"__{name}__", method)
    setattr(Number, f"__r{name}__", lambda self, other: method(other, self))


def _comparison(name: str) -> None:
    @guarded
    def method(self: Number, other: Any) -> Any:
        if not is_number(other):
            return NotImplemented
        if is_infinite(other):
            require_finite(self.term)
            return getattr(operator, name)(0, other)
        truth = scalars.compare(scalars.RELATIONS[name], self.term, as_number(other).term)
        return decide(scalars.holds(truth))

    setattr(Number, f"__{name}__", method)


for _name, _operation in {
    **{"add": operations.add, "sub": operations.subtract, "mul": operations.multiply},
    **{"truediv": operations.divide, "pow": operations.power},
    **{"floordiv": operations.floor_divide, "mod": operations.remainder},
}.items():
    _arithmetic(_name, _operation)
for _name in scalars.RELATIONS:
    _comparison(_name)


def _on_numbers(operation: Callable[..., Term], kind: type = float) -> Callable[..., Number]:
    return guarded(lambda *inputs: Number(operation(*(as_number(x).term for x in inputs)), kind))


def _extreme(name: str) -> Callable[..., Any]:
    """`max` or `min` as a formula, where Python's own would branch."""
    plain = getattr(builtins, name)

    @guarded
    def extreme(*inputs: Any, **keywords: Any) -> Any:
        values = list(inputs[0]) if len(inputs) == 1 else list(inputs)
        if "key" in keywords or not any(isinstance(each, Traced) for each in values):
            return plain(values, **keywords)
        if (bound := plain(0, 0, *filter(is_infinite, values))) != 0:
            return bound
        values = [each for each in values if not is_infinite(each)]
        found = [as_number(each) for each in values]
        term = reduce(partial(scalars.function, name), (each.term for each in found))
        result = Number(term, int if all(each.kind is int for each in found) else float)
        tensors = [each for each in values if not is_number(each)]
        return tensors[0].new_full(tensors[0].shape, result) if tensors else result

    return extreme


def _conversion(kind: type) -> type:
    """A class to stand for `float` or `int`, also in `isinstance`."""

    class Conversion(type):
        @guarded
        def __call__(cls, *inputs: Any, **keywords: Any) -> Any:
            if not inputs or not isinstance(inputs[0], Traced):
                return kind(*inputs, **keywords)
            term = inputs[0].as_number().term
            return Number(truncated(term) if kind is int else term, kind)

        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, kind)

        def __eq__(cls, other: object) -> bool:
            return other is cls or other is kind

        def __hash__(cls) -> int:
            return hash(kind)

    return Conversion(kind.__name__, (kind,), {})


MATH: dict[str, Callable[..., Any]] = {
    name: _on_numbers(operation, int if name in ("floor", "ceil", "trunc") else float)
    for name, operation in (REAL_FUNCTIONS | {"fabs": partial(scalars.function, "abs")}).items()
}
BUILTINS: dict[str, Any] = {
    **{"float": _conversion(float), "int": _conversion(int)},
    **{"max": _extreme("max"), "min": _extreme("min")},
    "len": lambda value: value.shape[0] if isinstance(value, Traced) else len(value),  # type: ignore[attr-defined]
    "print": lambda *_, **__: None,
}
_NUMPY: dict[str, Callable[..., Any]] = {
    **MATH,
    **{"add": operator.add, "subtract": operator.sub, "multiply": operator.mul},
    **{"divide": operator.truediv, "power": operator.pow, "negative": operator.neg},
    **{"greater": operator.gt, "greater_equal": operator.ge, "equal": operator.eq},
    **{"less": operator.lt, "less_equal": operator.le, "not_equal": operator.ne},
    **{"maximum": BUILTINS["max"], "minimum": BUILTINS["min"], "absolute": abs},
    "square": lambda x: x * x,
    "sign": _on_numbers(partial(scalars.function, "sign")),
}
