"""What SymPy makes of structured matrices, read back, against the same steps on explicit ones."""

from random import Random

import pytest
import sympy as sp
from flint import arb, ctx, fmpq, fmpq_mat

import covarify as cv
from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.statements.to_sympy import to_sympy

from ...oracle.sampling import EFFORT

m, n = sp.symbols("m n", integer=True, positive=True)
i, j, k = sp.symbols("i j k", integer=True)
t, u = sp.symbols("t u", real=True)
POINT = {m: 2, n: 3, i: 1, j: 0, t: sp.Rational(2, 3)}


def size(symbolic):
    return int(sp.sympify(symbolic).subs(POINT))


class Draw:
    """Each method gives an expression, built as a user would, and its value by SymPy's `Matrix`."""

    def __init__(self, seed):
        self.random, self.values = Random(seed), dict(POINT)

    def symbol(self, rows, columns):
        symbol = sp.MatrixSymbol(f"X{len(self.values)}", rows, columns)
        entries = [self.random.randint(-3, 3) for _ in range(size(rows * columns))]
        self.values[symbol] = sp.Matrix(size(rows), size(columns), entries)
        return symbol, self.values[symbol]

    def matrix(self, rows, columns, depth):
        if depth == 0:
            if self.random.random() < 0.1:
                return sp.OneMatrix(rows, columns), sp.ones(size(rows), size(columns))
            return self.symbol(rows, columns)
        ways = [self.entrywise, self.entrywise, self.product, self.transposed, self.blocks]
        ways += [self.square] if rows == columns else []
        ways += [self.column] if columns == 1 else []
        return self.random.choice(ways)(rows, columns, depth - 1)

    def entrywise(self, rows, columns, depth):
        (A, a), (B, b) = (self.matrix(rows, columns, depth) for _ in "AB")
        c, value = self.scalar(depth)
        return self.random.choice(
            [
                lambda: (A - c * B, a - value * b),
                lambda: (sp.HadamardProduct(A, B), a.multiply_elementwise(b)),
                lambda: (sp.HadamardPower(A, 2), a.multiply_elementwise(a)),
                lambda: (A.applyfunc(lambda x: sp.sin(x) * t), a.applyfunc(sp.sin) * POINT[t]),
                lambda: (cv.sum(k * A, (k, j, n)), 6 * a),
                lambda: (cv.sum(A, (k, n, j)) + B, b),
                lambda: (cv.diff(u**2 * A + u * B, u, at=c), 2 * value * a + b),
                lambda: self.gradient(A, a),
            ][: 3 if (rows, columns) == (1, 1) else None]
        )()

    def gradient(self, A, a):
        X, x = self.symbol(*A.shape)
        return cv.grad(cv.dot(A, X) + cv.norm(X) ** 2, X), a + 2 * x

    def product(self, rows, columns, depth):
        inner = self.random.choice([m, n, m + n, m * n])
        (A, a), (B, b) = self.matrix(rows, inner, depth), self.matrix(inner, columns, depth)
        return A * B, a * b

    def transposed(self, rows, columns, depth):
        A, a = self.matrix(columns, rows, depth)
        return A.T, a.T

    def blocks(self, rows, columns, depth):
        if m * n in (rows, columns):
            shapes = zip(*((m, n) if x == m * n else (x, 1) for x in (rows, columns)), strict=True)
            (A, a), (B, b) = (self.matrix(*shape, depth) for shape in shapes)
            return sp.KroneckerProduct(A, B), sp.kronecker_product(a, b)
        heights, widths = sp.Add.make_args(rows), sp.Add.make_args(columns)
        grid = [[self.matrix(height, width, depth) for width in widths] for height in heights]
        if len(heights) == len(widths) == 2 and self.random.random() < 0.3:
            (A, a), (B, b) = grid[0][0], grid[1][1]
            return sp.BlockDiagMatrix(A, B), sp.diag(a, b)
        whole = sp.Matrix.vstack(*(sp.Matrix.hstack(*(x for _, x in row)) for row in grid))
        return sp.BlockMatrix([[X for X, _ in row] for row in grid]), whole

    def square(self, rows, columns, depth):
        (A, a), (V, v) = self.matrix(rows, rows, depth), self.matrix(rows, 1, depth)
        X, x = self.symbol(rows, 1)
        return self.random.choice(
            [
                lambda: (sp.DiagMatrix(V), sp.diag(*v)),
                lambda: (sp.DiagMatrix(V.T), sp.diag(*v)),
                lambda: (sp.DiagonalMatrix(A), sp.diag(*a.diagonal())),
                lambda: (cv.power(A, m), a**2),
                lambda: (X * X.T + sp.Identity(rows), x * x.T + sp.eye(size(rows))),
                lambda: (cv.jacobian(A * X, X), a),
                lambda: (cv.hessian(cv.dot(X, A * X), X), a + a.T),
            ]
        )()

    def column(self, rows, columns, depth):
        if rows == m * n:
            A, a = self.matrix(m, n, depth)
            return cv.vec(A), a.vec()
        (A, a), (V, v) = self.matrix(rows, rows, depth), self.symbol(rows, 1)
        weights = v.applyfunc(sp.exp).n(40)
        return self.random.choice(
            [(sp.DiagonalOf(A), a.diagonal().T), (cv.softmax(V), weights / sum(weights))]
        )

    def scalar(self, depth):
        if depth == 0:
            return self.random.choice([(t, POINT[t]), (sp.KroneckerDelta(i, j + 1), 1)])
        rows, columns = (self.random.choice([m, n, m + n]) for _ in "rc")
        (A, a), (V, v) = self.matrix(rows, columns, depth - 1), self.matrix(rows, 1, depth - 1)
        return self.random.choice(
            [
                lambda: (A[i, j], a[1, 0]),
                lambda: (A[0, 1], a[0, 1]),
                lambda: (sp.Trace(A * A.T), (a * a.T).trace()),
                lambda: (cv.norm(A), a.norm()),
                lambda: (cv.norm(V, 1) + cv.norm(V.T, 2), v.norm(1) + v.norm()),
                lambda: (sp.Sum(V[k, 0], (k, i, rows - 1)), sum(v[1:])),
            ]
        )()


