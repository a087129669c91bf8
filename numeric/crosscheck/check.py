"""A second opinion on a verdict, from numbers. It shares only the statement with the prover.

Floats screen a batch of points. Only mpmath may object, and only at a precision that was ample.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import mpmath
import numpy as np

from ...symbolic.kernel.meaning import Witness
from ...symbolic.kernel.terms import Statement, Term, make, subterms
from ...symbolic.kernel.variables import free_variables
from ...symbolic.notation.escape import printable
from ...symbolic.notation.plain import show
from ...symbolic.verdicts.verdict import Finding, Status
from ..arrays import Array
from ..binders import TooLong
from ..operators import Unsupported
from .gauss_newton import System
from .interpreter import ORDERS, Evaluation
from .number_systems import Floats, Precise
from .point_plans import Plan, branch, free_jets, make_plan
from .random_points import draw, draw_counts, draw_instances, landmarks
from .written_out import at_witness, is_instance, unbounded_claims, written_out

_FIRST_LOOK_BITS = 384
_DECIDING_BITS = 2048
_MOST_BITS_FOR_A_SAMPLE, _MOST_BITS_FOR_AN_EXACT_POINT = 8192, 65536
_ROUNDS, _MOST_ROUNDS, _ENOUGH = 6, 18, 50
_SUSPECTS = 4  # For each round.
_MOST_COORDINATES = 200  # Beyond this, solving equations and mpmath's controls are too slow.

Locate = Callable[[Precise], Evaluation | None]


@dataclass(frozen=True)
class CrossCheck:
    """What the numbers say about one verdict."""

    samples: int  # Points that met the hypotheses, and at which the goal could be judged.
    max_error: float = 0.0  # The largest relative gap in an equation of the goal that held.
    disagreement: str | None = None  # A point at which the verdict fails.
    reason: str | None = None  # Why there is no valid sample.


def cross_check(finding: Finding) -> CrossCheck:
    """Test a verdict at points that meet its hypotheses. The same finding gets the same points."""
    if finding.status == Status.UNDECIDED:
        return CrossCheck(0, reason="the claim is undecided, so there is no verdict to check")
    try:
        with np.errstate(all="ignore"):
            if finding.status == Status.REFUTED:
                return _check_refutation(finding)
            return _check_proof(finding)
    except Unsupported as error:
        return CrossCheck(0, reason=printable(str(error)))


def _settle(statement: Statement, locate: Locate, most_bits: int) -> Evaluation | None:
    """The statement at one point, at a precision that is ample for it, if one is in reach."""
    bits = _DECIDING_BITS
    while bits <= most_bits:
        numbers = Precise(bits)
        evaluation = locate(numbers)
        if evaluation is None:
            return None
        evaluation.all(statement.formulas)
        if numbers.bits_needed <= bits:
            return evaluation
        bits = max(2 * bits, int(min(numbers.bits_needed, most_bits)) + 1)
    return None


def _with_conditions(finding: Finding) -> Statement:
    return Statement(finding.statement.goal, (*finding.statement.given, *finding.conditions))


def _at_exact_point(
    finding: Finding, point: Witness
) -> Iterator[tuple[Statement, Evaluation | None, str]]:
    """Once, or for each of a few values of the variables of any unbounded "for all"."""
    statement, values = at_witness(_with_conditions(finding), point)
    for instances in draw_instances(statement):
        place = ", ".join(
            f"{_name(key) if isinstance(key, Term) else printable(key)} = {show(value)}"
            for key, value in [*point.items(), *instances.items()]
        )
        locate = partial(Evaluation, points={}, definitions=values | instances)
        yield statement, _settle(statement, locate, _MOST_BITS_FOR_AN_EXACT_POINT), place


def _name(variable: Term) -> str:
    return (
        printable(variable.data.partition("#")[0]) if is_instance(variable) else show(variable, 80)
    )


def _check_refutation(finding: Finding) -> CrossCheck:
    if finding.witness is None:
        return CrossCheck(0, reason="the refutation has no counterexample")
    goal, *given = _with_conditions(finding).formulas
    if False in unbounded_claims(goal, *given):
        return CrossCheck(0, reason="no sample can test a 'for all' that is denied")
    result = CrossCheck(0, reason="no sample was found at which the goal's 'for all' fails")
    for statement, evaluation, place in _at_exact_point(finding, finding.witness):
        if evaluation is None:
            return CrossCheck(0, reason="the counterexample's values are too extreme to evaluate")
        for original, formula in zip(given, statement.given, strict=True):
            if evaluation(formula)[0] != 1:
                return CrossCheck(1, disagreement=_at(place, f"{show(original)} does not hold"))
        truth = evaluation(statement.goal)[0]
        if truth == 0:
            result = CrossCheck(1)
        elif not unbounded_claims(goal):
            outcome = "the goal holds" if truth == 1 else "the goal is undefined"
            outcome += _sides(statement.goal, evaluation)
            return CrossCheck(1, disagreement=_at(place, outcome))
    return result


def _check_proof(finding: Finding) -> CrossCheck:
    whole = _with_conditions(finding)
    if unbounded_claims(*whole.given) or False in unbounded_claims(whole.goal):
        return CrossCheck(
            0, reason="no sample can meet a 'for all' that is assumed without a range"
        )
    total = finding.status == Status.PROVED  # Only then does the verdict say the goal is defined.
    samples, error, reason = 0, 0.0, "no point was found that meets the hypotheses"
    random = np.random.default_rng(0)
    for index, counts in enumerate(draw_counts(whole, random, _MOST_ROUNDS)):
        try:
            batch = _draw_batch(written_out(whole, counts), index, random)
        except TooLong as refusal:
            reason = str(refusal)
            continue
        result = _check_batch(batch, counts, total)
        samples, error = samples + result.samples, max(error, result.max_error)
        if result.disagreement:
            return CrossCheck(samples, error, result.disagreement)
        if not (counts or batch.labels) or (index + 1 >= _ROUNDS and samples >= _ENOUGH):
            break
    if samples < _ENOUGH and finding.instance is not None:
        with suppress(Unsupported):  # An instance need not give the symbols of the goal.
            statement, evaluation, place = next(_at_exact_point(finding, finding.instance))
            if evaluation and (holds := _judge(statement, evaluation, total)) is not None:
                objection = None if holds else _objection(statement.goal, evaluation, place)
                return CrossCheck(samples + 1, error, objection)
    return CrossCheck(samples, error, reason=None if samples else reason)


@dataclass(frozen=True)
class _Batch:
    statement: Statement
    labels: Mapping[Term, Term]  # For each variable, the term that it stands for.
    plan: Plan
    points: Mapping[Term, Array]
    count: int
    system: System | None = None
    movable: Array = None

    def controls(self, agreed: Array) -> list[int]:
        """Where to look for errors that floats hide: an ordinary point, and the smallest."""
        if sum(values[0].size for values in self.points.values()) > _MOST_COORDINATES:
            return []
        scalars = [abs(values[agreed]) for values in self.points.values() if values.ndim == 1]
        if len(scalars) < len(self.points) or not scalars or not len(agreed):
            return list(agreed[:1])
        return list(dict.fromkeys([agreed[0], agreed[np.sum(scalars, axis=0).argmin()]]))

    def locate(self, index: int, numbers: Precise) -> Evaluation | None:
        """One of the points, with its equations solved again at this precision."""
        chosen = {term: values[index : index + 1] for term, values in self.points.items()}
        point = {term: numbers.array(value) for term, value in chosen.items()}
        if self.system:
            solved = self.system.polish(self.system.pack(chosen), self.movable[[index]], numbers)
            if solved is None:
                return None
            point |= self.system.unpack(solved)
            numbers.extent = 0  # The residuals on the way were rightly tiny.
        evaluation = Evaluation(numbers, point, self.plan.definitions)
        # Solving for a variable may have divided by 0, and then this is no point at all.
        known = (term for term in self.plan.definitions if {*self.plan.free(term)} <= point.keys())
        values = map(evaluation, known)
        return None if any((value != value).any() for value in values) else evaluation


def _draw_batch(written: Statement, index: int, random: np.random.Generator) -> _Batch:
    """The points of the round with this index."""
    (goal, *given), signs, jets = free_jets(written.formulas)
    statement = Statement(goal, (*given, *signs))
    labels = {term: jets.get(term, term) for term in free_variables(*statement.formulas)}
    terms, marks = subterms(*statement.formulas), landmarks(statement.formulas)
    work = sum(10 if term.shape else 1 for term in terms)
    most = int(np.clip(4_000_000 // work, 16, 256 if any(term.shape for term in terms) else 768))
    # Aim at where the goal could fail, such as the premise of an implication.
    literals = branch(statement.given, random)
    if index % 3 != 2 and (index % 3 == 1 or goal.operator != "unequal"):
        aims = branch([make("not", goal)], random)
        literals += [aim for aim in aims if aim.operator not in ORDERS]
    slack = index % 6 == 3 or (index >= _ROUNDS and index % 2 == 1)
    plan = make_plan(literals, random, rearrange=index % 4 != 1, slack=slack)
    sides = list(chain(*plan.equations))
    variables = plan.free(*statement.formulas, *sides)
    count = min(most, 48) if plan.free(*sides) else most if variables else 1
    points = {term: draw(term, plan, marks, random, count) for term in variables}
    system = System(plan, points)
    if not 0 < sum(system.widths) <= _MOST_COORDINATES:
        return _Batch(statement, labels, plan, points, count)
    solved, movable = system.project(system.pack(points), system.movable(random, count))
    return _Batch(statement, labels, plan, points | system.unpack(solved), count, system, movable)


def _check_batch(batch: _Batch, counts: Mapping[Term, Term], total: bool) -> CrossCheck:
    statement = batch.statement
    floats = Evaluation(Floats(), batch.points, batch.plan.definitions)
    given = np.broadcast_to(floats.all(statement.given), batch.count)
    truth = np.broadcast_to(floats(statement.goal), batch.count)
    agreed = (given == 1) & (truth == 1)
    suspects = np.flatnonzero((given == 1) & ((truth != 1) if total else (truth == 0)))
    # Outright failures come first, and among them the ordinary points.
    suspects = suspects[np.argsort(np.isnan(truth[suspects]), kind="stable")]
    spread = np.linspace(0, len(suspects) - 1, min(_SUSPECTS, len(suspects))).astype(int)
    controls = batch.controls(np.flatnonzero(agreed)) if batch.labels else [0]
    for index in (*suspects[spread], *controls):
        evaluation = batch.locate(index, Precise(_FIRST_LOOK_BITS))
        holds = _judge(statement, evaluation, total)
        if holds is False:
            evaluation = _settle(statement, partial(batch.locate, index), _MOST_BITS_FOR_A_SAMPLE)
            holds = _judge(statement, evaluation, total)
        if evaluation and holds is False:
            named = [*counts.items(), *((label, term) for term, label in batch.labels.items())]
            place = ", ".join(f"{_name(name)} = {_text(evaluation(term))}" for name, term in named)
            objection = _objection(statement.goal, evaluation, place)
            return CrossCheck(int(agreed.sum()) + int(not agreed[index]), disagreement=objection)
        agreed[index] |= bool(holds)
    gaps = [floats.errors[term] for term in subterms(statement.goal) if term in floats.errors]
    error = max((float(np.where(agreed, gap, 0).max()) for gap in gaps), default=0.0)
    return CrossCheck(int(agreed.sum()), error)


def _judge(statement: Statement, evaluation: Evaluation | None, total: bool) -> bool | None:
    """Whether the goal holds at one point, or None if the point says nothing."""
    if evaluation is None or evaluation.all(statement.given)[0] != 1:
        return None
    truth = evaluation(statement.goal)[0]
    return None if np.isnan(truth) and not total else bool(truth == 1)


def _objection(goal: Term, evaluation: Evaluation, place: str) -> str:
    outcome = "false" if evaluation(goal)[0] == 0 else "undefined"
    return _at(place, f"the goal is {outcome}{_sides(goal, evaluation)}")


def _at(place: str, outcome: str) -> str:
    return f"at {place}: {outcome}" if place else outcome


def _sides(goal: Term, evaluation: Evaluation) -> str:
    if len(goal.arguments) != 2 or goal.arguments[0].sort == "f":
        return ""
    left, right = map(evaluation, goal.arguments)
    return f" (left {_text(left)}, right {_text(right)}, difference {_text(left - right)})"


def _text(values: Array) -> str:
    def digits(value: Any) -> str:
        return str(mpmath.nstr(value, 12)).removesuffix(".0")

    if values.ndim == 1:
        return digits(values[0])
    return "[" + ", ".join(f"[{', '.join(map(digits, row))}]" for row in values[0]) + "]"
