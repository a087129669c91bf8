"""Schedules reach a PyTorch optimiser as those of its own do: through `param_groups`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...symbolic.kernel.terms import ZERO
from ...symbolic.statements.errors import StatementError
from ..keywords import Keywords, Schedule
from .traced_numbers import Number

Place = tuple[Any, ...]  # A name, and the positions inside its tuples.


def _places(values: Mapping[Any, Any]) -> Iterator[tuple[Place, Any]]:
    for name, value in values.items():
        if type(value) in (tuple, list):
            yield from (((name, *x), part) for x, part in _places(dict(enumerate(value))))
        else:
            yield (name,), value


def routes(keywords: Keywords, optimiser: Any) -> dict[Place, Place]:
    """For each schedule among the keywords, where the constructor has put its first value."""
    found = {}

    for place, schedule in _places(keywords.values):
        if isinstance(schedule, Schedule):
            held = [x for x in _places(optimiser.param_groups[0]) if type(x[1]) is Number]
            homes = [home for home, value in held if value.term is schedule.at(ZERO)]
            homes = [home for home in homes if home == place] or homes
            if len(homes) != 1:
                raise StatementError(
                    f"the schedule {place[0]} cannot reach the optimiser: its constructor must put "
                    "that keyword, unchanged, in one entry of param_groups"
                )
            found[place] = homes[0]
    return found


def follow(
    optimiser: Any, ways: Mapping[Place, Place], given: Any, value: Callable[[Any], Any]
) -> None:
    """Puts `value(schedule)` in the place of each schedule of the keywords `given`."""
    schedules = dict(_places(given))
    for place, (name, *positions) in ways.items():
        for group in optimiser.param_groups:
            group[name] = _with(group[name], positions, value(schedules[place]))


def _with(whole: Any, positions: list[int], part: Any) -> Any:
    if not positions:
        return part
    return type(whole)(
        _with(each, positions[1:], part) if index == positions[0] else each
        for index, each in enumerate(whole)
    )


def at_start(given: Mapping[str, Any], ways: Mapping[Place, Place]) -> dict[str, Any]:
    """The keywords of a real run, with each schedule's first value."""
    keywords, schedules = dict(given), dict(_places(given))
    for name, *positions in ways:
        keywords[name] = _with(keywords[name], positions, schedules[name, *positions](0))
    return keywords
