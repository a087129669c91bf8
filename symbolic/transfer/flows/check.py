"""Closed forms for a loss that is not quadratic. A guess counts only once the prover accepts it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from ... import stopwatch
from ...learning import real_calculus
from ...prover.prove import prove
from ...statements.errors import ContradictoryHypotheses, StatementError
from ...statements.symbols import declared_sign
from ...verdicts.verdict import Status
from ...worker import Worker
from . import guess

TIME = sympy.Dummy("time", nonnegative=True)

_SECONDS_PER_PROOF = 10
_JUMPS = (sympy.Piecewise, sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling, sympy.Mod)
_worker = Worker(guess.__name__)


class Unsolved(Exception):
    """No guess was accepted. The message says why."""


@dataclass(frozen=True)
class Curve:
    """A flow in `TIME`. It is proved where its divisors are not zero, which is `defined`."""

    position: Any
    defined: tuple[Any, ...]


class Search:
    """Guesses and proofs that share one time limit."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = stopwatch.spent() + seconds

    def _left(self) -> float:
        if (left := self._deadline - stopwatch.spent()) <= 0:
            raise Unsolved(f"the time limit of {self._seconds:g} s was reached")
        return left

    def guesses(self, function: str, *arguments: Any) -> list[Any]:
        found, stopped = _worker.run(function, *arguments, seconds=self._left() * 0.6)
        if stopped and not found:
            raise Unsolved("the time limit was reached" if "time limit" in stopped else stopped)
        return found

    def holds(self, goal: Any, given: Any, *, where_defined: bool = False) -> bool:
        try:
            verdict = prove(goal, list(given), min(_SECONDS_PER_PROOF, self._left()))
        except (StatementError, ContradictoryHypotheses):
            return False
        return bool(verdict) or (where_defined and verdict.status is Status.CONDITIONAL)

    def equal(self, left: Any, right: Any, given: Any) -> bool:
        pairs = zip(left, right, strict=True)
        return all(self.holds(sympy.Eq(*pair, evaluate=False), given) for pair in pairs)

    def inside(self, point: Any, model: Any, given: Any) -> bool:
        """Whether a point, or a continuous curve, has the signs that the model declares."""
        for symbol, value in zip(model, point, strict=True):
            if (sign := declared_sign(symbol)) in (None, sympy.Ne):
                continue
            # A curve that is never zero keeps the sign that it starts with.
            moves = value.has(TIME) and not value.is_positive
            keeps_sign = moves and self.holds(sympy.Ne(value, 0, evaluate=False), given)
            first = value.subs(TIME, 0) if keeps_sign else value
            if not self.holds(sign(first, 0, evaluate=False), given):
                return False
        return True


def continuous(search: Search, field: Any, model: Any, start: Any) -> Curve:
    """The solution of model′ = field for all time from 0 on."""
    guesses = search.guesses("curves", field, model, start, TIME)
    for position in guesses:
        curve, slopes = _without_decay(position)
        given, there = divisors(position), dict(zip(model, curve, strict=True))
        # A field with a slope all along the curve has no second solution.
        smooth = [entry.xreplace(there) for entry in real_calculus.jacobian(list(field), model)]
        if (
            search.equal(position.subs(TIME, 0), start, given)
            and search.equal(slopes, field.xreplace(there), given)
            and search.equal(smooth, smooth, given)
            and search.inside(curve, model, given)
        ):
            return Curve(position, given)
    if guesses:
        raise Unsolved(
            "a formula was found, but not proved to hold for all time (it may help to declare "
            "the signs of the constants and the start)"
        )
    raise Unsolved("its equations could not be solved one at a time, or along a line")


