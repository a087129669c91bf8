"""A bar between the arguments of a function, as in π(a | s) or D(q ‖ p)."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import Term
from ..source.atoms import Atoms, outermost, spelled, split
from ..source.commands import BARS, CLOSERS
from .context import Use

if TYPE_CHECKING:
    from .parser import Parser


def arguments(parser: Parser, function: str) -> list[Term]:
    """What is in the bracket that comes next. `last` is then its closer."""
    bracket = _bracket(parser.atoms, parser.position)
    content = bracket[1:-1]
    found = _sides(content)
    if found is None:
        values = parser.listed()
        _require_as_before(parser, function, Use("no bar", _semicolons(content)))
        return values
    before, bar, after = split(found[0], ",", ";"), found[1], split(found[2], ",", ";")
    values = [parser.value(part) for part in (*before, *after)]
    use = Use(f"a {bar} after argument {len(before)}", _semicolons(content))
    if bar == "|":
        letters = tuple(map(_letters, (*before, *after)))
        # As in q(xₜ | xₜ₋₁), or in ∀x₁: p(x₁ | y) = …
        by_scripts = not _letters(found[0]).isdisjoint(_letters(found[2])) or any(
            atom.below and spelled([atom]) in parser.bound for atom in content
        )
        use = Use(use.bar, use.semicolons, spelled(content), letters, by_scripts)
    _require_as_before(parser, function, use)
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


def _semicolons(content: Atoms) -> tuple[int, ...]:
    signs = (atom for _, atom in outermost(content) if atom.is_sign(",", ";"))
    return tuple(place for place, atom in enumerate(signs) if atom.is_sign(";"))


def _letters(atoms: Atoms) -> frozenset[str]:
    own = (replace(atom, accents=()).nucleus for atom in atoms if atom.is_name)
    return frozenset(own).union(*(_letters(part) for atom in atoms for part in atom.parts))


def _require_as_before(parser: Parser, function: str, use: Use) -> None:
    """In a paper p(x, y), p(x | y) and p(y | x) are different functions, but here would be one."""
    uses = parser.context.uses.get(function, frozenset())
    if use in uses:
        return
    if difference := min(filter(None, (_difference(function, use, x) for x in uses)), default=""):
        raise Rejected(f"{difference}. If those are two functions, give each its own name")
    parser.context.uses[function] = uses | {use}


def _difference(function: str, new: Use, old: Use) -> str | None:
    if new.bar != old.bar:
        return f"{function} has {new.bar} here, and {old.bar} elsewhere"
    if new.semicolons and old.semicolons and new.semicolons != old.semicolons:
        return f"{function} has its ; after another argument elsewhere"
    if new.is_named_by_scripts or old.is_named_by_scripts:
        is_alike = new.spelling == old.spelling
    else:
        is_alike = all(a <= b or b <= a for a, b in zip(new.letters, old.letters, strict=False))
    if is_alike:
        return None
    return (
        f"{function}({new.spelling}) and {function}({old.spelling}) may be different densities. "
        "If they are one function, write a comma for each bar"
    )
