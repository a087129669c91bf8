"""The JSON report."""

from __future__ import annotations

from typing import Any

from ..runner.results import LoadFailure, Result

FORMAT = 1


def report(results: list[Result], failures: list[LoadFailure]) -> dict[str, Any]:
    """The JSON report."""
    return {
        "format": FORMAT,
        "claims": [record(result) for result in results],
        "errors": [{"file": each.file, "message": each.message} for each in failures],
    }


def record(result: Result) -> dict[str, Any]:
    """One claim of the JSON report."""
    entry = result.entry
    return {
        "name": entry.name,
        "title": entry.title,
        "source": entry.source,
        "expected": entry.expected,
        "status": result.status,
        "scope": result.scope,
        "trust": result.trust,
        "cross_check": result.cross_check and vars(result.cross_check),
        "seconds": round(result.seconds, 3),
        "passed": result.passed,
        "problems": list(result.problems),
        "counterexample": dict(result.rows).get("at"),
        "uses": [used.name for used in entry.uses],
        "corrected_by": entry.corrected_by,
        "file": entry.file,
        **({"reading": dict(result.rows).get("claim")} if entry.place else {}),
    }
