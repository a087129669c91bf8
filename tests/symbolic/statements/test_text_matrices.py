import pytest
import sympy

import covarify as cv
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.notation.plain import show
from covarify.symbolic.statements.statement import read_statement

m, n, k, i = sympy.symbols("m n k i", integer=True, positive=True)
t = sympy.Symbol("t", real=True)
A, B = (sympy.MatrixSymbol(name, n, n) for name in "AB")
x, y = (sympy.MatrixSymbol(name, n, 1) for name in "xy")
X = sympy.MatrixSymbol("X", m, n)
f, g, psi, W = sympy.Function("f"), cv.function("g"), cv.function("psi", m), cv.function("W", m, n)
DECLARED = [A, B, x, y, X, k, i, t, f, g, psi, W]


def read(text, declared=DECLARED):
    return read_statement(text, (), declared).statement.goal


def side(text):
    return read(f"{text} = 0").arguments[0]


@pytest.mark.parametrize(
    ("texts", "expression"),
    [
        ("‖x‖; ||x||; norm(x); ‖x‖₂; ∥x∥_2; norm(x, 2)", cv.norm(x)),
        ("‖X‖_F; ||X||_F; norm(X); norm(X, fro)", cv.norm(X)),
        ("‖X‖₂; ||X||_2; norm(X, 2)", cv.norm(X, 2)),
        ("‖X‖_*; ||X||_*; norm(X, nuc)", cv.norm(X, "nuc")),
        ("‖x‖₁; norm(x, 1)", cv.norm(x, 1)),
        ("‖x‖²; ||x||^2", cv.norm(x) ** 2),
        ("⟨x, y⟩; dot(x, y)", cv.dot(x, y)),
        ("A ⊗ X; kron(A, X)", sympy.KroneckerProduct(A, X)),
        ("A ⊙ B; hadamard(A, B)", sympy.HadamardProduct(A, B)),
        ("X[i, k]", X[i, k]),
        ("x[i]; x[i, 0]", x[i, 0]),
        ("x[0]", x[0, 0]),
        ("A^(1/2); sqrtm(A); power(A, 0.5)", cv.power(A, sympy.S.Half)),
        ("A^k; power(A, k)", cv.power(A, k)),
        ("expm(A)", cv.expm(A)),
        ("vec(X)", cv.vec(X)),
        ("softmax(x)", cv.softmax(x)),
        ("diag(x)", sympy.DiagMatrix(x)),
        ("ones(n); ones(n, 1)", sympy.OneMatrix(n, 1)),
        ("logdet(A)", sympy.log(sympy.Determinant(A))),
        (
            "[[A, 0], [X, I]]",
            sympy.BlockMatrix([[A, sympy.ZeroMatrix(n, m)], [X, sympy.Identity(m)]]),
        ),
        ("∇g(x); grad(g(x), x); ∇_x(g(x))", cv.grad(g(x), x)),
        ("∇²g(x); hessian(g(x), x)", cv.hessian(g(x), x)),
        ("grad(g(x), x, at=y)", cv.grad(g(x), x, at=y)),
        ("jacobian(psi(x), x)", cv.jacobian(psi(x), x)),
        ("W'(t); diff(W(t), t)", cv.diff(W(t), t)),
        ("diff(W(t), t, at=0)", cv.diff(W(t), t, at=0)),
        ("sum(X[i, 0], (i, 1, k))", cv.sum(X[i, 0], (i, 1, k))),
    ],
)
def test_text_gives_the_term_that_sympy_does(texts, expression):
    expected = read(cv.equal(expression, expression)).arguments[0]
    assert [text for text in texts.split("; ") if side(text) is not expected] == []


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("A ⪰ 0", "A is positive semidefinite"),
        ("0 ≻ A", "-A is positive definite"),
        ("A ≺ B ⪯ t*I", "B - A is positive definite and t·I - B is positive semidefinite"),
        ("2*A ⊙ B/t + A = (A*B) ⊙ I", "(2·A) ⊙ (B/t) + A = (A·B) ⊙ I"),
        ("||x|| + ||y|| >= ||x + y||", "‖x‖ + ‖y‖ ≥ ‖x + y‖"),
        ("‖‖x‖*y‖ = ‖X‖_* * ‖X‖_F^2", "‖‖x‖·y‖ = ‖X‖_*·‖X‖_F²"),
        ("∇g(A*x)'*y > 0", "∇g(A·x)ᵀ·y > 0"),
        ("tanh.(A*x) = f'.(x)", "tanh.(A·x) = f′.(x)"),
        ("[1/u for u in X] = W'(2*t)", "[1/u for u in X] = W′(2·t)"),
        ("[[A, x], [x', 1]] ⪰ 0", "[[A, x], [xᵀ, 1]] is positive semidefinite"),
        (
            "forall([k, (j, 0, k)], j <= k)",
            "for all k with (k is an integer and k > 0): for all j = 0..k: j ≤ k",
        ),
        ("forall(y, g(x) <= g(y))", "for all y of size n×1: g(x) ≤ g(y)"),
        ("delta + vec*diag > sum - dot + at", "delta + vec·diag > sum - dot + ‹at›"),
        ("And(t > 0, at = 1)", "t > 0 and ‹at› = 1"),
        ("||t|| = ||t| - |s||", "abs(|t|) = abs(|t| - |s|)"),
    ],
)
def test_the_reading_is_what_was_typed(text, reading):
    assert show(read(text)) == reading and meaning(read(text))


