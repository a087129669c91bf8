"""Random sizes and values. Most are short binary fractions, so that a low rank is exact."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq

from ...symbolic.kernel.terms import Statement, Term, conjuncts, dimensions, make, number, subterms
from ..arrays import Array, to_float
from ..binders import lengths, work_out
from ..operators import Unsupported
from .interpreter import MOST_SIZE, Evaluation
from .number_systems import Floats
from .point_plans import Plan
from .written_out import counts_in

_SIMPLE = np.array([0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 0.5, -2.0, 3.0])
_SIGNS = np.array([1, 1, -1])


def landmarks(formulas: Sequence[Term]) -> Array:
    """The constants in the formulas, near which their behaviour is likely to change."""
    values = [to_float(term.data) for term in subterms(*formulas) if term.operator == "number"]
    return np.array([1.0, *(value for value in values if abs(value) < 1e100)])


def draw_counts(
    statement: Statement,
    random: np.random.Generator,
    count: int,
    first: Sequence[Callable[[Term], int]],
) -> list[dict[Term, Term]]:
    """Choices of sizes and limits, small and varied, that the hypotheses do not plainly forbid.

    Each of `first` gives a choice to try before the random ones.
    """
    counts, sizes = counts_in(statement.formulas), dimensions(*statement.formulas)
    if not counts:
        return [{}] * count
    bounds = np.repeat([4, 8, MOST_SIZE // 2], 200)[:, None]
    least = [1 if each in sizes else -2 for each in counts]
    table = random.integers(least, bounds + 1, (len(bounds), len(counts)))
    table[[0, 2, 4, 7]] = np.array([2, 3, 1, 4])[:, None]
    table[5] = np.where(np.equal(least, 1), table[5], least)
    for row, choose in enumerate(first):
        table[row] = [*map(choose, counts)]
    columns = {each: table[:, index].astype(float) for index, each in enumerate(counts)}
    evaluation, allowed = Evaluation(Floats(), columns, {}), np.ones(len(table), bool)
    for formula in (part for each in statement.given for part in conjuncts(each)):
        if formula.operator in ("full_row_rank", "full_column_rank"):
            order = "less_equal" if formula.operator == "full_row_rank" else "greater_equal"
            formula = make(order, formula.arguments[0].rows, formula.arguments[0].columns)
        if not any(term.shape for term in subterms(formula)):
            with suppress(Unsupported):  # It is about more than the counts.
                allowed &= evaluation(work_out(formula)) == 1
    rows = np.flatnonzero(allowed)
    if not len(rows):
        return []
    rows = rows[bounds[rows, 0] == bounds[rows[0], 0]]
    chosen = table[np.resize(rows, count)].tolist()
    return [dict(zip(counts, map(number, row), strict=True)) for row in chosen]


def draw(
    variable: Term, plan: Plan, marks: Array, random: np.random.Generator, count: int
) -> Array:
    """Values for one variable. The first third are ordinary, and the rest may be special."""
    if variable.shape:
        rows, columns = lengths(variable)
        if max(rows, columns) > MOST_SIZE:
            raise Unsupported(f"{variable.data} has over {MOST_SIZE} rows or columns")
        return _matrices(variable, plan, random, (count, rows, columns))
    values = _scalars(marks, random, count)
    if (variable, "integer") in plan.traits:
        values = np.round(np.where(values == np.round(values), values, 3 * values))
    if (variable, "positive") in plan.traits:
        return abs(values)
    return -abs(values) if (variable, "negative") in plan.traits else values + 0.0


def literal(values: Array) -> Term:
    """A float, or a matrix of floats, as an exact term."""
    entries = [number(fmpq(*float(each).as_integer_ratio())) for each in np.ravel(values)]
    return make("matrix", *entries, data=np.shape(values)) if np.ndim(values) else entries[0]


def _kinds(random: np.random.Generator, count: int, kinds: int) -> Array:
    return np.where(np.arange(count) < count // 3, 0, random.integers(kinds, size=count))


def _some(values: Array, random: np.random.Generator, count: int) -> Array:
    """What `random.choice` gives, without its overhead."""
    return values[random.integers(len(values), size=count)]


def _scalars(marks: Array, random: np.random.Generator, count: int) -> Array:
    normal = np.round(random.normal(size=count) * 2**20) / 2**20
    mark = _some(marks, random, count) * _some(_SIGNS, random, count)
    simple = _some(_SIMPLE, random, count)
    scaled = normal * 2.0 ** random.integers(-10, 11, count)
    near = mark + normal * 2.0 ** random.integers(-10, 3, count)
    choices = [normal, normal, 4 * normal, simple, simple, scaled, mark, near]
    return np.choose(_kinds(random, count, len(choices)), choices)


def _matrices(
    variable: Term, plan: Plan, random: np.random.Generator, shape: tuple[int, int, int]
) -> Array:
    count, rows, columns = shape

    def grid(*shape: int) -> Array:
        return np.round(random.normal(size=shape) * 32) / 32

    if (variable, "orthogonal") in plan.traits:
        signs = random.choice([-1.0, 1.0], (count, 1, columns))
        return np.linalg.qr(random.normal(size=shape)).Q * signs
    inner, full = min(rows, columns), (variable, "full_rank") in plan.traits
    ranks = inner if full else random.integers(min(1, inner - 1), inner, (count, 1, 1))
    left = grid(count, rows, inner) * (np.arange(inner) < ranks)
    small = random.integers(-2, 3, shape).astype(float)
    if (variable, "symmetric") in plan.traits:
        low = (left * random.choice([-1.0, 1.0], (count, 1, inner))) @ left.swapaxes(1, 2)
    else:
        low = left @ grid(count, inner, columns)
    choices = [
        grid(*shape),
        small,
        grid(*shape) * 2.0 ** random.integers(-2, 3, (count, 1, columns)),
    ]
    if not full:
        choices += [low, low, low, small * (random.random(shape) < 0.4), np.triu(small, 1)]
    return np.choose(_kinds(random, count, len(choices))[:, None, None], choices) + 0.0
