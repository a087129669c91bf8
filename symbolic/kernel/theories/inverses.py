"""Inverses, pseudo-inverses and rank, in every dimension."""

from ..axioms import Law, axiom, require
from ..terms import Term, equal, make
from .definiteness import semidefinite
from .matrices import eye


def pinv(a: Term) -> Term:
    return make("pseudoinverse", a)


def penrose_equations(a: Term, x: Term) -> list[Term]:
    symmetric = [equal((a * x).T, a * x), equal((x * a).T, x * a)]
    return [equal(a * x * a, a), equal(x * a * x, x), *symmetric]


@axiom("m")
def penrose(a: Term) -> Law:
    """AA⁺A = A, A⁺AA⁺ = A⁺, and AA⁺ and A⁺A are symmetric."""
    return Law([], make("and", *penrose_equations(a, pinv(a))))


@axiom("mm")
def penrose_unique(a: Term, x: Term) -> Law:
    """Only A⁺ meets the four Penrose equations of A."""
    return Law(penrose_equations(a, x), equal(pinv(a), x))


@axiom("m")
def pseudoinverse_transpose(a: Term) -> Law:
    """(Aᵀ)⁺ = (A⁺)ᵀ."""
    return Law([], equal(pinv(a.T), pinv(a).T))


@axiom("m")
def pseudoinverse_by_gram(a: Term) -> Law:
    """A⁺ = (AᵀA)⁺Aᵀ = Aᵀ(AAᵀ)⁺."""
    tall, wide = pinv(a.T * a) * a.T, a.T * pinv(a * a.T)
    return Law([], make("and", equal(pinv(a), tall), equal(pinv(a), wide)))


@axiom("f", converse=True)
def rank_by_gram(predicate: Term) -> Law:
    """A has full row (column) rank exactly when AAᵀ (AᵀA) is invertible."""
    require(predicate.operator in ("full_row_rank", "full_column_rank"))
    (a,) = predicate.arguments
    gram = a * a.T if predicate.operator == "full_row_rank" else a.T * a
    return Law([predicate], make("invertible", gram))


@axiom("f", converse=True)
def definition(predicate: Term) -> Law:
    """Symmetric means A = Aᵀ; orthogonal, AᵀA = I; full row rank, AA⁺ = I; full column rank and
    invertible, A⁺A = I; positive definite, semidefinite and invertible."""
    (a,) = predicate.arguments
    meanings = {
        "symmetric": lambda: equal(a.T, a),
        "orthogonal": lambda: equal(a.T * a, eye(a.rows)),
        "full_row_rank": lambda: equal(a * pinv(a), eye(a.rows)),
        "full_column_rank": lambda: equal(pinv(a) * a, eye(a.columns)),
        "invertible": lambda: equal(pinv(a) * a, eye(a.columns)),
        "positive_definite": lambda: make("and", semidefinite(a), make("invertible", a)),
    }
    require(predicate.operator in meanings)
    return Law([predicate], meanings[predicate.operator]())


@axiom("mm")
def one_sided_inverse(a: Term, b: Term) -> Law:
    """For square matrices, AB = I gives BA = I."""
    require(a.rows is a.columns)
    return Law([equal(a * b, eye(a.rows))], equal(b * a, eye(a.rows)))
