"""Statements and findings in brief: the rows that a verdict prints, with long formulas cut."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..kernel.terms import Statement, Term
from ..notation.escape import printable
from ..notation.measures import Measures
from ..notation.plain import Printer, in_a_list
from . import missing_forall, witness_values
from .advice import advice
from .legend import declarations
from .passages import Phrase, as_passage, joined, spelled, together
from .points import point
from .table_writer import TableWriter

if TYPE_CHECKING:
    from .verdict import Finding


UNCONFIRMED = "the certificate has no point that meets the conditions, so they may never hold"


class ReadableStatement(Statement):
    """A statement that prints whole, with all that its meaning depends on."""

    def __repr__(self) -> str:
        printer = Printer(*self.formulas)
        goal, *given = map(printer.whole, self.formulas)
        where = declarations(self, printer=printer)
        parts = [goal, given and f"given {in_a_list(given)}", where and f"where {where}"]
        return ", ".join(part for part in parts if part)


def readable(statement: Statement) -> Statement:
    return ReadableStatement(statement.goal, statement.hypotheses, statement.assumptions)


def fingerprint(statement: Statement) -> str:
    """Tells apart two statements that are too long to show."""
    table = TableWriter()
    stored = repr((table.statement(statement), table.rows))
    return hashlib.sha256(stored.encode()).hexdigest()[:12]


def is_cut(text: str) -> bool:
    return "…" in text or "(≈" in text


def conditions(statement: Statement, formulas: Sequence[Term]) -> list[Phrase]:
    """With those on a measure in terms of its variables."""
    measures, phrases = Measures(*statement.formulas), []
    for condition in formulas:
        formula, groups = measures.at_each_atom(measures.condition(condition))
        atoms = (" at each atom of ", *joined(map(together, groups), " and of "))
        phrases.append((formula, *(atoms if groups else ())))
    return phrases


def needs(statement: Statement, formulas: Sequence[Term]) -> list[str]:
    brief = Printer(*statement.formulas, *formulas).brief
    return [spelled(phrase, brief) for phrase in conditions(statement, formulas)]


def failing_parts(finding: Finding) -> list[Term]:
    if finding.witness is None:
        return []
    return witness_values.failing_parts(finding.statement.goal, finding.witness)


def failure(finding: Finding) -> list[tuple[str, Phrase]]:
    """The two sides at the counterexample. For a conjunction, those of a part that fails."""
    sides: Sequence[str] = finding.sides
    lines: list[tuple[str, Phrase]] = []
    if finding.witness is not None and not sides and (parts := failing_parts(finding)):
        lines, sides = [("fails", (parts[0],))], witness_values.sides(parts[0], finding.witness)
    return [*lines, *zip(("left", "right"), (as_passage(x).pieces for x in sides), strict=False)]


def remarks(finding: Finding) -> list[tuple[str, str]]:
    """The rows that are in words."""
    covers = finding.trust and finding.witness is None
    lines = [("scope", finding.scope), ("trust", finding.trust or "")] if covers else []
    # A rule's own hypotheses are meant as they stand.
    is_weak = finding.status != "proved" and finding.example is None
    slips = missing_forall.notes(finding.statement, finding.witness) if is_weak else []
    return lines + [("note", printable(note)) for note in (*finding.notes, *slips)]


def rows(finding: Finding) -> list[tuple[str, str]]:
    """The labelled lines of a finding: claim, given, then where it fails or what it needs."""
    statement = finding.statement
    brief = Printer(*statement.formulas).brief
    lines = [("claim", brief(statement.goal)), ("given", in_a_list(map(brief, statement.given)))]
    lines.append(("where", declarations(statement)))
    if any(is_cut(text) for _, text in lines):
        lines.append(("whole", f"see .statement, whose fingerprint is {fingerprint(statement)}"))
    lines.append(("needs", in_a_list(needs(statement, finding.conditions))))
    if finding.witness is not None:
        lines.append(("at", point(statement, finding.witness)))
        lines += [(label, spelled(phrase, brief)) for label, phrase in failure(finding)]
    return [(label, text) for label, text in (*lines, *remarks(finding)) if text]


def headed(finding: Finding, lines: Sequence[tuple[str, str]]) -> str:
    return "\n".join([finding.status, *(f"  {label:7} {text}" for label, text in lines)])


def reasoning(finding: Finding) -> list[str]:
    """The proof, the check of the witness, or what was tried and what would help."""
    lines = list(finding.steps)
    if finding.witness is not None:
        lines += witness_values.lines(finding.statement, finding.witness)
    elif finding.status == "undecided":
        lines += advice(finding.statement, [*finding.steps, *finding.notes])
    return lines
