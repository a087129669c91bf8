"""The fused loop beside NumPy, on each kind of processor, and the choice between the two."""

import pickle
import subprocess
import sys
import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal

import covarify as cv
from covarify.numeric.jit import code, cores, loop, machine
from covarify.numeric.jit.drivers import driver
from covarify.numeric.models import backends
from covarify.numeric.special_functions import SPECIAL_FUNCTIONS

x, y, a, b = sympy.symbols("x y a b", real=True)
WAVE = cv.Model(a * sympy.sin(b * x + y), [x, y], [a, b])


@pytest.fixture
def loops(monkeypatch):
    """One item for each time that a loop ran."""
    seen, tasks = [], loop.Loop._tasks
    monkeypatch.setattr(loop.Loop, "_tasks", lambda *given: seen.append(1) or tasks(*given))
    return seen


def series(count, outputs=1):
    weights = sympy.symbols(f"w:{count}")
    column = [
        sum(sympy.tanh(w * x + k * y / 7 - shift) for k, w in enumerate(weights))
        for shift in range(outputs)
    ]
    return cv.Model(sympy.Matrix(column), [x, y], weights)


def answers(core, theta, points, seed=0):
    rng, values = np.random.default_rng(seed), core.value(theta, points)
    weights = rng.normal(size=points.shape[:-1])
    spread = core._arrays(theta, points)
    return [
        *(values, core.jacobian(theta, points), core.metric(theta, points)),
        core.metric(theta, points, weights),
        *core._sums(
            *spread, residual=rng.normal(size=values.shape).reshape(*spread[1].shape[:-1], -1)
        ),
    ]


def assert_as_in_numpy(model, theta, points):
    both = (answers(model.compile(backend), theta, points) for backend in ("jit", "numpy"))
    for actual, expected in zip(*both, strict=True):
        assert actual.shape == expected.shape
        assert_allclose(actual, expected, rtol=0, atol=1e-12 * abs(expected).max())


@pytest.mark.parametrize(("count", "outputs"), [(1, 1), (4, 3), (5, 1), (9, 2), (11, 1), (23, 1)])
def test_any_number_of_parameters_and_outputs(count, outputs, loops):
    rng = np.random.default_rng(0)
    assert_as_in_numpy(
        series(count, outputs), rng.normal(size=(3, count)), rng.normal(size=(601, 2))
    )
    assert len(loops) == 5


def test_every_length_of_tail():
    rng, both = np.random.default_rng(0), [WAVE.compile(each) for each in ("jit", "numpy")]
    for size in [*range(1, 35), 255, 256, 257, 511, 513, 1025]:
        points = rng.normal(size=(2, size, 2))
        for actual, expected in zip(*(answers(c, [1, 2], points) for c in both), strict=True):
            assert_allclose(actual, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("missing", "register"), [(("avx512", "avx10"), 4), (("avx", "fma", "f16c", "vaes", "vpcl"), 2)]
)
def test_narrower_processors(missing, register, monkeypatch):
    features = [each for each in machine.host().features.split(",") if each[1:4] in ("avx", "fma")]
    kept = ",".join(each for each in features if not each[1:].startswith(missing))
    narrow = machine.Processor("generic", kept, register, 16, register == 4)
    monkeypatch.setattr(machine, "host", lambda: narrow)
    rng = np.random.default_rng(0)
    assert_as_in_numpy(series(7, 2), rng.normal(size=7), rng.normal(size=(301, 2)))
    model = cv.Model(sympy.erf(a * x) + sympy.atan(y) * sympy.cos(x) ** 2 + x**b, [x, y], [a, b])
    assert_as_in_numpy(model, [0.3, 1.7], rng.uniform(0.1, 4, (301, 2)))


@pytest.mark.parametrize("shape", [(700_001, 2), (3000, 300, 2)])
def test_result_does_not_depend_on_the_number_of_cores(shape, monkeypatch):
    core, points, results = WAVE.compile("jit"), np.random.default_rng(0).normal(size=shape), []
    for count in (1, 2, 3):
        monkeypatch.setattr(cores, "cores", lambda count=count: count)
        results.append(answers(core, [1, 2], points))
    for first, *others in zip(*results, strict=True):
        assert all(np.array_equal(first, other) for other in others)
    assert_allclose(results[0][2], WAVE.compile("numpy").metric([1, 2], points), atol=1e-12)


def test_an_overflow_on_another_thread_is_rescued(monkeypatch):
    monkeypatch.setattr(cores, "cores", lambda: 2)
    points = np.zeros((1_000_000, 1))
    points[-5] = 1000
    core = cv.Model(sympy.log(1 + sympy.exp(a * x)), [x], [a]).compile("jit")
    assert core.value([1], points)[-5] == 1000
    assert core.metric([1], points) == 1


def test_ordinary_points_need_no_rescue():
    core = cv.Model(sympy.log(1 + sympy.exp(a / x)), [x], [a]).compile("jit")
    core.metric([1], np.linspace(1, 2, 21)[:, None])
    assert "_careful_slopes" not in vars(core)


