"""Each function and matrix operation in float64, with batch axes first. Undefined is NaN."""

import importlib
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from ..symbolic.kernel.terms import Term

Array = Any
# Rounding in a long sum lifts the zero eigenvalues of a singular metric to well above ε.
EIGENVALUE_CUTOFF = 1e-12


def _special(name: str) -> Callable[..., Array]:
    """SciPy is slow to import, so it waits for the first call."""
    return lambda *values: getattr(importlib.import_module("scipy.special"), name)(*values)


def _sech(x: Array) -> Array:
    decay = np.exp(-np.abs(x))
    return 2 * decay / (1 + decay * decay)


def _lambert(x: Array) -> Array:
    value = _special("lambertw")(x)
    return np.where(value.imag == 0, value.real, np.nan)


def _polygamma(order: Array, x: Array) -> Array:
    return np.where(order == np.floor(order), _special("polygamma")(order, x), np.nan)


def _beta_share(a: Array, b: Array, low: Array, high: Array) -> Array:
    return _special("betainc")(a, b, high) - _special("betainc")(a, b, low)


FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh")},
    **{name: getattr(np, name) for name in ("tanh", "asin", "acos", "atan", "asinh", "acosh")},
    **{name: getattr(np, name) for name in ("atanh", "abs", "sign", "floor", "power")},
    "ceiling": np.ceil,
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "coth": lambda x: 1 / np.tanh(x),
    "sech": _sech,
    "csch": lambda x: 1 / np.sinh(x),
    "erf": _special("erf"),
    "erfc": _special("erfc"),
    "sigmoid": lambda x: np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x))),
    "softplus": lambda x: np.logaddexp(0, x),
    "relu": lambda x: np.maximum(x, 0),
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
}

# By SymPy's name and the number of arguments.
SPECIAL_FUNCTIONS: dict[tuple[str, int], Callable[..., Array]] = {
    **{(name, 1): _special(name) for name in ("gamma", "loggamma", "digamma", "erfi")},
    **{(name, 1): _special(name) for name in ("erfinv", "erfcinv")},
    ("factorial", 1): lambda x: _special("gamma")(x + 1),
    ("trigamma", 1): lambda x: _polygamma(1, x),
    ("polygamma", 2): _polygamma,
    ("beta", 2): _special("beta"),
    ("binomial", 2): _special("binom"),
    ("zeta", 1): _special("zeta"),
    ("Ei", 1): _special("expi"),
    ("besselj", 2): _special("jv"),
    ("bessely", 2): _special("yv"),
    ("besseli", 2): _special("iv"),
    ("besselk", 2): _special("kv"),
    ("LambertW", 1): _lambert,
    ("atan2", 2): np.atan2,
    ("acot", 1): lambda x: np.atan(1 / x),
    ("asec", 1): lambda x: np.acos(1 / x),
    ("acsc", 1): lambda x: np.asin(1 / x),
    ("acoth", 1): lambda x: np.atanh(1 / x),
    ("sinc", 1): lambda x: np.where(x == 0, 1.0, np.sin(x) / x),
    ("Mod", 2): np.mod,
    ("frac", 1): lambda x: x - np.floor(x),
    ("lowergamma", 2): lambda a, x: _special("gammainc")(a, x) * _special("gamma")(a),
    ("uppergamma", 2): lambda a, x: _special("gammaincc")(a, x) * _special("gamma")(a),
    ("betainc_regularized", 4): _beta_share,
    ("betainc", 4): lambda a, b, *ends: _beta_share(a, b, *ends) * _special("beta")(a, b),
    ("RisingFactorial", 2): _special("poch"),
    ("FallingFactorial", 2): lambda x, count: _special("poch")(x - count + 1, count),
    ("harmonic", 1): lambda x: _special("digamma")(x + 1) + np.euler_gamma,
    ("zeta", 2): _special("zeta"),
    ("expint", 2): lambda n, x: np.where(
        n == np.floor(n), _special("expn")(np.floor(n), x), np.nan
    ),
    ("Si", 1): lambda x: _special("sici")(x)[0],
    ("Ci", 1): lambda x: np.where(x > 0, _special("sici")(x)[1], np.nan),
    ("elliptic_k", 1): _special("ellipk"),
    ("elliptic_e", 1): _special("ellipe"),
    **{(name, 2): _special(f"eval_{name}") for name in ("legendre", "laguerre")},
    ("chebyshevt", 2): _special("eval_chebyt"),
    ("chebyshevu", 2): _special("eval_chebyu"),
    ("asech", 1): lambda x: np.acosh(1 / x),
    ("acsch", 1): lambda x: np.asinh(1 / x),
    ("KroneckerDelta", 2): lambda x, y: 1 - np.abs(np.sign(x - y)),
}


