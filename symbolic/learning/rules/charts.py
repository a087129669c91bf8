"""A rule's quantities in two charts, for a class of map or for a layer's pair of classes."""

import dataclasses
from collections.abc import Sequence

from ...kernel.meaning import meaning
from ...kernel.terms import (
    ONE,
    ZERO,
    Statement,
    Term,
    equal,
    make,
    product,
    replace,
    subterms,
    variable,
)
from ...prover.transport.kinds import Kinds
from ...prover.transport.plan import POINT, Kind, Motion, Motions, Quantity
from ...verdicts.scope import scope
from . import layer_charts
from .map_classes import MapClass, Pair
from .symbolic_steps import SymbolicSteps, Values, defined, matrix_variable


@dataclasses.dataclass(frozen=True)
class Charts:
    """`in_f` and `in_g` give each quantity in terms of g's, and of the map."""

    in_f: Values
    in_g: Values
    given: list[Term]  # What is known of the map and of the quantities, and the user's hypotheses.
    sizes: list[Term]
    # For each step: what stands left and right of f's step in the claim, and left of both sides.
    factors: list[tuple[Term | None, Term | None, Term | None]]
    # What acts on each axis. None if that is not one invertible matrix for all the steps.
    motions: Motions | None
    powers: dict[Term, Kind]  # For the quantities that have a law.
    fixed: tuple[Term, ...]  # The parts of the map that are the same at every step.
    may_know_ranks: bool  # Whether a hypothesis of the user's is about a matrix.

    def claim(self, step_f: Term, step_g: Term, count: int = 0) -> Term:
        """That the two steps change the model alike."""
        left, right, outer = self.factors[count]
        sides = product(filter(None, (left, step_f, right))), step_g
        return equal(*(outer * side if outer else side for side in sides))

    def hypotheses(self, *in_g: Term) -> list[Term]:
        """With the assumption that these terms are defined."""
        return [x for x in (*self.given, *defined(*in_g)) if not self._is_evident(x)]

    def _is_evident(self, formula: Term) -> bool:
        """Such as that n·m is not 0, or that 9/10 ≥ 0 or t is an integer."""
        if formula.operator == "or":
            return any(map(self._is_evident, formula.arguments))
        if formula.operator not in ("unequal", "greater", "greater_equal"):
            return False
        left, right = formula.arguments
        return right is ZERO and all(
            x in self.sizes
            or x.operator in ("add", "multiply")
            or (x.operator == "number" and x.data > 0)
            for x in subterms(left)
        )

    def scope(self, statement: Statement) -> str:
        """A mean over n entries does not tie n down, so what g's step needs is not spelled out."""
        stated = tuple(each for each in statement.hypotheses if each in self.given)
        whole, brief = scope(statement), scope(dataclasses.replace(statement, hypotheses=stated))
        return whole if brief == whole else f"{brief}; wherever g's step is defined"

    @property
    def quantities(self) -> dict[Term, Quantity]:
        kind = (self.motions or Motions()).kind
        kinds = {x: (POINT if k == POINT else kind(x, *k),) for x, k in self.powers.items()}
        return {
            x: Quantity(in_f, self.in_g.get(x, x), kinds.get(x, ()))
            for x, in_f in self.in_f.items()
            if x.shape
        }

    def kinds(self, states: dict[Term, Sequence[Kind]] | None = None) -> Kinds:
        known = {x: each.kinds for x, each in self.quantities.items()}
        return Kinds(self.motions or Motions(), {**known, **(states or {})}, self.may_know_ranks)

    def kind_of(self, step: Term) -> Kind:
        """The law that makes a step covariant."""
        return (self.motions or Motions()).kind(step, -1, -1)


def charts_of(
    traced: SymbolicSteps, maps: MapClass | Pair, on: str, by_induction: bool = False
) -> Charts:
    """For an induction, `traced` has one point, which stands for any step."""
    if isinstance(maps, Pair):
        return _of_a_layer(traced, maps)
    return _of_a_map(traced, maps, on, by_induction)


def _in_own_chart(traced: SymbolicSteps, factored: bool) -> tuple[Values, list[Term]]:
    """The gradient as Jᵀr, and what is true of the other quantities in any chart."""
    values = {at.gradient: at.jacobian.T * at.residual for at in traced.points if factored}
    symmetric = [each for at in traced.points for each in (at.hessian, at.curvature)]
    facts = [make("symmetric", each) for each in symmetric if traced.uses(each)]
    return values, [*facts, *(replace(each, values) for each in traced.given)]


