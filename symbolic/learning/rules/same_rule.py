"""Whether two learning rules take the same steps."""

import contextlib
import dataclasses
from collections.abc import Sequence
from itertools import product
from typing import Any

from ...kernel.terms import Term, all_of, conjuncts, equal, make, replace, subterms
from ...prover.prove import prove_statement, run_job
from ...prover.recurrences.process import Process
from ...statements.errors import ContradictoryHypotheses, StatementError
from ...statements.statement import assemble
from ...verdicts.verdict import Verdict, finding_of, issue, weakest
from . import all_steps, searched_induction
from .counterexample_search import refute_sameness
from .covariance_proofs import only_if_true
from .outcomes import where_possible
from .recurrence import ByRecurrence, Recurrence, is_traced, quantities
from .remarks import with_remarks
from .rule import LayerAt
from .symbolic_steps import MOST_STEPS, SymbolicSteps, Values, symbolic_outcomes


def same_rule(
    a: Any,
    b: Any,
    steps: int | str = 1,
    given: Any = None,
    timeout: float = 10,
    *,
    layer: bool = False,
) -> Verdict:
    """Whether the first `steps` steps of two rules are equal, or "all", for any gradients.

    With `layer`, they are rules for a layer's m×n weight.

    >>> import covarify as cv
    >>> def by_residual(at):
    ...     return -cv.pinv(at.jacobian) * at.residual
    >>> print(cv.same_rule(by_residual, cv.naturalize(lambda at: -at.gradient)).status)
    proved
    """
    if not isinstance(layer, bool):
        raise TypeError(f"`layer` must be True or False, not {layer!r}")
    if isinstance(steps, str) and steps == "all":
        verdict = _at_all_steps([a, b], given, layer, timeout)
    else:
        verdict = _at_first_steps([a, b], steps, given, layer, timeout)
    return with_remarks(verdict, [a, b])


def _in_one_chart(points: Sequence[Any], roots: Sequence[Term]) -> tuple[Values, list[Term]]:
    """The gradient as a product, where a factor or N is read too, and what else always holds."""
    used, values, facts = set(subterms(*roots)), {}, []
    for at in points:
        is_layer = isinstance(at, LayerAt)
        left, right = (
            (at.output_gradients, at.inputs.T) if is_layer else (at.jacobian.T, at.residual)
        )
        if left.columns in used:
            values[at.gradient] = left * right
        symmetric = () if is_layer else (at.hessian, at.curvature)
        facts += [make("symmetric", each) for each in symmetric if each in used]
    return values, facts


def _at_first_steps(
    rules: list[Any], steps: Any, given: Any, layer: bool, timeout: float
) -> Verdict:
    """Written out, the steps of real optimisers soon outgrow the general prover."""
    outcomes = symbolic_outcomes(rules, steps, given, layer)
    if (found := refute_sameness(outcomes, timeout)) is not None:
        return found
    if any(map(is_traced, rules)) and (
        proved := _by_an_invariant(rules, steps, given, layer, timeout)
    ):
        return proved
    verdicts = where_possible(outcomes, lambda each: _written_out(each, timeout))
    return weakest(verdict for _, verdict in verdicts)


def _by_an_invariant(
    rules: list[Any], steps: int, given: Any, layer: bool, timeout: float
) -> Verdict | None:
    """A SymPy rule is read again as a recurrence, which some, such as one with an `if`, are not."""
    try:
        one = all_steps.read(rules, given, layer)
    except StatementError:
        return None
    verdicts = []
    for pair in product(*one.recurrences):
        with contextlib.suppress(ContradictoryHypotheses):
            process = _process(one, *pair)
            if not (
                verdict := searched_induction.at_first_steps(one.reader, process, steps, timeout)
            ):
                return None
            verdicts.append(verdict)
    return weakest(verdicts) if verdicts else None


def _written_out(traced: SymbolicSteps, timeout: float) -> Verdict:
    values, facts = _in_one_chart(traced.points, [*traced.roots, *traced.given])
    goal = all_of(equal(*pair) for pair in zip(*traced.steps, strict=True))
    given = [*facts, *(replace(each, values) for each in traced.given)]
    return only_if_true(
        prove_statement(assemble(traced.reader, replace(goal, values), given), timeout)
    )


def _process(one: all_steps.OneStep, a: Recurrence, b: Recurrence) -> Process:
    values, facts = _in_one_chart([one.at], [*a.roots, *b.roots, *one.given])
    a, b = a.renamed("a").replaced(values), b.renamed("b").replaced(values)
    given = [
        *conjuncts(all_of([a.sizes, b.sizes])),
        *facts,
        *(replace(x, values) for x in one.given),
    ]
    used = set(subterms(*a.roots, *b.roots, *given))
    process = Process(
        moving=tuple(each for each in quantities(one.at) if each in used),
        states=a.states + b.states,
        first=a.first + b.first,
        following=a.following + b.following,
        given=tuple(given),
        goal=equal(a.step, b.step),
    )
    return all_steps.with_assumptions(one.reader, process)


def _at_all_steps(rules: list[Any], given: Any, layer: bool, timeout: float) -> Verdict:
    """Floats say how far to look for a difference. Where they show none, a proof comes first."""
    one = all_steps.read(rules, given, layer)
    processes = [_process(one, *pair) for pair in product(*one.recurrences)]

    def refuted(steps: int) -> Verdict | None:
        shared = [each if is_traced(each) else ByRecurrence(each) for each in rules]
        outcomes = symbolic_outcomes(shared, steps, given, layer, most=steps)
        return refute_sameness(outcomes, timeout, shortest=True)

    reports = (run_job("look_for_a_difference", each, timeout)[0] for each in processes)
    seen = min((report["step"] for each in reports for report in each), default=None)
    if seen and (found := refuted(max(seen, 2))) is not None:
        return found
    proofs = where_possible(
        processes, lambda each: searched_induction.at_all_steps(one.reader, each, timeout)
    )
    verdict = weakest(proof for _, proof in proofs)
    if verdict:
        return verdict
    has_steps = any(each.states or each.is_counted for each in processes)
    if (found := refuted(MOST_STEPS if has_steps else 2)) is not None:
        return found
    if not seen:
        return verdict
    finding = finding_of(verdict)
    hint = f"in floats the steps seem to differ at step {seen}, but no exact point was confirmed"
    return issue(dataclasses.replace(finding, notes=(*finding.notes, hint)))
