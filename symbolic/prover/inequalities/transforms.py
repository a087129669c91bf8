"""An inequality, by applying an increasing function to both sides."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...kernel.logic import negate
from ...kernel.terms import FALSE, ZERO, Term, greater, make, number, subterms
from ...kernel.theories.elementary import exp, log
from ..base.effort import Effort
from ..base.polynomials import Polynomial, root_degree
from ..base.steps import Step, assume, axiom, by_contradiction, combine, multiplied

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def by_conjugate(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """big + small ≥ 0 when big ≥ 0 and big² ≥ small², which is free of one square root."""
    ring = context.ring
    polynomial = ring.of(goal)
    rules = context.system.rules.by_atom
    roots = [a for a in polynomial.degrees if root_degree(ring.atoms[a]) == 2 and a in rules]
    if not roots:
        return None
    plain = polynomial.coefficient(roots[-1], 0)
    for big in (plain, polynomial - plain):
        conjugate = big.scaled(2) - polynomial
        needs = [ring.relation("greater_equal", big)]
        needs.append(ring.relation(goal.operator, polynomial * conjugate))
        if any(map(context.samples.refute, needs)):
            continue
        first = recurse(context, needs[0], Effort.SQUARES)
        second = first and recurse(context, needs[1], Effort.SQUARES)
        if first and second:
            denial = assume(negate(goal))
            kind = denial.formula.operator
            other = combine(ring.relation(kind, conjugate), denial, (first, number(2)))
            return by_contradiction(goal, combine(FALSE, multiplied([denial, other]), second))
    return None


def by_exponential(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """A sum of logarithms is positive when the product of their arguments is above 1."""
    ring = context.ring
    polynomial = ring.of(goal)
    logs = [atom for atom in polynomial.degrees if ring.atoms[atom].operator == "log"]
    moving = [atom for atom in logs if ring.inside(atom)]
    linear_in_logs = all(len(m) == 1 for m in polynomial.terms if set(m) & set(logs))
    if not moving or not linear_in_logs or "exponential" in context.used:
        return None
    context = context.copy()
    context.used.add("exponential")
    if polynomial.degree > 1 or polynomial.constant:
        return None
    high, low = exp(goal.arguments[0]), exp(ZERO)
    if not (step := recurse(context, make(goal.operator, high, low), Effort.SQUARES)):
        return None
    order = axiom("increasing", low, high)
    context.add(step)
    context.add(order)
    return recurse(context, goal, Effort.ALGEBRA)


def by_logarithm(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """Compare a power such as (1 + x)^t with the rest by their logarithms."""
    ring, groups = context.ring, _by_powers(context, context.ring.of(goal))
    if len(groups) != 2 or "exponential" in context.used:
        return None
    context = context.copy()
    context.used.add("exponential")
    for high, low in (groups, groups[::-1]):
        sides = ring.term(high), ring.term(-low)
        proofs = [step for side in sides if (step := context.side_condition(greater(side, 0)))]
        if len(proofs) == 2:
            step = recurse(context, make(goal.operator, *map(log, sides)), Effort.SQUARES)
            if step:
                context.add(step)
                context.add(axiom("increasing", *map(log, sides[::-1]), using=proofs))
                return recurse(context, goal, Effort.ALGEBRA)
    return None


def _by_powers(context: Context, polynomial: Polynomial) -> list[Polynomial]:
    """The terms, grouped by their exponentials of logarithms."""
    atoms = [atom for atom in polynomial.degrees if context.ring.atoms[atom].operator == "exp"]
    inner = {atom: subterms(context.ring.atoms[atom]) for atom in atoms}
    powers = [atom for atom in atoms if any(term.operator == "log" for term in inner[atom])]
    groups: dict[tuple[int, ...], list[Any]] = {}
    for monomial, value in polynomial.terms.items():
        groups.setdefault(tuple(a for a in monomial if a in powers), []).append((monomial, value))
    return [Polynomial(pairs) for pairs in groups.values()]
