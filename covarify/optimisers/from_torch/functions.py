"""Each function of PyTorch that has a reading, by its name."""

from collections.abc import Callable
from typing import Any

import torch

from .copies import COPIES
from .entrywise import ENTRYWISE
from .products import PRODUCTS
from .reductions import REDUCTIONS
from .tensors import array_of, as_tensor, dtype_of, shape_of
from .views import VIEWS


def _size(input: Any, dim: int | None = None) -> Any:
    return shape_of(input) if dim is None else shape_of(input)[dim]


def _item(input: Any) -> Any:
    value = as_tensor(input).as_number()
    return bool(value) if dtype_of(input) == torch.bool else value


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **(ENTRYWISE | COPIES | VIEWS | REDUCTIONS | PRODUCTS),
    "size": _size,
    "item": _item,
    "numel": lambda input: shape_of(input).numel(),
    "dim": lambda input: 1 if as_tensor(input).traced_view.form else len(array_of(input).shape),
    "is_complex": lambda input: False,
    "is_floating_point": lambda input: dtype_of(input).is_floating_point,
    "requires_grad_": lambda input, mode=True: input,
    "share_memory_": lambda input: input,
}
SYNONYMS = {
    **{"subtract": "sub", "multiply": "mul", "divide": "div", "true_divide": "div", "sgn": "sign"},
    **{"negative": "neg", "absolute": "abs", "clip": "clamp", "arctan": "atan", "mm": "matmul"},
    **{"greater": "gt", "greater_equal": "ge", "less": "lt", "less_equal": "le", "mv": "matmul"},
    **{"not_equal": "ne", "ger": "outer", "linalg_inv": "inverse", "reshape_as": "view_as"},
    **{"nelement": "numel", "ndimension": "dim", "vdot": "dot"},
}
