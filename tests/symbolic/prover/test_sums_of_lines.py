from covarify.symbolic.kernel.terms import ONE, ZERO, make, variable
from covarify.symbolic.prover.proof_text.sums_of_lines import _summand
from covarify.symbolic.verdicts.passages import spelled


def test_a_multiplier_does_not_take_in_the_line_that_it_multiplies():
    i, n = map(variable, "in")
    a, b = (make("matrix_variable", n, n, data=name) for name in "AB")
    multipliers = make("hadamard", a, b), make("sum", i, i, ZERO, n), a * b
    texts = [spelled(_summand(ONE.data, x, "(1)", ONE, lambda term: term)[1]) for x in multipliers]
    assert texts == ["(A ⊙ B)·(1)", "(Σ(i for i = 0..n))·(1)", "A·B·(1)"]
