"""Statements that share a relation or a quantifier, as `a, b > 0` do."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from .atoms import Atom, Atoms, everywhere, outermost, spelled
from .commands import RELATIONS

_RISING, _FALLING = ("<", "≤", "≺", "⪯"), ("≻", "⪰", ">", "≥")


def quantified_names(statement: Sequence[Atom]) -> set[str]:
    """Those of the ∀ that it starts with."""
    if not statement[0].is_sign("∀"):
        return set()
    listed = takewhile(lambda atom: not atom.is_sign(":", "∈", *RELATIONS), statement)
    return {atom.nucleus for atom in listed if atom.is_name}


def letters(atoms: Sequence[Atom]) -> set[str]:
    return {atom.nucleus for atom in everywhere(atoms) if atom.is_name}


def with_shared_relations(statements: list[Atoms]) -> list[Atoms]:
    """`a, b > 0` as two statements. `0 < a, b < 1` may be two or four, and is refused."""
    _refuse_a_shared_quantifier(statements)
    found: list[Atoms] = []
    for statement in reversed(statements):
        if found and _is_a_name(statement) and _is_a_name(found[-1][:1]):
            said = found[-1][1:]
            if said and said[0].is_sign("∈", "≠", *_RISING, *_FALLING):
                statement = (*statement, *said)
        found.append(statement)
    found.reverse()
    for first, second in pairwise(found):
        if _may_share_bounds(first, second):
            both = f"{spelled(first[-1:])} and {spelled(second[:1])}"
            second[0].refuse(f"are both bounds for both {both}? Write each name's bounds apart")
    return found


def _may_share_bounds(first: Atoms, second: Atoms) -> bool:
    if not (first[2:] and second[2:] and _is_a_name(first[-1:]) and _is_a_name(second[:1])):
        return False
    is_one_way = any(first[-2].is_sign(*x) and second[1].is_sign(*x) for x in (_RISING, _FALLING))
    is_one_line = first[-1].place == second[0].place
    are_two = spelled(first[-1:]) != spelled(second[:1])
    return is_one_way and is_one_line and are_two and first[0].kind != "letter"


def _is_a_name(atoms: Atoms) -> bool:
    return len(atoms) == 1 and atoms[0].kind == "letter"


def _refuse_a_shared_quantifier(statements: list[Atoms]) -> None:
    bound = set().union(*map(quantified_names, statements))
    for statement in statements if bound else ():
        has_its_own = any(atom.is_sign("∀") for _, atom in outermost(statement))
        summed = (x.below for x in everywhere(statement) if x.is_sign("∑", "∏"))
        free = letters(statement).difference(*map(letters, summed))
        if not has_its_own and (shared := bound & free):
            statement[0].refuse(
                f"is this for all {min(shared)} too? Give each statement its own \\forall, or its "
                "own display"
            )
