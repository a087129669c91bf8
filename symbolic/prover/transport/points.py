"""Under θ ↦ Pθ + b, an average of points is a point, and a difference of points is a step."""

from collections.abc import Callable, Collection, Sequence

from ...kernel.errors import TooLarge
from ...kernel.normal_form import Algebra
from ...kernel.terms import Term, fold, replace, zero_like
from .plan import POINT, UNCHANGED, Kind, Motions
from .schemas import letters

_MOST_WORK = 100_000


def combination(
    term: Term, kinds_of: Callable[[Term], Collection[Kind]], motions: Motions
) -> tuple[Kind, dict[Term, Kind]] | None:
    """The law of a weighted sum of points and steps, with those of its parts and their weights."""
    if not motions.offset or term.shape != motions.offset.shape or not _is_linear(term):
        return None
    step, parts = motions.kind(term, -1, 0), dict[Term, Kind | None]()

    def opened(part: Term) -> Sequence[Term]:
        known = () if part is term else kinds_of(part)
        kind = next(
            (x for x in ((POINT, step) if part.shape else (UNCHANGED,)) if x in known), None
        )
        if _is_linear(part) and (kind is None or not part.shape):
            return part.arguments
        if part.operator != "number":
            parts[part] = kind
        return ()

    fold(term, lambda *_: None, children=opened)
    laws = {part: kind for part, kind in parts.items() if kind is not None}
    if len(laws) < len(parts):
        return None
    values = dict(zip(laws, letters([*laws]), strict=True))
    for part in (each for each in laws if each.shape):
        values[part] = motions.offset if laws[part] == POINT else zero_like(part)
    algebra = Algebra(most_work=_MOST_WORK)
    try:
        weight = algebra.expand(replace(term, values))
        if weight == algebra.expand(motions.offset):
            return POINT, laws
    except TooLarge:
        return None
    return None if weight else (step, laws)


def _is_linear(term: Term) -> bool:
    matrices = sum(bool(each.shape) for each in term.arguments)
    return term.operator == "add" or (term.operator == "multiply" and matrices < 2)
