"""The sign of a polynomial, by ordering the variables and substituting their differences.

The polynomial is written as a form in generators, which are linear and non-negative. If it has no
negative coefficient, it is non-negative. Otherwise each order of the generators is a case, whose
generators are their differences. See Yang, "Solving harder problems with lesser mathematics".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.terms import FALSE, Term, number
from ..base.polynomials import UNIT, Polynomial, Ring
from ..base.steps import Step, assume, axiom, cases, combine, is_strict, multiplied, restate
from ..scalar.facts import ScalarFacts
from ..scalar.products_of_facts import related
from .form_steps import summands
from .squares import Form, square_on_a_face, squares_within

MOST_ATOMS = 8
FEW_ORDERINGS = 2
MOST_ORDERINGS = 14
_LITTLE_CHECKING = 25_000

Later = Callable[[], Step]  # Steps are costly, so none is built until every case is closed.


class Cut(NamedTuple):
    """A linear fact that the generators' signs may not yet imply."""

    form: Form
    step: Step


@dataclass(frozen=True)
class Cone:
    """At the generators, `form` is the goal's polynomial and `one` is 1."""

    generators: tuple[Polynomial, ...]
    signs: tuple[Step | None, ...]  # None, for an atom of which nothing is known yet.
    form: Form
    one: Form
    cuts: tuple[Cut, ...]

    def value(self, linear: Form) -> Polynomial:
        pairs = _coefficients(linear).items()
        return sum((self.generators[place].scaled(value) for place, value in pairs), Polynomial())

    def with_generator(self, place: int, linear: Form, sign: Step) -> Cone:
        """`linear`, of which `sign` is the sign, takes the place of one generator."""
        images = list(linear.context().gens())
        own = _coefficients(linear)[place]
        images[place] = (images[place] * (1 + own) - linear) / own
        return Cone(
            (*self.generators[:place], self.value(linear), *self.generators[place + 1 :]),
            (*self.signs[:place], sign, *self.signs[place + 1 :]),
            self.form.compose(*images),
            self.one.compose(*images),
            tuple(Cut(cut.form.compose(*images), cut.step) for cut in self.cuts),
        )

    def is_positive(self, powers: Sequence[int]) -> bool:
        used = (sign for sign, power in zip(self.signs, powers, strict=True) if power)
        return all(sign and is_strict(sign) for sign in used)


def _coefficients(linear: Form) -> dict[int, Any]:
    return {powers.index(1): value for powers, value in linear.terms()}