def test_a_users_function_keeps_its_name():
    for name in ("sum", "forall", "power", "vec", "delta", "grad", "norm"):
        assert read(f"{name}(a, b) > 0", [sympy.Function(name)]).arguments[0].operator == "apply"


def test_a_symbolic_power_of_a_matrix_gets_a_note():
    assert "whole number" in read_statement("A^p = B", (), DECLARED).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A*B ⊙ A = A", r"column 5.*\(A\*B\) ⊙ C"),
        ("A ⊗ B ⊙ A = A", "bracket"),
        ("A ⊙ X = A", "n×n matrix does not fit a m×n"),
        ("A ⊗ I = A", r"Identity\(n\)"),
        ("‖A‖ > 0", "many norms"),
        ("||A|| > 0", "many norms"),
        ("‖x‖₃ > 0", "column 4.*the norms are"),
        ("|x|_2 > 0", "two bars"),
        ("‖z‖ > 0", "--matrix"),
        ("⟨x⟩ > 0", "two sides"),
        ("A ⪰ t", "by I"),
        ("t ⪰ 0", "<="),
        ("X ⪰ 0", "square"),
        ("t[0] > 0", "x1"),
        ("x[-1] > 0", "start at 0"),
        ("A[i] > 0", r"A\[i, j\]"),
        ("[[A, X], [X, I]] = 0", "row 1, column 2 is a m×n matrix"),
        ("[[A, 0], [0, I]] = 0", "cannot be told"),
        ("X^(1/2) = X", "square matrix, not a m×n"),
        ("diag(A) = x", r"diagonal\(A\)"),
        ("exp(A) = A", r"expm\(A\), or exp\.\(A\)"),
        ("tanh(x) = x", r"tanh\.\(A\)"),
        ("grad(A*x, x) = A", "n×1 matrix.*jacobian"),
        ("∇psi(x) = X", "jacobian"),
        ("∇g(x, y) = x", "which argument"),
        ("∇_x g(x) = x", r"∇_x\(\.\.\.\)"),
        ("grad(g(x), x, at=X) = x", "the point is a m×n"),
        ("g(x) = g(X)", "column.*n×1 matrix"),
        ("sum(x[n], (n, 0, 1)) = 0", "size of a matrix"),
        ("sum(e, (e, 0, 1)) = 0", "must be a variable"),
        ("sum(x) = 0", "both limits"),
        ("forall((a, b), a = b)", r"forall\(\[x, y\]"),
        ("forall(a > 0)", r"write forall\(y, "),
        ("g(x) = g(point)", "Declare point as a matrix"),
        ("delta(a, b) > delta", r"delta\*\("),
        ("delta > delta(a, b)", r"delta\*\("),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_fix(text, message):
    with pytest.raises(cv.StatementError, match=message):
        read(text)


@pytest.mark.parametrize(
    "given",
    [
        ["A^p*A^p = A"],
        ["B = A^(-1/k)"],
        ["B = A^(k/2)"],
        ["forall(p, tr(A^p) > 0)"],
        ["sum(x[p], (p, 0, n - 1)) = tr(A^p)"],
        ["sum(A^(j + p), (j, 0, k)) = B"],
    ],
)
def test_a_hypothesis_does_not_make_an_exponent_whole_unseen(given):
    with pytest.raises(cv.StatementError, match=r"hypothesis 1.*may be neither.*integer\(k\)"):
        read_statement("2*p != 1", given, DECLARED)


@pytest.mark.parametrize(
    "given",
    [
        ["A^p = B", "integer(p)"],
        ["A^(k/2) = B and integer(k/2)"],
        ["A^(2*k^2 - n) = B^(1/2)"],
        ["sum(A^(k - j), (j, 0, k)) = B"],
        ["forall(p, integer(p) => tr(A^p) > 0)"],
    ],
)
def test_a_hypothesis_may_have_a_power_that_is_seen_to_be_whole(given):
    assert read_statement("A = B", given, DECLARED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sum(A^j, (j, 0, T - 1))*(I - A) = I - A^T", r"' for the transpose, or \^\(T\)"),
        ("A^-T = B and T > 0", r"' for the transpose, or \^\(T\)"),
        ("A^T^-1 = B", "bracket the transpose"),
        ("A^T² = B", "bracket the transpose"),
        ("grad(X, A) = 0", "m×n matrix in a n×n matrix. Take a trace"),
        ("A .* B = A", "⊙"),
        ("A.^2 = A", "for u in A"),
    ],
)
def test_the_habits_of_other_notations_are_refused_with_the_fix(text, message):
    with pytest.raises(cv.StatementError, match=message):
        read(text)


def test_the_letter_t_is_a_transpose_only_where_it_can_be_no_power():
    assert show(read("X^T*X = T*A")) == "Xᵀ·X = T·A"
    assert show(read("T^T = A^T", [A, sympy.MatrixSymbol("T", n, n)])) == "Tᵀ = Aᵀ"
    assert show(read("A^(T) = A^(-T)")) == "whole power(A, T) = whole power(A, -T)"


@pytest.mark.parametrize("name", ["x_1", "x₁", "x_i", "A_ij"])
def test_a_name_that_looks_like_an_entry_gets_a_note(name):
    assert f"the entry {name[0]}[i" in read_statement(f"{name} > 0", (), DECLARED).notes[0]
