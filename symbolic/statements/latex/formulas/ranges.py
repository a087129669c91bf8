"""Sums and products, and the range of an index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import ONE, Term, subterms, variable
from ....notation.counting import recounted, shifted
from ...text import binders, shapes
from ..source.atoms import Atom, Atoms, has_relation, outermost, spelled, split

if TYPE_CHECKING:
    from .parser import Parser

Limits = tuple[Term, Term]
_FORMS = "write the range as \\sum_{i=1}^n, or as \\sum_i where the shapes tell it"


def index_named(parser: Parser, atom: Atom) -> Term:
    """A bound index needs no declaration, but cannot take a matrix's name."""
    if not atom.is_name:
        raise Rejected(_FORMS)
    declared = parser.names.declared.get(spelled([atom]))
    if declared and (declared.term is None or declared.term.shape):
        raise Rejected(f"{spelled([atom])} is no number, so it cannot be an index. Use a new name")
    return declared.term if declared and declared.term else variable(spelled([atom]))


def limits_of_a_set(parser: Parser, atoms: Atoms) -> Limits | None:
    """[n], [a, b], {a, ..., b}, or a, ..., b."""
    is_bracketed = len(atoms) > 2 and atoms[0].is_sign("[", "\\{") and atoms[-1].nesting < 0
    parts = split(atoms[1:-1] if is_bracketed else atoms, ",")
    if is_bracketed and atoms[0].text == "[" and atoms[-1].text == "]" and len(parts) < 3:
        ends = [parser.scalar(part) for part in parts]
        return (ends[0], ends[1]) if ends[1:] else (ONE, ends[0])
    if len(parts) in (3, 4) and spelled(parts[-2]) == "…":
        low, *second = (parser.scalar(part) for part in parts[:-2])
        if second in ([], [shifted(low, 1)]):
            return low, parser.scalar(parts[-1])
    return None


def limits_from_shapes(parser: Parser, index: Term, uses: set[Term | None]) -> Limits:
    sizes = uses - {None}
    if len(sizes) != 1:
        cause = "indexes sizes that differ" if sizes else "indexes no vector or matrix"
        raise Rejected(f"{index.data} {cause}, so its range cannot be told. Write both limits")
    return ONE, next(size for size in sizes if size)


def over_a_range(parser: Parser) -> Term:
    sign = parser.take()
    names, low, high = _range(parser, sign)
    bound = {spelled([atom]): index_named(parser, atom) for atom in names}
    if len(bound) < len(names):
        raise Rejected("an index is listed twice here")
    with parser.binding(bound, are_indices=True):
        is_negative = bool(parser.takes("-"))
        first = parser.factor()
        is_several = parser.continues_a_term()
        body = shapes.lowered(shapes.value(parser.term(first)))
        uses = parser.indices
    if sign.text == "∏" and is_several:
        _refuse_a_loose_factor(body, list(bound.values()))
    parser.ended.update(bound.values())
    body = -body if is_negative else body
    for index in reversed(bound.values()):
        limits = (low, high) if low and high else limits_from_shapes(parser, index, uses[index])
        if high not in (None, limits[1]) or low not in (None, limits[0]):
            raise Rejected(_FORMS)
        body = ranged("sum" if sign.text == "∑" else "product", body, index, limits)
    return body


def ranged(operator: str, body: Term, index: Term, limits: Limits) -> Term:
    return recounted(binders.over_range(operator, body, index, *limits), -1)


def _range(parser: Parser, sign: Atom) -> tuple[Sequence[Atom], Term | None, Term | None]:
    below = sign.below
    high = parser.scalar(sign.above) if sign.above else None
    signs = [atom.text for _, atom in outermost(below) if atom.is_sign("=", "≤", "<", "∈")]
    parts = split(below, "=", "≤", "<", "∈")
    if signs == ["∈"] or (signs == ["="] and len(split(parts[1], ",")) > 1):
        limits = limits_of_a_set(parser, parts[1])
        if limits and not high:
            return _letters(parts[0]), *limits
    elif signs == ["="]:
        return _letters(parts[0]), parser.scalar(parts[1]), high
    elif len(signs) == 2 == len(parts) - 1 and set(signs) <= {"≤", "<"} and not high:
        low, high = parser.scalar(parts[0]), parser.scalar(parts[2])
        return _letters(parts[1]), shifted(low, signs[0] == "<"), shifted(high, -(signs[1] == "<"))
    elif not has_relation(below) and not signs:
        return _letters(below), None, high
    raise Rejected(_FORMS)


def _letters(atoms: Atoms) -> list[Atom]:
    names = [atom for atom in atoms if not atom.is_sign(",")]
    if not names or not all(atom.is_name for atom in names):
        raise Rejected(_FORMS)
    return names


def _refuse_a_loose_factor(body: Term, indices: Sequence[Term]) -> None:
    """Unlike a sum's, a product's value depends on whether such a factor is inside it."""
    if body.operator == "multiply":
        last = body.arguments[-1]
        inner = last.arguments[0] if last.operator == "power" else last
        is_rebound = inner.operator in ("sum", "product") and inner.arguments[1] in indices
        if is_rebound or not any(index in subterms(last) for index in indices):
            raise Rejected("how many of these factors does the \\prod cover? Put ( ) around them")
