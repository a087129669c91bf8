"""The released scripts import from each other, so a user's copy of one imports from today's."""

from sympy import Matrix, MatrixSymbol, Ne, symbols

import covarify as cv
from covarify.proofs.decoupling_appendix_b import naturalised
from covarify.proofs.foliated_maml import SIZES, column, gradient, nonzero
from covarify.proofs.foliated_maml_other_losses import form, quadratic_maml


def test_they_keep_their_meaning():
    v, (A, g) = column("v", 2), (MatrixSymbol("A", 2, 2), MatrixSymbol("g", 2, 1))
    assert SIZES == (1, 2, 3)
    assert nonzero(v) == Ne(v[0], 0) | Ne(v[1], 0)
    assert gradient(form(Matrix([[1, 0], [0, 3]]), v), v).doit() == Matrix([2 * v[0], 6 * v[1]])
    assert len(quadratic_maml(Matrix([[symbols("a")]]), column("t", 1)).model) == 1
    assert naturalised(g, A, g, 2) == g + 2 * cv.pinv(A) * g
