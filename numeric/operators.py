"""One row for each operator, which the compiler and the cross-check both read.

None of it comes from the kernel's records, so that the two can be checked against each other.
Numbers, variables, sums, products and connectives are written out by those who read the rows.
"""

import importlib
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ..symbolic.kernel.scopes import fresh
from ..symbolic.kernel.terms import (
    CLASSES,
    HALF,
    MEANS,
    MEASURES,
    ONE,
    PI,
    ZERO,
    Term,
    equal,
    greater,
    make,
    number,
    rebuild,
    replace,
    total,
    whole_number,
    zero_like,
)
from . import linear_algebra, matrix_functions, structure
from .arrays import Array

Slopes = list[Term | None]  # One for each argument. None stands for 0.


class Unsupported(ValueError):
    """An expression has a part with no numerical form."""


class Row(NamedTuple):
    """Undefined is NaN. A field is None where the operator has no such form."""

    floats: Callable[..., Array] | None  # In float64, with batch axes first.
    # In mpmath at one point, from the context and the values. With None, the interpreter has a
    # form of its own, since it must judge ranks and ties within a tolerance. It may be `floats`
    # itself, which then gets arrays of mpmath's numbers.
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


def _first(term: Term, slopes: Slopes) -> Term:
    if any(slopes[1:]):
        raise Unsupported("a derivative cannot be taken in an index, a limit or a matrix's power")
    return _only(slopes)


def _linear_in_first(term: Term, slopes: Slopes) -> Term:
    return rebuild(term, [_first(term, slopes), *term.arguments[1:]])


def _linear_in_each(term: Term, slopes: Slopes) -> Term:
    parts = term.arguments
    return total(rebuild(term, [*parts[:k], x, *parts[k + 1 :]]) for k, x in enumerate(slopes) if x)


def other_factors(whole: Term) -> Term:
    """A product without its factor at its own index, which may be 0 and so cannot be divided by."""
    body, index, *limits = whole.arguments
    other = fresh()
    factor = make("if", equal(other, index), ONE, replace(body, {index: other}))
    return make("product", factor, other, *limits)


def _product_slope(term: Term, slopes: Slopes) -> Term:
    return make("sum", _first(term, slopes) * other_factors(term), *term.arguments[1:])


def _arithmetic(function: Callable[..., Array], derivative: Any = None) -> Row:
    """For a function that takes arrays of mpmath's numbers too. Its scalars are whole."""
    return Row(function, function, derivative)


def _norm(floats: Callable[..., Array], precise: Any, gradient: Callable[[Term], Term]) -> Row:
    return Row(
        floats, precise, lambda x, slopes: make("dot", gradient(*x.arguments), _only(slopes))
    )


def _signs(matrix: Term) -> Term:
    entry = fresh()
    return make("map", make("sign", entry), entry, matrix)


def _at_full_rank(a: Term, value: Term) -> Term:
    rank = make("trace", make("pseudoinverse", a) * a)
    is_full = greater(rank + HALF, make("min", a.rows, a.columns))
    return make("if", is_full, ONE, make("undefined")) * value


def _polar_factor(a: Term) -> Term:
    """UVᵀ, where A = UΣVᵀ."""
    return _at_full_rank(a, make("pseudoinverse", a).T * make("power_of", a.T * a, HALF))


def _pseudoinverse_slope(x: Term, slopes: Slopes) -> Term:
    """From the normal equations AᵀAX = Aᵀ. The last part is 0 unless A is wide."""
    (a,), e = x.arguments, _only(slopes)
    slope = x * (x.T * (e.T - (e.T * a + a.T * e) * x)) + (e.T - x * a * e.T) * x.T * x
    return _at_full_rank(a, slope)


def _softmax_slope(term: Term, slopes: Slopes) -> Term:
    return make("hadamard", term, _only(slopes)) - make("dot", term, _only(slopes)) * term


def _series_slope(term: Term, slopes: Slopes) -> Term:
    """For a power series g and N² = 0, g(I ⊗ A + N ⊗ E) = I ⊗ g(A) + N ⊗ dg."""
    a, *rest = term.arguments
    nilpotent = make("matrix", ZERO, ZERO, ONE, ZERO, data=(2, 2))
    dual = make("kronecker", make("identity", number(2)), a)
    dual += make("kronecker", nilpotent, _first(term, slopes))
    one, zero = make("identity", a.rows), zero_like(a)
    return make("beside", zero, one) * rebuild(term, [dual, *rest]) * make("above", one, zero)


