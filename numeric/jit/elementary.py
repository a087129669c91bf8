"""The elementary functions in every lane, by range reduction and a polynomial.

A pair (high, low) stands for a sum, and holds about twice a float's digits. Lanes that a reduction
does not cover go to the C library. Overflow and underflow come from real multiplications, so that
the processor flags them as it does for NumPy.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from .code import FLOAT, WHOLE, Code, alike, builtin
from .machine import Native, Processor

Lanes = Any
fma = partial(builtin, "fma")

_ROUNDER = 1.5 * 2**52  # Adding it leaves the nearest integer in the last bits.
# The first is short, so its multiples are exact.
_LOG_TWO = 0.6931471803691238, 1.9082149292705877e-10
_HALF_PI = 1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33
_TWO_THIRDS = 2 / 3, 2.0**-53 / 3
_SMALLEST = 2.0**-1022
# (1 + 2a)·exp(a²)·erfc(a) for a from 0 to 28, in powers of (a − 4)/(a + 4), by `mpmath.chebyfit`.
_SCALED_TAIL = (
    *(1.2329951186255526, -0.1396211168405629, 0.01537965210262074),
    *(0.06809705425473732, -0.10103906603635213, 0.09373283499679412),
    *(-0.06633036581152939, 0.03716751556249286, -0.016197734059115006),
    *(0.005031969755895426, -0.00075777334141333, -0.00019925550755614952),
    *(0.000150622243948303, -2.4403169244974074e-05, -1.1224789135154701e-05),
    *(5.7178872846321855e-06, 3.0135049944875397e-07, -8.351619688696847e-07),
    *(6.270727157198311e-08, 1.1534943745754157e-07, -7.71541861441783e-09),
    *(-1.3670989863347383e-08, -1.8206098680308682e-09),
)


def _polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Lowest power first. The even and the odd powers are two chains, which run side by side."""
    square = x * x
    chains = []
    for *rest, chain in (coefficients[::2], coefficients[1::2]):
        for coefficient in reversed(rest):
            chain = fma(chain, square, coefficient)
        chains.append(chain)
    return fma(chains[1], x, chains[0])


