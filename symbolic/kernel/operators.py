"""The real functions that the kernel knows: definitions, domains, corners and derivatives."""

from collections.abc import Callable
from functools import reduce

from .terms import (
    FALSE,
    HALF,
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    at_least,
    greater,
    make,
    unequal,
    whole_number,
)
from .theories.elementary import cos, exp, log, sin


def _larger(x: Term, y: Term) -> Term:
    return make("if", at_least(x, y), x, y)


def _smaller(x: Term, y: Term) -> Term:
    return make("if", at_least(x, y), y, x)


_UNARY: dict[str, Callable[[Term], Term]] = {
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "sec": lambda x: cos(x) ** -1,
    "csc": lambda x: sin(x) ** -1,
    "sinh": lambda x: HALF * (exp(x) - exp(-x)),
    "cosh": lambda x: HALF * (exp(x) + exp(-x)),
    "coth": lambda x: make("tanh", x) ** -1,
    "sech": lambda x: 2 * (exp(x) + exp(-x)) ** -1,
    "csch": lambda x: 2 * (exp(x) - exp(-x)) ** -1,
    "acos": lambda x: HALF * PI - make("asin", x),
    "asinh": lambda x: log(x + (x**2 + 1) ** HALF),
    "acosh": lambda x: log(x + (x - 1) ** HALF * (x + 1) ** HALF),
    "atanh": lambda x: HALF * (log(1 + x) - log(1 - x)),
    "erfc": lambda x: 1 - make("erf", x),
    "abs": lambda x: make("if", at_least(x, 0), x, -x),
    "sign": lambda x: make("if", greater(x, 0), ONE, make("if", at_least(x, 0), ZERO, -ONE)),
    "ceiling": lambda x: -make("floor", -x),
    "sigmoid": lambda x: (1 + exp(-x)) ** -1,
    "softplus": lambda x: log(1 + exp(x)),
    "relu": lambda x: _larger(x, ZERO),
}
_BINARY: dict[str, Callable[[Term, Term], Term]] = {
    "less": lambda x, y: greater(y, x),
    "less_equal": lambda x, y: at_least(y, x),
    "implies": lambda p, q: make("or", make("not", p), q),
    "iff": lambda p, q: make("and", make("or", make("not", p), q), make("or", make("not", q), p)),
}
DEFINITIONS: dict[str, Callable[..., Term]] = {
    **_UNARY,
    **_BINARY,
    "max": lambda *values: reduce(_larger, values),
    "min": lambda *values: reduce(_smaller, values),
}

DERIVATIVES: dict[str, Callable[[Term], Term]] = {
    "exp": exp,
    "log": lambda x: x**-1,
    "sin": cos,
    "cos": lambda x: -sin(x),
    "tanh": lambda x: 1 - make("tanh", x) ** 2,
    "asin": lambda x: (1 - x**2) ** -HALF,
    "atan": lambda x: (1 + x**2) ** -1,
    "erf": lambda x: 2 * PI**-HALF * exp(-(x**2)),
    "floor": lambda x: ZERO,
}


def domain(term: Term) -> Term:
    """What the top operator needs of its arguments for the term to be defined and real."""
    match term.operator, term.arguments:
        case "log", (x,):
            return greater(x, 0)
        case "asin", (x,):
            return all_of([at_least(x, -1), at_least(ONE, x)])
        case "inverse", (x,):
            return make("invertible", x)
        case "unknown", _:
            return make("defined", term)
        case "undefined", _:
            return FALSE
        case "power", (base, exponent) if exponent.operator == "number":
            if whole_number(exponent) is not None:
                return TRUE if exponent.data >= 0 else unequal(base, 0)
            return at_least(base, 0) if exponent.data > 0 else greater(base, 0)
        case "power", (base, exponent):
            real = any_of([at_least(base, 0), make("integer", exponent)])
            return all_of([real, any_of([unequal(base, 0), at_least(exponent, 0)])])
    return TRUE


def away_from_corners(term: Term) -> Term:
    """What the top operator needs, beyond its domain, to be smooth near its arguments."""
    match term.operator, term.arguments:
        case "asin", (x,):
            return all_of([greater(x, -1), greater(ONE, x)])
        case "floor", (x,):
            return greater(x, term)
        case "integer", (x,):
            return greater(x, make("floor", x))
        case "unknown", _:
            return make("smooth", term)
        case "power", (base, exponent) if whole_number(exponent) is None:
            return greater(base, 0)
        case (("equal" | "unequal" | "greater" | "greater_equal"), (left, right)):
            return unequal(left, right)
    return TRUE
