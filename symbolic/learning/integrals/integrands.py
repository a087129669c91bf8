"""An integrand as a sum of terms uᵃ · exp(E) · Bᵇ · logᵐ(u) · logⁿ(B), where B = 1 + c·uᵏ.

The logarithms and the monomials of E are the sufficient statistics of the standard families.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import sympy
from sympy import S


class Unrecognised(Exception):
    """The integrand is not of the form that was tried."""


@dataclass(frozen=True)
class Form:
    """One term of an integrand: a power, an exponential, a binomial's power and logarithms."""

    power: Any = S.Zero
    exponent: frozenset[tuple[Any, Any]] = frozenset()  # E, as (degree, coefficient) pairs.
    binomial: tuple[Any, Any] | None = None  # (c, k)
    binomial_power: Any = S.Zero
    logs: int = 0
    binomial_logs: int = 0

    def __mul__(self, other: "Form") -> "Form":
        if len({self.binomial, other.binomial} - {None}) > 1:
            raise Unrecognised
        exponent = dict(self.exponent)
        for degree, coefficient in other.exponent:
            exponent[degree] = exponent.get(degree, 0) + coefficient
        return Form(
            sympy.expand(self.power + other.power),
            frozenset(pair for pair in exponent.items() if pair[1] != 0),
            self.binomial or other.binomial,
            self.binomial_power + other.binomial_power,
            self.logs + other.logs,
            self.binomial_logs + other.binomial_logs,
        )


Terms = dict[Form, Any]


def terms(expression: Any, u: Any) -> Terms:
    """The coefficient of each form. It holds where the expression is real and B is positive."""
    if not expression.has(u):
        return {Form(): expression}
    if expression == u:
        return {Form(S.One): S.One}
    if expression.is_Add:
        return _collect(pair for part in expression.args for pair in terms(part, u).items())
    if expression.is_Mul:
        return reduce(_product, _factors(expression.args, u))
    if isinstance(expression, sympy.exp):
        return _exponential(terms(expression.exp, u))
    if expression.is_Pow:
        base, power = expression.args
        if power.is_Integer and power > 0:
            return reduce(_product, [terms(base, u)] * int(power))
        if power.has(u):
            return _exponential(terms(power * sympy.log(base), u))
        if power.is_Integer or u.is_positive:
            return dict([_raised(*_single(base, u), power)])
    if isinstance(expression, sympy.log) and u.is_positive:
        form, constant = _single(expression.args[0], u)
        return _collect(
            [
                (Form(), sympy.log(constant)),
                (Form(logs=1), form.power),
                (Form(binomial=form.binomial, binomial_logs=1), form.binomial_power),
                *((Form(degree), coefficient) for degree, coefficient in form.exponent),
            ]
        )
    raise Unrecognised


def _factors(parts: Sequence[Any], u: Any) -> list[Terms]:
    """A factor that is B itself joins the other powers of B, and is not multiplied out."""
    found = [terms(part, u) for part in parts]
    binomials = {form.binomial for each in found for form in each} - {None}
    for index, part in enumerate(parts):
        if binomials and part.is_Add:
            with contextlib.suppress(Unrecognised):
                form, constant = _single(part, u)
                if form.binomial in binomials:
                    found[index] = {form: constant}
    return found


def _collect(pairs: Any) -> Terms:
    total: Terms = {}
    for form, coefficient in pairs:
        total[form] = total.get(form, S.Zero) + coefficient
    return {form: value for form, value in total.items() if sympy.expand_mul(value) != 0}


def _product(left: Terms, right: Terms) -> Terms:
    return _collect((a * b, x * y) for a, x in left.items() for b, y in right.items())


def _exponential(argument: Terms) -> Terms:
    total, constant = Form(), S.One
    for form, coefficient in argument.items():
        if form == Form():
            constant = sympy.exp(coefficient)
        elif form == Form(form.power):
            total *= Form(exponent=frozenset({(form.power, sympy.factor(coefficient))}))
        elif form == Form(logs=1):
            total *= Form(coefficient)
        elif form == Form(binomial=form.binomial, binomial_logs=1):
            total *= Form(binomial=form.binomial, binomial_power=coefficient)
        else:
            raise Unrecognised
    return {total: constant}


def _raised(form: Form, constant: Any, power: Any) -> tuple[Form, Any]:
    raised = replace(
        form,
        power=sympy.expand(form.power * power),
        exponent=frozenset((degree, value * power) for degree, value in form.exponent),
        binomial_power=form.binomial_power * power,
    )
    return raised, constant**power


def _single(expression: Any, u: Any) -> tuple[Form, Any]:
    """The expression as one term without logarithms."""
    if expression.is_Mul:
        forms, constants = zip(*(_single(part, u) for part in expression.args), strict=True)
        return reduce(Form.__mul__, forms), sympy.Mul(*constants)
    if expression.is_Pow and expression.exp.is_Integer:
        return _raised(*_single(expression.base, u), expression.exp)
    found = list(terms(expression, u).items())
    if len(found) == 1 and not (found[0][0].logs or found[0][0].binomial_logs):
        return found[0]
    if len(found) != 2 or any(form != Form(form.power) for form, _ in found):
        raise Unrecognised
    if (found[1][0].power - found[0][0].power).could_extract_minus_sign():
        found.reverse()
    (low, constant), (high, coefficient) = found
    binomial = sympy.factor(sympy.expand(coefficient / constant)), high.power - low.power
    return Form(low.power, binomial=binomial, binomial_power=S.One), constant
