"""Sums over the hidden atoms of a measure, as the means and integrals that they stand for."""

from collections.abc import Sequence

from ..kernel.terms import (
    MEANS,
    MEASURES,
    NAMING,
    ONE,
    Term,
    all_of,
    fold,
    make,
    named_by,
    product,
    rebuild,
    replace,
    subterms,
)
from ..kernel.theories.measures import Atoms
from ..kernel.variables import free_variables
from .binders import names_among
from .chords import is_fraction, is_region
from .conventional import conventional
from .tables import factors_of


class Measures:
    """The measures that some formulas use, for core terms that come from those formulas."""

    def __init__(self, *roots: Term) -> None:
        terms = subterms(*roots)
        self._taken = names_among(terms)
        self._atoms: dict[Term, Atoms] = {}
        self._averaged: set[Term] = set()
        for term in (each for each in terms if each.operator in (*MEANS, *MEASURES)):
            atoms = Atoms(term.arguments[1:])
            self._atoms.setdefault(atoms.count, atoms)
            self._averaged |= {atoms.count} if term.operator in ("mean", "distribution") else set()

    @property
    def counts(self) -> list[Term]:
        """The number of atoms of each."""
        return list(self._atoms)

    def shows_in(self, term: Term) -> bool:
        return not self._atoms.keys().isdisjoint(subterms(term))

    def restored(self, root: Term) -> Term:
        """An equal term, with a mean or an integral for each sum that is one."""

        def visit(term: Term, parts: list[Term]) -> Term:
            term = rebuild(term, parts)
            if term.operator != "sum" or not (atoms := self._over(term)):
                return term
            factors, weight = factors_of(parts[0]), atoms.weight(parts[1])
            if weight not in factors:
                return term
            factors.remove(weight)
            body = _at_variables(product(factors), parts[1], atoms)
            operator = "mean" if atoms.count in self._averaged else "integral"
            return make(operator, body, *atoms.variables) if body else term

        return fold(conventional(root, self._taken), visit) if self.shows_in(root) else root

    def condition(self, formula: Term) -> Term:
        """Restored, and without what a measure's declaration says or a "for all" does not use."""
        assumed = {make("integer", count) for count in self._atoms}

        def visit(term: Term, parts: list[Term]) -> Term:
            if term.operator == "and" and assumed.intersection(parts):
                return all_of(part for part in parts if part not in assumed)
            term = rebuild(term, parts)
            return parts[0] if self._is_idle(term) else term

        named = conventional(formula, self._taken)
        plain = fold(named, visit)
        return self.restored(formula if plain is named else plain)

    def _is_idle(self, term: Term) -> bool:
        """Whether it is a "for all" over a set that is not empty, whose body ignores the value."""
        if term.operator not in ("forall", "for_range"):
            return False
        body, variable, *rest = term.arguments
        if variable in free_variables(body):
            return False
        if term.operator == "for_range":
            return rest[0] is ONE and rest[1] in self._averaged
        return is_region(rest[0], variable) or is_fraction(rest[0], variable)

    def at_each_atom(self, formula: Term) -> tuple[Term, list[Sequence[Term]]]:
        """A restored formula without its leading "for all atoms", and the variables of those."""
        groups: list[Sequence[Term]] = []
        while formula.operator == "for_range" and (atoms := self._over(formula)):
            if not (body := _at_variables(formula.arguments[0], formula.arguments[1], atoms)):
                break
            formula, groups = body, [*groups, atoms.variables]
        return formula, groups

    def _over(self, binder: Term) -> Atoms | None:
        return self._atoms.get(binder.arguments[3]) if binder.arguments[2] is ONE else None


def _at_variables(body: Term, index: Term, atoms: Atoms) -> Term | None:
    """With z for z(k), unless the index is needed, or z has another meaning there."""
    values = {atoms.value(each, index): each for each in atoms.variables}
    variables = set(atoms.variables)
    is_captured = any(
        variables & set(named_by(term.operator, term.arguments)) and index in subterms(term)
        for term in subterms(body)
        if term.operator in (*NAMING, "substitute")
    )
    result = replace(body, values)
    is_apart = variables.isdisjoint(free_variables(body)) and index not in subterms(result)
    return result if is_apart and not is_captured else None
