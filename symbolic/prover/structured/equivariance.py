"""Tables that follow their operands, as sign(Pᵀg) = Pᵀsign(g) does for a permutation P.

Each table stays one letter here. It is paired with one that has the same formula and fewer
variables. If their operands are equal, or differ by a known permutation or positive diagonal, the
entries show how the two tables differ.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.index_form import sides_of_delta
from ...kernel.logic import negate
from ...kernel.scopes import each, instantiate, last, table, unit
from ...kernel.terms import ONE, ZERO, Term, equal, make, replace, subterms
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.tables import diagonal_matrix, element, entries_agree, hadamard
from ...kernel.variables import free_variables
from ..base.effort import Effort
from ..base.steps import Step, assume, axiom, by_contradiction, chained, clash, combine, restate
from . import ranges
from .goals import tidily
from .tables import diagonal_of

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_TABLES = 200
_SCALINGS = (1, -1, 2, -2)
Images = Mapping[Term, tuple[Term, Step]]  # Where each open index i goes, with Peᵢ = eₖ.


class Move(NamedTuple):
    """A matrix that acts on each axis of its size. `proofs` show that it is a permutation."""

    matrix: Term
    proofs: tuple[Step, ...] = ()

    def of(self, operand: Term, power: int = 1) -> Term:
        """MᵀAM, on the axes of A that fit, for M this power of the matrix."""
        base = self.matrix if power > 0 else make("inverse", self.matrix)
        for _ in range(abs(power)):
            operand = base.T * operand if operand.rows is base.rows else operand
            operand = operand * base if operand.columns is base.rows else operand
        return operand


def _operands(one: Term, other: Term) -> dict[Term, Term] | None:
    """The closed parts of two bodies, place by place, if the rest is the same."""
    pairs: dict[Term, Term] = {}
    waiting = [(one, other)]
    while waiting:
        a, b = waiting.pop()
        if not a.loose and not b.loose and a.sort == b.sort != "f":
            if pairs.setdefault(a, b) is not b or a.shape != b.shape:
                return None
        elif (a.operator, a.data, len(a.arguments)) == (b.operator, b.data, len(b.arguments)):
            waiting += zip(a.arguments, b.arguments, strict=True)
        else:
            return None
    return pairs


def partners(*formulas: Term) -> dict[Term, list[Term]]:
    """For each table, innermost first, those that it may follow, the likeliest first."""
    tables = [x for x in subterms(*formulas) if x.operator == "table" and not x.loose]
    names = {x: set(free_variables(x)) for x in tables[:MOST_TABLES]}
    found = {}
    for one in names:
        others = [
            other
            for other in names
            if names[other] < names[one]
            and one.shape == other.shape
            and _operands(one.arguments[0], other.arguments[0]) is not None
        ]
        if others or not one.arguments[0].loose:
            found[one] = sorted(others, key=lambda other: -len(names[other]))
    return found


def may_move(facts: Sequence[Term]) -> bool:
    """Whether one of the facts may describe a permutation or a positive diagonal."""
    return any(
        equal(hadamard(*fact.arguments * 2), *fact.arguments) in facts
        if fact.operator == "orthogonal"
        else fact.operator == "positive_definite" and fact.arguments[0].operator == "table"
        for fact in facts
    )


def _after(goal: Term, laws: Sequence[Step], prove: Callable[[Term], Step | None]) -> Step | None:
    """The goal, from what it becomes when each law's right side is written for its left."""
    pairs = {law.formula.arguments[0]: law.formula.arguments[1] for law in laws}
    step = prove(replace(goal, pairs))
    sides = [side for pair in pairs.items() for side in pair]
    return axiom("substitution", goal, *sides, using=[*laws, step]) if step and laws else step


