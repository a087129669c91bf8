"""Results in plain words, for the terminal, for pytest and for the other reports."""

from __future__ import annotations

import re
from collections import Counter

from ..runner.results import LoadFailure, Result, Rows
from ..symbolic.notation.escape import printable


def headline(result: Result) -> str:
    """The first word on a claim. One that failed is never headed by the verdict it hoped for."""
    return "failed" if result.problems and result.status != "error" else result.status


def by_file(results: list[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.entry.file, []).append(result)
    return groups


def verdict(result: Result) -> str:
    if not result.passed:
        return f"{headline(result)} (expected: {result.entry.expected})"
    return result.status if result.status == "proved" else f"{result.status}, as expected"


def evidence(result: Result) -> str:
    """What backs the verdict, and why anything is missing."""
    check = result.cross_check
    if check is None or result.problems:
        return "none"
    trust = {"certificate": "certificate", "solver": "Z3, with no certificate"}
    numbers = "cross-checked" if check.samples else f"not cross-checked ({check.reason})"
    return f"{trust.get(result.trust or '', 'no certificate')}; {numbers}"


def split_paragraphs(content: str | None) -> list[str]:
    return [each for each in re.split(r"\n\s*\n", content or "") if each.strip()]


def labelled(rows: Rows) -> str:
    """Rows as aligned lines that are safe to print."""
    return "\n".join(
        f"  {'' if index else label:7} {printable(line)}"
        for label, text in rows
        for index, line in enumerate(text.expandtabs(4).splitlines())
    )


def failure(result: Result, show_command: str) -> str:
    """What went wrong with a claim, and where to look next."""
    entry = result.entry
    rows = [row for row in result.rows if row[0] != "trust"]
    rows += [("cause", problem) for problem in result.problems]
    rows.append(("file", entry.file) if result.status == "error" else ("see", show_command))
    heading = f"{headline(result)}  {printable(entry.name)}   expected: {entry.expected}"
    place = f"{printable(entry.place)}: " if entry.place else ""
    return f"{place}{heading}\n{labelled(tuple(rows))}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' if count != 1 else ''}"


def summary(results: list[Result], unloaded: list[LoadFailure]) -> str:
    passed = [result for result in results if result.passed]
    statuses = Counter(result.status for result in passed)
    kinds = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    parts = [f"{len(passed)} of {counted(len(results), 'claim')} as expected"]
    if passed:
        certified = sum(result.trust == "certificate" for result in passed)
        checked = sum(bool(each.cross_check and each.cross_check.samples) for each in passed)
        parts[0] += f" ({kinds})"
        parts.append(f"{certified} certified, {checked} cross-checked")
    if len(passed) < len(results):
        parts.append(f"{len(results) - len(passed)} failed")
    if unloaded:
        parts.append(f"{counted(len(unloaded), 'file')} not loaded")
    return "; ".join(parts)
