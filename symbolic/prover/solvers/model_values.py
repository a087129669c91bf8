"""Z3's numbers as terms. An irrational one is a root of a polynomial, which no term can name."""

from math import gcd
from typing import Any

from flint import arb, fmpq

from ...kernel.evaluation import evaluate
from ...kernel.terms import Term, number

_HALF, _THIRD = number(fmpq(1, 2)), number(fmpq(1, 3))


def is_irrational(value: Any) -> bool:
    return hasattr(value, "approx")


def rational(value: Any, digits: int = 12) -> Any:
    """The value, or one that agrees with it to this many digits."""
    return fmpq((value.approx(digits) if is_irrational(value) else value).as_string())


def by_radicals(value: Any) -> Term | None:
    """The value exactly, if a power of it solves an equation that real radicals can."""
    if not is_irrational(value):
        return number(rational(value))
    coefficients = [rational(each) for each in value.poly()]
    power = gcd(*(degree for degree, each in enumerate(coefficients) if each))
    near = rational(value, 30)
    target = near**power
    for root in _real_roots(coefficients[::power]):
        size = evaluate(root, {})
        if size is not None and abs(arb(size) - target) < abs(target) * fmpq(1, 10**12):
            if power == 1:
                return root
            magnitude = (root if target > 0 else -root) ** number(fmpq(1, power))
            return magnitude if near > 0 else -magnitude
    return None


def _real_roots(coefficients: list[Any]) -> list[Term]:
    """Up to degree 2, and by Cardano's formula for a cubic with only one."""
    monic = [each / coefficients[-1] for each in coefficients[:-1]]
    if len(monic) == 1:
        return [number(-monic[0])]
    if len(monic) == 2:
        middle = -monic[1] / 2
        spread = number(middle * middle - monic[0]) ** _HALF
        return [number(middle) + spread, number(middle) - spread]
    if len(monic) != 3:
        return []
    c, b, a = monic
    p, q = b / 3 - a * a / 9, a * b / 6 - a**3 / 27 - c / 2  # Shifted, it is t³ + 3pt = 2q.
    cube_root = (number(abs(q)) + number(q * q + p**3) ** _HALF) ** _THIRD
    shifted = cube_root - number(p) * cube_root**-1
    return [(shifted if q > 0 else -shifted) - number(a / 3)]
