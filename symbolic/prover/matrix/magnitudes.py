"""An upper bound on a term as it was typed, from bounds on the norms of its parts.

A sum takes the triangle inequality, and a product or a trace that of Cauchy and Schwarz. All of it
is done on squares, x² or tr(XᵀX), so there are no roots to multiply out and no cases to split.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.logic import negate
from ...kernel.terms import (
    FALSE,
    HALF,
    ONE,
    Term,
    at_least,
    equal,
    greater,
    make,
    number,
    product,
    whole_number,
)
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.norms import spectral
from ..base.effort import Effort
from ..base.polynomials import Polynomial, root_degree
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_contradiction,
    cases,
    combine,
    is_scalar_relation,
    multiplied,
    parts,
)
from ..base.values import closed_subterms
from .definiteness import gram, plain_square, square_sign, typed_root

if TYPE_CHECKING:
    from ..context import Context

MOST_PARTS, MOST_POWER = 200, 8
_TWO = number(2)


class Bound(NamedTuple):
    """`sign` proves value ≥ 0, and `step` that value² is at least the square of the term."""

    term: Term
    value: Term
    sign: Step
    step: Step

    def of(self, term: Term, *links: Step) -> Bound:
        """For a term whose square is less by the sum of the links."""
        formula = at_least(self.value**2, _square(term))
        return self._replace(term=term, step=combine(formula, self.step, *links))


def prove(context: Context, goal: Term, effort: Effort) -> Step | None:
    if goal.operator not in ("greater", "greater_equal") or effort > Effort.LINEAR:
        return None
    larger, smaller = goal.arguments
    inside = closed_subterms(smaller)
    if len(inside) > MOST_PARTS or all(term.operator != "trace" for term in inside):
        return None
    # Without a root or a choice, multiplying out is cheap, and goes first.
    if effort is Effort.ALGEBRA and not any(x.operator == "if" or root_degree(x) for x in inside):
        return None
    facts = [step for step in context.known.values() if is_scalar_relation(step.formula)]
    if not any(_is_a_norm(side) for step in facts for side in _bounded(step.formula)):
        return None
    if not context.matrices.once("magnitudes", goal):
        return None
    bounds = _Bounds(context.copy(), facts)
    whole = bounds.of(smaller)
    rest = (greater if goal.operator == "greater" else at_least)(larger, whole.value)
    if context.samples.refute(rest) or not (last := bounds.context.side_condition(rest)):
        return None
    return combine(goal, last, _unsquared(whole))


def _bounded(relation: Term) -> Sequence[Term]:
    """The sides that it bounds from above."""
    if relation.operator in ("greater", "greater_equal"):
        return relation.arguments[1:]
    return relation.arguments if relation.operator == "equal" else ()


def _is_a_norm(term: Term) -> bool:
    inner = term.arguments[0] if root_degree(term) == 2 else term
    return inner.operator in ("trace", "spectral_norm")


def _square(term: Term) -> Term:
    return trace(term.T * term) if term.shape else term**2


def _sign(term: Term) -> Step:
    return combine(at_least(_square(term), 0), square_sign(term))


def _unsquared(bound: Bound) -> Step:
    goal = at_least(bound.value, bound.term)
    above = combine(greater(bound.term - bound.value, 0), assume(negate(goal)))
    positive = combine(greater(bound.term + bound.value, 0), above, (bound.sign, _TWO))
    return by_contradiction(goal, combine(FALSE, multiplied([above, positive]), bound.step))


def _squared(term: Term, value: Term, sign: Step, order: Step) -> Bound:
    """From 0 ≤ term ≤ value."""
    both = combine(at_least(value + term, 0), order, (sign, _TWO))
    step = combine(at_least(value**2, term**2), multiplied([order, both]))
    return Bound(term, value, combine(at_least(value, 0), order, sign), step)


def _times(first: Bound, second: Bound, term: Term, *links: Step) -> Bound:
    """For a term whose square is the product of the two squares, less the sum of the links."""
    value = first.value * second.value
    gaps = [first.step, axiom("square", second.value)], [second.step, _sign(first.term)]
    step = combine(at_least(value**2, _square(term)), *map(multiplied, gaps), *links)
    sign = combine(at_least(value, 0), multiplied([first.sign, second.sign]))
    return Bound(term, value, sign, step)


def _gram(matrix: Term) -> Step:
    return gram([plain_square(matrix)])


def _product(first: Bound, second: Bound) -> Bound:
    a, b = first.term, second.term
    if not (a.shape and b.shape):
        return _times(first, second, a * b)
    grams = _gram(a), _gram(b.T)
    law = axiom("trace_bound", *(each.formula.arguments[0] for each in grams), using=grams)
    return _times(first, second, a * b, law)


def _inner_product(first: Bound, second: Bound) -> Bound:
    a, b = first.term, second.term
    if not a.shape:
        return _times(first, second, a * b)
    law = axiom("cauchy_schwarz", eye(a.rows), a, b, using=[axiom("identity_semidefinite", a.rows)])
    return _times(first, second, trace(a.T * b), law)


def _sum(first: Bound, second: Bound) -> Bound:
    term, value = first.term + second.term, first.value + second.value
    cross = _unsquared(_inner_product(first, second))
    step = combine(at_least(value**2, _square(term)), first.step, second.step, (cross, _TWO))
    return Bound(term, value, combine(at_least(value, 0), first.sign, second.sign), step)


class _Magnitude(NamedTuple):
    """|x| or ‖X‖, with the proofs that it is not negative and has the square of `inner`."""

    inner: Term
    sign: Step
    same: Step


def _absolute(term: Term) -> _Magnitude:
    condition, inner, _ = term.arguments
    split = axiom("excluded_middle", condition)
    sides = [assume(case) for case in split.formula.arguments]
    laws = [axiom(x, term, using=[y]) for x, y in zip(("if_true", "if_false"), sides, strict=True)]
    sign, same = at_least(term, 0), equal(term**2, inner**2)
    signs = [combine(sign, *pair) for pair in zip(laws, sides, strict=True)]
    squares = [combine(same, (law, term + law.formula.arguments[1])) for law in laws]
    return _Magnitude(inner, cases(sign, split, signs), cases(same, split, squares))


def _magnitude(context: Context, term: Term) -> _Magnitude | None:
    ring = context.ring
    if term.operator == "if":
        condition, inner, other = term.arguments
        is_absolute = condition.operator == "greater_equal" and not inner.shape
        if not is_absolute or ring.of(inner + other) or ring.of(condition) != ring.of(inner):
            return None
        return _absolute(term)
    if root_degree(term) == 2 and (root := typed_root(ring, term.arguments[0])):
        defined = combine(at_least(term.arguments[0], 0), square_sign(root))
        return _Magnitude(root, *parts(axiom("root", term.arguments[0], _TWO, using=[defined])))
    return None


class _Bounds:
    """`stated` has the known bounds by the square of their terms, and `stretches` those on ‖A‖₂."""

    def __init__(self, context: Context, facts: Sequence[Step]) -> None:
        self.context, self.ring = context, context.ring
        self.stated: dict[Polynomial, Bound] = {}
        self.stretches: dict[Term, Bound] = {}
        self._found: dict[Term, Bound] = {}
        for step in facts:
            left, right = step.formula.arguments
            for term in _bounded(step.formula):
                value, side = (left, ONE) if term is right else (right, -ONE)
                self._read(value, term, step, side)

    def _read(self, value: Term, term: Term, fact: Step, side: Term) -> None:
        order = combine(at_least(value, term), (fact, side))
        if term.operator == "spectral_norm":
            sign = parts(axiom("spectral_norm", *term.arguments))[1]
            self.stretches.setdefault(term.arguments[0], _squared(term, value, sign, order))
            return
        if found := _magnitude(self.context, term):
            bound = _squared(term, value, found.sign, order).of(found.inner, found.same)
        elif root := typed_root(self.ring, term):
            defined = combine(at_least(value, 0), order, square_sign(root))
            bound = self._by_root(root, value, defined, order)
        elif term.operator == "variable" and (below := self._at_least(term, -value)):
            step = combine(at_least(value**2, term**2), multiplied([order, below]))
            bound = Bound(
                term, value, combine(at_least(value, 0), (order, HALF), (below, HALF)), step
            )
        else:
            return
        self.stated.setdefault(self.ring.of(_square(bound.term)), bound)

    def _at_least(self, term: Term, low: Term) -> Step | None:
        return self.context.side_condition(at_least(term, low), 1)

    @staticmethod
    def _by_root(term: Term, square: Term, defined: Step, *links: Step) -> Bound:
        sign, power = parts(axiom("root", square, _TWO, using=[defined]))
        value = square**HALF
        return Bound(term, value, sign, combine(at_least(value**2, _square(term)), power, *links))

    def of(self, term: Term) -> Bound:
        if term not in self._found:
            self.ring.budget.spend(20)
            stated = self.stated.get(self.ring.of(_square(term)))
            self._found[term] = (stated or self._from_parts(term) or self._itself(term)).of(term)
        return self._found[term]

    def _itself(self, term: Term) -> Bound:
        if term.shape:
            return self._by_root(term, _square(term), _sign(term))
        for value in (term, -term):
            if sign := self.context.side_condition(at_least(value, 0), 0):
                return Bound(term, value, sign, combine(at_least(value**2, term**2)))
        value = make("if", at_least(term, 0), term, -term)
        _, sign, same = _absolute(value)
        return Bound(term, value, sign, combine(at_least(value**2, term**2), same))

    def _from_parts(self, term: Term) -> Bound | None:
        operator, arguments = term.operator, term.arguments
        if found := _magnitude(self.context, term):
            same = combine(equal(_square(found.inner), term**2), (found.same, -ONE))
            return self.of(found.inner).of(term, same)
        if operator == "transpose":
            return self.of(arguments[0])
        if operator == "add":
            return reduce(_sum, map(self.of, arguments))
        if operator == "multiply":
            *others, last = arguments
            return reduce(self._after, reversed(others), self.of(last))
        if operator == "trace":
            return self._of_trace(term)
        count = whole_number(arguments[1]) if operator == "power" else None
        if count and 0 < count <= MOST_POWER:
            return reduce(_product, [self.of(arguments[0])] * count)
        if operator in ("sin", "cos", "tanh") and (step := self._at_least(ONE, term**2)):
            return Bound(term, ONE, combine(at_least(ONE, 0)), step)
        return None

    def _after(self, rest: Bound, factor: Term) -> Bound:
        """For factor·rest."""
        plain = factor.arguments[0] if factor.operator == "transpose" else factor
        stretch = self.stretches.get(factor) or self.stretches.get(plain)
        if not stretch or not rest.term.shape:
            return _product(self.of(factor), rest)
        if stretch.term is not spectral(factor):
            flip = parts(axiom("spectral_norm", plain))[0]
            old, new = stretch.term, spectral(factor)
            scale = old + new if flip.formula.arguments[0] is old else -old - new
            stretch = stretch.of(new, combine(equal(old**2, new**2), (flip, scale)))
        signs = parts(axiom("spectral_norm", factor))[2], _gram(rest.term.T)
        law = axiom("semidefinite_trace", *(x.formula.arguments[0] for x in signs), using=signs)
        return _times(stretch, rest, factor * rest.term, law)

    def _of_trace(self, term: Term) -> Bound | None:
        (inside,) = term.arguments
        if root := typed_root(self.ring, term):
            return _inner_product(self.of(root), self.of(root))
        if inside.rows is ONE:
            return self.of(inside)
        if inside.operator != "multiply" or not all(each.shape for each in inside.arguments):
            return None
        first, *others = inside.arguments
        return _inner_product(self.of(first.T), self.of(product(others)))