def _without_decay(position: Any) -> tuple[Any, list[Any]]:
    """A curve and its slopes, with a lone exp(−rate·time) as 1/(1 + growth) for any growth ≥ 0.

    This asks for more, but in algebra alone, where the prover is far stronger.
    """
    decays = [each for each in position.atoms(sympy.exp) if each.has(TIME)]
    rate = -decays[0].exp / TIME if len(decays) == 1 else TIME
    if rate.has(TIME) or not rate.is_nonnegative:
        return position, [sympy.Derivative(entry, TIME) for entry in position]
    decay, growth = sympy.Dummy("decay"), sympy.Dummy("growth", nonnegative=True)
    curve = position.xreplace({decays[0]: decay})
    sums = [each for each in curve.atoms(sympy.Add) if each.has(decay)]
    # Only polynomials are factored, so no pole can cancel.
    factored = {
        each: sympy.factor(each.xreplace({decay: 1 / (1 + growth)}))
        for each in sums
        if each.is_polynomial(decay, TIME)
    }
    curve = curve.xreplace({**factored, decay: 1 / (1 + growth)})
    speed = rate * (1 + growth)
    return curve, [sympy.Derivative(y, TIME) + speed * sympy.Derivative(y, growth) for y in curve]


def stepped(search: Search, update: Any, model: Any, start: Any) -> Curve:
    """The solution of model ← update, by induction on the number of steps."""
    for position, bases in search.guesses("sequences", update, model, start, TIME):
        given = divisors(position)
        first = position.xreplace({TIME: sympy.S.Zero, **dict.fromkeys(bases, sympy.S.One)})
        later = position.xreplace({TIME: TIME + 1, **{z: z * base for z, base in bases.items()}})
        moved = update.xreplace(dict(zip(model, position, strict=True)))
        if search.equal(first, start, given) and all(
            search.holds(sympy.Eq(*pair, evaluate=False), given, where_defined=True)
            for pair in zip(later, moved, strict=True)
        ):
            return Curve(position.xreplace({z: base**TIME for z, base in bases.items()}), given)
    raise Unsolved("its steps are not linear in one symbol at a time (try a small k)")


def infimum(search: Search, loss: Any, model: Any, curve: Curve | None) -> tuple[Any, Any]:
    """A lower bound that the loss reaches or tends to, and the conditions that it is proved on."""
    for value, given in _approached(search, loss, model, curve):
        if search.holds(sympy.Ge(loss, value, evaluate=False), given, where_defined=True):
            return value, given
    raise Unsolved("no value that the loss approaches was proved to be a lower bound")


def _approached(search: Search, loss: Any, model: Any, curve: Curve | None) -> Iterator[Any]:
    for point in search.guesses("critical_points", loss, model):
        value, given = loss.xreplace(dict(zip(model, point, strict=True))), divisors(point)
        if (
            not _is_singular(sympy.Tuple(value, *point))
            and search.equal([value, *point], [value, *point], given)
            and search.inside(point, model, given)
        ):
            yield value, given
    if curve is not None:
        along = loss.xreplace(dict(zip(model, curve.position, strict=True)))
        for value, small, rates in search.guesses("ending", along, TIME):
            limit = value.xreplace(dict.fromkeys(small, sympy.S.Zero))
            given = (*curve.defined, *divisors(limit))
            exponents = sympy.Tuple(*(power.exp for power in value.atoms(sympy.Pow)))
            # With no jumps, a formula is continuous where it is defined, so this is its limit.
            if (
                not (value.has(*_JUMPS) or exponents.has(*small) or _is_singular(limit))
                and all(search.holds(sympy.Gt(rate, 0, evaluate=False), given) for rate in rates)
                and search.equal([along], [along], given)
                and search.equal([value], [limit], [*given, *(sympy.Eq(z, 0) for z in small)])
            ):
                yield limit, given


def _is_singular(value: Any) -> bool:
    return bool(value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I))


def divisors(formula: Any) -> tuple[Any, ...]:
    """That each constant which `formula` divides by is not zero."""
    bases = {power.base for power in formula.atoms(sympy.Pow) if power.exp.is_negative}
    conditions = (sympy.Ne(base, 0) for base in sympy.ordered(bases) if not base.has(TIME))
    return tuple(each for each in conditions if each is not sympy.true)
