"""The covariance table as plain data: one row for each rule, from as few verdicts as settle it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..symbolic.learning.rules.map_classes import BY_NAME

PLACES = ("everywhere", "batch")
# Most rules fail under scalings, which settles the large classes. The rest tend to pass those.
_FIRST = ("orthogonal", "scaling")
Cell = tuple[str, str]  # A class and a place.


@dataclass(frozen=True)
class RuleEntry:
    """What is known of a rule before it is judged."""

    name: str
    has_state: bool


class RuleFailure(Exception):
    """A rule gave no verdict."""


def row(judge: Callable[[str, str], str], places: tuple[str, ...] = PLACES) -> dict[Cell, str]:
    """The status of each cell. `judge(under, on)` is asked only what does not follow already."""
    cells = [(under, on) for under in (*_FIRST, *reversed(BY_NAME)) for on in places]
    known: dict[Cell, str] = {}
    for cell in cells:
        if cell not in known:
            known[cell] = status = judge(*cell)
            for other in cells:
                follows = _implies(cell, other) if status == "proved" else _implies(other, cell)
                open_ = known.get(other, "undecided") == "undecided"
                if follows and open_ and status in ("proved", "refuted"):
                    known[other] = status
    return known


def _implies(strong: Cell, weak: Cell) -> bool:
    return _contains(strong[0], weak[0]) and strong[1] in ("everywhere", weak[1])


def _contains(large: str, small: str) -> bool:
    return large == small or any(_contains(each, small) for each in BY_NAME[large].inside)
