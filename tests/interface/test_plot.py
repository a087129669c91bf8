import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from sympy import Matrix, Symbol, diag, exp, eye, symbols

import covarify as cv
from covarify.numeric.models.adaptation import gaps

a, b, c, s, t, w, x = symbols("a b c s t w x", real=True)
SQUARE, TASKS = {a: (-1, 1), b: (-1, 1)}, {s: (-2, 2), t: (-2, 2)}
MAML = cv.Adaptation((a - s) ** 2 + (b - t) ** 2, task=[s, t], model=[a, b])
LINE = cv.Model(w * x, [x], [w])


@pytest.fixture
def ax():
    return Figure().subplots()


def test_ellipses_all_have_one_length_in_the_metric(ax):
    G = Matrix([[2 + a, 1], [1, 3]])
    assert cv.plot.metric(G, {a: (0, 1), b: (0, 5)}, count=2, ax=ax) is ax
    lengths = []
    for patch, centre in zip(ax.patches, [(0, 0), (1, 0), (0, 5), (1, 5)], strict=True):
        d = patch.get_xy() - centre
        lengths.append((d @ np.array(G.subs(a, centre[0]), dtype=float) * d).sum(axis=1))
    assert lengths[0][0] > 0
    np.testing.assert_allclose(np.concatenate(lengths), lengths[0][0])


def test_singular_metric_is_a_strip_along_its_kernel(ax):
    cv.plot.metric(Matrix([[1, 1], [1, 1]]), SQUARE, count=3, ax=ax)
    d = ax.patches[4].get_xy()
    assert np.ptp(d @ [1, -1]) > 3 * np.ptp(d @ [1, 1]) > 0


def test_undefined_and_indefinite_points_are_crosses(ax):
    cv.plot.metric(diag(1, 1 / b), SQUARE, count=3, ax=ax)
    assert (len(ax.patches), len(ax.lines[0].get_xdata())) == (3, 6)


@pytest.mark.parametrize("numeric", [False, True])
def test_maml_has_circles_and_straight_flows(ax, numeric):
    cv.plot.leaves(MAML, TASKS, 0.5, tasks=(1, 2), levels=[np.exp(-2)], numeric=numeric, ax=ax)
    np.testing.assert_allclose(np.hypot(*ax.collections[0].get_paths()[0].vertices.T), 1, atol=5e-3)
    (flow,) = (line.get_xydata() for line in ax.lines if line.get_label() == "_flow")
    np.testing.assert_allclose(flow[[0, -1]], np.outer([0, 1 - np.exp(-1)], [1, 2]))


def test_leaves_without_a_closed_form_are_numerical(ax, monkeypatch):
    def gap(self, k):
        raise cv.NoClosedForm

    monkeypatch.setattr(cv.Adaptation, "gap", gap)
    assert cv.plot.leaves(MAML, TASKS, 1, ax=ax).get_title() == "gap at time 1 (numerical)"


def test_numerical_gap_subtracts_each_tasks_minimum():
    quartic = cv.Adaptation((a - t) ** 4 / 4 + t, task=[t], model=[a])
    tasks = np.linspace(-2, 2, 9)
    expected = tasks**4 / (2 * tasks**2 + 1) ** 2 / 4
    np.testing.assert_allclose(gaps(quartic, tasks[:, None], 1), expected, atol=1e-7)
    with pytest.raises(ValueError, match="bounded below"):
        gaps(cv.Adaptation(a * t, task=[t], model=[a]), tasks[:, None], 1)


@pytest.mark.parametrize(
    ("chart", "natural", "label"),
    [
        (exp(s), False, "plain: slope 1.0"),
        (exp(s), True, "natural: slope 2.0"),
        (2 * s, True, "natural: rounding only"),
    ],
)
def test_defect_reports_its_order(ax, chart, natural, label):
    psi = cv.Reparameterization({w: chart}, [s], [w])
    cv.plot.defect(LINE, psi, at=[1], x=[1, 2], y=[1, 3], natural=natural, ax=ax)
    assert (ax.lines[0].get_label(), ax.get_xscale(), ax.get_yscale()) == (label, "log", "log")


@pytest.mark.parametrize("g", [w, Symbol("g", positive=True), Symbol("g", integer=True)])
def test_orbits_keep_the_invariant_and_respect_conditions(ax, g):
    scaling = cv.Action({a: g * a, b: c * b / g}, [g], [1], given=[g > 0])
    cv.plot.orbits(scaling, {g: (-2, 2)}, [(1, 3)], constants={c: 1}, ax=ax)
    path = ax.lines[0].get_xydata()
    path = path[np.isfinite(path).all(axis=1)]
    assert path.min() > 0
    np.testing.assert_allclose(path.prod(axis=1), 3)


def test_names_stay_text(ax):
    name = r"$\unknown{$"
    cv.plot.metric(eye(2), {Symbol(name): (0, 1), b: (0, 1)}, ax=ax).figure.draw_without_rendering()
    assert ax.get_xlabel() == name


def test_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"pip install 'covarify\[plot\]'"):
        cv.plot.metric(eye(2), SQUARE)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.plot.metric(c * eye(2), SQUARE), "a value for c"),
        (lambda: cv.plot.metric(eye(3), SQUARE), "2×2"),
        (lambda: cv.plot.metric(eye(2), {a: (1, 0), b: (0, 1)}), "low < high"),
        (lambda: cv.plot.metric(eye(2), SQUARE, count=10**6), "from 2 to 40"),
        (lambda: cv.plot.leaves(MAML, SQUARE, 1), "not in the task"),
        (lambda: cv.plot.leaves(MAML, TASKS, -1), "0 or more"),
    ],
)
def test_bad_input_names_the_fix(call, message):
    with pytest.raises(ValueError, match=message):
        call()
