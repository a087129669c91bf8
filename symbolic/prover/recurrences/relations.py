"""Equations between the states, as the runs suggest them. Each is a guess until it is proved."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice

import numpy

from ...kernel.meaning import meaning
from ...kernel.scopes import each, last
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    at_least,
    equal,
    greater,
    make,
    product,
    subterms,
    total,
)
from ...kernel.variables import free_variables
from .arrays import Array, are_close
from .monomials import Monomial, factors, fitted
from .process import COUNTER, Process
from .runs import Runs, core

_MOST_SUBSETS = 60


def entrywise(formula: Callable[..., Term], *sides: Term) -> Term:
    """That the formula holds of scalars, or of the entries at each place of some matrices."""
    shape = sides[0].shape
    if not shape:
        return formula(*sides)

    def along(size: Term, body: Callable[[Term], Term]) -> Term:
        return body(ZERO) if size is ONE else each(body, ZERO, last(size))

    def at(i: Term, j: Term) -> Term:
        return formula(*(make("element", side, i, j) if side.shape else side for side in sides))

    return along(shape[0], lambda i: along(shape[1], lambda j: at(i, j)))


def relations(runs: Runs) -> list[Term]:
    """A state is a sum of multiples of others, or has a closed form."""
    process, found = runs.process, []
    fixed = _fixed(runs)
    for place, state in enumerate(fixed):
        found.append(_closed_form(runs, state, factors(runs, fixed[:place])))
    known = factors(runs, fixed)
    free: list[Term] = []
    for state in (x for x in process.states if x not in fixed):
        others = [x for x in (*free, *(x.T for x in free if x.shape)) if x.shape == state.shape]
        found.append(_combination(runs, state, others, known))
        free += [] if found[-1] else [state]
    for state in list(free):
        others = [x for x in free if x.shape == state.shape and x is not state]
        pairs = combinations_with_replacement(others, 2)
        products = [make("hadamard" if state.shape else "multiply", *pair) for pair in pairs]
        if products and (equation := _combination(runs, state, [*products, *others], known)):
            found.append(equation)
            free.remove(state)
    equations = [each for each in found if each]
    late = [each for each in equations if not _agree(runs, each).all()]
    stated = [_from_step_one(each) if each in late else each for each in equations]
    return [*stated, *(_starts(process) if late or _tests_the_count(process, fixed) else [])]


def _fixed(runs: Runs) -> list[Term]:
    return [x for x in runs.process.states if not x.shape and runs.is_fixed(x)]


def _agree(runs: Runs, equation: Term) -> Array:
    left, right = map(runs, core(equation.arguments))
    return are_close(left, right, 1e-7) | ~numpy.isfinite(left + right).all((-1, -2), keepdims=True)


def _from_step_one(equation: Term) -> Term:
    def formula(left: Term, right: Term) -> Term:
        return make("or", greater(ONE, COUNTER), equal(left, right))

    return entrywise(formula, *equation.arguments)


def _tests_the_count(process: Process, fixed: Sequence[Term]) -> bool:
    choices = (x for x in subterms(*core(process.roots)) if x.operator == "if")
    return any(set(free_variables(x.arguments[0])) <= {COUNTER, *fixed} for x in choices)


def _starts(process: Process) -> Iterator[Term]:
    """Code that treats its first step apart counts on the states that it then has."""

    def formula(state: Term, first: Term) -> Term:
        return make("or", at_least(COUNTER, 1), equal(state, first))

    for state, first in zip(process.states, process.first, strict=True):
        if not process.varies(first):
            yield entrywise(formula, state, first)


def _equation(runs: Runs, state: Term, parts: Sequence[tuple[Monomial, Term]]) -> Term | None:
    """The state as a sum of multiples, with no denominators, so that it is defined at step 0."""
    common: dict[Term, Fraction] = {}
    for monomial, _ in parts:
        for base, exponent in monomial.exponents.items():
            common[base] = max(common.get(base, Fraction(0)), -exponent)
    left = product([*Monomial(Fraction(1), {}).times(common), state])
    right = total(product([*x.times(common), *([y] if y is not ONE else [])]) for x, y in parts)
    equation = equal(left, right)
    return equation if _agree(runs, equation)[:, :, 1:].all() else None


def _closed_form(runs: Runs, state: Term, known: Sequence[Term]) -> Term | None:
    first = runs.process.first[runs.process.states.index(state)]
    values = runs(state)[:, 0, :, 0, 0]
    if are_close(runs(state), runs(meaning(first).value)).all() and not runs.process.varies(first):
        return equal(state, first)
    if monomial := fitted(values, runs, known):
        return _equation(runs, state, [(monomial, ONE)])
    if not runs.process.varies(first) and (monomial := fitted(values - values[:, :1], runs, known)):
        return _equation(runs, state, [(monomial, ONE), (Monomial(Fraction(1), {}), first)])
    return None


def _combination(
    runs: Runs, state: Term, others: Sequence[Term], known: Sequence[Term]
) -> Term | None:
    if not runs(state).any():
        return equal(state, make("zero", *state.shape) if state.shape else ZERO)
    features = [*others, make("ones", *state.shape) if state.shape else ONE]
    if state.shape and state.rows is state.columns is not ONE:
        features.append(make("identity", state.rows))
    subsets = (subset for count in (1, 2, 3) for subset in combinations(features, count))
    for subset in islice(subsets, _MOST_SUBSETS):
        if (coefficients := _multiples(runs, state, subset)) is None:
            continue
        monomials = [fitted(each, runs, known) for each in coefficients]
        parts = [(x, feature) for x, feature in zip(monomials, subset, strict=True) if x]
        if len(parts) == len(subset) and (equation := _equation(runs, state, parts)):
            return equation
    return None


def as_a_multiple(runs: Runs, term: Term, other: Term) -> Monomial | None:
    coefficients = _multiples(runs, term, [other])
    return (
        None if coefficients is None else fitted(coefficients[0], runs, factors(runs, _fixed(runs)))
    )


def _multiples(runs: Runs, target: Term, features: Sequence[Term]) -> Array | None:
    """Each feature's coefficient, for each draw and step. NaN where it is not determined."""
    draws, _, steps = runs.points
    goal, *columns = (
        runs(each).swapaxes(1, 2).reshape(draws, steps, -1) for each in core([target, *features])
    )
    matrix = numpy.stack([*columns, goal], axis=-1)
    is_finite = numpy.isfinite(matrix).all(axis=(-1, -2), keepdims=True)
    matrix = numpy.where(is_finite, matrix, 0)
    lengths = abs(matrix).max(axis=-2, keepdims=True) + 1e-300
    basis, goal = numpy.split(matrix / lengths, [len(features)], axis=-1)
    is_determined = numpy.linalg.svd(basis, compute_uv=False)[..., -1] > 1e-5
    solution = numpy.linalg.pinv(basis) @ goal
    misses = abs(basis @ solution - goal).max(axis=(-1, -2))
    if not is_determined[:, 1:].any() or (misses[:, 1:] > 1e-8).any():
        return None
    with numpy.errstate(all="ignore"):
        scaled = solution[..., 0] * lengths[..., 0, -1:] / lengths[..., 0, :-1]
    return numpy.moveaxis(numpy.where(is_determined[..., None], scaled, numpy.nan), -1, 0)
