"""Random statements with norms, blocks, entries, sums and gradients: laws and near misses."""

import sympy as sp
from sympy import BlockMatrix, Determinant, DiagMatrix, KroneckerDelta, OneMatrix, Trace
from sympy import DiagonalOf as Diagonal
from sympy import HadamardProduct as Hadamard
from sympy import KroneckerProduct as Kronecker

import covarify as cv
from covarify import dot, equal, expm, grad, inv, invertible, norm, power, vec
from covarify import positive_definite as definite
from covarify import positive_semidefinite as semidefinite

from .random_matrices import ONE, PROPERTIES, ZERO, A, B, X, Y, c, n, v

i, j, k = sp.symbols("i j k", integer=True)
t, w, half = sp.Symbol("t", real=True), sp.MatrixSymbol("w", n, 1), sp.S.Half
f, psi = cv.function("f"), cv.function("psi", n)
ROWS, COLUMNS, ONES = (i, 0, n - 1), (j, 0, n - 1), OneMatrix(n, 1)
SQUARE = [A, B, A, B, A, B, A.T, A * B, A + B, c * B, X.T * X, v * v.T]
# Each gives a goal and then its hypotheses, for square a and b.
LAWS = [
    lambda a, b: (norm(a + b) <= norm(a) + norm(b),),
    lambda a, b: (dot(a, b) <= norm(a) * norm(b),),
    lambda a, b: (norm(a * v) <= norm(a, 2) * norm(v),),
    lambda a, b: (dot(a, b) <= norm(a, 2) * norm(b, "nuc"),),
    lambda a, b: (equal(norm(a, "nuc"), Trace(a)), semidefinite(a)),
    lambda a, b: (norm(a * v) <= norm(a * v, 1),),
    lambda a, b: (equal(norm(a * v), norm(v)), cv.orthogonal(a)),
    lambda a, b: (equal(power(a, half) * power(a, half), a), semidefinite(a)),
    lambda a, b: (equal(power(a * a, half), a), semidefinite(a)),
    lambda a, b: (equal(power(a, -half) * a * power(a, -half), ONE), definite(a)),
    lambda a, b: (equal(power(a, k) * a, power(a, k + 1)), k >= 0),
    lambda a, b: (equal(expm(a) * expm(b), expm(a + b)), equal(a * b, b * a)),
    lambda a, b: (equal(Determinant(expm(a / 9)), sp.exp(Trace(a) / 9)),),
    lambda a, b: (sp.log(Determinant(a)) <= Trace(a) - n, definite(a)),
    lambda a, b: (equal(vec(a * B * b), Kronecker(b.T, a) * vec(B)),),
    lambda a, b: (equal(Trace(Kronecker(a, b)), Trace(a) * Trace(b)),),
    lambda a, b: (semidefinite(Kronecker(a, b)), semidefinite(a), semidefinite(b)),
    lambda a, b: (semidefinite(Hadamard(a, b)), semidefinite(a), semidefinite(b)),
    lambda a, b: (equal(Determinant(BlockMatrix([[a, b], [ZERO, A]])), Determinant(a * A)),),
    lambda a, b: (semidefinite(BlockMatrix([[a, a], [a, a]])), semidefinite(a)),
    lambda a, b: (equal(DiagMatrix(v) * a * w, Hadamard(v, a * w)),),
    lambda a, b: (equal(Diagonal(a * b.T), Hadamard(a, b) * ONES),),
    lambda a, b: (equal(dot(cv.softmax(a * v), ONES), 1),),
    lambda a, b: (equal(cv.sum(cv.sum(A[i, j] * B[j, i], ROWS), COLUMNS), Trace(A * B)),),
    lambda a, b: (equal(cv.sum(KroneckerDelta(i, k) * v[i, 0], ROWS), v[k, 0]), k >= 0, k < n),
    lambda a, b: (equal(cv.sum(A, (i, 1, k)), k * A), k >= 0),
    lambda a, b: (cv.forall(ROWS, A[i, i] >= 0), semidefinite(A)),
    lambda a, b: (Trace(A) >= 0, cv.forall(ROWS, A[i, i] >= 0)),
    lambda a, b: (equal(grad(dot(v, A * v), v), 2 * A * v), cv.symmetric(A)),
    lambda a, b: (equal(cv.hessian(norm(A * v) ** 2, v), 2 * A.T * A),),
    lambda a, b: (equal(grad(norm(v), v), v / norm(v)), norm(v) > 0),
    lambda a, b: (equal(grad(Trace(A * B * A), A), (A * B + B * A).T),),
    lambda a, b: (equal(grad(Determinant(A), A), Determinant(A) * inv(A).T), invertible(A)),
    lambda a, b: (equal(grad(f(A * v), v), A.T * f.grad(A * v)),),
    lambda a, b: (equal(cv.jacobian(A * psi(B * v), v), A * psi.jacobian(B * v) * B),),
    lambda a, b: (
        equal(cv.jacobian((A * v).applyfunc(sp.exp), v), DiagMatrix((A * v).applyfunc(sp.exp)) * A),
    ),
    lambda a, b: (equal(cv.diff(expm(t * a), t), a * expm(t * a)),),
    lambda a, b: (equal(cv.diff(inv(a + t * b), t, at=0), -inv(a) * b * inv(a)), invertible(a)),
]


def near_miss(random, goal, given):
    match random.randrange(8):
        case 0 | 1 if given:
            given.pop(random.randrange(len(given)))
        case 2 if given:
            given[0] = random.choice(PROPERTIES)(random.choice([A, B]))
        case 3 | 4 if goal.is_Relational:
            change = random.choice([{A: A.T}, {A: B, B: A}, {X: Y}, {A: -A}, {v: w}, {k: k + 1}])
            goal = goal.func(goal.lhs, goal.rhs.xreplace(change), evaluate=False)
        case 5 if isinstance(goal, sp.Ge | sp.Le):
            goal = goal.gts > goal.lts
    return goal, given


def statement(random):
    """A goal and its hypotheses. A draw that SymPy itself decides is made again."""
    while True:
        goal, *given = random.choice(LAWS)(*random.sample(SQUARE, 2))
        goal, given = near_miss(random, goal, given)
        if all(each.free_symbols for each in [goal, *given]):
            return goal, given
