"""Seeded fuzzing of the text parser. COVARIFY_FUZZ multiplies the number of rounds."""

import math
import operator
import os
import random
import re
from fractions import Fraction

import sympy

import covarify as cv
from covarify.symbolic.kernel.terms import VARIABLES, fold, subterms
from covarify.symbolic.notation.latex import latex
from covarify.symbolic.notation.plain import show
from covarify.symbolic.statements.statement import read_statement

ROUNDS = 1000 * int(os.environ.get("COVARIFY_FUZZ", "1"))
n = sympy.Symbol("n")
DECLARED = [sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("v", n, 1), sympy.Function("f")]
VALUES = re.findall(r"\S+", "x y A A v I I T n e 0 1 2 .5 1e9 010 [[1,x]] f(x) f'(x) v'*v lambda")
CALLS = re.findall(r"\S+", "f sin' log max inv pinv tr det diff eye norm Eq And symmetric integer")
MARKS = re.findall(r"\S+", "' .T .I ᵀ ⁺ ⁻¹ ² ^T ^-T ^+")
JOINS = re.findall(r"\S+", "+ + - * * / ^ @ = < != => <=> and or , if else")
NOISE = [*VALUES, *CALLS, *MARKS, *JOINS, *'()[]|√-."\\\n\0\u200b\ud800\u0301½٣_', "not", ""]


def wild(rng, depth):
    if not depth or rng.random() < 0.25:
        return [rng.choice(VALUES)]
    a, b = wild(rng, depth - 1), wild(rng, depth - 1)
    joined, call = [*a, rng.choice(JOINS), *b], [rng.choice(CALLS), "("]
    wrapped = [["(", *joined, ")"], ["|", *a, "|"], [*call, *a, ")"], [*call, *a, ",", *b, ")"]]
    return rng.choice([joined, joined, ["-", *a], [*a, rng.choice(MARKS)], *wrapped])


def test_any_text_gives_a_statement_or_a_statement_error():
    rng, accepted = random.Random(1), 0
    for _ in range(3 * ROUNDS):
        words = [*wild(rng, rng.randrange(4)), rng.choice(["=", "<"]), *wild(rng, rng.randrange(2))]
        for _ in range(rng.choice([0, 0, 1, 3])):
            place = rng.randrange(len(words))
            words[place : place + rng.randrange(2)] = [rng.choice(NOISE)]
        text = rng.choice([" ", " ", ""]).join(words)
        try:
            goal = read_statement(text, (), DECLARED).statement.goal
        except cv.StatementError as error:
            assert str(error).isprintable(), text
        else:
            accepted += 1
            assert goal.sort == "f" and show(goal), text
            assert "?" not in [term.data for term in subterms(goal) if not term.arguments], text
    assert accepted > ROUNDS / 10


FORMS = [
    *("‖%s‖", "||%s||", "‖%s‖_F", "‖%s‖₂", "‖%s‖_*", "⟨%s, %s⟩", "%s ⊗ %s", "%s ⊙ %s", "(%s)'"),
    *("%s*%s", "(%s + %s)", "%s[%s]", "%s[%s, %s]", "[[%s, %s], [%s, %s]]", "[[%s], [%s]]"),
    *("%s^(1/2)", "%s^%s", "power(%s, %s)", "tanh.(%s)", "f'.(%s)", "[%s for %s in %s]", "∇f(%s)"),
    *("∇²f(%s)", "∇_v(%s)", "grad(%s, %s)", "hessian(%s, v, at=%s)", "jacobian(%s, %s)", "W'(%s)"),
    *("diff(%s, %s, at=%s)", "sum(%s, (x, 0, %s))", "ones(%s)", "delta(%s, %s)", "norm(%s, %s)"),
    *(f"{name}(%s)" for name in ("f", "W", "vec", "diag", "diagonal", "expm", "softmax", "logdet")),
]


