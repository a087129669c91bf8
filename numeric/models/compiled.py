"""A model compiled to NumPy: its values, Jacobian, metric, natural gradient and training."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ...symbolic.kernel.terms import ONE, VARIABLES, Term, subterms
from ..arrays import Array, common_batch, real, warn_of_nan
from ..binders import work_out
from ..compiler.exponentials import may_overflow_midway, rescaled, with_rescue, without_complements
from ..compiler.lambdify import NumericReader
from ..compiler.reverse_mode import gradient, with_shared_tangents
from ..compiler.source import Program, generate_program
from ..derivatives import differentiate
from ..linear_algebra import solve_symmetric
from ..operators import Unsupported
from ..special_functions import row_of
from .chunks import Chunk, sweep
from .gram import add_lower
from .train import Run

if TYPE_CHECKING:
    from ...symbolic.learning.models import Model

Result = TypeVar("Result")


class CompiledModel:
    """`theta` is (..., n) and `x` is (..., N, d), and their batch axes broadcast together.

    A model with c outputs adds an axis of length c after N.
    """

    def __init__(self, model: "Model") -> None:
        self._model = model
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
        rows = with_shared_tangents([slope.row for slope in self._gradients])
        self._slopes = generate_program(self._parameters, scales, self._inputs, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, (self._model,)

    def _program(self, rows: list[Term], scales: int = 0) -> Program:
        return generate_program(self._parameters, [ONE] * scales, self._inputs, rows)

    @cached_property
    def _values(self) -> Program:
        return self._program(self._outputs)

    @cached_property
    def _careful_values(self) -> Program:
        return self._program(rescaled(self._outputs))

    @cached_property
    def _careful_slopes(self) -> Program:
        slopes = [slope.scale * slope.row for slope in self._gradients]
        return self._program(rescaled(slopes), len(slopes))

    def _rescued(
        self, work: Callable[[Program], Result], plain: Program, careful: Callable[[], Program]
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
        width = len(self._outputs)
        result = np.empty((_entries(theta), x.shape[-2], width))

        def fill(program: Program) -> None:
            for chunk in sweep(program, theta, x):
                result[chunk.entries, chunk.inputs] = np.moveaxis(chunk.rows[:width], 0, -1)

        self._rescued(fill, self._values, lambda: self._careful_values)
        return result.reshape(*x.shape[:-1], *self._output_axis)

    def jacobian(self, theta: Any, x: Any) -> Array:
        """The derivatives in the parameters, (..., N, n)."""
        theta, x = self._arrays(theta, x)
        result = self._jacobian(theta, x)
        warn_of_nan(result, len(self._output_axis) + 1, [(theta[..., None, :], 1), (x, 1)])
        return result

    def _jacobian(self, theta: Array, x: Array) -> Array:
        result = np.empty((_entries(theta), x.shape[-2], len(self._outputs), theta.shape[-1]))

        def fill(program: Program) -> None:
            for chunk, scales, rows in self._sweep(program, theta, x):
                target = result[chunk.entries, chunk.inputs]
                np.multiply(np.moveaxis(rows, -1, 1), scales[:, None], out=target)

        self._rescued(fill, self._slopes, lambda: self._careful_slopes)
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
            lower = np.zeros((_entries(theta), len(below)))
            for chunk in sweep(program, theta, x):
                rows = chunk.rows[: width * len(below)].reshape(width, -1, *chunk.rows.shape[1:])
                lower[chunk.entries] += np.einsum("ckei,eic->ek", rows, chunk.of(weights))
            return lower

        lower = self._rescued(add_up, self._second_slopes, lambda: self._careful_second_slopes)
        result = np.empty((len(lower), n, n))
        result[:, below, beside] = result[:, beside, below] = lower
        return result.reshape(*theta.shape, n)

    def _sweep(
        self, program: Program, theta: Array, x: Array
    ) -> Iterator[tuple[Chunk, Array, Array]]:
        """Jacobians, as scales (entries, c, n) times rows (entries, c, n, inputs)."""
        shape = len(self._outputs), len(self._parameters)
        for chunk in sweep(program, theta, x):
            _, size, span = chunk.rows.shape
            if chunk.inputs.start == 0:
                scales = np.empty((size, len(chunk.fixed)))
                for column, scale in enumerate(chunk.fixed):
                    scales[:, column : column + 1] = scale
                scales = scales.reshape(size, *shape)
            rows = chunk.rows[: len(chunk.fixed)].reshape(*shape, size, span)
            yield chunk, scales, rows.transpose(2, 0, 1, 3)

    def _sums(
        self, theta: Array, x: Array, weights: Array = None, residual: Array = None
    ) -> tuple[Array, Array]:
        """The metric, and the mean of residual·∇f."""
        count, n = x.shape[-2], theta.shape[-1]

        def add_up(program: Program) -> tuple[Array, Array]:
            metric, mean = np.zeros((_entries(theta), n, n)), np.zeros((_entries(theta), n))
            for chunk, scales, rows in self._sweep(program, theta, x):
                if chunk.inputs.start == 0:
                    products = np.zeros((*scales.shape, n))
                weighted = rows if weights is None else rows * chunk.of(weights)[:, None, None]
                add_lower(products, weighted, rows)
                if residual is not None:
                    errors = chunk.of(residual).mT[:, :, None].astype(np.float64)
                    mean[chunk.entries] += (scales * np.vecdot(rows, errors)).sum(axis=1) / count
                if chunk.inputs.stop == count:
                    lower = np.tril((scales[..., None] * products * scales[..., None, :]).sum(1))
                    metric[chunk.entries] = lower + np.tril(lower, -1).mT
            return metric, mean

        metric, mean = self._rescued(add_up, self._slopes, lambda: self._careful_slopes)
        metric /= max(count, 1) if weights is None else 1
        return metric.reshape(*theta.shape, n), mean.reshape(theta.shape)

    def _arrays(self, theta: Any, x: Any, *more: tuple[str, Any, tuple[int, ...]]) -> list[Array]:
        """Views with the same batch axes. Each of `more` has N, then the axes that it lists."""
        x = real("x", x, (None, len(self._inputs)))
        cores = [("theta", theta, (len(self._parameters),)), ("x", x, x.shape[-2:])]
        cores += [(name, value, (x.shape[-2], *axes)) for name, value, axes in more]
        arrays = [(real(name, value, core), core) for name, value, core in cores]
        pairs = zip(cores, arrays, strict=True)
        batch = common_batch({name: a.shape[: a.ndim - len(c)] for (name, _, _), (a, c) in pairs})
        return [np.broadcast_to(array, (*batch, *core)) for array, core in arrays]


def _entries(theta: Array) -> int:
    return math.prod(theta.shape[:-1])
