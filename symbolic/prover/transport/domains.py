"""That the rule is defined in f's chart, from the same condition in g's."""

from collections.abc import Sequence

from ...kernel.scopes import between, instantiate, last
from ...kernel.terms import ZERO, Term, is_property, make, subterms
from ..base.steps import Step, assume, axiom, cases, restate
from .entries import Index
from .indexed import Indexed
from .laws import Laws
from .scaled import rescaled
from .schemas import NoLaw, at_index, discharged, letters, rewritten


class Domains:
    """Each formula is in the rule's own variables."""

    def __init__(self, laws: Laws) -> None:
        self._laws = laws
        self._closed: dict[Term, Step] = {}  # Each assumes its formula in g's chart.

    def carried(self, formula: Term, known: Step, place: Sequence[Index] = ()) -> Step:
        """The formula in f's chart. `known` has it in g's, at the images of the indices."""
        laws = self._laws
        if laws.in_f(formula) is known.formula:
            return known
        for inside in (between(index.own, ZERO, last(index.size)) for index in place):
            if formula in inside.arguments:  # An entry's own domain, where a choice guards it.
                return restate(formula, assume(inside))
        if place and not {index.own for index in place}.isdisjoint(subterms(formula)):
            return self._by_parts(formula, known, place)
        if formula not in self._closed:
            self._closed[formula] = self._by_parts(formula, assume(known.formula), ())
        return discharged(self._closed[formula], known)

    def _by_parts(self, formula: Term, known: Step, place: Sequence[Index]) -> Step:
        goal, pairs = self._laws.in_f(formula), (formula.arguments, known.formula.arguments)
        if formula.operator == "and":
            proofs = [
                self.carried(x, restate(y, known), place) for x, y in zip(*pairs, strict=True)
            ]
            return restate(goal, *proofs)
        if formula.operator == "or":
            branches = [self.carried(x, assume(y), place) for x, y in zip(*pairs, strict=True)]
            return cases(goal, known, branches)
        if formula.operator == "each":
            return self._for_all(formula, known, place)
        if is_property(formula):
            return self._property(formula, known)
        return self._relation(formula, known, place)

    def _for_all(self, formula: Term, known: Step, place: Sequence[Index]) -> Step:
        laws = self._laws
        size = next((x for x in laws.facts.sizes if formula.arguments[1:] == (ZERO, last(x))), None)
        if size is None:
            raise NoLaw

        def prove(index: Index, _: Term) -> Step:
            body = instantiate(formula.arguments[0], index.own)
            return self.carried(body, at_index(known, index.image), [*place, index])

        return laws.entries.for_all(laws.in_f(formula), size, True, len(place), prove)

    def _property(self, formula: Term, known: Step) -> Step:
        laws, [matrix] = self._laws, formula.arguments
        kinds = [*laws.kinds.of(matrix)]
        if formula.operator != "invertible":
            kinds = [kind for kind in kinds if kind[0] == kind[1]]
        if not kinds:
            raise NoLaw
        law, [letter] = laws.of(matrix, kinds[0]), letters([matrix])
        premise = make(formula.operator, letter)
        step = laws.schemas.instance(
            make(formula.operator, laws.motions.moved(letter, kinds[0])),
            known.formula.arguments,
            lambda x: laws.facts.by_algebra(x, premise),
            premise,
            [known],
        )
        back = laws.schemas.flipped(law)
        return axiom("congruence", step.formula, laws.in_f(formula), using=[step, back])

    def _relation(self, formula: Term, known: Step, place: Sequence[Index]) -> Step:
        laws = self._laws
        body = Indexed(formula, {index.own: index.size for index in place}, laws.motions)
        wanted = tuple(int(index.own is not index.image) for index in place)
        indices = [index.own for index in place]
        fitting = (x for x in laws.kinds.choices(body) if wanted in body.laws(x, indices))
        if (chosen := next(fitting, None)) is None:
            raise NoLaw

        def finish(rest: Term) -> Step:
            return known if rest is known.formula else rescaled(laws, rest, body, place, known)

        return rewritten(laws.in_f(formula), laws.inside(body, chosen, place), finish)
