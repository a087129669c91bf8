"""What an environment inside a formula makes of its atoms: rows of statements, or a grid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import spacing
from .atoms import Atom, Atoms, has_relation, split, without_gaps
from .commands import ARROWS, GRIDS, LAYOUTS, RELATIONS
from .macros import environment_names
from .tokens import MOST_TOKENS, Place, Stream, Token

if TYPE_CHECKING:
    from .layout import Layout


def environment(layout: Layout, row: list[Atom], token: Token, font: str) -> Sequence[Atom]:
    name = token.text.removeprefix("\\begin{").removesuffix("}")
    if name not in LAYOUTS and name.rstrip("*") not in GRIDS:
        token.place.refuse(f"the environment {name} is not known in a formula")
    if name in ("array", "aligned", "gathered", "multlined") or name.endswith("matrix*"):
        spacing.skip_option(layout.stream, "[tbclr]")
    for _ in range(LAYOUTS.get(name, name == "array")):
        layout.stream.argument(token)
    was_in_cases = layout.is_in_cases
    layout.is_in_cases = "cases" in name or bool(row and row[-1].is_sign("\\{"))
    atoms = layout.read(token, environment_names(name)[1], font)
    layout.is_in_cases = was_in_cases
    is_braced = bool(row) and row[-1].is_sign("\\{") and _takes_no_bracket(layout.stream)
    if is_braced:
        row.pop()
    return _arranged(name, atoms, token.place, without_gaps(row[-3:]), is_braced)


def _takes_no_bracket(stream: Stream) -> bool:
    """`\\right.`, which closes a lone brace."""
    ahead = [token for _ in range(2) if (token := stream.next())]
    is_it = [token.text for token in ahead] == ["\\right", "."]
    stream.push([] if is_it else ahead)
    return is_it


def _arranged(
    name: str, atoms: Atoms, place: Place, before: Sequence[Atom], is_braced: bool
) -> Sequence[Atom]:
    """`is_braced` says that a lone { stood between it and the atoms before it."""
    name = name.rstrip("*")
    if name.startswith("multline"):
        return _indented(atoms)
    rows = [row for row in _pieces(atoms, "\\\\") if row]
    cells = [_pieces(row, "&") for row in rows]
    is_cases = "cases" in name or (is_braced and name in ("array", *LAYOUTS))
    stands_alone = not before or before[-1].is_sign(*ARROWS)
    if is_cases and not (stands_alone and all(len(split(x, *RELATIONS)) == 2 for x in rows)):
        return [_grid("cases", [[cell for cell in row if cell] for row in cells], place)]
    if (is_cases or name in ("array", *LAYOUTS)) and has_relation(atoms):
        end = Atom("gap", "\\\\", place)
        return [end, *atoms, end]
    return atoms if name in LAYOUTS else [_grid(name, cells, place)]


def _indented(atoms: Atoms) -> list[Atom]:
    """A multline is one formula, so each later row is set off as going on from the last."""
    found = []
    for atom in atoms:
        found.append(atom)
        if atom.is_gap("\\\\"):
            found += [Atom("gap", "&", atom.place), Atom("gap", "quad", atom.place)]
    return found


def _grid(name: str, rows: list[list[Atoms]], place: Place) -> Atom:
    width = max(map(len, rows), default=0)
    if not width or width * len(rows) > MOST_TOKENS:
        place.refuse(f"this {name} is empty, or too large")
    cells = (without_gaps(x) for row in rows for x in (*row, *[()] * (width - len(row))))
    return Atom("grid", name, place, parts=tuple(cells), width=width)


def _pieces(atoms: Atoms, gap: str) -> list[Atoms]:
    pieces: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.is_gap(gap):
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return list(map(tuple, pieces))
