"""The covariance table as plain data: one row for each rule, from as few verdicts as settle it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..symbolic.learning.rules.map_classes import BY_NAME, SIDES, MapClass

PLACES = ("everywhere", "batch")
# Most rules fail under scalings, which settles the large classes. The rest tend to pass those.
_FIRST = ("orthogonal", "scaling")
Cell = tuple[str, str]  # A class and a place, or for a layer a class on each side.
Judge = Callable[[str, str], str]
# Each side alone. A change on both sides is one of these after the other.
MOVING = tuple(name for name in SIDES if name != "identity")
LAYER_CELLS = (*((name, "identity") for name in MOVING), *(("identity", name) for name in MOVING))
FIRST_STEPS = 2
FIRST_ONLY = "first"  # A status: proved for `FIRST_STEPS` steps, where all steps were asked for.


@dataclass(frozen=True)
class RuleEntry:
    """What is known of a rule before it is judged."""

    name: str
    has_state: bool


class RuleFailure(Exception):
    """A rule gave no verdict."""


class RuleOfOtherKind(RuleFailure):
    """It is a layer's rule where one on a vector was expected, or the reverse."""


def row(judge: Judge, places: tuple[str, ...] = PLACES) -> dict[Cell, str]:
    """The status of each cell. `judge(under, on)` is asked only what does not follow already."""
    cells = [(under, on) for under in (*_FIRST, *reversed(BY_NAME)) for on in places]
    return _settled(judge, cells, _implies)


def layer_row(judge: Judge) -> dict[Cell, str]:
    """The same for a layer, with `judge(left, right)`. One proof often serves both sides."""
    order = ("scaling", "linear", "orthogonal", "permutation")
    sides = [cell for name in order for cell in LAYER_CELLS if name in cell]
    return _settled(judge, [("orthogonal", "orthogonal"), *sides], _includes)


def _settled(
    judge: Judge, cells: Sequence[Cell], implies: Callable[[Cell, Cell], bool]
) -> dict[Cell, str]:
    known: dict[Cell, str] = {}
    for cell in cells:
        if cell not in known:
            known[cell] = status = judge(*cell)
            for other in cells:
                follows = implies(cell, other) if status == "proved" else implies(other, cell)
                open_ = known.get(other, "undecided") in ("undecided", FIRST_ONLY)
                if follows and open_ and status in ("proved", "refuted"):
                    known[other] = status
    return known


def _implies(strong: Cell, weak: Cell) -> bool:
    return _contains(BY_NAME, strong[0], weak[0]) and strong[1] in ("everywhere", weak[1])


def _includes(large: Cell, small: Cell) -> bool:
    return all(_contains(SIDES, *pair) for pair in zip(large, small, strict=True))


def _contains(classes: dict[str, MapClass], large: str, small: str) -> bool:
    return large == small or any(_contains(classes, each, small) for each in classes[large].inside)