def _fractional_slope(y: Term, slopes: Slopes) -> Term:
    """Y = A^(p/q) keeps Y^q = A^p. That is a linear system for the entries of dY."""
    a, given = y.arguments
    if given.operator != "number" or (y.operator == "power_of" and given.data.q == 1):
        return _series_slope(y, slopes)
    exponent = 1 / given.data if y.operator == "matrix_root" else given.data
    known = _series_slope(make("whole_power", a, number(exponent.p)), slopes)
    degree, one = int(exponent.q), make("identity", a.rows)
    system = total(make("kronecker", y**k, y ** (degree - 1 - k)) for k in range(degree))
    stacked = make("inverse", system) * make("vec", known)
    return make("kronecker", make("vec", one).T, one) * make("kronecker", one, stacked)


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
    "pseudoinverse": Row(linear_algebra.pseudoinverse, None, _pseudoinverse_slope),
    "determinant": Row(
        partial(linear_algebra.where_finite, np.linalg.det),
        None,
        lambda term, slopes: term * make("trace", make("inverse", *term.arguments) * _only(slopes)),
    ),
    "delta": Row(lambda i, j: 1 - np.abs(np.sign(i - j)), None, lambda term, slopes: ZERO),
    "element": _arithmetic(structure.element, _linear_in_first),
    "ones": _arithmetic(lambda *sizes: np.ones([*map(structure.count_of, sizes)])),
    "band": _arithmetic(structure.band),
    "above": _arithmetic(partial(structure.joined, -2), linear),
    "beside": _arithmetic(partial(structure.joined, -1), linear),
    "vec": _arithmetic(structure.vec, linear),
    "diagonal": _arithmetic(lambda a: np.linalg.diagonal(a)[..., None], linear),
    "diagonal_matrix": _arithmetic(structure.diagonal_matrix, linear),
    "hadamard": _arithmetic(structure.hadamard, _linear_in_each),
    "kronecker": _arithmetic(structure.kronecker, _linear_in_each),
    "dot": _arithmetic(structure.dot, _linear_in_each),
    "softmax": Row(matrix_functions.softmax, matrix_functions.precise_softmax, _softmax_slope),
    "expm": Row(matrix_functions.exponential, matrix_functions.precise_exponential, _series_slope),
    "whole_power": Row(
        matrix_functions.whole_power, matrix_functions.precise_whole_power, _series_slope
    ),
    "power_of": Row(matrix_functions.power, matrix_functions.precise_power, _fractional_slope),
    "matrix_root": Row(
        lambda a, degree: matrix_functions.power(a, 1 / degree),
        lambda mp, a, degree: matrix_functions.precise_power(mp, a, 1 / degree),
        _fractional_slope,
    ),
    "norm": _norm(
        matrix_functions.norm, lambda mp, a: mp.mnorm(a, "f"), lambda a: a / make("norm", a)
    ),
    "one_norm": _norm(lambda v: abs(v).sum(axis=(-2, -1)), lambda mp, v: mp.norm(v, 1), _signs),
    "nuclear_norm": _norm(
        lambda a: matrix_functions.singular_values(a).sum(axis=-1),
        lambda mp, a: mp.fsum(matrix_functions.precise_singular_values(mp, a)),
        _polar_factor,
    ),
    "spectral_norm": Row(
        lambda a: matrix_functions.singular_values(a)[..., 0],
        lambda mp, a: max(matrix_functions.precise_singular_values(mp, a)),
        None,
    ),
    # `binders` writes these out, or the compiler runs their bodies on whole arrays.
    **dict.fromkeys(("sum", "tabulate"), Row(None, None, _linear_in_first)),
    **dict.fromkeys(("map", "hessian", "for_range", "forall"), Row(None, None, None)),
    "product": Row(None, None, _product_slope),
    # These have no value. The cross-check draws atoms for a measure, and points for a class.
    **dict.fromkeys((*MEANS, *MEASURES, *CLASSES), Row(None, None, None)),
    "defined": Row(lambda x: x == x, None, None),
    "integer": Row(lambda x: x == np.floor(x), None, None),
    "less": Row(np.less, None, None),
    "less_equal": Row(np.less_equal, None, None),
    "implies": Row(lambda premise, conclusion: ~premise | conclusion, None, None),
    "iff": Row(np.equal, None, None),
    **dict.fromkeys(("smooth", "symmetric", "orthogonal"), Row(None, None, None)),
    **dict.fromkeys(("invertible", "full_row_rank", "full_column_rank"), Row(None, None, None)),
    **dict.fromkeys(("positive_definite", "positive_semidefinite"), Row(None, None, None)),
}
