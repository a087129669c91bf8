"""The public derivatives, with the `.doit()` that only the prover can give them."""

from typing import Any

from .kernel.errors import Rejected
from .statements.errors import StatementError
from .statements.from_sympy import Reader
from .statements.to_sympy import to_sympy
from .statements.vocabulary.derivatives import Differentiation, diff, grad, hessian, jacobian
from .statements.vocabulary.functions import function

__all__ = ["diff", "function", "grad", "hessian", "jacobian"]


def formula(derivative: Any) -> Any:
    from .prover.indices.words import formula_of  # Stating a claim should not load the search.

    reader = Reader()
    try:
        return to_sympy(formula_of(reader.read(derivative)), reader.symbols.originals)
    except Rejected as error:
        raise StatementError(f"{derivative} has no formula here: {error}") from None


Differentiation.work_out = staticmethod(formula)
