"""Equations as a triangular set of rewrite rules, applied by pseudo-division."""

from __future__ import annotations

from typing import NamedTuple

from ...kernel.terms import Term, equal, product
from ..base.polynomials import UNIT, Polynomial, Ring, divided
from ..base.steps import Step, Summand, axiom, combine


class Rule(NamedTuple):
    """`polynomial` = 0 lowers its atom's degree. Its leading coefficient's factors are non-zero."""

    polynomial: Polynomial
    step: Step
    nonzero: dict[Polynomial, Step]


class Quotient(NamedTuple):
    """A polynomial as numerator over denominator, with `link` proving denominator·p = numerator."""

    numerator: Polynomial
    denominator: dict[Polynomial, int]
    nonzero: dict[Polynomial, Step]
    link: Step | None


class Rules:
    """For each atom that can be eliminated, the equation that does so."""

    def __init__(self, ring: Ring, rules: dict[int, Rule] | None = None) -> None:
        self.ring = ring
        self.by_atom = dict(rules or {})
        self._quotients: dict[Polynomial, Quotient] = {}
        self._heights: dict[int, int] = {}

    def put(self, atom: int, rule: Rule | None) -> None:
        if rule:
            self.by_atom[atom] = rule
        else:
            del self.by_atom[atom]
        self._quotients, self._heights = {}, {}

    def reducible(self, polynomial: Polynomial) -> list[int]:
        return [
            atom
            for atom, degree in polynomial.degrees.items()
            if atom in self.by_atom and degree >= self.by_atom[atom].polynomial.degrees[atom]
        ]

    def below(self, atom: int) -> list[int]:
        rule = self.by_atom.get(atom)
        return [other for other in rule.polynomial.degrees if other != atom] if rule else []

    def leads_to(self, start: int, target: int) -> bool:
        seen, stack = {start}, [start]
        while stack:
            fresh = set(self.below(stack.pop())) - seen
            seen |= fresh
            stack += fresh
        return target in seen

    def _height(self, atom: int) -> int:
        if atom not in self._heights:
            self._heights[atom] = 1 + max(map(self._height, self.below(atom)), default=0)
        return self._heights[atom]

    def reduce(self, polynomial: Polynomial) -> Quotient:
        if polynomial not in self._quotients:
            result = Quotient(polynomial, {}, {}, None)
            while atoms := self.reducible(result.numerator):
                result = self._divide(polynomial, result, max(atoms, key=self._height))
                result = self._cancel(polynomial, result)
            self._quotients[polynomial] = result
        return self._quotients[polynomial]

    def _gap(self, source: Polynomial, top: Polynomial, bottom: dict[Polynomial, int]) -> Term:
        ring = self.ring
        return equal(
            product([*ring.factor_terms(bottom.items()), ring.term(source)]), ring.term(top)
        )

    def _divide(self, source: Polynomial, state: Quotient, atom: int) -> Quotient:
        ring, rule = self.ring, self.by_atom[atom]
        degree = rule.polynomial.degrees[atom]
        constant, factors = ring.factor(rule.polynomial.leading(atom))
        divisor = rule.polynomial.scaled(1 / constant)
        lead, rest, quotient, rounds = divisor.leading(atom), state.numerator, Polynomial(), 0
        while (top := rest.degrees.get(atom, 0)) >= degree:
            ring.budget.spend(1 + len(rest.terms) * len(divisor.terms) // 3)
            shift = rest.leading(atom) * Polynomial.of(*[atom] * (top - degree))
            if lead != UNIT:
                rest, quotient, rounds = rest * lead, quotient * lead, rounds + 1
            rest, quotient = rest - shift * divisor, quotient + shift
        denominator = dict(state.denominator)
        for factor, power in factors:
            denominator[factor] = denominator.get(factor, 0) + power * rounds
        summands: list[Summand] = [(rule.step, ring.term(quotient.scaled(1 / constant)))]
        if state.link:
            scale = product(ring.factor_terms((f, power * rounds) for f, power in factors))
            summands.append((state.link, scale))
        link = combine(self._gap(source, rest, denominator), *summands)
        return Quotient(rest, denominator, {**state.nonzero, **rule.nonzero}, link)

    def _cancel(self, source: Polynomial, state: Quotient) -> Quotient:
        numerator, denominator, link = state.numerator, dict(state.denominator), state.link
        for factor in state.denominator:
            while link and factor in denominator:
                if numerator and not set(factor.degrees) <= set(numerator.degrees):
                    break
                self.ring.budget.spend(5 + len(numerator.terms))
                quotient, remainder = divided(numerator, factor)
                if remainder:
                    break
                numerator = quotient
                denominator[factor] -= 1
                denominator = {each: power for each, power in denominator.items() if power}
                gap = self._gap(source, numerator, denominator)
                smaller = gap.arguments[0] - gap.arguments[1]
                using = [state.nonzero[factor], link]
                link = axiom("cancel", self.ring.term(factor), smaller, using=using)
        return Quotient(numerator, denominator, state.nonzero, link)
