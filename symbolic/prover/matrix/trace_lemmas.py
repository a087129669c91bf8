"""Inequalities between traces, added only for the traces that already occur."""

from __future__ import annotations

from itertools import combinations, combinations_with_replacement
from typing import TYPE_CHECKING

from ...kernel.terms import ONE, Term, at_least, equal, make
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import eye, trace
from ..base.steps import axiom, combine, multiplied
from . import definiteness, inverses
from .definiteness import Square, plain_square
from .equations import matrix_term
from .traces import TraceForms, rotations

if TYPE_CHECKING:
    from ..context import Context

MOST_VECTORS = 12


def cancel_squares(context: Context) -> None:
    """AᵀAZ = 0 gives AZ = 0. The candidates are the rules, less their common first letters."""
    knowledge, ring = context.matrices, context.ring
    for rule in knowledge.rewriter.all_rules():
        terms, shape = rule.equation.terms, rule.equation.shape
        for cut in range(1, len(rule.word)):
            if not shape or any(word[:cut] != rule.word[:cut] for _, word in terms):
                break
            rest = {(scalars, word[cut:]): value for (scalars, word), value in terms.items()}
            root = matrix_term(ring, rest, (ring.algebra.size(rule.word[cut], 0), shape[1]))
            for middle in knowledge.metrics(root.rows):
                square = Square(multiplied([]), middle, root)
                if not knowledge.rewriter.reduce(ring.algebra.expand(square.form))[0]:
                    definiteness.watch(knowledge, square)


def trace_the_equations(context: Context) -> None:
    knowledge = context.matrices
    for fact in list(knowledge.facts):
        if fact.formula.operator == "equal" and fact.difference.rows is fact.difference.columns:
            context.add(combine(equal(trace(fact.difference), 0), fact))
    for matrix, step in list(knowledge.semidefinite.items()):
        definiteness.watch(knowledge, Square(multiplied([]), step, eye(matrix.rows)))


def bound_the_ranks(context: Context) -> None:
    """The trace of a projector is a rank, which no size is below."""
    knowledge = context.matrices
    for matrix in [each for each in knowledge.inverses if each.rows is not each.columns]:
        for projector in (matrix * pinv(matrix), pinv(matrix) * matrix):
            definiteness.watch(knowledge, plain_square(eye(projector.rows) - projector))


def add_trace_products(context: Context) -> None:
    """0 ≤ tr(PQ) ≤ tr P · tr Q, where tr(PQ) occurs, for the semidefinite matrices at hand."""
    knowledge = context.matrices
    known, forms = list(knowledge.semidefinite.values()), TraceForms(knowledge)
    for square in knowledge.squares[:MOST_VECTORS]:
        known.append(definiteness.gram([square]))
        if square.metric.operator == "identity":
            mirrored = plain_square(square.root.T)._replace(weight=square.weight)
            known.append(definiteness.gram([mirrored]))
    for first, second in combinations(known, 2):
        (p,), (q,) = first.formula.arguments, second.formula.arguments
        if p.rows is q.rows and p.rows is not ONE and _is_news(context, forms, trace(p * q)):
            for name in ("semidefinite_trace", "trace_bound"):
                context.add(axiom(name, p, q, using=[first, second]))
            if small := context.side_condition(at_least(-trace(p * q), 0), 1):
                knowledge.equate(axiom("product_vanishes", p, q, using=[first, second, small]))


def _is_news(context: Context, forms: TraceForms, *values: Term) -> bool:
    """Whether a lemma is about traces that already occur, and is the first to relate them."""
    ring, knowledge = context.ring, context.matrices
    normal = [forms.of(ring.of(value)) for value in values]
    atoms = {atom for each in normal for atom in each.degrees if atom in ring.algebra.traced}
    distinct = len(set(normal)) == len(normal)
    return distinct and atoms <= set(knowledge.traces) and knowledge.once("lemma", *normal)


def add_cauchy_schwarz(context: Context) -> None:
    """Each instance whose three traces all occur already."""
    knowledge, ring = context.matrices, context.ring
    forms, size = TraceForms(knowledge), ring.algebra.size
    words = {}
    for atom in knowledge.traces:
        cycles = rotations(ring.algebra.traced[atom])
        for word in [each for each in cycles if size(each[0], 0) is ONE] or cycles:
            for length in range(len(word) // 2 + 2):
                words[knowledge.word(word[max(0, len(word) - length) :], size(word[0], 0))] = length
    vectors = sorted(words, key=words.__getitem__)[: 2 * MOST_VECTORS]
    for x, y in combinations_with_replacement(vectors, 2):
        if x is y or x.shape != y.shape:
            continue
        for middle in knowledge.metrics(x.rows):
            (p,) = middle.formula.arguments
            values = (trace(a.T * p * b) for a, b in ((x, x), (y, y), (x, y)))
            if _is_news(context, forms, *values):
                context.add(axiom("cauchy_schwarz", p, x, y, using=[middle]))


def add_log_determinant_bounds(context: Context) -> None:
    """log det P + log det Q ≤ tr(PQ) − n, where logarithms, determinants and that trace occur."""
    knowledge, ring = context.matrices, context.ring
    if not knowledge.determinants or all(
        ring.atoms[x].operator != "log" for x in context.described
    ):
        return
    forms, definite = TraceForms(knowledge), []
    sizes = dict.fromkeys(term.arguments[0].rows for term in knowledge.determinants)
    for step in (each for size in sizes for each in knowledge.metrics(size)):
        (p,) = step.formula.arguments
        if inverses.find_rank(knowledge, p, inverses.QUICK_PAIRS):
            using = [step, *filter(None, [context.lookup(make("invertible", p))])]
            definite.append(axiom("definition_converse", make("positive_definite", p), using=using))
    for first, second in combinations(definite, 2):
        (p,), (q,) = first.formula.arguments, second.formula.arguments
        if p.rows is q.rows and _is_news(context, forms, trace(p * q), p.rows):
            context.add(axiom("log_determinant_bound", p, q, using=[first, second]))
