"""A finding with nothing cut, in plain text or typeset. Large parts that repeat are named."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from ..kernel.errors import Rejected, TooLarge
from ..kernel.terms import Term, conjuncts, subterms
from ..notation.escape import printable
from ..notation.latex import LatexStyle, typeset_names
from ..notation.plain import PlainStyle, Printer, in_a_list, show
from ..notation.sheet import Sheet, Style
from . import legend, points, summary
from .lines import Document, Line, Math, Spans
from .passages import WIDTH, Passage, Phrase, as_passage, laid_out, passage, respelled

if TYPE_CHECKING:
    from .verdict import Finding

Rows = list[tuple[str, str]]

_MOST_STATED, _MOST_IN_ALL = 6_000, 60_000  # Distinct subterms.
_MOST_ATOMS = 200
# The letters of a formula that is left as it is.
_PLAIN_ROW, _TYPESET_LINE = 300, 70
_FORMULA_ROWS = ("claim", "given", "needs", "fails", "at", "left", "right")
_ORDER = ("claim", "given", "with", "where", "needs", "at", "fails", "left", "right")


def explanation(finding: Finding) -> str:
    """The rows of the verdict, and then its reasoning."""
    stated, lines = _plain(finding, summary.rows(finding), summary.reasoning(finding))
    return "\n".join([summary.headed(finding, stated), "", *lines])


def rows(finding: Finding, brief: Rows) -> Rows:
    """The `brief` rows that `summary` gave, with the whole of any that it cut."""
    return _plain(finding, brief, [])[0]


def _plain(finding: Finding, brief: Rows, reasoning: list[str]) -> tuple[Rows, list[str]]:
    spelled = _in_one_notation(finding, reasoning)
    cut = {label for label, text in brief if label in _FORMULA_ROWS and summary.is_cut(text)}
    if not cut and not any(map(summary.is_cut, spelled)):
        return brief, spelled
    stated = {label: row for label, row in _stated(finding).items() if label in cut}
    try:
        written, lines = _written(PlainStyle, str, finding, stated, reasoning, (_PLAIN_ROW, WIDTH))
    except Rejected:
        return brief, spelled
    texts = {label: ["".join(line.spans) for line in row] for label, row in written.items()}
    whole = [
        (label, in_a_list(texts[label]) if label in cut else text)
        for label, text in brief
        if label != "whole"
    ]
    place = 1 + ("given" in dict(whole))
    whole[place:place] = [("with", text) for text in texts["with"]]
    return whole, [laid_out(x.label, x.indent, "".join(x.spans), "".join(x.reason)) for x in lines]


def _in_one_notation(finding: Finding, reasoning: list[str]) -> list[str]:
    lines = [*map(as_passage, reasoning)]
    printer = Printer(*finding.statement.formulas, *_terms(lines))
    return [respelled(line, printer) for line in lines]


def document(finding: Finding) -> Document:
    """Typeset if it can be. If not, it is in plain text, and its statement is still whole."""
    if typeset_form := typeset(finding):
        return typeset_form
    others = [x for x in summary.rows(finding) if x[0] not in ("claim", "given", "where", "whole")]
    stated = [("claim", repr(summary.readable(finding.statement))), *others]
    lines = [Line((line,)) for line in _in_one_notation(finding, summary.reasoning(finding))]
    return Document([(label, [Line((text,))]) for label, text in stated], lines)


def typeset(finding: Finding, complete: bool = True) -> Document | None:
    """None if it is too large for that. Unless `complete`, the legend leaves out plain numbers."""
    statement, stated = finding.statement, _stated(finding)
    parts, false_parts = conjuncts(statement.goal), summary.failing_parts(finding)
    if parts[1:] and (false_parts or len(show(statement.goal)) > _TYPESET_LINE):
        stated["claim"] = [passage(x, reason=("false",) if x in false_parts else ()) for x in parts]
    try:
        reasoning, longest = summary.reasoning(finding), (_TYPESET_LINE, _TYPESET_LINE)
        written, lines = _written(LatexStyle, Math, finding, stated, reasoning, longest)
    except Rejected:
        return None
    if len(written["claim"]) > 1:
        written["claim"] = _as_a_list(written["claim"])
    names = typeset_names(*statement.formulas, *_all_terms(stated, reasoning))
    shown = " ".join(span for row in written.values() for line in row for span in line.spans)
    written["where"] = [*map(Line, legend.typeset(statement, names, shown, complete))]
    ordered = [(label, written[label]) for label in _ORDER if written.get(label)]
    ordered += [(label, [Line((text,))]) for label, text in summary.remarks(finding)]
    return Document(ordered, lines)


def _written(
    style: Callable[..., Style],
    formula: Callable[[str], str],
    finding: Finding,
    stated: dict[str, list[Passage]],
    reasoning: list[str],
    longest: tuple[int, int],
) -> tuple[dict[str, list[Line]], list[Line]]:
    """`longest` is for a row, and for a line of the reasoning. Raises `Rejected` if too large."""
    formulas, terms = finding.statement.formulas, _all_terms(stated, reasoning)
    if len(subterms(*formulas)) > _MOST_STATED or len(subterms(*terms)) > _MOST_IN_ALL:
        raise TooLarge("no page could show it")
    writer = _Writer(Sheet(style(*formulas, *terms), terms), formula)
    return writer.rows(stated, longest[0]), writer.reasoning(
        [*map(as_passage, reasoning)], longest[1]
    )


def _as_a_list(parts: list[Line]) -> list[Line]:
    numbered = [
        part._replace(label=f"{place}.", is_false=bool(part.reason))
        for place, part in enumerate(parts, start=1)
    ]
    return [Line(("All of these together:",)), *numbered]


def _stated(finding: Finding) -> dict[str, list[Passage]]:
    statement = finding.statement
    phrases: dict[str, Sequence[Phrase]] = {
        "claim": [(statement.goal,)],
        "given": [(formula,) for formula in statement.given],
        "needs": summary.conditions(statement, finding.conditions),
        "at": points.values(statement, finding.witness or {}, _MOST_ATOMS),
        **{label: [phrase] for label, phrase in summary.failure(finding)},
    }
    return {label: [passage(*each) for each in row] for label, row in phrases.items() if row}


def _all_terms(stated: dict[str, list[Passage]], reasoning: list[str]) -> list[Term]:
    return _terms([*(line for row in stated.values() for line in row), *map(as_passage, reasoning)])


def _terms(lines: Iterable[Passage]) -> list[Term]:
    pieces = (piece for line in lines for piece in (*line.pieces, *line.reason))
    return [piece for piece in pieces if isinstance(piece, Term)]


class _Writer:
    """Writes passages in the order that they are read, with each name defined before its use."""

    def __init__(self, sheet: Sheet, formula: Callable[[str], str]) -> None:
        self._sheet, self._formula = sheet, formula

    def rows(self, stated: dict[str, list[Passage]], longest: int) -> dict[str, list[Line]]:
        formulas = [line for label in ("claim", "given", "needs") for line in stated.get(label, [])]
        self._sheet.shorten(_terms(formulas), longest)
        self._sheet.shorten(_terms(line for row in stated.values() for line in row), _PLAIN_ROW)
        written = {label: [*map(self._line, row)] for label, row in stated.items()}
        return written | {"with": [Line((each,)) for each in self._definitions()]}

    def reasoning(self, lines: list[Passage], longest: int) -> list[Line]:
        self._sheet.shorten(_terms(lines), longest)
        written: list[Line] = []
        start = 0  # Of the numbered line, which a definition must not part from its chain.
        for each in lines:
            line = self._line(each)
            start = start if line.label == "" else len(written)
            written.append(line)
            first = written[start]
            margin = None if first.label is None else ""
            new = [Line(("Write ", x), (), margin, first.indent) for x in self._definitions()]
            written[start:start], start = new, start + len(new)
        return written

    def _definitions(self) -> list[str]:
        return [self._formula(f"{name} = {part}") for name, part in self._sheet.new_definitions()]

    def _line(self, line: Passage) -> Line:
        return Line(self._spans(line.pieces), self._spans(line.reason), line.label, line.indent)

    def _spans(self, phrase: Phrase) -> Spans:
        def is_mathematics(piece: str | Term) -> bool:
            return isinstance(piece, Term) or piece.strip() == "="

        spans = []
        for is_formula, run in groupby(phrase, is_mathematics):
            text = "".join(x if isinstance(x, str) else self._sheet.write(x) for x in run)
            spans.append(self._formula(text) if is_formula else printable(text))
        return tuple(spans)
