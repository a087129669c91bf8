"""Whether an equation only names a value, and so may be assumed where a display says `define`.

Any other equation would restrict the names that are there already, and make false links true.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ....kernel.terms import FUNCTIONS, VARIABLES, Term, subterms
from ....notation.plain import show
from ..formulas.context import head_of, name_of, names_in, point_of, whole_of
from ..formulas.formula import Formula
from ..formulas.names import Names
from ..source.tokens import Place

_MOST_LAG = 20  # Of a sequence's terms, in a circle of definitions.
_OTHERWISE = "Put it under `check` if it follows, or in a `given` if it is assumed"


class _Step(NamedTuple):
    """A name, with the number that is added to its index if it is a sequence."""

    name: str
    offset: int


@dataclass(frozen=True)
class _Equation:
    left: Term
    right: Term
    headers: tuple[tuple[Term, ...], ...]  # Of each ∀ over it: the variable, and its range.
    place: Place


@dataclass(frozen=True)
class _Definition:
    equation: _Equation
    own: _Step
    uses: frozenset[_Step]

    @property
    def is_a_recurrence(self) -> bool:
        return not self.is_a_start and self._uses_itself

    @property
    def is_a_start(self) -> bool:
        left = _value(self.equation.left)
        is_literal = left.operator in FUNCTIONS and point_of(left)[0].operator == "number"
        return is_literal and not self._uses_itself

    @property
    def _uses_itself(self) -> bool:
        return any(step.name == self.own.name for step in self.uses)


@dataclass(frozen=True)
class Definitions:
    """The equations among the hypotheses. One that defines nothing restricts its names."""

    defined: Mapping[str, tuple[_Definition, ...]] = field(default_factory=dict)
    restricted: Mapping[str, Place] = field(default_factory=dict)
    used: frozenset[str] = frozenset()  # By a definition.

    def adding(self, hypothesis: Formula, names: Names) -> "Definitions":
        result = self
        for equation in _equations(hypothesis.term, hypothesis.place):
            result = result._adding(equation, names)
        return result

    def earlier(self, link: Formula) -> Place | None:
        """Where the link's left side is defined already, wherever the link speaks of it."""
        [new] = _equations(link.term, link.place)
        left = whole_of(new.left)
        for old in (each.equation for each in self.defined.get(head_of(left) or "", ())):
            is_covered = new.headers in ((), old.headers) or left.operator in VARIABLES
            if old.left is left and is_covered:
                return old.place
        return None

    def require_a_definition(self, link: Formula, names: Names) -> None:
        [equation] = _equations(link.term, link.place)
        if isinstance(obstacle := self._read(equation, names), str):
            link.place.refuse(
                f"this cannot define {show(equation.left, 40)}: {obstacle}. {_OTHERWISE}"
            )

    def _adding(self, equation: _Equation, names: Names) -> "Definitions":
        for each in (equation, replace(equation, left=equation.right, right=equation.left)):
            if isinstance(new := self._read(each, names), _Definition):
                name = new.own.name
                defined = {**self.defined, name: (*self.defined.get(name, ()), new)}
                return replace(self, defined=defined, used=self.used | {x.name for x in new.uses})
        reached = self._beneath(names_in(equation.left, equation.right))
        return replace(
            self, restricted=dict.fromkeys(reached, equation.place) | {**self.restricted}
        )

    def _read(self, equation: _Equation, names: Names) -> _Definition | str:
        """The equation as a definition of its left side, or why it is none."""
        left = _value(equation.left)
        if (name := head_of(left)) is None:
            return "only a whole name can be defined"
        if not _is_general(left, names):
            return "its arguments must be different names, or for a sequence such as k + 1 or 0"
        inputs = subterms(*point_of(left)) if left.operator in FUNCTIONS else ()
        for variable, *_ in equation.headers:
            if variable not in inputs:
                return f"it is said for all {variable.data}, which is no argument of it"
        steps = (_step(each, names) for each in subterms(equation.right) if name_of(each))
        new = _Definition(equation, _step(left, names), frozenset(steps))
        if place := self.restricted.get(name):
            return f"the equation at {place} restricts {name} already"
        for old in self.defined.get(name, ()):
            if not any(a.is_a_start and b.is_a_recurrence for a, b in ((old, new), (new, old))):
                return f"{name} has an equation at {old.equation.place} already"
        return "its right side depends on it" if self._is_circular(new) else new

    def _is_circular(self, new: _Definition) -> bool:
        """A term of a sequence may depend on the other terms, but not on itself."""
        waiting, seen = list(new.uses), set(new.uses)
        while waiting and new.own.name in self.used and new.own not in seen:
            name, offset = waiting.pop()
            for each in (x for x in self.defined.get(name, ()) if not x.is_a_start):
                moved = {_Step(x.name, x.offset + offset - each.own.offset) for x in each.uses}
                moved = {x for x in moved - seen if abs(x.offset - new.own.offset) <= _MOST_LAG}
                seen |= moved
                waiting += moved
        return new.own in seen

    def _beneath(self, names: set[str]) -> set[str]:
        """With all that their definitions use, but for what is restricted already."""
        found, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in found and name not in self.restricted:
                found.add(name)
                waiting += (x.name for each in self.defined.get(name, ()) for x in each.uses)
        return found


def _equations(formula: Term, place: Place, *headers: tuple[Term, ...]) -> Iterator[_Equation]:
    first, *rest = formula.arguments or (formula,)
    if formula.operator == "equal":
        yield _Equation(first, rest[0], headers, place)
    elif formula.operator == "and":
        yield from (x for part in formula.arguments for x in _equations(part, place, *headers))
    elif formula.operator in ("forall", "for_range"):
        yield from _equations(first, place, *headers, tuple(rest))
    elif formula.operator == "implies" and headers:  # The condition of a range.
        yield from _equations(rest[0], place, *headers[:-1], (*headers[-1], first))


def _value(side: Term) -> Term:
    return side.arguments[0] if side.operator == "trace" and head_of(side) else side


def _is_a_term(term: Term, names: Names) -> bool:
    declared = names.declared.get(term.data[0]) if term.operator in FUNCTIONS else None
    return declared is not None and declared.kind == "sequence"


def _summands(index: Term) -> tuple[list[Term], int]:
    """Those that are no numbers, and the sum of the others."""
    parts = index.arguments if index.operator == "add" else (index,)
    constant = sum(part.data for part in parts if part.operator == "number")
    return [part for part in parts if part.operator != "number"], int(constant)


def _step(term: Term, names: Names) -> _Step:
    offset = _summands(point_of(term)[0])[1] if _is_a_term(term, names) else 0
    return _Step(str(name_of(term)), offset)


def _is_general(left: Term, names: Names) -> bool:
    """Unlike f(x + y) or f(x, x), which start a calculation with a function that is known."""
    if left.operator not in FUNCTIONS:
        return True
    point = _summands(point_of(left)[0])[0] if _is_a_term(left, names) else point_of(left)
    return all(each.operator in VARIABLES for each in point) and len({*point}) == len(point)
