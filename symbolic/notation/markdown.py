"""Formulas in Markdown that both Jupyter and code hosts typeset."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass


def formulas(items: Sequence[str]) -> str:
    return ", &ensp; ".join(rf"$\displaystyle {item}$" for item in items)


def card(heading: str, rows: Sequence[tuple[str, str]]) -> str:
    """A heading over labelled lines, all of which are Markdown already."""
    return "\n".join([heading, "", *(f"- *{label}* &ensp; {text}" for label, text in rows)])
