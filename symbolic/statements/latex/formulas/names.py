"""Declared names, and finding the longest of them in a row of atoms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ....kernel.terms import Term
from ..source.atoms import Atom, Atoms, everywhere, joined, scripts, spelled

WHOLE = ("integer", "size")
_ENDS_OF_NAMES = ("*", "\\star", "'", ")", "]")


@dataclass(frozen=True)
class Declaration:
    """Its kind is "scalar", "matrix", "random", one of `WHOLE`, "function" or "sequence".

    A function that came from SymPy may be used as a sequence too, and has the kind "either".
    A spelling that two SymPy objects share has the kind "twice".
    """

    kind: str
    original: Any  # The SymPy object.
    term: Term | None = None  # For a variable.
    sizes: tuple[Term, ...] = ()  # Of a function's value.
    labels: frozenset[str] = frozenset()  # The letters in its scripts.

    @property
    def name(self) -> str:
        return str(self.original.name)


class Match(NamedTuple):
    """A name, the position after it, and the scripts that are no part of it."""

    spelling: str
    end: int
    below: Atoms
    above: Atoms


class Undeclared(Exception):
    """A formula has a name that was not declared. Its argument is the atom."""


@dataclass(frozen=True)
class Names:
    """Declarations by spelling. If `are_open`, any other name is a new real number."""

    declared: Mapping[str, Declaration] = field(default_factory=dict)
    longest: int = 1  # In atoms.
    are_open: bool = False

    def adding(self, atoms: Atoms, declaration: Declaration) -> "Names":
        declared = {**self.declared, spelled(atoms): declaration}
        return Names(declared, max(self.longest, len(atoms)), self.are_open)

    def of_kind(self, *kinds: str) -> list[Term]:
        return [x.term for x in self.declared.values() if x.kind in kinds and x.term]

    def match(self, atoms: Atoms, start: int) -> Match | None:
        for end in range(min(len(atoms), start + self.longest), start, -1):
            if not can_be_a_name(atoms[start:end]):
                continue
            last = atoms[end - 1]
            stem = joined([*(spelled([atom]) for atom in atoms[start : end - 1]), last.nucleus])
            found = [
                Match(spelling, end, last.below[len(below) :], last.above[len(above) :])
                for below, above in _own_scripts(last)
                if (spelling := stem + scripts(below, above)) in self.declared
            ]
            for other in found[1:]:
                if len(other.above) < len(found[0].above):
                    last.refuse(
                        f"{spelled([last])} may mean {found[0].spelling} or {other.spelling}. "
                        "Declare it as a name of its own, or bracket one"
                    )
            if found:
                return found[0]
        return None


def can_be_a_name(atoms: Atoms) -> bool:
    first, *rest = atoms
    is_start = first.is_name or first.is_sign("∇", "∂") or is_bold_number(first)
    return is_start and all(atom.is_name or atom.kind == "number" for atom in rest)


def is_bold_number(atom: Atom) -> bool:
    return atom.kind == "number" and atom.nucleus != atom.text


def letters_in_scripts(atoms: Atoms) -> frozenset[str]:
    inner = (each for atom in atoms for each in everywhere((*atom.below, *atom.above)))
    return frozenset(atom.nucleus for atom in inner if atom.kind == "letter")


def _own_scripts(atom: Atom) -> Iterator[tuple[Atoms, Atoms]]:
    """What may be part of the name, the most first. In x^{*T}, only the star may be."""
    above = atom.above
    cuts = [at for at in range(len(above) - 1, 0, -1) if above[at - 1].is_sign(*_ENDS_OF_NAMES)]
    for below in (atom.below, ()) if atom.below else ((),):
        for cut in dict.fromkeys([len(above), *cuts, 0]):
            yield below, above[:cut]
