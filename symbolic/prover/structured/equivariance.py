"""Tables that follow their operands, as sign(Pᵀg) = Pᵀsign(g) does for a permutation P.

Each table stays one letter here. It is paired with one that has the same formula and fewer
variables. If their operands are equal, or differ by a known permutation or positive diagonal, the
entries show how the two tables differ.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...kernel.scopes import delta, each, instantiate, last, table
from ...kernel.terms import ONE, ZERO, Term, equal, make, product, replace, subterms
from ...kernel.theories.matrices import eye
from ...kernel.theories.tables import diagonal_matrix, element, entries_agree, hadamard
from ...kernel.variables import free_variables
from ..base.effort import Effort
from ..base.steps import Step, axiom, combine
from .moves import Move, Reindexing, after_laws
from .tables import diagonal_of

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_TABLES = 200
_SCALINGS = (1, -1, 2, -2)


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


def _entry(letter: Term, row: Term, column: Term) -> Term:
    """The table's formula. Beside δᵢⱼ it is in j alone, as in index form."""
    body, same = instantiate(letter.arguments[0], row, column), delta(row, column)
    if row is ZERO or body.operator != "multiply" or same not in body.arguments:
        return body
    return product(x if x is same else replace(x, {row: column}) for x in body.arguments)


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

    def _prove(self, goal: Term, depth: int = 1) -> Step | None:
        """Most of these goals are guesses. With a depth, one that is wrong fails soon."""
        with self._context.ring.budget.share(0.3):
            for effort in (x for x in Effort if x <= self._effort):
                inner = self._context.copy()
                inner.structured.depth += depth
                if step := self._recurse(inner, goal, effort):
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
            return after_laws(equal(letter, other), laws, combine)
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
                    return equal(_entry(letter, i, j), element(form, i, j))

                return each(entry, ZERO, last(letter.columns))

            goal = each(row, ZERO, last(letter.rows))
            links, agree = self._context.structured.links, entries_agree(letter, form)
            if links.words.form.key(goal) != links.words.form.key(agree):
                return None
            if step := self._by_entries(goal, laws, move, [other, *pairs.values()]):
                return axiom("equal_entries", letter, form, using=[links.alike(agree, step)])
        return None

    def _by_entries(
        self, goal: Term, laws: Sequence[Step], move: Move | None, plain: Iterable[Term]
    ) -> Step | None:
        if not move:
            return after_laws(goal, laws, self._prove)
        if move.proofs:
            sources = {move.of(x): x for x in (*plain, eye(move.matrix.rows)) if x.shape}
            reindex = Reindexing(move, sources, self._effort, self._recurse)
            return after_laws(goal, laws, lambda x: reindex.prove(self._context.copy(), x, {}))
        return after_laws(goal, laws, lambda x: after_laws(x, self._inverse(move, x), self._prove))

    def _inverse(self, move: Move, goal: Term) -> list[Step]:
        """The diagonal's inverse by entries, if the goal has it."""
        matrix, inverse = move.matrix, make("inverse", move.matrix)
        column = table(lambda i, j: element(matrix, i, i) ** -1, matrix.rows, ONE)
        law = inverse in subterms(goal) and self._prove(equal(inverse, diagonal_matrix(column)), 0)
        return [law] if law else []
