"""Which claim uses which, laid out as arc diagrams.

Each claim has a line of its own, below all that it uses, and arcs run in the margin. So no two
names overlap, and the picture grows downwards, however many claims there are.
"""

from dataclasses import dataclass

from ..runner.results import Entry, grounds_first

_LINE = 30
_LETTER = 7.3  # The width of a letter of the style sheet's 12px monospace font.
_WIDEST_ARC = 72


@dataclass(frozen=True)
class Node:
    entry: Entry
    y: int


@dataclass(frozen=True)
class Arc:
    """From a claim to one that uses it. `path` is SVG path data."""

    used: Entry
    user: Entry
    path: str


@dataclass(frozen=True)
class Diagram:
    """Claims that are connected by use. Their dots are at `x`."""

    nodes: list[Node]
    arcs: list[Arc]
    x: int
    width: int
    height: int


def diagrams(entries: list[Entry]) -> list[Diagram]:
    """One diagram for each connected group of two or more claims, the largest first."""
    ordered = {entry.key: entry for entry in grounds_first(entries)}
    groups: list[set[tuple[str, str]]] = []
    for entry in ordered.values():
        keys = {entry.key, *(used.key for used in entry.uses)}
        joined = keys.union(*(group for group in groups if group & keys))
        groups = [*(group for group in groups if not group & keys), joined]
    return [
        _diagram([entry for key, entry in ordered.items() if key in group])
        for group in sorted(groups, key=len, reverse=True)
        if len(group) > 1
    ]


def _diagram(entries: list[Entry]) -> Diagram:
    y = {entry.key: index * _LINE + _LINE // 2 for index, entry in enumerate(entries)}
    pairs = [(used, user) for user in entries for used in user.uses]
    reaches = [_reach((y[user.key] - y[used.key]) // _LINE) for used, user in pairs]
    edge = max(reaches) + 2
    arcs = []
    for (used, user), reach in zip(pairs, reaches, strict=True):
        top, bottom, bend = y[used.key] + 2, y[user.key] - 2, edge - reach * 4 // 3
        path = f"M{edge} {top}C{bend} {top} {bend} {bottom} {edge} {bottom}"
        arcs.append(Arc(used, user, path))
    x = edge + 7
    width = x + 16 + round(_LETTER * max(len(entry.name) for entry in entries))
    nodes = [Node(entry, y[entry.key]) for entry in entries]
    return Diagram(nodes, arcs, x, width, len(entries) * _LINE)


def _reach(lines: int) -> int:
    """Longer arcs swing out further, so that they stay apart, but never past the margin."""
    return _WIDEST_ARC * lines // (lines + 4)
