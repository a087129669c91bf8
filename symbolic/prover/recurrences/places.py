"""Where a goal stands, and which of the known facts bear on it there."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ...kernel.normal_form import Algebra
from ...kernel.scopes import between, last
from ...kernel.terms import FALSE, VARIABLES, ZERO, Term, make, subterms
from ..base.steps import Step, axiom, evaluated, parts
from .pieces import outermost


class Place(NamedTuple):
    """Where a goal stands: the ranges of the open indices, and the cases that are supposed."""

    ranges: tuple[Step, ...] = ()
    supposed: tuple[Step, ...] = ()
    shown: tuple[Step, ...] = ()  # What has been proved here.

    def indices(self, low: Term, high: Term) -> Iterator[tuple[Term, list[Step]]]:
        if low is high is ZERO:
            yield ZERO, [evaluated(between(ZERO, low, high))]
        for step in self.ranges:
            (index, start), (end, _) = (each.arguments for each in step.formula.arguments[1:])
            if (start, end) == (low, high) or not any(
                map(Algebra().expand, (start - low, end - high))
            ):
                yield index, [step]


ANYWHERE = Place()


def is_scalar(formula: Term) -> bool:
    if formula.operator in ("and", "or", "not"):
        return all(map(is_scalar, formula.arguments))
    return all(each.sort == "s" for each in formula.arguments)


def instances(fact: Step, place: Place) -> Iterator[Step]:
    """What a fact says about numbers, at the open indices."""
    formula = fact.formula
    if is_scalar(formula):
        yield fact
    elif formula.operator == "each":
        for index, inside in place.indices(*formula.arguments[1:]):
            for part in parts(axiom("instance", formula, index, using=[fact, *inside])):
                yield from instances(part, place)
    elif formula.operator == "equal":
        axes = (
            [i for i, _ in place.indices(ZERO, last(x))] for x in formula.arguments[0].shape or ()
        )
        for indices in product(*axes):
            entries = (make("element", side, *indices) for side in formula.arguments)
            yield axiom("congruence", *entries, using=[fact])


def subjects_of(relation: Term) -> Iterator[Term]:
    return (x.arguments[0] if x.operator == "element" else x for x in relation.arguments)


def variables_in(term: Term) -> set[Term]:
    return {each for each in subterms(term) if each.operator in VARIABLES}


def open_indices(term: Term) -> set[Term]:
    return {each for each in variables_in(term) if each.data.endswith("″")}


def relevant(
    goal: Term, known: Sequence[Step], cuts: set[Term], given: set[Term], changing: set[Term]
) -> list[Step]:
    """The facts about the goal's unknowns, and the hypotheses that lead on from them."""

    def unknowns(formula: Term) -> set[Term]:
        found = outermost([formula], lambda x: x in cuts or x.operator in VARIABLES)
        return {x for x in found if x.operator != "variable" or not x.data.endswith("″")}

    indices, formulas = open_indices(goal), {each.formula for each in known}
    about = {
        each: unknowns(each.formula)
        for each in known
        if all(side not in indices for side in each.formula.arguments)
        if each.formula.operator != "or" or formulas.isdisjoint(each.formula.arguments)
    }
    reached, data = unknowns(goal), changing | cuts
    for _ in range(2):
        for step, own in about.items():
            is_link = step.formula in given or step.formula.operator == "equal"
            if is_link and not reached.isdisjoint(own & data or own):
                is_one_state = len(own & data) == 1 and step.formula.operator == "equal"
                if step.formula in given or is_one_state or own & data <= reached:
                    reached = reached | own
    facts = {x.formula: x for x, own in about.items() if own and own <= reached}
    return [step for formula, step in facts.items() if formula is not FALSE]
