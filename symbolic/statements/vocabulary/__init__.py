"""SymPy nodes for stating claims. SymPy never evaluates them, so the prover sees what was typed.

Read `nodes` first. `claims`, `matrices`, `functions`, `derivatives`, `ranges`, `measures` and
`function_classes` hold the names.
"""

from typing import Any

import sympy

from ...notation.spellings import SPELLINGS
from . import claims, matrices
from .claims import equal, full_row_rank
from .matrices import inv, pinv
from .nodes import Substitution

__all__ = ["Substitution", "equal", "full_row_rank", "inv", "pinv", "sympy_classes"]


def sympy_classes(operator: str) -> list[Any]:
    """The classes that the operator's spelling names."""
    ours = vars(claims) | vars(matrices)
    names = SPELLINGS[operator].sympy
    return [ours[x[3:]] if x.startswith("cv.") else getattr(sympy, x) for x in names]
