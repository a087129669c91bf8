"""Contradictions that are positive combinations of products of known inequalities."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from ...kernel.evaluation import evaluate
from ...kernel.terms import FALSE, at_least, number
from ..base.polynomials import UNIT, Monomial, Polynomial, expanded
from ..base.steps import Step, Summand, combine, evaluated, is_strict, multiplied, squared
from ..solvers.linear_program import solve_by_support, solve_linear
from .factored import normalise
from .facts import ScalarFacts
from .termwise_signs import monomial_sign

MOST_GENERATORS = 600
MOST_EXACT = 25  # Exact pivoting sees any margin, but can take very long on a larger program.


class Generator(NamedTuple):
    """The product of `steps`; or, with a `multiplier`, a multiple of one equation."""

    polynomial: Polynomial
    steps: Sequence[Step]
    multiplier: Polynomial | None = None

    @property
    def strict(self) -> bool:
        return all(map(is_strict, self.steps))


def enclosures(system: ScalarFacts, atoms: Sequence[int], bits: int) -> list[Step]:
    """Rational bounds on those atoms that are constants."""
    steps = []
    for atom in atoms:
        term = system.ring.atoms[atom]
        with ctx.workprec(bits + 40):
            value = None if system.ring.inside(atom) else evaluate(term, {})
            if value is not None and abs(value) < 2**30 and arb(value).rad() < fmpq(1, 2**bits):
                middle = (arb(value).mid() * 2**bits).floor().unique_fmpz()
                low, high = (number(fmpq(middle + shift, 2**bits)) for shift in (-2, 3))
                steps += [evaluated(at_least(term, low)), evaluated(at_least(high, term))]
    return steps


def related(system: ScalarFacts, focus: Polynomial | None) -> list[Step]:
    """The inequalities and equations that share atoms with `focus`, the nearest first."""
    waiting = [*reversed(system.inequalities.items()), *system.equations.items()]
    if focus is None:
        return [step for _, step in waiting]
    atoms = set(focus.degrees)
    found: list[Step] = []
    while True:
        atoms |= {other for atom in atoms for other in system.rules.below(atom)}
        near = [pair for pair in waiting if atoms & set(pair[0].degrees)]
        if not near:
            return found
        waiting = [pair for pair in waiting if not atoms & set(pair[0].degrees)]
        found += [step for _, step in near]
        atoms.update(*(polynomial.degrees for polynomial, _ in near))


def _generators(system: ScalarFacts, focus: Polynomial | None, degree: int) -> list[Generator]:
    ring, steps = system.ring, related(system, focus)
    atoms = sorted({atom for step in steps for atom in ring.of(step.formula).degrees})
    # Long numbers make a large exact program slow.
    steps += enclosures(system, atoms, 64 if degree == 1 else 10)
    equations = [step for step in steps if step.formula.operator == "equal"]
    basic = [Generator(ring.of(s.formula), [s]) for s in steps if s not in equations]
    generators = basic + [Generator(ring.of(step.formula), [step], UNIT) for step in equations]
    if degree > 1:
        top = max((each.polynomial.degree for each in generators), default=0)
        generators += [
            Generator(ring.of(step.formula) * Polynomial.of(atom), [step], Polynomial.of(atom))
            for step in equations
            for atom in atoms
        ]
        bases = dict.fromkeys([*map(Polynomial.of, atoms), *system.nonzero])
        for base in (each for each in bases if set(each.degrees) <= set(atoms)):
            if not system.sign(base)[1] and base.degree <= top:
                square = squared(ring.term(base), system.nonzero.get(base))
                basic.append(Generator(base * base, [square]))
                generators.append(basic[-1])
        for count in range(2, degree + 1):
            for group in combinations_with_replacement(basic, count):
                size = sum(each.polynomial.degree for each in group)
                if size <= top + degree - 1 and len(generators) < MOST_GENERATORS:
                    generators.append(_product(system, group))
    monomials = dict.fromkeys(m for each in generators for m in each.polynomial.terms if m)
    for monomial in monomials:
        side, step = monomial_sign(system, monomial)
        if step:
            generators.append(Generator(Polynomial.of(*monomial, times=side), [step]))
    return [*generators, Generator(UNIT, [])]


def _product(system: ScalarFacts, group: Sequence[Generator]) -> Generator:
    polynomial = expanded([(each.polynomial, 1) for each in group])
    system.ring.budget.spend(len(polynomial.terms))
    steps = [step for each in group for step in each.steps]
    if not system.rules.reducible(polynomial):
        return Generator(polynomial, steps)
    normal = normalise(system, polynomial, strip=False)
    return Generator(normal.core, [normal.forward(multiplied(steps))])


def _cancellable(generators: list[Generator]) -> list[Generator]:
    """Drop each generator with a term that no other could cancel."""
    while True:
        signs: dict[Monomial, set[bool]] = {}
        for each in generators:
            for monomial, value in each.polynomial.terms.items():
                sides = [True, False] if each.multiplier else [value > 0]
                signs.setdefault(monomial, set()).update(sides)
        kept = [g for g in generators if all(len(signs[m]) == 2 for m in g.polynomial.terms)]
        if len(kept) == len(generators):
            return kept
        generators = kept


def contradiction(system: ScalarFacts, focus: Polynomial | None, degree: int) -> Step | None:
    """`false`, as a sum of products of up to `degree` facts that multiplies out to 0 > 0."""
    if system.absurdity or system.samples:
        return system.absurdity
    generators = _cancellable(_generators(system, focus, degree))
    if not any(each.strict for each in generators):
        return None
    system.ring.budget.spend(300 + 6 * sum(len(each.polynomial.terms) for each in generators))
    solve = solve_linear if len(generators) <= MOST_EXACT else solve_by_support
    weights: list[Any] | None = solve(
        [each.polynomial for each in generators],
        free=[bool(each.multiplier) for each in generators],
        strict=[each.strict for each in generators],
    )
    if weights is None:
        return None
    summands: list[Summand] = []
    for each, weight in zip(generators, weights, strict=True):
        if weight and each.steps:
            factor = system.ring.term((each.multiplier or UNIT).scaled(weight))
            summands.append((multiplied(each.steps), factor))
    return combine(FALSE, *summands)
