"""One learning rule, run in several charts."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np
import sympy
from scipy.optimize import least_squares

from ..numeric.models.compiled import CompiledModel
from ..symbolic.learning.models import Model
from ..symbolic.learning.reparameterization import Reparameterization
from ..symbolic.statements import arguments
from . import _canvas as canvas

_GUESSES = 10


def trajectories(
    model: Model,
    maps: Any,
    rule: Any,
    theta: Any,
    x: Any,
    y: Any,
    steps: int,
    *,
    constants: Any = None,
    loss: Any = None,
    plane: Any = None,
    ax: Any = None,
) -> Any:
    """The rule's path on `model.reparameterize(psi)` for each of `maps`, in the model's parameters.

    `maps` is a list, or a dict from labels, and None is the model's own chart. All paths start at
    `theta`. `constants` and `loss` are as in a compiled model's `run`. `plane` is the two
    parameters to draw, by default the first two. A single one is drawn against the step.

    >>> import covarify as cv, sympy
    >>> x, w, s = sympy.symbols("x w s")
    >>> maps = [None, cv.Reparameterization({w: 2 * s}, parameters=[s], target=[w])]
    >>> model, rule = cv.Model(w * x, [x], [w]), lambda at: -at.gradient / 4
    >>> ax = cv.plot.trajectories(model, maps, rule, theta=[0], x=[1], y=[4], steps=1)
    >>> [(line.get_label(), round(float(line.get_ydata()[-1]), 6)) for line in ax.lines[:2]]
    [('w', 1.0), ('w = 2*s', 4.0)]
    """
    canvas.require_model(model)
    parameters = list(model.parameters)
    shown = arguments.symbols(parameters[:2] if plane is None else plane, "`plane`")
    if len(shown) > 2 or not set(shown) <= set(parameters):
        raise ValueError(f"`plane` must list one or two of the parameters {parameters}")
    theta, x = canvas.numbers(theta, "`theta`").ravel(), canvas.rows(x, "`x`", len(model.inputs))
    if len(theta) != len(parameters):
        raise ValueError(f"`theta` must have one number for each of {parameters}")

    paths = []
    for label, psi in _labelled(maps, parameters):
        core = CompiledModel(model.reparameterize(psi))
        back = canvas.chart_map(psi, model)
        path = core.run(rule, _start(label, psi, back, theta), x, y, steps, constants, loss)
        if path.ndim != 2:
            raise ValueError("a picture shows one run in each chart: drop the batch axes")
        paths.append((label, back(path)[:, [parameters.index(each) for each in shown], 0].T))

    ax, lines = canvas.axes(ax), []
    # Paths that coincide stay visible through each other's dashes.
    for (label, path), style in zip(paths, cycle(["-", "--", "-.", ":"]), strict=False):
        lines += ax.plot(*path, linestyle=style, marker="o", markevery=[-1], label=label)
    ax.plot(*paths[0][1][:, :1], "o", color="black")
    for text in ax.legend(lines, [label for label, _ in paths]).get_texts():
        text.set(**canvas.AS_TEXT)
    canvas.name_axes(ax, [sympy.Symbol("step"), *shown][-2:])
    return ax


def _labelled(maps: Any, parameters: list[Any]) -> list[tuple[str, Reparameterization]]:
    if isinstance(maps, Mapping):
        pairs = [(str(label), psi) for label, psi in maps.items()]
    else:
        pairs = [("", psi) for psi in (maps if isinstance(maps, list | tuple) else [maps])]
    if not pairs or not all(isinstance(psi, Reparameterization | None) for _, psi in pairs):
        raise TypeError("`maps` must list one or more cv.Reparameterization, or None for no map")
    found = []
    for label, given in pairs:
        psi = given or Reparameterization({}, parameters, parameters)
        moved = [f"{key} = {value}" for key, value in psi.mapping.items() if key != value]
        found.append((label or ", ".join(moved or map(str, parameters)), psi))
    return found


def _start(label: str, psi: Reparameterization, back: Any, theta: Any) -> Any:
    """A point of the chart that `back` takes to theta."""
    low = np.array([0 if each.is_nonnegative else -np.inf for each in psi.parameters])
    high = np.array([0 if each.is_nonpositive else np.inf for each in psi.parameters])
    scale = np.where(theta == 0, 1, np.abs(theta))
    guesses = np.random.default_rng(0).normal(size=(_GUESSES, len(low)))
    guesses[0], guesses[1] = 1, np.resize(theta, len(low))

    def miss(point: Any) -> Any:
        return (back(point)[:, 0] - theta) / scale

    for guess in np.where((guesses < low) | (guesses > high), -guesses, guesses):
        if np.isfinite(miss(guess)).all():
            limits = {"xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15, "max_nfev": 100}
            # The search raises when a slope is not finite, at the edge of the map's domain.
            with suppress(ValueError), np.errstate(all="ignore"):
                found = least_squares(miss, guess, bounds=(low, high), x_scale="jac", **limits)
                if np.abs(found.fun).max() < 1e-9:
                    return found.x
    raise ValueError(
        f"no point of the chart {label!r} was found that maps to {theta.tolist()}. Choose a "
        "`theta` in the map's image"
    )
