"""Inequalities by the sign of a derivative: f ≥ 0 at one point, and f rises away from it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from ...kernel.derivatives import differentiate
from ...kernel.errors import Rejected
from ...kernel.inference import rising
from ...kernel.terms import ONE, ZERO, Term, at_least, greater, make, replace, subterms, variable
from ..base.effort import Effort
from ..base.polynomials import UNIT, Factors, Polynomial
from ..base.steps import Step, assume, axiom, cases, combine, monotone
from ..base.values import cached_subterms
from ..scalar.factored import normalise

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_DEPTH = 6
TRANSCENDENTAL = ("exp", "log", "sin", "cos", "atan", "asin", "erf")


def _curved(context: Context, polynomial: Polynomial, moving: Term) -> list[int]:
    ring = context.ring
    atoms = [
        atom for atom in polynomial.degrees if moving in cached_subterms(ring.atoms[atom])[:-1]
    ]
    return [atom for atom in atoms if ring.atoms[atom].operator in TRANSCENDENTAL]


def _arguments(context: Context, polynomial: Polynomial) -> list[Polynomial]:
    atoms = [context.ring.atoms[atom] for atom in polynomial.degrees]
    return [context.ring.of(a.arguments[0]) for a in atoms if a.operator in TRANSCENDENTAL]


def _movers(context: Context, polynomial: Polynomial) -> list[Term]:
    """What to differentiate in: the variables, and the atoms inside the functions."""
    ring = context.ring
    inner = [a for argument in _arguments(context, polynomial) for a in argument.degrees]
    atoms = [ring.atoms[atom] for atom in inner if ring.inside(atom)]
    terms = subterms(ring.term(polynomial))
    plain = [] if any(t.shape for t in terms) else [t for t in terms if t.operator == "variable"]
    return list(dict.fromkeys([*plain, *(atom for atom in atoms if atom.operator != "power")]))


def prove(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """Move one variable to where the inequality is plain, and show the sign of the slope."""
    if context.depth >= MOST_DEPTH:
        return None
    ring, plans = context.ring, []
    polynomial = ring.of(goal)
    variables = _movers(context, polynomial)
    for moving in variables:
        for divisor, positive in _divisors(context, polynomial, moving):
            body = goal.arguments[0] if divisor == UNIT else goal.arguments[0] / ring.term(divisor)
            scratch = context.copy()
            try:
                slope = differentiate(body, moving)
            except Rejected:  # It is a size, an index or the like.
                break
            scratch.introduce(slope)
            normal = normalise(scratch.system, ring.of(slope))
            plans.append(
                (
                    _difficulty(context, normal.factors, moving),
                    moving,
                    body,
                    positive,
                    normal.factors,
                )
            )
    plans.sort(key=lambda plan: plan[0])
    for _, moving, body, positive, factors in plans[: 3 if context.depth == 0 else 1]:
        for anchor in dict.fromkeys(_anchors(context, polynomial, moving, factors, variables)):
            try:
                step = from_anchor(
                    context, make(goal.operator, body, ZERO), moving, anchor, recurse
                )
            except Rejected:
                step = None
            if step:
                finish = context.copy()
                finish.add(positive)
                finish.add(step)
                return recurse(finish, goal, Effort.LINEAR)
    return None


def _difficulty(context: Context, factors: list[tuple[Polynomial, int]], moving: Term) -> int:
    """How far the slope is from a plain polynomial."""
    cost = 0
    for factor, _ in factors:
        curved = set(_curved(context, factor, moving))
        own = context.ring.atom(moving)
        if curved:
            cost += 10 * len(curved)
            cost += sum(1 + monomial.count(own) for monomial in factor.terms)
    return cost


def _divisors(
    context: Context, polynomial: Polynomial, moving: Term
) -> Iterator[tuple[Polynomial, Step]]:
    """Positive divisors after which an exponential, a logarithm or the variable stands alone."""
    ring, curved = context.ring, _curved(context, polynomial, moving)
    if not curved:
        return
    exponentials = [atom for atom in curved if ring.atoms[atom].operator == "exp"]
    options = [UNIT]
    options += [Polynomial.of(*(a for a in m if a in exponentials)) for m in polynomial.terms]
    options += [polynomial.leading(atom) for atom in curved if atom not in exponentials]
    own = ring.atom(moving)
    options += [polynomial.leading(own)] if own in polynomial.degrees else []
    for option in dict.fromkeys(each.scaled(1 / each.content()) for each in options):
        for divisor in (option, -option):
            if step := context.side_condition(ring.relation("greater", divisor), 1):
                yield divisor, step
                break


def _anchors(
    context: Context, whole: Polynomial, moving: Term, factors: Factors, variables: list[Term]
) -> Iterator[Term]:
    """Where the slope vanishes, then the usual points of contact, then the ends of the range."""
    ring = context.ring
    own = ring.atom(moving)

    def roots(polynomials: list[Polynomial]) -> Iterator[Term]:
        for polynomial in polynomials:
            others = [atom for atom in polynomial.degrees if atom != own]
            if polynomial.degrees.get(own) == 1 and all(
                moving not in cached_subterms(ring.atoms[a]) for a in others
            ):
                lead, rest = polynomial.leading(own), -polynomial.coefficient(own, 0)
                if not lead.degrees:
                    yield ring.term(rest.scaled(1 / lead.constant))
                elif context.side_condition(ring.relation("unequal", lead), 0):
                    yield ring.term(rest) / ring.term(lead)

    yield from roots([factor for factor, _ in factors])
    yield from (ZERO, ONE)
    yield from (other for other in variables if moving not in cached_subterms(other))
    arguments = _arguments(context, whole)
    gaps = [a - b for a, b in combinations(arguments, 2)]
    yield from roots([*arguments, *(argument - UNIT for argument in arguments), *gaps])
    relations = [step.formula for step in context.known.values()]
    limits = [each for each in relations if each.operator in ("greater", "greater_equal")]
    yield from (root for root in roots(list(map(ring.of, limits))) if not _is_running(root))


def _is_running(term: Term) -> bool:
    return any(part.operator == "variable" and "#" in part.data for part in subterms(term))


def from_anchor(
    context: Context, goal: Term, moving: Term, anchor: Term, recurse: Prove
) -> Step | None:
    body = goal.arguments[0]
    start = replace(body, {moving: anchor})
    if context.samples.doubt(at_least(start, 0)):
        return None
    running = variable(f"#u{context.depth + 1}")
    curve = replace(body, {moving: running})
    strict = goal.operator == "greater" and context.samples.doubt(greater(start, 0))
    split = axiom("excluded_middle", greater(moving, anchor))
    sides = []
    for case, side in zip(split.formula.arguments, (1, -1), strict=True):
        low, high = (anchor, moving)[::side]
        between, needed = rising(side * curve, running, low, high, strict)
        samples = context.samples.where(case).between(running, low, high)
        if samples.doubt(needed):
            return None
        sides.append((case, side, low, high, between, needed, samples))
    scratch = context.copy()
    scratch.depth += 1
    kind = "greater_equal" if strict else goal.operator
    if not (base := recurse(scratch, make(kind, start, ZERO), Effort.SQUARES)):
        return None
    branches = []
    for case, side, low, high, between, needed, samples in sides:
        branch = context.assuming(case)
        if step := recurse(branch, goal, Effort.ALGEBRA):
            branches.append(step)
            continue
        order = branch.side_condition((greater if strict else at_least)(high, low))
        inner = branch.copy()
        inner.depth += 1
        inner.system.samples = samples
        inner.add(assume(between))
        if not order or not (slope := recurse(inner, needed, Effort.SQUARES)):
            return None
        rise = monotone(side * curve, running, low, high, order, slope, strict)
        branches.append(combine(goal, rise, base))
    return cases(goal, split, branches)
