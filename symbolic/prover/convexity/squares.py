"""The inner products of a form as squared norms, each with a weight."""

from __future__ import annotations

from ...kernel.terms import ONE, Term, product, total
from ...kernel.theories.function_classes import squared_norm
from .forms import Form, Forms, Vector, accumulate, times
from .parameters import Ratio


class MayVanish(Exception):
    """A square can be completed only if this factor, the one argument, is not 0."""


def completed_squares(forms: Forms, form: Form) -> tuple[list[tuple[Ratio, Vector]], Form]:
    """The simplest first, dividing only by what cannot be 0. Also the products that are left."""
    rest = {key: value for key, value in form.items() if key in forms.pairs}
    squares = []
    while pivots := [i for i, j in (forms.pairs[key] for key in rest) if i == j]:
        roots = {i: _root(forms, rest, i) for i in pivots}
        order = sorted(roots, key=lambda i: (sum(x.complexity for x in roots[i].values()), i))
        pivot = next((i for i in order if not _doubts(forms, roots[i])), None)
        if pivot is None:
            raise MayVanish(_doubts(forms, roots[order[0]])[0])
        weight, root = rest[forms.products[pivot, pivot]], roots[pivot]
        squares.append((weight, root))
        for i, value in times(root, -weight):
            accumulate(rest, ((forms.products[i, j], x) for j, x in times(root, value)))
    return squares, rest


def _root(forms: Forms, form: Form, pivot: int) -> Vector:
    double = form[forms.products[pivot, pivot]].scaled(2)
    pairs = ((forms.pairs[key], value) for key, value in form.items())
    others = {sum(pair) - pivot: x / double for pair, x in pairs if pair.count(pivot) == 1}
    return {pivot: forms.parameters.one, **dict(sorted(others.items()))}


def _doubts(forms: Forms, root: Vector) -> list[Term]:
    return [factor for value in root.values() for factor in forms.doubts(value.bottom)]


def readable(forms: Forms, form: Form) -> Term:
    """The form as a term, with squares where it can have them, and like coefficients joined."""
    try:
        squares, rest = completed_squares(forms, form)
    except MayVanish:
        squares, rest = [], {key: value for key, value in form.items() if key in forms.pairs}
    parts = [(weight, squared_norm(forms.vector_term(root))) for weight, root in squares]
    rest |= {key: value for key, value in form.items() if key not in forms.pairs}
    groups: list[tuple[Ratio, list[Term]]] = []
    for key, value in rest.items():
        term = product(forms.ring.monomial_factors(key))
        if opposite := next((terms for other, terms in groups if not other + value), None):
            opposite.append(-term)
        else:
            groups.append((value, [term]))
    parts += [(value, total(terms)) for value, terms in groups]
    weighted = ((forms.parameters.term(weight), term) for weight, term in parts)
    return total(term if weight is ONE else weight * term for weight, term in weighted)
