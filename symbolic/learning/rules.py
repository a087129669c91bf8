"""Learning rules: functions from what is known at a point to the step that they take."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from ..prover.errors import StatementError
from ..prover.statements.vocabulary import pinv

# The names in a statement about a rule: those of `At`, then those that a proof brings in.
_OUR_NAMES = re.compile(r"(J|r|C|∇L|H|θ|θ_f|∇ψ|∇L·∇²ψ)(_\d+)?|N|n|n_f|.*′(_f)?")


class Size(sympy.Symbol):  # type: ignore[misc]
    """A size of ours. Its class keeps it apart from a user's Symbol of the same name."""


class Quantity(sympy.MatrixSymbol):  # type: ignore[misc]
    """A matrix of ours. Its class keeps it apart from a user's MatrixSymbol of the same name."""


OUTPUTS, PARAMETERS = (Size(name, integer=True, positive=True) for name in "Nn")


def is_taken(thing: Any) -> bool:
    """Whether this is a user's symbol or function, with a name that one of ours may have."""
    return not isinstance(thing, Size | Quantity) and bool(_OUR_NAMES.fullmatch(thing.name))


def with_our_sizes(expression: Any) -> Any:
    """A user's Symbol named N or n is a constant, unless it is a size: then it can only be ours."""
    if not isinstance(expression, sympy.Basic):
        return expression
    ours = {size.name: size for size in (OUTPUTS, PARAMETERS)}
    leaves = expression.atoms(sympy.MatrixSymbol, sympy.Identity, sympy.ZeroMatrix, sympy.OneMatrix)
    sizes = {size for leaf in leaves for size in leaf.shape if type(size) is sympy.Symbol}
    return expression.xreplace({size: ours[size.name] for size in sizes if size.name in ours})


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
    step = with_our_sizes(result[0])
    shape = getattr(step, "shape", None)
    if shape != at.theta.shape:
        found = "a {}×{} matrix".format(*shape) if shape else f"a {type(step).__name__}"
        raise StatementError(f"a step must be an n×1 matrix like at.gradient, but it is {found}")
    return step, result[1]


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
        matrix = with_our_sizes(metric(at)) if metric else at.jacobian.T * at.jacobian
        if getattr(matrix, "shape", None) != at.hessian.shape:
            raise StatementError("the metric must be an n×n matrix, like at.hessian")
        return pinv(matrix) * step, state

    return Rule(update, plain.init) if isinstance(rule, Rule) else lambda at: update(at, ())[0]
