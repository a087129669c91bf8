"""Each notebook gives the verdicts that its text promises, as written and after each "Try it" edit.

A section shows at most one verdict, and its text has that status in bold. An exercise is a list
item. "`old` with `new`" is an edit, and "*Section* is **status**" is a promise: every other verdict
must stay as it was. What the text says of a picture is checked by a function in this file.
"""

import ast
import copy
import re
from functools import cache
from pathlib import Path

import matplotlib
import nbformat
import numpy as np
import pytest
from matplotlib import pyplot
from nbclient import NotebookClient

import covarify as cv

pytestmark = pytest.mark.long

FOLDER = Path(__file__).parents[1] / "notebooks"
NAMES = sorted(path.stem for path in FOLDER.glob("*.ipynb"))
STATUS = "|".join(cv.Status)


@cache
def read(name):
    return nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)


def by_section(notebook, kind):
    """The cells of that kind before the exercises, each with the last heading that it follows."""
    heading = None
    for cell in notebook.cells[:-1]:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ (.*)", cell.source, re.MULTILINE)][-1]
        if cell.cell_type == kind:
            yield heading, cell


def sources(name):
    return [cell.source for _, cell in by_section(read(name), "code")]


def stated(name):
    return [
        (heading, status)
        for heading, cell in by_section(read(name), "markdown")
        for status in re.findall(rf"\*\*({STATUS})\*\*", cell.source)
    ]


def exercises(name):
    return re.findall(r"^- (.*)", read(name).cells[-1].source, re.MULTILINE)


def edits(exercise):
    return re.findall(r"`([^`]+)` with `([^`]+)`", exercise)


def promises(exercise):
    prose = re.sub(r"`.*?`|\$.*?\$", "", exercise)
    return {
        heading: status
        for subjects, status in re.findall(rf"(.*?)\*\*({STATUS})\*\*", prose)
        for heading in re.findall(r"\*(.+?)\*", subjects)
    }


class Runner:
    """Runs a notebook in this process. Like its reader, it resumes at the first edited cell."""

    def __init__(self, name):
        self.name, self.variables = name, {"__name__": "notebook"}
        self.before, self.results = [], []
        for source in sources(name):
            self.before.append(dict(self.variables))
            self.results.append(self.run(source))

    def run(self, source):
        """The value of the cell's last line, and the axes that it drew."""
        cell, value = ast.parse(source), None
        last = cell.body.pop() if isinstance(cell.body[-1], ast.Expr) else None
        exec(compile(cell, self.name, "exec"), self.variables)
        if last:
            value = eval(compile(ast.Expression(last.value), self.name, "eval"), self.variables)
        panels = [ax for number in pyplot.get_fignums() for ax in pyplot.figure(number).axes]
        pyplot.close("all")
        return value, panels

    def edited(self, changes):
        cells = sources(self.name)
        for old, new in changes:
            assert "\n".join(cells).count(old) == 1, f"a reader must find {old} exactly once"
            cells = [source.replace(old, new) for source in cells]
        first = [a == b for a, b in zip(cells, sources(self.name), strict=True)].index(False)
        # In place, because the functions of earlier cells hold on to this dict.
        self.variables.clear()
        self.variables.update(self.before[first])
        return [*self.results[:first], *map(self.run, cells[first:])]


runner = cache(Runner)


def panels_of(results):
    return [ax for _, panels in results for ax in panels]


def tilt(ax):
    """How much a step in one parameter goes with a step in the other, on the first shape."""
    return np.corrcoef(ax.patches[0].get_xy()[:-1].T)[0, 1]


def strips(ax):
    orange = matplotlib.colors.to_rgba(cv.plot._canvas.ORANGE)
    return all(shape.get_edgecolor() == orange for shape in ax.patches)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def radii(ax):
    leaves = ax.collections[0].get_paths()
    return [np.hypot(*leaf.vertices[leaf.codes != leaf.CLOSEPOLY].T) for leaf in leaves]


def bend(ax):
    """How far the leaves are from circles, as a share of their radius."""
    return max(np.ptp(each) / each.mean() for each in radii(ax))


def spread(ax):
    return float(ax.get_title().removeprefix("spread "))


