"""Signs that can be read off a polynomial, term by term."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ...kernel.inference import holds_on
from ...kernel.terms import number
from ..base.polynomials import Monomial, Polynomial
from ..base.steps import Step, Summand, combine, evaluated, is_strict, multiplied, squared

if TYPE_CHECKING:
    from .facts import ScalarFacts

Signed = tuple[int, Step | None]  # A side, and a proof that side·p is positive or non-negative.
UNKNOWN: Signed = (0, None)


def recorded_sign(system: ScalarFacts, polynomial: Polynomial) -> Signed:
    if polynomial in system.inequalities:
        return 1, system.inequalities[polynomial]
    opposite = system.inequalities.get(-polynomial)
    return (-1, opposite) if opposite else UNKNOWN


def monomial_sign(system: ScalarFacts, monomial: Monomial) -> Signed:
    side, steps = 1, []
    for atom, power in Counter(monomial).items():
        base = Polynomial.of(atom)
        own, step = recorded_sign(system, base)
        if step:
            side *= own**power
            steps += [step] * power
        elif power % 2:
            return UNKNOWN
        else:
            steps += [squared(system.ring.atoms[atom], system.nonzero.get(base))] * (power // 2)
    return side, multiplied(steps)


def _constant_sign(system: ScalarFacts, constant: Polynomial) -> Signed:
    for side in (1, -1):
        formula = system.ring.relation("greater", constant.scaled(side))
        if formula not in system.constants:
            system.ring.budget.spend(20)
            system.constants[formula] = holds_on(formula, {})
        if system.constants[formula]:
            return side, evaluated(formula)
    return UNKNOWN


def termwise_sign(system: ScalarFacts, polynomial: Polynomial) -> Signed:
    """If all terms have one sign, once those that differ by a constant such as π are gathered."""
    ring = system.ring
    moving = {atom for atom in polynomial.degrees if ring.inside(atom)}
    sides, strict = set(), False
    summands: list[Summand] = []
    for monomial, coefficient in polynomial.coefficients(moving).items():
        side, step = monomial_sign(system, monomial)
        if step is None:
            return UNKNOWN
        if coefficient.degrees:
            own, constant = _constant_sign(system, coefficient)
            if constant is None:
                return UNKNOWN
            summands.append(multiplied([constant, step]) if monomial else constant)
        else:
            own = 1 if coefficient.constant > 0 else -1
            if monomial:
                summands.append((step, number(abs(coefficient.constant))))
        sides.add(side * own)
        strict = strict or is_strict(step)
        if len(sides) > 1:
            return UNKNOWN
    if not sides:
        return UNKNOWN
    (side,) = sides
    kind = "greater" if strict else "greater_equal"
    return side, combine(ring.relation(kind, polynomial.scaled(side)), *summands)
