"""From multipliers to a proof: the goal is the facts times those, and some squares."""

from __future__ import annotations

from collections.abc import Sequence

from ...kernel.terms import ONE, Term, at_least, equal, product, total
from ..base.effort import Effort
from ..base.polynomials import Monomial, Polynomial
from ..base.steps import Idea, Step, Summand, combine, difference, explained, multiplied, weakened
from ..context import Context
from .forms import Forms, inner
from .multipliers import Estimate
from .norms import square
from .parameters import Ratio
from .recognition import Prove
from .squares import completed_squares

SIGNS_ONLY = "no estimates"  # In `Context.used`, while the sign of a multiplier is sought.


def proof(
    estimate: Estimate, multipliers: Sequence[Ratio], recurse: Prove, left_in: str | None
) -> Step | None:
    """That the goal is non-negative, less its multiples of the facts with the reason `left_in`."""
    context, forms, field = estimate.context, estimate.forms, estimate.forms.parameters
    remainder = estimate.remainder(multipliers)
    squares, mixed = completed_squares(forms, remainder)
    if mixed:
        return None
    used = [(fact, x) for (fact, _), x in zip(estimate.facts, multipliers, strict=True) if x]
    kept = [-field.term(x) * difference(fact.formula) for fact, x in used if fact.reason == left_in]
    goal = total([estimate.goal_term, *kept])
    parts = [(x, fact.proof(), fact.reason) for fact, x in used if fact.reason != left_in]
    parts += [(weight, square(forms.vector_term(root)), "a square") for weight, root in squares]
    parts += [
        (weight, estimate.sign_of(key), "")
        for key, weight in remainder.items()
        if key not in forms.pairs
    ]
    summands: list[tuple[Step, Term]] = []
    ideas = [Idea("{} ≥ 0, as the sum of:", (goal,))]
    for weight, step, reason in parts:
        factor = field.term(weight)
        if not step or not (summand := _scaled(context, step, factor, recurse)):
            return None
        summands.append(summand)
        ideas.append(Idea("  {} × ({})", (factor, step.formula), reason))
    taken = [factor * step.difference for step, factor in summands]
    rest = goal - total(taken)
    links: list[Summand] = []
    for step, vector in forms.eliminated(forms.written(rest))[1].items():
        if vector:
            other = forms.vector_term(vector)
            links.append((step, other.T if other.shape else other))
            rest = rest - inner(other, step.difference)
    if (cancelled := _cancelled(forms, rest)) is None:
        return None
    step = combine(at_least(goal, 0), *summands, *links, *cancelled)
    return explained(step, ideas if summands else ())


def _scaled(context: Context, step: Step, factor: Term, recurse: Prove) -> tuple[Step, Term] | None:
    if step.formula.operator == "equal" or (factor.operator == "number" and factor.data > 0):
        return step, factor
    sign = _nonnegative(context, factor, recurse)
    return (multiplied([sign, weakened(step)]), ONE) if sign else None


def _nonnegative(context: Context, term: Term, recurse: Prove) -> Step | None:
    goal = at_least(term, 0)
    if step := context.side_condition(goal, 3):
        return step
    plain = context.copy()
    plain.used |= {SIGNS_ONLY, "matrix lemmas", "termwise"}
    with context.ring.budget.share(0.2):
        return recurse(plain, goal, Effort.SQUARES)
    return None


def _cancelled(forms: Forms, rest: Term) -> list[Summand] | None:
    """What is left is 0, since each unknown's coefficient is, once its fractions are cleared."""
    context, ring = forms.context, forms.ring
    coefficients: dict[Monomial, Polynomial] = {}
    for monomial, value in ring.of(rest).terms.items():
        own, others = forms.split(monomial)
        part = Polynomial.of(*others, times=value)
        coefficients[own] = coefficients.get(own, Polynomial()) + part

    def vanishes(polynomial: Polynomial) -> Step | None:
        formula = equal(ring.term(polynomial), 0)
        context.introduce(formula)
        return context.system.vanishes(formula)

    summands: list[Summand] = []
    left = Polynomial()
    for own, coefficient in coefficients.items():
        if step := vanishes(coefficient):
            summands.append((step, product(ring.monomial_factors(own))))
        else:
            left = left + coefficient * Polynomial.of(*own)
    if not left:
        return summands
    # A name for an unknown, such as F = f(s), cancels only against that unknown's own terms.
    return [*summands, (step, ONE)] if (step := vanishes(left)) else None
