"""Where a refuted "for all" or class of function fails, in the user's own variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from ...kernel.evaluation import evaluate, literal_term
from ...kernel.meaning import Witness, meaning, shape_at
from ...kernel.scopes import guard, instantiate
from ...kernel.terms import CLASSES, Term, conjuncts, number
from ...notation.plain import show
from ..base.values import at_witness

_QUANTIFIERS = ("forall", "for_range", *CLASSES)


def where_it_fails(goal: Term, witness: Witness, exceptions: Sequence[Term]) -> list[str]:
    """A note on the first such part of the goal that evaluation shows to fail."""
    if goal.operator in _QUANTIFIERS:
        place = next(_failures(goal, witness, list(dict.fromkeys(exceptions))), None)
        return [f"“{show(goal, 160)}” fails {', '.join(place)}"] if place else []
    parts = (part for part in goal.arguments if part.sort == "f")
    return next(filter(None, (where_it_fails(part, witness, exceptions) for part in parts)), [])


def _closed(term: Term, witness: Witness) -> Term:
    return at_witness(meaning(term).value, witness)


def _failures(formula: Term, witness: Witness, exceptions: list[Term]) -> Iterator[list[str]]:
    operator, parts = formula.operator, formula.arguments
    if operator in CLASSES:
        yield from _outside_its_class(formula, witness, exceptions)
    elif operator in _QUANTIFIERS:
        for value in _values(formula, witness, exceptions):
            for rest in _failures(parts[0], {**witness, parts[1]: value}, exceptions):
                yield [f"at {show(parts[1])} = {show(value)}", *rest]
    elif operator == "and":
        for part in parts:
            yield from _failures(part, witness, exceptions)
    elif operator == "implies" and evaluate(_closed(parts[0], witness), {}):
        yield from _failures(parts[1], witness, exceptions)
    elif evaluate(_closed(formula, witness), {}) is False:
        yield []


def _like(variable: Term, witness: Witness, exceptions: list[Term]) -> list[Term]:
    shape = shape_at(variable, {key: x for key, x in witness.items() if isinstance(key, Term)})
    return [each for each in exceptions if each.shape == shape]


def _values(formula: Term, witness: Witness, exceptions: list[Term]) -> list[Term]:
    _, variable, *rest = formula.arguments
    if formula.operator == "for_range":
        low, high = (int(evaluate(_closed(end, witness), {})) for end in rest)
        return [number(index) for index in range(low, high + 1)]
    values = _like(variable, witness, exceptions)
    return [x for x in values if evaluate(_closed(rest[0], {**witness, variable: x}), {})]


def _outside_its_class(
    formula: Term, witness: Witness, exceptions: list[Term]
) -> Iterator[list[str]]:
    variable = formula.arguments[1]
    points, name = _like(variable, witness, exceptions), show(variable)
    shares = [each for each in exceptions if not each.shape]
    for part in (x for x in conjuncts(_closed(formula, witness)) if x.operator == "always"):
        for a, b in product(points, repeat=2):
            ends = f"between {name} = {show(a)} and {name} = {show(b)}"
            if formula.operator == "lipschitz":
                yield from [[ends]] if _fails_at(part, a, b) else []
                continue
            for share in (each for each in shares if _fails_at(part, a, b, each)):
                middle = share * a + (1 - share) * b
                yield [ends, f"at {name} = {show(literal_term(evaluate(middle, {})) or middle)}"]


def _fails_at(formula: Term, *values: Term) -> bool:
    for value in values:
        if not evaluate(guard(formula, value), {}):
            return False
        formula = instantiate(formula.arguments[0], value)
    return evaluate(formula, {}) is False
