import pytest
import sympy

import covarify as cv
from covarify.symbolic.notation.plain import show
from covarify.symbolic.statements.statement import read_statement

m, n = sympy.symbols("m n")
DECLARED = [
    *(sympy.MatrixSymbol(name, n, n) for name in "AB"),
    *(sympy.MatrixSymbol(name, n, 1) for name in "vw"),
    sympy.MatrixSymbol("J", m, n),
    sympy.Function("f"),
]


def read(text, given=()):
    return read_statement(text, given, DECLARED).statement.goal


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("x/x = 1", "x/x = 1"),
        ("0.1 + 0.2 == 0.3", "1/10 + 1/5 = 3/10"),
        ("E > S + N + Q + beta*gamma*lambda", "E > S + N + Q + beta·gamma·lambda"),
        ("-x^2 != a/b*c", "-x² ≠ a·c/b"),
        ("2^3^2 > x^-1", "2⁹ > 1/x"),
        ("1e-400 < 1_000", "1/10⁴⁰⁰ < 1000"),
        ("0 < x <= 1", "0 < x and x ≤ 1"),
        ("e^x >= pi", "exp(x) ≥ π"),
        ("x > 0 and y > 0 => x*y > 0", "(x > 0 and y > 0) implies x·y > 0"),
        ("f''(x) = diff(f(x), x, 2)", "f′′(x) = f′′(x)"),
        ("(x if x > 0 else -x) = |x|", "(x if x > 0 else -x) = |x|"),
        ("gamma^T < T", "gamma^T < T"),
    ],
)
def test_the_reading_is_what_was_typed(text, reading):
    assert show(read(text)) == reading


