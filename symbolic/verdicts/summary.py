"""Statements and findings in words."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..kernel.terms import Statement, Term, dimensions
from ..kernel.variables import free_variables, functions
from ..notation.escape import printable
from ..notation.latex import latex, typeset_names
from ..notation.measures import Measures
from ..notation.plain import Printer, in_a_list
from . import missing_forall
from .points import assignments, point, typeset_point
from .scope import SIGN_WORDS, shape_in_words, shapes_of, sign_of
from .table_writer import TableWriter

if TYPE_CHECKING:
    from .verdict import Finding


UNCONFIRMED = "the certificate has no point that meets the conditions, so they may never hold"
_LIKE_CONSTANTS = ("e", "π", "pi", r"\pi", "I")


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


def declarations(
    statement: Statement, complete: bool = False, printer: Printer | None = None
) -> str:
    """What each name is. Unless `complete`, it leaves out plain real numbers and sizes."""
    formulas = statement.formulas
    printer, sizes = printer or Printer(*formulas), dimensions(*formulas)
    kinds: dict[str, list[str]] = {}
    for term in free_variables(*formulas):
        if term.shape:
            kind = f"{shape_in_words(term, printer)} matrix"
        elif complete or term.data in _LIKE_CONSTANTS:
            kind = "size" if term in sizes else "real"
        else:
            continue
        kinds.setdefault(kind, []).append(printer.whole(term))
    for term in functions(*formulas).values():
        kind = f"smooth {SIGN_WORDS[sign_of(term)]}function"
        kind += f" {shapes_of(term, printer)}" if term.operator == "mapping" else ""
        kinds.setdefault(kind, []).append(printer.name(term))
    named = [f"{name}: {text}" for text, name in printer.abbreviations.items()]
    return "; ".join([*(f"{', '.join(names)}: {kind}" for kind, names in kinds.items()), *named])


def fingerprint(statement: Statement) -> str:
    """Tells apart two statements that are too long to show."""
    table = TableWriter()
    stored = repr((table.statement(statement), table.rows))
    return hashlib.sha256(stored.encode()).hexdigest()[:12]


def needs(
    statement: Statement,
    conditions: Sequence[Term],
    write: Callable[[Term], str] | None = None,
    prose: str = "%s",
) -> list[str]:
    """The conditions, with those on a measure in terms of its variables."""
    write = write or Printer(*statement.formulas, *conditions).brief
    measures, texts = Measures(*statement.formulas), []
    for condition in conditions:
        formula, groups = measures.at_each_atom(measures.condition(condition))
        names = [f"({', '.join(map(write, x))})" if x[1:] else write(x[0]) for x in groups]
        atoms = prose % " at each atom of " + (prose % " and of ").join(names)
        texts.append(write(formula) + (atoms if names else ""))
    return texts


def rows(finding: Finding, shortened: bool = False) -> list[tuple[str, str]]:
    """The labelled lines of a finding: claim, given, then where it fails or what it needs.

    `shortened` says that the caller shows less of the formulas than these lines do.
    """
    statement = finding.statement
    brief = Printer(*statement.formulas).brief
    lines = [("claim", brief(statement.goal)), ("given", in_a_list(map(brief, statement.given)))]
    lines.append(("where", declarations(statement)))
    if shortened or any("…" in text or "≈" in text for _, text in lines):
        lines.append(("whole", f"see .statement, whose fingerprint is {fingerprint(statement)}"))
    lines.append(("needs", in_a_list(needs(statement, finding.conditions))))
    if finding.witness is not None:
        lines.append(("at", point(statement, finding.witness)))
        lines += zip(("left", "right"), finding.sides, strict=False)
    elif finding.trust:
        lines += [("scope", finding.scope), ("trust", finding.trust)]
    lines += [("note", printable(note)) for note in (*finding.notes, *_slips(finding))]
    return [(label, text) for label, text in lines if text]


def _slips(finding: Finding) -> list[str]:
    """A rule's own hypotheses are meant as they stand."""
    is_weak = finding.status != "proved" and finding.example is None
    return missing_forall.notes(finding.statement, finding.witness) if is_weak else []


def typeset_rows(finding: Finding) -> list[tuple[str, list[str]]]:
    """The claim, given, needs and at rows in LaTeX."""
    statement = finding.statement
    pairs = assignments(statement, finding.witness or {})
    names = typeset_names(*statement.formulas, *finding.conditions, *(key for key, _ in pairs))
    lines = {
        "claim": [latex(statement.goal, names=names)],
        "given": [latex(term, names=names) for term in statement.given],
        "needs": needs(statement, finding.conditions, partial(latex, names=names), r"\text{%s}"),
        "at": typeset_point(statement, finding.witness or {}, names),
    }
    return [(label, items) for label, items in lines.items() if items]


def summary(finding: Finding) -> str:
    return "\n".join([finding.status, *(f"  {label:7} {text}" for label, text in rows(finding))])


def explanation(finding: Finding) -> str:
    return "\n".join([summary(finding), "", *reasoning(finding)])


def reasoning(finding: Finding) -> list[str]:
    """The proof, the check of the witness, or what was tried and what would help."""
    # Imported here, so that replaying a certificate loads none of the search.
    from . import advice, witness_values

    lines = list(finding.steps)
    if finding.witness is not None:
        lines += witness_values.lines(finding.statement, finding.witness)
    elif finding.status == "undecided":
        lines += advice.advice(finding.statement, [*finding.steps, *finding.notes])
    return lines
