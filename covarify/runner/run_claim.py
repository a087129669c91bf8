"""Describing and running claims in the process that imported them."""

import contextlib
import graphlib
import inspect
import math
import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from .. import claims
from ..claims import Claim, ClaimError
from ..symbolic.kernel.terms import FALSE, TRUE, conjuncts
from ..symbolic.prover import cache
from ..symbolic.statements.errors import StatementError
from ..symbolic.verdicts import summary, whole
from ..symbolic.verdicts.verdict import Finding, Verdict, finding_of, parts_of
from .files import is_document
from .results import Agreement, Entry, Part, Result
from .tracebacks import explain

Catalogue = dict[tuple[str, str], tuple[Entry, Claim]]


def describe(found: list[Claim], catalogue: Catalogue) -> list[Entry]:
    """The claims as plain data. They join the catalogue, with all that they use."""
    uses: dict[Claim, list[Claim]] = {}
    pending = found[::-1]
    while pending:
        if (claim := pending.pop()) not in uses:
            uses[claim] = [claim.resolve(used) for used in claim.uses]
            pending += uses[claim]
    for namespace in {id(claim.namespace): claim.namespace for claim in uses}.values():
        claims.claims_in(namespace)  # Refuses a file in which a name stands for two claims.
    try:
        ordered = list(graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as error:
        circle = " uses ".join(each.name for each in reversed(error.args[1]))
        raise ClaimError(f"claims cannot rest on themselves: {circle}") from None
    entries: dict[Claim, Entry] = {}
    for claim in ordered:
        entries[claim] = entry = _entry(claim, tuple(entries[used] for used in uses[claim]))
        catalogue[entry.key] = entry, claim
    return [entries[claim] for claim in found]


def _entry(claim: Claim, uses: tuple[Entry, ...]) -> Entry:
    file, name = _key(claim)
    correction = claim.resolve(claim.corrected_by) if claim.corrected_by else None
    return Entry(
        name=name,
        file=file,
        expected=claim.expect,
        title=claim.title,
        source=claim.source,
        description=inspect.getdoc(claim.function),
        uses=uses,
        corrected_by=correction.name if correction else None,
        correction=_key(correction) if correction else None,
        file_description=inspect.cleandoc(str(claim.namespace.get("__doc__") or "")) or None,
        place=claim.source if is_document(file) else None,
    )


def _key(claim: Claim) -> tuple[str, str]:
    return str(Path(claim.namespace["__file__"]).resolve()), claim.name


def evaluate(entry: Entry, claim: Claim, explains: bool = True) -> Result:
    """Run one claim and cross-check it. What it uses is left to `settle`."""
    start = time.perf_counter()
    try:
        with contextlib.chdir(os.getcwd()):
            result = result_of(entry, claim(), explains)
    except (Exception, SystemExit) as error:
        result = Result(
            entry, problems=(explain(error),), bad_statement=isinstance(error, StatementError)
        )
    return replace(result, seconds=time.perf_counter() - start)


def result_of(entry: Entry, verdict: Verdict, explains: bool = True) -> Result:
    """The verdict as plain data, cross-checked. Only if it `explains`, with proof and LaTeX."""
    checks = [_cross_checked(part) for part in parts_of(verdict)]
    findings, rows = parts_of(verdict), summary.rows(finding_of(verdict))
    briefs = [rows if each is finding_of(verdict) else summary.rows(each) for each in findings]
    parts = (_part(*each, explains) for each in zip(findings, briefs, checks, strict=True))
    return Result(
        entry,
        status=str(verdict.status),
        scope=verdict.scope,
        trust=verdict.trust,
        certificate=finding_of(verdict).certificate,
        cross_check=_combined(checks),
        rows=tuple(rows),
        parts=tuple(parts),
        explanation=verdict.explain() if explains else "",
        problems=tuple(
            f"the numeric cross-check disagrees: {check.disagreement}"
            for check in checks
            if check.disagreement
        ),
    )


class _Skipped(NamedTuple):
    """In place of a cross-check. A cache can be forged, so no points are counted on its word."""

    samples: int = 0
    disagreement: None = None
    reason: str = "the cache says that an earlier run found no disagreement"


def _cross_checked(finding: Finding) -> Any:
    if cache.was_cross_checked(finding):
        return _Skipped()
    from ..numeric.crosscheck.check import cross_check

    check = cross_check(finding)
    if not check.disagreement:
        cache.note_cross_check(finding)
    return check


def _part(finding: Finding, brief: whole.Rows, check: Any, typesets: bool) -> Part:
    statement = finding.statement
    granted = {TRUE, FALSE, *(each for formula in statement.given for each in conjuncts(formula))}
    trivial = all(
        goal in granted or (len(goal.arguments) == 2 and goal.arguments[0] is goal.arguments[1])
        for goal in conjuncts(statement.goal)
    )
    exact = finding.witness is not None or finding.instance is not None
    has_instance = exact or not statement.given or check.samples > 0
    document = whole.document(finding) if typesets else None
    return Part(
        str(finding.status), tuple(whole.rows(finding, brief)), trivial, has_instance, document
    )


def _combined(checks: list[Any]) -> Agreement:
    """A claim is cross-checked only if each of its parts is."""
    for check in checks:
        if not check.samples:
            return Agreement(0, None, check.reason or "no valid sample was found")
    errors = [float(check.max_error or 0) for check in checks]
    largest = max(errors) if all(map(math.isfinite, errors)) else None
    return Agreement(sum(int(check.samples) for check in checks), largest)
