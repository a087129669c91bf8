"""Evaluating many formulas at exact points, and the rationals that are near a number."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from ...kernel.evaluation import Value, compute, evaluate
from ...kernel.logic import operands
from ...kernel.meaning import Witness, slot, with_functions
from ...kernel.terms import SCOPES, Term, fold, make, replace, subterms

Values = dict[Term, Value]


@lru_cache(maxsize=4096)
def cached_subterms(root: Term) -> list[Term]:
    return subterms(root)


@lru_cache(maxsize=1024)
def _partial(data: tuple[str, tuple[int, ...], str], body: Term) -> Term:
    slots = [slot(index) for index in range(len(data[1]))]
    return with_functions(make("apply", *slots, data=data), {data[0]: body})


@lru_cache(maxsize=4096)
def closed_subterms(root: Term) -> list[Term]:
    """Like `subterms`, but it stays out of the bodies of binders."""
    seen: dict[Term, None] = {}
    fold(root, lambda *_: None, seen, lambda x: () if x.operator in SCOPES else x.arguments)
    return list(seen)


@lru_cache(maxsize=1024)
def _with_bodies(term: Term, bodies: tuple[tuple[Term | str, Term], ...]) -> Term:
    """Bodies of a literal size come with the values of the sizes."""
    return at_witness(term, dict(bodies))


def value_of(root: Term, values: Values, bodies: Witness | None = None) -> Value:
    """Like the kernel's `evaluate`, but quicker on repeat, and with bodies for the functions."""
    if root not in values:
        for term in closed_subterms(root):
            if term in values:
                continue
            if term.operator in SCOPES or term.operator == "mapping":
                values[term] = evaluate(_with_bodies(term, tuple((bodies or {}).items())), values)
                continue
            arguments = [values[argument] for argument in term.arguments]
            if term.operator == "apply" and bodies and term.data[0] in bodies:
                slots = {slot(index): value for index, value in enumerate(arguments)}
                values[term] = evaluate(_partial(term.data, bodies[term.data[0]]), slots)
            else:
                values[term] = compute(term, arguments)
    return values[root]


def _is_tie(left: Value, right: Value) -> bool:
    if left is None or right is None:
        return False
    if isinstance(left, fmpq_mat | arb_mat):
        pairs = zip(left.entries(), right.entries(), strict=True)
        return all(_is_tie(*pair) for pair in pairs)
    return bool(arb(left - right).rad() < 1e-25 * (1 + abs(arb(left)).lower()))


def seems_true(formula: Term, values: Values, bodies: Witness | None = None) -> bool:
    """A guess, for steering only: sides that agree as far as they were computed count as equal."""
    truth = value_of(formula, values, bodies)
    if truth is not None:
        return bool(truth)

    def visit(term: Term, parts: list[bool]) -> bool:
        if term.operator in ("and", "or"):
            return all(parts) if term.operator == "and" else any(parts)
        if values[term] is not None or term.operator in ("defined", "smooth"):
            return values[term] is not False
        closed = term.operator in ("equal", "greater_equal")
        return closed and _is_tie(*(values[side] for side in term.arguments))

    return fold(formula, visit, children=operands)


def nearest_fraction(value: float | Fraction, most: int) -> Any:
    """Of those whose denominator is at most this."""
    near = Fraction(value).limit_denominator(most)
    return fmpq(near.numerator, near.denominator)


def at_witness(term: Term, witness: Witness) -> Term:
    """With the witness's values for the variables, and its bodies for the functions."""
    values = {key: value for key, value in witness.items() if isinstance(key, Term)}
    return with_functions(replace(term, values) if values else term, witness)
