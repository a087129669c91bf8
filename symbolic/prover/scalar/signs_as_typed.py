"""Signs that show in a term as it was typed, such as 1 + (…)², and that multiplying out hides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

from ...kernel.terms import ONE, Term, at_least, fold, greater, unequal, whole_number
from ...kernel.theories.matrices import eye
from ..base.steps import (
    Step,
    axiom,
    combine,
    difference,
    is_strict,
    multiplied,
    nonzero,
    restate,
    squared,
    weakened,
)
from . import factor_signs
from .termwise_signs import UNKNOWN, Signed

if TYPE_CHECKING:
    from ..context import Context


def prove(context: Context, goal: Term, deep: bool = True) -> Step | None:
    """Without `deep`, no atom is described and no even power is looked into."""
    if goal.operator == "equal":
        return None

    def visit(term: Term, parts: list[Signed]) -> Signed:
        context.ring.budget.spend(1)
        side, step = _from_parts(context, term, parts)
        return (side, step) if step and is_strict(step) else _known(context, term, side, step, deep)

    side, step = fold(difference(goal), visit, children=lambda term: _children(term, deep))
    if step is None or (goal.operator != "greater_equal" and not is_strict(step)):
        return None
    if goal.operator == "unequal":
        return restate(goal, nonzero(step))
    if side < 0:
        return None
    return restate(goal, step if goal.operator == "greater" else weakened(step))


def _children(term: Term, deep: bool = True) -> Sequence[Term]:
    if term.operator in ("add", "multiply"):
        return term.arguments
    exponent = whole_number(term.arguments[1]) if term.operator == "power" else None
    small = exponent is not None and 0 < exponent <= 8 and (deep or exponent % 2)
    return term.arguments[:1] if small else ()


def _known(context: Context, term: Term, side: int, step: Step | None, deep: bool) -> Signed:
    """Improve on the sign with what the context has on this very term."""
    if step and not deep:
        return side, step
    is_leaf = deep and not _children(term)
    if is_leaf:
        context.introduce(term)
    for relation, own in product((greater, at_least), (1, -1)):
        formula = relation(own * term, 0)
        known = context.lookup(formula)
        if known := known or (
            factor_signs.establish(context.system, formula, 0) if is_leaf else None
        ):
            side, step = own, known
            break
    if step and not is_strict(step) and (not_zero := context.lookup(unequal(term, 0))):
        step = axiom("strictly_positive", step.difference, using=[step, not_zero])
    return side, step


def _squared_norm(term: Term) -> Signed:
    """tr(XᵀX) ≥ 0. For a single letter X, the facts about traces have that already."""
    (inner,) = term.arguments
    factors = inner.arguments if inner.operator == "multiply" else ()
    if len(factors) != 2 or not factors[1].shape or factors[0] is not factors[1].T:
        return UNKNOWN
    root = factors[1]
    if root.operator not in ("add", "multiply"):
        return UNKNOWN
    left, right = (axiom("identity_semidefinite", size) for size in (root.rows, root.columns))
    gram = axiom(
        "sum_of_squares", ONE, eye(root.rows), root, using=[combine(at_least(ONE, 0)), left]
    )
    (square,) = gram.formula.arguments
    sign = axiom("semidefinite_trace", square, eye(root.columns), using=[gram, right])
    return 1, combine(at_least(term, 0), sign)


def _from_parts(context: Context, term: Term, parts: list[Signed]) -> Signed:
    if term.operator == "number":
        side = -1 if term.data < 0 else 1
        return side, combine((greater if term.data else at_least)(side * term, 0))
    if term.operator == "trace":
        return _squared_norm(term)
    steps = [step for _, step in parts if step]
    if term.operator == "power" and _children(term):
        count = whole_number(term.arguments[1]) or 0
        if steps:
            return parts[0][0] ** count, multiplied(steps * count)
        base = term.arguments[0]
        square = squared(base, context.lookup(unequal(base, 0)))
        return (1, multiplied([square] * (count // 2))) if count % 2 == 0 else UNKNOWN
    if not parts or len(steps) < len(parts):
        return UNKNOWN
    if term.operator == "multiply":
        return math.prod(side for side, _ in parts), multiplied(steps)
    (side, *others) = {side for side, _ in parts}
    relation = greater if any(map(is_strict, steps)) else at_least
    return UNKNOWN if others else (side, combine(relation(side * term, 0), *steps))
