"""Random terms of every operator. The names are few, so that binders shadow and could capture."""

from covarify.symbolic.kernel.terms import HALF, ONE, ZERO, make, number, variable

from .sampling import fraction, function, m, mapping, matrix, n, x, y

i, j = variable("i"), variable("j")
SIZES = [n, n, m, ONE, number(2)]


class Terms:
    """`derivatives` is how many may stand inside one another. `rough` allows irrational parts.

    `measures` allows products and means.
    """

    def __init__(self, random, derivatives=0, rough=True, measures=False):
        self.random, self.derivatives, self.rough = random, derivatives, rough
        self.pick, self.measures = random.choice, measures

    def any(self, depth):
        if self.random.random() < 0.6:
            return self.scalar(depth)
        return self.matrix(depth, self.pick(SIZES), self.pick(SIZES))

    def letter(self, rows, columns):
        return matrix(f"{self.pick('AAB')}{rows.data}{columns.data}", rows, columns)

    def index(self):
        return self.pick([i, i, i, j, j, j, ZERO, ZERO, ONE, i + 1, n - 1])

    def limits(self):
        whole = [(ZERO, n - 1)] * 5 + [(ZERO, m - 1), (ONE, n - 1), (ZERO, ONE), (ONE, ZERO)]
        return self.pick([*whole, (ZERO, i), (j, n - 1), (i, i), (i, j), (number(2), n)])

    def averaged(self, body):
        joint = [y, matrix("An1", n, ONE)]
        return make(
            self.pick(["mean", "integral"]), body, *self.pick([[x], [i], joint, joint[::-1]])
        )

    def differentiated(self, build):
        self.derivatives -= 1
        term = build()
        self.derivatives += 1
        return term

    def scalar(self, depth):
        pick, rows, columns = self.pick, self.pick(SIZES), self.pick(SIZES)

        def a():
            return self.scalar(self.random.randint(depth // 2, depth - 1))

        def grid(rows=rows, columns=columns):
            return self.matrix(depth - 1, rows, columns)

        if depth == 0:
            element = make("element", self.letter(rows, columns), self.index(), self.index())
            delta = make("delta", self.index(), self.index())
            return pick([x, x, y, i, j, number(pick([-1, 0, 2])), element, delta, delta])
        choices = [
            lambda: a() - a(),
            lambda: a() * a(),
            lambda: a() * a(),
            lambda: a() ** pick([2, 2, -1]),
            *[lambda: make("sum", a(), pick([i, j]), *self.limits())] * 4,
            lambda: make("element", grid(), self.index(), self.index()),
            lambda: make("entry", grid(), data=(0, 0)),
            lambda: make("trace", grid(rows, rows)),
            lambda: make("determinant", grid(rows, rows)),
            lambda: make("dot", grid(), grid()),
            lambda: make("norm", grid()) ** pick([2, 2, -2]),
            lambda: make("one_norm", grid(rows, ONE)),
            lambda: make("substitute", a(), pick([x, y, i, j]), pick([x, y, i, j, a()])),
            lambda: make("substitute", a(), self.letter(rows, columns), grid()),
            lambda: function("f", a()),
        ]
        if self.measures:
            choices += [lambda: make("product", a(), pick([i, j]), *self.limits())] * 2
            choices += [lambda: self.averaged(a())] * 2
        if self.rough:
            choices += [
                lambda: make(pick(["norm", "norm", "nuclear_norm", "spectral_norm"]), grid()),
                lambda: make(pick(["abs", "log", "sin"]), a()),
            ]
        if self.derivatives:
            slope = [lambda: self.differentiated(lambda: make("derivative", a(), pick([x, x, y])))]
            choices += slope * 3
        return pick(choices)()

    def matrix(self, depth, rows, columns):
        pick, inner = self.pick, self.pick(SIZES)

        def a(rows=rows, columns=columns):
            return self.matrix(self.random.randint(depth // 2, depth - 1), rows, columns)

        def s():
            return self.scalar(depth - 1)

        def of(operator, body, *shape):
            return lambda: self.differentiated(lambda: make(operator, body(), self.letter(*shape)))

        if depth == 0:
            plain = make("identity", rows) if rows is columns else make("ones", rows, columns)
            letter = self.letter(rows, columns)
            return pick([letter, letter, letter, x * letter + y * plain, plain])
        name = f"F{rows.data}{columns.data}{inner.data}"
        choices = [
            lambda: a() - a(),
            lambda: s() * a(),
            *[lambda: a(rows, inner) * a(inner, columns)] * 2,
            lambda: a(columns, rows).T,
            lambda: make("pseudoinverse", a(columns, rows)),
            lambda: make("hadamard", a(), a()),
            lambda: make("map", s(), pick([x, x, y]), a()),
            *[lambda: make("tabulate", s(), *pick([(i, j), (j, i)]), rows, columns)] * 2,
            lambda: make("sum", a(), pick([i, j]), *self.limits()),
            lambda: make("beside", a(), a(rows, inner)) * make("above", a(columns), a(inner)),
            lambda: make("kronecker", a(rows, ONE), a(ONE, columns)),
            lambda: mapping(name, rows, columns, a(inner, ONE), s()),
        ]
        if self.measures:
            choices.append(lambda: self.averaged(a()))
        if columns is ONE:
            choices += [lambda: make("diagonal", a(rows, rows)), lambda: make("vec", a(ONE, rows))]
            if self.rough:
                choices.append(lambda: make("softmax", a()))
        if rows is columns:
            choices += [
                lambda: make("diagonal_matrix", a(rows, ONE)),
                lambda: make("power_of", a(), pick([*map(number, (-1, 0, 2)), i, n])),
            ]
        if rows is columns and self.rough:
            choices += [
                lambda: make("power_of", a(), pick([HALF, fraction(-1, 2)])),
                lambda: make("power_of", (b := a(rows, inner)) * b.T, pick([HALF, fraction(2, 3)])),
                lambda: make("expm", fraction(1, 4) * self.matrix(0, rows, rows)),
            ]
        if self.derivatives:
            choices += [of("gradient", s, rows, columns)] * 3
            choices += [of("jacobian", lambda: a(rows, ONE), columns, ONE)] * 2
            choices.append(lambda: self.differentiated(lambda: make("derivative", a(), x)))
        return pick(choices)()

    def formula(self, depth):
        pick = self.pick
        if depth == 0:
            return make(pick(["greater", "greater_equal", "unequal"]), self.scalar(1), i)
        a = self.formula(depth - 1)
        return pick(
            [
                *[make("for_range", a, pick([i, j]), *self.limits())] * 3,
                make("not", a),
                make(pick(["or", "and"]), a, self.formula(0)),
            ]
        )
