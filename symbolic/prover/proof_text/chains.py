"""An equation that follows from several others, as a chain a = b = c with one reason on each link.

The certificate's steps are cut into smaller ones. Where it adds up multiples of equations, taking
them off the left side one at a time leads to the right side in any order, so the order is chosen
for short sides. Each link is a step of its own, which the kernel must accept before it is shown.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from itertools import product as pairs
from typing import Any, NamedTuple

from ...kernel.axioms import require
from ...kernel.errors import Rejected
from ...kernel.inference import RULES, Theorem
from ...kernel.normal_form import Algebra, Expansion
from ...kernel.terms import ONE, Term, equal, make, number, product, rebuild, total, zero_like
from ..base.steps import Step, axiom, chained, combine
from .outline import Support

MOST_LINKS = 16
_MOST_PIECES, _MOST_SUMMANDS = 100, 4
_WORK = 1_000_000


class Link(NamedTuple):
    """An equation, and the lines that it rests on."""

    step: Step
    cites: Support

    @property
    def left(self) -> Term:
        return self.step.formula.arguments[0]

    @property
    def right(self) -> Term:
        return self.step.formula.arguments[1]


class _Move(NamedTuple):
    """A link, between two factors."""

    link: Link
    left: Term
    right: Term


def check(start: Term, end: Term, links: Sequence[Link], certified: Container[Step]) -> None:
    """Raises `Rejected` unless the links join the ends, and follow from the `certified` steps."""
    algebra, theorems = Algebra((), _WORK), dict[Step, Theorem]()

    def theorem(step: Step) -> Theorem:
        if step in certified:
            return Theorem(step.formula, frozenset())
        if step not in theorems:
            require(step.rule in ("combine", "congruence"), "a link assumes something")
            theorems[step] = RULES[step.rule](algebra, step.terms, [*map(theorem, step.premises)])
        return theorems[step]

    side = start
    for link in links:
        require(theorem(link.step).formula is equal(side, link.right), "the links do not join")
        side = link.right
    require(side is end, "the chain ends elsewhere")


def grounds(link: Link, certified: Container[Step]) -> list[Step]:
    """The certified steps that the link is built on."""
    pending, seen = [link.step], {link.step: None}
    while pending:
        step = pending.pop()
        new = [] if step in certified else [each for each in step.premises if each not in seen]
        pending += new
        seen |= dict.fromkeys(new)
    return [step for step in seen if step in certified]


class Chains:
    """`cites` gives the lines that a step rests on. A step that `is_whole` is never cut up."""

    def __init__(
        self,
        certified: Container[Step],
        cites: Callable[[Step], Support],
        is_whole: Callable[[Step], bool],
    ) -> None:
        self._certified, self._cites, self._is_whole = certified, cites, is_whole
        self._algebra = Algebra((), _WORK)
        self._pieces: dict[Step, list[Link]] = {}

    def of(self, start: Term, end: Term, step: Step) -> list[Link] | None:
        """From `start` to `end`, whose difference is a rational multiple of that of the step."""
        with suppress(Rejected):
            links = self._merged(self._fitted(start, end, step, self._cut(step)))
            sides = [len(self._algebra.expand(link.right)) for link in links]
            widest = 2 * max(len(self._algebra.expand(start)), *sides[-1:], 1) + 3
            require(len(links) <= MOST_LINKS and max(sides, default=0) <= widest)
            check(start, end, links, self._certified)
            return links
        return None

    def _between(self, start: Term, end: Term, steps: Iterable[Step]) -> list[Link]:
        """By the one of the steps that says so."""
        if start is end:
            return []
        key = self._algebra.key(equal(start, end))
        step = next((each for each in steps if self._algebra.key(each.formula) == key), None)
        if step is None:
            raise Rejected("the equation is a part of a larger formula")
        return self._fitted(start, end, step, self._links(step))

    def _fitted(self, start: Term, end: Term, step: Step, links: list[Link]) -> list[Link]:
        """The step's own links, moved to these ends."""
        if step.formula is equal(start, end):
            return links
        if step.formula is equal(end, start):
            return [
                Link(combine(equal(x.right, x.left), (x.step, -ONE)), x.cites) for x in links[::-1]
            ]
        wanted, given = self._algebra.expand(start - end), self._algebra.expand(step.difference)
        require(set(wanted) == set(given))
        scale = number(wanted[min(wanted)] / given[min(given)]) if wanted else ONE
        unit = make("identity", ONE) if start.shape and not step.difference.shape else ONE
        return self._summed(start, end, [_Move(link, scale, unit) for link in links])

    def _links(self, step: Step) -> list[Link]:
        """From the step's left side to its right."""
        if step not in self._pieces:
            self._pieces[step] = [Link(step, self._cites(step))]
            if not self._is_whole(step):
                with suppress(Rejected):
                    self._pieces[step] = self._cut(step)
        return self._pieces[step]

    def _cut(self, step: Step) -> list[Link]:
        (start, end), premises = step.formula.arguments, step.premises
        if step.rule == "restate":
            links = self._between(start, end, premises)
        elif step.rule == "combine":
            parts = zip(premises, step.terms[1::2], step.terms[2::2], strict=True)
            moves = [
                _Move(link, *factors)
                for premise, left, right in parts
                for factors in pairs(self._summands(left), self._summands(right))
                for link in self._links(premise)
            ]
            links = self._summed(start, end, moves)
        elif step.rule == "congruence" and step.terms[0].sort == "f":
            sides = start, *step.terms[0].arguments, end
            links = [x for pair in pairwise(sides) for x in self._between(*pair, premises)]
        else:
            require(step.rule == "congruence")
            links = list(self._argument_by_argument(start, end, premises))
        require(len(links) <= _MOST_PIECES)
        return links

    def _summands(self, factor: Term) -> list[Term]:
        """A matrix such as X − I moves two terms at once, which may belong to different links."""
        monomials = self._algebra.expand(factor) if factor.shape else {}
        if not 1 < len(monomials) <= _MOST_SUMMANDS:
            return [factor]
        return [self._written({key: value}, factor) for key, value in monomials.items()]

    def _argument_by_argument(self, term: Term, end: Term, steps: Sequence[Step]) -> Iterator[Link]:
        for place, goal in enumerate(end.arguments):
            for link in self._between(term.arguments[place], goal, steps):
                arguments = [*term.arguments[:place], link.right, *term.arguments[place + 1 :]]
                before, term = term, rebuild(term, arguments)
                yield Link(axiom("congruence", before, term, using=[link.step]), link.cites)

    def _summed(self, start: Term, end: Term, moves: list[_Move]) -> list[Link]:
        require(len(moves) <= _MOST_PIECES)
        changes = {}
        for place, (link, left, right) in enumerate(moves):
            term = left * link.step.difference * right
            # In a scalar equation, a matrix stands for its trace.
            is_traced = term.shape and not start.shape
            changes[place] = self._algebra.expand(make("trace", term) if is_traced else term)
        side, goal = self._algebra.expand(start), self._algebra.expand(end)
        links: list[Link] = []
        while side != goal:
            require(any(changes.values()))
            latest = next((link.cites for link in reversed(links) if link.cites), ())
            # The fewest terms, and among those the reason that is already in hand.
            _, _, place = min(
                (len(_less(side, change)), moves[place].link.cites not in ((), latest), place)
                for place, change in changes.items()
                if change
            )
            side, (link, left, right) = _less(side, changes.pop(place)), moves[place]
            before = links[-1].right if links else start
            after = end if side == goal else self._written(side, start)
            links.append(Link(combine(equal(before, after), (link.step, left, right)), link.cites))
        return links or [Link(combine(equal(start, end)), ())]

    def _merged(self, pieces: list[Link]) -> list[Link]:
        """Without detours, and with one link for each run of one reason and of mere algebra."""
        expand, path = self._algebra.expand, list[Link]()
        for piece in pieces:
            path.append(piece)
            same = (i for i, each in enumerate(path) if expand(each.left) == expand(piece.right))
            if (place := next(same, None)) is not None:
                path[place:] = [Link(combine(equal(path[place].left, piece.right)), ())]
        runs: list[list[Link]] = []
        reasons: list[Support] = []
        for piece in path:
            if not runs or (reasons[-1] and piece.cites not in ((), reasons[-1])):
                runs.append([])
                reasons.append(())
            runs[-1].append(piece)
            reasons[-1] = reasons[-1] or piece.cites
        return [
            Link(chained(run[0].left, run[-1].right, *(piece.step for piece in run)), cites)
            for run, cites in zip(runs, reasons, strict=True)
        ]

    def _written(self, side: Expansion, like: Term) -> Term:
        def summand(scalars: tuple[int, ...], word: tuple[int, ...], value: Any) -> Term:
            factors = [number(value)] if value != 1 else []
            for atom in dict.fromkeys(scalars):
                base, times = self._algebra.atoms[atom], scalars.count(atom)
                factors.append(base**times if times > 1 else base)
            identity = [make("identity", like.rows)] if like.shape and not word else []
            return product([*factors, *map(self._algebra.letter, word), *identity])

        return total((summand(*key, value) for key, value in side.items()), zero_like(like))


def _less(side: Expansion, change: Expansion) -> Expansion:
    result = dict(side)
    for monomial, value in change.items():
        result[monomial] = result.get(monomial, 0) - value
    return {monomial: value for monomial, value in result.items() if value}
