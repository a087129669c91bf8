"""Steps that take a formula to another that is alike in index form."""

from itertools import count

from ...kernel.scopes import between
from ...kernel.terms import Term, variable
from ...kernel.theories.matrices import eye
from ..base.steps import Step, assume
from ..base.values import cached_subterms
from .words import Words


class Links:
    """One serves all the contexts of an attempt, so each index has one name and one range."""

    def __init__(self, words: Words) -> None:
        self.words, self.tidy = words, words.tidy
        self._ranges: dict[Term, tuple[Term, Term, Step]] = {}
        self._numbers = count()

    def name(self) -> str:
        """For an arbitrary variable. No user's name starts like this."""
        return f"#any{next(self._numbers)}"

    def new_index(self, low: Term, high: Term) -> tuple[Term, Step]:
        index = variable(self.name())
        self.admit(index, low, high, inside := assume(between(index, low, high)))
        return index, inside

    def admit(self, index: Term, low: Term, high: Term, inside: Step) -> None:
        self._ranges[index] = low, high, inside
        self.words.admit(index, low, high)

    def knows(self, index: Term) -> bool:
        return index in self._ranges

    def alike(self, formula: Term, premise: Step | None = None) -> Step:
        """The formula from a premise that is like it, or else as an equation between like sides."""
        if premise and premise.formula is formula:
            return premise
        premises = [premise] if premise else []
        inside = {
            x for each in (formula, *(p.formula for p in premises)) for x in cached_subterms(each)
        }
        used = {index: known for index, known in self._ranges.items() if index in inside}
        limits = [part for index, (low, high, _) in used.items() for part in (index, low, high)]
        terms = formula, *map(eye, self.words.sizes), *limits
        return Step(
            formula, "by_indices", terms, (*premises, *(step for _, _, step in used.values()))
        )

    def tidied(self, step: Step) -> Step:
        return self.alike(self.tidy(step.formula), step)
