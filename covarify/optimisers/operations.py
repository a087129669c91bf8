"""What traced code does to scalars and matrices, as terms. Both tracers write these.

Matrix operands have one shape, and a scalar stands for each entry. What is linear stays matrix
algebra. A function of one matrix's entries is a `map`, and one of several is a `tabulate`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

from ..symbolic.kernel.logic import negate
from ..symbolic.kernel.scopes import delta
from ..symbolic.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Shape,
    Term,
    fold,
    make,
    rebuild,
    variable,
)
from . import scalars
from .errors import Unreadable
from .scalars import MINUS_ONE, TWO, is_partial

ENTRY, ROW, COLUMN = variable("ξ′"), variable("i′"), variable("j′")


def filled(value: Term, rows: Term, columns: Term) -> Term:
    return scaled(value, make("ones", rows, columns))


def _split(matrix: Term) -> tuple[Term, Term]:
    """A scalar, and the matrix that it multiplies."""
    if matrix.operator == "multiply" and not matrix.arguments[0].shape:
        return matrix.arguments[0], matrix.arguments[1]
    return ONE, matrix


def scaled(factor: Term, matrix: Term) -> Term:
    own, matrix = _split(matrix)
    factor = scalars.multiply(factor, own)
    if (factor is ZERO and not is_partial(matrix)) or (
        matrix.operator == "zero" and not is_partial(factor)
    ):
        return make("zero", matrix.rows, matrix.columns)
    return matrix if factor is ONE else factor * matrix


def add(left: Term, right: Term) -> Term:
    if not left.shape or not right.shape:
        if ZERO in (left, right):
            return right if left is ZERO else left
        return entrywise(scalars.add, left, right)
    if "zero" in (left.operator, right.operator):
        return right if left.operator == "zero" else left
    return left + right


def subtract(left: Term, right: Term) -> Term:
    return add(left, multiply(MINUS_ONE, right))


def multiply(left: Term, right: Term) -> Term:
    """Entry by entry."""
    if left is right:
        return power(left, TWO)
    if not left.shape:
        return scaled(left, right) if right.shape else scalars.multiply(left, right)
    if not right.shape:
        return scaled(right, left)
    (first, left), (second, right) = _split(left), _split(right)
    if "ones" in (left.operator, right.operator):
        product = right if left.operator == "ones" else left
    else:
        product = power(left, TWO) if left is right else make("hadamard", left, right)
    return scaled(scalars.multiply(first, second), product)


def divide(left: Term, right: Term) -> Term:
    return multiply(left, power(right, MINUS_ONE))


def floor_divide(left: Term, right: Term) -> Term:
    return function("floor", divide(left, right))


def remainder(left: Term, right: Term) -> Term:
    """As Python's %."""
    return subtract(left, multiply(right, floor_divide(left, right)))


def power(base: Term, exponent: Term) -> Term:
    return base if exponent is ONE else entrywise(scalars.power, base, exponent)


def function(name: str, *operands: Term) -> Term:
    """One of the kernel's functions of scalars, such as "exp", "sign" or "max"."""
    return entrywise(partial(scalars.function, name), *operands)


def compare(relation: str, left: Term, right: Term) -> Term:
    return entrywise(partial(scalars.compare, relation), left, right)


def transpose(matrix: Term) -> Term:
    factor, matrix = _split(matrix)
    if matrix.operator in ("ones", "zero"):
        return scaled(factor, make(matrix.operator, matrix.columns, matrix.rows))
    return scaled(factor, matrix.arguments[0] if matrix.operator == "transpose" else matrix.T)


def matrix_product(left: Term, right: Term) -> Term:
    (first, left), (second, right) = _split(left), _split(right)
    return scaled(scalars.multiply(first, second), left * right)


def total(matrix: Term) -> Term:
    """The sum of all entries. A sum of products is an inner product, which rotations keep."""
    factor, matrix = _split(matrix)
    sides = make("ones", matrix.rows, matrix.columns), matrix
    if matrix.operator == "hadamard":
        sides = matrix.arguments[0], matrix.arguments[1]
    elif matrix.operator == "map":
        body, _, operand = matrix.arguments
        if body.operator == "power" and body.arguments[1] is TWO:
            sides = (_mapped(body.arguments[0], operand),) * 2
    return scalars.multiply(factor, make("dot", *sides))


def largest(column: Term) -> Term:
    """The spectral norm of a diagonal matrix is its largest entry, if none is negative."""
    if column.columns is not ONE:
        raise Unreadable("the largest entry is read only of a column, not of a matrix")
    is_signless = column.operator == "map" and column.arguments[0].operator == "abs"
    shift = ZERO if is_signless else make("norm", column)
    return subtract(make("spectral_norm", make("diagonal_matrix", add(column, shift))), shift)


def entrywise(body: Callable[..., Term], *operands: Term) -> Term:
    """`body` takes a scalar term for the entry of each operand."""
    shape = next((each.shape for each in operands if each.shape), None)
    if shape is None:
        return body(*operands)
    return _tabulated(body(*(_entry(each, *_place(shape)) for each in operands)), shape)


