"""`Rule.from_optax`: one step of a gradient transformation is traced, read, and checked."""

import contextlib
import inspect
import math
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from ...symbolic.kernel.terms import Term, subterms
from ...symbolic.learning.rules.hidden_state import unchanging
from ...symbolic.learning.rules.recurrence import Recurrence
from ...symbolic.statements.errors import StatementError
from .. import scalars
from ..arrays import Array
from ..branches import MOST_TRACES, ON_A_VALUE, Path, for_each_outcome
from ..check import Trial, TrialSchedule, check
from ..errors import Unreadable, failure, frames_of, refusal
from ..factories import check_call, name_of, source_of
from ..keywords import Constant, Keywords, Schedule
from ..real_code import RealCode
from ..traced_rule import OWN_NAMES, TracedRule, gradient, parameters, recurrence, state_name
from .comparisons import Question, following_branches
from .jaxpr_reader import MARK, JaxprReader
from .primitives import TESTS_FOR_NAN
from .values import SIZE_NAMES, Value, cells_of, fixed_shape, from_cells, plain, shape_of, terms_of

_NEEDS_A_NUMBER = (
    "Python needs the value of a constant, a size or an array, which is a symbol here. Use "
    "jax.numpy's functions in place of those of math or NumPy, or give that keyword a number"
)


def read(factory: Any, layer: bool, given: Mapping[str, Any]) -> TracedRule:
    if _is_transformation(factory):
        raise TypeError(
            "cv.Rule.from_optax needs the function that makes a transformation, not the "
            "transformation, whose constants are already fixed. Write from_optax(optax.adam, "
            "learning_rate=alpha), or from_optax(lambda rate: optax.chain(...), rate=alpha)"
        )
    check_call("optax", factory, layer, given)
    defaults = _float_defaults(factory)
    # With b1=0, JAX would take a power of integers, bit by bit.
    whole = {x: float(given[x]) for x in defaults if type(given.get(x)) is int and given[x] < 2**53}
    keywords = Keywords(defaults | dict(given) | whole)
    with jax.enable_x64(True):
        try:
            outcomes = _checked(_Tracer(factory, keywords, layer, follows_numbers=True))
        except StatementError as error:
            # The code may need a real float. Then what Python computes from it is rounded.
            try:
                outcomes = _checked(_Tracer(factory, keywords, layer, follows_numbers=False))
            except StatementError as second:
                raise second if _NEEDS_A_NUMBER in str(error) else error from None
    source = source_of(factory, given, optax)
    real = RealCode(keywords, partial(run, factory))
    return TracedRule(outcomes, keywords.originals, layer, source, real)


def _is_transformation(thing: Any) -> bool:
    has_both = all(callable(getattr(thing, name, None)) for name in ("init", "update"))
    return has_both and not isinstance(thing, type)


def _is_of_floats(value: Any) -> bool:
    return all(map(_is_of_floats, value)) if type(value) is tuple else type(value) is float


def _float_defaults(factory: Any) -> dict[str, Any]:
    """They are traced like any constant, so that Python does no arithmetic on them."""
    with contextlib.suppress(ValueError):
        return {
            name: each.default
            for name, each in inspect.signature(factory).parameters.items()
            if _is_of_floats(each.default) and each.kind is not each.POSITIONAL_ONLY
        }
    return {}


def _checked(tracer: "_Tracer") -> list[Recurrence]:
    try:
        outcomes = for_each_outcome(tracer.trace, tracer.keywords.originals)
        tolerance = 1e-3 if tracer.is_single else 1e-7
        check(outcomes, tracer.keywords, tracer.layer, partial(run, tracer.factory), tolerance)
    except StatementError:
        raise
    except Exception as error:
        advice = _advice(error)
        raise (refusal(advice, frames_of(error)) if advice else failure(error)) from error
    return outcomes


def _advice(error: Exception) -> str | None:
    """For the errors of JAX that come from the symbols."""
    if isinstance(error, Unreadable):
        return None
    text = str(error).strip().partition("\n")[0]
    if "sympy" in text or any(f"{os.sep}sympy{os.sep}" in name for name, _ in frames_of(error)):
        return (
            "a SymPy object reached the code other than as a keyword. Write from_optax(lambda "
            "rate: ..., rate=alpha), and a schedule as a SymPy Lambda"
        )
    needs = (jax.errors.JAXTypeError, jax.errors.InconclusiveDimensionOperation)
    return _NEEDS_A_NUMBER if isinstance(error, needs) or "_DimExpr" in text else None


