"""Roots, whole powers and exponentials of a matrix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...kernel.meaning import domain
from ...kernel.normal_form import Word, transposed
from ...kernel.scopes import table
from ...kernel.terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    conjuncts,
    equal,
    make,
    number,
    product,
    whole_number,
)
from ...kernel.theories.blocks import bands
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.determinants import det
from ...kernel.theories.inverses import penrose_equations, pinv
from ...kernel.theories.kronecker import kron
from ...kernel.theories.matrices import eye
from ...kernel.theories.matrix_functions import FUNCTIONS_OF_A_MATRIX, expm, root, whole_power
from ...kernel.theories.tables import diagonal_matrix, element
from ..base.steps import Step, all_proved, axiom, chained, combine, parts
from ..matrix import definiteness, exponentials, inverses
from ..matrix.completion import Rewriter
from ..matrix.definiteness import Sum, plain_square, sum_term
from ..matrix.equations import coefficients
from .arguments import congruent, link_to_others, only_letter, reduced
from .tables import diagonal_of, enrich

if TYPE_CHECKING:
    from ..context import Context

MOST_LETTERS = 8


def law(rewriter: Rewriter, part: Word) -> Step | None:
    """Exponentials join where their arguments commute."""
    first, *rest = (rewriter.ring.atoms[letter >> 1] for letter in part)
    if any(letter.operator != "expm" for letter in (first, *rest)):
        return None
    (a,) = first.arguments
    if rest:
        (b,) = rest[0].arguments
        commute = None if part[0] & 1 or part[1] & 1 else rewriter.rewrites(equal(a * b, b * a))
        return commute and axiom("exponential_sum", a, b, using=[commute])
    if part[0] & 1:
        return axiom("function_transpose", first)
    normal, expand = reduced(rewriter, a), rewriter.ring.algebra.expand
    if expand(normal) != expand(a) and (same := rewriter.rewrites(equal(a, normal))):
        return axiom("congruence", first, expm(normal), using=[same])
    if any(word for _, word in expand(a)):
        return None
    scale = rewriter.ring.term(coefficients(expand(a))[()]) if expand(a) else ZERO
    step = axiom("exponential_scalar", scale, a.rows)
    one = [] if expand(a) else [(axiom("exp_sum"), eye(a.rows))]
    return combine(
        equal(first, step.formula.arguments[1] if expand(a) else eye(a.rows)), step, *one
    )


def _proved_semidefinite(context: Context, matrix: Term) -> Step | None:
    if step := context.lookup(semidefinite(matrix)):
        return step
    squares = definiteness.evident_squares(context.matrices, matrix)
    return definiteness.is_semidefinite(squares) if squares else None


def _defined(context: Context, *values: Term) -> list[Step] | None:
    def prove(need: Term) -> Step | None:
        if need.operator == "positive_semidefinite":
            return _proved_semidefinite(context, *need.arguments)
        return context.side_condition(need, 1)

    return all_proved(prove, (part for value in values for part in conjuncts(domain(value))))


def add_facts(context: Context, letter: Term) -> None:
    knowledge, a = context.matrices, letter.arguments[0]
    if ("defined", letter) in knowledge.done or (using := _defined(context, letter)) is None:
        return
    knowledge.once("defined", letter)
    if letter.operator == "matrix_root":
        if not any(take_root(context, letter, each) for each in _roots(context, letter)):
            context.add(law := axiom("matrix_root", *letter.arguments, using=using))
            _add_rank(context, letter, parts(law)[1])
    elif letter.operator == "whole_power":
        exponent = context.ring.of(letter.arguments[1])
        if not exponent.degrees and exponent.constant >= 0:
            knowledge.replace_letter(axiom("whole_power_literal", a, number(exponent.constant)))
        elif knowledge.rewriter.rewrites(equal(a.T, a)):
            _add_transpose(context, letter, letter)
    else:
        _add_slope(context, letter)
        if knowledge.rewriter.rewrites(equal(a.T, a)):
            half = plain_square(expm(HALF * a))
            if link := knowledge.rewriter.rewrites(equal(letter, sum_term([half], letter))):
                knowledge.semidefinite[letter] = definiteness.is_semidefinite(Sum([half], link))


def _add_rank(context: Context, letter: Term, power: Step) -> None:
    """If Sᵠ = A is invertible, then A⁻¹Sᵠ⁻¹ is a left inverse of S."""
    knowledge, (a, degree) = context.matrices, letter.arguments
    goal, squares = make("invertible", a), definiteness.evident_squares(knowledge, a)
    inverses.find_rank(knowledge, a, inverses.QUICK_PAIRS, squares)
    if known := context.lookup(goal):
        left, unit = pinv(a) * letter ** number(degree.data - 1), eye(a.rows)
        undoes = combine(
            equal(left * letter, unit), axiom("definition", goal, using=[known]), (power, pinv(a))
        )
        context.add(inverses.from_left_inverse(letter, undoes))


def _add_transpose(context: Context, letter: Term, other: Term) -> None:
    law = axiom("function_transpose", letter, using=_defined(context, letter) or ())
    if same := congruent(context, law.formula.arguments[1], other):
        context.add(chained(letter.T, other, law, same))


def _roots(context: Context, letter: Term) -> Iterator[Term]:
    """Guesses at a root, from the form of its argument."""
    knowledge, ring, (a, degree) = context.matrices, context.ring, letter.arguments
    normal = coefficients(knowledge.rewriter.reduce(ring.algebra.expand(a))[0])
    if len(normal) != 1:
        return
    ((word, weight),), power = normal.items(), number(1 / degree.data)
    scale = [] if ring.term(weight) is ONE else [ring.term(weight) ** power]
    for cut in range(len(word) // 2 + 1):
        outer, middle = word[len(word) - cut :], word[cut : len(word) - cut]
        if transposed(outer) != word[:cut]:
            break
        right = knowledge.word(outer, a.rows)
        if not knowledge.rewriter.rewrites(equal(right * right.T, eye(right.rows))):
            continue
        inner = knowledge.word(middle, right.rows)
        repeated = middle[: len(middle) // int(degree.data)]
        options = (
            [knowledge.word(repeated, right.rows)] if repeated * int(degree.data) == middle else []
        )
        if inner.operator == "kronecker" and all(x.rows is x.columns for x in inner.arguments):
            options.append(kron(*(root(each, degree) for each in inner.arguments)))
        elif inner.operator in ("inverse", "pseudoinverse"):
            options.append(pinv(root(inner.arguments[0], degree)))
        elif column := diagonal_of(context, inner):
            roots = table(lambda i, j, v=column: element(v, i, j) ** power, inner.rows, ONE)  # type: ignore[misc]
            options.append(context.structured.links.tidy(diagonal_matrix(roots)))
        if (scale or cut) and middle:
            options.append(root(inner, degree))
        yield from (product([*scale, right.T, option, right]) for option in options)


def take_root(context: Context, letter: Term, guess: Term) -> bool:
    """If the guess is semidefinite and has the right power, it takes the root's place."""
    knowledge, (a, degree) = context.matrices, letter.arguments
    knowledge.introduce(guess)
    context.settle()
    enrich(context)
    power = knowledge.rewritten(equal(guess**degree, a))
    if not power or not (positive := _proved_semidefinite(context, guess)):
        return False
    step = axiom("matrix_root_unique", a, degree, guess, using=[positive, power])
    knowledge.replace_letter(step)
    return True


