"""Whether two learning rules take the same steps."""

import dataclasses
from typing import Any

from ...kernel.terms import (
    ZERO,
    Statement,
    Term,
    all_of,
    equal,
    fold,
    make,
    rebuild,
    replace,
    subterms,
    variable,
)
from ...prover.prove import prove_statement
from ...statements.statement import assemble
from ...verdicts.scope import scope
from ...verdicts.verdict import Verdict, finding_of, issue
from . import counterexample_search
from .covariance import ENTRYWISE_NOTE, in_own_chart, only_if_true
from .entrywise import entry
from .map_classes import BY_NAME
from .symbolic_steps import SymbolicSteps, Values, defined, symbolic_steps

_ONE_COORDINATE = "both rules treat each coordinate alone and alike, so one stands for them all"


class _Coupled(Exception):
    """A rule mixes its coordinates."""


def same_rule(a: Any, b: Any, steps: int = 1, given: Any = None, timeout: float = 10) -> Verdict:
    """Whether the first `steps` steps of two rules are equal, for any gradients.

    >>> import covarify as cv
    >>> def by_residual(at):
    ...     return -cv.pinv(at.jacobian) * at.residual
    >>> print(cv.same_rule(by_residual, cv.naturalize(lambda at: -at.gradient)).status)
    proved
    """
    traced = symbolic_steps([a, b], steps, given)

    def equations(values: Values) -> Term:
        pairs = zip(*traced.steps, strict=True)
        return all_of(
            equal(replace(first, values), replace(second, values)) for first, second in pairs
        )

    found = counterexample_search.refute(
        traced, BY_NAME["translation"], lambda _, in_g, __: (equations(in_g), []), timeout
    )
    if found:
        return found.verdict
    try:
        goal = _one_coordinate(traced, equations({}))
    except _Coupled:
        values, hypotheses = in_own_chart(traced)
        # An entrywise function may be undefined, which its stand-in would hide.
        bodies = [
            replace(
                each.body, {entry(i): variable(f"u{i + 1}′") for i in range(len(each.operands))}
            )
            for each in traced.operations
        ]
        needs = defined(*bodies, *(replace(root, values) for root in traced.roots))
        goal = all_of([equations(values), *(needs if bodies else ())])
        verdict = prove_statement(assemble(traced.reader, goal, hypotheses), timeout)
        return only_if_true(verdict, [], ([ENTRYWISE_NOTE] if traced.operations else []))
    scalar = [each for each in traced.given if not any(term.shape for term in subterms(each))]
    verdict = only_if_true(
        prove_statement(assemble(traced.reader, goal, scalar), timeout), [], [_ONE_COORDINATE]
    )
    if not verdict.trust:
        return verdict
    # That a size is a positive integer limits nothing.
    finding, sizes = finding_of(verdict), [traced.outputs, traced.parameters]
    limited = Statement(goal, finding.statement.hypotheses)
    return issue(dataclasses.replace(finding, scope=scope(limited, sizes=sizes)))


def _one_coordinate(traced: SymbolicSteps, formula: Term) -> Term:
    columns = [each for at in traced.points for each in (at.gradient, at.theta)]
    scalars = {column: variable(column.data) for column in columns}

    def visit(term: Term, parts: list[Term]) -> Term:
        matrices = sum(bool(argument.shape) for argument in term.arguments)
        if term is traced.parameters or term is traced.outputs:
            raise _Coupled
        if term.operator == "zero":
            return ZERO
        if term.operator in ("add", "equal") or (term.operator == "multiply" and matrices == 1):
            return make(term.operator, *parts)
        if term.shape or matrices:
            raise _Coupled
        return rebuild(term, parts)

    def one(term: Term) -> Term:
        return fold(term, visit, scalars, lambda t: () if t.operator == "zero" else t.arguments)

    for name, kind, operands, body in traced.operations:
        if kind != "map":
            raise _Coupled
        slots = {entry(index): one(operand) for index, operand in enumerate(operands)}
        scalars[name] = replace(one(body), slots)
    return one(formula)
