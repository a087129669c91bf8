"""Inverses, pseudo-inverses and rank, in every dimension."""

from flint import fmpq_mat

from ..axioms import Law, axiom, require
from ..derivatives import Slopes, only_the_first
from ..evaluation import Value, is_exact, sign
from ..operators import REFUSED, Operator
from ..terms import Term, equal, everywhere, make, same_square, total
from .definiteness import semidefinite
from .matrices import eye, flipped, matrix_property


def pinv(a: Term) -> Term:
    return make("pseudoinverse", a)


def penrose_equations(a: Term, x: Term) -> list[Term]:
    symmetric = [equal((a * x).T, a * x), equal((x * a).T, x * a)]
    return [equal(a * x * a, a), equal(x * a * x, x), *symmetric]


def _pseudoinverse(matrix: Value) -> Value:
    """With R a basis of the rows of A and T = ARᵀ, A⁺ = Rᵀ(TᵀT)⁻¹Tᵀ."""
    if matrix.nrows() == matrix.ncols() and sign(matrix.det()):
        return matrix.inv() if is_exact(matrix) else matrix.inv(nonstop=True)
    if not is_exact(matrix):
        return None
    echelon, rank = matrix.rref()
    if rank == 0:
        return matrix.transpose()
    basis = fmpq_mat(echelon.tolist()[:rank]).transpose()
    tall = matrix * basis
    return basis * (tall.transpose() * tall).inv() * tall.transpose()


def _is_regular(balls: Value) -> bool | None:
    return True if sign(balls.det()) else None


def _has_full_rank(a: Term) -> Term:
    either = make("or", make("full_column_rank", a), make("full_row_rank", a))
    return make("invertible", a) if a.rows is a.columns else either


def _pseudoinverse_slope(x: Term, slopes: Slopes) -> Term:
    """Golub and Pereyra's formula, for a rank that stays constant."""
    (a,), e = x.arguments, only_the_first(slopes)
    left, right = eye(a.rows) - a * x, eye(a.columns) - x * a
    return total([-(x * e * x), x * x.T * e.T * left, right * e.T * x.T * x])


Operator(
    "inverse",
    signature=("m", "m"),
    shape=same_square,
    domain=lambda a: make("invertible", a),
    smooth=everywhere,
    derivative=lambda term, slopes: -(term * total(filter(None, slopes)) * term),
    value=_pseudoinverse,  # Outside its domain too, where other operators give 0.
    entries=REFUSED,
)
Operator(
    "pseudoinverse",
    signature=("m", "m"),
    shape=flipped,
    domain=everywhere,
    smooth=_has_full_rank,
    derivative=_pseudoinverse_slope,
    value=_pseudoinverse,
    entries=REFUSED,
)
matrix_property("invertible", same_square, lambda a: a.rank() == a.ncols(), _is_regular)
matrix_property(
    "full_row_rank",
    flipped,
    lambda a: a.rank() == a.nrows(),
    lambda a: _is_regular(a * a.transpose()),
)
matrix_property(
    "full_column_rank",
    flipped,
    lambda a: a.rank() == a.ncols(),
    lambda a: _is_regular(a.transpose() * a),
)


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
