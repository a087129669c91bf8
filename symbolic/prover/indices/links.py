"""Steps that take a formula to another that is alike in index form."""

import contextlib
from itertools import count

from ...kernel.errors import Rejected
from ...kernel.scopes import between, guard, instantiate
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    conjuncts,
    equal,
    make,
    rebuild,
    replace,
    variable,
)
from ...kernel.theories.matrices import eye
from ..base.steps import Step, assume, axiom, parts, restate
from ..base.values import cached_subterms
from .words import Words


class Links:
    """One serves all the contexts of an attempt, so each index has one name and one range."""

    def __init__(self, words: Words) -> None:
        self.words, self.tidy = words, words.tidy
        self._ranges: dict[Term, tuple[Term, Term, Step]] = {}
        self._numbers = count()
        self._units: dict[Term, Step] = {}  # That the weights of each distribution add up to 1.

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
        """The fact in matrix words, and with 1 for the total weight of each distribution."""
        step = self.alike(self.tidy(step.formula), step)
        if self._note_units(step) or not self._has_units(step.formula):
            return step
        found = []
        for part in parts(step):
            plain, links = self.normalised(part.formula)
            found.append(congruent(part, plain, links))
        return restate(all_of(each.formula for each in found), *found)

    def _note_units(self, step: Step) -> bool:
        """No user's name starts like a weight's, so this is an assumption of the statement."""
        before = len(self._units)
        for formula in conjuncts(step.formula):
            whole, value = formula.arguments if formula.operator == "equal" else (ZERO, ZERO)
            body = whole.arguments[0] if whole.operator == "series" else ZERO
            if value is ONE and body.operator == "apply" and body.data[0].startswith("w["):
                self._units.setdefault(whole, restate(formula, step))
        return len(self._units) > before

    def _has_units(self, term: Term) -> bool:
        return bool(self._units) and not self._units.keys().isdisjoint(cached_subterms(term))

    def normalised(self, formula: Term) -> tuple[Term, list[Step]]:
        """A tidy relation or property with 1 for each total weight, and why its sides are equal."""
        is_atomic = all(side.sort != "f" for side in formula.arguments)
        if (
            not is_atomic
            or formula.operator in ("defined", "smooth")
            or not self._has_units(formula)
        ):
            return formula, []
        sides, links = [], []
        for side in formula.arguments:
            plain = replace(side, dict.fromkeys(self._units, ONE))
            sides.append(side if plain is side else self.tidy(plain))
            if plain is not side:
                pairs = [term for whole in self._units for term in (whole, ONE)]
                using = [*self._units.values(), self.alike(equal(plain, sides[-1]))]
                links.append(axiom("substitution", equal(side, sides[-1]), *pairs, using=using))
        return rebuild(formula, sides), links


def congruent(step: Step, formula: Term, links: list[Step]) -> Step:
    """The formula, whose sides the links show to be those of the step's."""
    return axiom("congruence", step.formula, formula, using=[step, *links]) if links else step
