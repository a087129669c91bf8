"""Adam with ε added to √v̂ is not Adam with ε added to √v, unless ε is rescaled at each step.

v is the running mean of the squared gradient, and v̂ = v / (1 − β₂ᵗ) corrects its bias at step t.
"""

from sympy import HadamardProduct, Integer, ZeroMatrix, sqrt, symbols

import covarify as cv

alpha, beta1, beta2, epsilon = symbols("α β1 β2 ε", positive=True)
decays = [beta1 < 1, beta2 < 1]


def adam(gain):
    """The rule that multiplies each entry of the corrected mean gradient by −α·gain(v, t)."""

    def init(at):
        return ZeroMatrix(*at.theta.shape), ZeroMatrix(*at.theta.shape), Integer(1)

    def update(at, state):
        m, v, t = state
        m = beta1 * m + (1 - beta1) * at.gradient
        v = beta2 * v + (1 - beta2) * HadamardProduct(at.gradient, at.gradient)
        gains = v.applyfunc(lambda entry: gain(entry, t))
        return -alpha / (1 - beta1**t) * HadamardProduct(m, gains), (m, v, t + 1)

    return cv.Rule(update, init)


def correction(t):
    return 1 - beta2**t


def added_to_raw(offset):
    return adam(lambda v, t: sqrt(correction(t)) / (sqrt(v) + offset(t)))


added_to_corrected = adam(lambda v, t: 1 / (sqrt(v / correction(t)) + epsilon))


@cv.claim("The same ε in both places", expect="refuted", corrected_by="rescaled_at_each_step")
def same_epsilon():
    return cv.same_rule(added_to_corrected, added_to_raw(lambda t: epsilon), given=decays)


@cv.claim("ε rescaled once, by √(1 − β₂)", expect="refuted", corrected_by="rescaled_at_each_step")
def rescaled_once():
    other = added_to_raw(lambda t: epsilon * sqrt(correction(1)))
    return cv.same_rule(added_to_corrected, other, steps=2, given=decays)


@cv.claim("ε rescaled by √(1 − β₂ᵗ), at every step")
def rescaled_at_each_step():
    other = added_to_raw(lambda t: epsilon * sqrt(correction(t)))
    return cv.same_rule(added_to_corrected, other, steps="all", given=decays)
