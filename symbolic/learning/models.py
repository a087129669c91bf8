"""Parameterised functions, and their local geometry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import sympy

from ..statements import arguments
from ..statements.vocabulary import derivatives
from ..statements.vocabulary.nodes import in_words, size_of
from . import any_size, real_calculus
from .fisher import fisher
from .measures import Measure, Point, finite_sum, integrate
from .reparameterization import Reparameterization

if TYPE_CHECKING:
    from ...numeric.models.compiled import CompiledModel


@dataclass(frozen=True)
class Model(any_size.ListedOrColumn):
    """A function f(x, θ): a scalar, or a column Matrix of outputs. Other symbols are constants.

    The parameters are Symbols, or one column `MatrixSymbol` of any size. In that column the
    derivatives are left for the kernel to take, and an input may be a `MatrixSymbol` too.

    >>> import covarify as cv, sympy
    >>> x, a, b, n = sympy.symbols("x a b n")
    >>> f = cv.Model(a * b * x, inputs=[x], parameters=[a, b])
    >>> list(f.gradient), f.hessian.tolist()
    ([b*x, a*x], [[0, x], [x, 0]])
    >>> theta = sympy.MatrixSymbol("theta", n, 1)
    >>> cv.Model(cv.function("f")(x, theta), inputs=[x], parameters=theta).gradient
    grad(f(x, theta), theta)
    """

    expression: Any
    inputs: Any
    parameters: Any

    def __post_init__(self) -> None:
        column = any_size.column(self.parameters, "`parameters`")
        whole = column is not None
        expression = (arguments.symbolic if whole else arguments.exact)(
            self.expression, "the model"
        )
        if (shape := size_of(expression)) and (shape[1] != 1 or not shape[0]):
            raise ValueError(
                f"the model must be a scalar or a column of outputs, not {in_words(expression)}"
            )
        inputs = arguments.symbols(self.inputs, "`inputs`", may_be_empty=True, matrices=whole)
        parameters = column if whole else arguments.symbols(self.parameters, "`parameters`")
        vars(self).update(expression=expression, inputs=inputs, parameters=parameters)
        arguments.refuse_shared(inputs, self._symbols, "{} is both an input and a parameter")
        arguments.refuse_namesakes(expression, *inputs, *self._symbols)

    def _require_listed_parameters(self, what: str) -> None:
        if self._has_any_size:
            raise ValueError(
                f"{what} needs a Symbol for each parameter, not the MatrixSymbol "
                f"{self.parameters}. Build the model from sympy.symbols"
            )

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from ..statements.object_display import mimebundle

        rows = {"output": [self.expression], "inputs": self.inputs, "parameters": self._symbols}
        return mimebundle("Model", rows)

    @property
    def _outputs(self) -> list[Any]:
        return list(self.expression) if self.expression.is_Matrix else [self.expression]

    @cached_property
    def jacobian(self) -> Any:
        """The derivatives of the c outputs in the n parameters, c×n."""
        if self._has_any_size:
            return any_size.jacobian(self.expression, self.parameters)
        return real_calculus.jacobian(self._outputs, self.parameters)

    def _one_output(self) -> Any:
        if (count := (*size_of(self.expression), 1)[0]) != 1:
            raise ValueError(
                f"a model with {count} outputs has no gradient or Hessian. Use "
                ".jacobian, or make a Model of one output"
            )
        return any_size.as_scalar(self.expression)

    @property
    def gradient(self) -> Any:
        """∇f in the parameters, n×1, for a model with one output."""
        output = self._one_output()
        return derivatives.grad(output, self.parameters) if self._has_any_size else self.jacobian.T

    @cached_property
    def hessian(self) -> Any:
        """∇²f in the parameters, n×n, for a model with one output."""
        if self._has_any_size:
            return derivatives.hessian(self._one_output(), self.parameters)
        upper = [
            real_calculus.jacobian([slope], self.parameters[row:])
            for row, slope in enumerate(self.gradient)
        ]
        size = len(upper)
        return sympy.ImmutableMatrix(size, size, lambda i, j: upper[min(i, j)][abs(i - j)])

    def taylor(self, order: int, step: Any) -> Any:
        """τ: the Taylor polynomial about the parameters, at the displacement `step`.

        >>> import covarify as cv, sympy
        >>> theta, d = sympy.symbols("theta d")
        >>> cv.Model(theta**3, inputs=[], parameters=[theta]).taylor(2, [d])
        3*d**2*theta + 3*d*theta**2 + theta**3
        """
        if isinstance(order, bool) or not isinstance(order, Integral) or int(order) < 0:
            raise ValueError(f"the order must be a whole number, 0 or more, not {order!r}")
        if self._has_any_size:
            step = any_size.shaped(step, self.parameters, "the step")
            arguments.refuse_namesakes(self.expression, self.parameters, step)
            return any_size.taylor(self.expression, self.parameters, int(order), step)
        step = arguments.column(step, "the step", len(self.parameters), "parameter")
        arguments.refuse_namesakes(self.expression, *self.parameters, step)
        # The step may depend on the parameters, and must not be differentiated with them.
        direction = sympy.ImmutableMatrix([sympy.Dummy() for _ in step])
        total = term = sympy.ImmutableMatrix(self._outputs)
        for degree in range(1, int(order) + 1):
            term = real_calculus.jacobian(list(term), self.parameters) * direction / degree
            total += term
        total = total.xreplace(dict(zip(direction, step, strict=True)))
        return total if self.expression.is_Matrix else total[0]

    def metric(self, measure: Measure, given: Any = (), timeout: float = 10) -> Any:
        """G = ∬ ∇f(x) ∇f(y)ᵀ p(dx, dy), summed over the outputs. It may be singular or asymmetric.

        >>> import covarify as cv, sympy
        >>> x, a, b = sympy.symbols("x a b")
        >>> line = cv.Model(a + b * x, inputs=[x], parameters=[a, b])
        >>> line.metric(cv.Measure.points([0, 2])).tolist()
        [[1, 1], [1, 2]]
        """

        @cache
        def jacobian_at(*values: tuple[Any, Any]) -> Any:
            return self._substitute(self.jacobian, dict(values))

        def outer_product(first: Point, second: Point) -> Any:
            return jacobian_at(*first.items()).T * jacobian_at(*second.items())

        constants = [*self._symbols, *(self.expression.free_symbols - set(self.inputs))]
        summed = finite_sum(measure, outer_product, self.inputs, constants)
        return integrate(measure, summed, given, timeout)

    def _substitute(self, expression: Any, values: Mapping[Any, Any]) -> Any:
        return (any_size if self._has_any_size else real_calculus).substitute(expression, values)

    def fisher(self, over: Any, given: Any = (), timeout: float = 10) -> Any:
        """The mean of score·scoreᵀ, with the model as a log density `over` the given supports.

        An entry with no closed form within `timeout` seconds stays an Integral or a Sum. A density
        that is seen not to be normalised, or whose support moves with the parameters, is refused.

        >>> import covarify as cv, sympy
        >>> x, rate = sympy.symbols("x rate", positive=True)
        >>> f = cv.Model(sympy.log(rate) - rate * x, inputs=[x], parameters=[rate])
        >>> f.fisher({x: sympy.Interval(0, sympy.oo)})
        Matrix([[rate**(-2)]])
        """
        self._require_listed_parameters("a Fisher metric in closed form")
        if len(self._outputs) > 1:
            raise ValueError(
                f"a log density has one output, not {len(self._outputs)}. Add up the log densities "
                "of independent variables, or use .metric"
            )
        (density,) = self._outputs
        return fisher(density, self.inputs, self.parameters, over, given, timeout)

    def compile(self, backend: str = "auto") -> CompiledModel:
        """The model on batches of arrays. It may use no symbols but its inputs and parameters.

        `backend` is "numpy", "jit" for one fused loop, or "auto". That takes the loop for large
        jobs, if the extra `jit` is installed.

        >>> import covarify as cv, sympy
        >>> x, a, b = sympy.symbols("x a b")
        >>> core = cv.Model(a * x + b, inputs=[x], parameters=[a, b]).compile()
        >>> core.metric([2, 1], [[1], [3]]).tolist()
        [[5.0, 2.0], [2.0, 1.0]]
        """
        from ...numeric.models.compiled import CompiledModel

        self._require_listed_parameters("compiling")
        return CompiledModel(self, backend)

    def reparameterize(self, psi: Reparameterization) -> Self:
        """The congruent model, (x, θ) ↦ self(x, ψ(θ)).

        A map that is nowhere a submersion is refused. One that is singular only at some points is
        accepted: `psi.is_submersion()` finds them.

        >>> import covarify as cv, sympy
        >>> x, w, s = sympy.symbols("x w s")
        >>> psi = cv.Reparameterization({w: sympy.exp(s)}, parameters=[s], target=[w])
        >>> cv.Model(w * x, inputs=[x], parameters=[w]).reparameterize(psi).expression
        x*exp(s)
        """
        if not isinstance(psi, Reparameterization):
            raise TypeError("the map must be a cv.Reparameterization(mapping, parameters, target)")
        formulas = sympy.Tuple(*psi.mapping.values(), *psi._symbols)
        arguments.refuse_namesakes(*self._symbols, *psi.mapping)
        if set(psi.mapping) != set(self._symbols):
            raise ValueError(
                f"the map's target is {arguments.names(psi.mapping)}, but it must be the model's "
                f"parameters, {arguments.names(self._symbols)}"
            )
        arguments.refuse_shared(
            self.inputs, formulas.free_symbols, "the map cannot use {}, an input of the model"
        )
        arguments.refuse_shared(
            psi._symbols,
            self.expression.free_symbols - set(self._symbols),
            "{} is a constant of the model, so it cannot be a new parameter. Choose a new Symbol",
        )
        rank, needed = psi._ranks()
        if (needed - rank).is_positive:
            raise ValueError(
                f"the map is no submersion: its Jacobian has rank at most {rank} everywhere, and "
                f"needs rank {needed}. Each target must be able to move on its own"
            )
        return type(self)(
            self._substitute(self.expression, psi.mapping), self.inputs, psi.parameters
        )
