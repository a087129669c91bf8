"""An inequality, by applying an increasing function to both sides: a square, exp or log."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.logic import negate
from ...kernel.terms import FALSE, ZERO, Term, at_least, greater, make, number, subterms
from ...kernel.theories.elementary import exp, log
from ..base.effort import Effort
from ..base.polynomials import Polynomial, root_degree
from ..base.steps import Step, assume, axiom, by_contradiction, combine, multiplied

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


class _Transform(NamedTuple):
    needs: list[Term]  # That the function increases there, and last the transformed goal.
    back: Callable[[list[Step]], Step]  # From their proofs, the order of the original sides.
    once: bool  # Whether it bars another such transform, which might undo it.


def by_increasing_function(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """Prove f(high) ≥ f(low) in place of high ≥ low, where that is simpler."""
    for choose in (_squares, _exponentials, _logarithms):
        for needs, back, once in choose(context, goal):
            if (once and "transform" in context.used) or any(map(context.samples.refute, needs)):
                continue
            inner, proofs = context.copy(), []
            if once:
                inner.used.add("transform")
            with context.ring.budget.share(0.5):
                for need in needs:
                    if not (step := recurse(inner, need, Effort.SQUARES)):
                        break
                    proofs.append(step)
                else:
                    inner.add(proofs[-1])
                    inner.add(back(proofs))
                    if step := recurse(inner, goal, Effort.ALGEBRA):
                        return step
    return None


def _squares(context: Context, goal: Term) -> Iterator[_Transform]:
    """big + small ≥ 0 when big ≥ 0 and big² ≥ small², which is free of one square root."""
    ring, rules = context.ring, context.system.rules.by_atom
    polynomial = ring.of(goal)
    roots = [a for a in polynomial.degrees if root_degree(ring.atoms[a]) == 2 and a in rules]
    plain = polynomial.coefficient(roots[-1], 0) if roots else None
    for big in () if plain is None else (plain, polynomial - plain):
        conjugate = big.scaled(2) - polynomial

        def back(proofs: list[Step], conjugate: Polynomial = conjugate) -> Step:
            denial = assume(negate(goal))
            other = ring.relation(denial.formula.operator, conjugate)
            product = multiplied([denial, combine(other, denial, (proofs[0], number(2)))])
            return by_contradiction(goal, combine(FALSE, product, proofs[1]))

        squared = ring.relation(goal.operator, polynomial * conjugate)
        yield _Transform([at_least(ring.term(big), 0), squared], back, once=False)


def _exponentials(context: Context, goal: Term) -> Iterator[_Transform]:
    """A sum of logarithms is positive when the product of their arguments is above 1."""
    ring = context.ring
    polynomial = ring.of(goal)
    moving = any(ring.atoms[a].operator == "log" and ring.inside(a) for a in polynomial.degrees)
    if moving and polynomial.degree <= 1 and not polynomial.constant:
        high, low = exp(goal.arguments[0]), exp(ZERO)
        order = axiom("increasing", low, high)
        yield _Transform([make(goal.operator, high, low)], lambda proofs: order, once=True)


def _logarithms(context: Context, goal: Term) -> Iterator[_Transform]:
    """A power such as (1 + x)^t is compared with the rest by their logarithms."""
    ring, groups = context.ring, _by_powers(context, context.ring.of(goal))
    for plus, minus in (groups, groups[::-1]) if len(groups) == 2 else ():
        sides = ring.term(plus), ring.term(-minus)
        high, low = map(log, sides)

        def back(proofs: list[Step], high: Term = high, low: Term = low) -> Step:
            return axiom("increasing", low, high, using=proofs[:2])

        needs = [*(greater(side, 0) for side in sides), make(goal.operator, high, low)]
        yield _Transform(needs, back, once=True)


def _by_powers(context: Context, polynomial: Polynomial) -> list[Polynomial]:
    """The terms, grouped by their exponentials of logarithms."""
    atoms = [atom for atom in polynomial.degrees if context.ring.atoms[atom].operator == "exp"]
    inner = {atom: subterms(context.ring.atoms[atom]) for atom in atoms}
    powers = [atom for atom in atoms if any(term.operator == "log" for term in inner[atom])]
    return polynomial.split_by(powers)
