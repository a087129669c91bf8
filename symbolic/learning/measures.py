"""Signed measures on a model's inputs, or on pairs of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from ..statements import arguments
from ..statements.vocabulary.measures import integral
from ..statements.vocabulary.nodes import in_words, shape_of
from .integrals import evaluate
from .integrals.search import Span
from .real_calculus import substitute
from .supports import innermost_first, points_of, refuse_oversized, span_of

# Maps each input of a model to its value.
Point = Mapping[Any, Any]


@dataclass(frozen=True)
class _Atom:
    weight: Any
    first: tuple[Any, ...]
    second: tuple[Any, ...]


class Measure:
    """A sum or an integral with the given `weight`, `over` a support for each input.

    A support is a list, a FiniteSet, a Range, an Interval, Reals, Integers, Naturals or Naturals0.
    The ends of an Interval or a Range may use the variable of another.

    It is signed, and never normalised. With `joint={x: y}` it is a measure on pairs: y is a second
    copy of x with the same support, and the weight may use both.

    >>> import covarify as cv, sympy
    >>> x, y, theta = sympy.symbols("x y theta")
    >>> f = cv.Model(theta * x, inputs=[x], parameters=[theta])
    >>> f.metric(cv.Measure(1, over={x: [1, 2]}))
    Matrix([[5]])
    >>> f.metric(cv.Measure(-abs(x - y), over={x: [1, 2]}, joint={x: y}))
    Matrix([[-4]])
    >>> f.metric(cv.Measure(sympy.exp(-x), over={x: sympy.Interval(0, sympy.oo)}))
    Matrix([[2]])
    """

    # The variables are None for `points`, which ranges over the inputs of any model.
    _variables: tuple[Any, ...] | None
    _copies: tuple[Any, ...]
    _atoms: tuple[_Atom, ...]
    # In the atoms, a variable with a span stands for itself.
    _spans: tuple[Span, ...] = ()
    _is_arbitrary = False  # Whether its one atom is integrated over any signed measure.

    def __init__(
        self, weight: Any, over: Mapping[Any, Any], joint: Mapping[Any, Any] | None = None
    ) -> None:
        joint = {} if joint is None else joint
        if not isinstance(over, Mapping) or not isinstance(joint, Mapping):
            raise TypeError(
                "`over` and `joint` must be dicts, as in over={x: [0, 1]}, joint={x: y}"
            )
        weight = arguments.scalar(weight, "the weight")
        variables = arguments.symbols(list(over), "`over`")
        copied = arguments.symbols(list(joint), "`joint`", may_be_empty=True)
        copies = arguments.symbols(list(joint.values()), "`joint`", may_be_empty=True)
        used = set().union(*(x.free_symbols for x in over.values() if isinstance(x, sympy.Set)))
        spans = {x: span for x in variables if (span := span_of(over[x], x, x in used))}
        supports = {each: points_of(over[each], each) for each in variables if each not in spans}
        values = list(itertools.chain(*supports.values()))
        ends = sympy.Tuple(*((span.low, span.high) for span in spans.values()))
        arguments.refuse_namesakes(weight, *variables, *copied, *copies, *values, ends)
        _refuse_bad_copies(variables, copied, copies)
        arguments.refuse_shared(
            (*variables, *copies),
            sympy.Tuple(*values).free_symbols | (ends.free_symbols - set(spans)),
            "a support cannot use {}, which the measure sums over. Only an Interval or a Range "
            "can depend on the variable of another",
        )
        spans |= {joint[x]: spans[x].renamed(joint) for x in copied if x in spans}
        supports |= {joint[x]: supports[x] for x in copied if x in supports}
        supports |= {variable: [variable] for variable in spans}
        refuse_oversized(math.prod(map(len, supports.values())))
        atoms = []
        for choice in itertools.product(*supports.values()):
            point = dict(zip(supports, choice, strict=True))
            mass = arguments.scalar(substitute(weight, point), f"the weight at {point}")
            second = tuple(point[joint.get(variable, variable)] for variable in variables)
            atoms.append(_Atom(mass, tuple(point[variable] for variable in variables), second))
        self._spans = innermost_first(spans)
        self._variables, self._copies, self._atoms = variables, copies, tuple(atoms)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from ..statements.object_display import mimebundle

        def place(values: tuple[Any, ...]) -> Any:
            return values[0] if len(values) == 1 else sympy.ImmutableMatrix(values)

        def below(end: Any) -> str:
            return "<" if end.is_infinite else "≤"

        variables = self._variables or ()
        joint = bool(self._copies)
        ranges = [(s.low, below(s.low), s.variable, below(s.high), s.high) for s in self._spans]
        rows: dict[str, Any] = {
            "over": variables,
            "copies": self._copies,
            "ranges": ranges,
            "summed": [(span.variable, "∈ ℤ") for span in self._spans if span.discrete],
            "pairs" if joint else "points": (
                (
                    place(atom.first),
                    *("and", place(atom.second)) * joint,
                    "with weight",
                    atom.weight,
                )
                for atom in self._atoms
            ),
        }
        return mimebundle("Any signed measure" if self._is_arbitrary else "Measure", rows)

    @classmethod
    def points(cls, xs: Any, weights: Any = None) -> Measure:
        """A mass at each of N points, 1/N by default. A point has a value for each input.

        >>> import covarify as cv, sympy
        >>> x, theta = sympy.symbols("x theta")
        >>> cv.Model(theta * x, inputs=[x], parameters=[theta]).metric(cv.Measure.points([1, 2]))
        Matrix([[5/2]])
        """
        rows = xs.tolist() if isinstance(xs, sympy.MatrixBase) else arguments.listed(xs, "`xs`")
        if not rows:
            raise ValueError("`xs` must list at least one point")
        refuse_oversized(len(rows))
        width = len(_coordinates(rows[0]))
        points = [_point(row, width) for row in rows]
        if weights is None:
            weights = [sympy.Rational(1, len(points))] * len(points)
        masses = arguments.column(weights, "`weights`", len(points), "point")
        measure = cls.__new__(cls)
        measure._variables, measure._copies = None, ()
        measure._atoms = tuple(map(_Atom, masses, points, points))
        return measure

    @classmethod
    def signed(cls, over: Any, joint: Mapping[Any, Any] | None = None, weight: Any = 1) -> Measure:
        """Any signed measure `over` some inputs, as in `cv.integral`, times the `weight`.

        >>> import covarify as cv, sympy
        >>> x, y, theta = sympy.symbols("x y theta")
        >>> f = cv.Model(theta * x, inputs=[x], parameters=[theta])
        >>> f.metric(cv.Measure.signed(x, joint={x: y}))
        integral(Matrix([[x*y]]), (x, y))
        """
        joint = {} if joint is None else joint
        if not isinstance(joint, Mapping):
            raise TypeError("`joint` must be a dict, as in joint={x: y}")
        variables = arguments.symbols(over, "`over`", matrices=True)
        copies = arguments.symbols(list(joint.values()), "`joint`", True, matrices=True)
        weight = arguments.scalar(weight, "the weight")
        arguments.refuse_namesakes(weight, *variables, *joint, *copies)
        _refuse_bad_copies(variables, list(joint), copies)
        for first, copy in joint.items():
            if shape_of(first) != shape_of(copy):
                raise ValueError(
                    f"{first} is {in_words(first)}, but its copy {copy} is {in_words(copy)}"
                )
        measure = cls.__new__(cls)
        measure._variables, measure._copies, measure._is_arbitrary = variables, copies, True
        measure._atoms = (_Atom(weight, variables, tuple(joint.get(x, x) for x in variables)),)
        return measure


def _refuse_bad_copies(
    variables: Sequence[Any], copied: Sequence[Any], copies: Sequence[Any]
) -> None:
    arguments.refuse_shared(variables, copies, "{} is in `over`, so it cannot be a second copy")
    if stray := set(copied) - set(variables):
        raise ValueError(f"`joint` copies {arguments.names(stray)}, which is not in `over`")


def _is_whole(value: Any) -> bool:
    """Whether it is a matrix that is not written out, and so the value of one input."""
    return isinstance(value, sympy.MatrixExpr) and not isinstance(value, sympy.MatrixBase)


def _coordinates(point: Any) -> list[Any]:
    is_one = _is_whole(point) and not all(size.is_Integer for size in point.shape)
    return [point] if is_one else arguments.listed(point, "a point")


def _point(point: Any, width: int) -> tuple[Any, ...]:
    values = _coordinates(point)
    if len(values) == width and any(_is_whole(x) and x.shape != (1, 1) for x in values):
        return tuple(arguments.symbolic(value, "each point") for value in values)
    return tuple(arguments.column(values, "each point", width, "input"))


def integrate(measure: Measure, summed: Any, given: Any, timeout: float) -> Any:
    """Finish a `finite_sum`: integrate it over the measure's other variables."""
    given = evaluate.hypotheses(given)
    if measure._is_arbitrary:
        return integral(summed, (*(measure._variables or ()), *measure._copies))
    if not measure._spans:
        return summed
    if _is_whole(summed):
        raise ValueError(
            "over an infinite support, the metric needs a Symbol for each parameter. Use "
            "cv.Measure.signed for any measure, or a finite support"
        )
    arguments.refuse_namesakes(summed, *given)
    variables = [span.variable for span in measure._spans]
    arguments.refuse_shared(variables, sympy.Tuple(*given).free_symbols, "`given` cannot use {}")
    entries, _ = evaluate.evaluate(list(summed), measure._spans, given, timeout)
    return sympy.ImmutableMatrix(*summed.shape, entries)


