"""Determinants, in every dimension."""

from ..axioms import Law, axiom
from ..operators import REFUSED, Operator
from ..terms import Term, at_least, equal, everywhere, make, same_square, unequal
from .definiteness import semidefinite
from .matrices import eye


def det(a: Term) -> Term:
    return make("determinant", a)


Operator(
    "determinant",
    ("m", "s"),
    same_square,
    everywhere,
    everywhere,
    REFUSED,
    lambda a: a.det(),
    REFUSED,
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
