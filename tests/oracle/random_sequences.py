"""Random statements about sums, products, ranges, recurrences and means: laws and near misses.

Limits, signs and constants are drawn, so that each law is often off by one.
"""

from functools import cache
from typing import NamedTuple

import sympy as sp

import covarify as cv
from covarify import equal, forall, integral, mean
from covarify.symbolic.kernel.terms import variable

from .sampling import NUMBERS, random_point

i, j, t = sp.symbols("i j t", integer=True)
T, k = sp.symbols("T k", integer=True, nonnegative=True)
c, y, z = sp.symbols("c y z", real=True)
a, b, x = map(sp.Function, "abx")
POOLS = [NUMBERS, [abs(each) for each in NUMBERS], [each for each in NUMBERS if 0 <= each <= 1]]


class Drawn(NamedTuple):
    """`successor` gives x(t + 1) from t and x(t), at a point that is to meet the hypotheses."""

    goal: object
    given: tuple = ()
    successor: object = x(t)

    def point(self, random, *formulas):
        """The sequences are tables of numbers, and x is unrolled from its first."""
        counts = {variable(each.name): sp.S(random.randint(0, 4)) for each in (T, k)}
        point, pool = random_point(random, *formulas, fixed=counts), random.choice(POOLS)
        point["a"], point["b"] = (cache(lambda index: random.choice(pool)) for _ in "ab")

        @cache
        def unrolled(index):
            if index <= 0:
                return random.choice(pool)
            known = {x(t): unrolled(index - 1), a(t): point["a"](index - 1), t: index - 1}
            return self.successor.xreplace({**known, c: point.get(variable("c"), sp.S.Zero)})

        return point | {"x": unrolled}


def slip(random):
    return random.choice([0, 0, 0, 0, 0, 1, -1])


def sums(random):
    term = random.choice([a(i), a(i) ** 2, i * a(i), a(i) * b(i), a(i) + c, i])
    low, off = random.choice([0, 1]), slip(random)

    def at(index):
        return term.subs(i, index)

    def over(body=term, low=low, high=T, index=i):
        return cv.sum(body, (index, low, high))

    return random.choice(
        [
            Drawn(equal(over(high=T + 1), over() + at(T + 1 + off))),
            Drawn(equal(over(), over(high=T - 1) + at(T))),
            Drawn(equal(over(at(i + 1) - term), at(T + 1) - at(low + off))),
            Drawn(equal(over(at(j + 1), low - 1, T - 1 + off, j), over())),
            Drawn(equal(over(at(T - i), 0), over(low=off))),
            Drawn(equal(over(), over(high=k) + over(low=k + 1 + off)), (k <= T + slip(random),)),
            Drawn(equal(over(c * term + 1), c * over() + T + 1 - low + off)),
            Drawn(equal(over(term * over()), over() * over(high=T + off))),
            Drawn(equal(over(over(a(j), low, i, j)), over((T - i + 1 + off) * a(i)))),
            Drawn(equal(2 * over(i, high=T + off), T * (T + 1))),
        ]
    )


def products(random):
    term, off = random.choice([a(i), 1 + a(i), c * a(i), i + 1]), slip(random)

    def over(body=term, low=1, high=T):
        return cv.product(body, (i, low, high))

    return random.choice(
        [
            Drawn(equal(over(high=T + 1), over() * term.subs(i, T + 1 + off))),
            Drawn(equal(over(term * b(i)), over() * over(b(i), 1 + off))),
            Drawn(equal(over(2 * term), 2 ** (T + off) * over())),
            Drawn(equal(over(low=T + 1 + off), 1)),
            Drawn(over() > 0, (forall((i, 1 + off, T), term > 0),)),
            Drawn(over(1 + a(i)) >= 1 + off, (forall((i, 1, T + slip(random)), a(i) >= 0),)),
        ]
    )


def ranges(random):
    whole, known = (i, 0, T), (i, slip(random), T + slip(random))
    positive, rising = forall(known, a(i) >= 0), forall(known, a(i + 1) >= a(i))
    return random.choice(
        [
            Drawn(cv.sum(a(i), whole) >= 0, (positive,)),
            Drawn(cv.sum(a(i), whole) >= a(k), (positive, k <= T + slip(random))),
            Drawn(cv.sum(a(i), whole) <= T + 1 + slip(random), (forall(known, a(i) <= 1),)),
            Drawn(
                cv.sum(a(i), (i, 1 + slip(random), T + 1)) > 0, (forall((i, 0, T + 2), a(i) > 0),)
            ),
            Drawn(a(T + 1) >= a(0), (rising,)),
            Drawn(forall(whole, a(i) + a(T) >= 0), (positive,)),
            Drawn(forall((T, 0, k), a(T) >= 0), (random.choice([a(T) >= 0, positive]), k <= T)),
            Drawn(a(T + 1) >= a(0), (a(T + 1) >= a(T),)),
        ]
    )


def recurrences(random):
    off, half = slip(random), sp.S.Half
    successor, goal, *given = random.choice(
        [
            (x(t) + c, equal(x(T), x(0) + (T + off) * c)),
            (x(t) + a(t), equal(x(T), x(0) + cv.sum(a(i), (i, 0, T - 1 + off)))),
            (a(t) * x(t), equal(x(T), x(0) * cv.product(a(i), (i, off, T - 1)))),
            (2 * x(t), equal(x(T), 2 ** (T + off) * x(0))),
            (x(t) + 2 * t + 1, equal(x(T), x(0) + (T + off) ** 2)),
            (x(t) + a(t) ** 2, x(T) >= x(abs(off))),
            (half * x(t) + half, x(T) <= 1 + off, x(0) <= 1),
            (c * x(t), x(T) >= 0, x(0) >= 0, c >= off),
        ]
    )
    rule = forall((t, max(0, slip(random)), T - 1 + slip(random)), equal(x(t + 1), successor))
    return Drawn(goal, (rule, *given), successor)


def means(random):
    f, g = random.sample([z, z**2, a(z), c * z + 1], 2)
    E, off = random.choice([mean, mean, mean, integral]), slip(random)
    return random.choice(
        [
            Drawn(equal(E(c * f + g + 1, z), c * E(f, z) + E(g, z) + 1)),
            Drawn(E(f**2, z) >= (1 + off) * E(f, z) ** 2),
            Drawn(equal(E((f - E(f, z)) ** 2, z), E(f**2, z) - (1 + off) * E(f, z) ** 2)),
            Drawn(equal(E(E(f * y, z), y), E(f, z) * E(y + off, y))),
            Drawn(equal(E(f * y, (y, z)), E(f, (y, z)) * E(y, (y, z)))),
            Drawn(equal(E(f * g, z), E(f, z) * random.choice([g, E(g, z)]))),
            Drawn(equal(E(cv.sum(i * f, (i, 1, T)), z), cv.sum(i, (i, 1 + off, T)) * E(f, z))),
            Drawn(E((c + z) ** 2, z) >= c**2, (equal(E(z, z), off),)),
            Drawn(E(f**2, z) >= 0, (random.choice([z >= 0, E(z, z) >= 0]),)),
        ]
    )


FAMILIES = {each.__name__: each for each in (sums, products, ranges, recurrences, means)}
