"""Everyday models, each with seeded parameters and inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise
from typing import Any

import numpy as np
import sympy

Formula = tuple[Any, list[Any], list[Any]]  # the expression, its inputs and its parameters

_serial = count()


def _fresh() -> Any:
    """A symbol that no cache has seen."""
    return sympy.Symbol(f"s{next(_serial)}")


def sine() -> Formula:
    x, amplitude, frequency, phase = (_fresh() for _ in range(4))
    return amplitude * sympy.sin(frequency * x + phase), [x], [amplitude, frequency, phase]


def gaussian() -> Formula:
    x, mean, scale = (_fresh() for _ in range(3))
    density = -((x - mean) ** 2) / (2 * scale**2) - sympy.log(scale) - sympy.log(2 * sympy.pi) / 2
    return density, [x], [mean, scale]


def _symbols(count: int) -> list[Any]:
    return [_fresh() for _ in range(count)]


def _affine(weights: list[Any], inputs: list[Any]) -> Any:
    return sum(w * unit for w, unit in zip(weights, [*inputs, 1], strict=True))


def oscillator() -> Formula:
    t, amplitude, decay, frequency, phase, level = _symbols(6)
    wave = amplitude * sympy.exp(-decay * t) * sympy.cos(frequency * t + phase)
    return wave + level, [t], [amplitude, decay, frequency, phase, level]


def dose_response() -> Formula:
    dose, bottom, top, middle, slope = _symbols(5)
    response = bottom + (top - bottom) / (1 + (dose / middle) ** slope)
    return response, [dose], [bottom, top, middle, slope]


def polynomial() -> Formula:
    x, weights = _fresh(), _symbols(10)
    return sum(weight * x**k for k, weight in enumerate(weights)), [x], weights


def logistic() -> Formula:
    inputs, weights = _symbols(12), _symbols(13)
    return 1 / (1 + sympy.exp(-_affine(weights, inputs))), inputs, weights


def softmax() -> Formula:
    inputs, rows = _symbols(6), [_symbols(7) for _ in range(4)]
    scores = [_affine(row, inputs) for row in rows]
    weights = [weight for row in rows for weight in row]
    return scores[0] - sympy.log(sum(map(sympy.exp, scores))), inputs, weights


def mixture() -> Formula:
    x, parts = _fresh(), [_symbols(3) for _ in range(3)]
    density = sum(p / s * sympy.exp(-((x - m) ** 2) / (2 * s**2)) for p, m, s in parts)
    return sympy.log(density), [x], [parameter for part in parts for parameter in part]


def radial_basis() -> Formula:
    (x, y), parts = _symbols(2), [_symbols(4) for _ in range(8)]
    bumps = sum(h * sympy.exp(-g * ((x - u) ** 2 + (y - v) ** 2)) for h, g, u, v in parts)
    return bumps, [x, y], [parameter for part in parts for parameter in part]


def _gelu(unit: Any) -> Any:
    return unit * (1 + sympy.erf(unit / sympy.sqrt(2))) / 2


def network(*widths: int, activation: Callable[[Any], Any] = sympy.tanh) -> Formula:
    layer = inputs = _symbols(widths[0])
    parameters = []
    for depth, (before, after) in enumerate(pairwise(widths), start=2):
        rows = [_symbols(before + 1) for _ in range(after)]
        parameters += [weight for row in rows for weight in row]
        layer = [_affine(row, layer) for row in rows]
        if depth < len(widths):
            layer = [activation(unit) for unit in layer]
    return layer[0], inputs, parameters


@dataclass(frozen=True)
class Workload:
    name: str
    formula: Callable[[], Formula]
    size: int
    lowest_parameter: float = -1
    has_positive_inputs: bool = False

    def data(self, scale: int = 1) -> tuple[Any, Any]:
        _, inputs, parameters = self.formula()
        random = np.random.default_rng(0)
        theta = random.uniform(self.lowest_parameter, 1, len(parameters))
        x = random.standard_normal((scale * self.size, len(inputs)))
        return theta, abs(x) if self.has_positive_inputs else x


WORKLOADS = [
    Workload("sine", sine, 10**6, lowest_parameter=0.5),
    Workload("gaussian", gaussian, 10**6, lowest_parameter=0.5),
    Workload("oscillator", oscillator, 10**6, lowest_parameter=0.5),
    Workload("dose response", dose_response, 10**6, lowest_parameter=0.5, has_positive_inputs=True),
    Workload("polynomial", polynomial, 5 * 10**5),
    Workload("logistic", logistic, 5 * 10**5),
    Workload("softmax", softmax, 2 * 10**5),
    Workload("mixture", mixture, 5 * 10**5, lowest_parameter=0.5),
    Workload("radial basis", radial_basis, 2 * 10**5, lowest_parameter=0.1),
    Workload("GELU network", partial(network, 4, 8, 1, activation=_gelu), 10**5),
    Workload("small network", partial(network, 1, 8, 1), 10**6),
    Workload("deep network", partial(network, 2, 8, 8, 1), 10**5),
]
