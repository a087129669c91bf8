"""Sums over a range: what holds of an arbitrary term holds of the sum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.normal_form import Word
from ...kernel.scopes import abstract, between, instantiate
from ...kernel.terms import (
    ONE,
    Term,
    all_of,
    at_least,
    equal,
    greater,
    make,
    number,
    product,
    total,
)
from ...kernel.theories.matrices import trace
from ..base.effort import Effort
from ..base.steps import Step, assume, axiom, combine, difference, weakened
from ..indices.networks import mentioned
from ..scalar import signs_as_typed
from . import ranges
from .arguments import reduced
from .tables import has_a_formula

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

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
    elif term.shape:
        _of_matrices(context, term)
        if term.rows is term.columns:  # Its trace is written as a sum of scalars.
            context.introduce(trace(term))
    else:
        _link(context, term)
        _of_scalars(context, term, term)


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


def summed(context: Context, index: Term, ends: tuple[Term, ...], step: Step) -> Step | None:
    """A relation at an arbitrary index, summed over its range."""
    formula = make("each", abstract(step.formula, index), *ends)
    using = [ranges.closed(formula, index, step)]
    if step.formula.operator == "greater":
        if not (
            has_term := context.side_condition(
                all_of([make("integer", ends[0]), at_least(ends[1], ends[0])]), 1
            )
        ):
            return summed(context, index, ends, weakened(step))
        using.append(has_term)
    return axiom("sum_of_relation", formula, using=using)


def _of_scalars(context: Context, term: Term, whole: Term) -> None:
    links, ends = context.structured.links, whole.arguments[1:]
    if context.structured.depth >= MOST_DEPTH:
        return
    inner, index = ranges.opened(context, *ends)
    inner.structured.depth += 1
    typed = instantiate(whole.arguments[0], index)
    body = links.tidy(typed)
    inner.structured.meet(body)
    inner.settle()
    inner.introduce(body)
    if (link := rewritten_at(inner, body, [index])) and (
        step := summed(context, index, ends, link)
    ):
        context.define(links.tidied(step), term)
    for relation, side in ((greater, 1), (at_least, 1), (greater, -1), (at_least, -1)):
        goal = relation(typed if side > 0 else -typed, 0)
        sign = signs_as_typed.prove(inner, goal, deep=False)
        sign = sign or inner.side_condition(links.tidy(goal), 1)
        if sign and (step := summed(context, index, ends, links.alike(goal, sign))):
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
    context.add(ranges.closed(make("each", abstract(bound.formula, index), *ends), index, bound))


def rewritten_at(context: Context, body: Term, indices: list[Term]) -> Step | None:
    """denominator·body = numerator, if that is news and the denominator is the same throughout."""
    value = context.system.rules.reduce(context.ring.of(body))
    moves = any(mentioned(context.ring.term(factor), indices) for factor in value.denominator)
    return None if moves else value.link


def _of_matrices(context: Context, term: Term) -> None:
    ends = term.arguments[1:]
    if context.structured.depth >= MOST_DEPTH:
        return
    inner, index = ranges.opened(context, *ends)
    inner.structured.depth += 1
    body = instantiate(term.arguments[0], index)
    inner.matrices.introduce(body)
    inner.settle()
    formula = equal(body, reduced(inner.matrices.rewriter, body))
    if context.ring.algebra.expand(difference(formula)):
        link = inner.matrices.rewriter.rewrites(formula)
        if step := link and summed(context, index, ends, link):
            context.add(context.structured.links.tidied(step))


def termwise(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """Join the sums over one range. Show the relation for an arbitrary term, and for the rest."""
    links, form = context.structured.links, context.structured.links.words.form
    if goal.operator == "unequal" or "termwise" in context.used:
        return None
    monomials = list(form.monomials(form.flat(difference(goal))))
    sums = [factor for _, factors in monomials for factor in factors if factor.operator == "series"]
    for ends in list(dict.fromkeys(whole.arguments[1:] for whole in sums))[:2]:
        inner, index = ranges.opened(context, *ends)
        inner.used.add("termwise")
        inside: list[Term] = []
        outside: list[Term] = []
        for value, factors in monomials:
            own = [x for x in factors if x.operator == "series" and x.arguments[1:] == ends]
            if own:
                place = factors.index(own[0])
                factors = [
                    *factors[:place],
                    instantiate(own[0].arguments[0], index),
                    *factors[place + 1 :],
                ]
            (inside if own else outside).append(product([number(value), *factors]))
        weak = "equal" if goal.operator == "equal" else "greater_equal"
        each = make(weak if outside else goal.operator, links.tidy(total(inside)), number(0))
        rest = make(goal.operator if outside else weak, links.tidy(total(outside)), number(0))
        outer = context.copy()
        outer.used.add("termwise")
        if (last := recurse(outer, rest, effort)) and (first := recurse(inner, each, effort)):
            step = summed(context, index, ends, first)
            if step and step.formula.operator == each.operator:
                gap = step.formula.arguments[0] - step.formula.arguments[1]
                both = combine(make(goal.operator, gap + rest.arguments[0], number(0)), step, last)
                same = links.alike(make(goal.operator, difference(goal), number(0)), both)
                return combine(goal, same)
    return None
