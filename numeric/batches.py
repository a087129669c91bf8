"""A batch in groups of entries, so that no broadcast array is ever copied whole."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array


class Group(NamedTuple):
    entries: slice  # Of the flattened batch.
    places: tuple[Any, ...]  # The same entries, as indices into the batch axes.
    size: int

    def of(self, array: Array, part: slice = slice(None)) -> Array:
        """From an array of shape (*batch, length, ...), this `part` as (entries, part, ...)."""
        found = array[(*self.places, part)]
        return found if self.size > 1 else found[None]


def groups(batch: tuple[int, ...], together: int) -> Iterator[Group]:
    """A group of one entry has whole numbers for its places, so that it gives views."""
    entries = math.prod(batch)
    for first in range(0, entries, together):
        size = min(together, entries - first)
        flat = np.arange(first, first + size) if size > 1 else first
        yield Group(
            slice(first, first + size), np.unravel_index(flat, batch) if batch else (), size
        )
