"""Proofs about large terms, in small pieces. The runs say which parts are equal, and their signs.

A piece treats some parts as variables, and has to get by on what is known of them. If it cannot,
those parts are opened and it is tried again.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ...kernel.logic import negate
from ...kernel.scopes import between, instantiate
from ...kernel.terms import (
    ONE,
    VARIABLES,
    ZERO,
    Term,
    conjuncts,
    equal,
    greater,
    is_property,
    make,
    replace,
    subterms,
    unequal,
    variable,
)
from ...kernel.theories.tables import entries_agree
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_substitution,
    cases,
    combine,
    nonzero,
    parts,
    restate,
)
from ..structured.ranges import closed
from .bounds import ceilings, definiteness, signs
from .monomials import Monomial
from .pieces import Pieces, by_algebra, by_entries, is_entrywise, outermost, stand_ins
from .places import (
    ANYWHERE,
    Place,
    instances,
    is_scalar,
    open_indices,
    relevant,
    subjects_of,
    variables_in,
)
from .process import COUNTER, Process
from .relations import as_a_multiple
from .runs import Runs, core

_MOST_OPENINGS = 3
_MOST_FOR_A_FACT, _MOST_FOR_MATRICES, _MOST_OPENED = 25, 70, 150  # Subterms of one piece.
_SPECTRAL = ("inverse", "pseudoinverse", "matrix_root", "determinant")


class Workbench:
    """`given` are the hypotheses. What is shown anywhere is kept, for the goals that follow."""

    def __init__(
        self, process: Process, given: Sequence[Term], pieces: Pieces, runs: Runs | None
    ) -> None:
        self.pieces, self.runs = pieces, runs
        self.facts = {part.formula: part for each in given for part in parts(assume(each))}
        self.given, self.failed = set(self.facts), set[Term]()
        self.changing = {*process.moving, *process.states}
        following = core(process.following)
        self.landmarks = {
            x for x in following if x.operator == "multiply" or any(y.shape for y in subterms(x))
        }

    def show(self, goal: Term, place: Place = ANYWHERE) -> Step | None:
        if goal in self.facts or goal in self.failed:
            return self.facts.get(goal)
        if place != ANYWHERE:
            local = (*place.ranges, *place.supposed, *place.shown)
            if step := next((x for x in local if goal in conjuncts(x.formula)), None):
                return restate(goal, step)
            tested = {x for step in place.supposed for x in step.formula.arguments if x.arguments}
            is_general = not open_indices(goal) and tested.isdisjoint(subterms(goal))
            is_general = is_general and (not place.supposed or self._seems_true(goal))
            return (self.show(goal) if is_general else None) or self._show(goal, place)
        self.failed.add(goal)  # Until it is shown, so that it is never its own lemma.
        if step := self._show(goal, place):
            self.failed.remove(goal)
            self.facts[goal] = step
        return step

    def _seems_true(self, goal: Term) -> bool:
        return self.runs is not None and bool((self.runs(goal) == 1).all())

    def _show(self, goal: Term, place: Place) -> Step | None:
        if goal.operator == "and":
            steps = []
            for part in conjuncts(goal):
                if not (step := self.show(part, place)):
                    return None
                steps.append(step)
                if place != ANYWHERE:
                    place = place._replace(shown=(*place.shown, step))
            return restate(goal, *steps)
        if goal.operator == "each":
            return self._for_each(goal, place)
        if goal.operator == "equal":
            return self._equation(goal, place)
        if goal.operator == "unequal" and goal.arguments[1] is ZERO and place == ANYWHERE:
            # Later pieces get more from a sign.
            positive = greater(goal.arguments[0], 0)
            if self._seems_true(positive) and (step := self.show(positive)):
                return nonzero(step)
        if goal.operator == "or" and (step := self._either(goal, place)):
            return step
        if is_scalar(goal) and (step := self._at_an_entry(goal, place)):
            return step
        return self._as_matrices(goal, place)

    def _for_each(self, goal: Term, place: Place) -> Step | None:
        body, low, high = goal.arguments
        index = ZERO if low is high is ZERO else variable(f"i{len(place.ranges) + 1}″")
        if index is not ZERO:
            place = place._replace(ranges=(*place.ranges, assume(between(index, low, high))))
        step = self.show(instantiate(body, index), place)
        return closed(goal, index, step) if step else None

    def _either(self, goal: Term, place: Place) -> Step | None:
        """A guard, and what a branch needs."""
        if known := next((self.facts[x] for x in goal.arguments if x in self.facts), None):
            return restate(goal, known)
        guards = [each for each in goal.arguments[:-1] if is_scalar(each)]
        denials = (part for each in guards for part in parts(assume(negate(each))))
        inside = place._replace(supposed=(*place.supposed, *denials))
        others = (each for each in goal.arguments if each not in guards)
        if not (step := next(filter(None, (self.show(each, inside) for each in others)), None)):
            return None
        for guard in guards:
            branches = [restate(goal, assume(guard)), restate(goal, step)]
            step = cases(goal, axiom("excluded_middle", guard), branches)
        return restate(goal, step)

    def _equation(self, goal: Term, place: Place) -> Step | None:
        left, right = goal.arguments
        if known := self.facts.get(equal(right, left)):
            names = stand_ins([left, right], "X")
            return self.pieces.on_variables(goal, [known], names, _flipped, "flip")
        if place == ANYWHERE and (merged := self._merged(left, right)):
            plainer = replace(goal, merged)
            if step := self.facts.get(plainer) or self._same_parts(plainer):
                equations = [self.facts[equal(*pair)] for pair in merged.items()]
                return by_substitution(goal, equations, step)
        return self._same_parts(goal, place)

    def _merged(self, left: Term, right: Term) -> dict[Term, Term]:
        """The outermost parts of the right side that are proved equal to parts of the left."""
        runs, on_the_left = self.runs, dict.fromkeys(subterms(left))
        if not runs:
            return {}
        options = [x for x in on_the_left if not x.loose and x.sort != "f" and self._is_part(x)]
        options += [each.T for each in options if each.shape and each.operator != "transpose"]
        merged = {}

        def has_a_twin(term: Term) -> bool:
            if term in on_the_left:
                return True
            if not self._is_part(term) or term is right or runs.are_equal(term, left):
                return False
            # A clip that never bites looks like what it clips, so the likest in form is taken.
            size = len(subterms(term))
            twin = min(
                (each for each in options if runs.are_equal(term, each)),
                key=lambda x: (x.operator != term.operator, abs(len(subterms(x)) - size)),
                default=None,
            )
            if not twin and (
                term in self.landmarks or term in self.changing or not is_entrywise(term)
            ):
                twin = self._multiple(runs, term, [each for each in options if each is not left])
            if twin and self.show(equal(term, twin)):
                merged[term] = twin
            return term in merged

        outermost([right], has_a_twin)
        return merged

    def _multiple(self, runs: Runs, term: Term, options: Sequence[Term]) -> Term | None:
        other = next((x for x in options if runs.are_equal(term, x, up_to_scale=True)), None)
        if not other or not (monomial := as_a_multiple(runs, term, other)):
            return None
        below = {base: -exponent for base, exponent in monomial.exponents.items() if exponent < 0}
        divisors = Monomial(Fraction(1), below).times({})
        if not all(self.show(unequal(each, 0)) for each in divisors):
            return None
        return make("multiply", *monomial.times(below), *(each**-1 for each in divisors), other)

    def _is_part(self, term: Term) -> bool:
        return bool(term.shape) or term in self.changing or not is_entrywise(term)

    def _same_parts(self, goal: Term, place: Place = ANYWHERE) -> Step | None:
        """An equation whose sides have no more parts to merge."""
        left, right = goal.arguments
        if left is right:
            return self.pieces.on_variables(goal, [], stand_ins([left], "X"), by_algebra, "ring")
        common = {x for x in set(subterms(left)) & set(subterms(right)) if self._is_part(x)}
        for cuts in self._openings(goal, common, frozenset()):
            if step := self.pieces.on_variables(goal, [], stand_ins(cuts, "X"), by_algebra, "ring"):
                return step
        if left.shape and (step := self._by_entries(left, right, place)):
            return step
        if not left.shape and ((step := self._at_an_entry(goal, place)) or open_indices(goal)):
            return step
        return self._as_matrices(goal, place, common) or self._as_matrices(goal, place)

    def _by_entries(self, left: Term, right: Term, place: Place) -> Step | None:
        """An entry of a product says nothing, unless both sides have that product."""
        products = (outermost([x], lambda y: not is_entrywise(y)) for x in (left, right))
        first, second = ({x for x in each if x.shape} for each in products)
        if first != second or not (step := self.show(entries_agree(left, right), place)):
            return None
        return axiom("equal_entries", left, right, using=[step])

    def _openings(self, goal: Term, soft: set[Term], hard: frozenset[Term]) -> Iterator[list[Term]]:
        """The parts to treat as variables: the `hard` ones, and ever fewer of the `soft`."""
        soft = {each for each in soft if each.operator not in (*VARIABLES, "zero", "identity")}
        soft = {each for each in soft - hard if not self.changing.isdisjoint(subterms(each))}
        for _ in range(_MOST_OPENINGS):
            cuts = outermost([goal], (soft | hard).__contains__)
            yield cuts
            if soft.isdisjoint(cuts):
                return
            soft.difference_update(cuts)
        if hard or len(subterms(goal)) <= _MOST_OPENED:
            yield outermost([goal], hard.__contains__)

    def _learn_signs(self, cuts: Sequence[Term]) -> None:
        for cut in cuts:
            if self.runs and not open_indices(cut):
                any(map(self.show, signs(self.runs, cut)))
                any(map(self.show, ceilings(self.runs, cut)))

    def _at_an_entry(self, goal: Term, place: Place) -> Step | None:
        terms = subterms(goal, *self.facts)
        hard = frozenset(x for x in terms if x.sort != "f" and not x.loose and not is_entrywise(x))
        # Where nothing but a bound on one part is asked, that part has to be opened.
        subjects = {*subjects_of(goal)} - {ZERO, ONE}
        alone = subjects if goal.operator != "equal" and len(subjects) == 1 else set()
        if not hard.isdisjoint(alone):
            return None
        openings = list(self._openings(goal, self.landmarks - alone, hard))
        if rates := self._rates(goal, place, openings[0]):
            openings.insert(0, [*openings[0], *rates])
        for cuts in openings:
            self._learn_signs(cuts)
            known = [
                x for fact in (*self.facts.values(), *place.shown) for x in instances(fact, place)
            ]
            if step := self._from_entries(goal, [*known, *place.supposed], place, {*cuts, *hard}):
                return step
        return None

    def _rates(self, goal: Term, place: Place, cuts: list[Term]) -> list[Term]:
        """Parts such as 1 − βᵗ and t·βᵗ/(1 − βᵗ), whose bounds may be all that matters."""
        formulas = goal, *(each.formula for each in place.supposed)
        roots = [replace(each, stand_ins(cuts, "X")) for each in formulas]
        summands = {
            x for term in subterms(*roots) if term.operator == "add" for x in term.arguments
        }

        def is_a_rate(term: Term) -> bool:
            inside = subterms(term)
            if term in goal.arguments or any(x.shape or x in self.changing for x in inside):
                return False
            exponents = {x: x.arguments[1] for x in inside if x.operator == "power"}
            divisors = {x for x, exponent in exponents.items() if exponent is -ONE}
            if term.operator == "multiply":
                return term in summands and not divisors.isdisjoint(term.arguments)
            is_timed = COUNTER in subterms(*exponents.values())
            return term.operator == "add" and is_timed and not divisors

        return [each for each in outermost(roots, is_a_rate) if not open_indices(each)]

    def _from_entries(
        self, goal: Term, known: list[Step], place: Place, cuts: set[Term]
    ) -> Step | None:
        stated = [x for formula in self.given for x in instances(self.facts[formula], place)]
        given = {each.formula for each in (*stated, *place.supposed)}
        facts = relevant(goal, known, cuts, given, self.changing)
        roots = [goal, *(each.formula for each in facts)]
        names = stand_ins(outermost(roots, cuts.__contains__), "X")
        # Of what was shown before, only that about the goal's own parts is worth its cost.
        kept = {by_entries(replace(each, names)) for each in given}

        def chosen(fact: Term, plain: Term) -> bool:
            if fact in kept:
                return True
            count = len(variables_in(fact).intersection(names.values()))
            if count > (fact.operator != "equal"):
                return fact.operator != "or" and len(subterms(fact)) <= _MOST_FOR_A_FACT
            return set(fact.arguments) - {ZERO, ONE} <= set(subterms(plain))

        def prove(body: Term, steps: list[Step]) -> Step | None:
            count = len(place.ranges)
            return self.pieces.at_an_entry(body, steps[count:], steps[:count], chosen)

        return self.pieces.on_variables(goal, [*place.ranges, *facts], names, prove, "entry")

    def _as_matrices(self, goal: Term, place: Place, soft: set[Term] | None = None) -> Step | None:
        """By the general prover, on the products and inverses at the top of the goal."""
        terms = subterms(goal)
        top = outermost([goal], lambda x: not is_entrywise(x))
        if not top and (is_scalar(goal) or goal.operator == "equal"):
            return None
        if soft is None:
            soft = {x for x in subterms(*top) if x.shape and not x.loose and x.operator == "add"}
            soft |= {x for x in terms if x in self.landmarks or x.operator == "table"}
        is_spectral = any(x.operator in _SPECTRAL or is_property(x) for x in terms)
        for cuts in self._openings(goal, soft - {*goal.arguments}, frozenset()):
            names = stand_ins(cuts, "X")
            if len(subterms(replace(goal, names))) > _MOST_FOR_MATRICES:
                break
            self._learn_signs(cuts)
            for cut in cuts if is_spectral else ():
                any(map(self.show, definiteness(self.runs, cut) if self.runs else ()))
            known = [*self.facts.values(), *place.supposed, *place.shown]
            facts = relevant(goal, known, set(cuts), self.given, self.changing)
            facts = [*place.ranges, *(x for x in facts if self._is_worth_stating(x, cuts))]
            search = self.pieces.by_search
            if step := self.pieces.on_variables(goal, facts, names, search, "search"):
                return step
        return None

    def _is_worth_stating(self, fact: Step, cuts: list[Term]) -> bool:
        size = len(subterms(replace(fact.formula, stand_ins(cuts, "X"))))
        return fact.formula in self.given or size <= _MOST_FOR_A_FACT


def _flipped(goal: Term, facts: list[Step]) -> Step:
    return combine(goal, (facts[0], -ONE))
