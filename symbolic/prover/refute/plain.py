"""Points for a statement whose formulas can all be evaluated."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...kernel.evaluation import literal_term
from ...kernel.logic import negate
from ...kernel.meaning import Witness, holding, meaning, refutation, satisfaction
from ...kernel.terms import TRUE, Statement, Term, all_of, conjuncts
from ..base.effort import Budget, Effort
from ..base.samples import Sample, Samples
from ..base.values import at_witness
from ..certify import Confirmed
from ..confirm.closed import establish_closed
from ..points.search import Hunt
from ..points.shrink import cost, shrink
from ..points.space import Recipe, Space

_DRAWS = {Effort.ALGEBRA: 30, Effort.LINEAR: 120, Effort.SQUARES: 700, Effort.SOLVER: 10_000}
_FEW = 10  # Fewer points than this say too little about what is worth proving.
_MOST_TO_CONFIRM = 6
_FURTHER_WORK = 1_000
_SHRINKING_WORK = 10_000
_CONFIRMING_WORK = 15_000


class Refuter:
    """Draws the points for one statement, and keeps those that meet its hypotheses."""

    def __init__(self, statement: Statement, budget: Budget) -> None:
        self.statement, self.budget = statement, budget
        self.exceptions: tuple[Term, ...] = ()
        goal, self._required = meaning(statement.goal), holding(statement)
        # No point shows a "for all". The kernel will still want it, of the one that is found.
        needs = [need for need in conjuncts(goal.defined) if need.operator != "always"]
        self._failure = all_of([*needs, negate(goal.value)])
        self._hunt = Hunt(Space(self._required, [self._failure], budget))

    @property
    def has_instance(self) -> bool:
        return bool(self._hunt.instances)

    def samples(self) -> Samples:
        space, points = self._hunt.space, []
        if 0 < len(self._hunt.instances) < _FEW:
            with self.budget.share(0.1):
                for _ in self._hunt.at_random(TRUE, 200, 0.3):
                    if len(self._hunt.instances) >= _FEW:
                        break
        for _, point in self._hunt.instances[: 6 if space.bodies else None]:
            values = {each: point[each] for each in space.variables}
            exact = {each: term for each in values if (term := literal_term(values[each]))}
            if all(each in exact for each in values if each.data.startswith("#")):
                points.append(Sample(values, space.closed_bodies(exact, tidy=False)))
        return Samples(points)

    def _candidates(self, target: Term, effort: Effort) -> Iterator[Recipe]:
        hunt = self._hunt
        if effort is Effort.SQUARES:
            yield from hunt.from_solver(target)
        with self.budget.share(0.5):
            yield from hunt.at_random(target, _DRAWS[effort] // 2, min(0.3 + 0.2 * effort, 0.6))
        if effort >= Effort.SQUARES:
            with self.budget.share(0.6):
                yield from hunt.downhill(target)
        yield from hunt.at_random(target, _DRAWS[effort] // 2, 0.7)

    def instance(self, target: Term, effort: Effort) -> Witness | None:
        """A point that seems to meet the hypotheses and the target. No verdict rests on it."""
        space = self._hunt.space
        target = space.concrete(target)
        known = (recipe for recipe, point in self._hunt.instances if space.holds(target, point))
        recipe = next(known, None) or next(self._candidates(target, effort), None)
        return space.witness(recipe) if recipe else None

    def confirmed_instance(self, conditions: Sequence[Term]) -> Confirmed | None:
        """A point that the kernel will agree meets the hypotheses and the conditions."""
        space = self._hunt.space
        target = space.concrete(all_of(conditions))
        known = [recipe for recipe, point in self._hunt.instances if space.holds(target, point)]
        recipes = chain(known[: _MOST_TO_CONFIRM // 2], self._candidates(target, Effort.SQUARES))
        for witness in map(space.witness, islice(recipes, _MOST_TO_CONFIRM)):
            if found := _confirmed(satisfaction(self.statement, conditions, witness), witness):
                return found
        return None

    def refute(self, effort: Effort) -> Confirmed | None:
        space = self._hunt.space
        target = space.concrete(self._failure)
        found: list[tuple[tuple[int, ...], int, Recipe]] = []
        with self.budget.share(1):
            # A few more draws often give a much smaller start than the first.
            for recipe in islice(self._candidates(target, effort), 4):
                self.budget.units = _FURTHER_WORK
                found.append((cost(space, space.cook(recipe) or {}), len(found), recipe))
        for _, _, recipe in sorted(found)[:3]:
            self.budget.units = _SHRINKING_WORK
            for smaller in shrink(space, recipe, target):
                if confirmed := self._confirm(space.witness(smaller)):
                    return confirmed
        return None

    def from_hint(self, hint: Witness) -> Confirmed | None:
        """The hint as it stands, with any values that it leaves out searched for."""
        *required, target = (at_witness(each, hint) for each in (*self._required, self._failure))
        hunt = Hunt(Space(required, [target], self.budget))
        if not hunt.space.variables:
            return self._confirm(hint)
        for recipe in islice(hunt.at_random(hunt.space.concrete(target), 300, 0.3), 3):
            for smaller in shrink(hunt.space, recipe, hunt.space.concrete(target)):
                if confirmed := self._confirm({**hint, **hunt.space.witness(smaller)}):
                    return confirmed
        return None

    def _confirm(self, witness: Witness) -> Confirmed | None:
        return _confirmed(refutation(self.statement, witness), witness)


def _confirmed(formula: Term, witness: Witness) -> Confirmed | None:
    budget = Budget(_CONFIRMING_WORK)
    with budget.share(1):
        last = establish_closed(formula, budget)
        return Confirmed(witness, last) if last else None
    return None
