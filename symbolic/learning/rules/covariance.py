"""Whether a learning rule takes the same step in every chart."""

from typing import Any

from ...kernel.meaning import meaning
from ...kernel.scopes import each, last
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    equal,
    greater,
    make,
    replace,
    subterms,
    unequal,
    variable,
)
from ...prover.prove import prove_statement
from ...statements.statement import assemble
from ...verdicts.verdict import Finding, Status, Verdict, finding_of, issue, weakest
from ..reparameterization import Reparameterization
from . import map_classes
from .counterexample_search import refute_covariance
from .layer_charts import in_g as layer_in_g
from .layer_charts import layer_charts
from .map_classes import MapClass, Pair
from .maps import Given, class_of
from .symbolic_steps import SymbolicSteps, Values, defined, matrix_variable, symbolic_outcomes

_NO_EXAMPLE = "no small model and map refute it, and it was not proved for all dimensions"


def covariance(
    rule: Any,
    under: Any,
    *,
    on: str = "everywhere",
    given: Any = None,
    steps: int = 1,
    timeout: float = 10,
) -> Verdict:
    """Whether the rule is first-order covariant, in all dimensions, under a class or one map.

    With P the map's Jacobian, "everywhere" asks P·step_f = step_g, and "batch" only that the
    outputs at hand change alike. That step_g is defined is assumed, and `given(at)` may add
    hypotheses in g's chart. A refutation has an `.example`, with a model and a map to run.
    A layer's rule takes a pair of classes, `under=(left, right)`, for P·step_f·Qᵀ = step_g.

    >>> import covarify as cv
    >>> def descent(at):
    ...     return -at.gradient / 10
    >>> print(cv.covariance(descent, under="orthogonal").status)
    proved
    >>> print(cv.covariance(descent, under="scaling").status)
    refuted
    """
    if on not in ("everywhere", "batch"):
        raise ValueError(f'`on` must be "everywhere" or "batch", not {on!r}')
    maps = _maps(under, on)
    outcomes = symbolic_outcomes([rule], steps, given, layer=isinstance(maps, Pair))
    if (refuted := refute_covariance(outcomes, maps, on, timeout)) is not None:
        return refuted
    if isinstance(maps, Pair):
        return weakest(_prove_for_a_layer(traced, maps, timeout) for traced in outcomes)
    kind = class_of(maps.psi) if isinstance(maps, Given) else maps
    wide = kind or map_classes.BY_NAME["submersion"]
    # f's chart may then have another outcome of a comparison of sizes than g's.
    covered = kind is not None and (kind.name != "submersion" or len(outcomes) == 1)
    return weakest(_prove(traced, wide, on, timeout, covered) for traced in outcomes)


def _maps(under: Any, on: str) -> MapClass | Given | Pair:
    if not map_classes.is_pair(under):
        return Given(under) if isinstance(under, Reparameterization) else map_classes.named(under)
    if on == "batch":
        raise ValueError('a layer rule is judged on its weight, so leave out on="batch"')
    return map_classes.named_pair(under)


def _goal(
    traced: SymbolicSteps, on: str, pairs: list[tuple[Term, Term]], in_g: Values, in_f: Values
) -> Term:
    equations = []
    for step, (map_jacobian, jacobian) in zip(traced.steps[0], pairs, strict=True):
        sides = [map_jacobian * replace(step, in_f), replace(step, in_g)]
        equations.append(equal(*(jacobian * side if on == "batch" else side for side in sides)))
    return all_of(equations)


def in_own_chart(traced: SymbolicSteps) -> tuple[Values, list[Term]]:
    """The gradient as Jᵀr, and what is true of the other quantities in any chart."""
    values = {at.gradient: at.jacobian.T * at.residual for at in traced.points}
    symmetric = [each for at in traced.points for each in (at.hessian, at.curvature)]
    facts = [make("symmetric", each) for each in symmetric if traced.uses(each)]
    return values, [*facts, *(replace(each, values) for each in traced.given)]


def _has_entries(traced: SymbolicSteps) -> bool:
    cores = (meaning(root).value for root in traced.roots)
    return any(term.operator == "element" or term.operator == "table" for term in subterms(*cores))