def prove(system: ScalarFacts, goal: Term) -> Step | None:
    """p > 0 or p ≥ 0, from the linear inequalities among the facts."""
    ring, polynomial = system.ring, system.ring.of(goal)
    facts = [step for step in related(system, polynomial) if step.formula.operator != "equal"]
    linear = {ring.of(step.formula): step for step in facts if ring.of(step.formula).degree == 1}
    atoms = set(polynomial.degrees)
    for _ in linear:
        atoms.update(*(each.degrees for each in linear if atoms & set(each.degrees)))
    if len(atoms) > MOST_ATOMS:
        return None
    order, forms = sorted(atoms), fmpq_mpoly_ctx.get(("u", len(atoms) + 1))

    def homogeneous(each: Polynomial) -> Form:
        pairs = each.terms.items()
        return forms.from_dict({(each.degree - len(m), *map(m.count, order)): c for m, c in pairs})

    kept = sorted((each for each in linear if atoms >= set(each.degrees)), key=_size)
    cone = Cone(
        (UNIT, *map(Polynomial.of, order)),
        (multiplied([]), *[None] * len(order)),
        homogeneous(polynomial),
        forms.gen(0),
        tuple(Cut(homogeneous(each), linear[each]) for each in kept),
    )
    # Linear programs cost more than a few orderings, and far less than checking many.
    for thorough in (False, True):
        search = _Cases(ring, goal, thorough)
        if found := search.within_the_cuts(cone):
            ring.budget.spend(search.checking // 4)
            return found()
        if search.is_false:
            break
    return None


def _size(polynomial: Polynomial) -> int:
    return len(polynomial.terms)


class _Cases:
    """The search for cases in each of which the goal is evident."""

    def __init__(self, ring: Ring, goal: Term, thorough: bool) -> None:
        self.ring, self.goal, self.thorough = ring, goal, thorough
        self.is_false = False
        # The work that the kernel will have with the cases so far, and how much it may have.
        self.checking = 0
        self.most_checking = 1.5 * ring.budget.units if thorough else _LITTLE_CHECKING

    def within_the_cuts(self, cone: Cone) -> Later | None:
        """Change the generators, by cases where need be, until they imply every cut."""
        self.ring.budget.spend(20 + len(cone.form) // 4)
        open_cuts = []
        for cut in cone.cuts:
            coefficients = _coefficients(cut.form)
            free = [place for place in coefficients if not cone.signs[place]]
            above = [place for place, value in coefficients.items() if value > 0]
            below = [place for place, value in coefficients.items() if value < 0]
            if free or (above and below):
                open_cuts.append((len(free or above), not free, free or above, below, cut))
            elif not above and (absurdity := _absurdity(cone, cut)):
                return partial(restate, self.goal, absurdity)
        if closed := self._evident(cone):
            return closed
        generators = cone.form.context().gens()
        if open_cuts:
            count, is_signed, places, below, cut = min(open_cuts, key=lambda each: each[:2])
            if count == 1 or not is_signed:
                return self.within_the_cuts(cone.with_generator(places[0], cut.form, cut.step))
            pair = places[0], below[0]
            linear = sum(_coefficients(cut.form)[place] * generators[place] for place in pair)
            return self._split(cone, linear, pair, [self.within_the_cuts] * 2)
        for place, degree in enumerate(cone.form.degrees()):
            if degree > 0 and not cone.signs[place]:
                pair = place, place
                return self._split(cone, generators[place], pair, [self.within_the_cuts] * 2)
        return self._ordered(cone, 0)

    def _split(
        self,
        cone: Cone,
        linear: Form,
        places: tuple[int, int],
        then: Sequence[Callable[[Cone], Later | None]],
    ) -> Later | None:
        """Either `linear` ≥ 0 takes the first place, or −`linear` > 0 takes the second."""
        self.ring.budget.spend(40 + len(cone.form))
        split = axiom("excluded_middle", self.ring.relation("greater_equal", cone.value(linear)))
        branches = []
        for case, place, side, go_on in zip(
            split.formula.arguments, places, (1, -1), then, strict=True
        ):
            sign = restate(
                self.ring.relation(case.operator, cone.value(side * linear)), assume(case)
            )
            if not (branch := go_on(cone.with_generator(place, side * linear, sign))):
                return None
            branches.append(branch)
        return lambda: cases(self.goal, split, [branch() for branch in branches])

    def _ordered(self, cone: Cone, depth: int) -> Later | None:
        places = [place for place, degree in enumerate(cone.form.degrees()) if degree > 0]
        self.is_false = any(c < 0 and max(m) == sum(m) for m, c in cone.form.terms())
        if self.is_false or len(places) < 2 or self.checking > self.most_checking:
            return None
        if depth == (MOST_ORDERINGS if self.thorough else FEW_ORDERINGS):
            return None
        if self.thorough and depth <= FEW_ORDERINGS and (closed := self._evident(cone, True)):
            return closed
        return self._inserted(cone, places[:1], 0, places[1:], depth)

    def _inserted(
        self, cone: Cone, gaps: list[int], passed: int, waiting: list[int], depth: int
    ) -> Later | None:
        """Insertion sort. `gaps` has the least generator and then each difference to the next.

        The first of those `waiting` is known to exceed `passed` of them, which it has lost.
        """
        if closed := self._evident(cone):
            return closed
        if waiting and passed == len(gaps):
            gaps, passed, waiting = [*gaps, waiting[0]], 0, waiting[1:]
        if not waiting:
            return self._ordered(cone, depth + 1)
        generators, new, old = cone.form.context().gens(), waiting[0], gaps[passed]
        inserted = [*gaps[:passed], new, *gaps[passed:]]
        then: list[Callable[[Cone], Later | None]] = [
            lambda larger: self._inserted(larger, gaps, passed + 1, waiting, depth),
            lambda smaller: self._inserted(smaller, inserted, 0, waiting[1:], depth),
        ]
        return self._split(cone, generators[new] - generators[old], (new, old), then)

    def _evident(self, cone: Cone, by_means: bool = False) -> Later | None:
        """No negative coefficient is left, once some squares are taken out."""
        form, budget = cone.form, self.ring.budget
        if any(n > 0 and not sign for n, sign in zip(form.degrees(), cone.signs, strict=True)):
            return None
        budget.spend(1 + len(form) // 20)
        squares: list[tuple[Form, Form]] | None = []
        if min(form.coeffs()) < 0:
            squares = (squares_within if by_means else square_on_a_face)(form, budget)
        if squares is None:
            return None
        form -= sum(base * base * cofactor for base, cofactor in squares)
        if self.goal.operator == "greater" and not any(map(cone.is_positive, form.monoms())):
            unit, own = cone.one ** cone.form.total_degree(), form.to_dict()
            margin = min(own.get(powers, fmpq(0)) / value for powers, value in unit.terms())
            if margin <= 0 or min(unit.coeffs()) < 0:
                return None
            form -= margin * unit
        self.checking += (len(form) + 3 * len(squares)) * (20 + len(cone.form) // 8)
        if self.checking > self.most_checking:
            return None
        signs = [sign or multiplied([]) for sign in cone.signs]
        return lambda: combine(self.goal, *summands(signs, form, squares))


def _absurdity(cone: Cone, cut: Cut) -> Step | None:
    """`false`, from a cut that has no positive coefficient."""
    pairs = _coefficients(cut.form).items()
    used = [(sign, number(-value)) for place, value in pairs if (sign := cone.signs[place])]
    is_absurd = is_strict(cut.step) or any(is_strict(sign) for sign, _ in used)
    return combine(FALSE, cut.step, *used) if is_absurd else None
