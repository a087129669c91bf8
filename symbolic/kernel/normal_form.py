"""Multiplying out: the normal form of a term as a polynomial with rational coefficients.

A monomial is a sorted tuple of commuting scalar atoms and a word of matrix letters. An atom is any
term that is not a sum, product, whole power, transpose or trace; two are the same if their
arguments have the same normal form. Beyond the ring laws this uses only that transposes reverse
products, that traces are linear, cyclic and blind to transposes, that tr I = n, and that a 1×1
product is a scalar.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import Any

from flint import fmpq

from .errors import TooLarge
from .terms import ONE, Term, fold, make, product, whole_number

Word = tuple[int, ...]  # A letter is twice an atom's number, plus one if it is transposed.
Monomial = tuple[tuple[int, ...], Word]
Expansion = dict[Monomial, Any]

CONSTANT: Monomial = ((), ())
MOST_PRODUCTS = 1_000_000
MOST_DEGREE = 2_000
MOST_BITS = 1_000_000


def transposed(word: Word) -> Word:
    return tuple([letter ^ 1 for letter in reversed(word)])


def _collect(pairs: Iterable[tuple[Monomial, Any]]) -> Expansion:
    result: Expansion = {}
    for monomial, coefficient in pairs:
        result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def _weight(expansion: Expansion) -> int:
    """Roughly the machine words that it takes."""
    return sum(
        10 + len(atoms) + len(word) + value.height_bits() // 64
        for (atoms, word), value in expansion.items()
    )


class Algebra:
    """Numbers the atoms and remembers normal forms. It never looks inside an `opaque` term."""

    def __init__(self, opaque: Iterable[Term] = (), most_work: float = inf) -> None:
        self.opaque = frozenset(opaque)
        self.atoms: list[Term] = []
        self.traced: dict[int, Word] = {}  # The word under each trace atom.
        self._work_left = most_work
        self._columns: set[int] = set()  # The letters with one column.
        self._numbers: dict[Hashable, int] = {}
        self._expansions: dict[Term, Expansion] = {}

    def expand(self, term: Term) -> Expansion:
        """The normal form. A formula is one atom, so `expand` also tells formulas apart."""
        known = self._expansions
        return known[term] if term in known else fold(term, self._visit, known, self._children)

    def key(self, formula: Term) -> int:
        """Formulas with the same key are equivalent."""
        ((atoms, _),) = self.expand(formula)
        return atoms[0]

    def new_atom(self, term: Term) -> int:
        atom = len(self.atoms)
        self.atoms.append(term)
        if term.shape:
            self._columns.update(x for x in (2 * atom, 2 * atom + 1) if self.size(x, 1) is ONE)
        return atom

    def letter(self, letter: int) -> Term:
        atom = self.atoms[letter >> 1]
        return atom.T if letter & 1 else atom

    def size(self, letter: int, axis: int) -> Term:
        atom = self.atoms[letter >> 1]
        return atom.columns if axis ^ (letter & 1) else atom.rows

    def trace_atom(self, word: Word) -> int:
        self.spend(len(word) ** 2)
        cycles = (word, transposed(word))
        least = min(cycle[cut:] + cycle[:cut] for cycle in cycles for cut in range(len(word)))
        if ("trace", least) not in self._numbers:
            term = make("trace", product(map(self.letter, least)))
            self.traced[self._number(("trace", least), term)] = least
        return self._numbers["trace", least]

    def monomial(self, scalars: tuple[int, ...], word: Word) -> Monomial:
        """Sort the scalars, after moving each 1×1 stretch of the word among them."""
        if word:
            cuts = [0] if word[0] ^ 1 in self._columns else []
            cuts += [place + 1 for place, letter in enumerate(word) if letter in self._columns]
            if len(cuts) > 1:
                scalars += tuple(self.trace_atom(word[start:end]) for start, end in pairwise(cuts))
                word = word[: cuts[0]] + word[cuts[-1] :]
        return tuple(sorted(scalars)), word

    def spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise TooLarge("there is too much to multiply out")

    def _children(self, term: Term) -> Sequence[Term]:
        return () if term in self.opaque else term.arguments

    def _number(self, key: Hashable, term: Term) -> int:
        if key not in self._numbers:
            self._numbers[key] = self.new_atom(term)
        return self._numbers[key]

    def _atom(self, key: Hashable, term: Term) -> Expansion:
        atom = self._number(key, term)
        return {self.monomial((), (2 * atom,)) if term.shape else ((atom,), ()): fmpq(1)}

    def _visit(self, term: Term, parts: list[Expansion]) -> Expansion:
        operator = term.operator
        self.spend(10 * sum(map(len, parts)))
        if term in self.opaque:
            return self._atom(term, term)
        if operator == "number":
            return _collect([(CONSTANT, term.data)])
        if operator in ("zero", "identity"):
            return {CONSTANT: fmpq(1)} if operator == "identity" else {}
        if operator == "add":
            return _collect(pair for part in parts for pair in part.items())
        if operator == "multiply":
            return self._product(parts)
        if operator == "transpose":
            return {(atoms, transposed(word)): value for (atoms, word), value in parts[0].items()}
        if operator == "trace":
            return self._trace(parts[0], term.arguments[0].rows)
        exponent = whole_number(term.arguments[1]) if operator == "power" else None
        if exponent is not None and exponent != -1 and abs(exponent) <= MOST_DEGREE:
            base = parts[0] if exponent >= 0 else self.expand(term.arguments[0] ** -1)
            return self._product([base] * abs(exponent))
        if exponent == -1 and list(parts[0]) == [CONSTANT]:
            return {CONSTANT: 1 / parts[0][CONSTANT]}
        return self._atom(self._atom_key(term, parts), term)

    def _atom_key(self, term: Term, parts: list[Expansion]) -> Hashable:
        operator = "pseudoinverse" if term.operator == "inverse" else term.operator
        shapes = tuple(argument.shape for argument in term.arguments)
        if operator in ("equal", "unequal", "greater", "greater_equal"):
            negated = [(monomial, -value) for monomial, value in parts[1].items()]
            difference = _collect([*parts[0].items(), *negated])
            if operator in ("equal", "unequal") and difference and difference[min(difference)] < 0:
                difference = {monomial: -value for monomial, value in difference.items()}
            parts = [difference]
        frozen = [
            frozenset([(monomial, value.p, value.q) for monomial, value in part.items()])
            for part in parts
        ]
        return operator, term.data, shapes, tuple(frozen)

    def _product(self, factors: list[Expansion]) -> Expansion:
        result = factors[0] if factors else {CONSTANT: fmpq(1)}
        for factor in factors[1:]:
            if len(result) * len(factor) > MOST_PRODUCTS:
                raise TooLarge("a product has too many terms to multiply out")
            if self._work_left < inf:
                self.spend(_weight(result) * len(factor) + len(result) * _weight(factor))
            result = _collect(
                (self.monomial(atoms + more_atoms, word + more_word), value * more_value)
                for (atoms, word), value in result.items()
                for (more_atoms, more_word), more_value in factor.items()
            )
            for (atoms, word), value in result.items():
                if len(atoms) + len(word) > MOST_DEGREE or value.height_bits() > MOST_BITS:
                    raise TooLarge("a degree or a coefficient is too large")
        return result

    def _trace(self, matrix: Expansion, size: Term) -> Expansion:
        pairs: list[tuple[Monomial, Any]] = []
        for (atoms, word), value in matrix.items():
            trace: Expansion
            trace = {((self.trace_atom(word),), ()): fmpq(1)} if word else self.expand(size)
            pairs += self._product([{(atoms, ()): value}, trace]).items()
        return _collect(pairs)
