"""Letters that are given by a formula for their entries, such as diag(v) and exp(x).

What the scalar prover finds out about an arbitrary entry becomes an equation between letters.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import product as pairs_of
from typing import TYPE_CHECKING

from ...kernel.errors import Rejected
from ...kernel.scopes import instantiate, table
from ...kernel.terms import ONE, ZERO, Term, at_least, equal, product, replace, total, zero_like
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.tables import diagonal_matrix, element, entries_agree, hadamard
from ..base.polynomials import UNIT, Monomial, Polynomial, expanded
from ..base.steps import Step, axiom, chained, combine, difference
from ..indices.networks import mentioned
from ..indices.words import has_indices
from . import ranges
from .arguments import reduced

if TYPE_CHECKING:
    from ..context import Context

MOST_LETTERS = 16
MOST_FACTORS = 6


def has_a_formula(letter: Term) -> bool:
    """False for a gradient, a Jacobian or a Hessian of an unknown function."""
    body = letter.arguments[0] if letter.operator == "table" else None
    return body is not None and not (
        body.operator in ("element", "trace") and body.arguments[0].operator == "mapping"
    )


def diagonal_of(context: Context, letter: Term) -> Term | None:
    """The column v, if the matrix is diag(v)."""
    if letter.rows is not letter.columns or not has_indices(letter):
        return None
    column = table(lambda i, j: element(letter, i, i), letter.rows, ONE)
    is_diagonal = context.structured.links.words.form.is_zero(letter - diagonal_matrix(column))
    return column if is_diagonal else None


def add_facts(context: Context, letter: Term) -> None:
    links = context.structured.links
    if letter.rows is letter.columns and links.words.form.is_zero(letter - letter.T):
        context.add(links.alike(equal(letter.T, letter)))


def add_element_facts(context: Context, term: Term) -> None:
    """An entry follows its matrix, as that is rewritten."""
    matrix, *place = term.arguments
    links, knowledge = context.structured.links, context.matrices
    if all(index.operator == "number" for index in place):
        with contextlib.suppress(Rejected):  # It may lie outside the matrix.
            context.define(axiom("literal_element", term), term)
        return
    knowledge.introduce(matrix)
    knowledge.settle()
    normal = element(reduced(knowledge.rewriter, matrix), *place)
    formula = equal(term, links.tidy(normal))
    if context.ring.of(formula) and (
        same := knowledge.rewriter.rewrites(equal(matrix, normal.arguments[0]))
    ):
        moved = axiom("congruence", term, normal, using=[same])
        opened = links.alike(equal(normal, formula.arguments[1]))
        context.define(chained(term, formula.arguments[1], moved, opened), term)


def by_entries(context: Context, formula: Term, place: Sequence[Term], entry: Step) -> Step:
    """A matrix equation, from one that is like it at an arbitrary place."""
    rows = entries_agree(*formula.arguments)
    row = instantiate(rows.arguments[0], place[0])
    goal, plain = (
        instantiate(row.arguments[0], place[1]),
        combine(equal(entry.difference, 0), entry),
    )
    same = combine(goal, context.structured.links.alike(equal(difference(goal), 0), plain))
    whole = ranges.closed(rows, place[0], ranges.closed(row, place[1], same))
    return axiom("equal_entries", *formula.arguments, using=[whole])


def enrich(context: Context) -> bool:
    """Add what follows from the letters' formulas. False if there was nothing new to look at."""
    structured, knowledge = context.structured, context.matrices
    letters = structured.met("table")[:MOST_LETTERS]
    if structured.depth or not letters or not knowledge.once("enriched", letters):
        return False
    for letter in letters:
        if knowledge.once("diagonal", letter) and (column := diagonal_of(context, letter)):
            _add_signs(context, letter, column)
            _add_products(context, letter, letters)
        elif knowledge.once("entrywise", letter):
            _add_schur_product(context, letter)
    context.settle()
    letters = structured.met("table")[: 2 * MOST_LETTERS]
    for shape in dict.fromkeys((letter.rows, letter.columns) for letter in letters):
        _add_relations(context, [each for each in letters if each.shape == shape])
    context.settle()
    knowledge.once("enriched", structured.met("table")[:MOST_LETTERS])
    return True


def _equate(context: Context, matrix: Term) -> None:
    links = context.structured.links
    context.add(links.alike(equal(matrix, links.tidy(matrix))))


def _add_products(context: Context, diagonal: Term, letters: Sequence[Term]) -> None:
    stated = [x for x in context.matrices.met if x.operator == "matrix_variable"]
    for other in (*letters, *stated):
        fits = other.rows is diagonal.rows and (other.columns is ONE or diagonal_of(context, other))
        if fits and len(letters) <= MOST_LETTERS // 2:
            _equate(context, diagonal * other)


