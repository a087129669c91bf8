"""Which refuted claims are a paper's own, and which of their words are the false ones."""

import re
from typing import NamedTuple

from ..runner.results import Result

# A whole sentence, and not a word as in: "Adam" is not covariant.
_SENTENCE_END = r"(?<=[.!?].)|\.(?!\S)|(?=[ \t]*\n\s*\n|\s*$)"
_QUOTATION = re.compile(rf'(?:"([^"]+)"|“([^”]+)”)(?:{_SENTENCE_END})')


class Slip(NamedTuple):
    """Refuted claims that have one correction, which is None if the report lacks it."""

    claims: list[Result]
    correction: Result | None


def is_refuted(result: Result) -> bool:
    """Whether or not that was expected. A problem, such as a disagreement, leaves it in doubt."""
    return result.status == "refuted" and not result.problems


def is_erratum(result: Result) -> bool:
    """A refuted claim that quotes a paper: by its name, or as a link that was read from one."""
    return is_refuted(result) and (result.entry.as_printed or result.entry.place is not None)


def slips(refuted: list[Result], results: list[Result]) -> list[Slip]:
    known = {result.entry.key: result for result in results}
    groups: dict[object, list[Result]] = {}
    for result in refuted:
        entry = result.entry
        groups.setdefault(entry.correction or entry.corrected_by or entry.key, []).append(result)
    return [
        Slip(group, known.get(group[0].entry.correction or ("", ""))) for group in groups.values()
    ]


def false_sentence(result: Result) -> tuple[str, str]:
    """The quoted sentence that opens a refuted claim's docstring, if one does, and the rest."""
    description = result.entry.description or ""
    match = _QUOTATION.match(description) if is_refuted(result) else None
    if not match:
        return "", description
    return match[1] or match[2], description[match.end() :].strip()
