"""An evaluator of the kernel's terms that shares no code with the kernel.

Rationals and rational matrices are exact. Other numbers have 150 digits, and count as equal when
they agree to 40, so keep the points small. Derivatives are difference quotients.
"""

import operator
from functools import reduce

import mpmath
import sympy
from sympy import Matrix, Rational, S

DIGITS = 150
CLOSE = Rational(1, 10**40)
STEP = Rational(1, 10**25)
mp = mpmath.mp.clone()
mp.dps = DIGITS

FUNCTIONS = {
    "ceiling": mp.ceil,
    "abs": abs,
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "softplus": lambda x: mp.log(1 + mp.exp(x)),
    "relu": lambda x: max(x, mp.zero),
}
POLES = {"tan": mp.cos, "sec": mp.cos, "cot": mp.sin, "csc": mp.sin}
SIGNS = {"greater": (1,), "greater_equal": (0, 1), "less": (-1,), "less_equal": (-1, 0)}


class Undefined(Exception):
    """A term has no real value at this point."""


def value(term, point, total=True):
    """The value of a term. `point` maps variables to SymPy values, and names to Python functions.

    Outside its domain an inverse is the pseudo-inverse and any other operator is 0, unless `total`
    is false: then it raises `Undefined`.
    """
    known = {}

    def visit(term):
        if term not in known:
            known[term] = compute(term)
        return known[term]

    def compute(term):
        name, arguments = term.operator, term.arguments
        if name in ("variable", "matrix_variable"):
            return sympy.sympify(point[term])
        if name == "if":
            return visit(arguments[1] if visit(arguments[0]) else arguments[2])
        if name == "substitute":
            moved = dict(zip(arguments[1::2], map(visit, arguments[2::2]), strict=True))
            return value(arguments[0], {**point, **moved}, total)
        if name == "derivative":
            body, x = arguments
            visit(body)
            return slope(lambda at: value(body, {**point, x: at}, total), visit(x))
        values = [visit(argument) for argument in arguments]
        if name == "apply":
            return _partial(point[term.data[0]], term.data[1], values)
        if term.sort == "f":
            return _truth(name, values)
        try:
            return _operation(name, term.data, values)
        except Undefined:
            if not total:
                raise
            return _pseudoinverse(values[0]) if name == "inverse" else S.Zero

    return visit(term)


def holds(formula, point):
    """Whether a formula is defined, real and true."""
    try:
        return value(formula, point, total=False)
    except Undefined:
        return False


def compare(left, right):
    gap = left - right
    if not gap.is_Rational and abs(gap) <= CLOSE * max(1, abs(left), abs(right)):
        return 0
    return int(sympy.sign(gap))


def same(left, right):
    if isinstance(left, sympy.MatrixBase):
        return left.shape == right.shape and all(map(same, left, right))
    return compare(left, right) == 0


def slope(function, at):
    quotient = (function(at + STEP) - function(at - STEP)) / (2 * STEP)
    return quotient.evalf(DIGITS)


def _partial(function, orders, values):
    if not any(orders):
        return function(*values)
    slot = next(index for index, order in enumerate(orders) if order)
    lower = [order - (index == slot) for index, order in enumerate(orders)]
    before, after = values[:slot], values[slot + 1 :]
    return slope(lambda at: _partial(function, lower, [*before, at, *after]), values[slot])


def _snapped(x):
    """A number that is an integer but for rounding, as that integer."""
    if x.is_Rational or abs(x) > 10**20:
        return x
    nearest = S(int(mp.nint(_float(x))))
    return nearest if same(x, nearest) else x


def _float(x):
    return mp.mpf(x.p) / x.q if x.is_Rational else mp.mpf(x._mpf_)


def _real(function, *values):
    try:
        result = function(*map(_float, values))
    except ZeroDivisionError:
        raise Undefined from None
    if mp.im(result) or not mp.isfinite(result):
        raise Undefined
    return sympy.Float(mp.re(result)._mpf_, DIGITS)


def _power(base, exponent):
    if isinstance(base, sympy.MatrixBase):
        return reduce(operator.mul, [base] * exponent, sympy.eye(base.rows))
    base, exponent = _snapped(base), _snapped(exponent)
    if (base == 0 and exponent < 0) or (base < 0 and not exponent.is_Integer):
        raise Undefined
    return base**exponent if exponent.is_Integer else _real(mp.power, base, exponent)


def _pseudoinverse(a):
    if a.is_zero_matrix:
        return a.T
    tall, wide = a.rank_decomposition()
    return wide.T * (wide * wide.T).inv() * (tall.T * tall).inv() * tall.T


def _operation(name, data, values):
    match name:
        case "number":
            return Rational(int(data.p), int(data.q))
        case "pi":
            return sympy.pi.evalf(DIGITS)
        case "add" | "multiply":
            return reduce(operator.add if name == "add" else operator.mul, values)
        case "power":
            return _power(*values)
        case "max" | "min":
            return (max if name == "max" else min)(values)
        case "zero" | "identity":
            return (sympy.zeros if name == "zero" else sympy.eye)(*values)
        case "matrix":
            return Matrix(*data, values)
        case "transpose":
            return values[0].T
        case "trace":
            return values[0].trace()
        case "determinant":
            return values[0].det()
        case "entry":
            return values[0][data]
        case "inverse" if not same(values[0].det(), S.Zero):
            return values[0].inv()
        case "pseudoinverse":
            return _pseudoinverse(values[0])
        case "inverse" | "undefined":
            raise Undefined
    x = _snapped(values[0])
    if name in POLES and same(_real(POLES[name], x), S.Zero):
        raise Undefined
    result = _real(FUNCTIONS.get(name) or getattr(mp, name), x)
    return _snapped(result) if name in ("floor", "ceiling", "sign") else result


def _semidefinite(a):
    """By elimination: a pivot is never negative, and a zero pivot has a zero row."""
    while a.rows:
        if a[0, 0] < 0 or (a[0, 0] == 0 and any(a[0, :])):
            return False
        a = (a - a[:, 0] * a[0, :] / a[0, 0] if a[0, 0] else a)[1:, 1:]
    return True


def _truth(name, values):
    if name in ("and", "or"):
        return (all if name == "and" else any)(values)
    a, b = values[0], values[-1]
    if name in SIGNS:
        return compare(a, b) in SIGNS[name]
    return {
        "not": lambda: not a,
        "implies": lambda: b or not a,
        "iff": lambda: a == b,
        "equal": lambda: same(a, b),
        "unequal": lambda: not same(a, b),
        "integer": lambda: _snapped(a).is_Integer,
        "symmetric": lambda: same(a, a.T),
        "orthogonal": lambda: same(a * a.T, sympy.eye(a.rows)),
        "invertible": lambda: a.det() != 0,
        "full_row_rank": lambda: a.rank() == a.rows,
        "full_column_rank": lambda: a.rank() == a.cols,
        "positive_semidefinite": lambda: a == a.T and _semidefinite(a),
        "positive_definite": lambda: a == a.T and _semidefinite(a) and a.det() != 0,
    }[name]()
