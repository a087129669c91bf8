"""Inner products and norms. Only the spectral norm is primitive."""

from flint import arb, fmpq, fmpq_mat

from ..axioms import Law, axiom
from ..evaluation import Value, is_exact, tidy
from ..operators import REFUSED, Definition, Operator, primitive
from ..scopes import last, series
from ..terms import (
    HALF,
    ZERO,
    Term,
    at_least,
    column_of,
    equal,
    everywhere,
    make,
    number,
    same_shape,
    shapeless,
)
from .definiteness import semidefinite
from .matrices import eye, trace
from .matrix_functions import eigenvalues, root


def spectral(a: Term) -> Term:
    return make("spectral_norm", a)


def nuclear(a: Term) -> Term:
    return trace(root(a.T * a, number(2)))


def _dot(a: Term, b: Term) -> Term:
    same_shape(a, b)
    return trace(a.T * b)


def _one_norm(v: Term) -> Term:
    return series(lambda i: make("abs", make("element", v, i, ZERO)), ZERO, last(column_of(v)[0]))


def _spectral_value(a: Value) -> Value:
    """For balls: that of a nearby exact matrix, give or take the sum of the distances."""
    if not is_exact(a):
        middles = [tidy(each.mid()) for each in a.entries()]
        if not is_exact(*middles):
            return None
        value = _spectral_value(fmpq_mat(a.nrows(), a.ncols(), middles))
        spread = sum((each.rad() for each in a.entries()), arb(0))
        return None if value is None else (value - spread).union(value + spread)
    spectrum = eigenvalues(a.transpose() * a)
    for top in spectrum:
        if all(top is other or top > other for other in spectrum):
            return primitive("power").value(top, fmpq(1, 2))
    return None


Definition("dot", ("mm", "s"), _dot)
Definition("norm", ("m", "s"), lambda a: trace(a.T * a) ** HALF)
Definition("one_norm", ("m", "s"), _one_norm)
Definition("nuclear_norm", ("m", "s"), nuclear)
Operator(
    "spectral_norm", ("m", "s"), shapeless, everywhere, REFUSED, REFUSED, _spectral_value, REFUSED
)


@axiom("m")
def spectral_norm(a: Term) -> Law:
    """‖A‖₂ = ‖Aᵀ‖₂ ≥ 0, and AᵀA ⪯ ‖A‖₂²·I."""
    bound = semidefinite(spectral(a) ** 2 * eye(a.columns) - a.T * a)
    return Law([], make("and", equal(spectral(a.T), spectral(a)), at_least(spectral(a), 0), bound))


@axiom("ms")
def spectral_norm_least(a: Term, c: Term) -> Law:
    """If c ≥ 0 and AᵀA ⪯ c²·I, then ‖A‖₂ ≤ c."""
    premises = [at_least(c, 0), semidefinite(c**2 * eye(a.columns) - a.T * a)]
    return Law(premises, at_least(c, spectral(a)))


@axiom("mm")
def norm_duality(a: Term, b: Term) -> Law:
    """⟨A, B⟩ is at most the spectral norm of A times the nuclear norm of B."""
    return Law([], at_least(spectral(a) * nuclear(b), _dot(a, b)))


@axiom("mm")
def spectral_norm_triangle(a: Term, b: Term) -> Law:
    """‖A + B‖₂ ≤ ‖A‖₂ + ‖B‖₂."""
    return Law([], at_least(spectral(a) + spectral(b), spectral(a + b)))
