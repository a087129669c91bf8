"""An inequality, from the tangent lines and the monotonicity of its functions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.logic import negate
from ...kernel.terms import ONE, PI, ZERO, Term, at_least, greater, make, number, subterms
from ..base.effort import Effort
from ..base.polynomials import Polynomial
from ..base.steps import Step, axiom, by_contradiction
from ..scalar import products_of_facts
from .by_z3 import by_solver

if TYPE_CHECKING:
    from ..context import Context


_ANCHORS = {"exp": ZERO, "log": ONE, "atan": ZERO, "erf": ZERO}
MOST_COMPARED = 8


def _function_facts(context: Context) -> list[Step]:
    """Tangent lines and monotonicity for the functions that occur."""
    ring, facts = context.ring, []
    terms = [ring.atoms[atom] for atom in context.described]
    for term in terms:
        if term.operator == "exp":
            facts += [axiom("exp_tangent", side * term.arguments[0]) for side in (1, -1)]
        elif term.operator == "log" and context.side_condition(greater(term.arguments[0], 0)):
            facts += [axiom("exp_tangent", side * term) for side in (1, -1)]
        elif term.operator in ("sin", "cos"):
            angle = term.arguments[0] + (number(fmpq(1, 2)) * PI if term.operator == "cos" else 0)
            inside = make("and", at_least(angle, 0), at_least(PI, angle))
            if step := context.side_condition(inside):
                facts.append(axiom("sine_positive", angle, using=[step]))
            for angle in (term.arguments[0], -term.arguments[0]):
                if step := context.side_condition(greater(angle, 0), 1):
                    facts.append(axiom("sine_tangent", angle, using=[step]))
    for operator, anchor in _ANCHORS.items():
        group = [term for term in terms if term.operator == operator][:MOST_COMPARED]
        proofs: dict[Term, list[Step]] = {}
        for term in [*group, make(operator, anchor)] if group else []:
            if operator != "log":
                proofs[term] = []
            elif step := context.side_condition(greater(term.arguments[0], 0)):
                proofs[term] = [step]
        for first, second in combinations(proofs, 2):
            for pair in ((first, second), (second, first)):
                facts.append(axiom("increasing", *pair, using=proofs[first] + proofs[second]))
    return facts


def _with_function_facts(context: Context) -> Context:
    """The context with those facts, less the disjunctions that stay open."""
    richer = context.copy()
    for fact in _function_facts(context):
        richer.add(fact)
    richer.settle()
    return richer


def _orders(context: Context) -> Iterator[Step]:
    """The order of two curved arguments in different variables, where the samples suggest one."""
    ring = context.ring
    atoms = [a for a in context.described if ring.atoms[a].operator in _ANCHORS and ring.inside(a)]
    for first, second in permutations(atoms[:MOST_COMPARED], 2):
        high, low = ring.atoms[first], ring.atoms[second]
        if high.operator == low.operator and ring.inside(first) != ring.inside(second):
            order = greater(high.arguments[0], low.arguments[0])
            is_alike = len(subterms(high)) == len(subterms(low)) and ring.of(order).degree > 1
            if (
                is_alike
                and not context.samples.doubt(order)
                and (step := context.side_condition(order))
            ):
                yield step


def by_bounds(context: Context, goal: Term) -> Step | None:
    ring = context.ring
    if not any(
        ring.atoms[atom].operator in (*_ANCHORS, "sin", "cos") for atom in context.described
    ):
        return None
    orders = list(_orders(context.copy())) if len(context.samples.points) > 3 else []
    denial = context.assuming(negate(goal))
    for order in orders:
        denial.add(order)
    absurdity = contradiction(denial, Effort.SQUARES, ring.of(goal))
    return by_contradiction(goal, absurdity) if absurdity else None


def contradiction(context: Context, effort: Effort, focus: Polynomial | None = None) -> Step | None:
    richer = _with_function_facts(context)
    if effort is Effort.SOLVER:
        return richer.absurdity or by_solver(richer)
    system = richer.system
    return products_of_facts.contradiction(system, focus, 1) or products_of_facts.contradiction(
        system, focus, 2
    )
