"""Claims and their results as plain data, which can cross processes and fill any report."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..symbolic.verdicts.lines import Document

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
    place: str | None = None  # For a link of a paper, its file and line.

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

    status: str
    rows: Rows
    trivial: bool  # As written, the goal is a hypothesis or has the same thing on both sides.
    has_instance: bool  # Some point is known to meet the hypotheses.
    document: Document | None  # The statement and its proof, for the HTML report.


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
