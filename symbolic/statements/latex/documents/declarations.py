"""The directives that declare names, such as `vector x, y : n`."""

import re
from collections.abc import Iterator
from typing import Any

import sympy

from ....kernel.errors import Rejected
from ...from_sympy import Reader
from ...vocabulary.functions import function
from ..formulas.names import Declaration, Names, can_be_a_name, letters_in_scripts
from ..source.atoms import Atoms, spelled, split, without_gaps
from ..source.events import Directive

MOST_SIZE = 1_000_000
# How many sizes each takes, and how to write it.
_FORMS = {
    "scalar": ((0,), "scalar a, \\eta"),
    "integer": ((0,), "integer t, T"),
    "vector": ((1,), "vector x, y : n"),
    "matrix": ((2,), "matrix A, B : m x n"),
    "function": ((0, 1, 2), "function f, or function W : m x n with the shape of its value"),
    "sequence": ((0, 1, 2), "sequence \\eta, or sequence x : n"),
    "random": ((0, 1, 2), "random z, or random z : n"),
}
_BY = re.compile(r"\s+(?:x|by)\s+|\s*(?:×|\\times(?![A-Za-z]))\s*|(?<=^[A-Za-z])x(?=\w$)|(?<=\d)x")


def declared(directive: Directive, names: Names) -> Iterator[tuple[Atoms, Declaration]]:
    """Each size that is new, and then each name."""
    counts, usage = _FORMS[directive.word]
    listed, colon, shape = directive.rest.replace("$", " ").rstrip(".;").partition(":")
    texts = _BY.split(shape.strip()) if colon else []
    if len(texts) not in counts:
        directive.place.refuse(f"write `{usage}`")
    new: dict[str, tuple[Atoms, Declaration]] = {}
    sizes = [_size(directive, _atoms(directive, text), names, new) for text in texts]
    yield from new.values()
    for atoms in split(_atoms(directive, listed), ","):
        if not atoms or not can_be_a_name(atoms):
            directive.place.refuse(f"`{spelled(atoms)}` is no name. Write `{usage}`")
        if len(atoms) > 1 and re.search(r"(?<!\\)\b[A-Za-z]+\s+[A-Za-z]", listed):
            directive.place.refuse(f"put commas between the names, as in `{usage}`")
        if spelled(atoms) in new:
            directive.place.refuse(f"{spelled(atoms)} is a size here too. Rename one")
        try:
            yield atoms, _declaration(directive.word, atoms, sizes)
        except Rejected as error:
            directive.place.refuse(str(error))


def _atoms(directive: Directive, text: str) -> Atoms:
    return without_gaps(directive.atoms(text))


def _declaration(word: str, atoms: Atoms, sizes: list[Any]) -> Declaration:
    name, labels, reader = spelled(atoms), letters_in_scripts(atoms), Reader()
    shape = [*sizes, sympy.Integer(1)][:2] if sizes else []
    if word in ("function", "sequence"):
        return Declaration(
            word, function(name, *shape), None, tuple(map(reader.read, shape)), labels
        )
    facts = {"integer": {"integer": True}, "size": {"integer": True, "positive": True}}
    original = (
        sympy.MatrixSymbol(name, *shape)
        if shape
        else sympy.Symbol(name, real=True, **facts.get(word, {}))
    )
    kind = "matrix" if word == "vector" else word
    return Declaration(kind, original, reader.read(original), labels=labels)


def _size(
    directive: Directive, atoms: Atoms, names: Names, new: dict[str, tuple[Atoms, Declaration]]
) -> Any:
    """A name, a whole number, or a sum of products of those."""

    def factor(part: Atoms) -> Any:
        text = spelled(part)
        if text.isdecimal() and len(text) < 9 and 0 < int(text) <= MOST_SIZE:
            return sympy.Integer(text)
        if not part or not can_be_a_name(part):
            directive.place.refuse(
                f"a size is a name such as n, a whole number from 1 to {MOST_SIZE:,}, or a sum or "
                f"a product of those, not `{spelled(atoms)[:40]}`"
            )
        known = names.declared.get(text)
        if known and known.kind not in ("size", "integer"):
            directive.place.refuse(f"{text} is declared as a {known.kind}, so it cannot be a size")
        if not known or known.kind != "size":
            new.setdefault(text, (part, _declaration("size", part, [])))
        return new[text][1].original if text in new else known and known.original

    def factors(part: Atoms) -> list[Atoms]:
        sizes = {*new, *(key for key, each in names.declared.items() if each.kind == "size")}
        if part[1:] and part[0].kind == "number":
            return [part[:1], *factors(part[1:])]
        is_product = spelled(part) not in sizes and all(spelled([x]) in sizes for x in part)
        return [(atom,) for atom in part] if part and is_product else [part]

    if len(atoms) > 2 and atoms[0].is_sign("(") and spelled(atoms[-1:]) == ")":
        atoms = atoms[1:-1]
    return sympy.Add(
        *(
            sympy.Mul(*(factor(x) for part in split(summand, "⋅", "*") for x in factors(part)))
            for summand in split(atoms, "+")
        )
    )
