"""Single maps: a random member of a class, or the user's own and its class."""

from random import Random
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mat

from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate, identity
from ...kernel.meaning import meaning
from ...kernel.terms import all_of, make
from ...prover.points import random_values
from ...prover.prove import prove
from ...statements.errors import StatementError
from ...statements.from_sympy import Reader
from ...statements.vocabulary import equal
from ..reparameterization import Reparameterization
from .map_classes import BY_NAME, MapClass


def class_of(psi: Reparameterization) -> MapClass | None:
    """The narrowest class that the map is proved to be in.

    SymPy's Jacobian is only a guess at it, since it overlooks jumps and holes.
    """
    if not psi.is_submersion():
        return None
    jacobian, values = sympy.Matrix(psi.jacobian), sympy.Matrix([*psi.mapping.values()])
    if not jacobian.is_square:
        return BY_NAME["submersion"]
    linear = jacobian * sympy.Matrix(psi.parameters)
    offset = (values - linear).expand()
    if sympy.Tuple(jacobian, offset).has(*psi.parameters) or not prove(
        equal(values, linear + offset)
    ):
        return BY_NAME["diffeomorphism"]
    if not all(entry.is_Rational for entry in jacobian):
        return BY_NAME["affine"]
    fixed = all(entry == 0 for entry in offset)
    unit = sympy.eye(jacobian.rows)
    orthogonal = jacobian.T * jacobian == unit
    tests = {
        "translation": jacobian == unit,
        "permutation": fixed and orthogonal and min(jacobian) >= 0,
        "orthogonal": fixed and orthogonal,
        "scaling": fixed and jacobian.is_diagonal() and min(jacobian.diagonal()) > 0,
        "linear": fixed and jacobian.det() != 0,
        "affine": jacobian.det() != 0,
    }
    return next((BY_NAME[name] for name, holds in tests.items() if holds), None)


def small(random: Random, rows: int, columns: int) -> Any:
    pool = random.choice(((0, 1), (0, 1, 1, -1), (1, 2, -1, 0, 3)))
    return fmpq_mat(rows, columns, [random.choice(pool) for _ in range(rows * columns)])


def small_symmetric(random: Random, size: int) -> Any:
    square = small(random, size, size)
    return square + square.transpose()


class Quadratic(NamedTuple):
    """ψ(θ) = offset + linear·θ + ½ (θᵀQₖθ)ₖ."""

    offset: Any
    linear: Any
    bends: list[Any]

    def at(self, theta: Any) -> tuple[Any, Any, list[Any]] | None:
        """The value, the Jacobian and each component's Hessian."""
        slopes = fmpq_mat([(bend * theta).entries() for bend in self.bends])
        value = self.offset + self.linear * theta + slopes * theta / 2
        return value, self.linear + slopes, self.bends

    def reparameterization(self) -> Reparameterization:
        theta = sympy.Matrix(sympy.symbols(f"u1:{self.linear.ncols() + 1}", real=True))
        target = sympy.symbols(f"w1:{self.linear.nrows() + 1}", real=True)
        plain = to_sympy(self.offset) + to_sympy(self.linear) * theta
        bent = [sympy.expand(theta.dot(to_sympy(bend) * theta) / 2) for bend in self.bends]
        mapping = {symbol: a + b for symbol, a, b in zip(target, plain, bent, strict=True)}
        return Reparameterization(mapping, parameters=list(theta), target=list(target))


class Given(NamedTuple):
    """A user's map, at the points where it is smooth and its derivatives are rational."""

    psi: Reparameterization

    def at(self, theta: Any) -> tuple[Any, Any, list[Any]] | None:
        parameters, values = list(self.psi.parameters), list(self.psi.mapping.values())
        point = dict(zip(parameters, to_sympy(theta), strict=True))
        if not all(sympy.check_assumptions(value, symbol) for symbol, value in point.items()):
            return None
        if not self._is_smooth_at(theta):
            return None
        hessians = [sympy.hessian(value, parameters) for value in values]
        found = [
            each.xreplace(point) for each in (sympy.Matrix(values), self.psi.jacobian, *hessians)
        ]
        if not all(entry.is_Rational for each in found for entry in each):
            return None
        value, jacobian, *bends = (
            fmpq_mat(*each.shape, [fmpq(int(x.p), int(x.q)) for x in each]) for each in found
        )
        return value, jacobian, bends

    def _is_smooth_at(self, theta: Any) -> bool:
        read = Reader().read
        try:
            names, values = [*map(read, self.psi.parameters)], map(read, self.psi.mapping.values())
            slopes = [make("derivative", value, name) for value in values for name in names]
            smooth = all_of(meaning(slope).defined for slope in slopes)
        except (StatementError, Rejected):
            return False
        return evaluate(smooth, dict(zip(names, theta.entries(), strict=True))) is True

    def reparameterization(self) -> Reparameterization:
        return self.psi


def to_sympy(matrix: Any) -> Any:
    cells = [sympy.Rational(int(entry.p), int(entry.q)) for entry in matrix.entries()]
    return sympy.Matrix(matrix.nrows(), matrix.ncols(), cells)


def member(random: Random, kind: MapClass, size: int) -> Any:
    """The Jacobian of a map of the class, and seldom the identity if there is another."""
    drawn = (_any_member(random, kind, size) for _ in range(4))
    return next((each for each in drawn if each != identity(size)), identity(size))


def _any_member(random: Random, kind: MapClass, size: int) -> Any:
    indices = range(size)
    if kind.name == "permutation":
        return fmpq_mat([[int(j == i) for j in indices] for i in random.sample(indices, size)])
    if kind.name == "scaling":
        return fmpq_mat([[random.choice((1, 2, 3)) * (i == j) for j in indices] for i in indices])
    if kind.name == "orthogonal":
        if size == 1 or random.random() < 0.3:
            return random_values.matrix(random, size, size, ["orthogonal"])
        rotation, (i, j) = identity(size), random.sample(indices, 2)
        rotation[i, i] = rotation[j, j] = fmpq(3, 5)
        rotation[i, j], rotation[j, i] = fmpq(4, 5), fmpq(-4, 5)
        return rotation
    drawn = (small(random, size, size) for _ in range(10 if kind.predicate else 0))
    return next((each for each in drawn if each.rank() == size), identity(size))


def draw(random: Random, kind: MapClass, rows: int, columns: int) -> Quadratic:
    """A member of the class, if its Jacobian turns out to have full rank."""
    linear = member(random, kind, rows) if rows == columns else small(random, rows, columns)
    offset = small(random, rows, 1) * int(not kind.fixes_origin)
    bent = not kind.is_affine and random.random() < 0.6
    return Quadratic(
        offset, linear, [small_symmetric(random, columns) * int(bent) for _ in range(rows)]
    )
