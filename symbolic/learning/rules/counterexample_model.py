"""The model, map and data behind a refutation of covariance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from ..models import Model
from ..reparameterization import Reparameterization
from .maps import to_sympy
from .real_runs import Run
from .rule import LayerAt


class Visit(NamedTuple):
    """Exact values at one step. All but `theta_f` are in g's chart."""

    theta_f: Any
    theta: Any
    jacobian: Any
    residual: Any
    gradient: Any
    bends: list[Any]  # Each output's Hessian.
    hessian: Any
    map_jacobian: Any
    drift: Any  # Σ (∇L)ₖ ∇²ψₖ


@dataclass(frozen=True)
class Example:
    """On half the squared error, the rule treats `model` and `model.reparameterize(map)` apart.

    `theta` is in the map's parameters. With several steps, `later` has the (theta, inputs, targets)
    of those after the first.
    """

    model: Model
    map: Reparameterization
    theta: list[Any]
    inputs: list[list[int]]
    targets: list[Any]
    later: tuple[tuple[list[Any], list[list[int]], list[Any]], ...] = ()
    runs: tuple[Run, ...] = ()  # If the rule is from code: that code in f's chart, then in g's.


@dataclass(frozen=True)
class LayerExample:
    """A layer on which the rule's steps in the two charts part: W_g = left·W_f·rightᵀ.

    `in_g` has what the rule sees at each step in g's chart, as SymPy matrices.
    """

    left: Any
    right: Any
    in_g: tuple[LayerAt, ...]
    runs: tuple[Run, ...] = ()  # As in `Example`.

    @property
    def in_f(self) -> tuple[LayerAt, ...]:
        """The same in f's chart."""
        p, q = self.left, self.right
        return tuple(
            LayerAt(
                p.inv() * at.weight * q.T.inv(),
                q.T * at.inputs,
                p.T * at.output_gradients,
                p.T * at.gradient * q,
            )
            for at in self.in_g
        )


def example(psi: Reparameterization, visits: list[Visit]) -> Example | None:
    """A model with one quadratic for each input, or None unless it gives just these values."""
    weights, count = sympy.Matrix(psi.target), visits[0].jacobian.nrows()
    x = sympy.symbols(f"x1:{count * len(visits) + 1}", real=True)
    pieces = []
    for visit in visits:
        step = weights - to_sympy(visit.theta)
        for slope, bend in zip(to_sympy(visit.jacobian).tolist(), visit.bends, strict=True):
            pieces.append(sympy.expand(step.dot(slope) + step.dot(to_sympy(bend) * step) / 2))
    batches = []
    for index, visit in enumerate(visits):
        rows = range(index * count, (index + 1) * count)
        targets = list(-to_sympy(visit.residual))
        if not _agrees(psi, [pieces[row] for row in rows], targets, visit):
            return None
        inputs = [[int(row == column) for column in range(len(x))] for row in rows]
        batches.append((list(to_sympy(visit.theta_f)), inputs, targets))
    expression = sum(each * piece for each, piece in zip(x, pieces, strict=True))
    model = Model(expression, inputs=list(x), parameters=list(psi.target))
    return Example(model, psi, *batches[0], later=tuple(batches[1:]))


def _agrees(psi: Reparameterization, outputs: list[Any], targets: list[Any], visit: Visit) -> bool:
    """Differentiate the model itself in both charts, and compare with the laws that were used."""
    moved = dict(psi.mapping)
    p = visit.map_jacobian
    in_f = visit.theta_f, visit.jacobian * p, p.transpose() * visit.hessian * p + visit.drift
    charts = [
        (psi.target, outputs, visit.theta, visit.jacobian, visit.hessian),
        (psi.parameters, [output.xreplace(moved) for output in outputs], *in_f),
    ]
    for parameters, values, theta, jacobian, hessian in charts:
        point = dict(zip(parameters, to_sympy(theta), strict=True))
        residual = (sympy.Matrix(values) - sympy.Matrix(targets)).xreplace(point)
        slopes = sympy.Matrix(values).jacobian(list(parameters))
        there = slopes.xreplace(point)
        bend = (slopes.T * residual).jacobian(list(parameters)).xreplace(point)
        found = residual, there, there.T * there + bend
        if found != tuple(map(to_sympy, (visit.residual, jacobian, hessian))):
            return False
    return True
