"""An evaluator of the kernel's terms that shares no code with the kernel.

Derivatives are difference quotients, binders are unrolled, and a mean is summed over its atoms.
A "for all" over all values, or a class of function, is only tried at a few, so it may be true here
and false in fact.
"""

import operator
from functools import partial, reduce
from itertools import combinations, product

import sympy
from sympy import Matrix, Rational, S

from .operators import DIGITS, REFERENCES, Undefined, compare, inexact, pseudoinverse, same

STEP = Rational(1, 10**25)
TRIED = [Rational(text) for text in ("0", "1", "-1", "2", "-1/2", "7/3", "1/3")]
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


def measure_key(variables):
    """A point has the measure's atoms here. Each is a weight, and a value for each variable."""
    return "atoms of " + ",".join(sorted(each.data for each in variables))


def value(term, point, total=True):
    """The value of a term. `point` maps variables to SymPy values, and names to Python functions.

    Outside its domain an inverse is the pseudo-inverse and any other operator is 0, unless `total`
    is false: then it raises `Undefined`.
    """
    return Place(point, total, (), {})(term)


class Place:
    """A point, and the values of the nameless variables there, the innermost first."""

    def __init__(self, point, total, bound, closed):
        self.point, self.total, self.bound = point, total, bound
        self.closed, self.loose = closed, {}

    def __call__(self, term):
        known = self.loose if term.loose else self.closed
        if term not in known:
            known[term] = self.compute(term)
        return known[term]

    def named(self, body, names, *values):
        moved = dict(zip(names, values, strict=True))
        return Place({**self.point, **moved}, self.total, self.bound, {})(body)

    def nameless(self, body, *values):
        return Place(self.point, self.total, (*values[::-1], *self.bound), self.closed)(body)

    def compute(self, term):
        name, arguments = term.operator, term.arguments
        if name in ("variable", "matrix_variable"):
            return sympy.sympify(self.point[term])
        if name in ("bound", "bound_matrix"):
            return self.bound[term.data]
        if name == "if":
            return self(arguments[1] if self(arguments[0]) else arguments[2])
        if name in BINDERS:
            return BINDERS[name](self, *arguments)
        values = [self(argument) for argument in arguments]
        if name == "apply":
            return _partial(self.point[term.data[0]], term.data[1], values)
        if name == "mapping":
            return _mapping(self.point[term.data[0]], term.data[1], *values)
        if name in WRITTEN_OUT:
            return WRITTEN_OUT[name](term.data, *values)
        try:
            return REFERENCES[name].value(*values)
        except Undefined:
            if not self.total:
                raise
            return pseudoinverse(values[0]) if name == "inverse" else self.zero(term)

    def zero(self, term):
        return sympy.zeros(*map(self, term.shape)) if term.shape else S.Zero

    def over(self, at, low, high):
        low, high = self(low), self(high)
        if not (self.total or (low.is_Integer and high.is_Integer)):
            raise Undefined
        return [at(S(index)) for index in range(sympy.ceiling(low), sympy.floor(high) + 1)]

    def grid(self, at, rows, columns):
        return Matrix(self(rows), self(columns), lambda i, j: at(S(i), S(j)))

    def tried(self, variable):
        if variable is None or not variable.shape:
            return TRIED
        rows, columns = map(self, variable.shape)
        cells = (TRIED * rows * columns * 2)[:: len(TRIED) - 1] * 2
        values = [0 * sympy.eye(rows, columns), sympy.eye(rows, columns)]
        return values + [Matrix(rows, columns, cells[k : k + rows * columns]) for k in range(2)]

    def for_all(self, at, formula, guard, variable):
        truths = (at(formula, each) for each in self.tried(variable) if at(guard, each))
        return all(truths if self.total else list(truths))  # A later one may be undefined.

    def at_atoms(self, body, variables):
        """Each atom's weight, and the body's value there."""
        atoms = self.point[measure_key(variables)]
        return [(weight, self.named(body, atom, *atom.values())) for weight, atom in atoms]

    def integral(self, body, *variables):
        return sum((weight * x for weight, x in self.at_atoms(body, variables)), self.zero(body))

    def measure(self, inside, *variables):
        return all(truth for _, truth in self.at_atoms(inside, variables))

    def distribution(self, inside, *variables):
        weights = [weight for weight, _ in self.point[measure_key(variables)]]
        is_inside = self.measure(inside, *variables)
        return is_inside and sum(weights) == 1 and all(weight > 0 for weight in weights)

    def pairs(self, variable, region):
        inside = [x for x in self.tried(variable) if self.named(region, [variable], x)]
        return list(combinations(inside, 2))

    def strongly_convex(self, body, variable, region, modulus=None):
        f, share = partial(self.named, body, [variable]), Rational(1, 3)
        slack = share * (1 - share) / 2 * (self(modulus) if modulus else 0)
        gaps = [
            share * f(a)
            + (1 - share) * f(b)
            - f(share * a + (1 - share) * b)
            - slack * _squared(a - b)
            for pair in self.pairs(variable, region)
            for a, b in (pair, pair[::-1])
        ]
        return all(compare(gap, S.Zero) >= 0 for gap in gaps)

    def stretches(self, f, variable, region, most):
        most, pairs = self(most), self.pairs(variable, region)
        signs = [compare(most**2 * _squared(a - b), _squared(f(a) - f(b))) for a, b in pairs]
        return min([compare(most, S.Zero), *signs]) >= 0

    def lipschitz(self, body, variable, *rest):
        return self.stretches(partial(self.named, body, [variable]), variable, *rest)

    def lipschitz_gradient(self, body, variable, *rest):
        f = partial(self.named, body, [variable])

        def gradient(at):
            f(at)
            places = product(*map(range, at.shape if variable.shape else (1, 1)))
            return Matrix([_along(f, at, *place) for place in places])

        return self.stretches(gradient, variable, *rest)

    def slopes(self, body, variable):
        """The derivative in each entry of a matrix, row by row."""
        self(body)
        moving, at = partial(self.named, body, [variable]), self(variable)
        return [_along(moving, at, *place) for place in product(*map(range, at.shape))]

    def derivative(self, body, variable):
        self(body)
        return slope(partial(self.named, body, [variable]), self(variable))

    def hessian(self, body, variable):
        def first(index, at):
            return _along(partial(self.named, body, [variable]), at, index, 0)

        self(body)
        at = self(variable)
        return Matrix(at.rows, at.rows, lambda i, j: _along(partial(first, i), at, j, 0))


