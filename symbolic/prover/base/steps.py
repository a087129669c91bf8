"""Proof steps as the search builds them. None is checked until the kernel replays them all."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...kernel.axioms import instantiate
from ...kernel.inference import RULES
from ...kernel.logic import negate
from ...kernel.terms import (
    FALSE,
    ONE,
    ZERO,
    Term,
    at_least,
    conjuncts,
    equal,
    greater,
    make,
    product,
    replace,
    unequal,
)

SOLVER = "solver"
assert SOLVER not in RULES


class Idea(NamedTuple):
    """A line for the reader on what the search chose, with a {} for each term."""

    text: str
    terms: tuple[Term, ...]
    reason: str = ""


@dataclasses.dataclass(frozen=True, eq=False)
class Step:
    """`formula`, by the kernel's `rule` applied to `terms` and to earlier steps."""

    formula: Term
    rule: str
    terms: tuple[Term, ...]
    premises: tuple[Step, ...] = ()
    ideas: tuple[Idea, ...] = ()

    @property
    def difference(self) -> Term:
        return difference(self.formula)


def difference(relation: Term) -> Term:
    left, right = relation.arguments
    return left if right is ZERO or right.operator == "zero" else left - right


def explained(step: Step, ideas: Iterable[Idea]) -> Step:
    return dataclasses.replace(step, ideas=tuple(ideas))


def assume(formula: Term) -> Step:
    return Step(formula, "assume", (formula,))


@lru_cache(maxsize=4096)
def _conclusion(name: str, terms: tuple[Term, ...]) -> Term:
    """The search asks for the same few instances again and again."""
    return instantiate(name, terms).conclusion


def axiom(name: str, *terms: Term, using: Iterable[Step] = ()) -> Step:
    return Step(_conclusion(name, terms), name, terms, tuple(using))


def restate(formula: Term, *premises: Step) -> Step:
    if len(premises) == 1 and premises[0].formula is formula:
        return premises[0]
    return Step(formula, "restate", (formula,), premises)


def parts(step: Step) -> list[Step]:
    """One step for each conjunct."""
    return [restate(formula, step) for formula in conjuncts(step.formula)]


def all_proved(prove: Callable[[Term], Step | None], formulas: Iterable[Term]) -> list[Step] | None:
    """A proof of each, in order. It stops at the first that fails."""
    proofs = []
    for formula in formulas:
        if not (step := prove(formula)):
            return None
        proofs.append(step)
    return proofs


def evaluated(formula: Term) -> Step:
    return Step(formula, "enclose", (formula,))


Summand = Step | tuple[Step, Term] | tuple[Step, Term, Term]


def combine(formula: Term, *summands: Summand) -> Step:
    """Each summand is a step, with a left and a right factor that default to 1."""
    premises, factors = [], []
    for summand in summands:
        step, *given = summand if isinstance(summand, tuple) else (summand,)
        premises.append(step)
        factors += [*given, ONE, ONE][:2]
    return Step(formula, "combine", (formula, *factors), tuple(premises))


def cases(formula: Term, split: Step, branches: Sequence[Step]) -> Step:
    return Step(formula, "cases", (formula,), (split, *branches))


def by_cases(formula: Term, split: Step, prove: Callable[[Term], Step | None]) -> Step | None:
    """`prove` gets each case of the disjunction in turn, and may assume it."""
    branches = all_proved(prove, split.formula.arguments)
    return None if branches is None else cases(formula, split, branches)


def implication(premise: Term, conclusion: Term, step: Step) -> Step:
    """The premise fails or the conclusion holds, from a step that may assume the premise."""
    formula = make("or", negate(premise), conclusion)
    branches = [restate(formula, step), restate(formula, assume(negate(premise)))]
    return cases(formula, axiom("excluded_middle", premise), branches)


def by_contradiction(formula: Term, absurdity: Step) -> Step:
    """`absurdity` derives `false`, or the formula, from `assume(negate(formula))`."""
    return cases(formula, axiom("excluded_middle", formula), [assume(formula), absurdity])


def clash(step: Step, opposite: Step) -> Step:
    """`false`, from a formula and its negation."""
    if step.formula.operator == "and":
        step, opposite = restate(negate(step.formula), opposite), step
    if step.formula.operator != "or":
        return restate(FALSE, step, opposite)
    branches = [
        clash(assume(case), restate(negate(case), opposite)) for case in step.formula.arguments
    ]
    return cases(FALSE, step, branches)


