"""Random matrix statements in symbolic sizes: laws, laws that lack a hypothesis, near misses."""

import sympy as sp
from sympy import Determinant, Identity, Trace, ZeroMatrix

import covarify as cv
from covarify import inv, invertible, pinv
from covarify import positive_definite as definite
from covarify import positive_semidefinite as semidefinite

m, n = sp.symbols("m n", positive=True, integer=True)
c = sp.Symbol("c", positive=True)
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
X, Y, v = sp.MatrixSymbol("X", m, n), sp.MatrixSymbol("Y", m, n), sp.MatrixSymbol("v", n, 1)
ONE, ZERO = Identity(n), ZeroMatrix(n, n)
SQUARE = [A, B, A, B, A, B, A.T, A * B, A + B, A - ONE, c * B, X.T * X, X.T * Y, v * v.T, pinv(A)]
WIDE = [X, X, X, Y, X + Y, X * A, c * X, pinv(X).T]
PROPERTIES = [cv.symmetric, cv.orthogonal, invertible, definite, semidefinite]
equal = cv.equal
# Each gives a goal and then its hypotheses, for square a and b, and a rectangular x.
LAWS = [
    lambda a, b, x: (equal((a + b) * (a - b), a * a - b * b), equal(a * b, b * a)),
    lambda a, b, x: (equal(inv(a * b), inv(b) * inv(a)), invertible(a), invertible(b)),
    lambda a, b, x: (equal(inv(a) - inv(b), inv(a) * (b - a) * inv(b)), invertible(a * b)),
    lambda a, b, x: (equal(inv(ONE + a * b) * a, a * inv(ONE + b * a)), invertible(ONE + a * b)),
    lambda a, b, x: (equal(inv(x.T * x + c * ONE) * x.T, x.T * inv(x * x.T + c * Identity(m))),),
    lambda a, b, x: (equal(b * a, ONE), equal(a * b, ONE)),
    lambda a, b, x: (equal(x * x.T, Identity(m)), equal(x.T * x, ONE), cv.full_row_rank(x)),
    lambda a, b, x: (equal(x * pinv(x) * x, x),),
    lambda a, b, x: (equal(pinv(x), pinv(x.T * x) * x.T),),
    lambda a, b, x: (equal(pinv(x) * x, ONE), cv.full_column_rank(x)),
    lambda a, b, x: (equal(pinv(x * a), a.T * pinv(x)), cv.orthogonal(a)),
    lambda a, b, x: (equal(pinv(a * b), pinv(b) * pinv(a)), invertible(a), invertible(b)),
    lambda a, b, x: (equal(pinv(a) * a, a * pinv(a)), cv.symmetric(a)),
    lambda a, b, x: (equal(pinv(a), a), equal(a * a, a), cv.symmetric(a)),
    lambda a, b, x: (equal(a, ZERO), equal(a * a, ZERO), cv.symmetric(a)),
    lambda a, b, x: (equal(b, ZERO), equal(x * b, ZeroMatrix(m, n)), cv.full_column_rank(x)),
    lambda a, b, x: (equal(a, ZERO), equal(Trace(a), 0), semidefinite(a)),
    lambda a, b, x: (equal(Trace(a * b * x.T * x), Trace(x * a * b * x.T)),),
    lambda a, b, x: (equal(Trace(a * b), Trace(a.T * b)), cv.symmetric(b)),
    lambda a, b, x: (equal(Trace(x * pinv(x)), n), cv.full_column_rank(x)),
    lambda a, b, x: (equal(Determinant(a * b), Determinant(a) * Determinant(b)),),
    lambda a, b, x: (equal(Determinant(ONE + x.T * Y), Determinant(Identity(m) + Y * x.T)),),
    lambda a, b, x: (equal(Determinant(a) ** 2, 1), cv.orthogonal(a)),
    lambda a, b, x: (Determinant(a) > 0, definite(a)),
    lambda a, b, x: (Trace(a * b) >= 0, semidefinite(a), semidefinite(b)),
    lambda a, b, x: (2 * Trace(a.T * b) <= Trace(a.T * a) + Trace(b.T * b),),
    lambda a, b, x: (Trace(v.T * a * v) > 0, definite(a), sp.Ne(v, ZeroMatrix(n, 1))),
    lambda a, b, x: (semidefinite(x * a * x.T), semidefinite(a)),
    lambda a, b, x: (definite(x * a * x.T), definite(a), cv.full_row_rank(x)),
    lambda a, b, x: (definite(inv(a) + b), definite(a), semidefinite(b)),
    lambda a, b, x: (semidefinite(ONE - pinv(x) * x),),
    lambda a, b, x: (invertible(a + b), definite(a), equal(b.T, -b)),
    lambda a, b, x: (cv.orthogonal(a * b), cv.orthogonal(a), cv.orthogonal(b)),
    lambda a, b, x: (cv.full_column_rank(x * a), cv.full_column_rank(x), invertible(a)),
]


def near_miss(random, goal, given):
    match random.randrange(10):
        case 0 | 1 if given:
            given.pop(random.randrange(len(given)))
        case 2 if given:
            given[0] = random.choice(PROPERTIES)(random.choice([A, B]))
        case 3:
            given.append(random.choice(PROPERTIES)(random.choice(SQUARE)))
        case 4:
            change = random.choice([{A: A.T}, {A: B, B: A}, {X: Y}, {A: -A}, {X: 2 * X}])
            goal = goal.func(goal.args[0].xreplace(change), *goal.args[1:])
        case 5:
            goal = goal.replace(pinv, lambda z: inv(z) if z.rows == z.cols else pinv(z))
            goal = definite(*goal.args) if isinstance(goal, semidefinite) else goal
            goal = goal.gts > goal.lts if isinstance(goal, sp.Ge | sp.Le) else goal
    return goal, given


def statement(random):
    """A goal and its hypotheses. A draw that SymPy itself decides is made again."""
    while True:
        goal, *given = random.choice(LAWS)(*random.sample(SQUARE, 2), random.choice(WIDE))
        if all(each.free_symbols for each in [goal, *given]):
            goal, given = near_miss(random, goal, given)
            if goal.free_symbols:
                return goal, given


def matrix(random, rows, columns):
    """Small entries, and often a structure: random matrices alone meet few hypotheses."""
    entries = random.choice([[0, 0, 1], [-1, 0, 1], [-2, -1, 0, 1, 2, 3]])
    drawn = sp.Matrix(rows, columns, lambda *_: random.choice(entries))
    diagonal = sp.Matrix(rows, columns, lambda i, j: drawn[i, j] * (i == j))
    choices = [drawn, drawn, diagonal, drawn[:, 0] * drawn[0, :], sp.eye(rows, columns)]
    if rows == columns:
        turn = sp.eye(rows).permute(random.sample(range(rows), rows))
        gram = drawn.T * drawn
        choices += [drawn + drawn.T, drawn - drawn.T, gram, gram + sp.eye(rows), turn, -turn]
    return random.choice(choices)


def point(random):
    values = {m: sp.S(random.randint(1, 3)), n: sp.S(random.randint(1, 3))}
    for symbol in (A, B, X, Y, v):
        values[symbol] = matrix(random, *(int(values.get(size, size)) for size in symbol.shape))
    return values | {c: sp.Rational(random.choice([1, 2, 6]), 2)}
