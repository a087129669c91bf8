"""Random terms with the operators on whole matrices. A draw may raise `Rejected`."""

from covarify.symbolic.kernel.terms import CLASSES, ONE, TRUE, ZERO, greater, make, number, variable

from ...oracle.sampling import m, mapping, matrix, n, x

i, j = variable("i"), variable("j")
v, w, A, B = matrix("v", n, ONE), matrix("w", n, ONE), matrix("A"), matrix("B")


def scalar(random, depth):
    if not depth:
        return random.choice([x, i, ONE, number(2)])
    a, u, p = (draw(random, depth - 1) for draw in (scalar, column, square))
    size = random.choice([m, n])
    return random.choice(
        [
            lambda: make("dot", u, column(random, depth - 1)),
            lambda: make(random.choice(["norm", "one_norm"]), u) ** random.choice([1, 2]),
            lambda: make("element", p, *(random.choice([ZERO, i]) for _ in "ij")),
            lambda: make("sum", a * make("element", u, i, ZERO), i, ZERO, n - 1),
            lambda: make("sum", a, random.choice([i, j, x]), ONE, size) * random.choice([ONE, i]),
            lambda: make("product", a, random.choice([i, x]), ONE, size) * random.choice([ONE, i]),
            lambda: make("delta", a, i),
            lambda: make("trace", mapping("f", ONE, ONE, u)),
            lambda: make("trace", mapping("g", ONE, ONE, u, a)),
            lambda: make("trace", make("kronecker", p, make("identity", size))),
            lambda: make("norm", make(random.choice(["above", "beside"]), p, A)),
            lambda: make("trace", p),
        ]
    )()


def column(random, depth):
    if not depth:
        return random.choice([v, v, w, make("ones", n, ONE)])
    a, u, p = (draw(random, depth - 1) for draw in (scalar, column, square))
    slope = make("gradient", make("trace", mapping("f", ONE, ONE, random.choice([v, u]))), v)
    return random.choice(
        [
            *(p * u, u + v, a * u, slope, make("substitute", slope, v, u)),
            *(make("hadamard", u, w), make("diagonal", p), mapping("psi", n, ONE, u)),
            make("map", random.choice([x**2, x * a + 1, make("abs", x)]), x, u),
            make("tabulate", random.choice([a, make("delta", i, ZERO)]), i, j, n, ONE),
            make("gradient", make("trace", mapping("g", ONE, ONE, v, a)), v),
        ]
    )


def square(random, depth):
    if not depth:
        return random.choice([A, B, make("identity", n), make("ones", n, n)])
    a, u, p = (draw(random, depth - 1) for draw in (scalar, column, square))
    entries = [make("element", p, j, i), make("element", u, j, ZERO), make("delta", i, j), a]
    return random.choice(
        [
            *(make("hadamard", p, B.T), make("diagonal_matrix", u), p * A, p + B),
            make("tabulate", random.choice(entries) * random.choice(entries), i, j, n, n),
            make("hessian", make("trace", mapping("f", ONE, ONE, v)), v),
            make("jacobian", mapping("psi", n, ONE, random.choice([v, u])), v),
            make("jacobian", make("gradient", make("trace", mapping("h", ONE, ONE, v, w)), v), w),
            make("derivative", mapping("W", n, n, random.choice([x, 2 * x])), x),
        ]
    )


def quantified(random, formula):
    name = random.choice([i, x])
    return random.choice(
        [
            make("for_range", formula, name, ZERO, random.choice([m, n]) - 1),
            make("forall", formula, name, random.choice([TRUE, greater(name, 0)])),
            make("forall", formula, v, TRUE),
        ]
    )


def averaged(random, depth):
    """A scalar with means and integrals, among few variables."""
    if not depth:
        return random.choice([x, i, x * i, ONE, make("dot", v, w)])
    a, b = (averaged(random, random.randrange(depth)) for _ in "ab")
    over = random.choice([[x], [x], [i], [v], [x, i], [i, x], [x, v]])
    mean = make(random.choice(["mean", "integral"]), a, *over)
    return random.choice([mean, mean, mean * b, mean + b, mean**2])


def in_a_class(random):
    name = random.choice([x, x, i, v, matrix("v", m, ONE)])
    signs = [] if name.shape else [greater(name, 0), make("less_equal", name, ZERO)]
    body = random.choice([x, x * i, x**2 + 1, ONE, make("dot", w, w)])
    operator = random.choice(CLASSES)
    constants = [random.choice([x, i, -x, 2 * x, x + 1, ONE / 2])] * (operator != "convex")
    return make(operator, body, name, random.choice([TRUE, *signs]), *constants)
