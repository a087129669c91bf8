"""Numerical checks of closed forms. They reject wrong answers, and no verdict rests on them."""

import contextlib
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

import mpmath
import sympy
from sympy.core.function import AppliedUndef

from .normalisers import centres

_TRIES = 300
_ERRORS = (ArithmeticError, TypeError, ValueError, NameError, NotImplementedError)


def points(expression: Any, given: Sequence[Any], count: int) -> Iterator[dict[Any, Any]]:
    """Seeded values, for the symbols and unknown functions, at which `given` holds."""
    whole = sympy.Tuple(expression, *given)
    unknowns = list(sympy.ordered(whole.free_symbols | whole.atoms(AppliedUndef)))
    generator = random.Random(0)
    # A factor such as r + 5 changes its sign only beyond the constant in it.
    shifts = [0, 0, 0, *sorted({abs(each.as_coeff_Add()[0]) for each in whole.atoms(sympy.Add)})]

    def draw(unknown: Any) -> Any:
        signs = [1] if unknown.is_nonnegative else [-1] if unknown.is_nonpositive else [1, -1]
        size = sympy.Rational(generator.randint(30, 100), generator.choice([23, 37, 107, 311]))
        size += generator.choice(shifts)
        return generator.choice(signs) * (sympy.ceiling(2 * size) if unknown.is_integer else size)

    def admitted(point: dict[Any, Any]) -> bool:
        with contextlib.suppress(TypeError):  # A comparison of numbers that are not real.
            return all(fact.xreplace(point) == sympy.true for fact in given)
        return False

    drawn = ({unknown: draw(unknown) for unknown in unknowns} for _ in range(_TRIES))
    return itertools.islice(filter(admitted, drawn), count)


def differs(value: Any, expected: Any, tolerance: float = 1e-12) -> bool | None:
    """Whether two constants differ, or None if one is no finite number."""
    with contextlib.suppress(*_ERRORS):
        first, second = complex(sympy.N(value, 30)), complex(expected)
        if mpmath.isfinite(first) and mpmath.isfinite(second):
            return abs(first - second) > tolerance * (1 + abs(second))
    return None


def departure(value: Any, expected: int, given: Sequence[Any]) -> str | None:
    """The value minus the expected one, in words, at a sample where that is not 0."""
    if value.has(sympy.Integral, sympy.Sum, sympy.Derivative):
        return None
    for point in points(value, given, 5):
        if differs(number := value.xreplace(point), expected):
            where = ", ".join(f"{symbol} = {each}" for symbol, each in point.items())
            difference = sympy.N(sympy.N(number, 30) - expected, 6)
            return f"{difference} at {where}" if where else str(difference)
    return None


def estimate(integrand: Any, x: Any, low: Any, high: Any, discrete: bool) -> Any:
    """The integral or sum as a float, or None if it does not settle."""
    with contextlib.suppress(*_ERRORS), mpmath.workdps(15):
        function = sympy.lambdify(x, integrand, "mpmath", cse=True, docstring_limit=0)
        if discrete:
            near, far = (
                mpmath.fsum(map(function, mpmath.arange(max(low, -n), min(high, n) + 1)))
                for n in (max(0, abs(low) if low.is_finite else 0) + size for size in (150, 300))
            )
            return far if abs(far - near) < 1e-10 * abs(far) else None
        inner = [cut for cut in [*centres(integrand, x), 0, 1] if low < cut < high]
        # A doubly exponential tail cannot be evaluated at the nodes of an infinite range.
        steep = any(node.exp.has(sympy.exp) for node in integrand.atoms(sympy.exp))
        ends = [max(low, -200), min(high, 200)] if steep else [low, high]
        cuts = sorted({mpmath.mpf(sympy.N(cut, 25)) for cut in [*ends, *inner]})
        value, error = mpmath.quad(function, cuts, error=True, maxdegree=5)
        cut_short = steep and any(abs(function(end)) > 1e-12 for end in set(ends) - {low, high})
        return value if error < 1e-10 and abs(value) < 1e12 and not cut_short else None
    return None
