"""The identity, zero, transposes and traces. Their laws are those of `normal_form`."""

from ..terms import Term, make


def eye(size: Term) -> Term:
    return make("identity", size)


def trace(a: Term) -> Term:
    return make("trace", a)
