"""An outline as numbered lines, indented under what they suppose."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from ...kernel.inference import VARYING
from ...kernel.meaning import meaning
from ...kernel.terms import FALSE, TRUE, Statement, Term, subterms
from ...notation.binders import SLOPES
from ...notation.conventional import balanced_sides
from ...verdicts.passages import Passage, Phrase, passage
from ..base.steps import SOLVER, Step
from .chains import Chains, Link, grounds
from .outline import Line, Outline, Support, joined
from .reasons import BELIEVED, PRODUCT_SIGNS
from .sums_of_lines import combination
from .wording import Wording

_INDENT = 4
_ARITHMETIC = ("reciprocal", "rational_power")  # Such as x/x = 1, which is no link's reason.


@dataclass
class _Block:
    """Lines under the same suppositions, each with the blocks that prove it."""

    within: frozenset[Term] = frozenset()
    lines: dict[Line, list[_Block]] = field(default_factory=dict)


class Page:
    """Numbers the lines of an outline, indents its branches, and cites the reasons."""

    def __init__(self, statement: Statement, outline: Outline, skipped: set[Line]) -> None:
        self._outline, self._skipped = outline, skipped
        self._numbers: dict[Line, int] = {}
        self._counter = count(1)
        self._cited: dict[Line, Support] = {}
        self._chains: dict[Line, list[Link] | None] = {}
        self._certified = set(outline.steps)
        self._ways = [
            Chains(self._certified, self._cited_for, partial(self._is_whole, stops_at_skipped=x))
            for x in (False, True)
        ]
        self._differentiates = any(t.operator in SLOPES for t in subterms(statement.goal))
        self._worded = Wording(statement)
        for step in outline.steps:
            if step.rule in VARYING:
                is_index = step.formula.operator == "each"
                self._worded.name([step.terms[1]], "ijkl" if is_index else "uvwstξ")

    def write(self, sections: dict[str, list[Line]]) -> list[str]:
        page, text = _Block(), list[str]()
        for heading, ends in sections.items():
            start = len(page.lines)
            for line in ends:
                self._place(line, [page])
            body = list(self._write(list(page.lines.items())[start:], 0))
            text += [heading, *(body or [passage(f"by {self._list(ends)}", label="")])]
        if any(step.rule == SOLVER for step in self._outline.steps):
            text.append("Z3's answer is taken on trust. The kernel checked every other step.")
        return text

    def _cites(self, line: Line) -> Support:
        if links := self._chain(line):
            return joined([*(link.cites for link in links), self._conditions(links)])
        return self._past_skipped(line.cites)

    def _past_skipped(self, lines: Support) -> Support:
        """The lines, with those that a skipped one follows from in its place."""
        for line in lines:
            if line in self._skipped and line not in self._cited:
                self._cited[line] = self._past_skipped(line.cites)
        return joined(self._cited.get(line, (line,)) for line in lines)

    def _chain(self, line: Line) -> list[Link] | None:
        """The line as a chain, if it is an equation that follows from several others."""
        if line not in self._chains:
            self._chains[line] = None
            cites = self._past_skipped(line.cites)
            is_long = line.formula.operator == "equal" and not line.reason and cites[1:]
            step = is_long and not self._is_a_short_sum(line, cites) and self._outline.origin(line)
            # If one chain would be too long, the lines that were skipped get their own.
            found = (each.of(*self._sides(line), step) for each in self._ways) if step else ()
            self._chains[line] = next((links for links in found if links and links[1:]), None)
        return self._chains[line]

    def _is_a_short_sum(self, line: Line, cites: Support) -> bool:
        """Scalar equations are added up, as in 2·(1) − (2)."""
        if line.formula.arguments[0].shape:
            return False
        return bool(combination(line, self._outline, dict.fromkeys(cites, 1), self._worded))

    def _sides(self, line: Line) -> tuple[Term, Term]:
        left, right = line.formula.arguments
        return (left, right) if line.wording else balanced_sides(left, right)

    def _cited_for(self, step: Step) -> Support:
        """For one link: a skipped line is shown after all, rather than several reasons."""
        support = () if step.rule in _ARITHMETIC else self._outline.support(step)
        if step.rule == "cancel":
            support = self._outline.support(
                *(x for x in step.premises if x.formula.operator == "equal")
            )
        cites = self._past_skipped(support)
        return support if cites[1:] else cites

    def _conditions(self, links: list[Link]) -> Support:
        """The lines on divisors and signs that the links need besides their reasons."""
        used = (step for link in links for step in grounds(link, self._certified))
        needs = [
            premise
            for step in used
            for premise in step.premises
            if step.rule in _ARITHMETIC
            or (step.rule == "cancel" and premise.formula.operator != "equal")
        ]
        return self._past_skipped(self._outline.support(*needs))

    def _is_whole(self, step: Step, stops_at_skipped: bool) -> bool:
        """Whether a link uses the step as it is: it is mere algebra, or says what a line does."""
        if not self._past_skipped(self._outline.support(step)):
            return True
        line = self._outline.line_of(step)
        if line and line in self._skipped:
            return stops_at_skipped and len(self._past_skipped(line.cites)) > 1
        return line is not None

    def _place(self, line: Line, blocks: list[_Block]) -> None:
        """Put the line after all that it cites, under as few suppositions as it needs."""
        if any(line in block.lines for block in blocks):
            return
        depth = next((i for i, x in enumerate(blocks) if line.within <= x.within), len(blocks))
        blocks, inner = blocks[: depth + 1], []
        for cited in self._cites(line):
            self._place(cited, blocks)
        for branch in line.branches:
            within = blocks[-1].within | branch.supposition.within
            inner.append(_Block(within, {branch.supposition: []}))
            self._place(branch.conclusion, [*blocks, inner[-1]])
        blocks[-1].lines[line] = inner

    def _write(self, lines: Iterable[tuple[Line, list[_Block]]], indent: int) -> Iterator[Passage]:
        for line, blocks in lines:
            ends = []
            for branch, block in zip(line.branches, blocks, strict=True):
                (supposition, _), *rest = block.lines.items()
                opening = self._supposing(line, supposition.formula)
                yield passage(*opening, ":", label=self._label(supposition), indent=indent)
                yield from self._write(rest, indent + _INDENT)
                ends.append(self._numbers[branch.conclusion])
            if links := self._chain(line):
                yield from self._write_chain(line, links, indent)
                continue
            claim = line.wording or self._worded(line.formula)
            yield passage(
                "contradiction" if line.formula is FALSE else claim,
                reason=self._reason(line, ends),
                label=self._label(line),
                indent=indent,
            )
            if line.formula.operator in ("invertible", "positive_definite") and not line.within:
                self._worded.invertible.add(line.formula.arguments[0])

    def _write_chain(self, line: Line, links: list[Link], indent: int) -> Iterator[Passage]:
        checked = [self._sides(line)[0], *(link.right for link in links)]
        sides = [self._worded(side) for side in checked]
        stated = line.wording.arguments if line.wording else ()
        if [meaning(side).value for side in stated] == [checked[0], checked[-1]]:
            sides[0], sides[-1] = stated
        conditions = self._list(self._conditions(links))
        remark = (f"divisors and signs from {conditions}",) if conditions else ()
        yield passage(sides[0], reason=remark, label=self._label(line), indent=indent)
        for side, link in zip(sides[1:], links, strict=True):
            reason = f"{'from' if link.cites[1:] else 'by'} {self._list(link.cites)}"
            yield passage("= ", side, reason=(reason,), label="", indent=indent + 2)

    def _supposing(self, line: Line, supposed: Term) -> Phrase:
        if not line.step or line.step.rule not in VARYING:
            opening = "Case " if len(line.branches) > 1 else "Suppose instead that "
            return opening, self._worded(supposed)
        variable = self._worded(line.step.terms[1])
        if line.step.rule == "generalise" and line.step.formula.operator == "each":
            low, high = map(self._worded, line.step.formula.arguments[1:])
            return "Take any integer ", variable, " from ", low, " to ", high
        if supposed is TRUE:
            return "Take any ", variable
        return "Take any ", variable, " with ", self._worded(supposed)

    def _label(self, line: Line) -> str:
        self._numbers[line] = next(self._counter)
        return f"({self._numbers[line]})"

    def _list(self, lines: Iterable[Line], more: Iterable[int] = ()) -> str:
        numbers = sorted({*(self._numbers[line] for line in lines), *more})
        return ", ".join(f"({each})" for each in numbers)

    def _reason(self, line: Line, ends: list[int]) -> Phrase:
        cites = self._cites(line)
        listed = self._list(cites, ends)
        if line.reason == BELIEVED:
            return (f"Z3 finds no solution of {listed or 'this'}: believed, not checked",)
        grounds = f", from {listed}" if listed else ""
        if line.step and line.step.rule == "monotone":
            body, running = map(self._worded, line.step.terms[:2])
            return "mean value theorem for ", running, " ↦ ", body, grounds
        if line.reason:
            return (line.reason + grounds,)
        if not cites:
            differentiated = self._differentiates and line.wording
            return ("by differentiating, and algebra" if differentiated else "by algebra",)
        if line.step and line.step.rule in PRODUCT_SIGNS:
            return (f"sign of a product{grounds}",)
        if summed := combination(line, self._outline, self._numbers, self._worded):
            return summed
        rewrites = all(each.formula.operator == "equal" for each in (line, *cites))
        return (f"by rewriting with {listed}" if rewrites else f"from {listed}",)
