"""The marks, lines and legend of the table that `covarify rules` prints."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..runner.covariance_table import (
    FIRST_ONLY,
    FIRST_STEPS,
    LAYER_CELLS,
    MOVING,
    PLACES,
    layer_row,
    row,
)
from ..symbolic.learning.rules.map_classes import BY_NAME

_MARKS = {"proved": "yes", "refuted": "no", "conditional": "if", "undecided": "?"}
_MARKS[FIRST_ONLY] = "first"
_LEGEND = {
    "yes": "proved, for all dimensions and {steps}",
    "first": f"proved for the first {FIRST_STEPS} steps, and undecided for the rest",
    "batch": "proved on the batch, and refuted at other inputs",
    "if": "proved where the step is defined in both charts",
    "no": "refuted",
    "?": "undecided",
    "a/b": "a everywhere, and b on the batch",
}


class Row(NamedTuple):
    """One rule's marks, in the table of its kind."""

    name: str
    is_layer: bool
    marks: list[str]


def row_of(name: str, judge: Callable[[Any, str], str], is_layer: bool, on: str | None) -> Row:
    if not is_layer:
        places = (on,) if on else PLACES
        statuses = row(judge, places)
        marks = [_mark([statuses[under, place] for place in places]) for under in BY_NAME]
        return Row(name, False, marks)
    if on == "batch":
        return Row(name, True, [])
    statuses = layer_row(lambda left, right: judge((left, right), "everywhere"))
    return Row(name, True, [_MARKS[statuses[cell]] for cell in LAYER_CELLS])


def layer_table(rows: list[Row], width: int) -> list[tuple[str, str]]:
    """Its lines, each with the style of its first word."""
    if not rows[0].marks:
        names = ", ".join(each.name for each in rows)
        return [(f"--on batch leaves out the layer rules: {names}", "")]
    side, width = shortened(MOVING), max(width, len("layer"))
    above = line("layer", ["left (outputs)", "right (inputs)"], width, ["  ".join(side)] * 2)
    lines = [(line(each.name, each.marks, width, side * 2), "bold") for each in rows]
    return [(above, ""), (line("rule", side * 2, width, side * 2), ""), *lines]


def _mark(statuses: list[str]) -> str:
    if statuses == ["refuted", "proved"]:
        return "batch"
    return "/".join(dict.fromkeys(_MARKS[status] for status in statuses))


def shortened(names: Iterable[str]) -> list[str]:
    return [name[:6] if len(name) > 7 else name for name in names]


def line(name: str, cells: list[str], width: int, headings: list[str]) -> str:
    return "  ".join(map(str.ljust, [name, *cells], [width, *map(len, headings)])).rstrip()


def legend(marks: list[str], steps: int | str | None) -> str:
    used = {part for mark in marks for part in mark.split("/")}
    used |= {"a/b" for mark in marks if "/" in mark}
    words = {None: "every step", "all": "every step", 1: "the first step"}
    covered = words.get(steps, f"the first {steps} steps")
    lines = (f"{mark:6} {meaning}" for mark, meaning in _LEGEND.items() if mark in used)
    return "\n".join(lines).format(steps=covered)
