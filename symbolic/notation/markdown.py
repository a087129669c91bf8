"""Formulas in Markdown that both Jupyter and code hosts typeset."""

import re
from collections.abc import Sequence

_LONG = 120  # The LaTeX of a formula that may not fit on a line.
_TOKEN = re.compile(r"\\(?:left|right|begin|end)\b|\\.|[{}]| (?:[-+=<>]|\\[lgn]eq) ")
_DEPTHS = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}


def formula(latex: str) -> str:
    """A long one is cut before its outer relations and sums, where the line can then break."""
    cuts, depth = [0], 0
    for match in _TOKEN.finditer(latex) if len(latex) > _LONG else ():
        depth += _DEPTHS.get(match[0], 0)
        if match[0].startswith(" ") and not depth and match.start() - cuts[-1] > _LONG // 3:
            cuts.append(match.start())
    pieces = (latex[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return " ".join(rf"$\displaystyle {'{}' * x.startswith(' ')}{x}$" for x in pieces)


def formulas(items: Sequence[str]) -> str:
    return ", &ensp; ".join(map(formula, items))


def card(heading: str, rows: Sequence[tuple[str, str]]) -> str:
    """A heading over labelled lines, all of which are Markdown already."""
    return "\n".join([heading, "", *(f"- *{label}* &ensp; {text}" for label, text in rows)])
