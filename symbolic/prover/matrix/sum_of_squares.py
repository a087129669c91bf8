"""The search for a matrix, or a sum of traces, as a sum of squares c·RᵀPR."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

from flint import fmpq

from ...kernel.normal_form import Expansion, Monomial, Word, transposed
from ...kernel.terms import ONE, Shape, Term, equal, greater, number, zero_like
from ...kernel.theories.matrices import eye, trace
from ..base.polynomials import Polynomial
from ..base.steps import Step, combine, multiplied
from ..scalar.termwise_signs import monomial_sign
from ..solvers.semidefinite import decompose
from .definiteness import Square, Sum, sum_term
from .equations import matrix_term
from .traces import TraceForms, rotations

if TYPE_CHECKING:
    from .facts import MatrixFacts

MOST_BASIS = 24
MOST_WEIGHTS = 5
Seed = tuple[tuple[int, ...], Word, Term]  # Scalars, a word, and its number of columns.
Candidates = dict[Shape, dict[Monomial, None]]
Measure = Callable[[Expansion, Term], dict[Hashable, Any]]


def of_matrix(knowledge: MatrixFacts, matrix: Term) -> Sum | None:
    """Squares that add up to the matrix, given the rewrite rules."""
    rewriter = knowledge.rewriter
    raw = knowledge.context.ring.algebra.expand(matrix)
    target = rewriter.reduce(raw)[0]
    seeds = [
        (scalars, word[cut:], matrix.rows)
        for scalars, whole in [*target, *raw]
        for word in (whole, transposed(whole))
        for cut in range(len(word), -1, -1)
    ]

    def measure(terms: Expansion, size: Term) -> dict[Hashable, Any]:
        mirrored = {(scalars, transposed(word)): value for (scalars, word), value in terms.items()}
        both = {m: (terms.get(m, 0) + mirrored.get(m, 0)) / 2 for m in [*terms, *mirrored]}
        return dict(rewriter.reduce({m: value for m, value in both.items() if value})[0].items())

    scalars = [scalars for scalars, _ in target]
    squares = _search(knowledge, dict(target.items()), scalars, seeds, measure, [])
    if squares is None:
        return None
    link = rewriter.rewrites(equal(matrix, sum_term(squares, zero_like(matrix))))
    return Sum(squares, link) if link else None


def of_scalar(knowledge: MatrixFacts, polynomial: Polynomial) -> list[Square] | None:
    """Squares whose traces, with known inequalities, add up to the polynomial."""
    context, ring = knowledge.context, knowledge.context.ring
    forms, size = TraceForms(knowledge), ring.algebra.size

    def settled(value: Polynomial) -> dict[Hashable, Any]:
        value = forms.of(value)
        reduced = context.system.rules.reduce(value)
        return dict((value if reduced.denominator else reduced.numerator).terms.items())

    def measure(terms: Expansion, side: Term) -> dict[Hashable, Any]:
        return settled(ring.of(trace(matrix_term(ring, terms, (side, side)))))

    seeds: list[Seed] = []
    for atom in knowledge.traces:
        cycles = rotations(ring.algebra.traced[atom])
        for word in [each for each in cycles if size(each[0], 0) is ONE] or cycles:
            start = max(0, len(word) // 2 - 1)
            seeds += [((), word[cut:], size(word[0], 0)) for cut in range(len(word), start - 1, -1)]
    plain = [tuple(a for a in m if a not in ring.algebra.traced) for m in polynomial.terms]
    seeds += [
        (scalars[:1], word, side) for scalars in dict.fromkeys(plain) for _, word, side in seeds
    ]
    facts = [
        each for each in context.system.inequalities if set(each.degrees) & set(knowledge.traces)
    ]
    extra = [settled(fact) for fact in facts]
    return _search(knowledge, settled(polynomial), plain, seeds, measure, extra)


def _weights(knowledge: MatrixFacts, scalars: Iterable[tuple[int, ...]]) -> list[Step]:
    """Non-negative monomials that the target or the rules multiply by."""
    system, options = knowledge.context.system, [(), *scalars]
    rules = [rule for rule in knowledge.rewriter.all_rules() if rule.word]
    options += [(atom,) for rule in rules for m, _ in rule.equation.terms for atom in m]
    signs = [monomial_sign(system, monomial)[1] for monomial in dict.fromkeys(options)]
    return [step for step in signs if step][:MOST_WEIGHTS]


def _candidates(knowledge: MatrixFacts, seeds: list[Seed], level: int) -> Candidates:
    """Level 0 has the seeds' words; level 1 their scalars too; level 2 one more letter."""
    algebra = knowledge.context.ring.algebra
    options = [((), word, side) for _, word, side in seeds] + (seeds if level else [])
    if level > 1:
        words = [word for _, word, _ in seeds] + [
            word for rule in knowledge.rewriter.all_rules() for _, word in rule.equation.terms
        ]
        letters = dict.fromkeys(x ^ flip for word in words for x in word for flip in (0, 1))
        options += [
            ((), (letter, *word), side)
            for _, word, side in dict.fromkeys(seeds)
            for letter in letters
            if algebra.size(letter, 1) is (algebra.size(word[0], 0) if word else side)
        ]
    found: Candidates = {}
    for scalars, word, side in dict.fromkeys(options):
        shape = (algebra.size(word[0], 0) if word else side), side
        for monomial in knowledge.rewriter.reduce({algebra.monomial(scalars, word): fmpq(1)})[0]:
            found.setdefault(shape, {})[monomial] = None
    return found


def _search(
    knowledge: MatrixFacts,
    target: dict[Hashable, Any],
    scalars: list[tuple[int, ...]],
    seeds: list[Seed],
    measure: Measure,
    extra: list[dict[Hashable, Any]],
) -> list[Square] | None:
    ring, tried = knowledge.context.ring, []
    for level in range(3):
        candidates = _candidates(knowledge, seeds, level)
        if candidates in tried:
            continue
        tried.append(candidates)
        labels, blocks = [], []
        for shape, monomials in candidates.items():
            basis = sorted(monomials, key=lambda m: len(m[0]) + len(m[1]))[:MOST_BASIS]
            for middle in knowledge.metrics(shape[0]):
                for weight in _weights(knowledge, scalars):
                    labels.append((Square(weight, middle, eye(shape[0])), shape, basis))
                    blocks.append(_block(knowledge, labels[-1][0], basis, shape[1], measure))
        found = decompose(target, [*blocks, *({(0, 0): fact} for fact in extra)], ring.budget)
        if found is not None:
            squares = []
            for index, value, combination in (each for each in found if each.block < len(labels)):
                square, shape, basis = labels[index]
                root = matrix_term(ring, {basis[i]: c for i, c in combination.items()}, shape)
                weight = multiplied([combine(greater(number(value), 0)), square.weight])
                squares.append(Square(weight, square.middle, root))
            return squares
    return None


def _block(
    knowledge: MatrixFacts, square: Square, basis: list[Monomial], side: Term, measure: Measure
) -> dict[tuple[int, int], dict[Hashable, Any]]:
    algebra = knowledge.context.ring.algebra
    middle = algebra.expand(square.weight.difference * square.metric)
    block = {}
    for i, j in combinations_with_replacement(range(len(basis)), 2):
        (left_scalars, left), (right_scalars, right) = basis[i], basis[j]
        terms: Expansion = {}
        for (scalars, word), value in middle.items():
            key = algebra.monomial(
                left_scalars + scalars + right_scalars, transposed(left) + word + right
            )
            terms[key] = terms.get(key, 0) + value
        block[i, j] = measure(terms, side)
    return block
