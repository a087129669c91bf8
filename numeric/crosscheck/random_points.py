"""Random sizes and values. Most are short binary fractions, so that a low rank is exact."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...symbolic.kernel.terms import Statement, Term, conjuncts, make, subterms, whole_number
from ..arrays import Array, to_float
from ..operators import Unsupported
from .interpreter import MOST_SIZE, Evaluation
from .number_systems import Floats
from .point_plans import Plan

_SIMPLE = (0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 0.5, -2.0, 3.0)


def landmarks(formulas: Sequence[Term]) -> Array:
    """The constants in the formulas, near which their behaviour is likely to change."""
    values = [to_float(term.data) for term in subterms(*formulas) if term.operator == "number"]
    return np.array([1.0, *(value for value in values if abs(value) < 1e100)])


def draw_sizes(
    sizes: Sequence[Term], statement: Statement, random: np.random.Generator, count: int
) -> list[dict[Term, int]]:
    """`count` choices of sizes, small and varied, that the hypotheses do not plainly forbid."""
    if not sizes:
        return [{}] * count
    bounds = np.repeat([4, 8, MOST_SIZE // 2], 200)[:, None]
    table = random.integers(1, bounds + 1, (len(bounds), len(sizes)))
    table[[0, 2, 4, 7]] = np.array([2, 3, 1, 4])[:, None]
    columns = {size: table[:, index].astype(float) for index, size in enumerate(sizes)}
    evaluation, allowed = Evaluation(Floats(), columns, {}), np.ones(len(table), bool)
    for formula in (part for each in statement.given for part in conjuncts(each)):
        if formula.operator in ("full_row_rank", "full_column_rank"):
            order = "less_equal" if formula.operator == "full_row_rank" else "greater_equal"
            formula = make(order, formula.arguments[0].rows, formula.arguments[0].columns)
        terms = subterms(formula)
        if all(not term.shape and (term.operator != "variable" or term in sizes) for term in terms):
            allowed &= evaluation(formula) == 1
    rows = np.flatnonzero(allowed)
    if not len(rows):
        return []
    rows = rows[bounds[rows, 0] == bounds[rows[0], 0]]
    return [dict(zip(sizes, table[row].tolist(), strict=True)) for row in np.resize(rows, count)]


def draw(
    variable: Term,
    plan: Plan,
    sizes: Mapping[Term, int],
    marks: Array,
    random: np.random.Generator,
    count: int,
) -> Array:
    """Values for one variable. The first third are ordinary, and the rest may be special."""
    if variable in sizes:
        return np.full(count, float(sizes[variable]))
    if variable.shape:
        rows, columns = (whole_number(size) or sizes[size] for size in variable.shape)
        if max(rows, columns) > MOST_SIZE:
            raise Unsupported(f"{variable.data} has over {MOST_SIZE} rows or columns")
        return _matrices(variable, plan, random, (count, rows, columns))
    values = _scalars(marks, random, count)
    if (variable, "integer") in plan.traits:
        values = np.round(np.where(values == np.round(values), values, 3 * values))
    if (variable, "positive") in plan.traits:
        return abs(values)
    return -abs(values) if (variable, "negative") in plan.traits else values + 0.0


def _kinds(random: np.random.Generator, count: int, kinds: int) -> Array:
    return np.where(np.arange(count) < count // 3, 0, random.integers(kinds, size=count))


def _scalars(marks: Array, random: np.random.Generator, count: int) -> Array:
    normal = np.round(random.normal(size=count) * 2**20) / 2**20
    mark = random.choice(marks, count) * random.choice([1, 1, -1], count)
    simple = random.choice(_SIMPLE, count)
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
