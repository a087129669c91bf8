"""A function as its argument t falls to 0: a sum of rates of growth, with bounded coefficients.

Nothing here is trusted. `singular_ends` proves that the sum is the function.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

from flint import arb, fmpq

from ...kernel.evaluation import Value, evaluate, sign
from ...kernel.terms import (
    HALF,
    ONE,
    PI,
    ZERO,
    Term,
    fold,
    make,
    number,
    product,
    rebuild,
    replace,
    total,
    variable,
)
from ...kernel.theories.elementary import exp, log
from ..base.polynomials import Ring
from .taylor import POINT


class NoExpansion(Exception):
    """The function grows at a rate that `Growth` cannot express, or a leading term cancels."""


class Growth(NamedTuple):
    """exp(Σ c·wᵈ)·w^power·(log w)^logs for w = 1/t. `rates` has each (d, c), the highest first."""

    rates: tuple[tuple[Any, Any], ...] = ()
    power: Any = fmpq(0)
    logs: int = 0

    def times(self, other: Growth, count: Any = 1) -> Growth:
        """The product with a power of another."""
        rates = dict(self.rates)
        for degree, value in other.rates:
            rates[degree] = rates.get(degree, 0) + count * value
        if (logs := fmpq(count) * other.logs).q != 1:
            raise NoExpansion
        kept = sorted((pair for pair in rates.items() if pair[1]), reverse=True)
        return Growth(tuple(kept), self.power + count * other.power, self.logs + int(logs.p))

    @property
    def direction(self) -> int:
        """1 if it tends to infinity, -1 if to 0, and 0 if it is constant."""
        lead = self.rates[0][1] if self.rates else self.power or self.logs
        return int(lead > 0) - int(lead < 0)

    @property
    def is_whole_power(self) -> bool:
        return not self.rates and not self.logs and self.power.q == 1

    def term(self, at: Term = POINT) -> Term:
        rates = [exp(total(number(c) * at ** number(-d) for d, c in self.rates))]
        factors = (rates, [at ** number(-self.power)], [(-log(at)) ** self.logs])
        return product(x[0] for x, present in zip(factors, self, strict=True) if present)


CONSTANT, LOGARITHM = Growth(), Growth(logs=1)
Sum = dict[Growth, Term]


def fastest(growths: Iterable[Growth]) -> Growth:
    return reduce(lambda a, b: b if b.times(a, -1).direction > 0 else a, growths)


class Root(NamedTuple):
    """`term` is a power of a base that is `growth` times `unit`."""

    term: Term
    growth: Growth
    unit: Term


class Expansion:
    """`terms` is the sum. Its coefficients are in t, and in names for `small` rates and `waves`."""

    def __init__(self, ring: Ring, function: Term) -> None:
        self.ring = ring
        self.small: dict[Growth, Term] = {}
        self.waves: dict[Term, Term] = {}  # Values in [-1, 1] that need not converge.
        self.positive: list[Term] = []  # Coefficients whose logarithm, root or inverse is taken.
        self.tangents: list[Term] = []  # The large y for which atan y became π/2 − atan(1/y).
        self.roots: list[Root] = []
        self.terms = fold(function, self._visit)

    def written_out(self, term: Term) -> Term:
        small = {name: growth.term() for growth, name in self.small.items()}
        return replace(term, small | {name: wave for wave, name in self.waves.items()})

    def limit(self, coefficient: Term) -> Value:
        values: dict[Term, Value] = dict.fromkeys([POINT, *self.small.values()], fmpq(0))
        return evaluate(coefficient, values | dict.fromkeys(self.waves.values(), arb(0, 1)))

    def _collected(self, pairs: Iterable[tuple[Growth, Term]]) -> Sum:
        groups: dict[Growth, list[Term]] = {}
        for growth, coefficient in pairs:
            self.ring.budget.spend(3)
            groups.setdefault(growth, []).append(coefficient)
        sums = ((growth, self.ring.of(total(group))) for growth, group in groups.items())
        return {growth: self.ring.term(value) for growth, value in sums if value}

    def _product(self, left: Sum, right: Sum) -> Sum:
        return self._collected(
            (g.times(h), a * b) for g, a in left.items() for h, b in right.items()
        )

    def _visit(self, term: Term, below: list[Sum]) -> Sum:
        operator = term.operator
        if term is POINT:
            return {Growth(power=fmpq(-1)): ONE}
        if operator == "add":
            return self._collected(pair for part in below for pair in part.items())
        if operator == "multiply":
            return reduce(self._product, below)
        if all(set(part) <= {CONSTANT} for part in below) and operator not in ("power", "log"):
            same = rebuild(term, [part.get(CONSTANT, ZERO) for part in below])
            return self._collected([(CONSTANT, same)])
        if operator == "power" and term.arguments[1].operator == "number":
            if term.arguments[1].data.q != 1 and (split := self._split(below[0]))[0] != CONSTANT:
                self.roots.append(Root(term, split[0], split[2]))
            return self._power(below[0], term.arguments[1].data)
        if operator == "exp":
            return self._exponential(below[0])
        if operator == "log":
            return self._logarithm(below[0])
        if len(below) != 1:
            raise NoExpansion
        if fastest(below[0]).direction <= 0:
            return {CONSTANT: make(operator, self.bounded(below[0]))}
        if operator == "atan":
            side = self._split(below[0])[1]
            self.tangents.append(side * term.arguments[0])
            inverse = self.bounded(self._power(below[0], fmpq(-1)))
            return {CONSTANT: side * (HALF * PI - make("atan", side * inverse))}
        if operator not in ("sin", "cos", "erf"):
            raise NoExpansion
        return {CONSTANT: self.waves.setdefault(term, variable(f"#wave{len(self.waves)}"))}

    def bounded(self, terms: Sum, over: Growth = CONSTANT) -> Term:
        """A sum that grows no faster than `over`, divided by that, as one coefficient."""

        def factor(growth: Growth) -> Term:
            if growth.is_whole_power:
                return growth.term()
            return self.small.setdefault(growth, variable(f"#small{len(self.small)}"))

        whole = total(factor(growth.times(over, -1)) * value for growth, value in terms.items())
        return self.ring.term(self.ring.of(whole))

    def _split(self, terms: Sum) -> tuple[Growth, int, Term]:
        """A rate, a sign, and a coefficient with a positive limit."""
        top = fastest(terms or [CONSTANT])
        unit = self.bounded(terms, top)
        if (limit := self.limit(unit)) is None or not (side := sign(limit)):
            raise NoExpansion
        unit = self.ring.term(self.ring.of(side * unit))
        if unit.operator != "number" and unit not in self.positive:
            self.positive.append(unit)
        return top, side, unit

    def _power(self, base: Sum, exponent: Any) -> Sum:
        if exponent.q == 1 and exponent >= 0:
            if len(base) != 1:
                return reduce(self._product, [base] * int(exponent.p), {CONSTANT: ONE})
            ((top, unit),) = base.items()
            side = 1
        else:
            top, side, unit = self._split(base)
        if side < 0 and exponent.q != 1:
            raise NoExpansion
        value = ONE if unit is ONE else unit ** number(exponent)
        return self._collected(
            [(CONSTANT.times(top, exponent), side ** abs(int(exponent.p)) * value)]
        )

    def _exponential(self, exponent: Sum) -> Sum:
        whole, rest = CONSTANT, {}
        for growth, value in exponent.items():
            if growth.direction <= 0:
                rest[growth] = value
            elif value.operator != "number" or growth.rates:
                raise NoExpansion
            elif growth == LOGARITHM:
                whole = whole.times(Growth(power=value.data))
            elif growth.logs:
                raise NoExpansion
            else:
                whole = whole.times(Growth(((growth.power, value.data),)))
        return {whole: exp(self.bounded(rest)) if rest else ONE}

    def _logarithm(self, argument: Sum) -> Sum:
        top, side, unit = self._split(argument)
        if side < 0 or top.logs:
            raise NoExpansion
        pairs = [(Growth(power=degree), number(value)) for degree, value in top.rates]
        rest = ZERO if unit is ONE else log(unit)
        return self._collected([*pairs, (LOGARITHM, number(top.power)), (CONSTANT, rest)])

    def families(self) -> Sum:
        """The terms, with those that differ by whole powers of t joined, since they may cancel."""
        groups: dict[Growth, Sum] = {}
        for growth, value in self.terms.items():
            key = growth._replace(power=growth.power - growth.power.floor())
            groups.setdefault(key, {})[growth] = value
        joined: Sum = {}
        for group in groups.values():
            if all(value.operator == "number" for value in group.values()):
                joined |= group
            else:
                joined[fastest(group)] = self.bounded(group, fastest(group))
        return joined
