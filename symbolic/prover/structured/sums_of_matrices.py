"""What carries over from the terms to a sum of matrices: being semidefinite, ⊗ and vec."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.scopes import abstract, between, each, instantiate
from ...kernel.terms import ONE, TRUE, ZERO, Term, at_least, equal, greater, make, product, rebuild
from ...kernel.theories.matrices import trace
from ..base.steps import Step, assume, axiom, cases, combine, evaluated, multiplied, parts, restate
from ..indices.networks import mentioned
from ..matrix.definiteness import Square, trace_sign
from . import ranges
from .weights import Ends, factors_of

if TYPE_CHECKING:
    from ..context import Context


def _added_up(index: Term, ends: Ends, step: Step) -> Step:
    formula = make("each", abstract(step.formula, index), *ends)
    return axiom("sum_of_relation", formula, using=[ranges.closed(formula, index, step)])


def semidefinite_sum(context: Context, index: Term, ends: Ends, step: Step) -> Step:
    """A sum is semidefinite if `step` shows that its term at an arbitrary index is."""
    links, (body,) = context.structured.links, step.formula.arguments
    whole = make("series", abstract(body, index), *ends)
    mirrored = _added_up(index, ends, axiom("semidefinite_symmetric", body, using=[step]))
    symmetric = make("symmetric", whole)
    same = _likewise(context, axiom("definition", symmetric).formula, mirrored)
    column = links.arbitrary(make("zero", body.rows, ONE))
    form = at_least(trace(column.T * whole * column), 0)
    sign = _added_up(index, ends, trace_sign(Square(multiplied([]), step, column)))
    forms = ranges.closed(
        make("always", abstract(form, column), TRUE), column, links.alike(form, sign)
    )
    using = [axiom("definition_converse", symmetric, using=[same]), forms]
    return axiom("semidefinite_by_forms", whole, using=using)


def _likewise(context: Context, equation: Term, step: Step) -> Step:
    """An equation whose sides are, in some order, like those of the step."""
    links = context.structured.links
    left, right = equation.arguments
    if links.words.form.key(left) == links.words.form.key(step.formula.arguments[0]):
        return links.alike(equation, step)
    return restate(equation, links.alike(equal(right, left), step))


def moved_outside(context: Context, whole: Term, index: Term) -> Step | None:
    """Σ c·(A ⊗ B) = (Σ c·A) ⊗ B if B stays the same, and the like for A and for vec."""
    *scalars, letter = factors_of(instantiate(whole.arguments[0], index))
    if letter.operator not in ("kronecker", "vec") or any(each.shape for each in scalars):
        return None
    moving = [place for place, x in enumerate(letter.arguments) if mentioned(x, [index])]
    if len(moving) != 1:
        return None
    (place,), (_, low, high) = moving, whole.arguments
    weight, operand = abstract(product(scalars), index), abstract(letter.arguments[place], index)

    def outside(matrix: Term) -> Term:
        return rebuild(
            letter, [matrix if k == place else x for k, x in enumerate(letter.arguments)]
        )

    def linear(matrix: Term, equation: Step, *pairs: Term) -> list[Step]:
        """The letter of a matrix, which the equation shows to be this combination."""
        if letter.operator == "vec":
            law = axiom("vec_linear", *pairs)
        else:
            law = parts(axiom("kronecker_linear", letter.arguments[1 - place], *pairs))[place]
        return [
            axiom("congruence", outside(matrix), law.formula.arguments[0], using=[equation]),
            law,
        ]

    def sides(end: Term) -> tuple[Term, Term]:
        return rebuild(whole, [whole.arguments[0], low, end]), make(
            "series", weight * operand, low, end
        )

    def claim(end: Term) -> Term:
        return equal(sides(end)[0], outside(sides(end)[1]))

    def link(end: Term, name: str, using: list[Step], known: list[Step]) -> Step:
        left, inner = sides(end)
        pairs = [ZERO, inner]
        if known:
            pairs = [ONE, sides(end - 1)[1], instantiate(weight, end), instantiate(operand, end)]
        laws = linear(inner, axiom(name, inner, using=using), *pairs)
        backwards = [(law, -ONE) for law in laws]
        return combine(claim(end), axiom(name, left, using=using), *known, *backwards)

    start = link(low - 1, "empty_range", [combine(greater(low, low - 1))], [])
    return _by_induction(
        context,
        claim,
        (low - 1, high),
        start,
        lambda t, at, known: link(t, "last_term", at, [known]),
    )


def _by_induction(
    context: Context,
    claim: Callable[[Term], Term],
    ends: Ends,
    start: Step,
    onwards: Callable[[Term, list[Step], Step], Step],
) -> Step | None:
    """The claim at the upper limit. `onwards` gets t + 1, where that lies, and the claim at t."""
    (low, high), index = ends, context.structured.links.arbitrary(ZERO)
    needs = context.side_condition(make("and", make("integer", low), between(high, low, high)), 1)
    if not needs:
        return None
    inside = assume(between(index, low, high - 1))
    whole = axiom("integer_closed", index + 1, using=[inside, evaluated(make("integer", ONE))])
    step = onwards(index + 1, [whole, inside], assume(claim(index)))
    passes = make("or", negate(claim(index)), claim(index + 1))
    branches = [restate(passes, step), restate(passes, assume(negate(claim(index))))]
    passed = cases(passes, axiom("excluded_middle", claim(index)), branches)
    steps = ranges.closed(make("each", abstract(passes, index), low, high - 1), index, passed)
    formula = each(claim, low, high)
    always = axiom("induction", formula, using=[needs, start, steps])
    return axiom("instance", formula, high, using=[always, needs])
