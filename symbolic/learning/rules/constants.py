"""Values for a rule's own constants and schedules, which meet what is assumed of them alone."""

from functools import cached_property
from random import Random
from typing import Any

from flint import fmpq

from ...kernel.evaluation import evaluate, literal_term
from ...kernel.meaning import meaning, slot
from ...kernel.terms import (
    HALF,
    ONE,
    Term,
    all_of,
    any_of,
    dimensions,
    equal,
    greater,
    make,
    number,
    replace,
    total,
)
from ...kernel.variables import free_variables, functions
from ...prover.points import random_values
from ...prover.prove import prove_statement
from ...statements.errors import ContradictoryHypotheses
from ...statements.statement import assemble
from ...verdicts.verdict import finding_of
from .recurrence import quantities
from .symbolic_steps import SymbolicSteps, Values

# Fractions come first, because a library's constructor accepts them for nearly any option.
_FRACTIONS = (fmpq(1, 2), fmpq(1, 4), fmpq(9, 10))
_USUAL = (*_FRACTIONS, fmpq(1), fmpq(2))
_RARE = (*_USUAL, fmpq(-1), fmpq(0), fmpq(3), fmpq(10), fmpq(1, 100), fmpq(99, 100), fmpq(-1, 2))
_TRIES = 30


def truth(formula: Term) -> Term:
    """That the formula is defined and true, in a form that can be evaluated."""
    core = meaning(formula)
    return all_of([core.defined, core.value])


class Constants:
    """The scalars, matrices and functions of a rule that are the same in every chart."""

    def __init__(self, trace: SymbolicSteps, timeout: float) -> None:
        self.reader, self.timeout = trace.reader, timeout
        roots = [*trace.roots, *trace.given]
        moving = [each for at in trace.points for each in quantities(at)]
        ours = {*moving, *dimensions(*moving)}
        own = [each for each in free_variables(*roots) if each not in ours]
        self.scalars = [each for each in own if not each.shape]
        self.matrices = [each for each in own if each.shape]
        sizes = [each for each in dimensions(*roots) if each not in ours]
        whole = [fact for each in sizes for fact in (make("integer", each), greater(each, 0))]
        self.facts = [
            each
            for each in (*trace.reader.symbols.assumptions(own), *whole, *trace.given)
            if set(free_variables(each)) <= set(self.scalars) and not functions(each)
        ]
        self._holds = all_of(map(truth, self.facts))
        self._allowed = {each: self._allowed_for(each) for each in self.scalars}
        self._properties = {
            matrix: [each.operator for each in trace.given if each.arguments == (matrix,)]
            for matrix in self.matrices
        }
        applied = [each for each in functions(*roots).values() if each.operator == "apply"]
        self.bodies: list[dict[Term | str, Term]] = [{}]
        if applied:
            falling = {x.data[0]: HALF / _rising(x, place) for place, x in enumerate(applied)}
            rising = {x.data[0]: _rising(x, place) for place, x in enumerate(applied)}
            self.bodies = [{**falling}, {**rising}]

    def _allowed_for(self, scalar: Term) -> list[Any]:
        alone = all_of(truth(each) for each in self.facts if free_variables(each) == [scalar])
        return [value for value in _RARE if evaluate(alone, {scalar: value})]

    def draw(self, random: Random, turn: int, sizes: Values) -> Values | None:
        """A closed term for each variable. Later turns reach for rarer values."""
        scalars = self._scalars(random, (_FRACTIONS, _USUAL, _RARE)[turn % 3]) or self._solved
        if scalars is None:
            return None
        values = dict(scalars)
        for matrix in self.matrices:
            sized = replace(matrix, sizes | scalars)
            shape = int(sized.rows.data), int(sized.columns.data)
            drawn = random_values.matrix(random, *shape, self._properties[matrix])
            values[matrix] = literal_term(drawn) or ONE
        return values

    def _scalars(self, random: Random, pool: tuple[Any, ...]) -> Values | None:
        pools = {
            scalar: [each for each in allowed if each in pool] or allowed
            for scalar, allowed in self._allowed.items()
        }
        for _ in range(_TRIES if all(pools.values()) else 0):
            point = {scalar: random.choice(values) for scalar, values in pools.items()}
            if evaluate(self._holds, dict(point)):
                return {scalar: number(value) for scalar, value in point.items()}
        return None

    @cached_property
    def _solved(self) -> Values | None:
        """The prover's point, with no constant at 0 or 1 if it can, where those hide a fault."""
        if not self.scalars:
            return {}
        special = any_of(equal(each, value) for each in self.scalars for value in (0, 1))
        try:
            verdict = prove_statement(assemble(self.reader, special, self.facts), self.timeout)
        except ContradictoryHypotheses:
            return None  # The proof reports it, with the whole statement.
        point = finding_of(verdict).witness or finding_of(verdict).instance
        return {each: point.get(each, HALF) for each in self.scalars} if point else None


def _rising(application: Term, place: int) -> Term:
    """Smooth and positive everywhere, so it suits a function of any sign."""
    return total([number(place + 1), *(slot(k) ** 2 for k in range(len(application.arguments)))])
