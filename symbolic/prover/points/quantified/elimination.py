"""Solving equations one by one, each for an unknown in which it is linear if there is one."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from random import Random

from ....kernel.terms import TRUE, ZERO, Term, equal, fold, make, subterms, variable
from ...base.effort import Budget
from ..equations import Formula, by_isolating, solvers
from .folding import folded, is_long, multiplied, simplified, slope

# How an unknown stands in a term: times a number, times other unknowns, or in any other way.
_PLAIN, _LINEAR, _BURIED = range(3)


class Elimination:
    """`resolved` writes a term in the unknowns that the equations leave free.

    It never makes one of the `amplitudes` 0 where a rate can be found instead.
    """

    def __init__(
        self, formulas: Sequence[Term], amplitudes: Collection[Term], random: Random, budget: Budget
    ) -> None:
        self._amplitudes, self._random, self._budget = amplitudes, random, budget
        self._solved: dict[Term, Term] = {}
        self._roots: list[Term] = []
        self._resolved: dict[Term, Term] = {}
        self._standing: dict[Term, dict[Term, int]] = {}
        stack = list(reversed(sorted(formulas, key=self._turn) if amplitudes else formulas))
        while stack:
            formula = stack.pop()
            if formula.operator == "and":
                stack += reversed(formula.arguments)
            elif formula.operator == "or" and formula.arguments:
                stack.append(random.choice(formula.arguments))
            elif formula.operator == "equal":
                self._solve(formula)

    def _is_of_a_mode(self, formula: Term) -> bool:
        """Whether it has amplitudes, and holds if they are all 0."""
        zeros = {term: ZERO for term in subterms(formula) if term in self._amplitudes}
        return bool(zeros) and simplified(formula, zeros) is TRUE

    def _turn(self, formula: Term) -> tuple[bool, int]:
        """Short equations say which entries of a matrix are 0. The start is fitted last."""
        terms = subterms(formula)
        has_amplitudes = any(term in self._amplitudes for term in terms)
        return has_amplitudes and not self._is_of_a_mode(formula), len(terms)

    def resolved(self, root: Term) -> Term:
        def visit(term: Term, parts: list[Term]) -> Term:
            self._budget.spend(0.3)
            if term in self._solved:
                return parts[0]
            return term if tuple(parts) == term.arguments else folded(term, parts)

        def children(term: Term) -> Sequence[Term]:
            return [self._solved[term]] if term in self._solved else term.arguments

        return fold(root, visit, self._resolved, children)

    def _solve(self, equation: Term) -> None:
        gap = self.resolved(equation.arguments[0] - equation.arguments[1])
        gap = self._without_its_amplitude(gap) if self._amplitudes else gap
        standing = fold(gap, _standing, self._standing)
        options = [each for each, how in standing.items() if how != _BURIED]
        self._random.shuffle(options)
        if self._random.random() < 0.9:
            options.sort(key=lambda each: (standing[each], each not in equation.arguments))
        if self._amplitudes and self._is_of_a_mode(equation):
            # An amplitude that stands plain gives an eigenvector.
            options.sort(key=lambda each: (standing[each], each in self._amplitudes))
        else:
            options.sort(key=lambda each: each in self._amplitudes)
        others = [each for each in options if each not in self._amplitudes]
        for each in options:
            self._budget.spend(len(self._resolved) / 4)
            if (factor := slope(gap, each)) is ZERO:
                continue
            value = multiplied([simplified(-gap, {each: ZERO}), simplified(factor**-1)])
            if factor.operator != "number":
                # In c·(x − y) = 0, to set c to 0 is seldom the way.
                if value is ZERO and each in self._amplitudes:
                    if not others and self._solve_for_a_rate(factor):
                        return
                    continue
                if value is ZERO and each is not others[-1] and self._random.random() < 0.8:
                    continue
                value = make("if", equal(factor, 0), variable(f"{each.data}'"), value)
            self._solved[each], self._resolved = value, {}
            return
        # Left unsolved, it may hold by luck, and then with rational values.
        buried = [each for each in standing if each not in options]
        ways = by_isolating if buried and is_long(gap) else solvers
        for each in self._random.sample(buried, min(len(buried), self._random.choice((0, 3, 3)))):
            self._budget.spend(50)
            if roots := [x.term for x in ways(equal(gap, 0), each) if isinstance(x, Formula)]:
                self._solved[each], self._resolved = simplified(self._random.choice(roots)), {}
                return

    def _without_its_amplitude(self, gap: Term) -> Term:
        """c·(r + 1) = 0 gives r = −1. With r = −c/c, no later equation could be solved for c."""
        standing = fold(gap, _standing, self._standing)
        own = [each for each in standing if each in self._amplitudes]
        if len(own) != 1 or standing[own[0]] != _LINEAR:
            return gap
        factor = slope(gap, own[0])
        is_solvable = _PLAIN in fold(factor, _standing, self._standing).values()
        return factor if is_solvable and simplified(gap, {own[0]: ZERO}) is ZERO else gap

    def _solve_for_a_rate(self, characteristic: Term) -> bool:
        """By a root that no other mode has, if there is one."""
        for each in fold(characteristic, _standing, self._standing):
            self._budget.spend(50)
            found = solvers(equal(characteristic, 0), each)
            if roots := [simplified(x.term) for x in found if isinstance(x, Formula)]:
                new = [root for root in roots if root not in self._roots]
                self._roots.append(self._random.choice(new or roots))
                self._solved[each], self._resolved = self._roots[-1], {}
                return True
        return False


def _standing(term: Term, parts: list[dict[Term, int]]) -> dict[Term, int]:
    if term.operator == "variable":
        return {term: _PLAIN}
    least = _PLAIN if term.operator in ("add", "multiply") else _BURIED
    is_product = term.operator == "multiply"
    if is_product and sum(each.operator != "number" for each in term.arguments) > 1:
        least = _LINEAR
    standing: dict[Term, int] = {}
    for part in parts:
        for each, how in part.items():
            again = is_product and each in standing
            standing[each] = _BURIED if again else max(least, how, standing.get(each, least))
    return standing
