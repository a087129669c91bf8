"""Where a group action takes some points."""

from typing import Any

import numpy as np
import sympy

from ..numeric.compiler.lambdify import quietly_lambdified
from ..symbolic.statements import arguments
from ..symbolic.transfer.actions import Action
from ..symbolic.transfer.field_claims import sign_conditions
from . import _canvas as canvas

_SAMPLES = 401


def orbits(action: Action, over: Any, points: Any, *, constants: Any = None, ax: Any = None) -> Any:
    """The orbit of each of `points` in the plane, as the group's parameters range `over`.

    Each parameter in `over` gives a curve, or dots if it is an integer, while the others stay at
    the identity. What `action.given` or a symbol's sign excludes is left out.

    >>> import covarify as cv, sympy
    >>> a, b, w = sympy.symbols("a b w")
    >>> shear = cv.Action({a: a + w * b, b: b}, group=[w], identity=[0])
    >>> cv.plot.orbits(shear, {w: (-1, 1)}, [(0, 2)]).lines[0].get_xydata()[-1].tolist()
    [2.0, 2.0]
    """
    if not isinstance(action, Action) or len(action.mapping) != 2:
        raise TypeError("the first argument must be a cv.Action on two coordinates")
    over, points = canvas.ranges(over), canvas.curves(points, "`points`")
    if stray := set(over) - set(action.group):
        raise ValueError(f"`over` has {arguments.names(stray)}, which is not in the group")
    coordinates, group = list(action.mapping), list(action.group)
    # Stand-ins without signs, since SymPy would take a declared sign for granted.
    plain = {each: sympy.Dummy(real=True) for each in [*coordinates, *group]}
    parts = sympy.Tuple(sympy.ImmutableMatrix(list(action.mapping.values())), *action.given)
    image, *given = canvas.fixed(parts, constants, list(plain)).xreplace(plain)
    allowed = sympy.Piecewise((1, sympy.And(*given, *sign_conditions(plain))), (0, True))
    inputs = [[plain[each] for each in part] for part in (coordinates, group)]
    move = quietly_lambdified(inputs, [image, allowed])
    identity = canvas.numbers(canvas.fixed(action.identity, constants, []), "the identity").T

    ax = canvas.axes(ax)
    for symbol, (low, high) in over.items():
        values = np.linspace(low, high, _SAMPLES)
        if symbol.is_integer:
            values = np.unique(np.linspace(np.ceil(low), np.floor(high), _SAMPLES).round())
            values = values[(low <= values) & (values <= high)]
        elements = np.repeat(identity, len(values), axis=0)
        elements[:, group.index(symbol)] = values
        moved, kept = move(points[:, None], elements)
        for index, path in enumerate(np.where(kept[..., None] == 1, moved[..., 0], np.nan)):
            ax.plot(*path.T, "." if symbol.is_integer else "-", color=f"C{index}")
    ax.plot(*points.T, "o", color="black", markersize=4)
    ax.set_aspect("equal", adjustable="datalim")
    canvas.name_axes(ax, coordinates)
    return ax
