"""Proving a formula about matrices in every dimension."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.terms import ONE, Term, make
from ...kernel.theories.inverses import penrose_equations
from ..base.effort import Effort
from ..base.steps import Step, all_proved, axiom, clash, combine, multiplied
from ..scalar import factor_signs, signs_as_typed
from ..scalar.factored import normalise
from . import by_entries, definiteness, exponentials, forms, inverses, peeling, sum_of_squares
from .definiteness import Square
from .equations import matrix_term
from .trace_lemmas import (
    add_cauchy_schwarz,
    add_log_determinant_bounds,
    add_trace_products,
    bound_the_ranks,
    cancel_squares,
    trace_the_equations,
)

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


_PAIRS = {Effort.ALGEBRA: 150, Effort.LINEAR: 1_000, Effort.SQUARES: 6_000, Effort.SOLVER: 0}
MOST_LETTERS = 4


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """An equation by rewriting, definiteness by squares, and a rank by an empty kernel."""
    knowledge, operator = context.matrices, goal.operator
    if operator in (
        "not",
        "unequal",
        "defined",
        "smooth",
        "each",
        "always",
    ) or context.samples.refute(goal):
        return None
    matrix = goal.arguments[0]
    if by_entries.applies(knowledge, goal) or operator in (
        "symmetric",
        "orthogonal",
        "positive_definite",
    ):
        name, terms = by_entries.equivalence(goal)
        step = recurse(context, axiom(name, *terms).formula, effort)
        return axiom(f"{name}_converse", *terms, using=[step]) if step else None
    knowledge.introduce(goal)
    if operator == "equal":
        return _equation(context, goal, effort)
    decomposition = definiteness.evident_squares(knowledge, matrix)
    decomposition = decomposition or exponentials.as_squares(knowledge, matrix)
    if not decomposition and operator == "positive_semidefinite":
        decomposition = peeling.as_squares(knowledge, matrix)
    hard = effort is Effort.SQUARES and matrix.rows is matrix.columns
    if (
        not decomposition
        and hard
        and not context.samples.refute(make("positive_semidefinite", matrix))
    ):
        knowledge.rewriter.complete(100)
        decomposition = sum_of_squares.of_matrix(knowledge, matrix)
    if operator == "positive_semidefinite":
        return definiteness.is_semidefinite(decomposition) if decomposition else None
    inverses.find_rank(knowledge, matrix, _PAIRS[effort], decomposition)
    if not context.lookup(goal) and matrix.rows is matrix.columns:
        if operator == "invertible" and effort is Effort.LINEAR and knowledge.determinants:
            step = recurse(context, axiom("determinant_nonzero", matrix).formula, Effort.ALGEBRA)
            return axiom("determinant_nonzero_converse", matrix, using=[step]) if step else None
        return None
    if step := knowledge.rewriter.rewrites(axiom("definition", goal).formula):
        return axiom("definition_converse", goal, using=[step])
    return context.lookup(goal)


def _while_completing(
    context: Context, pairs: int, attempt: Callable[[], Step | None]
) -> Step | None:
    rewriter = context.matrices.rewriter
    while not (step := context.absurdity or attempt()) and rewriter.pairs_done < pairs:
        version = rewriter.version
        progress = rewriter.complete(max(20, rewriter.pairs_done // 3))
        context.settle()
        if not progress and rewriter.version == version:
            return attempt()
    return step


def _equation(context: Context, goal: Term, effort: Effort) -> Step | None:
    def attempt() -> Step | None:
        return context.matrices.rewritten(goal) or _by_uniqueness(context, goal)

    step = _while_completing(context, _PAIRS[Effort.ALGEBRA], attempt)
    if not step and effort in (Effort.LINEAR, Effort.SQUARES):
        with context.ring.budget.share(0.6):
            step = _by_vanishing(context.copy(), goal)
        step = step or _while_completing(context, _PAIRS[effort], attempt)
    return context.lookup(goal) or step


def _by_uniqueness(context: Context, goal: Term) -> Step | None:
    """If the goal says what one pseudo-inverse is, check the Penrose equations of that."""
    ring = context.ring
    left, right = goal.arguments
    terms = ring.algebra.expand(left - right)
    for (scalars, word), value in terms.items():
        letter = ring.atoms[word[0] >> 1] if len(word) == 1 and not scalars else ONE
        if letter.operator not in ("inverse", "pseudoinverse") or word[0] & 1:
            continue
        (matrix,) = letter.arguments
        others = {m: -c / value for m, c in terms.items() if m != (scalars, word)}
        candidate = matrix_term(ring, others, left.shape)
        if proofs := all_proved(context.matrices.rewritten, penrose_equations(matrix, candidate)):
            unique = axiom("penrose_unique", matrix, candidate, using=proofs)
            return combine(goal, (unique, ring.term(ring.of(ONE).scaled(value))))
    return None


def _by_vanishing(context: Context, goal: Term) -> Step | None:
    """D = 0 when sums of traces such as tr(DᵀPD) vanish, for semidefinite P."""
    knowledge, ring = context.matrices, context.ring
    left, right = goal.arguments
    rest = knowledge.rewriter.reduce(ring.algebra.expand(left - right))[0]
    gap = matrix_term(ring, rest, left.shape)
    if len(rest) > 12:
        return None
    trace_the_equations(context)
    letters = dict.fromkeys(x ^ flip for _, word in rest for x in word for flip in (0, 1))
    factors = [ring.algebra.letter(letter) for letter in letters][:MOST_LETTERS]
    longer = [side * each for side in (gap, gap.T) for each in factors if side.columns is each.rows]
    add_trace_products(context)
    for root in (gap, gap.T, *longer):
        for middle in knowledge.metrics(root.rows):
            definiteness.watch(knowledge, Square(multiplied([]), middle, root))
        for _ in range(2):
            cancel_squares(context)
            context.settle()
            if step := context.lookup(goal) or context.matrices.rewritten(goal):
                return step
    return None


def prove_scalar(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """A scalar relation that needs more from the matrices than is noted at once."""
    knowledge, ring = context.matrices, context.ring
    if not knowledge.active or context.samples.refute(goal):
        return None
    if goal.operator == "unequal":
        signed = context.copy()
        if definiteness.watch_typed_norms(signed.matrices, goal) and (
            step := signs_as_typed.prove(signed, goal)
        ):
            return step
    if effort <= Effort.LINEAR and "matrix lemmas" not in context.used:
        with ring.budget.share(0.4):
            if step := forms.prove(context, goal, effort, recurse):
                return step
    pairs = _PAIRS[effort] if goal.operator == "equal" else min(_PAIRS[effort], 150)
    if step := _while_completing(
        context, pairs, lambda: factor_signs.establish(context.system, goal, 0)
    ):
        return context.lookup(goal) or step
    if effort is Effort.ALGEBRA or "matrix lemmas" in context.used:
        return None
    richer = context.copy()
    richer.used.add("matrix lemmas")
    trace_the_equations(richer)
    bound_the_ranks(richer)
    add_log_determinant_bounds(richer)
    add_trace_products(richer)
    add_cauchy_schwarz(richer)
    richer.settle()
    if effort is Effort.SQUARES:
        core = normalise(context.system, ring.of(goal)).core
        for side in (1,) if goal.operator in ("greater", "greater_equal") else (1, -1):
            if not context.samples.refute(ring.relation("greater_equal", core.scaled(side))):
                for square in sum_of_squares.of_scalar(knowledge, core.scaled(side)) or ():
                    definiteness.watch(richer.matrices, square)
                    richer.add(multiplied([square.weight, definiteness.trace_sign(square)]))
    return recurse(richer, goal, effort)


def contradiction(context: Context, effort: Effort, recurse: Prove) -> Step | None:
    """`false`, by proving what a fact denies, or from the traces of the equations."""
    knowledge = context.matrices
    if not knowledge.active or context.structured.depth:
        return None
    for denial in list(knowledge.denials):
        fresh = knowledge.once("denial", denial, effort)
        if fresh and (step := prove(context, negate(denial.formula), effort, recurse)):
            return clash(step, denial)
    trace_the_equations(context)
    context.settle()
    if effort is not Effort.ALGEBRA:
        bound_the_ranks(context)
        add_trace_products(context)
        cancel_squares(context)
        context.settle()
    return _while_completing(context, min(_PAIRS[effort], 300), lambda: None)
