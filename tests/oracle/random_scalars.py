"""Random scalar statements: laws, laws that lack a side condition, and near misses."""

import sympy as sp
from sympy import Abs, Max, Min, Piecewise, Rational, atan, cos, exp, log, sin, sqrt, tanh

x, y, u = sp.symbols("x y u", real=True)
p, k = sp.Symbol("p", positive=True), sp.Symbol("k", integer=True)
f = sp.Function("f")
HALF, TINY = Rational(1, 2), Rational(1, 10**12)
NUMBERS = [*[0, 1, -1] * 3, 2, -2, 3, -3, 7, -9, HALF, -HALF, HALF / 2, Rational(2, 3), TINY, -TINY]
BODIES = [u, u**2, -u, 0 * u, 1 + 0 * u, u**3 - u, exp(u), sin(u), 2 - 3 * u]
UNARY = [
    *[exp, log, sqrt, sin, cos, tanh, atan, Abs, sp.sign, f],
    *[lambda a: a**2, lambda a: a**3, lambda a: 1 / a, lambda a: -a, lambda a: 1 + a**2],
]
BINARY = [
    *[sp.Add, sp.Add, sp.Mul, sp.Mul, Max, Min, lambda a, b: a - b, lambda a, b: a / b],
    lambda a, b: Piecewise((a, x > 0), (b, True)),
]
# Each gives the left side, the relation, the right side, and then the hypotheses.
LAWS = [
    lambda a, b: ((a + b) ** 2, "==", a**2 + 2 * a * b + b**2),
    lambda a, b: ((a**2 - b**2) / (a - b), "==", a + b, sp.Ne(a, b)),
    lambda a, b: (1 / a + 1 / b, "==", (a + b) / (a * b), sp.Ne(a * b, 0)),
    lambda a, b: (exp(a + b), "==", exp(a) * exp(b)),
    lambda a, b: (log(a * b), "==", log(a) + log(b), a > 0, b > 0),
    lambda a, b: (log(a**2), "==", 2 * log(Abs(a)), sp.Ne(a, 0)),
    lambda a, b: (log(1 + exp(a)), "==", a + log(1 + exp(-a))),
    lambda a, b: (sqrt(a * b), "==", sqrt(a) * sqrt(b), a >= 0, b >= 0),
    lambda a, b: (sqrt(a**2 + 2 * a * b + b**2), "==", a + b, a + b >= 0),
    lambda a, b: ((a**6) ** Rational(1, 3), "==", a**2),
    lambda a, b: (a ** (b + 1), "==", a * a**b, a > 0),
    lambda a, b: ((a**2) ** b, "==", a ** (2 * b), a > 0),
    lambda a, b: (a**b, "==", exp(b * log(a)), a > 0),
    lambda a, b: (sin(a + b), "==", sin(a) * cos(b) + cos(a) * sin(b)),
    lambda a, b: (cos(2 * a), "==", 1 - 2 * sin(a) ** 2),
    lambda a, b: (sp.tan(a) * cos(a), "==", sin(a), sp.Ne(cos(a), 0)),
    lambda a, b: (atan(a) + atan(1 / a), "==", sp.pi / 2, a > 0),
    lambda a, b: (sp.asin(sin(a)), "==", a, Abs(a) <= 1),
    lambda a, b: (tanh(a), "==", 1 - 2 / (1 + exp(2 * a))),
    lambda a, b: (Max(a, b), "==", (a + b + Abs(a - b)) / 2),
    lambda a, b: (Min(a, b), "==", Piecewise((a, a < b), (b, True))),
    lambda a, b: (a * sp.sign(a), "==", Abs(a)),
    lambda a, b: (f(a), "==", f(b), sp.Eq(a, b)),
    lambda a, b: (a, "==", b, sp.Eq(a**2, b**2), a * b >= 0),
    lambda a, b: (a**2 + b**2, ">=", 2 * a * b),
    lambda a, b: (a + b, ">=", 2 * sqrt(a * b), a >= 0, b >= 0),
    lambda a, b: (a + 1 / a, ">=", 2, a > 0),
    lambda a, b: (1 / a, ">", 1 / b, a > 0, a < b),
    lambda a, b: (exp(a), ">=", 1 + a),
    lambda a, b: (exp(a), ">=", 1 + a + a**2 / 2, a >= 0),
    lambda a, b: (exp(a), "<", exp(b), a < b),
    lambda a, b: (log(a), "<=", a - 1, a > 0),
    lambda a, b: (sin(a), "<=", a, a >= 0),
    lambda a, b: (cos(a), ">=", 1 - a**2 / 2),
    lambda a, b: (tanh(a), "<=", a, a >= 0),
    lambda a, b: (Abs(a + b), "<=", Abs(a) + Abs(b)),
    lambda a, b: (k**2, ">=", k),
    lambda a, b: (k + a, ">=", a + 1, 3 * k > 1),
    lambda a, b: (2 * k, "!=", 1),
    lambda a, b: (a * b, "!=", 0, a > 0, b < 0),
]