def _add_slope(context: Context, letter: Term) -> None:
    """The exponential of [[A, E], [0, A]] is how the kernel writes a derivative."""
    knowledge, (whole,) = context.matrices, letter.arguments
    for band in context.structured.met("band"):
        sizes = band.arguments[1:]
        if band.rows is whole.rows and sizes == (band.columns,) * 2 and band.arguments[0] is ZERO:
            first, second = bands(sizes)
            a, e = (reduced(knowledge.rewriter, first.T * whole * x) for x in (first, second))
            if commute := knowledge.rewritten(equal(a * e, e * a)):
                law = axiom("exponential_commuting_slope", a, e, using=[commute])
                knowledge.introduce(expm(a))
                context.add(law)


def refresh(context: Context) -> None:
    knowledge = context.matrices
    for operator in FUNCTIONS_OF_A_MATRIX:
        letters = context.structured.met(operator)[:MOST_LETTERS]
        for letter in letters:
            if knowledge.once("function", letter, len(context.known), knowledge.rewriter.version):
                add_facts(context, letter)
                link_to_others(context, letter)
                for other in letters if ("defined", letter) in knowledge.done else ():
                    _relate(context, letter, other)
    for matrix in knowledge.inverses[:] if context.structured.met("expm") else ():
        _divide_inverse(context, matrix)


