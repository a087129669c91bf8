"""A statement that can be sampled, in place of one with sizes, means, classes and "for all".

Each point that meets its hypotheses gives numbers, functions and measures that meet the original's.
If an assumed "for all" could only be tried at some values, that is not certain, and it says so.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from ...symbolic.kernel.meaning import slot
from ...symbolic.kernel.terms import (
    FUNCTIONS,
    MEASURES,
    NAMING,
    ONE,
    Statement,
    Term,
    all_of,
    conjuncts,
    dimensions,
    make,
    number,
    subterms,
)
from ...symbolic.kernel.theories.measures import Atoms
from ...symbolic.kernel.variables import free_variables, functions
from ..binders import entry_name, places, work_out
from ..derivatives import with_bodies
from ..operators import Unsupported
from .definitions import with_definitions
from .demands import Demand, with_demands_met
from .families import Member, member, polynomial, turning
from .flows import with_flows
from .for_all import enough_for, only_tested, samples_of
from .pointwise import at_the_points_used
from .sequences import Keys, as_variables, label, put_in, tidied
from .textbook import spelled_out
from .written_out import instances_in, unbounded_claims, within, written_out

# By turn, for a scalar and for an entry of a matrix.
_DEGREES = ((2, 1), (2, 1), (2, 1), (1, 1), (2, 1), (0, 0), (2, 1))
# A size, a number of atoms, and any other count. A long run shows an error in a rate's order.
_SMALL = (
    (2, 2, 2),
    (1, 2, 1),
    (1, 2, 6),
    (2, 3, 1),
    (1, 3, 3),
    (3, 2, 2),
    (1, 1, 4),
    (2, 1, 3),
    (1, 4, 2),
)

Terms = tuple[Term, ...]
Counts = tuple[tuple[Term, Term], ...]


class StandIn(NamedTuple):
    statement: Statement
    is_certain: bool
    remarks: tuple[str, ...]  # Which family each function is from.


def stand_in(
    original: Statement, counts: Mapping[Term, Term], turn: int, *, only_sample: bool = False
) -> StandIn:
    """At these counts. Each `turn` draws the functions from other families."""
    statement = _with_windows(original, counts)
    given, members = _with_families(statement, counts, turn)
    formulas, start, mappings = _with_solutions(
        Statement(statement.goal, tuple(given)), tuple(counts.items()), tuple(members)
    )
    if instances_in(*formulas[start:]):
        fill = partial(_with_polynomials, mappings=mappings, turn=turn)
        flowed = with_flows(formulas, start, fill)
        others, universal = at_the_points_used(flowed[:start], flowed[start:])
        formulas, start = tuple(fill([*others, *universal], len(others))), len(others)
    drawn, is_enough = _without_instances(formulas, start, mappings, only_sample)
    remarks = tuple(each.description for each in members if each.description)
    return StandIn(drawn, is_enough and statement.given == original.given, remarks)


# Rounds often share their counts, and then differ in few of these stages, or in none.
@lru_cache(maxsize=8)
def _with_solutions(
    statement: Statement, counts: Counts, members: tuple[Member, ...]
) -> tuple[Terms, int, Terms]:
    """The formulas, the place from which they must hold at all instances, and the mappings."""
    goal, *given = spelled_out(statement, to_draw=True).formulas
    given = [part for formula in given for part in conjuncts(formula)]
    claims = {formula: unbounded_claims(formula) for formula in given}
    if False in unbounded_claims(goal) or any(len(each) > 1 for each in claims.values()):
        raise Unsupported("no sample can test a 'for all' that is denied")
    plain = [formula for formula in given if True not in claims[formula]]
    assumed = [formula for formula in given if True in claims[formula]]
    written = _written(Statement(goal, (*plain, *assumed)), counts)
    others = [*written[: len(plain) + 1], *(x for each in members for x in each.conditions)]
    universal = [part for formula in written[len(plain) + 1 :] for part in conjuncts(formula)]
    mappings = tuple(
        make("mapping", *(work_out(size, dict(counts)) for size in x.shape), ONE, data=(name, ()))
        for name, x in functions(goal, *given).items()
        if x.shape
    )
    # A recurrence is used while its functions are unknown, since they are then plainly smooth.
    bodies, start = {each.name: each.body for each in members}, len(others)
    formulas = with_definitions(with_flows([*others, *universal], start), start, bodies)
    if bodies:
        whole = with_bodies(make("and", *formulas), lambda x: bodies.get(x.data[0]))
        formulas = list(whole.arguments)
    return tuple(with_definitions(formulas, start, ())), start, mappings


@lru_cache(maxsize=8)
def _written(statement: Statement, counts: Counts) -> Terms:
    return tuple(tidied(written_out(statement, dict(counts)).formulas))


@lru_cache(maxsize=8)
def _without_instances(
    formulas: Terms, start: int, mappings: Terms, only_sample: bool
) -> tuple[Statement, bool]:
    """Also whether what stands for those from `start` on is enough for them."""
    found, is_enough = list(formulas), True
    for index in range(start, len(found)):
        if instances_in(found[index]):
            enough = None if only_sample else enough_for(found[index])
            found[index] = enough or samples_of(found[index])
            is_enough &= enough is not None
    goal, *given = as_variables(found, mappings)
    return Statement(goal, tuple(given)), is_enough


def small_counts(statement: Statement) -> list[Callable[[Term], int]]:
    """Choices of counts at which a "for all" over a function's inputs is cheap to meet."""
    sizes = dimensions(*statement.formulas)
    atoms = [Atoms(x.arguments[1:]).count for x in statement.given if x.operator in MEASURES]

    def choose(row: Sequence[int], count: Term) -> int:
        return row[0 if count in sizes else 1 if count in atoms else 2]

    return [partial(choose, row) for row in _SMALL]


