"""How far two charts drift apart in one step."""

from typing import Any

import numpy as np
import sympy

from ..numeric.models.chart_defects import Chart, defects, slope
from ..symbolic.learning.models import Model
from ..symbolic.learning.reparameterization import Reparameterization
from . import _canvas as canvas

_ROUNDING = 1e-13
# The order is a limit at 0, so only the smallest steps count.
_FITTED = 5


def defect(
    model: Model,
    psi: Reparameterization,
    *,
    at: Any,
    x: Any,
    y: Any,
    natural: bool = True,
    step_sizes: Any = None,
    constants: Any = None,
    ax: Any = None,
) -> Any:
    """The most that `model` and `model.reparameterize(psi)` differ at `x` after one step each.

    The step is natural or plain descent on half the mean squared error to `y`, from the point `at`
    in `psi.parameters`. The legend has the slope: 2 or more is first-order covariance.

    >>> import covarify as cv, sympy
    >>> x, w, s = sympy.symbols("x w s")
    >>> psi = cv.Reparameterization({w: sympy.exp(s)}, parameters=[s], target=[w])
    >>> ax = cv.plot.defect(cv.Model(w * x, [x], [w]), psi, at=[1], x=[1, 2], y=[1, 3])
    >>> ax.lines[0].get_label()
    'natural: slope 2.0'
    """
    canvas.require_model(model)
    if sympy.Matrix([model.expression]).rows != 1:
        raise TypeError("the first argument must be a cv.Model with one output")
    charts = _charts(model, psi, at, constants)
    x, y = canvas.rows(x, "`x`", len(model.inputs)), canvas.rows(y, "`y`", 1)[:, 0]
    if len(x) != len(y):
        raise ValueError(f"`x` has {len(x)} examples, but `y` has {len(y)}")
    sizes = np.logspace(-4, -1, 13) if step_sizes is None else step_sizes
    sizes = np.unique(canvas.numbers(sizes, "`step_sizes`"))
    if len(sizes) < 2 or sizes[0] <= 0:
        raise ValueError("`step_sizes` must list two or more positive numbers")
    values = defects(*charts, lambda chart: chart.direction(x, y, natural), x, sizes)
    if not np.isfinite(values).all():
        raise ValueError("a step leaves the model's domain. Use smaller `step_sizes`")

    # A slope fitted to rounding error would mean nothing.
    outputs = charts[0].evaluate(charts[0].output, charts[0].point, x)
    floor = _ROUNDING * (np.abs([outputs, y]).max() or 1)
    seen = np.flatnonzero(values > floor)[:_FITTED]
    finding = f"slope {slope(sizes[seen], values[seen]):.1f}" if len(seen) > 1 else "rounding only"
    ax = canvas.axes(ax)
    label = f"{'natural' if natural else 'plain'}: {finding}"
    style = "o-" if len(seen) > 1 else "v:"
    ax.loglog(sizes, np.maximum(values, floor), style, markersize=4, label=label)
    ax.set(xlabel="step size", ylabel="defect")
    ax.grid(True, alpha=0.3)
    ax.legend()
    return ax


def _charts(model: Model, psi: Reparameterization, at: Any, constants: Any) -> tuple[Chart, Chart]:
    def chart(each: Model, point: Any) -> Chart:
        output = sympy.Matrix([each.expression])[0]
        output = canvas.fixed(output, constants, [*each.inputs, *each.parameters])
        return Chart(output, each.parameters, each.inputs, point)

    congruent, point = model.reparameterize(psi), canvas.numbers(at, "`at`").ravel()
    if len(point) != len(psi.parameters):
        raise ValueError(f"`at` must have one number for each of {list(psi.parameters)}")
    image = canvas.chart_map(psi, model, constants)(point)[:, 0]
    return chart(model, image), chart(congruent, point)
