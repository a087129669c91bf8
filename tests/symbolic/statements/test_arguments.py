"""What the modelling tools take as a real and finite expression."""

import pytest
import sympy as sp

from covarify.symbolic.statements.arguments import symbolic

a, z = sp.Symbol("a", positive=True), sp.Symbol("z", zero=True)


def typed(text):
    return sp.parse_expr(text, {"a": a, "z": z}, evaluate=False)


@pytest.mark.parametrize("text", ["a/0", "a + log(0)", "1/z", "a + log(z)", "a/(1 - 1)", "a + oo"])
def test_an_infinity_is_refused_though_it_is_not_evaluated(text):
    for value in (typed(text), sp.Matrix([a, typed(text)])):
        with pytest.raises(ValueError, match="real and finite"):
            symbolic(value, "the model")


@pytest.mark.parametrize("text", ["a + 0", "z**2", "1/(a + z)", "Max(a, 0)", "exp(-oo) + a"])
def test_a_zero_or_an_infinity_may_be_part_of_a_finite_expression(text):
    assert symbolic(typed(text), "the model") == typed(text)


def test_sympy_is_not_asked_about_an_ordinary_expression():
    class Costly(sp.Function):
        def _eval_is_finite(self):
            raise AssertionError("it was asked")

    expression = Costly(sp.sqrt(2) / a)
    assert symbolic(expression, "the model") == expression