def where(condition: Term, then: Term, otherwise: Term) -> Term:
    """The condition is a truth value. The branch that it drops need not be defined."""
    shape = condition.shape or then.shape or otherwise.shape
    if condition.shape:
        assert shape
        formula = scalars.holds(_entry(condition, *_place(shape)))
        branches = [_entry(each, *_place(shape), opens=True) for each in (then, otherwise)]
        return _tabulated(scalars.choice(formula, *branches), shape)
    formula = scalars.holds(condition)
    if formula in (TRUE, FALSE):
        taken = then if formula is TRUE else otherwise
        return filled(taken, *shape) if shape and not taken.shape else taken
    then, otherwise = _assuming(formula, then), _assuming(negate(formula), otherwise)
    choose = partial(scalars.choice, formula)
    if shape is None:
        return choose(then, otherwise)
    (first, one), (second, other) = (
        _split(each) if each.shape else (each, make("ones", *shape)) for each in (then, otherwise)
    )
    if one is other:
        return scaled(choose(first, second), one)
    if is_partial(one) or is_partial(other):
        return entrywise(choose, then, otherwise)
    return add(scaled(choose(first, ZERO), one), scaled(choose(ZERO, second), other))


def _place(shape: Shape) -> tuple[Term, Term]:
    return ZERO if shape[0] is ONE else ROW, ZERO if shape[1] is ONE else COLUMN


def _scalar_parts(term: Term) -> Sequence[Term]:
    """For `fold`. A matrix is closed, so the variables of an entry are not free in it."""
    return () if term.shape else term.arguments


def _at(body: Term, values: Mapping[Term, Term]) -> Term:
    def visit(term: Term, parts: list[Term]) -> Term:
        return rebuild(term, parts) if parts else term

    return fold(body, visit, dict(values), _scalar_parts)


def _parts_of(body: Term) -> list[Term]:
    seen: dict[Term, None] = {}
    fold(body, lambda *_: None, seen, _scalar_parts)
    return list(seen)


def _entry(term: Term, row: Term, column: Term, opens: bool = False) -> Term:
    """With `opens`, what may be undefined is written for this entry alone, where it can be."""
    if not term.shape:
        return term
    name, parts = term.operator, term.arguments
    inner = partial(_entry, row=row, column=column, opens=opens)
    if name in ("zero", "ones"):
        return ZERO if name == "zero" else ONE
    if name == "multiply" and not parts[0].shape:
        return scalars.multiply(parts[0], inner(parts[1]))
    if name == "map":
        return _at(parts[0], {ENTRY: inner(parts[2])})
    opens = (opens and is_partial(term)) or _is_of_indices(term)
    if name == "tabulate" and (opens or scalars.is_indicator(parts[0])):
        return _at(parts[0], {ROW: row, COLUMN: column})
    if opens and name in ("add", "hadamard"):
        return reduce(scalars.add if name == "add" else scalars.multiply, map(inner, parts))
    if opens and name == "transpose":
        return _entry(parts[0], column, row, opens)
    if opens and name == "multiply" and parts[0].columns is ONE:
        sides = _entry(parts[0], row, ZERO, opens), _entry(parts[1], ZERO, column, opens)
        return scalars.multiply(*sides)
    return make("element", term, row, column)


def _is_of_indices(matrix: Term) -> bool:
    """Whether each entry is its own row, or each its own column."""
    while matrix.operator in ("transpose", "multiply"):
        matrix, *others = [x for x in matrix.arguments if x.operator != "ones"] or [ZERO]
        if others:
            return False
    return matrix.operator == "tabulate" and matrix.arguments[0] is ROW


def _tabulated(body: Term, shape: Shape) -> Term:
    if {ROW, COLUMN}.isdisjoint(parts := _parts_of(body)):
        return filled(body, *shape)
    if shape[0] is shape[1] and body in (delta(ROW, COLUMN), delta(COLUMN, ROW)):
        return make("identity", shape[0])
    for element in (part for part in parts if part.operator == "element"):
        matrix, *place = element.arguments
        if matrix.shape == shape and tuple(place) == _place(shape):
            if {ROW, COLUMN}.isdisjoint(_parts_of(in_one := _at(body, {element: ENTRY}))):
                return _mapped(in_one, matrix)
            break
    return make("tabulate", body, ROW, COLUMN, *shape)


def _mapped(body: Term, matrix: Term) -> Term:
    factors = body.arguments if body.operator == "multiply" else (body,)
    fixed = [factor for factor in factors if ENTRY not in _parts_of(factor)]
    if [factor for factor in factors if factor not in fixed] == [ENTRY]:
        return scaled(reduce(scalars.multiply, fixed, ONE), matrix)
    return make("map", body, ENTRY, matrix)


def _assuming(formula: Term, root: Term) -> Term:
    """The term without its choices on this formula. Code repeats them to keep NaN from slopes."""
    branch = {formula: 1, negate(formula): 2}

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "if" and term.arguments[0] in branch:
            return parts[branch[term.arguments[0]]]
        if tuple(parts) == term.arguments:
            return term
        if term.shape and term.operator == "add":
            return reduce(add, parts)
        if term.shape and term.operator == "multiply":
            return matrix_product(*parts) if parts[0].shape else scaled(*parts)
        if term.shape and term.operator in ("map", "tabulate"):
            entry = _entry(rebuild(term, parts), *_place(term.shape))
            return _tabulated(parts[0] if term.operator == "tabulate" else entry, term.shape)
        return rebuild(term, parts)

    return fold(root, visit)
