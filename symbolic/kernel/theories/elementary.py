"""The exponential, the logarithm, the functions of angles, and erf."""

from collections.abc import Callable

from flint import arb, fmpq

from ..axioms import Law, axiom, counted_terms, require
from ..derivatives import by_slope
from ..operators import REFUSED, Definition, Operator
from ..terms import (
    HALF,
    ONE,
    PI,
    Term,
    all_of,
    at_least,
    equal,
    everywhere,
    greater,
    make,
    number,
    product,
    shapeless,
    total,
    whole_number,
)


def exp(x: Term) -> Term:
    return make("exp", x)


def log(x: Term) -> Term:
    return make("log", x)


def sin(x: Term) -> Term:
    return make("sin", x)


def cos(x: Term) -> Term:
    return make("cos", x)


_INCREASING = ("exp", "log", "tanh", "atan", "erf")


def _function(
    name: str, domain: Callable[..., Term], smooth: Callable[..., Term], slope: Callable[..., Term]
) -> None:
    def value(x: object) -> object:  # Outside the domain, Arb gives a ball that is not finite.
        return getattr(arb(x), name)()

    Operator(name, ("s", "s"), shapeless, domain, smooth, by_slope(slope), value, REFUSED)


_function("exp", everywhere, everywhere, exp)
_function("log", lambda x: greater(x, 0), everywhere, lambda x: x**-1)
_function("sin", everywhere, everywhere, cos)
_function("cos", everywhere, everywhere, lambda x: -sin(x))
_function("tanh", everywhere, everywhere, lambda x: 1 - make("tanh", x) ** 2)
_function("atan", everywhere, everywhere, lambda x: (1 + x**2) ** -1)
_function("erf", everywhere, everywhere, lambda x: 2 * PI**-HALF * exp(-(x**2)))
_function(
    "asin",
    domain=lambda x: all_of([at_least(x, -1), at_least(ONE, x)]),
    smooth=lambda x: all_of([greater(x, -1), greater(ONE, x)]),
    slope=lambda x: (1 - x**2) ** -HALF,
)
Definition("tan", ("s", "s"), lambda x: sin(x) / cos(x))
Definition("cot", ("s", "s"), lambda x: cos(x) / sin(x))
Definition("sec", ("s", "s"), lambda x: cos(x) ** -1)
Definition("csc", ("s", "s"), lambda x: sin(x) ** -1)
Definition("sinh", ("s", "s"), lambda x: HALF * (exp(x) - exp(-x)))
Definition("cosh", ("s", "s"), lambda x: HALF * (exp(x) + exp(-x)))
Definition("coth", ("s", "s"), lambda x: make("tanh", x) ** -1)
Definition("sech", ("s", "s"), lambda x: 2 * (exp(x) + exp(-x)) ** -1)
Definition("csch", ("s", "s"), lambda x: 2 * (exp(x) - exp(-x)) ** -1)
Definition("acos", ("s", "s"), lambda x: HALF * PI - make("asin", x))
Definition("asinh", ("s", "s"), lambda x: log(x + (x**2 + 1) ** HALF))
Definition("acosh", ("s", "s"), lambda x: log(x + (x - 1) ** HALF * (x + 1) ** HALF))
Definition("atanh", ("s", "s"), lambda x: HALF * (log(1 + x) - log(1 - x)))
Definition("erfc", ("s", "s"), lambda x: 1 - make("erf", x))
Definition("sigmoid", ("s", "s"), lambda x: (1 + exp(-x)) ** -1)
Definition("softplus", ("s", "s"), lambda x: log(1 + exp(x)))


@axiom("(ss)*")
def exp_sum(*terms: Term) -> Law:
    """For integers nᵢ, exp(Σ nᵢxᵢ) = Π exp(xᵢ)^nᵢ."""
    pairs = counted_terms(terms)
    return Law(
        [], equal(exp(total(n * x for x, n in pairs)), product(exp(x) ** n for x, n in pairs))
    )


@axiom("s")
def exp_tangent(x: Term) -> Law:
    """exp(x) ≥ 1 + x, with equality only at x = 0."""
    strictly = make("or", equal(x, 0), greater(exp(x), 1 + x))
    return Law([], make("and", at_least(exp(x), 1 + x), strictly))


@axiom("s")
def exp_of_log(x: Term) -> Law:
    """For x > 0, exp(log x) = x."""
    return Law([greater(x, 0)], equal(exp(log(x)), x))


@axiom("s")
def log_of_exp(x: Term) -> Law:
    """log(exp x) = x."""
    return Law([], equal(log(exp(x)), x))


@axiom("(ss)*")
def log_product(*terms: Term) -> Law:
    """For xᵢ > 0 and integers nᵢ, log(Π xᵢ^nᵢ) = Σ nᵢ·log xᵢ."""
    pairs = counted_terms(terms)
    conclusion = equal(log(product(x**n for x, n in pairs)), total(n * log(x) for x, n in pairs))
    return Law([greater(x, 0) for x, _ in pairs], conclusion)


