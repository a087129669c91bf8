"""The rates of gradient descent, for every function of a class, every T and all dimensions."""

from sympy import MatrixSymbol, symbols

import covarify as cv

n, T = symbols("n T", integer=True, positive=True)
t = symbols("t", integer=True)
L, mu = symbols("L μ", positive=True)
y, best = MatrixSymbol("y", n, 1), MatrixSymbol("best", n, 1)
f, x = cv.function("f"), cv.function("x", n)

descent = [
    cv.lipschitz_gradient(f(y), y, L),
    cv.forall(y, f(best) <= f(y)),
    cv.forall((t, 0, T - 1), cv.equal(x(t + 1), x(t) - f.grad(x(t)) / L)),
]
gap, start = f(x(T)) - f(best), cv.norm(x(0) - best) ** 2


@cv.claim("On a convex function, the gap falls as 1/T")
def convex_rate():
    return cv.prove(gap <= L * start / (2 * T), given=[cv.convex(f(y), y), *descent], timeout=60)


@cv.claim("The same rate without convexity", expect="refuted", corrected_by="convex_rate")
def rate_needs_convexity():
    return cv.prove(gap <= L * start / (2 * T), given=descent, timeout=60)


@cv.claim("Without convexity, the mean squared gradient falls as 1/T")
def stationary_rate():
    squares = cv.sum(cv.norm(f.grad(x(t))) ** 2, (t, 0, T - 1))
    return cv.prove(squares / T <= 2 * L * (f(x(0)) - f(best)) / T, given=descent, timeout=60)


@cv.claim("On a strongly convex function, the distance falls geometrically")
def linear_rate():
    given = [cv.strongly_convex(f(y), y, mu), *descent]
    return cv.prove(cv.norm(x(T) - best) ** 2 <= (1 - mu / L) ** T * start, given, timeout=60)
