"""A rule's quantities at literal sizes, in both charts, and small exact values for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from flint import fmpq_mat

from ...kernel.evaluation import identity, literal_term
from ...kernel.terms import ONE, Term, equal, make, number, replace
from .counterexample_model import LayerExample, Visit, example
from .layer_charts import LayerCharts, Side
from .layer_charts import in_g as layer_in_g
from .map_classes import MapClass, Pair
from .maps import Given, Quadratic, draw, member, small, small_symmetric, to_sympy
from .recurrence import is_traced
from .rule import LayerAt
from .symbolic_steps import SymbolicSteps, Values, matrix_variable

Point = dict[Term, Any]  # An exact value for each variable.


class Drawn(NamedTuple):
    """The values at one step, and what an example is made from."""

    point: Point
    source: Any


class Frame(NamedTuple):
    """The variables of one step, named as in `Visit`."""

    theta_f: Term
    theta: Term
    jacobian: Term
    residual: Term
    gradient: Term
    hessian: Term
    map_jacobian: Term
    drift: Term


class VectorLayout:
    """N outputs of a model with n parameters in g's chart, and n_f in f's."""

    def __init__(
        self, trace: SymbolicSteps, under: MapClass | Given, on: str, sizes: tuple[int, ...]
    ) -> None:
        self.under, self.on, self.sizes = under, on, sizes
        self.factored = self._is_factored(trace, on)
        # Programs look up J, r and each step's ∇ψ in the counterexample of a SymPy rule.
        is_in_full = not any(map(is_traced, trace.rules))
        has_one_jacobian = isinstance(under, MapClass) and under.is_affine and not is_in_full
        count, size, size_f = map(number, sizes)
        shapes = {"θ_f": (size_f, ONE), "θ": (size, ONE), "J": (count, size), "r": (count, ONE)}
        shapes |= {"∇L": (size, ONE), "H": (size, size)}
        shapes |= {"∇ψ": (size, size_f), "∇L·∇²ψ": (size_f, size_f)}
        self.frames: list[Frame] = []
        self.in_g: Values = {trace.outputs: count, trace.parameters: size}
        self.in_f: Values = {trace.outputs: count, trace.parameters: size_f}
        for at in trace.points:
            suffix = at.theta.data.removeprefix("θ")
            frame = Frame(*(matrix_variable(x + suffix, *shape) for x, shape in shapes.items()))
            if has_one_jacobian:
                frame = frame._replace(map_jacobian=matrix_variable("∇ψ", size, size_f))
            p, jacobian = frame.map_jacobian, frame.jacobian
            gradient = (
                jacobian.T * frame.residual if self.factored or is_in_full else frame.gradient
            )
            shared = {at.residual: frame.residual, at.curvature: make("identity", count)}
            self.in_g |= {at.theta: frame.theta, at.jacobian: jacobian, at.gradient: gradient}
            self.in_g |= {at.hessian: frame.hessian, **shared}
            self.in_f |= {at.theta: frame.theta_f, at.jacobian: jacobian * p, **shared}
            self.in_f[at.gradient] = p.T * gradient
            self.in_f[at.hessian] = p.T * frame.hessian * p + frame.drift
            self.frames.append(frame)

    @staticmethod
    def _is_factored(trace: SymbolicSteps, on: str) -> bool:
        """Whether more of the model matters than its parameters and the gradient."""
        hessians = any(trace.uses(at.hessian) for at in trace.points)
        return on == "batch" or trace.reads_examples or hessians

    @classmethod
    def candidates(
        cls, trace: SymbolicSteps, under: MapClass | Given, on: str, most: int | None
    ) -> list[tuple[int, ...]]:
        """The usual (N, n, n_f), or all up to `most`."""
        pairs = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3), (4, 3)]
        if most:
            pairs = [(count, size) for size in range(1, most + 1) for count in range(1, most + 1)]
        if isinstance(under, Given):
            size, size_f = under.psi.jacobian.shape
            counts = range(1, most + 1) if most else sorted({1, 2, size, size + 1})
            found = [(count, size, size_f) for count in counts]
        else:
            extras = (0, 1) if under.name == "submersion" else (0,)
            found = [(count, size, size + extra) for count, size in pairs for extra in extras]
        is_factored = cls._is_factored(trace, on)
        return list(dict.fromkeys(each if is_factored else (1, *each[1:]) for each in found))

    def chart(self, random: Random) -> Quadratic | Given:
        under = self.under
        return under if isinstance(under, Given) else draw(random, under, *self.sizes[1:])

    def visit(self, random: Random, chart: Any, step: int, scales: Sequence[Any]) -> Drawn | None:
        count, size, size_f = self.sizes
        theta_f = small(random, size_f, 1) * random.choice(scales)
        local = chart.at(theta_f)
        if local is None or local[1].rank() < size:
            return None
        theta, map_jacobian, map_bends = local
        jacobian = small(random, count, size) * random.choice(scales)
        residual = small(random, count, 1) if self.factored else identity(1)
        bends = [
            small_symmetric(random, size) * (random.choice((0, 1)) if self.factored else 0)
            for _ in range(count)
        ]
        hessian = sum(map(_times, residual.entries(), bends), jacobian.transpose() * jacobian)
        gradient = jacobian.transpose() * residual
        drift = sum(map(_times, gradient.entries(), map_bends), fmpq_mat(size_f, size_f))
        visit = Visit(
            theta_f, theta, jacobian, residual, gradient, bends, hessian, map_jacobian, drift
        )
        names = zip(self.frames[step], Frame._fields, strict=True)
        return Drawn({variable: getattr(visit, name) for variable, name in names}, visit)

    def covariant(self, step: int, in_f: Term, in_g: Term) -> Term:
        frame = self.frames[step]
        sides = frame.map_jacobian * in_f, in_g
        return equal(*(frame.jacobian * side if self.on == "batch" else side for side in sides))

    def of_the_map(self, point: Point) -> list[Term]:
        maps = (frame.map_jacobian for frame in self.frames if frame.map_jacobian in point)
        return [equal(each, literal_term(point[each]) or ONE) for each in maps]

    def example(self, chart: Any, sources: list[Any]) -> Any:
        return example(chart.reparameterization(), sources)


def _times(scale: Any, matrix: Any) -> Any:
    return matrix * scale


@dataclass(frozen=True)
class _Maps:
    left: Any
    right: Any


class LayerLayout:
    """N examples at a layer with an m×n weight."""

    def __init__(self, trace: SymbolicSteps, under: Pair, on: str, sizes: tuple[int, ...]) -> None:
        self.under, self.sizes, self.factored = under, sizes, trace.reads_examples
        count, rows, columns = map(number, sizes)
        symbolic = trace.outputs, *trace.points[0].weight.shape
        literal = dict(zip(symbolic, (count, rows, columns), strict=True))
        self.charts = LayerCharts(_side(under.left, "P", rows), _side(under.right, "Q", columns))
        self.frames: list[LayerAt] = []
        self.in_g, self.in_f = dict(literal), dict(literal)
        for at in trace.points:
            own = {each: replace(each, literal) for each in vars(at).values()}
            frame = LayerAt(*own.values())
            in_g = layer_in_g(frame, self.factored)
            in_f = self.charts.in_f(frame, self.factored)
            self.in_g |= {each: in_g.get(sized, sized) for each, sized in own.items()}
            self.in_f |= {each: in_f[sized] for each, sized in own.items()}
            self.frames.append(frame)

    @staticmethod
    def candidates(
        trace: SymbolicSteps, under: Pair, on: str, most: int | None
    ) -> list[tuple[int, ...]]:
        """The usual (N, m, n), or all up to `most`."""
        found = [(1, 1, 1), (1, 2, 1), (1, 1, 2), (2, 1, 1), (1, 2, 2), (2, 2, 2), (3, 2, 2)]
        found += [(3, 3, 2), (3, 2, 3), (2, 3, 3), (4, 3, 3)]
        if most:
            each = range(1, most + 1)
            found = sorted(((k, m, n) for k in each for m in each for n in each), key=sum)
        is_factored = trace.reads_examples
        return list(dict.fromkeys(each if is_factored else (1, *each[1:]) for each in found))

    def chart(self, random: Random) -> _Maps:
        _, rows, columns = self.sizes
        left, right = self.under
        return _Maps(member(random, left, rows), member(random, right, columns))

    def visit(self, random: Random, chart: Any, step: int, scales: Sequence[Any]) -> Drawn:
        count, rows, columns = self.sizes
        weight = small(random, rows, columns) * random.choice(scales)
        inputs = identity(columns)
        if self.factored:
            inputs = small(random, columns, count) * random.choice(scales)
        errors = small(random, rows, inputs.ncols()) * random.choice(scales)
        at = LayerAt(weight, inputs, errors, errors * inputs.transpose())
        point = dict(zip(vars(self.frames[step]).values(), vars(at).values(), strict=True))
        sides = zip(self.charts, (chart.left, chart.right), strict=True)
        return Drawn(point | {side.matrix: value for side, value in sides if side.matrix}, at)

    def covariant(self, step: int, in_f: Term, in_g: Term) -> Term:
        return equal(self.charts.pushed(in_f), in_g)

    def of_the_map(self, point: Point) -> list[Term]:
        return self.charts.facts

    def example(self, chart: Any, sources: list[Any]) -> LayerExample:
        steps = tuple(LayerAt(*map(to_sympy, vars(at).values())) for at in sources)
        return LayerExample(to_sympy(chart.left), to_sympy(chart.right), steps)


def _side(kind: MapClass, name: str, size: Term) -> Side:
    """With facts that only the class's members meet, so that the kernel confirms it is one."""
    if kind.predicate is None:
        return Side()
    p = matrix_variable(name, size, size)
    facts = [make(kind.predicate, p)]
    if kind.name == "permutation":
        facts.append(equal(make("hadamard", p, p), p))
    if kind.name == "scaling":
        facts.append(equal(make("diagonal_matrix", make("diagonal", p)), p))
    return Side(p, p.T if kind.predicate == "orthogonal" else make("inverse", p), tuple(facts))


Layout = VectorLayout | LayerLayout
