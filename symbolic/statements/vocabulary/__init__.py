"""SymPy nodes for stating claims. SymPy never evaluates them, so the prover sees what was typed.

Read `nodes` first. `claims`, `matrices`, `functions`, `derivatives` and `ranges` hold the names.
"""

from typing import Any

import sympy

from ...notation.spellings import SPELLINGS
from . import claims, matrices
from .claims import equal, full_column_rank, full_row_rank, invertible, orthogonal, symmetric
from .matrices import inv, pinv, scalar
from .nodes import Substitution

__all__ = ["Substitution", "equal", "inv", "pinv", "scalar", "sympy_classes"]
__all__ += ["full_column_rank", "full_row_rank", "invertible", "orthogonal", "symmetric"]


def sympy_classes(operator: str) -> list[Any]:
    """The classes that the operator's spelling names."""
    ours = vars(claims) | vars(matrices)
    names = SPELLINGS[operator].sympy
    return [ours[x[3:]] if x.startswith("cv.") else getattr(sympy, x) for x in names]