def _with_windows(statement: Statement, counts: Mapping[Term, Term]) -> Statement:
    """An assumed "for all" over integers is tried a little beyond the indices of the goal."""
    reach = max([1, *(abs(int(each.data)) for each in counts.values())]) + 1
    measures = (x for x in statement.given if x.operator in MEASURES)
    atoms = {variable for each in measures for variable in each.arguments[1:]}
    given = tuple(within(formula, reach + 2, atoms) for formula in statement.given)
    if given == statement.given:
        return Statement(statement.goal, given)
    return Statement(within(statement.goal, reach, atoms), given)


def _with_families(
    statement: Statement, counts: Mapping[Term, Term], turn: int
) -> tuple[list[Term], list[Member]]:
    """The hypotheses, with conditions on a family's constants for those that it meets by design."""
    demands: dict[str, list[Demand]] = {}

    def fits(found: Sequence[Demand]) -> bool:
        """A family has its class in one input only."""
        earlier = demands.get(found[0].function.data[0], [])
        return len({each.slot for each in (*earlier, *found)} - {None}) <= 1

    def note(found: list[Demand]) -> None:
        if fits(found):
            demands.setdefault(found[0].function.data[0], []).extend(found)

    def meet(found: list[Demand]) -> Term | None:
        bounds = members[found[0].function.data[0]].bounds
        if not fits(found):
            return None
        conditions = all_of(each.condition(bounds) for each in found)
        # The member is built to meet these, often with no room, so a plan must not look for any.
        is_steered = all(x.field in ("least", "most") and x.constant in known for x in found)
        is_minimum = found[0].field == "floor" and found[0].slot is not None
        return only_tested(conditions) if is_steered or is_minimum else conditions

    for formula in statement.given:
        with_demands_met(formula, note)
    if not demands:
        return list(statement.given), []
    terms, free = subterms(*statement.given), {*free_variables(*statement.formulas)}
    unknown = {x for x in terms if x.operator in (*FUNCTIONS, *NAMING)}
    constants = {each.constant for found in demands.values() for each in found}
    known = {
        x for x in constants if unknown.isdisjoint(subterms(x)) and {*free_variables(x)} <= free
    }
    members = {name: member(found, known, counts, turn) for name, found in demands.items()}
    return [with_demands_met(formula, meet) for formula in statement.given], [*members.values()]


def _with_polynomials(
    formulas: Sequence[Term], start: int, mappings: Sequence[Term], turn: int
) -> list[Term]:
    """For each function that the formulas from `start` on still apply to an instance."""
    keys, bodies = Keys(formulas), {}
    larger = (x for x in mappings if x.shape != (ONE, ONE))
    entries = {entry_name(x, *at): (x, at) for x in larger for at in places(x.rows, x.columns)}
    for term in subterms(*formulas[start:]):
        if term.operator == "apply" and keys(term) not in bodies and instances_in(term):
            name, numbers = keys(term)
            slots = [slot(index) for index, each in enumerate(numbers) if each is None]
            whole, at = entries.get(name, (term, (0, 0)))
            if turn % 4 == 1 and whole.shape == (number(len(slots)), ONE):
                bodies[name, numbers] = turning(label(whole.data[0], numbers), slots, at[0])
                continue
            degree = _DEGREES[turn % len(_DEGREES)][name in entries]
            is_positive = term.data[2] != "real"
            bodies[name, numbers] = polynomial(label(name, numbers), slots, degree, is_positive)
    return put_in(formulas, keys, bodies)
