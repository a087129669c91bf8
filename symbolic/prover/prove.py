"""`cv.prove`: read the statement, hand it to the worker, and turn the answer into a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..kernel.certificate import read_table, read_witness
from ..kernel.meaning import Witness
from ..kernel.terms import Statement
from ..notation.plain import show
from ..statements import limits
from ..statements.errors import ContradictoryHypotheses, StatementError
from ..statements.reading import Reading
from ..verdicts import scope
from ..verdicts.replay import Replay
from ..verdicts.table_writer import TableWriter
from ..verdicts.verdict import Finding, Status, Verdict, issue, parts_of
from . import cache
from .process import WORKER
from .told_later import ToldLater

if TYPE_CHECKING:
    from .transport.plan import Plan

_NO_INSTANCE = "no point that meets the hypotheses was found, so they may be contradictory"
_ALL_EFFORTS, _EFFORTS_WITH_A_PLAN = 4, 3  # At which a search looks for a contradiction.
_SECONDS_TO_TELL = 60
_narrates = True


def narrate_on_demand() -> None:
    """For a process that shows no proof. If one is read after all, its certificate tells it."""
    global _narrates
    _narrates = False


def prove(
    goal: Any,
    given: Any = (),
    timeout: float = 10,
    hint: Mapping[Any, Any] | None = None,
    using: Any = (),
) -> Verdict:
    """Prove or refute `goal` wherever all of `given` holds, within `timeout` seconds.

    Everything is real, and a symbol's assumptions count as hypotheses. `hint` maps symbols to the
    values of a suspected counterexample, which is checked like any other. `using` has proved
    verdicts, which may be used at any values that meet their hypotheses.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> cv.prove(x + 1 / x >= 2, given=[x > 0])
    proved
      claim   x + 1/x ≥ 2
      given   x > 0
      scope   all x
      trust   certificate
    """
    WORKER.start()
    # These load SymPy, which the command line can often do without.
    from ..statements.hints import read_hint
    from ..statements.statement import read_statement

    reading = read_statement(goal, given)
    return prove_statement(reading, timeout, read_hint(reading, hint), _lemmas(using))


def _lemmas(using: Any) -> list[Any]:
    """The certificates of the verdicts, one for each of their parts."""
    from ..statements.statement import as_list

    verdicts: list[Any] = [using] if isinstance(using, Verdict | Mapping) else as_list(using)
    for place, verdict in enumerate(verdicts, start=1):
        if not isinstance(verdict, Verdict):
            fix = "Call the claim first" if callable(verdict) else "Pass it to cv.prove first"
            if isinstance(verdict, Mapping | Replay):
                fix = "Pass the verdict itself"
            raise StatementError(
                f"`using` takes proved verdicts, but lemma {place} is of the type "
                f"{type(verdict).__name__}. {fix}, or put a hypothesis in `given`"
            )
        about = f"lemma {place} of `using`, {show(verdict.statement.goal, 80)},"
        if not verdict:
            fix = "Add what it needs to its hypotheses" if verdict.conditions else "Prove it first"
            fix = "Correct it, or leave it out" if verdict.status == "refuted" else fix
            raise StatementError(f"{about} is {verdict.status}, not proved. {fix}")
        if verdict.certificate is None:
            raise StatementError(f"{about} rests on Z3 and has no certificate. Put it in `given`")
    return [part.certificate for verdict in verdicts for part in parts_of(verdict)]


def prove_statement(
    reading: Reading,
    timeout: float,
    hint: Witness | None = None,
    lemmas: Sequence[Any] = (),
    plan: Plan | None = None,
) -> Verdict:
    """Hand a statement that has been read to the worker, and make a verdict of its reports.

    With a `plan`, only that is tried.
    """
    entry = cache.entry_for(reading.statement, hint, lemmas)
    efforts = _EFFORTS_WITH_A_PLAN if plan else _ALL_EFFORTS
    known = recalled(entry, reading.statement, timeout, efforts)
    if known and _answers(known, hint, plan):
        return _verdict(reading, [known], None)
    table = TableWriter()
    request = {**table.statement(reading.statement), "hint": table.witness(hint or {})}
    request |= {"terms": table.rows, "lemmas": list(lemmas), "plan": plan, "narrated": _narrates}
    reports, stopped = run_job("decide", request, timeout)
    last = reports[-1] if reports else {}
    if entry and last.get("certificate") and _answers(last, hint, plan):
        aids = {"point": last["instance"], "places": last.get("places")}
        cache.store(entry, last["certificate"] | {key: x for key, x in aids.items() if x})
    return _verdict(reading, reports, stopped)


def recalled(
    entry: Path | None, statement: Statement, timeout: float, efforts: int = 0
) -> dict[str, Any] | None:
    """The report that the cache earns. The worker reads the entry, within its usual limits."""
    if entry is None or (content := cache.read(entry)) is None:
        return None
    table = TableWriter()
    request = {**table.statement(statement), "terms": table.rows}
    reports, _ = run_job("recall", request | {"entry": content, "efforts": efforts}, timeout)
    return reports[0] if reports else None


def _answers(report: dict[str, Any], hint: Witness | None, plan: Plan | None) -> bool:
    """Whoever gives a hint wants that counterexample, and a plan gives only a proof."""
    if hint:
        witness = _read_witness(report["witness"]) or {}
        return all(witness.get(key) is value for key, value in hint.items())
    return plan is None or report["status"] == "proved"


def steps_of(report: dict[str, Any]) -> Iterable[str]:
    if report["steps"] is None and report["status"] != "refuted":
        return ToldLater(_told, report["certificate"])
    return tuple(report["steps"] or ())


def _told(certificate: dict[str, Any]) -> list[str]:
    told, stopped = run_job("tell", certificate, _SECONDS_TO_TELL)
    untold = f"The proof is in the certificate, and is not shown: {stopped}."
    return list(told[0]["steps"]) if told else [untold]


def _verdict(reading: Reading, reports: list[Any], stopped: str | None) -> Verdict:
    notes = [*reading.notes, *(each["note"] for each in reports if each["status"] == "remark")]
    answers = [report for report in reports if report["status"] != "remark"]
    report: dict[str, Any] = answers[-1] if answers else {"status": "undecided", "steps": []}
    statement = reading.statement
    if report["status"] == "unreadable":
        raise StatementError(report["reason"])
    if report["status"] == "contradictory":
        headline = f"the hypotheses contradict each other: {scope.listed(statement.given)}"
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
        scope.scope(statement, witness),
        trust="certificate" if report["certificate"] else "solver",
        certificate=report["certificate"],
        conditions=tuple(terms[index] for index in report["conditions"]),
        witness=witness,
        instance=instance,
        sides=tuple(report.get("sides", ())),
        steps=steps_of(report),
        notes=tuple(notes),
        originals=reading.originals,
    )
    return issue(finding)


def run_job(job: str, request: Any, timeout: float) -> tuple[list[Any], str | None]:
    """Another of the jobs in `rounds`: its reports, and why it was cut short, if it was."""
    seconds = limits.seconds(timeout)
    return WORKER.run(job, request, seconds, seconds=seconds)


def _read_witness(stored: tuple[list[Any], list[Any]] | None) -> Witness | None:
    return None if stored is None else read_witness(stored[1], read_table(stored[0]))
