"""A paper lets a name stand for an expression, but a term holds each name fixed.

Where the two readings differ, the formula is refused.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ....kernel.terms import (
    CLASSES,
    FUNCTIONS,
    VARIABLES,
    Term,
    conjuncts,
    dimensions,
    named_by,
    subterms,
)
from ....kernel.variables import free_variables, functions
from ....notation.plain import show
from .context import name_of, point_of
from .formula import Formula
from .names import WHOLE, Names
from .points import DERIVATIVES
from .slots import is_a_stand_in

_BINDERS = {
    **dict.fromkeys(("forall", "for_range"), "\\forall"),
    **dict.fromkeys(("sum", "product", "substitute"), "expression"),
    **dict.fromkeys(CLASSES, "property"),
}


class _Tie(NamedTuple):
    """What one equation defines, and all the names in it."""

    defined: set[str]
    names: set[str]
    is_a_definition: bool  # Its defined names stand alone on a side.


def refuse_tied_names(
    formulas: Sequence[Formula], hypotheses: Sequence[Term], names: Names
) -> None:
    """A derivative or a binder holds other names fixed, which is not meant of tied ones."""
    sequences = {each.name for each in names.declared.values() if each.kind == "sequence"}
    counters = {each.data for each in names.of_kind(*WHOLE)}
    ties = [tie for term in hypotheses for tie in _ties(term, sequences)]
    for formula in formulas if ties else ():
        terms = subterms(formula.term)
        # A derivative in a term of a sequence is in a stand-in, which then takes that value.
        stand_ins = {
            term.arguments[1]: term.arguments[2].data[0]
            for term in terms
            if term.operator == "substitute" and is_a_stand_in(term.arguments[1])
            if term.arguments[2].operator in FUNCTIONS
        }
        for term in terms:
            if term.operator in DERIVATIVES:
                body, variable = term.arguments
                own = stand_ins.get(variable, variable.data)
                moving = _moving_with(own, ties) - counters
                if tied := _names(body, sequences) & moving - {own}:
                    _refuse(formula, f"derivative in {own}", min(tied), own)
            elif term.operator in _BINDERS:
                held = _names(term, ()) - counters
                for variable in named_by(term.operator, term.arguments):
                    if tied := held & _defined_by(variable.data, ties, sequences):
                        _refuse(formula, _BINDERS[term.operator], min(tied), variable.data)


def _refuse(formula: Formula, what: str, other: str, own: str) -> None:
    formula.place.refuse(
        f"this {what} would hold {other} fixed, but a `given` ties it to {own}. Declare {other} "
        f"as a function, and write {other}({own})"
        + ", or bind another letter"
        * (not what.startswith("derivative"))
    )


def _names(term: Term, sequences: Collection[str]) -> set[str]:
    free = set(free_variables(term)).difference(dimensions(term))
    return {each.data for each in free} | functions(term).keys() & set(sequences)


def _moving_with(name: str, ties: Sequence[_Tie]) -> set[str]:
    moving, size = {name}, 0
    while size < len(moving):
        size = len(moving)
        for tie in ties:
            if name in tie.defined:
                moving |= tie.names
            elif not moving.isdisjoint(tie.names):
                moving |= tie.defined
    return moving


def _defined_by(name: str, ties: Sequence[_Tie], sequences: set[str]) -> set[str]:
    found, size = {name}, 0
    while size < len(found):
        size = len(found)
        for tie in ties:
            if tie.is_a_definition and not found.isdisjoint(tie.names - tie.defined):
                found |= tie.defined - sequences
    return found - {name}


def _ties(hypothesis: Term, sequences: set[str]) -> Iterator[_Tie]:
    free = _names(hypothesis, sequences)
    for equation in (each for each in subterms(hypothesis) if each.operator == "equal"):
        left, right = (free & _names(side, sequences) for side in equation.arguments)
        sides = [_whole(side) for side in equation.arguments]
        heads = {name for side in sides if (name := name_of(side))}
        if lone := heads & free:
            yield _Tie(lone, left | right, is_a_definition=True)
        elif not heads:
            yield _Tie(left | right, left | right, is_a_definition=False)
        elif left.isdisjoint(right):  # As in f(a) = 2b. In f(a) = ab, it is f that is defined.
            yield _Tie(right if name_of(sides[0]) else left, left | right, is_a_definition=False)


def _whole(side: Term) -> Term:
    return side.arguments[0] if side.operator in ("trace", "entry", "element") else side


def refuse_a_definition_at_one_point(goal: Formula, hypotheses: Sequence[Formula]) -> None:
    """`given f(x) = x^2` says nothing of f' or of f(y), which is never what is meant."""
    for hypothesis in hypotheses:
        for equation in (x for x in conjuncts(hypothesis.term) if x.operator == "equal"):
            left, right = _whole(equation.arguments[0]), equation.arguments[1]
            if left.operator not in FUNCTIONS or (name := left.data[0]) in functions(right):
                continue
            point = [each for each in point_of(left) if each.operator in VARIABLES]
            is_a_definition = len(point) == len(point_of(left)) and not any(left.data[1])
            if not is_a_definition or set(point).isdisjoint(free_variables(right)):
                continue
            if any(name in functions(x.term) for x in hypotheses if x is not hypothesis):
                continue
            if any(_needs_more(term, left) for term in subterms(goal.term)):
                variables = ", ".join(map(show, point))
                hypothesis.place.refuse(
                    f"this holds at one point, but {goal.place} needs {name} at others. "
                    f"If it defines {name}, start it with \\forall {variables}:"
                )


def lone_indices(goal: Term, hypotheses: Sequence[Term], names: Names) -> list[str]:
    """Those that a hypothesis has at one value, where the goal does not ask about that value."""
    wanted = set(names.of_kind("integer")).difference(free_variables(goal))
    found = []
    for hypothesis in hypotheses:
        indexed = (x for x in subterms(hypothesis) if x.operator in (*FUNCTIONS, "element"))
        inside = set(free_variables(*indexed))
        found += [x.data for x in free_variables(hypothesis) if x in wanted and x in inside]
    return list(dict.fromkeys(found))


def _needs_more(term: Term, value: Term) -> bool:
    if term.operator in DERIVATIVES:
        return term.arguments[1] in point_of(value) and value in subterms(term)
    return term.operator in FUNCTIONS and term.data[0] == value.data[0] and term is not value