class Follower:
    """Adds to one context how the tables of each goal follow their partners."""

    def __init__(
        self, context: Context, formulas: Sequence[Term], effort: Effort, recurse: Prove
    ) -> None:
        self._context, self._effort, self._recurse = context, min(effort, Effort.LINEAR), recurse
        self._waiting = partners(*formulas)
        self._operands = {
            table: [_operands(table.arguments[0], other.arguments[0]) or {} for other in others]
            for table, others in self._waiting.items()
        }
        self._moves = list(self._known_moves()) if self._waiting else []
        self._laws: dict[tuple[Term, Term, Term | None], Step | None] = {}

    def _known_moves(self) -> Iterator[Move]:
        context = self._context
        for fact in context.matrices.facts[:]:
            matrix, operator = fact.formula.arguments[0], fact.formula.operator
            if operator == "positive_definite" and diagonal_of(context, matrix):
                yield Move(matrix)
            if operator == "orthogonal" and (
                whole := context.lookup(equal(hadamard(matrix, matrix), matrix))
            ):
                yield from (Move(x, (fact, whole)) for x in (matrix, matrix.T))

    def prepare(self, goal: Term) -> Step | None:
        """Link the goal's tables. If the goal is about all entries, try it in its partner's."""
        parts = subterms(goal) if self._operands else []
        for letter in (x for x in parts if x in self._waiting):
            self._link(letter, self._waiting.pop(letter))
        if goal.operator != "each":
            return None
        for pairs in (x for options in self._operands.values() for x in options):
            own = {a: b for a, b in pairs.items() if a in parts}
            for move in (None, *self._moves) if any(a is not b for a, b in own.items()) else ():
                laws = self._operand_laws(own, move)
                if laws is not None and (step := self._by_entries(goal, laws, move, own.values())):
                    return step
        return None

    def _prove(self, goal: Term) -> Step | None:
        with self._context.ring.budget.share(0.3):
            for effort in (x for x in Effort if x <= self._effort):
                if step := self._recurse(self._context.copy(), goal, effort):
                    return step
        return None

    def _operand_laws(self, pairs: Mapping[Term, Term], move: Move | None) -> list[Step] | None:
        laws = []
        for own, other in pairs.items():
            key = own, other, move and move.matrix
            if key not in self._laws:
                forms = [other]
                if move and own.shape:
                    scaled = [other, *(move.of(other, power) for power in _SCALINGS)]
                    forms = [move.of(other)] if move.proofs else scaled
                steps = (self._prove(equal(own, form)) for form in dict.fromkeys(forms))
                self._laws[key] = next(filter(None, steps), None)
            if not (law := self._laws[key]):
                return None
            laws.append(law)
        return laws

    def _link(self, letter: Term, others: Sequence[Term]) -> None:
        for other, pairs in zip(others, self._operands[letter], strict=True):
            for move in (None, *self._moves):
                laws = self._operand_laws(pairs, move)
                if laws is not None and (law := self._law(letter, other, laws, move, pairs)):
                    self._context.matrices.introduce(letter)
                    self._context.matrices.replace_letter(law)
                    return
        for move in self._moves if not letter.arguments[0].loose else ():
            if move.proofs and (law := self._law(letter, letter, [], move, {})):
                self._context.add(law)

    def _law(
        self,
        letter: Term,
        other: Term,
        laws: Sequence[Step],
        move: Move | None,
        pairs: Mapping[Term, Term],
    ) -> Step | None:
        if not move:
            return _after(equal(letter, other), laws, combine)
        forms = [move.of(other)]
        if not move.proofs:
            forms = [other, *(move.of(other, power) for power in (*_SCALINGS, 3, -3, 4, -4))]
            if other.rows is other.columns is move.matrix.rows:  # A diagonal of odd degree.
                forms += [move.matrix * other, make("inverse", move.matrix) * other]
        for form in forms:
            if self._context.samples.refute(equal(letter, form)):
                continue

            def row(i: Term, form: Term = form) -> Term:
                def entry(j: Term) -> Term:
                    return equal(instantiate(letter.arguments[0], i, j), element(form, i, j))

                return each(entry, ZERO, last(letter.columns))

            goal = each(row, ZERO, last(letter.rows))
            if step := self._by_entries(goal, laws, move, [other, *pairs.values()]):
                agree = self._context.structured.links.alike(entries_agree(letter, form), step)
                return axiom("equal_entries", letter, form, using=[agree])
        return None

    def _by_entries(
        self, goal: Term, laws: Sequence[Step], move: Move | None, plain: Iterable[Term]
    ) -> Step | None:
        if not move:
            return _after(goal, laws, self._prove)
        if move.proofs:
            sources = {move.of(x): x for x in (*plain, eye(move.matrix.rows)) if x.shape}
            reindex = _Reindexing(move, sources, self._effort, self._recurse)
            return _after(goal, laws, lambda x: reindex.prove(self._context.copy(), x, {}))
        return _after(goal, laws, lambda x: _after(x, self._inverse(move, x), self._prove))

    def _inverse(self, move: Move, goal: Term) -> list[Step]:
        """The diagonal's inverse by entries, if the goal has it."""
        matrix, inverse = move.matrix, make("inverse", move.matrix)
        column = table(lambda i, j: element(matrix, i, i) ** -1, matrix.rows, ONE)
        law = inverse in subterms(goal) and self._prove(equal(inverse, diagonal_matrix(column)))
        return [law] if law else []