def function_of(term: Term) -> Callable[..., Array]:
    """The entrywise function at the top of a term."""
    if term.operator in FUNCTIONS:
        return FUNCTIONS[term.operator]
    if term.operator not in ("apply", "unknown"):
        raise Unsupported(f"{term.operator} has no numerical form")
    name, orders, _ = term.data
    if term.operator == "apply":
        raise Unsupported(f"the function {name!r} is undefined: substitute a formula for it")
    if any(orders) or (name, len(orders)) not in SPECIAL_FUNCTIONS:
        what = "derivative of" if any(orders) else "function"
        raise Unsupported(f"the {what} {name!r} has no numerical form")
    return SPECIAL_FUNCTIONS[name, len(orders)]


def to_float(rational: Any) -> np.float64:
    try:
        return np.float64(Fraction(int(rational.p), int(rational.q)))
    except OverflowError:
        return np.float64(np.inf if rational > 0 else -np.inf)


def where_finite(operation: Callable[[Array], Array], matrices: Array) -> Array:
    """LAPACK fails a whole batch for one NaN, so it sees only the finite matrices."""
    finite = np.isfinite(matrices).all(axis=(-2, -1))
    result = operation(np.where(finite[..., None, None], matrices, 0.0))
    return np.where(finite[(..., *[None] * (result.ndim - finite.ndim))], result, np.nan)


def inverse(matrices: Array) -> Array:
    def invert(finite: Array) -> Array:
        singular = (np.linalg.slogdet(finite).sign == 0)[..., None, None]
        regular = np.where(singular, np.eye(finite.shape[-1]), finite)
        return np.where(singular, np.nan, np.linalg.inv(regular))

    return where_finite(invert, matrices)


def pseudoinverse(matrices: Array, cutoff: float | None = None) -> Array:
    """Singular values under `cutoff` times the largest are 0: by default, max(rows, columns)·ε."""
    relative = cutoff or max(matrices.shape[-2:]) * 2.0**-52
    return where_finite(lambda finite: np.linalg.pinv(finite, rtol=relative), matrices)


def assemble(shape: tuple[int, int], *entries: Array) -> Array:
    stacked = np.stack(np.broadcast_arrays(*entries), axis=-1)
    return stacked.reshape(*stacked.shape[:-1], *shape)


def solve_symmetric(matrices: Array, vectors: Array) -> Array:
    """G⁺v for symmetric G. Eigenvalues under `EIGENVALUE_CUTOFF` times the largest count as 0."""
    finite = np.isfinite(matrices).all(axis=(-2, -1))
    values, basis = np.linalg.eigh(np.where(finite[..., None, None], matrices, 0.0))
    kept = np.abs(values) > EIGENVALUE_CUTOFF * np.abs(values).max(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        shares = np.where(kept, (basis.mT @ vectors[..., None])[..., 0] / values, 0.0)
        return np.where(finite[..., None], (basis @ shares[..., None])[..., 0], np.nan)


class Unsupported(ValueError):
    """An expression has a part with no numerical form."""