def _by_entries(jacobian: Term, kind: MapClass) -> tuple[Term, list[Term]]:
    """The map's Jacobian, and what its class says of its entries."""
    if kind.name == "permutation":
        return jacobian, [equal(make("hadamard", jacobian, jacobian), jacobian)]
    if kind.name != "scaling":
        return jacobian, []
    scales = matrix_variable("s′", jacobian.rows, ONE)
    positive = each(lambda i: greater(make("element", scales, i, ZERO), 0), ZERO, last(scales.rows))
    return make("diagonal_matrix", scales), [positive]


def _other_chart(traced: SymbolicSteps, kind: MapClass) -> tuple[Values, list[Term], list[Term]]:
    """The quantities in f's chart, what is known of the map, and its Jacobian at each step."""
    size = traced.parameters
    size_f = variable("n_f") if kind.name == "submersion" else size
    values: Values = {size: size_f}
    facts, jacobians = [], []
    for at in traced.points:
        suffix = at.theta.data.removeprefix("θ")
        p = matrix_variable("∇ψ" + suffix * (not kind.is_affine), size, size_f)
        p = p if kind.predicate else make("identity", size)
        if _has_entries(traced):
            p, more = _by_entries(p, kind)
            facts += more
        facts += [make(kind.predicate, p)] if kind.predicate else []
        hessian = p.T * at.hessian * p
        if not kind.is_affine and traced.uses(at.hessian):
            drift = matrix_variable(f"∇L·∇²ψ{suffix}", size_f, size_f)
            hessian += drift
            facts.append(make("symmetric", drift))
        theta = matrix_variable(f"θ_f{suffix}", size_f, ONE)
        if kind.fixes_origin:
            theta = (p.T if kind.predicate == "orthogonal" else make("inverse", p)) * at.theta
        values |= {at.jacobian: at.jacobian * p, at.hessian: hessian, at.theta: theta}
        values[at.gradient] = p.T * at.jacobian.T * at.residual
        jacobians.append(p)
    return values, facts, jacobians


def _prove(
    traced: SymbolicSteps, kind: MapClass, on: str, timeout: float, covered: bool
) -> Verdict:
    in_g, hypotheses = in_own_chart(traced)
    in_f, facts, jacobians = _other_chart(traced, kind)
    hypotheses = [*facts, *hypotheses, *defined(*(replace(root, in_g) for root in traced.roots))]

    sizes = [unequal(size, 0) for size in (traced.parameters, traced.outputs)]
    hypotheses = [each for each in hypotheses if each not in sizes]

    pairs = [(p, at.jacobian) for p, at in zip(jacobians, traced.points, strict=True)]
    reading = assemble(traced.reader, _goal(traced, on, pairs, in_g, in_f), hypotheses)
    if not covered:
        return _undecided(reading.statement)
    return only_if_true(prove_statement(reading, timeout))


def _prove_for_a_layer(traced: SymbolicSteps, pair: Pair, timeout: float) -> Verdict:
    sizes, factored = traced.points[0].weight.shape, traced.reads_examples
    charts = layer_charts(pair, *sizes, by_entries=_has_entries(traced))
    in_g: Values = {}
    in_f: Values = {}
    for at in traced.points:
        in_g |= layer_in_g(at, factored)
        in_f |= charts.in_f(at, factored)
    steps = [(replace(step, in_f), replace(step, in_g)) for step in traced.roots]
    given = [*(replace(each, in_g) for each in traced.given), *defined(*(g for _, g in steps))]
    plain = [unequal(size, 0) for size in (*sizes, traced.outputs)]
    hypotheses = [*charts.facts, *(each for each in given if each not in plain)]
    goal = all_of(equal(charts.pushed(f), g) for f, g in steps)
    return only_if_true(prove_statement(assemble(traced.reader, goal, hypotheses), timeout))


def _undecided(statement: Any) -> Verdict:
    return issue(Finding(statement, Status.UNDECIDED, "nothing", notes=(_NO_EXAMPLE,)))


def only_if_true(verdict: Verdict) -> Verdict:
    """The statement is wider than the claim, so a counterexample to it need not be one to that."""
    finding = finding_of(verdict)
    return _undecided(finding.statement) if finding.status is Status.REFUTED else verdict
