"""Subscripts, superscripts and primes, and the braces that say what they belong to."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from . import commands, constructs, joining
from .atoms import Atom, Atoms, has_relation, spelled, without_gaps
from .commands import CLOSERS, FONTS, LARGE
from .tokens import Token

if TYPE_CHECKING:
    from .layout import Layout

_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ₀₁₂₃₄₅₆₇₈₉", "0123456789-⊤0123456789", strict=True))
MARKS = ("^", "_", "'", "′", "’", *_RAISED)


def add_group(layout: Layout, row: list[Atom], opener: Token, atoms: Atoms) -> None:
    """Braces print nothing, so they count only before a script or after an operator."""
    following = layout.next()
    layout.stream.push([following] if following else [])
    mark = following.text if following else ""
    is_scripted = mark in ("^", "_", "'")
    if is_scripted and not atoms and row:
        atoms = (row.pop(),)
    if len(atoms) == 1:
        is_kept = is_scripted and bool(atoms[0].above or (mark == "_" and atoms[0].below))
    elif opener.text != "{":
        is_kept = False
    else:
        is_operand = row and (row[-1].kind == "word" or row[-1].is_sign(*LARGE))
        is_kept = bool(atoms and (is_scripted or (is_operand and _is_unbracketed(atoms))))
    if is_kept:
        row.append(Atom("group", "", opener.place, parts=(without_gaps(atoms),)))
    else:
        for atom in atoms:
            joining.add_atom(row, atom)


def _is_unbracketed(atoms: Atoms) -> bool:
    return not (atoms[0].is_sign(*CLOSERS) and atoms[-1].is_sign(*CLOSERS.values()))


def add_script(layout: Layout, row: list[Atom], mark: Token, font: str) -> None:
    if not row or row[-1].kind in ("gap", "text"):
        mark.place.refuse(f"this {mark.text} follows nothing")
    base = row[-1]
    if mark.text not in ("^", "_"):
        sign = _RAISED.get(mark.text, "'")
        atom = Atom("number" if sign.isdigit() else "sign", sign, mark.place)
        name = "below" if mark.text in "₀₁₂₃₄₅₆₇₈₉" else "above"
        earlier = list(getattr(base, name))
        if earlier and earlier[-1].kind == atom.kind == "number":
            atom = replace(atom, text=earlier.pop().text + sign)
        row[-1] = replace(base, **{name: (*earlier, atom)})  # type: ignore[arg-type]
        return
    # A script is an index or an exponent, whatever font surrounds it.
    script = _one_script(layout, mark, font if base.is_sign("∇", "∂") else "")
    if mark.text == "_" and not base.below:
        is_point = base.is_sign("|") and has_relation(script)
        row[-1] = Atom("sign", "at", base.place) if is_point else base
        row[-1] = replace(row[-1], below=script, above=base.above)
    elif mark.text == "^" and all(atom.is_sign("'") for atom in base.above):
        row[-1] = replace(base, above=(*base.above, *script))
    else:
        mark.place.refuse(f"{spelled([base])} has a second {mark.text}. Bracket the first")


def _one_script(layout: Layout, mark: Token, font: str) -> Atoms:
    token = layout.next()
    if token is None or token.text in ("}", "^", "_", "&", "\\\\") or "\\end{" in token.text:
        mark.place.refuse(f"this {mark.text} lacks its script")
    if token.text == "{":
        return without_gaps(layout.read(token, "}", font))
    if joining.is_digit(token):
        following = layout.stream.next()
        if following and joining.is_digit(following) and not following.is_spaced:
            digits = token.text + following.text
            mark.place.refuse(f"only one digit of {mark.text}{digits} is a script. Add braces")
        layout.stream.push([following] if following else [])
        return (Atom("number", token.text, token.place),)
    if token.text in FONTS or token.text in commands.TEXTS:
        return constructs.styled(layout, token, font)
    row: list[Atom] = []
    layout.add(row, token, font)
    return without_gaps(row) or mark.place.refuse(f"put the script of this {mark.text} in braces")
