import re
from contextlib import suppress
from xml.etree import ElementTree

import pytest
import sympy

import covarify as cv
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.terms import make, number, signature, total, variable
from covarify.symbolic.notation.latex import latex
from covarify.symbolic.notation.spellings import SPELLINGS
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.verdicts import whole
from covarify.symbolic.verdicts.verdict import finding_of

x, y = sympy.symbols("x y")
A = sympy.MatrixSymbol("A", 2, 2)
f = sympy.Function("f")
CASES = [
    (sympy.Symbol("theta1"), r"\theta_{1}"),
    (sympy.Symbol("alpha"), r"\alpha"),
    (sympy.Symbol("df_x"), r"\mathit{df}_{x}"),
    (sympy.Symbol(r"\theta"), r"\theta"),
    (sympy.Symbol(r"\hat{y}"), r"\hat{y}"),
    (sympy.Symbol(r"\bar\alpha_t"), r"\bar{\alpha}_{t}"),
    (sympy.Symbol("x_{i,j}"), "x_{i,j}"),
    (sympy.Symbol(r"\mathbf{w}_{t+1}"), r"\mathbf{w}_{t+1}"),
    (sympy.Symbol("t1′") ** 2, r"{t_{1}^{\prime}}^{2}"),
    (sympy.Symbol("x^*"), r"{x^{\ast}}"),
    (sympy.Symbol(r"\hat{x}_k^-") ** 2, r"\left({\hat{x}_{k}^{-}}\right)^{2}"),
    (sympy.Symbol("P^+"), r"{\text{‹}P^{+}\text{›}}"),
    (sympy.Symbol(r"\theta^{\text{old}}"), r"{\theta^{\mathrm{old}}}"),
    ((x + 1) / (y + 1), r"\frac{1 + x}{1 + y}"),
    (x / (y + 1) / (x + 1), r"\frac{x}{\left(1 + x\right) \, \left(1 + y\right)}"),
    (sympy.Symbol("x^{(1)}"), "{x^{(1)}}"),
    (sympy.Symbol("∇L"), r"\nabla L"),
    (sympy.gamma(x) * sympy.Symbol("gamma"), r"\gamma \, \mathrm{gamma}\left(x\right)"),
    (abs(x + abs(y)), r"\mathrm{abs}\left(x + \left|y\right|\right)"),
    (x - 2 * y, r"x - 2 \, y"),
    (-x / (2 * y), r"-\frac{x}{2 \, y}"),
    (x * (y + 1), r"x \, \left(1 + y\right)"),
    ((-2) ** x, r"\left(-2\right)^{x}"),
    (3 * 2**x, r"3 \cdot 2^{x}"),
    (1 / sympy.sqrt(x), r"\frac{1}{\sqrt{x}}"),
    (cv.pinv(A.T), r"\left(A^{\top}\right)^{+}"),
    (f(x).diff(x, 2), r"f^{\prime\prime}\left(x\right)"),
    (cv.invertible(A), r"A\text{ is invertible}"),
    (sympy.Matrix([[x, 1], [0, y]]), r"\begin{bmatrix} x & 1 \\ 0 & y \end{bmatrix}"),
]


@pytest.mark.parametrize(("expression", "expected"), CASES)
def test_notation(expression, expected):
    assert latex(Reader().read(expression)) == expected


def every_operator():
    samples = {"s": variable("x"), "m": Reader().read(A), "f": make("and")}
    for operator in SPELLINGS:
        pattern, _ = signature(operator)
        if re.fullmatch("[smf]+", pattern) and operator != "entry":
            data = "B" if operator == "matrix_variable" else None
            with suppress(Rejected):  # It needs a column, or variables of its own.
                yield make(operator, *(samples[sort] for sort in pattern), data=data)
    others = [
        x <= y,
        sympy.Ne(x, y),
        A[0, 1],
        sympy.Function("g")(x, y).diff(y),
        sympy.Integer(7) ** 200,
    ]
    others += [sympy.Subs(sympy.Derivative(x**3, x), x, 1), sympy.Symbol("a<b$")]
    yield from map(Reader().read, [*others, *(case[0] for case in CASES)])


def test_every_command_converts_to_mathml():
    converter = pytest.importorskip("latex2mathml.converter")
    for term in every_operator():
        assert "\\" not in "".join(
            ElementTree.fromstring(converter.convert(latex(term))).itertext()
        )


@pytest.mark.parametrize(
    "name",
    [
        *("<b>x</b>", r"}\huge{", "a$b%", "a\nb", "x_{", "", "z" * 999, "x^2", r"\href{a}{b}"),
        *(r"\hat{\input}", r"\hat{a}\hat{b}", r"x_{\text{<b>}}", r"\mathrm{e}", "x_{a}{b}"),
    ],
)
def test_names_stay_text(name):
    assert re.fullmatch(r"\\text\{‹[^\\{}$%<>&_\n]{0,61}›\}", latex(variable(name)))


def test_different_things_look_different():
    assert latex(variable("x1") - variable("x_1")) == r"\text{‹x1›} - \text{‹x＿1›}"
    assert latex(variable("pi") - make("pi")) == r"\pi - \arccos(-1)"


def test_huge_terms_are_shortened_and_stay_balanced():
    deep = variable("x")
    for _ in range(3000):
        deep = make("sin", deep) * deep
    wide = total(variable(f"x{index}") for index in range(3000))
    for term in (deep, wide):
        text = latex(make("equal", term, number(5)), limit=300)
        assert len(text) <= 300 and r"\cdots" in text and text.endswith("= 5")
        assert text.count(r"\left") == text.count(r"\right")


def test_rows_of_a_refutation():
    finding = finding_of(cv.prove(x > 1, given=[cv.equal(x, 1)]))
    rows = {label: "".join(line.spans) for label, [line] in whole.typeset(finding).rows}
    stated = {"claim": "x > 1", "given": "x = 1", "where": r"x \in \mathbb{R}"}
    assert rows == {**stated, "at": "x = 1", "left": "1", "right": "1"}


@pytest.mark.parametrize(
    ("first", "second", "are_alike"),
    [
        (r"\theta", r"\mathbf{\theta}", True),
        (r"\theta_1", r"\mathbf{\theta_1}", True),
        (r"\hat\theta", r"\hat{\mathbf{\theta}}", True),
        (r"\bar{x}", r"\overline{x}", True),
        (r"\mathbf{x}", r"\boldsymbol{x}", True),
        ("a#", "a＃", True),
        (r"\theta", r"\boldsymbol{\theta}", False),
        ("x", r"\mathbf{x}", False),
    ],
)
def test_names_that_a_renderer_draws_alike_are_kept_as_typed(first, second, are_alike):
    left, right = latex(variable(first) + variable(second)).split(" + ")
    assert left != right and ("‹" in left) == ("‹" in right) == are_alike
