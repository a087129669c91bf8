"""Sharpness, the Hessian's trace, depends on the chart. At a perfect fit, tr(G⁺H) does not."""

from sympy import Eq, Function, MatrixSymbol, Trace, hessian, symbols

import covarify as cv

a, b, u, x = symbols("a b u x", real=True)
s = symbols("s", positive=True)
rows, n = symbols("N n", integer=True, positive=True)
J, M, P = MatrixSymbol("J", rows, n), MatrixSymbol("M", rows, rows), MatrixSymbol("P", n, n)

loss = (a * b - 1) ** 2 / 2
rescaled = {a: s * a, b: b / s}


def relative_sharpness(jacobian, curvature):
    """tr(G⁺H), for G = JᵀJ. Two layers have more parameters than outputs, so G has no inverse."""
    return Trace(cv.pinv(jacobian.T * jacobian) * curvature)


@cv.claim("Rescaling two layers keeps the loss")
def rescaled_loss():
    return cv.invariant(loss, cv.Action(rescaled, [s], [1]))


@cv.claim("Rescaling keeps a minimum's sharpness", expect="refuted", corrected_by="linear_chart")
def rescaled_sharpness():
    sharpness = hessian(loss, [a, b]).trace()
    moved = sharpness.subs(rescaled, simultaneous=True)
    return cv.prove(cv.equal(moved, sharpness), given=[Eq(loss, 0)])


@cv.claim("tr(G⁺H) at a perfect fit, under any invertible linear map")
def linear_chart():
    """With θ = Pφ, the chain rule turns the outputs' Jacobian J into JP, and H into PᵀHP.

    Where the loss has no slope in the outputs, H = JᵀMJ, with M its Hessian in them. J may have any
    rank, so this covers the two layers: J = [b a], M = 1 and P = diag(s, 1/s).
    """
    H = J.T * M * J
    return cv.prove(
        cv.equal(relative_sharpness(J * P, P.T * H * P), relative_sharpness(J, H)),
        given=[cv.invertible(P)],
    )


@cv.claim("The two layers have such a Hessian at each minimum")
def hessian_at_a_perfect_fit():
    jacobian = cv.Model(a * b, inputs=[], parameters=[a, b]).jacobian
    return cv.prove(cv.equal(hessian(loss, [a, b]), jacobian.T * jacobian), given=[Eq(loss, 0)])


def in_a_curved_chart(critical):
    """For any model f, loss L and chart θ = ψ(u), with one parameter and one output."""
    f, L, psi = Function("f"), Function("L"), Function("ψ")

    def ratio(output, parameter):
        return L(output).diff(parameter, 2) / output.diff(parameter) ** 2

    old, new = ratio(f(x), x).subs(x, psi(u)), ratio(f(psi(u)), u)
    given = [f(psi(u)).diff(u) ** 2 > 0]
    if critical:
        given.append(Eq(L(f(psi(u))).diff(u), 0))
    return cv.prove(cv.equal(new, old), given)


@cv.claim("H/G at a critical point, in a curved chart of one parameter")
def curved_chart_at_critical_point():
    return in_a_curved_chart(critical=True)


@cv.claim("The same at any point", expect="refuted", corrected_by=curved_chart_at_critical_point)
def curved_chart_anywhere():
    return in_a_curved_chart(critical=False)
