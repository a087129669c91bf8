"""What carries over from the terms to a sum of matrices: being semidefinite, ⊗ and vec."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.scopes import abstract, between, each, instantiate
from ...kernel.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    at_least,
    equal,
    greater,
    make,
    product,
    rebuild,
    replace,
)
from ...kernel.theories.matrices import trace
from ..base.quantifiers import added_up, for_all, for_each_index
from ..base.steps import Step, assume, axiom, combine, evaluated, implication, multiplied, parts
from ..indices.networks import mentioned
from ..matrix import inverses
from ..matrix.definiteness import (
    Square,
    Sum,
    evident_squares,
    is_semidefinite,
    sum_term,
    trace_sign,
)
from . import ranges
from .weights import Ends, factors_of

if TYPE_CHECKING:
    from ..context import Context


def semidefinite_sum(context: Context, index: Term, ends: Ends, step: Step) -> Step:
    """A sum is semidefinite if `step` shows that its term at an arbitrary index is."""
    (body,) = step.formula.arguments
    whole = make("series", abstract(body, index), *ends)
    column = context.structured.links.arbitrary(make("zero", body.rows, ONE))
    sign = added_up(index, ends, trace_sign(Square(multiplied([]), step, column)))
    return _by_forms(context, whole, _mirrored(context, index, ends, step), column, sign)


def _above_a_term(context: Context, index: Term, ends: Ends, step: Step, inside: Step) -> Step:
    """The sum less its first term is semidefinite too. `inside` shows that it has one."""
    (body,), links = step.formula.arguments, context.structured.links
    whole, first = make("series", abstract(body, index), *ends), replace(body, {index: ends[0]})
    column = links.arbitrary(make("zero", body.rows, ONE))
    sign = trace_sign(Square(multiplied([]), step, column))
    forms = make("series", abstract(sign.difference, index), *ends)
    using = [for_each_index(index, ends, sign), inside]
    bound = axiom("term_of_sum", forms, ends[0], using=using)
    each_one = for_each_index(index, ends, step)
    own = axiom("instance", each_one.formula, ends[0], using=[each_one, inside])
    same = [
        _mirrored(context, index, ends, step),
        axiom("semidefinite_symmetric", first, using=[own]),
    ]
    mirrored = combine(equal((whole - first).T, whole - first), same[0], (same[1], -ONE))
    gap = combine(at_least(bound.difference, 0), bound)
    return _by_forms(context, whole - first, mirrored, column, gap)


def _mirrored(context: Context, index: Term, ends: Ends, step: Step) -> Step:
    symmetric = axiom("semidefinite_symmetric", *step.formula.arguments, using=[step])
    summed = added_up(index, ends, symmetric)
    whole = summed.formula.arguments[1]
    return context.structured.links.alike(equal(whole.T, whole), summed)


def _by_forms(context: Context, matrix: Term, mirrored: Step, column: Term, sign: Step) -> Step:
    form = at_least(trace(column.T * matrix * column), 0)
    body = context.structured.links.alike(form, sign)
    forms = for_all(column, TRUE, body)
    symmetric = axiom("definition_converse", make("symmetric", matrix), using=[mirrored])
    return axiom("semidefinite_by_forms", matrix, using=[symmetric, forms])


def add_rank(context: Context, whole: Term, pairs: int) -> None:
    """A sum of definite terms is invertible, if it has one."""
    body, *ends = whole.arguments
    if not (inside := context.side_condition(between(ends[0], *ends), 1)):
        return
    inner, index = ranges.opened(context, *ends)
    inner.matrices.introduce(term := instantiate(body, index))
    inner.settle()
    if not (squares := evident_squares(inner.matrices, term)):
        return
    step = is_semidefinite(squares)
    if not inverses.find_rank(inner.matrices, term, pairs, squares):
        return
    for fact in (step, inner.lookup(make("invertible", term))):
        if fact:
            throughout = for_each_index(index, ends, fact)
            context.add(axiom("instance", throughout.formula, ends[0], using=[throughout, inside]))
    context.settle()
    first, identity = instantiate(body, ends[0]), make("identity", whole.rows)
    rest = _above_a_term(context, index, tuple(ends), step, inside)
    if own := context.lookup(make("positive_semidefinite", first)):
        both = [Square(multiplied([]), middle, identity) for middle in (own, rest)]
        link = combine(equal(whole, sum_term(both, whole)))
        inverses.find_rank(context.matrices, whole, pairs, Sum(both, link))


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
    steps = for_each_index(
        index, (low, high - 1), implication(claim(index), claim(index + 1), step)
    )
    formula = each(claim, low, high)
    always = axiom("induction", formula, using=[needs, start, steps])
    return axiom("instance", formula, high, using=[always, needs])
