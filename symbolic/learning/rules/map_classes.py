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
# What may act on one side of a layer's weight.
SIDES = {
    "identity": MapClass("identity", None),
    "permutation": BY_NAME["permutation"]._replace(inside=("identity",)),
    "orthogonal": BY_NAME["orthogonal"],
    "scaling": BY_NAME["scaling"]._replace(inside=("identity",)),
    "linear": BY_NAME["linear"],
}


class Pair(NamedTuple):
    """A kind of change of a layer's weight: W_g = P·W_f·Qᵀ, with P in `left` and Q in `right`."""

    left: MapClass
    right: MapClass


def is_pair(under: Any) -> bool:
    return isinstance(under, tuple | list)


def named(name: Any) -> MapClass:
    rest = ", or one cv.Reparameterization. For a layer rule, give a pair such as "
    return _among(BY_NAME, name, "of map", f'{rest}("orthogonal", "identity")')


def named_pair(names: Any) -> Pair:
    if len(names) != 2:
        raise ValueError(
            f"a layer takes two classes, (left, right), but `under` has {len(names)}. "
            'Use "identity" for a side that does not change'
        )
    return Pair(*(_among(SIDES, name, "for a side of a layer") for name in names))


def _among(classes: dict[str, MapClass], name: Any, role: str, rest: str = "") -> MapClass:
    if isinstance(name, str) and name.strip().lower() in classes:
        return classes[name.strip().lower()]
    nearest = difflib.get_close_matches(str(name).lower(), classes, n=1, cutoff=0.4)
    is_known = isinstance(name, str) and name in BY_NAME | SIDES
    advice = f"Did you mean {nearest[0]!r}? " if nearest and not is_known else ""
    raise ValueError(f"{name!r} is no class {role}. {advice}Use one of {', '.join(classes)}{rest}")