@pytest.mark.parametrize(
    "spellings",
    [
        ("A.T = B", "A' = B", "Aᵀ = B", "A^T = B", "A’ = B", "transpose(A) = B"),
        ("inv(A) = B", "A^-1 = B", "A⁻¹ = B", "A**(-1) = B", "A.I = B"),
        ("inv(A)' = B", "A^-T = B", "A⁻ᵀ = B"),
        ("pinv(A) - B = 0", "A⁺ − B = 0", "A^+ - B = zeros(n, n)", "Eq(pinv(A) - B, 0)"),
        ("A*B = I", "A @ B = eye(n)", "A·B = Identity(n)", "A×B == I"),
        ("inv(J*J' + 2*I)*J = J", "inv(J*J' + 2*eye(m))*J = J"),
        ("(v'*v)*I = A", "tr(v'*v)*eye(n) = A", "v'*v*I = A"),
        ("v'*A*v >= 0", "trace(v.T*A*v) ≥ 0"),
        ("x^23 > 0", "x²³ > 0", "\ufeff x\u00a0^\u200b23 > 0\r\n", "“x^23 > 0”", "𝑥^23 > 0"),
        ("μ > x1", "µ > x₁"),
        ("x^2 + 1 >= 2*x", "x² + 1 ≥ 2*x.", "x² + 1 ≥ 2*x ,\n", "“x^2 + 1 >= 2*x.”"),
        ("sqrt(x) + 1 > ln(x)/ln(2)", "√x + 1 > log(x, 2)", "x^(1/2) + 1 > log2(x)"),
        ("abs(abs(x) - abs(y)) > 0", "||x| - |y|| > 0"),
    ],
)
def test_spellings_agree(spellings):
    assert len({read(text) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x > 0", r"column 2.*put \*"),
        ("1/2x > 0", "column 4"),
        ("x(x+1) > 0", r"x\*\(\.\.\.\).*--function x"),
        ("sin^2(x) > 0", r"sin\(x\)\^2"),
        ("2j > 0", "imaginary"),
        ("sqr(x) > 0", "Did you mean sqrt"),
        ("x > 0,5", "column 6.*0.5.*--given"),
        ("open('f','w').close()", "column"),
        ("10**10**10 > 0", "exponent"),
        ("(10^90000)^90000 > 0", "digits"),
        ("1e999999999 > 0", "digits"),
        (" \n", "empty"),
        pytest.param("(" * 201 + "x" + ")" * 201 + " > 0", "brackets", id="brackets"),
        pytest.param("-" * 50_000 + "x > 0", "too deeply", id="signs"),
        pytest.param("x+" * 100_001, "characters", id="length"),
        ("0x10 > 0", "decimal"),
        ("010 > 0", "leading zeros"),
        ("A^2' = B", r"\(A\^2\)'"),
        ("√x² = x", "whichever"),
        ("x²^3 > 0", "power of a power"),
        ("X @ Y = Y @ X", "--matrix"),
        ("(X*Y)^T = X^T*Y^T", "--matrix"),
        ("x' = x", "--matrix"),
        ("A >= 0", "positive_semidefinite"),
        ("A + 1 = B", "by I"),
        ("|A| = 1", "det"),
        ("v*w = 0", "transpose"),
        ("tr(I) = n", r"Identity\(n\)"),
        ("x => 0", "implies"),
        ("x < inf", "not a real number"),
        ("x/0 = 1", "zero"),
        ("α = alpha", "one variable"),
        ("ϕ = φ", "one variable"),
        ("a != b != c", "pairs"),
        ("x > 0\n-y < 0", "line 2, column 1"),
        ("y = x if x > 0 else 0", "bracket"),
        ("x + 1", "claim is needed"),
        ("AB = BA", r"write A\*B"),
        ("Av = w", r"write A\*v"),
        ("x^2 + y^2 >= 2xy", r"write 2\*x\*y"),
        ("ln x <= x", r"as in ln\(x\)"),
        ("for all x, x^2 >= 0", "already about all values"),
        ("x^2 >= 0, for every x", "already about all values"),
        ("∀x: x^2 >= 0", "already about all values"),
        ("there is x with x^2 = 2", "deny it"),
        ("if x > 0 then x^3 > 0", "p => q"),
        ("x > 0. y > 0", "column"),
        ("x > y. y > 0", "full stop"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_fix(text, message):
    with pytest.raises(cv.StatementError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("goal", "given", "status"),
    [
        ("x/x = 1", [], "conditional"),
        ("0.1 + 0.2 = 0.3", [], "proved"),
        ("1e-400 > 0", [], "proved"),
        ("I**2 >= 0", [], "proved"),
        ("E > 2", [], "refuted"),
        ("sigmoid(x) < 1", [], "proved"),
        ("sin'(2*x) = cos(2*x)", [], "proved"),
        ("sqrt(x^2) = x", "x > 0", "proved"),
    ],
)
def test_text_is_proved(goal, given, status):
    assert cv.prove(goal, given).status == status


def test_a_counterexample_is_keyed_by_real_symbols():
    assert cv.prove("sqrt(x^2) = x").counterexample[sympy.Symbol("x", real=True)] < 0


def test_a_name_means_the_sympy_object_of_that_name():
    p, e, A = sympy.Symbol("p", positive=True), sympy.Symbol("e"), DECLARED[0]
    assert cv.prove("p > 0", given=[p < 5])
    assert cv.prove("e > 2", given=[e < 5]).counterexample[e] <= 2
    assert cv.prove("A*A' = I", given=[cv.orthogonal(A)])
    assert cv.prove(e > 0, given=["e > 1"])
    with pytest.raises(cv.StatementError, match="is lost"):
        cv.prove("p > -1", given=[p > 0])


def test_long_sums_and_deep_brackets_are_read():
    assert cv.prove("x" + " - x + x" * 10_000 + " = x", timeout=60)
    assert read("(1 + x*" * 150 + "x" + ")" * 150 + " > 0").operator == "greater"


@pytest.mark.parametrize(
    ("text", "meant"),
    [("x^2 + y^2 >= 2*xy", "x*y"), ("sinx <= abs(x)", "sin(x)"), ("etax > eta*x", "eta*x")],
)
def test_a_name_that_may_be_a_product_gets_a_note(text, meant):
    assert f"Write {meant} if that is meant" in repr(cv.prove(text))
    assert "Ainv was read as a new scalar" in repr(
        cv.prove("Ainv*A = A", [cv.symmetric(DECLARED[0])])
    )
    assert "note" not in repr(cv.prove("beta + b + e + t + a > lr"))


def test_a_name_never_means_a_variable_of_ours_or_one_of_two():
    x, xi = sympy.symbols("x ξ", real=True)
    assert cv.prove(sympy.Ge(sympy.Heaviside(x), xi, evaluate=False), ["ξ < 0", "x > 0"])
    with pytest.raises(cv.StatementError, match="either of two"):
        cv.prove(sympy.Symbol("x1") + sympy.Symbol("x₁") ** 2 > 0, ["x1 > 5"])
    with pytest.raises(cv.StatementError, match="one variable"):
        cv.prove("x\ufe0f = x")
