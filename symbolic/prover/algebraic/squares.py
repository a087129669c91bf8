"""Squares that take up a form's negative terms, where ordering the variables would never end."""

from __future__ import annotations

from math import prod
from typing import Any

from flint import fmpq

from ..base.effort import Budget
from ..base.polynomials import Polynomial
from ..solvers.linear_program import solve_by_support

Form = Any  # A FLINT polynomial, with one variable for each generator.
Powers = tuple[int, ...]

MOST_PAIRS = 1_500
MOST_ROUNDS = 3
_RATIOS = (fmpq(1), fmpq(2), fmpq(1, 2))


def square_on_a_face(form: Form, budget: Budget) -> list[tuple[Form, Form]] | None:
    """For an irrational zero: a square with all the negative terms, where some generators are 0."""
    negative = [powers for powers, value in form.terms() if value < 0]
    absent = [place for place, column in enumerate(zip(*negative, strict=True)) if not any(column)]
    if not any(form.degrees()[place] > 0 for place in absent):
        return None
    face = form.subs(dict.fromkeys(absent, 0))
    budget.spend(10 + len(face))
    one = form.context().constant(1)
    base = prod((factor ** (n // 2) for factor, n in face.factor_squarefree()[1]), start=one)
    cofactor = face / (base * base)
    return [(base, cofactor)] if min(cofactor.coeffs()) > 0 else None


def _pairs(terms: dict[Powers, Any]) -> list[tuple[Powers, Powers, Powers]]:
    """Two exponents and their middle. An end that the form lacks is a middle in the next round."""
    positive = [powers for powers, value in terms.items() if value > 0]
    ranges = [(min(column), max(column)) for column in zip(*positive, strict=True)]
    middles = [powers for powers, value in terms.items() if value < 0]
    seen = set(terms)
    found: dict[tuple[Powers, Powers, Powers], None] = {}
    for rounds_left in reversed(range(MOST_ROUNDS)):
        fresh = []
        for middle in middles:
            for end in positive:
                other = tuple([2 * m - e for m, e in zip(middle, end, strict=True)])
                if other not in seen:
                    is_inside = all(a <= n <= b for n, (a, b) in zip(other, ranges, strict=True))
                    if not (is_inside and rounds_left):
                        continue
                    seen.add(other)
                    fresh.append(other)
                found[min(end, other), max(end, other), middle] = None
            if len(found) > MOST_PAIRS:
                return list(found)
        middles = fresh
    return list(found)


def squares_within(form: Form, budget: Budget) -> list[tuple[Form, Form]] | None:
    """Binomials b and terms t, such that the form less each t·b² has no negative coefficient.

    This is the inequality of the means. It is needed at a corner where the terms that balance have
    different degrees.
    """
    terms = {tuple(map(int, powers)): value for powers, value in form.terms()}
    budget.spend(len(terms) ** 2 // 20)
    options = [(*pair, ratio) for pair in _pairs(terms) for ratio in _RATIOS]
    budget.spend(300 + 2 * len(options))
    columns = [Polynomial([(p, r * r), (q, fmpq(1)), (m, -2 * r)]) for p, q, m, r in options]
    spare = dict.fromkeys([*terms, *(powers for column in columns for powers in column.terms)])
    columns += [Polynomial([(powers, fmpq(1))]) for powers in spare]
    others = [False] * len(columns)
    columns.append(-Polynomial(terms.items()))
    if not (weights := solve_by_support(columns, [*others, False], [*others, True])):
        return None
    forms, squares = form.context(), []
    for (first, second, _, ratio), weight in zip(options, weights, strict=False):
        if weight:
            common = tuple(map(min, first, second))
            left, right = (
                tuple((n - c) // 2 for n, c in zip(end, common, strict=True))
                for end in (first, second)
            )
            binomial = forms.from_dict({left: ratio, right: -1})
            squares.append((binomial, forms.from_dict({common: weight})))
    return squares
