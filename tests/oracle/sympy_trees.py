"""An evaluator of SymPy trees in rationals and Arb balls. It shares no code with the prover.

A point maps symbols to SymPy numbers or matrices, and functions to one-argument Lambdas.
"""

import math
import operator
from enum import Enum
from functools import reduce
from itertools import combinations

import sympy as sp
from flint import arb, ctx, fmpq, fmpq_mat
from sympy.core.function import AppliedUndef

Truth = Enum("Truth", "TRUE FALSE UNDEFINED TIE UNKNOWN")  # TIE: Arb cannot part the two sides.
SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


class NoValue(Exception):
    """Its argument is Truth.UNDEFINED or Truth.UNKNOWN."""


def truth(formula, point):
    with ctx.workprec(1500):
        return _truth(formula, point)


def _truth(formula, point):
    if formula in (sp.true, sp.false):
        return _known(formula)
    if isinstance(formula, sp.Implies):
        return _either([_negated(_truth(formula.args[0], point)), _truth(formula.args[1], point)])
    if isinstance(formula, sp.Or):
        return _either([_truth(part, point) for part in formula.args])
    if isinstance(formula, sp.And):
        return _negated(_either([_negated(_truth(part, point)) for part in formula.args]))
    if isinstance(formula, sp.Not):
        return _negated(_truth(formula.args[0], point))
    try:
        values = [value(part, point) for part in formula.args]
    except NoValue as reason:
        return reason.args[0]
    if not formula.is_Relational:
        return _known(PREDICATES[type(formula).__name__](*values))
    left, right = values
    if isinstance(left, fmpq_mat):
        return _known((left == right) == (formula.rel_op == "=="))
    try:
        return _known(sign(left - right) in SIGNS[formula.rel_op])
    except NoValue:
        return Truth.TIE if abs(left - right) < arb(2) ** -200 else Truth.UNKNOWN


def _known(holds):
    return Truth.TRUE if holds else Truth.FALSE


def _negated(answer):
    return {Truth.TRUE: Truth.FALSE, Truth.FALSE: Truth.TRUE}.get(answer, answer)


def _either(answers):
    order = [Truth.TRUE, Truth.UNKNOWN, Truth.TIE, Truth.UNDEFINED, Truth.FALSE]
    return min(answers, key=order.index)


def require(condition):
    if not condition:
        raise NoValue(Truth.UNDEFINED)


def sign(number):
    for result, holds in [(1, number > 0), (-1, number < 0), (0, number == 0)]:
        if holds:
            return result
    raise NoValue(Truth.UNKNOWN)


def value(node, point):
    result = _value(node, point)
    if isinstance(result, arb) and not result.is_finite():
        raise NoValue(Truth.UNKNOWN)
    if isinstance(result, arb) and result.is_exact() and abs(result) < 99 and result.is_integer():
        return fmpq(result.unique_fmpz())
    return result


def _value(node, point):
    if isinstance(node, sp.Symbol | sp.MatrixSymbol):
        bound = point[node]
        return value(bound, {}) if isinstance(bound, sp.Basic | sp.MatrixBase) else bound
    if isinstance(node, sp.MatrixBase):
        return fmpq_mat(*node.shape, [value(entry, point) for entry in node])
    if node.is_Rational:
        return fmpq(node.p, node.q)
    if isinstance(node, AppliedUndef):
        return _applied(node, 0, point)
    if isinstance(node, sp.Derivative):
        if isinstance(node.expr, AppliedUndef) and set(node.variables) == set(node.expr.args):
            return _applied(node.expr, len(node.variables), point)
        value(node.expr, point)
        return value(node.expr.doit().diff(*node.variables), point)
    if isinstance(node, sp.Subs):
        bound = {old: value(new, point) for old, new in zip(*node.args[1:], strict=True)}
        return value(node.expr, {**point, **bound})
    if isinstance(node, sp.Piecewise):
        for piece, condition in node.args:
            answer = _truth(condition, point)
            if answer is Truth.TRUE:
                return value(piece, point)
            if answer is not Truth.FALSE:
                raise NoValue(Truth.UNKNOWN if answer is Truth.TIE else answer)
        raise NoValue(Truth.UNDEFINED)
    values, name = [value(part, point) for part in node.args], type(node).__name__
    if name in OPERATIONS:
        return OPERATIONS[name](*values)
    if name in DOMAINS:
        require(DOMAINS[name](*values))
    return getattr(arb(*values), name)()


