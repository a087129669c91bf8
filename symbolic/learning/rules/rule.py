"""Learning rules: functions from what is known at a point to the step that they take."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from ...statements.errors import StatementError
from ...statements.symbols import Symbols
from ...statements.vocabulary import pinv
from .sharing import Sharing, distinct_nodes

# The names in a statement about a rule: those of `At`, then those that a proof brings in.
_OUR_NAMES = re.compile(r"(J|r|C|∇L|H|θ|θ_f|∇ψ|∇L·∇²ψ)(_\d+)?|N|n|n_f|.*′")
_LAYER_NAMES = re.compile(r"(W|A|Δ|∇L)(_\d+)?|P|Q|N|m|n|.*′")
_FOR_A_LAYER = (
    'Give `under` a pair of classes, such as ("orthogonal", "orthogonal"), or give cv.same_rule '
    "layer=True"
)
_FOR_A_VECTOR = 'Give `under` one class, such as "orthogonal", and cv.same_rule no layer=True'


class OtherKind(StatementError, AttributeError):
    """A layer's rule was taken for one on a vector of parameters, or the reverse."""


class Size(sympy.Symbol):  # type: ignore[misc]
    """A size of ours. Its class keeps it apart from a user's Symbol of the same name."""


class Quantity(sympy.MatrixSymbol):  # type: ignore[misc]
    """A matrix of ours. Its class keeps it apart from a user's MatrixSymbol of the same name."""


class SharingQuantity(Sharing, Quantity):
    """One that a rule may iterate on."""


_SIZES = {name: Size(name, integer=True, positive=True) for name in "Nnm"}
OUTPUTS, PARAMETERS, ROWS = _SIZES.values()  # A layer has N examples, and an m×n weight.


def is_taken(thing: Any, layer: bool = False) -> bool:
    """Whether this is a user's symbol or function, with a name that one of ours may have."""
    names = _LAYER_NAMES if layer else _OUR_NAMES
    return not isinstance(thing, Size | Quantity) and bool(names.fullmatch(thing.name))


def with_our_sizes(
    *expressions: Any, layer: bool = False, symbols: Symbols | None = None
) -> list[Any]:
    """A user's Symbol named N or n is a constant, unless it is a size anywhere: then it is ours.

    For a layer, so is one named m. `symbols` carries that from one call to the next.
    """
    kinds = sympy.MatrixSymbol | sympy.Identity | sympy.ZeroMatrix | sympy.OneMatrix
    nodes = distinct_nodes(*(each for each in expressions if isinstance(each, sympy.Basic)))
    leaves = (each for each in nodes if isinstance(each, kinds))
    sizes = {size for leaf in leaves for size in leaf.shape if type(size) is sympy.Symbol}
    ours = ("N", "n", "m") if layer else ("N", "n")
    same = {size: _SIZES[size.name] for size in sizes if size.name in ours}
    if symbols is not None:
        for size in same.keys() & symbols.originals.values():
            raise StatementError(
                f"{size} is a constant in one place and a size in another. Take the size from "
                "at.gradient.shape, or rename the constant"
            )
        symbols.as_sizes |= same
        same = symbols.as_sizes
    return [x.xreplace(same) if same and isinstance(x, sympy.Basic) else x for x in expressions]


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

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in LayerAt.__dataclass_fields__:
                raise OtherKind(f"at.{name} is a layer's, so this is a layer rule. {_FOR_A_LAYER}")
            return object.__getattribute__(self, name)


@dataclass(frozen=True)
class LayerAt:
    """What a layer's rule sees. The layer computes s = Wa for each of N examples."""

    weight: Any  # W, m×n.
    inputs: Any  # A column a for each example, n×N.
    output_gradients: Any  # The loss's derivative in s for each example, m×N.
    gradient: Any  # output_gradients·inputsᵀ, m×n.

    @property
    def theta(self) -> Any:
        """The weight, so that a rule which reads only it and the gradient is of both kinds."""
        return self.weight

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in At.__dataclass_fields__:
                raise OtherKind(
                    f"a layer has no at.{name}, only at.weight, at.inputs, at.output_gradients "
                    f"and at.gradient. {_FOR_A_VECTOR}"
                )
            return object.__getattribute__(self, name)


def symbolic_point(suffix: str = "", layer: bool = False) -> Any:
    """An `At` or a `LayerAt` with a symbol for each quantity, so that SymPy cancels nothing."""
    outputs, n, m = OUTPUTS, PARAMETERS, ROWS
    shapes: dict[str, tuple[Any, Any]]
    if layer:
        shapes = {"W": (m, n), "A": (n, outputs), "Δ": (m, outputs), "∇L": (m, n)}
    else:
        shapes = {"J": (outputs, n), "r": (outputs, 1), "C": (outputs, outputs)}
        shapes |= {"∇L": (n, 1), "H": (n, n), "θ": (n, 1)}
    kinds = {name: SharingQuantity if layer or name == "∇L" else Quantity for name in shapes}
    quantities = (kinds[name](name + suffix, *shape) for name, shape in shapes.items())
    return (LayerAt if layer else At)(*quantities)


