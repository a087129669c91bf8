"""The search for closed forms. It may hang, so it runs in the worker process."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from . import normalisers, quadrature
from .integrands import Unrecognised

_SHORT = 8  # Operations in an expression that is not worth simplifying.


@dataclass(frozen=True)
class Span:
    """The interval, or the run of integers, that a variable ranges over."""

    variable: Any
    low: Any
    high: Any
    discrete: bool

    @property
    def ends(self) -> Any:
        return sympy.Tuple(self.low, self.high)

    @property
    def inside(self) -> list[Any]:
        """That the variable lies in the span, less the ends of an interval."""
        above = sympy.Ge if self.discrete else sympy.Gt
        pairs = (self.variable, self.low), (self.high, self.variable)
        return [above(*pair) for pair in pairs if not any(side.is_infinite for side in pair)]

    def renamed(self, names: Mapping[Any, Any]) -> "Span":
        variable, low, high = sympy.Tuple(self.variable, self.low, self.high).xreplace(names)
        return Span(variable, low, high, self.discrete)

    def unevaluated(self, integrand: Any) -> Any:
        operator = sympy.Sum if self.discrete else sympy.Integral
        return operator(integrand, (self.variable, self.low, self.high))


def search(
    integrands: Sequence[Any], spans: Sequence[Span], given: Sequence[Any], density: bool
) -> Iterator[tuple[int, Any, list[Any]]]:
    """Yields (index, value, conditions), and may yield an index again with a shorter value.

    With `density`, the first integrand is one: the others are divided by its integral, which
    cancels constants that SymPy would not, and are skipped if that is not 1. A condition on a
    variable must hold all over its span.
    """
    whole = sympy.Tuple(*integrands, *given, *((s.variable, s.low, s.high) for s in spans))
    real = {symbol: _real(symbol, spans, given) for symbol in sympy.ordered(whole.free_symbols)}
    back = {dummy: symbol for symbol, dummy in real.items()}
    spans = [span.renamed(real) for span in spans]
    given = [fact.xreplace(real) for fact in given]
    mass, found = sympy.S.One, []
    for index, integrand in enumerate(integrands):
        with contextlib.suppress(Unrecognised):
            value, conditions = integrand.xreplace(real), list[Any]()
            for position, span in enumerate(spans):
                outer = [fact for later in spans[position + 1 :] for fact in later.inside]
                value, more = _closed(value, span, [*given, *conditions, *outer])
                if sympy.Tuple(*more).has(span.variable):
                    raise Unrecognised
                conditions += more
            variables = [span.variable for span in spans]
            known = [*given, *(each for each in conditions if not each.has(*variables))]
            conditions = [each.xreplace(back) for each in conditions]
            short = _shortened(value, mass)
            yield index, short.xreplace(back), conditions
            if density and index == 0 and spans:
                if quadrature.departure(short, 1, known):
                    return
                mass = value
            found.append((index, short, conditions))
    for index, value, conditions in found:
        if sympy.count_ops(value) > _SHORT and not value.has(sympy.besseli, sympy.besselk):
            shortest = min(value, sympy.simplify(value, doit=False), key=sympy.count_ops)
            yield index, shortest.xreplace(back), conditions


def _real(symbol: Any, spans: Sequence[Span], given: Sequence[Any]) -> Any:
    """A real stand-in, with the sign that its span or `given` states."""
    for span in spans:
        if span.variable == symbol:
            kind = "integer" if span.discrete else "positive" if span.low.is_nonnegative else "real"
            return sympy.Dummy(symbol.name, **{kind: True})
    assumptions = {**symbol.assumptions0, "real": True}
    for fact in given:
        if isinstance(fact, sympy.StrictGreaterThan | sympy.StrictLessThan):
            slope, rest = (fact.gts - fact.lts).as_independent(symbol, as_Add=False)
            if rest == symbol and slope.is_number:
                assumptions.setdefault("positive" if slope > 0 else "negative", True)
    return sympy.Dummy(symbol.name, **assumptions)


def _closed(integrand: Any, span: Span, given: list[Any]) -> tuple[Any, list[Any]]:
    if integrand == 0:
        return integrand, []
    family = normalisers.series if span.discrete else normalisers.integral
    with contextlib.suppress(Unrecognised):
        value, needs = family(integrand, span.variable, span.low, span.high)
        conditions = [need > 0 for need in sympy.ordered(needs) if not need.is_positive]
        possible = sympy.false not in conditions and _finite(value)
        if possible and False not in _checks(value, integrand, span, [*given, *conditions], 1):
            return value, conditions
    try:
        value = span.unevaluated(integrand).doit()
    except Exception as error:  # SymPy's integrators fail in many ways.
        raise Unrecognised from error
    conditions = []
    value = sympy.piecewise_fold(value)
    if isinstance(value, sympy.Piecewise) and value.has(sympy.Integral, sympy.Sum):
        value, condition = value.args[0]
        conditions = [condition]
    if _finite(value) and not value.has(sympy.Integral, sympy.Sum, span.variable):
        checks = _checks(value, integrand, span, [*given, *conditions], 6)
        if True in checks and False not in checks:
            return value, conditions
    raise Unrecognised


def _finite(value: Any) -> bool:
    return not value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds)


def _checks(value: Any, integrand: Any, span: Span, given: list[Any], count: int) -> set[bool]:
    """Whether the value matches quadrature, at each sample point where both can be computed."""
    outcomes = set()
    problem = sympy.Tuple(integrand, span.low, span.high)
    for point in quadrature.points(sympy.Tuple(value, problem), given, count):
        point.pop(span.variable, None)
        function, low, high = problem.xreplace(point)
        number = quadrature.estimate(function, span.variable, low, high, span.discrete)
        if (wrong := quadrature.differs(value.xreplace(point), number, 1e-6)) is not None:
            outcomes.add(not wrong)
    return outcomes


def _shortened(value: Any, mass: Any) -> Any:
    """A quick normal form of value / mass."""
    parts = sympy.Add.make_args(sympy.expand_mul(value, deep=False))
    value = sympy.Add(*(part / mass for part in parts)).replace(
        lambda node: isinstance(node, sympy.besselk) and (2 * node.order).is_odd,
        lambda node: sympy.besselsimp(node),
    )
    # One spelling for log|z| and log z², so that they cancel.
    value = value.replace(
        lambda node: isinstance(node, sympy.log) and isinstance(node.args[0], sympy.Abs),
        lambda node: sympy.log(node.args[0] ** 2) / 2,
    )
    value = sympy.expand(sympy.expand_func(value))
    return min(sympy.factor(value), value, key=sympy.count_ops)
