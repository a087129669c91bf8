"""The first few steps of a process, from the same two lemmas as its induction."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...kernel.meaning import assumed, meaning
from ...kernel.replay import granted
from ...kernel.terms import Statement, Term, all_of, equal, make, number, replace, variable
from ..base.steps import Step, assume, axiom, combine, restate
from ..certify import certify, laws_of
from .matching import Known, at_values, for_all_values
from .process import COUNTER, Process
from .scaffold import required, with_lemma


def _values(process: Process, steps: int) -> Iterator[dict[Term, Term]]:
    """Of the variables at each step. Those that move are numbered from 1."""
    states = process.first
    values: dict[Term, Term] = {}
    for count in range(steps):
        point = {
            each: make(each.operator, *each.arguments, data=f"{each.data}_{count + 1}")
            for each in process.moving
        } | {COUNTER: number(count)}
        states = tuple(replace(each, values or point) for each in states)
        values = point | dict(zip(process.states, states, strict=True))
        yield values
        states = process.following


def statement(process: Process, steps: int) -> Statement:
    points = list(_values(process, steps))
    given = (replace(each, values) for values in points for each in process.given)
    goal = all_of(replace(process.goal, values) for values in points)
    return Statement(goal, tuple(dict.fromkeys(given)), process.assumptions)


def certificate(
    process: Process, steps: int, invariant: Sequence[Term], base: Any, step: Any
) -> Any:
    """Like that of `scaffold`. The hypotheses may not be about the states."""
    whole, lemmas = statement(process, steps), [step] if base is None else [step, base]
    laws, known = laws_of(lemmas), Known(map(assume, granted(whole)))
    for count, stated in enumerate(_values(process, steps)):
        values = {name: meaning(value).value for name, value in stated.items()}
        if count:
            known.add(_renumbered(process, assumed(all_of(invariant)), values, known))
        elif laws[1:]:
            known = with_lemma(laws, 1, known, values)
        known = with_lemma(laws, 0, known, values)
    claim = meaning(whole.goal)
    last = required(all_of([claim.defined, claim.value]), known)
    return certify(whole, "proved", last, lemmas=lemmas)


def _renumbered(process: Process, invariant: Term, values: dict[Term, Term], known: Known) -> Step:
    """The last step left the invariant at 2 + 1, say, and this one needs it at 3."""
    other, count = variable("t″"), values[COUNTER]
    earlier = number(count.data - 1) + 1
    before = replace(invariant, {COUNTER: other})
    guard = all_of([equal(COUNTER, other), before])
    moved = axiom("substitution", invariant, COUNTER, other, using=[assume(guard)])
    names = [COUNTER, other, *process.states]
    facts = [
        combine(equal(count, earlier)),
        required(replace(before, values | {other: earlier}), known),
    ]
    general = for_all_values(names, guard, restate(invariant, moved))
    return at_values(general, [values.get(each, earlier) for each in names], facts)
