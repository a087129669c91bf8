"""Which families to try for a statement, and which of its functions each is for."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ....kernel.logic import negate
from ....kernel.meaning import slot
from ....kernel.scopes import guard, instantiate
from ....kernel.terms import (
    FUNCTIONS,
    VARIABLES,
    Term,
    any_of,
    conjuncts,
    entries_moved,
    fold,
    inputs_of,
    subterms,
)
from ....kernel.variables import functions
from ...base.quantifiers import is_over_integers
from ..witness import is_slot
from .families import (
    CUBIC,
    FAMILIES,
    FLOWS,
    GAUSSIAN,
    GEOMETRIC,
    QUADRATIC,
    RESONANCE,
    SIGMOID,
    STEADY,
    Family,
)
from .universals import bound_variable

# Each fails only where a determinant vanishes, but for most polynomials that is somewhere.
_NONDEGENERATE = ("unequal", "invertible", "full_row_rank", "full_column_rank")
# An identity is solved power by power, which cannot be done through these.
_INVERSES = ("inverse", "pseudoinverse")


class Selection:
    """`families` has them in the order in which they are tried."""

    def __init__(self, required: Term, target: Term) -> None:
        binders = [x for x in subterms(required, target) if x.operator == "always"]
        self._bound_over = _functions_under(binders)
        self._sequences = _functions_under([x for x in binders if is_over_integers(x)], True)
        laws = list(_laws(required))
        solved = _times([law for law in laws if law.operator == "equal"])
        self._times = solved or _times([law for law in laws if _is_bound_on_a_slope(law)])
        inverted = [term for term in subterms(*laws) if term.operator in _INVERSES]
        nondegenerate = [law for law in laws if law.operator in _NONDEGENERATE]
        self._degrees = _steady_degrees([*nondegenerate, *inverted])
        self.families = [*FAMILIES] if self._bound_over else [QUADRATIC, CUBIC]
        self.families[1:1] = [GEOMETRIC] if self._sequences else []
        if solved:
            flows = _flows([law for law in laws if law.operator == "equal"], solved)
            self.families[:1] = [*flows, QUADRATIC._replace(cost=flows[-1].cost)]
        elif self._times:
            self.families.insert(1, FLOWS[0])
        elif self._degrees:
            self.families.insert(0, STEADY)

    def family_of(self, name: str, chosen: Family) -> Family:
        """That of one function, in a layout that has chosen this one."""
        if chosen.modes and name in self._times:
            return chosen._replace(time=self._times[name])
        if chosen.modes or chosen is STEADY:
            return QUADRATIC._replace(most_degrees=tuple(self._degrees.get(name, {}).items()))
        varied = self._sequences if chosen is GEOMETRIC else self._bound_over
        return chosen if name in varied or not varied else QUADRATIC


def at_named_points(required: Term, target: Term) -> list[Term]:
    """Each nondegeneracy "for all", at the target's inputs. No probe would hit a lone zero."""
    applied = [term for term in subterms(target) if term.operator in FUNCTIONS]
    inputs = (x for term in applied for x in term.arguments if x.operator in VARIABLES)
    points = list(dict.fromkeys(inputs))
    return [
        any_of([negate(guard(law, point)), instantiate(law.arguments[0], point)])
        for law in conjuncts(required)
        if law.operator == "always" and law.arguments[0].operator in _NONDEGENERATE
        for point in points
        if point.shape == bound_variable(law).shape
    ]


def _functions_under(binders: Sequence[Term], innermost: bool = False) -> set[str]:
    """Those that move with a bound variable. With `innermost`, not through another function."""
    moving = [term for term in subterms(*binders) if term.operator in FUNCTIONS and term.loose]
    return {term.data[0] for term in moving if not (innermost and functions(*term.arguments))}


def _laws(formula: Term, depth: int = 0) -> Iterator[Term]:
    """What is required for all values of some variables, with a slot for each of those."""
    for part in conjuncts(formula):
        if part.operator == "always" and not is_over_integers(part):
            named = slot(depth, bound_variable(part).shape)
            yield from _laws(instantiate(part.arguments[0], named), depth + 1)
        elif depth:
            yield part


def _moving_inputs(laws: Sequence[Term]) -> Iterator[tuple[str, int, Term, int]]:
    """For each input that moves in a law: its function, place, value and order of derivative."""
    for term in subterms(*laws):
        if term.operator == "apply":
            inputs, orders = term.arguments, list(term.data[1])
        elif term.operator == "mapping":
            inputs, moved = inputs_of(term), [place for place, _, _ in entries_moved(term)]
            orders = [moved.count(place) for place in range(len(inputs))]
        else:
            continue
        for place, (value, order) in enumerate(zip(inputs, orders, strict=True)):
            if any(x.operator in VARIABLES and is_slot(x) for x in subterms(value)):
                yield term.data[0], place, value, order


def _is_bound_on_a_slope(law: Term) -> bool:
    """As in Grönwall's lemma. With a second variable, it is rather about a class of function."""
    return law.operator in ("greater", "greater_equal") and slot(1) not in subterms(law)


def _times(laws: Sequence[Term]) -> dict[str, int]:
    """The functions that the laws tie to their own slopes, and in which input."""
    orders: dict[tuple[str, int], set[int]] = {}
    for name, place, value, order in _moving_inputs(laws):
        if value.operator == "variable":
            orders.setdefault((name, place), set()).add(order)
    return dict(key for key, found in orders.items() if len(found) > 1)


def _flows(equations: Sequence[Term], paths: Collection[str]) -> list[Family]:
    """The families that may solve these differential equations, the likeliest first."""

    def degrees(term: Term, parts: list[tuple[int, bool]]) -> tuple[int, bool]:
        """Its degree in the paths, and whether time stands in it outside of them."""
        if term.operator in FUNCTIONS and term.data[0] in paths:
            return 1, False
        own = [degree for degree, _ in parts]
        degree = sum(own) if term.operator == "multiply" else max(own, default=0)
        is_time = term.operator == "variable" and is_slot(term)
        return degree * (1 + (term.operator == "power")), is_time or any(x for _, x in parts)

    found: dict[Term, tuple[int, bool]] = {}
    for equation in equations:
        fold(equation, degrees, found)
    products = [found[term] for term in found if term.operator in ("multiply", "power")]
    is_scalar = not any(each.arguments[0].shape for each in equations)
    is_of_second_order = any(order > 1 for *_, order in _moving_inputs(equations))
    return [
        *([SIGMOID] if is_scalar and any(degree > 1 for degree, _ in products) else []),
        *([GAUSSIAN] if (1, True) in products else []),
        *FLOWS,
        *([RESONANCE] if is_of_second_order or len(paths) > 1 else []),
    ]


def _steady_degrees(conditions: Sequence[Term]) -> dict[str, dict[int, int]]:
    """For each function, the degrees in its inputs at which the conditions stay constant."""
    degrees: dict[str, dict[int, int]] = {}
    for name, place, _, order in _moving_inputs(conditions):
        own = degrees.setdefault(name, {})
        own[place] = min(order, own.get(place, order))
    return degrees
