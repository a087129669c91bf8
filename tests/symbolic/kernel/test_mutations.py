"""A damaged certificate is rejected, or still establishes something true."""

import json
from random import Random

import pytest
import sympy

import covarify as cv
from covarify.symbolic.kernel.inference import RULES
from covarify.symbolic.kernel.operators import OPERATORS
from covarify.symbolic.kernel.replay import check
from covarify.symbolic.kernel.terms import WRITTEN_OUT, signature

from ...oracle.established import assert_true
from ...oracle.sampling import EFFORT
from .test_stored import STORED

x, y = sympy.symbols("x y", real=True)
n, m = sympy.symbols("n m", integer=True, positive=True)
A, B = (sympy.MatrixSymbol(name, n, n) for name in "AB")
R = sympy.MatrixSymbol("R", n, m)
v, w = (sympy.MatrixSymbol(name, n, 1) for name in "vw")
ONE, ROOT, i = sympy.Identity(n), cv.power(A, sympy.S.Half), sympy.Symbol("i", integer=True)
f, g = sympy.Function("f"), cv.function("g")
slope = sympy.Derivative(x * f(x), x)

# Each has its goal, its hypotheses and its status.
CLAIMS = {
    "squares": (x**2 + y**2 >= 2 * x * y, [], "proved"),
    "hypotheses": (x * y > 1, [x > 1, y >= 1], "proved"),
    "cases": (sympy.Abs(x + y) <= sympy.Abs(x) + sympy.Abs(y), [], "proved"),
    "monotone": (sympy.atan(x) <= x, [x >= 0], "proved"),
    "derivative": (cv.equal(slope, f(x) + x * f(x).diff(x)), [], "proved"),
    "conditional": (cv.equal((x**2 - 1) / (x - 1), x + 1), [], "conditional"),
    "pseudoinverse": (cv.equal(R.T * R * cv.pinv(R), R.T), [], "proved"),
    "inverse": (cv.equal(cv.inv(A) * A * B, B), [], "conditional"),
    "entries": (cv.equal(sympy.DiagMatrix(v) * w, sympy.HadamardProduct(v, w)), [], "proved"),
    "for all": (cv.forall((i, 0, n - 1), v[i, 0] ** 2 >= 0), [], "proved"),
    "gradient": (cv.equal(cv.grad(g(R.T * v), v), R * g.grad(R.T * v)), [], "proved"),
    "kronecker": (
        cv.equal(cv.vec(A * R), sympy.KroneckerProduct(R.T, A) * cv.vec(ONE)),
        [],
        "proved",
    ),
    "root": (cv.equal(ROOT * ROOT, A), [], "conditional"),
    "false gradient": (cv.equal(cv.grad(g(A * v), v), A * g.grad(A * v)), [], "refuted"),
    "false scalar": (sympy.exp(x) > 1 + x, [x >= 0], "refuted"),
    "false derivative": (cv.equal(slope, f(x)), [], "refuted"),
    "false matrix": (cv.equal(A * B, B * A), [], "refuted"),
}
SIGNATURES = {name: signature(name) for name in (*WRITTEN_OUT, *OPERATORS)}
JUNK = [None, True, False, -1, 0, 1, 0.0, 10**30, "", "x", "1/0", [], {}, [[]], [0], [0, 0]]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutate(certificate, random):
    parts = [certificate, certificate["terms"], certificate["steps"], certificate.get("witness")]
    node, key = random.choice(list(places(random.choice(parts) or certificate)))
    old, kind = node[key], random.random()
    if kind < 0.1:
        del node[key]
    elif kind < 0.2:
        node[key] = random.choice(JUNK)
    elif isinstance(old, int):
        node[key] = random.choice([old - 1, old + 1, random.randrange(len(certificate["terms"]))])
    elif isinstance(old, list):
        node[key] = random.choice([old[::-1], old[1:], old + old[-1:]])
    elif isinstance(old, dict):
        node[key] = {}
    elif key == "status":
        node[key] = random.choice(["proved", "conditional", "refuted", "contradictory"])
    elif old in SIGNATURES:
        node[key] = random.choice([k for k in SIGNATURES if SIGNATURES[k] == SIGNATURES[old]])
    elif old in RULES:
        node[key] = random.choice(list(RULES))
    else:
        node[key] = random.choice(["0", "1", "-1", "2", "1/2", "x", "y", "n", "A", "positive"])


@pytest.mark.parametrize("name", CLAIMS)
def test_mutated_certificates(name):
    goal, given, status = CLAIMS[name]
    verdict, random = cv.prove(goal, given), Random(name)
    assert verdict.status == status
    text = json.dumps(verdict.certificate)
    assert name != "monotone" or '"monotone"' in text
    assert_mutants_are_rejected_or_true(text, random)


@pytest.mark.parametrize(
    "name",
    [
        *("an empty product", "the last factor", "a sum in two parts", "a sum backwards"),
        *("induction over a range", "a product by logarithms", "the derivative of a product"),
        *("a square is convex by its slopes", "a line is Lipschitz", "the mean of one"),
        *("a joint integral is linear", "a distribution with a variance"),
        "a lemma at another size, value and function",
    ],
)
def test_mutated_stored_certificates(name):
    (stored,) = (row["certificate"] for row in STORED if row["name"] == name)
    assert_mutants_are_rejected_or_true(json.dumps(stored), Random(name))


def assert_mutants_are_rejected_or_true(text, random):
    rejections = 0
    assert_true(check(json.loads(text)), random)
    for _ in range(150 * EFFORT):
        certificate = json.loads(text)
        mutate(certificate, random)
        try:
            cv.replay(certificate)
        except cv.InvalidCertificate:
            rejections += 1
        else:
            assert_true(check(certificate), random)
    assert rejections > 50 * EFFORT
