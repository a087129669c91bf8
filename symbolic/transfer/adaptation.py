"""Adapting a model to a task by gradient descent, as in the inner loop of MAML."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from ..learning import any_size, real_calculus
from ..statements import arguments
from ..statements.vocabulary import derivatives, equal, inv
from ..statements.vocabulary.ranges import forall
from ..worker import Worker
from . import field_claims
from .flows import check, quadratic
from .flows.arrange import arranged

SECONDS = 10
CHECKED_SECONDS = 40
MOST_TERMS = 20_000
MOST_BITS = 10_000
MOST_STEPS = 1000
_UNBOUNDED = "the loss is not bounded below in the model, so it has no gap"

_worker = Worker(quadratic.__name__)


class NoClosedForm(ValueError):
    """No formula was found for a flow. The message says why.

    >>> import covarify as cv, sympy
    >>> m, t, k = sympy.symbols("m t k")
    >>> try:
    ...     cv.Adaptation(sympy.cos(m * t) + m**4, task=[t], model=[m], step_size=1).flow(k)
    ... except cv.NoClosedForm as error:
    ...     print(str(error).split(":")[0])
    no closed form was found for the flow
    """


@dataclass(frozen=True)
class Adaptation:
    """Descent on `loss` in the `model` symbols, from `start`, which is the origin by default.

    It runs in continuous time, or in steps if there is a `step_size`. The metric may depend on the
    model. Unless the loss is quadratic, the prover checks a formula before it is returned.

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

    @property
    def _has_any_size(self) -> bool:
        return isinstance(self.model, sympy.MatrixSymbol)

    @property
    def _symbols(self) -> tuple[Any, ...]:
        return (self.model,) if self._has_any_size else tuple(self.model)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from ..statements.object_display import mimebundle

        rows = {
            "loss": [self.loss],
            "task": self.task,
            "start": [(m, "=", value) for m, value in zip(self.model, self.start, strict=True)],
            "step size": ([self.step_size] if self.step_size is not None else []),
            "metric": (
                [self.metric] if self.metric != sympy.ImmutableMatrix.eye(len(self.model)) else []
            ),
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
        return [equal(path.xreplace({k: sympy.S.Zero}), self.start), forall(k, law)]

    def flow(self, k: Any) -> Any:
        """The model after time k, or k steps, as a column. It may raise `cv.NoClosedForm`.

        The formula is right wherever it is defined: it may divide by a constant of the loss.
        """
        k = self._read_time(k)
        if self._modes is None:
            with _explaining("flow"):
                return self._restore(self._position(k))
        elapsed = k if self.step_size is None else k * self.step_size
        position = self.start + elapsed * self._modes.drift
        for rate, travel in self._modes.travel.items():
            position += travel * (1 - self._decay(rate, k))
        return self._restore(sympy.ImmutableMatrix(position))

    def gap(self, k: Any) -> Any:
        """The loss at `flow(k)` minus its infimum over all models with the declared signs.

        The task leaves are its level sets. If the infimum depends on the sign of a constant, this
        is a Piecewise that says where each formula holds. Declaring that sign removes it.
        """
        k = self._read_time(k)
        field_claims.continuous(self.model, "to have a gap, `model`")
        modes = self._modes
        if modes is None:
            with _explaining("flow"):
                there = dict(zip(self._real(self.model), self._position(k), strict=True))
            with _explaining("gap"):
                least, given = self._infimum
            value = self._real(self.loss).xreplace(there) - least
            value = arranged(value, self._real(k), split_logs=True)
            return self._restore(sympy.Piecewise((value, sympy.And(*given))))
        drifts = any(entry != 0 for entry in modes.drift)
        gap = sum(
            share * self._decay(first, k) * self._decay(second, k)
            for (first, second), share in modes.gap.items()
        )
        if not quadratic.signs(self.model):
            if modes.bounded is sympy.false or drifts:
                raise ValueError(_UNBOUNDED)
            return self._restore(sympy.Piecewise((gap, modes.bounded)))
        end = self._real(self.start) + sum(modes.travel.values(), 0 * self.start)
        level, there = (
            self._real(self.loss).xreplace(dict(zip(self._real(self.model), point, strict=True)))
            for point in (end, self._real(self.flow(k)))
        )
        pieces = [
            (there - least if drifts else gap + sympy.factor(level - least), where & modes.bounded)
            for least, where in self._least_values(modes)
        ]
        return self._restore(sympy.Piecewise(*pieces))

    def _least_values(self, modes: quadratic.Modes) -> list[tuple[Any, Any]]:
        with _explaining("gap"):
            if modes.bounded is sympy.false:
                raise check.Unsolved("the loss is not convex")
            problem = self._real((self.loss, self.model))
            values, stopped = _worker.run("least_values", *problem, seconds=SECONDS)
            if stopped:
                raise check.Unsolved(stopped)
        if not values:
            raise ValueError(_UNBOUNDED)
        return values

    def _read_time(self, k: Any) -> Any:
        k = arguments.scalar(k, "k")
        arguments.refuse_namesakes(k, *self._ingredients)
        arguments.refuse_shared(k.free_symbols, self._symbols, "k cannot use the model's own {}")
        if self.step_size is not None and (k.is_negative or k.is_integer is False):
            raise ValueError(f"k counts steps, so it must be a whole number, 0 or more, not {k}")
        return k

    def _decay(self, rate: Any, k: Any) -> Any:
        return sympy.exp(-rate * k) if self.step_size is None else (1 - self.step_size * rate) ** k

    @cached_property
    def _reals(self) -> dict[Any, Any]:
        """A real stand-in for each plain symbol, so that SymPy knows the sign of a square."""
        plain = sympy.ordered(self._ingredients.atoms(sympy.Symbol))
        return {each: sympy.Dummy(each.name, real=True) for each in plain if each.is_real is None}

    def _restore(self, expression: Any) -> Any:
        return expression.xreplace({real: plain for plain, real in self._reals.items()})

    def _real(self, expression: Any) -> Any:
        return sympy.sympify(expression).xreplace(self._reals)

    @cached_property
    def _modes(self) -> quadratic.Modes | None:
        """None if the flow is not a sum of modes."""
        if self.metric.has(*self.model) or not self.loss.is_polynomial(*self.model):
            return None
        problem = self._real((self.loss, self.model, self.start, self.metric))
        results, stopped = _worker.run("solve", *problem, seconds=SECONDS)
        if stopped:
            with _explaining("flow"):
                raise check.Unsolved(stopped)
        return results[0] if isinstance(results[0], quadratic.Modes) else None

    @property
    def _update(self) -> Any:
        return self._real(sympy.ImmutableMatrix(self.model) + self.step_size * self.field)

    @cached_property
    def _curve(self) -> check.Curve:
        search = check.Search(CHECKED_SECONDS)
        model, start = self._real((self.model, self.start))
        if self.step_size is None:
            return check.continuous(search, self._real(self.field), model, start)
        return check.stepped(search, self._update, model, start)

    @cached_property
    def _infimum(self) -> tuple[Any, Any]:
        curve = self._curve if self.step_size is None else None
        loss, model = self._real((self.loss, self.model))
        return check.infimum(check.Search(CHECKED_SECONDS), loss, model, curve)

    def _position(self, k: Any) -> Any:
        if self.step_size is None and k.is_negative:
            raise ValueError(f"this flow is only checked forwards, so k cannot be {k}")
        if self.step_size is not None and k.is_Integer and k <= MOST_STEPS:
            position = _iterate(self._update, self._real(self.model), self._real(self.start), k)
            if position is not None:
                return position
        position = self._curve.position.applyfunc(lambda entry: arranged(entry, check.TIME))
        return position.xreplace({check.TIME: self._real(k)})


def _iterate(update: Any, model: Any, position: Any, steps: int) -> Any:
    """The model after some steps, or None if its formula grows too large."""
    for step in range(steps):
        position = update.xreplace(dict(zip(model, position, strict=True)))
        if position.has(sympy.nan, sympy.zoo, sympy.I):
            raise ValueError(f"step {step + 1} is undefined. Change `start` or `step_size`")
        for count, term in enumerate(sympy.preorder_traversal(sympy.Tuple(*position))):
            bits = max(abs(term.p), term.q).bit_length() if term.is_Rational else 0
            if count * (step + 1) > MOST_TERMS or bits > MOST_BITS:
                return None
    return position


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    try:
        yield
    except check.Unsolved as reason:
        raise NoClosedForm(
            f"no closed form was found for the {what}: {reason}. "
            "Follow `.field` numerically instead"
        ) from None
