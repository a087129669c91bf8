"""What stands beside a row's mathematics: a reason at its end, or a label at either end."""

import re
from collections.abc import Sequence

from .atoms import Atom, has_relation, spelled
from .commands import RELATIONS

_REASON = re.compile(
    r"[(\[]|(?:by|since|because|using|from|as|via|due|lemma|theorem|corollary|assumption)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\W*(?:(?:but|only|and) )?(?:if|iff|when|whenever|where|provided|unless|except|assuming|for"
    r"|with|given|subject|s\.t|or|and|as long)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r".*\b(?:and|so|hence|thus|therefore|then|get|have|obtain|gives)\W*")
_PROPERTY = re.compile(r"(?:is|has)\b|-")
_ARITHMETIC = re.compile(r"[-+*/=<>] ?[$(]?(?:[0-9]|[A-Za-z]\b|\\)")
_LABEL = re.compile(r"\((?:[0-9]+(?:\.[0-9]+)?[a-z]?|\*+|\\star|†)\)")
_LIKE_A_LABEL = re.compile(r"\((?:[a-zA-Z]|[ivx]+)\)")


def is_apart(atom: Atom) -> bool:
    return atom.kind == "gap" or atom.is_sign(",", ";", ".")


def is_a_condition(remark: Atom) -> bool:
    return bool(_CONDITION.match(remark.text))


def without_remarks(row: list[Atom]) -> tuple[list[Atom], list[Atom]]:
    """The row's mathematics, and the first words of each reason that was taken off it."""
    row, remarks = _without_labels(row), []
    last: Atom | None = None  # The latest atom that is no gap or punctuation.
    before_last: Atom | None = None
    for at, atom in enumerate(row):
        start = at - (at > 0 and row[at - 1].is_sign("(", "["))
        before = before_last if start < at else last
        if not is_apart(atom):
            last, before_last = atom, last
        if not _is_prose(atom) or (before and not before.ends_a_value):
            continue
        gaps = _apart_before(row, start)
        if before and not gaps and start == at and _PROPERTY.match(atom.text):
            break
        if not _is_a_reason(atom, row[at + 1 :], gaps, bool(before), start < at):
            continue
        if _ARITHMETIC.match(atom.text):
            atom.refuse(f"`{atom.text}` is in \\text, but looks like mathematics. Take it out")
        rest = [each for each in row[at + 1 :] if not is_apart(each)]
        rest = rest[1:] if start < at and rest and rest[0].nesting < 0 else rest
        if rest and rest[0].is_sign(*RELATIONS):
            atom.refuse("the chain goes on after this reason. Start a new row there")
        if _GOES_ON.fullmatch(atom.text) and start == at and has_relation(rest):
            atom.refuse(f"is what follows `{atom.text}` a claim, or a reason? Start a new row")
        row, remarks = _without_labels(row[:start]), [atom]
        break
    return row, remarks


def _is_a_reason(
    words: Atom, rest: Sequence[Atom], gaps: str, follows_a_value: bool, is_bracketed: bool
) -> bool:
    is_led = bool(_REASON.match(words.text))
    if words.kind == "word" and not (follows_a_value and (gaps or is_led)):
        return False
    if all(_is_prose(x) or is_apart(x) or x.is_sign(")", "]") for x in rest):
        return True
    is_set_off = is_bracketed or ("&" in gaps and not has_relation(rest))
    return follows_a_value and (is_led or (words.kind == "text" and bool(gaps) and is_set_off))


def _is_prose(atom: Atom) -> bool:
    return atom.kind in ("text", "word") and not atom.has_scripts


def _apart_before(row: Sequence[Atom], end: int) -> str:
    start = end
    while start and is_apart(row[start - 1]):
        start -= 1
    return "".join(atom.text for atom in row[start:end])


def _without_labels(row: list[Atom]) -> list[Atom]:
    """An equation's number, typed by hand and set off by a wide space, is no factor."""
    filled = [at for at, atom in enumerate(row) if not is_apart(atom)]
    if not filled:
        return row
    first, end = filled[0], filled[-1] + 1
    gaps = [at for at in range(first, end) if row[at].kind == "gap"]
    if gaps and "quad" in _apart_before(row, gaps[-1] + 1).replace("&", "quad"):
        before = row[max(at for at in filled if at < gaps[-1])]
        if before.ends_a_value and _LABEL.fullmatch(spelled(row[gaps[-1] + 1 : end])):
            return _without_labels(row[: gaps[-1]])
    if gaps and row[gaps[0]].is_gap("quad", "qquad"):
        label = spelled(row[first : gaps[0]])
        following = row[min(at for at in filled if at > gaps[0])]
        is_text = row[first].kind == "text" and first + 1 == gaps[0]
        if following.starts_a_value or following.is_sign("-"):
            if _LABEL.fullmatch(label) or (is_text and _LIKE_A_LABEL.fullmatch(label)):
                return row[:first] + row[gaps[0] + 1 :]
            if _LIKE_A_LABEL.fullmatch(label):
                row[first].refuse(f"is {label} a factor, or a label? Put a label in \\text{{...}}")
    return row