def is_strict(step: Step) -> bool:
    return step.formula.operator == "greater"


def weakened(step: Step) -> Step:
    """x ≥ 0, from x > 0 or x ≥ 0."""
    return combine(at_least(step.difference, 0), step) if is_strict(step) else step


def nonzero(step: Step) -> Step:
    """x ≠ 0, from x > 0."""
    both = axiom("strictly_positive_converse", step.difference, using=[step])
    return restate(unequal(step.difference, 0), both)


def multiplied(steps: Sequence[Step]) -> Step:
    """The sign of a product of inequalities: strict if they all are."""
    if len(steps) <= 1:
        return steps[0] if steps else combine(greater(ONE, 0))
    factors = [step.difference for step in steps]
    if all(map(is_strict, steps)):
        return axiom("product_positive", *factors, using=steps)
    return axiom("product_nonnegative", *factors, using=map(weakened, steps))


def without_factor(goal: Term, positive: Step, product: Step) -> Step:
    """p ≥ 0 from c > 0 and c·p ≥ 0, or the same for p > 0."""
    terms = positive.difference, goal.arguments[0]
    if goal.operator == "greater":
        return axiom("divide_positive", *terms, using=[weakened(positive), product])
    return axiom("divide_nonnegative", *terms, using=[positive, product])


def reciprocal_sign(base: Term, positive: Step, law: Step) -> Step:
    """1/x > 0, from x > 0 and the law x·(1/x) = 1."""
    inverse = base**-1
    using = [weakened(positive), combine(greater(base * inverse, 0), law)]
    return axiom("divide_positive", base, inverse, using=using)


def root_sign(root: Term, degree: int, law: Step, positive: Step) -> Step:
    """A root is positive, from the axiom `root` and that its base is."""
    power = nonzero(combine(greater(root**degree, 0), parts(law)[1], positive))
    not_zero = axiom("product_nonzero_converse", *[root] * degree, using=[power])
    return axiom("strictly_positive", root, using=[law, not_zero])


def squared(base: Term, is_nonzero: Step | None = None) -> Step:
    """x² ≥ 0, or x² > 0 if x ≠ 0 is given."""
    square = axiom("square", base)
    if is_nonzero is None:
        return square
    not_zero = axiom("product_nonzero", base, base, using=[is_nonzero])
    return axiom("strictly_positive", product([base, base]), using=[square, not_zero])


def chained(left: Term, right: Term, *links: Step) -> Step:
    """left = right, from equations that lead from one to the other."""
    return combine(equal(left, right), *links)


def both_transposed(equation: Step) -> Step:
    """Aᵀ = Bᵀ, from A = B."""
    return axiom("congruence", *(side.T for side in equation.formula.arguments), using=[equation])


def replacements(laws: Iterable[Step]) -> dict[Term, Term]:
    """The right side of each equation, under its left."""
    return {law.formula.arguments[0]: law.formula.arguments[1] for law in laws}


def by_substitution(formula: Term, laws: Sequence[Step], step: Step) -> Step:
    """The formula, from a proof of what it becomes under the laws' `replacements`."""
    sides = [side for pair in replacements(laws).items() for side in pair]
    return axiom("substitution", formula, *sides, using=[*laws, step]) if laws else step


def monotone(
    body: Term, running: Term, low: Term, high: Term, order: Step, slope: Step, strict: bool = False
) -> Step:
    """The body is larger at `high` than at `low`. `slope` proves what `rising` asks for."""
    ends = (replace(body, {running: end}) for end in (high, low))
    formula = (greater if strict else at_least)(*ends)
    return Step(formula, "monotone", (body, running, low, high), (order, slope))


def ordered(last: Step) -> list[Step]:
    """The steps that `last` rests on, each after its premises."""
    done: dict[Step, None] = {}
    stack = [last]
    while stack:
        waiting = [premise for premise in stack[-1].premises if premise not in done]
        if waiting:
            stack += reversed(waiting)
        else:
            done[stack.pop()] = None
    return list(done)


RELATIONS = ("equal", "unequal", "greater", "greater_equal")


def is_scalar_relation(formula: Term) -> bool:
    return formula.operator in RELATIONS and formula.arguments[0].sort == "s"
