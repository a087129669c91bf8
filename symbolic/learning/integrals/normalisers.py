"""Integrals and sums as derivatives of the standard families' normalisers.

Each function adds to `needs` the expressions that must be positive for its answer to hold.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import sympy
from sympy import S, exp, gamma, oo, pi
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from .integrands import Form, Unrecognised, terms

_U = sympy.Dummy("u", positive=True)
_T = sympy.Dummy("t", real=True)
_A, _B = sympy.Dummy("a", real=True), sympy.Dummy("b", real=True)


def integral(integrand: Any, x: Any, low: Any, high: Any) -> tuple[Any, set[Any]]:
    """The integral, and what must be positive, by the first change of variable that fits."""
    integrand = integrand.replace(
        lambda node: isinstance(node, HyperbolicFunction), lambda node: node.rewrite(exp)
    )
    if high - low == 2 * pi and integrand.has(sympy.cos, sympy.sin):
        return _circle(integrand, x), set()
    for normaliser, u, branches, needs in _changes(integrand, x, low, high):
        with contextlib.suppress(Unrecognised):
            total = S.Zero
            for branch, slope in branches:
                changed = integrand.xreplace({x: branch}).replace(
                    lambda node: isinstance(node, sympy.Abs | sympy.sign),
                    lambda node: node.func(sympy.factor(node.args[0])),
                )
                for form, coefficient in terms(changed * slope, u).items():
                    total += coefficient * normaliser(form, needs)
            return total, needs
    raise Unrecognised


def centres(integrand: Any, x: Any) -> list[Any]:
    """Where the integrand has a kink, then where a square in it vanishes."""
    kinks = [node.args[0] for node in integrand.atoms(sympy.Abs, sympy.sign, sympy.Heaviside)]
    kinks += [node.lhs - node.rhs for node in integrand.atoms(sympy.Rel)]
    squares = [node.base for node in integrand.atoms(sympy.Pow) if node.exp.is_even]
    lines = [line.as_poly(x) for line in (*sympy.ordered(kinks), *sympy.ordered(squares))]
    roots = [-line.TC() / line.LC() for line in lines if line is not None and line.degree() == 1]
    return list(dict.fromkeys(map(sympy.cancel, roots)))


def _changes(integrand: Any, x: Any, low: Any, high: Any) -> Iterator[Any]:
    """A normaliser, its variable, each branch of x with |dx/du|, and what must be positive."""
    if (low, high) == (-oo, oo):
        yield _line, _T, [(_T, 1)], set()
        for centre in [*centres(integrand, x), 0]:
            yield _half_line, _U, [(centre + _U, 1), (centre - _U, 1)], set()
        yield _half_line, _U, [(sympy.log(_U), 1 / _U)], set()
    elif low == -oo:
        yield _half_line, _U, [(high - _U, 1)], set()
    elif high == oo:
        yield _half_line, _U, [(low + _U, 1)], set()
        yield _line, _T, [(low + exp(_T), exp(_T))], set()
        if not low.is_nonpositive:
            yield _unit, _U, [(low / _U, low / _U**2)], {low}
    else:
        yield _unit, _U, [(low + (high - low) * _U, high - low)], {high - low}
        for centre in centres(integrand, x):
            sides = [(high - centre, 1), (centre - low, -1)]
            branches = [(centre + sign * length * _U, length) for length, sign in sides]
            yield _unit, _U, branches, {length for length, _ in sides}


def _line(form: Form, needs: set[Any]) -> Any:
    """Gaussian."""
    exponent = dict(form.exponent)
    whole = form.power.is_Integer and form.power >= 0
    if form.binomial or not whole or set(exponent) - {1} != {2}:
        raise Unrecognised
    precision = sympy.factor(-exponent[2])
    needs.add(precision)
    normaliser = sympy.sqrt(pi / precision) * exp(_A**2 / (4 * precision))
    return normaliser.diff(_A, form.power).xreplace({_A: exponent.get(1, S.Zero)})


def _half_line(form: Form, needs: set[Any]) -> Any:
    """Gamma and beta prime in a power of u, and the generalised inverse Gaussian."""
    exponent = dict(form.exponent)
    if form.binomial and not exponent:
        c, k = form.binomial
        first, second = _A / k, -_B - _A / k
        positive = [c, first, second]
        normaliser = c**-first * gamma(first) * gamma(second) / gamma(-_B) / abs(k)
    elif not form.binomial and len(exponent) == 1:
        ((k, c),) = exponent.items()
        positive = [-c, _A / k]
        normaliser = (-c) ** (-_A / k) * gamma(_A / k) / abs(k)
    elif not form.binomial and not form.logs and set(exponent) == {1, -1}:
        positive = [right, left] = [-exponent[1], -exponent[-1]]
        normaliser = 2 * (left / right) ** (_A / 2)
        normaliser *= sympy.besselk(_A, 2 * sympy.sqrt(left * right))
    else:
        raise Unrecognised
    return _moment(normaliser, positive, form, needs)


def _unit(form: Form, needs: set[Any]) -> Any:
    """Beta in a power of u."""
    if form.exponent:
        raise Unrecognised
    if not form.binomial:
        return _moment(1 / _A, [_A], form, needs)
    c, k = form.binomial
    if c != -1:
        raise Unrecognised
    normaliser = gamma(_A / k) * gamma(_B + 1) / gamma(_A / k + _B + 1) / k
    return _moment(normaliser, [k, _A, _B + 1], form, needs)


def _moment(normaliser: Any, positive: list[Any], form: Form, needs: set[Any]) -> Any:
    """From ∫ uᵃ⁻¹ Bᵇ: each derivative in an exponent brings down a logarithm."""
    at = {_A: sympy.factor(form.power + 1), _B: form.binomial_power}
    found = [sympy.factor(each.xreplace(at)) for each in positive]
    if any(each.is_nonpositive for each in found):
        raise Unrecognised
    needs.update(found)
    moment = normaliser.diff(_A, form.logs).diff(_B, form.binomial_logs).xreplace(at)
    return moment.replace(
        lambda node: isinstance(node, gamma | sympy.polygamma),
        lambda node: node.func(*map(sympy.expand, node.args)),
    )


def _circle(integrand: Any, x: Any) -> Any:
    """Von Mises: a polynomial in cos and sin, times exp(a·cos + b·sin), over one period."""
    waves = [node for node in integrand.atoms(sympy.cos, sympy.sin) if node.has(x)]
    phases = {node.args[0] - x for node in waves}
    if len(phases) == 1 and not (phase := phases.pop()).has(x):
        integrand = integrand.xreplace({x: x - phase})
    integrand = sympy.expand_trig(integrand).xreplace({sympy.cos(x): _A, sympy.sin(x): _B})
    if integrand.has(x):
        raise Unrecognised
    a, b = sympy.Dummy(positive=True), sympy.Dummy(real=True)
    normaliser = 2 * pi * sympy.besseli(0, sympy.sqrt(a**2 + b**2))
    total = S.Zero
    for cosine, rest in terms(integrand, _A).items():
        for sine, coefficient in terms(rest, _B).items():
            at = {a: _rate(cosine), b: _rate(sine)}
            if sympy.Tuple(*at.values()).has(_B) or not any(at.values()):
                raise Unrecognised
            total += coefficient * normaliser.diff(a, cosine.power).diff(b, sine.power).subs(at)
    return total


def _rate(form: Form) -> Any:
    exponent = dict(form.exponent)
    if form.binomial or set(exponent) - {1} or not form.power.is_Integer or form.power < 0:
        raise Unrecognised
    return exponent.get(1, S.Zero)


def series(summand: Any, x: Any, low: Any, high: Any) -> tuple[Any, set[Any]]:
    """A polynomial times a Poisson, binomial or negative binomial weight, known by its ratio."""
    if low == -oo:
        raise Unrecognised
    k, z = sympy.Dummy("k", integer=True, nonnegative=True), sympy.Dummy("z")
    factors = sympy.Mul.make_args(summand.xreplace({x: low + k}))
    polynomial = sympy.Mul(*(each for each in factors if each.is_polynomial(k)))
    weight = sympy.Mul(*(each for each in factors if not each.is_polynomial(k)))
    weight = weight.replace(sympy.loggamma, lambda value: sympy.log(gamma(value)))
    weight = sympy.expand_power_exp(weight.replace(exp, lambda value: exp(sympy.expand(value))))
    ratio = sympy.powsimp((weight.xreplace({k: k + 1}) / weight).rewrite(gamma))
    line = sympy.cancel(sympy.gammasimp(ratio * (k + 1))).as_poly(k)
    if line is None or line.degree() not in (0, 1):
        raise Unrecognised
    rate, needs = line.LC(), set()
    shape = sympy.cancel(line.TC() / rate)
    if line.degree() == 0 and high == oo:
        normaliser = exp(z)
    elif line.degree() == 1 and (high == oo or sympy.expand(shape + high - low) == 0):
        normaliser = (1 - z) ** -shape
        needs = {1 - rate, 1 + rate} if high == oo else set()
    else:
        raise Unrecognised
    total = S.Zero
    for coefficient in reversed(sympy.Poly(polynomial, k).all_coeffs()):
        total += coefficient * normaliser
        normaliser = z * normaliser.diff(z)
    return weight.subs(k, 0) * total.xreplace({z: rate}), needs
