import re

import pytest
import sympy
from markdown_it import MarkdownIt

import covarify as cv
from covarify.symbolic.verdicts.verdict import weakest

x, y, a, s = sympy.symbols("x y a s")


def test_a_proof_is_folded_under_its_statement():
    text = cv.prove(x**2 > 1, given=[x > 1])._repr_markdown_()
    assert text.startswith("**✓ proved**")
    for piece in ("x^{2} > 1$", "*given*", "all x", "<details><summary>Proof</summary>"):
        assert piece in text


def test_a_proof_and_the_values_at_a_counterexample_are_typeset():
    proof = cv.prove(a**2 + x**2 >= 2 * a * x)._repr_markdown_().partition("<details>")[2]
    assert r"\right)^{2} \geq 0$" in proof and "²" not in proof
    text = cv.prove(sympy.And(x**2 + 1 > x, x / 2 > x))._repr_markdown_()
    assert r"*fails* &ensp; $\displaystyle \frac{x}{2} > x$" in text


def test_a_long_statement_is_whole_and_can_break_between_its_terms():
    wide = sympy.Add(*(sympy.Symbol(f"c{k}") ** 2 for k in range(150)))
    text = cv.prove(cv.equal(wide * x, sympy.expand(wide * x)))._repr_markdown_()
    assert all(f"c_{{{k}}}" in text for k in range(150))
    assert "cdots" not in text and text.count("$ $") > 20


def test_a_refutation_shows_its_witness():
    text = cv.prove(cv.equal(sympy.sqrt(x**2), x))._repr_markdown_()
    assert text.startswith("**✗ refuted**") and "x = -1$" in text and "Proof" not in text


def test_a_long_combined_verdict_shows_its_weakest_part():
    parts = [cv.prove(x**2 >= 0)] * 10 + [cv.prove(cv.equal(1 / y, 1 / y))]
    text = weakest(parts)._repr_markdown_()
    assert text.startswith("**◐ conditional**") and "*needs*" in text and "And 5 more" in text


def test_names_add_no_markup():
    name = sympy.Symbol("</pre><img src=a> $ [b](c) **d** `e`\n\n# f")
    for goal in (name**2 >= 0, name > 0):
        text = cv.prove(goal)._repr_markdown_()
        tags = set(re.findall(r"<(\w+)", MarkdownIt().render(text)))
        assert tags == {"p", "strong", "ul", "li", "em", "details", "summary"}
        assert text.count("$") == 2 * text.count(r"\displaystyle")


@pytest.mark.parametrize(
    ("thing", "expected"),
    [
        (cv.Model(a * x**2, [x], [a]), r"a \, x^{2}"),
        (cv.Model(a * sympy.Integral(x * s, (s, 0, 1)), [x], [a]), "Integral"),
        (cv.Measure.points(range(100)), r"0 \text{ with weight } \frac{1}{100}"),
        (cv.Measure(x, over={x: sympy.Interval(0, sympy.oo)}), r"0 \leq x < \infty"),
        (cv.Measure(x * y, {x: [1, 2]}, joint={x: y}), r"1 \text{ and } 2 \text{ with weight } 2"),
        (cv.Reparameterization({a: s**3}, [s], [a]), "a = s^{3}"),
        (
            cv.Adaptation((a - x) ** 2, [x], [a], step_size=s),
            r"*step size* &ensp; $\displaystyle s",
        ),
        (cv.Action({x: s * x}, [s], [1], lambda g, h: g * h, [s > 0]), r"x \mapsto s \, x"),
    ],
)
def test_definitions_display(thing, expected):
    text = thing._repr_mimebundle_(include=None, exclude=None)["text/markdown"]
    assert expected in text and len(text) < 1500


def test_a_huge_model_is_shortened():
    model = cv.Model(sympy.Add(*(a * x**k for k in range(600))), [x], [a])
    assert all(len(text) < 2500 for text in model._repr_mimebundle_().values())


def test_pseudoinverse_prints_with_a_plus():
    A = sympy.MatrixSymbol("A", 2, 2)
    assert sympy.pretty(cv.pinv(A), use_unicode=True) == "A⁺"
    assert sympy.pretty(cv.inv(A * A.T), use_unicode=False).split()[0] == "-1"
    assert (sympy.latex(cv.pinv(A)), str(cv.pinv(A))) == ("{A}^{+}", "pinv(A)")


def test_a_for_all_does_not_seem_to_cover_the_next_hypothesis():
    f = sympy.Function("f")
    text = cv.prove(f(x) + x > 0, given=[cv.forall(x, f(x) >= 0), x > 0])._repr_markdown_()
    [line] = [each for each in text.splitlines() if "*given*" in each]
    assert r"\forall" in line and "x > 0" not in line
