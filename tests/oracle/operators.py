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
    if exponent.is_Integer and exponent > 0:
        return base**exponent  # It has no edge to snap to.
    base, exponent = _snapped(base), _snapped(exponent)
    if (base == 0 and exponent < 0) or (base < 0 and not exponent.is_Integer):
        raise Undefined
    return base**exponent if exponent.is_Integer else _real(mp.power, base, exponent)


def inexact(thing):
    """With 150 digits. What is 0 but for rounding is 0."""
    if isinstance(thing, sympy.MatrixBase):
        return thing.applyfunc(inexact)
    return S.Zero if abs(thing) < CLOSE**3 else thing.evalf(DIGITS)


def _is_exact(a):
    return all(each.is_Rational for each in a)


def _in_mpmath(a):
    return mp.matrix([[_float(each) for each in row] for row in a.tolist()])


def _rounded(x):
    """Only the last digits are snapped, or second difference quotients would lose their step."""
    return S(int(mp.nint(x))) if abs(x - mp.nint(x)) < _float(CLOSE) ** 3 else _real(lambda: x)


def _from_mpmath(a):
    return Matrix(a.rows, a.cols, lambda i, j: _rounded(a[int(i), int(j)]))


def _spectrally(function, a):
    """A function of a symmetric matrix. It sees an eigenvalue that is nearly 0 as 0."""
    values, vectors = mp.eigsy(_in_mpmath(a))
    images = [function(each if abs(each) > _float(CLOSE) ** 2 else mp.zero) for each in values]
    return _from_mpmath(vectors * mp.diag(images) * vectors.T)


def _singular_values(a):
    return [_rounded(x) for x in mp.svd_r(_in_mpmath(a), compute_uv=False)]


def _rank(a):
    return a.rank() if _is_exact(a) else sum(each != 0 for each in _singular_values(a))


def _determinant(a):
    return a.det() if _is_exact(a) else _rounded(mp.det(_in_mpmath(a)))


def pseudoinverse(a):
    if a.is_zero_matrix:
        return a.T
    if not _is_exact(a):
        return _spectrally(lambda x: x and 1 / x, a.T * a) * a.T
    tall, wide = a.rank_decomposition()
    return wide.T * (wide * wide.T).inv() * (tall.T * tall).inv() * tall.T


def _semidefinite(a):
    """By elimination: a pivot is never negative, and a zero pivot has a zero row."""
    if not same(a, a.T):
        return False
    if not _is_exact(a):
        return min(mp.eigsy(_in_mpmath(a), eigvals_only=True)) > -_float(CLOSE)
    while a.rows:
        if a[0, 0] < 0 or (a[0, 0] == 0 and any(a[0, :])):
            return False
        a = (a - a[:, 0] * a[0, :] / a[0, 0] if a[0, 0] else a)[1:, 1:]
    return True


def _undefined(*values):
    raise Undefined


def _inverse(a):
    if same(_determinant(a), S.Zero):
        raise Undefined
    return a.inv() if _is_exact(a) else _from_mpmath(_in_mpmath(a) ** -1)


def _root(a, degree):
    return (
        _spectrally(lambda x: mp.root(abs(x), int(degree)), a) if _semidefinite(a) else _undefined()
    )


def _whole_power(a, count):
    if not count.is_Integer:
        raise Undefined
    return _power(a if count >= 0 else _inverse(a), abs(count))


def _power_of(a, exponent):
    return _whole_power(a if exponent.is_Integer else _root(a, exponent.q), S(exponent.p))


def _element(a, i, j):
    i, j = _snapped(i), _snapped(j)
    return a[i, j] if i in range(a.rows) and j in range(a.cols) else _undefined()


def _entrywise(a, b):
    return Matrix(*a.shape, [x * y for x, y in zip(a, b, strict=True)])


def _kronecker(a, b):
    return Matrix.vstack(*(Matrix.hstack(*(x * b for x in row)) for row in a.tolist()))


def _band(place, *sizes):
    start = sum(sizes[:place])
    return sympy.eye(sum(sizes))[:, start : start + sizes[place]]


