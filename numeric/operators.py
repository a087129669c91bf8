"""One row for each operator, which the compiler and the cross-check both read.

None of it comes from the kernel's records, so that the two can be checked against each other.
Numbers, variables, sums, products and connectives are written out by those who read the rows.
"""

import importlib
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ..symbolic.kernel.terms import (
    HALF,
    PI,
    ZERO,
    Term,
    equal,
    make,
    number,
    rebuild,
    total,
    whole_number,
    zero_like,
)
from . import linear_algebra
from .arrays import Array

Slopes = list[Term | None]  # One for each argument. None stands for 0.


class Unsupported(ValueError):
    """An expression has a part with no numerical form."""


class Row(NamedTuple):
    """Undefined is NaN. A field is None where the operator has no such form."""

    floats: Callable[..., Array] | None  # In float64, with batch axes first.
    # In mpmath at one point, from the context and the values. With None, the interpreter has a
    # form of its own, since it must judge ranks and ties within a tolerance.
    precise: Callable[..., Any] | None
    derivative: Callable[[Term, Slopes], Term] | None


def scipy(name: str) -> Callable[..., Array]:
    """SciPy is slow to import, so it waits for the first call."""
    return lambda *values: getattr(importlib.import_module("scipy.special"), name)(*values)


def mpmath(name: str) -> Callable[..., Any]:
    return lambda context, *point: getattr(context, name)(*point)


def linear(term: Term, slopes: Slopes) -> Term:
    pairs = zip(term.arguments, slopes, strict=True)
    return rebuild(term, [x if x.sort == "f" else slope or zero_like(x) for x, slope in pairs])


def _function(floats: Callable[..., Array], precise: Any, slope: Callable[[Term], Term]) -> Row:
    """Of one number. `precise` may be the name of mpmath's function."""
    own = mpmath(precise) if isinstance(precise, str) else precise
    return Row(floats, own, lambda term, slopes: slope(*term.arguments) * _only(slopes))


def _only(slopes: Slopes) -> Term:
    return total(filter(None, slopes))


def _sech(x: Array) -> Array:
    decay = np.exp(-np.abs(x))
    return 2 * decay / (1 + decay * decay)


def _extreme_slope(term: Term, slopes: Slopes) -> Term:
    result = slopes[0] or ZERO
    for argument, slope in zip(term.arguments[1:], slopes[1:], strict=True):
        result = make("if", equal(argument, term), slope or ZERO, result)
    return result


def _power_slope(term: Term, slopes: Slopes) -> Term:
    base, exponent = term.arguments
    if term.shape:
        count = whole_number(exponent) or 0
        summands = (base**k * _only(slopes) * base ** (count - 1 - k) for k in range(count))
        return total(summands, zero_like(term))
    lowered = number(exponent.data - 1) if exponent.operator == "number" else exponent - 1
    partials = ZERO if exponent is ZERO else exponent * base**lowered, term * make("log", base)
    return total(part * slope for part, slope in zip(partials, slopes, strict=True) if slope)


