"""What an environment inside a formula makes of its atoms: rows of statements, or a grid."""

from collections.abc import Sequence

from .atoms import Atom, Atoms, has_relation, without_gaps
from .commands import LAYOUTS
from .tokens import MOST_TOKENS, Place


def arranged(name: str, atoms: Atoms, place: Place, is_braced: bool) -> Sequence[Atom]:
    """`is_braced` says that a lone { stands before it, as it does before cases."""
    name = name.rstrip("*")
    if name.startswith("multline"):
        return _indented(atoms)
    is_cases = "cases" in name or (is_braced and (name == "array" or name in LAYOUTS))
    rows = [_pieces(row, "&") for row in _pieces(atoms, "\\\\") if row]
    if is_cases and not any(has_relation(row[0]) or _starts_related(row) for row in rows):
        return [_grid("cases", [[x for x in row if x] for row in rows], place)]
    if (name in LAYOUTS or name == "array" or is_cases) and has_relation(atoms):
        end = Atom("gap", "\\\\", place)
        return [end, *atoms, end]
    return atoms if name in LAYOUTS else [_grid(name, rows, place)]


def _starts_related(row: list[Atoms]) -> bool:
    return bool(row[1:]) and has_relation(row[1][:1])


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
