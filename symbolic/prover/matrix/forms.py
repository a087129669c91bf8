"""The sign of a quadratic form rᵀWr, from the definiteness of W."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.normal_form import Expansion, Word, transposed
from ...kernel.terms import (
    ONE,
    Term,
    at_least,
    equal,
    make,
    number,
    replace,
    total,
    unequal,
    zero_like,
)
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import trace
from ..base.effort import Effort
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_contradiction,
    clash,
    combine,
    difference,
    multiplied,
)
from ..base.values import closed_subterms
from .definiteness import Square, evident_squares, trace_sign
from .equations import matrix_term, rank
from .traces import rotations

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """rᵀWr ≥ 0 if W is semidefinite, and rᵀWr > 0 if W is invertible too and r is not 0."""
    if goal.operator not in ("greater", "greater_equal") or not (found := _as_form(context, goal)):
        return None
    (middle, root), context = found, context.copy()
    value = trace(root.T * middle * root)
    positive = recurse(context, semidefinite(middle), effort)
    if not positive or not (link := context.side_condition(equal(difference(goal), value), 0)):
        return None
    if goal.operator == "greater_equal":
        return combine(goal, link, trace_sign(Square(multiplied([]), positive, root)))
    regular = recurse(context, make("invertible", middle), effort)
    if not regular or not (apart := recurse(context, unequal(root, zero_like(root)), effort)):
        return None
    small = combine(at_least(-value, 0), assume(negate(goal)), link)
    vanishes = axiom("square_vanishes", middle, root, using=[positive, small])
    undoes = axiom("definition", regular.formula, using=[regular])
    zero = combine(equal(root, zero_like(root)), (vanishes, pinv(middle)), (undoes, -ONE, root))
    return by_contradiction(goal, clash(zero, apart))


def _branches_taken(context: Context, goal: Term) -> Term:
    choices = (term for term in closed_subterms(goal) if term.operator == "if")
    return replace(goal, {x: x.arguments[1] for x in choices if context.lookup(x.arguments[0])})


def _as_form(context: Context, goal: Term) -> tuple[Term, Term] | None:
    """A guess at W and r, if each term is uᵀ·word·v for letters u and v, and W is no number."""
    algebra, rewriter = context.ring.algebra, context.matrices.rewriter
    blocks: dict[tuple[int, int], Expansion] = defaultdict(dict)
    for monomial, value in context.ring.of(_branches_taken(context, goal)).terms.items():
        traces = [atom for atom in monomial if atom in algebra.traced]
        cycles = rotations(algebra.traced[traces[0]]) if len(traces) == 1 else []
        closed = [word for word in cycles if algebra.size(word[0], 0) is ONE and word[1:]]
        if not closed:
            return None
        scalars = tuple(atom for atom in monomial if atom not in traces)
        for word in (closed[0], transposed(closed[0])):
            block, key = blocks[word[0] ^ 1, word[-1]], (scalars, word[1:-1])
            block[key] = block.get(key, 0) + value / 2
    pivot = next((u for u, v in blocks if u == v), None)
    if pivot is None or not any(word for _, word in blocks[pivot, pivot]):
        return None
    row = {v: rewriter.reduce(block)[0] for (u, v), block in blocks.items() if u == pivot}
    if not (own := row[pivot]):
        return None
    lead = max(own, key=rank)
    ratios = {v: block.get(lead, 0) / own[lead] for v, block in row.items() if block}
    if any(row[v] != {key: x * ratio for key, x in own.items()} for v, ratio in ratios.items()):
        return None
    root = total(number(ratio) * algebra.letter(v) for v, ratio in ratios.items())
    return _shortened(context, own, root)


def _shortened(context: Context, middle: Expansion, root: Term) -> tuple[Term, Term]:
    """If W is LᵀVL for a square letter L of no known sign, then V and Lr."""
    knowledge, shape = context.matrices, (root.rows, root.rows)
    whole = matrix_term(context.ring, middle, shape)
    for letter in dict.fromkeys(reversed(next(iter(middle))[1])):
        factor = context.ring.algebra.letter(letter)
        if factor.shape != shape or evident_squares(knowledge, factor):
            continue
        inner = {(scalars, _less(word, letter)): x for (scalars, word), x in middle.items()}
        if all(sum(x >> 1 == letter >> 1 for x in word) > 1 for _, word in middle):
            around = factor.T * matrix_term(context.ring, inner, shape) * factor
            if knowledge.rewriter.rewrites(equal(whole, around)):
                return _shortened(context, inner, factor * root)
    return whole, root


def _less(word: Word, letter: int) -> Word:
    """Without the first and the last use of a letter or of its transpose."""
    places = [place for place, each in enumerate(word) if each >> 1 == letter >> 1]
    return tuple(each for place, each in enumerate(word) if place not in places[:1] + places[-1:])
