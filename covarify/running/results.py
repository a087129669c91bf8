"""Claims and their results as plain data, which can cross processes and fill any report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..symbolic.prover.statements.lettering import printable

FORMAT = 1
Key = tuple[str, str]  # A claim's file and name.
Rows = tuple[tuple[str, str], ...]
_TRUSTS = (None, "solver", "certificate")


@dataclass(frozen=True)
class Entry:
    """What is known of a claim before it runs."""

    name: str
    file: str
    expected: str
    title: str | None = None
    source: str | None = None
    description: str | None = None
    uses: tuple[Entry, ...] = ()
    corrected_by: str | None = None
    file_description: str | None = None
    correction: tuple[str, str] | None = None  # The key of `corrected_by`: names can repeat.

    @property
    def key(self) -> tuple[str, str]:
        return self.file, self.name

    @property
    def as_printed(self) -> bool:
        """Whether it quotes a paper, so that its refutation is an erratum."""
        return self.name.endswith("_as_printed")


@dataclass(frozen=True)
class Agreement:
    """The numeric cross-check of a whole claim. With no samples, `reason` says why."""

    samples: int
    max_error: float | None
    reason: str | None = None


@dataclass(frozen=True)
class Part:
    """One of the statements that a claim gave to the prover."""

    rows: Rows
    trivial: bool  # As written, the goal is a hypothesis or has the same thing on both sides.
    has_instance: bool  # Some point is known to meet the hypotheses.
    formulas: dict[str, list[str]]  # LaTeX for the rows that have it, by label.


@dataclass(frozen=True)
class Result:
    """How one claim fared. Its status is "error" when it gave no verdict."""

    entry: Entry
    status: str = "error"
    scope: str | None = None
    trust: str | None = None
    certificate: dict[str, Any] | None = None
    cross_check: Agreement | None = None
    rows: Rows = ()
    parts: tuple[Part, ...] = ()
    explanation: str = ""
    problems: tuple[str, ...] = ()  # Reasons to fail, whatever the status.
    bad_statement: bool = False
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return self.status == self.entry.expected and not self.problems


@dataclass(frozen=True)
class LoadFailure:
    """A file whose claims could not be read."""

    file: str
    message: str


def grounds_first(entries: Sequence[Entry], known: Container[Key] = ()) -> list[Entry]:
    """The claims and all that they use, less the `known`, each after those that it uses."""
    ordered: dict[Key, Entry] = {}
    stack = [(entry, False) for entry in reversed(entries)]
    while stack:
        entry, is_ready = stack.pop()
        if is_ready:
            ordered[entry.key] = entry
        elif entry.key not in ordered and entry.key not in known:
            stack += [(entry, True), *((used, False) for used in reversed(entry.uses))]
    return list(ordered.values())


def settle(entry: Entry, run: Callable[[Entry], Result], known: dict[Key, Result]) -> Result:
    """The result of a claim, no better than those it uses. Each runs once, and joins `known`."""
    for each in grounds_first([entry], known):
        result = run(each)
        for used in each.uses:
            result = _resting_on(result, known[used.key])
        known[each.key] = result
    return known[entry.key]


def _resting_on(result: Result, ground: Result) -> Result:
    if ground.passed and ground.status != "undecided":
        return replace(result, trust=min(result.trust, ground.trust, key=_TRUSTS.index))
    fate = "is undecided" if ground.passed else f"failed ({_cause(ground)})"
    problem = f"it uses {ground.entry.name}, which {fate}"
    return replace(result, trust=None, problems=(*result.problems, problem))


def _cause(result: Result) -> str:
    if result.problems:
        cause = result.problems[0].splitlines()[-1]
        # A long chain of uses is told by its end.
        return (
            cause
            if cause.count("it uses ") < 4
            else "… " + cause.partition(" (")[2][:-1].lstrip("… ")
        )
    return f"{result.status}, expected {result.entry.expected}"


def headline(result: Result) -> str:
    """The first word on a claim. One that failed is never headed by the verdict it hoped for."""
    return "failed" if result.problems and result.status != "error" else result.status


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
    return f"{heading}\n{labelled(tuple(rows))}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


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
    }
