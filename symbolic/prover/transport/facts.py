"""What the hypotheses give, and the general prover for statements that are small."""

from functools import cached_property

from ...kernel.meaning import meaning
from ...kernel.replay import granted
from ...kernel.terms import TRUE, Statement, Term, conjuncts, dimensions, subterms
from ..base.effort import Budget, Effort
from ..base.polynomials import Ring
from ..base.samples import Samples
from ..base.steps import Step, assume, restate
from ..context import Context
from ..goals import within
from ..indices.words import Words, has_indices
from .plan import Motions
from .schemas import NoLaw, weakened

_MOST_PARTS = 60  # In a formula that is given to the general prover.
_SHARE_OF_A_GUESS = 0.1  # What a law needs may be false, and then a refutation is waiting.


class Facts:
    """The hypotheses of one statement."""

    def __init__(self, statement: Statement, motions: Motions, budget: Budget) -> None:
        self._motions, self._budget = motions, budget
        self.sizes = dimensions(*statement.formulas)
        steps = [*map(assume, granted(statement))]
        self._known = {x: restate(x, step) for step in steps for x in conjuncts(step.formula)}
        self._stated = {
            part: step
            for formula, step in zip(reversed(statement.given), reversed(steps), strict=False)
            for part in conjuncts(meaning(formula).value)
        }

    def stated(self, formula: Term) -> Step | None:
        granted_as = None if formula in self._known else self._stated.get(formula)
        if granted_as and (step := weakened(granted_as, formula)):
            self._known[formula] = step
        return self._known.get(formula)

    def shown(self, formula: Term) -> Step:
        """A hypothesis, or what follows from the small ones."""
        if formula.operator == "and":
            return restate(formula, *map(self.shown, formula.arguments))
        if step := self.stated(formula):
            return step
        if len(subterms(formula)) > _MOST_PARTS:
            raise NoLaw
        step = None
        with self._budget.share(_SHARE_OF_A_GUESS):
            if not any(x.shape for x in subterms(formula)):
                step = within(self._with_scalar_facts, formula, Effort.LINEAR)
            step = step or within(self._with_small_facts, formula, Effort.LINEAR)
        if not step:
            raise NoLaw
        return self._known.setdefault(formula, restate(formula, step))

    def by_algebra(self, law: Term, premise: Term = TRUE) -> Step:
        """A law of letters, from the premise and the properties of the motions alone."""
        context = self._with_motions.copy()
        if premise is not TRUE:
            context.add(assume(premise))
        return _prove(context, law, Effort.SQUARES)

    def from_only(self, goal: Term, *steps: Step) -> Step:
        return _prove(self._knowing([*steps]), goal, Effort.SQUARES)

    @cached_property
    def _with_motions(self) -> Context:
        matrices = [(motion.matrix,) for motion in self._motions.of.values()]
        return self._knowing([y for x, y in self._known.items() if x.arguments in matrices])

    @cached_property
    def _with_scalar_facts(self) -> Context:
        is_scalar = {x: not any(part.shape for part in subterms(x)) for x in self._known}
        return self._knowing([step for x, step in self._known.items() if is_scalar[x]])

    @cached_property
    def _with_small_facts(self) -> Context:
        small = [y for x, y in self._known.items() if len(subterms(x)) <= _MOST_PARTS]
        return self._knowing(small)

    def _knowing(self, steps: list[Step]) -> Context:
        context = Context(Ring(self._budget, ()), Samples(), Words(self._budget, self.sizes))
        for step in sorted(steps, key=lambda step: has_indices(step.formula)):
            is_plain = not has_indices(step.formula)
            context.add(step if is_plain else context.structured.links.tidied(step))
        return context


def _prove(context: Context, goal: Term, effort: Effort) -> Step:
    if not (step := within(context, goal, effort)):
        raise NoLaw
    return restate(goal, step)
