"""A sparse point with simple rational entries, at which some affine matrices are semidefinite.

The answer is checked in floats only. Whoever asks must prove what they need of it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from ..base.effort import Budget
from ..base.values import nearest_fraction

Equation = dict[int, Any]  # Unknown k has the key k, and the constant the number of unknowns.
_DENOMINATORS = (1, 2, 4, 12, 24, 60, 240, 1_000, 20_000)
_FEASIBLE, _EXACT = -2e-7, -1e-11
MOST_SOLVES, MOST_ROUNDED = 20, 60


class System(NamedTuple):
    """Each array's first axis has the unknowns, and then the constant."""

    equations: Sequence[Equation]  # These vanish.
    signs: Any  # Its columns are non-negative.
    blocks: Sequence[Any]  # These are semidefinite.
    sizes: Any  # How much a unit of each unknown matters.

    @property
    def unknowns(self) -> int:
        return len(self.signs) - 1


def sparse_point(system: System, budget: Budget) -> list[Any] | None:
    for kept in _supports(system, budget):
        if point := _Rounding(system, kept, budget).point():
            return point
    return None


def is_feasible(system: System, budget: Budget) -> bool:
    return _cheapest(system, list(range(system.unknowns)), None, budget) is not None


def _supports(system: System, budget: Budget) -> Iterator[list[int]]:
    """The unknowns that may be non-zero, the fewest first. Reweighting finds them."""
    kept, weights = list(range(system.unknowns)), system.sizes
    found = [kept]
    for _ in range(3):
        if (values := _cheapest(system, kept, weights, budget)) is None:
            break
        amounts = abs(values) * system.sizes
        amounts /= max(amounts.max(initial=0), 1e-9)
        weights = system.sizes / (0.05 + amounts)
        kept = [k for k in kept if amounts[k] > 1e-7]
        found += [kept, [k for k in kept if amounts[k] > 1e-3]]
        if found[-1] == found[-2] or found[-1] == found[-3]:
            break
    tried = [list(each) for each in dict.fromkeys(map(tuple, reversed(found)))]
    yield from [each for each in tried if len(each) <= MOST_ROUNDED and found[1:]][:3]


def _triangle(block: Any) -> Any:
    """Clarabel's form of a symmetric matrix, for each index of the first axis."""
    import numpy

    columns, rows = numpy.tril_indices(block.shape[1])
    return block[:, rows, columns] * numpy.where(rows == columns, 1, 2**0.5)


def _essential(blocks: Sequence[Any]) -> list[Any]:
    """Each block, scaled, and less the rows that the others determine at every point."""
    import numpy
    from scipy import linalg

    kept = []
    for block in blocks:
        block = numpy.where(abs(block) > 1e-12 * abs(block).max(initial=0), block, 0)
        if abs(block).max(initial=0) < 1e-11:
            continue
        scales = numpy.sqrt(abs(numpy.einsum("kii->ki", block)).max(axis=0))
        scales[scales == 0] = max(scales.max(), 1)
        block = block / scales[:, None] / scales
        upper, order = linalg.qr(block.reshape(-1, block.shape[1]), mode="r", pivoting=True)
        rows = sorted(order[: int((abs(numpy.diag(upper)) > 1e-9).sum())])
        kept.append(block[:, rows][:, :, rows])
    return kept


def _scaled(signs: Any) -> Any:
    scales = abs(signs).max(axis=0, initial=0)
    return signs[:, scales > 1e-11] / scales[scales > 1e-11]


def _independent(equations: Any) -> Any:
    """The solver stumbles over an equation that the others imply."""
    from scipy import linalg

    if not equations.size:
        return equations
    upper, order = linalg.qr(equations, mode="r", pivoting=True)
    return equations[:, order[: int((abs(upper.diagonal()) > 1e-9).sum())]]


