"""Notebook output as Markdown, whose formulas both Jupyter and code hosts typeset."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..notation.escape import printable
from ..notation.markdown import card, formulas
from . import summary

if TYPE_CHECKING:
    from .verdict import Finding


MOST_PARTS = 6
MOST_CHARACTERS = 4000
_MARKS = {"proved": "✓", "refuted": "✗", "conditional": "◐", "undecided": "?"}
_FOLDS = {"refuted": "Why it fails", "undecided": "What was tried"}
# MathJax reads the page after Markdown has, so no escape would hide these two from it.
_DELIMITERS = str.maketrans("$\\", "＄＼")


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
    typeset = dict(summary.typeset_rows(finding))
    stated = "".join(typeset["claim"] + typeset.get("given", []))
    rows = [
        (label, formulas(typeset[label]) if label in typeset else _text(text))
        for label, text in summary.rows(finding, r"\cdots" in stated or "…" in stated)
    ]
    return card(_status(finding), rows) + _folded(finding)


def _folded(finding: Finding) -> str:
    lines = "\n".join(summary.reasoning(finding)).split("\n")
    text = "\n".join(map(printable, lines))
    if not text:
        return ""
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS] + "…\nprint(verdict.explain()) shows the rest."
    # On one line, since a blank line would hand the rest back to Markdown.
    body = html.escape(text.translate(_DELIMITERS), quote=False).replace("\n", "&#10;")
    title = _FOLDS.get(finding.status, "Proof")
    return f"\n\n<details><summary>{title}</summary><pre>{body}</pre></details>"


def _text(text: str) -> str:
    short = text[:MOST_CHARACTERS] + ("…" if len(text) > MOST_CHARACTERS else "")
    inert = printable(short).translate(_DELIMITERS)
    return re.sub(r"[<>&*_`~|:@\[\]]", lambda match: f"&#{ord(match[0])};", inert)