def _applied(application, order, point):
    function = point[application.func]
    (slot,), body = function.variables, function.expr
    return value(body.diff(slot, order), {slot: value(application.args[0], point)})


def identity(size):
    return fmpq_mat([[int(row == column) for row in range(size)] for column in range(size)])


def power(base, exponent):
    if isinstance(exponent, fmpq) and exponent.q == 1 and abs(exponent) < 500:
        is_matrix = isinstance(base, fmpq_mat)
        if exponent < 0:
            require(sign(base.det() if is_matrix else base))
            base = base.inv() if is_matrix else 1 / base
        one = identity(base.nrows()) if is_matrix else fmpq(1)
        return math.prod([base] * abs(int(exponent.p)), start=one)
    if sign(base) == 0:
        require(sign(exponent) >= 0)
        return fmpq(sign(exponent) == 0)
    if sign(base) < 0:
        require(arb(exponent).contains_integer())
        raise NoValue(Truth.UNKNOWN)
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q < 99:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base and abs(exponent.p) < 500:
            return root ** int(exponent.p)
    return arb(base) ** arb(exponent)


def pseudoinverse(matrix):
    """Decell's formula: Cayley–Hamilton for AAᵀ, with the zero eigenvalues divided out."""
    gram = matrix * matrix.transpose()
    lowest, *rest = gram.charpoly().coeffs()[gram.nrows() - gram.rank() :]
    terms = (power(gram, fmpq(degree)) * factor for degree, factor in enumerate(rest))
    return matrix.transpose() * sum(terms, gram * 0) * (-1 / lowest)


def principal_minors(matrix):
    for size in range(1, matrix.nrows() + 1):
        for kept in combinations(range(matrix.nrows()), size):
            yield fmpq_mat([[matrix[row, column] for row in kept] for column in kept]).det()


def extreme(pick, *numbers):
    if all(isinstance(number, fmpq) for number in numbers):
        return pick(numbers)
    return reduce(getattr(arb, pick.__name__), map(arb, numbers))


DOMAINS = {
    "log": lambda x: sign(x) > 0,
    "asin": lambda x: sign(abs(x) - 1) <= 0,
    "acos": lambda x: sign(abs(x) - 1) <= 0,
    "atanh": lambda x: sign(abs(x) - 1) < 0,
    "cot": lambda x: sign(arb(x).sin()) != 0,
}
OPERATIONS = {
    **dict.fromkeys(["Add", "MatAdd"], lambda *terms: reduce(operator.add, terms)),
    **dict.fromkeys(["Mul", "MatMul"], lambda *factors: reduce(operator.mul, factors)),
    **dict.fromkeys(["Pow", "MatPow"], power),
    **dict.fromkeys(["inv", "Inverse"], lambda matrix, *_: power(matrix, fmpq(-1))),
    "Pi": arb.pi,
    "Exp1": arb.const_e,
    "Abs": abs,
    "sign": lambda x: fmpq(sign(x)),
    "Max": lambda *numbers: extreme(max, *numbers),
    "Min": lambda *numbers: extreme(min, *numbers),
    "pinv": pseudoinverse,
    "Transpose": fmpq_mat.transpose,
    "Determinant": fmpq_mat.det,
    "Trace": lambda a: sum(a[index, index] for index in range(a.nrows())),
    "Identity": lambda size: identity(int(size)),
    "ZeroMatrix": lambda rows, columns: fmpq_mat(int(rows), int(columns)),
}
PREDICATES = {
    "full_row_rank": lambda a: a.rank() == a.nrows(),
    "full_column_rank": lambda a: a.rank() == a.ncols(),
    "invertible": lambda a: a.det() != 0,
    "symmetric": lambda a: a == a.transpose(),
    "orthogonal": lambda a: a * a.transpose() == identity(a.nrows()),
    "positive_definite": lambda a: a == a.transpose() and min(principal_minors(a)) > 0,
    "positive_semidefinite": lambda a: a == a.transpose() and min(principal_minors(a)) >= 0,
}
