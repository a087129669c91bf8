"""From the search's steps to a certificate, which the kernel must accept before it counts."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..kernel.axioms import Law
from ..kernel.certificate import FORMAT, read_statement, read_table
from ..kernel.inference import RULES, Theorem
from ..kernel.meaning import Witness
from ..kernel.normal_form import Algebra
from ..kernel.replay import as_a_law, check
from ..kernel.terms import Statement, Term
from ..verdicts.table_writer import TableWriter
from .base.steps import SOLVER, Step, ordered


class Confirmed(NamedTuple):
    """A point, and the last step of a proof of what was asked of it."""

    witness: Witness
    last: Step


def _believe_solver(
    algebra: Algebra, terms: Sequence[Term], premises: Sequence[Theorem]
) -> Theorem:
    return Theorem(terms[0], frozenset().union(*(premise.assumptions for premise in premises)))


def certify(
    statement: Statement,
    status: str,
    last: Step,
    conditions: Sequence[Term] = (),
    witness: Witness | None = None,
    opaque: Sequence[Term] = (),
    instance: Confirmed | None = None,
    lemmas: Sequence[Any] = (),
) -> dict[str, Any] | None:
    """The certificate, or None if a step rests on Z3. The kernel checks all the others anyway."""
    table = TableWriter()
    certificate: dict[str, Any] = {"format": FORMAT, "status": status, **table.statement(statement)}
    if conditions:
        certificate["conditions"] = [table.index(condition) for condition in conditions]
    if witness is not None:
        certificate["witness"] = table.witness(witness)
    if opaque:
        certificate["opaque"] = [table.index(term) for term in opaque]
    shown = []
    if instance:
        point, shown = table.witness(instance.witness), _rows(table, instance.last)
        certificate["instance"] = {"point": point, "steps": shown}
    certificate |= {"steps": _rows(table, last), "terms": table.rows}
    if any(rule == "lemma" for rule, _, _ in certificate["steps"]):
        certificate["lemmas"] = list(lemmas)
    check(certificate, {**RULES, SOLVER: _believe_solver})
    rests_on_z3 = any(rule == SOLVER for rule, _, _ in (*certificate["steps"], *shown))
    return None if rests_on_z3 else certificate


def _rows(table: TableWriter, last: Step) -> list[list[Any]]:
    rows: dict[tuple[Any, ...], int] = {}
    numbers: dict[Step, int] = {}
    for step in ordered(last):
        premises = tuple(numbers[premise] for premise in step.premises)
        row = step.rule, tuple(map(table.index, step.terms)), premises
        numbers[step] = rows.setdefault(row, len(rows))
    return [[rule, list(terms), list(premises)] for rule, terms, premises in rows]


def laws_of(lemmas: Iterable[Any]) -> list[Law]:
    """What each of these certificates claims. The kernel checks them when they are used."""
    return [as_a_law(read_statement(each, read_table(each["terms"]))) for each in lemmas]
