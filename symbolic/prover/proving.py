"""`cv.prove`: read the statement, hand it to the worker, and turn the answer into a verdict."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from ..kernel.meaning import Witness
from ..kernel.storage import TableWriter, read_table, read_witness
from . import describing
from .errors import ContradictoryHypotheses, StatementError
from .statements.building import Reading, read_statement
from .statements.hints import read_hint
from .verdict import Finding, Status, Verdict, issue
from .worker import Worker

_WORKER = Worker(f"{__package__}.deciding")
_NO_INSTANCE = "no point that meets the hypotheses was found, so they may be contradictory"


def prove(
    goal: Any, given: Any = (), timeout: float = 10, hint: Mapping[Any, Any] | None = None
) -> Verdict:
    """Prove or refute `goal` wherever all of `given` holds, within `timeout` seconds.

    Everything is real, and a symbol's assumptions count as hypotheses. `hint` maps symbols to the
    values of a suspected counterexample, which is checked like any other.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> cv.prove(x + 1 / x >= 2, given=[x > 0])
    proved
      claim   x + 1/x ≥ 2
      given   x > 0
      scope   all x
      trust   certificate
    """
    reading = read_statement(goal, given)
    return decide(reading, timeout, read_hint(reading, hint))


def decide(reading: Reading, timeout: float, hint: Witness | None = None) -> Verdict:
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not 0 < timeout < math.inf:
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
    table, seconds = TableWriter(), min(float(timeout), 1e6)
    request = {**table.statement(reading.statement), "hint": table.witness(hint or {})}
    reports, stopped = _WORKER.run(
        "decide", {**request, "terms": table.rows}, seconds, seconds=seconds
    )
    notes = [*reading.notes, *(each["note"] for each in reports if each["status"] == "remark")]
    answers = [report for report in reports if report["status"] != "remark"]
    report = answers[-1] if answers else {"status": "undecided", "steps": []}
    statement = reading.statement
    if report["status"] == "unreadable":
        raise StatementError(report["reason"])
    if report["status"] == "contradictory":
        headline = f"the hypotheses contradict each other: {describing.listed(statement.given)}"
        raise ContradictoryHypotheses("\n".join([headline, *report["steps"]]))
    if report["status"] == "undecided":
        notes += [stopped] if stopped else []
        steps = tuple(report["steps"])
        finding = Finding(statement, Status.UNDECIDED, "nothing", steps=steps, notes=tuple(notes))
        return issue(finding)
    terms = read_table(report["terms"])
    notes += report.get("notes", [])
    witness, instance = _read_witness(report["witness"]), _read_witness(report["instance"])
    if witness is None and instance is None and statement.given:
        notes.append(_NO_INSTANCE)
    finding = Finding(
        statement,
        Status(report["status"]),
        describing.scope(statement, witness),
        trust="certificate" if report["certificate"] else "solver",
        certificate=report["certificate"],
        conditions=tuple(terms[index] for index in report["conditions"]),
        witness=witness,
        instance=instance,
        sides=tuple(report.get("sides", ())),
        steps=tuple(report["steps"]),
        notes=tuple(notes),
        originals=reading.originals,
    )
    return issue(finding)


def _read_witness(stored: tuple[list[Any], list[Any]] | None) -> Witness | None:
    return None if stored is None else read_witness(stored[1], read_table(stored[0]))
