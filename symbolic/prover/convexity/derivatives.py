"""Between the classes and hypotheses on derivatives, such as f″ ≥ 0 everywhere, in both ways."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...kernel.axioms import instantiate as law_of
from ...kernel.derivatives import gradient, jacobian
from ...kernel.terms import ONE, TRUE, ZERO, Term, all_of, at_least, make, subterms
from ...kernel.theories.function_classes import Function
from ...verdicts.applications import inputs, order_of
from ..base.applications import applications, underived
from ..base.effort import Effort
from ..base.quantifiers import for_all
from ..base.steps import Step, axiom
from ..context import Context
from ..indices.networks import mentioned
from ..structured.goals import tidily
from . import class_goals, estimates
from .members import Applications, members
from .recognition import Member, Prove, member_of, opened

MOST_CONSTANTS = 2


def add_facts(context: Context, stated: Sequence[Term], recurse: Prove) -> None:
    """`stated` starts with the goal."""
    universals = [x for x in context.structured.universals if x.formula.operator == "always"]
    if not universals:
        return
    is_inequality = any(x.operator in ("greater", "greater_equal") for x in subterms(stated[0]))
    for step in universals if is_inequality else ():
        with context.ring.budget.share(0.6):
            _add_classes(context, step.formula, stated[0], recurse)
    curved = Applications(context, [x for y in stated for x in applications(y) if order_of(x) > 1])
    for member, step in members(context, universals, curved) if curved else ():
        f = member.function
        for point in curved.values_for(f.variable, f.body) if member.constant is None else ():
            if fact := _curvature(context, member, step, point, recurse):
                context.add(context.structured.links.tidied(fact))


def _add_classes(context: Context, hypothesis: Term, goal: Term, recurse: Prove) -> None:
    """Try the bounds on the curvature that the hypothesis might be stating."""
    variables, guards, body = opened(context, hypothesis)
    member = member_of(variables, guards, body)
    if member and member.constant is None:
        return
    moving = [x for x in applications(body) if [*inputs(x)] == [variables[0]]]
    # One slope alone says nothing of the curvature, and neither do two values.
    telling = (
        x for x in moving if order_of(x) + len(variables) > 2 and x.shape in (None, (ONE, ONE))
    )
    if not (application := next(telling, None)):
        return

    def quickly(inner: Context, part: Term, effort: Effort) -> Step | None:
        """Most guesses are wrong, and between two points one program shows that."""
        if not variables[1:] or not variables[0].shape or part.operator != "greater_equal":
            return recurse(inner, part, effort)
        inner.settle()
        return estimates.prove(inner, part, recurse)

    met = (inputs(x)[0] for x in applications(goal) if x.data[0] == application.data[0])
    points = {point for point in met if not point.loose}
    f = Function(
        _value(application),
        variables[0],
        TRUE if variables[0].shape else _sign(guards[0], variables[0]),
    )
    for options in _bends(body, variables) if len(points) > 1 else ():
        for sign, bend in options:
            with context.ring.budget.share(0.3):
                chords = f.chords(sign, bend)
                if step := class_goals.prove(context.copy(), chords, Effort.LINEAR, quickly):
                    context.add(step)
                    break


def _sign(guard: Term, variable: Term) -> Term:
    is_order = guard.operator in ("greater", "greater_equal")
    return guard if is_order and {*guard.arguments} == {variable, ZERO} else TRUE


def _value(application: Term) -> Term:
    value = underived(application)
    return make("trace", value) if value.shape else value


def _bends(body: Term, variables: Sequence[Term]) -> Iterator[list[tuple[int, Term]]]:
    """For each sign of the function, the strongest first."""
    sizes = {size for term in subterms(body) for size in term.shape or ()}
    names = [x for x in subterms(body) if x.operator == "variable" and x not in sizes]
    sides = [x for x in body.arguments if x.operator == "number" and x is not ZERO]
    constants = [*(x for x in names if not mentioned(x, variables)), *sides][:MOST_CONSTANTS]
    yield [*((1, -c) for c in constants), (1, ZERO), *((1, c) for c in constants)]
    yield [(-1, ZERO), *((-1, c) for c in constants)]


def _curvature(
    context: Context, member: Member, chords: Step, point: Term, recurse: Prove
) -> Step | None:
    """That the second derivative is not negative, or that the Hessian is semidefinite."""
    links, f = context.structured.links, member.function
    direction = links.arbitrary(point) if point.shape else ONE
    terms = *member.terms, point, direction
    if not (needs := context.side_condition(all_of(law_of("convex_curvature", terms)[0][1:]))):
        return None
    along = axiom("convex_curvature", *terms, using=[chords, needs])
    if not point.shape or point.columns is not ONE:
        return None if point.shape else along
    hessian = links.tidy(f.at(jacobian(gradient(f.body, f.variable), f.variable), point))
    form = links.alike(at_least(make("trace", direction.T * hessian * direction), 0), along)
    symmetric = tidily(context.copy(), make("symmetric", hessian), Effort.ALGEBRA, recurse)
    forms = for_all(direction, TRUE, form)
    return symmetric and axiom("semidefinite_by_forms", hessian, using=[symmetric, forms])