def finite_sum(
    measure: Measure,
    integrand: Callable[[Point, Point], Any],
    inputs: Sequence[Any],
    constants: Sequence[Any],
) -> Any:
    """Σ integrand(x, y) p(x, y) over the finite supports. A plain measure lies on x = y."""
    if not isinstance(measure, Measure):
        raise TypeError("the measure must be a cv.Measure. For data, use cv.Measure.points(xs)")
    variables = inputs if measure._variables is None else measure._variables
    atoms = measure._atoms
    parts = [part for atom in atoms for part in (atom.weight, *atom.first)]
    arguments.refuse_namesakes(*inputs, *constants, *variables, *parts)
    if stray := set(variables) - set(inputs):
        raise ValueError(
            f"the measure is over {arguments.names(stray)}, which is not an input of the model"
        )
    arguments.refuse_shared(
        measure._copies,
        (*inputs, *constants),
        "the model uses {}, so it cannot be the second copy in `joint`. Choose a new Symbol",
    )
    if len(atoms[0].first) != len(variables):
        raise ValueError(
            f"each point must have one entry for each input, so {len(variables)}, but it has "
            f"{len(atoms[0].first)}"
        )
    terms = []
    for atom in atoms:
        first, second = (dict(zip(variables, at, strict=True)) for at in (atom.first, atom.second))
        if atom.weight != 0:
            term = integrand(first, second)
            terms.append(atom.weight * arguments.symbolic(term, f"the integrand at {first}"))
    if not terms:
        anywhere = integrand({}, {})
        return (sympy.ZeroMatrix if _is_whole(anywhere) else sympy.ImmutableMatrix.zeros)(
            *anywhere.shape
        )
    if _is_whole(terms[0]):
        return sum(terms[1:], terms[0])
    entries = [sympy.Add(*parts) for parts in zip(*terms, strict=True)]
    return sympy.ImmutableMatrix(*terms[0].shape, entries)
