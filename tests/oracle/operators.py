"""Each operator's reference value, and arguments to try it on. It shares no code with the source.

Rationals and rational matrices are exact. Other numbers have 150 digits, and count as equal when
they agree to 40, so keep the points small.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import mpmath
import sympy
from sympy import Matrix, Rational, S

DIGITS = 150
CLOSE = Rational(1, 10**40)
mp = mpmath.mp.clone()
mp.dps = DIGITS


class Undefined(Exception):
    """A term has no real value at this point."""


class Reference(NamedTuple):
    value: Callable  # It raises `Undefined` outside the domain.
    samples: list  # Tuples of arguments, on both sides of each edge of the domain.


def compare(left, right):
    gap = left - right
    if not gap.is_Rational and abs(gap) <= CLOSE * max(1, abs(left), abs(right)):
        return 0
    return int(sympy.sign(gap))


def same(left, right):
    if isinstance(left, sympy.MatrixBase):
        return left.shape == right.shape and all(map(same, left, right))
    return compare(left, right) == 0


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


def pseudoinverse(a):
    if a.is_zero_matrix:
        return a.T
    tall, wide = a.rank_decomposition()
    return wide.T * (wide * wide.T).inv() * (tall.T * tall).inv() * tall.T


def _semidefinite(a):
    """By elimination: a pivot is never negative, and a zero pivot has a zero row."""
    while a.rows:
        if a[0, 0] < 0 or (a[0, 0] == 0 and any(a[0, :])):
            return False
        a = (a - a[:, 0] * a[0, :] / a[0, 0] if a[0, 0] else a)[1:, 1:]
    return True


def _undefined(*values):
    raise Undefined


def _inverse(a):
    return _undefined() if same(a.det(), S.Zero) else a.inv()


def _of_number(function, pole=None, whole=False):
    def value(x):
        if pole and same(_real(pole, _snapped(x)), S.Zero):
            raise Undefined
        result = _real(function, _snapped(x))
        return _snapped(result) if whole else result

    return Reference(value, NUMBERS)


NUMBERS = [(Rational(text),) for text in ("0", "1", "-1", "1/3", "-2/3", "5/2", "-3")]
PAIRS = [a + b for a in NUMBERS for b in NUMBERS]
TRUTHS = [(a, b) for a in (True, False) for b in (True, False)]
SQUARES = [
    (Matrix(rows),)
    for rows in (
        *([[0]], [[-2]], [[2, 1], [1, 3]], [[1, 2], [2, 4]], [[1, 2], [2, 1]], [[1, 2], [0, 3]]),
        *([[0, 1], [-1, 0]], [[4, 0], [0, 9]], [[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
    )
]
MATRICES = [*SQUARES, (Matrix([[1, 2, 0], [0, 1, 1]]),), (Matrix([1, 2]),), (sympy.zeros(2, 3),)]
_AS_IN_MPMATH = "exp log sin cos sinh cosh tanh coth sech csch asin acos atan asinh acosh atanh"

REFERENCES = {
    **{name: _of_number(getattr(mp, name)) for name in (*_AS_IN_MPMATH.split(), "erf", "erfc")},
    **{name: _of_number(getattr(mp, name), mp.cos) for name in ("tan", "sec")},
    **{name: _of_number(getattr(mp, name), mp.sin) for name in ("cot", "csc")},
    "floor": _of_number(mp.floor, whole=True),
    "ceiling": _of_number(mp.ceil, whole=True),
    "sign": _of_number(mp.sign, whole=True),
    "abs": _of_number(abs),
    "sigmoid": _of_number(lambda x: 1 / (1 + mp.exp(-x))),
    "softplus": _of_number(lambda x: mp.log(1 + mp.exp(x))),
    "relu": _of_number(partial(max, mp.zero)),
    "max": Reference(lambda *values: max(values), PAIRS),
    "min": Reference(lambda *values: min(values), PAIRS),
    "power": Reference(_power, PAIRS),
    "undefined": Reference(_undefined, [()]),
    "identity": Reference(sympy.eye, [(S(1),), (S(3),)]),
    "zero": Reference(sympy.zeros, [(S(1), S(2)), (S(3), S(1))]),
    "transpose": Reference(lambda a: a.T, MATRICES),
    "trace": Reference(lambda a: a.trace(), SQUARES),
    "determinant": Reference(lambda a: a.det(), SQUARES),
    "inverse": Reference(_inverse, SQUARES),
    "pseudoinverse": Reference(pseudoinverse, MATRICES),
    "less": Reference(lambda a, b: compare(a, b) < 0, PAIRS),
    "less_equal": Reference(lambda a, b: compare(a, b) <= 0, PAIRS),
    "implies": Reference(lambda a, b: b or not a, TRUTHS),
    "iff": Reference(operator.eq, TRUTHS),
    "integer": Reference(lambda a: _snapped(a).is_Integer, NUMBERS),
    "symmetric": Reference(lambda a: same(a, a.T), SQUARES),
    "orthogonal": Reference(lambda a: same(a * a.T, sympy.eye(a.rows)), SQUARES),
    "invertible": Reference(lambda a: a.det() != 0, SQUARES),
    "full_row_rank": Reference(lambda a: a.rank() == a.rows, MATRICES),
    "full_column_rank": Reference(lambda a: a.rank() == a.cols, MATRICES),
    "positive_semidefinite": Reference(lambda a: a == a.T and _semidefinite(a), SQUARES),
    "positive_definite": Reference(
        lambda a: a == a.T and _semidefinite(a) and a.det() != 0, SQUARES
    ),
}
