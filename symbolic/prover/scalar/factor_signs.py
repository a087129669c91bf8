"""Proving one relation from a system, by the signs of its factors and by linear combinations."""

from __future__ import annotations

from collections.abc import Callable

from ...kernel.logic import negate
from ...kernel.terms import Term
from ..base.polynomials import Polynomial, divided
from ..base.steps import (
    Step,
    axiom,
    by_contradiction,
    combine,
    is_strict,
    multiplied,
    nonzero,
    restate,
    squared,
    weakened,
)
from . import products_of_facts
from .factored import Normal, normalise
from .facts import ScalarFacts
from .termwise_signs import UNKNOWN, Signed

# A further method for a relation whose polynomial is reduced and factored no further.
Method = Callable[[Term], Step | None]


def establish(
    system: ScalarFacts, goal: Term, degree: int, harder: Method | None = None
) -> Step | None:
    """The relation, using products of up to `degree` facts."""
    if system.absurdity:
        return restate(goal, system.absurdity)
    if system.samples.refute(goal):
        return None
    normal = normalise(system, system.ring.of(goal))
    step = _from_factors(system, normal, goal.operator, degree, harder)
    return restate(goal, normal.backward(step)) if step else None


def sign_of(system: ScalarFacts, factor: Polynomial, strict: bool, degree: int = 2) -> Signed:
    for side in (1, -1):
        goal = system.ring.relation("greater" if strict else "greater_equal", factor.scaled(side))
        if step := establish(system, goal, degree):
            return side, step
    return UNKNOWN


def _from_factors(
    system: ScalarFacts, normal: Normal, kind: str, degree: int, harder: Method | None
) -> Step | None:
    ring, factors = system.ring, normal.factors
    goal = ring.relation(kind, normal.core)
    if not factors:
        if kind == "unequal" and normal.sign:
            return restate(goal, nonzero(combine(ring.relation("greater", Polynomial.of()))))
        holds = {"equal": [0], "unequal": [], "greater": [1], "greater_equal": [0, 1]}
        return combine(goal) if normal.sign in holds[kind] else None
    if len(factors) == 1 and factors[0][1] == 1:
        return _irreducible(system, goal, degree, harder)

    def prove(kind: str, polynomial: Polynomial) -> Step | None:
        return _irreducible(system, ring.relation(kind, polynomial), degree, harder)

    if kind == "equal":
        for factor, _ in factors:
            if step := prove("equal", factor):
                return combine(goal, (step, ring.term(divided(normal.core, factor)[0])))
        return _irreducible(system, goal, degree, harder)
    if kind == "unequal":
        proofs = [step for factor, _ in factors if (step := prove("unequal", factor))]
        terms = [ring.term(factor) for factor, power in factors for _ in range(power)]
        whole = axiom("product_nonzero", *terms, using=proofs)
        return restate(goal, whole) if len(proofs) == len(factors) else None
    side, steps = normal.sign, []
    for factor, power in factors:
        own, step = 1, None
        if power % 2 == 0:
            not_zero = prove("unequal", factor) if kind == "greater" else None
            if kind == "greater" and not not_zero:
                return None
            step = squared(ring.term(factor), not_zero)
        elif not (step := prove(kind, factor)):
            own, step = -1, prove(kind, -factor)
        if not step:
            return _irreducible(system, goal, degree, harder)
        side *= own
        steps += [step] * (power if power % 2 else power // 2)
    if side < 0:
        return _irreducible(system, goal, degree, harder)
    return restate(goal, multiplied(steps))


def _by_parts(system: ScalarFacts, goal: Term) -> Step | None:
    """Split off the terms with one atom, where they factor, and find each part's sign alone."""
    ring = system.ring
    rest, proofs = ring.of(goal), []
    if len(rest.terms) < 5:
        return None
    for atom in list(rest.degrees):
        part = Polynomial(pair for pair in rest.terms.items() if atom in pair[0])
        sides = [ring.relation("greater_equal", each) for each in (part, rest - part)]
        if len(part.terms) < 2 or part == ring.of(goal) or any(map(system.samples.refute, sides)):
            continue
        if any(len(factor.terms) == len(part.terms) for factor, _ in ring.factor(part)[1]):
            continue
        strict = goal.operator == "greater" and establish(system, ring.relation("greater", part), 1)
        if step := strict or establish(system, sides[0], 1):
            rest = rest - part
            proofs.append(step)
    kind = "greater_equal" if any(map(is_strict, proofs)) else goal.operator
    last = establish(system, ring.relation(kind, rest), 1) if proofs else None
    return combine(goal, *proofs, last) if last else None


def _irreducible(
    system: ScalarFacts, goal: Term, degree: int, harder: Method | None
) -> Step | None:
    polynomial, kind = system.ring.of(goal), goal.operator
    if kind == "unequal":
        if step := system.is_nonzero(polynomial.scaled(1 / polynomial.content())):
            return restate(goal, step)
    elif kind == "equal":
        if step := system.equations.get(polynomial) or system.equations.get(-polynomial):
            return restate(goal, step)
    else:
        side, step = system.sign(polynomial)
        if step and side > 0 and (is_strict(step) or kind == "greater_equal"):
            return step if kind == "greater" else weakened(step)
    if system.samples.refute(goal):
        return None
    if kind == "equal" and degree:
        sides = [system.ring.relation("greater_equal", polynomial.scaled(s)) for s in (1, -1)]
        above = _irreducible(system, sides[0], degree, harder)
        below = above and _irreducible(system, sides[1], degree, harder)
        if above and below:
            return axiom("antisymmetry", goal.arguments[0], using=[above, below])
        return None
    if degree > 1 and kind in ("greater", "greater_equal") and (step := _by_parts(system, goal)):
        return step
    if degree:
        denial = system.assuming(negate(goal))
        focus = None if kind == "unequal" else polynomial
        for count in range(1, degree + 1):
            if absurdity := products_of_facts.contradiction(denial, focus, count):
                return by_contradiction(goal, absurdity)
    if kind == "unequal" and harder:
        for side in (1, -1):
            strict = system.ring.relation("greater", polynomial.scaled(side))
            if not system.samples.refute(strict) and (step := harder(strict)):
                return restate(goal, nonzero(step))
        return None
    return harder(goal) if harder and kind != "equal" else None
