"""Determinants, in every dimension."""

from ..axioms import Law, axiom
from ..derivatives import Slopes, only_the_first
from ..operators import REFUSED, Operator
from ..terms import Term, at_least, equal, everywhere, make, same_square, unequal
from .definiteness import semidefinite
from .matrices import eye, trace


def det(a: Term) -> Term:
    return make("determinant", a)


def _slope(term: Term, slopes: Slopes) -> Term:
    return term * trace(make("inverse", *term.arguments) * only_the_first(slopes))


Operator(
    "determinant",
    signature=("m", "s"),
    shape=same_square,
    domain=everywhere,
    smooth=lambda a: make("invertible", a),  # It is smooth everywhere, but Jacobi's formula is not.
    derivative=_slope,
    value=lambda a: a.det(),
    entries=REFUSED,
)


@axiom("mm")
def determinant_product(a: Term, b: Term) -> Law:
    """det(AB) = det A · det B."""
    return Law([], equal(det(a * b), det(a) * det(b)))


@axiom("m")
def determinant_transpose(a: Term) -> Law:
    """det Aᵀ = det A."""
    return Law([], equal(det(a.T), det(a)))


@axiom("sm")
def determinant_scaled(c: Term, a: Term) -> Law:
    """det(cA) = cⁿ·det A, and det I = 1."""
    scaled = equal(det(c * a), c**a.rows * det(a))
    return Law([], make("and", scaled, equal(det(eye(a.rows)), 1)))


@axiom("mm")
def determinant_swap(a: Term, b: Term) -> Law:
    """det(I + AB) = det(I + BA)."""
    return Law([], equal(det(eye(a.rows) + a * b), det(eye(b.rows) + b * a)))


@axiom("m", converse=True)
def determinant_nonzero(a: Term) -> Law:
    """A is invertible exactly when det A ≠ 0."""
    return Law([make("invertible", a)], unequal(det(a), 0))


@axiom("m")
def determinant_semidefinite(p: Term) -> Law:
    """A semidefinite matrix has det P ≥ 0."""
    return Law([semidefinite(p)], at_least(det(p), 0))


@axiom("mm")
def log_determinant_bound(p: Term, q: Term) -> Law:
    """For definite P and Q of size n, log det P + log det Q ≤ tr(PQ) − n."""
    premises = [make("positive_definite", each) for each in (p, q)]
    logs = make("log", det(p)) + make("log", det(q))
    return Law(premises, at_least(trace(p * q) - p.rows, logs))
