"""Polynomials over the kernel's scalar atoms, with FLINT for factoring."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import groupby
from typing import Any, TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.errors import TooLarge
from ...kernel.normal_form import Algebra, Word
from ...kernel.terms import Term, make, number, product, subterms, total
from .effort import Budget
from .steps import difference

Monomial = tuple[int, ...]
Key = TypeVar("Key")
Factors = list[tuple["Polynomial", int]]
MOST_PRODUCTS = 200_000


class Polynomial:
    """Immutable. A monomial is the sorted tuple of its atoms, with repeats."""

    _hash: int | None = None

    def __init__(self, pairs: Iterable[tuple[Monomial, Any]] = ()) -> None:
        terms: dict[Monomial, Any] = {}
        for monomial, value in pairs:
            terms[monomial] = terms[monomial] + value if monomial in terms else value
        self.terms = {monomial: value for monomial, value in terms.items() if value}

    @staticmethod
    def of(*atoms: int, times: Any = 1) -> Polynomial:
        return Polynomial([(tuple(sorted(atoms)), fmpq(times))])

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset([(monomial, x.p) for monomial, x in self.terms.items()]))
        return self._hash

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> Polynomial:
        return self.scaled(-1)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self.terms) * len(other.terms) > MOST_PRODUCTS:
            raise TooLarge("a product has too many terms to multiply out")
        return Polynomial(
            (tuple(sorted(left + right)), a * b)
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )

    def scaled(self, factor: Any) -> Polynomial:
        return Polynomial((monomial, value * factor) for monomial, value in self.terms.items())

    @cached_property
    def degrees(self) -> dict[int, int]:
        """The degree in each atom that occurs, in the atoms' order."""
        degrees: dict[int, int] = {}
        for monomial in self.terms:
            for atom in monomial:
                degrees[atom] = max(degrees.get(atom, 0), monomial.count(atom))
        return dict(sorted(degrees.items()))

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def constant(self) -> Any:
        return self.terms.get((), fmpq(0))

    def coefficient(self, atom: int, power: int) -> Polynomial:
        return Polynomial(
            (tuple(other for other in monomial if other != atom), value)
            for monomial, value in self.terms.items()
            if monomial.count(atom) == power
        )

    def leading(self, atom: int) -> Polynomial:
        return self.coefficient(atom, self.degrees[atom])

    def grouped(self, key: Callable[[Monomial], Key]) -> dict[Key, Polynomial]:
        """Its terms, gathered by the key of their monomials."""
        groups: dict[Key, list[tuple[Monomial, Any]]] = {}
        for monomial, value in self.terms.items():
            groups.setdefault(key(monomial), []).append((monomial, value))
        return {each: Polynomial(pairs) for each, pairs in groups.items()}

    def split_by(self, atoms: Container[int]) -> list[Polynomial]:
        """One part for each product of these atoms that occurs."""
        return list(self.grouped(lambda m: tuple(atom for atom in m if atom in atoms)).values())

    def coefficients(self, atoms: Container[int]) -> dict[Monomial, Polynomial]:
        """What multiplies each product of these atoms."""
        groups: dict[Monomial, list[tuple[Monomial, Any]]] = {}
        for monomial, value in self.terms.items():
            own = tuple(atom for atom in monomial if atom in atoms)
            rest = tuple(atom for atom in monomial if atom not in atoms)
            groups.setdefault(own, []).append((rest, value))
        return {own: Polynomial(pairs) for own, pairs in groups.items()}

    def content(self) -> Any:
        """The number that leaves coprime integer coefficients, with the highest one positive."""
        divisor = fmpq(0)
        for value in self.terms.values():
            divisor = divisor.gcd(value)
        top = max(self.terms, key=lambda monomial: (len(monomial), monomial))
        return divisor if self.terms[top] > 0 else -divisor


UNIT = Polynomial.of()


def expanded(factors: Factors) -> Polynomial:
    result = UNIT
    for factor, power in factors:
        for _ in range(power):
            result = result * factor
    return result


def _to_flint(atoms: list[int], *polynomials: Polynomial) -> list[Any]:
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)))
    return [
        ring.from_dict({tuple(map(m.count, atoms)): value for m, value in each.terms.items()})
        for each in polynomials
    ]


def _from_flint(atoms: list[int], polynomial: Any) -> Polynomial:
    return Polynomial(
        (tuple(atom for atom, n in zip(atoms, powers, strict=True) for _ in range(n)), value)
        for powers, value in polynomial.terms()
    )