def require_kind(rule: Any, layer: bool) -> None:
    """A rule that was read from code knows its kind. Any other shows it by what it reads."""
    if getattr(rule, "layer", layer) != layer:
        raise OtherKind(
            f"the rule was read without layer=True, so it is not a layer's. {_FOR_A_VECTOR}"
            if layer
            else f"the rule was read with layer=True. {_FOR_A_LAYER}"
        )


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

    update: Callable[[Any, Any], tuple[Any, Any]]
    init: Callable[[Any], Any]

    def __post_init__(self) -> None:
        if not callable(self.update) or not callable(self.init):
            raise TypeError("cv.Rule takes two functions: update(at, state) and init(at)")

    @staticmethod
    def from_optax(factory: Any, /, *, layer: bool = False, **keywords: Any) -> "Rule":
        """The rule that `factory(**keywords)`, an optax transformation, computes.

        A keyword is a number, an option, a SymPy expression, a tuple of them, or a `cv.function`
        of the step's number from 0. The parameters are one n×1 array, or with `layer=True` one m×n
        weight. Print the rule to see what was read. Code that cannot be read raises
        `cv.StatementError`.

        >>> import covarify as cv, optax, sympy  # doctest: +SKIP
        >>> alpha = sympy.Symbol("alpha", positive=True)  # doctest: +SKIP
        >>> print(cv.Rule.from_optax(optax.sgd, learning_rate=alpha))  # doctest: +SKIP
        """
        from covarify.optimisers.errors import library

        library("optax")
        from covarify.optimisers.from_optax.tracer import read

        return read(factory, layer, keywords)

    @staticmethod
    def from_torch(optimiser: Any, /, *, layer: bool = False, **keywords: Any) -> "Rule":
        """The rule that the `step` of `optimiser(parameters, **keywords)` computes.

        `optimiser` is a subclass of `torch.optim.Optimizer`. The rest is as in `from_optax`, and a
        schedule is written to `param_groups` before each step.

        >>> import covarify as cv, sympy, torch  # doctest: +SKIP
        >>> alpha = sympy.Symbol("alpha", positive=True)  # doctest: +SKIP
        >>> print(cv.Rule.from_torch(torch.optim.SGD, lr=alpha))  # doctest: +SKIP
        """
        from covarify.optimisers.errors import library

        library("torch")
        from covarify.optimisers.from_torch.reading import read

        return read(optimiser, layer, keywords)


def as_rule(rule: Any) -> Rule:
    if isinstance(rule, Rule):
        return rule
    if not callable(rule):
        raise TypeError("a rule is a function of `at` that returns the step, or a cv.Rule")
    return Rule(lambda at, state: (rule(at), state), lambda at: ())


def take_step(rule: Rule, at: At | LayerAt, state: Any) -> tuple[Any, Any]:
    """The rule's step and next state, once the step is known to have the parameters' shape."""
    result = rule.update(at, state)
    if not isinstance(result, tuple) or len(result) != 2:
        raise StatementError("a rule's update must return a pair, (step, state)")
    shape = shape_of(result[0])
    if shape != at.theta.shape:
        found = "a {}×{} matrix".format(*shape) if shape else f"a {type(result[0]).__name__}"
        wanted = "an {}×{} matrix".format(*at.theta.shape)
        raise StatementError(f"a step must be {wanted} like at.gradient, but it is {found}")
    return result


def naturalize(rule: Any, metric: Callable[[At], Any] | None = None) -> Any:
    """The rule with its step multiplied by G⁺, where G is `metric(at)`, or JᵀJ by default.

    >>> import covarify as cv
    >>> natural = cv.naturalize(lambda at: -at.gradient)
    >>> print(cv.covariance(natural, under="diffeomorphism", on="batch").status)
    proved
    """
    plain = as_rule(rule)

    def inverse(at: At) -> Any:
        matrix = metric(at) if metric else at.jacobian.T * at.jacobian
        if shape_of(matrix) != at.hessian.shape:
            raise StatementError("the metric must be an n×n matrix, like at.hessian")
        return pinv(matrix)

    def update(at: At, state: Any) -> tuple[Any, Any]:
        step, state = take_step(plain, at, state)
        return inverse(at) * step, state

    if hasattr(rule, "multiplied"):  # It was read from code, and has no SymPy form.
        require_kind(rule, layer=False)
        return rule.multiplied(inverse)
    return Rule(update, plain.init) if isinstance(rule, Rule) else lambda at: update(at, ())[0]
