"""The library's own optimiser, at values that the caller chooses, such as a counterexample's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..numeric.arrays import Array
from ..symbolic.kernel.terms import Term, fold, rebuild
from .check import Trial, TrialSchedule
from .evaluation import value_of
from .floats import exact
from .keywords import Keywords, Schedule


@dataclass(frozen=True)
class RealCode:
    keywords: Keywords
    run: Callable[[Trial], Sequence[Any]]

    def __call__(
        self, constants: Mapping[str, Any], parameters: Sequence[Any], gradients: Sequence[Any]
    ) -> list[Array]:
        """Its steps. By name, `constants` has floats, and a callable for each function."""
        trial = Trial(self._filled(constants), *np.array([parameters, gradients], float))
        return [np.array(step, float) for step in self.run(trial)]

    def keywords_at(self, constants: Mapping[str, Any], steps: int) -> dict[str, Any]:
        """The keywords of that run, with each schedule as the list of its first values."""

        def listed(value: Any) -> Any:
            if type(value) in (tuple, list):
                return type(value)(map(listed, value))
            return [*map(value, range(steps))] if isinstance(value, TrialSchedule) else value

        return {name: listed(value) for name, value in self._filled(constants).items()}

    def _filled(self, constants: Mapping[str, Any]) -> dict[str, Any]:
        given = {key: constants[each.name] for key, each in self.keywords.originals.items()}

        def visit(term: Term, parts: list[Term]) -> Term:
            if term.operator == "apply":
                return exact(float(given[term.data[0]](*map(value_of, parts))))
            return exact(float(given[term])) if term in given else rebuild(term, parts)

        def scheduled(schedule: Schedule, count: Any) -> float:
            return value_of(fold(schedule.at(exact(float(count))), visit))

        return self.keywords.filled(
            lambda constant: value_of(fold(constant.term, visit)),
            lambda schedule: TrialSchedule(partial(scheduled, schedule)),
        )