def structured(rng, depth):
    if not depth or rng.random() < 0.3:
        return rng.choice("AAAvvvxxIn01")
    form = rng.choice(FORMS)
    return form % tuple(structured(rng, depth - 1) for _ in range(form.count("%")))


def test_any_text_about_matrices_gives_a_statement_that_prints_or_a_statement_error():
    rng, operators = random.Random(3), set()
    for _ in range(3 * ROUNDS):
        text = f"{structured(rng, rng.randint(1, 3))} {rng.choice('====⪰≺')} 0"
        text = rng.choice(["%s", "%s", "forall(v, %s)", "forall((x, 0, n), %s)"]) % text
        if rng.random() < 0.2:
            place = rng.randrange(len(text))
            text = text[:place] + rng.choice([*"‖|⟩[]_₂∇.,", "", " for "]) + text[place + 1 :]
        try:
            goal = read_statement(text, (), [*DECLARED, cv.function("W", n, n)]).statement.goal
        except cv.StatementError as error:
            assert str(error).isprintable() and "column" in str(error), text
            assert not re.search("malformed|mix of scalars|None", str(error)), text
        else:
            operators |= {term.operator for term in subterms(goal)}
            assert goal.sort == "f" and "?" not in show(goal, 10**6) + latex(goal), text
            variables = [term.data for term in subterms(goal) if term.operator in VARIABLES]
            assert "?" not in variables and len(set(variables)) == len(variables), text
    assert {"hessian", "sum", "above", "map", "hadamard", "element", "power_of"} <= operators


def expression(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "2", "3", "0.1", "1e-3", "1_0", "7.", ".25"])
    a, b, c = (expression(rng, rng.randrange(depth)) for _ in range(3))
    exponent = rng.choice(["2", "-1", "-2", "2**2", "(1-3)", "(4/2)", "-1**2", "0"])
    return rng.choice(
        [
            *(f"{a}{sign}{b}" for sign in "+-*/"),
            *(f"{a} {rng.choice('+-*/')} ({b}) {rng.choice('+-*/')} {c}", f"-{a}", f"+{a}"),
            *(f"({a})**{exponent}", f"x**{exponent}", f"3**{exponent}", f"abs({a})"),
            *(f"max({a}, {b})", f"({a} if not {c} < x <= {b} or y > 0 and {a} != 2 else {b})"),
        ]
    )


OPERATIONS = {
    **{"add": lambda *x: sum(x), "multiply": lambda *x: math.prod(x), "power": operator.pow},
    **{"abs": abs, "max": max, "if": lambda test, a, b: a if test else b, "not": operator.not_},
    **{"and": lambda *x: all(x), "or": lambda *x: any(x), "unequal": operator.ne},
    **{"less": operator.lt, "less_equal": operator.le, "greater": operator.gt},
}


def evaluate(root, point):
    def visit(term, parts):
        if term.operator == "number":
            return Fraction(int(term.data.p), int(term.data.q))
        return OPERATIONS[term.operator](*parts) if parts else point[term.data]

    return fold(root, visit)


def test_the_reading_has_the_value_that_python_gives():
    rng, compared = random.Random(2), 0
    for index in range(ROUNDS):
        count = 450 if index % 200 == 0 else 1
        text = "-".join(expression(rng, 4 if count == 1 else 1) for _ in range(count))
        point = {name: Fraction(rng.randrange(-99, 99, 2), 14) for name in "xy"}
        exact = re.sub(r"[\d.][\d._]*(e-\d)?", r"Fraction('\g<0>')", text)
        side = read_statement(text.replace("**", rng.choice(["^", "**"])) + " = 0").statement.goal
        try:
            expected = eval(exact, {"Fraction": Fraction, **point})
            found = evaluate(side.arguments[0], point)
        except ZeroDivisionError:
            continue
        compared += 1
        assert found == expected, text
    assert compared > ROUNDS * 0.9