def _divide_inverse(context: Context, matrix: Term) -> None:
    """M⁻¹M = I = MM⁻¹ times exp(−A), for a term exp(A) of M. Completion sees no such overlap."""
    knowledge, goal = context.matrices, make("invertible", matrix)
    known = context.lookup(goal) if matrix.rows is matrix.columns else None
    if not known or not knowledge.once("divided", matrix):
        return
    left = axiom("definition", goal, using=[known])
    right = axiom("one_sided_inverse", pinv(matrix), matrix, using=[left])
    for exponent in exponentials.exponents(knowledge, matrix):
        knowledge.introduce(back := expm(-exponent))
        knowledge.equate(combine(equal(pinv(matrix) * matrix * back, back), (left, ONE, back)))
        knowledge.equate(combine(equal(back * matrix * pinv(matrix), back), (right, back)))


def _relate(context: Context, letter: Term, other: Term) -> None:
    knowledge, ring = context.matrices, context.ring
    if ("defined", other) not in knowledge.done:
        return
    a, b = letter.arguments[0], other.arguments[0]
    if [*map(ring.of, letter.arguments[1:])] == [*map(ring.of, other.arguments[1:])]:
        if letter.operator == "whole_power" and a.shape == b.shape:
            _add_transpose(context, letter, other)
        stated = [x for x in knowledge.met if x.operator == "matrix_variable"][:MOST_LETTERS]
        for x in dict.fromkeys([a, *stated, *(each.T for each in stated)]):
            if x.shape != (a.rows, b.rows) or ("intertwines", letter, other, x) in knowledge.done:
                continue
            if swap := knowledge.rewriter.rewrites(equal(a * x, x * b)):
                knowledge.once("intertwines", letter, other, x)
                using = [swap, *(_defined(context, letter, other) or ())]
                knowledge.equate(axiom("function_intertwines", letter, x, b, using=using))
    elif letter.operator == "whole_power" and ring.algebra.expand(a) == ring.algebra.expand(b):
        # The higher power is the lower one times the rest.
        rest = whole_power(a, ring.term(ring.of(letter.arguments[1] - other.arguments[1])))
        is_known = any(ring.algebra.expand(rest) == ring.algebra.expand(x) for x in knowledge.met)
        is_step = (whole_number(rest.arguments[1]) or 0) > 0
        whole = _defined(context, other, rest) if is_known or is_step else None
        if whole is not None and knowledge.once("higher", letter):
            law = axiom("whole_power_sum", a, other.arguments[1], rest.arguments[1], using=whole)
            knowledge.replace_letter(combine(equal(letter, other * rest), (law, -ONE)))


def determinant_laws(context: Context, matrix: Term) -> list[Step]:
    rewriter = context.matrices.rewriter
    if letter := only_letter(rewriter, matrix, "expm"):
        return [axiom("exponential_determinant", *letter.arguments)]
    if (letter := only_letter(rewriter, matrix, "whole_power")) and (
        using := _defined(context, letter)
    ):
        return [axiom("whole_power_determinant", *letter.arguments, using=using)]
    if letter := only_letter(rewriter, matrix, "matrix_root"):
        context.introduce(det(letter ** letter.arguments[1]))
    return []


def take_inverse(context: Context, matrix: Term, guess: Term) -> bool:
    """If the guess meets the Penrose equations, it takes the pseudo-inverse's place."""
    context.matrices.introduce(guess)
    if not (proofs := all_proved(context.matrices.rewritten, penrose_equations(matrix, guess))):
        return False
    context.matrices.replace_letter(axiom("penrose_unique", matrix, guess, using=proofs))
    return True


def invert(context: Context, matrix: Term) -> None:
    if letter := only_letter(context.matrices.rewriter, matrix, "expm"):
        take_inverse(context, matrix, expm(-letter.arguments[0]))
