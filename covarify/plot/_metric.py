"""A metric as a field of ellipses."""

from typing import Any

import numpy as np

from ..numeric.compiler.lambdify import quietly_lambdified
from ..symbolic.statements import arguments
from . import _canvas as canvas

# Lengths are in cells of the grid.
_REACH = 0.46
_HALF_STRIP = 0.14
_NEGLIGIBLE = 1e-12


def metric(G: Any, over: Any, *, constants: Any = None, count: int = 7, ax: Any = None) -> Any:
    """Around each of count×count points, the steps d with dᵀGd ≤ ε², for one ε throughout.

    `over` gives the ranges of the two parameters, in the order of G's rows. Where G is singular the
    shape is a strip. A shape that leaves its cell is cut off, and orange. A cross marks a point
    where G is undefined, or gives some step a negative squared length.

    >>> import covarify as cv, sympy
    >>> mu, sigma = sympy.symbols("mu sigma")
    >>> ax = cv.plot.metric(sympy.diag(1, 2) / sigma**2, {mu: (-1, 1), sigma: (1, 3)}, count=4)
    >>> len(ax.patches)
    16
    """
    if not isinstance(count, int | np.integer) or not 2 <= count <= 40:
        raise ValueError(f"`count` must be a whole number from 2 to 40, not {count!r}")
    G = arguments.exact(G, "the metric")
    if not G.is_Matrix or G.shape != (2, 2):
        raise ValueError("the metric must be a 2×2 Matrix. For a slice, take G[:2, :2]")
    symbols, grid = canvas.plane(over, count)
    cell, centres = grid[1, 1] - grid[0, 0], grid.reshape(-1, 2)
    values = quietly_lambdified([symbols], canvas.fixed(G, constants, symbols))(centres)
    defined = np.isfinite(values).all(axis=(1, 2))
    values[~defined] = 0
    # A length sees only the symmetric part.
    sizes, directions = np.linalg.eigh((values + values.mT) / 2 * np.outer(cell, cell))
    sizes[np.abs(sizes) <= _NEGLIGIBLE * np.abs(sizes).max(axis=1, keepdims=True)] = 0
    drawn = defined & (sizes[:, 0] >= 0)
    if not drawn.any():
        raise ValueError("the metric is undefined or has a negative direction all over `over`")

    ax, radius = canvas.axes(ax), _radius(sizes[drawn])
    for centre, size, frame in zip(centres[drawn], sizes[drawn], directions[drawn], strict=True):
        outline, cut = _outline(size / radius**2)
        colour = canvas.ORANGE if cut else canvas.BLUE
        corners = centre + outline @ frame.T * cell
        ax.fill(*corners.T, facecolor=(colour, 0.2), edgecolor=colour, linewidth=1)
    ax.plot(*centres[~drawn].T, "x", color=canvas.GREY)
    low, high = centres[0] - 0.6 * cell, centres[-1] + 0.6 * cell
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.set_box_aspect(1)
    canvas.name_axes(ax, symbols)
    return ax


def _radius(sizes: Any) -> float:
    """An ε at which most ellipses fit their cells, so that one huge one does not hide the rest."""
    for column, length, share in ((0, _REACH, 0.1), (1, _HALF_STRIP, 0.5)):
        if (positive := sizes[sizes[:, column] > 0, column]).size:
            return length * float(np.sqrt(np.quantile(positive, share, method="lower")))
    return 1


def _outline(sizes: Any) -> tuple[Any, bool]:
    """The curve Σ sizeᵢ·dᵢ² = 1, kept within reach, and whether that cut it."""
    angles = np.linspace(0, 2 * np.pi, 241)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    # Stretched like the ellipse, so that a thin one has points all along it.
    rays = circle / np.sqrt(np.maximum(sizes, _REACH**-2))
    gauge = np.maximum(rays**2 @ sizes, (rays**2).sum(axis=1) / _REACH**2)
    return rays / np.sqrt(gauge)[:, None], bool(sizes[0] * _REACH**2 < 0.999)
