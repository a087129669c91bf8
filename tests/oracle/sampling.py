"""Seeded random points and terms, rich in zeros, negatives, singular matrices and size 1."""

import os

import sympy
from flint import fmpq
from sympy import Matrix, Rational, S

from covarify.symbolic.kernel.operators import OPERATORS, Operator
from covarify.symbolic.kernel.terms import make, number, subterms, variable

from .terms import measure_key, value

# Set COVARIFY_TEST_EFFORT=20 for a long run.
EFFORT = int(os.environ.get("COVARIFY_TEST_EFFORT", "1"))
NUMBERS = [Rational(text) for text in ("0", "0", "1", "1", "-1", "2", "-2", "1/2", "-1/3", "3")]
FUNCTIONS = [name for name, record in OPERATORS.items() if record.signature == ("s", "s")]
PRIMITIVE_FUNCTIONS = [name for name in FUNCTIONS if isinstance(OPERATORS[name], Operator)]
PROPERTIES = [name for name, record in OPERATORS.items() if record.signature == ("m", "f")]
x, y, z, m, n = map(variable, "xyzmn")


def fraction(top, bottom):
    return number(fmpq(top, bottom))


def matrix(name, rows=n, columns=n):
    sizes = (number(size) if isinstance(size, int) else size for size in (rows, columns))
    return make("matrix_variable", *sizes, data=name)


def function(name, *arguments, sign="real"):
    return make("apply", *arguments, data=(name, (0,) * len(arguments), sign))


def mapping(name, rows, columns, *inputs):
    return make("mapping", rows, columns, *inputs, data=(name, ()))


def random_matrix(random, rows, columns):
    def dense(rows, columns):
        return Matrix(rows, columns, lambda i, j: random.randint(-2, 2))

    a, kind = dense(rows, columns), random.randrange(8)
    if kind == 0:
        return 0 * a
    if kind == 1:
        return dense(rows, 1) * dense(1, columns)
    if rows != columns or kind < 4:
        return a
    if kind == 4:
        return sympy.eye(rows).permute(random.sample(range(rows), rows))
    thin = dense(rows, random.randint(1, rows))
    return a + a.T if kind == 5 else thin * thin.T


def _random_function(random, sign):
    a, b = random.choice(NUMBERS), random.choice(NUMBERS)

    def body(*values):
        real = a + b * sum(values) + values[0] ** 2 * values[-1]
        return real if sign == "real" else real**2 + int(sign == "positive")

    return body


def _random_mapping(random, rows, columns):
    a = random.choice(NUMBERS)

    def body(*values):
        cells = [cell for each in values for cell in (each if each.is_Matrix else [each])]
        mixed = sum(place * cell for place, cell in enumerate(cells, 1))
        return Matrix(rows, columns, lambda i, j: mixed * cells[(i + 2 * j) % len(cells)] + a * i)

    return body


def measures_in(*roots):
    """The variables of each measure, and whether it is a distribution."""
    measures = {}
    for term in subterms(*roots):
        if term.operator in ("mean", "distribution", "integral", "measure"):
            variables = tuple(sorted(term.arguments[1:], key=lambda each: each.data))
            is_normalised = term.operator in ("mean", "distribution")
            measures[variables] = measures.get(variables, False) or is_normalised
    return measures


def stored_names(variables):
    """What a core term and a witness call the number of atoms, and their weights."""
    names = ",".join(each.data for each in variables)
    return variable(f"N[{names}]"), f"w[{names}]"


def _random_measure(random, point, variables, is_normalised):
    """Its atoms, and the same under the stored names."""

    def drawn(each):
        sizes = [int(value(size, point)) for size in each.shape or ()]
        return random_matrix(random, *sizes) if sizes else random.choice(NUMBERS)

    weights = random.choices(NUMBERS, k=random.randint(int(is_normalised), 3))
    if is_normalised:
        weights = [(abs(each) + 1) / sum(abs(x) + 1 for x in weights) for each in weights]
    atoms = [(weight, {each: drawn(each) for each in variables}) for weight in weights]
    beyond = S.One, {each: drawn(each) for each in variables}

    def atom(index):
        return atoms[index - 1] if index in range(1, len(atoms) + 1) else beyond

    count, weight = stored_names(variables)
    values = {each.data: lambda k, each=each: atom(k)[1][each] for each in variables}
    stored = {count: S(len(atoms)), weight: lambda k: atom(k)[0], **values}
    return {measure_key(variables): atoms, **stored}


def random_point(random, *roots, fixed=()):
    """A value for each variable, function and measure in these terms, unless it is `fixed`."""
    terms = subterms(*roots)
    sizes = subterms(*(size for term in terms for size in term.shape or ()))
    point = {x: sympy.Integer(random.randint(1, 3)) for x in sizes if x.operator == "variable"}
    point.update(fixed)
    for term in terms:
        if term.operator == "variable":
            point.setdefault(term, random.choice(NUMBERS))
        elif term.operator == "matrix_variable" and term not in point:
            point[term] = random_matrix(random, *(int(value(x, point)) for x in term.shape))
        elif term.operator == "mapping":
            point[term.data[0]] = _random_mapping(random, *(value(x, point) for x in term.shape))
        elif term.operator == "apply":
            point[term.data[0]] = _random_function(random, term.data[2])
    for variables, is_normalised in measures_in(*roots).items():
        point |= _random_measure(random, point, variables, is_normalised)
    return point


def random_scalar(random, depth, functions=()):
    """A term in x and y, made of arithmetic, choices and the named functions."""
    if depth == 0:
        return random.choice([x, x, y, number(random.randint(-2, 2)), fraction(1, 2)])
    a, b = (random_scalar(random, random.randint(depth // 2, depth - 1), functions) for _ in "ab")
    if functions and random.random() < 0.4:
        return make(random.choice(functions), a)
    exponent = random.choice([*map(number, (-2, -1, 0, 1, 2)), fraction(1, 2), fraction(-2, 3), y])
    relation = make(random.choice(["greater", "greater_equal", "equal"]), a, b)
    return random.choice([a + b, a - b, a * b, a / b, a**exponent, make("if", relation, a, -b)])


def random_matrix_term(random, depth, rows, columns, sizes):
    """A rational matrix term of this shape, whose inner sizes come from `sizes`."""

    def below(rows, columns):
        return random_matrix_term(random, depth - 1, rows, columns, sizes)

    if depth == 0:
        letters = [matrix(f"{name}{rows.data}{columns.data}", rows, columns) for name in "AAAB"]
        units = [make("identity", rows)] * (rows is columns)
        return random.choice([*letters, *letters, *units, make("zero", rows, columns)])
    inner = random.choice(sizes)
    choices = [
        lambda: below(rows, columns) - below(rows, columns),
        lambda: below(rows, inner) * below(inner, columns),
        lambda: below(rows, inner) * below(inner, columns),
        lambda: below(columns, rows).T,
        lambda: make("pseudoinverse", below(columns, rows)),
        lambda: make("trace", below(inner, inner)) * below(rows, columns),
        lambda: make("determinant", below(inner, inner)) * below(rows, columns),
        lambda: make("entry", below(inner, rows), data=(0, 0)) * below(rows, columns),
    ]
    if rows is columns:
        choices.append(lambda: below(rows, rows) ** random.randint(0, 2))
        choices.append(lambda: make("inverse", below(rows, rows)))
    return random.choice(choices)()