def expression(random, depth):
    if depth == 0:
        return random.choice([x, x, x, y, y, p, k, x - 1, 2 * y, sp.S(2)])
    if random.random() < 0.5:
        return random.choice(UNARY)(expression(random, depth - 1))
    return random.choice(BINARY)(expression(random, depth - 1), expression(random, 0))


def derivative_law(random):
    inner = random.choice([f(x), f(x) * x, f(2 * x), f(x * y), f(f(x)), f(x) + x**2])
    smooth, order = random.choice([exp, sin, f, tanh, log, sqrt])(inner), random.choice([1, 1, 2])
    return sp.Derivative(smooth, (x, order)), "==", smooth.diff(x, order)


def relation(random):
    a, b = (expression(random, random.choice([0, 0, 1, 1, 2])) for _ in range(2))
    law = derivative_law(random) if random.random() < 0.08 else random.choice(LAWS)(a, b)
    left, operator, right, *given = law
    match random.randrange(12):
        case 0:
            right += random.choice([TINY, -TINY, x * TINY])
        case 1:
            right = sp.S(right).subs(*random.choice([(x, -x), (x, y), (x, Abs(x)), (2, 3)]))
        case 2:
            operator = random.choice(["==", "!=", "<", "<=", ">", ">="])
        case 3:
            right += Piecewise((1, sp.Eq(x, random.choice(NUMBERS))), (0, True))
        case 4 | 5:
            given = given[1:]
        case 6:
            given = [sp.Ge(*each.args) if isinstance(each, sp.Gt) else each for each in given]
        case 7:
            given.append(sp.Rel(a, random.choice([b, 0, 1]), random.choice(["==", "<", ">="])))
        case 8:
            factor = expression(random, 1)
            left, right = left * factor, right * factor
    return sp.Rel(left, right, operator, evaluate=False), [g for g in given if g is not sp.true]


def statement(random):
    """A goal and its hypotheses. A draw that SymPy itself rejects or decides is made again."""
    while True:
        try:
            goal, given = relation(random)
            if random.random() < 0.2:
                other, more = relation(random)
                goal, given = random.choice([sp.And, sp.Or, sp.Implies])(goal, other), given + more
            elif given and random.random() < 0.15:
                goal = sp.Implies(given.pop(), goal)
        except (TypeError, ValueError):
            continue
        whole = sp.Tuple(goal, *given)
        if not whole.has(sp.I, sp.zoo, sp.nan, sp.re, sp.im, sp.arg) and all(
            each.free_symbols for each in whole
        ):
            return goal, given


def point(random):
    values = {symbol: sp.S(random.choice(NUMBERS)) for symbol in (x, y, p)}
    values[p] = abs(values[p]) or sp.S.One
    return values | {k: sp.S(random.randint(-3, 3)), f: sp.Lambda(u, random.choice(BODIES))}
