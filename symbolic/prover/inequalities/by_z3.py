"""The last resort: Z3's word that the known facts contradict each other."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import FALSE
from ..base.polynomials import Polynomial
from ..base.steps import SOLVER, Step
from ..scalar import products_of_facts
from ..solvers.smt import solve_real

if TYPE_CHECKING:
    from ..context import Context

SOLVER_WORK = 3_000_000


def _polynomial_facts(context: Context) -> list[Step]:
    """What Z3 is told."""
    system = context.system
    facts = [*system.inequalities.values(), *system.nonzero.values(), *system.equations.values()]
    facts += [rule.step for rule in system.rules.by_atom.values()]
    return [
        *facts,
        *context.disjunctions,
        *products_of_facts.enclosures(system, list(context.described), 30),
    ]


def _integer_atoms(context: Context) -> list[int]:
    wholes = [context.ring.of(step.formula.arguments[0]) for step in context.integers]
    return [atom for whole in wholes for atom in whole.degrees if whole == Polynomial.of(atom)]


def by_solver(context: Context) -> Step | None:
    facts = _polynomial_facts(context)
    context.ring.budget.spend(5_000)
    formulas = [fact.formula for fact in facts]
    answer, _ = solve_real(context.ring, formulas, _integer_atoms(context), SOLVER_WORK)
    return Step(FALSE, SOLVER, (FALSE,), (*facts, *context.integers)) if answer == "unsat" else None