def touches_the_bound(ax):
    _, bound, *runs = ax.lines
    ratios = [run.get_ydata() / bound.get_ydata() for run in runs]
    marked = [ratio[run.get_markevery()] for ratio, run in zip(ratios, runs, strict=True)]
    return np.allclose(marked, 1) and np.allclose(np.max(ratios, axis=1), 1)


# Of a notebook's panels as it is written.
PICTURES = {
    "2_natural_direction": lambda line, _: tilt(line) < -0.5 and not strips(line),
    "3_theorem_1": strips,
    "4_second_order": lambda ax: legend(ax) == ["plain: slope 1.0", "natural: slope 2.0"],
    "5_maml_leaves": lambda plain, natural: (
        bend(plain) > 0.2 and bend(natural) < 0.02 and plain.get_title() != natural.get_title()
    ),
    "6_four_charts": lambda plain, natural: spread(natural) < spread(plain) / 50,
    "7_convergence": touches_the_bound,
}
# Of the panels before and after an exercise, under the words that promise it.
CHANGED_PICTURES = {
    "ellipses lose their tilt": lambda old, new: abs(tilt(new[0])) < 1e-6,
    "open into strips": lambda old, new: strips(new[0]),
    "defect is only rounding, and the plain one keeps slope 1": lambda old, new: (
        legend(new[0]) == ["plain: slope 1.0", "natural: rounding only"]
    ),
    "another shape, and the natural ones are still circles": lambda old, new: (
        bend(new[0]) > 0.2 and abs(bend(new[0]) - bend(old[0])) > 0.02 and bend(new[1]) < 0.02
    ),
    "natural leaves are no longer circles": lambda old, new: bend(new[1]) > 0.1,
    "spread halves": lambda old, new: 1.9 < spread(old[1]) / spread(new[1]) < 2.1,
}


def case(name, *more, id):
    # One process takes all of a notebook's tests, since they share its runner.
    return pytest.param(name, *more, id=id, marks=pytest.mark.xdist_group(name))


each_notebook = pytest.mark.parametrize("name", [case(name, id=name) for name in NAMES])


@pytest.fixture
def runnable(name, extra):
    matplotlib.use("Agg")
    for library in re.findall(r"^import (optax|torch)$", sources(name)[0], re.MULTILINE):
        extra(library)


@each_notebook
def test_a_notebook_hides_no_verdict_and_stores_only_pictures(name):
    assert read(name).cells[-1].source.startswith("## Try it")
    assert exercises(name)
    for _, cell in by_section(read(name), "code"):
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(cell.source)))
        assert all("image/png" in output.get("data", {}) for output in cell.outputs)


@each_notebook
def test_jupyter_shows_the_stated_verdicts(name, runnable, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = copy.deepcopy(read(name))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    shown = [
        (heading, verdict[0])
        for heading, cell in by_section(notebook, "code")
        for output in cell.outputs
        if output.output_type == "execute_result"
        and (verdict := re.match(STATUS, output.data["text/plain"]))
    ]
    assert shown == stated(name)


@pytest.mark.parametrize("name", [case(name, id=name) for name in PICTURES])
def test_the_pictures_show_what_the_text_says(name, runnable):
    assert PICTURES[name](*panels_of(runner(name).results))


@pytest.mark.parametrize(
    ("name", "exercise"),
    [
        case(name, exercise, id=f"{name}-{number}")
        for name in NAMES
        for number, exercise in enumerate(exercises(name), start=1)
    ],
)
def test_an_exercise_ends_as_promised(name, exercise, runnable):
    checks = [check for words, check in CHANGED_PICTURES.items() if words in exercise]
    assert checks or promises(exercise), "the exercise promises nothing that is checked"
    results = runner(name).edited(edits(exercise))
    verdicts = {
        heading: value.status
        for (heading, _), (value, _) in zip(by_section(read(name), "code"), results, strict=True)
        if isinstance(value, cv.Verdict)
    }
    assert verdicts == dict(stated(name)) | promises(exercise)
    for check in checks:
        assert check(panels_of(runner(name).results), panels_of(results))


def test_each_check_of_a_changed_picture_has_its_exercise():
    text = " ".join(exercise for name in NAMES for exercise in exercises(name))
    assert [words for words in CHANGED_PICTURES if words not in text] == []
