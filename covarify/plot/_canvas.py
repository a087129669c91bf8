"""What the pictures have in common: their axes, their labels and the reading of arguments."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from ..numeric.compiler.lambdify import quietly_lambdified
from ..symbolic.learning.models import Model
from ..symbolic.learning.reparameterization import Reparameterization
from ..symbolic.statements import arguments

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#555555"
# Without these, matplotlib reads a dollar sign in a name as TeX.
AS_TEXT = {"parse_math": False, "usetex": False}
MOST_CURVES = 1000


def axes(ax: Any) -> Any:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("cv.plot needs matplotlib: pip install 'covarify[plot]'") from error
    return pyplot.subplots(layout="constrained")[1]


def name_axes(ax: Any, symbols: Sequence[Any]) -> None:
    ax.set_xlabel(symbols[0].name, **AS_TEXT)
    ax.set_ylabel(symbols[1].name, **AS_TEXT)


def require_model(model: Any) -> None:
    if not isinstance(model, Model):
        raise TypeError("the first argument must be a cv.Model")
    model._require_listed_parameters("a plot")


def numbers(values: Any, role: str) -> Any:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{role} must hold only real numbers, in rows of one length") from None
    if not array.size or not np.isfinite(array).all():
        raise ValueError(f"{role} must hold finite numbers, and at least one")
    return array


def rows(values: Any, role: str, width: int) -> Any:
    """Points `[point, width]`. One point, or points of one coordinate, may come as a flat list."""
    array = numbers(values, role)
    if array.size == width or (width == 1 and array.ndim == 1):
        array = array.reshape(-1, width)
    if array.shape[1:] != (width,):
        raise ValueError(f"{role} must list points with {width} coordinates, not {array.shape}")
    return array


def curves(values: Any, role: str) -> Any:
    """Points of the plane that each get a curve."""
    points = rows(values, role, 2)
    if len(points) > MOST_CURVES:
        raise ValueError(f"{role} has {len(points)} points. Draw at most {MOST_CURVES}")
    return points


def ranges(over: Any) -> dict[Any, Any]:
    if not isinstance(over, Mapping):
        raise TypeError("`over` must be a dict from each Symbol to its range, as in {a: (0, 1)}")
    found = {}
    for symbol in arguments.symbols(list(over), "`over`"):
        ends = over[symbol].args[:2] if isinstance(over[symbol], sympy.Interval) else over[symbol]
        ends = found[symbol] = numbers(ends, f"the range of {symbol}")
        if ends.shape != (2,) or ends[0] >= ends[1]:
            raise ValueError(f"the range of {symbol} must be (low, high), with low < high")
    return found


def plane(over: Any, count: int) -> tuple[list[Any], Any]:
    """The two symbols of `over`, and a grid `[row, column, 2]` that covers their ranges."""
    found = ranges(over)
    if len(found) != 2:
        raise ValueError(f"`over` must have two symbols, not {len(found)}. Fix any in `constants`")
    sides = (np.linspace(low, high, count) for low, high in found.values())
    return list(found), np.stack(np.meshgrid(*sides), axis=-1)


def fixed(formula: Any, constants: Any, varying: Sequence[Any]) -> Any:
    """The formula with its constants put in, so that only `varying` is left."""
    if not isinstance(constants or {}, Mapping):
        raise TypeError("`constants` must be a dict from each Symbol to a number")
    values = {
        symbol: arguments.scalar(constants[symbol], f"the value of {symbol}")
        for symbol in arguments.symbols(list(constants or {}), "`constants`", may_be_empty=True)
    }
    arguments.refuse_namesakes(formula, *values, *varying)
    arguments.refuse_shared(values, varying, "{} varies in this picture: drop it from `constants`")
    formula = formula.subs(values)
    if unknown := formula.free_symbols - set(varying):
        raise ValueError(f"give `constants` a value for {arguments.names(unknown)}")
    return formula


def chart_map(psi: Reparameterization, model: Model, constants: Any = None) -> Any:
    """psi in NumPy: from points `[..., n]` of its chart to the model's parameters `[..., m, 1]`."""
    image = sympy.Matrix([psi.mapping[each] for each in model.parameters])
    return quietly_lambdified([list(psi.parameters)], fixed(image, constants, psi.parameters))
