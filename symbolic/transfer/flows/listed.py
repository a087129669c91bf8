"""The flow and the gap of a model that is a list of Symbols."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from ...worker import Worker
from .. import field_claims
from . import check, quadratic
from .arrange import arranged
from .problem import NoClosedForm, Problem

SECONDS = 10
CHECKED_SECONDS = 40
MOST_TERMS = 20_000
MOST_BITS = 10_000
MOST_STEPS = 1000
_UNBOUNDED = "the loss is not bounded below in the model, so it has no gap"

_worker = Worker(quadratic.__name__)


@dataclass(frozen=True)
class ListedFlow(Problem):
    """A sum of modes if the loss is quadratic, and otherwise a guess that the prover accepts."""

    def flow(self, k: Any) -> Any:
        if self._modes is None:
            with _explaining("flow"):
                return self._restore(self._position(k))
        elapsed = k if self.step_size is None else k * self.step_size
        position = self.start + elapsed * self._modes.drift
        for rate, travel in self._modes.travel.items():
            position += travel * (1 - self._decay(rate, k))
        return self._restore(sympy.ImmutableMatrix(position))

    def gap(self, k: Any) -> Any:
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

    def _decay(self, rate: Any, k: Any) -> Any:
        return sympy.exp(-rate * k) if self.step_size is None else (1 - self.step_size * rate) ** k

    @cached_property
    def _reals(self) -> dict[Any, Any]:
        """A real stand-in for each plain symbol, so that SymPy knows the sign of a square."""
        plain = sympy.ordered(self.ingredients.atoms(sympy.Symbol))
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
