"""A formula as TeX sets it: a row of atoms, each with a subscript and a superscript."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NoReturn

from ....kernel.terms import Term
from .commands import ARROWS, BARS, CLOSERS, LARGE, RELATIONS
from .tokens import Place

Kind = Literal[
    "letter", "word", "number", "sign", "text", "gap", "group", "fraction", "root", "grid", "term"
]
Atoms = tuple["Atom", ...]
_PLAIN_FONTS = ("", "mathit")


@dataclass(frozen=True, eq=False)
class Atom:
    """A "word" is upright letters. A "gap" is a row's end, an & or a wide space.

    A "term" stands for atoms that the parser has read already.
    """

    kind: Kind
    text: str
    place: Place
    font: str = ""
    accents: tuple[str, ...] = ()
    parts: tuple[Atoms, ...] = ()  # A group's content, a fraction's sides, a grid's cells.
    below: Atoms = ()
    above: Atoms = ()
    side: str = ""  # "open" or "close", if a bar says which it is.
    width: int = 0  # Of a grid.
    term: Term | None = None

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs

    def is_gap(self, *gaps: str) -> bool:
        return self.kind == "gap" and self.text in gaps

    def is_letter(self, *letters: str) -> bool:
        """In any font."""
        return self.kind == "letter" and self.text in letters and not self.accents

    @property
    def is_name(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def has_scripts(self) -> bool:
        return bool(self.below or self.above)

    @property
    def nesting(self) -> int:
        """1 if it opens a bracket, and -1 if it closes one."""
        if self.kind != "sign":
            return 0
        opens = self.text in CLOSERS or self.side == "open"
        return 1 if opens else -(self.text in CLOSERS.values() or self.side == "close")

    @property
    def starts_a_value(self) -> bool:
        if self.kind != "sign":
            return self.kind not in ("gap", "text")
        return self.text in (*CLOSERS, *BARS, *LARGE, "∇", "∂") and self.side != "close"

    @property
    def ends_a_value(self) -> bool:
        if self.kind != "sign":
            return self.kind not in ("gap", "text")
        return self.text in (*CLOSERS.values(), *BARS, "at") and self.side != "open"

    @property
    def nucleus(self) -> str:
        """Its spelling without the scripts. Two atoms that print alike have the same."""
        text = self.text
        if self.parts:
            text = f"{text}{{{'}{'.join(map(spelled, self.parts))}}}"
        is_bold_number = self.kind == "number" and self.font != "mathrm"
        if (self.kind == "letter" or is_bold_number) and self.font not in _PLAIN_FONTS:
            text = f"\\{self.font}{{{text}}}"
        for accent in self.accents:
            text = f"\\{accent}{{{text}}}"
        return text

    def refuse(self, reason: str) -> NoReturn:
        self.place.refuse(reason)


def scripts(below: Atoms, above: Atoms) -> str:
    def script(mark: str, atoms: Atoms) -> str:
        if all(atom.is_sign("'") for atom in atoms) and mark == "^":
            return "'" * len(atoms)
        # An upright index, as in x_{\mathrm{f}}, is a label of the same name.
        text = joined([x.text if x.font == "mathrm" else spelled([x]) for x in atoms])
        return text and mark + (text if len(text) == 1 else f"{{{text}}}")

    return script("_", below) + script("^", above)


def joined(pieces: Sequence[str]) -> str:
    """With a space only where a command would otherwise run on."""
    spaces = (
        " " * (left[:1] == "\\" and left[1:].isalpha() and right[:1].isalpha())
        for left, right in pairwise(["", *pieces])
    )
    return "".join(space + piece for space, piece in zip(spaces, pieces, strict=True))


def spelled(atoms: Sequence[Atom]) -> str:
    return joined([atom.nucleus + scripts(atom.below, atom.above) for atom in atoms])


def without_gaps(atoms: Sequence[Atom]) -> Atoms:
    return tuple(atom for atom in atoms if atom.kind != "gap")


def everywhere(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """The atoms, and all those in their parts and scripts."""
    for atom in atoms:
        yield atom
        for inner in (*atom.parts, atom.below, atom.above):
            yield from everywhere(inner)


def outermost(atoms: Sequence[Atom]) -> Iterator[tuple[int, Atom]]:
    """Those outside all brackets, with their positions. The outer brackets are among them."""
    depth = 0
    for position, atom in enumerate(atoms):
        if not depth or depth + atom.nesting == 0:
            yield position, atom
        depth = max(0, depth + atom.nesting)


def split(atoms: Sequence[Atom], *signs: str) -> list[Atoms]:
    """The pieces between those signs, outside brackets."""
    cuts = [-1, *(at for at, atom in outermost(atoms) if atom.is_sign(*signs)), len(atoms)]
    return [tuple(atoms[start + 1 : end]) for start, end in pairwise(cuts)]


def has_relation(atoms: Sequence[Atom]) -> bool:
    return any(atom.is_sign(*RELATIONS, *ARROWS) for _, atom in outermost(atoms))