def _has_entries(traced: SymbolicSteps) -> bool:
    cores = (meaning(root).value for root in traced.roots)
    return any(term.operator == "element" or term.operator == "table" for term in subterms(*cores))


def _motion(matrix: Term, kind: MapClass, by_entries: bool) -> Motion:
    if by_entries and kind.name in ("permutation", "scaling"):
        return Motion(matrix, kind.name)
    return Motion(matrix, "orthogonal" if kind.predicate == "orthogonal" else "linear")


def _of_a_map(traced: SymbolicSteps, kind: MapClass, on: str, by_induction: bool) -> Charts:
    # Every gradient is some Jᵀr, so an induction need not follow J and r if nothing reads them.
    factored = not by_induction or on == "batch" or traced.reads_examples
    in_g, given = _in_own_chart(traced, factored)
    size, by_entries = traced.parameters, _has_entries(traced)
    size_f = variable("n_f") if kind.name == "submersion" else size
    in_f: Values = {size: size_f}
    facts: list[Term] = []
    powers: dict[Term, Kind] = {}
    jacobians, offset = [], matrix_variable("b′", size, ONE)
    for at in traced.points:
        suffix = at.theta.data.removeprefix("θ")
        p = matrix_variable("∇ψ" + suffix * (not kind.is_affine), size, size_f)
        p = p if kind.predicate else make("identity", size)
        if by_entries:
            p, more = layer_charts.with_entries(p, kind, "s′")
            facts += more
        facts += [make(kind.predicate, p)] if kind.predicate else []
        hessian = p.T * at.hessian * p
        if not kind.is_affine and traced.uses(at.hessian):
            drift = matrix_variable(f"∇L·∇²ψ{suffix}", size_f, size_f)
            hessian += drift
            facts.append(make("symmetric", drift))
        theta = matrix_variable(f"θ_f{suffix}", size_f, ONE)
        # At one step θ_f may as well be free. Over several, the offset must stay the same.
        if kind.fixes_origin or (kind.is_affine and (by_induction or traced.points[1:])):
            inverse = p.T if kind.predicate == "orthogonal" else make("inverse", p)
            theta = at.theta if kind.fixes_origin else at.theta - offset
            theta = inverse * theta if kind.predicate else theta
            powers[at.theta] = (-1, 0) if kind.fixes_origin else POINT
        in_f |= {at.jacobian: at.jacobian * p, at.hessian: hessian, at.theta: theta}
        in_f[at.gradient] = p.T * at.jacobian.T * at.residual if factored else p.T * at.gradient
        powers |= {at.jacobian: (0, 1), at.gradient: (1, 0)}
        powers |= {at.hessian: (1, 1)} if kind.is_affine else {}
        jacobians.append(p)
    acting = [_motion(jacobians[0], kind, by_entries)] if kind.predicate else []
    motions = Motions(*acting, offset=offset if POINT in powers.values() else None)
    pairs = zip(jacobians, traced.points, strict=True)
    return Charts(
        in_f,
        in_g,
        [*facts, *given],
        [size, traced.outputs],
        [(p, None, at.jacobian if on == "batch" else None) for p, at in pairs],
        motions if size_f is size and len(set(jacobians)) == 1 else None,
        powers,
        (jacobians[0], offset) if kind.is_affine else (),
        any(x.shape for x in subterms(*traced.given)),
    )


def _of_a_layer(traced: SymbolicSteps, pair: Pair) -> Charts:
    sizes, factored = traced.points[0].weight.shape, traced.reads_examples
    by_entries = _has_entries(traced)
    change = layer_charts.layer_charts(pair, sizes[0], sizes[1], by_entries)
    in_g: Values = {}
    in_f: Values = {}
    powers: dict[Term, Kind] = {}
    for at in traced.points:
        in_g |= layer_charts.in_g(at, factored)
        in_f |= change.in_f(at, factored)
        powers |= {at.weight: (-1, -1), at.gradient: (1, 1)}
        powers |= {at.inputs: (1, 0), at.output_gradients: (1, 0)}
    p, q = change.left.matrix, change.right.matrix
    sides = zip((p, q), pair, strict=True)
    return Charts(
        in_f,
        in_g,
        [*change.facts, *(replace(each, in_g) for each in traced.given)],
        [*sizes, traced.outputs],
        [(p, q and q.T, None)] * len(traced.points),
        Motions(*(_motion(matrix, kind, by_entries) for matrix, kind in sides if matrix)),
        powers,
        tuple(filter(None, (p, q))),
        any(x.shape for x in subterms(*traced.given)),
    )