def _softmax(v):
    weights = v.applyfunc(partial(_real, mp.exp))
    return weights / sum(weights)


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
COLUMNS = [(Matrix(column),) for column in ([0], [-3], [0, 0], [1, -2, 2])]
ALIKE = [a + b for a in MATRICES[::2] for b in MATRICES if a[0].shape == b[0].shape]
WIDE, TALL = MATRICES[-3][0], Matrix([[1, 0], [-2, 3], [0, 1]])
_PLACES = [(2, 0), (0, 3), (-1, 0), ("1/2", 0), (0, 0), (0, 1), (1, 2)]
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
    "determinant": Reference(_determinant, SQUARES),
    "inverse": Reference(_inverse, SQUARES),
    "pseudoinverse": Reference(pseudoinverse, MATRICES),
    "less": Reference(lambda a, b: compare(a, b) < 0, PAIRS),
    "less_equal": Reference(lambda a, b: compare(a, b) <= 0, PAIRS),
    "implies": Reference(lambda a, b: b or not a, TRUTHS),
    "iff": Reference(operator.eq, TRUTHS),
    "integer": Reference(lambda a: _snapped(a).is_Integer, NUMBERS),
    "symmetric": Reference(lambda a: same(a, a.T), SQUARES),
    "orthogonal": Reference(lambda a: same(a * a.T, sympy.eye(a.rows)), SQUARES),
    "invertible": Reference(lambda a: _rank(a) == a.rows, SQUARES),
    "full_row_rank": Reference(lambda a: _rank(a) == a.rows, MATRICES),
    "full_column_rank": Reference(lambda a: _rank(a) == a.cols, MATRICES),
    "positive_semidefinite": Reference(_semidefinite, SQUARES),
    "positive_definite": Reference(lambda a: _semidefinite(a) and _rank(a) == a.rows, SQUARES),
    "delta": Reference(lambda a, b: S(int(same(a, b))), PAIRS),
    "element": Reference(_element, [(WIDE, *map(S, place)) for place in _PLACES]),
    "ones": Reference(sympy.ones, [(S(1), S(2)), (S(3), S(1))]),
    "hadamard": Reference(lambda *factors: reduce(_entrywise, factors), [(WIDE,) * 3, *ALIKE]),
    "diagonal_matrix": Reference(lambda v: sympy.diag(*v), COLUMNS),
    "diagonal": Reference(lambda a: a.diagonal().T, SQUARES),
    "softmax": Reference(_softmax, COLUMNS),
    "dot": Reference(lambda a, b: sum(_entrywise(a, b)), ALIKE),
    "norm": Reference(lambda a: _rounded(mp.sqrt(_float(sum(x * x for x in a)))), MATRICES),
    "one_norm": Reference(lambda v: sum(map(abs, v)), COLUMNS),
    "nuclear_norm": Reference(lambda a: sum(_singular_values(a)), MATRICES),
    "spectral_norm": Reference(lambda a: max(_singular_values(a)), MATRICES),
    "above": Reference(Matrix.vstack, [(WIDE,), (WIDE[0, :], WIDE, -WIDE), (TALL, WIDE[:, 1:])]),
    "beside": Reference(Matrix.hstack, [(WIDE,), (TALL[:, 0], TALL, -TALL), (WIDE, TALL[1:, :])]),
    "band": Reference(_band, [tuple(map(S, x)) for x in ((0, 1), (0, 2, 1), (2, 1, 2, 2))]),
    "kronecker": Reference(_kronecker, [(a, b) for (a,) in MATRICES[1::3] for b in (TALL, WIDE)]),
    "vec": Reference(lambda a: Matrix([*a.T]), MATRICES),
    "expm": Reference(lambda a: _from_mpmath(mp.expm(_in_mpmath(a))), SQUARES),
    "matrix_root": Reference(_root, [(a, S(k)) for (a,) in SQUARES for k in (3, 2)]),
    "whole_power": Reference(_whole_power, [(a, k) for (a,) in SQUARES[::2] for (k,) in NUMBERS]),
    "power_of": Reference(_power_of, [(a, k) for (a,) in SQUARES for (k,) in NUMBERS]),
}
