"""Our nodes inside SymPy, the errors for bad input, and the way back from terms."""

import pickle

import pytest
import sympy as sp

import covarify as cv
from covarify.symbolic.kernel.meaning import meaning, refutation
from covarify.symbolic.kernel.terms import TRUE
from covarify.symbolic.kernel.variables import free_variables, functions
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.statements.hints import read_hint
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.statements.to_sympy import function_and_lambda, to_sympy

m, n = sp.symbols("m n", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
s, t = sp.symbols("s t", real=True)
c, count = sp.Symbol("c", positive=True), sp.Symbol("k", integer=True, nonnegative=True)
A, X = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("X", m, n)
x, y = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("y", n, 1)
f, g, psi, W = cv.function("f"), cv.function("g"), cv.function("psi", n), cv.function("W", n, n)
SCALARS = [
    *(cv.dot(x, y), cv.norm(x), cv.norm(X, 2), cv.norm(X, "nuc"), cv.norm(x, 1)),
    *(f(x), g(A, t), cv.diff(f(t * x), t), cv.diff(t**2, t, at=s), cv.sum(x[i, 0], (i, 0, j))),
]
MATRICES = [
    *(cv.power(A, j), cv.expm(A), cv.vec(X), cv.softmax(x), psi(x), W(t), cv.diff(W(t), t)),
    *(cv.grad(cv.dot(x, y), x), cv.jacobian(A * x, x, at=y), cv.hessian(f(A * x), x)),
    *(f.grad(A * x), f.hessian(x), psi.jacobian(y), cv.sum(W(i), (i, 0, j))),
]
CLAIMS = [cv.forall([y, c, (i, 0, n - 1)], f(c * y) >= x[i, 0])]


@pytest.mark.parametrize("node", [*SCALARS, *MATRICES, *CLAIMS], ids=str)
def test_a_node_survives_sympy(node):
    assert node.func(*node.args) == node == pickle.loads(pickle.dumps(node))
    assert eval(str(node), globals() | {name: getattr(cv, name) for name in cv.__all__}) == node
    assert sp.latex(node) and sp.pretty(node)
    reader = Reader()
    free = {reader.symbols.originals[each] for each in free_variables(reader.read(node))}
    assert node.free_symbols - {m, n} == free - {m, n}
    assert to_sympy(reader.read(node), reader.symbols.originals) == node
    assert not node.subs(n, 3).has(n) and not node.xreplace({n: 3}).has(n)
    if node in SCALARS:
        assert isinstance(node >= 0, sp.Ge) and isinstance(sp.Eq(node, -1), sp.Eq)
        built = [node * A + A, sp.Abs(node), sp.simplify(node**2), sp.expand((node + 1) ** 2)]
    elif node in MATRICES:
        built = [(2 * node - node / 3).T * node, node[i, j], node.applyfunc(sp.exp) * t]
    else:
        built = [sp.Not(node), sp.And(node, t > 0), sp.Implies(node, t > 0)]
    for each in built:
        assert each.has(type(node)) and Reader().read(each)
        assert sp.latex(each) and sp.pretty(each)


@pytest.mark.parametrize("put", [sp.Basic.subs, sp.Basic.xreplace])
def test_substitution_respects_a_bound_variable(put):
    total = cv.sum(j * i, (i, 0, i))
    assert put(total, {i: 3}) == cv.sum(j * i, (i, 0, 3))
    assert put(cv.sum(j * i, (i, 0, 2)), {j: i}).free_symbols == {i}
    assert put(cv.grad(f(x), x), {x: A * y}) == cv.grad(f(x), x, at=A * y)
    assert put(cv.forall(y, f(x) <= f(y)), {x: y}).free_symbols == {y}
    moved = put(cv.diff(s * t, t), {s: t})
    assert moved.args[0] == t * moved.args[1] != t**2 and moved.args[2] == t


def test_the_assumptions_of_a_symbol_guard_its_for_all_and_nothing_else():
    statement = read_statement(t > 0, [cv.forall(c, t > -c)]).statement
    assert statement.hypotheses[0].arguments[2].operator == "greater"
    assert not statement.assumptions


def test_sympys_function_of_a_matrix_is_ours():
    reader = Reader()
    assert reader.read(sp.Function("f")(x)) is reader.read(f(x))
    assert reader.read(sp.Derivative(f(x), x)) is reader.read(cv.grad(f(x), x))
    assert reader.read(cv.equal(sp.Derivative(W(t), t), 0)).arguments[1].shape


def test_the_variable_of_applyfunc_leaves_the_name_d_to_the_user():
    d = sp.Symbol("d")
    goal = read_statement(cv.equal(x.applyfunc(sp.exp), d * x)).statement.goal
    assert "d" in [each.data for each in free_variables(goal)]


def test_a_sum_that_sympy_makes_for_an_entry_needs_no_condition():
    size = sp.Symbol("size")
    B = sp.MatrixSymbol("B", size, size)
    assert Reader().read((B * B.T)[0, 0]).operator == "sum"


BAD = [
    (lambda: cv.grad(A * X.T, X), "n×m matrix in a m×n matrix.*cv.dot"),
    (lambda: cv.grad(A * x, x), "n×1 matrix in a n×1 matrix.*cv.jacobian"),
    (lambda: cv.grad(x.T * x, x), "1×1 matrix in a n×1 matrix.*cv.scalar"),
    (lambda: cv.grad(t**2, t), "cv.diff"),
    (lambda: cv.diff(f(x), x), "cv.grad"),
    (lambda: cv.hessian(f(X), X), "m×n matrix.*twice"),
    (lambda: cv.grad(f(x), A * x), "at="),
    (lambda: cv.grad(f(x), x, at=x.T), "n×1 matrix.*1×n matrix"),
    (lambda: f(x) + f(x.T), "n×1 matrix.*1×n matrix|1×n matrix.*n×1 matrix"),
    (lambda: f(x) + cv.function("f", 1)(x)[0, 0], "both named f"),
    (lambda: cv.power(X, sp.S.Half), "square matrix, not a m×n matrix.*X.T\\*X"),
    (lambda: X**sp.S.Half, "square matrix, not a m×n matrix.*X.T\\*X"),
    (lambda: cv.power(A, t), "integer=True"),
    (lambda: cv.dot(x, x.T), "n×1 matrix and a 1×n matrix.*transpose"),
    (lambda: cv.norm(X, 1), "column"),
    (lambda: cv.norm(X, 3), "order"),
    (lambda: cv.softmax(x.T), "Transpose it"),
    (lambda: sp.BlockMatrix([[A, x]]).xreplace({x: X}), "n×n matrix cannot stand beside a m×n"),
    (lambda: sp.HadamardProduct(A, X), "n×n matrix and a m×n matrix"),
    (lambda: sp.HadamardPower(A, A), "scalar exponent"),
    (lambda: sp.DiagMatrix(A), "DiagonalOf"),
    (lambda: A[-1, 0], "count from 0"),
    (lambda: sp.Derivative(A * x, x), "cv.jacobian"),
    (lambda: sp.Derivative(f(A), A) * sp.Derivative(g(A), A), "cannot multiply"),
    (lambda: sp.Derivative(cv.sum(sp.Function("h")(i), (i, 0, 1)), sp.Function("h")(i)), "ambig"),
    (lambda: cv.norm(x).diff(x), "cv.grad"),
    (lambda: cv.sum(t, (i, 3)), "a range such as"),
    (lambda: cv.forall(y, f(y)), "a claim"),
    (lambda: cv.forall(n, cv.symmetric(A)), "size of a matrix"),
    (lambda: sp.Sum(t**i, (i, 0, sp.oo)), "finite"),
    (lambda: sp.Function("h", positive=True)(x), "cv.forall"),
    # SymPy has already used the assumption in each of these.
    (lambda: cv.sum(sp.Abs(count), (count, -1, 1)), "declared nonnegative"),
    (lambda: cv.forall((count, j, 1), cv.equal(sp.Abs(count), count)), "declared nonnegative"),
    (lambda: x.applyfunc(sp.Lambda(c, sp.sqrt(c**2) + 1)), "declared positive"),
    (lambda: cv.diff(sp.Abs(c), c, at=-1), "declared positive"),
    (lambda: cv.diff(sp.sin(sp.pi * i), i), "declared integer"),
    # At k = 0 this determinant is 1.
    (lambda: sp.Determinant(sp.OneMatrix(count + 1, count + 1)), "part of a size"),
]


@pytest.mark.parametrize(("build", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_input_names_its_cause_and_the_fix(build, message):
    with pytest.raises(cv.StatementError, match=message):
        built = build()
        read_statement(built if not isinstance(built, sp.Expr) else cv.equal(built, built))


@pytest.mark.parametrize("node", [f.grad(A * x), f.hessian(x), psi.jacobian(y), cv.diff(W(t), t)])
def test_the_core_form_of_a_derivative_comes_back_by_name(node):
    reader = Reader()
    core = meaning(reader.read(node)).value
    assert to_sympy(core, reader.symbols.originals).atoms(type(node)) == {node}


def test_a_hint_for_functions_of_matrices_comes_back_as_their_lambdas():
    reading = read_statement(f(psi(x)) < sp.Trace(W(t)))
    v = sp.MatrixSymbol("v", 2, 1)
    hint = {f: sp.Lambda(y, cv.dot(y, y)), psi: sp.Lambda(v, 2 * v), x: [1, 2], t: 1}
    witness = read_hint(reading, hint | {W: sp.Lambda(s, sp.Matrix([[s, 0], [0, 1]]))})
    assert refutation(reading.statement, witness) is not TRUE
    found = dict(
        function_and_lambda(each, witness, reading.originals)
        for each in functions(reading.statement.goal).values()
    )
    assert found[f](found[psi](sp.Matrix([1, 2]))).doit() == 20
    assert found[W](3) == sp.Matrix([[3, 0], [0, 1]])
    with pytest.raises(cv.StatementError, match="3×1 matrix in the place of a 2×1"):
        read_hint(reading, hint | {x: [1, 2, 3]})
    with pytest.raises(cv.StatementError, match="a 2×1 matrix in the place of a 1×1"):
        read_hint(reading, hint | {f: sp.Lambda(v, 2 * v)})
    with pytest.raises(cv.StatementError, match="the size n"):
        read_hint(reading, {f: hint[f]})


def test_a_hint_must_fit_a_size_that_is_a_sum():
    B = sp.MatrixSymbol("B", m + n, 1)
    reading = read_statement(cv.norm(B) < cv.norm(x))
    assert read_hint(reading, {B: [1, 2, 3], x: [1], m: 2})
    with pytest.raises(cv.StatementError, match="wrong shape"):
        read_hint(reading, {B: [1, 2, 3], x: [1], m: 1})


@pytest.mark.parametrize(
    "node",
    [
        cv.grad(cv.norm(A * x - y) ** 2, x),
        cv.grad(sp.Trace(A) + sp.Trace(A**2), A),
        cv.hessian(f(A * x), x),
        cv.jacobian(x.applyfunc(sp.tanh), x),
        cv.diff(W(t) * W(t), t),
        cv.diff(sp.sin(t), t, at=s),
    ],
    ids=str,
)
def test_doit_gives_a_formula_that_is_the_derivative(node):
    formula = node.doit()
    assert not formula.has(node)
    assert cv.prove(cv.equal(node, formula))


@pytest.mark.parametrize(
    "loss",
    [cv.norm(x) ** 2 / 2, cv.dot(x, y) + 1, sp.log(f(x)), 1 / f(x), sp.Trace(cv.inv(x.T * x))],
    ids=str,
)
def test_sympy_does_not_give_0_for_the_gradient_of_a_node(loss):
    with pytest.raises(cv.StatementError, match=r"cv\.grad"):
        loss.diff(x)


def test_sympy_still_differentiates_what_it_knows():
    assert sp.Trace(x.T * y).diff(x) == y
    assert (cv.norm(y) * sp.Trace(x.T * y)).diff(x) == cv.norm(y) * y


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (lambda: cv.equal(sp.tanh(A * x), y), r"n×1 matrix. Write X\.applyfunc\(tanh\)"),
        (lambda: cv.norm(sp.tanh(x)), r"applyfunc\(tanh\)"),
        (lambda: read_statement(sp.Eq(2 * sp.exp(A), 1, evaluate=False)), r"cv\.expm"),
        (lambda: cv.equal(sp.exp(x.T * y), 1), r"cv\.scalar"),
        (lambda: cv.positive_definite(sp.Matrix([[A, A], [A, A]])), "BlockMatrix"),
    ],
)
def test_a_matrix_in_the_place_of_a_scalar_is_refused_with_the_fix(state, message):
    with pytest.raises(cv.StatementError, match=message):
        state()


def test_a_derivative_at_a_corner_has_no_formula():
    for body in (sp.Abs(t), sp.Max(t, 0), 1 / t, sp.sqrt(t - 1)):
        with pytest.raises(cv.StatementError, match="not smooth at that point"):
            cv.diff(body, t, at=0).doit()
    assert cv.grad(cv.norm(x, 1), x, at=sp.OneMatrix(*x.shape)).doit().shape == x.shape
    assert cv.diff(sp.Abs(t), t, at=-1).doit() == -1


def test_the_formula_for_a_power_needs_an_exponent_that_is_not_negative():
    square, count = sp.MatrixSymbol("square", 2, 2), sp.Symbol("count", integer=True)
    with pytest.raises(cv.StatementError, match="count may be negative"):
        cv.diff(cv.power(t * square, count), t).doit()
    natural = sp.Symbol("natural", integer=True, nonnegative=True)
    slope = cv.diff(cv.power(t * square, natural), t).doit()
    assert cv.lambdify([t, square, natural], slope)(3, [[2, 0], [0, 1]], 2)[0, 0] == 24
    assert cv.grad(sp.log(sp.Determinant(square)), square).doit() == cv.inv(square).T
