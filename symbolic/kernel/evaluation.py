"""Evaluation in exact rationals, and in Arb's enclosures where a value is not rational.

None stands for "cannot tell": undefined, unknown, or a comparison of overlapping balls. Arb's
comparisons are False when undecided, so none of them is ever negated here.
"""

import operator as operators
from functools import reduce
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from .terms import PREDICATES, PRIMITIVE_FUNCTIONS, Term, fold, make, number

Value = Any  # fmpq, arb, fmpq_mat, arb_mat, bool or None
MOST_BITS = 200_000
MOST_SIZE = 200


def evaluate(term: Term, values: dict[Term, Value]) -> Value:
    """The value of a core term. `values` holds the variables, and gathers every subterm's value."""
    return fold(term, compute, values)


def compute(term: Term, values: list[Value]) -> Value:
    """The value of the top operator, from the values of its arguments."""
    operator = term.operator
    if operator in ("and", "or"):
        decisive = operator == "or"
        return decisive if decisive in values else None if None in values else not decisive
    if operator == "if":
        condition, then, otherwise = values
        if condition is None:
            known = then is not None and otherwise is not None
            return arb(then).union(arb(otherwise)) if known else None
        return then if condition else otherwise
    if any(value is None for value in values):
        return None
    if term.sort == "f":
        return _truth(operator, values)
    return _tidy(_matrix_value(term, values) if term.shape else _scalar_value(term, values))


def sign(value: Value) -> int | None:
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def _tidy(value: Value) -> Value:
    if isinstance(value, fmpq) and value.height_bits() > MOST_BITS:
        return arb(value)
    if isinstance(value, fmpq_mat):
        return None if sum(map(fmpq.height_bits, value.entries())) > 10 * MOST_BITS else value
    if isinstance(value, arb):
        if not value.is_finite():
            return None
        if value.is_exact():
            mantissa, exponent = value.man_exp()
            if abs(exponent) < MOST_BITS // 2:
                return mantissa * fmpq(2) ** int(exponent)
    return value


def _scalar_value(term: Term, values: list[Value]) -> Value:
    operator = term.operator
    if operator == "number":
        return term.data
    if operator in ("add", "multiply"):
        return reduce(operators.add if operator == "add" else operators.mul, values)
    if operator == "power":
        return _power(*values)
    if operator == "pi":
        return arb.pi()
    if operator == "floor" and isinstance(values[0], fmpq):
        return fmpq(values[0].floor())
    if operator in PRIMITIVE_FUNCTIONS:
        # Outside a function's domain Arb returns a ball that is not finite.
        return getattr(arb(values[0]), operator)()
    if operator == "trace":
        return sum((values[0][index, index] for index in range(values[0].nrows())), fmpq(0))
    if operator == "determinant":
        return values[0].det()
    return values[0][term.data] if operator == "entry" else None


def _power(base: Value, exponent: Value) -> Value:
    side = sign(base)
    if isinstance(exponent, fmpq):
        whole = exponent.q == 1
        if (exponent < 0 and not side) or (not whole and side not in (0, 1)):
            return None
        if isinstance(base, fmpq) and max(abs(exponent.p), exponent.q) < MOST_BITS:
            degree, power = int(exponent.q), int(exponent.p)
            root = base if whole else fmpq(base.p.root(degree), base.q.root(degree))
            small = root.height_bits() * max(abs(power), degree) < MOST_BITS
            if small and root**degree == base:
                return root**power
        if whole and side is None:  # Arb's own power is not finite on a ball around 0.
            if exponent == 0:
                return fmpq(1)
            bound = (abs(base).upper() ** exponent.p).upper()
            return bound.union(-bound if exponent.p % 2 else arb(0))
        if whole:
            return arb(base) ** exponent.p
    if side == 0 and exponent > 0:
        return fmpq(0)
    return arb(base) ** arb(exponent) if side == 1 else None


def identity(size: int) -> Value:
    return fmpq_mat([[int(row == column) for column in range(size)] for row in range(size)])


