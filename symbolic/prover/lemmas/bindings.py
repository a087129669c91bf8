"""Values for a lemma's variables at which its terms are those of the statement."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from ...kernel import terms
from ...kernel.axioms import Law
from ...kernel.errors import Rejected
from ...kernel.lemmas import variables_of
from ...kernel.meaning import shape_at
from ...kernel.terms import FUNCTIONS, VARIABLES, ZERO, Term, dimensions, make, replace, subterms
from ...kernel.variables import functions
from ...verdicts.applications import inputs
from ..base.effort import Budget
from ..base.values import cached_subterms

Binding = dict[Term | str, Term]  # A function's name goes to an application of another.
MOST_TRIED, MOST_KEPT, MOST_PATTERNS, MOST_PERMUTED = 150, 8, 40, 4


def _signature(application: Term) -> tuple[object, ...]:
    return application.operator, *(each.sort for each in inputs(application))


def _halves(whole: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to read a product as two matrices, or a sum of matrices as one term and the rest."""
    parts = whole.arguments
    if len(parts) < 3 or not all(each.shape for each in parts):
        return
    if whole.operator == "multiply":
        for cut in range(1, len(parts)):
            yield terms.product(parts[:cut]), terms.product(parts[cut:])
    elif whole.operator == "add":
        for place, one in enumerate(parts):
            rest = terms.total([*parts[:place], *parts[place + 1 :]])
            yield from ((one, rest), (rest, one))


class Matcher:
    """`formulas` are the goal and the hypotheses."""

    def __init__(self, lemma: Law, formulas: Sequence[Term], budget: Budget) -> None:
        self._budget, self._variables = budget, variables_of(lemma)
        self._sizes = dimensions(*lemma.premises, lemma.conclusion)
        self._functions = functions(*lemma.premises, lemma.conclusion)
        self._targets, self._own_sizes = subterms(*formulas), dimensions(*formulas)
        self._patterns = [
            term
            for root in (lemma.conclusion, *lemma.premises)
            for term in sorted(subterms(root), key=lambda x: -len(cached_subterms(x)))
            if term.arguments and term.operator not in VARIABLES
        ][:MOST_PATTERNS]

    def best(self) -> Iterator[Binding]:
        """The same names first, then those that bring the most of the lemma into the statement."""
        yield from islice(self._completed({}), 1)  # Before the search, which may use up the budget.
        starts = (
            wider
            for pattern in self._patterns
            for binding in self._anywhere(pattern, {})
            for wider in islice(self._extended(binding), 4)
        )
        found = (x for start in islice(starts, MOST_TRIED) for x in self._completed(start))
        distinct = {frozenset(x.items()): x for x in islice(found, 2 * MOST_TRIED)}
        yield from sorted(distinct.values(), key=self._overlap, reverse=True)[:MOST_KEPT]

    def whole(self, pattern: Term, target: Term) -> Binding | None:
        """Values for all the variables, if matching one part of the lemma settles them."""
        binding = next(self.match(pattern, target, {}), None)
        return binding if binding and all(x in binding for x in self._variables) else None

    def _overlap(self, binding: Binding) -> int:
        values = {key: value for key, value in binding.items() if isinstance(key, Term)}
        self._budget.spend(len(self._patterns))
        with contextlib.suppress(Rejected):
            placed = subterms(*(replace(pattern, values) for pattern in self._patterns))
            return len(set(placed).intersection(self._targets))
        return 0

    def _anywhere(self, pattern: Term, binding: Binding) -> Iterator[Binding]:
        for target in self._targets:
            if target.operator == pattern.operator:
                yield from self.match(pattern, target, binding)

    def _extended(self, binding: Binding) -> Iterator[Binding]:
        for pattern in self._patterns:
            if any(x.operator in VARIABLES and x not in binding for x in cached_subterms(pattern)):
                wider = list(islice(self._anywhere(pattern, binding), 4))
                if wider := [each for each in wider if len(each) > len(binding)]:
                    return (last for each in wider for last in self._extended(each))
        return iter([binding])

    def _completed(self, binding: Binding) -> Iterator[Binding]:
        """What is left takes its own name, or else any variable that fits."""
        free, own = [x for x in self._targets if x.operator in VARIABLES], functions(*self._targets)
        for name, application in self._functions.items():
            alike = [x for x in own.values() if _signature(x) == _signature(application)]
            fitting = [x for x in alike if x.data[0] == name] or alike
            if name not in binding and not fitting:
                return
            binding = {name: fitting[0], **binding} if fitting else binding

        def options(name: Term, fitting: list[Term]) -> list[Term]:
            return [x for x in fitting if x.data == name.data] or fitting

        sizes = [x for x in self._sizes if x not in binding]
        for chosen in islice(product(*(options(x, self._own_sizes) for x in sizes)), 4):
            sized = binding | dict[Term | str, Term](zip(sizes, chosen, strict=True))
            values = {x: sized[x] for x in self._sizes}
            rest = [x for x in self._variables if x not in sized]
            zeros = (make("zero", *shape) if (shape := shape_at(x, values)) else ZERO for x in rest)
            fits = ([y for y in free if y.shape == zero.shape] or [zero] for zero in zeros)
            pools = map(options, rest, fits)
            for others in islice(product(*pools), 4):
                yield sized | dict[Term | str, Term](zip(rest, others, strict=True))

    def match(self, pattern: Term, target: Term, binding: Binding) -> Iterator[Binding]:
        self._budget.spend(0.5)
        if pattern.sort != target.sort:
            return
        if pattern.operator in VARIABLES:
            if not target.loose and binding.get(pattern, target) is target:
                sizes = pattern.arguments, target.shape or ()
                yield from self._match_all(*sizes, {**binding, pattern: target})
            return
        if pattern.operator != target.operator:
            return
        if len(pattern.arguments) != len(target.arguments):
            for halves in _halves(target) if len(pattern.arguments) == 2 else ():
                yield from self._match_all(pattern.arguments, halves, binding)
            return
        if pattern.operator in FUNCTIONS:
            name = pattern.data[0]
            if (
                pattern.data[1] != target.data[1]
                or binding.get(name, target).data[0] != target.data[0]
            ):
                return
            binding = {name: target, **binding}
        elif pattern.data != target.data:
            return
        commutes = pattern.operator in ("add", "equal", "unequal", "and", "or")
        commutes |= pattern.operator == "multiply" and not pattern.shape
        is_short = len(target.arguments) <= MOST_PERMUTED
        for order in (
            permutations(target.arguments) if commutes and is_short else [target.arguments]
        ):
            yield from self._match_all(pattern.arguments, order, binding)

    def _match_all(
        self, patterns: Sequence[Term], targets: Sequence[Term], binding: Binding
    ) -> Iterator[Binding]:
        if not patterns:
            yield binding
            return
        for wider in self.match(patterns[0], targets[0], binding):
            yield from self._match_all(patterns[1:], targets[1:], wider)
