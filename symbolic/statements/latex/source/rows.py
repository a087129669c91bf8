"""A display's rows and columns, as the separate statements that they make."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .atoms import Atom, Atoms, has_relation, outermost, spelled, without_gaps
from .commands import ARROWS, CONDITIONS, PRODUCTS, RELATIONS
from .lists import letters, quantified_names, with_shared_relations
from .remarks import is_a_condition, is_apart, without_remarks

_FOR_ALL = re.compile(r",? ?for (?:all|any|each|every)", re.IGNORECASE)
_CONTINUES = (
    "does this row continue the last? If so, indent it with \\quad. If not, end the last with a "
    "comma"
)
_PUNCTUATION = (",", ".", ";")


class Rows:
    """`remarks` are the texts that were passed over, but look like conditions."""

    def __init__(self, atoms: Atoms) -> None:
        self.remarks: list[Atom] = []
        self._statements: list[list[Atom]] = [[]]
        self._depth = 0
        self._is_a_claim = False  # Whether the last statement has a relation yet.
        self._is_closed = self._has_columns = self._is_aligned = False
        self._head: frozenset[str] | None = None  # The indent of a left side that had its own row.
        row: list[Atom] = []
        for atom in atoms:
            if atom.is_gap("\\\\"):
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
        return with_shared_relations(found)

    @property
    def _last(self) -> list[Atom]:
        return self._statements[-1]

    def _start(self) -> None:
        self._statements.append([])
        self._is_a_claim = False

    def _add(self, atom: Atom) -> None:
        if atom.kind != "gap":
            self._last.append(atom)
            self._is_a_claim |= not self._depth and _is_claim([atom])
            self._depth = max(0, self._depth + atom.nesting)

    def _add_row(self, row: list[Atom]) -> None:
        row, remarks = without_remarks(_with_bare_quantifier(row))
        self.remarks += filter(is_a_condition, remarks)
        is_closed = False
        while row and (is_apart(row[-1]) or (row[-1].is_sign("∀") and len(row) > 1)):
            is_closed |= row.pop().is_sign(*_PUNCTUATION)
        if not row:
            return
        start = next(at for at, atom in enumerate(row) if atom.kind != "gap")
        indent = frozenset(atom.text for atom in row[:start])
        if not self._last and row[start].is_sign("⇒") and row[start + 1 :]:
            del row[start]  # It follows from the prose before the display.
        elif self._last and self._last[-1].kind == "sign" and not self._last[-1].ends_a_value:
            self._drop_a_repeated_sign(row[start])
        elif self._last and not self._depth and self._starts_anew(row, start, indent):
            self._start()
        if not self._last:
            self._head = None if _is_claim(row) else indent
        self._is_closed, self._has_columns = is_closed, False
        first, at = len(self._statements), 0
        column = next((at for at, atom in enumerate(row) if atom.is_gap("&")), len(row))
        while at < len(row):
            atom = row[at]
            if self._depth and atom.is_gap("quad", "qquad") and at > start:
                self._refuse_a_list(row[at + 1])
            if self._depth or not (is_apart(atom) or atom.is_sign("∀")) or _is_a_dot(row, at):
                self._add(atom)
                at += 1
            elif atom.is_sign("∀"):
                at = self._quantifier(row, at, len(self._statements) > first)
            else:
                at = self._gap(row, at, start, is_aligned=at > column)

    def _drop_a_repeated_sign(self, first: Atom) -> None:
        """A row may end with the sign that starts the next."""
        last = self._last[-1]
        if last.is_sign("-") and first.is_sign("+", "-"):
            first.refuse("is this sign repeated from the row above, or a second? Write it once")
        if last.is_sign(*RELATIONS, *PRODUCTS) and first.is_sign(last.text):
            self._last.pop()

    def _refuse_a_list(self, following: Atom) -> None:
        if self._last[-1].ends_a_value and following.starts_a_value:
            following.refuse(
                "is this a factor, or an entry? Remove the wide space, or use \\begin{bmatrix}"
            )

    def _starts_anew(self, row: list[Atom], start: int, indent: frozenset[str]) -> bool:
        first, is_after_a_claim = row[start], self._is_a_claim
        is_left_side = "&" not in indent and any(atom.is_gap("&") for atom in row)
        if first.is_sign("∀"):
            return any(atom.is_sign(":") for atom in row)
        if first.is_sign("+") and is_left_side and is_after_a_claim and _is_claim(row):
            first.refuse(_CONTINUES)
        if first.is_sign(*RELATIONS, *ARROWS, *PRODUCTS, "+", "and", "or") or not _is_claim(row):
            if self._is_closed and first.starts_a_value:
                return True
            if self._has_columns:
                first.refuse("which column does this row continue? Give each its own display")
            is_like_a_head = indent == self._head or (self._is_aligned and not indent)
            if first.starts_a_value and is_after_a_claim and is_like_a_head:
                first.refuse(_CONTINUES)
            return False
        if self._is_closed or not is_after_a_claim:
            return self._is_closed
        if not first.is_sign("-"):
            if "&" in indent and indent - {"&", "space"} and first.nesting > 0:
                first.refuse("does this row multiply the last? Say so with \\cdot, or a comma")
            return True
        if not is_left_side and not (indent - {"&"} or (indent and self._is_aligned)):
            first.refuse(_CONTINUES)
        return is_left_side

    def _gap(self, row: list[Atom], start: int, first: int, is_aligned: bool) -> int:
        """Gaps and punctuation that stand together. Gives the position after them."""
        end = next(at for at in range(start, len(row)) if not is_apart(row[at]))
        gaps, following = [atom.text for atom in row[start:end]], row[end]
        kinds = set(gaps)
        self._is_aligned |= "&" in kinds and following.is_sign(*RELATIONS)
        is_between = (
            start > first
            and bool(self._last)
            and (self._last[-1].ends_a_value or self._last[-1].kind == "text")
            and (following.starts_a_value or following.is_sign("-", "not"))
        )
        if not is_between or following.text in CONDITIONS:
            return end
        is_column = "&" in kinds and is_aligned
        is_wide, is_signed = is_column or "qquad" in kinds, following.is_sign("-")
        if not kinds.intersection(_PUNCTUATION):
            if not self._is_a_claim or (is_signed and not is_wide):
                return end
            if not _is_claim(row[end:]):
                if is_signed or not (is_column or kinds - {"&", "space"}):
                    return end
                following.refuse(
                    "is this a factor, or a remark? Remove the wide space before it, "
                    "or put it in \\text{...}"
                )
            if kinds == {"space"}:
                following.refuse("is this a factor, or a new statement? Add \\cdot, or a comma")
        if gaps.count("&") > 1 and is_aligned and not any(x.is_gap("&") for x in row[end:]):
            following.refuse("is this a claim, or a reason? Give it a row, or put it in \\text")
        self._has_columns |= "&" in kinds or is_aligned
        bound = quantified_names(self._last)
        if bound and not bound.isdisjoint(letters(row[end:])):
            self._last.append(Atom("sign", "and", following.place))
        else:
            self._start()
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
            ends = [at for at, atom in outer if is_apart(atom) and _is_claim(rest[at:])]
            colon = ends[-1] if ends else rest[0].refuse("write \\forall y: ..., with a colon")
        if is_after:
            self._start()
        self._last.extend(_header(rest[:colon]))
        return start + colon + 1


def _header(atoms: Sequence[Atom]) -> list[Atom]:
    kept = list(without_gaps(atoms))
    while kept[-1].is_sign(*_PUNCTUATION):
        kept.pop()
    return [*kept, replace(kept[0], text=":")]


def _with_bare_quantifier(row: list[Atom]) -> list[Atom]:
    """The brackets of a (∀x) that ends the row mean nothing."""
    outer = [at for at, atom in outermost(row) if not is_apart(atom)]
    start, end = outer[-2:] if outer[2:] else (0, 0)
    is_bracketed = start and row[start].is_sign("(") and spelled(row[end : end + 1]) == ")"
    if is_bracketed and row[start + 1].is_sign("∀"):
        return [*row[:start], *row[start + 1 : end], *row[end + 1 :]]
    return row


def _is_a_dot(row: Sequence[Atom], at: int) -> bool:
    """That of f.(A), which is no punctuation."""
    is_inner = 0 < at < len(row) - 1 and row[at].is_sign(".")
    return is_inner and row[at - 1].is_name and row[at + 1].is_sign("(")


def _is_claim(atoms: Sequence[Atom]) -> bool:
    return has_relation(atoms) or any(x.kind == "text" or x.is_sign("∈") for x in atoms)
