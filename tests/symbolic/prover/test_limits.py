import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from sympy import Abs, Add, Derivative, Max, Mul, tanh

import covarify as cv

x, y, z = sympy.symbols("x y z", real=True)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def survives(verdict):
    """Its status, once it has been printed and its certificate stored and replayed."""
    # A proof gives every digit of a huge number, so only the rest of it is bounded.
    assert len(repr(verdict) + re.sub(r"\d{1000,}", "9", verdict.explain())) < 30_000
    if verdict.certificate:
        assert cv.replay(json.loads(json.dumps(verdict.certificate))).status == verdict.status
    return verdict.status


def recurrence(steps):
    value = x
    for _ in range(steps):
        value = Add(Mul(y, value, evaluate=False), 1, evaluate=False)
    return value


def test_roots_and_corners_become_conditions():
    cube = sympy.Pow(sympy.cbrt(x), 3, evaluate=False)
    verdict = cv.prove(cv.equal(cube, x))
    assert verdict.status == "conditional"
    assert "x ≥ 0" in verdict.explain()
    assert cv.prove(cv.equal(Derivative(Abs(x), x) ** 2, 1)).conditions == (sympy.Ne(x, 0),)
    slope = Max(x, 0).diff(x)
    assert cv.prove(cv.equal(slope**2, slope)).status == "conditional"


def test_a_recurrence_of_thousands_of_steps():
    deep = recurrence(3000)
    goal = cv.equal(Add(deep, z, evaluate=False), Add(z, deep, evaluate=False))
    assert survives(cv.prove(goal)) == "proved"
    verdict = cv.prove(cv.equal(deep, 0), timeout=3)
    assert survives(verdict) in ("refuted", "undecided")


def test_cost_follows_distinct_subterms():
    value = x
    for _ in range(60):
        value = tanh(Add(value, Mul(y, value, evaluate=False), evaluate=False), evaluate=False)
    verdict = cv.prove(sympy.Lt(value, 1, evaluate=False), timeout=3)
    assert survives(verdict) in ("proved", "undecided")


def test_mixed_partials_of_a_tanh_network():
    weights = sympy.numbered_symbols("w", real=True)
    layer = [x]
    for _ in range(2):
        layer = [tanh(sum(next(weights) * unit for unit in layer) + next(weights)) for _ in "abc"]
    output, (a, b) = sum(layer), sympy.symbols("w0 w2", real=True)
    goal = cv.equal(Derivative(output, a, b), output.diff(b).diff(a))
    assert survives(cv.prove(goal)) == "proved"


def test_huge_powers_and_coefficients():
    huge = 7**6000
    assert survives(cv.prove(cv.equal(huge * (x + 1) * y, huge * x * y + huge * y))) == "proved"
    assert survives(cv.prove(huge * x**2 + 1 > x)) == "proved"
    assert survives(cv.prove(x < huge, hint={x: huge})) == "refuted"
    assert survives(cv.prove(cv.equal((x + y + z + 1) ** 200, 1), timeout=3)) == "refuted"
    assert survives(cv.prove((x + y + z + 1) ** 200 > x - 2, timeout=3)) != "proved"


def test_a_time_out_is_undecided_and_says_so():
    verdict = cv.prove(cv.equal(recurrence(3000), 0), timeout=1e-4)
    assert verdict.status == "undecided"
    assert "Raise `timeout`" in verdict.explain()
    assert cv.prove(x**2 + 1 > x)


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(lambda k: cv.prove(x**2 + k > 2 * x), range(-2, 6)))
    assert [bool(each) for each in verdicts] == [k > 1 for k in range(-2, 6)]


PROGRAM = """
import multiprocessing, sympy, covarify as cv
x = sympy.Symbol("x")
def job():
    print(cv.prove(x**2 + 1 > x).status, flush=True)
job()
"""
CHILD = """
child = multiprocessing.get_context("fork").Process(target=job, daemon=True)
child.start(); child.join(); job()
"""


@pytest.mark.parametrize("how", ["-c", "script", pytest.param("child", marks=posix)])
def test_any_way_of_running_python(how, tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(PROGRAM + CHILD * (how == "child"))
    arguments = ["-c", PROGRAM] if how == "-c" else [script]
    # Workers inherit standard error, so this returns only once they have all ended.
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, cwd=tmp_path, timeout=120
    )
    assert done.stdout.split() == ["proved"] * (3 if how == "child" else 1), done.stderr


@pytest.mark.parametrize("power", [2, 3, 8])
def test_a_power_of_a_difference_that_is_exactly_zero(power):
    goal = (sympy.sin(x) - sympy.sin(y)) ** power > 1
    assert survives(cv.prove(goal, given=[sympy.Eq(x, 1), sympy.Eq(y, 1)])) == "refuted"


@pytest.mark.parametrize(
    "weight", [sympy.Integer(10) ** 400, sympy.Integer(10) ** -400], ids=["+", "-"]
)
def test_a_coefficient_beyond_the_range_of_floats(weight):
    assert cv.prove(x**4 + y**4 + 2 + weight * (x - y) ** 2 >= 4 * x * y, timeout=60)
