"""Whether a process can meet its hypotheses for some steps. No proof rests on it.

A state can be such that nothing meets a hypothesis at a later step, and a claim about that step
would then say nothing.
"""

from random import Random

from flint import ctx, fmpq, fmpq_mat

from ...kernel.errors import Rejected
from ...kernel.evaluation import Value, evaluate, literal_term
from ...kernel.meaning import Witness, meaning, with_functions
from ...kernel.terms import Term, conjuncts, dimensions, replace
from ...kernel.variables import free_variables
from .process import COUNTER, Process

_STEPS, _RUNS, _BITS = 3, 12, 256


def first_impossible_step(process: Process, point: Witness) -> int | None:
    """The first step, from 1, that no run reached. `point` meets the hypotheses at one step."""
    sizes = {size: point.get(size) or literal_term(fmpq(2)) for size in dimensions(*process.roots)}
    literal = {size: value for size, value in sizes.items() if value}

    def concrete(term: Term) -> Term:
        return with_functions(replace(meaning(term).value, literal), point)

    random, most = Random(0), 0
    try:
        given = [concrete(part) for each in process.given for part in conjuncts(each)]
        rows = zip(process.states, process.first, process.following, strict=True)
        states = {concrete(x): (concrete(first), concrete(later)) for x, first, later in rows}
        free = [x for x in free_variables(*process.roots) if x not in (*process.states, *literal)]
        start = {concrete(x): evaluate(point[x], {}) if x in point else None for x in free}
        moving = {concrete(x) for x in process.moving}
        with ctx.workprec(_BITS):
            for run in range(_RUNS):
                # The first run stays at the point, which suits hypotheses that few points meet.
                most = max(most, _run(given, states, start, moving if run else set(), random))
                if most == _STEPS:
                    return None
    except Rejected:  # Too large to evaluate, which says nothing about the hypotheses.
        return None
    return most + 1


def _run(
    given: list[Term],
    states: dict[Term, tuple[Term, Term]],
    start: dict[Term, Value],
    moving: set[Term],
    random: Random,
) -> int:
    """For how many steps no hypothesis fails."""
    point = {x: _drawn(x, random) if value is None else value for x, value in start.items()}
    for count in range(_STEPS):
        point |= {x: _drawn(x, random) for x in start if x in moving} | {COUNTER: fmpq(count)}
        if not count:
            point |= {x: evaluate(first, dict(point)) for x, (first, _) in states.items()}
        values = dict(point)
        if any(evaluate(each, values) is False for each in given):
            return count
        point |= {x: evaluate(later, values) for x, (_, later) in states.items()}
    return _STEPS


def _drawn(variable: Term, random: Random) -> Value:
    if not variable.shape:
        return fmpq(random.randint(1, 9), 10)
    rows, columns = (int(size.data) for size in variable.shape)
    entries = [random.choice((-3, -2, -1, 1, 2, 3)) for _ in range(rows * columns)]
    return fmpq_mat(rows, columns, entries)