def _product(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    high = x * y
    return high, fma(x, y, -high)


def _sum(larger: Lanes, smaller: Lanes) -> tuple[Lanes, Lanes]:
    high = larger + smaller
    return high, smaller - (high - larger)


def _at_most(limit: float, x: Lanes) -> Lanes:
    """NaN stays NaN."""
    return np.where(x > limit, limit, x)


def _reduced_exponential(x: Lanes, bias: int, low: Lanes = None) -> tuple[Lanes, Lanes]:
    """Bits that end in k + bias, and m, where exp(x + low) = 2ᵏ(1 + m)."""
    rounded = fma(x, 1 / math.log(2), _ROUNDER + bias)
    count = rounded - (_ROUNDER + bias)
    rest = fma(count, -_LOG_TWO[1], fma(count, -_LOG_TWO[0], x))
    rest = rest if low is None else rest + low
    series = _polynomial(rest, [1 / math.factorial(k) for k in range(2, 14)])
    return rounded.view(WHOLE), fma(rest * rest, series, rest)


def _exp(x: Lanes, low: Lanes = None, halvings: int = 0) -> Lanes:
    bounded = _at_most(750, np.where(x < -750, -750, x))
    low = None if low is None else np.where(bounded == x, low, 0)
    bits, excess = _reduced_exponential(bounded, 2 * 1023 - halvings, low)
    # 2ᵏ in two factors, since it may be no float where the result is one.
    first, second = ((part << 52).view(FLOAT) for part in (bits >> 1, bits - (bits >> 1)))
    return fma(excess, first, first) * second


def _expm1(size: Lanes) -> Lanes:
    """For a size from 0 to 40. Larger ones count as 40."""
    bits, excess = _reduced_exponential(_at_most(40, size), 1023)
    scale = (bits << 52).view(FLOAT)
    return fma(excess, scale, scale - 1)


def _tanh(x: Lanes) -> Lanes:
    growth = _expm1(2 * abs(x))
    return np.copysign(growth / (growth + 2), x)


def _sinh(x: Lanes) -> Lanes:
    growth = _expm1(abs(x))
    near = 0.5 * (growth + growth / (growth + 1))
    return np.copysign(np.where(abs(x) < 40, near, _exp(abs(x), halvings=1)), x)


def _cosh(x: Lanes) -> Lanes:
    half = _exp(abs(x), halvings=1)
    return half + 0.25 / half


def _reduced_logarithm(x: Lanes) -> tuple[Lanes, Lanes]:
    """k and f, where a positive x is 2ᵏ(1 + f), and 1 + f is within a factor √2 of 1."""
    lowest, one, rounder = np.array([math.sqrt(0.5), 1, _ROUNDER]).view(np.int64).tolist()
    is_subnormal = x < _SMALLEST
    scaled: Lanes = x * np.where(is_subnormal, 2.0**54, 1)
    bits = scaled.view(WHOLE) + (one - lowest)
    bias = np.where(is_subnormal, _ROUNDER + 1023 + 54, _ROUNDER + 1023)
    count = ((bits >> 52) | rounder).view(FLOAT) - bias
    return count, ((bits & (2**52 - 1)) + lowest).view(FLOAT) - 1


def _log(x: Lanes) -> Lanes:
    # log(1 + f) = 2·atanh(s) and 2s = f − sf, where s = f/(2 + f).
    count, excess = _reduced_logarithm(x)
    ratio = excess / (2 + excess)
    square = ratio * ratio
    series = _polynomial(square, [2 / (2 * k + 1) for k in range(1, 11)])
    small = fma(ratio, fma(square, series, -excess), count * _LOG_TWO[1])
    result = np.where(x < math.inf, fma(count, _LOG_TWO[0], excess + small), x)
    return np.where(x > 0, result, np.where(x == 0, -math.inf, math.nan))


def _log1p(x: Lanes) -> Lanes:
    """For x that is not negative."""
    rounded = 1 + x
    return _log(rounded) + np.where(x < 2.0**53, (x - (rounded - 1)) / rounded, 0)


def _long_log(x: Lanes) -> tuple[Lanes, Lanes]:
    """A pair, since a power multiplies the logarithm's error by up to 745."""
    count, excess = _reduced_logarithm(x)
    below, below_low = _sum(2, excess)
    reciprocal = 1 / below
    ratio = excess * reciprocal
    ratio_low = fma(-ratio, below_low, fma(-ratio, below, excess)) * reciprocal
    square, square_low = _product(ratio, ratio)
    cube, cube_low = _product(square, ratio)
    third, low = _product(cube, _TWO_THIRDS[0])
    low = fma(fma(square_low, ratio, cube_low), _TWO_THIRDS[0], fma(cube, _TWO_THIRDS[1], low))
    low = fma(ratio_low, _polynomial(square, [2, 2, 2]), low)
    low = fma(cube * square, _polynomial(square, [2 / (2 * k + 1) for k in range(2, 13)]), low)
    high, first = _sum(count * _LOG_TWO[0], 2 * ratio)
    high, second = _sum(high, third)
    return _sum(high, fma(count, _LOG_TWO[1], low + (first + second)))


def _power(base: Lanes, exponent: Lanes) -> Lanes:
    logarithm, logarithm_low = _long_log(abs(base))
    high, low = _product(exponent, logarithm)
    size = _exp(high, fma(exponent, logarithm_low, low))
    is_whole, is_even = np.floor(exponent) == exponent, 2 * np.floor(0.5 * exponent) == exponent
    result = np.where(base < 0, np.where(is_whole, np.where(is_even, size, -size), math.nan), size)
    usual = (base != 0) & (abs(base) < math.inf) & (abs(exponent) < math.inf)
    return base.code.unless(usual, [result], lambda: [builtin("pow", base, exponent)])[0]


def _sine_and_cosine(x: Lanes) -> Lanes:
    rounded = fma(x, 2 / math.pi, _ROUNDER)
    count, quadrant, rest = rounded - _ROUNDER, rounded.view(WHOLE), x
    for part in _HALF_PI:
        rest = fma(count, -part, rest)
    square = rest * rest
    odd, even = (
        _polynomial(square, [(-1) ** k / math.factorial(2 * k + first) for k in range(1, 9)])
        for first in (1, 0)
    )
    sine, cosine = fma(rest * square, odd, rest), fma(square, even, 1)
    swaps = (quadrant & 1) != 0

    def signed(value: Lanes, turns: Lanes) -> Lanes:
        return (value.view(WHOLE) ^ ((turns & 2) << 62)).view(FLOAT)

    results = [
        np.where(x == 0, x, signed(np.where(swaps, cosine, sine), quadrant)),
        signed(np.where(swaps, sine, cosine), quadrant + 1),
    ]
    return x.code.unless(abs(x) < 2.0**30, results, lambda: [builtin("sin", x), builtin("cos", x)])


def _atan2(y: Lanes, x: Lanes) -> Lanes:
    is_steep = abs(y) > abs(x)
    rise, run = np.where(is_steep, abs(x), abs(y)), np.where(is_steep, abs(y), abs(x))
    is_turned = rise > run * math.tan(math.pi / 8)
    slope = np.where(is_turned, rise - run, rise) / np.where(is_turned, rise + run, run)
    square = slope * slope
    series = _polynomial(square, [(-1) ** k / (2 * k + 1) for k in range(1, 21)])
    angle = fma(slope * square, series, slope)
    angle = np.where(is_turned, angle + _HALF_PI[1] / 2 + _HALF_PI[0] / 2, angle)
    angle = np.where(is_steep, _HALF_PI[1] - angle + _HALF_PI[0], angle)
    angle = np.where(x < 0, 2 * _HALF_PI[1] - angle + 2 * _HALF_PI[0], angle)
    usual = (run > _SMALLEST) & (run < 2.0**1000)
    return y.code.unless(usual, [np.copysign(angle, y)], lambda: [builtin("atan2", y, x)])[0]


def _log_of_sum(x: Lanes, excess: Callable[[Lanes], Lanes]) -> Lanes:
    """log(1 + excess(x)), where that sum tends to 2x."""
    is_far = x > 2.0**60
    near = excess(_at_most(2.0**60, x))
    return _log1p(np.where(is_far, x, near)) + np.where(is_far, math.log(2), 0)


def _asinh(x: Lanes) -> Lanes:
    return np.copysign(_log_of_sum(abs(x), lambda a: a + a * a / (1 + np.sqrt(fma(a, a, 1)))), x)


def _acosh(x: Lanes) -> Lanes:
    return np.where(x < 1, math.nan, _log_of_sum(x, lambda a: a - 1 + np.sqrt(fma(a, a, -1))))


def _atanh(x: Lanes) -> Lanes:
    return np.copysign(0.5 * _log1p(2 * abs(x) / (1 - abs(x))), x)


def _tail(size: Lanes) -> Lanes:
    """erfc, for a size that is not negative."""
    series = _polynomial((size - 4) / (size + 4), _SCALED_TAIL)
    return series / fma(size, 2, 1) * _exp(*_product(size, -size))


def _erfc(x: Lanes) -> Lanes:
    tail = _tail(_at_most(28, np.where(x < -6, 6, abs(x))))
    return np.where(x < 0, 2 - tail, tail)


def _erf(x: Lanes) -> Lanes:
    size = _at_most(6, abs(x))
    scale = 2 / math.sqrt(math.pi)
    terms = [scale * (-1) ** k / (math.factorial(k) * (2 * k + 1)) for k in range(16)]
    near = size * _polynomial(size * size, terms)
    return np.copysign(np.where(size < 0.75, near, 1 - _tail(size)), x)


@cache
def _compiled(
    function: Callable[..., Lanes], arity: int, processor: Processor
) -> tuple[Native, int]:
    code = Code(processor, [(FLOAT, processor.lanes)] * arity)
    result = function(*code.arguments)
    results = result if isinstance(result, list) else [result]
    return code.compile(results), len(results)


def _called(function: Callable[..., Lanes], index: int, *operands: Lanes) -> Lanes:
    """Each function is compiled once and called, which keeps a model's own code short."""
    values = alike(operands, FLOAT)
    code, key = values[0].code, (function, *map(str, values))
    if key not in code.results_of_calls:
        native, count = _compiled(function, len(values), code.processor)
        code.results_of_calls[key] = code.call(native, count, *values)
    return code.results_of_calls[key][index]


_OWN: dict[str, Callable[..., Lanes]] = {
    **{"exp": _exp, "log": _log, "sinh": _sinh, "cosh": _cosh, "tanh": _tanh},
    **{"arcsinh": _asinh, "arccosh": _acosh, "arctanh": _atanh, "erf": _erf, "erfc": _erfc},
    "power": _power,
    "arctan2": _atan2,
}
FUNCTIONS: dict[str, Callable[..., Lanes]] = {
    **{name: partial(_called, function, 0) for name, function in _OWN.items()},
    "sin": partial(_called, _sine_and_cosine, 0),
    "cos": partial(_called, _sine_and_cosine, 1),
    "tan": lambda x: np.sin(x) / np.cos(x),
    "arctan": lambda x: np.atan2(x, 1),
    "arcsin": lambda x: np.atan2(x, np.sqrt(fma(x, -x, 1))),
    "arccos": lambda x: np.atan2(np.sqrt(fma(x, -x, 1)), x),
}