def divided(dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
    atoms = sorted({*dividend.degrees, *divisor.degrees})
    top, bottom = _to_flint(atoms, dividend, divisor)
    quotient, remainder = divmod(top, bottom)
    return _from_flint(atoms, quotient), _from_flint(atoms, remainder)


class _MeteredAlgebra(Algebra):
    def __init__(self, opaque: Iterable[Term], budget: Budget) -> None:
        super().__init__(opaque)
        self._budget = budget

    def monomial(self, scalars: Monomial, word: Word) -> tuple[Monomial, Word]:
        self._budget.spend(0.2)
        return super().monomial(scalars, word)


class Ring:
    """Goes between terms and polynomials. One ring serves a whole search, and holds its budget."""

    def __init__(self, budget: Budget, opaque: Iterable[Term] = ()) -> None:
        self.algebra: Algebra = _MeteredAlgebra(opaque, budget)
        self.atoms = self.algebra.atoms
        self.budget = budget
        self._polynomials: dict[Term, Polynomial] = {}
        self._terms: dict[Polynomial, Term] = {}
        self._factors: dict[Polynomial, tuple[Any, Factors]] = {}
        self._powers: dict[tuple[int, int], Term] = {}
        self._inside: dict[int, frozenset[Term]] = {}

    def of(self, term: Term) -> Polynomial:
        """The polynomial of a scalar, or of the difference of a relation's sides."""
        if term not in self._polynomials:
            if term.sort == "f":
                return self.of(difference(term))
            expansion = self.algebra.expand(term)
            self.budget.spend(len(expansion))
            self._polynomials[term] = Polynomial((m, value) for (m, _), value in expansion.items())
        return self._polynomials[term]

    def atom(self, term: Term) -> int:
        (atom,) = self.of(term).degrees
        return atom

    def _power(self, atom: int, power: int) -> Term:
        if (atom, power) not in self._powers:
            self._powers[atom, power] = (
                self.atoms[atom] if power == 1 else self.atoms[atom] ** power
            )
        return self._powers[atom, power]

    def monomial_factors(self, monomial: Monomial, value: Any = 1) -> list[Term]:
        factors = [self._power(atom, len(list(run))) for atom, run in groupby(monomial)]
        return factors if value == 1 else [number(value), *factors]

    def term(self, polynomial: Polynomial) -> Term:
        if polynomial not in self._terms:
            self.budget.spend(2 * len(polynomial.terms))
            order = sorted(polynomial.terms.items(), key=lambda pair: (-len(pair[0]), pair[0]))
            term = total(product(self.monomial_factors(*pair)) for pair in order)
            self._terms[polynomial], self._polynomials[term] = term, polynomial
        return self._terms[polynomial]

    def factor_terms(self, factors: Iterable[tuple[Polynomial, int]]) -> list[Term]:
        return [self.term(f) if power == 1 else self.term(f) ** power for f, power in factors]

    def relation(self, kind: str, polynomial: Polynomial) -> Term:
        return make(kind, self.term(polynomial), number(0))

    def factor(self, polynomial: Polynomial) -> tuple[Any, Factors]:
        """A constant, and irreducible factors that each have content 1."""
        if polynomial not in self._factors:
            self.budget.spend(5 + len(polynomial.terms) * (1 + len(polynomial.degrees) // 4))
            self._factors[polynomial] = _factor(polynomial)
        return self._factors[polynomial]

    def inside(self, atom: int) -> frozenset[Term]:
        """The variables, and the values of undefined functions, that an atom is built from."""
        if atom not in self._inside:
            kinds = ("variable", "matrix_variable", "apply", "mapping", "unknown", "undefined")
            found = [term for term in subterms(self.atoms[atom]) if term.operator in kinds]
            self._inside[atom] = frozenset(found)
        return self._inside[atom]


def _factor(polynomial: Polynomial) -> tuple[Any, Factors]:
    if len(polynomial.terms) <= 1:
        monomial, value = next(iter(polynomial.terms.items()), ((), fmpq(0)))
        return value, [(Polynomial.of(atom), n) for atom, n in Counter(monomial).items()]
    if polynomial.degree == 1:
        content = polynomial.content()
        return content, [(polynomial.scaled(1 / content), 1)]
    atoms = list(polynomial.degrees)
    constant, found = _to_flint(atoms, polynomial)[0].factor()
    factors = []
    for each, power in found:
        factor = _from_flint(atoms, each)
        content = factor.content()
        constant *= content**power
        factors.append((factor.scaled(1 / content), int(power)))
    return constant, factors


MOST_MULTIPLE = 64


def root_degree(term: Term) -> int:
    """q for a q-th root, else 0."""
    if term.operator != "power" or term.arguments[1].operator != "number":
        return 0
    exponent = term.arguments[1].data
    return int(exponent.q) if exponent.p == 1 and 1 < exponent.q <= MOST_MULTIPLE else 0


def flat_factors(term: Term) -> list[Term]:
    """Those of a product and of the products in it, in order."""
    factors, stack = [], [term]
    while stack:
        top = stack.pop()
        if top.operator == "multiply":
            stack += reversed(top.arguments)
        else:
            factors.append(top)
    return factors
