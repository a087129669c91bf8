"""The tasks that an adaptation solves equally well."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from scipy.spatial import KDTree

from ..numeric.compiler.lambdify import quietly_lambdified
from ..numeric.models.adaptation import gaps, trajectories
from ..symbolic.statements import arguments
from ..symbolic.transfer.adaptation import Adaptation, NoClosedForm
from . import _canvas as canvas


def leaves(
    adaptation: Adaptation,
    over: Any,
    time: Any,
    *,
    tasks: Any = None,
    position: Any = None,
    levels: Any = None,
    numeric: bool = False,
    constants: Any = None,
    ax: Any = None,
) -> Any:
    """The level sets of `adaptation.gap(time)` over two task symbols, and flows from the start.

    A flow is drawn for each of `tasks`, by default a ring of eight. `position` is two formulas that
    place a model in the task plane, by default its own two coordinates. With `numeric`, or with no
    closed form, the gap is measured from the local minimum below the flow's end.

    >>> import covarify as cv, sympy
    >>> m, n, s, t = sympy.symbols("m n s t")
    >>> maml = cv.Adaptation((m - s) ** 2 + (n - t) ** 2, task=[s, t], model=[m, n])
    >>> cv.plot.leaves(maml, {s: (-2, 2), t: (-2, 2)}, time=0.5).get_title()
    'gap at time 0.5'
    """
    if not isinstance(adaptation, Adaptation):
        raise TypeError("the first argument must be a cv.Adaptation")
    if isinstance(adaptation.model, sympy.MatrixSymbol):
        raise ValueError(
            f"a plot needs a Symbol for each entry of the model, not the MatrixSymbol "
            f"{adaptation.model}. Build the adaptation from sympy.symbols"
        )
    symbols, grid = canvas.plane(over, 61)
    if stray := set(symbols) - set(adaptation.task):
        raise ValueError(f"`over` has {arguments.names(stray)}, which is not in the task")
    stepped, moment = adaptation.step_size is not None, canvas.numbers(time, "`time`")
    if moment.ndim or moment < 0 or (stepped and moment % 1):
        raise ValueError("`time` must be one number, 0 or more, and whole if it counts steps")
    adaptation, time = _restricted(adaptation, symbols, constants), float(moment)
    if levels is not None:
        levels = np.unique(canvas.numbers(levels, "`levels`"))
    if position is None and (len(adaptation.model) == 2 or tasks is not None):
        position = adaptation.model
    tasks = _ring(grid) if tasks is None else canvas.curves(tasks, "`tasks`")
    if position is not None:
        position = arguments.column(position, "`position`", 2, "axis")
        position = canvas.fixed(position, constants, [*symbols, *adaptation.model])

    ax = canvas.axes(ax)
    values = None if numeric else _closed_gaps(adaptation, grid, time)
    method = " (numerical)" if values is None else ""
    values = gaps(adaptation, grid, time) if values is None else values
    if position is not None:
        _draw_flows(ax, adaptation, tasks, time, position)
    ax.set(xlim=grid[0, [0, -1], 0], ylim=grid[[0, -1], 0, 1])
    ax.set_box_aspect(1)
    _draw_levels(ax, grid, values, levels)
    ax.set_title(f"gap at {'step' if stepped else 'time'} {time:g}{method}")
    canvas.name_axes(ax, symbols)
    return ax


def _restricted(adaptation: Adaptation, task: list[Any], constants: Any) -> Adaptation:
    """The same adaptation, with a number for every symbol but the model and `task`."""
    parts = {name: getattr(adaptation, name) for name in ("loss", "start", "metric", "step_size")}
    varying = [*task, *adaptation.model]
    parts = {
        name: canvas.fixed(part, constants, varying)
        for name, part in parts.items()
        if part is not None
    }
    return replace(adaptation, task=task, **parts)


def _closed_gaps(adaptation: Adaptation, grid: Any, time: float) -> Any:
    with suppress(NoClosedForm):
        gap = adaptation.gap(int(time) if time.is_integer() else time)
        return quietly_lambdified([list(adaptation.task)], gap)(grid)
    return None


def _ring(grid: Any) -> Any:
    low, high = grid[0, 0], grid[-1, -1]
    angles = (np.arange(8) + 0.5) * np.pi / 4
    return (low + high) / 2 + 0.42 * (high - low) * np.stack([np.cos(angles), np.sin(angles)], -1)


def _draw_levels(ax: Any, grid: Any, values: Any, levels: Any) -> None:
    finite = values[np.isfinite(values)]
    if not finite.size:
        raise ValueError("the gap is undefined all over `over`. Change the ranges or `time`")
    if np.ptp(finite) <= 1e-12 * np.abs(finite).max():
        ax.text(
            0.5, 0.98, "all tasks are on one leaf", ha="center", va="top", transform=ax.transAxes
        )
        return
    if levels is None:
        # Leaves that enclose these shares of the area are evenly spaced if they are circles.
        shares = np.linspace(0.2, 0.93, 5) ** 2
        levels = np.unique([float(f"{level:.2g}") for level in np.quantile(finite, shares)])
    lines = ax.contour(grid[..., 0], grid[..., 1], values, levels, colors=canvas.BLUE, linewidths=1)
    if spots := _clear_spots(ax, grid, lines.get_paths()):
        ax.clabel(lines, fmt="%g", fontsize="x-small", manual=spots)


def _clear_spots(ax: Any, grid: Any, paths: Any) -> list[Any]:
    """On each leaf, the point that is furthest from the flows, the frame and the other labels."""
    frame = [grid[0], grid[-1], grid[:, 0], grid[:, -1]]
    taken = np.concatenate([*frame, *(line.get_xydata() for line in ax.lines)])
    taken, span = taken[np.isfinite(taken).all(axis=1)], grid[-1, -1] - grid[0, 0]
    spots: list[Any] = []
    for path in paths:
        if len(path.vertices):
            room, _ = KDTree(np.vstack([taken, *spots]) / span).query(path.vertices / span)
            spots.append(path.vertices[room.argmax()])
    return spots


def _draw_flows(ax: Any, adaptation: Adaptation, tasks: Any, time: float, position: Any) -> None:
    times = time * np.linspace(0, 1, 100) ** 2
    if adaptation.step_size is not None:
        times = np.unique(np.linspace(0, time, 1000).round())
    place = quietly_lambdified(
        [list(adaptation.task), list(adaptation.model)], sympy.Matrix(position)
    )
    paths = place(tasks[:, None], trajectories(adaptation, tasks, times))[..., 0]
    for task, path in zip(tasks, paths, strict=True):
        ax.plot(*np.stack([path[-1], task]).T, ":", color=canvas.GREY, linewidth=0.8)
        ax.plot(*path.T, "o-", color=canvas.ORANGE, markevery=[-1], markersize=4, label="_flow")
    ax.plot(*tasks.T, "*", color=canvas.GREY, markersize=7)
    ax.plot(*paths[:, 0].T, "o", color="black", markersize=4)
