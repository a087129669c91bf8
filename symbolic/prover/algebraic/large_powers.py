"""Products of large powers, compared factor by factor, with each base as a name.

(x + y + z)⁴⁰ has too many terms to multiply out, but its base is easy to compare with another.
"""

from __future__ import annotations

from functools import cache
from math import comb

from ...kernel.terms import (
    ONE,
    Term,
    at_least,
    equal,
    greater,
    make,
    number,
    replace,
    subterms,
    whole_number,
)
from ..base.steps import Step, axiom, by_substitution, combine, is_strict, multiplied
from .search import Search

MOST_TERMS = 500


def bases(goal: Term) -> tuple[Term, ...]:
    """The sums in an inequality that have powers, if one of those is too large to multiply out."""
    powers = [term.arguments for term in subterms(goal) if term.operator == "power"]
    sums = [(base, abs(whole_number(n) or 0)) for base, n in powers if base.operator == "add"]
    is_large = any(comb(n + len(base.arguments) - 1, n) > MOST_TERMS for base, n in sums)
    if not is_large or goal.operator not in ("greater", "greater_equal"):
        return ()
    return tuple(dict.fromkeys(base for base, n in sums if n > 1))


def name_of(base: Term) -> Term:
    """A term equal to the base that nothing else would write, so that it alone is opaque."""
    return make("multiply", ONE, ONE, base)


def prove(search: Search, goal: Term, named: tuple[Term, ...]) -> Step | None:
    """The ring must hold the name of each of these bases opaque."""
    search, unit, links = search.copy(), make("multiply", ONE, ONE), []
    for base in named:
        # The kernel does not look inside the name, but it sees that a copy is equal to it.
        name, copied = name_of(base), make("multiply", unit, ONE, base)
        same = axiom("congruence", name, copied, using=[combine(equal(ONE, unit))])
        links.append(combine(equal(base, name), (same, number(-1))))
        search.define(base)
        search.system.add(links[-1], search.ring.atom(name))
    step = _by_pairs(search, replace(goal, {base: name_of(base) for base in named}))
    return step and by_substitution(goal, links, step)


def _by_pairs(search: Search, goal: Term) -> Step | None:
    """Pair each factor of the smaller product with one of the larger that exceeds it, or with 1."""
    ring = search.ring
    terms = sorted(ring.of(goal).terms.items(), key=lambda term: term[1])
    if len(terms) != 2 or not terms[0][1] < 0 < terms[1][1]:
        return None
    low, high = ([number(abs(value)), *(ring.atoms[a] for a in atoms)] for atoms, value in terms)

    @cache
    def above(large: Term, small: Term) -> Step | None:
        return search.prove(greater(large, small)) or search.prove(at_least(large, small))

    pairs = []
    for small in low:
        large = next((each for each in high if above(each, small)), None)
        pairs.append((large or ONE, small))
        if large:
            high.remove(large)
    # At each turn, the product of the larger factors is `smaller` plus `gap`.
    smaller, gap, zero = multiplied([]), combine(at_least(number(0), 0)), number(0)
    for large, small in [*pairs, *((each, ONE) for each in high)]:
        ring.budget.spend(50)
        signs = above(large, zero), above(small, zero), above(large, small)
        if not (signs[0] and signs[1] and signs[2]):
            return None
        parts = multiplied([gap, signs[0]]), multiplied([smaller, signs[2]])
        kind = "greater" if any(map(is_strict, parts)) else "greater_equal"
        gap = combine(
            ring.relation(kind, ring.of(parts[0].difference + parts[1].difference)), *parts
        )
        smaller = multiplied([smaller, signs[1]])
    return combine(goal, gap) if is_strict(gap) or goal.operator != "greater" else None
