"""Learning rules: functions from what is known at a point to the step that they take."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from ...statements.errors import StatementError
from ...statements.vocabulary import pinv

# The names in a statement about a rule: those of `At`, then those that a proof brings in.
_OUR_NAMES = re.compile(r"(J|r|C|∇L|H|θ|θ_f|∇ψ|∇L·∇²ψ)(_\d+)?|N|n|n_f|.*′")


class Size(sympy.Symbol):  # type: ignore[misc]
    """A size of ours. Its class keeps it apart from a user's Symbol of the same name."""


class Quantity(sympy.MatrixSymbol):  # type: ignore[misc]
    """A matrix of ours. Its class keeps it apart from a user's MatrixSymbol of the same name."""


_SIZES = {name: Size(name, integer=True, positive=True) for name in "Nn"}
OUTPUTS, PARAMETERS = _SIZES.values()


def is_taken(thing: Any) -> bool:
    """Whether this is a user's symbol or function, with a name that one of ours may have."""
    return not isinstance(thing, Size | Quantity) and bool(_OUR_NAMES.fullmatch(thing.name))


def with_our_sizes(*expressions: Any) -> list[Any]:
    """A user's Symbol named N or n is a constant, unless it is a size anywhere: then it is ours."""
    whole = sympy.Tuple(*(each for each in expressions if isinstance(each, sympy.Basic)))
    leaves = whole.atoms(sympy.MatrixSymbol, sympy.Identity, sympy.ZeroMatrix, sympy.OneMatrix)
    sizes = {size for leaf in leaves for size in leaf.shape if type(size) is sympy.Symbol}
    same = {size: _SIZES[size.name] for size in sizes if size.name in _SIZES}
    return [each.xreplace(same) if isinstance(each, sympy.Basic) else each for each in expressions]


def shape_of(expression: Any) -> tuple[Any, ...]:
    """A matrix's shape in our sizes. Anything else has none."""
    shape = getattr(expression, "shape", ())
    return tuple(_SIZES.get(x.name, x) if type(x) is sympy.Symbol else x for x in shape)


@dataclass(frozen=True)
class At:
    """What a rule sees, for a loss that is a sum over N outputs of a model with n parameters."""

    jacobian: Any  # Of the outputs, N×n.
    residual: Any  # The loss's derivative in the outputs, N×1.
    curvature: Any  # Its Hessian in the outputs, N×N.
    gradient: Any  # Jᵀr, n×1.
    hessian: Any  # Of the loss in the parameters, n×n.
    theta: Any  # The parameters, n×1.


def symbolic_point(suffix: str = "") -> At:
    """A symbol of its own for each quantity, so that SymPy has nothing to cancel."""
    outputs, n = OUTPUTS, PARAMETERS
    shapes = {"J": (outputs, n), "r": (outputs, 1), "C": (outputs, outputs)}
    shapes |= {"∇L": (n, 1), "H": (n, n), "θ": (n, 1)}
    return At(*(Quantity(name + suffix, *shape) for name, shape in shapes.items()))


@dataclass(frozen=True)
class Rule:
    """A rule with state: `init(at)` gives the first state, `update(at, state)` gives (step, state).

    The state is a SymPy scalar or matrix, or a tuple of them.

    >>> import covarify as cv, sympy
    >>> def update(at, velocity):
    ...     velocity = velocity / 2 - at.gradient
    ...     return velocity, velocity
    >>> momentum = cv.Rule(update, init=lambda at: sympy.ZeroMatrix(*at.theta.shape))
    >>> print(cv.covariance(momentum, under="orthogonal", steps=2).status)
    proved
    """

    update: Callable[[At, Any], tuple[Any, Any]]
    init: Callable[[At], Any]

    def __post_init__(self) -> None:
        if not callable(self.update) or not callable(self.init):
            raise TypeError("cv.Rule takes two functions: update(at, state) and init(at)")


def as_rule(rule: Any) -> Rule:
    if isinstance(rule, Rule):
        return rule
    if not callable(rule):
        raise TypeError("a rule is a function of `at` that returns the step, or a cv.Rule")
    return Rule(lambda at, state: (rule(at), state), lambda at: ())


def take_step(rule: Rule, at: At, state: Any) -> tuple[Any, Any]:
    """The rule's step and next state, once the step is known to have the parameters' shape."""
    result = rule.update(at, state)
    if not isinstance(result, tuple) or len(result) != 2:
        raise StatementError("a rule's update must return a pair, (step, state)")
    shape = shape_of(result[0])
    if shape != at.theta.shape:
        found = "a {}×{} matrix".format(*shape) if shape else f"a {type(result[0]).__name__}"
        raise StatementError(f"a step must be an n×1 matrix like at.gradient, but it is {found}")
    return result


def naturalize(rule: Any, metric: Callable[[At], Any] | None = None) -> Any:
    """The rule with its step multiplied by G⁺, where G is `metric(at)`, or JᵀJ by default.

    >>> import covarify as cv
    >>> natural = cv.naturalize(lambda at: -at.gradient)
    >>> print(cv.covariance(natural, under="diffeomorphism", on="batch").status)
    proved
    """
    plain = as_rule(rule)

    def update(at: At, state: Any) -> tuple[Any, Any]:
        step, state = take_step(plain, at, state)
        matrix = metric(at) if metric else at.jacobian.T * at.jacobian
        if shape_of(matrix) != at.hessian.shape:
            raise StatementError("the metric must be an n×n matrix, like at.hessian")
        return pinv(matrix) * step, state

    return Rule(update, plain.init) if isinstance(rule, Rule) else lambda at: update(at, ())[0]
