"""Matrices as sums of squares c·RᵀPR, and what follows when such a sum vanishes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ...kernel.normal_form import Word, transposed
from ...kernel.terms import ONE, Term, at_least, equal, greater, product, total, zero_like
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.matrices import eye, trace
from ..base.polynomials import Ring, flat_factors
from ..base.steps import Step, axiom, combine, is_strict, multiplied, weakened
from ..base.values import closed_subterms
from .equations import coefficients

if TYPE_CHECKING:
    from .facts import MatrixFacts


class Square(NamedTuple):
    """c·RᵀPR. `weight` proves the sign of c, and `middle` that P is semidefinite."""

    weight: Step
    middle: Step
    root: Term

    @property
    def metric(self) -> Term:
        return self.middle.formula.arguments[0]

    @property
    def form(self) -> Term:
        return self.root.T * self.metric * self.root

    def times(self, matrix: Term) -> Square:
        return self._replace(root=self.root * matrix)


def plain_square(root: Term) -> Square:
    """RᵀR."""
    return Square(multiplied([]), axiom("identity_semidefinite", root.rows), root)


class Sum(NamedTuple):
    """`link` proves that a matrix equals the sum of the squares."""

    squares: list[Square]
    link: Step


def sum_term(squares: list[Square], empty: Term) -> Term:
    return total((square.weight.difference * square.form for square in squares), empty)


def gram(squares: list[Square]) -> Step:
    terms = [part for s in squares for part in (s.weight.difference, s.metric, s.root)]
    proofs = [step for square in squares for step in (weakened(square.weight), square.middle)]
    return axiom("sum_of_squares", *terms, using=proofs)


def is_semidefinite(decomposition: Sum) -> Step:
    squares, link = decomposition
    matrix = link.formula.arguments[0]
    identity = axiom("identity_semidefinite", matrix.rows)
    whole = gram(squares or [Square(multiplied([]), identity, zero_like(matrix))])
    return axiom("congruence", whole.formula, semidefinite(matrix), using=[whole, link])


def trace_sign(square: Square) -> Step:
    """tr(RᵀPR) ≥ 0."""
    whole = gram([square._replace(weight=multiplied([]))])
    size = square.root.columns
    identity = axiom("identity_semidefinite", size)
    step = axiom("semidefinite_trace", *whole.formula.arguments, eye(size), using=[whole, identity])
    return combine(at_least(trace(square.form), 0), step)


def square_sign(root: Term) -> Step:
    """x² ≥ 0 for a scalar, and tr(RᵀIR) ≥ 0 for a matrix."""
    if not root.shape:
        return axiom("square", root)
    return trace_sign(plain_square(root))


def _symmetrised(knowledge: MatrixFacts, word: Word) -> Word:
    """With each letter that is known to be symmetric untransposed."""
    rules = knowledge.rewriter.rules

    def symmetric(letter: int) -> bool:
        found = rules.get((letter | 1,), ())
        return any(rule.equation.terms.get(((), (letter & ~1,))) == -1 for rule in found)

    return tuple(letter & ~1 if symmetric(letter) else letter for letter in word)


def word_square(knowledge: MatrixFacts, word: Word, size: Term) -> Square | None:
    """The word as RᵀPR, with P the identity or a word that is known to be semidefinite."""
    algebra = knowledge.context.ring.algebra
    ends = (_symmetrised(knowledge, (word[i] ^ 1, word[~i])) for i in range(len(word) // 2))
    most = next((i for i, (left, right) in enumerate(ends) if left != right), len(word) // 2)
    for half in range(most, -1, -1):
        middle, right = word[half : len(word) - half], word[len(word) - half :]
        root = knowledge.word(right, size)
        options = [{algebra.monomial((), each): 1} for each in (middle, transposed(middle))]
        for step in knowledge.metrics(root.rows):
            if algebra.expand(step.formula.arguments[0]) in options:
                return Square(multiplied([]), step, root)
    return None


def commuting_product(knowledge: MatrixFacts, first: Step, second: Step) -> Step | None:
    """PQ is semidefinite, from the proofs that P and Q are, if they commute."""
    (p,), (q,) = first.formula.arguments, second.formula.arguments
    commute = knowledge.rewriter.rewrites(equal(p * q, q * p)) if p.shape == q.shape else None
    return commute and axiom("commuting_semidefinite", p, q, using=[first, second, commute])


def _commuting_square(knowledge: MatrixFacts, word: Word, size: Term) -> Square | None:
    """The word itself as P, if its letters are semidefinite and commute."""
    expand, whole = knowledge.context.ring.algebra.expand, None
    known = knowledge.semidefinite.items()
    for letter in word:
        own = expand(knowledge.word((letter,)))
        step = next((step for matrix, step in known if expand(matrix) == own), None)
        whole = commuting_product(knowledge, whole, step) if whole and step else step
        if not whole:
            return None
    return Square(multiplied([]), whole, eye(size)) if whole else None


def _weight(knowledge: MatrixFacts, scalar: Term) -> Step | None:
    side_condition = knowledge.context.side_condition
    return side_condition(greater(scalar, 0), 1) or side_condition(at_least(scalar, 0), 1)


def typed_root(ring: Ring, term: Term) -> Term | None:
    """R, if the term was typed as tr(RᵀR)."""
    factors = flat_factors(term.arguments[0]) if term.operator == "trace" else []
    for cut in range(1, len(factors)):
        root = product(factors[cut:])
        if root.shape and root.columns is term.arguments[0].rows:
            left, expand = product(factors[:cut]), ring.algebra.expand
            if left.shape == root.T.shape and expand(left) == expand(root.T):
                return root
    return None


def watch_typed_norms(knowledge: MatrixFacts, formula: Term) -> bool:
    """Watch each ‖R‖² with a sum in R, which multiplying out hides. False if there is none."""
    ring = knowledge.context.ring
    traces = (term for term in closed_subterms(formula) if term.operator == "trace")
    roots = [typed_root(ring, term) for term in traces if len(ring.of(term).terms) > 1]
    for root in filter(None, roots):
        watch(knowledge, plain_square(root))
    return any(roots)


def _product_square(knowledge: MatrixFacts, term: Term) -> Square | None:
    """A product as it was typed, such as (I − KH)P(I − KH)ᵀ, without multiplying it out."""
    factors = flat_factors(term)
    matrices = [factor for factor in factors if factor.shape]
    half = len(matrices) // 2
    left = product(matrices[:half], eye(term.rows))
    root = product(matrices[len(matrices) - half :], eye(term.rows))
    if left.shape != root.T.shape or not knowledge.rewriter.rewrites(equal(left, root.T)):
        return None
    middle: Step | None = axiom("identity_semidefinite", root.rows)
    if len(matrices) % 2 and matrices[half].operator != "identity":
        metric = matrices[half]
        inner = evident_squares(knowledge, metric) if metric is not term else None
        middle = is_semidefinite(inner) if inner else None
    weight = middle and _weight(knowledge, product(each for each in factors if not each.shape))
    return Square(weight, middle, root) if weight and middle else None


def evident_squares(knowledge: MatrixFacts, matrix: Term) -> Sum | None:
    """If the matrix is known to be semidefinite, or each of its terms is a square as it stands."""
    context, ring = knowledge.context, knowledge.context.ring
    if matrix.rows is not matrix.columns:
        return None
    expansion = ring.algebra.expand(matrix)
    for terms in (expansion, knowledge.rewriter.reduce(expansion)[0]):
        squares = []
        for word, coefficient in coefficients(terms).items():
            square = word_square(knowledge, word, matrix.rows)
            square = square or _commuting_square(knowledge, word, matrix.rows)
            sign = square and _weight(knowledge, ring.term(coefficient))
            if not square or not sign:
                break
            squares.append(square._replace(weight=sign))
        else:
            if link := knowledge.rewriter.rewrites(
                equal(matrix, sum_term(squares, zero_like(matrix)))
            ):
                return Sum(squares, link)
    summands = matrix.arguments if matrix.operator == "add" else [matrix]
    written = [square for term in summands if (square := _product_square(knowledge, term))]
    if len(written) == len(summands) and (
        link := knowledge.rewriter.rewrites(equal(matrix, sum_term(written, matrix)))
    ):
        return Sum(written, link)
    if known := context.lookup(semidefinite(matrix)):
        whole = [Square(multiplied([]), known, eye(matrix.rows))]
        return Sum(whole, combine(equal(matrix, sum_term(whole, matrix))))
    return None


def common_kernel(decomposition: Sum | None, null: tuple[Term, Step]) -> list[Step]:
    """From MN = 0 with M = Σ c·RᵀPR: (PR)·N = 0, for each square whose c is positive."""
    if not decomposition:
        return []
    (squares, link), (projector, vanishes) = decomposition, null
    moved = [square.times(projector) for square in squares]
    signs = [multiplied([square.weight, trace_sign(square)]) for square in moved]
    found = []
    for index, square in enumerate(moved):
        if is_strict(square.weight):
            weight, size = square.weight.difference, -trace(square.form)
            bound = combine(
                at_least(weight * size, 0),
                *(sign for other, sign in enumerate(signs) if other != index),
                (vanishes, -ONE * projector.T),
                (link, projector.T, projector),
            )
            small = axiom("divide_nonnegative", weight, size, using=[square.weight, bound])
            zero = axiom(
                "square_vanishes", square.metric, square.root, using=[square.middle, small]
            )
            factor = square.metric * squares[index].root
            found.append(combine(equal(factor * projector, zero.formula.arguments[1]), zero))
    return found


def watch(knowledge: MatrixFacts, square: Square) -> None:
    """Note that a square's trace is not negative, and look out for its being zero."""
    if knowledge.once("square", square.metric, square.root):
        knowledge.context.add(trace_sign(square))
        knowledge.squares.append(square)


def find_vanishing(knowledge: MatrixFacts) -> None:
    context = knowledge.context
    for square in list(knowledge.squares):
        is_due = knowledge.once("vanishing", square, context.system.version, len(context.known))
        if is_due and (small := context.side_condition(at_least(-trace(square.form), 0), 1)):
            knowledge.squares.remove(square)
            zero = axiom(
                "square_vanishes", square.metric, square.root, using=[square.middle, small]
            )
            knowledge.equate(zero)
