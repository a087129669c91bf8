"""Many climbers among simple fractions: to the hypotheses, the target, and then small values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy
from flint import fmpq

from ....kernel.terms import Term, number, subterms
from ...base.effort import Budget
from . import floats
from .floats import Array

CLIMBERS = 512
# These go anywhere within the hypotheses. The rest are often drawn to where the sides nearly tie.
_WANDERERS = numpy.arange(CLIMBERS) < 160
_HEIRS = 32
_ASTRAY = 1e3  # Added to the score of a climber that misses the hypotheses.
_UNWIELDY = 12  # How complicated a root, or the like, looks when it has no simple value.
_SIMPLIFYING_STEPS = 24
_SELECTING_EVERY = 6
_STEPS_ON_THE_LEVEL = 4
_MANY_PROBES = 600


def _fractions() -> dict[fmpq, float]:
    """The values that an unknown can take, in order, and how complicated each looks."""
    costs = {fmpq(p, q): p + 1.5 * q - 1.5 for q in range(12, 0, -1) for p in range(12, 0, -1)}
    for rank, whole in enumerate((15, 20, 30, 50, 100, 300, 1000)):
        costs |= {fmpq(whole): 14 + rank, fmpq(1, whole): 18 + rank}
    for near in (fmpq(side, q) + n for n in (1, 2) for q in (20, 100, 1000) for side in (1, -1)):
        costs[near] = 30
    costs |= {-value: cost + 0.5 for value, cost in costs.items()} | {fmpq(0): 0}
    return dict(sorted(costs.items()))


_FRACTIONS = _fractions()
_EXACT = list(_FRACTIONS)
_VALUES = numpy.array([int(each.p) / int(each.q) for each in _EXACT])
_COSTS = numpy.array(list(_FRACTIONS.values()))
_ZERO = _EXACT.index(fmpq(0))
_ODDS = (1.5 + _COSTS) ** -2.5 * (_COSTS > 0)
_DRAWS = numpy.searchsorted(numpy.cumsum(_ODDS) / _ODDS.sum(), numpy.arange(0.5, 4096) / 4096)
_STRIDES = numpy.array([1, -1, 1, -1, 2, -2, 4, -4, 8, -8, 16, -16])
_NEAR_AND_FAR = numpy.array([1, -1, 0.3, -0.3, 3, -3, 6, -6, 40, -40, 1e6, -1e6, 2])


class Climb:
    """A score is negative at a hit, and then the lower the simpler."""

    def __init__(
        self,
        required: Sequence[Term],
        target: Sequence[Term],
        arbitrary: Mapping[Term, bool],
        centre: Term,
        seed: int,
        budget: Budget,
    ) -> None:
        self._required, self._target, self._centre = required, target, centre
        self._budget, self._random = budget, numpy.random.RandomState(seed)
        terms = subterms(centre, *required, *target)
        variables = [term for term in terms if term.operator == "variable"]
        self.unknowns = [each for each in variables if each not in arbitrary]
        self._arbitrary = {each: arbitrary[each] for each in variables if each in arbitrary}
        moving = set(self._arbitrary)
        for term in terms:
            if not moving.isdisjoint(term.arguments):
                moving.add(term)
        self._closed = [term for term in terms if term not in moving]
        self._open = [term for term in terms if term in moving]
        self._watched = [term for term in self._closed if floats.may_be_unwieldy(term)]
        self._work = 15 + floats.work(self._closed) + 3 * floats.work(self._open)
        self._probes = [
            numpy.append(0, self._random.permutation(_NEAR_AND_FAR)) for _ in self._arbitrary
        ]
        # Each climber has its own liking for zeros, since some claims need many and some none.
        zeros = self._random.choice([0, 0.1, 0.3, 0.6], CLIMBERS)
        self._places = self._drawn((len(self.unknowns) or 1, CLIMBERS), zeros)
        self._scores = self._scored(self._places, self._probes)

    def inherit(self, best: Mapping[Term, int]) -> None:
        """Let some start from the best point of an earlier climb, in the unknowns that it has."""
        for row, each in enumerate(self.unknowns):
            if each in best:
                self._places[row, -_HEIRS:] = best[each]
        self._scores = self._scored(self._places, self._probes)

    @property
    def best(self) -> dict[Term, int]:
        return dict(zip(self.unknowns, self._places[:, self._scores.argmin()], strict=False))

    def _drawn(self, shape: tuple[int, ...], zeros: Array) -> Array:
        drawn = _DRAWS[self._random.randint(len(_DRAWS), size=shape)]
        return numpy.where(self._random.random_sample(shape) < zeros, _ZERO, drawn)

    def _values(self, places: Array, probes: Sequence[Array]) -> dict[Term, Array]:
        self._budget.spend(self._work)
        values = dict(zip(self.unknowns, _VALUES[places], strict=False))
        floats.evaluate(self._closed, values, overflow=1)
        for (each, is_first), probe in zip(self._arbitrary.items(), probes, strict=True):
            values[each] = probe[:, None] + (values[self._centre] if is_first else 0)
        floats.evaluate(self._open, values, overflow=0)
        return values

    def _scored(self, places: Array, probes: Sequence[Array]) -> Array:
        values = self._values(places, probes)
        astray, short = (
            sum(
                (values[x].max(axis=0) if values[x].ndim > 1 else values[x] for x in formulas),
                numpy.zeros(places.shape[1]),
            )
            for formulas in (self._required, self._target)
        )
        oddness = _COSTS[places].sum(axis=0)
        if not short.all():
            oddness += _UNWIELDY * sum(floats.seem_unwieldy(values[x]) for x in self._watched)
        simplicity = -1 / (1 + oddness)
        return numpy.where(astray > 0, _ASTRAY + astray, numpy.where(short > 0, short, simplicity))

    def _step(self) -> None:
        random, trial, everyone = self._random, self._places.copy(), numpy.arange(CLIMBERS)
        for share in (1, 0.5, 0.25):
            rows, others = random.randint(len(trial), size=(2, CLIMBERS))
            old, kind = trial[rows, everyone], random.random_sample(CLIMBERS)
            nearby = numpy.clip(old + random.choice(_STRIDES, CLIMBERS), 0, len(_EXACT) - 1)
            copied = trial[others, everyone]
            new = numpy.where(kind < 0.5, self._drawn((CLIMBERS,), 0.25), nearby)
            new = numpy.where(kind < 0.9, new, numpy.where(kind < 0.96, copied, 2 * _ZERO - copied))
            trial[rows, everyone] = numpy.where(random.random_sample(CLIMBERS) < share, new, old)
        scores = self._scored(trial, self._probes)
        wanders = _WANDERERS & (scores < _ASTRAY) & (self._scores > 0)
        better = (scores <= self._scores) | wanders
        self._places = numpy.where(better, trial, self._places)
        self._scores = numpy.where(better, scores, self._scores)

    def _select(self, share: float) -> None:
        """The best of them take the places of the worst."""
        order = numpy.argsort(self._scores, kind="stable")
        worst = order[~_WANDERERS[order]][-int(share * CLIMBERS) :]
        self._places[:, worst] = self._places[:, order[: len(worst)]]
        self._scores[worst] = self._scores[order[: len(worst)]]

    def _many_probes(self) -> list[Array]:
        shape = len(self._arbitrary), _MANY_PROBES
        probes = self._random.standard_cauchy(shape) * self._random.choice([0.1, 1, 1, 30], shape)
        probes[:, ::3] = probes[:, ::3].round()
        return list(probes)

    def _is_caught(self) -> bool:
        """Whether the best breaks a "for all" between the probes. If so, all are probed there."""
        if not self._arbitrary:
            return False
        probes = self._many_probes()
        values = self._values(self._places[:, [self._scores.argmin()]], probes)
        misses = [values[x][:, 0] for x in (*self._required, *self._target) if values[x].ndim > 1]
        if not (worst := [each.argmax() for each in misses if each.any()]):
            return False
        self._probes = [
            numpy.append(old, new[worst]) for old, new in zip(self._probes, probes, strict=True)
        ]
        self._scores = self._scored(self._places, self._probes)
        return True

    def _is_level(self) -> bool:
        """Whether most meet the hypotheses and all miss alike, as where the goal is an identity."""
        within = self._scores[self._scores < _ASTRAY]
        return bool(2 * len(within) > CLIMBERS and within.min() == within.max() >= 1)

    def run(self, steps: int, is_patient: bool) -> None:
        for step in range(steps * min(max(6, len(self.unknowns)), 12) // 6 if self.unknowns else 0):
            if self.miss < 0 and not self._is_caught():
                return
            if not is_patient and step >= _STEPS_ON_THE_LEVEL and self._is_level():
                return
            self._step()
            if step % _SELECTING_EVERY == _SELECTING_EVERY - 1:
                self._select(0.2)

    @property
    def miss(self) -> float:
        """The best score so far."""
        return float(self._scores.min())

    @property
    def is_telling(self) -> bool:
        """A miss by nothing only shows that the sides can be made alike."""
        return floats.FAILURE + 1e-3 < self.miss < 1

    def simplest_hits(self) -> list[dict[Term, Term]]:
        if not (first := self._hits()):
            return []
        for step in range(_SIMPLIFYING_STEPS if self.unknowns else 0):
            if step % _SELECTING_EVERY == 0:
                self._is_caught()
            self._select(0.3)
            self._step()
        return self._hits() or first

    def _hits(self) -> list[dict[Term, Term]]:
        order = numpy.argsort(self._scores, kind="stable")
        return self._checked(order[self._scores[order] < 0], 0)

    def instances(self) -> list[dict[Term, Term]]:
        """Points that seem to meet the hypotheses, those with few zeros and plain values first."""
        oddness = (_COSTS[self._places] + 12 * (self._places == _ZERO)).sum(axis=0)
        order = numpy.argsort(
            -(self._places == _ZERO).sum(axis=0) if self._open else oddness, kind="stable"
        )
        return self._checked(order[self._scores[order] < _ASTRAY], _ASTRAY)

    def _checked(self, climbers: Array, below: float) -> list[dict[Term, Term]]:
        distinct = list(dict.fromkeys(map(tuple, self._places[:, climbers].T.tolist())))[:12]
        if distinct and self._arbitrary:
            scores = self._scored(numpy.array(distinct).T, self._many_probes())
            distinct = [each for each, x in zip(distinct, scores, strict=True) if x < below]
        return [
            {each: number(_EXACT[i]) for each, i in zip(self.unknowns, places, strict=False)}
            for places in distinct
        ]
