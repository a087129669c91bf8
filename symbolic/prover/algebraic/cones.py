"""The sign of a polynomial, by ordering the variables and substituting their differences.

The polynomial is written as a form in generators, which are linear and non-negative. If it has no
negative coefficient, it is non-negative. Otherwise each order of the generators is a case, whose
generators are their differences. See Yang, "Solving harder problems with lesser mathematics".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import prod
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.terms import FALSE, Term, at_least, greater, number, total
from ..base.polynomials import UNIT, Polynomial, Ring
from ..base.steps import Step, Summand, assume, axiom, cases, combine, multiplied, restate, squared
from ..scalar.facts import ScalarFacts
from ..scalar.products_of_facts import related
from ..scalar.termwise_signs import is_strict

MOST_ATOMS = 8
MOST_ORDERINGS = 14

Form = Any  # A FLINT polynomial, with one variable for each generator.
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
    found = _Cases(ring, goal).within_the_cuts(cone)
    return found() if found else None


def _size(polynomial: Polynomial) -> int:
    return len(polynomial.terms)


class _Cases:
    """The search for cases in each of which the goal is evident."""

    def __init__(self, ring: Ring, goal: Term) -> None:
        self.ring, self.goal = ring, goal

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
        return self._ordered(cone, MOST_ORDERINGS)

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
        fails_at_a_corner = any(c < 0 and max(m) == sum(m) for m, c in cone.form.terms())
        if fails_at_a_corner or not depth or len(places) < 2:
            return None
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
            return self._ordered(cone, depth - 1)
        generators, new, old = cone.form.context().gens(), waiting[0], gaps[passed]
        inserted = [*gaps[:passed], new, *gaps[passed:]]
        then: list[Callable[[Cone], Later | None]] = [
            lambda larger: self._inserted(larger, gaps, passed + 1, waiting, depth),
            lambda smaller: self._inserted(smaller, inserted, 0, waiting[1:], depth),
        ]
        return self._split(cone, generators[new] - generators[old], (new, old), then)

    def _evident(self, cone: Cone) -> Later | None:
        """No negative coefficient, except in a square on one face. That allows irrational zeros."""
        form = cone.form
        if any(n > 0 and not sign for n, sign in zip(form.degrees(), cone.signs, strict=True)):
            return None
        self.ring.budget.spend(1 + len(form) // 20)
        base = cofactor = None
        if min(form.coeffs()) < 0:
            if not (square := self._square_on_a_face(form)):
                return None
            base, cofactor = square
            form -= base * base * cofactor
        if self.goal.operator == "greater" and not any(map(cone.is_positive, form.monoms())):
            unit, own = cone.one ** cone.form.total_degree(), form.to_dict()
            margin = min(own.get(powers, fmpq(0)) / value for powers, value in unit.terms())
            if margin <= 0 or min(unit.coeffs()) < 0:
                return None
            form -= margin * unit
        # This is for the kernel, which will multiply it all out.
        self.ring.budget.spend(len(form) * (8 + len(cone.form) // 8))
        return partial(self._steps, cone, form, base, cofactor)

    def _square_on_a_face(self, form: Form) -> tuple[Form, Form] | None:
        negative = [powers for powers, value in form.terms() if value < 0]
        absent = [
            place for place, column in enumerate(zip(*negative, strict=True)) if not any(column)
        ]
        if not any(form.degrees()[place] > 0 for place in absent):
            return None
        face = form.subs(dict.fromkeys(absent, 0))
        self.ring.budget.spend(10 + len(face))
        one = form.context().constant(1)
        base = prod((f ** (n // 2) for f, n in face.factor_squarefree()[1]), start=one)
        cofactor = face / (base * base)
        return (base, cofactor) if min(cofactor.coeffs()) > 0 else None

    def _steps(self, cone: Cone, form: Form, base: Form | None, cofactor: Form | None) -> Step:
        signs = [sign or multiplied([]) for sign in cone.signs]
        summands = [_horner(signs, form)] if form else []
        if base is not None:
            terms = (
                prod(
                    (s.difference**n for s, n in zip(signs, powers, strict=True) if n),
                    start=number(c),
                )
                for powers, c in ((tuple(map(int, m)), c) for m, c in base.terms())
            )
            summands.append(multiplied([squared(total(terms)), _horner(signs, cofactor)]))
        return combine(self.goal, *summands)


def _absurdity(cone: Cone, cut: Cut) -> Step | None:
    """`false`, from a cut that has no positive coefficient."""
    pairs = _coefficients(cut.form).items()
    used = [(sign, number(-value)) for place, value in pairs if (sign := cone.signs[place])]
    is_absurd = is_strict(cut.step) or any(is_strict(sign) for sign, _ in used)
    return combine(FALSE, cut.step, *used) if is_absurd else None


def _horner(signs: Sequence[Step], form: Form) -> Step:
    """The sign of a form with positive coefficients. Nested, it is far quicker to multiply out."""
    # The longest generators stand innermost, where their powers are shared.
    order = sorted(range(len(signs)), key=lambda place: len(signs[place].difference.arguments))

    @cache
    def power(place: int, count: int) -> Step:
        return multiplied(
            [power(place, count - 1), signs[place]] if count > 1 else [signs[place]] * count
        )

    def nested(terms: list[tuple[Any, Any]], places: list[int]) -> tuple[Step, Any]:
        """A step, and the number by which it is to be scaled."""
        if len(terms) == 1:
            ((powers, value),) = terms
            return multiplied([power(p, int(powers[p])) for p in places if powers[p]]), value
        groups: dict[int, list[tuple[Any, Any]]] = {}
        for term in terms:
            groups.setdefault(int(term[0][places[0]]), []).append(term)
        levels = sorted(groups, reverse=True)
        step, scale = nested(groups[levels[0]], places[1:])
        for level, lower in zip(levels, [*levels[1:], 0], strict=True):
            if level > lower:
                step = multiplied([step, power(places[0], level - lower)])
                if lower in groups:
                    step, scale = _added((step, scale), nested(groups[lower], places[1:])), 1
        return step, scale

    return _added(nested(list(form.terms()), order))


def _added(*scaled: tuple[Step, Any]) -> Step:
    relation = greater if any(is_strict(step) for step, _ in scaled) else at_least
    summands: list[Summand] = [(step, number(scale)) for step, scale in scaled]
    whole = total(s.difference if c == 1 else number(c) * s.difference for s, c in scaled)
    return combine(relation(whole, 0), *summands)
