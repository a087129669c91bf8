"""What the classes and the other "for all" hypotheses say at the points that occur."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations
from typing import NamedTuple

from ...kernel.terms import VARIABLES, Term, all_of, at_least, subterms
from ...kernel.theories.function_classes import Function, squared_norm
from ..base.applications import applications
from ..base.quantifiers import is_over_integers
from ..base.steps import Step, axiom, is_scalar_relation, restate
from ..context import Context
from ..indices.networks import mentioned
from ..structured import identities, slopes
from ..structured.weights import closed_sums
from . import norms
from .curvatures import Curvatures, Side
from .forms import Unsuitable, inner
from .members import Applications, members
from .recognition import Member, opened

MOST_POINTS, FEW_POINTS, MOST_FACTS = 8, 3, 150
INTERPOLATION = "interpolation, for a smooth convex function"
IN_THE_MEAN = "in the mean"
_RELATIONS = ("equal", "greater", "greater_equal")


class Fact(NamedTuple):
    """Only the few that are used get their proof."""

    formula: Term
    reason: str
    proof: Callable[[], Step | None]

    @property
    def is_inequality(self) -> bool:
        return self.formula.operator != "equal"


def stated(step: Step) -> Fact:
    return Fact(step.formula, "", lambda: step)


@dataclass
class Knowledge:
    """Scalar facts, equations between vectors, and the functions that the facts are about."""

    facts: list[Fact] = field(default_factory=list)
    equations: list[Step] = field(default_factory=list)
    vectors: list[Term] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    points: dict[Function, list[Term]] = field(default_factory=dict)
    curvatures: list[Curvatures] = field(default_factory=list)
    is_bounded: bool = False  # Whether some inequality other than a class holds at every point.


def relations(context: Context) -> list[Step]:
    """What was stated, and what writing out a sum has given."""
    steps = [x for x in context.known.values() if x.formula.operator in _RELATIONS]
    return steps + [x for x in context.system.history if closed_sums(x.formula)]


def _is_at_any_point(step: Step) -> bool:
    """An inequality that holds everywhere, and so is no reason to look at its points."""
    while step.rule in ("by_indices", "restate") and step.premises:
        step = step.premises[0]
    is_instance = step.rule == "instance" and not is_over_integers(step.terms[0])
    return is_instance and step.formula.operator != "equal"


def gather(context: Context, about: Sequence[Term]) -> Knowledge:
    """The facts at the points of `about`, and of the relations that are known."""
    for term in about:
        identities.meet(context, term)
    known, steps = Knowledge(), relations(context)
    universals = [x for x in context.structured.universals if x.formula.operator == "always"]
    pointed = [step for step in (*steps, *universals) if not _is_at_any_point(step)]
    met = Applications(context, [*about, *(step.formula for step in pointed)])
    known.is_bounded = any(map(_is_at_any_point, steps))
    for step in universals:
        variables, _, body = opened(context, step.formula)
        known.names |= {y for x in variables if x.shape for y in _moving_names(body, x)}
        for variable in (x for x in variables[:2] if x.shape):
            known.vectors += met.values_for(variable, body) or _like(variable, about)
    classes = members(context, universals, met)
    known.names |= {y for (f, _), _ in classes for y in _moving_names(f.body, f.variable)}
    known.curvatures = Curvatures.of(context, [x for x in classes if x[0].constant is None])
    for curvatures in known.curvatures:
        points = _points(curvatures.function, met, about, known)
        known.vectors += [curvatures.own(point)[1] for point in points]
        known.facts += _between_points(context, curvatures, points)
    for member, step in (x for x in classes if x[0].constant and not x[0].function.body.shape):
        points = _points(member.function, met, about, known)
        known.facts += _gradients(context, member, step, points)
    _add_stationary_points(context, universals, known)
    seen = set()
    for step in (x for x in relations(context) if not _is_at_any_point(x) or met.covers(x.formula)):
        if _is_about_vectors(step, known):
            known.equations.append(step)
        elif is_scalar_relation(step.formula) and context.ring.of(step.formula) not in seen:
            seen.add(context.ring.of(step.formula))
            known.facts.append(stated(norms.squared(context, step) or step))
    if len(known.facts) > MOST_FACTS:
        raise Unsuitable
    return known


def _add_stationary_points(context: Context, universals: Sequence[Step], known: Knowledge) -> None:
    """The gradient at a minimiser is needed, even if the statement has no derivative."""
    recurse = context.structured.instances.recurse
    points = [x for each in known.points.values() for x in each if x.operator in VARIABLES]
    for step in universals:
        variables, _, body = opened(context, step.formula)
        is_bound = len(variables) == 1 and body.operator == "greater_equal"
        for point in (x for x in points if is_bound and x.shape == variables[0].shape):
            if recurse and context.matrices.once("stationary", step.formula, point):
                slopes.add_slopes(context, step, [point], 1, recurse)


def _moving_names(body: Term, variable: Term) -> set[str]:
    return {x.data[0] for x in applications(body) if mentioned(x, [variable])}


def _like(variable: Term, terms: Sequence[Term]) -> list[Term]:
    free = (x for x in subterms(*terms) if x.operator in VARIABLES)
    return [x for x in free if x.shape == variable.shape][:FEW_POINTS]


def _is_about_vectors(step: Step, known: Knowledge) -> bool:
    """Among numbers: a slope or a point is in it, and no value of a function is."""
    formula, shapes = step.formula, {vector.shape for vector in known.vectors}
    if formula.operator != "equal" or formula.arguments[0].shape not in shapes:
        return False
    if formula.arguments[0].shape:
        return True
    values = {f.value(point) for f, points in known.points.items() for point in points}
    inside = set(subterms(formula))
    return inside.isdisjoint(values) and not inside.isdisjoint(known.vectors)


def _points(
    function: Function, met: Applications, about: Sequence[Term], known: Knowledge
) -> list[Term]:
    points = met.values_for(function.variable, function.body)
    if not applications(function.body):
        points = _like(function.variable, about)
    if len(points) > MOST_POINTS:
        raise Unsuitable
    known.points[function] = points
    known.vectors += points
    return points


def _by_axiom(
    context: Context, formula: Term, f: Function, name: str, terms: Sequence[Term], *given: Step
) -> Step | None:
    """`terms` end with two vectors, and follow the function's own."""
    points = terms[-2:] if name != "lipschitz_slope" else terms[-2:-1]
    needs = all_of(need for point in points for need in (f.inside(point), f.regular(point)))
    if not (step := context.side_condition(needs)):
        return None
    law = axiom(name, f.body, f.variable, f.region, *terms, using=[*given, step])
    return context.structured.links.alike(formula, law)