def run(factory: Any, trial: Trial) -> list[Any]:
    """The real code's steps, in double precision."""
    with jax.enable_x64(True):
        return _steps(factory, trial)


def _steps(factory: Any, trial: Trial) -> list[Any]:
    def traceable(value: Any) -> Any:
        if not isinstance(value, TrialSchedule):
            return value
        result = jax.ShapeDtypeStruct((), jnp.float64)
        return partial(jax.pure_callback, lambda count: np.float64(value(count)), result)

    transformation = factory(**{name: traceable(x) for name, x in trial.keywords.items()})
    quickly = partial(jax.jit, compiler_options={"xla_backend_optimization_level": 0})
    state = quickly(transformation.init)(trial.parameters[0])
    update, steps = quickly(transformation.update), []
    for point, slope in zip(trial.parameters, trial.gradients, strict=True):
        step, state = update(slope, state, point)
        steps.append(np.broadcast_to(step, point.shape))
    return steps


class _Tracer:
    """Constants, schedules and the state enter the trace as marks, whose values are terms."""

    def __init__(self, factory: Any, keywords: Keywords, layer: bool, follows_numbers: bool):
        self.factory, self.keywords, self.layer = factory, keywords, layer
        self._follows_numbers = follows_numbers
        self.is_single = False
        self._marks: list[Callable[..., Value]] = []
        self._states: list[Value] = []

    def trace(self, path: Path) -> Recurrence:
        answers: list[bool] = []
        for _ in range(MOST_TRACES):
            jaxpr, question = self._jaxpr(path, answers)
            if question is None:
                return self._recurrence(jaxpr)
            reader, (value,) = self._read(jaxpr)
            try:
                if plain(value).axes:
                    raise Unreadable(ON_A_VALUE)
                reader.require_read(*terms_of(value))
                answers.append(path.decide(scalars.holds(plain(value).term), question.line))
            except Unreadable as error:
                raise refusal(error, question.frames) from None
        raise refusal(f"Python branches on its constants over {MOST_TRACES} times")

    def _jaxpr(self, path: Path, answers: list[bool]) -> tuple[Any, Question | None]:
        """The step, or else the first value that Python branches on and that has no answer."""
        # New symbols each time, or JAX would reuse a trace in which sizes compared otherwise.
        rows, columns = jax.export.symbolic_shape(", ".join(SIZE_NAMES))
        array = jax.ShapeDtypeStruct((rows, columns if self.layer else 1), jnp.float64)
        self._marks, self._states, asked = [], [], []

        def traced(point: Any, slope: Any) -> Any:
            try:
                with following_branches(path, rows, iter(answers)):
                    return self._one_step(point, slope)
            except Question as question:
                asked.append(question)
                return question.value

        try:
            return jax.make_jaxpr(traced)(array, array), next(iter(asked), None)
        except Exception:
            if asked:  # The value belongs to an inner trace.
                raise refusal(ON_A_VALUE, asked[0].frames) from None
            raise

    def _mark(self, value: Callable[..., Value], like: Any, *operands: Any) -> Any:
        self._marks.append(value)
        return MARK.bind(*operands, key=len(self._marks) - 1, like=like)

    def _constant(self, constant: Constant) -> Any:
        if constant.term.operator == "number" and not self._follows_numbers:
            return int(constant.term.data.p) / int(constant.term.data.q)
        return self._mark(lambda: Array(constant.term), jax.typeof(1.0))

    def _schedule(self, schedule: Schedule) -> Any:
        def at(count: Value) -> Value:
            if plain(count).shape:
                raise Unreadable("a schedule takes one number")
            return Array(schedule.at(plain(count).term))

        return lambda count: self._mark(at, jax.typeof(1.0), jnp.asarray(count))

    def _one_step(self, point: Any, slope: Any) -> Any:
        transformation = self.factory(**self.keywords.filled(self._constant, self._schedule))
        if not _is_transformation(transformation):
            raise StatementError(
                f"{name_of(self.factory)} must return a GradientTransformation, not a "
                f"{type(transformation).__name__}"
            )
        paths, structure = jax.tree.flatten_with_path(transformation.init(point))
        first, names = [jnp.asarray(leaf) for _, leaf in paths], set(OWN_NAMES)
        states: list[Any] = []
        for (keys, _), leaf in zip(paths, first, strict=True):
            fields = [getattr(key, "name", getattr(key, "key", None)) for key in keys]
            self._states.append(_unknown(state_name(fields, names), jax.typeof(leaf)))
            states.append(self._mark(partial(self._state, len(states)), jax.typeof(leaf)))
        with unchanging(transformation.update, lambda reason, line: refusal(reason, [line])):
            step, following = transformation.update(slope, structure.unflatten(states), point)
        later, then = jax.tree.flatten(following)
        if then != structure:
            raise Unreadable("update must return a state with the same parts as that of init")
        return jnp.broadcast_to(step, point.shape), first, list(map(jnp.asarray, later))

    def _state(self, index: int) -> Value:
        return self._states[index]

    def _read(self, jaxpr: Any) -> tuple[JaxprReader, list[Value]]:
        reader = JaxprReader(lambda key, *operands: self._marks[key](*operands))
        outputs = reader.read(jaxpr, parameters(self.layer), gradient(self.layer))
        self.is_single |= reader.is_single
        return reader, outputs

    def _recurrence(self, jaxpr: Any) -> Recurrence:
        reader, (step, *rest) = self._read(jaxpr)
        count, variables = len(self._states), list(self._states)
        # A state that only holds constants gives way to them. Then they can settle a choice.
        quantities = {parameters(self.layer).term, gradient(self.layer).term}
        for index, (own, first, later) in enumerate(zip(variables, rest, rest[count:])):  # noqa: B905
            is_fixed = quantities.isdisjoint(subterms(*terms_of(first)))
            if terms_of(own) == terms_of(later) and is_fixed and reader.has_read(*terms_of(first)):
                self._states[index] = first
        if self._states != variables:
            reader, (step, *rest) = self._read(jaxpr)
        states: list[tuple[Array, Array, Array]] = []
        kinds = [(str(each.shape), str(each.dtype)[:3]) for each in jaxpr.out_avals[1:]]
        for index, (own, first, later) in enumerate(zip(variables, rest, rest[count:])):  # noqa: B905
            if kinds[index] != kinds[count + index]:
                reason = (
                    f"the state {terms_of(own)[0].data.rstrip('′')} changes its shape or type in "
                    "the first step. Start it as it goes on, for instance with jnp.zeros_like"
                )
                later = Array(reader.stand_in(reason), shape_of(jaxpr.out_avals[1 + index]))
            if isinstance(own, Array):
                states.append((own, plain(first), plain(later)))
            else:
                cells = (cells_of(each).flat for each in (own, first, later))
                states += [(Array(x), Array(y), Array(z)) for x, y, z in zip(*cells, strict=True)]
        found = recurrence(plain(step), states)
        reader.require_read(found.step, *found.first, *found.following)
        _require_finite(reader.finite, [row for row in states if row[0].term not in found.states])
        return found


def _require_finite(tested: list[Term], dropped: list[tuple[Array, Array, Array]]) -> None:
    """A verdict needs the states that are kept to be defined, but says nothing of the others."""
    values = {own.term: (first.term, later.term) for own, first, later in dropped}
    while reached := values.keys() & subterms(*tested):
        tested = [term for state in reached for term in values.pop(state)]
        if any(map(scalars.is_partial, tested)):
            raise Unreadable(TESTS_FOR_NAN)


def _unknown(name: str, aval: Any) -> Value:
    shape = shape_of(aval)
    if (fixed := fixed_shape(shape)) is None or math.prod(fixed) == 1:
        return Array.unknown(f"{name}′", shape)
    cells: list[Term] = [Array.unknown(f"{name}[{k}]′", ()).term for k in range(math.prod(fixed))]
    return from_cells(np.array(cells, dtype=object).reshape(fixed))