class _Reindexing(NamedTuple):
    """Proves a "for all" about entries of PᵀAP from those of A, which `sources` gives for it."""

    move: Move
    sources: Mapping[Term, Term]
    effort: Effort
    recurse: Prove

    def prove(self, context: Context, goal: Term, images: Images) -> Step | None:
        if goal.operator != "each":
            return _after(
                goal,
                self._deltas(context, goal, images),
                lambda plain: _after(
                    plain,
                    self._entries(context, plain, images),
                    lambda moved: tidily(context, moved, self.effort, self.recurse),
                ),
            )
        if goal.arguments[1:] != (ZERO, last(self.move.matrix.rows)):
            return ranges.for_each(context, goal, lambda inner, x: self.prove(inner, x, images))
        limits = goal.arguments[1:]
        inner, index = ranges.opened(context, *limits)
        inside = inner.structured.indices[-1][-1]
        inner, image = ranges.opened(inner, *limits)
        body, lands = instantiate(goal.arguments[0], index), self._lands(index, image)
        if not (step := self.prove(inner, body, {**images, index: (image, assume(lands))})):
            return None
        nowhere = each(lambda k: negate(self._lands(index, k)), *limits)
        permutation = self.move.proofs[0].formula.arguments[0]
        law = axiom("permutation_columns", permutation, index, using=[*self.move.proofs, inside])
        missed = by_contradiction(negate(lands), clash(step, assume(negate(body))))
        absurdity = clash(ranges.closed(nowhere, image, missed), restate(negate(nowhere), law))
        return ranges.closed(goal, index, by_contradiction(body, absurdity))

    def _lands(self, index: Term, image: Term) -> Term:
        matrix = self.move.matrix
        return equal(matrix * _unit(matrix.rows, index), _unit(matrix.rows, image))

    def _deltas(self, context: Context, goal: Term, images: Images) -> list[Step]:
        """δᵢⱼ as an entry of PᵀIP."""
        identity, laws = eye(self.move.matrix.rows), []
        for term in subterms(goal):
            place = sides_of_delta(term)
            if place and all(index in images for index in place):
                plain, moved = (element(x, *place) for x in (identity, self.move.of(identity)))
                if same := self.recurse(context, equal(identity, moved.arguments[0]), self.effort):
                    link = axiom("congruence", plain, moved, using=[same])
                    alike = context.structured.links.alike(equal(term, plain))
                    laws.append(chained(term, moved, alike, link))
        return laws

    def _entries(self, context: Context, goal: Term, images: Images) -> list[Step]:
        """(PᵀAP)ᵢⱼ is (Peᵢ)ᵀA(Peⱼ), and so Aₖₗ."""
        links, size, laws = context.structured.links, self.move.matrix.rows, []
        for term in subterms(goal):
            if term.loose or term.operator != "element" or term.arguments[0] not in self.sources:
                continue
            source, place = self.sources[term.arguments[0]], term.arguments[1:]
            axes = list(zip(place, (source.rows, source.columns), strict=True))
            if any((index in images) != (length is size) for index, length in axes):
                continue
            lands = [images[index][1] for index in place if index in images]
            forms = []
            for side in (0, 1):
                left, right = (
                    images[i][1].formula.arguments[side] if i in images else _unit(length, i)
                    for i, length in axes
                )
                forms.append(trace(left.T * source * right))
            entry = element(source, *(images[i][0] if i in images else i for i in place))
            if lands and (middle := _after(equal(*forms), lands, combine)):
                ends = (links.alike(equal(*x)) for x in ((term, forms[0]), (forms[1], entry)))
                laws.append(chained(term, entry, middle, *ends))
        return laws


def _unit(size: Term, index: Term) -> Term:
    return unit(size, ONE, index, ZERO)
