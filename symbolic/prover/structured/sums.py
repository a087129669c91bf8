"""Sums over a range: what holds of an arbitrary term holds of the sum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.normal_form import Word
from ...kernel.scopes import between, instantiate
from ...kernel.terms import ONE, Term, all_of, at_least, equal, greater, make, number
from ...kernel.theories.matrices import trace
from ..base.quantifiers import added_up, for_each_index
from ..base.steps import Step, assume, axiom, difference, is_strict, weakened
from ..indices.networks import mentioned
from ..matrix.definiteness import evident_squares, is_semidefinite
from ..scalar import signs_as_typed
from . import ranges, sums_of_matrices, weights
from .arguments import reduced
from .tables import has_a_formula

if TYPE_CHECKING:
    from ..context import Context

MOST_DEPTH = 2


def add_facts(context: Context, term: Term) -> None:
    body, low, high = term.arguments
    links = context.structured.links
    has_no_word = context.matrices.by_entries or not links.words.size_of(low, high)
    if has_no_word and ranges.literal(low, high) is not None:
        _define(context, links.tidied(axiom("range_written_out", term)), term)
    elif body is ONE:
        needs = [make("integer", low), make("integer", high), at_least(high + 1, low)]
        if step := context.side_condition(all_of(needs)):
            context.define(axiom("count_of_range", low, high, using=[step]), term)
    else:
        if not term.shape:
            _link(context, term)
        _link_traces(context)
        if context.is_settling:
            context.structured.unopened.append(term)
        else:
            look_inside(context, term)


def look_inside(context: Context, term: Term) -> None:
    """What an arbitrary term shows. Inside another sum, only for one that moves with its index."""
    indices = [index for index, *_ in context.structured.indices]
    if "inside a sum" in context.used and not mentioned(term, indices):
        return
    for whole in weights.closed_sums(term.arguments[0]):
        if whole.shape:
            context.matrices.introduce(whole)
        else:
            context.introduce(whole)
    if term.shape:
        _of_matrices(context, term)
    else:
        _of_scalars(context, term, term)


def _link_traces(context: Context) -> None:
    """The trace of a sum of matrices is written as a sum of scalars, which may have been met."""
    met = context.structured.met("series")
    for whole in (x for x in met if x.shape and x.rows is x.columns):
        if context.structured.links.tidy(trace(whole)) in met:
            context.introduce(trace(whole))


def _define(context: Context, step: Step, term: Term) -> None:
    if term.shape:
        context.add(step)
    else:
        context.define(step, term)


def _link(context: Context, term: Term) -> bool:
    links = context.structured.links
    formula = equal(term, links.tidy(term))
    if differs := bool(context.ring.of(formula)):
        context.define(links.alike(formula), term)
    return differs


def add_trace_facts(context: Context, term: Term, word: Word) -> None:
    """A trace is a sum too, which says more than its word if a letter has a formula."""
    letters = [context.ring.atoms[letter >> 1] for letter in word]
    if not any(map(has_a_formula, letters)):
        if any(letter.operator == "series" for letter in letters):
            _link(context, term)
        return
    form = context.structured.links.words.form
    if not _link(context, term):
        match list(form.monomials(form.flat(term))):
            case [(value, [whole])] if value == 1 and whole.operator == "series":
                _of_scalars(context, term, whole)


def summed(context: Context, index: Term, ends: tuple[Term, ...], step: Step) -> Step:
    """A relation at an arbitrary index, summed over its range."""
    if not is_strict(step):
        return added_up(index, ends, step)
    needs = all_of([make("integer", ends[0]), at_least(ends[1], ends[0])])
    if has_term := context.side_condition(needs, 1):
        return added_up(index, ends, step, has_term)
    return added_up(index, ends, weakened(step))


def _opened(context: Context, ends: tuple[Term, ...]) -> tuple[Context, Term]:
    inner, index = ranges.opened(context, *ends)
    inner.structured.depth += 1
    inner.used.add("inside a sum")
    return inner, index


def _of_scalars(context: Context, term: Term, whole: Term) -> None:
    links, ends = context.structured.links, whole.arguments[1:]
    if context.structured.depth >= MOST_DEPTH:
        return
    inner, index = _opened(context, ends)
    typed = instantiate(whole.arguments[0], index)
    body = links.tidy(typed)
    inner.structured.meet(body)
    inner.settle()
    inner.introduce(body)
    if link := _rewritten_at(inner, body, [index]):
        context.define(links.tidied(summed(context, index, ends, link)), term)
    for relation, side in ((greater, 1), (at_least, 1), (greater, -1), (at_least, -1)):
        goal = relation(typed if side > 0 else -typed, 0)
        sign = signs_as_typed.prove(inner, goal, deep=False)
        sign = sign or inner.side_condition(links.tidy(goal), 1)
        if sign:
            step = summed(context, index, ends, links.alike(goal, sign))
            context.define(
                links.alike(make(step.formula.operator, side * term, number(0)), step), term
            )
            if side > 0:
                _above_each_term(context, whole, index, links.alike(goal, sign))
            return


def _above_each_term(context: Context, whole: Term, index: Term, sign: Step) -> None:
    body, *ends = whole.arguments
    signs = ranges.closed(make("each", at_least(body, 0), *ends), index, weakened(sign))
    bound = axiom("term_of_sum", whole, index, using=[signs, assume(between(index, *ends))])
    context.add(for_each_index(index, ends, bound))


def _rewritten_at(context: Context, body: Term, indices: list[Term]) -> Step | None:
    """denominator·body = numerator, if that is news and the denominator is the same throughout."""
    value = context.system.rules.reduce(context.ring.of(body))
    moves = any(mentioned(context.ring.term(factor), indices) for factor in value.denominator)
    return None if moves else value.link


def _of_matrices(context: Context, term: Term) -> None:
    links, ends = context.structured.links, term.arguments[1:]
    if context.structured.depth >= MOST_DEPTH:
        return
    inner, index = _opened(context, ends)
    body = instantiate(term.arguments[0], index)
    inner.matrices.introduce(body)
    inner.settle()
    formula = equal(body, reduced(inner.matrices.rewriter, body))
    differs = context.ring.algebra.expand(difference(formula))
    if differs and (link := inner.matrices.rewriter.rewrites(formula)):
        context.add(links.tidied(summed(context, index, ends, link)))
    if term.rows is term.columns and (squares := evident_squares(inner.matrices, body)):
        whole = sums_of_matrices.semidefinite_sum(context, index, ends, is_semidefinite(squares))
        context.add(whole)
    if law := sums_of_matrices.moved_outside(context, term, index):
        context.matrices.replace_letter(
            links.alike(equal(term, links.tidy(law.formula.arguments[1])), law)
        )
