"""One step of a rule, from any state, as kernel terms. All steps follow from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import sympy

from ...kernel.meaning import meaning
from ...kernel.terms import TRUE, ZERO, Term, make, number, replace, subterms
from ...prover.recurrences.process import COUNTER as COUNTER
from ...statements.errors import StatementError
from ...statements.from_sympy import Reader
from ...statements.to_sympy import to_sympy
from .hidden_state import Line, unchanging
from .rule import LayerAt, Rule, as_rule, symbolic_point, take_step, with_our_sizes
from .symbolic_state import copied, leaves, refusing_branches, stand_in


@dataclass(frozen=True)
class Recurrence:
    """Its terms are in `COUNTER`, the states, the quantities of one `at`, and the constants."""

    step: Term
    states: tuple[Term, ...] = ()  # A variable for each.
    first: tuple[Term, ...] = ()  # Their values before the first step, in that step's quantities.
    following: tuple[Term, ...] = ()  # Their values after this step.
    sizes: Term = TRUE  # The sizes for which it holds. Code that compares them has several.

    @property
    def roots(self) -> tuple[Term, ...]:
        return (self.step, *self.first, *self.following)

    @property
    def has_memory(self) -> bool:
        """Whether a step depends on more than the quantities at that step."""
        return bool(self.states) or COUNTER in subterms(self.step)

    def replaced(self, values: Mapping[Term, Term]) -> "Recurrence":
        """With these values for its quantities, sizes or states."""
        parts = ((self.step, self.sizes), self.states, self.first, self.following)
        (step, sizes), *rest = (tuple(replace(x, values) for x in part) for part in parts)
        return Recurrence(step, rest[0], rest[1], rest[2], sizes)

    def renamed(self, tag: str) -> "Recurrence":
        """With states that are apart from those with another tag."""
        names = {
            each: make(each.operator, *each.arguments, data=f"{each.data.rstrip('′')}_{tag}′")
            for each in self.states
        }
        return self.replaced(names)

    def unrolled(self, points: Sequence[Mapping[Term, Term]]) -> Iterator[Term]:
        """The first steps. Each point gives the quantities at one step, and any literal sizes."""
        states = [replace(each, points[0]) for each in self.first]
        for count, point in enumerate(points):
            values = {**point, COUNTER: number(count)}
            values |= dict(zip(self.states, states, strict=True))
            yield replace(self.step, values)
            states = [replace(each, values) for each in self.following]


def is_traced(rule: Any) -> bool:
    """Whether the rule was read from a library's code, and so has no SymPy form."""
    return hasattr(rule, "recurrences")


def quantities(at: Any) -> list[Any]:
    return [getattr(at, each.name) for each in fields(at)]


def recurrences_of(rule: Any, reader: Reader, at: Any) -> list[Recurrence]:
    """One for each outcome of the rule's comparisons of sizes. `at` has terms for fields.

    The states of different rules may have the same names.
    """
    if is_traced(rule):
        return list(rule.recurrences(reader, at))
    return [_called(as_rule(rule), reader, at)]


@dataclass(frozen=True)
class ByRecurrence:
    """A SymPy rule whose steps are unrolled as shared terms. As trees they would double in size."""

    rule: Any

    def recurrences(self, reader: Reader, at: Any) -> list[Recurrence]:
        return recurrences_of(self.rule, reader, at)


def _called(rule: Rule, reader: Reader, at: Any) -> Recurrence:
    """`update` is called again, and `init` sees symbols of its own, so hidden state shows."""
    symbols = type(at)(*(to_sympy(each, reader.symbols.originals) for each in quantities(at)))
    outset = [stand_in(each) for each in quantities(symbols)]
    start = rule.init(type(at)(*outset))
    state = stand_in(start)

    layer = isinstance(at, LayerAt)

    def read(parts: Sequence[Any]) -> list[Term]:
        fitted = with_our_sizes(*map(sympy.sympify, parts), layer=layer, symbols=reader.symbols)
        return [reader.read(each) for each in fitted]

    def moved(point: Any = symbols) -> list[Any]:
        with unchanging(rule.update, _remembering), refusing_branches(state):
            step, following = take_step(rule, point, copied(state))
        return [step, *leaves(following, like=start)]

    def from_the_start() -> list[Term]:
        step, following = take_step(rule, symbols, copied(start))
        try:
            return read([step, *leaves(following, like=start)])
        except StatementError:  # It is undefined there, which is for the verdict to say.
            return []

    count = len(leaves(state))
    # First at another point, or a rule that keeps its last gradient would change nothing.
    moved(symbolic_point("_0", layer))
    terms = read([*leaves(state), *leaves(start), *moved(), *moved()])
    states, first = terms[:count], terms[count : 2 * count]
    once, again = terms[2 * count : 3 * count + 1], terms[3 * count + 1 :]
    early = dict(zip(read(outset), quantities(at), strict=True))
    is_alike = all(meaning(x).value is meaning(y).value for x, y in zip(once, again, strict=True))
    if not is_alike or not early.keys().isdisjoint(subterms(*once)):
        raise StatementError(
            'for steps="all", a rule may depend only on `at` and its state, but this one remembers '
            "something else. Keep that in the state of a cv.Rule"
        )
    if any(old.shape != new.shape for old, new in zip(states, once[1:], strict=True)):
        raise StatementError(
            'for steps="all", each part of the state must keep the shape that `init` gives it. '
            "Start a matrix from ZeroMatrix, not from 0"
        )
    names = {
        each: make(each.operator, *each.arguments, data=f"s{place}′")
        for place, each in enumerate(states, start=1)
    }
    start_here = dict(zip(states, first, strict=True))
    if states and _seem_to_differ([replace(x, start_here) for x in once], from_the_start()):
        raise StatementError(
            'for steps="all", `update` must treat every state alike, but it takes another course '
            "on the first. Count the steps in the state, and use sympy.Piecewise"
        )
    whole = Recurrence(once[0], (*states,), (*first,), (*once[1:],))
    return _without_counters(whole.replaced(names | early))


def _remembering(reason: str, line: Line) -> StatementError:
    return StatementError(
        'for steps="all", a rule may depend only on `at` and the state of a cv.Rule, but this one '
        f"remembers something else: {reason}"
    )


def _seem_to_differ(terms: Sequence[Term], others: Sequence[Term]) -> bool:
    """A test such as `isinstance(state, ZeroMatrix)` shows in nothing but its result."""
    from ...prover.recurrences.differences import seem_to_differ  # It loads NumPy.

    return any(seem_to_differ(*pair) for pair in zip(terms, others, strict=False))


def _without_counters(recurrence: Recurrence) -> Recurrence:
    """A state that starts at a number, and gains 1 at each step, is `COUNTER` plus that number."""
    rows = list(zip(recurrence.states, recurrence.first, recurrence.following, strict=True))
    counters = {
        state: COUNTER if first is ZERO else COUNTER + first
        for state, first, following in rows
        if first.operator == "number" and following in (state + 1, 1 + state)
    }
    kept = [row for row in rows if row[0] not in counters]
    states, first, following = (tuple(row[place] for row in kept) for place in range(3))
    return Recurrence(recurrence.step, states, first, following).replaced(counters)
