"""Inequalities on the states that the runs suggest, where a root or a quotient may need them."""

from collections.abc import Iterator
from itertools import permutations

from ...kernel.meaning import domain
from ...kernel.terms import ONE, TRUE, ZERO, Term, at_least, greater, make, subterms
from .monomials import decays
from .process import COUNTER
from .relations import entrywise
from .runs import Runs, core

_DEFINITE = ("positive_definite", "positive_semidefinite")


def signs(runs: Runs, term: Term) -> list[Term]:
    """What seems to hold of each entry, the strongest first."""
    values = runs(term)
    for sides, signed in ((lambda x: (x, ZERO), values), (lambda x: (ZERO, x), -values)):
        if not (signed < 0).any() and (signed > 0).any():
            is_strict = values.all() and runs.at_rest(term).all()
            relations = [greater, at_least] if is_strict else [at_least]
            return [entrywise(lambda x: each(*sides(x)), term) for each in relations]  # noqa: B023
    return []


def ceilings(runs: Runs, term: Term) -> list[Term]:
    """For a product of rates, which has to stay below 1."""
    values = runs(term)
    if term.shape or not runs.is_fixed(term) or not ((values > 0) & (values <= 1)).all():
        return []
    return (
        [greater(ONE, term), at_least(ONE, term)] if (values < 1).all() else [at_least(ONE, term)]
    )


def definiteness(runs: Runs, term: Term) -> list[Term]:
    if not term.shape or term.rows is not term.columns or term.rows is ONE:
        return []
    return [each for each in (make(name, term) for name in _DEFINITE) if runs.holds(each).all()]


def bounds(runs: Runs) -> list[list[Term]]:
    """Each has its weaker forms after it, to fall back on."""
    process = runs.process
    following = dict(zip(process.states, core(process.following), strict=True))
    terms = subterms(*core([process.goal]), *following.values())
    partial = [x for x in terms if x.sort != "f" and domain(x) is not TRUE]
    partial = [each for each in partial if each.operator != "element"]
    tests = [each.arguments[0] for each in terms if each.operator == "if"]
    watched = set(subterms(*partial, *tests)) & following.keys()
    while more := set(subterms(*(following[x] for x in watched))) & following.keys() - watched:
        watched |= more
    found = []
    for state in (each for each in process.states if each in watched):
        found += [definiteness(runs, state) or signs(runs, state), ceilings(runs, state)]
    for inside in dict.fromkeys(frozenset(subterms(each)) for each in partial):
        found += ([each] for each in _squares(runs, inside) if [each] not in found)
    return [each for each in found if each]


def _squares(runs: Runs, inside: frozenset[Term]) -> Iterator[Term]:
    """Cauchy–Schwarz for running sums: a weight, times that of the squares, is at least m²."""
    states = [each for each in runs.process.states if each in inside]
    weights = [each for each in states if not each.shape and runs.is_fixed(each)]
    weights += [1 - rate**COUNTER for rate in decays(runs) if COUNTER in inside]
    for squares, plain in permutations([each for each in states if each not in weights], 2):
        if squares.shape != plain.shape or signs(runs, plain):
            continue
        for weight in (*weights, ONE):
            if (runs(weight) * runs(squares) * (1 + 1e-9) >= runs(plain) ** 2).all():
                factors = [] if weight is ONE else [weight]
                yield entrywise(_above_square, squares, plain, *factors)
                break


def _above_square(squares: Term, plain: Term, *weight: Term) -> Term:
    return at_least(weight[0] * squares if weight else squares, plain**2)
