"""Evaluation in exact rationals, and in Arb's enclosures where a value is not rational.

None stands for "cannot tell": undefined, unknown, or a comparison of overlapping balls. Arb's
comparisons are False when undecided, so none of them is ever negated here.
"""

import operator as operators
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from .operators import primitive
from .terms import BOUND, FUNCTIONS, SCOPES, VARIABLES, WRITTEN_OUT, Term, fold, make, number

Value = Any  # fmpq, arb, fmpq_mat, arb_mat, bool or None
MOST_BITS = 200_000
MOST_SIZE = 200
MOST_UNROLLED = 20_000
Indices = tuple[fmpq, ...]


def evaluate(term: Term, values: dict[Term, Value]) -> Value:
    """The value of a core term. `values` holds the variables, and gathers every subterm's value."""
    return _evaluate(term, values, (), iter(range(MOST_UNROLLED, -1, -1)))


def _evaluate(root: Term, values: dict[Term, Value], bound: Indices, fuel: Iterator[int]) -> Value:
    """`bound` has the values of the bound variables, the innermost first."""

    def children(term: Term) -> Sequence[Term]:
        if term.operator == "always" or (root.loose and not term.loose):
            return ()
        return term.arguments[1:] if term.operator in SCOPES else term.arguments

    def visit(term: Term, parts: list[Value]) -> Value:
        if root.loose and not term.loose:
            return values[term] if term in values else _evaluate(term, values, (), fuel)
        if term.operator in BOUND:
            return bound[term.data] if term.data < len(bound) and not term.shape else None
        if term.operator not in SCOPES:
            return compute(term, parts)

        def at(*indices: int) -> Value:
            inner = (*map(fmpq, reversed(indices)), *bound)
            return _evaluate(term.arguments[0], values, inner, fuel) if next(fuel, 0) else None

        return _unrolled(term, parts, at, lambda size: _evaluate(size, values, (), fuel))

    return fold(root, visit, {} if root.loose else values, children)


def _unrolled(
    binder: Term, ends: list[Value], at: Callable[..., Value], size: Callable[[Term], Value]
) -> Value:
    if binder.operator == "always" or not is_exact(*ends):
        return None
    if binder.operator == "table":
        if (empty := of_size(fmpq_mat, *ends)) is None:
            return None
        cells = [at(i, j) for i in range(empty.nrows()) for j in range(empty.ncols())]
        if any(cell is None for cell in cells):
            return None
        return tidy((fmpq_mat if is_exact(*cells) else arb_mat)(*map(int, ends), cells))
    if ends[1] - ends[0] > MOST_UNROLLED:
        return None
    parts = [at(index) for index in range(int(ends[0].ceil()), int(ends[1].floor()) + 1)]
    if binder.operator == "each":
        return False if False in parts else None if None in parts else True
    if any(part is None for part in parts):
        return None
    if binder.operator == "range_product":
        return reduce(lambda x, y: None if x is None else tidy(x * y), parts, fmpq(1))
    empty = of_size(fmpq_mat, *map(size, binder.shape)) if binder.shape else fmpq(0)
    return None if empty is None else tidy(reduce(operators.add, alike([*parts, empty])))


def of_size(build: Callable[..., Value], *sizes: Value) -> Value:
    fits = is_exact(*sizes) and all(size.q == 1 and 1 <= size <= MOST_SIZE for size in sizes)
    return build(*(int(size.p) for size in sizes)) if fits else None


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
    if operator not in WRITTEN_OUT:
        return tidy(primitive(operator).value(*values))
    return _truth(operator, values) if term.sort == "f" else tidy(_arithmetic(term, values))


def sign(value: Value) -> int | None:
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def tidy(value: Value) -> Value:
    """Exact where a ball is a point, a ball where exact is too long, and None if not finite."""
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


def _arithmetic(term: Term, values: list[Value]) -> Value:
    operator = term.operator
    if operator == "number":
        return term.data
    if operator == "pi":
        return arb.pi()
    if operator in ("add", "multiply"):
        multiply = times if term.shape else operators.mul
        return reduce(operators.add if operator == "add" else multiply, alike(values))
    if operator == "matrix":
        return (fmpq_mat if is_exact(*values) else arb_mat)(*term.data, values)
    if operator == "entry":
        return values[0][term.data]
    if operator in (*VARIABLES, *FUNCTIONS, "unknown"):
        return None
    raise TypeError(f"{operator} is notation, and must be unfolded first")


def _truth(operator: str, values: list[Value]) -> bool | None:
    if operator == "not":
        return not values[0]
    left, right = alike(values)
    if operator in ("equal", "unequal"):
        gaps = (left - right).entries() if hasattr(left, "entries") else [left - right]
        signs = [sign(gap) for gap in gaps]
        same = False if any(signs) else None if None in signs else True
        return None if same is None else same == (operator == "equal")
    side = sign(left - right)
    return None if side is None else {"greater": side > 0, "greater_equal": side >= 0}[operator]


def identity(size: int) -> Value:
    return fmpq_mat([[int(row == column) for column in range(size)] for row in range(size)])


def is_exact(*values: Value) -> bool:
    return all(isinstance(value, fmpq | fmpq_mat) for value in values)


def alike(values: list[Value]) -> list[Value]:
    """FLINT cannot mix exact matrices with balls."""
    exact = is_exact(*values)
    return [arb_mat(x) if isinstance(x, fmpq_mat) and not exact else x for x in values]


def times(left: Value, right: Value) -> Value:
    if left is None:
        return None
    result = left * right
    return tidy(result) if isinstance(result, fmpq_mat) else result


def literal_term(value: Value) -> Term | None:
    """The term for an exact value."""
    if isinstance(value, fmpq_mat):
        return make("matrix", *map(number, value.entries()), data=(value.nrows(), value.ncols()))
    return number(value) if isinstance(value, fmpq) else None