def _add_signs(context: Context, letter: Term, column: Term) -> None:
    links, goal = context.structured.links, semidefinite(diagonal_matrix(column))
    if known := context.lookup(semidefinite(letter)):
        context.add(axiom("diagonal_semidefinite", column, using=[links.alike(goal, known)]))
    inner, index = ranges.opened_below(context, letter.rows)
    inner.structured.depth += 1
    inner.settle()
    entry = element(column, index, ZERO)
    if not known and (sign := inner.side_condition(links.tidy(at_least(entry, 0)))):
        signs = axiom("diagonal_semidefinite", column).formula
        signs_hold = ranges.closed(signs, index, links.alike(at_least(entry, 0), sign))
        step = axiom("diagonal_semidefinite_converse", column, using=[signs_hold])
        context.add(links.alike(semidefinite(letter), step))


def _add_schur_product(context: Context, letter: Term) -> None:
    links = context.structured.links
    known = [step for x, step in context.matrices.semidefinite.items() if x.shape == letter.shape]
    for first, second in pairs_of(known[:MOST_FACTORS], repeat=2):
        factors = first.formula.arguments[0], second.formula.arguments[0]
        if links.words.form.is_zero(letter - hadamard(*factors)):
            step = axiom("schur_product", *factors, using=[first, second])
            context.add(links.alike(semidefinite(letter), step))
            return


def _add_relations(context: Context, letters: Sequence[Term]) -> None:
    """Rewrite each letter's entry. Those with a moving denominator may still be dependent."""
    links, ring = context.structured.links, context.ring
    inner, row = ranges.opened_below(context, letters[0].rows)
    inner, column = ranges.opened_below(inner, letters[0].columns)
    inner.structured.depth += 1
    place = [row, column]
    bodies = [links.tidy(element(letter, *place)) for letter in letters]
    inner.settle()
    for body in bodies:
        inner.introduce(body)
    inner.settle()
    if inner.absurdity:
        return
    values = [inner.system.rules.reduce(ring.of(body)) for body in bodies]
    stubborn = False
    for letter, value in zip(letters, values, strict=True):
        below = product(ring.factor_terms(value.denominator.items()))
        stubborn = stubborn or bool(mentioned(below, place))
        if value.link and not mentioned(below, place):
            above = links.tidy(_tabulated(ring.term(value.numerator), place, letter))
            context.add(by_entries(context, equal(below * letter, above), place, value.link))
    common: dict[Polynomial, int] = {}
    for factor, power in (pair for value in values for pair in value.denominator.items()):
        common[factor] = max(power, common.get(factor, 0))
    numerators = [
        value.numerator
        * expanded([(f, n - value.denominator.get(f, 0)) for f, n in common.items()])
        for value in (values if stubborn else ())
    ]
    moving = {a for each in numerators for a in each.degrees if mentioned(ring.atoms[a], place)}
    for weights in _dependencies(context, numerators, moving):
        entry, whole = (
            total(ring.term(weight) * terms[k] for k, weight in weights.items())
            for terms in (bodies, letters)
        )
        if step := inner.system.vanishes(equal(entry, 0)):
            context.add(by_entries(context, equal(whole, zero_like(whole)), place, step))


def _tabulated(entry: Term, place: Sequence[Term], like: Term) -> Term:
    def at(*indices: Term) -> Term:
        return replace(
            entry, {old: new for old, new in zip(place, indices, strict=True) if old is not ZERO}
        )

    return table(at, like.rows, like.columns)


def _dependencies(
    context: Context, polynomials: Sequence[Polynomial], moving: set[int]
) -> list[dict[int, Polynomial]]:
    """Weights, free of the moving atoms, with which some of the polynomials sum to 0."""

    def coefficient(polynomial: Polynomial, part: Monomial) -> Polynomial:
        return polynomial.coefficients(moving).get(part, Polynomial())

    pivots: list[tuple[Monomial, Polynomial, dict[int, Polynomial]]] = []
    found = []
    for place, rest in enumerate(polynomials):
        weights = {place: UNIT}
        for part, pivot, others in pivots:
            context.ring.budget.spend(len(rest.terms) + len(pivot.terms))
            if own := coefficient(rest, part):
                lead = coefficient(pivot, part)
                rest = rest * lead - pivot * own
                weights = {
                    k: weights.get(k, Polynomial()) * lead - others.get(k, Polynomial()) * own
                    for k in (*weights, *others)
                }
        if rest:
            pivots.append((max(rest.coefficients(moving)), rest, weights))
        else:
            found.append({k: weight for k, weight in weights.items() if weight})
    return found
