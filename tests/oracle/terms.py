"""An evaluator of the kernel's terms that shares no code with the kernel.

Derivatives are difference quotients.
"""

import operator
from functools import reduce

import sympy
from sympy import Matrix, Rational, S

from .operators import DIGITS, REFERENCES, Undefined, compare, pseudoinverse, same

STEP = Rational(1, 10**25)
WRITTEN_OUT = {
    "number": lambda data: Rational(int(data.p), int(data.q)),
    "pi": lambda _: sympy.pi.evalf(DIGITS),
    "add": lambda _, *values: reduce(operator.add, values),
    "multiply": lambda _, *values: reduce(operator.mul, values),
    "matrix": lambda shape, *values: Matrix(*shape, values),
    "entry": lambda place, a: a[place],
    "and": lambda _, *values: all(values),
    "or": lambda _, *values: any(values),
    "not": lambda _, a: not a,
    "equal": lambda _, a, b: same(a, b),
    "unequal": lambda _, a, b: not same(a, b),
    "greater": lambda _, a, b: compare(a, b) > 0,
    "greater_equal": lambda _, a, b: compare(a, b) >= 0,
}


def value(term, point, total=True):
    """The value of a term. `point` maps variables to SymPy values, and names to Python functions.

    Outside its domain an inverse is the pseudo-inverse and any other operator is 0, unless `total`
    is false: then it raises `Undefined`.
    """
    known = {}

    def visit(term):
        if term not in known:
            known[term] = compute(term)
        return known[term]

    def compute(term):
        name, arguments = term.operator, term.arguments
        if name in ("variable", "matrix_variable"):
            return sympy.sympify(point[term])
        if name == "if":
            return visit(arguments[1] if visit(arguments[0]) else arguments[2])
        if name == "substitute":
            moved = dict(zip(arguments[1::2], map(visit, arguments[2::2]), strict=True))
            return value(arguments[0], {**point, **moved}, total)
        if name == "derivative":
            body, x = arguments
            visit(body)
            return slope(lambda at: value(body, {**point, x: at}, total), visit(x))
        values = [visit(argument) for argument in arguments]
        if name == "apply":
            return _partial(point[term.data[0]], term.data[1], values)
        if name in WRITTEN_OUT:
            return WRITTEN_OUT[name](term.data, *values)
        try:
            return REFERENCES[name].value(*values)
        except Undefined:
            if not total:
                raise
            if name == "inverse":
                return pseudoinverse(values[0])
            return sympy.zeros(*map(visit, term.shape)) if term.shape else S.Zero

    return visit(term)


def holds(formula, point):
    """Whether a formula is defined, real and true."""
    try:
        return value(formula, point, total=False)
    except Undefined:
        return False


def slope(function, at):
    quotient = (function(at + STEP) - function(at - STEP)) / (2 * STEP)
    return quotient.evalf(DIGITS)


def _partial(function, orders, values):
    if not any(orders):
        return function(*values)
    slot = next(index for index, order in enumerate(orders) if order)
    lower = [order - (index == slot) for index, order in enumerate(orders)]
    before, after = values[:slot], values[slot + 1 :]
    return slope(lambda at: _partial(function, lower, [*before, at, *after]), values[slot])