@axiom("s")
def tanh_by_exp(x: Term) -> Law:
    """tanh(x)·(exp(2x) + 1) = exp(2x) − 1."""
    return Law([], equal(make("tanh", x) * (exp(2 * x) + 1), exp(2 * x) - 1))


@axiom("ss")
def increasing(high: Term, low: Term) -> Law:
    """exp, log, tanh, atan and erf increase strictly."""
    require(high.operator == low.operator and low.operator in _INCREASING)
    (x,), (y,) = high.arguments, low.arguments
    inside = [greater(x, 0), greater(y, 0)] if low.operator == "log" else []
    strictly = make("or", at_least(y, x), greater(high, low))
    return Law(inside, make("and", strictly, make("or", greater(y, x), at_least(high, low))))


@axiom("s")
def function_range(value: Term) -> Law:
    """exp > 0; |sin|, |cos| ≤ 1; |tanh|, |erf| < 1; |atan| < π/2; |asin| ≤ π/2."""
    if value.operator == "exp":
        return Law([], greater(value, 0))
    require(value.operator in ("sin", "cos", "tanh", "erf", "atan", "asin"))
    bound = HALF * PI if value.operator in ("atan", "asin") else ONE
    relation = greater if value.operator in ("tanh", "erf", "atan") else at_least
    return Law([], make("and", relation(bound, value), relation(value, -bound)))


@axiom("s")
def odd_function(value: Term) -> Law:
    """asin, atan and erf are odd."""
    require(value.operator in ("asin", "atan", "erf"))
    return Law([], equal(value, -make(value.operator, -value.arguments[0])))


@axiom("s")
def declared_sign(value: Term) -> Law:
    """A function that is declared positive, or non-negative, has such values."""
    require(value.operator == "apply" and not any(value.data[1]) and value.data[2] != "real")
    return Law([], greater(value, 0) if value.data[2] == "positive" else at_least(value, 0))


@axiom("s")
def pythagoras(x: Term) -> Law:
    """sin²x + cos²x = 1."""
    return Law([], equal(sin(x) ** 2 + cos(x) ** 2, 1))


@axiom("sss")
def angle_sum(x: Term, sign: Term, y: Term) -> Law:
    """sin(x ± y) = sin x cos y ± cos x sin y, and cos(x ± y) = cos x cos y ∓ sin x sin y."""
    require(whole_number(sign) in (1, -1))
    sine = equal(sin(x + sign * y), sin(x) * cos(y) + sign * cos(x) * sin(y))
    cosine = equal(cos(x + sign * y), cos(x) * cos(y) - sign * sin(x) * sin(y))
    return Law([], make("and", sine, cosine))


@axiom("")
def special_angles() -> Law:
    """The sine and cosine of π/2, π/3 and π/4; atan 1 = π/4; asin 1 = π/2."""
    right, third, quarter = (number(fmpq(1, parts)) * PI for parts in (2, 3, 4))
    two, three = (HALF * number(value) ** HALF for value in (2, 3))
    sines = [equal(sin(right), 1), equal(sin(third), three), equal(sin(quarter), two)]
    cosines = [equal(cos(right), 0), equal(cos(third), HALF), equal(cos(quarter), two)]
    inverses = [equal(make("atan", ONE), quarter), equal(make("asin", ONE), right)]
    return Law([], make("and", *sines, *cosines, *inverses))


@axiom("s")
def whole_turns(n: Term) -> Law:
    """For an integer n, sin(nπ) = 0 and cos(2nπ) = 1."""
    return Law([make("integer", n)], make("and", equal(sin(n * PI), 0), equal(cos(2 * n * PI), 1)))


@axiom("s")
def sine_positive(x: Term) -> Law:
    """For 0 ≤ x ≤ π, sin x ≥ 0, and it is 0 only at the ends."""
    inside = make("or", greater(sin(x), 0), equal(x, 0), equal(x, PI))
    return Law([at_least(x, 0), at_least(PI, x)], make("and", at_least(sin(x), 0), inside))


@axiom("s")
def sine_tangent(x: Term) -> Law:
    """For x > 0, sin x < x."""
    return Law([greater(x, 0)], greater(x, sin(x)))


@axiom("s")
def sine_of_asin(x: Term) -> Law:
    """For |x| ≤ 1, sin(asin x) = x and cos(asin x) = √(1 − x²)."""
    angle = make("asin", x)
    both = make("and", equal(sin(angle), x), equal(cos(angle), (1 - x**2) ** HALF))
    return Law([at_least(x, -1), at_least(ONE, x)], both)


@axiom("s")
def sine_of_atan(x: Term) -> Law:
    """cos(atan x) = 1/√(1 + x²), and sin(atan x) is x times that."""
    angle, cosine = make("atan", x), ((1 + x**2) ** HALF) ** -1
    return Law([], make("and", equal(sin(angle), x * cosine), equal(cos(angle), cosine)))
