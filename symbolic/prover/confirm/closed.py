"""Formulas about constants, and about given functions at literal sizes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import ctx

from ...kernel.axioms import instantiate as law_of
from ...kernel.evaluation import evaluate
from ...kernel.inference import PRECISIONS, holds_on
from ...kernel.logic import negate
from ...kernel.scopes import guard, instantiate
from ...kernel.terms import TRUE, Statement, Term, conjuncts, equal, greater, subterms
from ...kernel.theories.function_classes import Function
from ..attempt import opening_context
from ..base.effort import Budget, Effort
from ..base.quantifiers import for_all_of
from ..base.samples import Samples
from ..base.steps import (
    Step,
    all_proved,
    assume,
    axiom,
    by_contradiction,
    clash,
    combine,
    difference,
    evaluated,
    is_scalar_relation,
    restate,
)
from ..base.values import seems_true
from ..context import Context
from ..convexity.recognition import member_of, opened
from ..goals import within
from ..points.quantified.universals import bound_variable
from ..settings import Setting
from ..structured.ranges import literal
from .one_variable import is_positive
from .quadratics import by_completing_squares, by_squaring
from .written_out import by_writing_out

_MOST_INDICES = 200


def establish_closed(formula: Term, budget: Budget) -> Step | None:
    """A formula about constants: by evaluation where that decides, and by steps where not."""
    if holds_on(formula, {}):
        return evaluated(formula)
    with ctx.workprec(PRECISIONS[-1]):
        if evaluate(formula, {}) is False:
            return None
    context = _blank(budget)

    def prove(part: Term) -> Step | None:
        return evaluated(part) if holds_on(part, {}) else within(context, part, Effort.LINEAR)

    proofs = all_proved(prove, conjuncts(formula))
    return None if proofs is None else restate(formula, *proofs)


def establish_quantified(formula: Term, exceptions: Sequence[Term], budget: Budget) -> Step | None:
    """The same, with "for all" in it. One that is denied must fail at some of the `exceptions`."""
    return _Confirmation(_blank(budget), exceptions).prove(formula)


def _blank(budget: Budget) -> Context:
    return opening_context(Statement(TRUE), Samples(), budget, Setting(by_entries=True))


def _add_signs_of_factors(context: Context, relation: Term) -> None:
    ring = context.ring
    context.introduce(relation)
    context.settle()
    for factor, _ in ring.factor(context.system.rules.reduce(ring.of(relation)).numerator)[1]:
        if step := is_positive(ring, factor):
            context.add(step)


def _has_a_corner(term: Term) -> bool:
    """The choices in a gradient compare indices, and are none."""
    return term.operator == "if" and term.arguments[0].operator != "equal"


class _Confirmation:
    """`context` knows the guards of the variables that have been opened."""

    def __init__(self, context: Context, exceptions: Sequence[Term]) -> None:
        self.context, self.exceptions = context, exceptions
        self.ring, self.budget = context.ring, context.ring.budget

    def prove(self, formula: Term) -> Step | None:
        self.budget.spend(5)
        if (truth := evaluate(formula, {})) is not None:
            return evaluated(formula) if truth else None
        if formula.operator == "and":
            proofs = all_proved(self.prove, formula.arguments)
            return None if proofs is None else restate(formula, *proofs)
        if formula.operator == "always":
            return self._for_all(formula)
        if formula.operator == "not" and formula.arguments[0].operator == "always":
            fits = bound_variable(formula.arguments[0]).shape
            values = (each for each in dict.fromkeys(self.exceptions) if each.shape == fits)
            return self._denied(formula, values)
        if formula.operator == "or":
            step = next(filter(None, map(self.prove, formula.arguments)), None)
            if step or any(term.operator == "always" for term in subterms(formula)):
                return step and restate(formula, step)
        if formula.operator == "equal" and formula.arguments[0].shape:
            cells = self.prove(law_of("entrywise", formula.arguments).conclusion)
            return cells and axiom("entrywise_converse", *formula.arguments, using=[cells])
        return by_writing_out(formula, self._written_out, self.budget)

    def _by_axiom(self, name: str, *terms: Term) -> Step | None:
        proofs = all_proved(self.prove, law_of(name, terms).premises)
        return None if proofs is None else axiom(name, *terms, using=proofs)

    def _written_out(self, formula: Term) -> Step | None:
        if formula.operator == "each":
            return self._by_axiom("range_written_out", formula)
        if formula.operator == "not" and formula.arguments[0].operator == "each":
            _, low, high = formula.arguments[0].arguments
            return self._denied(formula, literal(low, high, _MOST_INDICES) or ())
        if step := self._by_algebra(formula) or by_squaring(formula, self.prove):
            return step
        context = self.context.copy()
        for term in subterms(formula):
            is_power = term.operator == "power" and not term.loose and not term.shape
            if is_power and (sign := self._by_algebra(greater(term.arguments[0], 0))):
                context.add(sign)
        with self.budget.share(0.5):
            if is_scalar_relation(formula) and formula.operator != "equal":
                _add_signs_of_factors(context, formula)
            return within(context, formula, Effort.SQUARES)
        return None

    def _by_algebra(self, formula: Term) -> Step | None:
        if formula.operator in ("greater", "greater_equal"):
            return by_completing_squares(self.ring, formula)
        if formula.operator == "equal" and not self.ring.algebra.expand(difference(formula)):
            return combine(formula)
        return None

    def _denied(self, formula: Term, values: Iterable[Term]) -> Step | None:
        (universal,) = formula.arguments
        for value in values:
            inside = self.prove(guard(universal, value))
            if inside and (fails := self.prove(negate(instantiate(universal.arguments[0], value)))):
                holds = axiom("instance", universal, value, using=[assume(universal), inside])
                return by_contradiction(formula, clash(holds, fails))
        return None

    def _for_all(self, formula: Term) -> Step | None:
        variables, guards, body = opened(self.context, formula)
        member = member_of(variables, guards, body)
        is_smooth = not any(_has_a_corner(term) for term in subterms(formula))
        if member and member.formula is formula and is_smooth:
            name = "convex_by_curvature" if member.constant is None else "lipschitz_by_slopes"
            if (step := self._by_axiom(name, *member.terms)) or member.constant is None:
                return step
        inner = _Confirmation(self.context.copy(), self.exceptions)
        for inside in guards:
            inner.context.add(assume(inside))
        step = None
        if body.operator == "greater_equal" and len(variables) == 1 and is_smooth:
            step = by_writing_out(body, self._by_algebra, self.budget)
            step = step or inner._above_a_tangent(body, variables[0], guards[0])
        step = step or inner.prove(body)
        return step and for_all_of(variables, guards, step)

    def _above_a_tangent(self, inequality: Term, variable: Term, inside: Term) -> Step | None:
        """If the gap between its sides is convex, and flat at a point where it vanishes."""
        gap = Function(difference(inequality), variable, TRUE)
        points = (x for x in subterms(inequality) if x.sort == variable.sort and not x.loose)
        for point in (x for x in points if x.shape == variable.shape and inside is TRUE):
            self.budget.spend(10)
            if variable in subterms(point) or not seems_true(equal(gap.value(point), 0), {}):
                continue
            flat = equal(gap.value(point) + gap.slope(point, variable - point), 0)
            if touches := by_writing_out(flat, self._by_algebra, self.budget):
                above = self._by_axiom("convex_tangent", gap.body, variable, TRUE, point, variable)
                return above and combine(inequality, above, touches)
        return None
