"""Kronecker products, and `vec`, which stacks the columns of a matrix."""

from flint import arb_mat, fmpq_mat

from ..axioms import Law, axiom, require
from ..derivatives import Slopes, linear
from ..entries import Grid
from ..evaluation import MOST_SIZE, Value, is_exact
from ..operators import Operator
from ..terms import ONE, Term, equal, everywhere, make, sized, total
from .definiteness import semidefinite
from .determinants import det
from .inverses import pinv
from .matrices import eye, trace


def kron(a: Term, b: Term) -> Term:
    return make("kronecker", a, b)


def vec(a: Term) -> Term:
    return make("vec", a)


def _products(a: Grid, b: Grid) -> Grid:
    return [[x * y for x in upper for y in lower] for upper in a for lower in b]


def _stacked(a: Grid) -> Grid:
    return [[x] for column in zip(*a, strict=True) for x in column]


def _kronecker_value(a: Value, b: Value) -> Value:
    if max(a.nrows() * b.nrows(), a.ncols() * b.ncols()) > MOST_SIZE:
        return None
    return (fmpq_mat if is_exact(a, b) else arb_mat)(_products(a.tolist(), b.tolist()))


def _kronecker_slope(term: Term, slopes: Slopes) -> Term:
    (a, b), (first, second) = term.arguments, slopes
    return total(filter(None, [first and kron(first, b), second and kron(a, second)]))


Operator(
    "kronecker",
    signature=("mm", "m"),
    shape=lambda a, b: sized(a.rows * b.rows, a.columns * b.columns),
    domain=everywhere,
    smooth=everywhere,
    derivative=_kronecker_slope,
    value=_kronecker_value,
    entries=lambda term, a, b: _products(a, b),
)
Operator(
    "vec",
    signature=("m", "m"),
    shape=lambda a: sized(a.rows * a.columns, ONE),
    domain=everywhere,
    smooth=everywhere,
    derivative=linear,
    value=lambda a: type(a)(_stacked(a.tolist())),
    entries=lambda term, a: _stacked(a),
)


def _combination(terms: tuple[Term, ...]) -> list[tuple[Term, Term]]:
    return list(zip(terms[::2], terms[1::2], strict=True))


@axiom("m(sm)+")
def kronecker_linear(b: Term, *terms: Term) -> Law:
    """A ⊗ B is linear in A, and in B."""
    pairs = _combination(terms)
    whole = total(c * a for c, a in pairs)
    left = equal(kron(whole, b), total(c * kron(a, b) for c, a in pairs))
    return Law(
        [], make("and", left, equal(kron(b, whole), total(c * kron(b, a) for c, a in pairs)))
    )


@axiom("mmmm")
def kronecker_product(a: Term, b: Term, c: Term, d: Term) -> Law:
    """(A ⊗ B)(C ⊗ D) = AC ⊗ BD."""
    return Law([], equal(kron(a, b) * kron(c, d), kron(a * c, b * d)))


@axiom("mm")
def kronecker_transpose(a: Term, b: Term) -> Law:
    """(A ⊗ B)ᵀ = Aᵀ ⊗ Bᵀ."""
    return Law([], equal(kron(a, b).T, kron(a.T, b.T)))


@axiom("mmm")
def kronecker_associative(a: Term, b: Term, c: Term) -> Law:
    """(A ⊗ B) ⊗ C = A ⊗ (B ⊗ C)."""
    return Law([], equal(kron(kron(a, b), c), kron(a, kron(b, c))))


@axiom("ss")
def kronecker_identity(m: Term, n: Term) -> Law:
    """I ⊗ I = I."""
    return Law([], equal(kron(eye(m), eye(n)), eye(m * n)))


@axiom("m")
def kronecker_unit(a: Term) -> Law:
    """With the 1×1 identity, I ⊗ A = A ⊗ I = A."""
    return Law([], make("and", equal(kron(eye(ONE), a), a), equal(kron(a, eye(ONE)), a)))


@axiom("mm")
def kronecker_trace(a: Term, b: Term) -> Law:
    """tr(A ⊗ B) = tr A · tr B."""
    return Law([], equal(trace(kron(a, b)), trace(a) * trace(b)))


@axiom("mm")
def kronecker_determinant(a: Term, b: Term) -> Law:
    """For A of size m and B of size n, det(A ⊗ B) = (det A)ⁿ·(det B)ᵐ."""
    return Law([], equal(det(kron(a, b)), det(a) ** b.rows * det(b) ** a.rows))


@axiom("mm")
def kronecker_pseudoinverse(a: Term, b: Term) -> Law:
    """(A ⊗ B)⁺ = A⁺ ⊗ B⁺."""
    return Law([], equal(pinv(kron(a, b)), kron(pinv(a), pinv(b))))


@axiom("mm")
def kronecker_semidefinite(p: Term, q: Term) -> Law:
    """For semidefinite P and Q, P ⊗ Q is semidefinite."""
    return Law([semidefinite(p), semidefinite(q)], semidefinite(kron(p, q)))


@axiom("(sm)+")
def vec_linear(*terms: Term) -> Law:
    """vec is linear."""
    pairs = _combination(terms)
    return Law([], equal(vec(total(c * a for c, a in pairs)), total(c * vec(a) for c, a in pairs)))


@axiom("mmm")
def vec_product(a: Term, x: Term, b: Term) -> Law:
    """vec(AXB) = (Bᵀ ⊗ A)·vec X."""
    return Law([], equal(kron(b.T, a) * vec(x), vec(a * x * b)))


@axiom("mm")
def vec_inner_product(a: Term, b: Term) -> Law:
    """(vec A)ᵀ·vec B = tr(AᵀB)."""
    require(a.shape == b.shape)
    return Law([], equal(trace(vec(a).T * vec(b)), trace(a.T * b)))


@axiom("m")
def vec_column(v: Term) -> Law:
    """A column is its own vec."""
    require(v.columns is ONE)
    return Law([], equal(vec(v), v))
