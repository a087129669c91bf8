"""Files of claims. After a heading, each line is `label | goal | hypothesis | ...`, in Python."""

import sympy

import covarify as cv

OURS = """
equal inv pinv invertible symmetric orthogonal full_row_rank full_column_rank positive_definite
positive_semidefinite dot norm power expm vec softmax grad jacobian hessian diff sum product forall
mean integral convex strongly_convex lipschitz lipschitz_gradient
"""


def vocabulary(variables):
    """SymPy's names, ours, a few short ones, and the variables'."""
    return {
        **{name: getattr(sympy, name) for name in sympy.__all__},
        **{name: getattr(cv, name) for name in OURS.split()},
        **{"definite": cv.positive_definite, "semidefinite": cv.positive_semidefinite},
        **{"tr": sympy.Trace, "kron": sympy.KroneckerProduct},
        **{variable.name: variable for variable in variables},
    }


def lines_of(*files):
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()[1:]]


def claim_of(line, names):
    """The label, the goal and the hypotheses."""
    label, *texts = line.split(" | ")
    goal, *given = (eval(text, dict(names)) for text in texts)
    return label, goal, given
