"""The real number that a float in traced code stands for.

A float is its shortest decimal. But Python works out `1 - 0.9` before any tracer sees it, and to
take 0.09999999999999998 at its word would tell equal optimisers apart.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from ..symbolic.kernel.terms import HALF, PI, Term, make, number
from . import scalars
from .errors import Unreadable


def exact(value: Any) -> Term:
    """An integer, a fraction, or a float as its shortest decimal."""
    fraction = Fraction(str(value))
    return number(fmpq(fraction.numerator, fraction.denominator))


def literal(value: Any) -> Term:
    """A Python or NumPy float. One with all its digits in use must be a simple expression."""
    if not math.isfinite(value):
        raise Unreadable(f"it computes with {value}, which is not a real number")
    is_single = isinstance(value, np.float32)
    digits, largest = (5, 100) if is_single else (12, 10_000)
    if len(np.format_float_scientific(value).split("e")[0].strip("-").replace(".", "")) <= digits:
        return exact(value)
    if value == int(value) and abs(value) <= (2**24 if is_single else 2**53):
        return number(int(value))
    size, rounding = abs(float(value)), float(np.finfo(type(value)).eps)
    for term, near, error in _readings(size, digits, largest):
        if abs(near - size) <= error * rounding:
            return term if value > 0 else scalars.multiply(scalars.MINUS_ONE, term)
    raise Unreadable(
        f"the number {value!s} was rounded before it could be traced. Pass what it is computed "
        "from as a keyword, and compute it with the library's own functions"
    )


def _readings(size: float, digits: int, largest: int) -> Iterator[tuple[Term, float, float]]:
    """Each with its value, and its rounding error in units of the float's precision."""
    decimal = f"{size:.{digits - 1}e}"
    yield exact(decimal), float(decimal), 2 * size
    if digits > 6 and float(f"{size:.13e}") != size:
        # Nobody typed these digits, and a difference such as 1 - 0.999 magnifies their error.
        yield exact(short := f"{size:.7e}"), float(short), 2**12 * size
    if size < 1 and (complement := round(Fraction(size), digits - 2)):
        yield exact(complement), float(complement), 0.5
    scale = Fraction(10) ** min(0, math.floor(math.log10(size)) + 1)
    for unit in (Fraction(1), scale):
        ratio = (Fraction(size) / unit).limit_denominator(largest) * unit
        if ratio.numerator <= largest:
            yield exact(ratio), float(ratio), 2 * size
    if 1 / largest < size < largest**0.5:
        ratio = Fraction(size / math.pi).limit_denominator(12)
        yield scalars.multiply(exact(ratio), PI), ratio * math.pi, 2 * size
        ratio = Fraction(size**2).limit_denominator(largest // 10)
        yield exact(ratio) ** HALF, math.sqrt(ratio), 2 * size
        for whole in (2, 10):
            yield make("log", number(whole)), math.log(whole), size
        yield make("exp", number(1)), math.e, size
    if 1e-40 < size < 1e40:
        power = round(math.log2(size))
        yield exact(Fraction(2) ** power), 2.0**power, 0
