"""A bar between the arguments of a function, as in π(a | s) or D(q ‖ p)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import Term
from ..source.atoms import Atoms, outermost, split
from ..source.commands import BARS, CLOSERS

if TYPE_CHECKING:
    from .parser import Parser


def arguments(parser: Parser, function: str) -> list[Term]:
    """What is in the bracket that comes next. `last` is then its closer."""
    bracket = _bracket(parser.atoms, parser.position)
    found = _sides(bracket[1:-1])
    if found is None:
        values = parser.listed()
        _require_as_before(parser, function, "no bar")
        return values
    before, bar, after = split(found[0], ",", ";"), found[1], split(found[2], ",", ";")
    _require_as_before(parser, function, f"a {bar} after argument {len(before)}")
    values = [parser.value(part) for part in (*before, *after)]
    parser.take(len(bracket))
    parser.note(
        f"the {bar} in {function}(… {bar} …) was read as a comma, so each {function} is one "
        "function of its arguments' values"
    )
    return values


def _bracket(atoms: Atoms, start: int) -> Atoms:
    """With its opener and its closer. Empty if those are no plain pair."""
    depth = 0
    for at in range(start, len(atoms)):
        depth += atoms[at].nesting
        if not depth:
            is_a_pair = atoms[at].is_sign(CLOSERS[atoms[start].text])
            return atoms[start : at + 1] if is_a_pair and not atoms[start].has_scripts else ()
    return ()


def _sides(content: Atoms) -> tuple[Atoms, str, Atoms] | None:
    """Only a bar with no partner counts, since that can be no norm. A || is one ‖."""
    places = [at for at, atom in outermost(content) if atom.is_sign(*BARS) and not atom.side]
    bars = content[places[0] : places[-1] + 1] if places else ()
    if [atom.text for atom in bars] not in (["|"], ["‖"], ["|", "|"]):
        return None
    before, after = content[: places[0]], content[places[-1] + 1 :]
    if not before or not after or any(atom.has_scripts or atom.side for atom in bars):
        return None
    return before, "‖" if bars[1:] else bars[0].text, after


def _require_as_before(parser: Parser, function: str, spelling: str) -> None:
    """In a paper p(x, y), p(x | y) and p(x) are different functions, but here they would be one."""
    earlier = parser.context.bars.setdefault(function, spelling)
    if earlier != spelling:
        raise Rejected(
            f"{function} has {spelling} here, and {earlier} elsewhere. If those are two "
            "functions, give each its own name"
        )
