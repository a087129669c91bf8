"""A compiled model: its values, Jacobian, metric, natural gradient and training."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ...symbolic.kernel.terms import ONE, VARIABLES, Term, subterms
from ..arrays import Array, common_batch, real, warn_of_nan
from ..binders import work_out
from ..compiler.exponentials import may_overflow_midway, rescaled, with_rescue, without_complements
from ..compiler.lambdify import NumericReader
from ..compiler.reverse_mode import gradient
from ..compiler.source import Program, generate_program
from ..derivatives import differentiate
from ..linear_algebra import solve_symmetric
from ..operators import Unsupported
from ..special_functions import row_of
from .backends import Backends, check_backend
from .chunks import sweep
from .train import Run

if TYPE_CHECKING:
    from ...symbolic.learning.models import Model

Form = TypeVar("Form")
Result = TypeVar("Result")


class CompiledModel:
    """`theta` is (..., n) and `x` is (..., N, d), and their batch axes broadcast together.

    A model with c outputs adds an axis of length c after N.
    """

    def __init__(self, model: "Model", backend: str = "auto") -> None:
        check_backend(backend)
        self._model, self._backend = model, backend
        reader, is_column = NumericReader(), model.expression.is_Matrix
        self._parameters = [reader.read(symbol) for symbol in model.parameters]
        self._inputs = [reader.read(symbol) for symbol in model.inputs]
        expressions = list(model.expression) if is_column else [model.expression]
        self._outputs = [work_out(reader.read(expression)) for expression in expressions]
        self._output_axis = (len(expressions),) if is_column else ()
        known = {*self._parameters, *self._inputs}
        for term in subterms(*self._outputs):
            if term.operator in VARIABLES and term not in known:
                raise Unsupported(
                    f"the symbol {term.data!r} is free: substitute a number for it, or list it "
                    "among the model's inputs or parameters"
                )
            if term.operator in ("apply", "unknown"):
                row_of(term)
        self._outputs = without_complements(self._outputs)
        self._is_delicate = may_overflow_midway(self._outputs)
        self._gradients = [
            slope
            for output in self._outputs
            for slope in gradient(output, self._parameters, self._inputs)
        ]
        scales = [slope.scale for slope in self._gradients]
        self._slopes = self._backends([slope.row for slope in self._gradients], scales)

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, (self._model, self._backend)

    def _program(self, rows: list[Term], scales: Sequence[Term] = ()) -> Program:
        return generate_program(self._parameters, scales, self._inputs, rows)

    def _backends(self, rows: list[Term], scales: Sequence[Term] = ()) -> Backends:
        return Backends(self._program(rows, scales), len(self._outputs), self._backend)

    @cached_property
    def _values(self) -> Backends:
        return self._backends(self._outputs)

    @cached_property
    def _careful_values(self) -> Backends:
        return self._backends(rescaled(self._outputs))

    @cached_property
    def _careful_slopes(self) -> Backends:
        slopes = [slope.scale * slope.row for slope in self._gradients]
        return self._backends(rescaled(slopes), [ONE] * len(slopes))

    def _rescued(
        self, work: Callable[[Form], Result], plain: Form, careful: Callable[[], Form]
    ) -> Result:
        again = (lambda: work(careful())) if self._is_delicate else None
        return with_rescue(lambda: work(plain), again)

    def value(self, theta: Any, x: Any) -> Array:
        """The outputs, (..., N)."""
        theta, x = self._arrays(theta, x)
        result = self._value(theta, x)
        warn_of_nan(result, len(self._output_axis), [(theta[..., None, :], 1), (x, 1)])
        return result

    def _value(self, theta: Array, x: Array) -> Array:
        result = self._rescued(
            lambda form: form.choose(x).table(theta, x), self._values, lambda: self._careful_values
        )
        return result.reshape(*x.shape[:-1], *self._output_axis)

    def jacobian(self, theta: Any, x: Any) -> Array:
        """The derivatives in the parameters, (..., N, n)."""
        theta, x = self._arrays(theta, x)
        result = self._jacobian(theta, x)
        warn_of_nan(result, len(self._output_axis) + 1, [(theta[..., None, :], 1), (x, 1)])
        return result

    def _jacobian(self, theta: Array, x: Array) -> Array:
        result = self._rescued(
            lambda form: form.choose(x).table(theta, x), self._slopes, lambda: self._careful_slopes
        )
        return result.reshape(*x.shape[:-1], *self._output_axis, theta.shape[-1])

    def metric(self, theta: Any, x: Any, weights: Any = None) -> Array:
        """G = Σ weight·∇f∇fᵀ, (..., n, n). `weights` is (..., N), or else 1/N each."""
        more = [] if weights is None else [("weights", weights, ())]
        theta, x, *given = self._arrays(theta, x, *more)
        result = self._sums(theta, x, *given)[0]
        warn_of_nan(result, 2, [(theta, 1), (x, 2), *((each, 1) for each in given)])
        return result

    def natural_gradient(self, theta: Any, x: Any, residual: Any) -> Array:
        """G⁺ times the mean of residual·∇f, (..., n). `residual` has the shape of the values.

        Eigenvalues of G under 1e-12 of the largest count as 0.
        """
        theta, x, residual = self._arrays(theta, x, ("residual", residual, self._output_axis))
        residual = residual if self._output_axis else residual[..., None]
        result = solve_symmetric(*self._sums(theta, x, residual=residual))
        warn_of_nan(result, 1, [(theta, 1), (x, 2), (residual, 2)])
        return result

    def run(
        self,
        rule: Any,
        theta: Any,
        x: Any,
        y: Any,
        steps: int,
        constants: Any = None,
        loss: Any = None,
    ) -> Array:
        """The start `theta`, and the parameters after each step of the rule: (..., steps + 1, n).

        The loss is the sum of `loss(output, target)`, by default half the squared error. `y` has
        the shape of the values. `constants` maps each other symbol, or its name, to a value.
        A batch entry that diverges warns, and is NaN from there on. Once all have, the path ends.

        >>> import covarify as cv, sympy
        >>> x, w, rate = sympy.symbols("x w rate")
        >>> core = cv.Model(w * x, inputs=[x], parameters=[w]).compile()
        >>> core.run(lambda at: -rate * at.gradient, [0], [[1]], [4], 2, {rate: 0.5}).tolist()
        [[0.0], [2.0], [3.0]]
        """
        run = Run(rule, loss)
        if y is None:
            if run.needs_targets:
                raise ValueError("y is None, but the loss uses its target")
            y = np.zeros((self._arrays(theta, x)[1].shape[-2], *self._output_axis))
        theta, x, y = self._arrays(theta, x, ("y", y, self._output_axis))
        return run.path(self, theta, x, y, steps, constants)

    @cached_property
    def _second_rows(self) -> list[Term]:
        """For each output, the lower triangle of its Hessian."""
        rows = []
        for output in self._outputs:
            for index, parameter in enumerate(self._parameters):
                slope = differentiate(output, parameter)
                rows += [differentiate(slope, other) for other in self._parameters[: index + 1]]
        return rows

    @cached_property
    def _second_slopes(self) -> Program:
        return self._program(self._second_rows)

    @cached_property
    def _careful_second_slopes(self) -> Program:
        return self._program(rescaled(self._second_rows))

    def _weighted_hessian(self, theta: Array, x: Array, weights: Array) -> Array:
        """Σ weight·∇²f, (..., n, n). `weights` has the shape of the values."""
        theta, x, weights = self._arrays(theta, x, ("weights", weights, self._output_axis))
        weights = weights if self._output_axis else weights[..., None]
        n, width = theta.shape[-1], len(self._outputs)
        below, beside = np.tril_indices(n)

        def add_up(program: Program) -> Array:
            lower = np.zeros((math.prod(theta.shape[:-1]), len(below)))
            for chunk in sweep(program, theta, x):
                rows = chunk.rows[: width * len(below)].reshape(width, -1, *chunk.rows.shape[1:])
                lower[chunk.group.entries] += np.einsum("ckei,eic->ek", rows, chunk.of(weights))
            return lower

        lower = self._rescued(add_up, self._second_slopes, lambda: self._careful_second_slopes)
        result = np.empty((len(lower), n, n))
        result[:, below, beside] = result[:, beside, below] = lower
        return result.reshape(*theta.shape, n)

    def _sums(
        self, theta: Array, x: Array, weights: Array = None, residual: Array = None
    ) -> tuple[Array, Array]:
        """The metric, and the mean of residual·∇f if there is a residual."""
        metric, pull = self._rescued(
            lambda form: form.choose(x).sums(theta, x, weights, residual),
            self._slopes,
            lambda: self._careful_slopes,
        )
        count = max(x.shape[-2], 1)
        metric /= count if weights is None else 1
        mean = None if residual is None else pull.reshape(theta.shape) / count
        return metric.reshape(*theta.shape, theta.shape[-1]), mean

    def _arrays(self, theta: Any, x: Any, *more: tuple[str, Any, tuple[int, ...]]) -> list[Array]:
        """Views with the same batch axes. Each of `more` has N, then the axes that it lists."""
        x = real("x", x, (None, len(self._inputs)))
        cores = [("theta", theta, (len(self._parameters),)), ("x", x, x.shape[-2:])]
        cores += [(name, value, (x.shape[-2], *axes)) for name, value, axes in more]
        arrays = [(real(name, value, core), core) for name, value, core in cores]
        pairs = zip(cores, arrays, strict=True)
        batch = common_batch({name: a.shape[: a.ndim - len(c)] for (name, _, _), (a, c) in pairs})
        return [np.broadcast_to(array, (*batch, *core)) for array, core in arrays]
