"""The lower triangle of A·Bᵀ for a few long rows, by whichever BLAS call is quickest."""

import numpy as np

from ..arrays import Array

FEW_ROWS = 4  # Up to here, dot products are quickest.
MANY_ROWS = 40  # From here on, one large product is.
PANEL_ROWS, PANEL_LENGTH = 8, 256


def add_lower(total: Array, left: Array, right: Array) -> None:
    """Add to `total`, (..., n, n), from rows (..., n, length). The upper triangle is junk."""
    count, length = left.shape[-2:]
    if count <= FEW_ROWS:
        for row in range(count):
            dots = np.vecdot(left[..., row : row + 1, :], right[..., : row + 1, :])
            total[..., row, : row + 1] += dots
    elif count >= MANY_ROWS or length % PANEL_LENGTH:
        total += left @ right.mT
    else:
        # BLAS multiplies small panels in place, where a large product spends its time on copying.
        left, right = (
            rows.reshape(*rows.shape[:-1], -1, PANEL_LENGTH).swapaxes(-2, -3)
            for rows in (left, right)
        )
        height = min(PANEL_ROWS, count - 1)
        for start in range(0, count, height):
            # One more row keeps the first panel off NumPy's slower path for X·Xᵀ.
            end = start + height + (start == 0)
            panels = left[..., start : start + height, :] @ right[..., :end, :].mT
            total[..., start : start + height, :end] += panels.sum(axis=-3)
