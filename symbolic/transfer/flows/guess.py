"""Guesses at a flow and at the infimum of a loss. They run in a worker, and are checked later."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import sympy

_MOST_CURVES = 4
_GAVE_UP = (NotImplementedError, ValueError, TypeError, sympy.PolynomialError)


def curves(field: Any, model: Any, start: Any, time: Any) -> Iterator[Any]:
    """Columns that may solve model′ = field from `start`."""
    rates = dict(zip(model, map(sympy.factor, field), strict=True))
    origin = dict(zip(model, start, strict=True))
    solved = None
    for solved in itertools.islice(_triangular(rates, origin, time, {}), _MOST_CURVES):
        yield sympy.ImmutableMatrix([solved[each] for each in model])
    if solved is not None:
        return
    # A radial loss, or one of a single feature, keeps the model on a line.
    velocity, distance = field.xreplace(origin), sympy.Dummy(real=True)
    lead = next((entry for entry in velocity if entry != 0), None)
    if lead is None:
        yield start
        return
    along = field.xreplace(dict(zip(model, start + distance * velocity, strict=True)))
    speed = sympy.factor(along[list(velocity).index(lead)] / lead)
    if len(model) > 1 and (along - speed * velocity).applyfunc(sympy.simplify).is_zero_matrix:
        for path in _scalar(speed, distance, sympy.S.Zero, time):
            yield (start + path * velocity).applyfunc(sympy.factor)


def _triangular(rates: Any, origin: Any, time: Any, solved: Any) -> Iterator[Any]:
    left = [each for each in rates if each not in solved]
    if not left:
        yield solved
    elif (ready := _uncoupled(rates, left)) is not None:
        for path in _scalar(rates[ready].xreplace(solved), ready, origin[ready], time):
            yield from _triangular(rates, origin, time, {**solved, ready: path})


def _uncoupled(rates: Any, left: list[Any]) -> Any:
    return next((each for each in left if not rates[each].has(*set(left) - {each})), None)


def _scalar(rate: Any, y: Any, start: Any, time: Any) -> Iterator[Any]:
    if sympy.expand(rate.xreplace({y: start})) == 0:
        yield start
        return
    for method in (_linear, _bernoulli, _exponential, _logarithmic, _general):
        with contextlib.suppress(*_GAVE_UP):
            if paths := list(method(rate, y, start, time)):
                yield from paths
                return


def _integral(integrand: Any, time: Any) -> Any:
    terms = sympy.Add.make_args(sympy.expand(integrand))
    parts = (term.as_independent(time, as_Add=False) for term in terms)
    primitive: Any = sum(
        constant * sympy.integrate(sympy.powsimp(moving), time, conds="none")
        for constant, moving in parts
    )
    if primitive.has(sympy.Integral):
        raise NotImplementedError
    return primitive - primitive.subs(time, 0)


def _linear(rate: Any, y: Any, start: Any, time: Any) -> Iterator[Any]:
    slope = sympy.expand(rate).diff(y)
    if not slope.has(y):
        growth = sympy.exp(_integral(slope, time))
        forced = _integral(sympy.expand(rate).subs(y, 0) / growth, time)
        yield sympy.powsimp(sympy.expand_mul(growth * (start + forced)))


def _bernoulli(rate: Any, y: Any, start: Any, time: Any) -> Iterator[Any]:
    """u′ = a·u + b·uⁿ for u = y − centre. The start stays outside the root, and fixes its sign."""
    u = sympy.Dummy(positive=True)
    bases = [each.as_base_exp()[0] for each in sympy.Mul.make_args(sympy.factor(rate))]
    lines = [base for base in bases if base.has(y) and not base.diff(y).has(y)]
    for centre in [sympy.S.Zero, *(-line.subs(y, 0) / line.diff(y) for line in lines)]:
        powers: dict[Any, Any] = {}
        for term in sympy.Add.make_args(sympy.expand(rate.xreplace({y: centre + u}))):
            coefficient, power = sympy.powsimp(term).as_coeff_exponent(u)
            powers[power] = powers.get(power, 0) + coefficient
        slope = sympy.sympify(powers.pop(sympy.S.One, 0))
        if len(powers) != 1 or start == centre or sympy.Tuple(*powers.values()).has(u):
            continue
        ((power, weight),) = powers.items()
        growth = sympy.exp(_integral(slope, time))
        pull = (1 - power) * (start - centre) ** (power - 1)
        decay = growth ** (1 - power)
        inner = decay + pull * sympy.expand(decay * _integral(weight / decay, time))
        yield centre + (start - centre) * sympy.factor_terms(inner) ** (1 / (1 - power))
        return


def _exponential(rate: Any, y: Any, start: Any, time: Any) -> Iterator[Any]:
    """Equations that are linear in exp(c·y)."""
    u, rate = sympy.Dummy(positive=True), sympy.expand(rate)
    slopes = {-each.exp.diff(y) for each in rate.atoms(sympy.exp) if each.has(y)}
    for slope in sympy.ordered(each for each in slopes if not each.has(y, time)):
        moved = sympy.expand(slope * u * rate.subs(y, start + sympy.log(u) / slope))
        for path in _linear(sympy.simplify(moved), u, sympy.S.One, time):
            yield start + sympy.log(path) / slope


def _logarithmic(rate: Any, y: Any, start: Any, time: Any) -> Iterator[Any]:
    """Equations that are linear in log y."""
    u = sympy.Dummy(real=True)
    moved = sympy.expand((rate / y).subs(y, sympy.exp(u)))
    yield from map(sympy.exp, _linear(moved, u, sympy.log(start), time))


def _general(rate: Any, y: Any, start: Any, time: Any) -> Iterator[Any]:
    path = sympy.Function("path")(time)
    found = sympy.dsolve(path.diff(time) - rate.subs(y, path), ics={path.subs(time, 0): start})
    for each in found if isinstance(found, list) else [found]:
        if each.lhs == path and not each.rhs.has(path, sympy.Integral, sympy.Order):
            yield each.rhs


def sequences(update: Any, model: Any, start: Any, count: Any) -> Iterator[Any]:
    """A column that may solve model ← update, and the base of each symbol that is a power bᵏ."""
    updates = dict(zip(model, map(sympy.cancel, update), strict=True))
    solved: dict[Any, Any] = {}
    bases: dict[Any, Any] = {}
    while left := [each for each in model if each not in solved]:
        y = _uncoupled(updates, left)
        if y is None or (slope := sympy.factor(updates[y].diff(y))).has(*model):
            return
        forcing = sympy.expand(updates[y].subs(y, 0).xreplace(solved))
        if forcing.has(count) or not forcing.is_polynomial(*bases):
            return
        power = sympy.Dummy(real=True)
        bases[power] = slope
        solved[y] = start[model.index(y)] * power
        for exponents, weight in sympy.Poly(forcing, *bases).terms():
            term = sympy.Mul(*(each**n for each, n in zip(bases, exponents, strict=True)))
            difference = sympy.factor(term.xreplace(bases) - slope)
            share = count * power / slope if difference == 0 else (term - power) / difference
            solved[y] += sympy.factor(weight * share)
    yield sympy.ImmutableMatrix([solved[each] for each in model]), bases


def ending(value: Any, time: Any) -> Iterator[Any]:
    """`value` in symbols that stand for 1/time and each exp(−rate·time), and those rates."""
    value = sympy.expand(value)
    rates: dict[Any, Any] = {}
    for each in sympy.ordered(value.atoms(sympy.exp)):
        rate = -each.exp.diff(time)
        if each.has(time) and not rate.has(time):
            sign = -1 if rate.is_negative else 1
            small = rates.setdefault(sign * rate, sympy.Dummy(positive=True))
            value = value.xreplace({each: each.subs(time, 0) * small**sign})
    inverse = sympy.Dummy(positive=True)
    value = sympy.factor(value.xreplace({time: 1 / inverse}), deep=True)
    closed = {each: sympy.Dummy(nonnegative=True) for each in [inverse, *rates.values()]}
    yield value.xreplace(closed), [*closed.values()], [*rates]


def critical_points(loss: Any, model: Any) -> Iterator[Any]:
    """Points where the gradient may vanish. A coordinate that is left free is set to 1."""
    gradient = [sympy.factor(loss.diff(each)) for each in model]
    # One factor that all the slopes share is a whole valley, and far quicker to solve.
    bases = [each.as_base_exp()[0] for each in sympy.Mul.make_args(gradient[0])]
    for equations in [*([base] for base in bases if base.has(*model)), gradient]:
        with contextlib.suppress(*_GAVE_UP):
            for point in sympy.solve(equations, list(model), dict=True):
                column = sympy.ImmutableMatrix(model).xreplace(point)
                yield column.xreplace(dict.fromkeys(model, sympy.S.One))
