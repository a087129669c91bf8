"""Steps that take a formula to another that is alike in index form."""

import contextlib
from itertools import count

from ...kernel.errors import Rejected
from ...kernel.scopes import between, guard, instantiate
from ...kernel.terms import ZERO, Term, make, variable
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

    def arbitrary(self, like: Term) -> Term:
        operator = "matrix_variable" if like.shape else "variable"
        return make(operator, *like.shape or (), data=self.name())

    def variable_of(self, quantifier: Term) -> Term:
        """An arbitrary variable of the shape that a "for all" binds."""
        bound = (x for x in cached_subterms(quantifier) if x.operator == "bound_matrix")
        for like in {x.shape: x for x in bound}.values():
            with contextlib.suppress(Rejected):
                instantiate(quantifier.arguments[0], like)
                guard(quantifier, like)
                return self.arbitrary(like)
        return self.arbitrary(ZERO)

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
