"""Ways to make an equation hold by changing one variable."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpq_poly

from ...kernel.errors import TooLarge
from ...kernel.evaluation import Value
from ...kernel.terms import HALF, PI, Term, fold, make, product, total, whole_number
from ...kernel.theories.elementary import exp, log, sin
from ..base.effort import Budget, Exhausted
from ..base.polynomials import Ring
from ..base.values import Values, cached_subterms, value_of

_LINEAR = ("table", "series", "element", "vec")

MOST_FACTORED = 256  # Factoring a higher degree takes seconds.
_SIMPLE_RATIONALS = sorted({fmpq(p, q) for p in range(-6, 7) for q in range(1, 5)})


class Formula(NamedTuple):
    """The variable is this term in the other variables."""

    variable: Term
    term: Term

    def solve(self, point: Values) -> Value:
        return value_of(self.term, dict(point))


class Root(NamedTuple):
    """The variable is a rational root of the polynomial with these coefficients."""

    variable: Term
    coefficients: tuple[Term, ...]

    def solve(self, point: Values) -> Value:
        scratch = dict(point)
        values = [value_of(term, scratch) for term in self.coefficients]
        if not all(isinstance(value, fmpq) for value in values):
            return None
        if not any(values):
            return point[self.variable]
        polynomial = fmpq_poly(values)
        if polynomial.degree() > MOST_FACTORED:
            roots = [root for root in _SIMPLE_RATIONALS if not polynomial(root)]
        else:
            roots = [root for root, _ in polynomial.roots()]
        return min(roots, key=lambda root: abs(root - point[self.variable]), default=None)


class Affine(NamedTuple):
    """These differences are affine in the variable. It keeps the entries that they leave free."""

    variable: Term
    differences: tuple[Term, ...]

    def _residual(self, point: Values, entries: list[Value]) -> list[Value] | None:
        scratch = {**point, self.variable: self._value(point, entries)}
        values = [value_of(difference, scratch) for difference in self.differences]
        if not all(isinstance(value, fmpq | fmpq_mat) for value in values):
            return None
        return [entry for value in values for entry in _entries(value)]

    def _value(self, point: Values, entries: list[Value]) -> Value:
        old = point[self.variable]
        return fmpq_mat(old.nrows(), old.ncols(), entries) if self.variable.shape else entries[0]

    def solve(self, point: Values) -> Value:
        if not isinstance(point[self.variable], fmpq | fmpq_mat):
            return None
        entries = _entries(point[self.variable])
        base = self._residual(point, entries)
        if base is None or not any(base):
            return base and point[self.variable]
        columns = []
        for index in range(len(entries)):
            moved = self._residual(point, [x + (i == index) for i, x in enumerate(entries)])
            if moved is None:
                return None
            columns.append([new - old for new, old in zip(moved, base, strict=True)])
        echelon, rank = fmpq_mat([*columns, base]).transpose().rref()
        for row in echelon.tolist()[:rank]:
            pivot = next(index for index, value in enumerate(row) if value)
            if pivot == len(entries):
                return None
            entries[pivot] -= row[-1]
        return self._value(point, entries)


Solver = Formula | Root | Affine


def _entries(value: Value) -> list[Value]:
    return list(value.entries()) if isinstance(value, fmpq_mat) else [value]


def is_affine(root: Term, variable: Term) -> bool:
    def degree(term: Term, parts: list[int]) -> int:
        if term is variable or not any(parts):
            return int(term is variable)
        if term.operator in ("add", "transpose", "trace", "entry", "matrix", *_LINEAR):
            return max(parts)
        return min(2, sum(parts)) if term.operator in ("multiply", "kronecker") else 2

    return fold(root, degree) == 1


def by_isolating(equation: Term, variable: Term) -> list[Solver]:
    """Those that need nothing multiplied out."""
    left, right = equation.arguments
    isolated = _isolated(left, right, variable) + _isolated(right, left, variable)
    return [Formula(variable, term) for term in isolated]


def solvers(equation: Term, variable: Term) -> list[Solver]:
    left, right = equation.arguments
    if found := by_isolating(equation, variable):
        return found
    if not variable.shape and not left.shape and (found := _polynomial(left - right, variable)):
        return found
    return [Affine(variable, (left - right,))] if is_affine(left - right, variable) else []


def _isolated(side: Term, target: Term, variable: Term) -> list[Term]:
    """Undo the operators above the one place where the variable stands."""
    if variable in cached_subterms(target):
        return []
    targets = [target]
    while side is not variable and len(targets) <= 4:
        inner = [part for part in side.arguments if variable in cached_subterms(part)]
        if len(inner) != 1:
            return []
        targets = [new for old in targets for new in _undone(side, inner[0], old)]
        side = inner[0]
    return targets if side is variable else []


def _undone(term: Term, inner: Term, target: Term) -> list[Term]:
    operator, others = term.operator, [part for part in term.arguments if part is not inner]
    if operator == "add":
        return [target - total(others)]
    if operator == "multiply" and not any(other.shape for other in others):
        return [product(others) ** -1 * target]
    if operator == "transpose":
        return [target.T]
    if term.shape or inner.shape:
        return []
    if operator == "power" and inner is term.arguments[1]:
        return [log(target) / log(others[0])]
    if operator == "power":
        count, root = whole_number(others[0]), target ** others[0] ** -1
        if count is None or abs(count) == 1:
            return [root]
        return [root, -root] if count % 2 == 0 else [root, -((-target) ** others[0] ** -1)]
    angle = make("asin", target)
    return {
        **{"exp": [log(target)], "log": [exp(target)], "asin": [sin(target)]},
        **{"sin": [angle, PI - angle], "cos": [HALF * PI - angle, angle - HALF * PI]},
        "tanh": [HALF * log((1 + target) / (1 - target))],
        "atan": [sin(target) / make("cos", target)],
    }.get(operator, [])


def _polynomial(difference: Term, variable: Term) -> list[Solver]:
    ring = Ring(Budget(1_000))
    try:
        polynomial, own = ring.of(difference), ring.atom(variable)
        nested = any(variable in ring.inside(atom) for atom in polynomial.degrees if atom != own)
        if nested or own not in polynomial.degrees:
            return []
        powers = range(polynomial.degrees[own] + 1)
        terms = tuple(ring.term(polynomial.coefficient(own, power)) for power in powers)
    except (TooLarge, Exhausted):
        return []
    if len(terms) == 2:
        return [Formula(variable, -terms[0] / terms[1])]
    found: list[Solver] = [Root(variable, terms)]
    if len(terms) == 3:
        c, b, a = terms
        root = (b * b - 4 * a * c) ** HALF
        found += [Formula(variable, (side * root - b) / (2 * a)) for side in (1, -1)]
    return found
