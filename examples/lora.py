"""Descent on the factors of W = BA depends on the factorisation, unless it is preconditioned.

For an invertible R, the factors BR and R⁻¹A give the same W, and so the same gradient D in W.
"""

from sympy import MatrixSymbol, symbols

import covarify as cv

m, n, k = symbols("m n k", integer=True, positive=True)
alpha = symbols("α", positive=True)
B, A = MatrixSymbol("B", m, k), MatrixSymbol("A", k, n)
D, R = MatrixSymbol("D", m, n), MatrixSymbol("R", k, k)
full_rank = [cv.full_column_rank(B), cv.full_row_rank(A)]

# A loss whose gradient in W is D has the same gradients in the factors as ⟨D, W⟩.
loss = cv.dot(D, B * A)
gradient_B, gradient_A = cv.grad(loss, B), cv.grad(loss, A)

plain = (B - alpha * gradient_B) * (A - alpha * gradient_A)
preconditioned = (B - alpha * gradient_B * cv.inv(A * A.T)) * (
    A - alpha * cv.inv(B.T * B) * gradient_A
)


def same_after_refactoring(new_weights):
    return cv.equal(new_weights.xreplace({B: B * R, A: cv.inv(R) * A}), new_weights)


@cv.claim("Plain descent, for any R", expect="refuted", corrected_by="preconditioned_descent")
def plain_descent():
    return cv.prove(same_after_refactoring(plain), [*full_rank, cv.invertible(R)])


@cv.claim("Plain descent, for an orthogonal R")
def plain_descent_rotated():
    return cv.prove(same_after_refactoring(plain), [cv.orthogonal(R)])


@cv.claim("Preconditioned descent, for any R")
def preconditioned_descent():
    """The new W is the same at any step size, not only to first order."""
    return cv.prove(same_after_refactoring(preconditioned), [*full_rank, cv.invertible(R)])
