"""Values for SymPy's functions that the kernel does not know."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..symbolic.kernel.terms import ZERO, Term, make
from .arrays import Array
from .operators import ROWS, Row, Unsupported, mpmath, scipy


def _lambert(x: Array) -> Array:
    value = scipy("lambertw")(x)
    return np.where(value.imag == 0, value.real, np.nan)


def _polygamma(order: Array, x: Array) -> Array:
    return np.where(order == np.floor(order), scipy("polygamma")(order, x), np.nan)


def _beta_share(a: Array, b: Array, low: Array, high: Array) -> Array:
    return scipy("betainc")(a, b, high) - scipy("betainc")(a, b, low)


# By SymPy's name and the number of arguments.
SPECIAL_FUNCTIONS: dict[tuple[str, int], Callable[..., Array]] = {
    **{(name, 1): scipy(name) for name in ("gamma", "loggamma", "digamma", "erfi")},
    **{(name, 1): scipy(name) for name in ("erfinv", "erfcinv")},
    ("factorial", 1): lambda x: scipy("gamma")(x + 1),
    ("trigamma", 1): lambda x: _polygamma(1, x),
    ("polygamma", 2): _polygamma,
    ("beta", 2): scipy("beta"),
    ("binomial", 2): scipy("binom"),
    ("zeta", 1): scipy("zeta"),
    ("Ei", 1): scipy("expi"),
    ("besselj", 2): scipy("jv"),
    ("bessely", 2): scipy("yv"),
    ("besseli", 2): scipy("iv"),
    ("besselk", 2): scipy("kv"),
    ("LambertW", 1): _lambert,
    ("atan2", 2): np.atan2,
    ("acot", 1): lambda x: np.atan(1 / x),
    ("asec", 1): lambda x: np.acos(1 / x),
    ("acsc", 1): lambda x: np.asin(1 / x),
    ("acoth", 1): lambda x: np.atanh(1 / x),
    ("sinc", 1): lambda x: np.where(x == 0, 1.0, np.sin(x) / x),
    ("Mod", 2): np.mod,
    ("frac", 1): lambda x: x - np.floor(x),
    ("lowergamma", 2): lambda a, x: scipy("gammainc")(a, x) * scipy("gamma")(a),
    ("uppergamma", 2): lambda a, x: scipy("gammaincc")(a, x) * scipy("gamma")(a),
    ("betainc_regularized", 4): _beta_share,
    ("betainc", 4): lambda a, b, *ends: _beta_share(a, b, *ends) * scipy("beta")(a, b),
    ("RisingFactorial", 2): scipy("poch"),
    ("FallingFactorial", 2): lambda x, count: scipy("poch")(x - count + 1, count),
    ("harmonic", 1): lambda x: scipy("digamma")(x + 1) + np.euler_gamma,
    ("zeta", 2): scipy("zeta"),
    ("expint", 2): lambda n, x: np.where(n == np.floor(n), scipy("expn")(np.floor(n), x), np.nan),
    ("Si", 1): lambda x: scipy("sici")(x)[0],
    ("Ci", 1): lambda x: np.where(x > 0, scipy("sici")(x)[1], np.nan),
    ("elliptic_k", 1): scipy("ellipk"),
    ("elliptic_e", 1): scipy("ellipe"),
    **{(name, 2): scipy(f"eval_{name}") for name in ("legendre", "laguerre")},
    ("chebyshevt", 2): scipy("eval_chebyt"),
    ("chebyshevu", 2): scipy("eval_chebyu"),
    ("asech", 1): lambda x: np.acosh(1 / x),
    ("acsch", 1): lambda x: np.asinh(1 / x),
    ("KroneckerDelta", 2): lambda x, y: 1 - np.abs(np.sign(x - y)),
}


# Where mpmath has another name or another form.
_PRECISE: dict[str, Callable[..., Any]] = {
    **{"RisingFactorial": mpmath("rf"), "FallingFactorial": mpmath("ff"), "Ei": mpmath("ei")},
    **{"elliptic_k": mpmath("ellipk"), "elliptic_e": mpmath("ellipe"), "Si": mpmath("si")},
    **{"chebyshevt": mpmath("chebyt"), "chebyshevu": mpmath("chebyu"), "Ci": mpmath("ci")},
    **{"LambertW": mpmath("lambertw"), "uppergamma": mpmath("gammainc")},
    "trigamma": lambda context, x: context.psi(1, x),
    "erfcinv": lambda context, x: context.erfinv(1 - x),
    "Mod": lambda context, x, y: x % y,
    "lowergamma": lambda context, a, x: context.gammainc(a, 0, x),
    "betainc_regularized": lambda context, *point: context.betainc(*point, regularized=True),
    "laguerre": lambda context, n, x: context.laguerre(n, 0, x),
    "KroneckerDelta": lambda context, x, y: context.mpf(x == y),
}


def _psi(order: Term, x: Term) -> Term:
    return make("unknown", order, x, data=("polygamma", (0, 0), "real"))


# By a special function's name and slot, from the application and its arguments.
SLOPES: dict[tuple[str, int], Callable[..., Term]] = {
    ("gamma", 0): lambda term, x: term * _psi(ZERO, x),
    ("factorial", 0): lambda term, x: term * _psi(ZERO, x + 1),
    ("loggamma", 0): lambda term, x: _psi(ZERO, x),
    ("polygamma", 1): lambda term, order, x: _psi(order + 1, x),
    ("lowergamma", 1): lambda term, a, x: x ** (a - 1) * make("exp", -x),
    ("uppergamma", 1): lambda term, a, x: -(x ** (a - 1)) * make("exp", -x),
    ("atan2", 0): lambda term, y, x: x / (x**2 + y**2),
    ("atan2", 1): lambda term, y, x: -y / (x**2 + y**2),
}


def row_of(term: Term) -> Row:
    """The row of the operator, or of the special function, at the top of a term."""
    if term.operator not in ("apply", "unknown"):
        return ROWS[term.operator]
    name, orders, _ = term.data
    if term.operator == "apply":
        raise Unsupported(f"the function {name!r} is undefined: substitute a formula for it")
    if any(orders) or (name, len(orders)) not in SPECIAL_FUNCTIONS:
        what = "derivative of" if any(orders) else "function"
        raise Unsupported(f"the {what} {name!r} has no numerical form")
    return Row(SPECIAL_FUNCTIONS[name, len(orders)], _PRECISE.get(name, mpmath(name)), None)


def floats_of(term: Term) -> Callable[..., Array]:
    if (function := row_of(term).floats) is None:
        raise Unsupported(f"{term.operator} has no numerical form")
    return function
