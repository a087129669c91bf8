"""What users send to process pools."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
import sympy

import covarify as cv

x, a, w = sympy.symbols("x a w", real=True)
f, A = sympy.Function("f"), sympy.MatrixSymbol("A", 2, 2)


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize(
    "ask",
    [
        lambda: cv.prove(x**2 + 1 > x),
        lambda: cv.prove("x/x = 1"),
        lambda: cv.prove(f(x) > sympy.Trace(A)),
        lambda: cv.prove(sympy.gamma(x) > -(10**9), timeout=1),
        lambda: cv.prove("x" + " + (x" * 140 + ")" * 140 + " = 141*x"),
        lambda: cv.covariance(cv.rules.adam, under="permutation"),
        lambda: cv.covariance(cv.rules.gradient_descent, under="scaling"),
    ],
)
def test_a_verdict_comes_back_whole(ask):
    verdict = ask()
    copy = copied(verdict)
    for name in ("status", "statement", "certificate", "conditions", "counterexample", "scope"):
        assert getattr(copy, name) == getattr(verdict, name)
    assert copy.explain() == verdict.explain()
    assert (copy.example and copy.example.map.mapping) == (
        verdict.example and verdict.example.map.mapping
    )


def test_compiled_things_come_back_working():
    core = cv.Model(a * x, [x], [a]).compile()
    core.value([1], [[1]])
    assert copied(core).metric([2], [[3]]).tolist() == [[9]]
    assert copied(cv.lambdify([x, A], x * A))(2, [[1, 0], [0, 3]]).tolist() == [[2, 0], [0, 6]]
    assert copied(cv.Action({a: a + w}, [w], [0])).is_action()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_a_pool_of_processes(method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        verdicts = list(pool.map(cv.prove, [x**2 + 1 > x, x**2 > x], timeout=120))
    assert [each.status for each in verdicts] == ["proved", "refuted"]


def test_a_function_keeps_the_arguments_that_it_was_made_with():
    symbols = [x, a]
    function = cv.lambdify(symbols, x - a)
    symbols.reverse()
    assert copied(function)(1, 0) == 1
