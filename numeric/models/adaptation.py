"""Following an adaptation in floating point, for a batch of tasks at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.integrate
import scipy.optimize
import sympy

from ...symbolic.transfer.adaptation import Adaptation
from ..compiler.lambdify import quietly_lambdified

MOST_EVALUATIONS = 100_000


def trajectories(
    adaptation: Adaptation, tasks: Any, times: Any, constants: Mapping[Any, Any] | None = None
) -> Any:
    """The model `[..., time, model]` for `tasks` `[..., task]`, at times or counts of steps.

    `constants` gives a number to each symbol that is in neither the task nor the model.
    """
    times, tasks = np.asarray(times, dtype=float), np.asarray(tasks, dtype=float)
    if times.ndim != 1 or not times.size or not np.all(np.isfinite(times) & (times >= 0)):
        raise ValueError("`times` must be a list of finite numbers, 0 or more")
    if tasks.shape[-1:] != (len(adaptation.task),):
        raise ValueError(f"`tasks` must have shape [..., {len(adaptation.task)}]: {tasks.shape}")
    symbols = [list(adaptation.task), list(adaptation.model)]
    change = (adaptation.step_size or 1) * adaptation.field
    field, origin = (
        sympy.Matrix(each).subs(constants or {}) for each in (change, adaptation.start)
    )
    if unknown := (field.free_symbols | origin.free_symbols).difference(*symbols):
        raise ValueError(f"give `constants` a value for {', '.join(sorted(map(str, unknown)))}")
    compiled = quietly_lambdified(symbols, field)
    start = quietly_lambdified(symbols, origin)(tasks, np.zeros(len(adaptation.model)))[..., 0]
    stops, order = np.unique(times, return_inverse=True)
    follow = _integrate if adaptation.step_size is None else _step
    path = follow(lambda model: compiled(tasks, model)[..., 0], start, stops)
    return np.moveaxis(path[order], 0, -2)


def gaps(adaptation: Adaptation, tasks: Any, time: float) -> Any:
    """The loss at `time`, minus the local minimum below it, for `tasks` `[..., task]`."""
    ends = trajectories(adaptation, tasks, [time])[..., 0, :]
    symbols = [list(adaptation.task), list(adaptation.model)]
    slopes = sympy.Matrix([adaptation.loss]).jacobian(symbols[1])
    measure = quietly_lambdified(symbols, [adaptation.loss, slopes])

    # The tasks are independent, so minimising their sum minimises each.
    def total(models: Any) -> tuple[Any, Any]:
        losses, gradients = measure(tasks, models.reshape(ends.shape))
        return losses.sum(), gradients.ravel()

    options = {"ftol": 0, "gtol": 1e-10, "maxiter": 1000, "maxfun": 2000}
    with np.errstate(all="ignore"):
        found = scipy.optimize.minimize(
            total, ends.ravel(), method="L-BFGS-B", jac=True, options=options
        )
    losses, steepness = measure(tasks, ends)
    least, remaining = measure(tasks, found.x.reshape(ends.shape))
    if not np.abs(remaining).max() <= 1e-3 * np.abs(steepness).max() + 1e-9:
        raise ValueError(
            "no minimum of the loss was found below the flow, so there is no gap. The loss must be "
            "smooth and bounded below for every task in range"
        )
    return losses - least


def _step(change: Any, model: Any, stops: Any) -> Any:
    if np.any(stops % 1) or stops[-1] > MOST_EVALUATIONS:
        raise ValueError(f"`times` counts steps: use whole numbers up to {MOST_EVALUATIONS}")
    path = []
    for steps in np.diff(stops, prepend=0):
        for _ in range(int(steps)):
            model = model + change(model)
        path.append(model)
    return np.array(path)


def _integrate(field: Any, start: Any, stops: Any) -> Any:
    if stops[-1] == 0 or not start.size:
        return np.broadcast_to(start, (len(stops), *start.shape))
    budget = iter(range(MOST_EVALUATIONS))

    def velocity(time: float, state: Any) -> Any:
        value = field(state.reshape(start.shape)).ravel()
        if next(budget, None) is None or not np.all(np.isfinite(value)):
            raise ValueError(f"the flow cannot be followed past time {time:.3g}. Stop before it")
        return value

    options = {"rtol": 1e-12, "atol": 1e-13}
    span = (0, stops[-1])
    result = scipy.integrate.solve_ivp(velocity, span, start.ravel(), "DOP853", stops, **options)
    if not result.success:
        raise ValueError(f"the flow cannot be followed to time {stops[-1]:g}: {result.message}")
    return result.y.T.reshape(len(stops), *start.shape)