def _squared(x):
    return sum(each**2 for each in (x if x.is_Matrix else [x]))


_DEEPER = {"series": [1], "range_product": [1], "each": [1], "table": [2], "always": [1, 1]}


def _own_variable(*bodies):
    """The variable of an `always`, if it occurs."""
    waiting, seen = [(body, 0) for body in bodies], set()
    while waiting:
        term, depth = place = waiting.pop()
        if term.operator.startswith("bound") and term.data == depth:
            return term
        if place not in seen:
            seen.add(place)
            more = _DEEPER.get(term.operator, [])
            for index, part in enumerate(term.arguments):
                waiting.append((part, depth + sum(more[index : index + 1])))
    return None


BINDERS = {
    "substitute": lambda at, body, *pairs: at.named(body, pairs[::2], *map(at, pairs[1::2])),
    "derivative": Place.derivative,
    "gradient": lambda at, body, x: Matrix(*at(x).shape, at.slopes(body, x)),
    "jacobian": lambda at, body, x: Matrix.hstack(*at.slopes(body, x)),
    "hessian": Place.hessian,
    "sum": lambda at, x, i, *ends: sum(at.over(partial(at.named, x, [i]), *ends), at.zero(x)),
    "series": lambda at, x, *ends: sum(at.over(partial(at.nameless, x), *ends), at.zero(x)),
    "product": lambda at, x, i, *ends: sympy.prod(at.over(partial(at.named, x, [i]), *ends), S.One),
    "range_product": lambda at, x, *ends: sympy.prod(
        at.over(partial(at.nameless, x), *ends), S.One
    ),
    "mean": Place.integral,
    "integral": Place.integral,
    "measure": Place.measure,
    "distribution": Place.distribution,
    "convex": Place.strongly_convex,
    "strongly_convex": Place.strongly_convex,
    "lipschitz": Place.lipschitz,
    "lipschitz_gradient": Place.lipschitz_gradient,
    "for_range": lambda at, x, i, *ends: all(at.over(partial(at.named, x, [i]), *ends)),
    "each": lambda at, x, *ends: all(at.over(partial(at.nameless, x), *ends)),
    "tabulate": lambda at, x, i, j, *sizes: at.grid(partial(at.named, x, [i, j]), *sizes),
    "table": lambda at, x, *sizes: at.grid(partial(at.nameless, x), *sizes),
    "map": lambda at, body, u, a: Matrix(*at(a).shape, [at.named(body, [u], x) for x in at(a)]),
    "forall": lambda at, x, u, guard: at.for_all(lambda f, v: at.named(f, [u], v), x, guard, u),
    "always": lambda at, x, guard: at.for_all(at.nameless, x, guard, _own_variable(x, guard)),
}


def holds(formula, point):
    """Whether a formula is defined, real and true."""
    try:
        return value(formula, point, total=False)
    except Undefined:
        return False


def slope(function, at):
    return inexact((function(at + STEP) - function(at - STEP)) / (2 * STEP))


def _along(function, at, row, column):
    """The derivative as one entry moves. A number is its own entry (0, 0)."""
    is_matrix = isinstance(at, sympy.MatrixBase)
    unit = Matrix(*at.shape if is_matrix else (1, 1), lambda *place: int(place == (row, column)))
    return slope(lambda step: function(at + step * (unit if is_matrix else unit[0])), S.Zero)


def _partial(function, orders, values):
    if not any(orders):
        return function(*values)
    slot = next(index for index, order in enumerate(orders) if order)
    lower = [order - (index == slot) for index, order in enumerate(orders)]
    before, after = values[:slot], values[slot + 1 :]
    return slope(lambda at: _partial(function, lower, [*before, at, *after]), values[slot])


def _mapping(function, slots, rows, columns, *values):
    if not slots:
        return function(*values)
    *rest, row, column = values

    def lower(at):
        moved = [at if index == slots[-1] else each for index, each in enumerate(rest)]
        return _mapping(function, slots[:-1], rows, columns, *moved)

    return _along(lower, rest[slots[-1]], row, column)
