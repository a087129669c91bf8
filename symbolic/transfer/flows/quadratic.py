"""The flow of a quadratic loss, as a sum of modes. This runs in a worker: SymPy may hang on it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy


@dataclass(frozen=True)
class Modes:
    """The field at the start, split along the eigenspaces of metric⁻¹ times the Hessian.

    Each mode decays at its rate, the eigenvalue, and in the end moves the model by its `travel`.
    """

    travel: dict[Any, Any]
    drift: Any  # The part of the field that never decays.
    gap: dict[tuple[Any, Any], Any]  # The part of the first gap that decays at two given rates.
    bounded: Any  # Where the end of the modes is a minimum of the loss.


class _Unsolved(Exception):
    pass


def solve(loss: Any, model: Any, start: Any, metric: Any) -> Iterator[Modes | str]:
    """Yield the modes, or the reason that there are none."""
    try:
        yield _modes(loss, model, start, metric)
    except _Unsolved as reason:
        yield str(reason)


def _modes(loss: Any, model: Any, start: Any, metric: Any) -> Modes:
    if not loss.is_polynomial(*model) or sympy.Poly(loss, *model).total_degree() > 2:
        raise _Unsolved("the loss is not quadratic in the model")
    if metric.has(*model):
        raise _Unsolved("the metric depends on the model")
    gradient = sympy.Matrix([loss]).jacobian(model).T
    hessian = gradient.jacobian(model).expand()
    inverse = metric.inv()
    velocity = -inverse * gradient.xreplace(dict(zip(model, start, strict=True)))
    parts = _split(velocity, (inverse * hessian).applyfunc(sympy.cancel))
    drift = parts.pop(sympy.S.Zero, 0 * velocity).applyfunc(_tidy)
    travel = {rate: (part / rate).applyfunc(_tidy) for rate, part in parts.items()}
    gap = {
        (first, second): _tidy(travel[first].dot(hessian * travel[second]) / 2)
        for first in travel
        for second in travel
        if first == second or metric != metric.T  # A symmetric metric makes the modes orthogonal.
    }
    # (a·m − t)² has the least value 0 unless a = 0, which is where its minimiser t/a is undefined.
    defined = _defined(sympy.Tuple(*travel.values()))
    return Modes(travel, drift, gap, sympy.And(*_convexity(hessian), *defined))


def _defined(formula: Any) -> list[Any]:
    divisors = [power.base for power in formula.atoms(sympy.Pow) if power.exp.is_negative]
    return [sympy.Ne(divisor, 0) for divisor in divisors if not divisor.is_number]


def signs(model: Any) -> dict[Any, int]:
    """1 or -1 for each symbol that is declared to stay on one side of 0."""
    return {m: 1 if m.is_nonnegative else -1 for m in model if m.is_nonnegative or m.is_nonpositive}


def least_values(loss: Any, model: Any) -> Iterator[tuple[Any, Any]]:
    """The infimum of a convex loss over the declared signs, as values and where each holds.

    Each choice of symbols to hold at 0 gives a value. It is the infimum where the others keep
    their signs and no held one would lower the loss by moving: the Karush–Kuhn–Tucker conditions.
    """
    sides = signs(model)
    free = {symbol: sympy.Dummy(real=True) for symbol in model}
    loss = loss.xreplace(free)
    slopes = {symbol: loss.diff(free[symbol]).expand() for symbol in model}
    for count in range(len(sides) + 1):
        for held in itertools.combinations(sides, count):
            equations = [free[each] if each in held else slopes[each] for each in model]
            for solution in sympy.linsolve(equations, list(free.values())):
                point = solution.xreplace(dict.fromkeys(free.values(), sympy.S.Zero))
                at = dict(zip(free.values(), point, strict=True))
                kept = [
                    _tidy(side * (slopes[each] if each in held else free[each]).xreplace(at)) >= 0
                    for each, side in sides.items()
                ]
                where = sympy.And(*kept, *_defined(sympy.Tuple(*point)))
                if where is not sympy.false:
                    yield _tidy(loss.xreplace(at)), where
                if where is sympy.true:
                    return


def _split(vector: Any, matrix: Any) -> dict[Any, Any]:
    """The part of `vector` in each eigenspace, found for each diagonal block.

    If μ is the minimal polynomial, μ(z) / ((z − λ) μ′(λ)) at the matrix projects on λ's eigenspace.
    """
    parts: dict[Any, Any] = {}
    for indices in matrix.connected_components():
        block, piece = matrix.extract(indices, indices), vector.extract(indices, [0])
        minimal = block.charpoly(sympy.Dummy()).sqf_part()
        coefficients = minimal.all_coeffs()
        remainder = 0 * block
        for coefficient in coefficients:
            remainder = block * remainder + coefficient * sympy.eye(block.rows)
        if not remainder.applyfunc(sympy.cancel).is_zero_matrix:
            raise _Unsolved("metric⁻¹ times the Hessian is not diagonalisable")
        # Radicals for a cubic's real roots pass through complex numbers, so RootOf stands in.
        if all(coefficient.is_Rational for coefficient in coefficients):
            roots = minimal.real_roots()
        else:
            roots = sympy.roots(minimal, cubics=False, quartics=False)
        if len(roots) < minimal.degree() or any(root.has(sympy.I) for root in roots):
            raise _Unsolved("its rates of decay have no real formula")
        for root in roots:
            part, quotient, slope = 0 * piece, 0, 0
            for coefficient in coefficients[:-1]:
                quotient = quotient * root + coefficient
                part, slope = block * part + quotient * piece, slope * root + quotient
            whole = parts.setdefault(sympy.factor(root), sympy.zeros(vector.rows, 1))
            for index, entry in zip(indices, part, strict=True):
                whole[index] += entry / slope
    return parts


def _convexity(hessian: Any) -> Iterator[Any]:
    """A symmetric matrix is semidefinite when its characteristic coefficients alternate in sign."""
    for indices in hessian.connected_components():
        coefficients = (-hessian.extract(indices, indices)).charpoly(sympy.Dummy()).all_coeffs()
        yield from (sympy.factor(coefficient) >= 0 for coefficient in coefficients)


def _tidy(expression: Any) -> Any:
    # Factoring knows nothing of a RootOf's equation, so it would cost seconds and gain little.
    return expression if expression.has(sympy.RootOf) else sympy.factor(sympy.cancel(expression))
