"""Scalars as linear in function values and inner products, with parameters for coefficients."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import TypeVar

from ...kernel.terms import FUNCTIONS, ONE, Term, make, product, subterms, total, unequal
from ..base.polynomials import Monomial, Polynomial
from ..base.steps import Step
from ..context import Context
from .parameters import Parameters, Ratio

Key = TypeVar("Key")
Form = dict[Monomial, Ratio]
Vector = dict[int, Ratio]  # Over `Forms.basis`.
MOST_PARAMETERS, MOST_BASIS = 8, 24


class Unsuitable(Exception):
    """The goal is not of the kind that this method is for."""


def inner(left: Term, right: Term) -> Term:
    return make("trace", left.T * right) if left.shape else left * right


def accumulate(target: dict[Key, Ratio], pairs: Iterable[tuple[Key, Ratio]]) -> dict[Key, Ratio]:
    for key, value in pairs:
        target[key] = target[key] + value if key in target else value
        if not target[key]:
            del target[key]
    return target


def times(form: dict[Key, Ratio], factor: Ratio) -> list[tuple[Key, Ratio]]:
    return [(key, value * factor) for key, value in form.items()]


def _is_geometric(term: Term) -> bool:
    is_power = term.operator == "power" and term.arguments[1].operator != "number"
    return is_power or (term.operator == "exp" and any(x.operator == "log" for x in subterms(term)))


class Forms:
    """Tells the vectors from the parameters in some scalars, and solves the vectors' equations.

    `points` are vectors for sure, and `names` are the functions whose values are unknowns.
    """

    def __init__(
        self,
        context: Context,
        scalars: Sequence[Term],
        points: Sequence[Term],
        equations: Sequence[Step],
        names: set[str],
    ) -> None:
        self.context, self.ring, self._names = context, context.ring, names
        self._shapes = {point.shape for point in points}
        vectors = [*points, *(step.difference for step in equations)]
        self._coordinates = self._scalar_coordinates([x for x in vectors if not x.shape])
        monomials = dict.fromkeys(m for term in scalars for m in self.ring.of(term).terms)
        parts = [pair[:2] for vector in vectors for pair in self._parts(vector)]
        letters = [x for m in monomials for atom in m for x in self._letters(atom)]
        self.basis = list(dict.fromkeys([*(part[0] for part in parts), *letters]))
        if len(self.basis) > MOST_BASIS:
            raise Unsuitable
        self.products: dict[tuple[int, int], Monomial] = {}
        self.pairs: dict[Monomial, tuple[int, int]] = {}
        for i, j in combinations_with_replacement(range(len(self.basis)), 2):
            if self.basis[i].shape == self.basis[j].shape:
                (key,) = self.ring.of(inner(self.basis[i], self.basis[j])).terms
                self.products[i, j] = self.products[j, i] = key
                self.pairs.setdefault(key, (i, j))
        self.parameters = self._parameters(
            [*map(self.split, monomials), *(((-1,), part[1]) for part in parts)]
        )
        self._forms: dict[Monomial, Form] = {}
        # For each vector that is solved for: its equation, and how much of each given one that is.
        self._solved: dict[int, tuple[Vector, dict[Step, Ratio]]] = {}
        for step in equations:
            self._solve(step)

    def _is_value(self, atom: int) -> bool:
        term = self.ring.atoms[atom]
        inside = subterms(term) if term.operator == "series" else [term]
        return any(
            x.operator in ("trace", "element")
            or (x.operator in FUNCTIONS and x.data[0] in self._names)
            for x in inside
        )

    def _scalar_coordinates(self, vectors: Sequence[Term]) -> set[int]:
        """Among numbers, a vector is a slope, or what stands alone in a point, or else a guess."""
        monomials = [m for vector in vectors for m in self.ring.of(vector).terms]
        found = {atom for m in monomials for atom in m if self._is_value(atom)}
        found |= {m[0] for m in monomials if len(m) == 1}
        for monomial in (m for m in monomials if m):
            if found.isdisjoint(monomial):
                found.add(min(monomial, key=lambda atom: sum(atom in m for m in monomials)))
        return found

    def split(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        """The unknown atoms, and the rest."""
        own = tuple(x for x in monomial if x in self._coordinates or self._is_value(x))
        return own, tuple(atom for atom in monomial if atom not in own)

    def _parts(self, vector: Term) -> list[tuple[Term, Monomial, Polynomial]]:
        """Each term's vector, its other atoms and its number."""
        found, algebra = [], self.ring.algebra
        for (scalars, word), value in algebra.expand(vector).items():
            if vector.shape:
                element = product(map(algebra.letter, word), make("identity", vector.rows))
            else:
                own, scalars = self.split(scalars)
                element = product(self.ring.monomial_factors(own))
            found.append((element, scalars, Polynomial.of(times=value)))
        return found

    def _letters(self, atom: int) -> list[Term]:
        word = self.ring.algebra.traced.get(atom, ())
        letters = [self.ring.atoms[letter >> 1] for letter in word]
        is_product = len(word) == 2 and letters[0].shape == letters[1].shape
        return letters if is_product and letters[0].shape in self._shapes else []

    def _reduced(self, monomial: Monomial) -> tuple[Polynomial, dict[Polynomial, int]]:
        self.context.introduce(self.ring.term(Polynomial.of(*monomial)))
        return self.context.system.rules.reduce(Polynomial.of(*monomial))[:2]

    def _parameters(self, monomials: Sequence[tuple[Monomial, Monomial]]) -> Parameters:
        """What multiplies an unknown or divides anything, and what bounds those."""
        for _, rest in monomials:  # All the rules must be there before any is used.
            self._reduced(rest)
        atoms, others = set[int](), set[int]()
        for own, rest in monomials:
            top, bottom = self._reduced(rest)
            (atoms if own else others).update(top.degrees)
            atoms.update(atom for factor in bottom for atom in factor.degrees)
        if len(atoms) > MOST_PARAMETERS or self.split(tuple(atoms))[0]:
            raise Unsuitable
        # A multiplier has no need of a geometric factor such as ρᵗ, which its fact has already.
        self.multiplying = sorted(x for x in atoms if not _is_geometric(self.ring.atoms[x]))
        for limit in self.context.system.inequalities:
            extra = set(limit.degrees) - atoms
            is_plain = not self.split(tuple(extra))[0] and extra.isdisjoint(others)
            if is_plain and len(extra) == 1 and len(limit.degrees) > 1:
                atoms |= extra if len(atoms) < MOST_PARAMETERS else set()
        return Parameters(self.context, [*self.multiplying, *sorted(atoms - {*self.multiplying})])

    def _of_monomial(self, monomial: Monomial) -> Form:
        if monomial not in self._forms:
            field, (own, rest) = self.parameters, self.split(monomial)
            top, bottom = self._reduced(rest)
            below = field.one
            for factor, power in bottom.items():
                if not set(factor.degrees) <= {*field.atoms}:
                    raise Unsuitable
                for _ in range(power):
                    below = below * field.of(factor)
            form: Form = {}
            for atoms, value in top.terms.items():
                key = tuple(sorted([*own, *(x for x in atoms if x not in field.atoms)]))
                known = Polynomial.of(*(x for x in atoms if x in field.atoms), times=value)
                accumulate(form, [(key, field.of(known) / below)])
            self._forms[monomial] = form
        return self._forms[monomial]

    def written(self, term: Term) -> Form:
        """A scalar, or the difference of a relation, before the equations are used."""
        terms = self.ring.of(term).terms
        self.ring.budget.spend(len(terms))
        pairs = (
            (k, x.scaled(c)) for m, c in terms.items() for k, x in self._of_monomial(m).items()
        )
        return accumulate({}, pairs)

    def of(self, term: Term) -> Form:
        return self.eliminated(self.written(term))[0]

    def _solve(self, step: Step) -> None:
        vector: Vector = {}
        for element, scalars, value in self._parts(step.difference):
            coefficient = self._of_monomial(scalars)
            if set(coefficient) - {()}:
                return
            pairs = [
                (self.basis.index(element), x.scaled(value.constant)) for x in coefficient.values()
            ]
            accumulate(vector, pairs)
        origin = {step: self.parameters.one}
        for pivot, (solved, parts) in self._solved.items():
            if pivot in vector:
                factor = -vector[pivot]
                accumulate(vector, times(solved, factor))
                accumulate(origin, times(parts, factor))
        options = [i for i in vector if self.basis[i] is not ONE and not self.doubts(vector[i].top)]
        if options:
            pivot = min(options, key=lambda i: vector[i].complexity)
            factor = self.parameters.one / vector[pivot]
            self._solved[pivot] = dict(times(vector, factor)), dict(times(origin, factor))

    def doubts(self, polynomial: object) -> list[Term]:
        """The factors of a parameter that may be 0."""
        factors = [term for term, _ in self.parameters.factors(polynomial)[1]]
        return [x for x in factors if not self.context.side_condition(unequal(x, 0))]

    def eliminated(self, source: Form) -> tuple[Form, dict[Step, Vector]]:
        """The form in the vectors that are left, and what each equation was multiplied by."""
        form, uses = dict(source), dict[Step, Vector]()
        for pivot, (vector, origin) in self._solved.items():
            for other in (pivot, *range(len(self.basis))):
                if (key := self.products.get((pivot, other))) not in form or key is None:
                    continue
                factor = form[key]
                self.ring.budget.spend(len(vector))
                accumulate(form, ((self.products[i, other], x) for i, x in times(vector, -factor)))
                for step, share in times(origin, factor):
                    accumulate(uses.setdefault(step, {}), [(other, share)])
        return form, uses

    def vector_term(self, vector: Vector) -> Term:
        coefficients = ((self.parameters.term(value), self.basis[i]) for i, value in vector.items())
        return total(x if factor is ONE else factor * x for factor, x in coefficients)
