"""The reader against SymPy's own meaning, on random expressions at explicit values."""

from random import Random

import pytest
import sympy as sp
from flint import arb, ctx, fmpq, fmpq_mat
from sympy.matrices.expressions.matexpr import MatrixElement

import covarify as cv
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.meaning import meaning, slot, with_functions
from covarify.symbolic.statements.from_sympy import Reader

from ...oracle.sampling import EFFORT, FUNCTIONS

x, y = sp.symbols("x y", real=True)
A, B = sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)
CELLS = {each: sp.ImmutableMatrix(2, 2, sp.symbols(f"{each}:4", real=True)) for each in (A, B)}
f = sp.Function("f")
UNARY = [getattr(sp, n) for n in FUNCTIONS if hasattr(sp, n)]
UNARY += [sp.Abs, sp.re, sp.im, sp.conjugate]
NUMBERS = [sp.Rational(text) for text in ("1", "-1", "2", "3", "1/2", "-2/3", "5/7")]
RAW = {"evaluate": False}


def scalar(random, depth):
    if depth == 0:
        entry = random.choice([A, A, B])[random.randrange(2), random.randrange(2)]
        return random.choice([x, x, y, y, entry, random.choice(NUMBERS), sp.pi, sp.Float(0.25)])
    a, b = (scalar(random, random.randint(depth // 2, depth - 1)) for _ in "ab")
    target = random.choice([x, x, y, A[0, 0], A[0, 1]])
    return random.choice(
        [
            lambda: sp.Add(a, b, **RAW),
            lambda: sp.Mul(a, b, **RAW),
            lambda: sp.Pow(a, random.choice([*NUMBERS, y]), **RAW),
            lambda: random.choice(UNARY)(a, **RAW),
            lambda: random.choice(UNARY)(a, **RAW),
            lambda: sp.log(a, 3, **RAW),
            lambda: random.choice([sp.Max, sp.Min])(a, b, **RAW),
            lambda: sp.Heaviside(a, random.choice([0, 1, sp.S.Half]), **RAW),
            lambda: sp.Piecewise((a, claim(random, 0)), (b, True), **RAW),
            lambda: sp.UnevaluatedExpr(a),
            lambda: f(a),
            lambda: sp.Derivative(a, (target, random.choice([1, 1, 2]))),
            lambda: sp.Derivative(sp.Mul(a, sp.Trace(matrix(random, 1)), **RAW), target),
            lambda: sp.Subs(a, x, b),
            lambda: sp.Subs(a, (x, y), (random.choice(NUMBERS), b)),
            lambda: random.choice([sp.Trace, sp.Determinant])(matrix(random, depth - 1)),
            lambda: MatrixElement(matrix(random, depth - 1), 0, 1),
        ]
    )()


def matrix(random, depth):
    if depth == 0:
        written = sp.ImmutableMatrix([[x, 1], [y, x * y]])
        return random.choice([A, A, A, B, written, sp.Identity(2), sp.ZeroMatrix(2, 2)])
    a, b = matrix(random, depth - 1), matrix(random, depth - 1)
    return random.choice(
        [
            lambda: sp.MatAdd(a, b),
            lambda: sp.MatMul(a, b),
            lambda: sp.MatMul(scalar(random, 0), a),
            lambda: random.choice([sp.Transpose, sp.Adjoint, sp.Inverse, cv.inv])(a),
            lambda: sp.MatPow(a, random.choice([-2, 0, 2])),
        ]
    )()


def claim(random, depth):
    if depth == 0:
        relation = random.choice([sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.Eq, sp.Ne])
        return relation(random.choice([x, y]), random.choice([*NUMBERS, x + y]), **RAW)
    parts = [claim(random, depth - 1) for _ in "abc"]
    kind, count = random.choice(
        [(sp.And, 2), (sp.Or, 3), (sp.Not, 1), (sp.Implies, 2), (sp.Equivalent, 3), (sp.ITE, 3)]
    )
    return kind(*parts[:count])


def worked_out(node):
    """By SymPy alone, with explicit matrices and a polynomial for f."""
    if isinstance(node, sp.MatrixSymbol):
        return CELLS[node]
    if isinstance(node, sp.Identity | sp.ZeroMatrix):
        return node.as_explicit()
    if isinstance(node, sp.MatrixBase) or not node.args:
        return sp.Rational(node) if isinstance(node, sp.Float) else node
    parts = [worked_out(part) for part in node.args]
    match node:
        case sp.Derivative() | sp.Subs() | sp.Trace() | sp.Determinant():
            return node.func(*parts).doit()
        case sp.UnevaluatedExpr():
            return parts[0]
        case MatrixElement():
            return parts[0][parts[1], parts[2]]
        case sp.MatAdd():
            return parts[0] + parts[1]
        case sp.MatMul():
            return parts[0] * parts[1]
        case sp.Transpose() | sp.Adjoint():
            return parts[0].T
        case sp.MatPow() | cv.inv():
            power = parts[1] if parts[1:] else -1
            return (parts[0].adjugate() / parts[0].det() if power < 0 else parts[0]) ** abs(power)
    return parts[0] ** 3 - parts[0] if node.func == f else node.func(*parts)


def by_the_kernel(expression, point):
    """The value of the terms that were read, or None where they are not known to be defined."""
    reader = Reader()
    read = meaning(reader.read(expression))
    values = {reader.read(each): fmpq(str(point[each])) for each in (x, y)}
    for symbol, cells in CELLS.items():
        values[reader.read(symbol)] = fmpq_mat(2, 2, [fmpq(str(point[each])) for each in cells])
    value, defined = (
        with_functions(term, {"f": slot(0) ** 3 - slot(0)}) for term in (read.value, read.defined)
    )
    with ctx.workprec(200):
        return evaluate(value, dict(values)) if evaluate(defined, dict(values)) else None


def random_point(random):
    return {each: random.choice(NUMBERS) for each in (x, y, *CELLS[A], *CELLS[B])}


@pytest.mark.parametrize("batch", range(4 * EFFORT))
def test_an_expression_has_the_value_that_sympy_gives_it(batch):
    random, compared = Random(batch), 0
    for _ in range(120):
        try:
            expression, point = scalar(random, random.randint(1, 3)), random_point(random)
            found = by_the_kernel(expression, point)
            expected = None if found is None else worked_out(expression).subs(point).doit().n(30)
        except (cv.StatementError, Rejected):
            continue
        except (TypeError, ValueError):  # SymPy will not compare what it cannot see to be real.
            continue
        if expected is not None and expected.is_number and expected.is_finite:
            assert complex(expected) == pytest.approx(float(arb(found))), (expression, point)
            compared += 1
    assert compared > 60


def test_a_claim_has_the_truth_that_sympy_gives_it():
    random = Random(0)
    for _ in range(150 * EFFORT):
        formula, point = claim(random, random.randint(0, 2)), random_point(random)
        assert by_the_kernel(formula, point) is bool(formula.subs(point)), (formula, point)


class Binder(sp.LaplaceTransform):
    pass


class OwnBinder(sp.Function):
    @property
    def free_symbols(self):
        return self.args[0].free_symbols - {self.args[1]}


@pytest.mark.parametrize(
    "node",
    [
        *(kind(x, x, y) for kind in (sp.LaplaceTransform, sp.FourierTransform, Binder)),
        *(kind(x, x, y) for kind in (sp.SineTransform, sp.MellinTransform)),
        sp.HankelTransform(x, x, y, 1),
        OwnBinder(x, x),
        sp.Limit(x, x, 0),
        sp.CRootOf(x**5 - x + 1, 0),
        sp.hyper([1], [2], x),
        sp.IndexedBase("a")[0],
        sp.EulerGamma,
        sp.Trace(A[:1, :1]),
        sp.Permanent(A),
    ],
    ids=lambda node: type(node).__name__,
)
def test_a_node_whose_meaning_is_not_known_is_refused_by_name(node):
    name = type(node.args[0] if isinstance(node, sp.Trace) else node).__name__
    with pytest.raises(cv.StatementError, match=f"cannot contain {name}: "):
        cv.prove(cv.equal(node, 2 * y), given=[sp.Eq(x, 1)])


def test_a_wrong_sort_is_named_in_sympys_words():
    with pytest.raises(cv.StatementError, match="And cannot take a scalar"):
        cv.prove(sp.And(sp.Symbol("p"), sp.Symbol("q")))
