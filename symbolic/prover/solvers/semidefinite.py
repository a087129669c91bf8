"""Exact sums of squares: a numerical semidefinite program, rounded to rationals and checked."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from ..base.effort import Budget
from ..base.values import nearest_fraction

Vector = Mapping[Hashable, Any]
# For i ≤ j, what the product of basis elements i and j multiplies out to, made symmetric.
Block = Mapping[tuple[int, int], Vector]
_LARGEST = 10**100  # The solver squares its entries, and they must stay floats.


class Square(NamedTuple):
    """`weight` times the square of a combination of one block's basis."""

    block: int
    weight: Any
    combination: dict[int, Any]


def decompose(target: Vector, blocks: Sequence[Block], budget: Budget) -> list[Square] | None:
    """Squares of combinations of each block's basis, with positive weights, summing to `target`."""
    bases = _useful(target, blocks)
    reachable = {
        key for block, basis in zip(blocks, bases, strict=True) for key in _keys(block, basis)
    }
    if not set(target) <= reachable:
        return None
    # Each face is spanned by rational rows. A solution on the cone's boundary cannot be rounded,
    # so the faces shrink to its range until it lies inside them.
    faces: list[list[dict[int, Any]]] = [[{index: fmpq(1)} for index in basis] for basis in bases]
    for _ in range(4):
        unknowns = [
            (b, i, j)
            for b, face in enumerate(faces)
            for j in range(len(face))
            for i in range(j + 1)
        ]
        columns = [_product(blocks[b], faces[b][i], faces[b][j]) for b, i, j in unknowns]
        budget.spend(1000 + sum(len(face) ** 4 for face in faces) // 50 + 10 * len(unknowns))
        grams = _solve(target, unknowns, columns, [len(face) for face in faces])
        if grams is None:
            return None
        smaller = [_range(face, gram) for face, gram in zip(faces, grams, strict=True)]
        if list(map(len, smaller)) == list(map(len, faces)):
            return _round(target, unknowns, columns, faces, grams)
        faces = smaller
    return None


def _keys(block: Block, basis: list[int]) -> list[Hashable]:
    return [key for j in basis for i in basis if i <= j for key in block[i, j]]


def _useful(target: Vector, blocks: Sequence[Block]) -> list[list[int]]:
    """Drop each basis element whose square has a term that nothing could cancel."""
    bases = [[i for i, j in block if i == j and block[i, j]] for block in blocks]
    while True:
        signs: dict[Hashable, set[bool]] = {key: {value < 0} for key, value in target.items()}
        for block, basis in zip(blocks, bases, strict=True):
            for j in basis:
                for i in basis:
                    for key, value in block[i, j].items() if i <= j else ():
                        signs.setdefault(key, set()).update(
                            [value > 0] if i == j else [True, False]
                        )
        kept = [
            [i for i in basis if all(len(signs[key]) == 2 for key in block[i, i])]
            for block, basis in zip(blocks, bases, strict=True)
        ]
        if kept == bases:
            return kept
        bases = kept


def _product(block: Block, left: dict[int, Any], right: dict[int, Any]) -> dict[Hashable, Any]:
    result: dict[Hashable, Any] = {}
    for i, a in left.items():
        for j, b in right.items():
            for key, value in block[min(i, j), max(i, j)].items():
                result[key] = result.get(key, 0) + a * b * value
    return result


def _solve(
    target: Vector,
    unknowns: list[tuple[int, int, int]],
    columns: Sequence[Vector],
    sizes: list[int],
) -> list[Any] | None:
    import clarabel
    import numpy
    from scipy import sparse

    if not unknowns:
        return None if target else [numpy.zeros((0, 0)) for _ in sizes]
    rows = {
        key: row
        for row, key in enumerate(dict.fromkeys([*target, *(k for c in columns for k in c)]))
    }
    count, scale = len(unknowns), max(map(abs, target.values()), default=fmpq(1))
    weights = [1 if i == j else 2**0.5 for _, i, j in unknowns]
    if any(abs(value) > _LARGEST for column in columns for value in column.values()):
        return None
    matrix = sparse.dok_matrix((len(rows), count))
    for place, column in enumerate(columns):
        for key, value in column.items():
            matrix[rows[key], place] = float(value) * weights[place]
    right = [float(target.get(key, 0) / scale) for key in rows] + [0.0] * count
    cones = [clarabel.ZeroConeT(len(rows)), *(clarabel.PSDTriangleConeT(n) for n in sizes if n)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter = False, 60
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
    constraints = sparse.vstack([matrix, -sparse.identity(count)]).tocsc()
    nothing = sparse.csc_matrix((count, count))
    solver = clarabel.DefaultSolver(
        nothing, numpy.zeros(count), constraints, numpy.array(right), cones, settings
    )
    solution = solver.solve()
    if "Infeasible" in str(solution.status) or not solution.r_prim < 1e-5:
        return None
    grams = [numpy.zeros((size, size)) for size in sizes]
    for (block, i, j), value, weight in zip(unknowns, solution.x, weights, strict=True):
        grams[block][i, j] = grams[block][j, i] = value / weight
    return grams


def _simplest(value: float) -> Any:
    options = (nearest_fraction(value, most) for most in (1, 4, 12, 60, 1000))
    return next(
        (each for each in options if abs(float(each) - value) < 2e-3),
        nearest_fraction(value, 10**4),
    )


def _mix(face: list[dict[int, Any]], coefficients: Sequence[Any]) -> dict[int, Any]:
    result: dict[int, Any] = {}
    for row, coefficient in zip(face, coefficients, strict=True):
        for index, value in row.items():
            result[index] = result.get(index, 0) + coefficient * value
    return {index: value for index, value in result.items() if value}


def _range(face: list[dict[int, Any]], gram: Any) -> list[dict[int, Any]]:
    """Simple rational rows that span the Gram matrix's numerical range."""
    import numpy
    from scipy import linalg

    if not face:
        return face
    values, vectors = numpy.linalg.eigh(gram)
    kept = vectors[:, values > 1e-5].T
    if len(kept) in (0, len(face)):
        return face[: len(kept)]
    pivots = linalg.qr(kept, pivoting=True)[2][: len(kept)]
    echelon = numpy.linalg.solve(kept[:, pivots], kept)
    return [_mix(face, [_simplest(value) for value in row]) for row in echelon]


def _round(
    target: Vector,
    unknowns: list[tuple[int, int, int]],
    columns: Sequence[Vector],
    faces: list[list[dict[int, Any]]],
    grams: list[Any],
) -> list[Square] | None:
    """Round the free unknowns, solve exactly for the others, and complete the squares."""
    keys = list(dict.fromkeys([*target, *(key for column in columns for key in column)]))
    if not keys or not unknowns:
        return None if target else []
    scale = max(map(abs, target.values()), default=1)
    doubled = [1 if i == j else 2 for _, i, j in unknowns]
    rows = [
        [*(c.get(key, 0) * n for c, n in zip(columns, doubled, strict=True)), target.get(key, 0)]
        for key in keys
    ]
    echelon, rank = fmpq_mat(rows).rref()
    solved = {
        next(i for i, value in enumerate(row) if value): row for row in echelon.tolist()[:rank]
    }
    if len(unknowns) in solved:
        return None
    for most in (2, 12, 1000, 10**7):
        values = [scale * nearest_fraction(grams[b][i, j], most) for b, i, j in unknowns]
        for pivot, row in solved.items():
            free = (row[k] * values[k] for k in range(pivot + 1, len(values)) if row[k])
            values[pivot] = row[-1] - sum(free)
        entries = dict(zip(unknowns, values, strict=True))
        squares = [_squares(block, face, entries) for block, face in enumerate(faces)]
        if None not in squares:
            return [square for group in squares for square in group or ()]
    return None


def _squares(
    block: int, face: list[dict[int, Any]], entries: dict[tuple[int, int, int], Any]
) -> list[Square] | None:
    indices = range(len(face))
    gram = [[entries[block, min(i, j), max(i, j)] for j in indices] for i in indices]
    squares = []
    for k in indices:
        pivot, row = gram[k][k], list(gram[k])
        if pivot < 0 or (pivot == 0 and any(row)):
            return None
        if pivot:
            squares.append(Square(block, pivot, _mix(face, [value / pivot for value in row])))
            gram = [[gram[i][j] - row[i] * row[j] / pivot for j in indices] for i in indices]
    return squares
