"""Sets a context up for the search along a flow: lemmas first, then the linear solutions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...kernel.axioms import Law
from ...kernel.terms import Term
from ..base.applications import underived
from ..base.effort import Effort
from ..base.steps import Step, assume, ordered, parts
from ..context import Context
from ..lemmas.instances import add_lemmas
from .equations import Equation, equations_in, occurrences
from .fields import formulas_for_fields
from .intervals import Flow
from .solutions import add_solutions, adopt


def opened(
    context: Context,
    equations: Sequence[Equation],
    stated: Sequence[Term],
    lemmas: Sequence[Law],
    effort: Effort,
    add_instances: Callable[[Context, Sequence[Term]], None],
) -> Flow:
    """`stated` are the goal and the other hypotheses. The context does not have the equations."""
    goal, *facts = stated
    every = [*stated, *(each.step.formula for each in equations)]
    fields = [
        list(formulas_for_fields(context, lemma, place, equations, every))
        for place, lemma in enumerate(lemmas)
    ]
    unused = [lemma for lemma, found in zip(lemmas, fields, strict=True) if not found]
    is_pointwise = any(not equations_in(map(assume, lemma.premises)) for lemma in unused)

    def notice(inner: Context, term: Term) -> None:
        if any(fact.operator == "always" for fact in facts):
            add_instances(inner, [term, *facts])
        if is_pointwise:
            add_lemmas(inner, lemmas, [term, *facts])

    known = {step.formula.arguments[0]: step for found in fields for step in found}
    flow = Flow(equations, tuple(facts), effort, known, notice)
    spent = _take_lemmas(context, flow, lemmas, every) if unused else set()
    for each in equations:
        if each.step in spent:
            context.used.update(("solved", path) for path in each.paths)
    unsolved = [path for path in flow.paths if ("solved", path) not in context.used]
    add_solutions(context, flow, unsolved, goal)
    return flow


def _take_lemmas(
    context: Context, flow: Flow, lemmas: Sequence[Law], stated: Sequence[Term]
) -> set[Step]:
    """The steps that they rest on. One that says where a path is counts as its solution."""
    trial = context.copy()
    for each in flow.equations:
        trial.remember(each.step)
    shown = add_lemmas(trial, lemmas, stated)
    for step in (part for lemma in shown for part in parts(context.structured.links.tidied(lemma))):
        if _is_solution(flow, step.formula):
            adopt(context, step)
        elif not equations_in([step]):
            context.add(step)
    return {step for lemma in shown for step in ordered(lemma)}


def _is_solution(flow: Flow, formula: Term) -> bool:
    if formula.operator != "equal":
        return False
    left, right = (occurrences(flow.paths, side) for side in formula.arguments)
    value = formula.arguments[0]
    return value in left and value is underived(value) and value not in right
