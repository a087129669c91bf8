"""Adapting a model to a task by gradient descent, as in the inner loop of MAML."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from ..learning import any_size, real_calculus
from ..statements import arguments
from ..statements.vocabulary import derivatives, equal, inv
from ..statements.vocabulary.ranges import forall
from .flows.column import ColumnFlow
from .flows.listed import ListedFlow
from .flows.problem import NoClosedForm

__all__ = ["Adaptation", "NoClosedForm"]


@dataclass(frozen=True)
class Adaptation(any_size.ListedOrColumn):
    """Descent on `loss` in the `model`, from `start`, which is the origin by default.

    It runs in continuous time, or in steps if there is a `step_size`. The metric may depend on the
    model, which is a list of Symbols or one column MatrixSymbol. The prover checks a formula before
    it is returned, unless the loss is quadratic in listed Symbols.

    >>> import covarify as cv, sympy
    >>> m, t, k = sympy.symbols("m t k")
    >>> maml = cv.Adaptation((m - t) ** 2, task=[t], model=[m], start=[0])
    >>> maml.field[0], maml.flow(k)[0], maml.gap(k)
    (-2*m + 2*t, t*(1 - exp(-2*k)), t**2*exp(-4*k))
    """

    loss: Any
    task: Any
    model: Any
    start: Any = None
    step_size: Any = None
    metric: Any = None

    _variables_field = "model"

    def __post_init__(self) -> None:
        if (column := any_size.column(self.model, "`model`")) is not None:
            self._read_any_size(column)
            return
        loss = arguments.scalar(self.loss, "the loss")
        task = arguments.symbols(self.task, "`task`", may_be_empty=True)
        model = arguments.symbols(self.model, "`model`")
        arguments.refuse_shared(task, model, "{} is in both `task` and `model`")
        start = [0] * len(model) if self.start is None else self.start
        start = arguments.column(start, "`start`", len(model), "model symbol")
        arguments.refuse_shared(start.free_symbols, model, "`start` cannot use the model's own {}")
        vars(self).update(loss=loss, task=task, model=model, start=start)
        vars(self).update(step_size=self._read_step_size(), metric=self._read_metric())
        arguments.refuse_namesakes(*self._ingredients)

    def _read_any_size(self, model: Any) -> None:
        loss = any_size.as_scalar(arguments.symbolic(self.loss, "the loss"))
        loss = any_size.shaped(loss, sympy.S.Zero, "the loss")
        task = arguments.symbols(self.task, "`task`", may_be_empty=True, matrices=True)
        arguments.refuse_shared(task, [model], "{} is in both `task` and `model`")
        start = any_size.shaped(0 if self.start is None else self.start, model, "`start`")
        arguments.refuse_shared(
            start.free_symbols, [model], "`start` cannot use the model's own {}"
        )
        identity = sympy.Identity(model.rows)
        metric = identity if self.metric is None else self.metric
        metric = any_size.shaped(metric, identity, "`metric`")
        vars(self).update(loss=loss, task=task, model=model, start=start, metric=metric)
        vars(self).update(step_size=self._read_step_size())
        arguments.refuse_namesakes(*self._ingredients)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from ..statements.object_display import mimebundle

        starts = [self.start] if self._has_any_size else self.start
        rows = {
            "loss": [self.loss],
            "task": self.task,
            "start": [(m, "=", value) for m, value in zip(self._symbols, starts, strict=True)],
            "step size": [] if self.step_size is None else [self.step_size],
            "metric": [] if self.metric.is_Identity else [self.metric],
        }
        time = "continuous time" if self.step_size is None else "steps"
        return mimebundle(f"Adaptation in {time}", rows)

    def _read_step_size(self) -> Any:
        if self.step_size is None:
            return None
        size = arguments.scalar(self.step_size, "`step_size`")
        if size.is_nonpositive:
            raise ValueError(f"`step_size` must be positive, not {size}. None is continuous time")
        arguments.refuse_shared(size.free_symbols, self._symbols, "`step_size` cannot depend on {}")
        return size

    def _read_metric(self) -> Any:
        size = len(self.model)
        if self.metric is None:
            return sympy.ImmutableMatrix.eye(size)
        metric = arguments.exact(self.metric, "`metric`")
        if not metric.is_Matrix or metric.shape != (size, size):
            raise ValueError(f"`metric` must be a {size}×{size} Matrix, to match `model`")
        if real_calculus.generic_rank(metric) < size:
            raise ValueError("`metric` is singular, so there is no field. Add a damping term to it")
        return metric

    @property
    def _ingredients(self) -> Any:
        steps = [] if self.step_size is None else [self.step_size]
        if self._has_any_size:
            return sympy.Tuple(self.loss, *self.task, self.model, self.start, self.metric, *steps)
        return sympy.Tuple(self.loss, *self.task, *self.model, *self.start, *self.metric, *steps)

    @cached_property
    def field(self) -> Any:
        """−metric⁻¹∇loss, a column in the task and model symbols."""
        if self._has_any_size:
            slope = derivatives.grad(self.loss, self.model)
            return -slope if self.metric.is_Identity else -inv(self.metric) * slope
        return -self.metric.inv() * real_calculus.jacobian([self.loss], self.model).T

    def equations(self, path: Any, k: Any) -> list[Any]:
        """Hypotheses that `path`, a column in the Symbol k, has the start and follows the field.

        The second holds for all k within that symbol's assumptions. With a step size, it is the
        step from k to k + 1.

        >>> import covarify as cv, sympy
        >>> n, k = sympy.symbols("n k")
        >>> m, t = sympy.MatrixSymbol("m", n, 1), sympy.MatrixSymbol("t", n, 1)
        >>> maml = cv.Adaptation(cv.norm(m - t) ** 2, task=t, model=m)
        >>> bool(cv.prove(sympy.And(*maml.equations((1 - sympy.exp(-2 * k)) * t, k))))
        True
        """
        begins, follows = self._equations_at(path, k)
        return [begins, forall(k, follows)]

    def _equations_at(self, path: Any, k: Any) -> list[Any]:
        if not isinstance(k, sympy.Symbol):
            raise TypeError(f"k must be the Symbol for time, not {k!r}")
        k = self._read_time(k)
        arguments.refuse_shared([k], self._ingredients.free_symbols, "{} cannot be the time too")
        if self._has_any_size:
            path = any_size.shaped(path, self.model, "the path")
            field = any_size.substitute(self.field, {self.model: path})
        else:
            path = arguments.column(path, "the path", len(self.model), "model symbol")
            field = real_calculus.substitute(self.field, dict(zip(self.model, path, strict=True)))
        arguments.refuse_shared(path.free_symbols, self._symbols, "the path cannot use {}")
        if self.step_size is None:
            law = equal(derivatives.diff(path, k), field)
        elif k.is_integer:
            law = equal(path.xreplace({k: k + 1}), path + self.step_size * field)
        else:
            raise ValueError(f"{k} counts steps, so declare it with integer=True, nonnegative=True")
        return [equal(path.xreplace({k: sympy.S.Zero}), self.start), law]

    def flow(self, k: Any) -> Any:
        """The model after time k, or k steps, as a column. It may raise `cv.NoClosedForm`.

        The formula is right wherever it is defined: it may divide by a constant of the loss.
        """
        return self._solver.flow(self._read_time(k))

    def gap(self, k: Any) -> Any:
        """The loss at `flow(k)` minus its infimum over all models with the declared signs.

        The task leaves are its level sets. If the infimum depends on the sign of a constant, this
        is a Piecewise that says where each formula holds. Declaring that sign removes it.
        """
        return self._solver.gap(self._read_time(k))

    def _read_time(self, k: Any) -> Any:
        k = arguments.scalar(k, "k")
        arguments.refuse_namesakes(k, *self._ingredients)
        arguments.refuse_shared(k.free_symbols, self._symbols, "k cannot use the model's own {}")
        if self.step_size is not None and (k.is_negative or k.is_integer is False):
            raise ValueError(f"k counts steps, so it must be a whole number, 0 or more, not {k}")
        return k

    @cached_property
    def _solver(self) -> ListedFlow | ColumnFlow:
        parts = self.loss, self.model, self.start, self.step_size, self.metric, self.field
        if self._has_any_size:
            return ColumnFlow(*parts, self._ingredients, self._equations_at)
        return ListedFlow(*parts, self._ingredients)
