import random
import re
from fractions import Fraction

import pytest
import sympy
from flint import fmpq

from covarify.symbolic.kernel.terms import ONE, equal, make, number, variable
from covarify.symbolic.notation.conventional import balanced
from covarify.symbolic.notation.plain import show
from covarify.symbolic.statements.from_sympy import Reader

x, y = sympy.symbols("x y")
f, g = sympy.symbols("f g", cls=sympy.Function)
POINT = {"x": Fraction(3, 7), "y": Fraction(-11, 5)}
CONSTANTS = [Fraction(n) for n in (1, -1, 2, -3, "1/2", "-2/3", 10**13, -3 * 10**12, "1e-14")]


def random_term(draw, depth):
    """A term and its value at POINT, worked out side by side."""
    kind = draw.choice(["add", "multiply", "power", "abs"] if depth else ["name", "number"])
    if kind == "name":
        name = draw.choice("xy")
        return variable(name), POINT[name]
    if kind == "number":
        value = draw.choice(CONSTANTS)
        return number(fmpq(value.numerator, value.denominator)), value
    (a, left), (b, right) = (random_term(draw, draw.randrange(depth)) for _ in range(2))
    if kind == "power":
        exponent = draw.choice([-2, -1, 1, 2, 3] if left else [2])
        return a**exponent, left**exponent
    if kind == "abs":
        return make("abs", a), abs(left)
    return (a + b, left + right) if kind == "add" else (a * b, left * right)


def read_back(text):
    plain = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
    text = re.sub("[0-9]+", r"F(\g<0>)", text).replace("·", "*")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda match: "**" + match[0].translate(plain), text)
    return eval(re.sub(r"\|([^|]*)\|", r"abs(\1)", text), {"F": Fraction, **POINT})


def test_what_is_printed_has_the_value_of_the_term():
    draw = random.Random(0)
    for _ in range(1500):
        term, value = random_term(draw, 5)
        assert read_back(show(term, 10**6)) == value, show(term)
        left, right = show(balanced(equal(term, 0)), 10**6).split(" = ")
        assert read_back(left) - read_back(right) == value, show(term)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (y - x, "y - x"),
        (x / (2 * y**2), "x/(2·y²)"),
        (f(x).diff(x, 2), "f′′(x)"),
        (f(g(x)).diff(x), "f′(g(x))·g′(x)"),
        (f(x, y).diff(x, y, y), "∂₁∂₂²f(x, y)"),
        (sympy.Derivative(f(x, x), x), "∂/∂x[f(x, x)]"),
        (sympy.Derivative(f(x**2), x, x), "∂²/∂x²[f(x²)]"),
        (sympy.Symbol("a+b") * x, "‹a+b›·x"),
        (sympy.E * sympy.Symbol("e"), "exp(1)·e"),
    ],
)
def test_notation(expression, text):
    assert show(Reader().read(expression)) == text


def test_a_huge_term_prints_briefly():
    term = ONE
    for _ in range(5000):
        term = term * term + variable("x")
    assert len(show(term)) < 500
    assert len(show(number(7**20000))) < 40
