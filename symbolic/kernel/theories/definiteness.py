"""Semidefinite matrices, in every dimension."""

from ..axioms import Law, axiom
from ..evaluation import Value, sign
from ..terms import Term, at_least, equal, make, same_square, total, zero_like
from .matrices import eye, matrix_property, trace, unless_apart


def semidefinite(a: Term) -> Term:
    return make("positive_semidefinite", a)


def _is_semidefinite(a: Value) -> bool:
    """The roots of det(xI + A) are real, so none is positive just if no coefficient is negative."""
    return a == a.transpose() and all(each >= 0 for each in (-a).charpoly().coeffs())


def _may_be_semidefinite(a: Value) -> bool | None:
    negative = any(sign(each) == -1 for each in (-a).charpoly().coeffs())
    return False if negative else unless_apart(a, a.transpose())


matrix_property("positive_semidefinite", same_square, _is_semidefinite, _may_be_semidefinite)
matrix_property(
    "positive_definite",
    same_square,
    lambda a: _is_semidefinite(a) and a.det() != 0,
    _may_be_semidefinite,
)


@axiom("s")
def identity_semidefinite(size: Term) -> Law:
    """I is positive semidefinite."""
    return Law([], semidefinite(eye(size)))


@axiom("m")
def semidefinite_symmetric(p: Term) -> Law:
    """A positive semidefinite matrix is symmetric."""
    return Law([semidefinite(p)], equal(p.T, p))


@axiom("(smm)+")
def sum_of_squares(*terms: Term) -> Law:
    """For cᵢ ≥ 0 and semidefinite Pᵢ, the sum of cᵢRᵢᵀPᵢRᵢ is semidefinite."""
    triples = list(zip(terms[::3], terms[1::3], terms[2::3], strict=True))
    premises = [fact for c, p, _ in triples for fact in (at_least(c, 0), semidefinite(p))]
    return Law(premises, semidefinite(total(c * r.T * p * r for c, p, r in triples)))


@axiom("mm")
def semidefinite_trace(p: Term, q: Term) -> Law:
    """For semidefinite P and Q, tr(PQ) ≥ 0."""
    return Law([semidefinite(p), semidefinite(q)], at_least(trace(p * q), 0))


@axiom("mm")
def square_vanishes(p: Term, r: Term) -> Law:
    """For a semidefinite P, tr(RᵀPR) ≤ 0 gives PR = 0."""
    premises = [semidefinite(p), at_least(-trace(r.T * p * r), 0)]
    return Law(premises, equal(p * r, zero_like(p * r)))


@axiom("mm")
def product_vanishes(p: Term, q: Term) -> Law:
    """For semidefinite P and Q, tr(PQ) ≤ 0 gives PQ = 0."""
    premises = [semidefinite(p), semidefinite(q), at_least(-trace(p * q), 0)]
    return Law(premises, equal(p * q, zero_like(p)))


@axiom("mm")
def trace_bound(p: Term, q: Term) -> Law:
    """For semidefinite P and Q, tr(PQ) ≤ tr P · tr Q."""
    return Law([semidefinite(p), semidefinite(q)], at_least(trace(p) * trace(q), trace(p * q)))


@axiom("mmm")
def cauchy_schwarz(p: Term, x: Term, y: Term) -> Law:
    """For a semidefinite P, tr(XᵀPY)² ≤ tr(XᵀPX)·tr(YᵀPY)."""
    bound = trace(x.T * p * x) * trace(y.T * p * y)
    return Law([semidefinite(p)], at_least(bound, trace(x.T * p * y) ** 2))


@axiom("m")
def below_its_trace(p: Term) -> Law:
    """For a semidefinite P, tr(P)·I − P is semidefinite."""
    return Law([semidefinite(p)], semidefinite(trace(p) * eye(p.rows) - p))


@axiom("mm")
def commuting_semidefinite(p: Term, q: Term) -> Law:
    """For semidefinite P and Q with PQ = QP, PQ is semidefinite."""
    return Law([semidefinite(p), semidefinite(q), equal(p * q, q * p)], semidefinite(p * q))
