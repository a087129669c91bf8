"""An outline as numbered lines, indented under what they suppose."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from ...kernel.inference import VARYING
from ...kernel.terms import (
    BINDERS,
    FALSE,
    FUNCTIONS,
    Statement,
    Term,
    fold,
    make,
    rebuild,
    subterms,
)
from ...notation.conventional import balanced
from ...notation.plain import show
from ..base.steps import SOLVER
from .outline import Line, Outline, Support, joined
from .reasons import BELIEVED, PRODUCT_SIGNS
from .sums_of_lines import combination

WIDTH = 160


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
        self._invertible: set[Term] = set()
        self._differentiates = any(
            t.operator in (*BINDERS, "hessian") for t in subterms(statement.goal)
        )
        terms = subterms(*statement.formulas)
        taken = {
            t.data[0] if t.operator in FUNCTIONS else t.data
            for t in terms
            if t.operator != "number"
        }
        indices = {
            x.terms[1] for x in outline.steps if x.formula.operator == "each" and x.rule in VARYING
        }
        self._names: dict[Term, Term] = {}
        for term in sorted(outline.running, key=lambda term: term.data):
            letters = "ijkl" if term in indices else "uvwstξ"
            name = next(x + "′" * n for n in count() for x in letters if x + "′" * n not in taken)
            taken.add(name)
            self._names[term] = make(term.operator, *term.arguments, data=name)

    def write(self, sections: dict[str, list[Line]]) -> list[str]:
        page, text = _Block(), []
        for heading, ends in sections.items():
            start = len(page.lines)
            for line in ends:
                self._place(line, [page])
            body = list(self._write(list(page.lines.items())[start:], ""))
            text += [heading, *(body or [f"       by {self._list(ends)}"])]
        if any(step.rule == SOLVER for step in self._outline.steps):
            text.append("Z3's answer is taken on trust. The kernel checked every other step.")
        return text

    def _cites(self, line: Line) -> Support:
        if line not in self._cited:
            self._cited[line] = joined(
                self._cites(each) if each in self._skipped else [each] for each in line.cites
            )
        return self._cited[line]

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

    def _write(self, lines: Iterable[tuple[Line, list[_Block]]], indent: str) -> Iterator[str]:
        for line, blocks in lines:
            ends = []
            for branch, block in zip(line.branches, blocks, strict=True):
                first, *rest = block.lines.items()
                opening = "Case" if len(blocks) > 1 else "Suppose instead that"
                if line.step and line.step.rule in VARYING:
                    opening = f"Take any {self._show(line.step.terms[1])} with"
                yield self._numbered(first[0], f"{indent}{opening} {self._show(first[0].formula)}:")
                yield from self._write(rest, indent + "    ")
                ends.append(self._numbers[branch.conclusion])
            claim = show(line.wording, WIDTH) if line.wording else self._show(line.formula)
            claim = "contradiction" if line.formula is FALSE else claim
            yield self._numbered(line, f"{indent}{claim}   [{self._reason(line, ends)}]")
            if line.formula.operator in ("invertible", "positive_definite") and not line.within:
                self._invertible.add(line.formula.arguments[0])

    def _numbered(self, line: Line, text: str) -> str:
        self._numbers[line] = next(self._counter)
        return f"{f'({self._numbers[line]})':>6} {text}"

    def _show(self, root: Term) -> str:
        def visit(term: Term, arguments: list[Term]) -> Term:
            if term.operator == "pseudoinverse" and term.arguments[0] in self._invertible:
                return make("inverse", *arguments)
            return rebuild(term, arguments)

        return show(balanced(fold(root, visit, dict(self._names))), WIDTH)

    def _list(self, lines: Iterable[Line], more: Iterable[int] = ()) -> str:
        numbers = sorted({*(self._numbers[line] for line in lines), *more})
        return ", ".join(f"({each})" for each in numbers)

    def _reason(self, line: Line, ends: list[int]) -> str:
        cites = self._cites(line)
        listed, reason = self._list(cites, ends), line.reason
        if reason == BELIEVED:
            return f"Z3 finds no solution of {listed or 'this'}: believed, not checked"
        if line.step and line.step.rule == "monotone":
            body, running = map(self._show, line.step.terms[:2])
            reason = f"mean value theorem for {running} ↦ {body}"
        if reason:
            return f"{reason}, from {listed}" if listed else reason
        if not cites:
            differentiated = self._differentiates and line.wording
            return "by differentiating, and algebra" if differentiated else "by algebra"
        if line.step and line.step.rule in PRODUCT_SIGNS:
            return f"sign of a product, from {listed}"
        if summed := combination(line, self._outline, self._numbers, self._show):
            return summed
        rewrites = line.formula.operator == "equal" and all(
            each.formula.operator == "equal" for each in cites
        )
        return f"by rewriting with {listed}" if rewrites else f"from {listed}"
