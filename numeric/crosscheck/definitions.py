"""Equations that hold at all instances, and that a function can be built to meet.

One may give the function, as x(2, w) = x(1, w) − g(1, w) does. Or it may say that a positive
function's values add up to a constant, as probabilities do.
"""

from collections.abc import Collection, Sequence

from ...symbolic.kernel.meaning import slot
from ...symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    equal,
    fold,
    greater,
    make,
    rebuild,
    replace,
    subterms,
    total,
    zero_like,
)
from ..binders import entries_of, shaped_like
from .for_all import degree, new_instance, only_tested, without_premises
from .sequences import Key, Keys, put_in
from .textbook import square
from .written_out import instances_in, is_instance

# Bodies for functions, and a formula without instances. With both, the equation always holds.
Solution = tuple[dict[Key, Term], Term]


def with_definitions(formulas: Sequence[Term], start: int, taken: Collection[str]) -> list[Term]:
    """Uses those from `start` on, which hold at all instances. `taken` functions stay unknown."""
    formulas = list(formulas)
    for index in range(start, len(formulas)):
        equation = without_premises(formulas[index])
        if equation.operator != "equal" or not instances_in(equation):
            continue
        keys = Keys(formulas)
        for one, other in (equation.arguments, equation.arguments[::-1]):
            if found := _given(one, other, keys, taken) or _normalised(one, other, keys, taken):
                bodies, formulas[index] = found
                formulas = put_in(formulas, keys, bodies)
                break
    return formulas


def _is_value(term: Term, sign: str, taken: Collection[str]) -> bool:
    if term.operator != "apply":
        return False
    name, orders, own = term.data
    return name not in taken and not any(orders) and own == sign


def _keys_in(keys: Keys, *roots: Term) -> set[Key]:
    return {keys(term) for term in subterms(*roots) if term.operator == "apply"}


def _in_slots(term: Term) -> dict[Term, Term]:
    """Each instance in slots, if the arguments that have any are just their entries, each once."""
    variables = instances_in(term)
    moving = [(x, slot(index)) for index, x in enumerate(term.arguments) if instances_in(x)]
    slots = dict(moving)
    if len(slots) < len(moving) or slots.keys() != {*entries_of(*variables)}:
        return {}
    return {each: shaped_like(each, map(slots.__getitem__, entries_of(each))) for each in variables}


def _given(head: Term, value: Term, keys: Keys, taken: Collection[str]) -> Solution | None:
    heads = head.arguments if head.operator == "matrix" else (head,)
    if not all(_is_value(x, "real", taken) for x in heads) or degree(value) is None:
        return None
    bodies, used = {}, _keys_in(keys, value)
    for each, entry in zip(heads, entries_of(value), strict=True):
        key, slots = keys(each), _in_slots(each)
        is_everywhere = key[1].count(None) == len(entries_of(*slots))
        if key in used or key in bodies or not is_everywhere or {*instances_in(value)} - {*slots}:
            return None
        bodies[key] = replace(entry, slots)

    def visit(term: Term, parts: list[Term]) -> Term:
        """What is left is defined just where the value is, since that is smooth in the rest."""
        if is_instance(term):
            return zero_like(term)
        moves = term.operator == "apply" and instances_in(term)
        return total(parts) if moves else rebuild(term, parts)

    return bodies, make("defined", square(fold(value, visit)))


def _normalised(whole: Term, size: Term, keys: Keys, taken: Collection[str]) -> Solution | None:
    """If Σ cᵢ·p(aᵢ, θ) is to be this `size`, divide any positive function by that sum."""
    parts = [x for x in subterms(whole) if x.operator == "apply" and instances_in(x)]
    if whole.shape or not parts or not all(_is_value(x, "positive", taken) for x in parts):
        return None
    slots, stand_ins = _in_slots(parts[0]), {x: new_instance() for x in parts}
    form = replace(whole, stand_ins)
    rest = [form, size, *(argument for each in parts for argument in each.arguments)]
    if (
        not slots
        or any(_in_slots(each) != slots for each in parts)
        or not {*instances_in(form, size)} <= {*stand_ins.values()}
        or not _keys_in(keys, *rest).isdisjoint(map(keys, parts))
        or degree(form) != 1
    ):
        return None
    scale, zeros = size / replace(whole, slots), dict.fromkeys(stand_ins.values(), ZERO)
    bodies = {keys(x): scale * rebuild(x, [*map(slot, range(len(x.arguments)))]) for x in parts}
    weights = [greater(replace(form, zeros | {each: ONE}), 0) for each in zeros]
    return bodies, all_of([greater(size, 0), only_tested(equal(replace(form, zeros), 0)), *weights])