def _minimum(costs: Any, zeros: Any, signs: Any, blocks: Sequence[Any], budget: Budget) -> Any:
    import clarabel
    import numpy
    from scipy import sparse

    whole = numpy.hstack([zeros, signs, *map(_triangle, blocks)])
    matrix = sparse.csc_matrix(-whole[:-1].T)
    budget.spend(200 + matrix.nnz * min(len(costs), 200) // 1_000)
    cones = [clarabel.ZeroConeT(zeros.shape[1]), clarabel.NonnegativeConeT(signs.shape[1])]
    cones += [clarabel.PSDTriangleConeT(block.shape[1]) for block in blocks]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter = False, 60
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-9
    # A little curvature keeps the answer from drifting off along a direction that costs nothing.
    for steadying in (1e-8, 1e-6):
        settings.static_regularization_constant = steadying
        bowl = steadying / 10 * sparse.identity(len(costs), format="csc")
        solution = clarabel.DefaultSolver(bowl, costs, matrix, whole[-1], cones, settings).solve()
        if solution.r_prim < 1e-6 or "Infeasible" in str(solution.status):
            break
    values = numpy.array(solution.x)
    is_found = "Infeasible" not in str(solution.status) and solution.r_prim < 1e-5
    return values if is_found and abs(values).max(initial=0) < 1e6 else None


def _cheapest(system: System, kept: list[int], weights: Any, budget: Budget) -> Any:
    """The least weighted sum of absolute values or, without weights, any point."""
    import numpy

    rows, count = [*kept, system.unknowns], len(kept)
    zeros = numpy.zeros((system.unknowns + 1, len(system.equations)))
    for place, equation in enumerate(system.equations):
        zeros[list(equation), place] = [float(value) for value in equation.values()]
    zeros, signs = _independent(_scaled(zeros[rows])), _scaled(system.signs[rows])
    blocks = _essential([block[rows] for block in system.blocks])
    for block in blocks:  # A tight bound leaves no interior to move in.
        block[-1] += 1e-8 * numpy.eye(block.shape[1])
    signs[-1] += 1e-9
    costs = numpy.zeros(count)
    if weights is not None:
        zeros, signs, *blocks = (
            numpy.insert(each, [count] * count, 0, axis=0) for each in (zeros, signs, *blocks)
        )
        one = numpy.eye(count)
        bounds = numpy.block([[one, -one], [one, one], [numpy.zeros((1, 2 * count))]])
        signs, costs = numpy.hstack([signs, bounds]), numpy.append(costs, weights[kept])
    values = numpy.zeros(system.unknowns)
    if not kept:
        return values if not zeros.size and _lowest(numpy.ones(1), signs, blocks) > 0 else None
    found = _minimum(costs / max(abs(costs).max(), 1e-9), zeros, signs, blocks, budget)
    if found is None:
        return None
    values[kept] = found[:count]
    return values


def _lowest(point: Any, signs: Any, blocks: Sequence[Any], least: float = 0) -> float:
    """The least sign, or the least eigenvalue beyond `least`."""
    import numpy

    spectra = (numpy.linalg.eigvalsh(numpy.tensordot(point, block, 1)) for block in blocks)
    return float(min([(point @ signs).min(initial=1) - _EXACT, *(x[0] - least for x in spectra)]))


class _Rounding:
    """Fixes one unknown after another. What a tight bound pins down then rounds to itself."""

    def __init__(self, system: System, kept: list[int], budget: Budget) -> None:
        self._system, self._kept, self._budget = system, kept, budget
        self._rows, self._solves = [*kept, system.unknowns], 0

    def _solutions(self, equations: Sequence[Equation]) -> tuple[list[int], Any] | None:
        """The free unknowns, and the matrix that gives all from those and a constant 1."""
        rows = self._rows
        table = [[each.get(k, 0) for k in rows] for each in equations] or [[0] * len(rows)]
        echelon, rank = fmpq_mat(table).rref()
        solved = {
            next(i for i, value in enumerate(row) if value): row for row in echelon.tolist()[:rank]
        }
        if len(rows) - 1 in solved:
            return None
        free = [i for i in range(len(rows)) if i not in solved]
        spread = [
            [-solved[i][j] if i in solved else int(i == j) for i in range(len(rows))] for j in free
        ]
        return [rows[i] for i in free[:-1]], fmpq_mat(spread)

    def _centre(self, equations: Sequence[Equation]) -> tuple[list[int], Any, list[Any]] | None:
        """The free unknowns, their values well inside, and the whole point if those round."""
        import numpy

        self._solves += 1
        if not (solutions := self._solutions(equations)):
            return None
        free, exact = solutions
        spread = numpy.array([[float(value) for value in row] for row in exact.tolist()])
        signs = _scaled(spread @ self._system.signs[self._rows])
        blocks = _essential(
            [numpy.tensordot(spread, x[self._rows], 1) for x in self._system.blocks]
        )
        self._budget.spend(20 * len(blocks))
        values = self._widest(signs, blocks) if free else numpy.zeros(0)
        if values is None:
            return None
        for most in _DENOMINATORS:
            near = [*(nearest_fraction(value, most) for value in values), fmpq(1)]
            # Long fractions that only just fit are near an irrational point.
            least = _EXACT if max(x.q for x in near) <= 240 else -100 * _EXACT
            if _lowest(numpy.array([float(x) for x in near]), signs, blocks, least) > 0:
                return free, values, (fmpq_mat([near]) * exact).entries()
        return (free, values, []) if free else None

    def _widest(self, signs: Any, blocks: Sequence[Any]) -> Any:
        """Where the least eigenvalue is largest."""
        import numpy

        count = len(signs) - 1
        signs = numpy.insert(signs, count, -0.01 * signs[:-1].any(axis=0), axis=0)
        signs = numpy.hstack([signs, [[0]] * count + [[-1], [0.1]]])
        blocks = [numpy.insert(x, count, -numpy.eye(x.shape[1]), axis=0) for x in blocks]
        costs = numpy.append(numpy.zeros(count), -1)
        found = _minimum(costs, numpy.zeros((count + 2, 0)), signs, blocks, self._budget)
        return found[:-1] if found is not None and found[-1] > _FEASIBLE else None

    def point(self) -> list[Any] | None:
        equations, constant = list(self._system.equations), self._system.unknowns
        state = self._centre(equations)
        while state and not state[2]:
            pairs, state = list(zip(*state[:2], strict=True)), None
            for guesses in _guesses(pairs):
                fixed = [*equations, *({k: fmpq(1), constant: -x} for k, x in guesses.items())]
                if self._solves < MOST_SOLVES and (state := self._centre(fixed)):
                    equations = fixed
                    break
        if not state:
            return None
        values = dict(zip(self._rows, state[2], strict=True))
        return [values.get(k, fmpq(0)) for k in range(constant + 1)]


def _guesses(pairs: Sequence[tuple[int, float]]) -> list[dict[int, Any]]:
    """Simple values for the unknowns, those that are least likely to be chance first."""
    options = {
        (k, nearest_fraction(value, most)): value
        for k, value in pairs
        for most in _DENOMINATORS[:-1]
    }
    odds = {x: (abs(float(x[1]) - value) + 1e-5) * int(x[1].q) ** 2 for x, value in options.items()}
    ranked = sorted(odds, key=odds.__getitem__)
    sure = dict(x for x in reversed(ranked) if odds[x] < 1e-3)
    return [*([sure] if len(sure) > 1 else []), *(dict([x]) for x in ranked[:4])]
