"""What holds of a matrix of a literal size, through its entries."""

from itertools import combinations

from ..axioms import Law, axiom, require
from ..entries import entries, minor
from ..terms import Term, at_least, equal, make, total, unequal
from .definiteness import semidefinite
from .determinants import det
from .inverses import pinv


@axiom("s")
def written_out(value: Term) -> Law:
    """At a literal size, an entry, a trace or a determinant is its formula in the entries."""
    require(value.operator in ("entry", "trace", "determinant"))
    grid = entries(value.arguments[0])
    indices = range(len(grid))
    if value.operator == "entry":
        return Law([], equal(value, grid[value.data[0]][value.data[1]]))
    if value.operator == "trace":
        return Law([], equal(value, total(grid[i][i] for i in indices)))
    return Law([], equal(value, minor(grid, indices, indices)))


@axiom("mm", converse=True)
def entrywise(a: Term, b: Term) -> Law:
    """At a literal size, A = B exactly when their entries are equal."""
    premise = equal(a, b)
    rows = zip(entries(a), entries(b), strict=True)
    return Law([premise], make("and", *(pair for row in rows for pair in map(equal, *row))))


@axiom("m")
def adjugate(a: Term) -> Law:
    """At a literal size, if det A ≠ 0, then A⁻¹ is the adjugate over the determinant."""
    grid = entries(a)
    others = [[k for k in range(len(grid)) if k != index] for index in range(len(grid))]
    cofactors = [
        (-1) ** (i + j) * minor(grid, rows, columns) / det(a)
        for i, columns in enumerate(others)
        for j, rows in enumerate(others)
    ]
    inverse = make("matrix", *cofactors, data=(len(grid), len(grid)))
    return Law([unequal(det(a), 0)], equal(pinv(a), inverse))


@axiom("m", converse=True)
def principal_minors(a: Term) -> Law:
    """At a literal size, A is semidefinite exactly when A = Aᵀ and each principal minor is ≥ 0."""
    grid = entries(a)
    subsets = (part for n in range(len(grid)) for part in combinations(range(len(grid)), n + 1))
    minors = [at_least(minor(grid, part, part), 0) for part in subsets]
    return Law([semidefinite(a)], make("and", equal(a.T, a), *minors))
