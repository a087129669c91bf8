"""The proof of each part's law, from the laws of its operands."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...kernel.meaning import domain, meaning
from ...kernel.terms import TRUE, ZERO, Term, all_of, equal, fold, make, rebuild, replace
from ...kernel.theories.tables import element, entries_agree
from ..base.steps import Step, axiom, combine
from .entries import FIRST, Entries, Index, at_images
from .facts import Facts
from .in_words import in_words
from .indexed import Indexed
from .kinds import Kinds, Reason
from .parts import entry, operands, with_operands
from .plan import Kind, Motions, Plan
from .scaled import rescaled
from .schemas import NoLaw, Schemas, letters, linked, rewritten, sides

Chart = Callable[[Term], Term]


class Laws:
    """Proves in_f(X) = moved(in_g(X)), for a core term X in the rule's own variables."""

    def __init__(self, plan: Plan, motions: Motions, facts: Facts) -> None:
        self.motions, self.facts, self.schemas = motions, facts, Schemas()
        self.entries = Entries(motions, facts, self.schemas)
        self.kinds = Kinds(motions, {x: each.kinds for x, each in plan.quantities.items()})
        self._in_f = {x: meaning(each.in_f).value for x, each in plan.quantities.items()}
        self._in_g = {x: meaning(each.in_g).value for x, each in plan.quantities.items()}
        self.proved: dict[Any, Step] = {}  # For each term and kind.

    def in_f(self, term: Term) -> Term:
        return fold(term, rebuild, self._in_f)

    def in_g(self, term: Term) -> Term:
        return fold(term, rebuild, self._in_g)

    def of(self, term: Term, kind: Kind) -> Step:
        def below(key: Any) -> Any:
            return self._reason(*key).using

        start: Any = term, kind
        return fold(start, self._visit, self.proved, below)

    def _reason(self, term: Term, kind: Kind) -> Reason:
        if not (reason := self.kinds.of(term).get(kind)):
            raise NoLaw
        return reason

    def _visit(self, key: Any, below: list[Step]) -> Step:
        term, kind = key
        method, using = self._reason(term, kind)
        law = equal(self.in_f(term), self.motions.moved(self.in_g(term), kind))
        if law.arguments[0] is law.arguments[1]:
            return self.schemas.same(law.arguments[0])
        if method == "given":
            return self.facts.stated(law) or self.facts.by_algebra(law)
        if method == "same":
            return rewritten(law, below, lambda x: self.schemas.same(x.arguments[0]))
        if method == "words":
            start, end = self._in_words(term, self.in_f), self._in_words(term, self.in_g)
            end = self.schemas.flipped(end)
            return linked(start, *below, self.schemas.left_side(sides(below[0])[1], [end]))
        if method == "points":
            start = self.schemas.left_side(law.arguments[0], below)
            return linked(start, self._of_points(term, kind, dict(using)))
        if method == "entries":
            return self._of_table(term, kind, dict(using))
        return self._by_algebra(term, kind, using, below)

    def _by_algebra(
        self, term: Term, kind: Kind, using: Sequence[tuple[Term, Kind]], below: list[Step]
    ) -> Step:
        if not using:
            return self.facts.by_algebra(equal(term, self.motions.moved(term, kind)))
        parts = [x for x in dict.fromkeys(term.arguments) if x.operator != "number"]
        names, values = dict(zip(parts, letters(parts), strict=True)), [*map(self.in_g, parts)]
        plain = rebuild(term, [names.get(x, x) for x, _ in using])
        moved = rebuild(term, [self.motions.moved(names.get(x, x), own) for x, own in using])
        premise = self._premise(plain, using[0][1])
        needed = replace(premise, dict(zip(names.values(), values, strict=True)))
        law = self.schemas.instance(
            equal(moved, self.motions.moved(plain, kind)),
            values,
            lambda x: self.facts.by_algebra(x, premise),
            premise,
            [] if premise is TRUE else [self.facts.shown(needed)],
        )
        same = axiom("congruence", self.in_f(term), law.formula.arguments[0], using=below)
        return linked(same, law)

    def _of_points(self, term: Term, kind: Kind, parts: Mapping[Term, Kind]) -> Step:
        names = dict(zip(parts, letters([*parts]), strict=True))
        moved = replace(term, {x: self.motions.moved(names[x], own) for x, own in parts.items()})
        law = equal(moved, self.motions.moved(replace(term, names), kind))
        return self.schemas.instance(law, [*map(self.in_g, parts)], combine)

    def _premise(self, term: Term, kind: Kind) -> Term:
        """What the term's law needs, where its first argument has a law of this kind."""
        if term.operator not in ("inverse", "pseudoinverse"):
            return domain(term)
        [matrix] = term.arguments
        axes = zip(("full_row_rank", "full_column_rank"), matrix.shape or (), kind, strict=True)
        ranks = [name for name, size, power in axes if self.motions.distorts(size, power)]
        is_square = matrix.rows is matrix.columns
        return all_of(make("invertible" if is_square else name, matrix) for name in ranks)

    def _in_words(self, term: Term, chart: Chart) -> Step:
        if not (wording := in_words(term)):
            raise NoLaw

        def prove(law: Term) -> Step:
            has_choices = term.operator == "table"
            return self.facts.from_only(law) if has_choices else self.entries.alike(law, [])

        law = equal(wording.term, wording.words)
        return self.schemas.instance(law, [*map(chart, wording.parts)], prove)

    def _of_table(self, term: Term, kind: Kind, chosen: Mapping[Term, Kind]) -> Step:
        own, other = self.in_f(term), self.in_g(term)
        moved = self.motions.moved(other, kind)

        def at(place: list[Index]) -> Step:
            indices, images = [x.own for x in place], [x.image for x in place]
            body = Indexed(entry(term, *indices), {x.own: x.size for x in place}, self.motions)
            start = self._opened(term, self.in_f, indices, place)
            end = self._opened(term, self.in_g, images, place)
            outer = self.entries.of_moved(other, kind, place)
            scaled = sides(outer)[1]
            unfolded = replace(scaled, dict([sides(end)]))
            if scaled is not sides(end)[0]:
                end = axiom("congruence", scaled, unfolded, using=[end])
            steps = [
                start,
                self.schemas.left_side(sides(start)[1], self.inside(body, chosen, place)),
            ]
            if (reached := sides(steps[-1])[1]) is not unfolded:
                steps.append(rescaled(self, equal(reached, unfolded), body, place))
            return linked(*steps, self.schemas.flipped(linked(outer, end)))

        def along(row: Index, goal: Term) -> Step:
            return self.entries.for_all(
                goal, term.columns, bool(kind[1]), 1, lambda column, _: at([row, column])
            )

        agree = self.entries.for_all(entries_agree(own, moved), term.rows, bool(kind[0]), 0, along)
        return axiom("equal_entries", own, moved, using=[agree])

    def _opened(self, term: Term, chart: Chart, indices: list[Term], place: list[Index]) -> Step:
        """An entry of the table, in one chart, is its formula."""
        parts = operands(term)
        plain = with_operands(term, dict(zip(parts, letters(parts), strict=True)).__getitem__)
        law = equal(element(plain, *indices), entry(plain, *indices))
        values = [*map(chart, parts)]
        return self.schemas.instance(law, values, lambda x: self.entries.alike(x, place))

    def inside(
        self, body: Indexed, chosen: Mapping[Term, Kind], place: Sequence[Index]
    ) -> list[Step]:
        """The laws that take the body's entries and constants from f's chart to g's."""
        known = {ZERO: FIRST, **{index.own: index for index in place}}
        laws = [self.of(x, chosen[x]) for x in body.constants]
        for own in body.entries:
            matrix, *indices = own.arguments
            kind, at = chosen[matrix], [known[x] for x in indices]
            if any(kind):
                moved = self.entries.of_moved(self.in_g(matrix), kind, at)
                end = moved.formula.arguments[0]
            else:
                moved = self.schemas.same(end := at_images(self.in_g(own), at))
            same = axiom("congruence", self.in_f(own), end, using=[self.of(matrix, kind)])
            laws.append(linked(same, moved))
        return laws
