"""The ordered field of the real numbers."""

from functools import reduce

from ..axioms import Law, axiom
from ..operators import REFUSED, Definition, Operator
from ..terms import (
    FALSE,
    ONE,
    ZERO,
    Term,
    at_least,
    equal,
    everywhere,
    greater,
    make,
    product,
    shapeless,
    unequal,
    zero_like,
)


def _larger(x: Term, y: Term) -> Term:
    return make("if", at_least(x, y), x, y)


def _smaller(x: Term, y: Term) -> Term:
    return make("if", at_least(x, y), y, x)


def _sign(x: Term) -> Term:
    return make("if", greater(x, 0), ONE, make("if", at_least(x, 0), ZERO, -ONE))


def _implies(premise: Term, conclusion: Term) -> Term:
    return make("or", make("not", premise), conclusion)


Definition("less", ("ss", "f"), lambda x, y: greater(y, x))
Definition("less_equal", ("ss", "f"), lambda x, y: at_least(y, x))
Definition("implies", ("ff", "f"), _implies)
Definition("iff", ("ff", "f"), lambda p, q: make("and", _implies(p, q), _implies(q, p)))
Definition("abs", ("s", "s"), lambda x: make("if", at_least(x, 0), x, -x))
Definition("sign", ("s", "s"), _sign)
Definition("relu", ("s", "s"), lambda x: _larger(x, ZERO))
Definition("max", ("s+", "s"), lambda *values: reduce(_larger, values))
Definition("min", ("s+", "s"), lambda *values: reduce(_smaller, values))
# A choice where no branch applies, and the conditions that an unknown function brings.
Operator("undefined", ("", "s"), shapeless, lambda: FALSE, REFUSED, REFUSED, lambda: None, REFUSED)
for _name in ("defined", "smooth"):
    Operator(_name, ("s", "f"), shapeless, everywhere, REFUSED, REFUSED, lambda x: None, REFUSED)


@axiom("s")
def square(x: Term) -> Law:
    """x² ≥ 0."""
    return Law([], at_least(x * x, 0))


@axiom("s", converse=True)
def strictly_positive(x: Term) -> Law:
    """x > 0 exactly when x ≥ 0 and x ≠ 0."""
    return Law([make("and", at_least(x, 0), unequal(x, 0))], greater(x, 0))


@axiom("s")
def antisymmetry(x: Term) -> Law:
    """If x ≥ 0 and −x ≥ 0, then x = 0."""
    return Law([at_least(x, 0), at_least(-x, 0)], equal(x, 0))


@axiom("s+")
def product_positive(*factors: Term) -> Law:
    """A product of positive numbers is positive."""
    return Law([greater(x, 0) for x in factors], greater(product(factors), 0))


@axiom("s+")
def product_nonnegative(*factors: Term) -> Law:
    """A product of non-negative numbers is non-negative."""
    return Law([at_least(x, 0) for x in factors], at_least(product(factors), 0))


@axiom("s+", converse=True)
def product_nonzero(*factors: Term) -> Law:
    """A product is non-zero exactly when every factor is."""
    return Law([make("and", *(unequal(x, 0) for x in factors))], unequal(product(factors), 0))


@axiom("s+")
def product_zero(*factors: Term) -> Law:
    """If a product is zero, then one of its factors is."""
    return Law([equal(product(factors), 0)], make("or", *(equal(x, 0) for x in factors)))


@axiom("s[sm]")
def cancel(c: Term, x: Term) -> Law:
    """If c ≠ 0 and cx = 0, then x = 0, for a scalar or a matrix x."""
    return Law([unequal(c, 0), equal(c * x, zero_like(x))], equal(x, zero_like(x)))


@axiom("ss")
def divide_positive(c: Term, x: Term) -> Law:
    """If c ≥ 0 and cx > 0, then x > 0."""
    return Law([at_least(c, 0), greater(c * x, 0)], greater(x, 0))


@axiom("ss")
def divide_nonnegative(c: Term, x: Term) -> Law:
    """If c > 0 and cx ≥ 0, then x ≥ 0."""
    return Law([greater(c, 0), at_least(c * x, 0)], at_least(x, 0))


@axiom("s")
def reciprocal(x: Term) -> Law:
    """If x ≠ 0, then x·(1/x) = 1."""
    return Law([unequal(x, 0)], equal(x * x**-1, 1))
