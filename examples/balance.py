"""For any smooth L, gradient flow on L(ab) conserves a² − b². A finite step does not."""

from sympy import Function, Matrix, symbols

import covarify as cv

a, b = symbols("a b", real=True)
alpha = symbols("α", positive=True)
theta = Matrix([a, b])
field = -Matrix([Function("L")(a * b).diff(each) for each in theta])
stepped = theta + alpha * field


def imbalance(point):
    return point[0] ** 2 - point[1] ** 2


@cv.claim("Gradient flow conserves a² − b²")
def flow_conserves():
    return cv.conserved(imbalance(theta), field, [a, b])


@cv.claim("A finite step conserves a² − b²", expect="refuted", corrected_by="step_drifts")
def step_conserves():
    return cv.prove(cv.equal(imbalance(stepped), imbalance(theta)))


@cv.claim("A finite step multiplies a² − b² by 1 − α²L′(ab)²")
def step_drifts():
    product = symbols("p", real=True)
    slope = Function("L")(product).diff(product).subs(product, a * b)
    return cv.prove(cv.equal(imbalance(stepped), (1 - alpha**2 * slope**2) * imbalance(theta)))
