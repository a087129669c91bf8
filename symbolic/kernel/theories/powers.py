"""Roots and powers."""

from ..axioms import Law, axiom, counted_terms, require
from ..terms import Term, at_least, equal, greater, make, number, product, total, whole_number
from .elementary import exp, log


def _root(x: Term, degree: Term) -> Term:
    require((whole_number(degree) or 0) > 1)
    return x ** number(1 / degree.data)


@axiom("ss")
def root(x: Term, q: Term) -> Law:
    """For x ≥ 0, the q-th root of x is non-negative, and its q-th power is x."""
    return Law([at_least(x, 0)], make("and", at_least(_root(x, q), 0), equal(_root(x, q) ** q, x)))


@axiom("sss")
def root_unique(x: Term, q: Term, c: Term) -> Law:
    """If c ≥ 0 and its q-th power is x, then c is the q-th root of x."""
    return Law([at_least(c, 0), equal(c**q, x)], equal(_root(x, q), c))


@axiom("ss")
def rational_power(x: Term, exponent: Term) -> Law:
    """For x ≥ 0, x^(p/q) is the p-th power of the q-th root of x."""
    require(exponent.operator == "number")
    p, q = number(exponent.data.p), number(exponent.data.q)
    return Law([at_least(x, 0)], equal(x**exponent, _root(x, q) ** p))


@axiom("ss")
def real_power(x: Term, y: Term) -> Law:
    """For x > 0, x^y = exp(y·log x)."""
    return Law([greater(x, 0)], equal(x**y, exp(y * log(x))))


@axiom("ss")
def power_of_zero(x: Term, y: Term) -> Law:
    """If x = 0 and y > 0, then x^y = 0."""
    return Law([equal(x, 0), greater(y, 0)], equal(x**y, 0))


@axiom("s(ss)+")
def power_sum(x: Term, *terms: Term) -> Law:
    """For whole numbers kᵢ, nᵢ ≥ 0, x^(Σ nᵢkᵢ) = Π (x^kᵢ)^nᵢ."""
    pairs = counted_terms(terms)
    require(all(n.data >= 0 for _, n in pairs))
    premises = [fact for k, _ in pairs for fact in (make("integer", k), at_least(k, 0))]
    powers = product((x**k) ** n for k, n in pairs)
    return Law(premises, equal(x ** total(n * k for k, n in pairs), powers))
