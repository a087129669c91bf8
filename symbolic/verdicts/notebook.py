"""Notebook output as Markdown, whose formulas both Jupyter and code hosts typeset."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..notation.escape import printable
from ..notation.markdown import card, formula
from . import summary, whole
from .lines import Line, Math, Spans

if TYPE_CHECKING:
    from .verdict import Finding


MOST_PARTS = 6
MOST_CHARACTERS = 4000  # Of one row that is not typeset.
_MOST_MARKDOWN = 40_000  # Of a statement, or of a proof.
_MARKS = {"proved": "✓", "refuted": "✗", "conditional": "◐", "undecided": "?"}
_FOLDS = {"refuted": "Why it fails", "undecided": "What was tried"}
_ONE_LINE = 200  # The LaTeX of a row whose items can stand side by side.
# MathJax reads the page after Markdown has, so no escape would hide these two from it.
_DELIMITERS = str.maketrans("$\\", "＄＼")
_REST = "`print(verdict.explain())` shows the rest."


def verdict(finding: Finding, parts: Sequence[Finding]) -> str:
    """One finding, or a combined one above its parts. Those that are not proved come first."""
    if len(parts) == 1:
        return _part(finding)
    heading = f"{_status(finding)}, as the weakest of {len(parts)} statements"
    shown = sorted(parts, key=lambda part: part.status == "proved")[:MOST_PARTS]
    rows = [("scope", _text(finding.scope)), ("trust", finding.trust)] if finding.trust else []
    blocks = [card(heading, rows), *map(_part, shown)]
    if more := len(parts) - len(shown):
        blocks.append(f"And {more} more: `print(verdict.explain())` shows them all.")
    return "\n\n---\n\n".join(blocks)


def _status(finding: Finding) -> str:
    return f"**{_MARKS[finding.status]} {finding.status}**"


def _part(finding: Finding) -> str:
    document = whole.typeset(finding, complete=False)
    if document:
        stated = card(_status(finding), [(label, _row(lines)) for label, lines in document.rows])
        if len(stated) <= _MOST_MARKDOWN:
            return stated + _folded(finding, document.reasoning)
    rows = [(label, _text(text)) for label, text in summary.rows(finding)]
    if "whole" not in dict(rows):
        rows.append(("fingerprint", summary.fingerprint(finding.statement)))
    return f"{card(_status(finding), rows)}\n\n{_REST}"


def _row(lines: list[Line]) -> str:
    texts = [_line(line) for line in lines]
    is_short = sum(map(len, texts)) <= _ONE_LINE and all(line.label is None for line in lines)
    # A "for all" would seem to cover what stands beside it.
    is_open = any(r"\forall" in text for text in texts[:-1])
    return (", &ensp; " if is_short and not is_open else "  \n  &emsp; ").join(texts)


def _folded(finding: Finding, lines: list[Line]) -> str:
    title, texts, length = _FOLDS.get(finding.status, "Proof"), [], 0
    for line in lines:
        if line.spans in ((), ("",), (f"{title}:",)):
            continue
        texts.append(_line(line))
        if (length := length + len(texts[-1])) > _MOST_MARKDOWN:
            texts[-1] = _REST
            break
    body = "\n\n".join(texts)
    return f"\n\n<details><summary>{title}</summary>\n\n{body}\n\n</details>" if body else ""


def _line(line: Line) -> str:
    margin = "" if line.label is None else f"{_text(line.label) or '&emsp;'}&ensp;"
    reason = f" &emsp; &#91;{_spans(line.reason)}&#93;" if line.reason else ""
    return margin + "&ensp;" * line.indent + (" " if margin else "") + _spans(line.spans) + reason


def _spans(spans: Spans) -> str:
    """Code hosts see a formula only if white space stands on each side of it."""
    pieces = (formula(each) if isinstance(each, Math) else _text(each).strip() for each in spans)
    return re.sub(r"\$ (?=[,.:)])", "$", " ".join(filter(None, pieces)))


def _text(text: str) -> str:
    short = text[:MOST_CHARACTERS] + ("…" if len(text) > MOST_CHARACTERS else "")
    inert = printable(short).translate(_DELIMITERS)
    markup = r"[<>&*_`~|@\[\]]|:(?=\S)|^[-+#]|(?<=\d)\.(?= |$)"
    return re.sub(markup, lambda match: f"&#{ord(match[0])};", inert)