def by_the_kernel(expression, point):
    """The entries of the value, or None where it is not known to be defined."""
    reader = Reader()
    read = meaning(reader.read(expression))
    values = {
        reader.read(symbol): fmpq_mat(*x.shape, [*map(int, x)])
        if symbol.is_Matrix
        else fmpq(str(x))
        for symbol, x in point.items()
    }
    with ctx.workprec(200):
        value = evaluate(read.value, dict(values))
        if value is None or not evaluate(read.defined, dict(values)):
            return None
        return [float(arb(x)) for x in (value.entries() if read.value.shape else [value])]


def has_a_remainder(expression):
    """SymPy takes an entry of a Kronecker product with `Mod`, of which nothing is assumed."""
    return expression.has(sp.Mod)


@pytest.mark.parametrize("batch", range(3 * EFFORT))
def test_a_structured_matrix_keeps_its_value_through_sympy_the_reader_and_back(batch):
    compared = 0
    for seed in range(20 * batch, 20 * batch + 20):
        draw = Draw(seed)
        rows, columns = (draw.random.choice([m, n, m + n, m * n, sp.S.One]) for _ in "rc")
        columns = rows if seed % 3 == 0 else columns
        expression, value = draw.matrix(rows, columns, 2) if seed % 4 else draw.scalar(3)
        if has_a_remainder(expression):
            continue
        expected = [float(x) for x in (value if expression.is_Matrix else [value])]
        reader = Reader()
        term = reader.read(expression)
        written = [to_sympy(x, reader.symbols.originals) for x in (term, meaning(term).value)]
        for each in (expression, *written):
            if (found := by_the_kernel(each, draw.values)) is not None:
                assert found == pytest.approx(expected, abs=1e-9), (seed, each)
                compared += 1
    assert compared > 45


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda A: cv.norm(A, 2), lambda a: a.norm(2)),
        (lambda A: cv.norm(A, "nuc"), lambda a: sum(a.singular_values())),
        (cv.expm, lambda a: a.exp()),
        (lambda A: cv.power(A, -i), lambda a: a.inv()),
        (lambda A: A**i, lambda a: a),
        (lambda A: (A.T * A) ** sp.Rational(-1, 2), lambda a: (a.T * a) ** sp.Rational(-1, 2)),
        (lambda A: sp.Derivative(sp.Determinant(A), A), lambda a: a.adjugate().T),
        (lambda A: sp.Derivative(t**2 * A, t, 2), lambda a: 2 * a),
        (lambda A: sp.Sum(k * A, (k, j, n)), lambda a: 6 * a),
        (lambda A: sp.Identity(m)[i, j + 1], lambda a: 1),
        (lambda A: sp.FunctionMatrix(m, m, sp.Lambda((i, j), A[j, i])), lambda a: a.T),
        (
            lambda A: sp.KroneckerProduct(A, A.T, A),
            lambda a: sp.kronecker_product(a, a.T, a),
        ),
    ],
)
def test_a_function_of_a_matrix_has_sympys_value(build, expected):
    A, a = sp.MatrixSymbol("A", m, m), sp.Matrix([[3, 1], [0, 2]])
    values = [complex(x).real for x in sp.Matrix([expected(a)]).n()]
    assert by_the_kernel(build(A), POINT | {A: a}) == pytest.approx(values)


@pytest.mark.parametrize(("high", "value"), [(3, [5]), (2, [2]), (1, [0]), (0, None), (-2, None)])
def test_sympys_sum_is_undefined_where_it_differs_from_ours(high, value):
    assert by_the_kernel(sp.Sum(k, (k, 2, i)), {i: high}) == value
    assert by_the_kernel(sp.Sum(k * sp.Identity(1), (k, 2, i)), {i: high}) == value
    assert by_the_kernel(cv.sum(k, (k, 2, i)), {i: high}) == (value or [0])
