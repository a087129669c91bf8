"""Bounded Buchberger completion over non-commuting letters, with commuting scalars."""

from __future__ import annotations

import copy
import heapq
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator
from itertools import count
from typing import NamedTuple

from flint import fmpq

from ...kernel.normal_form import Expansion, Word, transposed
from ...kernel.terms import ONE, Shape, Term
from ..base.polynomials import Polynomial, Ring
from ..base.steps import Step, axiom, combine
from .equations import Equation, Use, coefficients, rank, summands

MOST_TERMS = 400
_FEW_RULES = 30
_UNIT = fmpq(1)
# Equations for one or two letters, such as (A ⊗ B)(C ⊗ D), of which there are too many to store.
Laws = Callable[["Rewriter", Word], Step | None]


class Rule(NamedTuple):
    """An equation whose highest monomial is `scalars`·`word`, with coefficient 1."""

    scalars: tuple[int, ...]
    word: Word
    equation: Equation


def _without(scalars: tuple[int, ...], part: tuple[int, ...]) -> tuple[int, ...] | None:
    rest = list(scalars)
    for atom in part:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def _contains(word: Word, part: Word) -> bool:
    return any(word[i : i + len(part)] == part for i in range(len(word) - len(part) + 1))


class Rewriter:
    """Rewrite rules from longer words to shorter ones. Their overlaps give new rules."""

    def __init__(self, ring: Ring, nonzero: Callable[[Term], Step | None], laws: Laws) -> None:
        self.ring, self.nonzero, self._laws = ring, nonzero, laws
        self.has_laws = False  # Whether a letter was met for which `laws` may have an equation.
        self.replaced: dict[Word, Equation] = {}
        self._asked: dict[tuple[Word, int], Equation | None] = {}
        self.rules: dict[Word, tuple[Rule, ...]] = {}
        self.scalar_findings: list[Equation] = []  # Equations c·I = 0, for the scalar side.
        # Words such as uᵀAv that occur as scalars. Rules are multiplied so as to contain them.
        self.closed_words: list[Word] = []
        self.version = self.pairs_done = 0
        self._lengths: list[int] = []
        self._pairs: list[tuple[int, int, tuple[Use, ...], Shape | None]] = []
        self._queue: deque[Equation] = deque()
        self._alive: set[Equation] = set()
        self._tickets = count()

    def copy(self, nonzero: Callable[[Term], Step | None]) -> Rewriter:
        other = copy.copy(self)
        other.nonzero = nonzero
        for name, value in vars(self).items():
            if isinstance(value, dict | list | set | deque):
                setattr(other, name, value.copy())
        return other

    def all_rules(self) -> list[Rule]:
        return [rule for group in self.rules.values() for rule in group]

    def _match(self, scalars: tuple[int, ...], word: Word) -> Use | None:
        may_replace = self.replaced and not self.replaced.keys().isdisjoint(zip(word))
        for length in (1, 2) if self.has_laws else (1,) if may_replace else ():
            for start in range(len(word) - length + 1):
                if equation := self._law(word[start : start + length]):
                    return Use(1, scalars, word[:start], equation, word[start + length :])
        for length in self._lengths:
            for start in range(len(word) - length + 1) if length else [len(word)]:
                for rule in self.rules.get(word[start : start + length], ()):
                    rest = _without(scalars, rule.scalars) if rule.scalars else scalars
                    if rest is not None:
                        return Use(1, rest, word[:start], rule.equation, word[start + length :])
        return None

    def _law(self, part: Word) -> Equation | None:
        if part in self.replaced or not self.has_laws:
            return self.replaced.get(part)
        key = part, self.version
        if key not in self._asked:
            self._asked[key] = None  # While it is being worked out.
            equation = Equation.of(self.ring, step) if (step := self._laws(self, part)) else None
            self._asked[key] = (
                equation if equation and equation.terms.get(((), part)) == 1 else None
            )
        return self._asked[key]

    def replace_letter(self, equation: Equation, letter: Term) -> None:
        ((_, word),) = self.ring.algebra.expand(letter)
        if not word or word in self.replaced or equation.terms.get(((), word)) != 1:
            self.add(equation)
            return
        self.version += 1
        self.replaced |= {word: equation, transposed(word): equation.transposed()}
        for rule in self.all_rules():
            if any(x >> 1 == word[0] >> 1 for _, each in rule.equation.terms for x in each):
                self._remove(rule)
        while self._queue:
            self._insert(self._queue.popleft())

    def reduce(self, terms: Expansion, whole_words: bool = False) -> tuple[Expansion, list[Use]]:
        """The normal form, which is `terms` plus the uses.

        With `whole_words`, a 1×1 stretch stays in its word, where rules still reach it.
        """
        done: Expansion = {}
        waiting, uses = dict(terms), []
        while waiting:
            self.ring.budget.spend(3 + len(waiting) // 8)
            monomial = max(waiting, key=rank)
            if use := self._match(*monomial):
                uses.append(use._replace(value=-waiting[monomial]))
                uses[-1].add_to(self.ring, waiting, whole_words)
            else:
                # A law may lengthen a word, so a monomial can come up again.
                done[monomial] = done.get(monomial, 0) + waiting.pop(monomial)
        return {monomial: value for monomial, value in done.items() if value}, uses

    def form(self, matrix: Term) -> Hashable:
        """A key that two matrices share exactly when one rewrites to the other."""
        terms = self.ring.algebra.expand(matrix)
        if any(self._match(*monomial) for monomial in terms):
            terms = self.reduce(terms)[0]
        return matrix.shape, frozenset((m, value.p, value.q) for m, value in terms.items())

    def rewrites(self, formula: Term) -> Step | None:
        """A matrix equation, if its sides have one normal form."""
        left, right = formula.arguments
        rest, uses = self.reduce(self.ring.algebra.expand(left - right))
        return None if rest else combine(formula, *summands(self.ring, uses, left.shape, -1))

    def add(self, equation: Equation) -> None:
        self._queue.append(equation)
        while self._queue:
            self._insert(self._queue.popleft())

    def complete(self, pairs: int) -> bool:
        """Work off this many overlaps, the shortest first. False if there were none."""
        any_left = bool(self._pairs)
        while self._pairs and pairs > 0:
            _, _, uses, shape = heapq.heappop(self._pairs)
            if all(use.equation in self._alive for use in uses):
                pairs -= 1
                self.pairs_done += 1
                self.add(Equation.sum(self.ring, uses, shape))
        return any_left

    def add_closed_word(self, word: Word) -> None:
        for closed in (word, transposed(word)):
            if closed not in self.closed_words:
                self.closed_words.append(closed)
                for rule in self.all_rules():
                    self._close(rule, closed)

    def _insert(self, equation: Equation) -> None:
        terms, uses = self.reduce(equation.terms)
        if not terms or len(terms) > MOST_TERMS:
            return
        scalars, word = lead = max(terms, key=rank)
        if uses or terms[lead] != 1:
            scale = 1 / terms[lead]
            uses = [Use(_UNIT, (), (), equation, ()), *uses]
            uses = [use._replace(value=use.value * scale) for use in uses]
            scaled = {monomial: value * scale for monomial, value in terms.items()}
            equation = Equation(scaled, equation.shape, uses=uses)
        if equation.shape and not word:
            self.scalar_findings.append(equation)
        elif not (word and scalars and self._divide(equation, word)):
            self._install(Rule(scalars, word, equation))

    def _divide(self, equation: Equation, word: Word) -> bool:
        """Queue the equation over its leading coefficient, if that is known not to be zero."""
        ring = self.ring
        divisor = ring.term(coefficients(equation.terms)[word])
        not_zero = self.nonzero(divisor)
        if not not_zero:
            return False
        law = Equation.of(ring, axiom("reciprocal", divisor, using=[not_zero]))
        uses = [
            Use(_UNIT, (ring.atom(divisor**-1),), (), equation, ()),
            Use(-_UNIT, (), word, law, ()),
        ]
        self._queue.extendleft([Equation.sum(ring, uses, equation.shape), law])
        return True

    def _install(self, rule: Rule) -> None:
        self.version += 1
        for old in self._near(rule):
            if _contains(old.word, rule.word) and _without(old.scalars, rule.scalars) is not None:
                self._remove(old)
        self.rules[rule.word] = (*self.rules.get(rule.word, ()), rule)
        self._alive.add(rule.equation)
        self._lengths = sorted(set(map(len, self.rules)))
        near = self._near(rule)
        self.ring.budget.spend(2 * max(len(near), min(len(self._alive), _FEW_RULES)))
        for other in near:
            self._pair(rule, other)
            if other is not rule:
                self._pair(other, rule)
        for closed in self.closed_words:
            self._close(rule, closed)
        if rule.word:
            self._queue.append(rule.equation.transposed())

    def _near(self, rule: Rule) -> list[Rule]:
        """The rules that may overlap this one."""
        apart = set(rule.word).isdisjoint
        words = (word for word in self.rules if not (word and rule.word and apart(word)))
        return [other for word in words for other in self.rules[word]]

    def _remove(self, rule: Rule) -> None:
        self._alive.discard(rule.equation)
        self._queue.append(rule.equation)
        self.rules[rule.word] = tuple(each for each in self.rules[rule.word] if each is not rule)
        if not self.rules[rule.word]:
            del self.rules[rule.word]

    def retry_divisions(self) -> None:
        """Divide the rules whose leading coefficient has become known not to be zero."""
        for rule in self.all_rules():
            if rule.word and rule.scalars and self.nonzero(self.ring.term(self.lead(rule))):
                self._remove(rule)
        while self._queue:
            self._insert(self._queue.popleft())

    def lead(self, rule: Rule) -> Polynomial:
        return coefficients(rule.equation.terms)[rule.word]

    def _push(self, word: Word, scalars: int, *uses: Use) -> None:
        size = self.ring.algebra.size
        shape = (size(word[0], 0), size(word[-1], 1)) if word else None
        heapq.heappush(self._pairs, (len(word) + scalars, next(self._tickets), uses, shape))

    def _pair(self, first: Rule, second: Rule) -> None:
        for word, start in _overlaps(first, second):
            common = Counter(first.scalars) | Counter(second.scalars)
            own, other = (tuple((common - Counter(r.scalars)).elements()) for r in (first, second))
            self._push(
                word,
                common.total(),
                Use(_UNIT, own, (), first.equation, word[len(first.word) :]),
                Use(-_UNIT, other, word[:start], second.equation, word[start + len(second.word) :]),
            )

    def _close(self, rule: Rule, closed: Word) -> None:
        """Multiply so that the rule's first letters end a 1×1 word, which then is a scalar."""
        size = self.ring.algebra.size
        end = next((i + 1 for i, letter in enumerate(rule.word) if size(letter, 1) is ONE), 0)
        if 0 < end < len(closed) and closed[-end:] == rule.word[:end]:
            use = Use(_UNIT, (), closed[:-end], rule.equation, ())
            self._push(closed[:-end] + rule.word, 0, use)


def _overlaps(first: Rule, second: Rule) -> Iterator[tuple[Word, int]]:
    """Words that start with the first rule's word, and where the second one's starts in them."""
    a, b = first.word, second.word
    if not b:
        if first is not second and set(first.scalars) & set(second.scalars):
            yield a, len(a)
        return
    for start, letter in enumerate(a):
        if letter == b[0] and (start or (first is not second and len(b) <= len(a))):
            shared = a[start : start + len(b)]
            if shared == b[: len(shared)]:
                yield a + b[len(shared) :], start
