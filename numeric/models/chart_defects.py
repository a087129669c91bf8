"""How far one step of learning depends on the chart, measured in floating point."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from ..compiler.lambdify import quietly_lambdified


@dataclass(frozen=True)
class Chart:
    """A model, a formula in `parameters` and `inputs`, and the `point` that it steps from."""

    output: Any
    parameters: Any
    inputs: Any
    point: Any

    def evaluate(self, formula: Any, point: Any, x: Any) -> Any:
        return quietly_lambdified([list(self.parameters), list(self.inputs)], formula)(point, x)

    def direction(self, x: Any, y: Any, natural: bool) -> Any:
        """Descent on half the mean squared error, for `x` `[example, input]` and `y`."""
        slopes = sympy.Matrix([self.output]).jacobian(list(self.parameters))
        jacobian = self.evaluate(slopes, self.point, x)[:, 0]
        residual = np.asarray(y) - self.evaluate(self.output, self.point, x)
        if not (np.isfinite(jacobian).all() and np.isfinite(residual).all()):
            raise ValueError("the model or its gradient is undefined at the start. Move the point")
        if natural:
            return np.linalg.lstsq(jacobian, residual)[0]
        return jacobian.T @ residual / len(residual)


def defects(
    first: Chart, second: Chart, step: Callable[[Chart], Any], x: Any, step_sizes: Any
) -> Any:
    """For each step size, the most that two charts' outputs at `x` differ after one step.

    `step` gives a chart's direction. The two points must be the same function.
    """
    sizes = np.concatenate([[0], step_sizes])[:, None, None]
    one, other = (
        chart.evaluate(chart.output, np.asarray(chart.point) + sizes * step(chart), x)
        for chart in (first, second)
    )
    if not np.allclose(one[0], other[0], rtol=1e-9, atol=1e-12):
        raise ValueError("the charts differ before the step: map one point to the other")
    return np.abs(one - other).max(axis=-1)[1:]


def slope(step_sizes: Any, values: Any) -> float:
    """The order p of values ≈ c·step_sizeᵖ, by least squares on logarithmic axes."""
    points = np.array([step_sizes, values], dtype=float)
    if not np.all(np.isfinite(points) & (points > 0)) or len(set(points[0])) < 2:
        raise ValueError("a slope needs positive values at two or more positive step sizes")
    across, up = np.log(points)
    return float(np.polyfit(across, up, 1)[0])
