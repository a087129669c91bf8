"""Counterexamples for rules: small exact models and maps, which the kernel then confirms."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from ...kernel.evaluation import literal_term
from ...kernel.meaning import failure
from ...kernel.terms import ONE, Term, equal, make, number, replace
from ...kernel.variables import free_variables
from ...prover.base.values import value_of
from ...prover.prove import prove_statement
from ...statements.statement import assemble
from ...verdicts.verdict import Verdict, finding_of
from .counterexample_model import Visit
from .map_classes import MapClass
from .maps import Given, Quadratic, draw, small, small_symmetric
from .symbolic_steps import SymbolicSteps, Values, defined, matrix_variable

DRAWS = 20
_CONSTANTS = (fmpq(1), fmpq(1, 2), fmpq(2), fmpq(1, 4), fmpq(9, 10), fmpq(-1))
_SIZES = ((1, 1), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3), (4, 3))  # (N, n)


class Frame(NamedTuple):
    """The variables of one step, at literal sizes, in the order of `Visit`'s matrices."""

    theta_f: Term
    theta: Term
    jacobian: Term
    residual: Term
    hessian: Term
    map_jacobian: Term
    drift: Term


class Found(NamedTuple):
    """A refutation, with the map and the points of the model that it comes from."""

    verdict: Verdict
    chart: Quadratic | Given
    visits: list[Visit]


# From the frames, and the substitutions for g's chart and for f's: the goal, and the terms that
# are assumed to be defined.
Claim = Callable[[list[Frame], Values, Values], tuple[Term, list[Term]]]


def _frames(trace: SymbolicSteps, count: Term, size: Term, size_f: Term) -> Iterator[Frame]:
    for at in trace.points:
        suffix = at.theta.data.removeprefix("θ")
        shapes = {"θ_f": (size_f, ONE), "θ": (size, ONE), "J": (count, size), "r": (count, ONE)}
        shapes |= {"H": (size, size), "∇ψ": (size, size_f), "∇L·∇²ψ": (size_f, size_f)}
        yield Frame(*(matrix_variable(name + suffix, *shape) for name, shape in shapes.items()))


def _substitutions(trace: SymbolicSteps, frames: list[Frame]) -> tuple[Values, Values]:
    count, (size, size_f) = frames[0].jacobian.rows, frames[0].map_jacobian.shape or (ONE, ONE)
    in_g = {trace.outputs: count, trace.parameters: size}
    in_f = {trace.outputs: count, trace.parameters: size_f}
    for at, frame in zip(trace.points, frames, strict=True):
        p = frame.map_jacobian
        pulled = frame.theta_f, frame.jacobian * p, p.T * frame.hessian * p + frame.drift
        for values, (theta, jacobian, hessian) in (
            (in_g, (frame.theta, frame.jacobian, frame.hessian)),
            (in_f, pulled),
        ):
            values |= {at.theta: theta, at.jacobian: jacobian, at.hessian: hessian}
            values |= {at.residual: frame.residual, at.curvature: make("identity", count)}
            values[at.gradient] = jacobian.T * frame.residual
    return in_g, in_f


def _visit(random: Random, chart: Quadratic | Given, count: int, size_f: int) -> Visit | None:
    theta_f = small(random, size_f, 1)
    local = chart.at(theta_f)
    if local is None or local[1].rank() < local[1].nrows():
        return None
    theta, map_jacobian, map_bends = local
    size = theta.nrows()
    jacobian, residual = small(random, count, size), small(random, count, 1)
    bends = [small_symmetric(random, size) * random.choice((0, 1)) for _ in range(count)]
    hessian = sum(map(_times, residual.entries(), bends), jacobian.transpose() * jacobian)
    gradient = (jacobian.transpose() * residual).entries()
    drift = sum(map(_times, gradient, map_bends), fmpq_mat(size_f, size_f))
    return Visit(theta_f, theta, jacobian, residual, bends, hessian, map_jacobian, drift)


def _times(scale: Any, matrix: Any) -> Any:
    return matrix * scale


def _sizes(under: MapClass | Given) -> list[tuple[int, int, int]]:
    if isinstance(under, Given):
        size, size_f = under.psi.jacobian.shape
        return [(count, size, size_f) for count in sorted({1, 2, size, size + 1})]
    extras = (0, 1) if under.name == "submersion" else (0,)
    return [(count, size, size + extra) for count, size in _SIZES for extra in extras]


def refute(
    trace: SymbolicSteps, under: MapClass | Given, claim: Claim, timeout: float
) -> Found | None:
    """Draw small models and maps until the claim fails, and have the kernel confirm that."""
    random = Random(0)
    for count, size, size_f in _sizes(under):
        frames = list(_frames(trace, *map(number, (count, size, size_f))))
        in_g, in_f = _substitutions(trace, frames)
        goal, assumed = claim(frames, in_g, in_f)
        given = [*(replace(each, in_g) for each in trace.given), *defined(*assumed)]
        statement = assemble(trace.reader, goal, given).statement
        fails, variables = failure(statement), free_variables(*statement.formulas)
        for _ in range(DRAWS):
            chart = under if isinstance(under, Given) else draw(random, under, size, size_f)
            drawn = [_visit(random, chart, count, size_f) for _ in frames]
            visits = [visit for visit in drawn if visit]
            if len(visits) < len(frames):
                continue
            point = {each: random.choice(_CONSTANTS[:-1] * 4 + _CONSTANTS) for each in variables}
            for frame, visit in zip(frames, visits, strict=True):
                point |= {getattr(frame, name): getattr(visit, name) for name in Frame._fields}
            if any(v.shape and isinstance(point[v], fmpq) for v in variables):
                return None  # A constant matrix of the user's own: leave it to the prover.
            if value_of(fails, dict(point)):
                hint = {each: literal_term(point[each]) or ONE for each in variables}
                maps = [frame.map_jacobian for frame in frames if frame.map_jacobian in hint]
                pinned = [equal(each, hint[each]) for each in maps]
                reading = assemble(trace.reader, goal, [*given, *pinned])
                verdict = prove_statement(reading, timeout, dict(hint.items()))
                if finding_of(verdict).witness == hint:
                    return Found(verdict, chart, visits)
                break
    return None
