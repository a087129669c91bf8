"""A display's rows and columns, as the separate statements that they make."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .atoms import Atom, Atoms, has_relation, outermost
from .commands import ARROWS, PRODUCTS, RELATIONS

_REASON = re.compile(r"[(\[]|(?:by|since|because|using|from|as|via|due)\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"\W*(?:if|iff|when|whenever|where|provided|unless|assuming|for|with|given|subject|s\.t)\b",
    re.IGNORECASE,
)
_FOR_ALL = re.compile(r",? ?for (?:all|any|each|every)", re.IGNORECASE)
_PROPERTY = re.compile(r"(?:is|has)\b|-")
_PUNCTUATION = (",", ".", ";")


class Rows:
    """`remarks` are the texts that were passed over, but look like conditions."""

    def __init__(self, atoms: Atoms) -> None:
        self.remarks: list[Atom] = []
        self._statements: list[list[Atom]] = [[]]
        self._depth = 0
        self._is_closed = self._has_columns = self._is_aligned = False
        row: list[Atom] = []
        for atom in atoms:
            if atom.kind == "gap" and atom.text == "\\\\":
                self._add_row(row)
                row = []
            else:
                is_for_all = atom.kind == "text" and _FOR_ALL.fullmatch(atom.text)
                row.append(Atom("sign", "∀", atom.place) if is_for_all else atom)
        self._add_row(row)

    @property
    def statements(self) -> list[Atoms]:
        found = [tuple(each) for each in self._statements if each]
        for _, atom in (pair for each in found if found[1:] for pair in outermost(each)):
            if atom.is_sign(*ARROWS):
                atom.refuse(
                    f"which statements does this {atom.text} join? Give it a display of its own, "
                    "with \\text{ and } between those on one side"
                )
        return found

    @property
    def _last(self) -> list[Atom]:
        return self._statements[-1]

    def _add_row(self, row: list[Atom]) -> None:
        row, is_closed = self._without_reason(row), False
        while row and (_is_apart(row[-1]) or (row[-1].is_sign("∀") and len(row) > 1)):
            is_closed |= row.pop().is_sign(*_PUNCTUATION)
        if not row:
            return
        if self._last and not self._depth and self._starts_anew(row):
            self._statements.append([])
        self._is_closed, self._has_columns = is_closed, False
        first, at = len(self._statements), 0
        while at < len(row):
            atom = row[at]
            if self._depth or not (_is_apart(atom) or atom.is_sign("∀")):
                self._last.extend([atom] * (atom.kind != "gap"))
                self._depth = max(0, self._depth + atom.nesting)
                at += 1
            elif atom.is_sign("∀"):
                at = self._quantifier(row, at, len(self._statements) > first)
            else:
                at = self._gap(row, at)

    def _starts_anew(self, row: list[Atom]) -> bool:
        start = next(at for at, atom in enumerate(row) if atom.kind != "gap")
        first, indent = row[start], {atom.text for atom in row[:start]}
        if not (self._last[-1].ends_a_value or self._last[-1].kind == "text"):
            return False
        if first.is_sign("∀"):
            return any(atom.is_sign(":") for atom in row)
        is_claim = _is_claim(row)
        if first.is_sign(*RELATIONS, *ARROWS, *PRODUCTS, "+", "and", "or") or not is_claim:
            if self._is_closed and first.starts_a_value:
                return True
            if self._has_columns:
                first.refuse("which column does this row continue? Give each its own display")
            return False
        if self._is_closed or not first.is_sign("-") or not _is_claim(self._last):
            return self._is_closed or _is_claim(self._last)
        if "&" not in indent and any(atom.text == "&" for atom in row[start:]):
            return True
        if not (indent - {"&"} or (indent and self._is_aligned)):
            first.refuse(
                "does this row continue the last? If so, indent it with \\quad. "
                "If not, end the last with a comma"
            )
        return False

    def _gap(self, row: list[Atom], start: int) -> int:
        """Gaps and punctuation that stand together. Gives the position after them."""
        end = next(at for at in range(start, len(row)) if not _is_apart(row[at]))
        kinds, following = {atom.text for atom in row[start:end]}, row[end]
        self._is_aligned |= "&" in kinds and following.is_sign(*RELATIONS)
        is_between = (
            not all(atom.kind == "gap" for atom in row[:start])
            and (self._last[-1].ends_a_value or self._last[-1].kind == "text")
            and (following.starts_a_value or following.is_sign("-", "not"))
        )
        if not is_between:
            return end
        is_column = "&" in kinds and any(atom.text == "&" for atom in row[:start])
        is_wide, is_signed = is_column or "qquad" in kinds, following.is_sign("-")
        if not kinds.intersection(_PUNCTUATION):
            if not _is_claim(self._last) or (is_signed and not is_wide):
                return end
            if not _is_claim(row[end:]):
                if is_signed or not (is_column or kinds - {"&"}):
                    return end
                following.refuse(
                    "is this a factor, or a remark? Remove the wide space before it, "
                    "or put it in \\text{...}"
                )
        self._has_columns |= "&" in kinds
        if self._last[0].is_sign("∀"):
            self._last.append(Atom("sign", "and", following.place))
        else:
            self._statements.append([])
        return end

    def _quantifier(self, row: list[Atom], start: int, has_several: bool) -> int:
        """It moves to the front of its statement, and ends with a colon."""
        rest = row[start:]
        outer = list(outermost(rest))
        colon = next((at for at, atom in outer if atom.is_sign(":")), None)
        is_after = bool(self._last) and (
            self._last[-1].ends_a_value or self._last[-1].kind == "text"
        )
        if colon is None and is_after:
            if has_several:
                rest[0].refuse("which statements is this \\forall for? Give each its own row")
            self._last[:0] = _header(rest)
            return len(row)
        if colon is None:
            ends = [at for at, atom in outer if _is_apart(atom) and _is_claim(rest[at:])]
            colon = ends[-1] if ends else rest[0].refuse("write \\forall y: ..., with a colon")
        if is_after:
            self._statements.append([])
        self._last.extend(_header(rest[:colon]))
        return start + colon + 1

    def _without_reason(self, row: list[Atom]) -> list[Atom]:
        for at, atom in enumerate(row):
            start = at - (at > 0 and row[at - 1].is_sign("(", "["))
            before = (
                [each for each in row[:start] if not _is_apart(each)] if _is_prose(atom) else []
            )
            if not _is_prose(atom) or (before and not before[-1].ends_a_value):
                continue
            is_apart = start > 0 and _is_apart(row[start - 1])
            is_led = bool(_REASON.match(atom.text))
            if atom.kind == "word" and not (before and (is_apart or is_led)):
                continue
            if before and not is_apart and start == at and _PROPERTY.match(atom.text):
                return row
            rest = row[at + 1 :]
            is_all_text = all(_is_prose(x) or _is_apart(x) or x.is_sign(")", "]") for x in rest)
            is_bracketed = start < at and atom.kind == "text" and is_apart
            if is_all_text or (before and (is_led or is_bracketed)):
                self.remarks += [atom] * bool(_CONDITION.match(atom.text))
                return row[:start]
        return row


def _header(atoms: Sequence[Atom]) -> list[Atom]:
    kept = [atom for atom in atoms if atom.kind != "gap"]
    while kept[-1].is_sign(*_PUNCTUATION):
        kept.pop()
    return [*kept, replace(kept[0], text=":")]


def _is_prose(atom: Atom) -> bool:
    return atom.kind in ("text", "word") and not atom.has_scripts


def _is_apart(atom: Atom) -> bool:
    return atom.kind == "gap" or atom.is_sign(",", ";", ".")


def _is_claim(atoms: Sequence[Atom]) -> bool:
    return has_relation(atoms) or any(atom.kind == "text" for atom in atoms)