ROWS: dict[str, Row] = {
    "exp": _function(np.exp, "exp", lambda x: make("exp", x)),
    "log": _function(np.log, "log", lambda x: x**-1),
    "sin": _function(np.sin, "sin", lambda x: make("cos", x)),
    "cos": _function(np.cos, "cos", lambda x: -make("sin", x)),
    "tan": _function(np.tan, "tan", lambda x: make("sec", x) ** 2),
    "cot": _function(lambda x: 1 / np.tan(x), "cot", lambda x: -(make("csc", x) ** 2)),
    "sec": _function(lambda x: 1 / np.cos(x), "sec", lambda x: make("sec", x) * make("tan", x)),
    "csc": _function(lambda x: 1 / np.sin(x), "csc", lambda x: -make("csc", x) * make("cot", x)),
    "sinh": _function(np.sinh, "sinh", lambda x: make("cosh", x)),
    "cosh": _function(np.cosh, "cosh", lambda x: make("sinh", x)),
    "tanh": _function(np.tanh, "tanh", lambda x: make("sech", x) ** 2),
    "coth": _function(lambda x: 1 / np.tanh(x), "coth", lambda x: -(make("csch", x) ** 2)),
    "sech": _function(_sech, "sech", lambda x: -make("sech", x) * make("tanh", x)),
    "csch": _function(
        lambda x: 1 / np.sinh(x), "csch", lambda x: -make("csch", x) * make("coth", x)
    ),
    "asin": _function(np.asin, "asin", lambda x: ((1 - x) * (1 + x)) ** -HALF),
    "acos": _function(np.acos, "acos", lambda x: -(((1 - x) * (1 + x)) ** -HALF)),
    "atan": _function(np.atan, "atan", lambda x: (1 + x**2) ** -1),
    "asinh": _function(np.asinh, "asinh", lambda x: (1 + x**2) ** -HALF),
    "acosh": _function(np.acosh, "acosh", lambda x: ((x - 1) * (x + 1)) ** -HALF),
    "atanh": _function(np.atanh, "atanh", lambda x: ((1 - x) * (1 + x)) ** -1),
    "erf": _function(scipy("erf"), "erf", lambda x: 2 * PI**-HALF * make("exp", -(x**2))),
    "erfc": _function(scipy("erfc"), "erfc", lambda x: -2 * PI**-HALF * make("exp", -(x**2))),
    "abs": _function(np.abs, "fabs", lambda x: make("sign", x)),
    "sign": _function(np.sign, "sign", lambda x: ZERO),
    "floor": _function(np.floor, "floor", lambda x: ZERO),
    "ceiling": _function(np.ceil, "ceil", lambda x: ZERO),
    "sigmoid": _function(
        lambda x: np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x))),
        "sigmoid",
        lambda x: make("sigmoid", x) * make("sigmoid", -x),
    ),
    "softplus": _function(
        partial(np.logaddexp, 0), lambda mp, x: mp.log1p(mp.exp(x)), lambda x: make("sigmoid", x)
    ),
    "relu": _function(
        partial(np.maximum, 0), lambda mp, x: max(x, 0), lambda x: make("relu", make("sign", x))
    ),
    "max": Row(lambda *xs: reduce(np.maximum, xs), lambda mp, *xs: max(xs), _extreme_slope),
    "min": Row(lambda *xs: reduce(np.minimum, xs), lambda mp, *xs: min(xs), _extreme_slope),
    "power": Row(np.power, mpmath("power"), _power_slope),
    "undefined": Row(lambda: np.float64(np.nan), None, None),
    "identity": Row(lambda size: np.eye(int(size)), None, None),
    "zero": Row(lambda rows, columns: np.zeros((int(rows), int(columns))), None, None),
    "transpose": Row(np.matrix_transpose, None, linear),
    "trace": Row(np.linalg.trace, None, linear),
    "inverse": Row(
        linear_algebra.inverse, None, lambda term, slopes: -(term * _only(slopes) * term)
    ),
    "pseudoinverse": Row(linear_algebra.pseudoinverse, None, None),
    "determinant": Row(
        partial(linear_algebra.where_finite, np.linalg.det),
        None,
        lambda term, slopes: term * make("trace", make("inverse", *term.arguments) * _only(slopes)),
    ),
    "integer": Row(lambda x: x == np.floor(x), None, None),
    "less": Row(np.less, None, None),
    "less_equal": Row(np.less_equal, None, None),
    "implies": Row(lambda premise, conclusion: ~premise | conclusion, None, None),
    "iff": Row(np.equal, None, None),
    **dict.fromkeys(("defined", "smooth", "symmetric", "orthogonal"), Row(None, None, None)),
    **dict.fromkeys(("invertible", "full_row_rank", "full_column_rank"), Row(None, None, None)),
    **dict.fromkeys(("positive_definite", "positive_semidefinite"), Row(None, None, None)),
}
