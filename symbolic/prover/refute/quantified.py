"""Points for a statement with sequences, measures, classes of function or a "for all"."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from itertools import islice

from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.logic import negate
from ...kernel.meaning import Witness, holding, meaning, refutation, satisfaction
from ...kernel.terms import (
    CLASSES,
    MEANS,
    TRUE,
    Statement,
    Term,
    all_of,
    dimensions,
    replace,
    subterms,
)
from ...kernel.variables import functions
from ..base.effort import Budget, Effort
from ..base.samples import Sample, Samples
from ..base.values import Values, at_witness
from ..certify import Confirmed
from ..confirm.closed import establish_quantified
from ..points.quantified.search import Point, Search

_RANGES = ("sum", "product", "for_range")
_MOST_SAMPLES = 4
_MOST_TO_CONFIRM = 4
_CONFIRMING_WORK = 100_000


def quantifiers(statement: Statement) -> list[Term]:
    binders = (*_RANGES, "forall", *CLASSES, *MEANS)
    return [term for term in subterms(*statement.formulas) if term.operator in binders]


def is_quantified(statement: Statement) -> bool:
    """A range alone is no reason: without a function, it can be evaluated as it stands."""
    found = quantifiers(statement)
    has_functions = bool(functions(*statement.formulas))
    return any(has_functions or term.operator not in _RANGES for term in found)


class QuantifiedRefuter:
    """It answers what `Refuter` does. `exceptions` are where its last point breaks a "for all"."""

    def __init__(self, statement: Statement, budget: Budget) -> None:
        self.statement, self.budget = statement, budget
        goal, self._required = meaning(statement.goal), holding(statement)
        self._failure = all_of([goal.defined, negate(goal.value)])
        self._searches: dict[Term, Search] = {}
        self.exceptions: tuple[Term, ...] = ()

    def _search(self, target: Term) -> Search:
        if target not in self._searches:
            self._searches[target] = Search(
                self._required, target, self._failure, self.budget, self._meets
            )
        return self._searches[target]

    def instances(self) -> list[Point]:
        return [point for search in self._searches.values() for point in search.instances]

    def _meets(self, point: Point) -> bool:
        return bool(self._confirmed(satisfaction(self.statement, (), point.witness), point))

    @property
    def has_instance(self) -> bool:
        return bool(self.instances())

    def samples(self) -> Samples:
        sizes = dimensions(*self.statement.formulas)
        points = self.instances()[-_MOST_SAMPLES:]
        return Samples(_sample(point.witness, sizes) for point in points)

    def instance(self, target: Term, effort: Effort) -> Witness | None:
        """A point that meets the hypotheses, and seems to meet the target."""
        if target is not TRUE:
            point = next(self._search(target).points(), None)
            return point.witness if point else None
        if not self.has_instance:
            next(self._search(TRUE).points(), None)
        return self.instances()[0].witness if self.has_instance else None

    def confirmed_instance(self, conditions: Sequence[Term]) -> Confirmed | None:
        for point in islice(self._search(all_of(conditions)).points(), _MOST_TO_CONFIRM):
            formula = satisfaction(self.statement, conditions, point.witness)
            if found := self._confirmed(formula, point):
                return found
        return None

    def refute(self, effort: Effort) -> Confirmed | None:
        return self._first_confirmed(self._search(self._failure).points(), {})

    def from_hint(self, hint: Witness) -> Confirmed | None:
        """The hint as it stands, with any values that it leaves out searched for."""
        *required, target = (at_witness(each, hint) for each in (*self._required, self._failure))
        return self._first_confirmed(
            Search(required, target, target, self.budget, lambda point: True).points(), hint
        )

    def _first_confirmed(self, points: Iterator[Point], hint: Witness) -> Confirmed | None:
        for point in points:
            whole = point._replace(witness={**point.witness, **hint})
            if found := self._confirmed(refutation(self.statement, whole.witness), whole):
                self.exceptions = point.exceptions
                return found
        return None

    def _confirmed(self, formula: Term, point: Point) -> Confirmed | None:
        own, last = Budget(_CONFIRMING_WORK), None
        with own.share(1), contextlib.suppress(Rejected):
            last = establish_quantified(formula, point.exceptions, own)
        self.budget.units -= _CONFIRMING_WORK - own.units
        return Confirmed(point.witness, last) if last else None


def _sample(witness: Witness, sizes: Sequence[Term]) -> Sample:
    """The bodies have literal sizes, so each matrix also has a value under its name at those."""
    literal = {size: witness[size] for size in sizes if size in witness}
    values: Values = {}
    for key, term in witness.items():
        if isinstance(key, Term):
            values[key] = values[replace(key, literal)] = evaluate(term, {})
    bodies = {key: x for key, x in witness.items() if isinstance(key, str) or key in literal}
    return Sample(values, bodies)
