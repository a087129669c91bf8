"""A formula for values that depend on the constants and the step: a product of known factors."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy
from flint import fmpq

from ...kernel.terms import HALF, ONE, Term, fold, number, product, rebuild, subterms, total
from ...kernel.variables import free_variables
from .arrays import Array
from .process import COUNTER
from .runs import Runs, core

_MOST_FACTORS, _MOST_PARTS = 80, 25


class Monomial(NamedTuple):
    """A rational, times powers of terms. An exponent is a multiple of ½."""

    coefficient: Fraction
    exponents: dict[Term, Fraction]

    def times(self, more: dict[Term, Fraction]) -> list[Term]:
        """The factors of its product with more powers, which must leave none negative."""
        value = self.coefficient
        factors = [] if value == 1 else [number(fmpq(value.numerator, value.denominator))]
        for base in self.exponents | more:
            exponent = self.exponents.get(base, 0) + more.get(base, 0)
            whole = int(exponent)
            factors += [base if whole == 1 else base**whole] if whole else []
            factors += [base**HALF] if exponent != whole else []
        return factors


def _a_step_earlier(term: Term) -> Term:
    """With t − 1 for t, and t for t + 1."""

    def visit(each: Term, parts: list[Term]) -> Term:
        if each.operator != "add" or COUNTER not in each.arguments:
            return COUNTER - 1 if each is COUNTER else rebuild(each, parts)
        rest = list(parts)
        del rest[each.arguments.index(COUNTER)]
        offset = sum((x.data for x in rest if x.operator == "number"), fmpq(-1))
        others = [x for x in rest if x.operator != "number"]
        return total([COUNTER, *others, *([number(offset)] if offset else [])])

    return fold(term, visit)


def decays(runs: Runs) -> list[Term]:
    """The constants that multiply a state, or are raised to a power of the step's number."""
    process, found = runs.process, []
    for term in subterms(*core(process.roots)):
        if term.operator == "power" and COUNTER in subterms(term.arguments[1]):
            found.append(term.arguments[0])
        elif term.operator == "multiply" and not set(term.arguments).isdisjoint(process.states):
            found.append(
                product(x for x in term.arguments if not x.shape and x not in process.states)
            )
    plain = (x for x in dict.fromkeys(found) if x is not ONE and not x.loose)
    return [each for each in plain if not process.varies(each) and (runs(each) > 0).all()]


def factors(runs: Runs, states: Sequence[Term]) -> list[Term]:
    """What the rules' scalars are made of, and what sums of powers bring. The plainest first."""
    process = runs.process
    changing = {*process.moving, *process.states}
    own = [
        term
        for term in subterms(*core([process.goal, *process.first, *process.following]))
        if term.sort == "s" and not term.loose and _is_a_factor(term)
        if changing.isdisjoint(free_variables(term))
    ]
    own.sort(key=lambda each: len(subterms(each)))
    fixed = [each for each in own if not process.varies(each)]
    timed = [each for each in own if process.varies(each)]
    rates = decays(runs)
    fixed += [each for rate in rates for each in (1 - rate, 1 + rate)]
    powers = [each for rate in rates for each in (rate**COUNTER, 1 - rate**COUNTER)]
    timed = [COUNTER, COUNTER + 1, *powers, *map(_a_step_earlier, timed), *timed]
    return list(dict.fromkeys([*fixed, *states, *timed]))[:_MOST_FACTORS]


def _is_a_factor(term: Term) -> bool:
    is_power = term.operator == "power" and term.arguments[1].operator == "number"
    is_product = is_power or term.operator in ("number", "multiply")
    return not is_product and len(subterms(term)) <= _MOST_PARTS


def fitted(values: Array, runs: Runs, candidates: Iterable[Term]) -> Monomial | None:
    """`values` has one for each draw and step, or NaN. Its logarithm is fitted, after step 0."""
    with numpy.errstate(all="ignore"):
        is_usable = numpy.isfinite(values) & (abs(values) > 1e-13)
        is_usable[:, 0] = False
        target = values[is_usable]
        if len(target) < 8:
            return None
        columns, basis = {}, numpy.ones((len(target), 1))
        logarithm = numpy.log(abs(target))
        solution, miss = _least_squares(basis, logarithm)
        for term in candidates:
            if miss < 1e-7:
                break
            column = runs(term)[:, 0, :, 0, 0][is_usable]
            new = numpy.log(abs(column))
            if numpy.isfinite(new).all() and _least_squares(basis, new)[1] > 1e-6:
                columns[term], basis = column, numpy.column_stack([basis, new])
                solution, miss = _least_squares(basis, logarithm)
        halves = (Fraction(round(2 * each), 2) for each in solution[1:])
        exponents = {term: half for term, half in zip(columns, halves, strict=True) if half}
        for term, exponent in exponents.items():
            target = target / columns[term] ** float(exponent)
        middle = float(numpy.median(target))
        if not (abs(target - middle) <= 1e-6 * abs(middle)).all():
            return None
    return Monomial(_plainest(middle), exponents)


def _least_squares(basis: Array, target: Array) -> tuple[Array, float]:
    solution = numpy.linalg.lstsq(basis, target, rcond=None)[0]
    return solution, float(abs(basis @ solution - target).max())


def _plainest(value: float) -> Fraction:
    """A small fraction, a short decimal, or one over a short decimal."""
    options = [Fraction(value).limit_denominator(10**k) for k in (2, 4)]
    options += [Fraction(f"{value:.8g}"), 1 / Fraction(f"{1 / value:.8g}")]
    return next((x for x in options if abs(x - value) <= 1e-11 * abs(value)), options[2])
