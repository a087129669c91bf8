"""The classes of map, and what a proof may assume of each."""

import difflib
from typing import Any, NamedTuple


class MapClass(NamedTuple):
    """A kind of change of parameters."""

    name: str
    predicate: str | None  # True of the Jacobian P of every member. None if P = I.
    inside: tuple[str, ...] = ()  # The classes that lie directly inside it.
    fixes_origin: bool = True
    is_affine: bool = True


_CLASSES = (
    MapClass("translation", None, fixes_origin=False),
    MapClass("permutation", "orthogonal"),
    MapClass("orthogonal", "orthogonal", ("permutation",)),
    MapClass("scaling", "positive_definite"),
    MapClass("linear", "invertible", ("orthogonal", "scaling")),
    MapClass("affine", "invertible", ("translation", "linear"), fixes_origin=False),
    MapClass("diffeomorphism", "invertible", ("affine",), fixes_origin=False, is_affine=False),
    MapClass("submersion", "full_row_rank", ("diffeomorphism",), False, False),
)
BY_NAME = {each.name: each for each in _CLASSES}


def named(name: Any) -> MapClass:
    if isinstance(name, str) and name.strip().lower() in BY_NAME:
        return BY_NAME[name.strip().lower()]
    nearest = difflib.get_close_matches(str(name).lower(), BY_NAME, n=1, cutoff=0.4)
    advice = f"Did you mean {nearest[0]!r}? " if nearest else ""
    raise ValueError(
        f"{name!r} is no class of map. {advice}Use one of {', '.join(BY_NAME)}, or one "
        "cv.Reparameterization"
    )
