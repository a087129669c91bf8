"""Integrals and infinite sums within a time limit. What is not found stays unevaluated."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import sympy

from ... import stopwatch
from ...statements import arguments
from ...statements.errors import ContradictoryHypotheses, StatementError
from ...worker import Worker
from . import search
from .search import Span

_PROOF_SECONDS = 2
_WORKER = Worker(search.__name__)


def hypotheses(given: Any) -> list[Any]:
    """`given` as a flat list of SymPy conditions."""
    return [
        x for each in arguments.hypotheses(given) for x in sympy.ordered(sympy.And.make_args(each))
    ]


def evaluate(
    integrands: Sequence[Any],
    spans: Sequence[Span],
    given: list[Any],
    timeout: float,
    density: bool = False,
) -> tuple[list[Any], list[Any]]:
    """Each integral over all the spans, and the hypotheses under which they hold.

    With `density` the first integrand is one, so the convergence of its integral is a hypothesis.
    """
    seconds = arguments.seconds(timeout)
    deadline = stopwatch.spent() + seconds
    _refuse_reversed(spans, given)
    distinct = list(dict.fromkeys(integrands))
    reports, _ = _WORKER.run("search", distinct, spans, given, density, seconds=seconds)
    variables = [span.variable for span in spans]
    inside = [fact for span in spans for fact in span.inside]

    @cache
    def holds_inside(condition: Any) -> bool:
        return _follows(condition, [*given, *inside], stopwatch.spent() + _PROOF_SECONDS)

    found = {
        distinct[index]: (value, [each for each in conditions if not each.has(*variables)])
        for index, value, conditions in reports
        if all(holds_inside(each) for each in conditions if each.has(*variables))
    }
    if density and distinct[0] in found:
        given = [*given, *found[distinct[0]][1]]
    settled = dict.fromkeys(given, True)
    results = []
    for integrand in integrands:
        result = integrand
        for span in spans if integrand != 0 else ():
            result = span.unevaluated(result)
        if integrand in found:
            value, conditions = found[integrand]
            for condition in conditions:
                if condition not in settled:
                    settled[condition] = _follows(condition, given, deadline)
            left = sympy.And(*(each for each in conditions if not settled[each]))
            result = sympy.Piecewise((value, left), (result, True))
        results.append(result)
    return results, given


def _refuse_reversed(spans: Sequence[Span], given: list[Any]) -> None:
    """Where its ends cross, a support is empty, but an integral between them is not 0."""
    for position, span in enumerate(spans):
        outer = spans[position + 1 :]
        if span.ends.has(*(each.variable for each in outer)) and len(span.inside) == 2:
            in_order = span.high + int(span.discrete) >= span.low
            facts = [*given, *(fact for each in outer for fact in each.inside)]
            if not _follows(in_order, facts, stopwatch.spent() + _PROOF_SECONDS):
                raise ValueError(
                    f"the support of {span.variable} may be empty: {in_order} was not proved over "
                    "the other supports. Narrow those, or add what is missing to `given`"
                )


def _follows(condition: Any, given: list[Any], deadline: float) -> bool:
    from ...prover.prove import prove

    if condition in (sympy.true, sympy.false):
        return bool(condition)
    seconds = min(_PROOF_SECONDS, deadline - stopwatch.spent())
    facts = [fact for fact in given if fact != sympy.true]
    try:
        return seconds > 0 and bool(prove(condition, given=facts, timeout=seconds))
    except (StatementError, ContradictoryHypotheses):
        return False