def test_metric_holds_little_of_what_it_converts(monkeypatch):
    monkeypatch.setattr(cores, "cores", lambda: 1)
    core, points = WAVE.compile("jit"), np.ones((2, 3_000_000), np.float32).T
    tracemalloc.start()
    metric = core.metric([1, 0], points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6
    assert_allclose(metric[0, 0], np.sin(1) ** 2)


@pytest.mark.parametrize("backend", ["numpy", "jit"])
@pytest.mark.parametrize(("count", "outputs", "entries"), [(1, 1, 600_000), (12, 8, 4000)])
def test_metric_of_a_large_batch_holds_little_but_its_result(
    backend, count, outputs, entries, monkeypatch
):
    monkeypatch.setattr(cores, "cores", lambda: 2)
    core, points = series(count, outputs).compile(backend), [[0.5, -1.0]]
    theta = np.random.default_rng(0).normal(size=(entries, count))
    last = core.metric(theta[-1], points)
    tracemalloc.start()
    metric = core.metric(theta, points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - metric.nbytes < 16e6
    assert_allclose(metric[-1], last, atol=1e-13)


def _unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(array.shape)
    moved[...] = array
    return moved


@pytest.mark.parametrize("backend", ["numpy", "jit"])
@pytest.mark.parametrize(
    "odd",
    [
        *(_unaligned, np.asfortranarray, np.signbit, np.float16, np.longdouble),
        lambda array: array.astype(">f8"),
        lambda array: np.broadcast_to(array[..., :1], array.shape),
    ],
)
def test_odd_arrays_give_what_their_copies_do(backend, odd):
    core, rng = WAVE.compile(backend), np.random.default_rng(0)
    given = [odd(rng.normal(size=shape)) for shape in [(3, 1, 2), (2, 19, 2), (19,)]]
    copies = [np.array(array, np.float64, order="C") for array in given]
    for method, count in [(core.jacobian, 2), (core.metric, 3), (core.natural_gradient, 3)]:
        result = method(*given[:count])
        assert result.flags.c_contiguous
        assert_allclose(result, method(*copies[:count]), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(("name", "arity"), SPECIAL_FUNCTIONS)
@pytest.mark.filterwarnings("ignore:the result is NaN")
def test_a_special_function_has_the_same_value_on_both(name, arity):
    function = getattr(sympy, name)(*[2, 3, y][-arity + 1 :][: arity - 1], x)
    model, points = cv.Model(a * function, [x, y], [a]), np.linspace(0.1, 2.9, 40).reshape(-1, 2)
    assert_allclose(*(model.compile(b).value([2], points) for b in ("jit", "numpy")), rtol=1e-13)


@pytest.mark.parametrize(
    "expression",
    [a * sympy.gamma(b * x), a * cv.norm(sympy.Matrix([x, b])) + cv.product(x + y, (y, 1, 30))],
)
def test_what_the_loop_lacks_runs_in_numpy(expression):
    model, points = cv.Model(expression, [x], [a, b]), np.linspace(1, 2, 40)[:, None]
    assert_array_equal(*(model.compile(b).value([1, 2], points) for b in ("jit", "numpy")))


def test_small_jobs_stay_in_numpy_until_they_add_up(loops):
    core, points = WAVE.compile(), np.ones((1000, 2))
    core.metric([1, 2], points)
    assert not loops
    for _ in range(500):
        core.metric([1, 2], points)
    assert 0 < len(loops) < 490


@pytest.mark.parametrize(("backend", "count"), [("auto", 1), ("jit", 1), ("numpy", 0)])
def test_a_large_job_takes_the_loop_also_after_pickling(backend, count, loops):
    points = np.broadcast_to([1.0, 2.0], (10_000_000 if backend == "auto" else 100, 2))
    pickle.loads(pickle.dumps(WAVE.compile(backend))).metric([1, 2], points)
    assert len(loops) == count


@pytest.mark.parametrize(
    "version",
    [
        *(Mock(return_value=text) for text in ("0.44.0", "0+unknown")),
        Mock(side_effect=backends.metadata.PackageNotFoundError),
    ],
)
def test_without_the_extra(version, monkeypatch, loops):
    monkeypatch.setattr(backends.metadata, "version", version)
    core = WAVE.compile()
    for _ in range(3):
        assert core.metric([1, 0], np.zeros((1_000_000, 2))).tolist() == [[0, 0], [0, 0]]
    assert not loops
    with pytest.raises(ImportError, match=r"covarify\[jit\]"):
        WAVE.compile("jit")


@pytest.mark.parametrize("error", [OSError, RuntimeError])
def test_a_broken_llvmlite_leaves_a_large_job_to_numpy(error, monkeypatch, loops):
    monkeypatch.setattr(machine, "host", Mock(side_effect=error))
    core = WAVE.compile()
    for _ in range(3):
        assert core.metric([1, 0], np.zeros((1_000_000, 2))).tolist() == [[0, 0], [0, 0]]
    assert machine.host.called
    assert not loops


def test_a_small_job_does_not_import_llvmlite():
    script = """
import sys, sympy, covarify as cv
x, a = sympy.symbols("x a")
cv.Model(a * x, [x], [a]).compile().metric([1], [[1]] * 100)
sys.exit("llvmlite" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_unknown_backend_is_named():
    with pytest.raises(ValueError, match='"auto", "numpy" or "jit", not \'llvm\''):
        WAVE.compile(backend="llvm")


def test_names_never_reach_the_code(monkeypatch):
    sources, native = [], code.Native
    monkeypatch.setattr(
        code, "Native", lambda text, *more: sources.append(text) or native(text, *more)
    )
    u, w = sympy.Symbol('zebra"\nret void'), sympy.Symbol("%zebra }")
    assert cv.Model(u * w**2, [u], [w]).compile("jit").metric([3], [[2]]) == 144
    assert sources
    assert not any("zebra" in source for source in sources)


@pytest.mark.parametrize(
    "points", [np.ones((1, 8, 3)), np.ones((1, 8, 2), np.float32), np.ones((1, 8, 4))[..., ::2]]
)
def test_no_pointer_to_a_wrong_array_reaches_the_loop(points):
    own = WAVE.compile("jit")._slopes.choose(points)
    with pytest.raises(ValueError, match="packed float64"):
        driver(own._tile, "table").run(
            own._model, np.ones((1, 9)), points, points[..., :0], np.empty((1, 8, 2))
        )
