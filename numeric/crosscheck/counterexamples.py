"""The cross-check of a refutation, at its witness. Floats search for where a "for all" fails."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce

import numpy as np

from ...symbolic.kernel.meaning import Witness
from ...symbolic.kernel.terms import Statement, Term, make
from ...symbolic.notation.escape import printable
from ...symbolic.notation.plain import show
from ..arrays import Array
from ..binders import TooLong
from ..operators import Unsupported
from .for_all import enough_for
from .interpreter import ORDERS, Evaluation
from .number_systems import Floats
from .outcomes import CrossCheck, at, name_of, settle, sides_of
from .point_plans import Plan
from .random_points import draw, landmarks, literal
from .textbook import spelled_out
from .written_out import at_witness, instances_in, unbounded_claims, within

MOST_BITS_FOR_AN_EXACT_POINT = 65536
_MOST_BITS_FOR_AN_INSTANCE = 8192
_POINTS, _GENERATIONS, _PARENTS, _CANDIDATES = 384, 8, 12, 4
_REACH = 12  # Of a "for all" over integers that must be written out.


def place_of(witness: Witness, instances: Mapping[Term, Term]) -> str:
    return ", ".join(
        f"{name_of(key) if isinstance(key, Term) else printable(key)} = {show(value)}"
        for key, value in [*witness.items(), *instances.items()]
    )


def check_refutation(original: Statement, witness: Witness) -> CrossCheck:
    """Each hypothesis must hold at the witness, and the goal must fail."""
    spelled, is_whole = spelled_out(original), True
    try:
        written, values = at_witness(spelled, witness)
    except Unsupported:  # A limit may depend on the variable of a "for all".
        goal, *given = (within(formula, _REACH) for formula in spelled.formulas)
        (written, values), is_whole = at_witness(Statement(goal, tuple(given)), witness), False
    reason, hypotheses = None, zip(original.given, written.given, strict=True)
    for stated, wanted in [*hypotheses, (None, make("not", written.goal))]:
        claims = unbounded_claims(stated or make("not", original.goal))
        if len(claims) > 1:
            reason = "no sample can test a 'for all' that is both asserted and denied"
        elif False in claims:
            if any(found(wanted)[0] == 1 for found, _ in _tried(make("not", wanted), values)):
                continue
            if not stated and is_whole and _surely(written.goal, values):
                return CrossCheck(1, disagreement=at(place_of(witness, {}), "the goal holds"))
            reason = f"no sample was found at which {show(stated or original.goal, 80)} "
            reason += "holds" if stated else "fails"
        elif not (tried := list(_tried(wanted, values))):
            reason = "the counterexample's values are too extreme to evaluate"
        else:
            for found, instances in (each for each in tried if each[0](wanted)[0] != 1):
                outcome = (
                    f"{show(stated)} does not hold" if stated else _unrefuted(written.goal, found)
                )
                return CrossCheck(1, disagreement=at(place_of(witness, instances), outcome))
    return CrossCheck(0, reason=reason) if reason else CrossCheck(1)


def _unrefuted(goal: Term, evaluation: Evaluation) -> str:
    outcome = "the goal holds" if evaluation(goal)[0] == 1 else "the goal is undefined"
    return outcome + sides_of(goal, evaluation)


def _exactly(formula: Term, values: Mapping[Term, Term], most_bits: int) -> Evaluation | None:
    return settle([formula], partial(Evaluation, points={}, definitions=values), most_bits)


def _surely(formula: Term, values: Mapping[Term, Term]) -> bool:
    """Whether it is certain to hold at all its instances."""
    with suppress(TooLong):
        if enough := enough_for(formula):
            evaluation = _exactly(enough, values, MOST_BITS_FOR_AN_EXACT_POINT)
            return evaluation is not None and bool(evaluation(enough)[0] == 1)
    return False


def _tried(
    formula: Term, values: Mapping[Term, Term]
) -> Iterator[tuple[Evaluation, Mapping[Term, Term]]]:
    """The formula in mpmath, at the few instances where it is most likely to fail."""
    for instances in _suspects(formula, values) if instances_in(formula) else [{}]:
        most = _MOST_BITS_FOR_AN_INSTANCE if instances else MOST_BITS_FOR_AN_EXACT_POINT
        if evaluation := _exactly(formula, {**values, **instances}, most):
            yield evaluation, instances


def _suspects(formula: Term, values: Mapping[Term, Term]) -> list[dict[Term, Term]]:
    """Random points, then generations of points near those where the formula barely holds."""
    random, variables = np.random.default_rng(0), instances_in(formula)
    marks = landmarks([formula, *values.values()])
    points = {x: draw(x, Plan(), marks, random, _POINTS) for x in variables}
    # Some points are whole, and some are all small or all large.
    scales = 2.0 ** (random.integers(-12, 13, _POINTS) * (random.random(_POINTS) < 0.3))
    is_whole = random.random(_POINTS) < 0.2
    points = {x: np.where(is_whole, np.round(3 * v.T), v.T * scales).T for x, v in points.items()}
    found = [{x: literal(np.ones_like(v[0])) for x, v in points.items()}]
    for generation in range(_GENERATIONS):
        room = np.broadcast_to(_room(formula, Evaluation(Floats(), points, values)), _POINTS)
        # Among the failures the ordinary ones come first, since extreme ones may be rounding.
        order = np.argsort(np.where(room < 0, -1, np.nan_to_num(room, nan=np.inf)), kind="stable")
        chosen = [*order[: _CANDIDATES if room[order[0]] < 0 else 0], np.isnan(room).argmax()]
        if room[order[0]] < 0 or generation == _GENERATIONS - 1:
            chosen = [*dict.fromkeys([order[0], *chosen])]
            return [*({x: literal(v[k]) for x, v in points.items()} for k in chosen), *found]
        parents = np.resize(order[:_PARENTS], _POINTS)
        steps = 2.0 ** random.integers(-8, 3, _POINTS) * (np.arange(_POINTS) >= _PARENTS)
        for x, v in points.items():
            moves = np.round(random.normal(size=v.shape) * 64) / 64
            points[x] = v[parents] + (moves.T * steps).T
    return found


def _room(formula: Term, evaluation: Evaluation) -> Array:
    """Negative where the formula is false. Elsewhere, how far it is from that, up to 1."""
    operator, parts, truth = formula.operator, formula.arguments, evaluation(formula)
    room = np.ones(1)
    if operator == "not" and parts[0].operator == "not":
        room = _room(parts[0].arguments[0], evaluation)
    elif operator == "and":
        room = reduce(np.fmin, (_room(part, evaluation) for part in parts), room)
    elif operator == "implies":
        room = np.where(evaluation(parts[0]) == 1, _room(parts[1], evaluation), 1)
    elif operator in ORDERS:
        left, right = map(evaluation, parts)
        gap = abs(left - right) / (abs(left) + abs(right))
        # A tie is usually a trivial instance, such as a step of 0.
        room = np.where(gap > Floats.tolerance, gap, 1)
    return np.where(truth == 1, room, truth - 1)
