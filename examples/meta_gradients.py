"""MAML's and Reptile's gradients, to first order in the inner step size α.

L₀ and L₁ are any smooth losses of two parameters, such as those of two batches from one task.
Their gradients and Hessians at the starting point are g₀, g₁, H₀ and H₁.
"""

from sympy import Function, Matrix, expand, hessian, symbols

import covarify as cv


def gradient(loss, variables):
    return Matrix([loss.diff(each) for each in variables])


theta = Matrix(symbols("x y", real=True))
alpha = symbols("α", real=True)
L0, L1 = Function("L0")(*theta), Function("L1")(*theta)
g0, g1 = gradient(L0, theta), gradient(L1, theta)
H0, H1 = hessian(L0, theta), hessian(L1, theta)


def gradient_of_L1(point):
    # Fresh symbols, because SymPy's subs would confuse the x in `point` with that of ∂/∂x.
    fresh = Matrix(symbols("u v", real=True))
    return gradient(Function("L1")(*fresh), fresh).subs(zip(fresh, point, strict=True))


adapted = theta - alpha * g0
twice_adapted = adapted - alpha * gradient_of_L1(adapted)
maml = gradient(Function("L1")(*adapted), theta)
reptile = expand((theta - twice_adapted) / alpha)


@cv.claim("MAML's gradient is g₁ − α(H₁g₀ + H₀g₁) + O(α²)")
def maml_first_order():
    return cv.agree(maml, g1 - alpha * (H1 * g0 + H0 * g1), in_=alpha, order=1)


@cv.claim("Reptile's gradient is g₀ + g₁ − αH₁g₀ + O(α²)")
def reptile_first_order():
    return cv.agree(reptile, g0 + g1 - alpha * H1 * g0, in_=alpha, order=1)


@cv.claim("Reptile's is g₀ + MAML's + O(α²)", expect="refuted", corrected_by=reptile_first_order)
def reptile_is_maml():
    """Reptile does not differentiate through the first step, so it lacks the term in H₀g₁."""
    return cv.agree(reptile, g0 + maml, in_=alpha, order=1)
