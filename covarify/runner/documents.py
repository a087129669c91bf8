"""A paper in LaTeX or Markdown, as a module with a claim for each link that it checks."""

import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from ..claims import MADE, Claim
from ..symbolic.prover.prove import prove_statement
from ..symbolic.statements.latex.documents.paper import Link, read_paper
from .files import short


def namespace_of(file: Path) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__file__": str(file), MADE: []}
    links = read_paper(file, short(file))
    stems = [_stem(link, file) for link in links]
    counts, seen = Counter(stems), Counter[str]()
    for link, stem in zip(links, stems, strict=True):
        seen[stem] += 1
        name = f"{stem}_{seen[stem]}" if counts[stem] > 1 else stem
        while name in namespace or (name != stem and name in counts):
            name += "_"
        title = link.label and link.label + f", link {seen[stem]}" * (counts[stem] > 1)
        function = partial(prove_statement, link.reading, link.seconds)
        function.__doc__ = None
        place = str(link.place)
        made = Claim(function, title, place, link.expected, (), None, namespace, link.place.line)
        namespace[name] = made
        namespace[MADE].append(made)
    return namespace


def _stem(link: Link, paper: Path) -> str:
    """Its label, or else its line, as a name that is safe in a shell and as a file's."""
    file = Path(link.place.file)
    line = (
        f"line_{link.place.line}" if file.name == paper.name else f"{file.stem}_{link.place.line}"
    )
    words = re.findall(r"[A-Za-z0-9]+", link.label or "") or re.findall(r"[A-Za-z0-9]+", line)
    return "_".join(words)[:80]
