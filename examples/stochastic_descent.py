"""The rates of SGD with a constant step, for every distribution of the noise.

ω stands for the whole random run, so x(t, ω) is an iterate and g(t, ω) its stochastic gradient.
"""

from sympy import MatrixSymbol, symbols

import covarify as cv

n, T = symbols("n T", integer=True, positive=True)
t, run = symbols("t", integer=True), symbols("ω")
eta, G, mu = symbols("η G μ", positive=True)
y, best = MatrixSymbol("y", n, 1), MatrixSymbol("best", n, 1)
f, x, g = cv.function("f"), cv.function("x", n), cv.function("g", n)
steps = (t, 0, T - 1)

noise = g(t, run) - f.grad(x(t, run))
# This is all that the proofs need of E[g | the past] = ∇f.
unbiased = cv.forall(steps, cv.equal(cv.mean(cv.dot(noise, x(t, run) - best), run), 0))
descent = [
    cv.forall([steps, run], cv.equal(x(t + 1, run), x(t, run) - eta * g(t, run))),
    cv.forall(steps, cv.mean(cv.norm(g(t, run)) ** 2, run) <= G**2),
]


def distance(time):
    return cv.mean(cv.norm(x(time, run) - best) ** 2, run)


mean_gap = cv.sum(cv.mean(f(x(t, run)), run) - f(best), steps) / T
rate = mean_gap <= distance(0) / (2 * eta * T) + eta * G**2 / 2


@cv.claim("On a convex function, the mean gap falls as 1/T, down to the noise")
def convex_rate_in_the_mean():
    return cv.prove(rate, given=[cv.convex(f(y), y), unbiased, *descent], timeout=60)


@cv.claim("With biased gradients", expect="refuted", corrected_by="convex_rate_in_the_mean")
def rate_needs_unbiased_gradients():
    return cv.prove(rate, given=[cv.convex(f(y), y), *descent], timeout=60)


@cv.claim("On a strongly convex function, the distance falls geometrically, down to the noise")
def linear_rate_in_the_mean():
    given = [cv.strongly_convex(f(y), y, mu), cv.forall(y, f(best) <= f(y)), eta <= 1 / mu]
    bound = (1 - eta * mu) ** T * distance(0) + eta * G**2 / mu
    return cv.prove(distance(T) <= bound, given=[*given, unbiased, *descent], timeout=60)
