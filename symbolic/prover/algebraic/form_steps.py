"""The steps which show that a form is not negative, given the signs of its generators."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...kernel.terms import Term, at_least, greater, number, product, total
from ..base.steps import Step, Summand, combine, is_strict, multiplied, squared
from .squares import Form


def summands(signs: Sequence[Step], rest: Form, squares: Sequence[tuple[Form, Form]]) -> list[Step]:
    """One for each base² times its cofactor, and one for the rest."""
    steps = [
        multiplied([squared(_term(signs, base)), _horner(signs, cofactor)])
        for base, cofactor in squares
    ]
    return [*steps, _horner(signs, rest)] if rest else steps


def _term(signs: Sequence[Step], form: Form) -> Term:
    def factors(powers: Sequence[int]) -> list[Term]:
        return [sign.difference ** int(n) for sign, n in zip(signs, powers, strict=True) if n]

    return total(product([number(value), *factors(powers)]) for powers, value in form.terms())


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
    scaled_steps: list[Summand] = [(step, number(scale)) for step, scale in scaled]
    whole = total(s.difference if c == 1 else number(c) * s.difference for s, c in scaled)
    return combine(relation(whole, 0), *scaled_steps)