def _tangent(context: Context, curvatures: Curvatures, side: Side, a: Term, b: Term) -> Fact:
    (value, slope), (other, _) = (curvatures.at(side, point) for point in (a, b))
    formula = at_least(other, value + inner(slope, b - a))
    terms = context, formula, side.function, "convex_tangent", (a, b), side.step
    readable = curvatures.tangent(side, a, b)
    return Fact(readable, side.reason, partial(_restated, readable, partial(_by_axiom, *terms)))


def _restated(formula: Term, proof: Callable[[], Step | None]) -> Step | None:
    step = proof()
    return step and restate(formula, step)


def _between_points(context: Context, curvatures: Curvatures, points: list[Term]) -> Iterator[Fact]:
    """The interpolation inequalities of Taylor, Hendrickx and Glineur."""
    pairs = curvatures.pairs
    # Those imply the tangents, which are kept among few points because they read better.
    sides = curvatures.sides if len(points) <= FEW_POINTS or not curvatures.is_strict else ()
    for a, b in permutations(points, 2):
        yield from (_tangent(context, curvatures, side, a, b) for side in sides)
        for lower, upper, constant in pairs:
            (value, slope), (other, turned) = (curvatures.at(lower, point) for point in (a, b))
            gap = other - value - inner(slope, b - a)
            formula = at_least(2 * constant * gap, squared_norm(turned - slope))
            terms = formula, lower.function, "interpolation", (constant, a, b)
            proof = partial(_by_axiom, context, *terms, lower.step, upper.step)
            yield Fact(formula, INTERPOLATION, proof)


def _gradients(context: Context, member: Member, step: Step, points: list[Term]) -> Iterator[Fact]:
    f, links, constant = member.function, context.structured.links, member.terms[-1]
    for point in points:
        slope = links.tidy(f.gradient(point))
        size = squared_norm(slope)
        formula = at_least(constant**2 * size, inner(slope, slope) ** 2)
        terms = context, formula, f, "lipschitz_slope", (constant, point, slope), step
        bound = at_least(constant**2, size)
        proof = partial(norms.divided, bound, partial(_by_axiom, *terms))
        yield Fact(bound, "the gradient of a Lipschitz function", proof)
