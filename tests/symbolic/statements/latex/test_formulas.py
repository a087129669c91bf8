"""Each form that papers write is read as its plain-text twin is, or is refused."""

import random
import re
from pathlib import Path

import pytest
import sympy

import covarify as cv
from covarify.symbolic.notation.plain import show
from covarify.symbolic.statements.statement import read_statement
from tests.oracle.sampling import EFFORT

DECLARATIONS = r"""
% covarify: scalar a, b, c
% covarify: integer i, j, t
% covarify: vector x, y, v_k, \mathbf{v}, \Delta x, x^*, \hat x : n
% covarify: matrix A, B, \mathbf A : n x n
% covarify: matrix X : m x n
% covarify: function f, h
% covarify: sequence \eta
% covarify: sequence w : n
% covarify: random z
"""
m, n = sympy.symbols("m n", integer=True, positive=True)
TWINS = {"bA": r"\mathbf{A}", "bv": r"\mathbf{v}", "Dx": "Δx", "xs": "x^*", "xh": r"\hat{x}"}
DECLARED = [
    *(sympy.MatrixSymbol(name, n, 1) for name in ("x", "y", "bv", "Dx", "xs", "xh")),
    *(sympy.MatrixSymbol(name, n, n) for name in ("A", "B", "bA")),
    *(sympy.MatrixSymbol("X", m, n), cv.function("w", n), *map(cv.function, "fhη")),
]


def table(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()[1:]
    return [line.rsplit(" | ", 1) for line in lines]


def checked(display):
    return f"{DECLARATIONS}% covarify: check\n\\begin{{align}}\n{display}\n\\end{{align}}"


@pytest.mark.parametrize(("display", "text"), table("forms.txt"))
def test_a_form_reads_as_its_twin(read, display, text):
    twins = [show(read_statement(x, (), DECLARED).statement.goal) for x in text.split(" ; ")]
    twins = [re.sub("|".join(TWINS), lambda name: TWINS[name[0]], each) for each in twins]
    links = read(checked(display))
    assert [show(link.reading.statement.goal).replace("ξ′", "u") for link in links] == twins


@pytest.mark.parametrize(("display", "cause"), table("refusals.txt"))
def test_an_unclear_form_is_refused_at_its_line(read, display, cause):
    with pytest.raises(cv.StatementError, match=r"^paper\.tex:13: ") as error:
        read(checked(display))
    assert cause in str(error.value)


def test_any_display_gives_links_or_a_statement_error(read):
    displays = [display for display, _ in table("forms.txt") + table("refusals.txt")]
    pieces = [re.findall(r"\\[a-zA-Z]+ ?|\\.|\S", display) for display in displays]
    noise = [*{piece for each in pieces for piece in each}, *"#$%~\1\ufffd½²é", "\n\n", r"\def"]
    noise, rng, accepted = sorted(noise), random.Random(1), 0
    for _ in range(600 * EFFORT):
        words = list(rng.choice(pieces))
        for _ in range(rng.choice([1, 1, 2, 4])):
            at, other = rng.randrange(len(words) + 1), rng.choice(pieces)
            start = rng.randrange(len(other))
            new = rng.choice([[], [rng.choice(noise)], other[start : start + rng.randrange(9)]])
            words[at : at + rng.randrange(3)] = new
        try:
            links = read(checked("".join(words)))
        except cv.StatementError as error:
            assert re.match(r"paper\.tex:\d+: ", str(error)), "".join(words)
            assert str(error).replace("\n", "").isprintable()
        else:
            accepted += 1
            assert not [x for x in links if "?" in show(x.reading.statement.goal)], "".join(words)
    assert accepted > 40


@pytest.mark.parametrize("opener", ["(", "{", r"\frac1{", "e^{", "|", r"\log", r"\sum_k", r"\neg"])
def test_deep_nesting_is_refused(read, opener):
    with pytest.raises(cv.StatementError):
        read(checked(f"{opener} " * 3000 + "a" + "}" * 3000 * opener.count("{") + " = 1"))


@pytest.mark.parametrize(
    ("goal", "given", "status"),
    [
        (r"\frac{x^2 + y^2}{2} \geq xy", [], "proved"),
        (r"$\sqrt{\eta^2} = \eta$", ["eta > 0"], "proved"),
        ("x^{2} > x", [], "refuted"),
        (r"a(b + c) = ab + ac + \alpha_1", [r"\alpha_1 = 0"], "proved"),
        (r"A^\top A = I", [cv.orthogonal(sympy.MatrixSymbol("A", n, n))], "proved"),
    ],
)
def test_prove_takes_one_formula(goal, given, status):
    assert cv.prove(goal, given).status == status


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        (r"f(x + y) \le f(x) + f(y)", "is f a function"),
        (r"x^\top y \le 1", "--matrix"),
        (r"\|x\| \ge 0", "--matrix"),
        (r"\mathbf{x} = 0", "--matrix"),
        ("\frac{1}{2} < 1", 'r"..."'),
    ],
)
def test_prove_guesses_no_shape(goal, cause):
    with pytest.raises(cv.StatementError, match=re.escape(cause)):
        cv.prove(goal)
