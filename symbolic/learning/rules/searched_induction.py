"""The verdict on a process whose invariant the worker has to find."""

from collections.abc import Iterable
from typing import Any

from ...kernel.errors import InvalidCertificate, Rejected
from ...kernel.terms import ONE, Statement, Term, all_of, dimensions, equal, make
from ...prover import cache
from ...prover.prove import prove_statement, recalled, run_job, steps_of
from ...prover.recurrences import scaffold, unrolling
from ...prover.recurrences.process import Process
from ...statements.from_sympy import Reader
from ...statements.statement import Reading
from ...verdicts.passages import passage
from ...verdicts.scope import scope
from ...verdicts.verdict import Finding, Status, Verdict, finding_of, issue
from .all_steps import concluded, proved, undecided

_MOST_LINES = 30


def at_all_steps(reader: Reader, process: Process, timeout: float) -> Verdict:
    """`process` has its assumptions, and no hypothesis about its states."""
    notes = _vacuity(process, timeout)
    if known := _stored_proof(scaffold.Sequences(process).statement, timeout):
        return proved(reader, process, *known, notes)
    reports, stopped = run_job("induct", process, timeout)
    report = reports[-1] if reports else {"invariant": []}
    if "lemmas" in report:
        lines = _proof(process, report["shown"])
        return _kept(
            concluded(reader, process, report["invariant"], report["lemmas"], lines, notes)
        )
    reason = stopped or "no invariant was found that makes the steps equal"
    if "need" in report:
        [need] = _at_any_step(process, [report["need"]], indent=0)
        reason = f"to be defined, the steps need {need}, which was not proved"
    invariant = _at_any_step(process, report["invariant"], indent=6)
    lines = [
        "What was tried:",
        "  - For a counterexample: small exact values, step by step.",
        "  - For a proof: induction on the step" + (", with:" if invariant else "."),
    ]
    return undecided(process, reason, *notes, steps=[*lines, *invariant])


def at_first_steps(reader: Reader, process: Process, steps: int, timeout: float) -> Verdict | None:
    """A proof of these steps, written out, if an invariant is found that serves them all."""
    notes = _vacuity(process, timeout)

    def verdict(certificate: Any, lines: Iterable[str]) -> Verdict:
        statement = unrolling.statement(process, steps)
        finding = Finding(
            statement,
            Status.PROVED,
            scope(statement),
            trust="certificate",
            certificate=certificate,
            steps=lines,
            notes=(*reader.notes, *notes),
            originals=reader.symbols.originals,
        )
        return issue(finding)

    if cache.folder() and (known := _stored_proof(unrolling.statement(process, steps), timeout)):
        return verdict(*known)
    reports, _ = run_job("induct", process, timeout)
    if not reports or "lemmas" not in (report := reports[-1]):
        return None
    try:
        certificate = unrolling.certificate(process, steps, report["invariant"], *report["lemmas"])
    except (Rejected, InvalidCertificate):
        return None
    invariant = _at_any_step(process, report["invariant"])
    lines = ["After t steps, the states meet:", *invariant] if invariant else []
    return _kept(
        verdict(certificate, (*lines, "At any one step:", *_proof(process, report["shown"])))
    )


def _stored_proof(statement: Statement, timeout: float) -> tuple[Any, Iterable[str]] | None:
    """The cache's certificate, once replayed, and its proof in words."""
    known = recalled(cache.entry_for(statement), statement, timeout)
    return (
        (known["certificate"], steps_of(known)) if known and known["status"] == "proved" else None
    )


def _kept(verdict: Verdict) -> Verdict:
    finding = finding_of(verdict)
    if finding.certificate and (entry := cache.entry_for(finding.statement)):
        cache.store(entry, finding.certificate)
    return verdict


def _vacuity(process: Process, timeout: float) -> tuple[str, ...]:
    """One step that meets the hypotheses can be repeated. Raises if they contradict each other."""
    if not process.given:
        return ()
    sizes = [make("zero", size, ONE) for size in dimensions(*process.roots)]
    trivial = Statement(all_of(equal(x, x) for x in sizes), process.given, process.assumptions)
    return finding_of(prove_statement(Reading(trivial, {}), timeout)).notes


def _at_any_step(process: Process, formulas: list[Term], indent: int = 2) -> list[str]:
    sequences = scaffold.Sequences(process)
    return [passage(sequences.at(each, sequences.index), indent=indent) for each in formulas]


def _proof(process: Process, shown: list[Term]) -> list[str]:
    """The first facts that were shown, and the last, which is the goal."""
    kept = [*shown[:-1][: _MOST_LINES - 1], *shown[-1:]]
    lines = _at_any_step(process, kept)
    if len(kept) < len(shown):
        lines.insert(-1, f"  … and {len(shown) - len(kept)} more, then")
    return lines
