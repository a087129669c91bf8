"""Means and integrals: notation for a weighted sum over the atoms of a finite measure.

The measure of z has `N[z]` atoms. The k-th has the weight `w[z](k)`, and the value `z(k)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

from ..axioms import require
from ..operators import Definition
from ..scopes import each, series
from ..terms import (
    FUNCTIONS,
    MEANS,
    MEASURES,
    ONE,
    TRUE,
    VARIABLES,
    Statement,
    Term,
    all_of,
    at_least,
    equal,
    greater,
    make,
    subterms,
    variable,
)
from .ranges import renamed


@dataclass(frozen=True)
class Atoms:
    """The measure of one variable, or the joint one of several."""

    variables: Sequence[Term]

    def _name(self, letter: str) -> str:
        return f"{letter}[{','.join(sorted(each.data for each in self.variables))}]"

    @property
    def count(self) -> Term:
        return variable(self._name("N"))

    def weight(self, index: Term) -> Term:
        return make("apply", index, data=(self._name("w"), (0,), "real"))

    def value(self, of: Term, index: Term) -> Term:
        if of.shape:
            return make("mapping", *of.shape, index, data=(of.data, ()))
        return make("apply", index, data=(of.data, (0,), "real"))

    def at(self, body: Term, index: Term) -> Term:
        return reduce(lambda x, z: renamed(x, z, self.value(z, index)), self.variables, body)


def _integral(body: Term, *variables: Term) -> Term:
    atoms = Atoms(variables)
    return series(lambda k: atoms.weight(k) * atoms.at(body, k), ONE, atoms.count)


def _measure(inside: Term, *variables: Term) -> Term:
    """The weights are any real numbers, and each atom is `inside`."""
    atoms = Atoms(variables)
    within = TRUE if inside is TRUE else each(partial(atoms.at, inside), ONE, atoms.count)
    return all_of([make("integer", atoms.count), at_least(atoms.count, 0), within])


def _distribution(inside: Term, *variables: Term) -> Term:
    atoms = Atoms(variables)
    positive = each(lambda k: greater(atoms.weight(k), 0), ONE, atoms.count)
    normalised = equal(series(atoms.weight, ONE, atoms.count), 1)
    return all_of([_measure(inside, *variables), at_least(atoms.count, 1), positive, normalised])


Definition("mean", ("[sm][sm]+", "1"), _integral)
Definition("integral", ("[sm][sm]+", "1"), _integral)
Definition("measure", ("f[sm]+", "f"), _measure)
Definition("distribution", ("f[sm]+", "f"), _distribution)


def require_measures(statement: Statement) -> None:
    """Each variable has one measure, which an assumption declares, under names of its own."""
    terms = subterms(*statement.formulas)
    declared = [formula for formula in statement.assumptions if formula.operator in MEASURES]
    kinds = {frozenset(formula.arguments[1:]): formula.operator for formula in declared}
    variables = [each for formula in declared for each in formula.arguments[1:]]
    require(len(set(variables)) == len(variables), "a variable has two measures")
    others = subterms(statement.goal, *statement.hypotheses, *(x.arguments[0] for x in declared))
    others += subterms(*(formula for formula in statement.assumptions if formula not in declared))
    require(all(term.operator not in MEASURES for term in others), "a measure is misplaced")
    for term in terms:
        if term.operator in MEANS:
            allowed = ("distribution",) if term.operator == "mean" else MEASURES
            require(kinds.get(frozenset(term.arguments[1:])) in allowed, "a measure is undeclared")
    measures = [Atoms(formula.arguments[1:]) for formula in declared]
    hidden = [name for x in measures for name in (x.count.data, x.weight(ONE).data[0])]
    taken = {term.data for term in terms if term.operator in VARIABLES}
    taken |= {term.data[0] for term in terms if term.operator in FUNCTIONS}
    require(len({*hidden} - taken) == len(hidden), "a name is that of a part of a measure")
