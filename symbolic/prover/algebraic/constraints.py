"""Using up a hypothesis that is not linear: to make the goal homogeneous, or to remove an atom."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from ...kernel.terms import Term, make, number
from ..base.polynomials import Polynomial, Ring, divided, expanded
from ..base.steps import Step, combine, multiplied, without_factor
from ..scalar.facts import ScalarFacts
from .definitions import is_linear, radicals

if TYPE_CHECKING:
    from .search import Search


class Scale(NamedTuple):
    """A fact that compares a homogeneous `form` with a positive constant, as abc = 1 does."""

    fact: Step
    form: Polynomial
    degree: int
    constant: Step  # That the constant is positive.


def layers(ring: Ring, polynomial: Polynomial) -> dict[int, Polynomial]:
    """The homogeneous parts, by degree. A constant such as √2 has degree 0."""
    groups = polynomial.grouped(lambda monomial: sum(bool(ring.inside(x)) for x in monomial))
    return {degree: groups[degree] for degree in sorted(groups)}


def scales(system: ScalarFacts, polynomial: Polynomial) -> Iterator[Scale]:
    ring = system.ring
    for difference, fact in [*system.equations.items(), *system.inequalities.items()]:
        found = layers(ring, difference)
        if len(found) != 2 or 0 not in found or is_linear(ring, difference):
            continue
        side, constant = system.strict_sign(found[0])
        form = found[max(found)].scaled(-side)
        if constant and set(form.degrees) <= set(polynomial.degrees):
            yield Scale(fact, form, max(found), constant)


def by_homogenising(search: Search, goal: Term) -> Step | None:
    """Multiply each lower part by a power of form/constant, which is 1 or on one side of 1."""
    ring, system = search.ring, search.system
    polynomial = ring.of(goal)
    found = layers(ring, polynomial)
    if len(found) < 2 or any(map(ring.inside, radicals(system, polynomial))):
        return None
    for scale in list(scales(system, polynomial)):
        if any((max(found) - degree) % scale.degree for degree in found):
            continue
        with ring.budget.share(0.7):
            if step := _homogenised(search, goal, found, scale):
                return step
    return None


def _homogenised(
    search: Search, goal: Term, found: dict[int, Polynomial], scale: Scale
) -> Step | None:
    ring, constant = search.ring, search.ring.of(scale.constant.formula)
    gaps = {degree: (max(found) - degree) // scale.degree for degree in found}
    most, whole = max(gaps.values()), Polynomial()
    for degree, part in found.items():
        factor = expanded([(scale.form, gaps[degree]), (constant, most - gaps[degree])])
        ring.budget.spend(len(part.terms) * len(factor.terms))
        whole += part * factor
    weight = multiplied([scale.constant] * most)
    scaled = ring.of(weight.formula) * ring.of(goal)
    quotient, _ = divided(scaled - whole, ring.of(scale.fact.formula))
    rest: Step | tuple[Step, Term] = (scale.fact, ring.term(quotient))
    if scale.fact.formula.operator != "equal":
        if not (sign := search.by_factors(ring.relation("greater_equal", quotient))):
            return None
        rest = multiplied([sign, scale.fact])
    if not (step := search.by_factors(ring.relation(goal.operator, whole))):
        return None
    product = make(goal.operator, weight.difference * goal.arguments[0], goal.arguments[1])
    return without_factor(goal, weight, combine(product, step, rest))


def by_eliminating(search: Search, goal: Term) -> Step | None:
    """Solve an equation for a power of one atom. The fewer facts mention it, the less is lost."""
    system, atoms = search.system, search.ring.of(goal).degrees
    facts = [*system.equations, *(each for each in system.inequalities if len(each.terms) > 1)]
    options = [
        (sum(atom in fact.degrees for fact in facts), degree, -atom, place)
        for place, equation in enumerate(system.equations)
        for atom, degree in equation.degrees.items()
        if atom in atoms and atom not in system.rules.by_atom and search.ring.inside(atom)
        if all(monomial.count(atom) in (0, degree) for monomial in equation.terms)
    ]
    for _, _, negated, place in sorted(options):
        solved = search.copy()
        solved.system.add(solved.system.equations.pop(list(system.equations)[place]), -negated)
        if -negated in solved.system.rules.by_atom:
            with search.ring.budget.share(0.7):
                return solved.by_factors(goal)
            break
    return None


def by_roots_of_variables(search: Search, goal: Term) -> Step | None:
    """Under abc = 1, every polynomial can be made homogeneous in the cube roots of a, b and c."""
    ring = search.ring
    for scale in scales(search.system, ring.of(goal)):
        variables = [ring.atoms[atom] for atom in scale.form.degrees]
        if len(scale.form.terms) == 1 and all(x.operator == "variable" for x in variables):
            rooted = search.copy()
            for variable in variables:
                rooted.define(variable ** number(fmpq(1, scale.degree)))
            if all(atom in rooted.system.rules.by_atom for atom in scale.form.degrees):
                return rooted.by_factors(goal)
    return None
