"""The command line's short way gives what the whole reader gives, or nothing."""

import pytest
import sympy

from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.statements.text_alone import read_plainly

MATRICES = [("A", "m", "n"), ("B", "n", 2), ("v", "n", 1)]


@pytest.mark.parametrize(
    ("goal", "given", "matrices"),
    [
        ("x^2 >= 0", [], []),
        ("e^x >= 1 + x and sin(pi*y) <= 1", ["x > 0", "x > 0", "integer(y)"], []),
        ("xy = x*y", [], []),
        ("diff(x^3, x) = 3*x^2", [], []),
        ("forall(x, x^2 + c > 0)", ["c > 0"], []),
        ("(A*B)' = B'*A'", ["n > 2"], MATRICES),
        ("A*pinv(A) = I", ["full_row_rank(A)"], MATRICES),
        ("norm(v) >= v_1", [], MATRICES),
    ],
)
def test_it_reads_the_same(goal, given, matrices):
    def size(word):
        return sympy.Symbol(word, real=True) if isinstance(word, str) else word

    declared = [sympy.MatrixSymbol(name, size(m), size(n)) for name, m, n in matrices]
    short, whole = read_plainly(goal, given, matrices), read_statement(goal, given, declared)
    assert (short.statement, short.notes) == (whole.statement, whole.notes)


@pytest.mark.parametrize(
    ("goal", "matrices"),
    [
        ("x^2 >=", []),
        (r"\frac{x}{2} < x", []),
        ("sum(k, k, 1, n) >= 0", []),
        ("f(x) = x", []),
        ("trace(Identity(k + 1)) > 0", []),
        ("A^k = A", [("A", "n", "n")]),
        ("A = A", [("A", "A", "n")]),
        ("A = A", [("A", "n", "n"), ("A", "m", "m")]),
    ],
)
def test_it_leaves_the_rest_to_the_whole_reader(goal, matrices):
    assert read_plainly(goal, [], matrices) is None
