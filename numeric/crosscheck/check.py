"""A second opinion on a verdict, from numbers. It shares only the statement with the prover.

Floats screen a batch of points. Only mpmath may object, and only at a precision that was ample.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ...symbolic.kernel.meaning import Witness
from ...symbolic.kernel.terms import Statement, Term, subterms, whole_number
from ...symbolic.notation.escape import printable
from ...symbolic.verdicts.verdict import Finding, Status
from ..binders import TooLong
from ..operators import Unsupported
from .counterexamples import MOST_BITS_FOR_AN_EXACT_POINT, check_refutation, place_of
from .interpreter import Evaluation
from .number_systems import Floats, Precise
from .outcomes import CrossCheck, name_of, objection, settle, text_of
from .point_batches import ROUNDS, Batch, draw_batch
from .random_points import draw_counts, literal
from .stand_ins import small_counts, stand_in
from .textbook import spelled_out
from .written_out import at_witness, instances_in, unbounded_claims

_FIRST_LOOK_BITS = 384
_MOST_BITS_FOR_A_SAMPLE = 8192
_MOST_ROUNDS, _ENOUGH = 18, 50
_MOST_WORK = 60_000  # After this, there are no further rounds if some points were found.
_SUSPECTS, _LATER_SUSPECTS = 4, 2  # For each round.
_COSTLY = 300  # The work of a round beyond which other shapes come before larger sizes.
_ROUNDS_WITH_CONTROLS = 2  # mpmath is slow with matrices, and with equations to solve.


def cross_check(finding: Finding) -> CrossCheck:
    """Test a verdict at points that meet its hypotheses. The same finding gets the same points."""
    if finding.status == Status.UNDECIDED:
        return CrossCheck(0, reason="the claim is undecided, so there is no verdict to check")
    try:
        with np.errstate(all="ignore"):
            if finding.status != Status.REFUTED:
                return _check_proof(finding)
            if finding.witness is None:
                return CrossCheck(0, reason="the refutation has no counterexample")
            return check_refutation(_with_conditions(finding), finding.witness)
    except Unsupported as error:
        return CrossCheck(0, reason=printable(str(error)))


def _with_conditions(finding: Finding) -> Statement:
    """A premise with a "for all" is made a hypothesis too, since only those can have one."""
    goal, given = finding.statement.goal, [*finding.statement.given, *finding.conditions]
    while goal.operator == "implies" and unbounded_claims(goal.arguments[0]):
        given.append(goal.arguments[0])
        goal = goal.arguments[1]
    return Statement(goal, tuple(given))


def _check_proof(finding: Finding) -> CrossCheck:
    whole = _with_conditions(finding)
    total = finding.status == Status.PROVED  # Only then does the verdict say the goal is defined.
    reason, doubt = "no point was found that meets the hypotheses", None
    # By whether the points are certain to meet the hypotheses.
    samples, error, work = {True: 0, False: 0}, 0.0, 0
    random, previous = np.random.default_rng(0), None
    # Functions that a "for all" constrains are drawn from two families at each choice of counts.
    repeats = 2 if True in unbounded_claims(*whole.given) else 1
    first = small_counts(whole) if repeats > 1 else []
    choices = draw_counts(spelled_out(whole), random, _MOST_ROUNDS // repeats, first)
    controlled, counts = 0, dict[Term, Term]()
    costly: list[Mapping[Term, Term]] = []
    for index in range(repeats * len(choices)):
        counts = counts if index % repeats else choices.pop(0)
        only_sample = index >= 2 * ROUNDS and not samples[True]
        try:
            drawn = stand_in(whole, counts, index, only_sample=only_sample)
        except TooLong as refusal:
            reason = str(refusal)
            continue
        # Where the hypotheses determine the functions, the second family changes nothing.
        is_repeat = index % repeats and drawn.statement == previous and samples[True] >= _ENOUGH
        previous = drawn.statement
        if not is_repeat and (drawn.is_certain or not (doubt or samples[True])):
            needs_points = samples[drawn.is_certain] < _ENOUGH
            batch = draw_batch(drawn.statement, index // repeats, random, needs_points)
            has_controls = controlled < _ROUNDS_WITH_CONTROLS or batch.is_plain
            suspects = _SUSPECTS if has_controls or needs_points else _LATER_SUSPECTS
            result = _check_batch(batch, counts, drawn.remarks, total, suspects, has_controls)
            controlled += bool(result.samples)
            work += batch.work
            if batch.work > _COSTLY and any(each.data > 2 for each in counts.values()):
                costly.append(counts)
                choices.sort(key=partial(_adds_little, costly))
            samples[drawn.is_certain] += result.samples
            error = max(error, result.max_error)
            if result.disagreement and drawn.is_certain:
                return CrossCheck(samples[True], error, result.disagreement)
            doubt = doubt or result.disagreement
        is_enough = index + 1 >= repeats * ROUNDS and (samples[True] or samples[False]) >= _ENOUGH
        is_costly = index + 1 >= ROUNDS and samples[True] and work > _MOST_WORK
        if is_enough or is_costly or not (counts or batch.labels):
            break
    if doubt and not samples[True]:
        return CrossCheck(0, reason=f"a 'for all' could only be sampled, and then {doubt}")
    count = samples[True] or samples[False]
    if count < _ENOUGH and (result := _check_instance(whole, finding.instance, total)).samples:
        return CrossCheck(count + 1, error, result.disagreement)
    return CrossCheck(count, error, reason=None if count else reason)


def _adds_little(tried: Sequence[Mapping[Term, Term]], counts: Mapping[Term, Term]) -> bool:
    """Whether the counts are those of a round before, or all larger by the same amount."""
    gaps = ({int(counts[x].data - other[x].data) for x in counts} for other in tried)
    return any(len(each) == 1 and min(each) >= 0 for each in gaps)


def _check_instance(whole: Statement, instance: Witness | None, total: bool) -> CrossCheck:
    """At the exact point which showed that the hypotheses can hold."""
    spelled = spelled_out(whole)
    if instance is not None and False not in unbounded_claims(spelled.goal, *spelled.given):
        with suppress(Unsupported):  # An instance need not give the symbols of the goal.
            written, values = at_witness(spelled, instance)
            ones = {
                x: literal(np.ones([*map(whole_number, x.shape or ())]))
                for x in instances_in(*written.formulas)
            }
            locate = partial(Evaluation, points={}, definitions=values | ones)
            evaluation = settle(written.formulas, locate, MOST_BITS_FOR_AN_EXACT_POINT)
            if evaluation and (holds := _judge(written, evaluation, total)) is not None:
                place = place_of(instance, ones)
                return CrossCheck(
                    1, 0, None if holds else objection(written.goal, evaluation, place)
                )
    return CrossCheck(0)


def _check_batch(
    batch: Batch,
    counts: Mapping[Term, Term],
    remarks: Sequence[str],
    total: bool,
    most_suspects: int,
    has_controls: bool,
) -> CrossCheck:
    statement = batch.statement
    floats = Evaluation(Floats(), batch.points, batch.plan.definitions)
    given = np.broadcast_to(floats.all(statement.given), batch.count)
    truth = np.broadcast_to(floats(statement.goal), batch.count)
    agreed = (given == 1) & (truth == 1)
    suspects = np.flatnonzero((given == 1) & ((truth != 1) if total else (truth == 0)))
    # Outright failures come first, and among them the ordinary points.
    suspects = suspects[np.argsort(np.isnan(truth[suspects]), kind="stable")]
    spread = np.linspace(0, len(suspects) - 1, min(most_suspects, len(suspects))).astype(int)
    controls = batch.controls(np.flatnonzero(agreed & has_controls)) if batch.labels else [0]
    for index in (*suspects[spread], *controls):
        evaluation = batch.locate(index, Precise(_FIRST_LOOK_BITS))
        if agreed[index] and evaluation and evaluation(statement.goal)[0] == 1:
            continue  # The hypotheses matter only where the goal fails.
        holds = _judge(statement, evaluation, total)
        if holds is False:
            evaluation = settle(
                statement.formulas, partial(batch.locate, index), _MOST_BITS_FOR_A_SAMPLE
            )
            holds = _judge(statement, evaluation, total)
        if evaluation and holds is False:
            named = [*counts.items(), *((label, term) for term, label in batch.labels.items())]
            values = [f"{name_of(x)} = {text_of(evaluation(y))}" for x, y in named if name_of(x)]
            found = objection(
                statement.goal, evaluation, ", ".join([*values, *map(printable, remarks)])
            )
            return CrossCheck(int(agreed.sum()) + int(not agreed[index]), disagreement=found)
        agreed[index] |= bool(holds)
    gaps = [floats.error(x) for x in subterms(statement.goal) if x.operator in ("equal", "unequal")]
    error = max((float(np.where(agreed, gap, 0).max()) for gap in gaps), default=0.0)
    return CrossCheck(int(agreed.sum()), error)


def _judge(statement: Statement, evaluation: Evaluation | None, total: bool) -> bool | None:
    """Whether the goal holds at one point, or None if the point says nothing."""
    if evaluation is None or evaluation.all(statement.given)[0] != 1:
        return None
    truth = evaluation(statement.goal)[0]
    return None if np.isnan(truth) and not total else bool(truth == 1)