def _exact(values: list[Value]) -> bool:
    return all(isinstance(value, fmpq | fmpq_mat) for value in values)


def _enclosed(value: Value) -> Value:
    return arb_mat(value) if isinstance(value, fmpq_mat) else value


def _times(left: Value, right: Value) -> Value:
    if left is None:
        return None
    result = left * right
    return _tidy(result) if isinstance(result, fmpq_mat) else result


def _matrix_value(term: Term, values: list[Value]) -> Value:
    operator, exact = term.operator, _exact(values)
    if operator in ("zero", "identity"):
        if not exact or any(size.q != 1 or not 1 <= size <= MOST_SIZE for size in values):
            return None
        sizes = [int(size.p) for size in values]
        return fmpq_mat(*sizes) if operator == "zero" else identity(*sizes)
    if operator == "matrix":
        return (fmpq_mat if exact else arb_mat)(*term.data, values)
    if operator in ("add", "multiply"):
        operands = values if exact else [_enclosed(value) for value in values]
        return reduce(operators.add if operator == "add" else _times, operands)
    if operator == "transpose":
        return values[0].transpose()
    if operator == "power" and values[1] <= MOST_SIZE:
        one = identity(values[0].nrows())
        factors = [values[0]] * int(values[1].p)
        return reduce(_times, factors, one if exact else _enclosed(one))
    if operator in ("inverse", "pseudoinverse"):
        matrix = values[0]
        if matrix.nrows() == matrix.ncols() and sign(matrix.det()):
            return matrix.inv() if exact else matrix.inv(nonstop=True)
        return _pseudoinverse(matrix) if exact else None
    return None


def _pseudoinverse(matrix: Value) -> Value:
    """With R a basis of the rows of A and T = ARᵀ, A⁺ = Rᵀ(TᵀT)⁻¹Tᵀ."""
    echelon, rank = matrix.rref()
    if rank == 0:
        return matrix.transpose()
    basis = fmpq_mat(echelon.tolist()[:rank]).transpose()
    tall = matrix * basis
    return basis * (tall.transpose() * tall).inv() * tall.transpose()


def _truth(operator: str, values: list[Value]) -> bool | None:
    if operator == "not":
        return not values[0]
    if operator in PREDICATES:
        return _predicate(operator, values[0]) if _exact(values) else None
    if operator == "integer":
        if isinstance(values[0], fmpq):
            return bool(values[0].q == 1)
        return None if values[0].contains_integer() else False
    if operator in ("equal", "unequal"):
        left, right = values if _exact(values) else map(_enclosed, values)
        gaps = (left - right).entries() if hasattr(left, "entries") else [left - right]
        signs = [sign(gap) for gap in gaps]
        same = False if any(signs) else None if None in signs else True
        return None if same is None else same == (operator == "equal")
    if operator in ("greater", "greater_equal"):
        side = sign(values[0] - values[1])
        return None if side is None else side > 0 if operator == "greater" else side >= 0
    return None


def _predicate(name: str, matrix: Value) -> bool:
    if name in ("full_row_rank", "full_column_rank", "invertible"):
        return bool(matrix.rank() == (matrix.nrows() if "row" in name else matrix.ncols()))
    if name == "orthogonal":
        return bool(matrix.transpose() * matrix == identity(matrix.ncols()))
    if matrix != matrix.transpose():
        return False
    if name == "symmetric":
        return True
    # The roots of det(xI + A) are real, so none is positive just when no coefficient is negative.
    coefficients = (-matrix).charpoly().coeffs()
    definite = coefficients[0] > 0 or name == "positive_semidefinite"
    return bool(definite) and all(coefficient >= 0 for coefficient in coefficients)


def literal_term(value: Value) -> Term | None:
    """The term for an exact value."""
    if isinstance(value, fmpq_mat):
        return make("matrix", *map(number, value.entries()), data=(value.nrows(), value.ncols()))
    return number(value) if isinstance(value, fmpq) else None
