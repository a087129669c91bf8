"""The public derivatives, with the `.doit()` that only the prover can give them."""

from .statements.vocabulary.derivatives import diff, grad, hessian, jacobian
from .statements.vocabulary.functions import function

__all__ = ["diff", "function", "grad", "hessian", "jacobian"]
